//! Popups. Each takes all input while it is on top, and answers it with a [`Reply`].

mod baseline;
mod choices;
pub mod edit;
mod help;
mod menu;
mod notice;
mod page;
mod palette;
mod question;
mod recording;
mod secret;

use crossterm::event::{KeyCode, KeyEvent};

pub use baseline::ask_for_baseline;
pub use help::Help;
pub use menu::{Menu, choose_copy, choose_target};
pub use notice::Notice;
pub use palette::palette;
pub use question::ask;
pub use recording::choose_recording;
pub use secret::reveal;

use super::command::{Command, Draft};
use super::jobs::{Job, Outcome};
use super::keys::{self, Action, Direction};
use super::layout::Size;
use super::text_field::{TextField, Typing};
use crate::present::{Line, Tone};

const ROWS_PER_PAGE: isize = 10;

/// A reload may replace the app's report at any time, so a dialog keeps hold of what it shows.
pub trait Dialog: Send {
    /// What to draw in `room`. It is `None` while there is nothing to show yet.
    fn popup(&self, room: Size) -> Option<Popup>;

    fn input(&mut self, input: Input) -> Reply;

    /// What to do first, such as running a job.
    fn opened(&mut self) -> Reply {
        Reply::Stay
    }

    /// Takes the outcome of a job that this dialog asked for.
    fn receive(&mut self, _outcome: Outcome) -> Reply {
        Reply::Stay
    }

    /// Learns why the edit that this dialog proposed cannot be made.
    fn refused(&mut self, _why: String) {}

    /// Learns that the edit which this dialog proposed has been saved.
    fn saved(&mut self) -> Reply {
        Reply::Close
    }

    /// Takes the text that comes back from a [`Reply::EditText`], or why none does.
    fn text_edited(&mut self, _result: Result<String, String>) -> Reply {
        Reply::Stay
    }

    /// Is told the room for its text before each frame.
    fn fit(&mut self, _room: Size) {}

    /// What the footer says while the dialog waits for a job.
    fn waiting_for(&self) -> Option<&'static str> {
        None
    }

    /// Whether Enter would now write to a file.
    fn saves_on_enter(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Confirm,
    Cancel,
    /// Up or down by this many rows.
    Move(isize),
    /// Tab or Shift-Tab.
    Cycle(Direction),
    /// Any other key, or a paste.
    Typed(Typing<'a>),
}

impl Input<'_> {
    /// How far this moves in a dialog that has no text field, where the screens' keys work too.
    pub fn rows_moved(self) -> Option<isize> {
        match self {
            Self::Move(rows) => Some(rows),
            Self::Cycle(direction) => Some(direction.times(1)),
            Self::Typed(Typing::Key(key)) => match keys::general_action(key.into())? {
                Action::Move(direction) => Some(direction.times(1)),
                Action::Page(direction) => Some(direction.times(ROWS_PER_PAGE.unsigned_abs())),
                _ => None,
            },
            _ => None,
        }
    }
}

impl From<KeyEvent> for Input<'_> {
    fn from(key: KeyEvent) -> Self {
        match key.code {
            KeyCode::Enter => Self::Confirm,
            KeyCode::Esc => Self::Cancel,
            KeyCode::Up => Self::Move(-1),
            KeyCode::Down => Self::Move(1),
            KeyCode::PageUp => Self::Move(-ROWS_PER_PAGE),
            KeyCode::PageDown => Self::Move(ROWS_PER_PAGE),
            KeyCode::Tab => Self::Cycle(Direction::Forward),
            KeyCode::BackTab => Self::Cycle(Direction::Backward),
            _ => Self::Typed(Typing::Key(key)),
        }
    }
}

pub enum Reply {
    Stay,
    /// Runs a job, whose outcome comes back to [`Dialog::receive`].
    Run(Job),
    /// Opens another dialog on top of this one.
    Open(Box<dyn Dialog>),
    /// Closes this dialog, which uncovers the one below.
    Close,
    /// Closes this dialog, and tells the one below why its edit cannot be made.
    Refused(String),
    /// Closes this dialog, shows the message, reloads, and tells the one below about the save.
    Saved(Line),
    /// Has the user edit a text in their own editor.
    EditText(Draft),
    /// Closes all dialogs, and then carries out the command.
    Finish(Command),
}

/// A key and what it does, for the bottom edge of a popup.
#[derive(Clone, Copy)]
pub struct Hint(pub &'static str, pub &'static str);

/// The content of a dialog, ready to be drawn.
pub struct Popup {
    pub title: String,
    pub hints: Vec<Hint>,
    /// None of them is wider than the room.
    pub lines: Vec<Line>,
    /// There are further lines to scroll to.
    pub has_more: bool,
    pub cursor: Option<Cursor>,
    width: usize,
}

/// Where the text cursor is among a popup's lines.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub line: usize,
    pub column: usize,
}

impl Popup {
    pub fn new(title: impl Into<String>, hints: &[Hint], room: Size) -> Self {
        Self {
            title: title.into(),
            hints: hints.to_vec(),
            lines: Vec::new(),
            has_more: false,
            cursor: None,
            width: room.width,
        }
    }

    /// Adds the lines, wrapped, with a blank line between them and what is above.
    pub fn paragraph(&mut self, lines: &[Line]) {
        if !lines.is_empty() {
            self.gap();
        }
        for line in lines {
            self.lines.extend(line.clone().wrapped(self.width));
        }
    }

    /// Adds a blank line, unless this is the top.
    pub fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(Line::new());
        }
    }

    /// Adds a text field and puts the cursor in it. While it is empty, it shows `placeholder`.
    pub fn field(&mut self, field: &TextField, placeholder: &str) {
        let prompt = Line::of(Tone::Accent, "› ");
        let shown = field.line(self.width.saturating_sub(prompt.width()));
        self.cursor = Some(Cursor {
            line: self.lines.len(),
            column: prompt.width() + shown.cursor_column,
        });
        self.lines.push(if field.text().is_empty() {
            prompt.dim(placeholder)
        } else {
            prompt.then(shown.line)
        });
    }
}

/// A message about what is wrong.
fn error_line(message: impl AsRef<str>) -> Line {
    Line::of(Tone::Error, "✗ ").hang().plain(message)
}
