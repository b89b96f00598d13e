//! Who sees what, across the agents that are in use here.

use super::{Screen, matching};
use crate::model::Capability;
use crate::present::compare::{LEGEND, Matrix, NOTHING_SEEN, Row};
use crate::present::{Line, Tone};
use crate::tui::data::{Data, Subject};
use crate::tui::search::Entry;

#[derive(Default)]
pub struct Compare {
    rows: Vec<usize>,
}

impl Compare {
    fn at<'d>(&self, data: &'d Data, index: usize) -> Option<(&'d Matrix, &'d Row)> {
        data.matrix
            .as_ref()
            .map(|matrix| (matrix, &matrix.rows[self.rows[index]]))
    }
}

impl Screen for Compare {
    fn rebuild(&mut self, data: &Data, query: &str, _: usize) {
        let all = data.matrix.as_ref().map_or(&[][..], |matrix| &matrix.rows);
        let entry = |index: usize| Entry {
            name: all[index].name.clone(),
            rest: all[index]
                .file
                .iter()
                .map(|file| file.to_string_lossy())
                .collect(),
        };
        self.rows = matching((0..all.len()).collect(), query, entry);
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

    fn columns(&self, data: &Data, width: usize) -> Line {
        data.matrix
            .as_ref()
            .map(|matrix| {
                matrix
                    .header()
                    .indented(width.saturating_sub(matrix.width()))
            })
            .unwrap_or_default()
    }

    fn subject(&self, data: &Data, index: usize) -> Subject {
        self.at(data, index)
            .map(|(_, row)| Subject::Item(row.capability, row.name.clone(), row.file.clone()))
            .unwrap_or_default()
    }

    fn detail(&self, data: &Data, index: usize, _: (usize, usize)) -> (Line, Vec<Line>) {
        let Some((matrix, row)) = self.at(data, index) else {
            return Default::default();
        };
        let title = row
            .file
            .as_ref()
            .map_or_else(|| row.name.clone(), |file| data.report.short(file));
        let legend = LEGEND.map(|marks| Line::new().dim(marks)).into();
        (
            Line::of(Tone::Strong, title),
            [matrix.explain(row), vec![Line::new()], legend].concat(),
        )
    }

    fn subtitle(&self, _: &Data) -> Option<String> {
        Some("who sees what".into())
    }

    fn advice(&self, data: &Data) -> String {
        match data.matrix {
            None => "Loading…".into(),
            Some(_) => format!("{NOTHING_SEEN} Press t to see where each was looked for."),
        }
    }
}
