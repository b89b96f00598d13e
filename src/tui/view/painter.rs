//! Puts lines and boxes into a buffer, in the theme's styles.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use crate::present::{Line, Theme, Tone};
use crate::tui::layout::cells;

pub struct Painter<'a> {
    buffer: &'a mut Buffer,
    theme: &'a Theme,
    /// Where the text cursor is to be shown.
    pub cursor: Option<Position>,
}

impl<'a> Painter<'a> {
    pub fn new(buffer: &'a mut Buffer, theme: &'a Theme) -> Self {
        Self {
            buffer,
            theme,
            cursor: None,
        }
    }

    /// Leaves only the theme's background.
    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme.base());
    }

    /// Dims what is there, to set off a popup.
    pub fn fade(&mut self, area: Rect) {
        self.buffer.set_style(area, self.theme.style(Tone::Dim));
    }

    /// Draws `line` in the first row of `area`, cut to its width.
    pub fn line(&mut self, area: Rect, line: Line) {
        if area.is_empty() {
            return;
        }
        let mut x = area.x;
        for span in line.clipped(area.width.into()).spans {
            let room = usize::from(area.right().saturating_sub(x));
            let style = self.theme.style(span.tone);
            (x, _) = self.buffer.set_stringn(x, area.y, span.text, room, style);
        }
    }

    /// Draws as many of the lines as fit.
    pub fn lines(&mut self, area: Rect, lines: impl IntoIterator<Item = Line>) {
        for (row, line) in area.rows().zip(lines) {
            self.line(row, line);
        }
    }

    /// Gives what is there the look of the selection.
    pub fn select(&mut self, area: Rect) {
        let selection = self.theme.style(Tone::Selection);
        // Reversing coloured text would give a patchwork of backgrounds, so the colours go first.
        if selection.add_modifier.contains(Modifier::REVERSED) {
            let ink = self.theme.base().fg.unwrap_or(Color::Reset);
            let plain = Style::new().fg(ink).remove_modifier(Modifier::DIM);
            self.buffer.set_style(area, plain);
        }
        self.buffer.set_style(area, selection);
    }

    /// Shows the text cursor at this column and line of `area`, if that is inside it.
    pub fn put_cursor(&mut self, area: Rect, column: usize, line: usize) {
        let x = area.x.saturating_add(cells(column));
        let y = area.y.saturating_add(cells(line));
        if area.contains(Position::new(x, y)) {
            self.cursor = Some(Position::new(x, y));
        }
    }

    /// Draws a box with `title` at the top left and `corner` at the bottom right.
    pub fn frame(&mut self, area: Rect, border: Tone, title: Line, corner: Line) {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.style(border))
            .render(area, self.buffer);
        let edges = area.inner(Margin::new(1, 0));
        let width = usize::from(edges.width);
        if !title.spans.is_empty() {
            let title = title.clipped(width.saturating_sub(2));
            self.label(edges, edges.x, edges.y, title.indented(1).plain(" "));
        }
        let corner = corner.clipped(width);
        let x = edges.right().saturating_sub(cells(corner.width()));
        self.label(edges, x, edges.bottom().saturating_sub(1), corner);
    }

    /// Replaces a stretch of a border by `line`, without leaving `edges`.
    fn label(&mut self, edges: Rect, x: u16, y: u16, line: Line) {
        let area = Rect::new(x, y, cells(line.width()), 1).intersection(edges);
        self.clear(area);
        self.line(area, line);
    }
}
