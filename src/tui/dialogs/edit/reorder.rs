//! Moves one element up or down in the list of its own file. Between files, the order is fixed.

use std::sync::Arc;

use super::preview;
use crate::model::{Address, Change, Fix, KeyPath, Node, Report};
use crate::present::{Line, field, layer};
use crate::tui::command::Command;
use crate::tui::dialogs::choices::choice_row;
use crate::tui::dialogs::{Dialog, Hint, Input, Popup, Reply, error_line};
use crate::tui::keys::{self, Action, Direction};
use crate::tui::layout::Size;
use crate::tui::screens::Tab;
use crate::tui::text_field::Typing;

const MAX_ROWS: usize = 11;

pub struct Reorder {
    report: Arc<Report>,
    at: Address,
    /// The key of the list in its layer's tree.
    list: KeyPath,
    /// The element's index in that list, and the one that it is to get.
    from: usize,
    to: usize,
    refusal: Option<String>,
}

impl Reorder {
    /// Opens the dialog, with the element moved by one place.
    pub fn open(report: &Arc<Report>, at: Address, direction: Direction) -> Command {
        let mut found = None;
        if let Some(tree) = report.layer(at.origin.layer).settings() {
            tree.walk(&mut |key, node| {
                let mut elements = node.items().iter();
                if let Some(index) = elements.position(|element| element.origin == at.origin) {
                    found = Some((key.clone(), index));
                }
            });
        }
        let Some((list, index)) = found else {
            return Command::say("In its file, this is not written as an element of a list.");
        };
        let mut dialog = Self {
            report: Arc::clone(report),
            at,
            list,
            from: index,
            to: index,
            refusal: None,
        };
        if dialog.elements().len() < 2 {
            return Command::say("It is the only element in its file. Press m for another file.");
        }
        dialog.move_by(direction.times(1));
        Command::open(dialog)
    }

    fn elements(&self) -> &[Node] {
        let tree = self.report.layer(self.at.origin.layer).settings();
        let list = tree.and_then(|tree| tree.find(&self.list));
        list.map(Node::items).unwrap_or_default()
    }

    fn move_by(&mut self, places: isize) {
        let last = self.elements().len().saturating_sub(1);
        self.to = self.to.saturating_add_signed(places).min(last);
        self.refusal = None;
    }

    /// The present index of the element that would end up at `position`.
    fn index_at(&self, position: usize) -> usize {
        if position == self.to {
            self.from
        } else if (self.from..self.to).contains(&position) {
            position + 1
        } else if (self.to..=self.from).contains(&position) {
            position - 1
        } else {
            position
        }
    }

    fn fix(&self) -> Fix {
        let change = Change::Shift {
            at: self.at.clone(),
            by: self.to.cast_signed() - self.from.cast_signed(),
        };
        Fix::new(format!("Reorder {}", self.list), change)
    }
}

impl Dialog for Reorder {
    fn popup(&self, room: Size) -> Option<Popup> {
        let hints = [
            Hint("↑↓", "move"),
            Hint("Enter", "preview"),
            Hint("Esc", "cancel"),
        ];
        let mut popup = Popup::new(format!("Reorder {}", self.list), &hints, room);
        let elements = self.elements();
        let file = layer::file(&self.report, self.at.origin.layer);
        let place = format!("Place {} of {} in {file}", self.to + 1, elements.len());
        popup.paragraph(&[Line::new().dim(place)]);
        popup.gap();

        let rows = MAX_ROWS.min(room.height.saturating_sub(popup.lines.len()));
        let last_page = elements.len().saturating_sub(rows);
        let first = self.to.saturating_sub(rows / 2).min(last_page);
        for position in (first..elements.len()).take(rows) {
            let value = field::value(&elements[self.index_at(position)]);
            popup
                .lines
                .push(choice_row(value, position == self.to, room.width));
        }
        if let Some(refusal) = &self.refusal {
            popup.paragraph(&[error_line(refusal)]);
        }
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Confirm => return preview(self.fix()),
            Input::Cancel => return Reply::Close,
            Input::Typed(Typing::Key(key)) => match keys::action(key.into(), Tab::Settings) {
                Some(Action::Reorder(direction) | Action::Move(direction)) => {
                    self.move_by(direction.times(1));
                }
                Some(Action::First) => self.move_by(isize::MIN),
                Some(Action::Last) => self.move_by(isize::MAX),
                _ => {}
            },
            _ => self.move_by(input.rows_moved().unwrap_or(0)),
        }
        Reply::Stay
    }

    fn refused(&mut self, why: String) {
        self.refusal = Some(why);
    }
}
