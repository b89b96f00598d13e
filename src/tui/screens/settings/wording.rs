//! The text of the tree's rows, and of their details.

use std::collections::BTreeMap;

use super::tree::{Fold, Group, GroupKind, Kind, Row, Tree};
use crate::model::{Field, KeyPath, LayerId, Node, Report, Severity};
use crate::present::{self, Line, Tone, diagnostic, field, layer, width_of};
use crate::tui::data::Data;
use crate::tui::screens::Detail;

const INDENT: usize = 2;
/// These settle the widths, because the rows are made again at every key of a search.
const MEASURED_ROWS: usize = 1000;
const MIN_NAME_WIDTH: usize = 12;
const MAX_IN_GROUP_DETAIL: usize = 60;
const MAX_MEMBER_VALUE_WIDTH: usize = 48;

/// The widths that the rows of one tree would like for their first and last columns.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    name: usize,
    badge: usize,
}

/// Words the rows of one tree.
pub struct Wording<'a> {
    pub data: &'a Data,
    pub tree: &'a Tree,
    /// A search's matches are listed flat, under their whole keys.
    pub is_flat: bool,
}

impl Wording<'_> {
    /// Only the rows in sight are ever worded, so this measures without making any text.
    pub fn columns(&self) -> Columns {
        let report = &self.data.report;
        let mut columns = Columns::default();
        for row in self.tree.rows.iter().take(MEASURED_ROWS) {
            let field = &report.fields[row.field];
            let own_name = match &row.kind {
                Kind::Group(_) => continue,
                Kind::Field if self.is_flat => &self.data.field_entries()[row.field].name,
                Kind::Field => field.key.last(),
                Kind::Part(path) => path.last(),
            };
            let indent = if self.is_flat {
                0
            } else {
                (row.depth + 1) * INDENT
            };
            columns.name = columns.name.max(indent + width_of(own_name));
            columns.badge = columns.badge.max(field::badge_width(report, field));
        }
        columns
    }

    pub fn row(&self, row: &Row, columns: Columns, width: usize) -> Line {
        let fields = &self.data.report.fields;
        let field = &fields[row.field];
        let badge_width = columns.badge.min(width * 4 / 9);
        let name_room = width.saturating_sub(badge_width) * 3 / 5;
        let name_width = columns.name.min(name_room).max(MIN_NAME_WIDTH);

        let (value, badge) = match &row.kind {
            Kind::Group(group) => return self.heading(row, group, name_width),
            Kind::Field => (
                self.flagged_value(field),
                field::badge(&self.data.report, field),
            ),
            Kind::Part(_) => (
                row.value(fields).map(field::value).unwrap_or_default(),
                Line::new(),
            ),
        };
        // The parts of an unfolded value have rows of their own, which should stand out more.
        let value = if row.fold == Fold::Unfolded {
            value.in_tone(Tone::Dim)
        } else {
            value
        };
        let start = if self.is_flat {
            let key = &self.data.field_entries()[row.field].name;
            let name = Line::new().plain(key).clipped_left(name_width);
            name.padded(name_width + 2)
        } else if row.is_element(fields) {
            // An element's number would count in the merged list, and so say nothing about any file.
            marker(row, "• ")
        } else {
            let name = marker(row, "  ").plain(row.key(fields).last());
            name.clipped(name_width).padded(name_width + 2)
        };
        if badge.spans.is_empty() {
            return start.then(value);
        }
        let room = width.saturating_sub(badge_width + 1);
        start.then(value).fitted(room).plain(" ").then(badge)
    }

    fn flagged_value(&self, field: &Field) -> Line {
        self.flag(&field.key).then(field::shown_value(field))
    }

    /// The mark of the key's worst problem, with a space after it. Empty if it has none.
    fn flag(&self, key: &KeyPath) -> Line {
        let Some(&severity) = self.data.flagged.get(key) else {
            return Line::new();
        };
        let (tone, mark) = diagnostic::mark(severity);
        Line::of(tone, format!("{mark} "))
    }

    fn heading(&self, row: &Row, group: &Group, name_width: usize) -> Line {
        let fields = &self.data.report.fields;
        let key = row.key(fields);
        let name = marker(row, "").add(Tone::Strong, row.tool(fields).unwrap_or(key.last()));
        let mut start = name.padded(name_width).plain("  ");
        // The heading of a tool has the key of its list.
        if group.kind != GroupKind::Tool {
            start = start.then(self.flag(&key));
        }
        if row.fold == Fold::Unfolded && group.kind == GroupKind::Table {
            return start;
        }
        if row.fold == Fold::Unfolded {
            return start.dim(member_count(group));
        }
        start.then(self.summary(group))
    }

    fn members(&self, group: &Group) -> impl Iterator<Item = &Field> {
        let indices = self.tree.listed[group.members.clone()].iter();
        indices.map(|&index| &self.data.report.fields[index])
    }

    /// What is in a group, what needs attention in it, and which layers it is from.
    fn summary(&self, group: &Group) -> Line {
        let mut conflicts = 0;
        let mut unused = 0;
        let mut problems: BTreeMap<Severity, usize> = BTreeMap::new();
        let mut wins: BTreeMap<LayerId, usize> = BTreeMap::new();
        for field in self.members(group) {
            if field.is_conflict() && field.value.is_none() {
                unused += 1;
            } else if field.is_conflict() {
                conflicts += 1;
            }
            if let Some(&severity) = self.data.flagged.get(&field.key) {
                *problems.entry(severity).or_default() += 1;
            }
            if let Some(winner) = field.winner()
                && field.is_set
            {
                *wins.entry(winner).or_default() += 1;
            }
        }
        let mut line = Line::new().dim(member_count(group));
        for (severity, number) in problems {
            let (tone, mark) = diagnostic::mark(severity);
            line = line.add(tone, format!("  {mark} {number}"));
        }
        if conflicts > 0 {
            line = line.add(Tone::Warning, format!("  {conflicts} in conflict"));
        }
        if unused > 0 {
            line = line.add(Tone::Warning, format!("  {unused} unused"));
        }
        for (id, number) in wins {
            let badge = layer::badge(&self.data.report, id);
            line = line.plain("  ").then(badge).dim(format!(" {number}"));
        }
        line
    }

    pub fn detail(&self, row: &Row) -> Detail {
        let report = &self.data.report;
        let fields = &report.fields;
        let key = row.key(fields);
        let lines = match &row.kind {
            Kind::Group(group) => self.group_detail(&key, group),
            Kind::Field => field::explain(report, &fields[row.field]),
            Kind::Part(_) => match row.value(fields) {
                Some(part) => part_detail(report, &key, part),
                None => Vec::new(),
            },
        };
        let title = if let Some(tool) = row.tool(fields) {
            Line::of(Tone::Strong, key.to_string()).dim(format!(" · {tool}"))
        } else if row.is_element(fields) {
            Line::of(Tone::Strong, key.parent().to_string())
        } else {
            Line::of(Tone::Strong, key.to_string())
        };
        Detail { title, lines }
    }

    fn group_detail(&self, key: &KeyPath, group: &Group) -> Vec<Line> {
        let report = &self.data.report;
        let mut lines = Vec::from_iter(about(report, key));
        lines.push(self.summary(group));
        lines.extend(field::problems(report, key));
        lines.push(Line::new());
        for member in self.members(group).take(MAX_IN_GROUP_DETAIL) {
            let named_length = member.key.len() - usize::from(member.is_element);
            let below: KeyPath = member.key.segments()[key.len()..named_length]
                .iter()
                .collect();
            let mut line = Line::new();
            if !below.is_empty() {
                line = line.plain(format!("{below}  "));
            }
            let value = self.flagged_value(member).clipped(MAX_MEMBER_VALUE_WIDTH);
            let line = line
                .then(value)
                .plain("  ")
                .then(field::badge(report, member));
            lines.push(line.clipping());
        }
        lines.extend(present::and_more(group.members.len(), MAX_IN_GROUP_DETAIL));
        lines
    }
}

/// The row's indentation and the sign of its fold, or `leaf` if it has none.
fn marker(row: &Row, leaf: &str) -> Line {
    let sign = match row.fold {
        Fold::Leaf => leaf,
        Fold::Folded => "▸ ",
        Fold::Unfolded => "▾ ",
    };
    Line::new().dim(sign).indented(row.depth * INDENT)
}

fn member_count(group: &Group) -> String {
    let noun = match group.kind {
        GroupKind::Table => "setting",
        GroupKind::List => "element",
        GroupKind::Rules | GroupKind::Tool => "rule",
    };
    present::count(group.members.len(), noun)
}

fn about(report: &Report, key: &KeyPath) -> Option<Line> {
    let about = report.schema.setting(key)?.about;
    (!about.is_empty()).then(|| Line::new().plain(about))
}

fn part_detail(report: &Report, key: &KeyPath, part: &Node) -> Vec<Line> {
    let mut lines = field::spelled_out(part);
    lines.extend(about(report, key));
    lines.push(Line::new());
    let source = field::source(report, part);
    lines.push(layer::badge(report, part.origin.layer).dim(format!("  {source}")));
    lines
}
