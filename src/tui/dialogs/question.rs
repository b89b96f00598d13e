//! Asks whether the agent may do something, and shows the verdict.

use super::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::model::Question;
use crate::present::Line;
use crate::targets::{self, Info};
use crate::tui::command::Command;
use crate::tui::jobs::{Job, Outcome};
use crate::tui::layout::Size;
use crate::tui::text_field::TextField;

struct Asking {
    title: String,
    field: TextField,
    /// The verdict, or what is wrong with the question.
    answer: Vec<Line>,
}

pub fn ask(info: &Info) -> Command {
    if !info.has_permissions {
        let infos = targets::ALL.iter().map(|target| target.info());
        let with_rules = infos.filter(|other| other.has_permissions);
        let names: Vec<_> = with_rules.map(|other| other.id).collect();
        return Command::say(format!(
            "whyconf models no permission rules for {}, only for {}.",
            info.id,
            names.join(", ")
        ));
    }
    Command::open(Asking {
        title: format!("May {} do this?", info.title),
        field: TextField::default(),
        answer: Vec::new(),
    })
}

impl Dialog for Asking {
    fn popup(&self, room: Size) -> Option<Popup> {
        let hints = [
            Hint("Enter", "ask"),
            Hint("Ctrl-U", "clear"),
            Hint("Esc", "close"),
        ];
        let mut popup = Popup::new(&self.title, &hints, room);
        let advice = format!("Type {}, such as: run Bash git push", Question::FORMS);
        popup.paragraph(&[Line::new().dim(advice)]);
        popup.gap();
        popup.field(&self.field, "");
        popup.paragraph(&self.answer);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Confirm => match Question::parse(self.field.text()) {
                Some(question) => return Reply::Run(Job::Ask(question)),
                None => {
                    self.answer = vec![error_line(format!("A question is {}.", Question::FORMS))]
                }
            },
            Input::Cancel => return Reply::Close,
            Input::Typed(typing) => {
                if self.field.take(typing) {
                    self.answer.clear();
                }
            }
            Input::Move(_) | Input::Cycle(_) => {}
        }
        Reply::Stay
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        if let Outcome::Answered(answer) = outcome {
            self.answer = answer.unwrap_or_else(|error| vec![error_line(error.to_string())]);
        }
        Reply::Stay
    }
}
