//! Asks for the name of a new key in a table whose names are free, such as that of the variables.

use std::sync::Arc;

use crate::model::{KeyPath, Report};
use crate::tui::dialogs::{Dialog, Hint, Input, Popup, Reply};
use crate::tui::editing;
use crate::tui::layout::Size;
use crate::tui::text_field::TextField;

pub struct NewKey {
    report: Arc<Report>,
    table: KeyPath,
    name: TextField,
}

impl NewKey {
    pub fn new(report: &Arc<Report>, table: KeyPath) -> Self {
        Self {
            report: Arc::clone(report),
            table,
            name: TextField::default(),
        }
    }
}

impl Dialog for NewKey {
    fn popup(&self, room: Size) -> Option<Popup> {
        let hints = [Hint("Enter", "go on to its value"), Hint("Esc", "cancel")];
        let mut popup = Popup::new(format!("Add a key to {}", self.table), &hints, room);
        popup.field(&self.name, "its name");
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Confirm if !self.name.text().trim().is_empty() => {
                let key = self.table.child(self.name.text().trim());
                return Reply::Finish(editing::edit_key(&self.report, key));
            }
            Input::Cancel => return Reply::Close,
            Input::Typed(typing) => {
                self.name.take(typing);
            }
            _ => {}
        }
        Reply::Stay
    }
}
