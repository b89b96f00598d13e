//! The one table of keys. Dispatch, the footer, the help screen and the manual all come from it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::screens::Tab::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(isize),
    Page(isize),
    First,
    Last,
    ScrollDetail(isize),
    /// Folds or unfolds a group, or scrolls sideways.
    Sideways(isize),
    Fold,
    FoldAll,
    Wrap,
    NextStop(isize),
    NextMatch(isize),
    Show(Tab),
    NextTab(isize),
    Follow,
    Back,
    Search,
    Filter,
    OnlyDifferences,
    DiffMode,
    ChooseSide(usize),
    DiffField,
    Edit,
    Unset,
    Undo,
    WhatIf,
    ClearWhatIf,
    Ask,
    Open,
    Copy,
    Reveal,
    Target,
    Reload,
    Help,
    Suspend,
    Quit,
}

pub struct Binding {
    /// As [`name`] spells them, each with its action.
    keys: &'static [(&'static str, Action)],
    /// The screens on which it works; none listed means all.
    tabs: &'static [Tab],
    /// Its word in the footer, if it is worth the room there.
    pub footer: &'static str,
    pub help: &'static str,
}

const fn bind(
    keys: &'static [(&'static str, Action)],
    tabs: &'static [Tab],
    footer: &'static str,
    help: &'static str,
) -> Binding {
    Binding {
        keys,
        tabs,
        footer,
        help,
    }
}

/// The footer shows as many as fit, in this order.
#[rustfmt::skip]
pub const BINDINGS: &[Binding] = {
    use Action::*;
    &[
        bind(&[("/", Search)], &[], "search", "Search. Ctrl-U clears, Enter selects the best match"),
        bind(&[("e", Edit)], &[Settings, Problems], "edit", "Edit the key in your global file, with a preview"),
        bind(&[("e", Edit)], &[Providers], "switch on", "Edit the setting that would switch the item on"),
        bind(&[("f", Filter)], &[Settings], "filter", "Filter: changed, in conflict, won by a layer, all"),
        bind(&[("w", WhatIf)], &[Settings], "try", "What if: try a value, without writing it"),
        bind(&[("w", WhatIf)], &[Layers], "what if off", "What if: switch the layer off, or on again"),
        bind(&[("<", ChooseSide(0)), (">", ChooseSide(1))], &[Diff], "sides", "Choose the left or the right side"),
        bind(&[("m", DiffMode)], &[Diff], "key/text", "Compare by key, as text, or a what-if's prompt"),
        bind(&[("f", OnlyDifferences)], &[Diff], "only ≠", "Show only the differences, or everything"),
        bind(&[("[", NextStop(-1)), ("]", NextStop(1))], &[Diff], "change", "Previous or next change"),
        bind(&[("[", NextStop(-1)), ("]", NextStop(1))], &[Prompt], "source", "Previous or next source"),
        bind(&[("z", Wrap)], &[Prompt], "wrap", "Wrap long lines, or not"),
        bind(&[("Enter", Follow)], &[], "go to", "Go to the row's layer, field, problem or file"),
        bind(&[("Esc", Back), ("Backspace", Back)], &[], "", "Go back"),
        bind(&[("d", DiffField)], &[Settings, Layers], "diff", "Diff the layers that compete here"),
        bind(&[("o", Open)], &[], "open", "Open the file at the line in $VISUAL or $EDITOR"),
        bind(&[("a", Ask)], &[], "may it…?", "Ask whether the agent may read, write or run something"),
        bind(&[("t", Target)], &[], "target", "Switch to another target"),
        bind(&[("y", Copy)], &[], "copy", "Copy the key, the value or the path"),
        bind(&[("x", Unset), ("Delete", Unset)], &[Settings, Problems], "unset", "Remove the key from your global file"),
        bind(&[("u", Undo)], &[], "undo", "Undo the last edit"),
        bind(&[("r", Reveal)], &[Settings, Providers], "", "Reveal this one secret"),
        bind(&[("W", ClearWhatIf)], &[], "", "End every what-if"),
        bind(&[("n", NextMatch(1)), ("N", NextMatch(-1))], &[Diff, Prompt], "", "Next or previous match of the search"),
        bind(&[("Space", Fold)], &[Settings], "", "Fold or unfold the group"),
        bind(&[("z", FoldAll)], &[Settings], "", "Fold or unfold all groups"),
        bind(&[("↑", Move(-1)), ("↓", Move(1)), ("k", Move(-1)), ("j", Move(1))], &[], "", "Move. The wheel and a click work too"),
        bind(&[("←", Sideways(-1)), ("→", Sideways(1)), ("h", Sideways(-1)), ("l", Sideways(1))], &[Settings, Diff, Prompt], "", "Fold and unfold, or scroll sideways"),
        bind(&[("PgUp", Page(-1)), ("PgDn", Page(1))], &[], "", "Move by a page"),
        bind(&[("Ctrl-U", Page(-1)), ("Ctrl-D", Page(1))], &[], "", "Move by a page, as in vim"),
        bind(&[("Home", First), ("End", Last), ("g", First), ("G", Last)], &[], "", "First or last row"),
        bind(&[("K", ScrollDetail(-1)), ("J", ScrollDetail(1))], &[], "", "Scroll the side pane"),
        bind(&[("1", Show(Settings)), ("2", Show(Layers)), ("3", Show(Providers)), ("4", Show(Diff)), ("5", Show(Prompt)), ("6", Show(Problems)), ("7", Show(Compare))], &[], "", "Go to a screen"),
        bind(&[("Tab", NextTab(1)), ("Shift-Tab", NextTab(-1))], &[], "", "Next or previous screen"),
        bind(&[("R", Reload)], &[], "", "Reload. Changes to files show without it"),
        bind(&[("Ctrl-Z", Suspend)], &[], "", "Suspend"),
        bind(&[("?", Help)], &[], "help", "Show the keys"),
        bind(&[("q", Quit), ("Ctrl-C", Quit)], &[], "quit", "Quit"),
    ]
};

