//! Everything that the TUI needs from files. The state asks for a job, the worker thread performs
//! it, and the state later receives its outcome.

mod edits;
mod recording;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use edits::{Judgement, PastEdit, Planned, Verdict};

use super::changes;
use super::data::{Against, Data, Recorded};
use super::problem_count::ProblemCount;
use super::screens::audit::Audited;
use super::subject::Subject;
use crate::against::Baseline;
use crate::audit;
use crate::drift;
use crate::edit::{self, Plan, Refusal, Request};
use crate::inspect::{Inspector, Need};
use crate::live::{LiveError, Mode};
use crate::model::{Change, Item, KeyPath, MASK, Node, Question, Report, Suggestion};
use crate::present::diff::Wanted;
use crate::present::{self, Line};
use crate::targets::{self, Target, UsageError};

/// What the user has chosen to look at: a target and its what-ifs.
#[derive(Clone)]
pub struct Setup {
    pub target: &'static dyn Target,
    /// The ids of the layers that are switched off.
    pub without: Vec<String>,
    /// Values that are tried above every layer.
    pub trials: Vec<(KeyPath, Node)>,
    /// What the Diff screen compares the present state with.
    pub against: Option<String>,
}

impl Setup {
    /// The target as it really is.
    pub fn of(target: &'static dyn Target) -> Self {
        Self {
            target,
            without: Vec::new(),
            trials: Vec::new(),
            against: None,
        }
    }

    pub fn has_what_if(&self) -> bool {
        !self.without.is_empty() || !self.trials.is_empty()
    }
}

/// What a load is to bring besides the open agent's report.
pub struct Load {
    /// The other agents, for the Compare screen.
    pub with_matrix: bool,
    /// What tells whether a recording is out of date.
    pub with_fingerprint: bool,
    pub with_audit: bool,
    /// The complete report on screen, against which changes are marked.
    pub shown: Option<Arc<Report>>,
}

