//! Two layers side by side.

use std::sync::Arc;

use super::{COLUMNS_PER_SIDEWAYS_STEP, Detail, Screen, SearchStyle, Tab, View};
use super::{dead_end, follow_line};
use crate::model::{KeyPath, Prompt, Report, Source};
use crate::present::diff::{Change, KeyRow, Side, TextRow, by_key, by_line};
use crate::present::{self, Line, Tone, layer, width_of};
use crate::tui::command::{Command, Link};
use crate::tui::data::Data;
use crate::tui::dialogs::Menu;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};

const LEFT: usize = 0;
const RIGHT: usize = 1;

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
    Keys {
        rows: Vec<KeyRow>,
        /// The width of the longest key.
        key_width: usize,
    },
    Text {
        rows: Vec<TextRow>,
        sources: [Arc<Source>; 2],
    },
}

pub struct Diff {
    /// The ids of the two sides, once the user has chosen.
    chosen: Option<[String; 2]>,
    mode: Mode,
    only_differences: bool,
    /// How many columns are scrolled out of sight.
    scroll: usize,
    sides: [Side; 2],
    rows: Rows,
    differences: usize,
}

impl Default for Diff {
    fn default() -> Self {
        Self {
            chosen: None,
            mode: Mode::Keys,
            only_differences: false,
            scroll: 0,
            sides: [Side::Effective; 2],
            rows: Rows::of_keys(Vec::new()),
            differences: 0,
        }
    }
}

/// Opens this screen on two sides, with `subject` selected.
pub fn go_to(report: &Report, sides: [Side; 2], subject: Subject) -> Command {
    Command::Go(Link {
        tab: Tab::Diff,
        subject: Some(subject),
        view: Some(view_of(report, sides)),
    })
}

fn name_of(report: &Report, side: Side) -> &str {
    match side {
        Side::Layer(id) => report.layer(id).name(),
        Side::Effective => side.id(report),
    }
}

fn view_of(report: &Report, sides: [Side; 2]) -> View {
    View::Diff(sides.map(|side| side.id(report).to_owned()))
}

impl Rows {
    fn of_keys(rows: Vec<KeyRow>) -> Self {
        // Printing every key only to measure it would take too long in a large file.
        let width = |key: &KeyPath| key.segments().iter().map(|name| width_of(name) + 1).sum();
        let key_width = rows.iter().map(|row| width(&row.key)).max().unwrap_or(0);
        Self::Keys { rows, key_width }
    }

    fn of_texts(sources: [Arc<Source>; 2]) -> Self {
        let rows = by_line(&sources);
        Self::Text { rows, sources }
    }

    fn change(&self, index: usize) -> Change {
        match self {
            Self::Keys { rows, .. } => rows[index].change,
            Self::Text { rows, .. } => rows[index].change,
        }
    }

    fn keep_only_differences(&mut self) {
        match self {
            Self::Keys { rows, .. } => rows.retain(|row| row.change != Change::Same),
            Self::Text { rows, .. } => rows.retain(|row| row.change != Change::Same),
        }
    }
}

fn prompt_source(prompt: &Option<Prompt>) -> Arc<Source> {
    let text = prompt.as_ref().map(Prompt::text).unwrap_or_default();
    Arc::new(Source::inline(&text))
}

impl Diff {
    /// The chosen sides, if the report still has both.
    fn chosen_sides(&self, report: &Report) -> Option<[Side; 2]> {
        let [left, right] = self.chosen.as_ref()?;
        Some([Side::named(report, left)?, Side::named(report, right)?])
    }

    fn choose_side(&self, report: &Report, which: usize, title: &'static str) -> Command {
        let mut menu = Menu::new(title);
        for side in Side::all(report) {
            let file = match side {
                Side::Layer(id) => layer::file(report, id),
                Side::Effective => "all layers merged".to_owned(),
            };
            let mut sides = self.sides;
            sides[which] = side;
            let command = Command::SetView(view_of(report, sides));
            menu.add(name_of(report, side), Line::new().dim(file), command);
        }
        menu.open_on(name_of(report, self.sides[which]))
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

    /// The room for the key in a row of this width.
    fn key_room(&self, width: usize) -> usize {
        match self.rows {
            Rows::Keys { key_width, .. } => key_width.min(width * 2 / 5) + 2,
            Rows::Text { .. } => 0,
        }
    }

    /// The mark and the key, and then the two sides in equal halves of the rest.
    fn arrange(&self, start: Line, [left, right]: [Line; 2], width: usize) -> Line {
        let start_width = 2 + self.key_room(width);
        let half = width.saturating_sub(start_width + 3) / 2;
        start
            .fitted(start_width)
            .then(left.fitted(half))
            .add(Tone::Border, " │ ")
            .then(right)
    }
}

impl Screen for Diff {
    fn rebuild(&mut self, data: &Data, _query: &str, _width: usize) {
        let report = &data.report;
        let chosen = self.chosen_sides(report);
        self.sides = chosen.unwrap_or_else(|| Side::usual_pair(report));
        if self.mode == Mode::Prompt && data.real_prompt.is_none() {
            self.mode = Mode::Keys;
        }
        self.rows = match self.mode {
            Mode::Keys => Rows::of_keys(by_key(report, self.sides)),
            Mode::Text => Rows::of_texts(self.sides.map(|side| side.source(report))),
            Mode::Prompt => Rows::of_texts([&data.real_prompt, &report.prompt].map(prompt_source)),
        };
        let changes = (0..self.len()).map(|index| self.rows.change(index));
        self.differences = changes.filter(|change| *change != Change::Same).count();
        if self.only_differences {
            self.rows.keep_only_differences();
        }
    }

