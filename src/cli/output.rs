//! Standard output: styled lines, tables, JSON and exact text.

use std::io::{self, BufWriter, StdoutLock, Write};

use ratatui::backend::IntoCrossterm;
use serde::Serialize;

use crate::present::{Line, Theme, Tone, printable};

pub struct Output {
    writer: BufWriter<StdoutLock<'static>>,
    /// `None` for no styling at all.
    theme: Option<Theme>,
    /// The terminal's width; `None` in a pipe.
    pub columns: Option<usize>,
}

/// Also escapes DEL and the C1 controls, which JSON allows and terminals act on.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if !fragment.bytes().any(|byte| matches!(byte, 0x7f | 0xc2)) {
            return writer.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|c| {
            if c.is_control() {
                write!(writer, "\\u{:04x}", u32::from(c))
            } else {
                write!(writer, "{c}")
            }
        })
    }
}

impl Output {
    pub fn new(theme: Option<Theme>, is_terminal: bool) -> Self {
        let columns = is_terminal.then(|| {
            crossterm::terminal::window_size()
                .ok()
                .map(|size| usize::from(size.columns))
                .filter(|&columns| columns > 0)
                .unwrap_or(100)
        });
        Self {
            writer: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            theme,
            columns,
        }
    }

    fn row(&mut self, line: &Line) -> io::Result<()> {
        let visible = line
            .spans
            .iter()
            .rposition(|span| !span.text.trim_end().is_empty())
            .map_or(0, |last| last + 1);
        for (index, span) in line.spans[..visible].iter().enumerate() {
            let text = if index + 1 == visible {
                span.text.trim_end()
            } else {
                &span.text
            };
            match self.theme.as_ref().filter(|_| span.tone != Tone::Plain) {
                Some(theme) => {
                    let style: crossterm::style::ContentStyle =
                        theme.style(span.tone).into_crossterm();
                    write!(self.writer, "{}", style.apply(text))?;
                }
                None => self.writer.write_all(text.as_bytes())?,
            }
        }
        self.blank()
    }

    /// Wrapped in a terminal, whole in a pipe.
    pub fn line(&mut self, line: &Line) -> io::Result<()> {
        match self.columns {
            Some(columns) => line
                .clone()
                .wrapped(columns)
                .iter()
                .try_for_each(|row| self.row(row)),
            None => self.row(line),
        }
    }

    pub fn lines(&mut self, lines: &[Line]) -> io::Result<()> {
        lines.iter().try_for_each(|line| self.line(line))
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
        let widths = rows
            .clone()
            .take(500)
            .fold([0; N], |widths: [usize; N], row| {
                std::array::from_fn(|column| {
                    widths[column].max(
                        Some(row[column].width())
                            .filter(|&width| width <= widest)
                            .unwrap_or(0),
                    )
                })
            });
        for row in rows {
            let cells = row
                .into_iter()
                .zip(widths)
                .map(|(cell, width)| cell.padded(width).plain("  "));
            self.row(&cells.fold(Line::new(), Line::then))?;
        }
        Ok(())
    }

    /// Byte for byte into a pipe. A terminal gets control characters as visible ones.
    pub fn exact(&mut self, text: &str) -> io::Result<()> {
        if self.columns.is_none() {
            return self.writer.write_all(text.as_bytes());
        }
        text.lines()
            .try_for_each(|line| writeln!(self.writer, "{}", printable(line)))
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
