//! The screens. Each is a list of rows beside the selected row's details. A screen keeps only
//! indices into the report, and words a row when it is in sight.

pub mod audit;
pub mod compare;
mod diff;
mod items;
mod layers;
mod problems;
mod prompt;
mod settings;

use std::path::Path;

pub use diff::Which;

use super::command::Command;
use super::data::Data;
use super::keys::Action;
use super::layout::{Shape, Size};
use super::subject::{Location, Subject};
use crate::present::Line;

const COLUMNS_PER_SIDEWAYS_STEP: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Settings,
    Layers,
    Items,
    Diff,
    Prompt,
    Problems,
    Compare,
}

impl Tab {
    /// In the order of the variants, which is also the order on screen.
    pub const ALL: [Self; 7] = [
        Self::Settings,
        Self::Layers,
        Self::Items,
        Self::Diff,
        Self::Prompt,
        Self::Problems,
        Self::Compare,
    ];

    pub fn index(self) -> usize {
        self as usize
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Settings => "Settings",
            Self::Layers => "Layers",
            Self::Items => "Skills & servers",
            Self::Diff => "Diff",
            Self::Prompt => "Prompt",
            Self::Problems => "Problems",
            Self::Compare => "Compare",
        }
    }

    pub fn new_screen(self, data: &Data) -> Box<dyn Screen> {
        match self {
            Self::Settings => Box::new(settings::Settings::new(data)),
            Self::Layers => Box::new(layers::Layers::default()),
            Self::Items => Box::new(items::Items::default()),
            Self::Diff => Box::new(diff::Diff::default()),
            Self::Prompt => Box::new(prompt::Prompt::default()),
            Self::Problems => Box::new(problems::Problems::default()),
            Self::Compare => Box::new(compare::Compare::default()),
        }
    }
}

/// A choice of what a screen shows, which a menu or a link from another screen can make.
#[derive(Clone)]
pub enum View {
    Settings(settings::Filter),
    Items(items::Filter),
    /// The ids of the left and the right side.
    Diff([String; 2]),
    /// The differences between two reports.
    Sheet(Which),
    /// The prompt's sources, and not its text.
    Budget,
    /// The open agent's problems.
    Problems,
    /// In their place, what the project would make any agent do.
    Audit,
}

impl View {
    /// For a view that has rows of another kind than its tab's other view, the screen that makes them.
    pub fn own_screen(&self) -> Option<Box<dyn Screen>> {
        match self {
            Self::Problems => Some(Box::new(problems::Problems::default())),
            Self::Audit => Some(Box::new(audit::AuditList::default())),
            _ => None,
        }
    }
}

/// What typing a search does on a screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchStyle {
    /// The list shrinks to its matches.
    Filter,
    /// The rows are a text, in which the selection goes from match to match.
    Jump,
}

/// The content of the pane beside the list.
#[derive(Default)]
pub struct Detail {
    pub title: Line,
    pub lines: Vec<Line>,
}

/// A text that the user may want on the clipboard.
pub struct Copyable {
    pub what: &'static str,
    pub text: String,
}

impl Copyable {
    fn new(what: &'static str, text: impl Into<String>) -> Self {
        Self {
            what,
            text: text.into(),
        }
    }
}

/// In every method, an `index` is below [`Screen::len`], and `data` is what the last
/// [`Screen::rebuild`] was given.
pub trait Screen {
    /// Makes the rows. `width` is the room for one of them.
    fn rebuild(&mut self, data: &Data, query: &str, width: usize);

    /// Whether another width gives other rows.
    fn wraps(&self) -> bool {
        false
    }

    fn len(&self) -> usize;

    fn row(&self, data: &Data, index: usize, width: usize) -> Line;

    fn subject(&self, data: &Data, index: usize) -> Option<Subject>;

    /// The details of a row, for a pane with this much room. They need not be wrapped.
    fn detail(&self, data: &Data, index: usize, room: Size) -> Detail;

    /// Responds to an action that the app does not handle itself. To change its rows, a screen
    /// changes its options here and returns [`Command::Rebuild`].
    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command;

