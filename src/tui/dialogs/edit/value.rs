//! Asks for a value, and for the file that it is to go to.

use std::sync::Arc;

use super::places::Places;
use super::preview;
use super::value_input::ValueInput;
use crate::edit::{self, Refusal, parse_element, parse_value};
use crate::model::{
    Address, Change, Destination, Fix, KeyPath, Kind, Node, Origin, Report, Setting,
};
use crate::present::{Line, Tone, field, layer};
use crate::tui::command::Command;
use crate::tui::dialogs::choices::Choices;
use crate::tui::dialogs::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::tui::jobs::Outcome;
use crate::tui::keys::{Direction, ctrl};
use crate::tui::layout::Size;
use crate::tui::subject::Subject;
use crate::tui::text_field::{TextField, Typing};

const MAX_PRESENT_VALUE_WIDTH: usize = 32;
const MAX_INPUT_HEIGHT: usize = 11;

/// What the value is for.
pub enum Goal {
    Set(KeyPath),
    /// A new element of the list with this key.
    Add(KeyPath),
    /// It takes the place of a written value, where that stands.
    Replace {
        at: Address,
        was_text: bool,
    },
    /// A what-if.
    Try(KeyPath),
}

impl Goal {
    pub fn replace(at: Address, old: &Node) -> Self {
        let was_text = old.as_str().is_some();
        Self::Replace { at, was_text }
    }

    /// The key that the value will have, as far as the schema cares.
    fn value_key(&self) -> KeyPath {
        match self {
            Self::Set(key) | Self::Try(key) => key.clone(),
            Self::Add(list) => list.child(0),
            Self::Replace { at, .. } => at.shown_as.clone(),
        }
    }

    /// It names no value, because the undo history keeps it.
    fn title(&self) -> String {
        match self {
            Self::Set(key) => format!("Set {key}"),
            Self::Add(list) => format!("Add to {list}"),
            Self::Try(key) => format!("Try {key}"),
            Self::Replace { at, .. } if at.origin.key.is_none() => {
                format!("Change an element of {}", at.shown_as.parent())
            }
            Self::Replace { at, .. } => format!("Change {}", at.shown_as),
        }
    }
}

pub struct ValueEditor {
    /// As it was when the dialog opened.
    report: Arc<Report>,
    goal: Goal,
    about: Vec<Line>,
    input: ValueInput,
    /// `None` if there is no choice of file.
    places: Option<Places>,
    /// What is wrong with the value, or why its edit was refused.
    error: Option<String>,
}

impl ValueEditor {
    pub fn new(report: &Arc<Report>, goal: Goal, start: Option<&Node>) -> Self {
        let key = goal.value_key();
        let setting = report.schema.setting(&key);
        let is_secret = start.is_some_and(Node::is_masked);
        let input = new_input(report, &key, if is_secret { None } else { start });

        let mut about = about(report, &goal);
        if let Some(setting) = setting
            && !matches!(input, ValueInput::Pick(_))
        {
            let is_json = matches!(input, ValueInput::Json(_));
            let form = if is_json { ", as JSON" } else { "" };
            about.push(Line::new().dim(format!("Takes {}{form}", setting.expectation())));
        }
        if is_secret {
            let warning = "The present value is secret. What you type replaces all of it.";
            about.push(Line::of(Tone::Warning, warning));
        }
        let places = match &goal {
            // A new key inside an element can only go to that element's file.
            Goal::Set(key) if report.effective.first_list_on_the_way(key).is_some() => None,
            Goal::Set(key) => Some(Places::for_setting(report, key.clone())),
            Goal::Add(list) => Some(Places::new(report, list.clone())),
            Goal::Replace { .. } | Goal::Try(_) => None,
        };
        Self {
            report: Arc::clone(report),
            goal,
            about,
            input,
            places,
            error: None,
        }
    }

    /// The same editor, with the beginning of the text typed already.
    pub fn continuing(mut self, beginning: &str) -> Self {
        self.input.replace(beginning.to_owned());
        self
    }

