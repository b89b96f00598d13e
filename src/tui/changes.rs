//! Finds the rows that a reload has changed, so that they can be marked.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::subject::Subject;
use crate::model::{Field, Item, Report, State};

/// Everything in `new` that `old` lacks or has differently.
pub fn between(old: &Report, new: &Report) -> HashSet<Subject> {
    let mut changed = HashSet::new();

    let mut old_fields: HashMap<Subject, Vec<&Field>> = HashMap::new();
    for field in &old.fields {
        // Equal elements of one list share a subject.
        let namesakes = old_fields.entry(Subject::of_field(field)).or_default();
        if !namesakes.iter().any(|other| is_same_field(other, field)) {
            namesakes.push(field);
        }
    }
    for field in &new.fields {
        let subject = Subject::of_field(field);
        let mut namesakes = old_fields.get(&subject).into_iter().flatten();
        if !namesakes.any(|old_field| is_same_field(old_field, field)) {
            changed.insert(subject);
            // The row may be folded away, so the groups around it are marked too.
            for length in 1..field.key.len() {
                changed.insert(Subject::Key(field.key.prefix(length)));
            }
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
            changed.insert(Subject::Capability(item.capability));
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
