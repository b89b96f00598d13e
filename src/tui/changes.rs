//! Finds the rows that a reload has changed, so that they can be marked.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::subject::Subject;
use crate::model::{Field, Item, Report, State};

/// Everything in `new` that `old` lacks or has differently.
pub fn between(old: &Report, new: &Report) -> HashSet<Subject> {
    let mut changed = HashSet::new();

    let old_fields: HashMap<_, _> = old.fields.iter().map(|field| (&field.key, field)).collect();
    for field in &new.fields {
        let old_field = old_fields.get(&field.key);
        if !old_field.is_some_and(|old_field| is_same_field(old_field, field)) {
            changed.insert(Subject::Key(field.key.clone()));
        }
    }

    for layer in &new.layers {
        let old_layer = old.layer_named(&layer.id).map(|id| old.layer(id));
        if !old_layer.is_some_and(|old| old.status == layer.status && old.tree == layer.tree) {
            changed.insert(Subject::Layer(layer.id.clone()));
        }
    }

    let old_items: HashSet<_> = old.items.iter().map(ItemSummary::of).collect();
    for item in &new.items {
        if !old_items.contains(&ItemSummary::of(item)) {
            changed.insert(Subject::of_item(item));
        }
    }

    let old_problems: HashSet<_> = old.diagnostics.iter().map(Subject::of_problem).collect();
    for problem in new.diagnostics.iter().map(Subject::of_problem) {
        if !old_problems.contains(&problem) {
            changed.insert(problem);
        }
    }
    changed
}

fn is_same_field(old: &Field, new: &Field) -> bool {
    let old_losers = old.losers.iter().map(|loser| &loser.node);
    let new_losers = new.losers.iter().map(|loser| &loser.node);
    old.value == new.value && old.is_set == new.is_set && old_losers.eq(new_losers)
}

/// The parts of an item whose change is worth a mark.
#[derive(PartialEq, Eq, Hash)]
struct ItemSummary<'r> {
    name: &'r str,
    /// Not a `Path`, which is several times slower to hash.
    file: Option<&'r OsStr>,
    state: State,
    description: &'r str,
}

impl<'r> ItemSummary<'r> {
    fn of(item: &'r Item) -> Self {
        Self {
            name: &item.name,
            file: item.file.as_deref().map(Path::as_os_str),
            state: item.state,
            description: &item.description,
        }
    }
}
