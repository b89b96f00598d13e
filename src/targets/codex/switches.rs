//! Settings that switch an item off, and the edit that switches it on again.

use super::features;
use crate::model::{Change, Fix, Item, KeyPath, Node, Origin, Report};

/// Disables the item if the effective value of `key` is false.
pub fn obey(report: &Report, item: &mut Item, key: &KeyPath) {
    if let Some(switch) = report.effective.find(key) {
        obey_value(report, item, key, switch);
    }
}

pub fn obey_feature(report: &Report, item: &mut Item, feature: &str) {
    obey(report, item, &features::key(feature));
}

/// Disables the item if `switch`, which was written at `key`, is false.
pub fn obey_value(report: &Report, item: &mut Item, key: &KeyPath, switch: &Node) {
    if switch.as_bool() != Some(false) {
        return;
    }
    let place = match report.file_of(switch.origin) {
        Some(file) => report.short(file),
        None => format!("The {} layer", report.layer(switch.origin.layer).id),
    };
    let reason = format!("{place} sets {key} to false.");
    // The switch is turned where it stands. In another file it could leave half an entry behind.
    let Some(at) = report.address(switch.origin, key) else {
        item.disable(reason);
        return;
    };
    let value = Node::new(true, Origin::default());
    let fix = Fix::new(format!("Set {key} to true"), Change::Replace { at, value });
    item.disable_with_fix(reason, fix);
}