    /// `None` while nothing is entered.
    fn value(&self) -> Option<Result<Node, Refusal>> {
        let text = self.input.text()?;
        let schema = self.report.schema;
        let key = self.goal.value_key();
        Some(match &self.goal {
            Goal::Add(_) if text.is_empty() => return None,
            Goal::Add(list) => parse_element(&self.report, list, text),
            // Where the schema does not say, a string stays one even if it looks like a number.
            Goal::Replace { was_text: true, .. } if schema.setting(&key).is_none() => {
                Ok(Node::new(text, Origin::default()))
            }
            _ => parse_value(schema, &key, text),
        })
    }

    fn change(&self, value: Node) -> Change {
        let to = match self.places {
            Some(_) => Destination::Global,
            None => Destination::Effective,
        };
        match &self.goal {
            Goal::Set(key) | Goal::Try(key) => {
                let key = key.clone();
                Change::Set { to, key, value }
            }
            Goal::Add(list) => {
                let list = list.clone();
                Change::Add { to, list, value }
            }
            Goal::Replace { at, .. } => {
                let at = at.clone();
                Change::Replace { at, value }
            }
        }
    }

    /// Checks the value, and has it judged in every file.
    fn on_new_value(&mut self) -> Reply {
        let mut changes = Vec::new();
        self.error = None;
        match self.value() {
            Some(Ok(value)) => changes.push(self.change(value)),
            // An empty line is not yet a mistake.
            Some(Err(_)) if self.input.text() == Some("") => {}
            Some(Err(refusal)) => self.error = Some(refusal.to_string()),
            None => {}
        }
        match &mut self.places {
            Some(places) => places.judge(changes),
            None => Reply::Stay,
        }
    }

    fn submit(&mut self) -> Reply {
        let value = match self.value() {
            Some(Ok(value)) => value,
            Some(Err(refusal)) => {
                self.error = Some(refusal.to_string());
                return Reply::Stay;
            }
            None => return Reply::Stay,
        };
        if let Goal::Try(key) = &self.goal {
            return Reply::Finish(Command::Try(key.clone(), value));
        }
        let fix = Fix::new(self.goal.title(), self.change(value));
        match &self.places {
            Some(places) => preview(places.direct(fix)),
            None => preview(fix),
        }
    }

    fn step_place(&mut self, direction: Direction) -> Reply {
        if let Some(places) = &mut self.places {
            places.step(direction);
        }
        // A refusal was about the other file.
        if matches!(self.value(), Some(Ok(_))) {
            self.error = None;
        }
        Reply::Stay
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = Vec::new();
        if self.places.is_some() {
            hints.push(Hint("Tab", "file"));
        }
        if !matches!(self.input, ValueInput::Pick(_)) {
            hints.push(Hint("Ctrl-G", "editor"));
        }
        let is_trial = matches!(self.goal, Goal::Try(_));
        hints.push(Hint("Enter", if is_trial { "try" } else { "preview" }));
        hints.push(Hint("Esc", "cancel"));
        hints
    }
}

fn is_written_as_json(setting: &Setting) -> bool {
    !setting.takes(Kind::String) && (setting.takes(Kind::List) || setting.takes(Kind::Table))
}

/// The input that fits the key's type, holding `start`.
fn new_input(report: &Report, key: &KeyPath, start: Option<&Node>) -> ValueInput {
    let text = start.map(Node::bare).unwrap_or_default();
    let setting = report.schema.setting(key);
    if let Some(setting) = setting {
        let mut choices = choices(report, key, setting);
        if !choices.is_empty() {
            choices.start_on(&text);
            return ValueInput::Pick(choices);
        }
    }
    if start.is_some_and(|value| !value.is_scalar()) || setting.is_some_and(is_written_as_json) {
        ValueInput::Json(TextField::holding(text))
    } else {
        ValueInput::Text(TextField::selected(text))
    }
}

