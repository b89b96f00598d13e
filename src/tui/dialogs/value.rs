//! Asks for a key's new value, in the way that fits its type.

use super::choices::Choices;
use super::{Dialog, Hint, Input, Popup, Preview, Reply, error_line};
use crate::edit::{Request, allowed_words, parse_value};
use crate::model::{KeyPath, Kind, MASK, Node, Report, Schema, Setting};
use crate::present::{Line, Tone, field, layer};
use crate::tui::command::Command;
use crate::tui::layout::Size;
use crate::tui::text_field::TextField;

const MAX_CHOICES_IN_SIGHT: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Edit,
    Try,
}

pub struct ValueEditor {
    key: KeyPath,
    purpose: Purpose,
    schema: &'static Schema,
    about: Vec<Line>,
    /// The values that the key takes, if they are few. Otherwise the value is typed in `field`.
    choices: Choices<&'static str>,
    field: TextField,
    /// What is wrong with the value.
    error: Option<String>,
}

impl ValueEditor {
    /// Starts on `proposed`, or else on the present value.
    pub fn new(report: &Report, key: KeyPath, purpose: Purpose, proposed: Option<&Node>) -> Self {
        let start = proposed.map_or_else(|| present_text(report, &key), Node::bare);
        let mut editor = Self {
            about: about(report, &key, purpose),
            choices: choices(report, &key),
            key,
            purpose,
            schema: report.schema,
            field: TextField::default(),
            error: None,
        };
        if editor.choices.is_empty() {
            editor.prepare_field(start);
        } else {
            editor.choices.start_on(&start);
        }
        editor
    }

    fn prepare_field(&mut self, start: String) {
        let setting = self.schema.setting(&self.key);
        let is_json = setting.is_some_and(is_written_as_json);
        if let Some(setting) = setting {
            let form = if is_json { ", as JSON" } else { "" };
            let takes = format!("Takes {}{form}", setting.expectation());
            self.about.push(Line::new().dim(takes));
        }
        if start.contains(MASK) {
            let warning = "The present value holds a secret and is not shown. \
                           What you type replaces all of it.";
            self.about.push(Line::of(Tone::Warning, warning));
        } else if is_json {
            self.field = TextField::holding(start);
        } else {
            self.field = TextField::selected(start);
        }
    }

    fn submit(&mut self) -> Reply {
        let text = match self.choices.selected() {
            Some(word) => word,
            None if self.choices.is_empty() => self.field.text(),
            None => return Reply::Stay,
        };
        if self.purpose == Purpose::Edit {
            let request = Request::set(self.key.clone(), text.to_owned());
            return Reply::Open(Box::new(Preview::of(request)));
        }
        match parse_value(self.schema, &self.key, text) {
            Ok(value) => Reply::Finish(Command::Try(self.key.clone(), value)),
            Err(refusal) => {
                self.error = Some(refusal.to_string());
                Reply::Stay
            }
        }
    }
}

fn is_written_as_json(setting: &Setting) -> bool {
    !setting.takes(Kind::String) && (setting.takes(Kind::List) || setting.takes(Kind::Table))
}

/// The value that the user's own file gives the key.
fn own_value<'r>(report: &'r Report, key: &KeyPath) -> Option<&'r Node> {
    report
        .layer(report.global_layer()?)
        .tree
        .as_ref()?
        .find(key)
}

fn present_text(report: &Report, key: &KeyPath) -> String {
    if let Some(own) = own_value(report, key) {
        return own.bare();
    }
    // What other layers add to a list or a table must not be copied into the user's file.
    match report.schema.setting(key) {
        Some(setting) if setting.merge.is_some_and(|rule| rule.joins_lists()) => "[]".to_owned(),
        Some(setting) if setting.kinds == [Kind::Table] => "{}".to_owned(),
        _ => report.value(key).map(Node::bare).unwrap_or_default(),
    }
}

fn choices(report: &Report, key: &KeyPath) -> Choices<&'static str> {
    let mut choices = Choices::new();
    let Some(setting) = report.schema.setting(key) else {
        return choices;
    };
    let default = setting.default.as_ref().or(setting.assumed.as_ref());
    let known_values = [
        (report.value(key), "effective"),
        (own_value(report, key), "in your file"),
        (default, "default"),
    ];
    for word in allowed_words(setting) {
        let mut marks = Vec::new();
        for (value, mark) in known_values {
            if value.is_some_and(|value| value.bare() == word) {
                marks.push(mark);
            }
        }
        choices.add(word, Line::new().dim(marks.join(", ")), word);
    }
    choices
}

fn about(report: &Report, key: &KeyPath, purpose: Purpose) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(setting) = report.schema.setting(key)
        && !setting.about.is_empty()
    {
        lines.push(Line::new().plain(setting.about));
    }
    if let Some(now) = report.field(key) {
        let value = field::shown_value(now).clipped(40);
        let line = Line::new().dim("Now ").then(value).plain("  ");
        lines.push(line.then(field::badge(report, now)));
    }
    lines.push(match report.global_layer() {
        Some(id) if purpose == Purpose::Edit => Line::new()
            .dim("Saves to ")
            .then(layer::name(report, id))
            .dim(format!("  {}", layer::file(report, id))),
        _ => Line::new().dim("It goes above every layer. Nothing is written."),
    });
    lines
}

impl Dialog for ValueEditor {
    fn popup(&self, room: Size) -> Option<Popup> {
        let (verb, enter) = match self.purpose {
            Purpose::Edit => ("Edit", Hint("Enter", "preview")),
            Purpose::Try => ("Try", Hint("Enter", "try")),
        };
        let title = format!("{verb} {}", self.key);
        let mut popup = Popup::new(title, &[enter, Hint("Esc", "cancel")], room);
        popup.paragraph(&self.about);
        popup.gap();
        if self.choices.is_empty() {
            popup.field(&self.field, "");
        } else {
            self.choices.add_to(&mut popup, MAX_CHOICES_IN_SIGHT);
        }
        if let Some(error) = &self.error {
            popup.paragraph(&[error_line(error)]);
        }
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Confirm => return self.submit(),
            Input::Cancel => return Reply::Close,
            Input::Move(rows) => self.choices.move_by(rows),
            Input::Cycle(direction) => self.choices.move_by(direction.times(1)),
            Input::Typed(typing) if self.choices.is_empty() => {
                self.field.take(typing);
                let parsed = parse_value(self.schema, &self.key, self.field.text());
                self.error = parsed.err().map(|refusal| refusal.to_string());
            }
            Input::Typed(typing) => {
                self.choices.narrow(typing);
                self.error = None;
            }
        }
        Reply::Stay
    }

    fn refused(&mut self, why: String) {
        self.error = Some(why);
    }
}
