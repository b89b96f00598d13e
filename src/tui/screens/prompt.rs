//! The rendered prompt, each line marked with its source.

use std::ops::Range;

use super::{COLUMNS_PER_SIDEWAYS_STEP, Copyable, Detail, Screen, SearchStyle, follow_line};
use crate::model::{self, Part, PartKind, Report, TracedLine, traced_lines};
use crate::present::prompt::{Outline, name, remarks};
use crate::present::{self, Line, Tone, printable, wrap_points};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};

const MAX_GUTTER_WIDTH: usize = 28;
/// The bar between the gutter and the text, with a space to either side.
const BAR_WIDTH: usize = 3;
const MIN_TEXT_WIDTH: usize = 8;

struct Row {
    /// An index into the screen's lines.
    line: usize,
    content: Content,
    /// The row above belongs to another source.
    starts_source: bool,
}

enum Content {
    /// This stretch of the line.
    Text(Range<usize>),
    /// The note that the agent cuts the source short after this line.
    Cut,
}

pub struct Prompt {
    wraps: bool,
    /// How many columns are scrolled out of sight, if lines are not wrapped.
    scroll: usize,
    lines: Vec<TracedLine>,
    rows: Vec<Row>,
    outline: Outline,
    /// The width of the column that names the sources.
    gutter_width: usize,
}

impl Default for Prompt {
    fn default() -> Self {
        Self {
            wraps: true,
            scroll: 0,
            lines: Vec::new(),
            rows: Vec::new(),
            outline: Outline::of(&model::Prompt::default()),
            gutter_width: 0,
        }
    }
}

impl Prompt {
    fn line(&self, index: usize) -> &TracedLine {
        &self.lines[self.rows[index].line]
    }

    fn part<'d>(&self, data: &'d Data, index: usize) -> Option<&'d Part> {
        Some(&data.report.prompt.as_ref()?.parts[self.line(index).part])
    }

    fn make_rows(&mut self, parts: &[Part], text_width: usize) {
        let mut source_above = None;
        for (index, line) in self.lines.iter().enumerate() {
            // A blank line only separates sources, so none is shown to start on one.
            let source = Some(self.outline.source_of[line.part]);
            let starts_source = !line.text.is_empty() && source != source_above;
            if starts_source {
                source_above = source;
            }
            for range in wrap_points(&line.text, text_width, 0) {
                self.rows.push(Row {
                    line: index,
                    starts_source: starts_source && range.start == 0,
                    content: Content::Text(range),
                });
            }

            let part = &parts[line.part];
            let next = self.lines.get(index + 1).map(|next| &parts[next.part]);
            let goes_on = next.is_some_and(|next| next.cut == part.cut && next.file == part.file);
            if part.cut.is_some() && !goes_on {
                self.rows.push(Row {
                    line: index,
                    content: Content::Cut,
                    starts_source: false,
                });
            }
        }
    }

    fn gutter(&self, report: &Report, part: &Part, index: usize) -> Line {
        let source = self.outline.source_of[self.line(index).part];
        let tone = self.outline.sources[source].tone;
        let mut label = Line::new();
        if self.rows[index].starts_source {
            label = Line::of(tone, name(report, part)).clipped_left(self.gutter_width);
        }
        let bar = if part.kind == PartKind::User {
            " ┃ "
        } else {
            " │ "
        };
        let indent = self.gutter_width.saturating_sub(label.width());
        label.indented(indent).add(tone, bar)
    }

    /// As many sources as fit, around the one that the selected row is from.
    fn source_list(
        &self,
        report: &Report,
        prompt: &model::Prompt,
        index: usize,
        room: Size,
    ) -> Vec<Line> {
        let current = self.outline.source_of[self.line(index).part];
        let count = self.outline.sources.len();
        let last_page = count.saturating_sub(room.height);
        let first = current.saturating_sub(room.height / 2).min(last_page);
        let width = room.width.saturating_sub(2);
        let mut lines = Vec::new();
        for source in (first..count).take(room.height) {
            let mark = Line::of(Tone::Accent, if source == current { "▸ " } else { "  " });
            let row = self.outline.row(report, prompt, source, width);
            lines.push(mark.then(row).clipping());
        }
        lines
    }
}

