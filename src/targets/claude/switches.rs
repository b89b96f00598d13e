//! Switching items on and off: the words that mean either, and the edits that do it, each in a
//! layer where it works and belongs.

use super::settings::LOCAL;
use crate::model::{Fix, Item, KeyPath, Level, Node, Report, Role};

/// What a word in a variable or in front matter means as a switch, if anything.
pub fn on_or_off(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A choice about a project's item goes to the user's private file for that project. In the global
/// file, it would reach other projects' items of the same name.
pub fn for_level(level: Level, fix: Fix) -> Fix {
    match level {
        Level::Project => fix.in_layer(LOCAL),
        Level::User | Level::Managed => fix,
    }
}

/// Whether the user can change the file that holds this setting.
fn is_editable(report: &Report, setting: &Node) -> bool {
    let role = report.layer(setting.origin.layer).role;
    matches!(role, Role::Global | Role::Project | Role::Private)
}

/// Disables an item because of `setting`. `fix` would undo that, and is offered if it can be made.
pub fn disable_by(report: &Report, item: &mut Item, setting: &Node, reason: &str, fix: Fix) {
    let layer = &report.layer(setting.origin.layer).id;
    let reason = format!("{reason}, in {layer}.");
    if is_editable(report, setting) {
        item.disable_with_fix(reason, fix);
    } else {
        item.disable(reason);
    }
}

/// As [`disable_by`], where `element` of the dotted `list` is the cause.
pub fn disable_by_element(
    report: &Report,
    item: &mut Item,
    list: &str,
    element: &Node,
    reason: &str,
) {
    let layer = &report.layer(element.origin.layer).id;
    let fix = Fix::remove(KeyPath::dotted(list), element.value.clone()).in_layer(layer);
    disable_by(report, item, element, reason, fix);
}

/// Disables a user's or a project's item if an administrator allows this `kind` from plugins only.
pub fn apply_plugin_only_lock(report: &Report, item: &mut Item, kind: &str) {
    let Some(lock) = report.effective.get("strictPluginOnlyCustomization") else {
        return;
    };
    let covers_kind = lock.as_bool() == Some(true) || lock.strings().any(|name| name == kind);
    if covers_kind && item.level != Level::Managed {
        item.disable(
            "strictPluginOnlyCustomization allows only those of plugins and managed ones.",
        );
    }
}
