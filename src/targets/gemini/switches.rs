//! What switches items off, and the edits that switch them on again.

use crate::cascade::{Loader, OnBroken};
use crate::model::{
    Change, Fix, Item, KeyPath, Layer, LayerId, LayerKind, Node, Origin, Report, Role,
};

use super::{STRICT_JSON, user_folder};

/// Something that holds back a whole group of items, such as an untrusted folder.
#[derive(Clone)]
pub struct Barrier {
    /// Whole sentences.
    pub reason: String,
    /// The edit that would lift it.
    pub fix: Option<Fix>,
}

impl Barrier {
    pub fn without_fix(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            fix: None,
        }
    }

    pub fn hold_back(&self, item: &mut Item) {
        match &self.fix {
            Some(fix) => item.disable_with_fix(&self.reason, fix.clone()),
            None => item.disable(&self.reason),
        }
    }

    /// The same barrier, with a sentence in front that says what it means for one kind of item.
    pub fn introduced_by(&self, sentence: &str) -> Self {
        Self {
            reason: format!("{sentence} {}", self.reason),
            fix: self.fix.clone(),
        }
    }
}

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
    let mut fix = None;
    if let Some(at) = report.address(switch.origin, key) {
        let value = Node::new(true, Origin::default());
        let change = Change::Replace { at, value };
        fix = Some(Fix::new(format!("Set {key} to true"), change));
    }
    let reason = format!("{} sets {key} to false.", writer_of(report, switch));
    Barrier { reason, fix }.hold_back(item);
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

/// A file below `~/.gemini` in which Gemini records what the user has switched or approved.
pub struct SwitchFile {
    /// The id of its layer, by which a fix can edit it.
    pub id: &'static str,
    pub path: &'static str,
    pub about: &'static str,
}

impl SwitchFile {
    pub fn add(&self, loader: &mut Loader) -> LayerId {
        let path = user_folder(loader.env).join(self.path);
        let layer = Layer::new(self.id, Role::User, self.about).of_kind(LayerKind::Support);
        loader.add_file(layer, &path, STRICT_JSON, OnBroken::Skips)
    }
}
