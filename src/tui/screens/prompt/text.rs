//! A prompt as rows of text, each marked with its source.

use std::ops::Range;

use crate::model::{Part, PartKind, TracedLine, traced_lines};
use crate::present::prompt::Budget;
use crate::present::{Line, Tone, printable, width_of, wrap_points};

const MAX_GUTTER_WIDTH: usize = 30;
/// The bar between the gutter and the text, with a space to either side.
const BAR_WIDTH: usize = 3;
const MIN_TEXT_WIDTH: usize = 8;

pub struct Row {
    /// An index into the lines.
    line: usize,
    content: Content,
    /// The row above belongs to another source.
    pub starts_source: bool,
}

enum Content {
    /// This stretch of the line.
    Text(Range<usize>),
    /// The note that the agent cuts the source short after this line.
    Cut,
}

#[derive(Default)]
pub struct Text {
    pub lines: Vec<TracedLine>,
    pub rows: Vec<Row>,
    /// The width of the column that names the sources.
    gutter_width: usize,
}

impl Text {
    pub fn new(parts: &[Part], budget: &Budget, width: usize, wraps: bool) -> Self {
        let names = budget.sources.iter().map(|source| width_of(&source.name));
        let longest_name = names.max().unwrap_or(0);
        let mut text = Self {
            lines: traced_lines(parts),
            rows: Vec::new(),
            gutter_width: longest_name.min(width * 3 / 10).min(MAX_GUTTER_WIDTH),
        };
        for line in &mut text.lines {
            line.text = printable(line.text.trim_end_matches('\r')).into_owned();
        }
        let text_width = if wraps {
            let room = width.saturating_sub(text.gutter_width + BAR_WIDTH);
            room.max(MIN_TEXT_WIDTH)
        } else {
            usize::MAX / 2
        };
        text.make_rows(parts, budget, text_width);
        text
    }

    fn make_rows(&mut self, parts: &[Part], budget: &Budget, text_width: usize) {
        let mut source_above = None;
        for (index, line) in self.lines.iter().enumerate() {
            // A blank line only separates sources, so none is shown to start on one.
            let source = Some(budget.source_of[line.part]);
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

    /// The line that the row `index` shows, or a stretch of.
    pub fn line(&self, index: usize) -> &TracedLine {
        &self.lines[self.rows[index].line]
    }

    /// The row `index`, with `scroll` columns of its text out of sight.
    pub fn row(&self, parts: &[Part], budget: &Budget, index: usize, scroll: usize) -> Line {
        let line = self.line(index);
        let part = &parts[line.part];
        let source = &budget.sources[budget.source_of[line.part]];
        let mut label = Line::new();
        if self.rows[index].starts_source {
            label = source.label(self.gutter_width);
        }
        let bar = if part.kind == PartKind::User {
            " ┃ "
        } else {
            " │ "
        };
        let indent = self.gutter_width.saturating_sub(label.width());
        let gutter = label.indented(indent).add(source.tone, bar);

        let Content::Text(range) = &self.rows[index].content else {
            let why = part.cut.as_deref().unwrap_or_default();
            return gutter.add(Tone::Warning, format!("✂ {why}"));
        };
        let tone = if part.kind == PartKind::Placeholder {
            Tone::Dim
        } else {
            Tone::Plain
        };
        gutter.then(Line::of(tone, &line.text[range.clone()]).scrolled(scroll))
    }

    /// A line is searched as a whole, on the row that it starts on.
    pub fn searched_text(&self, index: usize) -> String {
        match &self.rows[index].content {
            Content::Text(range) if range.start == 0 => self.line(index).text.clone(),
            _ => String::new(),
        }
    }
}
