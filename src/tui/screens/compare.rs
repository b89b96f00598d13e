//! Who sees what, across the agents that are in use here.

use super::{Detail, Screen, Tab, dead_end};
use crate::model::Capability;
use crate::present::compare::{LEGEND, Matrix, NOTHING_SEEN, Row};
use crate::present::{Line, Tone};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::search::{Entry, rank_with};
use crate::tui::subject::Subject;

#[derive(Default)]
pub struct Compare {
    /// Indices into the matrix's rows.
    rows: Vec<usize>,
}

impl Compare {
    fn at<'d>(&self, data: &'d Data, index: usize) -> Option<(&'d Matrix, &'d Row)> {
        let matrix = data.matrix.as_ref()?;
        Some((matrix, &matrix.rows[self.rows[index]]))
    }
}

fn entry(row: &Row) -> Entry {
    let file = row.file.as_ref().map(|file| file.display().to_string());
    Entry {
        name: row.name.clone(),
        rest: file.unwrap_or_default(),
    }
}

impl Screen for Compare {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        self.rows = match &data.matrix {
            Some(matrix) => rank_with(query, matrix.rows.len(), |index| entry(&matrix.rows[index])),
            None => Vec::new(),
        };
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let Some((matrix, row)) = self.at(data, index) else {
            return Line::new();
        };
        let kind = match row.capability {
            Capability::Skills => "skill  ",
            Capability::Mcps => "server ",
            _ => "file   ",
        };
        Line::new()
            .dim(kind)
            .then(row.label(&data.report))
            .fitted(width.saturating_sub(matrix.width()))
            .then(matrix.marks(row))
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        let (_, row) = self.at(data, index)?;
        Some(Subject::Item {
            capability: row.capability,
            name: row.name.clone(),
            file: row.file.clone(),
        })
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let Some((matrix, row)) = self.at(data, index) else {
            return Detail::default();
        };
        let title = match &row.file {
            Some(file) => data.report.short(file),
            None => row.name.clone(),
        };
        let mut lines = matrix.explain(row);
        lines.push(Line::new());
        lines.extend(LEGEND.map(|marks| Line::new().dim(marks)));
        Detail {
            title: Line::of(Tone::Strong, title),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        let Some(subject) = selected.and_then(|index| self.subject(data, index)) else {
            return Command::Nothing;
        };
        match action {
            Action::Follow if subject.item(&data.report).is_some() => {
                Command::go(Tab::Items, subject)
            }
            Action::Follow => dead_end(subject.location(&data.report)),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, _data: &Data) -> Option<String> {
        Some("who sees what".to_owned())
    }

    fn advice(&self, data: &Data) -> String {
        match data.matrix {
            None => "Loading…".to_owned(),
            Some(_) => format!("{NOTHING_SEEN} Press t to see where each was looked for."),
        }
    }

    fn shape(&self, _data: &Data) -> Shape {
        Shape {
            has_columns: true,
            ..Shape::default()
        }
    }

    fn columns(&self, data: &Data, width: usize) -> Line {
        let Some(matrix) = &data.matrix else {
            return Line::new();
        };
        let names_width = width.saturating_sub(matrix.width());
        matrix.header().indented(names_width)
    }
}
