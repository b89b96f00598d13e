//! One load's result, as the screens see it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::search::Entry;
use crate::model::{
    Capability, Diagnostic, Field, Item, KeyPath, LayerId, Prompt, Report, Severity,
};
use crate::present::compare::Matrix;
use crate::targets::{Detection, Info, Target};

/// What a row is about, in terms that outlast a reload.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Subject {
    #[default]
    Nothing,
    Key(KeyPath),
    Layer(String),
    Capability(Capability),
    Item(Capability, String, Option<PathBuf>),
    /// A diagnostic's message and file.
    Problem(String, Option<PathBuf>),
    Line(PathBuf, Option<usize>),
}

impl Subject {
    pub fn of_layer(report: &Report, id: LayerId) -> Self {
        Self::Layer(report.layer(id).id.clone())
    }

    pub fn of_item(item: &Item) -> Self {
        Self::Item(item.capability, item.name.clone(), item.file.clone())
    }

    pub fn of_problem(problem: &Diagnostic) -> Self {
        Self::Problem(
            problem.message.clone(),
            problem
                .place
                .as_ref()
                .and_then(|place| place.source.path.clone()),
        )
    }

    pub fn item<'r>(&self, report: &'r Report) -> Option<&'r Item> {
        let Self::Item(capability, name, file) = self else {
            return None;
        };
        report
            .items
            .iter()
            .find(|item| item.capability == *capability && item.name == *name && item.file == *file)
    }

    pub fn problem<'r>(&self, report: &'r Report) -> Option<&'r Diagnostic> {
        let Self::Problem(message, _) = self else {
            return None;
        };
        report
            .diagnostics
            .iter()
            .find(|problem| problem.message == *message && Self::of_problem(problem) == *self)
    }
}

pub struct Data {
    pub info: &'static Info,
    pub report: Arc<Report>,
    pub errors: usize,
    pub warnings: usize,
    /// The worst problem of each key that has one.
    pub flagged: HashMap<KeyPath, Severity>,
    /// False while only the settings are loaded.
    pub is_complete: bool,
    pub detections: Vec<Detection>,
    /// The prompt without the what-if, while there is one.
    pub real_prompt: Option<Prompt>,
    /// Loaded only while its screen is open.
    pub matrix: Option<Matrix>,
    /// What the last reload that changed anything changed.
    pub changed: HashSet<Subject>,
    field_entries: OnceLock<Vec<Entry>>,
    item_entries: OnceLock<Vec<Entry>>,
}

impl Data {
    pub fn new(target: &'static dyn Target, report: Report) -> Self {
        let (errors, warnings) = (
            report.count(Severity::Error),
            report.count(Severity::Warning),
        );
        let problems = report
            .diagnostics
            .iter()
            .rev()
            .filter(|problem| problem.severity != Severity::Note);
        let flagged = problems
            .filter_map(|problem| Some((problem.key.clone()?, problem.severity)))
            .collect();
        let (detections, changed, field_entries, item_entries) = Default::default();
        Self {
            info: target.info(),
            report: Arc::new(report),
            errors,
            warnings,
            flagged,
            is_complete: false,
            detections,
            real_prompt: None,
            matrix: None,
            changed,
            field_entries,
            item_entries,
        }
    }

    pub fn found_nothing(&self) -> bool {
        self.is_complete
            && !self.detections.iter().any(Detection::is_present)
            && self
                .report
                .layers
                .iter()
                .all(|layer| layer.file.is_none() || layer.source.is_none())
    }

    /// What a search looks at in each field: its key, its values and its description.
    pub fn field_entries(&self) -> &[Entry] {
        let entry = |field: &Field| {
            let values = field
                .value
                .iter()
                .chain(field.losers.iter().map(|loser| &loser.node))
                .map(|node| node.bare() + " ");
            Entry {
                name: field.key.to_string(),
                rest: values.collect::<String>()
                    + field.setting.map_or("", |setting| setting.about),
            }
        };
        self.field_entries
            .get_or_init(|| self.report.fields.iter().map(entry).collect())
    }

    pub fn item_entries(&self) -> &[Entry] {
        let entry = |item: &Item| {
            let file = item
                .file
                .as_ref()
                .map(|file| self.report.short(file))
                .unwrap_or_default();
            Entry {
                name: item.name.clone(),
                rest: [
                    item.capability.id(),
                    item.provider,
                    item.state.word(),
                    &file,
                    &item.description,
                ]
                .join(" "),
            }
        };
        self.item_entries
            .get_or_init(|| self.report.items.iter().map(entry).collect())
    }

    pub fn mark_changes(&mut self, before: &Report) {
        let new = &self.report;
        let fields: HashMap<_, _> = before
            .fields
            .iter()
            .map(|field| (&field.key, field))
            .collect();
        let is_same = |old: &Field, new: &Field| {
            old.value == new.value
                && old.is_set == new.is_set
                && old
                    .losers
                    .iter()
                    .map(|loser| &loser.node)
                    .eq(new.losers.iter().map(|loser| &loser.node))
        };
        let keys = new.fields.iter().filter(|field| {
            !fields
                .get(&field.key)
                .is_some_and(|old| is_same(old, field))
        });
        let layers = new.layer_ids().filter(|&id| {
            let (now, then) = (
                new.layer(id),
                before
                    .layer_named(&new.layer(id).id)
                    .map(|id| before.layer(id)),
            );
            then.is_none_or(|then| then.status != now.status || then.tree != now.tree)
        });
        let items: HashSet<_> = before
            .items
            .iter()
            .map(|item| {
                (
                    &item.name,
                    item.file.as_deref().map(|file| file.as_os_str()),
                    item.state,
                    &item.description,
                )
            })
            .collect();
        let items = new.items.iter().filter(|item| {
            !items.contains(&(
                &item.name,
                item.file.as_deref().map(|file| file.as_os_str()),
                item.state,
                &item.description,
            ))
        });
        let problems: HashSet<_> = before.diagnostics.iter().map(Subject::of_problem).collect();

        self.changed
            .extend(keys.map(|field| Subject::Key(field.key.clone())));
        self.changed.extend(
            layers
                .map(|id| Subject::of_layer(new, id))
                .chain(items.map(Subject::of_item)),
        );
        self.changed.extend(
            new.diagnostics
                .iter()
                .map(Subject::of_problem)
                .filter(|problem| !problems.contains(problem)),
        );
    }
}