    /// Whether an action of this screen's tab can do anything in the present view. The footer and
    /// the palette leave out those that cannot.
    fn offers(&self, _action: Action) -> bool {
        true
    }

    /// The list's name, if that is not the name of its tab.
    fn title(&self) -> Option<&'static str> {
        None
    }

    /// What follows the screen's name in the list's title.
    fn subtitle(&self, data: &Data) -> Option<String>;

    /// What to do next when there are no rows.
    fn advice(&self, data: &Data) -> String;

    fn shape(&self, _data: &Data) -> Shape {
        Shape::default()
    }

    /// The titles above the rows, if the [`Shape`] has them.
    fn columns(&self, _data: &Data, _width: usize) -> Line {
        Line::new()
    }

    /// The row to select when the screen is first shown.
    fn start(&self, _data: &Data) -> usize {
        0
    }

    /// The row of `subject`. If several have it, the one nearest to the row `near`.
    fn find(&self, data: &Data, subject: &Subject, near: usize) -> Option<usize> {
        nearest(near, self.len(), |index| {
            self.subject(data, index).as_ref() == Some(subject)
        })
    }

    /// Undoes any filter or fold that would hide `subject` at the next rebuild.
    fn uncover(&mut self, _data: &Data, _subject: &Subject) {}

    /// What the screen shows now, so that Esc can restore it.
    fn view(&self) -> Option<View> {
        None
    }

    fn set_view(&mut self, _view: View) {}

    /// Where the row was written.
    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        self.subject(data, index)?.location(&data.report)
    }

    fn copyable(&self, data: &Data, index: usize) -> Vec<Copyable> {
        let Some(subject) = self.subject(data, index) else {
            return vec![Copyable::new("line", self.row_text(data, index))];
        };
        let mut texts = vec![match &subject {
            Subject::Key(key) => Copyable::new("key", key.to_string()),
            Subject::Layer(name) | Subject::Item { name, .. } => Copyable::new("name", name),
            Subject::Problem { message, .. } => Copyable::new("message", message),
            _ => Copyable::new("line", self.row_text(data, index)),
        }];
        if let Some(value) = subject.value(&data.report) {
            texts.push(Copyable::new("value", value.bare()));
        }
        texts
    }

    fn search_style(&self) -> SearchStyle {
        SearchStyle::Filter
    }

    /// The text that a search of [`SearchStyle::Jump`] looks at.
    fn row_text(&self, _data: &Data, _index: usize) -> String {
        String::new()
    }

    /// Whether the keys for the next and the previous change or source stop here.
    fn is_stop(&self, _index: usize) -> bool {
        false
    }
}

/// Of the rows below `length` that `is_wanted` picks, the one nearest to `near`. After a reload the
/// wanted row is usually where it was, so this seldom looks at more than a few.
fn nearest(near: usize, length: usize, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
    let near = near.min(length);
    for distance in 0..length {
        let below = near + distance;
        if below < length && is_wanted(below) {
            return Some(below);
        }
        if let Some(above) = near.checked_sub(distance + 1)
            && is_wanted(above)
        {
            return Some(above);
        }
    }
    None
}

/// Goes to the layer or the item that `file` holds.
fn go_to_file(data: &Data, file: &Path) -> Option<Command> {
    let report = &data.report;
    if let Some(id) = report.layer_of_file(file) {
        return Some(Command::go(Tab::Layers, Subject::of_layer(report, id)));
    }
    let mut items = report.items.iter();
    let item = items.find(|item| item.file.as_deref() == Some(file))?;
    Some(Command::go(Tab::Items, Subject::of_item(item)))
}

/// Follows a line of a text: to the row of its file, or else into the editor.
fn follow_line(data: &Data, location: Option<Location>) -> Command {
    match location {
        Some(location) => go_to_file(data, &location.file).unwrap_or(Command::OpenFile(location)),
        None => dead_end(None),
    }
}

/// What to say when Enter has no row to go to.
fn dead_end(location: Option<Location>) -> Command {
    match location {
        Some(_) => Command::say("This row leads to no other. Press o to open its file."),
        None => Command::say("This row leads nowhere."),
    }
}
