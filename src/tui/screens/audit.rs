//! The other side of the Problems screen: what the project's files would make any agent do.

use super::{Detail, Screen, View, follow_line};
use crate::audit::Audit;
use crate::present::audit::{self, Entry};
use crate::present::{Line, Tone, count};
use crate::search::{self, rank_with};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};

const WHEN_WIDTH: usize = 15;

#[derive(Default)]
pub struct AuditList {
    rows: Vec<Row>,
}

#[derive(Clone)]
enum Row {
    Finding(Entry),
    Idle(Entry),
    NotCovered,
}

fn loaded(data: &Data) -> Option<&Audit> {
    data.audit.as_ref()?.as_ref().ok()
}

impl Row {
    fn entry(&self) -> Option<&Entry> {
        match self {
            Self::Finding(entry) | Self::Idle(entry) => Some(entry),
            Self::NotCovered => None,
        }
    }

    fn for_search(&self) -> search::Entry {
        let Some(first) = self.entry().map(Entry::first) else {
            return search::Entry::new("not covered", "");
        };
        let rest = format!("{} {}", first.kind.word(), first.file.display());
        search::Entry::new(&first.text, &rest)
    }
}

impl Screen for AuditList {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        self.rows.clear();
        let Some(audit) = loaded(data) else {
            return;
        };
        let mut all = Vec::new();
        all.extend(
            audit::entries(&audit.findings)
                .into_iter()
                .map(Row::Finding),
        );
        all.extend(audit::entries(&audit.idle).into_iter().map(Row::Idle));
        all.push(Row::NotCovered);
        for index in rank_with(query, all.len(), |index| all[index].for_search()) {
            self.rows.push(all[index].clone());
        }
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, _data: &Data, index: usize, width: usize) -> Line {
        let (when, first) = match &self.rows[index] {
            Row::Finding(entry) => (audit::short(entry.first().when), entry.first()),
            Row::Idle(entry) => ("idle", entry.first()),
            Row::NotCovered => return Line::new().dim("What an audit does not cover"),
        };
        let start = Line::new().dim(when).padded(WHEN_WIDTH);
        start
            .then(audit::kind(first.kind))
            .plain(&first.text)
            .fitted(width)
    }

    fn subject(&self, _data: &Data, index: usize) -> Option<Subject> {
        let first = self.rows[index].entry()?.first();
        Some(Subject::Line(Location {
            file: first.file.clone(),
            line: first.line,
        }))
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let Some(audit) = loaded(data) else {
            return Detail::default();
        };
        let here = &data.report.cwd;
        let (title, lines) = match &self.rows[index] {
            Row::Finding(entry) => (
                audit::location(audit, entry.first(), here),
                audit::detail(audit, entry),
            ),
            Row::Idle(entry) => (
                audit::location(audit, entry.first(), here),
                audit::idle_detail(entry),
            ),
            Row::NotCovered => ("Not covered".to_owned(), audit::not_covered(audit, here)),
        };
        Detail {
            title: Line::of(Tone::Strong, title),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match action {
            Action::Follow => follow_line(data, selected.and_then(|row| self.location(data, row))),
            _ => Command::say("An audit changes nothing. Press o to open the file, or A to leave."),
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        loaded(data)?;
        let findings = self
            .rows
            .iter()
            .filter(|row| matches!(row, Row::Finding(_)));
        Some(format!(
            "audit of all agents · {}",
            count(findings.count(), "finding")
        ))
    }

    fn advice(&self, data: &Data) -> String {
        match &data.audit {
            Some(Err(error)) => format!("There is no audit: {error}."),
            _ => "Loading…".to_owned(),
        }
    }

    fn shape(&self, _data: &Data) -> Shape {
        Shape {
            width_share: 56,
            ..Shape::default()
        }
    }

    fn view(&self) -> Option<View> {
        Some(View::Audit)
    }

    fn row_text(&self, _data: &Data, index: usize) -> String {
        self.rows[index].for_search().name
    }
}
