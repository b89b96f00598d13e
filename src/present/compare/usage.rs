//! Which instruction files, skills and MCP servers each agent sees.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::model::{Capability, Report, State};
use crate::present::{Line, Tone, item};
use crate::targets::Info;

/// Skills come last, because there are often dozens of them.
const LISTED: [Capability; 3] = [
    Capability::ContextFiles,
    Capability::Mcps,
    Capability::Skills,
];

/// What one agent makes of one item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Usage {
    Found {
        state: State,
        reason: String,
    },
    /// It does not look there, but has another of this name.
    HasOwn,
    NotRead,
    NotModelled,
}

impl Usage {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Found { state, .. } => state.word(),
            Self::HasOwn => "has its own",
            Self::NotRead => "not read",
            Self::NotModelled => "not modelled",
        }
    }

    pub fn mark(&self) -> Line {
        let (tone, mark) = match self {
            Self::Found { state, .. } => item::mark(*state),
            Self::HasOwn => (Tone::Dim, '≈'),
            Self::NotRead => (Tone::Dim, '·'),
            Self::NotModelled => (Tone::Dim, '?'),
        };
        Line::of(tone, mark.to_string())
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Found { reason, .. } => reason,
            Self::HasOwn => {
                "It does not read this file, but uses one of the same name from elsewhere."
            }
            Self::NotRead => "It does not look there.",
            Self::NotModelled => "whyconf does not model this kind of item for it.",
        }
    }

    pub(super) fn is_active(&self) -> bool {
        matches!(self, Self::Found { state, .. } if *state == State::Active)
    }

    /// The agent finds the item, and does not use it from the start.
    fn is_passed_over(&self) -> bool {
        matches!(self, Self::Found { .. }) && !self.is_active()
    }

    /// Whether the mark leaves a question open. A monorepo has dozens of files that load on demand.
    pub fn needs_its_reason(&self) -> bool {
        let is_on_demand = matches!(self, Self::Found { state, .. } if *state == State::OnDemand);
        self.is_passed_over() && !is_on_demand
    }
}

/// One item, and what each agent makes of it.
pub struct Row {
    pub capability: Capability,
    pub name: String,
    pub file: Option<PathBuf>,
    /// One for each agent.
    pub usages: Vec<Usage>,
}

impl Row {
    /// Whether some agent uses it and another goes without.
    pub fn differs(&self) -> bool {
        let goes_without = |usage: &Usage| *usage == Usage::NotRead || usage.is_passed_over();
        self.usages.iter().any(Usage::is_active) && self.usages.iter().any(goes_without)
    }

    pub fn label(&self, report: &Report) -> Line {
        let file = self.file.as_ref().map(|file| report.short(file));
        let file = file.unwrap_or_default();
        if self.capability == Capability::ContextFiles {
            Line::new().plain(file)
        } else {
            Line::new().plain(&self.name).dim(format!("  {file}"))
        }
    }
}

/// What makes two agents' items one row. An `OsStr` is far quicker to compare than a `Path`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowKey<'r> {
    capability: Capability,
    name: &'r str,
    file: Option<&'r OsStr>,
}

/// What each agent makes of an item that it has not found.
fn unfound(
    reports: &[(&Info, &Report)],
    in_use: &[HashSet<(Capability, &str)>],
    key: &RowKey,
) -> Vec<Usage> {
    let mut usages = Vec::new();
    for ((info, _), names) in reports.iter().zip(in_use) {
        // Instruction files add up, so one of the same name is no substitute.
        let has_own = key.capability != Capability::ContextFiles
            && names.contains(&(key.capability, key.name));
        usages.push(if !info.compared.contains(&key.capability) {
            Usage::NotModelled
        } else if has_own {
            Usage::HasOwn
        } else {
            Usage::NotRead
        });
    }
    usages
}

/// One row for each item that any of the agents finds.
pub(super) fn rows(reports: &[(&Info, &Report)]) -> Vec<Row> {
    let mut in_use = Vec::new();
    for (_, report) in reports {
        let active = report.items.iter().filter(|item| item.is_active());
        in_use.push(active.map(|item| (item.capability, &*item.name)).collect());
    }
    let mut by_key: BTreeMap<RowKey, Vec<Usage>> = BTreeMap::new();
    for (column, (_, report)) in reports.iter().enumerate() {
        for item in &report.items {
            if !LISTED.contains(&item.capability) {
                continue;
            }
            let key = RowKey {
                capability: item.capability,
                name: &item.name,
                file: item.file.as_deref().map(Path::as_os_str),
            };
            let usages = by_key
                .entry(key)
                .or_insert_with_key(|key| unfound(reports, &in_use, key));
            // An agent may come to one file twice, and use it only once.
            if !usages[column].is_active() {
                usages[column] = Usage::Found {
                    state: item.state,
                    reason: item.reason.clone(),
                };
            }
        }
    }

    let mut rows = Vec::new();
    for (key, usages) in by_key {
        rows.push(Row {
            capability: key.capability,
            name: key.name.to_owned(),
            file: key.file.map(PathBuf::from),
            usages,
        });
    }
    let place_of = |row: &Row| LISTED.iter().position(|kind| *kind == row.capability);
    rows.sort_by_cached_key(|row| (place_of(row), !row.differs()));
    rows
}
