//! The settings as a tree, each with the layer that won.

mod filter;
mod tree;

use std::collections::HashSet;

pub use filter::Filter;

use super::{Detail, Screen, Tab, View, dead_end, diff, nearest};
use crate::model::{Field, KeyPath, LayerId, Report};
use crate::present::diff::Side;
use crate::present::{self, Line, Tone, diagnostic, field, width_of};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs::{self, Purpose};
use crate::tui::editing;
use crate::tui::keys::{Action, Direction};
use crate::tui::layout::{Shape, Size};
use crate::tui::search::rank;
use crate::tui::subject::{Subject, written_value};
use tree::{Group, Row};

const MAX_IN_GROUP_DETAIL: usize = 60;

pub struct Settings {
    filter: Filter,
    folded: HashSet<KeyPath>,
    rows: Vec<Row>,
    /// A search's matches are listed flat, under their whole keys.
    is_flat: bool,
    /// How many fields the filter or the search admits.
    listed: usize,
    name_width: usize,
    badge_width: usize,
}

impl Settings {
    pub fn new(data: &Data) -> Self {
        let filter = if data.report.fields.iter().any(Field::is_changed) {
            Filter::Changed
        } else {
            Filter::All
        };
        Self {
            filter,
            folded: HashSet::new(),
            rows: Vec::new(),
            is_flat: false,
            listed: 0,
            name_width: 0,
            badge_width: 0,
        }
    }

    fn measure_columns(&mut self, data: &Data) {
        let report = &data.report;
        self.name_width = 0;
        self.badge_width = 0;
        for row in self.rows.iter().filter(|row| row.group.is_none()) {
            let field = &report.fields[row.field];
            let name_width = if self.is_flat {
                data.field_entries()[row.field].name.len()
            } else {
                row.length * 2 + width_of(field.key.last())
            };
            self.name_width = self.name_width.max(name_width);
            if let Some(value) = field.value_or_loser() {
                let layer = &report.layer(value.origin.layer).id;
                self.badge_width = self.badge_width.max(width_of(layer));
            }
        }
        self.badge_width += width_of("●  over 9");
    }

    fn name(&self, report: &Report, row: &Row) -> Line {
        let key = row.key(&report.fields);
        if self.is_flat {
            return Line::new().plain(key.to_string());
        }
        let name = match row.group {
            Some(group) if group.is_folded => Line::new().dim("▸ ").add(Tone::Strong, key.last()),
            Some(_) => Line::new().dim("▾ ").add(Tone::Strong, key.last()),
            None => Line::new().plain("  ").plain(key.last()),
        };
        name.indented(row.length.saturating_sub(1) * 2)
    }

    fn set_folded(&mut self, key: KeyPath, is_folded: bool) -> Command {
        if is_folded {
            self.folded.insert(key);
        } else {
            self.folded.remove(&key);
        }
        Command::Rebuild
    }

    fn fold_all(&mut self, report: &Report) -> Command {
        if self.folded.is_empty() {
            let groups = self.rows.iter().filter(|row| row.group.is_some());
            let outermost = groups.filter(|row| row.length == 1);
            self.folded = outermost.map(|row| row.key(&report.fields)).collect();
        } else {
            self.folded.clear();
        }
        Command::Rebuild
    }

    fn group_detail(&self, report: &Report, row: &Row, group: Group) -> Vec<Line> {
        let key = row.key(&report.fields);
        let mut lines = Vec::new();
        if let Some(setting) = report.schema.setting(&key)
            && !setting.about.is_empty()
        {
            lines.push(Line::new().plain(setting.about));
        }
        lines.extend([summary(group), Line::new()]);
        let members = report.fields[row.field..]
            .iter()
            .take_while(|field| field.key.starts_with(&key))
            .filter(|field| self.filter.admits(report, field));
        for member in members.take(MAX_IN_GROUP_DETAIL) {
            let below: KeyPath = member.key.segments()[key.len()..].iter().collect();
            let line = Line::new()
                .plain(format!("{below}  "))
                .then(field::shown_value(member).clipped(40))
                .plain("  ")
                .then(field::badge(report, member));
            lines.push(line.clipping());
        }
        lines
    }
}

fn summary(group: Group) -> Line {
    let mut line = Line::new().dim(present::count(group.fields, "field"));
    if group.changed > 0 && group.changed < group.fields {
        line = line.dim(", ").plain(format!("{} changed", group.changed));
    }
    if group.conflicts > 0 {
        let conflicts = format!("{} in conflict", group.conflicts);
        line = line.dim(", ").add(Tone::Warning, conflicts);
    }
    line
}

/// Goes to the layer that the row's value is from.
fn follow(report: &Report, field: &Field) -> Command {
    match written_value(field).or(field.value.as_ref()) {
        Some(value) => Command::go(Tab::Layers, Subject::of_layer(report, value.origin.layer)),
        None => dead_end(None),
    }
}

/// The strongest loser on the left, and the winner on the right.
fn rivals(field: &Field) -> [Side; 2] {
    let loser = match field.losers.first() {
        Some(loser) => loser.node.origin.layer,
        None => LayerId::DEFAULTS,
    };
    match field.winner() {
        Some(winner) if winner != loser => [Side::Layer(loser), Side::Layer(winner)],
        _ => [Side::Layer(loser), Side::Effective],
    }
}

