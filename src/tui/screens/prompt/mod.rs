//! What the model is given, predicted or recorded: as text, or as a budget of its sources.

mod text;

use std::sync::Arc;

use super::{COLUMNS_PER_SIDEWAYS_STEP, Copyable, Detail, Screen, SearchStyle, Tab, follow_line};
use crate::model::{self, Part, Report};
use crate::present::prompt::{self as present, Budget, Source};
use crate::present::{Line, Tone, count, location};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs;
use crate::tui::editing;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};
use text::Text;

/// The most sources that the details list beside the text.
const MAX_LISTED_SOURCES: usize = 12;

#[derive(Default)]
pub struct Prompt {
    shows_budget: bool,
    /// Which of the two the present rows are. It follows `shows_budget` at the next rebuild.
    rows_are_sources: bool,
    keeps_long_lines: bool,
    /// How many columns are scrolled out of sight, if lines are not wrapped.
    scroll: usize,
    budget: Arc<Budget>,
    text: Text,
}

/// The report whose prompt is on screen, and that prompt.
fn shown(data: &Data) -> Option<(&Report, &model::Prompt)> {
    let report: &Report = match &data.recorded {
        Some(recorded) => &recorded.report,
        None => &data.report,
    };
    Some((report, report.prompt.as_ref()?))
}

impl Prompt {
    /// The index in the budget of the row's source.
    fn source_index(&self, index: usize) -> usize {
        if self.rows_are_sources {
            index
        } else {
            self.budget.source_of[self.text.line(index).part]
        }
    }

    fn source(&self, index: usize) -> &Source {
        &self.budget.sources[self.source_index(index)]
    }

    fn source_subject(&self, index: usize) -> Subject {
        let source = self.source(index);
        Subject::PromptSource(source.kind, source.name.clone())
    }

    /// The row's part, and its line in that part's file.
    fn place<'d>(&self, data: &'d Data, index: usize) -> Option<(&'d Part, Option<usize>)> {
        let parts = &shown(data)?.1.parts;
        if self.rows_are_sources {
            let part = &parts[self.source(index).part];
            return Some((part, part.first_line()));
        }
        let line = self.text.line(index);
        Some((
            &parts[line.part],
            line.line.or(parts[line.part].first_line()),
        ))
    }

    /// The largest sources, and the selected row's if it is not among them.
    fn largest_sources(&self, index: usize, room: Size) -> Vec<Line> {
        let current = self.source_index(index);
        let length = self.budget.sources.len().min(MAX_LISTED_SOURCES);
        let mut listed: Vec<usize> = (0..length).collect();
        if current >= length {
            listed.push(current);
        }
        let mut lines = Vec::new();
        for source in listed {
            let mark = Line::of(Tone::Accent, if source == current { "▸ " } else { "  " });
            let row = self.budget.row(source, room.width.saturating_sub(2));
            lines.push(mark.then(row).clipping());
        }
        if self.budget.sources.len() > length {
            let offer = format!(" lists all {} sources.", self.budget.sources.len());
            lines.push(Line::of(Tone::Accent, "  b").dim(offer));
        }
        lines
    }

    /// Where the selected row comes from.
    fn origin(&self, data: &Data, report: &Report, index: usize) -> Line {
        let label = if self.rows_are_sources {
            "This source: "
        } else {
            "This line: "
        };
        let label = Line::new().dim(label).hang();
        match self.location(data, index) {
            Some(Location { file, line }) => label.plain(location(report, &file, line)),
            None => {
                let source = self.source(index);
                label.plain(&source.name).dim(format!(" ({})", source.kind))
            }
        }
    }

    fn follow(&self, data: &Data, index: usize) -> Command {
        let item = shown(data).and_then(|(report, _)| self.source(index).item(report));
        let subject = item.map(Subject::of_item);
        match (subject, self.location(data, index)) {
            (Some(subject), _) if subject.item(&data.report).is_some() => {
                Command::go(Tab::Items, subject)
            }
            // The agent's own text has no other place than the prompt.
            (_, None) if self.rows_are_sources => {
                Command::say("This comes with the agent. Press b for its text.")
            }
            (_, location) => follow_line(data, location),
        }
    }

    fn switch_off(&self, data: &Data, index: usize) -> Command {
        let fix = shown(data).and_then(|(report, _)| self.source(index).switch_off(report));
        match (fix, self.location(data, index)) {
            (Some(fix), _) => editing::apply(fix),
            (None, Some(_)) => {
                Command::say("No setting switches this off. Press o to shorten its file.")
            }
            (None, None) => Command::say("whyconf knows no setting that switches this off."),
        }
    }
}

impl Screen for Prompt {
    fn rebuild(&mut self, data: &Data, _query: &str, width: usize) {
        self.rows_are_sources = self.shows_budget;
        self.budget = Arc::default();
        self.text = Text::default();
        if let Some((report, prompt)) = shown(data) {
            self.budget = match data.recorded {
                Some(_) => Arc::new(Budget::of(report, prompt)),
                None => data.predicted_budget(),
            };
            if !self.rows_are_sources {
                self.text = Text::new(&prompt.parts, &self.budget, width, !self.keeps_long_lines);
            }
        }
    }

