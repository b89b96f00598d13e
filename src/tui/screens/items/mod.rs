//! Skills, commands, servers and the other items, by kind.

mod filter;

use std::collections::HashMap;

pub use filter::Filter;

use super::{Detail, Screen, Tab, View, dead_end};
use crate::model::{Capability, Fix, Item, Report};
use crate::present::{Line, Tone, and_more, item, width_of};
use crate::search::rank;
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs;
use crate::tui::editing;
use crate::tui::keys::{Action, Direction};
use crate::tui::layout::Size;
use crate::tui::subject::{Location, Subject};
use filter::STATES;

const STATE_WIDTH: usize = 12;
const MAX_PROVIDER_WIDTH: usize = 14;
/// A kind with more items than this starts folded, so that the other kinds are in sight too.
const LONG_LIST: usize = 12;
const MAX_IN_HEADING_DETAIL: usize = 60;

enum Row {
    Heading(Heading),
    /// An index into the report's items.
    Item(usize),
}

struct Heading {
    capability: Capability,
    is_folded: bool,
    /// The items of this kind that the filter admits.
    members: Vec<usize>,
    /// How many of them are in each state.
    tally: Line,
}

#[derive(Default)]
pub struct Items {
    filter: Filter,
    /// Whether each kind is folded, once that is decided.
    folded: HashMap<Capability, bool>,
    rows: Vec<Row>,
    /// How many items the filter or the search admits.
    listed: usize,
    is_searching: bool,
    active: usize,
    name_width: usize,
    provider_width: usize,
}

/// "✓ 3 active  ↳ 1 shadowed".
fn tally(items: &[Item], members: &[usize]) -> Line {
    let mut line = Line::new();
    for state in STATES {
        let in_state = members.iter().filter(|&&index| items[index].state == state);
        let count = in_state.count();
        if count > 0 {
            let (tone, mark) = item::mark(state);
            line = line.add(tone, format!("{mark} "));
            line = line.dim(format!("{count} {}  ", state.word()));
        }
    }
    line
}

