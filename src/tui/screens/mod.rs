//! The seven screens. Each is a list of rows, of which only those in sight are ever worded.

mod compare;
mod diff;
mod layers;
mod problems;
mod prompt;
mod providers;
mod settings;

pub use settings::Filter;

use super::data::{Data, Subject};
use super::search::{Entry, rank};
use crate::present::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Settings,
    Layers,
    Providers,
    Diff,
    Prompt,
    Problems,
    Compare,
}

impl Tab {
    pub const ALL: [Self; 7] = [
        Self::Settings,
        Self::Layers,
        Self::Providers,
        Self::Diff,
        Self::Prompt,
        Self::Problems,
        Self::Compare,
    ];

    pub fn title(self) -> &'static str {
        [
            "Settings",
            "Layers",
            "Providers",
            "Diff",
            "Prompt",
            "Problems",
            "Compare",
        ][self as usize]
    }

    /// Whether a search moves through the rows, where on other screens it filters them.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Diff | Self::Prompt)
    }
}

/// An `index` is always below [`Screen::len`], and `data` is that of the last [`Screen::rebuild`].
pub trait Screen {
    fn rebuild(&mut self, data: &Data, query: &str, width: usize);

    fn len(&self) -> usize;

    fn row(&self, data: &Data, index: usize, width: usize) -> Line;

    fn subject(&self, data: &Data, index: usize) -> Subject;

    /// The side pane's title and lines, for a pane of this width and height.
    fn detail(&self, data: &Data, index: usize, size: (usize, usize)) -> (Line, Vec<Line>);

    fn subtitle(&self, data: &Data) -> Option<String>;

    /// What to do next when there are no rows.
    fn advice(&self, data: &Data) -> String;

    /// The line above the rows.
    fn columns(&self, _data: &Data, _width: usize) -> Line {
        Line::new()
    }

    /// The row to select when the screen is first shown.
    fn start(&self, _data: &Data) -> usize {
        0
    }

    /// The row of `subject`. Of several, the one nearest to `near`.
    fn find(&self, data: &Data, subject: &Subject, near: usize) -> Option<usize> {
        nearest_first(near, self.len())
            .filter(|_| *subject != Subject::Nothing)
            .find(|&index| self.subject(data, index) == *subject)
    }

    /// Whether `[` and `]` stop here.
    fn is_stop(&self, _index: usize) -> bool {
        false
    }

    fn searched_text(&self, _data: &Data, _index: usize) -> String {
        String::new()
    }
}

fn nearest_first(near: usize, len: usize) -> impl Iterator<Item = usize> {
    let near = near.min(len);
    (0..=len)
        .flat_map(move |distance| [Some(near + distance), near.checked_sub(distance + 1)])
        .flatten()
        .filter(move |&index| index < len)
}

/// `all` in its own order without a query, and else those that match, the best first.
fn matching<T: Copy>(all: Vec<T>, query: &str, entry: impl Fn(T) -> Entry) -> Vec<T> {
    if query.trim().is_empty() {
        return all;
    }
    rank(
        query,
        &all.iter().map(|row| entry(*row)).collect::<Vec<_>>(),
    )
    .into_iter()
    .map(|index| all[index])
    .collect()
}

pub struct Screens {
    pub settings: settings::Settings,
    layers: layers::Layers,
    providers: providers::Providers,
    pub diff: diff::Diff,
    pub prompt: prompt::Prompt,
    pub problems: problems::Problems,
    compare: compare::Compare,
}

impl Screens {
    pub fn new(data: &Data) -> Self {
        let (layers, providers, diff, problems, compare) = Default::default();
        Self {
            settings: settings::Settings::new(data),
            prompt: prompt::Prompt::new(),
            layers,
            providers,
            diff,
            problems,
            compare,
        }
    }

    pub fn get(&self, tab: Tab) -> &dyn Screen {
        [
            &self.settings as &dyn Screen,
            &self.layers,
            &self.providers,
            &self.diff,
            &self.prompt,
            &self.problems,
            &self.compare,
        ][tab as usize]
    }

    pub fn get_mut(&mut self, tab: Tab) -> &mut dyn Screen {
        match tab {
            Tab::Settings => &mut self.settings,
            Tab::Layers => &mut self.layers,
            Tab::Providers => &mut self.providers,
            Tab::Diff => &mut self.diff,
            Tab::Prompt => &mut self.prompt,
            Tab::Problems => &mut self.problems,
            Tab::Compare => &mut self.compare,
        }
    }
}
