//! Asks whether the agent may do something, shows the verdict, and offers the rule that would
//! allow it.

use std::sync::Arc;

use super::edit::Placement;
use super::page::Page;
use super::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::model::{Change, Destination, Fix, Node, Origin, Question, Report, Suggestion};
use crate::present::{Line, Tone};
use crate::targets;
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::jobs::{Job, Outcome};
use crate::tui::layout::Size;
use crate::tui::text_field::TextField;

/// The lines above the answer: the advice and the field, with a gap after each.
const HEAD_HEIGHT: usize = 4;

struct Asking {
    title: String,
    report: Arc<Report>,
    field: TextField,
    /// The verdict, or what is wrong with the question.
    answer: Page,
    /// The rules that would turn the verdict into "allow".
    suggestions: Vec<Suggestion>,
    /// The text that the running job is about.
    asked: Option<String>,
}

pub fn ask(data: &Data) -> Command {
    let info = data.info;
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
        report: Arc::clone(&data.report),
        field: TextField::default(),
        answer: Page::default(),
        suggestions: Vec::new(),
        asked: None,
    })
}

impl Asking {
    fn show(&mut self, lines: Vec<Line>, suggestions: Vec<Suggestion>) {
        self.answer = Page::new(lines);
        self.suggestions = suggestions;
    }

    fn ask(&mut self) -> Reply {
        if self.asked.is_some() {
            return Reply::Stay;
        }
        match Question::parse(self.field.text()) {
            Some(question) => {
                self.asked = Some(self.field.text().to_owned());
                Reply::Run(Job::Ask(question))
            }
            None => {
                let message = format!("A question is {}.", Question::FORMS);
                self.show(vec![error_line(message)], Vec::new());
                Reply::Stay
            }
        }
    }

    fn add_suggested_rules(&self) -> Reply {
        let mut about = Vec::new();
        let mut changes = Vec::new();
        let mut summary = String::new();
        for Suggestion { key, element } in &self.suggestions {
            summary = format!("Add to {key}");
            about.push(Line::of(Tone::String, element));
            changes.push(Change::Add {
                to: Destination::Global,
                list: key.clone(),
                value: Node::new(element.as_str(), Origin::default()),
            });
        }
        let fix = Fix {
            summary: summary.clone(),
            changes,
            is_safe: false,
        };
        Reply::Open(Box::new(Placement::new(&self.report, summary, about, fix)))
    }
}

impl Dialog for Asking {
    fn popup(&self, room: Size) -> Option<Popup> {
        let enter = match self.suggestions.len() {
            0 => Hint("Enter", "ask"),
            1 => Hint("Enter", "add the rule"),
            _ => Hint("Enter", "add the rules"),
        };
        let hints = [enter, Hint("Ctrl-U", "clear"), Hint("Esc", "close")];
        let mut popup = Popup::new(&self.title, &hints, room);
        let advice = "For example: run Bash git push, read .env, or write src/main.rs";
        popup.paragraph(&[Line::new().dim(advice).clipping()]);
        popup.gap();
        popup.field(&self.field, "");
        if !self.answer.is_empty() {
            popup.gap();
            self.answer.add_to(&mut popup);
        }
        Some(popup)
    }

    fn fit(&mut self, room: Size) {
        let height = room.height.saturating_sub(HEAD_HEIGHT);
        self.answer.fit(Size { height, ..room });
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Confirm if self.suggestions.is_empty() => return self.ask(),
            Input::Confirm => return self.add_suggested_rules(),
            Input::Cancel => return Reply::Close,
            Input::Move(rows) => self.answer.scroll(rows),
            Input::Typed(typing) => {
                if self.field.take(typing) {
                    self.show(Vec::new(), Vec::new());
                }
            }
            Input::Cycle(_) => {}
        }
        Reply::Stay
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        // A verdict must never stand under another question than its own.
        if self.asked.take().as_deref() != Some(self.field.text()) {
            return Reply::Stay;
        }
        match outcome {
            Outcome::Answered(Ok(answered)) => self.show(answered.lines, answered.suggestions),
            Outcome::Answered(Err(error)) => {
                self.show(vec![error_line(error.to_string())], Vec::new());
            }
            _ => {}
        }
        Reply::Stay
    }

    /// Asks again, so that the user sees that the new rule works.
    fn saved(&mut self) -> Reply {
        self.show(Vec::new(), Vec::new());
        self.ask()
    }
}
