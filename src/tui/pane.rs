//! A screen together with the user's position in it.

use super::data::Data;
use super::keys::Direction;
use super::layout::Size;
use super::screens::{Detail, Screen, SearchStyle};
use super::subject::Subject;

/// A list that is no higher than this keeps no row in sight beyond the selection.
const CRAMPED_HEIGHT: usize = 4;

/// Rows are made only when their screen is about to be shown.
enum Rows {
    NeverMade,
    Current,
    /// They must be made again, and then this is to be selected.
    Outdated(Option<Subject>),
}

pub struct Pane {
    pub screen: Box<dyn Screen>,
    /// The first row in sight.
    pub top: usize,
    /// The first line in sight of the details.
    pub detail_top: usize,
    pub query: String,
    selected: usize,
    rows: Rows,
    /// The width that the rows were made for.
    width: usize,
}

impl Pane {
    pub fn new(screen: Box<dyn Screen>) -> Self {
        Self {
            screen,
            top: 0,
            detail_top: 0,
            query: String::new(),
            selected: 0,
            rows: Rows::NeverMade,
            width: 0,
        }
    }

    /// The selected row, unless there are no rows.
    pub fn selected(&self) -> Option<usize> {
        (self.selected < self.screen.len()).then_some(self.selected)
    }

    pub fn subject(&self, data: &Data) -> Option<Subject> {
        self.screen.subject(data, self.selected()?)
    }

    /// An index past the end selects the last row.
    pub fn select(&mut self, index: usize) {
        self.selected = index;
        self.detail_top = 0;
    }

    /// Has the rows made again, and selects the first of them.
    pub fn select_first(&mut self) {
        self.rows = Rows::Outdated(None);
        self.select(0);
    }

    pub fn move_by(&mut self, rows: isize) {
        self.select(self.selected.saturating_add_signed(rows));
    }

    /// Selects `subject`, undoing any filter or fold that hides it.
    pub fn select_subject(&mut self, data: &Data, subject: Subject) {
        self.screen.uncover(data, &subject);
        self.rows = Rows::Outdated(Some(subject));
        self.detail_top = 0;
    }

    /// Has the rows made again before they are next shown, keeping the selection. `data` must still
    /// be what the present rows were made from.
    pub fn invalidate(&mut self, data: &Data) {
        if matches!(self.rows, Rows::Current) {
            self.rows = Rows::Outdated(self.subject(data));
        }
    }

    /// Makes the rows if need be, and scrolls the selection into sight.
    pub fn settle(&mut self, data: &Data, room: Size) {
        if self.width != room.width && self.screen.wraps() {
            self.invalidate(data);
        }
        self.width = room.width;
        match std::mem::replace(&mut self.rows, Rows::Current) {
            Rows::Current => {}
            Rows::NeverMade => {
                self.screen.rebuild(data, &self.query, room.width);
                self.selected = self.screen.start(data);
            }
            Rows::Outdated(wanted) => {
                self.screen.rebuild(data, &self.query, room.width);
                if let Some(subject) = wanted
                    && let Some(index) = self.screen.find(data, &subject, self.selected)
                {
                    self.selected = index;
                    // The text of a source lies below its first row.
                    if matches!(subject, Subject::PromptSource(..))
                        && self.screen.subject(data, index) != Some(subject)
                    {
                        self.top = index;
                    }
                }
            }
        }
        let length = self.screen.len();
        self.selected = self.selected.min(length.saturating_sub(1));

        let height = room.height.max(1);
        let margin = usize::from(height > CRAMPED_HEIGHT);
        let least_top = (self.selected + margin + 1).saturating_sub(height);
        let greatest_top = self.selected.saturating_sub(margin).max(least_top);
        let last_page = length.saturating_sub(height);
        self.top = self.top.clamp(least_top, greatest_top).min(last_page);
    }

    /// Narrows a list to its matches. In a text, selects the first match at or after `from`.
    pub fn search(&mut self, data: &Data, query: &str, from: usize) {
        query.clone_into(&mut self.query);
        match self.screen.search_style() {
            SearchStyle::Filter => self.select_first(),
            SearchStyle::Jump => {
                let needle = query.to_ascii_lowercase();
                let mut rows = (from..self.screen.len()).chain(0..from.min(self.screen.len()));
                let found = rows.find(|&index| self.row_contains(data, index, &needle));
                self.select(found.unwrap_or(from));
            }
        }
    }

    /// The next row of a text that holds the query.
    pub fn next_match(&self, data: &Data, direction: Direction) -> Option<usize> {
        let needle = self.query.to_ascii_lowercase();
        self.next_row(direction, |index| self.row_contains(data, index, &needle))
    }

    fn row_contains(&self, data: &Data, index: usize, lower_case_needle: &str) -> bool {
        let mut text = self.screen.row_text(data, index);
        text.make_ascii_lowercase();
        text.contains(lower_case_needle)
    }

    /// The next row that `is_wanted` picks, going round the end.
    pub fn next_row(
        &self,
        direction: Direction,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let length = self.screen.len();
        let mut index = self.selected()?;
        for _ in 0..length {
            index = direction.step_round(index, length);
            if is_wanted(index) {
                return Some(index);
            }
        }
        None
    }

    /// The selected row's details, wrapped to `room`. They end a screenful after what is in sight,
    /// which is enough to scroll on.
    pub fn detail(&self, data: &Data, room: Size) -> Detail {
        let Some(index) = self.selected() else {
            return Detail::default();
        };
        let Detail { title, lines } = self.screen.detail(data, index, room);
        let wrapped = lines.into_iter().flat_map(|line| line.wrapped(room.width));
        Detail {
            title,
            lines: wrapped.take(self.detail_top + 2 * room.height).collect(),
        }
    }

    pub fn scroll_detail(&mut self, data: &Data, room: Size, lines: isize) {
        let length = self.detail(data, room).lines.len();
        let last_page = length.saturating_sub(room.height);
        self.detail_top = self.detail_top.saturating_add_signed(lines).min(last_page);
    }
}