/// The members that are not in use come first, since they are what the user is looking for.
fn heading_detail(report: &Report, heading: &Heading) -> Detail {
    let members = heading.members.iter().map(|&index| &report.items[index]);
    let unused = members.clone().filter(|item| !item.is_active());
    let used = members.filter(|item| item.is_active());
    let mut lines = Vec::new();
    for item in unused.chain(used).take(MAX_IN_HEADING_DETAIL) {
        let (tone, mark) = item::mark(item.state);
        let line = Line::of(tone, format!("{mark} ")).plain(&item.name);
        let remark = if item.reason.is_empty() {
            &item.description
        } else {
            &item.reason
        };
        let first_line = remark.lines().next().unwrap_or_default();
        lines.push(line.dim(format!("  {first_line}")).clipping());
    }
    lines.extend(and_more(heading.members.len(), MAX_IN_HEADING_DETAIL));
    Detail {
        title: Line::of(Tone::Strong, heading.capability.title()),
        lines,
    }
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

/// The target knows in which file an item's switch works, so there is no file to choose.
fn switch(item: &Item) -> Command {
    let (fix, direction) = if item.is_active() {
        (&item.switch_off, "off")
    } else {
        (&item.fix, "on")
    };
    match fix {
        Some(fix) => editing::apply(Fix::clone(fix)),
        None => Command::say(format!(
            "No setting switches this {direction}. Press o to open its file."
        )),
    }
}

impl Items {
    fn list_by_kind(&mut self, report: &Report) {
        let items = &report.items;
        let mut order = item::in_order(report);
        order.retain(|&index| self.filter.admits(&items[index]));
        self.listed = order.len();
        for members in order.chunk_by(|&a, &b| items[a].capability == items[b].capability) {
            let capability = items[members[0]].capability;
            let is_only_kind = members.len() == order.len();
            let is_long = members.len() > LONG_LIST && !is_only_kind;
            let is_folded = *self.folded.entry(capability).or_insert(is_long);
            self.rows.push(Row::Heading(Heading {
                capability,
                is_folded,
                members: members.to_vec(),
                tally: tally(items, members),
            }));
            if !is_folded {
                self.rows.extend(members.iter().copied().map(Row::Item));
            }
        }
    }

    fn item_row(&self, report: &Report, item: &Item, width: usize) -> Line {
        let tone = if item.is_active() {
            Tone::Plain
        } else {
            Tone::Dim
        };
        let state = item::state(item.state).padded(STATE_WIDTH).indented(2);
        let name = Line::of(tone, &item.name).fitted(self.name_width.min(width * 3 / 10));
        let provider = Line::new().plain(item.provider).fitted(self.provider_width);
        let start = state.then(name).plain("  ").then(provider).plain("  ");
        let room = width.saturating_sub(start.width());
        start.then(Line::new().dim(item::file(report, item)).clipped_left(room))
    }

    fn set_folded(&mut self, capability: Capability, is_folded: bool) -> Command {
        self.folded.insert(capability, is_folded);
        Command::Rebuild
    }

    /// Folds every kind, or unfolds them all if none is unfolded.
    fn fold_all(&mut self) -> Command {
        let any_unfolded = self.rows.iter().any(|row| matches!(row, Row::Item(_)));
        for is_folded in self.folded.values_mut() {
            *is_folded = any_unfolded;
        }
        Command::Rebuild
    }
}

fn act_on_item(action: Action, data: &Data, item: &Item) -> Command {
    match action {
        Action::Follow => follow(&data.report, item),
        Action::Edit => switch(item),
        Action::Reveal => dialogs::reveal(data, Subject::of_item(item)),
        Action::Sideways(Direction::Backward) => {
            Command::Select(Subject::Capability(item.capability))
        }
        _ => Command::Nothing,
    }
}

impl Screen for Items {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        let items = &data.report.items;
        self.rows.clear();
        self.is_searching = !query.trim().is_empty();
        if self.is_searching {
            let matches = rank(query, data.item_entries());
            self.rows.extend(matches.into_iter().map(Row::Item));
            self.listed = self.rows.len();
        } else {
            self.list_by_kind(&data.report);
        }
        let names = items.iter().map(|item| width_of(&item.name));
        self.name_width = names.max().unwrap_or(0);
        let providers = items.iter().map(|item| item.provider.len());
        self.provider_width = providers.max().unwrap_or(0).min(MAX_PROVIDER_WIDTH);
        self.active = items.iter().filter(|item| item.is_active()).count();
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let report = &data.report;
        match &self.rows[index] {
            Row::Heading(heading) => Line::new()
                .dim(if heading.is_folded { "▸ " } else { "▾ " })
                .add(Tone::Strong, heading.capability.title())
                .plain("  ")
                .then(heading.tally.clone()),
            Row::Item(index) => self.item_row(report, &report.items[*index], width),
        }
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(match &self.rows[index] {
            Row::Heading(heading) => Subject::Capability(heading.capability),
            Row::Item(index) => Subject::of_item(&data.report.items[*index]),
        })
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let item = match &self.rows[index] {
            Row::Heading(heading) => return heading_detail(&data.report, heading),
            Row::Item(index) => &data.report.items[*index],
        };
        let kind = item.capability.title();
        Detail {
            title: Line::of(Tone::Strong, &item.name).dim(format!(" · {kind}")),
            lines: item::explain(&data.report, item),
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        let heading = match (action, selected.map(|index| &self.rows[index])) {
            (Action::Filter, _) => return self.filter.choose(&data.report),
            (Action::FoldAll, _) => return self.fold_all(),
            (_, None) => return Command::Nothing,
            (_, Some(&Row::Item(index))) => {
                return act_on_item(action, data, &data.report.items[index]);
            }
            (_, Some(Row::Heading(heading))) => heading,
        };
        match action {
            Action::Follow | Action::Fold => {
                self.set_folded(heading.capability, !heading.is_folded)
            }
            Action::Sideways(direction) => {
                self.set_folded(heading.capability, direction == Direction::Backward)
            }
            Action::Edit | Action::Reveal => Command::say("Select one item of this kind first."),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let total = data.report.items.len();
        let (count, what) = match self.filter {
            _ if total == 0 => return None,
            _ if self.is_searching => (self.listed, "match"),
            Filter::All => (self.active, "active"),
            filter => (self.listed, filter.name()),
        };
        Some(format!("{count} of {total} {what}"))
    }

    fn advice(&self, data: &Data) -> String {
        if !data.report.items.is_empty() {
            let filter = self.filter.name();
            return format!("No item is {filter}. Press f for another filter.");
        }
        format!(
            "{} finds no skills, rules, servers or instruction files here. If you expected one, \
             `whyconf explain PATH` says why it is not read.",
            data.info.id
        )
    }

    /// The first item, unless its kind is folded.
    fn start(&self, _data: &Data) -> usize {
        usize::from(matches!(self.rows.get(1), Some(Row::Item(_))))
    }

    fn uncover(&mut self, data: &Data, subject: &Subject) {
        if let Some(item) = subject.item(&data.report) {
            self.folded.insert(item.capability, false);
            if !self.filter.admits(item) {
                self.filter = Filter::All;
            }
        }
    }

    fn view(&self) -> Option<View> {
        Some(View::Items(self.filter))
    }

    fn set_view(&mut self, view: View) {
        if let View::Items(filter) = view
            && filter != self.filter
        {
            self.filter = filter;
            // A kind that was too long to show may be short now.
            self.folded.clear();
        }
    }
}
