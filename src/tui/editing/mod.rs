//! From the selected row to the dialog that changes it.
//!
//! An edit acts on what the row shows and on nothing else. An element, or a part of a value, is
//! found by its address in its file. So its neighbours stay as they are, even the masked ones.

mod adding;
mod copies;

use std::sync::Arc;

pub use adding::{add, add_element};
pub use copies::{move_to_layer, remove};

use super::command::Command;
use super::data::Data;
use super::dialogs::edit::{Goal, Placement, Preview, Reorder, ValueEditor};
use super::keys::Direction;
use crate::edit::{Request, why_not_editable};
use crate::model::{Address, Change, Destination, Field, Fix, KeyPath, Kind, Node, Report};

/// What a row of the Settings screen shows.
pub enum Selection<'r> {
    /// A table whose members have rows of their own.
    Table(KeyPath),
    /// A list whose elements have rows of their own.
    List(KeyPath),
    /// The rules of one tool in a list.
    Tool {
        list: KeyPath,
        tool: &'r str,
    },
    /// A setting that is no element.
    Setting(&'r Field),
    Inner(Inner<'r>),
}

/// An element of a list, or a member of a table that lies inside a setting's value.
pub struct Inner<'r> {
    /// The field that is this value, or holds it.
    pub field: &'r Field,
    pub key: KeyPath,
    pub value: &'r Node,
    pub is_element: bool,
}

impl<'r> Selection<'r> {
    pub fn of_field(field: &'r Field) -> Self {
        match field.value_or_loser() {
            Some(value) if field.is_element => Self::Inner(Inner {
                field,
                key: field.key.clone(),
                value,
                is_element: true,
            }),
            _ => Self::Setting(field),
        }
    }

    pub fn of_key(report: &'r Report, key: &KeyPath) -> Self {
        match report.field(key) {
            Some(field) => Self::of_field(field),
            None => Self::Table(key.clone()),
        }
    }
}

/// Opens the preview of a fix that needs no further choice.
pub fn apply(fix: Fix) -> Command {
    Command::open(Preview::of(Request::Apply(fix)))
}

pub fn edit(data: &Data, selection: &Selection) -> Command {
    let report = &data.report;
    match selection {
        Selection::Setting(field) => edit_key(report, field.key.clone()),
        Selection::Inner(inner) => match address(report, inner.value, &inner.key) {
            Ok(at) => open_editor(report, Goal::replace(at, inner.value), Some(inner.value)),
            Err(why) => Command::say(why),
        },
        Selection::Table(_) => Command::say("This is a group. Select one of its keys."),
        Selection::List(_) | Selection::Tool { .. } => {
            Command::say("Select one element to change it, or press n to add one.")
        }
    }
}

/// Opens the editor for a whole setting. It starts on the user's own value, because that is most
/// likely the one that they want, and else on the effective one.
pub fn edit_key(report: &Arc<Report>, key: KeyPath) -> Command {
    if !report.schema.knows(&key) {
        return unknown_key(report);
    }
    if report.schema.rule(&key).joins_lists() && !holds_a_non_list(report, &key) {
        return add_element(report, key, None);
    }
    let global = report.global_layer().map(|id| report.layer(id));
    let own = global.and_then(|layer| layer.settings()?.find(&key));
    let start = own.or_else(|| report.value(&key)).cloned();
    open_editor(report, Goal::Set(key), start.as_ref())
}

/// Whether some layer has put something else where a list belongs. Only replacing that can mend it.
fn holds_a_non_list(report: &Report, key: &KeyPath) -> bool {
    let mut trees = report.layers.iter().filter_map(|layer| layer.settings());
    trees.any(|tree| tree.find(key).is_some_and(|node| node.as_list().is_none()))
}

/// What if the setting had another value?
pub fn try_value(data: &Data, selection: &Selection) -> Command {
    let report = &data.report;
    match selection {
        Selection::Setting(field) if report.schema.knows(&field.key) => {
            open_editor(report, Goal::Try(field.key.clone()), field.value.as_ref())
        }
        Selection::Setting(_) => unknown_key(report),
        Selection::List(list) | Selection::Tool { list, .. } => {
            open_editor(report, Goal::Try(list.clone()), None)
        }
        Selection::Inner(inner) if inner.field.is_element => {
            open_editor(report, Goal::Try(inner.field.key.parent()), None)
        }
        Selection::Inner(inner) => try_value(data, &Selection::Setting(inner.field)),
        Selection::Table(_) => Command::say("This is a group. Select one of its keys."),
    }
}

/// Offers to write the values that are being tried.
pub fn save_trials(data: &Data, trials: &[(KeyPath, Node)]) -> Command {
    if trials.is_empty() {
        return Command::say("No value is being tried. Press w on a setting to try one.");
    }
    let mut changes = Vec::new();
    let mut keys = Vec::new();
    for (key, value) in trials {
        keys.push(key.to_string());
        changes.push(Change::Set {
            to: Destination::Global,
            key: key.clone(),
            value: value.clone(),
        });
    }
    let fix = Fix {
        summary: format!("Set {}", keys.join(", ")),
        changes,
        is_safe: false,
    };
    let placement = Placement::new(&data.report, "Save the what-if", Vec::new(), fix);
    Command::open(placement.then(Command::EndTrials))
}

/// Opens the dialog that moves an element within its list, with the first step taken.
pub fn reorder(data: &Data, selection: &Selection, direction: Direction) -> Command {
    let report = &data.report;
    let inner = match selection {
        Selection::Inner(inner) if inner.is_element => inner,
        _ => return Command::say("Only an element of a list has a place. Space unfolds a list."),
    };
    match address(report, inner.value, &inner.key) {
        Ok(at) => Reorder::open(report, at, direction),
        Err(why) => Command::say(why),
    }
}

fn open_editor(report: &Arc<Report>, goal: Goal, start: Option<&Node>) -> Command {
    if start.is_some_and(|value| !value.is_scalar() && value.is_masked()) {
        return Command::say("It holds a secret. Space unfolds it, to change one part at a time.");
    }
    Command::open(ValueEditor::new(report, goal, start))
}

fn unknown_key(report: &Report) -> Command {
    let target = report.target;
    Command::say(format!(
        "{target} has no such key. Press x to remove it, or 6 for its problem."
    ))
}

/// Where `value` is written, or else a sentence on why it cannot be changed there.
fn address(report: &Report, value: &Node, shown_as: &KeyPath) -> Result<Address, String> {
    let layer = report.layer(value.origin.layer);
    if let Some(why) = why_not_editable(report, layer) {
        return Err(format!(
            "This is from {}, which cannot be edited: {why}.",
            layer.name()
        ));
    }
    let address = report.address(value.origin, shown_as);
    address.ok_or_else(|| format!("{} derives this value; no file holds it.", report.target))
}

/// Whether the schema allows this kind of value at `key` in so many words.
fn is_meant_for(report: &Report, key: &KeyPath, kind: Kind) -> bool {
    let setting = report.schema.setting(key);
    setting.is_some_and(|setting| setting.kinds.contains(&kind))
}
