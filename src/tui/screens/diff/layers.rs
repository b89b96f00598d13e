//! Two sides of one report: by key, as text, or the prompt before and after a what-if.

use std::fmt::Write;
use std::sync::Arc;

use super::Columns;
use crate::model::{KeyPath, Node, Prompt, Report, Source};
use crate::present::diff::{Change, KeyRow, LEFT, RIGHT, RowKind, Side, TextRow, by_key, by_line};
use crate::present::{self, Line, Tone, width_of};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::screens::{Detail, Screen, Tab, View, dead_end, follow_line};
use crate::tui::subject::{Location, Subject};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Keys,
    Text,
    /// The prompt before and after the what-if.
    Prompt,
}

/// The rows of the comparison.
enum Rows {
    Keys(Vec<KeyRow>),
    Text {
        rows: Vec<TextRow>,
        sources: [Arc<Source>; 2],
    },
}

pub struct LayerDiff {
    /// The ids of the two sides, once the user has chosen.
    chosen: Option<[String; 2]>,
    mode: Mode,
    only_differences: bool,
    sides: [Side; 2],
    rows: Rows,
    columns: Columns,
    differences: usize,
}

impl Default for LayerDiff {
    fn default() -> Self {
        Self {
            chosen: None,
            mode: Mode::Keys,
            only_differences: false,
            sides: [Side::Effective; 2],
            rows: Rows::Keys(Vec::new()),
            columns: Columns::default(),
            differences: 0,
        }
    }
}

impl Rows {
    fn label_width(&self) -> usize {
        let Self::Keys(rows) = self else { return 0 };
        // Printing every key only to measure it would take too long in a large file.
        let key_width =
            |key: &KeyPath| -> usize { key.segments().iter().map(|name| width_of(name) + 1).sum() };
        let width = |row: &KeyRow| match row.kind {
            RowKind::Value => key_width(&row.key),
            RowKind::Element(_) => key_width(&row.key) + "[]".len(),
        };
        rows.iter().map(width).max().unwrap_or(0)
    }

    fn of_texts(sources: [Arc<Source>; 2]) -> Self {
        let rows = by_line(&sources);
        Self::Text { rows, sources }
    }

    fn change(&self, index: usize) -> Change {
        match self {
            Self::Keys(rows) => rows[index].change,
            Self::Text { rows, .. } => rows[index].change,
        }
    }

    fn keep_only_differences(&mut self) {
        match self {
            Self::Keys(rows) => rows.retain(|row| row.change != Change::Same),
            Self::Text { rows, .. } => rows.retain(|row| row.change != Change::Same),
        }
    }
}

fn prompt_source(prompt: &Option<Prompt>) -> Arc<Source> {
    let text = prompt.as_ref().map(Prompt::text).unwrap_or_default();
    Arc::new(Source::inline(&text))
}

impl LayerDiff {
    /// The chosen sides if the report still has both, and else the usual ones.
    pub fn sides(&self, report: &Report) -> [Side; 2] {
        if let Some([left, right]) = &self.chosen
            && let Some(left) = Side::named(report, left)
            && let Some(right) = Side::named(report, right)
        {
            return [left, right];
        }
        Side::usual_pair(report)
    }

    fn trees<'d>(&self, data: &'d Data) -> [Option<&'d Node>; 2] {
        self.sides.map(|side| side.tree(&data.report))
    }

    fn next_mode(&self, data: &Data) -> Mode {
        match self.mode {
            Mode::Keys => Mode::Text,
            Mode::Text if data.real_prompt.is_some() => Mode::Prompt,
            Mode::Text | Mode::Prompt => Mode::Keys,
        }
    }

    fn follow(&self, data: &Data, index: usize) -> Command {
        match self.subject(data, index) {
            Some(Subject::Key(key)) if data.has_field(&key) => {
                Command::go(Tab::Settings, Subject::Key(key))
            }
            Some(Subject::Line(location)) => follow_line(data, Some(location)),
            _ => dead_end(self.location(data, index)),
        }
    }
}

impl Screen for LayerDiff {
    fn rebuild(&mut self, data: &Data, _query: &str, _width: usize) {
        let report = &data.report;
        self.sides = self.sides(report);
        if self.mode == Mode::Prompt && data.real_prompt.is_none() {
            self.mode = Mode::Keys;
        }
        self.rows = match self.mode {
            Mode::Keys => Rows::Keys(by_key(report, self.sides)),
            Mode::Text => Rows::of_texts(self.sides.map(|side| side.source(report))),
            Mode::Prompt => Rows::of_texts([&data.real_prompt, &report.prompt].map(prompt_source)),
        };
        self.columns.label_width = self.rows.label_width();
        let changes = (0..self.len()).map(|index| self.rows.change(index));
        self.differences = changes.filter(|change| *change != Change::Same).count();
        if self.only_differences {
            self.rows.keep_only_differences();
        }
    }

