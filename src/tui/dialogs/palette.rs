//! Finds any action by its name, on whichever screen it works.

use super::Menu;
use crate::present::{Line, Tone};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::keys::{Action, BINDINGS, Binding, Group};
use crate::tui::screens::Tab;

const KEY_WIDTH: usize = 7;

/// Lists the actions of the open screen first, then the other agents, and moving last.
pub fn palette(data: &Data, tab: Tab, is_available: impl Fn(&Binding) -> bool) -> Command {
    let mut bindings: Vec<&Binding> = BINDINGS.iter().collect();
    bindings.retain(|binding| binding.action != Action::Palette && is_available(binding));
    bindings.sort_by_key(|binding| (!binding.works_on(tab), binding.group));
    let (moving, others): (Vec<_>, Vec<_>) = bindings
        .into_iter()
        .partition(|binding| binding.group == Group::Moving);

    let mut menu = Menu::new("Actions");
    for binding in others {
        add(&mut menu, binding, tab);
    }
    for target in data.other_agents() {
        let name = format!("Switch to {}", target.info().id);
        menu.add(name, Line::new(), Command::SwitchTarget(target));
    }
    for binding in moving {
        add(&mut menu, binding, tab);
    }
    Command::open(menu)
}

fn add(menu: &mut Menu, binding: &Binding, open_tab: Tab) {
    let key = binding.keys[0];
    let hint = Line::of(Tone::Accent, key.to_string());
    if binding.works_on(open_tab) {
        return menu.add(binding.name, hint, Command::Act(binding.action));
    }
    let tab = binding.tabs[0];
    // The user has not seen which row is selected there, so nothing is done to it.
    let command = if binding.group == Group::Row {
        let advice = format!("Select a row and press {key}. {}.", binding.name);
        Command::SayOn(tab, Line::of(Tone::Strong, advice))
    } else {
        Command::ActOn(tab, binding.action)
    };
    let hint = hint.plain(" ").padded(KEY_WIDTH).dim(tab.title());
    menu.add(binding.name, hint, command);
}
