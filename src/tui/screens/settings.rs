//! The provenance tree.

use std::collections::HashSet;

use super::{Screen, nearest_first};
use crate::model::{Field, KeyPath, Report};
use crate::present::{self, Line, Tone, field, width_of};
use crate::tui::data::{Data, Subject};
use crate::tui::search::rank;

const MAX_IN_GROUP_DETAIL: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filter {
    Changed,
    Conflicts,
    All,
    WonBy(String),
}

impl Filter {
    pub fn name(&self) -> String {
        match self {
            Self::Changed => "changed".into(),
            Self::Conflicts => "in conflict".into(),
            Self::All => "all".into(),
            Self::WonBy(layer) => format!("won by {layer}"),
        }
    }

    pub fn admits(&self, report: &Report, field: &Field) -> bool {
        match self {
            Self::Changed => field.is_changed(),
            Self::Conflicts => field.is_conflict(),
            Self::All => true,
            Self::WonBy(layer) => field
                .winner()
                .is_some_and(|id| report.layer(id).id == *layer),
        }
    }
}

struct Row {
    /// The row's field, or its group's first.
    field: usize,
    /// How many of that field's segments make the row's key.
    length: usize,
    group: Option<Group>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    folded: bool,
    fields: usize,
    changed: usize,
    conflicts: usize,
}

pub struct Settings {
    pub filter: Filter,
    folded: HashSet<KeyPath>,
    rows: Vec<Row>,
    /// A search's matches are listed flat, under their whole keys.
    is_flat: bool,
    admitted: usize,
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
            admitted: 0,
            name_width: 0,
            badge_width: 0,
        }
    }

    /// `None` unless the row is a group.
    pub fn is_folded(&self, index: usize) -> Option<bool> {
        Some(self.rows.get(index)?.group?.folded)
    }

    pub fn set_folded(&mut self, key: KeyPath, folded: bool) {
        self.folded.remove(&key);
        self.folded.extend(folded.then_some(key));
    }

    pub fn fold_all(&mut self, data: &Data) {
        let top = self
            .rows
            .iter()
            .filter(|row| row.length == 1 && row.group.is_some())
            .map(|row| data.report.fields[row.field].key.prefix(1));
        self.folded = if self.folded.is_empty() {
            top.collect()
        } else {
            HashSet::new()
        };
    }

    /// Makes sure that `key` has a row.
    pub fn uncover(&mut self, data: &Data, key: &KeyPath) {
        let report = &data.report;
        self.folded
            .retain(|group| group == key || !key.starts_with(group));
        if !report
            .fields_under(key)
            .chain(report.field_holding(key))
            .any(|field| self.filter.admits(report, field))
        {
            self.filter = Filter::All;
        }
    }

    fn build_tree(&mut self, report: &Report) {
        // The rows of the groups that the previous field is in, outermost first. A folded one is the last.
        let mut open: Vec<usize> = Vec::new();
        let mut previous: &[String] = &[];
        for (index, field) in report
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| self.filter.admits(report, field))
        {
            let parents = field
                .key
                .segments()
                .split_last()
                .map_or(&[][..], |(_, parents)| parents);
            open.truncate(
                parents
                    .iter()
                    .zip(previous)
                    .take_while(|(now, before)| now == before)
                    .count(),
            );
            previous = parents;
            let is_hidden = |rows: &[Row], open: &[usize]| {
                open.last()
                    .is_some_and(|&row| rows[row].group.is_some_and(|group| group.folded))
            };
            while open.len() < parents.len() && !is_hidden(&self.rows, &open) {
                open.push(self.rows.len());
                let folded =
                    !self.folded.is_empty() && self.folded.contains(&field.key.prefix(open.len()));
                self.rows.push(Row {
                    field: index,
                    length: open.len(),
                    group: Some(Group {
                        folded,
                        ..Group::default()
                    }),
                });
            }
            if !is_hidden(&self.rows, &open) {
                self.rows.push(Row {
                    field: index,
                    length: field.key.len(),
                    group: None,
                });
            }
            for &row in &open {
                if let Some(group) = &mut self.rows[row].group {
                    group.fields += 1;
                    group.changed += usize::from(field.is_changed());
                    group.conflicts += usize::from(field.is_conflict());
                }
            }
            self.admitted += 1;
        }
    }

    fn name(&self, report: &Report, row: &Row) -> Line {
        let key = &report.fields[row.field].key;
        if self.is_flat {
            return Line::new().plain(key.to_string());
        }
        let (indent, name) = (
            Line::new().plain("  ".repeat(row.length.saturating_sub(1))),
            key.segments()
                .get(row.length.wrapping_sub(1))
                .map_or("", String::as_str),
        );
        match row.group {
            Some(group) => indent
                .dim(if group.folded { "▸ " } else { "▾ " })
                .add(Tone::Strong, name),
            None => indent.plain("  ").plain(name),
        }
    }
}

impl Group {
    fn summary(self) -> Line {
        let part = |tone, number: usize, word| {
            if number > 0 {
                Line::new().dim(", ").add(tone, format!("{number} {word}"))
            } else {
                Line::new()
            }
        };
        let changed = if self.changed == self.fields {
            0
        } else {
            self.changed
        };
        Line::new()
            .dim(present::count(self.fields, "field"))
            .then(part(Tone::Plain, changed, "changed"))
            .then(part(Tone::Warning, self.conflicts, "in conflict"))
    }
}

