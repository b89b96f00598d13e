//! Spares `get` the masking of everything that it will not print.
//!
//! Other values matter to it in one way only: a secret among them is masked wherever it turns up
//! again. For that, the two must have a run of bytes in common, which is quick to rule out.

use std::sync::Arc;

use foldhash::HashSet;

use super::known::MIN_LENGTH;
use crate::model::{KeyPath, Node, Report};

/// Removes the top-level settings that cannot change how the value at `key` is masked.
pub fn narrow_to(report: &mut Report, key: &KeyPath) {
    let (Some(own_name), Some(value)) = (key.segments().first(), report.value(key)) else {
        return;
    };
    // The names in a table can be masked too, and that depends on the names everywhere else.
    if !value.is_scalar() {
        return;
    }
    let text = value.bare();
    let runs: HashSet<&[u8]> = text.as_bytes().windows(MIN_LENGTH).collect();

    let narrow = |tree: &mut Node| {
        if let Some(table) = tree.as_table_mut() {
            table.retain(|name, member| name == own_name || shares_a_run(member, &runs));
        }
    };
    narrow(Arc::make_mut(&mut report.effective));
    for layer in &mut report.layers {
        if let Some(tree) = &mut layer.tree {
            narrow(tree);
        }
    }
}

fn shares_a_run(node: &Node, runs: &HashSet<&[u8]>) -> bool {
    if runs.is_empty() {
        return false;
    }
    match node.as_str() {
        Some(text) => text
            .as_bytes()
            .windows(MIN_LENGTH)
            .any(|run| runs.contains(run)),
        // Only strings are looked for again.
        None => node.children().any(|child| shares_a_run(child, runs)),
    }
}
