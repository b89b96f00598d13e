//! A list to choose from, which typing narrows.

use super::{Input, Popup};
use crate::present::{Line, Tone, width_of};
use crate::search::{Entry, rank_with};
use crate::tui::text_field::{TextField, Typing};

struct Choice<T> {
    name: String,
    hint: Line,
    value: T,
}

pub struct Choices<T> {
    filter: TextField,
    all: Vec<Choice<T>>,
    /// The indices of the choices that match the filter, the best first.
    matching: Vec<usize>,
    /// A position in `matching`.
    position: usize,
}

impl<T> Choices<T> {
    pub fn new() -> Self {
        Self {
            filter: TextField::default(),
            all: Vec::new(),
            matching: Vec::new(),
            position: 0,
        }
    }

    pub fn add(&mut self, name: impl Into<String>, hint: Line, value: T) {
        self.matching.push(self.all.len());
        self.all.push(Choice {
            name: name.into(),
            hint,
            value,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Selects the choice with this name, if there is one.
    pub fn start_on(&mut self, name: &str) {
        let mut names = self.matching.iter().map(|&index| &self.all[index].name);
        self.position = names.position(|other| other == name).unwrap_or(0);
    }

    pub fn move_by(&mut self, rows: isize) {
        let last = self.matching.len().saturating_sub(1);
        self.position = self.position.saturating_add_signed(rows).min(last);
    }

    pub fn narrow(&mut self, typing: Typing) {
        if self.filter.take(typing) {
            self.matching = rank_with(self.filter.text(), self.all.len(), |index| {
                Entry::new(&self.all[index].name, "")
            });
            self.position = 0;
        }
    }

    /// Moves or narrows. What to do on Enter and Esc is up to the dialog.
    pub fn navigate(&mut self, input: Input) {
        match input {
            Input::Move(rows) => self.move_by(rows),
            Input::Cycle(direction) => self.move_by(direction.times(1)),
            Input::Typed(typing) => self.narrow(typing),
            Input::Confirm | Input::Cancel => {}
        }
    }

    /// `None` if nothing matches the filter.
    pub fn selected(&self) -> Option<&T> {
        let index = *self.matching.get(self.position)?;
        Some(&self.all[index].value)
    }

    /// Gives up the selected value. The list is empty afterwards.
    pub fn take_selected(&mut self) -> Option<T> {
        let index = *self.matching.get(self.position)?;
        let mut whole = std::mem::replace(self, Self::new());
        Some(whole.all.swap_remove(index).value)
    }

    /// Adds the filter's field, and at most `max_rows` choices around the selected one.
    pub fn add_to(&self, popup: &mut Popup, max_rows: usize) {
        popup.field(&self.filter, "type to filter");
        if self.matching.is_empty() {
            let advice = Line::new().dim("  Nothing matches. Ctrl-U clears.");
            return popup.lines.push(advice);
        }
        let max_rows = max_rows.max(1);
        let names = self.all.iter().map(|choice| width_of(&choice.name));
        // A name that is longer than this only pushes its own hint to the right.
        let name_width = names.max().unwrap_or(0).min(popup.width * 2 / 3);
        let first = (self.position + 1).saturating_sub(max_rows);
        let end = self.matching.len().min(first + max_rows);
        for position in first..end {
            let choice = &self.all[self.matching[position]];
            let name = Line::new().plain(&choice.name).padded(name_width);
            let row = name.plain("   ").then(choice.hint.clone());
            let is_selected = position == self.position;
            popup.lines.push(choice_row(row, is_selected, popup.width));
        }
        popup.has_more = end < self.matching.len();
    }
}

/// One row of any list in a dialog, with the mark and the look of the selection if it has it.
pub fn choice_row(row: Line, is_selected: bool, width: usize) -> Line {
    if is_selected {
        let marked = Line::new().plain("▸ ").then(row);
        marked.fitted(width).in_tone(Tone::Selection)
    } else {
        row.indented(2).clipped(width)
    }
}
