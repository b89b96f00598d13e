//! Input while a search or a popup is open, and the outcomes that such a popup waits for.

use crossterm::event::{Event as Terminal, KeyCode, KeyEvent};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::app::{App, Effect};
use super::data::Subject;
use super::form::{Form, Pick, Purpose};
use super::jobs::{Job, Outcome, Setup};
use super::keys::{self, Action};
use super::overlay;
use crate::edit::{Plan, Request, parse_value};
use crate::model::Question;
use crate::present::{Line, Tone, preview};

pub enum Mode {
    Browse,
    /// `origin` and `from` are the selection to return to.
    Search {
        input: Input,
        origin: Subject,
        from: usize,
    },
    Form(Form),
    /// Waiting for an edit's plan. The form is there to come back to.
    Planning(Option<Form>),
    /// The only mode from which a save can start.
    Preview {
        plan: Box<Plan>,
        diff: Vec<Line>,
        outcome: Vec<Line>,
        top: usize,
        form: Option<Form>,
    },
    Saving,
    /// `None` while it is being read.
    Secret(Option<String>),
    /// A message too long for the footer.
    Notice(String),
    Help {
        top: usize,
    },
}

impl App {
    pub(super) fn on_key(&mut self, key: KeyEvent) {
        let name = keys::name(key);
        let action = keys::action(&name, self.tab);
        if matches!(self.mode, Mode::Browse) || matches!(name.as_str(), "Ctrl-C" | "Ctrl-Z") {
            return action.into_iter().for_each(|action| self.act(action));
        }
        let is_typing = matches!(self.mode, Mode::Search { .. } | Mode::Form(_));
        match (key.code, action) {
            (KeyCode::Enter, _) => self.confirm(),
            (KeyCode::Esc, _) => self.cancel(),
            (KeyCode::Up | KeyCode::BackTab, _) => self.scroll_overlay(-1),
            (KeyCode::Down | KeyCode::Tab, _) => self.scroll_overlay(1),
            (KeyCode::PageUp, _) => self.scroll_overlay(-10),
            (KeyCode::PageDown, _) => self.scroll_overlay(10),
            _ if is_typing => self.on_typing(to_input_request(&Terminal::Key(key))),
            (_, Some(Action::Move(rows))) => self.scroll_overlay(rows),
            (_, Some(Action::Copy)) if matches!(self.mode, Mode::Secret(Some(_))) => {
                if let Mode::Secret(Some(secret)) = std::mem::replace(&mut self.mode, Mode::Browse)
                {
                    self.copy(secret);
                }
            }
            (_, Some(Action::Quit | Action::Help | Action::Reveal)) => self.cancel(),
            _ => {}
        }
    }