    fn len(&self) -> usize {
        match &self.rows {
            Rows::Keys { rows, .. } => rows.len(),
            Rows::Text { rows, .. } => rows.len(),
        }
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let mark = self.rows.change(index).mark();
        match &self.rows {
            Rows::Keys { rows, .. } => {
                let row = &rows[index];
                let key = Line::new().plain(row.key.to_string());
                let key = key.clipped_left(self.key_room(width) - 2);
                let cells = row.cells(&data.report, self.sides);
                let cells = cells.map(|cell| cell.scrolled(self.scroll));
                self.arrange(mark.then(key), cells, width)
            }
            Rows::Text { rows, sources } => {
                let row = &rows[index];
                let last_line = sources[LEFT].line_count().max(sources[RIGHT].line_count());
                let digits = last_line.to_string().len();
                let [left, right] = row.cells(sources);
                let left = row.number(LEFT, digits).then(left.scrolled(self.scroll));
                let right = row.number(RIGHT, digits).then(right.scrolled(self.scroll));
                self.arrange(mark, [left, right], width)
            }
        }
    }

    fn subject(&self, _data: &Data, index: usize) -> Option<Subject> {
        let (row, sources) = match &self.rows {
            Rows::Keys { rows, .. } => return Some(Subject::Key(rows[index].key.clone())),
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
            (Action::ChooseLeft, _) => self.choose_side(&data.report, LEFT, "Left side"),
            (Action::ChooseRight, _) => self.choose_side(&data.report, RIGHT, "Right side"),
            (Action::DiffMode, _) => {
                self.mode = self.next_mode(data);
                self.scroll = 0;
                Command::Rebuild
            }
            (Action::Filter, _) => {
                self.only_differences = !self.only_differences;
                Command::Rebuild
            }
            (Action::Sideways(direction), _) => {
                let columns = direction.times(COLUMNS_PER_SIDEWAYS_STEP);
                self.scroll = self.scroll.saturating_add_signed(columns);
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
        let titles = if self.mode == Mode::Prompt {
            ["the prompt as it is", "with the what-if"].map(|title| Line::of(Tone::Strong, title))
        } else {
            self.sides.map(|side| side.title(&data.report))
        };
        self.arrange(Line::new(), titles, width)
    }

    fn uncover(&mut self, _data: &Data, subject: &Subject) {
        if matches!(subject, Subject::Key(_)) {
            self.mode = Mode::Keys;
        }
    }

    fn set_view(&mut self, view: View) {
        if let View::Diff(ids) = view {
            self.chosen = Some(ids);
            self.scroll = 0;
            if self.mode == Mode::Prompt {
                self.mode = Mode::Keys;
            }
        }
    }

    fn search_style(&self) -> SearchStyle {
        SearchStyle::Jump
    }

    fn row_text(&self, data: &Data, index: usize) -> String {
        let mut texts = Vec::new();
        match &self.rows {
            Rows::Keys { rows, .. } => {
                texts.push(rows[index].key.to_string());
                let values = rows[index].values(&data.report, self.sides);
                texts.extend(values.into_iter().flatten().map(|value| value.bare()));
            }
            Rows::Text { rows, sources } => {
                texts.extend(rows[index].texts(sources).into_iter().flatten());
            }
        }
        texts.join("  ")
    }

    /// Each changed key is a stop. In a text, a run of changed lines is one.
    fn is_stop(&self, index: usize) -> bool {
        let is_changed = |index| self.rows.change(index) != Change::Same;
        let has_runs = matches!(self.rows, Rows::Text { .. }) && !self.only_differences;
        let continues_run = has_runs && index > 0 && is_changed(index - 1);
        is_changed(index) && !continues_run
    }
}
