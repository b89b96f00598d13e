//! The edits that can be taken back, the newest first.

use super::Preview;
use crate::edit::{HistoryEntry, Request, Which};
use crate::model::Home;
use crate::present::{Line, Tone};
use crate::tui::dialogs::choices::Choices;
use crate::tui::dialogs::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::tui::jobs::{Job, Outcome, PastEdit};
use crate::tui::layout::Size;

const MAX_ROWS: usize = 12;
const AGE_WIDTH: usize = 16;

pub struct History {
    home: Home,
    /// `None` until they have been read.
    edits: Option<Choices<HistoryEntry>>,
    error: Option<String>,
}

impl History {
    pub fn new(home: Home) -> Self {
        Self {
            home,
            edits: None,
            error: None,
        }
    }

    /// The files of the selected edit, and why it cannot be taken back, if so.
    fn about(&self, entry: &HistoryEntry) -> Vec<Line> {
        let files = entry.files.iter().map(|file| self.home.shorten(file));
        let mut lines: Vec<Line> = files.map(|file| Line::new().dim(file)).collect();
        if let Some(why) = self.error.as_ref().or(entry.blocked.as_ref()) {
            lines.push(error_line(why));
        }
        lines
    }
}

fn choices(edits: Vec<PastEdit>) -> Choices<HistoryEntry> {
    let mut choices = Choices::new();
    for PastEdit { entry, age } in edits {
        let age = Line::new().dim(age).padded(AGE_WIDTH);
        let mut hint = age.plain(entry.target);
        if entry.blocked.is_some() {
            hint = hint.add(Tone::Error, " ✗");
        }
        choices.add(entry.summary.clone(), hint, entry);
    }
    choices
}

impl Dialog for History {
    fn opened(&mut self) -> Reply {
        Reply::Run(Job::ListEdits)
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        match outcome {
            Outcome::Listed(Ok(edits)) => self.edits = Some(choices(edits)),
            Outcome::Listed(Err(refusal)) => return Reply::Refused(refusal.to_string()),
            _ => {}
        }
        Reply::Stay
    }

    fn popup(&self, room: Size) -> Option<Popup> {
        let edits = self.edits.as_ref()?;
        let title = "Edits that can be undone";
        if edits.is_empty() {
            let mut popup = Popup::new(title, &[Hint("Esc", "close")], room);
            popup.paragraph(&[Line::new().plain("There are none.")]);
            return Some(popup);
        }
        let hints = [Hint("Enter", "preview its undo"), Hint("Esc", "close")];
        let mut popup = Popup::new(title, &hints, room);
        let about = edits.selected().map(|entry| self.about(entry));
        let about = about.unwrap_or_default();
        let rows = room.height.saturating_sub(about.len() + 3);
        edits.add_to(&mut popup, rows.min(MAX_ROWS));
        popup.paragraph(&about);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        self.error = None;
        match (input, &mut self.edits) {
            (Input::Cancel, _) => Reply::Close,
            (_, None) => Reply::Stay,
            (Input::Confirm, Some(edits)) => match edits.selected() {
                Some(entry) => {
                    let request = Request::Undo(Which::Numbered(entry.number));
                    Reply::Open(Box::new(Preview::of(request)))
                }
                None => Reply::Stay,
            },
            (_, Some(edits)) => {
                edits.navigate(input);
                Reply::Stay
            }
        }
    }

    fn refused(&mut self, why: String) {
        self.error = Some(why);
    }

    /// The user may want to take back more than one.
    fn saved(&mut self) -> Reply {
        self.edits = None;
        Reply::Run(Job::ListEdits)
    }

    fn waiting_for(&self) -> Option<&'static str> {
        self.edits.is_none().then_some("Reading…")
    }
}
