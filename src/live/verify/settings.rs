//! Compares the predicted settings with the agent's, value by value.

use std::collections::HashSet;

use super::{Check, Difference, Topic};
use crate::live::account::{Coverage, Settings, leaves};
use crate::model::{KeyPath, LayerId, MASK, Node, Report, Role};

/// What the agent's account says about the prediction for one key.
enum Finding {
    Agrees,
    Differs,
    /// Somebody wrote a value, and the account cannot tell whether it is predicted rightly.
    CannotTell,
    /// A default that only one side knows in full. It is not worth a word.
    Nothing,
}

pub fn compare(report: &Report, settings: &Settings) -> Check {
    let mut keys = leaves(&report.effective);
    keys.extend(leaves(&settings.values));
    let mut seen = HashSet::new();
    keys.retain(|key| seen.insert(key.clone()));

    let mut agreeing = 0;
    let mut differences = Vec::new();
    let mut untold = Vec::new();
    for key in keys {
        let ours = value_at(&report.effective, &key);
        let file = ours.and_then(|ours| report.file_of(ours.origin));
        match judge(report, settings, &key) {
            Finding::Agrees => agreeing += 1,
            Finding::Differs => {
                let theirs = value_at(&settings.values, &key);
                let difference = Difference::new(key.to_string(), ours.cloned(), theirs.cloned());
                differences.push(Difference {
                    file: file.map(ToOwned::to_owned),
                    line: ours.and_then(|ours| report.line(ours.origin)),
                    key,
                    ..difference
                });
            }
            Finding::CannotTell => {
                // Without a file of its own, the key may come from any that is withheld.
                let is_withheld = match file {
                    Some(file) => report.is_outside(file),
                    None => !report.outside.is_empty(),
                };
                untold.push(if is_withheld {
                    MASK.to_owned()
                } else {
                    key.to_string()
                });
            }
            Finding::Nothing => {}
        }
    }
    let mut check = Check::new(Topic::Settings, agreeing + differences.len(), differences);
    if !untold.is_empty() {
        let keys = untold.join(", ");
        check.not_compared = Some(format!(
            "{} does not say what it makes of {keys}",
            report.target
        ));
    }
    check
}

fn value_at<'n>(tree: &'n Node, key: &KeyPath) -> Option<&'n Node> {
    tree.find(key).filter(|node| !node.is_null())
}

fn judge(report: &Report, settings: &Settings, key: &KeyPath) -> Finding {
    let ours = value_at(&report.effective, key);
    let theirs = value_at(&settings.values, key);
    if are_equal(ours, theirs, &settings.coverage) {
        return Finding::Agrees;
    }
    if is_passed_over(report, key) {
        return Finding::CannotTell;
    }
    let is_default = ours.is_some_and(|ours| ours.origin.layer == LayerId::DEFAULTS);
    let is_unlisted = theirs.is_none() && !settings.coverage.would_list(key);
    match ours {
        None if !settings.coverage.is_set(key) => Finding::Nothing,
        Some(_) if is_unlisted && is_default => Finding::Nothing,
        Some(_) if is_unlisted => Finding::CannotTell,
        // The schemas leave the vendors' own wording out of such defaults.
        Some(ours) if is_default && ours.items().iter().any(Node::is_table) => Finding::Nothing,
        _ => Finding::Differs,
    }
}

/// An agent reports its settings as merged, with values that it goes on to pass over, such as an
/// untrusted project's grants or a model that a variable beats. Its account cannot judge those.
fn is_passed_over(report: &Report, key: &KeyPath) -> bool {
    let is_idle = |node: &Node| node.is_set_aside || node.dropped && !report.schema.knows(key);
    for layer in &report.layers {
        let Some(tree) = layer.applied() else {
            continue;
        };
        let Some(written) = tree.find(key) else {
            continue;
        };
        let mut on_the_way = (1..=key.len()).filter_map(|length| tree.find(&key.prefix(length)));
        if layer.role == Role::Variables
            || on_the_way.any(is_idle)
            || written.items().iter().any(is_idle)
        {
            return true;
        }
    }
    false
}

/// A null counts as missing, 1 as 1.0, and the order of a table's members for nothing.
fn are_equal(ours: Option<&Node>, theirs: Option<&Node>, coverage: &Coverage) -> bool {
    let ours = ours.filter(|node| !node.is_null());
    let theirs = theirs.filter(|node| !node.is_null());
    let (Some(ours), Some(theirs)) = (ours, theirs) else {
        return ours.is_none() && theirs.is_none();
    };
    if let (Some(ours), Some(theirs)) = (ours.as_list(), theirs.as_list()) {
        let mut pairs = ours.iter().zip(theirs);
        return ours.len() == theirs.len()
            && pairs.all(|(our, their)| are_equal_elements(our, their, coverage));
    }
    if ours.is_table() && theirs.is_table() {
        let mut members = ours.members().chain(theirs.members());
        return members.all(|(name, _)| are_equal(ours.get(name), theirs.get(name), coverage));
    }
    match (ours.as_f64(), theirs.as_f64()) {
        (Some(ours), Some(theirs)) => ours == theirs,
        _ => serde_json::json!(ours) == serde_json::json!(theirs),
    }
}

/// A table in a list comes whole from one file. So if the agent lists its defaults too, a member
/// that only it has is one of those.
fn are_equal_elements(ours: &Node, theirs: &Node, coverage: &Coverage) -> bool {
    let lists_defaults = matches!(coverage, Coverage::KnownKeys { .. });
    if lists_defaults && ours.is_table() && theirs.is_table() {
        let mut members = ours.members();
        return members.all(|(name, our)| are_equal(Some(our), theirs.get(name), coverage));
    }
    are_equal(Some(ours), Some(theirs), coverage)
}
