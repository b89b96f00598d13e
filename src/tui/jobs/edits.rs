//! The jobs that prepare an edit. None of them writes.

use jiff::Timestamp;

use crate::edit::{self, HistoryEntry, Plan, Refusal, Request, Which};
use crate::environment::git::Sharing;
use crate::inspect::Inspector;
use crate::model::{Change, Fix, KeyPath};
use crate::present::{self, Line, Tone, preview};
use crate::tui::layout::Size;

/// A diff that leaves half of an 80x24 terminal free.
const SHORT_DIFF: Size = Size {
    width: 76,
    height: 9,
};

/// A plan with its preview. Making that compares whole files, so it is the worker's job too.
pub struct Planned {
    pub plan: Box<Plan>,
    pub lines: Vec<Line>,
}

/// What an edit would do in one layer.
pub struct Judgement {
    pub layer: String,
    pub sharing: Sharing,
    pub verdict: Verdict,
}

pub enum Verdict {
    /// There is no value to judge yet.
    NoValue,
    Counts,
    /// It can be written, but for this reason the agent would not use it.
    InVain(String),
    Refused(String),
}

pub struct PastEdit {
    pub entry: HistoryEntry,
    /// Such as "3 minutes ago".
    pub age: String,
}

/// Several changes count in a layer only if each of them does.
pub fn judge(inspector: &Inspector, key: KeyPath, changes: Vec<Change>) -> Vec<Judgement> {
    let choices = |request| edit::layer_choices(inspector, &request).unwrap_or_default();
    let mut judgements: Vec<Judgement> = Vec::new();
    if changes.is_empty() {
        // Any request tells how each file is shared.
        for choice in choices(Request::unset(key)) {
            judgements.push(Judgement {
                layer: choice.id,
                sharing: choice.sharing,
                verdict: Verdict::NoValue,
            });
        }
    }
    for change in changes {
        for choice in choices(Request::Apply(Fix::new("", change))) {
            let verdict = match choice.outcome {
                Ok(None) => Verdict::Counts,
                Ok(Some(why)) => Verdict::InVain(why),
                Err(refusal) => Verdict::Refused(refusal.to_string()),
            };
            match judgements.iter_mut().find(|known| known.layer == choice.id) {
                Some(known) if matches!(known.verdict, Verdict::Counts) => known.verdict = verdict,
                Some(_) => {}
                None => judgements.push(Judgement {
                    layer: choice.id,
                    sharing: choice.sharing,
                    verdict,
                }),
            }
        }
    }
    judgements
}

/// The preview shows the files' lines and what follows from them. A long diff goes last, so that it
/// cannot push a warning out of sight.
pub fn plan(inspector: &Inspector, request: &Request) -> Result<Planned, Refusal> {
    let (plan, fixes) = match request {
        Request::ApplySafeFixes => {
            let fixes = edit::plan_safe_fixes(inspector)?;
            (fixes.plan, fixes.applied)
        }
        _ => (edit::plan(inspector, request)?, Vec::new()),
    };
    let mut lines = vec![Line::of(Tone::Strong, &plan.summary)];
    if fixes.len() > 1 {
        for alike in fixes.chunk_by(|one, next| one == next) {
            let mut line = Line::new().dim("• ").hang().plain(&alike[0]);
            if alike.len() > 1 {
                line = line.dim(format!("  ({} times)", alike.len()));
            }
            lines.push(line);
        }
    }
    let diffs = preview::diffs(&plan);
    let outcome = preview::outcome(&plan);
    let is_short = diffs.len() <= SHORT_DIFF.height
        && diffs.iter().all(|line| line.width() <= SHORT_DIFF.width);
    let sections = if is_short {
        [diffs, outcome]
    } else {
        [outcome, diffs]
    };
    for section in sections.into_iter().filter(|section| !section.is_empty()) {
        lines.push(Line::new());
        lines.extend(section);
    }
    let plan = Box::new(plan);
    Ok(Planned { plan, lines })
}

pub fn past_edits(inspector: &Inspector) -> Result<Vec<PastEdit>, Refusal> {
    // The time in the environment is that of the start, which may be hours ago.
    let now = Timestamp::now();
    let mut edits = Vec::new();
    for entry in edit::history(inspector, Which::LatestOfAny)? {
        let made = Timestamp::from_millisecond(entry.number).unwrap_or_default();
        let age = present::age(made, now);
        edits.push(PastEdit { entry, age });
    }
    Ok(edits)
}