impl Screen for Settings {
    fn rebuild(&mut self, data: &Data, query: &str, _: usize) {
        let report = &data.report;
        self.rows.clear();
        (self.is_flat, self.admitted) = (!query.trim().is_empty(), 0);
        if self.is_flat {
            let matches = rank(query, data.field_entries());
            self.rows.extend(matches.into_iter().map(|field| Row {
                field,
                length: report.fields[field].key.len(),
                group: None,
            }));
        } else {
            self.build_tree(report);
        }
        let name_width = |row: &Row| match self.is_flat {
            true => data.field_entries()[row.field].name.len(),
            false => row.length * 2 + width_of(report.fields[row.field].key.last()),
        };
        self.name_width = self
            .rows
            .iter()
            .filter(|row| row.group.is_none())
            .map(name_width)
            .max()
            .unwrap_or(0);
        let mut shown = vec![false; report.layers.len()];
        for field in self.rows.iter().map(|row| &report.fields[row.field]) {
            let layer = field
                .winner()
                .or(field.losers.first().map(|loser| loser.node.origin.layer));
            layer.into_iter().for_each(|id| shown[id.index()] = true);
        }
        let names = report
            .layers
            .iter()
            .zip(shown)
            .filter(|(_, shown)| *shown)
            .map(|(layer, _)| width_of(&layer.id));
        self.badge_width = names.max().unwrap_or(0) + width_of("●  over 9");
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let (report, row) = (&data.report, &self.rows[index]);
        let badge_width = self.badge_width.min(width * 4 / 9);
        let name_width = self
            .name_width
            .min(width.saturating_sub(badge_width) * 3 / 5)
            .max(12)
            + 2;
        let name = self.name(report, row);
        match row.group {
            Some(group) if group.folded => {
                name.plain("  ").padded(name_width).then(group.summary())
            }
            Some(_) => name,
            None => {
                let field = &report.fields[row.field];
                let name = if self.is_flat {
                    name.clipped_left(name_width - 2)
                } else {
                    name.clipped(name_width - 2)
                };
                let value_width = width.saturating_sub(name_width + badge_width + 1);
                let flag = data
                    .flagged
                    .get(&field.key)
                    .map(|&severity| present::diagnostic::mark(severity));
                let flag = flag
                    .map(|(tone, mark)| Line::of(tone, format!("{mark} ")))
                    .unwrap_or_default();
                name.padded(name_width)
                    .then(flag.then(field::shown_value(field)).fitted(value_width))
                    .plain(" ")
                    .then(field::badge(report, field))
            }
        }
    }

    fn subject(&self, data: &Data, index: usize) -> Subject {
        Subject::Key(
            data.report.fields[self.rows[index].field]
                .key
                .prefix(self.rows[index].length),
        )
    }

    fn detail(&self, data: &Data, index: usize, _: (usize, usize)) -> (Line, Vec<Line>) {
        let (report, row) = (&data.report, &self.rows[index]);
        let key = report.fields[row.field].key.prefix(row.length);
        let mut lines = if data.found_nothing() {
            present::nothing_found(&report.home, &data.detections)
        } else {
            Vec::new()
        };
        lines.extend((!lines.is_empty()).then(Line::new));
        match row.group {
            None => lines.extend(field::explain(report, &report.fields[row.field])),
            Some(group) => {
                lines.extend(
                    report
                        .schema
                        .setting(&key)
                        .filter(|setting| !setting.about.is_empty())
                        .map(|setting| Line::new().plain(setting.about)),
                );
                lines.extend([group.summary(), Line::new()]);
                let members = report.fields[row.field..]
                    .iter()
                    .take_while(|field| field.key.starts_with(&key))
                    .filter(|field| self.filter.admits(report, field));
                for member in members.take(MAX_IN_GROUP_DETAIL) {
                    let below: KeyPath = member.key.segments()[key.len()..].iter().collect();
                    lines.push(
                        Line::new()
                            .plain(format!("{below}  "))
                            .then(field::shown_value(member).clipped(40))
                            .plain("  ")
                            .then(field::badge(report, member))
                            .clipping(),
                    );
                }
            }
        }
        (Line::of(Tone::Strong, key.to_string()), lines)
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        Some(match &self.filter {
            _ if self.is_flat => {
                format!("{} of {} match", self.rows.len(), data.report.fields.len())
            }
            Filter::All => format!("all {}", self.admitted),
            filter => format!(
                "{} {} of {}",
                filter.name(),
                self.admitted,
                data.report.fields.len()
            ),
        })
    }

    fn advice(&self, _: &Data) -> String {
        format!(
            "No field is {}. Press f for another filter, or / to search them all.",
            self.filter.name()
        )
    }

    /// The first conflict is most likely what the user came for.
    fn start(&self, data: &Data) -> usize {
        let first = |test: fn(&Field) -> bool| {
            self.rows
                .iter()
                .position(|row| row.group.is_none() && test(&data.report.fields[row.field]))
        };
        first(Field::is_conflict)
            .or_else(|| first(|_| true))
            .unwrap_or(0)
    }

    /// The key's own row, or else the row of what holds it.
    fn find(&self, data: &Data, subject: &Subject, near: usize) -> Option<usize> {
        let Subject::Key(key) = subject else {
            return None;
        };
        let is_at = |index: usize, length: usize| {
            let row = &self.rows[index];
            row.length == length
                && data.report.fields[row.field].key.segments()[..length]
                    == key.segments()[..length]
        };
        (1..=key.len())
            .rev()
            .find_map(|length| nearest_first(near, self.len()).find(|&index| is_at(index, length)))
    }
}
