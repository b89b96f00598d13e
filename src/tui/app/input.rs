//! Routes keys, pastes and the mouse: to the top dialog, else to the search, else to an action.

use crossterm::event::{
    Event as TerminalEvent, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::App;
use crate::tui::dialogs::Input;
use crate::tui::keys::{self, Action, Direction, Key, ctrl};
use crate::tui::layout::{Size, tab_labels};
use crate::tui::screens::SearchStyle;
use crate::tui::subject::Subject;
use crate::tui::text_field::{TextField, Typing};

const ROWS_PER_WHEEL_STEP: usize = 3;

/// A search that is being typed in the footer.
pub struct Search {
    pub field: TextField,
    /// What was selected before, to return to if the search is cancelled.
    origin: Option<Subject>,
    origin_row: usize,
}

impl App {
    pub(super) fn on_terminal_event(&mut self, event: TerminalEvent) {
        match event {
            TerminalEvent::Key(key) if key.kind != KeyEventKind::Release => self.on_key(key),
            TerminalEvent::Paste(text) => self.on_input(Input::Typed(Typing::Paste(&text))),
            TerminalEvent::Mouse(mouse) => self.on_mouse(mouse),
            TerminalEvent::Resize(width, height) => self.size = Size::new(width, height),
            _ => {}
        }
    }

    /// Whether a dialog or the search takes the input.
    pub(in crate::tui) fn is_input_taken(&self) -> bool {
        self.dialogs.top().is_some() || self.search.is_some()
    }

    fn on_key(&mut self, event: KeyEvent) {
        self.status = None;
        let key = Key::from(event);
        let works_everywhere = key == ctrl('c') || key == ctrl('z');
        if self.is_input_taken() && !works_everywhere {
            self.on_input(Input::from(event));
        } else if let Some(action) = keys::action(key, self.tab) {
            self.act(action);
        }
    }

    fn on_input(&mut self, input: Input) {
        if self.dialogs.top().is_some() {
            self.on_dialog_input(input);
        } else {
            self.on_search_input(input);
        }
    }

    fn on_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollUp => self.on_wheel(position, Direction::Backward),
            MouseEventKind::ScrollDown => self.on_wheel(position, Direction::Forward),
            MouseEventKind::Down(MouseButton::Left) if !self.is_input_taken() => {
                self.on_click(position);
            }
            _ => {}
        }
    }

    fn on_wheel(&mut self, position: Position, direction: Direction) {
        let rows = direction.times(ROWS_PER_WHEEL_STEP);
        if self.is_input_taken() {
            self.on_input(Input::Move(rows));
        } else if self.areas().detail.contains(position) {
            self.act(Action::ScrollDetail(direction));
        } else {
            self.pane_mut().move_by(rows);
        }
    }

    fn on_click(&mut self, position: Position) {
        let areas = self.areas();
        let column = usize::from(position.x);
        if areas.tabs.contains(position) {
            let mut labels = tab_labels(self.size.width).into_iter();
            if let Some(label) = labels.find(|label| label.columns.contains(&column)) {
                self.act(Action::Show(label.tab));
            }
        } else if areas.rows.contains(position) {
            let pane = self.pane_mut();
            let index = pane.top + usize::from(position.y - areas.rows.y);
            if pane.selected() == Some(index) {
                self.act(Action::Follow);
            } else if index < pane.screen.len() {
                pane.select(index);
            }
        }
    }

    pub(super) fn start_search(&mut self) {
        self.uncover_list();
        self.search = Some(Search {
            field: TextField::default(),
            origin: self.pane().subject(&self.data),
            origin_row: self.pane().selected().unwrap_or(0),
        });
    }

    fn on_search_input(&mut self, input: Input) {
        let Some(mut search) = self.search.take() else {
            return;
        };
        let style = self.pane().screen.search_style();
        let (pane, data) = self.pane_and_data();
        match input {
            // The query stays, for the keys that go to the next and the previous match.
            Input::Confirm if style == SearchStyle::Jump => return,
            Input::Confirm => {
                let found = pane.subject(data);
                return self.end_search(found.or(search.origin));
            }
            // A search of a text leaves its rows as they are, so they need not be made again.
            Input::Cancel if style == SearchStyle::Jump => {
                pane.query.clear();
                return pane.select(search.origin_row);
            }
            Input::Cancel => {
                self.end_search(search.origin);
                return self.pane_mut().select(search.origin_row);
            }
            Input::Move(rows) => self.move_in_search(rows),
            Input::Cycle(direction) => self.move_in_search(direction.times(1)),
            Input::Typed(typing) => {
                if search.field.take(typing) {
                    pane.search(data, search.field.text(), search.origin_row);
                }
            }
        }
        self.search = Some(search);
    }

    fn move_in_search(&mut self, rows: isize) {
        match self.pane().screen.search_style() {
            SearchStyle::Filter => self.pane_mut().move_by(rows),
            SearchStyle::Jump if rows < 0 => self.act(Action::NextMatch(Direction::Backward)),
            SearchStyle::Jump => self.act(Action::NextMatch(Direction::Forward)),
        }
    }

    /// Shows all rows again, with `selection` selected.
    fn end_search(&mut self, selection: Option<Subject>) {
        let (pane, data) = self.pane_and_data();
        pane.invalidate(data);
        pane.query.clear();
        if let Some(subject) = selection {
            pane.select_subject(data, subject);
        }
    }
}
