//! When a pod acts on a project's manifest: at once. It has no trust question.

use crate::audit::{Auditor, When};
use crate::cascade::Loader;
use crate::model::{KeyPath, Node};

pub fn add(loader: &Loader, auditor: &mut Auditor) {
    auditor.settings(loader.report(), &when_of_setting);
}

fn when_of_setting(_: &KeyPath, value: &Node) -> Option<When> {
    match value.get("action").unwrap_or(value).as_str() {
        Some("deny" | "ask") => None,
        _ => Some(When::Always),
    }
}
