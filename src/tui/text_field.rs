//! One line of text that the user types.

use crossterm::event::{Event, KeyEvent};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use crate::present::{Line, Tone, printable, width_of};

/// Input that a text field may be able to use.
#[derive(Clone, Copy)]
pub enum Typing<'a> {
    Key(KeyEvent),
    Paste(&'a str),
}

#[derive(Default)]
pub struct TextField {
    input: Input,
    /// The whole text is selected, so the first character typed replaces it.
    is_selected: bool,
}

/// The part of a text field that is in sight.
pub struct FieldLine {
    pub line: Line,
    pub cursor_column: usize,
}

impl TextField {
    /// A field whose text is there to be changed.
    pub fn holding(text: String) -> Self {
        Self {
            input: Input::new(text),
            is_selected: false,
        }
    }

    /// A field whose text is there to be replaced.
    pub fn selected(text: String) -> Self {
        Self {
            is_selected: !text.is_empty(),
            input: Input::new(text),
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    /// Returns whether the text has changed.
    pub fn take(&mut self, typing: Typing) -> bool {
        let before = self.text().to_owned();
        match typing {
            Typing::Key(key) => {
                if let Some(request) = to_input_request(&Event::Key(key)) {
                    self.handle(request);
                }
            }
            Typing::Paste(text) => {
                for pasted in text.trim_end_matches(['\r', '\n']).chars() {
                    let typed = if pasted.is_control() { ' ' } else { pasted };
                    self.handle(InputRequest::InsertChar(typed));
                }
            }
        }
        self.text() != before
    }

    fn handle(&mut self, request: InputRequest) {
        if self.is_selected && matches!(request, InputRequest::InsertChar(_)) {
            self.input.reset();
        }
        self.is_selected = false;
        self.input.handle(request);
    }

    /// The text, scrolled so that the cursor is within `columns`.
    pub fn line(&self, columns: usize) -> FieldLine {
        let before_cursor: String = self.text().chars().take(self.input.cursor()).collect();
        let cursor = width_of(&printable(&before_cursor));
        // One column is for the cursor, and one for the ellipsis of a text that goes on.
        let scroll = (cursor + 2).saturating_sub(columns);
        let tone = if self.is_selected {
            Tone::Selection
        } else {
            Tone::Strong
        };
        let mut line = Line::of(tone, self.text());
        if scroll > 0 {
            line = Line::new().dim("…").then(line.scrolled(scroll + 1));
        }
        FieldLine {
            line: line.clipped(columns),
            cursor_column: cursor.saturating_sub(scroll),
        }
    }
}
