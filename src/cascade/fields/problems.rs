//! Finds the field that each diagnostic is about.
//!
//! A target names a problem by its key in one file. If the project's first deny rule is broken, that
//! is `permissions.deny.0`, although the field of that name shows the user's first rule. So an
//! element is looked up by its origin.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{Diagnostic, KeyPath, Node, Origin, Report};

/// Sets [`Diagnostic::field`] for every diagnostic that has a key.
pub fn tie_problems_to_fields(report: &mut Report) {
    if report.diagnostics.is_empty() {
        return;
    }
    let mut element_keys: HashMap<Origin, &KeyPath> = HashMap::new();
    for field in report.fields.iter().filter(|field| field.is_element) {
        let losers = field.losers.iter().map(|loser| &loser.node);
        for node in field.value.iter().chain(losers) {
            element_keys.insert(node.origin, &field.key);
        }
    }
    let mut found = Vec::new();
    for diagnostic in &report.diagnostics {
        found.push(field_of(report, diagnostic, &element_keys));
    }
    for (diagnostic, field) in report.diagnostics.iter_mut().zip(found) {
        diagnostic.field = field;
    }
}

fn field_of(
    report: &Report,
    diagnostic: &Diagnostic,
    element_keys: &HashMap<Origin, &KeyPath>,
) -> Option<KeyPath> {
    let key = diagnostic.key.as_ref()?;
    let tree = tree_of(report, diagnostic, key);
    let Some(list_length) = tree.first_list_on_the_way(key) else {
        return Some(key.clone());
    };
    let element = tree.find(&key.prefix(list_length + 1));
    match element.and_then(|element| element_keys.get(&element.origin)) {
        Some(&field_key) => Some(field_key.clone()),
        // The list is shown as one value.
        None => Some(key.prefix(list_length)),
    }
}

/// The tree that the diagnostic's key counts in: its layer's, unless the target found the problem
/// in the merged settings.
fn tree_of<'r>(report: &'r Report, diagnostic: &Diagnostic, key: &KeyPath) -> &'r Node {
    let Some(place) = &diagnostic.place else {
        return &report.effective;
    };
    for layer in &report.layers {
        let (Some(source), Some(tree)) = (&layer.source, &layer.tree) else {
            continue;
        };
        let is_at_the_place =
            |node: &Node| place.span == node.origin.value || place.span == node.origin.key;
        if Arc::ptr_eq(source, &place.source) && tree.find(key).is_some_and(is_at_the_place) {
            return tree;
        }
    }
    &report.effective
}
