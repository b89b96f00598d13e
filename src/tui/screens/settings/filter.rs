//! Which settings are listed.

use crate::model::{Field, LayerKind, Report};
use crate::present::{self, Line, layer};
use crate::tui::command::Command;
use crate::tui::dialogs::Menu;
use crate::tui::screens::View;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filter {
    Changed,
    Conflicts,
    All,
    /// Those that the layer with this id wins.
    WonBy(String),
}

impl Filter {
    pub fn name(&self, report: &Report) -> String {
        match self {
            Self::Changed => "changed".to_owned(),
            Self::Conflicts => "in conflict".to_owned(),
            Self::All => "all".to_owned(),
            Self::WonBy(id) => {
                let layer = report.layer_named(id).map(|id| report.layer(id).name());
                format!("won by {}", layer.unwrap_or(id))
            }
        }
    }

    pub fn admits(&self, report: &Report, field: &Field) -> bool {
        match self {
            Self::Changed => field.is_changed(),
            Self::Conflicts => field.is_conflict(),
            Self::All => true,
            Self::WonBy(layer) => {
                let winner = field.winner();
                winner.is_some_and(|id| report.layer(id).id == *layer)
            }
        }
    }

    /// Opens the menu of all filters, on this one.
    pub fn choose(&self, report: &Report) -> Command {
        let mut filters = vec![Self::Changed, Self::Conflicts, Self::All];
        for (layer, tally) in report.layers.iter().zip(layer::tallies(report)) {
            if tally.wins > 0 && layer.kind != LayerKind::Defaults {
                filters.push(Self::WonBy(layer.id.clone()));
            }
        }
        let mut menu = Menu::new("Show");
        for filter in filters {
            let fields = report.fields.iter();
            let count = fields.filter(|field| filter.admits(report, field)).count();
            let hint = Line::new().dim(present::count(count, "setting"));
            menu.add(
                filter.name(report),
                hint,
                Command::SetView(View::Settings(filter)),
            );
        }
        menu.open_on(&self.name(report))
    }
}