impl Screen for Prompt {
    fn rebuild(&mut self, data: &Data, _query: &str, width: usize) {
        self.rows.clear();
        let Some(prompt) = &data.report.prompt else {
            return;
        };
        self.lines = traced_lines(&prompt.parts);
        for line in &mut self.lines {
            line.text = printable(line.text.trim_end_matches('\r')).into_owned();
        }
        self.outline = Outline::of(prompt);
        self.gutter_width = (width / 4).min(MAX_GUTTER_WIDTH);
        let text_width = if self.wraps {
            let room = width.saturating_sub(self.gutter_width + BAR_WIDTH);
            room.max(MIN_TEXT_WIDTH)
        } else {
            usize::MAX / 2
        };
        self.make_rows(&prompt.parts, text_width);
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, _width: usize) -> Line {
        let Some(part) = self.part(data, index) else {
            return Line::new();
        };
        let gutter = self.gutter(&data.report, part, index);
        let Content::Text(range) = &self.rows[index].content else {
            let why = part.cut.as_deref().unwrap_or_default();
            return gutter.add(Tone::Warning, format!("✂ {why}"));
        };
        let tone = if part.kind == PartKind::Placeholder {
            Tone::Dim
        } else {
            Tone::Plain
        };
        let text = Line::of(tone, &self.line(index).text[range.clone()]);
        gutter.then(text.scrolled(self.scroll))
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(Subject::Line(Location {
            file: self.part(data, index)?.file.clone()?,
            line: self.line(index).line,
        }))
    }

    fn detail(&self, data: &Data, index: usize, room: Size) -> Detail {
        let report = &data.report;
        let Some(prompt) = &report.prompt else {
            return Detail::default();
        };
        let line = self.line(index);
        let part = &prompt.parts[line.part];
        let origin = match &part.file {
            Some(file) => present::location(report, file, line.line),
            None => part.label.clone(),
        };
        let this_line = Line::new().dim("This line: ").plain(origin);

        // The error, if there is one, is the first remark. It goes above everything else.
        let mut lines = remarks(prompt);
        let notes = lines.split_off(usize::from(prompt.error.is_some()));
        lines.extend(self.source_list(report, prompt, index, room));
        lines.push(Line::new());
        lines.push(this_line.dim(format!(" ({})", part.kind.word())));
        lines.push(Line::new());
        lines.extend(notes);
        Detail {
            title: Line::of(Tone::Strong, "Sources").dim(format!(" · {}", self.outline.total())),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match (action, selected) {
            (Action::Wrap, _) => {
                self.wraps = !self.wraps;
                self.scroll = 0;
                Command::Rebuild
            }
            (Action::Sideways(direction), _) if !self.wraps => {
                let columns = direction.times(COLUMNS_PER_SIDEWAYS_STEP);
                self.scroll = self.scroll.saturating_add_signed(columns);
                Command::Nothing
            }
            (Action::Follow, Some(index)) => follow_line(data, self.location(data, index)),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let prompt = data.report.prompt.as_ref()?;
        Some(match prompt.error {
            Some(_) => "as far as it can be rendered".to_owned(),
            None => present::count(self.lines.len(), "line"),
        })
    }

    fn advice(&self, data: &Data) -> String {
        if data.info.has_prompt {
            return "The prompt is empty. Press 6 for any problems.".to_owned();
        }
        format!(
            "{} is not an agent, so it has no prompt. Press 1 for what it compiles to, or t for \
             another target.",
            data.info.title
        )
    }

    fn shape(&self) -> Shape {
        Shape {
            width_share: 62,
            height_share: 67,
            has_columns: false,
        }
    }

    fn copyable(&self, data: &Data, index: usize) -> Vec<Copyable> {
        let whole = data.report.prompt.as_ref().map(model::Prompt::text);
        vec![
            Copyable::new("line", &self.line(index).text),
            Copyable::new("whole prompt", whole.unwrap_or_default()),
        ]
    }

    fn search_style(&self) -> SearchStyle {
        SearchStyle::Jump
    }

    /// A line is searched as a whole, on the row that it starts on.
    fn row_text(&self, _data: &Data, index: usize) -> String {
        match &self.rows[index].content {
            Content::Text(range) if range.start == 0 => self.line(index).text.clone(),
            _ => String::new(),
        }
    }

    fn is_stop(&self, index: usize) -> bool {
        self.rows[index].starts_source
    }
}