    fn len(&self) -> usize {
        if self.rows_are_sources {
            self.budget.sources.len()
        } else {
            self.text.rows.len()
        }
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        match shown(data) {
            _ if self.rows_are_sources => self.budget.row(index, width),
            Some((_, prompt)) => self
                .text
                .row(&prompt.parts, &self.budget, index, self.scroll),
            None => Line::new(),
        }
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        if self.rows_are_sources {
            return Some(self.source_subject(index));
        }
        self.location(data, index).map(Subject::Line)
    }

    fn find(&self, data: &Data, subject: &Subject, near: usize) -> Option<usize> {
        match subject {
            Subject::PromptSource(kind, name) => (0..self.len()).find(|&index| {
                let source = self.source(index);
                source.kind == *kind && source.name == *name
            }),
            _ => super::nearest(near, self.len(), |index| {
                self.subject(data, index).as_ref() == Some(subject)
            }),
        }
    }

    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        let (part, line) = self.place(data, index)?;
        let file = part.file.clone()?;
        Some(Location { file, line })
    }

    fn detail(&self, data: &Data, index: usize, room: Size) -> Detail {
        let Some((report, prompt)) = shown(data) else {
            return Detail::default();
        };
        let mut lines = Vec::from_iter(present::error(prompt));
        if data.recording_is_outdated() {
            let warning = "Out of date: a file has changed since. Press L to record again.";
            lines.push(Line::of(Tone::Warning, warning));
        }
        lines.push(self.origin(data, report, index));
        if let Some(fix) = self.source(index).switch_off(report) {
            let offer = Line::of(Tone::Accent, "x").dim(" switches it off: ").hang();
            lines.push(offer.plain(fix.summary));
        }
        lines.extend(self.budget.not_counted());
        lines.push(Line::new());
        if self.rows_are_sources {
            lines.extend(self.budget.by_kind());
        } else {
            lines.extend(self.largest_sources(index, room));
            lines.push(Line::new());
        }
        match &prompt.recording {
            Some(recording) => {
                lines.push(present::origin(report, recording));
                lines.extend(present::not_sent(report, recording));
            }
            None if crate::live::can_start(report.target) => {
                let offer = format!(" records all that {} really sends.", report.target);
                lines.push(Line::of(Tone::Accent, "L").dim(offer));
            }
            None => {}
        }
        lines.extend(present::notes(prompt));
        Detail {
            title: Line::of(Tone::Strong, "Total").dim(format!(" · {}", self.budget.total())),
            lines,
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match (action, selected) {
            (Action::Wrap, _) => {
                self.keeps_long_lines = !self.keeps_long_lines;
                self.scroll = 0;
                Command::Rebuild
            }
            (Action::Sideways(direction), _) if self.keeps_long_lines => {
                let columns = direction.times(COLUMNS_PER_SIDEWAYS_STEP);
                self.scroll = self.scroll.saturating_add_signed(columns);
                Command::Nothing
            }
            (Action::Budget, Some(index)) => {
                self.shows_budget = !self.shows_budget;
                Command::Select(self.source_subject(index))
            }
            (Action::Record, _) => dialogs::choose_recording(data),
            (Action::Reveal, Some(index)) => match self.location(data, index) {
                Some(location) => dialogs::reveal(data, Subject::Line(location)),
                None => Command::say("Nothing is masked in this row."),
            },
            (Action::Follow, Some(index)) => self.follow(data, index),
            (Action::Remove, Some(index)) => self.switch_off(data, index),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let (_, prompt) = shown(data)?;
        let amount = if self.rows_are_sources {
            format!("{}, largest first", count(self.len(), "source"))
        } else {
            count(self.text.lines.len(), "line")
        };
        Some(match (&prompt.error, &prompt.recording) {
            (Some(_), _) => "as far as it can be rendered".to_owned(),
            (None, None) => amount,
            (None, Some(_)) if data.recording_is_outdated() => {
                format!("live, out of date · {amount}")
            }
            (None, Some(recording)) if recording.start != model::Start::Interactive => {
                format!("live, headless · {amount}")
            }
            (None, Some(_)) => format!("live · {amount}"),
        })
    }

    fn advice(&self, data: &Data) -> String {
        if data.info.has_prompt {
            return "The prompt is empty. Press 6 for any problems.".to_owned();
        }
        format!(
            "{} is not an agent, so it has no prompt. Press 1 for what it compiles to, or t for \
             another target.",
            data.info.title
        )
    }

    fn shape(&self, _data: &Data) -> Shape {
        Shape {
            width_share: 62,
            height_share: 66,
            ..Shape::default()
        }
    }

    fn set_view(&mut self, view: super::View) {
        self.shows_budget = matches!(view, super::View::Budget);
    }

    fn copyable(&self, data: &Data, index: usize) -> Vec<Copyable> {
        let whole = shown(data).map(|(_, prompt)| prompt.text());
        let row = if self.rows_are_sources {
            Copyable::new("name", &self.source(index).name)
        } else {
            Copyable::new("line", &self.text.line(index).text)
        };
        vec![
            row,
            Copyable::new("whole prompt", whole.unwrap_or_default()),
        ]
    }

    fn search_style(&self) -> SearchStyle {
        SearchStyle::Jump
    }

    fn wraps(&self) -> bool {
        true
    }

    fn row_text(&self, _data: &Data, index: usize) -> String {
        if self.rows_are_sources {
            let source = self.source(index);
            format!("{} {}", source.kind, source.name)
        } else {
            self.text.searched_text(index)
        }
    }

    fn is_stop(&self, index: usize) -> bool {
        self.rows_are_sources || self.text.rows[index].starts_source
    }
}
