//! Skills, commands, rules and the other items, by capability.

use super::Screen;
use crate::model::{Capability, State};
use crate::present::{Line, Tone, item, width_of};
use crate::tui::data::{Data, Subject};
use crate::tui::search::rank;

const PROVIDER_WIDTH: usize = 11;

enum Row {
    /// With the number of its items in each state.
    Heading(Capability, [usize; 4]),
    Item(usize),
}

#[derive(Default)]
pub struct Providers {
    rows: Vec<Row>,
    name_width: usize,
    active: usize,
}

fn tally(counts: [usize; 4]) -> Line {
    let states = [
        State::Active,
        State::Shadowed,
        State::Disabled,
        State::Invalid,
    ]
    .into_iter()
    .zip(counts)
    .filter(|(_, count)| *count > 0);
    Line::new().dim(
        states
            .map(|(state, count)| format!("{count} {}", state.word()))
            .collect::<Vec<_>>()
            .join(", "),
    )
}

impl Screen for Providers {
    fn rebuild(&mut self, data: &Data, query: &str, _: usize) {
        let items = &data.report.items;
        self.rows.clear();
        if query.trim().is_empty() {
            for group in item::in_order(&data.report)
                .chunk_by(|a, b| items[*a].capability == items[*b].capability)
            {
                let mut counts = [0; 4];
                group
                    .iter()
                    .for_each(|&index| counts[items[index].state as usize] += 1);
                self.rows
                    .push(Row::Heading(items[group[0]].capability, counts));
                self.rows.extend(group.iter().copied().map(Row::Item));
            }
        } else {
            self.rows
                .extend(rank(query, data.item_entries()).into_iter().map(Row::Item));
        }
        self.name_width = items
            .iter()
            .map(|item| width_of(&item.name))
            .max()
            .unwrap_or(0);
        self.active = items.iter().filter(|item| item.is_active()).count();
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let entry = match self.rows[index] {
            Row::Heading(capability, counts) => {
                return Line::of(Tone::Strong, capability.title())
                    .plain("  ")
                    .then(tally(counts));
            }
            Row::Item(index) => &data.report.items[index],
        };
        let name = Line::of(
            if entry.is_active() {
                Tone::Plain
            } else {
                Tone::Dim
            },
            &entry.name,
        )
        .fitted(self.name_width.min(width / 4));
        let start = item::state(entry.state)
            .padded(11)
            .indented(1)
            .then(name)
            .plain("  ")
            .then(Line::new().plain(entry.provider).fitted(PROVIDER_WIDTH - 1))
            .plain(" ");
        let room = width.saturating_sub(start.width());
        start.then(
            Line::new()
                .dim(item::file(&data.report, entry))
                .clipped_left(room),
        )
    }

    fn subject(&self, data: &Data, index: usize) -> Subject {
        match self.rows[index] {
            Row::Heading(capability, _) => Subject::Capability(capability),
            Row::Item(index) => Subject::of_item(&data.report.items[index]),
        }
    }

    fn detail(&self, data: &Data, index: usize, _: (usize, usize)) -> (Line, Vec<Line>) {
        match self.rows[index] {
            Row::Heading(capability, counts) => (
                Line::of(Tone::Strong, capability.title()),
                vec![
                    tally(counts),
                    Line::new(),
                    Line::new().plain("Select one to see why it is used, or why not."),
                ],
            ),
            Row::Item(index) => {
                let entry = &data.report.items[index];
                (
                    Line::of(Tone::Strong, &entry.name)
                        .dim(format!(" · {}", entry.capability.title())),
                    item::explain(&data.report, entry),
                )
            }
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        (!data.report.items.is_empty())
            .then(|| format!("{} of {} active", self.active, data.report.items.len()))
    }

    fn advice(&self, data: &Data) -> String {
        format!(
            "{} finds no skills, rules, servers or instruction files here. If you expected one, `whyconf explain PATH` says why it is not read.",
            data.info.id
        )
    }

    fn start(&self, _: &Data) -> usize {
        1
    }
}