    pub(super) fn on_paste(&mut self, text: &str) {
        let typed = text
            .trim_end_matches(['\r', '\n'])
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c });
        self.on_typing(typed.map(InputRequest::InsertChar));
    }

    fn on_typing(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        let (input, mut replaces) = match &mut self.mode {
            Mode::Search { input, .. } => (input, false),
            Mode::Form(form) => (&mut form.input, form.untouched),
            _ => return,
        };
        for request in requests {
            if std::mem::take(&mut replaces) && matches!(request, InputRequest::InsertChar(_)) {
                input.reset();
            }
            input.handle(request);
        }
        match &mut self.mode {
            Mode::Form(form) => form.on_input(self.data.report.schema),
            Mode::Search { input, from, .. } => {
                let (query, from) = (input.value().to_owned(), *from);
                self.search(query, from);
            }
            _ => {}
        }
    }

    /// A list shrinks to its matches. In a text, the selection goes to the first match from `from` on.
    fn search(&mut self, query: String, from: usize) {
        let is_text = self.tab.is_text();
        let cursor = self.cursor_mut();
        if cursor.query == query {
            return;
        }
        cursor.query = query;
        if !is_text {
            (cursor.is_built, cursor.wanted, cursor.selected) = (false, Some(Subject::Nothing), 0);
        } else if !cursor.query.is_empty() {
            let length = self.screen().len().max(1);
            self.select((from + length - 1) % length);
            self.next_match(1);
            if self.status.take().is_some() {
                self.select(from);
            }
        }
    }

    pub(super) fn scroll_overlay(&mut self, rows: isize) {
        let hidden = overlay::hidden_lines(self);
        match &mut self.mode {
            Mode::Search { .. } if self.tab.is_text() && rows != 0 => {
                self.next_match(rows.signum())
            }
            Mode::Search { .. } => self.act(Action::Move(rows)),
            Mode::Form(form) => {
                form.selected = form
                    .selected
                    .saturating_add_signed(rows)
                    .min(form.matching.len().saturating_sub(1))
            }
            Mode::Preview { top, .. } | Mode::Help { top } => {
                *top = top.saturating_add_signed(rows).min(hidden)
            }
            _ => {}
        }
    }

    fn end_search(&mut self, selection: Subject) {
        self.select_subject(selection);
        self.cursor_mut().query.clear();
    }

    fn cancel(&mut self) {
        match std::mem::replace(&mut self.mode, Mode::Browse) {
            Mode::Search { origin, from, .. } => {
                self.end_search(origin);
                self.select(from);
            }
            Mode::Preview {
                form: Some(form), ..
            } => self.mode = Mode::Form(form),
            Mode::Saving => self.mode = Mode::Saving,
            _ => {}
        }
    }

    fn confirm(&mut self) {
        match std::mem::replace(&mut self.mode, Mode::Browse) {
            Mode::Search { .. } if self.tab.is_text() => {}
            Mode::Search { origin, .. } => self.end_search(
                Some(self.subject())
                    .filter(|found| *found != Subject::Nothing)
                    .unwrap_or(origin),
            ),
            Mode::Form(form) => self.submit(form),
            Mode::Preview { plan, .. } => {
                self.run(Job::Save(plan));
                self.mode = Mode::Saving;
            }
            waiting @ (Mode::Planning(_) | Mode::Saving) => self.mode = waiting,
            _ => {}
        }
    }

    fn copy(&mut self, text: String) {
        self.effects.push(Effect::Copy(text));
        self.say("Sent to the clipboard, if the terminal allows it (OSC 52).");
    }

    fn submit(&mut self, mut form: Form) {
        let text = match form.pick() {
            Some(Pick::Text(text)) => text,
            Some(Pick::Filter(filter)) => return self.set_filter(filter),
            Some(Pick::Copy(text)) => return self.copy(text),
            Some(Pick::Side(which, name)) => {
                return self.reshape(|app| app.screens.diff.choose(&app.data.report, which, name));
            }
            Some(Pick::Target(target)) => {
                self.setup = Setup {
                    target,
                    without: Some(Vec::new()),
                    trials: Vec::new(),
                };
                return self.reload();
            }
            None => return self.mode = Mode::Form(form),
        };
        match form.purpose.clone() {
            Purpose::Edit(key) => return self.request(Request::Set(key, text), Some(form)),
            Purpose::Try(key) => match parse_value(self.data.report.schema, &key, &text) {
                Ok(value) => {
                    self.setup.trials.retain(|(tried, _)| *tried != key);
                    self.setup.trials.push((key, value));
                    return self.reload();
                }
                Err(refusal) => form.refuse(&refusal.to_string()),
            },
            Purpose::Ask | Purpose::Menu => match Question::parse(&text) {
                Some(question) => self.run(Job::Ask(question)),
                None => form.refuse(&format!("A question is {}.", Question::FORMS)),
            },
        }
        self.mode = Mode::Form(form);
    }

    /// An outcome that nothing waits for any more is dropped.
    pub(super) fn on_outcome(&mut self, outcome: Outcome) {
        self.mode = match (std::mem::replace(&mut self.mode, Mode::Browse), outcome) {
            (Mode::Planning(_), Outcome::Planned(Ok(plan))) if plan.changes_nothing() => {
                self.say(format!(
                    "Nothing to change: {} is like that already.",
                    plan.new.short_from_home(&plan.file.path)
                ));
                Mode::Browse
            }
            (Mode::Planning(form), Outcome::Planned(Ok(plan))) => Mode::Preview {
                diff: preview::file_diff(&plan),
                outcome: preview::outcome(&plan),
                plan,
                top: 0,
                form,
            },
            (Mode::Planning(Some(mut form)), Outcome::Planned(Err(refusal))) => {
                form.refuse(&refusal.to_string());
                Mode::Form(form)
            }
            (Mode::Planning(None), Outcome::Planned(Err(refusal)))
            | (Mode::Saving, Outcome::Saved(Err(refusal))) => Mode::Notice(refusal.to_string()),
            (Mode::Saving, Outcome::Saved(Ok(plan))) => {
                let (verb, hint) = if plan.is_undo() {
                    ("Restored", "")
                } else {
                    ("Saved", "  u undoes it")
                };
                self.status = Some(
                    Line::of(
                        Tone::Good,
                        format!("✓ {verb} {}", plan.new.short_from_home(&plan.file.path)),
                    )
                    .dim(hint),
                );
                self.reload();
                Mode::Browse
            }
            (Mode::Form(form), Outcome::Answered(feedback))
                if matches!(form.purpose, Purpose::Ask) =>
            {
                Mode::Form(Form { feedback, ..form })
            }
            (Mode::Secret(None), Outcome::Revealed(secret)) => {
                secret.map_or(Mode::Browse, |secret| Mode::Secret(Some(secret)))
            }
            (mode, _) => mode,
        };
    }
}
