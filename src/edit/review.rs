//! Judges an edit by what the target makes of the new files.

use std::collections::HashMap;
use std::path::Path;

use super::Refusal;
use crate::model::{
    Code, Diagnostic, Field, KeyPath, LayerId, Loser, Loss, Report, Severity, Status,
};

/// The errors of `new` that `old` does not have.
pub(super) fn new_errors<'r>(old: &Report, new: &'r Report) -> Vec<&'r Diagnostic> {
    let mut known: HashMap<ErrorKind, usize> = HashMap::new();
    for error in errors(old) {
        *known.entry(ErrorKind::of(error)).or_default() += 1;
    }
    let mut found = Vec::new();
    for error in errors(new) {
        match known.get_mut(&ErrorKind::of(error)) {
            Some(left) if *left > 0 => *left -= 1,
            _ => found.push(error),
        }
    }
    found
}

/// What stays the same about an error while lines and indices shift around it.
#[derive(PartialEq, Eq, Hash)]
struct ErrorKind {
    code: Code,
    names: Vec<String>,
}

impl ErrorKind {
    fn of(error: &Diagnostic) -> Self {
        let segments = error.key.iter().flat_map(KeyPath::segments);
        let names = segments.filter(|name| name.parse::<usize>().is_err());
        Self {
            code: error.code,
            names: names.cloned().collect(),
        }
    }
}

fn errors(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    let all = report.diagnostics.iter();
    all.filter(|diagnostic| diagnostic.severity == Severity::Error)
}

/// Refuses an edit of `file` that leaves the target unable to use the file or the value. A step
/// towards mending a broken file is let through. Each report has the fields of the edited key, and
/// comes with its own spelling of that key.
pub(super) fn check(
    [old, new]: [&Report; 2],
    [old_key, new_key]: [&KeyPath; 2],
    file: &Path,
) -> Result<(), Refusal> {
    let target = new.target;
    let is_in_file = |error: &&Diagnostic| !error.from_launcher && error.file() == Some(file);
    let was_unparsed = old.layer_of_file(file).is_some_and(|id| {
        let layer = old.layer(id);
        layer.source.is_some() && layer.tree.is_none()
    });
    // Once a file parses, the errors that were in it all along come to light.
    if was_unparsed {
        return Ok(());
    }
    if let Some(error) = new_errors(old, new).into_iter().find(is_in_file) {
        let why = error.message.clone();
        return Err(Refusal::Rejected { target, why });
    }

    let Some(layer) = new.layer_of_file(file) else {
        return Ok(());
    };
    let left: Vec<&Diagnostic> = errors(new).filter(is_in_file).collect();
    let is_broken = matches!(new.layer(layer).status, Status::Broken(_));
    let mends_something = left.len() < errors(old).filter(is_in_file).count();
    if let Some(error) = left.first()
        && is_broken
        && !mends_something
    {
        let why = error.message.clone();
        return Err(Refusal::AlreadyRejected { target, why });
    }

    let dropped_before: Vec<&Loser> = match old.layer_of_file(file) {
        Some(layer) => invalid_values(old, layer, old_key).collect(),
        None => Vec::new(),
    };
    for loser in invalid_values(new, layer, new_key) {
        if !dropped_before.iter().any(|known| known.node == loser.node) {
            let why = loser.node.note.as_deref().unwrap_or_default().to_owned();
            return Err(Refusal::Rejected { target, why });
        }
    }
    Ok(())
}

/// The layer's values at `key` that the target drops for their own fault.
fn invalid_values<'r>(
    report: &'r Report,
    layer: LayerId,
    key: &KeyPath,
) -> impl Iterator<Item = &'r Loser> {
    let losers = losers_at(report, layer, key).map(|(_, loser)| loser);
    losers.filter(|loser| loser.loss == Loss::Dropped && !loser.node.is_set_aside)
}

/// What one layer loses at `key`, below it, or in the value that holds it.
pub(super) fn losers_at<'r>(
    report: &'r Report,
    layer: LayerId,
    key: &KeyPath,
) -> impl Iterator<Item = (&'r Field, &'r Loser)> {
    let holder = report.field_holding(key).filter(|field| field.key != *key);
    let fields = report.fields_under(key).chain(holder);
    fields.flat_map(move |field| {
        let own = field
            .losers
            .iter()
            .filter(move |loser| loser.node.origin.layer == layer);
        own.map(move |loser| (field, loser))
    })
}

/// A value that loses to an equal one has the effect that was wanted.
pub(super) fn is_in_vain(field: &Field, loser: &Loser) -> bool {
    let loses_to_its_equal = matches!(loser.loss, Loss::Duplicate { .. })
        || loser.loss == Loss::Outranked && field.value.as_ref() == Some(&loser.node);
    !loses_to_its_equal
}
