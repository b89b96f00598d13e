//! Every diagnostic, errors first.

use super::{Detail, Screen, Tab, View, dead_end, go_to_file};
use crate::edit::Request;
use crate::model::{Diagnostic, Fix, Report};
use crate::present::{self, Line, Tone, diagnostic};
use crate::search::rank;
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs::edit::Preview;
use crate::tui::editing::{self, Selection};
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};

#[derive(Default)]
pub struct Problems {
    /// Indices into the report's diagnostics.
    rows: Vec<usize>,
    /// How many problems have a fix.
    fixable: usize,
}

impl Problems {
    fn at<'d>(&self, data: &'d Data, index: usize) -> &'d Diagnostic {
        &data.report.diagnostics[self.rows[index]]
    }
}

fn location(problem: &Diagnostic) -> Option<Location> {
    let place = problem.place.as_ref()?;
    Some(Location {
        file: place.path()?.to_owned(),
        line: place.line(),
    })
}

/// Where the problem is, for the end of its row.
fn origin(report: &Report, problem: &Diagnostic) -> Option<String> {
    if problem.from_launcher {
        return Some("the launcher supplies this".to_owned());
    }
    present::location_of(report, problem.place.as_ref()?)
}

/// Goes to the problem's key, or else to the layer or the item of its file.
fn follow(data: &Data, problem: &Diagnostic) -> Command {
    if let Some(key) = &problem.field
        && data.has_field(key)
    {
        return Command::go(Tab::Settings, Subject::Key(key.clone()));
    }
    let location = location(problem);
    if let Some(location) = &location
        && let Some(command) = go_to_file(data, &location.file)
    {
        return command;
    }
    dead_end(location)
}

impl Screen for Problems {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        let problems = &data.report.diagnostics;
        self.rows = rank(query, data.problem_entries());
        self.fixable = problems
            .iter()
            .filter(|problem| problem.fix.is_some())
            .count();
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let problem = self.at(data, index);
        let origin = origin(&data.report, problem).unwrap_or_default();
        let mut origin = Line::new().dim(origin).clipped_left(width * 2 / 5);
        if problem.fix.is_some() {
            origin = Line::of(Tone::Good, "fix ").then(origin);
        }
        diagnostic::headline(problem)
            .fitted(width.saturating_sub(origin.width() + 2))
            .plain("  ")
            .then(origin)
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(Subject::of_problem(self.at(data, index)))
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let problem = self.at(data, index);
        let title = match &problem.field {
            Some(key) => key.to_string(),
            None => problem.code.to_string(),
        };
        let mut lines = diagnostic::explain(&data.report, problem);
        // At the end of the explanation, a small pane would hide it.
        if let Some(fix) = &problem.fix {
            let offer = Line::of(Tone::Accent, "f").dim(" fixes it: ").hang();
            lines.insert(0, offer.add(Tone::Good, &fix.summary));
        }
        Detail {
            title: Line::of(Tone::Strong, title),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        if action == Action::FixAll {
            return Command::open(Preview::of(Request::ApplySafeFixes));
        }
        let Some(index) = selected else {
            return Command::Nothing;
        };
        let problem = self.at(data, index);
        let key = problem.field.as_ref();
        let selection = key.map(|key| Selection::of_key(&data.report, key));
        match (action, selection) {
            (Action::Follow, _) => follow(data, problem),
            (Action::Fix, _) => match &problem.fix {
                Some(fix) => editing::apply(Fix::clone(fix)),
                None => {
                    Command::say("This has no ready fix. Press e to edit, or o to open its file.")
                }
            },
            (Action::Edit, Some(selection)) => editing::edit(data, &selection),
            (Action::Remove, Some(selection)) => editing::remove(data, &selection),
            (Action::Edit | Action::Remove, None) => {
                Command::say("This problem is about no key. Press o to open its file.")
            }
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let errors = present::count(data.problems.errors, "error");
        let warnings = present::count(data.problems.warnings, "warning");
        let mut subtitle = format!("{errors}, {warnings}");
        let notes = data.report.diagnostics.len() - data.problems.errors - data.problems.warnings;
        if notes > 0 {
            subtitle += &format!(", {}", present::count(notes, "note"));
        }
        if self.fixable > 0 {
            subtitle += &format!(" · {} with a fix", self.fixable);
        }
        Some(subtitle)
    }

    fn advice(&self, data: &Data) -> String {
        format!(
            "✓ {} has nothing to complain about. If a value still surprises you, press 1 and \
             search for its key with /.",
            data.info.id
        )
    }

    fn shape(&self, data: &Data) -> Shape {
        Shape {
            width_share: 52,
            max_rows: Some(data.report.diagnostics.len()),
            ..Shape::default()
        }
    }

    fn view(&self) -> Option<View> {
        Some(View::Problems)
    }

    /// Two problems can read alike, so the subject cannot tell the line.
    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        location(self.at(data, index))
    }
}
