//! Which instruction files, skills and MCP servers each agent sees, and where the agents differ.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::diff::{Change, Entry, LEFT, RIGHT, Sheet};
use super::{Line, Tone, count, item, location_of};
use crate::model::{Capability, Report, State};
use crate::targets::Info;

pub const NOTHING_SEEN: &str = "No agent finds an instruction file, a skill or an MCP server here.";
const LEGEND: [&str; 3] = [
    "✓ used  ◌ on demand",
    "↳ shadowed  ○ off  ✗ invalid",
    "≈ has its own  · not read  ? not modelled",
];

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

    fn is_active(&self) -> bool {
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DriftSubject {
    ProjectInstructions,
    PersonalInstructions,
    Server(String),
}

impl DriftSubject {
    pub fn title(&self) -> String {
        match self {
            Self::ProjectInstructions => "project instructions".to_owned(),
            Self::PersonalInstructions => "personal instructions".to_owned(),
            Self::Server(name) => format!("server {name}"),
        }
    }
}

/// Something that two groups of agents have in two versions.
pub struct Drift {
    pub subject: DriftSubject,
    pub agents: [Vec<&'static str>; 2],
    /// The files that each group has it from.
    pub sources: [String; 2],
    /// What would join the two.
    pub advice: Option<String>,
    /// It has one entry.
    pub sheet: Sheet,
}

impl Drift {
    pub fn new(
        subject: DriftSubject,
        agents: [Vec<&'static str>; 2],
        sources: [String; 2],
        entry: Entry,
        advice: Option<String>,
    ) -> Self {
        let sheet = Sheet {
            titles: agents.each_ref().map(|group| group.join(", ")),
            entries: vec![entry],
            notes: Vec::from_iter(advice.clone()),
        };
        Self {
            subject,
            agents,
            sources,
            advice,
            sheet,
        }
    }

    /// Names it in a way that outlasts a reload.
    pub fn id(&self) -> String {
        format!("{} of {}", self.subject.title(), self.agents[RIGHT][0])
    }

    pub fn entry(&self) -> &Entry {
        &self.sheet.entries[0]
    }

    pub fn heading(&self) -> Line {
        let change = match self.entry().change {
            Change::Unknown => Change::Unknown,
            _ => Change::Changed,
        };
        change.mark().add(Tone::Strong, self.subject.title())
    }

    /// Who has what, at most `most_pairs` of the differences, and the advice.
    pub fn lines(&self, most_pairs: usize) -> Vec<Line> {
        let side = |tone, sign: &str, side: usize| {
            let agents = Line::of(tone, format!("{sign} {}", self.sheet.titles[side]));
            agents.dim(format!(": {}", self.sources[side]))
        };
        let mut lines = vec![
            side(Tone::Removed, "-", LEFT),
            side(Tone::Added, "+", RIGHT),
        ];
        let pairs = &self.entry().pairs;
        for pair in pairs.iter().take(most_pairs) {
            lines.extend(pair.lines().into_iter().map(|line| line.indented(2)));
        }
        if pairs.len() > most_pairs {
            let more = count(pairs.len() - most_pairs, "more difference");
            lines.push(Line::new().dim(format!("  and {more}")));
        }
        lines.extend(self.entry().remark().map(|remark| Line::new().dim(remark)));
        lines.extend(
            self.advice
                .iter()
                .map(|advice| Line::of(Tone::Accent, advice)),
        );
        lines
    }
}

/// An agent that would not start, so that it uses nothing of what it finds.
pub struct Stopped {
    pub agent: &'static str,
    pub message: String,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    /// The file and the line as a person would say them.
    place: Option<String>,
}

impl Stopped {
    fn of(report: &Report) -> Option<Self> {
        let fatal = report.diagnostics.iter().find(|problem| problem.fatal)?;
        let place = fatal.place.as_ref();
        Some(Self {
            agent: report.target,
            message: fatal.message.clone(),
            file: fatal.file().map(Path::to_owned),
            line: place.and_then(|place| place.line()),
            place: place.and_then(|place| location_of(report, place)),
        })
    }

    pub fn heading(&self) -> Line {
        Line::of(Tone::Error, format!("✗ {} would not start", self.agent))
    }

    pub fn cause(&self) -> Line {
        let place = self.place.as_deref().unwrap_or_default();
        Line::new().plain(&self.message).dim(format!("  {place}"))
    }
}

#[derive(Default)]
pub struct Matrix {
    pub agents: Vec<&'static str>,
    pub stopped: Vec<Stopped>,
    pub drifts: Vec<Drift>,
    /// By kind, and of each kind those that differ first.
    pub rows: Vec<Row>,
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

fn rows(reports: &[(&Info, &Report)]) -> Vec<Row> {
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

impl Matrix {
    pub fn of(reports: &[(&'static Info, &Report)], drifts: Vec<Drift>) -> Self {
        Self {
            agents: reports.iter().map(|(info, _)| info.id).collect(),
            stopped: reports
                .iter()
                .filter_map(|(_, report)| Stopped::of(report))
                .collect(),
            drifts,
            rows: rows(reports),
        }
    }

    pub fn is_stopped(&self, agent: &str) -> bool {
        self.stopped.iter().any(|stopped| stopped.agent == agent)
    }

    /// The columns that the agents take together.
    pub fn width(&self) -> usize {
        self.agents.iter().map(|agent| agent.len() + 1).sum()
    }

    pub fn header(&self) -> Line {
        let mut header = Line::new();
        for agent in &self.agents {
            let tone = if self.is_stopped(agent) {
                Tone::Error
            } else {
                Tone::Strong
            };
            header = header.add(tone, format!(" {agent}"));
        }
        header
    }

    /// One mark below each name of the header.
    pub fn columns(&self, mark_of: impl Fn(usize) -> Line) -> Line {
        let mut line = Line::new();
        for (column, agent) in self.agents.iter().enumerate() {
            let mark = mark_of(column).indented(agent.len().div_ceil(2));
            line = line.then(mark.padded(agent.len() + 1));
        }
        line
    }

    pub fn marks(&self, row: &Row) -> Line {
        self.columns(|column| {
            let usage = &row.usages[column];
            if usage.is_active() && self.is_stopped(self.agents[column]) {
                return Line::of(Tone::Error, "!");
            }
            usage.mark()
        })
    }

    /// A minus below the agents on the left of a drift, and a plus below those on its right.
    pub fn signs(&self, drift: &Drift) -> Line {
        self.columns(|column| {
            let agent = &self.agents[column];
            if drift.agents[LEFT].contains(agent) {
                Line::of(Tone::Removed, "-")
            } else if drift.agents[RIGHT].contains(agent) {
                Line::of(Tone::Added, "+")
            } else {
                Line::new()
            }
        })
    }

    pub fn legend(&self) -> Vec<&'static str> {
        let mut legend = LEGEND.to_vec();
        if !self.stopped.is_empty() {
            legend.push("! would be used, if the agent started");
        }
        legend
    }

    pub fn explain(&self, row: &Row) -> Vec<Line> {
        let mut lines = Vec::new();
        for (agent, usage) in self.agents.iter().zip(&row.usages) {
            let start = usage.mark().plain(format!(" {agent:<9}")).hang();
            let mut line = start.add(Tone::Strong, usage.word());
            if usage.is_active() && self.is_stopped(agent) {
                line = line.add(Tone::Error, ", but it would not start");
            }
            lines.push(line.dim(format!("  {}", usage.reason())));
        }
        lines
    }
}
