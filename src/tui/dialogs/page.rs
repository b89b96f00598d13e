//! Text in a dialog that may be too long for it, and so scrolls.

use super::{Input, Popup, Reply};
use crate::present::Line;
use crate::tui::keys::{self, Action};
use crate::tui::layout::Size;
use crate::tui::text_field::Typing;

#[derive(Default)]
pub struct Page {
    lines: Vec<Line>,
    room: Size,
    /// The lines, wrapped to the room's width.
    rows: Vec<Line>,
    /// The first row in sight.
    top: usize,
}

impl Page {
    pub fn new(lines: Vec<Line>) -> Self {
        Self {
            lines,
            ..Self::default()
        }
    }

    pub fn fit(&mut self, room: Size) {
        if room.width != self.room.width {
            let lines = self.lines.iter().cloned();
            self.rows = lines.flat_map(|line| line.wrapped(room.width)).collect();
        }
        self.room = room;
        self.scroll(0);
    }

    pub fn scroll(&mut self, rows: isize) {
        let last_page = self.rows.len().saturating_sub(self.room.height);
        self.top = self.top.saturating_add_signed(rows).min(last_page);
    }

    /// Scrolls or closes, as a dialog that only shows text does. The keys of the screens work too.
    pub fn input(&mut self, input: Input) -> Reply {
        let action = match input {
            Input::Confirm | Input::Cancel => return Reply::Close,
            Input::Typed(Typing::Key(key)) => keys::general_action(key.into()),
            _ => None,
        };
        if matches!(action, Some(Action::Quit | Action::Help)) {
            return Reply::Close;
        }
        self.scroll(input.rows_moved().unwrap_or(0));
        Reply::Stay
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds the rows that are in sight.
    pub fn add_to(&self, popup: &mut Popup) {
        let in_sight = self.rows.iter().skip(self.top).take(self.room.height);
        popup.lines.extend(in_sight.cloned());
        popup.has_more = self.rows.len() > self.top + self.room.height;
    }
}
