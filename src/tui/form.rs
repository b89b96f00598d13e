//! A popup with one line of input: a value's editor, a question, or a menu that typing filters.

use tui_input::Input;

use super::data::Data;
use super::screens::Filter;
use super::search::{Entry, rank};
use crate::edit::{complete, parse_value};
use crate::model::{KeyPath, Kind, MASK, Node, Question, Schema};
use crate::present::{Line, Tone, field, layer};
use crate::targets::{Info, Target};

#[derive(Clone)]
pub enum Purpose {
    Edit(KeyPath),
    Try(KeyPath),
    Ask,
    Menu,
}

/// What choosing gives.
#[derive(Clone)]
pub enum Pick {
    Text(String),
    Filter(Filter),
    Side(usize, String),
    Target(&'static dyn Target),
    Copy(String),
}

pub struct Choice {
    pub name: String,
    pub hint: Line,
    pub pick: Pick,
}

impl Choice {
    pub fn new(name: impl Into<String>, hint: Line, pick: Pick) -> Self {
        Self {
            name: name.into(),
            hint,
            pick,
        }
    }
}

pub struct Form {
    pub purpose: Purpose,
    pub title: String,
    pub about: Vec<Line>,
    pub input: Input,
    /// The input still holds the value that it opened with, which the first typed character replaces.
    pub untouched: bool,
    pub choices: Vec<Choice>,
    /// The choices that match the input, the best first.
    pub matching: Vec<usize>,
    pub selected: usize,
    /// What is wrong with the input, or the answer to it.
    pub feedback: Vec<Line>,
}

impl Form {
    pub fn menu(title: &str, choices: Vec<Choice>, current: &str) -> Self {
        Self {
            purpose: Purpose::Menu,
            title: title.to_owned(),
            about: Vec::new(),
            input: Input::default(),
            untouched: false,
            matching: (0..choices.len()).collect(),
            selected: choices
                .iter()
                .position(|choice| choice.name == current)
                .unwrap_or(0),
            choices,
            feedback: Vec::new(),
        }
    }

    pub fn question(info: &Info) -> Self {
        let about = vec![Line::new().dim(format!(
            "Type {}, such as: run Bash git push",
            Question::FORMS
        ))];
        Self {
            purpose: Purpose::Ask,
            about,
            ..Self::menu(&format!("May {} do this?", info.title), Vec::new(), "")
        }
    }

    /// The editor that fits the key's type. It starts on `proposed`, or else on the present value.
    pub fn value(purpose: Purpose, data: &Data, proposed: Option<&Node>) -> Self {
        let (verb, key) = match &purpose {
            Purpose::Edit(key) => ("Edit", key.clone()),
            Purpose::Try(key) => ("Try", key.clone()),
            Purpose::Ask | Purpose::Menu => ("", KeyPath::default()),
        };
        let report = &data.report;
        let setting = report.schema.setting(&key);
        let own = report
            .global_layer()
            .and_then(|id| report.layer(id).tree.as_ref()?.find(&key));
        // What other layers add to a list or a table must not be copied into the user's file.
        let merges = setting.is_some_and(|setting| {
            setting.merge.is_some_and(|rule| rule.joins_lists()) || setting.kinds == [Kind::Table]
        });
        let blank = if setting.is_some_and(|setting| setting.kinds == [Kind::List]) {
            "[]"
        } else {
            "{}"
        };
        let present = proposed.or(own).or(report.value(&key).filter(|_| !merges));
        let start = present.map_or_else(|| if merges { blank } else { "" }.to_owned(), Node::bare);

        let hint = |word: &str| {
            let holds = |node: Option<&Node>| node.is_some_and(|node| node.bare() == word);
            let default =
                setting.and_then(|setting| setting.default.as_ref().or(setting.assumed.as_ref()));
            let marks = [
                (holds(report.value(&key)), "effective"),
                (holds(own), "in your file"),
                (holds(default), "default"),
            ];
            Line::new().dim(
                marks
                    .iter()
                    .filter(|(applies, _)| *applies)
                    .map(|(_, mark)| *mark)
                    .collect::<Vec<_>>()
                    .join(", "),
            )
        };
        let choices = setting
            .map(complete)
            .unwrap_or_default()
            .into_iter()
            .map(|word| Choice::new(word, hint(word), Pick::Text(word.to_owned())));
        let mut form = Self {
            purpose,
            ..Self::menu(&format!("{verb} {key}"), choices.collect(), &start)
        };

        form.about.extend(
            setting
                .filter(|setting| !setting.about.is_empty())
                .map(|setting| Line::new().plain(setting.about)),
        );
        form.about.extend(report.field(&key).map(|now| {
            Line::new()
                .dim("Now ")
                .then(field::shown_value(now).clipped(40))
                .plain("  ")
                .then(field::badge(report, now))
        }));
        form.about
            .push(match (&form.purpose, report.global_layer()) {
                (Purpose::Edit(_), Some(id)) => Line::new()
                    .dim("Saves to ")
                    .then(layer::name(report, id))
                    .dim(format!("  {}", layer::file(report, id))),
                _ => Line::new().dim("It goes above every layer. Nothing is written."),
            });
        if form.choices.is_empty() {
            let as_json = setting.is_some_and(|setting| {
                !setting.takes(Kind::String)
                    && (setting.takes(Kind::List) || setting.takes(Kind::Table))
            });
            form.about.extend(setting.map(|setting| {
                Line::new().dim(format!(
                    "Takes {}{}",
                    setting.expectation(),
                    if as_json { ", as JSON" } else { "" }
                ))
            }));
            if start.contains(MASK) {
                form.about.push(Line::of(
                    Tone::Warning,
                    "The present value holds a secret and is not shown. What you type replaces all of it.",
                ));
            } else {
                form.untouched = !as_json && !start.is_empty();
                form.input = Input::new(start);
            }
        }
        form
    }

    /// Filters the choices by the input, or checks it as a value.
    pub fn on_input(&mut self, schema: &Schema) {
        self.untouched = false;
        self.feedback.clear();
        if !self.choices.is_empty() {
            let entries: Vec<_> = self
                .choices
                .iter()
                .map(|choice| Entry {
                    name: choice.name.clone(),
                    rest: String::new(),
                })
                .collect();
            self.matching = if self.input.value().is_empty() {
                (0..entries.len()).collect()
            } else {
                rank(self.input.value(), &entries)
            };
            self.selected = 0;
        } else if let Purpose::Edit(key) | Purpose::Try(key) = &self.purpose
            && let Err(refusal) = parse_value(schema, key, self.input.value())
        {
            self.refuse(&refusal.to_string());
        }
    }

    pub fn refuse(&mut self, why: &str) {
        self.feedback = vec![Line::of(Tone::Error, "✗ ").hang().plain(why)];
    }

    /// The selected choice, or the input if there are no choices.
    pub fn pick(&self) -> Option<Pick> {
        if self.choices.is_empty() {
            return Some(Pick::Text(self.input.value().to_owned()));
        }
        self.matching
            .get(self.selected)
            .map(|&index| self.choices[index].pick.clone())
    }
}
