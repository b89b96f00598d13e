//! Standard output: styled lines, tables, JSON and exact text.

use std::io::{self, BufWriter, StdoutLock, Write};

use ratatui::backend::IntoCrossterm;
use serde::Serialize;

use crate::formats::invisible;
use crate::present::{Line, Span, Theme, Tone, acts_on_terminal, printable, width_of};

const COLUMN_GAP: usize = 2;

pub struct Output {
    writer: BufWriter<StdoutLock<'static>>,
    /// `None` for no styling at all.
    theme: Option<Theme>,
    /// The terminal's width; `None` in a pipe.
    pub columns: Option<usize>,
}

/// Also escapes what JSON allows but a terminal would act on or hide. A program that parses the JSON gets the same text.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        const DELETE: u8 = 0x7f;
        if fragment.bytes().all(|byte| byte < DELETE) {
            return writer.write_all(fragment.as_bytes());
        }
        let mut hidden = invisible::find(fragment).into_iter().peekable();
        let mut written = 0;
        for (at, c) in fragment.char_indices() {
            hidden.next_if(|stretch| stretch.range.end <= at);
            let is_hidden = hidden
                .peek()
                .is_some_and(|stretch| stretch.range.contains(&at));
            if is_hidden || acts_on_terminal(c) {
                writer.write_all(&fragment.as_bytes()[written..at])?;
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(writer, "\\u{unit:04x}")?;
                }
                written = at + c.len_utf8();
            }
        }
        writer.write_all(&fragment.as_bytes()[written..])
    }
}

fn terminal_width() -> usize {
    match crossterm::terminal::window_size() {
        Ok(size) if size.columns > 0 => usize::from(size.columns),
        // Some terminals do not tell.
        _ => 100,
    }
}

impl Output {
    pub fn new(theme: Option<Theme>, is_terminal: bool) -> Self {
        let columns = is_terminal.then(terminal_width);
        Self {
            writer: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            theme,
            columns,
        }
    }

    /// One row, never wrapped, and without the spaces at its end.
    pub fn row(&mut self, line: &Line) -> io::Result<()> {
        self.without_end_spaces(line)?;
        self.blank()
    }

    /// Prints `line` up to its last visible character, and gives the columns that are left out.
    fn without_end_spaces(&mut self, line: &Line) -> io::Result<usize> {
        let Some(last) = line.spans.iter().rposition(is_visible) else {
            return Ok(line.width());
        };
        for span in &line.spans[..last] {
            self.styled(span.tone, &span.text)?;
        }
        let span = &line.spans[last];
        let visible = span.text.trim_end();
        self.styled(span.tone, visible)?;

        let mut left_out = width_of(&span.text[visible.len()..]);
        for span in &line.spans[last + 1..] {
            left_out += width_of(&span.text);
        }
        Ok(left_out)
    }

    fn spaces(&mut self, count: usize) -> io::Result<()> {
        for _ in 0..count {
            self.writer.write_all(b" ")?;
        }
        Ok(())
    }

    fn styled(&mut self, tone: Tone, text: &str) -> io::Result<()> {
        match &self.theme {
            Some(theme) if tone != Tone::Plain => {
                let style: crossterm::style::ContentStyle = theme.style(tone).into_crossterm();
                write!(self.writer, "{}", style.apply(text))
            }
            _ => self.writer.write_all(text.as_bytes()),
        }
    }

    /// Wrapped in a terminal, whole in a pipe.
    pub fn line(&mut self, line: &Line) -> io::Result<()> {
        let Some(columns) = self.columns else {
            return self.row(line);
        };
        for row in line.clone().wrapped(columns) {
            self.row(&row)?;
        }
        Ok(())
    }

    pub fn lines(&mut self, lines: &[Line]) -> io::Result<()> {
        for line in lines {
            self.line(line)?;
        }
        Ok(())
    }

    /// Lines for a person, after output that a script may be reading. They go to standard error.
    pub fn remark(&mut self, lines: &[Line]) -> io::Result<()> {
        self.flush()?;
        for line in lines {
            let _ = writeln!(io::stderr(), "{}", line.text());
        }
        Ok(())
    }

    pub fn blank(&mut self) -> io::Result<()> {
        self.writer.write_all(b"\n")
    }

    /// Aligned columns. A cell wider than `widest` pushes only its own row aside.
    pub fn table<const N: usize>(
        &mut self,
        rows: impl Iterator<Item = [Line; N]> + Clone,
        widest: usize,
    ) -> io::Result<()> {
        // The first rows settle the widths, so that a long table is made only once.
        let mut widths = [0; N];
        for row in rows.clone().take(500) {
            for (cell, column_width) in row.iter().zip(&mut widths) {
                let width = cell.width();
                if width <= widest {
                    *column_width = width.max(*column_width);
                }
            }
        }
        for row in rows {
            // The spaces between cells are held back, so that none ends the row.
            let mut spaces = 0;
            for (cell, width) in row.iter().zip(widths) {
                if cell.spans.iter().any(is_visible) {
                    self.spaces(std::mem::take(&mut spaces))?;
                }
                spaces += self.without_end_spaces(cell)?;
                spaces += width.saturating_sub(cell.width()) + COLUMN_GAP;
            }
            self.blank()?;
        }
        Ok(())
    }

    /// Byte for byte into a pipe. A terminal gets visible signs for control characters and invisible text.
    pub fn exact(&mut self, text: &str) -> io::Result<()> {
        if self.columns.is_none() {
            return self.writer.write_all(text.as_bytes());
        }
        for line in text.lines() {
            writeln!(self.writer, "{}", printable(line))?;
        }
        Ok(())
    }

    pub fn json(&mut self, data: &impl Serialize) -> io::Result<()> {
        data.serialize(&mut serde_json::Serializer::with_formatter(
            &mut self.writer,
            TerminalSafe,
        ))?;
        self.blank()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn is_visible(span: &Span) -> bool {
    !span.text.trim_end().is_empty()
}
