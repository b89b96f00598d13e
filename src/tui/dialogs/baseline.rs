//! Asks for the revision, the folder or the saved report to compare with.

use super::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::present::Line;
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::jobs::{Job, Outcome};
use crate::tui::layout::Size;
use crate::tui::text_field::TextField;

/// What an empty field stands for, unless something else has been compared with.
const LAST_COMMIT: &str = "HEAD";

const EXAMPLES: [[&str; 2]; 5] = [
    ["HEAD~3, v2.0", "a git revision"],
    ["@{yesterday}", "this branch as it was then"],
    ["main...", "where this branch left main"],
    ["../other", "another folder"],
    ["theirs.json", "what `whyconf show --json` printed"],
];

struct Asking {
    field: TextField,
    default: String,
    error: Option<String>,
    is_waiting: bool,
}

pub fn ask_for_baseline(data: &Data) -> Command {
    let last = data.against.as_ref().map(|against| against.name.as_str());
    Command::open(Asking {
        field: TextField::default(),
        default: last.unwrap_or(LAST_COMMIT).to_owned(),
        error: None,
        is_waiting: false,
    })
}

impl Dialog for Asking {
    fn popup(&self, room: Size) -> Option<Popup> {
        let hints = [Hint("Enter", "compare"), Hint("Esc", "cancel")];
        let mut popup = Popup::new("Compare the present settings and files with", &hints, room);
        popup.field(&self.field, &self.default);
        match &self.error {
            Some(error) => popup.paragraph(&[error_line(error)]),
            None => popup.paragraph(&EXAMPLES.map(|[example, meaning]| {
                Line::new().plain(format!("{example:<15}")).dim(meaning)
            })),
        }
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Cancel => return Reply::Close,
            _ if self.is_waiting => {}
            Input::Confirm => {
                self.is_waiting = true;
                let name = match self.field.text().trim() {
                    "" => &self.default,
                    typed => typed,
                };
                return Reply::Run(Job::Compare(name.to_owned()));
            }
            Input::Typed(typing) => {
                if self.field.take(typing) {
                    self.error = None;
                }
            }
            Input::Move(_) | Input::Cycle(_) => {}
        }
        Reply::Stay
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        self.is_waiting = false;
        let Outcome::Compared(against) = outcome else {
            return Reply::Stay;
        };
        match &against.sheet {
            Ok(_) => Reply::Finish(Command::ShowAgainst(against)),
            Err(error) => {
                self.error = Some(error.clone());
                Reply::Stay
            }
        }
    }

    fn waiting_for(&self) -> Option<&'static str> {
        self.is_waiting.then_some("Comparing…")
    }
}
