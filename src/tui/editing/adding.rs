//! Adds an element to the selected list, or a key to the selected table.

use std::sync::Arc;

use super::{Inner, Selection, is_meant_for};
use crate::model::{KeyPath, Kind, Node, Report};
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::dialogs::edit::{Goal, NewKey, ValueEditor};

/// Adds to the list or the table that the row is, or else to the one that it is in.
pub fn add(data: &Data, selection: &Selection) -> Command {
    let report = &data.report;
    match selection {
        Selection::List(list) => add_element(report, list.clone(), None),
        Selection::Tool { list, tool } => {
            let editor = ValueEditor::new(report, Goal::Add(list.clone()), None);
            // The bare name would be a rule too, and one that covers every use of the tool.
            let is_server = tool.contains("__");
            let separator = if is_server { "__" } else { "(" };
            Command::open(editor.continuing(&format!("{tool}{separator}")))
        }
        Selection::Table(table) => add_key(report, table.clone()),
        Selection::Setting(field) => {
            let key = field.key.clone();
            let value = field.value_or_loser();
            let is_list = value.is_some_and(|value| value.as_list().is_some());
            if is_list || is_meant_for(report, &key, Kind::List) {
                add_element(report, key, None)
            } else if is_meant_for(report, &key, Kind::Table) {
                add_key(report, key)
            } else {
                add_key(report, key.parent())
            }
        }
        Selection::Inner(inner) => add_beside(report, inner),
    }
}

fn add_beside(report: &Arc<Report>, inner: &Inner) -> Command {
    let parent = inner.key.parent();
    if !inner.is_element {
        return add_key(report, parent);
    }
    if report.effective.first_list_on_the_way(&parent).is_some() {
        return Command::say("This list is inside an element. Press e on the list to extend it.");
    }
    // An element that is a table is much easier to write from a copy of its neighbour.
    let is_good_model = inner.value.is_table() && !inner.value.is_masked();
    add_element(report, parent, is_good_model.then_some(inner.value))
}

/// Opens the editor for a new element, starting on `model` if there is one.
pub fn add_element(report: &Arc<Report>, list: KeyPath, model: Option<&Node>) -> Command {
    if !report.schema.knows(&list) {
        return super::unknown_key(report);
    }
    Command::open(ValueEditor::new(report, Goal::Add(list), model))
}

fn add_key(report: &Arc<Report>, table: KeyPath) -> Command {
    let takes_any_name = report.schema.knows(&table.child("*"));
    if takes_any_name && !table.is_empty() {
        return Command::open(NewKey::new(report, table));
    }
    Command::say("Every key that fits here has a row, set or not. Press / to find it.")
}
