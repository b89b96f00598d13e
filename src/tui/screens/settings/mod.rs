//! The settings as a tree, each with the layer that won.

mod filter;
mod folds;
mod tree;
mod wording;

pub use filter::Filter;

use super::{Copyable, Detail, Screen, Tab, View, dead_end, diff, nearest};
use crate::model::{Field, KeyPath, LayerId, Report, Severity};
use crate::present::diff::Side;
use crate::present::{self, Line};
use crate::search::rank;
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs;
use crate::tui::editing::{self, Selection};
use crate::tui::keys::{Action, Direction};
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject, written_value};
use folds::{FoldId, Folds};
use tree::{Fold, Kind, Row, Tree};
use wording::{Columns, Wording};

pub struct Settings {
    filter: Filter,
    folds: Folds,
    tree: Tree,
    /// The rows are the matches of a search.
    is_flat: bool,
    columns: Columns,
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
            folds: Folds::default(),
            tree: Tree::default(),
            is_flat: false,
            columns: Columns::default(),
        }
    }

    fn wording<'a>(&'a self, data: &'a Data) -> Wording<'a> {
        Wording {
            data,
            tree: &self.tree,
            is_flat: self.is_flat,
        }
    }

    fn set_folded(&mut self, id: FoldId, is_folded: bool) -> Command {
        self.folds.set(id, is_folded);
        Command::Rebuild
    }

    /// Folds every group, or unfolds them all if none is unfolded.
    fn fold_all(&mut self) -> Command {
        let any_unfolded = self.tree.rows.iter().any(|row| row.fold == Fold::Unfolded);
        self.folds.set_all(any_unfolded);
        Command::Rebuild
    }

    fn act_on_row(&mut self, action: Action, data: &Data, index: usize) -> Command {
        let report = &data.report;
        let row = &self.tree.rows[index];
        let field = &report.fields[row.field];
        let key = row.key(&report.fields);
        let id = row.fold_id(&report.fields);
        let is_group = matches!(row.kind, Kind::Group(_));
        match action {
            Action::Follow if !is_group => follow(report, field),
            Action::Follow | Action::Fold if row.fold != Fold::Leaf => {
                self.set_folded(id, row.fold == Fold::Unfolded)
            }
            Action::Sideways(Direction::Forward) if row.fold == Fold::Folded => {
                self.set_folded(id, false)
            }
            Action::Sideways(Direction::Backward) if row.fold == Fold::Unfolded => {
                self.set_folded(id, true)
            }
            Action::Sideways(Direction::Backward) => match self.tree.parent(index) {
                Some(parent) => Command::Select(self.tree.rows[parent].subject(&report.fields)),
                None => Command::Nothing,
            },
            Action::DiffRivals => {
                let compared = if field.is_element {
                    field.key.parent()
                } else {
                    field.key.clone()
                };
                diff::go_to(report, rivals(field), Subject::Key(compared))
            }
            Action::Reveal if is_group => {
                Command::say("Secrets are revealed one at a time. Select one in this group.")
            }
            Action::Reveal => dialogs::reveal(data, Subject::Key(key)),
            _ => match row.selection(&report.fields) {
                Some(selection) => change(action, data, &selection),
                None => Command::Nothing,
            },
        }
    }

    /// The row of `key`, or else that of the nearest group or value around it.
    fn find_key(&self, fields: &[Field], key: &KeyPath, near: usize) -> Option<usize> {
        (1..=key.len()).rev().find_map(|length| {
            let wanted = &key.segments()[..length];
            nearest(near, self.len(), |index| {
                has_key(&self.tree.rows[index], fields, wanted)
            })
        })
    }
}

fn change(action: Action, data: &Data, selection: &Selection) -> Command {
    match action {
        Action::Edit => editing::edit(data, selection),
        Action::WhatIf => editing::try_value(data, selection),
        Action::Add => editing::add(data, selection),
        Action::Remove => editing::remove(data, selection),
        Action::MoveToLayer => editing::move_to_layer(data, selection),
        Action::Reorder(direction) => editing::reorder(data, selection, direction),
        _ => Command::Nothing,
    }
}

/// As comparing with [`Row::key`], but without making that key.
fn has_key(row: &Row, fields: &[Field], wanted: &[String]) -> bool {
    let own = fields[row.field].key.segments();
    match &row.kind {
        Kind::Group(group) => row.tool(fields).is_none() && own[..group.key_length] == *wanted,
        Kind::Field => own == wanted,
        Kind::Part(path) => wanted.strip_prefix(own) == Some(path.segments()),
    }
}

