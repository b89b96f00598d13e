//! The actions that keys stand for. Dispatch, the footer, the palette, the help and the manual all
//! come from the one table in [`table`].

mod key;
mod table;

use crossterm::event::KeyEvent;

pub use key::{Key, ctrl, letter};
pub use table::BINDINGS;

use super::screens::Tab;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    pub fn of(distance: isize) -> Self {
        if distance < 0 {
            Self::Backward
        } else {
            Self::Forward
        }
    }

    /// A distance of `steps` in this direction.
    pub fn times(self, steps: usize) -> isize {
        match self {
            Self::Backward => -steps.cast_signed(),
            Self::Forward => steps.cast_signed(),
        }
    }

    /// The position after `position` in a ring of `length` positions.
    pub fn step_round(self, position: usize, length: usize) -> usize {
        match self {
            Self::Backward => (position + length - 1) % length,
            Self::Forward => (position + 1) % length,
        }
    }
}

/// Something that the user asks for. The app handles those that mean the same on every screen, and
/// passes the others to the open screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    // Handled by the app.
    Move(Direction),
    Page(Direction),
    First,
    Last,
    ScrollDetail(Direction),
    NextStop(Direction),
    NextMatch(Direction),
    Show(Tab),
    NextTab(Direction),
    Back,
    Zoom,
    Search,
    Undo,
    History,
    SaveWhatIf,
    EndWhatIf,
    Ask,
    Audit,
    OpenFile,
    Copy,
    ChooseTarget,
    Reload,
    Palette,
    Help,
    Suspend,
    Quit,

    // Handled by the screens.
    Follow,
    Sideways(Direction),
    Fold,
    FoldAll,
    Wrap,
    Budget,
    Record,
    Filter,
    DiffMode,
    ChooseLeft,
    ChooseRight,
    CompareAgainst,
    DiffRivals,
    Edit,
    Add,
    Remove,
    Reorder(Direction),
    MoveToLayer,
    Fix,
    FixAll,
    WhatIf,
    Reveal,
}

/// The heading under which the help and the manual list a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Row,
    Screen,
    General,
    Moving,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Row, Self::Screen, Self::General, Self::Moving];

    pub fn title(self) -> &'static str {
        match self {
            Self::Row => "On the selected row",
            Self::Screen => "On the whole screen",
            Self::General => "Anywhere",
            Self::Moving => "Moving",
        }
    }
}

/// One row of the table of keys.
pub struct Binding {
    pub group: Group,
    pub action: Action,
    /// The first is the one that hints show.
    pub keys: &'static [Key],
    /// What the action does, as a command to the program: "Undo the last edit".
    pub name: &'static str,
    /// The screens on which it works. If none is listed, it works on all.
    pub tabs: &'static [Tab],
    /// Its word in the footer, if it is worth the room there.
    pub footer: Option<&'static str>,
}

impl Binding {
    pub fn works_on(&self, tab: Tab) -> bool {
        self.tabs.is_empty() || self.tabs.contains(&tab)
    }

    pub fn key_names(&self) -> Vec<String> {
        self.keys.iter().map(Key::to_string).collect()
    }
}

/// What `key` means on this screen.
pub fn action(key: Key, tab: Tab) -> Option<Action> {
    let binding = BINDINGS
        .iter()
        .find(|binding| binding.works_on(tab) && binding.keys.contains(&key))?;
    Some(binding.action)
}

/// What `key` means, if it means the same on every screen.
pub fn general_action(key: Key) -> Option<Action> {
    let binding = BINDINGS
        .iter()
        .find(|binding| binding.tabs.is_empty() && binding.keys.contains(&key))?;
    Some(binding.action)
}

/// The first key of each binding, for tests that press keys at random.
pub fn bound_keys() -> Vec<KeyEvent> {
    BINDINGS
        .iter()
        .map(|binding| binding.keys[0].into())
        .collect()
}

/// The table of keys in the manual.
pub fn markdown_table() -> String {
    let mut table = String::from("| keys | screens | action |\n| --- | --- | --- |\n");
    for group in Group::ALL {
        table += &format!("| **{}** | | |\n", group.title());
        for binding in BINDINGS.iter().filter(|binding| binding.group == group) {
            let keys = binding.key_names().join("` `");
            let titles: Vec<_> = binding.tabs.iter().map(|tab| tab.title()).collect();
            let screens = if titles.is_empty() {
                "all".to_owned()
            } else {
                titles.join(", ")
            };
            table += &format!("| `{keys}` | {screens} | {} |\n", binding.name);
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyCode, KeyModifiers};

    use super::*;

    #[test]
    fn no_key_has_two_meanings_on_one_screen() {
        for tab in Tab::ALL {
            for binding in BINDINGS.iter().filter(|binding| binding.works_on(tab)) {
                for &key in binding.keys {
                    assert_eq!(action(key, tab), Some(binding.action), "{key} on {tab:?}");
                }
            }
        }
    }

    #[test]
    fn modifiers_count_except_for_the_shift_of_a_capital() {
        let meaning = |letter, modifiers| {
            general_action(KeyEvent::new(KeyCode::Char(letter), modifiers).into())
        };
        assert_eq!(meaning('q', KeyModifiers::NONE), Some(Action::Quit));
        assert_eq!(meaning('q', KeyModifiers::ALT), None);
        assert_eq!(meaning('q', KeyModifiers::CONTROL), None);
        assert_eq!(meaning('G', KeyModifiers::SHIFT), Some(Action::Last));
        assert_eq!(meaning('G', KeyModifiers::NONE), Some(Action::Last));
    }
}
