//! `check --fix`: applies every fix that has one right answer, as one edit.
//!
//! It goes in rounds, because one fix can uncover the next: a file's misspelt keys show only once
//! its trailing comma is gone. Each round is proved by running the target on the result.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::file_change::FileChange;
use super::plan::{Detail, Outline, Plan};
use super::{Refusal, review, store, suggest_fixes};
use crate::inspect::{Inspector, Need};
use crate::model::{Change, Code, Fix, KeyPath, Report};
use crate::secrets;

const MAX_ROUNDS: usize = 50;
/// If a round's fixes do not work together, this many are tried alone.
const MAX_TRIED_ALONE: usize = 50;

pub struct SafeFixes {
    pub plan: Plan,
    /// The summary of each fix in the plan, masked as the inspector's reports are.
    pub applied: Vec<String>,
}

/// A fix, and the code of the problem that it is for.
struct Offer {
    code: Code,
    fix: Fix,
}

/// The files after some rounds, and the target's unmasked report on them.
struct State {
    files: IndexMap<PathBuf, FileChange>,
    inspector: Inspector,
    report: Report,
}

pub fn plan_safe_fixes(inspector: &Inspector) -> Result<SafeFixes, Refusal> {
    let inspector = &inspector.without_what_if();
    let mut state = State::load(inspector, IndexMap::new())?;
    let mut applied = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let offers = state.offers();
        let Some((next, used)) = state.advance(inspector, &offers) else {
            break;
        };
        applied.extend(used.iter().map(|offer| offer.fix.summary.clone()));
        state = next;
    }
    if !inspector.reveal {
        let masker = secrets::mask(&mut state.report);
        for summary in &mut applied {
            masker.text(summary);
        }
    }

    let outline = Outline {
        summary: match applied.as_slice() {
            [only] => only.clone(),
            all => format!("Fix {} problems", all.len()),
        },
        key: KeyPath::default(),
        files: state.files.into_values().collect(),
        written_to: None,
        undoes: None,
    };
    let (old, ()) = inspector.load(Need::Items, |_, _| ())?;
    let plan = Plan::new(inspector, old, outline, Detail::Everything)?;
    Ok(SafeFixes { plan, applied })
}

impl State {
    fn load(real: &Inspector, files: IndexMap<PathBuf, FileChange>) -> Result<Self, Refusal> {
        let pending = files.values().map(FileChange::pending).collect();
        let inspector = real.with_env(real.env.with_pending(pending));
        let (mut report, ()) = inspector.load(Need::Items, |_, _| ())?;
        suggest_fixes(&mut report);
        Ok(Self {
            files,
            inspector,
            report,
        })
    }

    fn offers(&self) -> Vec<Offer> {
        let mut offers = Vec::new();
        for diagnostic in &self.report.diagnostics {
            if let Some(fix) = &diagnostic.fix
                && fix.is_safe
            {
                offers.push(Offer {
                    code: diagnostic.code,
                    fix: Fix::clone(fix),
                });
            }
        }
        offers
    }

    /// The state after all of `offers`, or else after the first that works alone.
    fn advance<'o>(&self, real: &Inspector, offers: &'o [Offer]) -> Option<(Self, &'o [Offer])> {
        if offers.len() > 1
            && let Some(next) = self.prove(real, offers)
        {
            return Some((next, offers));
        }
        for alone in offers.chunks(1).take(MAX_TRIED_ALONE) {
            if let Some(next) = self.prove(real, alone) {
                return Some((next, alone));
            }
        }
        None
    }

    /// The state after `offers`, if their problems are then gone and no error is new.
    fn prove(&self, real: &Inspector, offers: &[Offer]) -> Option<Self> {
        let changes = offers.iter().flat_map(|offer| &offer.fix.changes);
        let together = Fix {
            summary: String::new(),
            changes: changes.cloned().collect(),
            is_safe: true,
        };
        let outline = Outline::of(&self.inspector, &self.report, &together).ok()?;
        let mut files = self.files.clone();
        for file in outline.files {
            store::check_writable(&file.path).ok()?;
            match files.get_mut(&file.path) {
                Some(earlier) => earlier.after = file.after,
                None => {
                    files.insert(file.path.clone(), file);
                }
            }
        }
        let next = Self::load(real, files).ok()?;

        // Once a file parses, the errors that were in it all along come to light.
        let uncovers = |change: &Change| matches!(change, Change::MendSyntax { .. });
        let is_harmless = together.changes.iter().any(uncovers)
            || review::new_errors(&self.report, &next.report).is_empty();
        let is_gone = |offer: &Offer| {
            let still_offered = next.report.diagnostics.iter().any(|diagnostic| {
                let summary = diagnostic.fix.as_ref().map(|fix| &fix.summary);
                diagnostic.code == offer.code && summary == Some(&offer.fix.summary)
            });
            !still_offered || next.count(offer.code) < self.count(offer.code)
        };
        let mut one_of_each_code: Vec<&Offer> = offers.iter().collect();
        one_of_each_code.sort_by_key(|offer| offer.code);
        one_of_each_code.dedup_by_key(|offer| offer.code);
        (is_harmless && one_of_each_code.into_iter().all(is_gone)).then_some(next)
    }

    fn count(&self, code: Code) -> usize {
        let all = self.report.diagnostics.iter();
        all.filter(|diagnostic| diagnostic.code == code).count()
    }
}
