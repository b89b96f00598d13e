//! Everything that the TUI needs from files. The state asks for a job and later receives its outcome.

use std::sync::Arc;

use super::data::{Data, Subject};
use crate::edit::{self, Plan, Refusal, Request};
use crate::inspect::Inspector;
use crate::inspect::Need;
use crate::model::{KeyPath, Node, Question, Report};
use crate::present::compare::Matrix;
use crate::present::{self, Line, Tone};
use crate::targets::{self, Target, UsageError};

/// What the user has chosen to look at: a target, and what-ifs on top of the command line's.
#[derive(Clone)]
pub struct Setup {
    pub target: &'static dyn Target,
    /// `None` until the user changes what `--without` gave.
    pub without: Option<Vec<String>>,
    pub trials: Vec<(KeyPath, Node)>,
}

pub enum Job {
    Load {
        compare: bool,
        /// The complete report on screen, against which changes are marked.
        shown: Option<Arc<Report>>,
    },
    Plan(Request),
    Save(Box<Plan>),
    Ask(Question),
    Reveal(Subject),
}

pub enum Outcome {
    Loaded(Result<Box<Data>, UsageError>),
    Planned(Result<Box<Plan>, Refusal>),
    /// With the plan that was carried out.
    Saved(Result<Box<Plan>, Refusal>),
    Answered(Vec<Line>),
    Revealed(Option<String>),
}

pub fn perform(base: &Inspector, setup: &Setup, job: Job) -> Outcome {
    let mut inspector = base.switched_to(setup.target);
    inspector.env.options.trials.clone_from(&setup.trials);
    setup
        .without
        .iter()
        .for_each(|without| inspector.env.options.without.clone_from(without));
    match job {
        Job::Load { compare, shown } => {
            Outcome::Loaded(load(&inspector, compare, shown.as_deref()).map(Box::new))
        }
        Job::Plan(request) => Outcome::Planned(edit::plan(&inspector, &request).map(Box::new)),
        Job::Save(plan) => Outcome::Saved(edit::save(&inspector, &plan).map(|()| plan)),
        Job::Ask(question) => {
            let answer = inspector
                .answer(&question)
                .map(|(report, answer)| present::answer::explain(&report, &answer));
            Outcome::Answered(
                answer.unwrap_or_else(|error| vec![Line::of(Tone::Error, error.to_string())]),
            )
        }
        Job::Reveal(subject) => Outcome::Revealed(reveal(
            Inspector {
                reveal: true,
                ..inspector
            },
            &subject,
        )),
    }
}

fn load(inspector: &Inspector, compare: bool, shown: Option<&Report>) -> Result<Data, UsageError> {
    let env = &inspector.env;
    let mut data = Data::new(inspector.target, inspector.report(Need::Prompt)?);
    data.is_complete = true;
    if let Some(shown) = shown.filter(|shown| shown.target == data.report.target) {
        data.mark_changes(shown);
    }
    // Made here, so that the first key of a search does not wait for them.
    data.field_entries();
    data.item_entries();
    data.detections = targets::detect(env);
    if !env.options.without.is_empty() || !env.options.trials.is_empty() {
        data.real_prompt = inspector.without_what_if().report(Need::Prompt)?.prompt;
    }
    if compare {
        data.matrix = Some(Matrix::of(&inspector.agents()?));
    }
    Ok(data)
}

/// One value in the clear. The unmasked report never leaves this function.
fn reveal(inspector: Inspector, subject: &Subject) -> Option<String> {
    let report = inspector.report(Need::Items).ok()?;
    match subject {
        Subject::Key(key) => report.field(key)?.value_or_loser().map(Node::bare),
        _ => subject.item(&report)?.definition.as_ref().map(Node::bare),
    }
}
