//! The one table of keys.

use crossterm::event::KeyCode;

use super::Direction::{Backward, Forward};
use super::key::{Key, ctrl, letter, special};
use super::{Action, Binding, Group};
use crate::tui::screens::Tab::{self, Compare, Diff, Items, Layers, Problems, Prompt, Settings};

/// The footer shows its words in this order, and drops the later ones when they do not fit.
#[rustfmt::skip] // One binding to a line or two keeps the table readable.
pub const BINDINGS: &[Binding] = &[
    general(Action::Search, &[letter('/')], "Search").footer("search"),

    row(Action::Fix, &[letter('f')], "Fix the problem")
        .on(&[Problems]).footer("fix"),
    row(Action::Edit, &[letter('e')], "Edit the value")
        .on(&[Settings, Problems]).footer("edit"),
    row(Action::Edit, &[letter('e')], "Switch the item on or off")
        .on(&[Items]).footer("on/off"),
    row(Action::Add, &[letter('n')], "Add an element, a rule or a key")
        .on(&[Settings]).footer("add"),
    row(Action::Remove, &[letter('x'), special(KeyCode::Delete)], "Remove the value")
        .on(&[Settings, Problems]).footer("remove"),

    screen(Action::Filter, &[letter('f')], "Filter the settings")
        .on(&[Settings]).footer("filter"),
    screen(Action::Filter, &[letter('f')], "Filter the items by their state")
        .on(&[Items]).footer("filter"),
    screen(Action::FixAll, &[letter('F')], "Fix all problems that have one safe fix")
        .on(&[Problems]).footer("fix all safe"),
    screen(Action::Audit, &[letter('A')], "Show the audit, or the problems")
        .on(&[Problems]).footer("audit/problems"),
    screen(Action::Zoom, &[letter('+')], "Zoom the list, then the details, then neither")
        .on(&[Settings, Layers, Items, Prompt, Problems, Compare]).footer("zoom"),
    screen(Action::FoldAll, &[letter('z')], "Fold or unfold all groups")
        .on(&[Settings, Items]),
    screen(Action::ChooseLeft, &[letter('<')], "Choose the left side")
        .on(&[Diff]).footer("left"),
    screen(Action::ChooseRight, &[letter('>')], "Choose the right side")
        .on(&[Diff]).footer("right"),
    screen(Action::CompareAgainst, &[letter('c')], "Compare against a revision, folder or report")
        .on(&[Diff]).footer("against…"),
    screen(Action::DiffMode, &[letter('m')], "Compare by key, as text, or a what-if's prompt")
        .on(&[Diff]).footer("key/text"),
    screen(Action::Filter, &[letter('f')], "Show only the differences, or everything")
        .on(&[Diff]).footer("only ≠"),
    screen(Action::Record, &[letter('L')], "Record what the installed agent really sends")
        .on(&[Prompt]).footer("live"),
    screen(Action::Budget, &[letter('b')], "Show the budget, or the text")
        .on(&[Prompt]).footer("budget/text"),
    screen(Action::Wrap, &[letter('z')], "Wrap long lines, or not")
        .on(&[Prompt]).footer("wrap"),

    general(Action::Ask, &[letter('a')], "Ask if the agent may read, write or run something")
        .footer("may it…?"),
    general(Action::Audit, &[letter('A')], "Audit what the project would make any agent do"),
    general(Action::Undo, &[letter('u')], "Undo the last edit").footer("undo"),
    row(Action::Remove, &[letter('x'), special(KeyCode::Delete)], "Switch this source off")
        .on(&[Prompt]).footer("switch off"),
    row(Action::WhatIf, &[letter('w')], "What if: try a value without writing it")
        .on(&[Settings]).footer("try"),
    row(Action::WhatIf, &[letter('w')], "What if: switch the layer off, or on again")
        .on(&[Layers]).footer("try without"),
    row(Action::Follow, &[special(KeyCode::Enter)], "Go to the row's layer, setting or problem")
        .footer("go to"),
    row(Action::OpenFile, &[letter('o')], "Open the file at this line in your editor")
        .footer("open"),
    row(Action::MoveToLayer, &[letter('m')], "Move the value to another file")
        .on(&[Settings]).footer("move"),
    row(Action::Reorder(Backward), &[letter('[')], "Move the element up in its list")
        .on(&[Settings]),
    row(Action::Reorder(Forward), &[letter(']')], "Move the element down in its list")
        .on(&[Settings]),
    row(Action::DiffRivals, &[letter('d')], "Diff the layers that compete here")
        .on(&[Settings, Layers]),
    row(Action::Copy, &[letter('y')], "Copy the key, the value or the path"),
    row(Action::Reveal, &[letter('r')], "Reveal this one secret")
        .on(&[Settings, Items, Prompt]),
    row(Action::Fold, &[letter(' ')], "Fold or unfold the row")
        .on(&[Settings, Items]),

    general(Action::History, &[letter('U')], "Show the history of edits, and undo any"),
    general(Action::SaveWhatIf, &[letter('s')], "Save the values that a what-if tries"),
    general(Action::EndWhatIf, &[letter('W')], "End every what-if"),
    general(Action::ChooseTarget, &[letter('t')], "Switch to another agent"),
    general(Action::Reload, &[letter('R')], "Reload the files"),
    general(Action::Suspend, &[ctrl('z')], "Suspend"),
    general(Action::Palette, &[letter(':'), ctrl('p')], "Find any action by its name").footer("more"),
    general(Action::Help, &[letter('?')], "Show the keys").footer("help"),
    general(Action::Quit, &[letter('q'), ctrl('c')], "Quit").footer("quit"),

    moving(Action::Show(Settings), &[letter('1')], "Go to Settings"),
    moving(Action::Show(Layers), &[letter('2')], "Go to Layers"),
    moving(Action::Show(Items), &[letter('3')], "Go to Skills & servers"),
    moving(Action::Show(Diff), &[letter('4')], "Go to Diff"),
    moving(Action::Show(Prompt), &[letter('5')], "Go to Prompt"),
    moving(Action::Show(Problems), &[letter('6')], "Go to Problems"),
    moving(Action::Show(Compare), &[letter('7')], "Go to Compare"),
    moving(Action::NextTab(Forward), &[special(KeyCode::Tab)], "Next screen"),
    moving(Action::NextTab(Backward), &[special(KeyCode::BackTab)], "Previous screen"),
    moving(Action::Back, &[special(KeyCode::Esc), special(KeyCode::Backspace)], "Go back"),
    moving(Action::Move(Forward), &[special(KeyCode::Down), letter('j')], "Next row"),
    moving(Action::Move(Backward), &[special(KeyCode::Up), letter('k')], "Previous row"),
    moving(Action::Page(Forward), &[special(KeyCode::PageDown), ctrl('d')], "Next page"),
    moving(Action::Page(Backward), &[special(KeyCode::PageUp), ctrl('u')], "Previous page"),
    moving(Action::First, &[special(KeyCode::Home), letter('g')], "First row"),
    moving(Action::Last, &[special(KeyCode::End), letter('G')], "Last row"),
    moving(Action::Sideways(Backward), &[special(KeyCode::Left), letter('h')], "Fold, or scroll left")
        .on(&[Settings, Items, Diff, Prompt]),
    moving(Action::Sideways(Forward), &[special(KeyCode::Right), letter('l')], "Unfold, or scroll right")
        .on(&[Settings, Items, Diff, Prompt]),
    moving(Action::NextStop(Forward), &[letter(']')], "Next change or source")
        .on(&[Diff, Prompt]).footer("next"),
    moving(Action::NextStop(Backward), &[letter('[')], "Previous change or source")
        .on(&[Diff, Prompt]),
    moving(Action::NextMatch(Forward), &[letter('n')], "Next match of the search")
        .on(&[Diff, Prompt]),
    moving(Action::NextMatch(Backward), &[letter('N')], "Previous match of the search")
        .on(&[Diff, Prompt]),
    moving(Action::ScrollDetail(Forward), &[letter('J')], "Scroll the details down"),
    moving(Action::ScrollDetail(Backward), &[letter('K')], "Scroll the details up"),
];

const fn row(action: Action, keys: &'static [Key], name: &'static str) -> Binding {
    Binding::new(Group::Row, action, keys, name)
}

const fn screen(action: Action, keys: &'static [Key], name: &'static str) -> Binding {
    Binding::new(Group::Screen, action, keys, name)
}

const fn general(action: Action, keys: &'static [Key], name: &'static str) -> Binding {
    Binding::new(Group::General, action, keys, name)
}

const fn moving(action: Action, keys: &'static [Key], name: &'static str) -> Binding {
    Binding::new(Group::Moving, action, keys, name)
}

impl Binding {
    const fn new(group: Group, action: Action, keys: &'static [Key], name: &'static str) -> Self {
        Self {
            group,
            action,
            keys,
            name,
            tabs: &[],
            footer: None,
        }
    }

    const fn on(self, tabs: &'static [Tab]) -> Self {
        Self { tabs, ..self }
    }

    const fn footer(self, word: &'static str) -> Self {
        Self {
            footer: Some(word),
            ..self
        }
    }
}