fn choices(report: &Report, key: &KeyPath, setting: &Setting) -> Choices<&'static str> {
    let global = report.global_layer().map(|id| report.layer(id));
    let known_values = [
        (report.value(key), "in effect"),
        (
            global.and_then(|layer| layer.settings()?.find(key)),
            "in your global file",
        ),
        (
            setting.default.as_deref().or(setting.assumed.as_deref()),
            "default",
        ),
    ];
    let mut choices = Choices::new();
    for word in edit::allowed_words(setting) {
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

/// What the key means, and how things stand.
fn about(report: &Report, goal: &Goal) -> Vec<Line> {
    let key = match goal {
        Goal::Set(key) | Goal::Add(key) | Goal::Try(key) => key,
        Goal::Replace { at, .. } => &at.shown_as,
    };
    let mut lines = Vec::new();
    if let Some(setting) = report.schema.setting(key)
        && !setting.about.is_empty()
    {
        lines.push(Line::new().plain(setting.about));
    }
    if let Goal::Replace { at, .. } = goal {
        let id = at.origin.layer;
        let name = Line::new().dim("Stays in ").then(layer::name(report, id));
        lines.push(name.dim(format!("  {}", layer::file(report, id))));
    } else if let Some(now) = report.field(key) {
        let value = field::shown_value(now).clipped(MAX_PRESENT_VALUE_WIDTH);
        let line = Line::new().dim("Now ").then(value).plain("  ");
        lines.push(line.then(field::badge(report, now)));
    }
    if matches!(goal, Goal::Try(_)) {
        lines.push(Line::new().dim("It goes above every layer. Nothing is written."));
    }
    lines
}

impl Dialog for ValueEditor {
    fn opened(&mut self) -> Reply {
        match self.input.draft() {
            Some(draft) if self.input.needs_editor() => Reply::EditText(draft),
            _ => self.on_new_value(),
        }
    }

    fn text_edited(&mut self, result: Result<String, String>) -> Reply {
        match result {
            Ok(text) => {
                self.input.replace(text);
                self.on_new_value()
            }
            Err(why) => {
                let reply = self.on_new_value();
                self.error = Some(why);
                reply
            }
        }
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        match (outcome, &mut self.places) {
            (Outcome::Judged(judgements), Some(places)) => places.receive(judgements),
            _ => Reply::Stay,
        }
    }

    fn popup(&self, room: Size) -> Option<Popup> {
        // What comes below the input is made first, since the input gets the height that is left.
        let mut below = Popup::new("", &[], room);
        if let Some(error) = &self.error {
            below.paragraph(&[error_line(error)]);
        }
        if let Some(places) = &self.places {
            below.paragraph(&places.lines(room.width));
        }
        let mut popup = Popup::new(self.goal.title(), &self.hints(), room);
        popup.paragraph(&self.about);
        popup.gap();
        let taken = popup.lines.len() + below.lines.len() + 1;
        let height = room.height.saturating_sub(taken).min(MAX_INPUT_HEIGHT);
        self.input.add_to(&mut popup, height);
        popup.paragraph(&below.lines);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match (input, &mut self.input) {
            (Input::Confirm, _) => self.submit(),
            (Input::Cancel, _) => Reply::Close,
            (Input::Move(rows), ValueInput::Pick(choices)) => {
                choices.move_by(rows);
                self.on_new_value()
            }
            (Input::Move(rows), _) => self.step_place(Direction::of(rows)),
            (Input::Cycle(direction), _) => self.step_place(direction),
            (Input::Typed(Typing::Key(key)), _) if ctrl('g') == key.into() => {
                self.input.draft().map_or(Reply::Stay, Reply::EditText)
            }
            (Input::Typed(typing), _) => {
                self.input.take(typing);
                self.on_new_value()
            }
        }
    }

    fn refused(&mut self, why: String) {
        self.error = Some(why);
    }

    /// Shows the user what is new.
    fn saved(&mut self) -> Reply {
        let subject = match (&self.goal, self.value()) {
            (Goal::Add(list), Some(Ok(value))) => Subject::of_element(list.clone(), &value),
            (Goal::Set(key), _) if self.report.field(key).is_none() => Subject::Key(key.clone()),
            _ => return Reply::Close,
        };
        Reply::Finish(Command::SelectAfterReload(subject))
    }
}