/// Goes to the field's problem, or else to the layer that its value is from.
fn follow(report: &Report, field: &Field) -> Command {
    for problem in &report.diagnostics {
        if problem.field.as_ref() == Some(&field.key) && problem.severity != Severity::Note {
            return Command::go(Tab::Problems, Subject::of_problem(problem));
        }
    }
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
        self.tree = if self.is_flat {
            Tree::flat(rank(query, data.field_entries()))
        } else {
            let is_admitted = |index: &usize| self.filter.admits(report, &fields[*index]);
            let listed = (0..fields.len()).filter(is_admitted).collect();
            Tree::nested(fields, listed, &mut self.folds)
        };
        self.columns = self.wording(data).columns();
    }

    fn len(&self) -> usize {
        self.tree.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let row = &self.tree.rows[index];
        self.wording(data).row(row, self.columns, width)
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(self.tree.rows[index].subject(&data.report.fields))
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let mut detail = self.wording(data).detail(&self.tree.rows[index]);
        if data.found_nothing() {
            let mut lines = present::nothing_found(&data.report, &data.detections);
            lines.push(Line::new());
            lines.append(&mut detail.lines);
            detail.lines = lines;
        }
        detail
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match (action, selected) {
            (Action::Filter, _) => self.filter.choose(&data.report),
            (Action::FoldAll, _) => self.fold_all(),
            (_, Some(index)) => self.act_on_row(action, data, index),
            (_, None) => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let listed = self.tree.listed.len();
        let total = data.report.fields.len();
        Some(if self.is_flat {
            format!("{listed} of {total} match")
        } else if self.filter == Filter::All {
            format!("all {total}")
        } else {
            format!("{listed} of {total} {}", self.filter.name(&data.report))
        })
    }

    fn advice(&self, data: &Data) -> String {
        let filter = self.filter.name(&data.report);
        format!("No setting is {filter}. Press f for another filter, or / to search them all.")
    }

    fn shape(&self, _data: &Data) -> Shape {
        Shape {
            width_share: 55,
            height_share: 52,
            ..Shape::default()
        }
    }

    /// The first conflict is most likely what the user came for.
    fn start(&self, data: &Data) -> usize {
        let rows = &self.tree.rows;
        let is_field = |row: &Row| matches!(row.kind, Kind::Field);
        let is_conflict = |row: &Row| is_field(row) && data.report.fields[row.field].is_conflict();
        let conflict = rows.iter().position(is_conflict);
        conflict.or(rows.iter().position(is_field)).unwrap_or(0)
    }

    fn find(&self, data: &Data, subject: &Subject, near: usize) -> Option<usize> {
        let fields = &data.report.fields;
        let list = match subject {
            Subject::Key(key) => return self.find_key(fields, key, near),
            Subject::Element { list, .. } | Subject::Tool { list, .. } => list,
            _ => return None,
        };
        let found = nearest(near, self.len(), |index| {
            let row = &self.tree.rows[index];
            let own = &fields[row.field].key;
            let is_related = own.starts_with(list) || list.starts_with(own);
            is_related && row.subject(fields) == *subject
        });
        // An element that was changed or removed leaves the selection where it is in the list.
        let row_here = self.tree.rows.get(near);
        let is_still_in_list = row_here.is_some_and(|row| row.key(fields).starts_with(list));
        if found.is_some() || is_still_in_list {
            return found;
        }
        let above = near.checked_sub(1).filter(|&above| above < self.len());
        let above = above.filter(|&above| self.tree.rows[above].key(fields).starts_with(list));
        above.or_else(|| self.find_key(fields, list, near))
    }

    fn uncover(&mut self, data: &Data, subject: &Subject) {
        let report = &data.report;
        let Some(key) = subject.key(report) else {
            return;
        };
        for length in 1..key.len() {
            self.folds.set(FoldId::of(key.prefix(length)), false);
        }
        let holder = report.field_holding(&key);
        if let Some(element) = holder.filter(|field| field.is_element) {
            let key = element.key.parent();
            let tool = Some(tree::tool_of(element).to_owned());
            self.folds.set(FoldId { key, tool }, false);
        }
        let mut fields = report.fields_under(&key).chain(holder);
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

    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        let report = &data.report;
        let row = &self.tree.rows[index];
        match row.kind {
            Kind::Part(_) => Location::of(report, row.value(&report.fields)?),
            Kind::Field => Location::of(report, written_value(&report.fields[row.field])?),
            Kind::Group(_) => Subject::Key(row.key(&report.fields)).location(report),
        }
    }

    fn copyable(&self, data: &Data, index: usize) -> Vec<Copyable> {
        let report = &data.report;
        let row = &self.tree.rows[index];
        let key = row.key(&report.fields);
        let mut texts = vec![Copyable::new("key", key.to_string())];
        if let Some(value) = row.value(&report.fields).or_else(|| report.value(&key)) {
            texts.push(Copyable::new("value", value.bare()));
        }
        texts
    }
}
