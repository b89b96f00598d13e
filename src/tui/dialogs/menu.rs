//! A list of commands to choose one from, and the menus that every screen has.

use super::choices::Choices;
use super::{Dialog, Hint, Input, Popup, Reply};
use crate::present::{self, Line};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::layout::Size;
use crate::tui::pane::Pane;

const MAX_ROWS: usize = 14;
const MARKS_WIDTH: usize = 9;
/// More of a text than a row has room for.
const MAX_HINT_BYTES: usize = 200;

pub struct Menu {
    title: String,
    choices: Choices<Command>,
}

impl Menu {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            choices: Choices::new(),
        }
    }

    pub fn add(&mut self, name: impl Into<String>, hint: Line, command: Command) {
        self.choices.add(name, hint, command);
    }

    /// The command that opens the menu, with the choice of this name selected.
    pub fn open_on(mut self, name: &str) -> Command {
        self.choices.start_on(name);
        Command::open(self)
    }
}

impl Dialog for Menu {
    fn popup(&self, room: Size) -> Option<Popup> {
        let hints = [Hint("Enter", "choose"), Hint("Esc", "cancel")];
        let mut popup = Popup::new(&self.title, &hints, room);
        let max_rows = MAX_ROWS.min(room.height.saturating_sub(1));
        self.choices.add_to(&mut popup, max_rows);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            Input::Confirm => {
                if let Some(command) = self.choices.take_selected() {
                    return Reply::Finish(command);
                }
            }
            Input::Cancel => return Reply::Close,
            _ => self.choices.navigate(input),
        }
        Reply::Stay
    }
}

pub fn choose_target(data: &Data) -> Command {
    if !data.is_complete {
        return Command::say("Still loading. Try again in a moment.");
    }
    let mut menu = Menu::new("Switch to");
    for found in &data.detections {
        let id = found.target.info().id;
        let hint = if id == data.info.id {
            // The header has no room for the version when there are many agents.
            let marks = data.problems.marks().padded(MARKS_WIDTH);
            marks.then(present::heading(&data.report))
        } else {
            let marks = data.others.get(id).map(|problems| problems.marks());
            let why = present::presence(&data.report.home, found);
            marks.unwrap_or_default().padded(MARKS_WIDTH).dim(why)
        };
        menu.add(id, hint, Command::SwitchTarget(found.target));
    }
    menu.open_on(data.info.id)
}

/// Offers the texts of the selected row, and the path of its file.
pub fn choose_copy(pane: &Pane, data: &Data) -> Command {
    let mut menu = Menu::new("Copy");
    let mut offer = |what: &str, text: String| {
        if !text.is_empty() {
            let hint = Line::new().dim(&text[..text.floor_char_boundary(MAX_HINT_BYTES)]);
            menu.add(what, hint, Command::Copy(text));
        }
    };
    if let Some(index) = pane.selected() {
        for copyable in pane.screen.copyable(data, index) {
            offer(copyable.what, copyable.text);
        }
        if let Some(location) = pane.screen.location(data, index) {
            offer("path", location.file.to_string_lossy().into_owned());
        }
    }
    if menu.choices.is_empty() {
        return Command::say("There is nothing to copy here.");
    }
    Command::open(menu)
}
