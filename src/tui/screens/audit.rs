//! The other side of the Problems screen: what the project's files would make any agent do.

use super::{Detail, Screen, View, follow_line};
use crate::audit::Audit;
use crate::present::audit::{self, Entry};
use crate::present::{Line, Tone, count};
use crate::search::{self, rank};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};

const MAX_LISTED_GAPS: usize = 100;
const WHEN_WIDTH: usize = 15;
const AGENTS_WIDTH: usize = 18;
/// A narrower list leaves it to the details to name the agents.
const MIN_WIDTH_FOR_AGENTS: usize = 90;

/// An audit with its rows, which the worker makes once for each load.
pub struct Audited {
    audit: Audit,
    rows: Vec<Row>,
    /// What a search looks at in each row.
    entries: Vec<search::Entry>,
}

enum Row {
    Finding(Entry),
    Idle(Entry),
    NotCovered,
}

#[derive(Default)]
pub struct AuditList {
    /// Indices into the rows of the [`Audited`].
    listed: Vec<usize>,
    /// How many of them are findings.
    findings: usize,
}

impl Audited {
    pub fn new(audit: Audit) -> Self {
        let mut rows = Vec::new();
        for entry in audit::entries(&audit.findings) {
            rows.push(Row::Finding(entry));
        }
        for entry in audit::entries(&audit.idle) {
            rows.push(Row::Idle(entry));
        }
        rows.push(Row::NotCovered);
        let entries = rows.iter().map(Row::for_search).collect();
        Self {
            audit,
            rows,
            entries,
        }
    }
}

impl Row {
    fn entry(&self) -> Option<&Entry> {
        match self {
            Self::Finding(entry) | Self::Idle(entry) => Some(entry),
            Self::NotCovered => None,
        }
    }

    fn for_search(&self) -> search::Entry {
        let Some(entry) = self.entry() else {
            return search::Entry::new("not covered", "");
        };
        let first = entry.first();
        let rest = format!("{} {}", first.kind.word(), first.file.display());
        search::Entry::new(&first.text, &rest)
    }
}

fn loaded(data: &Data) -> Option<&Audited> {
    data.audit.as_ref()?.as_ref().ok()
}

/// Puts a row, or the titles above the rows, into columns.
fn arrange(when: Line, what: Line, agents: Line, width: usize) -> Line {
    let start = when.padded(WHEN_WIDTH).then(what);
    if width < MIN_WIDTH_FOR_AGENTS {
        return start;
    }
    let start = start.fitted(width - AGENTS_WIDTH - 2);
    start.plain("  ").then(agents)
}

impl AuditList {
    fn at<'d>(&self, data: &'d Data, index: usize) -> Option<&'d Row> {
        loaded(data)?.rows.get(self.listed[index])
    }
}

impl Screen for AuditList {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        *self = Self::default();
        if let Some(audited) = loaded(data) {
            self.listed = rank(query, &audited.entries);
            let rows = self.listed.iter().map(|&index| &audited.rows[index]);
            self.findings = rows.filter(|row| matches!(row, Row::Finding(_))).count();
        }
    }

    fn len(&self) -> usize {
        self.listed.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let what = |entry: &Entry| audit::kind(entry.first().kind).plain(&entry.first().text);
        match self.at(data, index) {
            Some(Row::Finding(entry)) => {
                let when = Line::new().dim(audit::short(entry.first().when));
                let agents = Line::new().dim(entry.earliest_agents());
                arrange(when, what(entry), agents, width)
            }
            Some(Row::Idle(entry)) => {
                let agents = Line::new().dim("none");
                arrange(Line::new().dim("idle"), what(entry), agents, width)
            }
            Some(Row::NotCovered) => Line::new().dim("What an audit does not cover"),
            None => Line::new(),
        }
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        let first = self.at(data, index)?.entry()?.first();
        Some(Subject::Line(Location {
            file: first.file.clone(),
            line: first.line,
        }))
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let (Some(Audited { audit, .. }), Some(row)) = (loaded(data), self.at(data, index)) else {
            return Detail::default();
        };
        let here = &data.report.cwd;
        let title = match row.entry() {
            Some(entry) => audit::location(audit, entry.first(), here),
            None => "Not covered".to_owned(),
        };
        let lines = match row {
            Row::Finding(entry) => audit::detail(audit, entry),
            Row::Idle(entry) => audit::idle_detail(entry),
            Row::NotCovered => audit::not_covered(audit, here, MAX_LISTED_GAPS),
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

    fn offers(&self, action: Action) -> bool {
        !matches!(
            action,
            Action::Fix | Action::FixAll | Action::Edit | Action::Remove
        )
    }

    fn title(&self) -> Option<&'static str> {
        Some("Audit")
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        loaded(data)?;
        let findings = count(self.findings, "finding");
        Some(format!(
            "what this project would make any agent do · {findings}"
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
            width_share: 66,
            has_columns: true,
            ..Shape::default()
        }
    }

    fn columns(&self, _data: &Data, width: usize) -> Line {
        let title = |text| Line::of(Tone::Strong, text);
        arrange(
            title("When"),
            title("What the agent does"),
            title("Agents"),
            width,
        )
    }

    fn view(&self) -> Option<View> {
        Some(View::Audit)
    }

    fn row_text(&self, data: &Data, index: usize) -> String {
        let entry = self.at(data, index).and_then(Row::entry);
        entry.map_or_else(String::new, |entry| entry.first().text.clone())
    }
}
