//! Skills, commands, servers and the other items, by kind.

use super::{Detail, Screen, Tab, dead_end};
use crate::model::{Capability, Item, Report, State};
use crate::present::{Line, Tone, item, width_of};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs::{self, Purpose, ValueEditor};
use crate::tui::keys::Action;
use crate::tui::layout::Size;
use crate::tui::search::rank;
use crate::tui::subject::{Location, Subject};

const STATE_WIDTH: usize = 11;
const PROVIDER_WIDTH: usize = 10;
const STATES: [State; 4] = [
    State::Active,
    State::Shadowed,
    State::Disabled,
    State::Invalid,
];

enum Row {
    Heading {
        capability: Capability,
        /// How many of its items are in each state.
        tally: String,
    },
    /// An index into the report's items.
    Item(usize),
}

#[derive(Default)]
pub struct Items {
    rows: Vec<Row>,
    name_width: usize,
    active: usize,
}

/// "3 active, 1 shadowed".
fn tally(items: &[Item], indices: &[usize]) -> String {
    let mut parts = Vec::new();
    for state in STATES {
        let in_state = indices.iter().filter(|&&index| items[index].state == state);
        let count = in_state.count();
        if count > 0 {
            parts.push(format!("{count} {}", state.word()));
        }
    }
    parts.join(", ")
}

/// Goes to the item that shadows this one, or else to its text in the prompt.
fn follow(report: &Report, item: &Item) -> Command {
    if let Some(file) = &item.shadowed_by {
        // One file can hold several items, as a table of servers does.
        let likeness =
            |other: &&Item| (other.name == item.name, other.capability == item.capability);
        let items = report.items.iter();
        let in_file = items.filter(|other| other.file.as_ref() == Some(file));
        if let Some(winner) = in_file.max_by_key(likeness) {
            return Command::go(Tab::Items, Subject::of_item(winner));
        }
    } else if let Some(file) = &item.file
        && let Some(prompt) = &report.prompt
        && let Some(part) = prompt.parts.iter().find(|part| part.file == item.file)
    {
        let location = Location {
            file: file.clone(),
            line: part.first_line(),
        };
        return Command::go(Tab::Prompt, Subject::Line(location));
    }
    dead_end(Subject::of_item(item).location(report))
}

fn switch_on(report: &Report, item: &Item) -> Command {
    match item.fix.as_ref().and_then(|fix| fix.changes.first()) {
        Some(crate::model::Change::Set { key, value, .. }) => Command::open(ValueEditor::new(
            report,
            key.clone(),
            Purpose::Edit,
            Some(value),
        )),
        _ if item.is_active() => Command::say("It is active already."),
        _ => Command::say("No setting switches this on. Press o to open its file."),
    }
}

impl Items {
    fn item_row(&self, report: &Report, item: &Item, width: usize) -> Line {
        let tone = if item.is_active() {
            Tone::Plain
        } else {
            Tone::Dim
        };
        let name = Line::of(tone, &item.name).fitted(self.name_width.min(width / 4));
        let provider = Line::new().plain(item.provider).fitted(PROVIDER_WIDTH);
        let state = item::state(item.state).padded(STATE_WIDTH).indented(1);
        let start = state.then(name).plain("  ").then(provider).plain(" ");
        let room = width.saturating_sub(start.width());
        start.then(Line::new().dim(item::file(report, item)).clipped_left(room))
    }
}

impl Screen for Items {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        let items = &data.report.items;
        self.rows.clear();
        if query.trim().is_empty() {
            let order = item::in_order(&data.report);
            for kind in order.chunk_by(|&a, &b| items[a].capability == items[b].capability) {
                self.rows.push(Row::Heading {
                    capability: items[kind[0]].capability,
                    tally: tally(items, kind),
                });
                self.rows.extend(kind.iter().copied().map(Row::Item));
            }
        } else {
            let matches = rank(query, data.item_entries());
            self.rows.extend(matches.into_iter().map(Row::Item));
        }
        let names = items.iter().map(|item| width_of(&item.name));
        self.name_width = names.max().unwrap_or(0);
        self.active = items.iter().filter(|item| item.is_active()).count();
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let report = &data.report;
        match &self.rows[index] {
            Row::Heading { capability, tally } => {
                Line::of(Tone::Strong, capability.title()).dim(format!("  {tally}"))
            }
            Row::Item(index) => self.item_row(report, &report.items[*index], width),
        }
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(match self.rows[index] {
            Row::Heading { capability, .. } => Subject::Capability(capability),
            Row::Item(index) => Subject::of_item(&data.report.items[index]),
        })
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        match &self.rows[index] {
            Row::Heading { capability, tally } => Detail {
                title: Line::of(Tone::Strong, capability.title()),
                lines: vec![
                    Line::new().dim(tally),
                    Line::new(),
                    Line::new().plain("Select one to see why it is used, or why not."),
                ],
            },
            Row::Item(index) => {
                let item = &data.report.items[*index];
                let kind = item.capability.title();
                Detail {
                    title: Line::of(Tone::Strong, &item.name).dim(format!(" · {kind}")),
                    lines: item::explain(&data.report, item),
                }
            }
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        let Some(&Row::Item(index)) = selected.map(|index| &self.rows[index]) else {
            return Command::Nothing;
        };
        let item = &data.report.items[index];
        match action {
            Action::Follow => follow(&data.report, item),
            Action::Edit => switch_on(&data.report, item),
            Action::Reveal => dialogs::reveal(data, Subject::of_item(item)),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let total = data.report.items.len();
        (total > 0).then(|| format!("{} of {total} active", self.active))
    }

    fn advice(&self, data: &Data) -> String {
        format!(
            "{} finds no skills, rules, servers or instruction files here. If you expected one, \
             `whyconf explain PATH` says why it is not read.",
            data.info.id
        )
    }

    /// The first row is a heading.
    fn start(&self, _data: &Data) -> usize {
        1
    }
}
