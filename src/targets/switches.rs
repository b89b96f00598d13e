//! Settings that switch an item off, and the edit that switches it on again.

use crate::model::{Change, Fix, Item, KeyPath, Node, Origin, Report};

/// Disables the item if the effective value of `key` is false.
pub fn obey(report: &Report, item: &mut Item, key: &KeyPath) {
    if let Some(switch) = report.effective.find(key) {
        obey_value(report, item, key, switch);
    }
}

/// Disables the item if `switch`, which was written at `key`, is false.
pub fn obey_value(report: &Report, item: &mut Item, key: &KeyPath, switch: &Node) {
    if switch.as_bool() != Some(false) {
        return;
    }
    let reason = format!("{} sets {key} to false.", writer_of(report, switch));
    // The switch is turned where it stands. In another file it could leave half an entry behind.
    let Some(at) = report.address(switch.origin, key) else {
        item.disable(reason);
        return;
    };
    let value = Node::new(true, Origin::default());
    let fix = Fix::new(format!("Set {key} to true"), Change::Replace { at, value });
    item.disable_with_fix(reason, fix);
}

/// Disables the item if the effective list at the dotted `key` has an element that names it.
pub fn obey_list(report: &Report, item: &mut Item, key: &str, names_it: impl Fn(&str) -> bool) {
    let mut elements = report.effective.items_at(key).iter();
    let Some(element) = elements.find(|element| element.as_str().is_some_and(&names_it)) else {
        return;
    };
    let reason = format!("{} lists it in {key}.", writer_of(report, element));
    let fix = Fix::remove(KeyPath::dotted(key), element.value.clone());
    item.disable_with_fix(reason, fix);
}

/// The file or the layer that a value is from, for the start of a sentence.
fn writer_of(report: &Report, value: &Node) -> String {
    match report.file_of(value.origin) {
        Some(file) => report.short(file),
        None => format!("The {} layer", report.layer(value.origin.layer).id),
    }
}