impl Screen for Settings {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        let report = &data.report;
        let fields = &report.fields;
        self.is_flat = !query.trim().is_empty();
        if self.is_flat {
            let matches = rank(query, data.field_entries()).into_iter();
            self.rows = matches.map(|index| Row::of_field(fields, index)).collect();
            self.listed = self.rows.len();
        } else {
            let is_admitted = |index: &usize| self.filter.admits(report, &fields[*index]);
            let listed: Vec<usize> = (0..fields.len()).filter(is_admitted).collect();
            self.rows = tree::rows(fields, &listed, &self.folded);
            self.listed = listed.len();
        }
        self.measure_columns(data);
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let report = &data.report;
        let row = &self.rows[index];
        let badge_width = self.badge_width.min(width * 4 / 9);
        let name_room = width.saturating_sub(badge_width) * 3 / 5;
        let name_width = self.name_width.min(name_room).max(12);
        let name = self.name(report, row);
        match row.group {
            Some(group) if group.is_folded => {
                return name.padded(name_width).plain("  ").then(summary(group));
            }
            Some(_) => return name,
            None => {}
        }
        let field = &report.fields[row.field];
        let name = if self.is_flat {
            name.clipped_left(name_width)
        } else {
            name.clipped(name_width)
        };
        let mut value = field::shown_value(field);
        if let Some(&severity) = data.flagged.get(&field.key) {
            let (tone, mark) = diagnostic::mark(severity);
            value = Line::of(tone, format!("{mark} ")).then(value);
        }
        let value_width = width.saturating_sub(name_width + badge_width + 3);
        name.padded(name_width + 2)
            .then(value.fitted(value_width))
            .plain(" ")
            .then(field::badge(report, field))
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(Subject::Key(self.rows[index].key(&data.report.fields)))
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let report = &data.report;
        let row = &self.rows[index];
        let mut lines = Vec::new();
        if data.found_nothing() {
            lines = present::nothing_found(&report.home, &data.detections);
            lines.push(Line::new());
        }
        lines.extend(match row.group {
            Some(group) => self.group_detail(report, row, group),
            None => field::explain(report, &report.fields[row.field]),
        });
        Detail {
            title: Line::of(Tone::Strong, row.key(&report.fields).to_string()),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        let report = &data.report;
        let row = match (action, selected) {
            (Action::Filter, _) => return self.filter.choose(report),
            (Action::FoldAll, _) => return self.fold_all(report),
            (_, Some(index)) => &self.rows[index],
            (_, None) => return Command::Nothing,
        };
        let key = row.key(&report.fields);
        let field = &report.fields[row.field];
        match (action, row.group) {
            (Action::Follow | Action::Fold, Some(group)) => self.set_folded(key, !group.is_folded),
            (Action::Sideways(Direction::Forward), Some(_)) => self.set_folded(key, false),
            (Action::Sideways(Direction::Backward), Some(group)) if !group.is_folded => {
                self.set_folded(key, true)
            }
            (Action::Sideways(Direction::Backward), _) if key.len() > 1 => {
                Command::Select(Subject::Key(key.parent()))
            }
            (Action::Follow, None) => follow(report, field),
            (Action::DiffRivals, _) => diff::go_to(report, rivals(field), Subject::Key(key)),
            (Action::Edit, _) => editing::edit(data, &key, Purpose::Edit),
            (Action::WhatIf, _) => editing::edit(data, &key, Purpose::Try),
            (Action::Remove, _) => editing::remove(data, &key),
            (Action::Reveal, _) => dialogs::reveal(data, Subject::Key(key)),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let listed = self.listed;
        let total = data.report.fields.len();
        Some(if self.is_flat {
            format!("{listed} of {total} match")
        } else if self.filter == Filter::All {
            format!("all {total}")
        } else {
            format!("{} {listed} of {total}", self.filter.name())
        })
    }

    fn advice(&self, _data: &Data) -> String {
        let filter = self.filter.name();
        format!("No setting is {filter}. Press f for another filter, or / to search them all.")
    }

    fn shape(&self) -> Shape {
        Shape {
            width_share: 52,
            height_share: 43,
            has_columns: false,
        }
    }

    /// The first conflict is most likely what the user came for.
    fn start(&self, data: &Data) -> usize {
        let is_field = |row: &Row| row.group.is_none();
        let is_conflict = |row: &Row| is_field(row) && data.report.fields[row.field].is_conflict();
        let conflict = self.rows.iter().position(is_conflict);
        conflict
            .or(self.rows.iter().position(is_field))
            .unwrap_or(0)
    }

    /// The key's own row, or else the row of the nearest group around it.
    fn find(&self, data: &Data, subject: &Subject, near: usize) -> Option<usize> {
        let Subject::Key(key) = subject else {
            return None;
        };
        (1..=key.len()).rev().find_map(|length| {
            nearest(near, self.len(), |index| {
                let row = &self.rows[index];
                let segments = data.report.fields[row.field].key.segments();
                row.length == length && segments[..length] == key.segments()[..length]
            })
        })
    }

    fn uncover(&mut self, data: &Data, subject: &Subject) {
        let Subject::Key(key) = subject else {
            return;
        };
        let report = &data.report;
        let hides_key = |group: &KeyPath| group != key && key.starts_with(group);
        self.folded.retain(|group| !hides_key(group));
        let mut fields = report.fields_under(key).chain(report.field_holding(key));
        if !fields.any(|field| self.filter.admits(report, field)) {
            self.filter = Filter::All;
        }
    }

    fn view(&self) -> Option<View> {
        Some(View::Settings(self.filter.clone()))
    }

    fn set_view(&mut self, view: View) {
        if let View::Settings(filter) = view {
            self.filter = filter;
        }
    }
}
