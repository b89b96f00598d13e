//! Which instruction files, skills and MCP servers each agent sees.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;

use super::{Line, Tone, item};
use crate::model::{Capability, Report, State};
use crate::targets::Info;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sight {
    /// The agent finds it; the text is the item's reason.
    Finds(State, String),
    /// It does not look there, but has another of this name.
    HasOwn,
    Blind,
    NotModelled,
}

impl Sight {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Finds(state, _) => state.word(),
            Self::HasOwn => "has its own",
            Self::Blind => "not read",
            Self::NotModelled => "not modelled",
        }
    }

    pub fn mark(&self) -> Line {
        let (tone, mark) = match self {
            Self::Finds(state, _) => item::mark(*state),
            Self::HasOwn => (Tone::Dim, '≈'),
            Self::Blind => (Tone::Dim, '·'),
            Self::NotModelled => (Tone::Dim, '?'),
        };
        Line::of(tone, mark.to_string())
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Finds(_, reason) => reason,
            Self::HasOwn => {
                "It does not read this file, but uses one of the same name from elsewhere."
            }
            Self::Blind => "It does not look there.",
            Self::NotModelled => "whyconf does not model this kind of item for it.",
        }
    }
}

pub struct Row {
    pub capability: Capability,
    pub name: String,
    pub file: Option<PathBuf>,
    /// One for each agent.
    pub sights: Vec<Sight>,
}

#[derive(Default)]
pub struct Matrix {
    pub agents: Vec<&'static str>,
    pub rows: Vec<Row>,
}

pub const NOTHING_SEEN: &str = "No agent finds an instruction file, a skill or an MCP server here.";
pub const LEGEND: [&str; 3] = [
    "✓ used  ◌ on demand",
    "↳ shadowed  ○ off  ✗ invalid",
    "≈ has its own  · not read  ? not modelled",
];

impl Matrix {
    pub fn of(reports: &[(&'static Info, Report)]) -> Self {
        let mut rows: BTreeMap<(Capability, &str, Option<OsString>), Vec<Sight>> = BTreeMap::new();
        for (column, (_, report)) in reports.iter().enumerate() {
            for item in report.items.iter().filter(|item| {
                matches!(
                    item.capability,
                    Capability::ContextFiles | Capability::Skills | Capability::Mcps
                )
            }) {
                let unseen = |(info, _): &(&Info, _)| {
                    if info.compared.contains(&item.capability) {
                        Sight::Blind
                    } else {
                        Sight::NotModelled
                    }
                };
                let sights = rows.entry((
                    item.capability,
                    &item.name,
                    item.file.clone().map(PathBuf::into_os_string),
                ));
                let sight =
                    &mut sights.or_insert_with(|| reports.iter().map(unseen).collect())[column];
                if !matches!(sight, Sight::Finds(State::Active, _)) {
                    *sight = Sight::Finds(item.state, item.reason.clone());
                }
            }
        }
        let in_use: Vec<HashSet<_>> = reports
            .iter()
            .map(|(_, report)| {
                report
                    .items
                    .iter()
                    .filter(|item| item.is_active())
                    .map(|item| (item.capability, item.name.as_str()))
                    .collect()
            })
            .collect();
        let rows = rows
            .into_iter()
            .map(|((capability, name, file), mut sights)| {
                for (sight, in_use) in sights.iter_mut().zip(&in_use) {
                    if *sight == Sight::Blind
                        && capability != Capability::ContextFiles
                        && in_use.contains(&(capability, name))
                    {
                        *sight = Sight::HasOwn;
                    }
                }
                Row {
                    capability,
                    name: name.to_owned(),
                    file: file.map(PathBuf::from),
                    sights,
                }
            });
        Self {
            agents: reports.iter().map(|(info, _)| info.id).collect(),
            rows: rows.collect(),
        }
    }

    /// The columns that the agents take together.
    pub fn width(&self) -> usize {
        self.agents.iter().map(|agent| agent.len() + 1).sum()
    }

    pub fn header(&self) -> Line {
        Line::of(
            Tone::Strong,
            self.agents
                .iter()
                .map(|agent| format!(" {agent}"))
                .collect::<String>(),
        )
    }

    pub fn marks(&self, row: &Row) -> Line {
        let cells = self.agents.iter().zip(&row.sights).map(|(agent, sight)| {
            sight
                .mark()
                .indented(agent.len().div_ceil(2))
                .padded(agent.len() + 1)
        });
        cells.fold(Line::new(), Line::then)
    }

    pub fn explain(&self, row: &Row) -> Vec<Line> {
        let sights = self.agents.iter().zip(&row.sights);
        sights
            .map(|(agent, sight)| {
                sight
                    .mark()
                    .plain(format!(" {agent:<9}"))
                    .hang()
                    .add(Tone::Strong, sight.word())
                    .dim(format!("  {}", sight.reason()))
            })
            .collect()
    }
}

impl Row {
    pub fn label(&self, report: &Report) -> Line {
        let file = self
            .file
            .as_ref()
            .map(|file| report.short(file))
            .unwrap_or_default();
        if self.capability == Capability::ContextFiles {
            Line::new().plain(file)
        } else {
            Line::new().plain(&self.name).dim(format!("  {file}"))
        }
    }
}
