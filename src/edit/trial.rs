//! Tries a change out in one layer after another, to see where it would count.

use super::file_change::{FileChange, after_saving};
use super::plan::list_or_key;
use super::{Refusal, drafts, review};
use crate::inspect::{Inspector, Need};
use crate::model::{Change, Field, KeyPath, LayerId, Loser, Loss, Report};

/// Trials of changes to one key.
pub(super) struct Trials<'a> {
    inspector: &'a Inspector,
    /// The present report, unmasked.
    report: &'a Report,
    scope: KeyPath,
    /// The same, finished as the inspector finishes any.
    old: Report,
}

impl<'a> Trials<'a> {
    /// `report` is the unmasked one of `inspector`.
    pub fn new(inspector: &'a Inspector, report: &'a Report, key: &KeyPath) -> Self {
        let scope = list_or_key(report, key);
        Self {
            old: inspector.finish(report.clone(), &scope),
            inspector,
            report,
            scope,
        }
    }

    /// `Ok(None)` if the change has the effect that was asked for, and `Ok(Some(why))` if it would
    /// be written in vain.
    pub fn run(&self, change: &Change) -> Result<Option<String>, Refusal> {
        let Self { inspector, old, .. } = self;
        let files = drafts::file_changes(inspector, self.report, std::slice::from_ref(change))?;
        let edited = |report: &Report| report.layer_of_file(&files.first()?.path);
        if files.iter().all(FileChange::changes_nothing) {
            return Ok(why_it_does_not_count(change, old, old, edited(old)));
        }
        let afterwards = inspector.with_env(after_saving(&inspector.env, &files));
        let new = afterwards.report_on(Need::Values, &self.scope)?;
        let key = change.key().cloned().unwrap_or_default();
        for file in files.iter().filter(|file| !file.changes_nothing()) {
            review::check(old, &new, &file.path, &key)?;
        }
        Ok(why_it_does_not_count(change, old, &new, edited(&new)))
    }
}

/// `report` is the one after the change, and `layer` the one of its layers that was changed.
fn why_it_does_not_count(
    change: &Change,
    old: &Report,
    report: &Report,
    layer: Option<LayerId>,
) -> Option<String> {
    let key = change.key()?;
    let Some(layer) = layer else {
        return Some(format!("{} does not read that file", report.target));
    };
    let old_layer = old.layer_named(&report.layer(layer).id);
    let lost_before = |loser: &Loser| {
        let mut losers = old_layer
            .into_iter()
            .flat_map(|id| review::losers_at(old, id, key));
        losers.any(|(_, known)| known.node == loser.node)
    };
    let is_about_the_change = |field: &Field, loser: &Loser| match change {
        Change::Add { value, .. } if field.is_element => {
            loser.node == *value || !lost_before(loser)
        }
        Change::Remove { .. } => !field.is_element,
        _ => true,
    };
    let mut losers = review::losers_at(report, layer, key);
    let (field, loser) = losers.find(|(field, loser)| {
        review::is_in_vain(field, loser) && is_about_the_change(field, loser)
    })?;

    let winner = match loser.loss {
        Loss::ParentReplaced { by, .. } => Some(by),
        Loss::Outranked | Loss::Overruled => field.winner(),
        _ => None,
    };
    let reason = report
        .layer(layer)
        .status
        .reason()
        .or(loser.node.note.as_deref());
    Some(match (winner, reason) {
        (Some(winner), _) => format!("{} decides", report.layer(winner).id),
        (None, Some(reason)) => reason.to_owned(),
        (None, None) => format!("{} does not use it there", report.target),
    })
}
