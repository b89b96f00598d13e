//! One load's result, as the screens see it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::problem_count::ProblemCount;
use super::screens::audit::Audited;
use super::screens::compare;
use super::subject::Subject;
use crate::audit::AuditError;
use crate::edit::why_not_editable;
use crate::live::Mode;
use crate::model::{KeyPath, Prompt, Report, Severity};
use crate::parallel;
use crate::present::compare::Matrix;
use crate::present::diff::Sheet;
use crate::present::prompt::Budget;
use crate::search::{Entry, field_entry, item_entry, problem_entry};
use crate::targets::{Detection, Info, Target};

pub struct Data {
    pub info: &'static Info,
    pub report: Arc<Report>,
    pub problems: ProblemCount,
    /// The worst problem of each key that has one.
    pub flagged: foldhash::HashMap<KeyPath, Severity>,
    /// False while only the settings are loaded.
    pub is_complete: bool,
    pub detections: Vec<Detection>,
    /// The problems of the other agents that are in use here, by their ids. They arrive later.
    pub others: HashMap<&'static str, ProblemCount>,
    /// The prompt without the what-if, while there is one.
    pub real_prompt: Option<Prompt>,
    /// The agent's real request, once the user has had it recorded. It outlasts reloads.
    pub recorded: Option<Box<Recorded>>,
    /// Stands for the files as this load found them. It is taken only while there is a recording.
    pub fingerprint: Option<u64>,
    /// Loaded only while its screen is open.
    pub matrix: Option<Matrix>,
    /// The comparison that the user has asked for, if any.
    pub against: Option<Box<Against>>,
    /// Loaded only while it is shown.
    pub audit: Option<Result<Audited, AuditError>>,
    /// What the last reload that changed anything changed.
    pub changed: HashSet<Subject>,
    field_entries: OnceLock<Vec<Entry>>,
    item_entries: OnceLock<Vec<Entry>>,
    problem_entries: OnceLock<Vec<Entry>>,
    matrix_entries: OnceLock<Vec<Entry>>,
    budget: OnceLock<Arc<Budget>>,
}

pub struct Against {
    /// The revision, the folder or the saved report, as the user wrote it.
    pub name: String,
    /// The differences, or why they cannot be told.
    pub sheet: Result<Sheet, String>,
}

pub struct Recorded {
    pub mode: Mode,
    /// Its prompt is the request.
    pub report: Report,
    /// Stands for the files as they were just before the agent was started.
    pub fingerprint: u64,
}

impl Data {
    pub fn new(target: &'static dyn Target, report: Report) -> Self {
        let mut flagged = foldhash::HashMap::default();
        // The diagnostics are sorted by severity, so the first of each key is its worst.
        for problem in &report.diagnostics {
            if let Some(key) = &problem.field
                && problem.severity != Severity::Note
            {
                flagged.entry(key.clone()).or_insert(problem.severity);
            }
        }
        Self {
            info: target.info(),
            problems: ProblemCount::of(&report),
            report: Arc::new(report),
            flagged,
            is_complete: false,
            detections: Vec::new(),
            others: HashMap::new(),
            real_prompt: None,
            recorded: None,
            fingerprint: None,
            matrix: None,
            against: None,
            audit: None,
            changed: HashSet::new(),
            field_entries: OnceLock::new(),
            item_entries: OnceLock::new(),
            problem_entries: OnceLock::new(),
            matrix_entries: OnceLock::new(),
            budget: OnceLock::new(),
        }
    }

    /// Whether a file has changed since the request on screen was recorded.
    pub fn recording_is_outdated(&self) -> bool {
        match (&self.recorded, self.fingerprint) {
            (Some(recorded), Some(now)) => recorded.fingerprint != now,
            _ => false,
        }
    }

    /// Whether no agent has any file here.
    pub fn found_nothing(&self) -> bool {
        let has_agent = self.detections.iter().any(Detection::is_present);
        let mut layers = self.report.layers.iter();
        let has_file = layers.any(|layer| layer.file.is_some() && layer.source.is_some());
        self.is_complete && !has_agent && !has_file
    }

    /// Whether any layer is one that whyconf writes.
    pub fn is_editable(&self) -> bool {
        let mut layers = self.report.layers.iter();
        layers.any(|layer| why_not_editable(&self.report, layer).is_none())
    }

    /// The other agents that are in use here.
    pub fn other_agents(&self) -> impl Iterator<Item = &'static dyn Target> {
        let present = self.detections.iter().filter(|found| found.is_present());
        let targets = present.map(|found| found.target);
        targets.filter(|target| target.info().id != self.info.id)
    }

    /// Whether the Settings screen has a row for `key`, or for something in or around it.
    pub fn has_field(&self, key: &KeyPath) -> bool {
        self.report.field_holding(key).is_some() || self.report.fields_under(key).next().is_some()
    }

    /// Does ahead what the first key of a search, or the first excerpt, would have to wait for.
    pub fn prepare_for_keys(&self) {
        let for_settings = || {
            self.field_entries();
        };
        let for_the_rest = || {
            self.item_entries();
            self.problem_entries();
            self.matrix_entries();
            self.predicted_budget();
            for layer in self.report.layers.iter().filter(|layer| !layer.private) {
                if let Some(source) = &layer.source {
                    source.secrets();
                }
            }
        };
        let has_many_items = self.report.items.len() >= parallel::MANY;
        parallel::both_if(has_many_items, for_settings, for_the_rest);
    }

    /// That of the report's own prompt, and not of a recording.
    pub fn predicted_budget(&self) -> Arc<Budget> {
        let report = &self.report;
        let make = || {
            report
                .prompt
                .as_ref()
                .map(|prompt| Budget::of(report, prompt))
        };
        Arc::clone(
            self.budget
                .get_or_init(|| Arc::new(make().unwrap_or_default())),
        )
    }

    /// What a search looks at in each of the report's diagnostics.
    pub fn problem_entries(&self) -> &[Entry] {
        let problems = self.report.diagnostics.iter();
        self.problem_entries
            .get_or_init(|| problems.map(problem_entry).collect())
    }

    /// What a search looks at in each row of the Compare screen.
    pub fn matrix_entries(&self) -> &[Entry] {
        match &self.matrix {
            Some(matrix) => self.matrix_entries.get_or_init(|| compare::entries(matrix)),
            None => &[],
        }
    }

    /// What a search looks at in each of the report's fields.
    pub fn field_entries(&self) -> &[Entry] {
        self.field_entries.get_or_init(|| {
            let fields = self.report.fields.iter();
            fields
                .map(|field| field_entry(&self.report, field))
                .collect()
        })
    }

    /// What a search looks at in each of the report's items.
    pub fn item_entries(&self) -> &[Entry] {
        self.item_entries.get_or_init(|| {
            let items = self.report.items.iter();
            items.map(|item| item_entry(&self.report, item)).collect()
        })
    }
}
