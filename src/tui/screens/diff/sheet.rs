//! The differences between two reports, one value or one line of text to a row.

use super::Columns;
use crate::present::diff::{Change, Entry, LEFT, Pair, RIGHT, Sheet, Topic};
use crate::present::{Line, Tone};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::screens::{Detail, Screen, Tab, follow_line};
use crate::tui::subject::{Location, Subject};

/// The values need the room more than a label does.
const MAX_LABEL_WIDTH: usize = 28;
/// The labels of this many rows settle the width. Wording every one would delay a key.
const MEASURED_ROWS: usize = 1000;
/// More rows than any terminal gives to the list.
const MANY_ROWS: usize = 200;

/// Names a sheet in a way that outlasts a reload.
#[derive(Clone)]
pub enum Which {
    /// The present state against what the user has named.
    Against,
    /// The difference between agents that has this id.
    Drift(String),
}

pub struct SheetDiff {
    which: Which,
    rows: Vec<Row>,
    columns: Columns,
}

/// Indices into the sheet.
#[derive(Clone, Copy)]
struct Row {
    entry: usize,
    pair: usize,
}

impl SheetDiff {
    pub fn new(which: Which) -> Self {
        Self {
            which,
            rows: Vec::new(),
            columns: Columns::default(),
        }
    }

    /// The sheet, or what to say in its place.
    fn sheet<'d>(&self, data: &'d Data) -> Result<&'d Sheet, &'d str> {
        match &self.which {
            Which::Against => match &data.against {
                Some(against) => against.sheet.as_ref().map_err(String::as_str),
                None => Err("Loading…"),
            },
            Which::Drift(id) => {
                let mut drifts = data.matrix.as_ref().ok_or("Loading…")?.drifts.iter();
                let drift = drifts.find(|drift| drift.id() == *id);
                let gone = "These agents agree now, or differ in another way. Press 7 to see.";
                Ok(&drift.ok_or(gone)?.sheet)
            }
        }
    }

    fn entries<'d>(&self, data: &'d Data) -> &'d [Entry] {
        self.sheet(data).map_or(&[], |sheet| &sheet.entries)
    }

    fn at<'d>(&self, data: &'d Data, index: usize) -> Option<(&'d Entry, &'d Pair)> {
        let row = self.rows[index];
        let entry = self.sheet(data).ok()?.entries.get(row.entry)?;
        Some((entry, entry.pairs.get(row.pair)?))
    }
}

fn label(entry: &Entry, pair: &Pair) -> Line {
    let name = Line::new().plain(entry.topic.name());
    match entry.topic {
        Topic::Element(_) => name.dim("[]"),
        _ if !pair.member.is_empty() => name.dim(format!(" {}", pair.member)),
        _ => name,
    }
}

impl Screen for SheetDiff {
    fn rebuild(&mut self, data: &Data, _query: &str, _width: usize) {
        self.rows.clear();
        let entries = self.entries(data);
        let mut widest = 0;
        for (entry, found) in entries.iter().enumerate() {
            for (pair, shown) in found.pairs.iter().enumerate() {
                self.rows.push(Row { entry, pair });
                if self.rows.len() <= MEASURED_ROWS {
                    widest = widest.max(label(found, shown).width());
                }
            }
        }
        // One text needs no label on each of its lines.
        if matches!(entries, [only] if matches!(only.topic, Topic::Instructions(_))) {
            widest = 0;
        }
        self.columns.label_width = widest.min(MAX_LABEL_WIDTH);
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let Some((entry, pair)) = self.at(data, index) else {
            return Line::new();
        };
        let mut label = label(entry, pair);
        if self.rows[index].pair > 0 {
            label = label.in_tone(Tone::Dim);
        }
        let texts = pair.texts().map(|text| text.scrolled(self.columns.scroll));
        let change = match pair.change {
            // Only the entry knows whether a secret behind the masks differs.
            Change::Unknown => entry.change,
            certain => certain,
        };
        self.columns.arrange(change.mark(), label, texts, width)
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        match &self.at(data, index)?.0.topic {
            Topic::Key(key) | Topic::Element(key) => Some(Subject::Key(key.clone())),
            _ => self.location(data, index).map(Subject::Line),
        }
    }

    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        let (_, pair) = self.at(data, index)?;
        [RIGHT, LEFT].into_iter().find_map(|side| {
            let cell = pair.cells[side].as_ref()?;
            Some(Location {
                file: cell.file.clone()?,
                line: cell.line,
            })
        })
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let (Ok(sheet), Some((entry, pair))) = (self.sheet(data), self.at(data, index)) else {
            return Detail::default();
        };
        let mut lines = pair.lines();
        lines.extend(entry.remark().map(|remark| Line::new().dim(remark)));
        for note in &sheet.notes {
            lines.push(Line::new());
            lines.push(Line::new().dim(note));
        }
        Detail {
            title: Line::of(Tone::Strong, entry.topic.name()),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match (action, selected) {
            (Action::Sideways(direction), _) => {
                self.columns.scroll_by(direction);
                Command::Nothing
            }
            (Action::Filter, _) => Command::say("Only the differences are listed here."),
            (Action::Follow, Some(index)) => match self.subject(data, index) {
                Some(Subject::Key(key)) if data.has_field(&key) => {
                    Command::go(Tab::Settings, Subject::Key(key))
                }
                _ => follow_line(data, self.location(data, index)),
            },
            _ => Command::Nothing,
        }
    }

    fn offers(&self, action: Action) -> bool {
        // The subtitle says what the key for the mode does here.
        !matches!(action, Action::Filter | Action::DiffMode)
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let sheet = self.sheet(data).ok()?;
        let what = match &self.which {
            Which::Against => sheet.totals(),
            Which::Drift(_) => sheet.entries.first()?.topic.name(),
        };
        Some(format!("{what} · m returns to the layers"))
    }

    fn advice(&self, data: &Data) -> String {
        match self.sheet(data) {
            Ok(sheet) => format!("No differences. {}", sheet.notes.join(" ")),
            Err(message) => message.to_owned(),
        }
    }

    fn shape(&self, data: &Data) -> Shape {
        let entries = self.entries(data).iter().take(MANY_ROWS);
        Shape {
            width_share: 70,
            height_share: 62,
            has_columns: true,
            max_rows: Some(entries.map(|entry| entry.pairs.len()).sum()),
        }
    }

    fn columns(&self, data: &Data, width: usize) -> Line {
        let Ok(sheet) = self.sheet(data) else {
            return Line::new();
        };
        let titles = sheet.titles.each_ref();
        let titles = titles.map(|title| Line::of(Tone::Strong, title));
        self.columns.titles(titles, width)
    }

    fn row_text(&self, data: &Data, index: usize) -> String {
        let Some((entry, pair)) = self.at(data, index) else {
            return String::new();
        };
        let mut texts = vec![entry.topic.name()];
        texts.extend(pair.cells.iter().flatten().map(|cell| cell.text.clone()));
        texts.join("  ")
    }

    fn is_stop(&self, index: usize) -> bool {
        self.rows[index].pair == 0
    }
}
