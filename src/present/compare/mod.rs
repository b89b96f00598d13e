//! The agents side by side: which would not start, where they differ (`drift`), and which of them
//! sees each item (`usage`).

mod drift;
mod usage;

use std::path::{Path, PathBuf};

pub use drift::{Drift, DriftSubject};
pub use usage::{Row, Usage};

use super::diff::{LEFT, RIGHT};
use super::{Line, Tone, location_of};
use crate::model::Report;
use crate::targets::Info;

pub const NOTHING_SEEN: &str = "No agent finds an instruction file, a skill or an MCP server here.";
const LEGEND: [&str; 3] = [
    "✓ used  ◌ on demand",
    "↳ shadowed  ○ off  ✗ invalid",
    "≈ has its own  · not read  ? not modelled",
];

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

/// All that a comparison of agents shows. It has one column for each agent.
pub struct Matrix {
    pub agents: Vec<&'static str>,
    pub stopped: Vec<Stopped>,
    pub drifts: Vec<Drift>,
    /// By kind, and of each kind those that differ first.
    pub rows: Vec<Row>,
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
            rows: usage::rows(reports),
        }
    }

    fn is_stopped(&self, agent: &str) -> bool {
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
    fn columns(&self, mark_of: impl Fn(usize) -> Line) -> Line {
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
