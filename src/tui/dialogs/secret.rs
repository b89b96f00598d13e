//! One secret in the clear, for as long as the dialog is open.

use super::page::Page;
use super::{Dialog, Hint, Input, Popup, Reply};
use crate::model::Node;
use crate::present::{Line, Tone};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::jobs::{Job, Outcome};
use crate::tui::keys::letter;
use crate::tui::layout::Size;
use crate::tui::subject::Subject;
use crate::tui::text_field::Typing;

struct Secret {
    subject: Subject,
    /// `None` while it is being read.
    text: Option<String>,
    page: Page,
}

/// Shows the value of one field or item if some of it is masked, or what is withheld of one file.
pub fn reveal(data: &Data, subject: Subject) -> Command {
    let value = subject.value(&data.report);
    let is_masked = value.is_some_and(Node::is_masked);
    let is_withheld = subject
        .file()
        .is_some_and(|file| data.report.is_outside(file));
    if !is_masked && !is_withheld {
        return Command::say("Nothing is masked in this row.");
    }
    Command::open(Secret {
        subject,
        text: None,
        page: Page::default(),
    })
}

impl Dialog for Secret {
    fn opened(&mut self) -> Reply {
        Reply::Run(Job::Reveal(self.subject.clone()))
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        let Outcome::Revealed(Some(text)) = outcome else {
            return Reply::Finish(Command::say("That value is no longer there."));
        };
        self.page = Page::new(
            text.lines()
                .map(|line| Line::of(Tone::Strong, line))
                .collect(),
        );
        self.text = Some(text);
        Reply::Stay
    }

    fn popup(&self, room: Size) -> Option<Popup> {
        self.text.as_ref()?;
        let mut popup = Popup::new("Secret", &[Hint("y", "copy"), Hint("Esc", "hide")], room);
        self.page.add_to(&mut popup);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        if let Input::Typed(Typing::Key(key)) = input {
            if letter('r') == key.into() {
                return Reply::Close;
            }
            if letter('y') == key.into()
                && let Some(text) = self.text.take()
            {
                return Reply::Finish(Command::Copy(text));
            }
        }
        self.page.input(input)
    }

    fn fit(&mut self, room: Size) {
        self.page.fit(room);
    }

    fn waiting_for(&self) -> Option<&'static str> {
        self.text.is_none().then_some("Reading…")
    }
}