    fn len(&self) -> usize {
        match &self.rows {
            Rows::Keys(rows) => rows.len(),
            Rows::Text { rows, .. } => rows.len(),
        }
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let mark = self.rows.change(index).mark();
        match &self.rows {
            Rows::Keys(rows) => {
                let row = &rows[index];
                let cells = row.cells(self.trees(data));
                let cells = cells.map(|cell| cell.scrolled(self.columns.scroll));
                self.columns.arrange(mark, row.label(), cells, width)
            }
            Rows::Text { rows, sources } => {
                let row = &rows[index];
                let last_line = sources[LEFT].line_count().max(sources[RIGHT].line_count());
                let digits = last_line.to_string().len();
                let [left, right] = row.cells(sources);
                let left = row
                    .number(LEFT, digits)
                    .then(left.scrolled(self.columns.scroll));
                let right = row
                    .number(RIGHT, digits)
                    .then(right.scrolled(self.columns.scroll));
                self.columns
                    .arrange(mark, Line::new(), [left, right], width)
            }
        }
    }

    fn subject(&self, _data: &Data, index: usize) -> Option<Subject> {
        let (row, sources) = match &self.rows {
            Rows::Keys(rows) => return Some(Subject::Key(rows[index].key.clone())),
            Rows::Text { rows, sources } => (&rows[index], sources),
        };
        for side in [RIGHT, LEFT] {
            if let Some(file) = &sources[side].path
                && row.lines[side].is_some()
            {
                return Some(Subject::Line(Location {
                    file: file.clone(),
                    line: row.lines[side],
                }));
            }
        }
        None
    }

    fn detail(&self, _data: &Data, _index: usize, _room: Size) -> Detail {
        Detail::default()
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match (action, selected) {
            (Action::DiffMode, _) => {
                self.mode = self.next_mode(data);
                self.columns.scroll = 0;
                Command::Rebuild
            }
            (Action::Filter, _) => {
                self.only_differences = !self.only_differences;
                Command::Rebuild
            }
            (Action::Sideways(direction), _) => {
                self.columns.scroll_by(direction);
                Command::Nothing
            }
            (Action::Follow, Some(index)) => self.follow(data, index),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let mode = match self.mode {
            Mode::Keys => "by key",
            Mode::Text => "as text",
            Mode::Prompt => "the prompt",
        };
        let differences = present::count(self.differences, "difference");
        let mut subtitle = format!("{mode} · {differences}");
        if self.only_differences {
            subtitle += " only";
        }
        if data.real_prompt.is_some() && self.mode != Mode::Prompt {
            subtitle += " · m also compares the prompt";
        }
        Some(subtitle)
    }

    fn advice(&self, _data: &Data) -> String {
        let advice = if self.only_differences {
            "The two sides are the same. Press f to see what they hold, or < and > for other sides."
        } else {
            "Both sides are empty. Press < and > to choose others."
        };
        advice.to_owned()
    }

    fn shape(&self, _data: &Data) -> Shape {
        Shape {
            width_share: 100,
            height_share: 100,
            has_columns: true,
            max_rows: None,
        }
    }

    fn columns(&self, data: &Data, width: usize) -> Line {
        let mut titles = self.sides.map(|side| side.title(&data.report));
        let room = self.columns.side_width(width);
        if self.mode == Mode::Prompt {
            titles = ["the prompt as it is", "with the what-if"]
                .map(|title| Line::of(Tone::Strong, title));
        } else if titles.iter().any(|title| title.width() > room) {
            // The first few letters of a path would tell nothing.
            titles = self.sides.map(|side| side.badge(&data.report));
        }
        self.columns.titles(titles, width)
    }

    fn uncover(&mut self, _data: &Data, subject: &Subject) {
        if matches!(subject, Subject::Key(_)) {
            self.mode = Mode::Keys;
        }
    }

    fn set_view(&mut self, view: View) {
        if let View::Diff(ids) = view {
            self.chosen = Some(ids);
            self.columns.scroll = 0;
            if self.mode == Mode::Prompt {
                self.mode = Mode::Keys;
            }
        }
    }

    fn row_text(&self, data: &Data, index: usize) -> String {
        match &self.rows {
            Rows::Keys(rows) => {
                let row = &rows[index];
                // Room for a usual row, since a search makes the text of every one.
                let mut text = String::with_capacity(128);
                let _ = write!(text, "{}", row.key);
                for value in row.values(self.trees(data)).into_iter().flatten() {
                    text.push_str("  ");
                    text.push_str(&value.bare());
                }
                text
            }
            Rows::Text { rows, sources } => {
                let sides = rows[index].texts(sources).into_iter().flatten();
                Vec::from_iter(sides).join("  ")
            }
        }
    }

    /// Each changed key is a stop. In a text, a run of changed lines is one.
    fn is_stop(&self, index: usize) -> bool {
        let is_changed = |index| self.rows.change(index) != Change::Same;
        let has_runs = matches!(self.rows, Rows::Text { .. }) && !self.only_differences;
        let continues_run = has_runs && index > 0 && is_changed(index - 1);
        is_changed(index) && !continues_run
    }
}
