//! The rendered prompt, each line marked with its source.

use std::ops::Range;

use super::Screen;
use crate::model::{PartKind, TracedLine, traced_lines};
use crate::present::prompt::{Outline, name, remarks};
use crate::present::{self, Line, Tone, printable, wrap_points};
use crate::tui::data::{Data, Subject};

struct Row {
    line: usize,
    /// The stretch of the line on this row; `None` for the row that says what was cut.
    range: Option<Range<usize>>,
    /// The row above belongs to another source.
    starts_source: bool,
}

pub struct Prompt {
    pub wraps: bool,
    pub scroll: usize,
    lines: Vec<TracedLine>,
    rows: Vec<Row>,
    outline: Outline,
    gutter: usize,
}

impl Prompt {
    pub fn new() -> Self {
        Self {
            wraps: true,
            scroll: 0,
            lines: Vec::new(),
            rows: Vec::new(),
            outline: Outline::of(&Default::default()),
            gutter: 0,
        }
    }

    fn line(&self, index: usize) -> &TracedLine {
        &self.lines[self.rows[index].line]
    }
}

impl Screen for Prompt {
    fn rebuild(&mut self, data: &Data, _: &str, width: usize) {
        self.rows.clear();
        let Some(prompt) = &data.report.prompt else {
            return;
        };
        (self.lines, self.outline, self.gutter) = (
            traced_lines(&prompt.parts),
            Outline::of(prompt),
            (width / 4).min(28),
        );
        let columns = if self.wraps {
            width.saturating_sub(self.gutter + 3).max(8)
        } else {
            usize::MAX - 1
        };
        let mut previous = None;
        for index in 0..self.lines.len() {
            let line = &mut self.lines[index];
            line.text = printable(line.text.trim_end_matches('\r')).into_owned();
            let part = line.part;
            for range in wrap_points(&line.text, columns, 0) {
                let source = Some(self.outline.source_of[part])
                    .filter(|_| !line.text.is_empty())
                    .or(previous);
                self.rows.push(Row {
                    line: index,
                    range: Some(range),
                    starts_source: std::mem::replace(&mut previous, source) != source,
                });
            }
            let next = self
                .lines
                .get(index + 1)
                .map(|next| &prompt.parts[next.part]);
            if prompt.parts[part].cut.is_some()
                && next.is_none_or(|next| {
                    next.cut != prompt.parts[part].cut || next.file != prompt.parts[part].file
                })
            {
                self.rows.push(Row {
                    line: index,
                    range: None,
                    starts_source: false,
                });
            }
        }
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, _: usize) -> Line {
        let (row, line) = (&self.rows[index], self.line(index));
        let Some(part) = data
            .report
            .prompt
            .as_ref()
            .map(|prompt| &prompt.parts[line.part])
        else {
            return Line::new();
        };
        let tone = self.outline.sources[self.outline.source_of[line.part]].tone;
        let label = if row.starts_source {
            Line::of(tone, name(&data.report, part)).clipped_left(self.gutter)
        } else {
            Line::new()
        };
        let gutter = label.clone().indented(self.gutter - label.width()).add(
            tone,
            if part.kind == PartKind::User {
                " ┃ "
            } else {
                " │ "
            },
        );
        gutter.then(match &row.range {
            Some(range) => {
                let text = Line::of(
                    if part.kind == PartKind::Placeholder {
                        Tone::Dim
                    } else {
                        Tone::Plain
                    },
                    &line.text[range.clone()],
                );
                text.scrolled(if self.wraps { 0 } else { self.scroll })
            }
            None => Line::of(
                Tone::Warning,
                format!("✂ {}", part.cut.as_deref().unwrap_or_default()),
            ),
        })
    }

    fn subject(&self, data: &Data, index: usize) -> Subject {
        let line = self.line(index);
        data.report
            .prompt
            .as_ref()
            .and_then(|prompt| prompt.parts[line.part].file.clone())
            .map(|file| Subject::Line(file, line.line))
            .unwrap_or_default()
    }

    fn detail(
        &self,
        data: &Data,
        index: usize,
        (width, height): (usize, usize),
    ) -> (Line, Vec<Line>) {
        let (report, line) = (&data.report, self.line(index));
        let Some(prompt) = &report.prompt else {
            return Default::default();
        };
        let (part, current) = (&prompt.parts[line.part], self.outline.source_of[line.part]);
        let mut lines: Vec<_> = remarks(prompt)
            .into_iter()
            .take(prompt.error.iter().count())
            .collect();
        let first = current
            .saturating_sub(height / 2)
            .min(self.outline.sources.len().saturating_sub(height));
        for source in (first..self.outline.sources.len()).take(height) {
            let mark =
                Line::of(Tone::Accent, if source == current { "▸ " } else { "  " }).clipping();
            lines.push(
                mark.then(
                    self.outline
                        .row(report, prompt, source, width.saturating_sub(2)),
                ),
            );
        }
        let origin = part.file.as_ref().map_or_else(
            || part.label.clone(),
            |file| present::location(report, file, line.line),
        );
        lines.extend([
            Line::new(),
            Line::new()
                .dim("This line: ")
                .plain(origin)
                .dim(format!(" ({})", part.kind.word())),
            Line::new(),
        ]);
        lines.extend(
            remarks(prompt)
                .into_iter()
                .skip(prompt.error.iter().count()),
        );
        (
            Line::of(Tone::Strong, "Sources").dim(format!(" · {}", self.outline.total())),
            lines,
        )
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let prompt = data.report.prompt.as_ref()?;
        Some(if prompt.error.is_some() {
            "as far as it can be rendered".to_owned()
        } else {
            present::count(self.lines.len(), "line")
        })
    }

    fn advice(&self, data: &Data) -> String {
        match data.info.has_prompt {
            true => "The prompt is empty. Press 6 for any problems.".into(),
            false => format!(
                "{} is not an agent, so it has no prompt. Press 1 for what it compiles to, or t for another target.",
                data.info.title
            ),
        }
    }

    fn is_stop(&self, index: usize) -> bool {
        self.rows[index].starts_source
    }

    /// A line is searched as a whole, on the row that it starts on.
    fn searched_text(&self, _: &Data, index: usize) -> String {
        if self.rows[index]
            .range
            .as_ref()
            .is_some_and(|range| range.start == 0)
        {
            self.line(index).text.clone()
        } else {
            String::new()
        }
    }
}
