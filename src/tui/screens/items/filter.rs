//! Which items are listed.

use crate::model::{Item, Report, State};
use crate::present::{self, Line};
use crate::tui::command::Command;
use crate::tui::dialogs::Menu;
use crate::tui::screens::View;

pub const STATES: [State; 5] = [
    State::Active,
    State::OnDemand,
    State::Shadowed,
    State::Disabled,
    State::Invalid,
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    All,
    NotInUse,
    In(State),
}

impl Filter {
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::NotInUse => "not in use",
            Self::In(state) => state.word(),
        }
    }

    pub fn admits(self, item: &Item) -> bool {
        match self {
            Self::All => true,
            Self::NotInUse => !matches!(item.state, State::Active | State::OnDemand),
            Self::In(state) => item.state == state,
        }
    }

    /// Opens the menu of all filters, on this one.
    pub fn choose(self, report: &Report) -> Command {
        let mut menu = Menu::new("Show");
        for filter in [Self::All, Self::NotInUse]
            .into_iter()
            .chain(STATES.map(Self::In))
        {
            let admitted = report.items.iter().filter(|item| filter.admits(item));
            let hint = Line::new().dim(present::count(admitted.count(), "item"));
            menu.add(filter.name(), hint, Command::SetView(View::Items(filter)));
        }
        menu.open_on(self.name())
    }
}
