//! Asks which file a ready-made edit is to go to.

use super::places::Places;
use super::preview;
use crate::model::{Change, Fix, Report};
use crate::present::Line;
use crate::tui::command::Command;
use crate::tui::dialogs::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::tui::jobs::Outcome;
use crate::tui::keys::Direction;
use crate::tui::layout::Size;

pub struct Placement {
    title: String,
    about: Vec<Line>,
    fix: Fix,
    places: Places,
    refusal: Option<String>,
    after_saving: Option<Command>,
}

impl Placement {
    /// The changes of `fix` should go to the global file.
    pub fn new(report: &Report, title: impl Into<String>, about: Vec<Line>, fix: Fix) -> Self {
        let key = fix.changes.first().and_then(Change::key);
        let key = key.cloned().unwrap_or_default();
        let places = match fix.changes.as_slice() {
            [Change::Set { .. }] => Places::for_setting(report, key),
            [Change::Move { at, .. }] => {
                let mut places = Places::new(report, key);
                places.leave_out(&at.layer);
                places
            }
            _ => Places::new(report, key),
        };
        Self {
            title: title.into(),
            about,
            fix,
            places,
            refusal: None,
            after_saving: None,
        }
    }

    /// Has `command` carried out once the edit is saved.
    pub fn then(mut self, command: Command) -> Self {
        self.after_saving = Some(command);
        self
    }
}

impl Dialog for Placement {
    fn opened(&mut self) -> Reply {
        self.places.judge(self.fix.changes.clone())
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        match outcome {
            Outcome::Judged(judgements) => self.places.receive(judgements),
            _ => Reply::Stay,
        }
    }

    fn popup(&self, room: Size) -> Option<Popup> {
        let hints = [
            Hint("Tab", "file"),
            Hint("Enter", "preview"),
            Hint("Esc", "cancel"),
        ];
        let mut popup = Popup::new(&self.title, &hints, room);
        popup.paragraph(&self.about);
        popup.paragraph(&self.places.lines(room.width));
        if let Some(refusal) = &self.refusal {
            popup.paragraph(&[error_line(refusal)]);
        }
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        self.refusal = None;
        match input {
            Input::Confirm => return preview(self.places.direct(self.fix.clone())),
            Input::Cancel => return Reply::Close,
            Input::Cycle(direction) => self.places.step(direction),
            _ => {
                if let Some(rows) = input.rows_moved() {
                    self.places.step(Direction::of(rows));
                }
            }
        }
        Reply::Stay
    }

    fn refused(&mut self, why: String) {
        self.refusal = Some(why);
    }

    fn saved(&mut self) -> Reply {
        self.after_saving.take().map_or(Reply::Close, Reply::Finish)
    }
}