pub enum Job {
    Load(Load),
    /// Counts the problems of these agents.
    Survey(Vec<&'static dyn Target>),
    /// Finds out what the changes of `key` would do in each layer. There may be no changes yet.
    Judge {
        key: KeyPath,
        changes: Vec<Change>,
    },
    Plan(Request),
    ListEdits,
    Save(Box<Plan>),
    Ask(Question),
    Reveal(Subject),
    /// Compares with the revision, the folder or the saved report of this name.
    Compare(String),
    /// Starts the agent in a sandbox. Setting `cancelled` ends the job within moments.
    Record {
        mode: Mode,
        cancelled: Arc<AtomicBool>,
    },
}

pub enum Outcome {
    Loaded(Result<Box<Data>, UsageError>),
    Surveyed(HashMap<&'static str, ProblemCount>),
    Judged(Vec<Judgement>),
    Listed(Result<Vec<PastEdit>, Refusal>),
    Planned(Result<Planned, Refusal>),
    /// Holds the plan that was carried out.
    Saved(Result<Box<Plan>, Refusal>),
    Answered(Result<Answered, UsageError>),
    Compared(Box<Against>),
    Revealed(Option<String>),
    Recorded(Result<Box<Recorded>, LiveError>),
}

pub struct Answered {
    pub lines: Vec<Line>,
    /// The rules that would turn the verdict into "allow".
    pub suggestions: Vec<Suggestion>,
}

pub fn perform(base: &Inspector, setup: &Setup, job: Job) -> Outcome {
    let mut inspector = base.switched_to(setup.target);
    inspector.env.options.trials.clone_from(&setup.trials);
    inspector.env.options.without.clone_from(&setup.without);
    match job {
        Job::Load(wanted) => Outcome::Loaded(load(&inspector, setup, wanted)),
        Job::Survey(targets) => Outcome::Surveyed(survey(&inspector, &targets)),
        Job::Judge { key, changes } => Outcome::Judged(edits::judge(&inspector, key, changes)),
        Job::ListEdits => Outcome::Listed(edits::past_edits(&inspector)),
        Job::Plan(request) => Outcome::Planned(edits::plan(&inspector, &request)),
        Job::Save(plan) => Outcome::Saved(edit::save(&inspector, &plan).map(|()| plan)),
        Job::Ask(question) => Outcome::Answered(ask(&inspector, &question)),
        Job::Compare(name) => Outcome::Compared(compare_with(&inspector, name)),
        Job::Reveal(subject) => Outcome::Revealed(reveal(inspector, &subject)),
        Job::Record { mode, cancelled } => {
            Outcome::Recorded(recording::record(&inspector, mode, cancelled))
        }
    }
}

fn load(inspector: &Inspector, setup: &Setup, wanted: Load) -> Result<Box<Data>, UsageError> {
    let mut report = inspector.report(Need::Prompt)?;
    edit::suggest_fixes(&mut report);
    let mut data = Data::new(inspector.target, report);
    data.is_complete = true;
    if let Some(shown) = &wanted.shown
        && shown.target == data.report.target
    {
        data.changed = changes::between(shown, &data.report);
    }
    data.detections = targets::detect(&inspector.env);
    if setup.has_what_if() {
        data.real_prompt = inspector.without_what_if().report(Need::Prompt)?.prompt;
    }
    if wanted.with_fingerprint {
        data.fingerprint = recording::fingerprint(inspector).ok();
    }
    if wanted.with_audit {
        let audit = audit::run(&inspector.env, &audit::agents(), inspector.reveal);
        data.audit = Some(audit.map(Audited::new));
    }
    if wanted.with_matrix {
        data.matrix = Some(drift::compare(inspector, &[])?);
    }
    if let Some(name) = &setup.against {
        data.against = Some(compare_with(inspector, name.clone()));
    }
    data.prepare_for_keys();
    Ok(Box::new(data))
}

fn compare_with(inspector: &Inspector, name: String) -> Box<Against> {
    let sheet = Baseline::named(&inspector.env, &name).and_then(|baseline| {
        let (_, sheet) = baseline.compare(inspector, Wanted::Differences)?;
        Ok(sheet)
    });
    let sheet = sheet.map_err(|error| format!("{name}: {error}."));
    Box::new(Against { name, sheet })
}

fn survey(
    inspector: &Inspector,
    targets: &[&'static dyn Target],
) -> HashMap<&'static str, ProblemCount> {
    let mut counts = HashMap::new();
    for &target in targets {
        if let Ok(report) = inspector.switched_to(target).report(Need::Items) {
            counts.insert(target.info().id, ProblemCount::of(&report));
        }
    }
    counts
}

fn ask(inspector: &Inspector, question: &Question) -> Result<Answered, UsageError> {
    let (report, answer) = inspector.answer(question)?;
    Ok(Answered {
        lines: present::answer::explain(&report, &answer),
        suggestions: answer.suggestions().cloned().collect(),
    })
}

/// What one row hides, in the clear. The unmasked report never leaves this function.
fn reveal(mut inspector: Inspector, subject: &Subject) -> Option<String> {
    inspector.reveal = true;
    let report = inspector.report(Need::Prompt).ok()?;
    let mut texts = Vec::new();
    match subject {
        Subject::Line(location) => {
            let parts = report.prompt?.parts.into_iter();
            let of_file = parts.filter(|part| part.file.as_ref() == Some(&location.file));
            return Some(of_file.map(|part| part.text).collect());
        }
        Subject::Item {
            capability,
            name,
            file,
        } => {
            // The name of an item from outside the project may itself be withheld.
            let is_meant = |item: &&Item| {
                let has_name = item.name == *name || name == MASK;
                item.capability == *capability && item.file == *file && has_name
            };
            for item in report.items.iter().filter(is_meant) {
                match &item.definition {
                    Some(definition) => texts.push(definition.bare()),
                    None => texts.push(format!("{}: {}", item.name, item.description)),
                }
            }
        }
        _ => texts.push(subject.value(&report)?.bare()),
    }
    Some(texts.join("\n"))
}