impl Binding {
    pub fn works_on(&self, tab: Tab) -> bool {
        self.tabs.is_empty() || self.tabs.contains(&tab)
    }

    pub fn action(&self) -> Action {
        self.keys[0].1
    }

    pub fn all_keys(&self) -> Vec<&'static str> {
        self.keys.iter().map(|(key, _)| *key).collect()
    }

    /// The first key for each action.
    pub fn main_keys(&self) -> String {
        let mut keys = self.keys.to_vec();
        keys.dedup_by_key(|(_, action)| *action);
        keys.iter().map(|(key, _)| *key).collect()
    }
}

pub fn name(key: KeyEvent) -> String {
    let name = match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return format!("Ctrl-{}", letter.to_ascii_uppercase());
        }
        KeyCode::Char(' ') => "Space",
        KeyCode::Char(letter) => return letter.to_string(),
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::BackTab => "Shift-Tab",
        other => return format!("{other:?}"),
    };
    name.to_owned()
}

pub fn action(key: &str, tab: Tab) -> Option<Action> {
    BINDINGS
        .iter()
        .filter(|binding| binding.works_on(tab))
        .flat_map(|binding| binding.keys)
        .find(|(name, _)| *name == key)
        .map(|(_, action)| *action)
}

/// The table of keys in the manual.
pub fn markdown_table() -> String {
    let row = |binding: &Binding| {
        let tabs: Vec<_> = binding.tabs.iter().map(|tab| tab.title()).collect();
        format!(
            "| `{}` | {} | {} |\n",
            binding.all_keys().join("` `"),
            if tabs.is_empty() {
                "all".to_owned()
            } else {
                tabs.join(", ")
            },
            binding.help
        )
    };
    format!(
        "| keys | screens | action |\n| --- | --- | --- |\n{}",
        BINDINGS.iter().map(row).collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_on_one_screen() {
        for tab in Tab::ALL {
            for (key, expected) in BINDINGS
                .iter()
                .filter(|binding| binding.works_on(tab))
                .flat_map(|binding| binding.keys)
            {
                assert_eq!(action(key, tab), Some(*expected), "{key} on {tab:?}");
            }
        }
    }
}
