//! From a selected key to the dialog that edits, tries or removes its value.

use super::command::Command;
use super::data::Data;
use super::dialogs::{Preview, Purpose, ValueEditor};
use crate::edit::Request;
use crate::model::KeyPath;

pub fn edit(data: &Data, key: &KeyPath, purpose: Purpose) -> Command {
    let report = &data.report;
    if report.global_layer().is_none() {
        return read_only(data);
    }
    let key = key.clone();
    if !report.schema.knows(&key) {
        return Command::say(format!(
            "{} has no such key. Press x to remove it, or o to open its file.",
            data.info.id
        ));
    }
    if report.schema.setting(&key).is_none() && report.schema.node(&key).is_some() {
        return Command::say("This is a group. Choose one of its keys.");
    }
    Command::open(ValueEditor::new(report, key, purpose, None))
}

pub fn remove(data: &Data, key: &KeyPath) -> Command {
    if data.report.global_layer().is_none() {
        return read_only(data);
    }
    Command::open(Preview::of(Request::unset(key.clone())))
}

fn read_only(data: &Data) -> Command {
    let target = data.info.id;
    Command::say(format!(
        "{target} is read-only here. Press o to open the file."
    ))
}
