//! Two layers side by side.

use std::sync::Arc;

use super::Screen;
use crate::model::{Prompt, Report, Source};
use crate::present::diff::{Change, KeyRow, Side, TextRow, by_key, by_line};
use crate::present::{self, Line, Tone, width_of};
use crate::tui::data::{Data, Subject};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Keys,
    Text,
    /// The prompt before and after the what-if.
    Prompt,
}

#[derive(Default)]
pub struct Diff {
    pub only_differences: bool,
    pub scroll: usize,
    /// The ids of the two sides, once the user has chosen.
    chosen: Option<[String; 2]>,
    mode: Mode,
    /// One of these two lists is empty.
    keys: Vec<KeyRow>,
    lines: Vec<TextRow>,
    shown: Option<[Side; 2]>,
    sources: [Arc<Source>; 2],
    differences: usize,
    key_width: usize,
}

impl Diff {
    pub fn sides(&self, report: &Report) -> [Side; 2] {
        let chosen = self.chosen.as_ref().and_then(|[left, right]| {
            Some([Side::named(report, left)?, Side::named(report, right)?])
        });
        chosen.unwrap_or_else(|| Side::usual_pair(report))
    }

    pub fn compare(&mut self, names: [String; 2]) {
        (self.chosen, self.mode, self.scroll) = (Some(names), Mode::Keys, 0);
    }

    pub fn choose(&mut self, report: &Report, which: usize, name: String) {
        let mut names = self.sides(report).map(|side| side.id(report).to_owned());
        names[which] = name;
        self.chosen = Some(names);
        if self.mode == Mode::Prompt {
            self.mode = Mode::Keys;
        }
    }

    pub fn next_mode(&mut self, data: &Data) {
        self.scroll = 0;
        self.mode = match self.mode {
            Mode::Keys => Mode::Text,
            Mode::Text if data.real_prompt.is_some() => Mode::Prompt,
            Mode::Text | Mode::Prompt => Mode::Keys,
        };
    }

    fn change(&self, index: usize) -> Change {
        self.keys
            .get(index)
            .map_or_else(|| self.lines[index].change, |row| row.change)
    }

    fn shown(&self) -> [Side; 2] {
        self.shown.unwrap_or([Side::Effective; 2])
    }

    /// The first column, then the two sides in equal halves of the rest.
    fn arrange(&self, first: Line, [left, right]: [Line; 2], width: usize) -> Line {
        let first_width = if self.mode == Mode::Keys {
            self.key_width.min(width * 2 / 5) + 4
        } else {
            2
        };
        let half = width.saturating_sub(first_width + 3) / 2;
        first
            .fitted(first_width)
            .then(left.fitted(half))
            .add(Tone::Border, " │ ")
            .then(right)
    }
}

impl Screen for Diff {
    fn rebuild(&mut self, data: &Data, _: &str, _: usize) {
        let (report, sides) = (&data.report, self.sides(&data.report));
        if self.mode == Mode::Prompt && data.real_prompt.is_none() {
            self.mode = Mode::Keys;
        }
        let text_of = |prompt: &Option<Prompt>| {
            Arc::new(Source::inline(
                &prompt.as_ref().map(Prompt::text).unwrap_or_default(),
            ))
        };
        self.sources = match self.mode {
            Mode::Keys => Default::default(),
            Mode::Text => sides.map(|side| side.source(report)),
            Mode::Prompt => [&data.real_prompt, &report.prompt].map(text_of),
        };
        self.keys = if self.mode == Mode::Keys {
            by_key(report, sides)
        } else {
            Vec::new()
        };
        (self.lines, self.shown) = (by_line(&self.sources), Some(sides));
        self.differences = (0..self.len())
            .filter(|&index| self.change(index) != Change::Same)
            .count();
        if self.only_differences {
            self.keys.retain(|row| row.change != Change::Same);
            self.lines.retain(|row| row.change != Change::Same);
        }
        self.key_width = self
            .keys
            .iter()
            .map(|row| {
                row.key
                    .segments()
                    .iter()
                    .map(|segment| width_of(segment) + 1)
                    .sum()
            })
            .max()
            .unwrap_or(0);
    }

    fn len(&self) -> usize {
        self.keys.len() + self.lines.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let mark = self.change(index).mark();
        if let Some(row) = self.keys.get(index) {
            let key = Line::new()
                .plain(row.key.to_string())
                .clipped_left(self.key_width.min(width * 2 / 5));
            return self.arrange(
                mark.then(key),
                row.cells(&data.report, self.shown())
                    .map(|cell| cell.scrolled(self.scroll)),
                width,
            );
        }
        let row = &self.lines[index];
        let digits = self
            .sources
            .iter()
            .map(|source| source.line_count().to_string().len())
            .max()
            .unwrap_or(1);
        let [left, right] = row
            .cells(&self.sources)
            .map(|cell| cell.scrolled(self.scroll));
        self.arrange(
            mark,
            [
                row.number(0, digits).then(left),
                row.number(1, digits).then(right),
            ],
            width,
        )
    }

    fn columns(&self, data: &Data, width: usize) -> Line {
        let titles = match self.mode {
            Mode::Prompt => ["the prompt as it is", "with the what-if"]
                .map(|title| Line::of(Tone::Strong, title)),
            Mode::Keys | Mode::Text => self.shown().map(|side| side.title(&data.report)),
        };
        self.arrange(Line::new(), titles, width)
    }

    fn subject(&self, _: &Data, index: usize) -> Subject {
        if let Some(row) = self.keys.get(index) {
            return Subject::Key(row.key.clone());
        }
        let place = |side: usize| {
            Some(Subject::Line(
                self.sources[side].path.clone()?,
                Some(self.lines[index].lines[side]?),
            ))
        };
        place(1).or_else(|| place(0)).unwrap_or_default()
    }

    fn detail(&self, _: &Data, _: usize, _: (usize, usize)) -> (Line, Vec<Line>) {
        Default::default()
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let mode = match self.mode {
            Mode::Keys => "by key",
            Mode::Text => "as text",
            Mode::Prompt => "the prompt",
        };
        let offer = if data.real_prompt.is_some() && self.mode != Mode::Prompt {
            " · m also compares the prompt"
        } else {
            ""
        };
        Some(format!(
            "{mode} · {}{}{offer}",
            present::count(self.differences, "difference"),
            if self.only_differences { " only" } else { "" }
        ))
    }

    fn advice(&self, _: &Data) -> String {
        if self.only_differences {
            "The two sides are the same. Press f to see what they hold, or < and > for other sides."
        } else {
            "Both sides are empty. Press < and > to choose others."
        }
        .into()
    }

    fn is_stop(&self, index: usize) -> bool {
        self.change(index) != Change::Same
            && (!self.keys.is_empty()
                || self.only_differences
                || index == 0
                || self.change(index - 1) == Change::Same)
    }

    fn searched_text(&self, data: &Data, index: usize) -> String {
        match self.keys.get(index) {
            Some(row) => row
                .values(&data.report, self.shown())
                .into_iter()
                .flatten()
                .fold(row.key.to_string(), |text, value| {
                    format!("{text}  {}", value.bare())
                }),
            None => self.lines[index]
                .texts(&self.sources)
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("  "),
        }
    }
}
