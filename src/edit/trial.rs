//! Tries a change out in one layer after another, to see where it would count.

use std::cell::OnceCell;

use super::file_change::{FileChange, after_saving};
use super::masking::{Fields, ReportAtKey};
use super::{Refusal, drafts, review};
use crate::inspect::{Inspector, Need};
use crate::model::{Change, Field, KeyPath, LayerId, Loser, Loss, Report};

/// `Ok(None)` if a change has the effect that was asked for, and `Ok(Some(why))` if it would be
/// written in vain.
pub type Verdict = Result<Option<String>, Refusal>;

/// Trials of changes to one key.
///
/// Unmasked reports decide, because behind masks a trial may miss that a secret value loses. Masked
/// ones cost more, and are made only to word why a change does not count.
pub(super) struct Trials<'a> {
    inspector: &'a Inspector,
    unmasked: Present<'a>,
    masked: OnceCell<Present<'a>>,
}

impl<'a> Trials<'a> {
    /// `report` is the unmasked one of `inspector`.
    pub fn new(inspector: &'a Inspector, report: &'a Report, key: &'a KeyPath) -> Self {
        let mut revealing = inspector.clone();
        revealing.reveal = true;
        Self {
            inspector,
            unmasked: Present::new(revealing, report, key),
            masked: OnceCell::new(),
        }
    }

    pub fn counts(&self, change: &Change) -> bool {
        matches!(self.unmasked.run(change), Ok(None))
    }

    /// The verdict, fit to be shown.
    pub fn run(&self, change: &Change) -> Verdict {
        let verdict = self.unmasked.run(change);
        if matches!(verdict, Ok(None)) || self.inspector.reveal {
            return verdict;
        }
        let Present { report, key, .. } = self.unmasked;
        let masked = self
            .masked
            .get_or_init(|| Present::new(self.inspector.clone(), report, key));
        match masked.run(change) {
            Ok(None) => Ok(Some(
                "the reason holds a secret, and --reveal shows it".to_owned(),
            )),
            worded => worded,
        }
    }
}

/// The present state, with or without masks as its inspector has it.
struct Present<'a> {
    inspector: Inspector,
    /// Unmasked in either case.
    report: &'a Report,
    old: ReportAtKey,
    key: &'a KeyPath,
}

impl<'a> Present<'a> {
    fn new(inspector: Inspector, report: &'a Report, key: &'a KeyPath) -> Self {
        Self {
            old: ReportAtKey::new(&inspector, report.clone(), key, Fields::OfTheKey),
            inspector,
            report,
            key,
        }
    }

    fn run(&self, change: &Change) -> Verdict {
        let Self { inspector, old, .. } = self;
        let files = drafts::file_changes(inspector, self.report, std::slice::from_ref(change))?;
        let edited = |state: &ReportAtKey| state.report.layer_of_file(&files.first()?.path);
        if files.iter().all(FileChange::changes_nothing) {
            return Ok(why_it_does_not_count(change, old, old, edited(old)));
        }
        let afterwards = inspector.with_env(after_saving(&inspector.env, &files));
        let (new, ()) = afterwards.load(Need::Values, |_, _| ())?;
        let new = ReportAtKey::new(inspector, new, self.key, Fields::OfTheKey);
        for file in files.iter().filter(|file| !file.changes_nothing()) {
            review::check([&old.report, &new.report], [&old.key, &new.key], &file.path)?;
        }
        Ok(why_it_does_not_count(change, old, &new, edited(&new)))
    }
}

/// `new` is the report after the change, and `layer` the one of its layers that was changed.
fn why_it_does_not_count(
    change: &Change,
    old: &ReportAtKey,
    new: &ReportAtKey,
    layer: Option<LayerId>,
) -> Option<String> {
    // Mending a file's syntax is about no key, and cannot be in vain.
    change.key()?;
    let ReportAtKey { report, key } = new;
    let Some(layer) = layer else {
        return Some(format!("{} does not read that file", report.target));
    };
    let old_layer = old.report.layer_named(&report.layer(layer).id);
    let lost_before = |loser: &Loser| {
        let Some(old_layer) = old_layer else {
            return false;
        };
        let mut losers = review::losers_at(&old.report, old_layer, &old.key);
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
