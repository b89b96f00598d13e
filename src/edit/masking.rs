//! Keeps a secret that was typed as part of a key out of all that is said about the edit.
//!
//! Masking changes such a key in a report. After `set projects.https://me:TOKEN@host.x 1`, the
//! masked report has the value under `projects.https://me:••••••@host.x`, and nothing under the key
//! as it was typed. So the masked key is needed to find the value, and not only to print it.

use super::Refusal;
use crate::inspect::{Inspector, Need};
use crate::model::{KeyPath, Layer, LayerKind, Node, Origin, Report, Role};
use crate::{cascade, secrets};

/// Which fields of a report are needed.
#[derive(Clone, Copy)]
pub(super) enum Fields {
    OfTheKey,
    All,
}

/// A finished report, and the key of an edit as that report spells it.
pub(super) struct ReportAtKey {
    pub report: Report,
    pub key: KeyPath,
}

impl ReportAtKey {
    /// Finishes the unmasked `report` as `inspector` finishes any.
    pub fn new(inspector: &Inspector, mut report: Report, key: &KeyPath, fields: Fields) -> Self {
        let key = if inspector.reveal {
            key.clone()
        } else {
            mask_with_key(&mut report, key)
        };
        let scope = match fields {
            Fields::All => KeyPath::default(),
            // Fields are derived for a list as a whole.
            Fields::OfTheKey => match report.effective.first_list_on_the_way(&key) {
                Some(length) => key.prefix(length),
                None => key.clone(),
            },
        };
        report.fields = cascade::fields(&report, &scope);
        cascade::tie_problems_to_fields(&mut report);
        Self { report, key }
    }
}

/// Masks `report`, and gives `key` as the report now spells it.
///
/// The key goes through the masking as a layer of its own. So it gets the mask that its names have
/// in the other layers, and never the mask of another name.
fn mask_with_key(report: &mut Report, key: &KeyPath) -> KeyPath {
    let mut tree = Node::empty_table(Origin::default());
    tree.put(key, Node::empty_table(Origin::default()));
    let carrier = Layer::new("", Role::WhatIf, "").of_kind(LayerKind::Support);
    report.layers.push(carrier.holding(tree));
    secrets::mask(report);

    let mut masked = KeyPath::default();
    if let Some(tree) = report.layers.pop().and_then(|carrier| carrier.tree) {
        // The tree is one chain of tables, so the last key of the walk is the whole.
        tree.walk(&mut |reached, _| masked.clone_from(reached));
    }
    masked
}

/// `message` without the secrets in it, and without those of `key`, which it may quote.
pub fn mask_message(inspector: &Inspector, key: &KeyPath, mut message: String) -> String {
    if inspector.reveal {
        return message;
    }
    let Ok((mut report, ())) = inspector.load(Need::Values, |_, _| ()) else {
        return mask_by_looks(key, message);
    };
    let masker = secrets::mask(&mut report);
    mask_names_and_text(key, &mut message, |text| masker.text(text));
    message
}

/// As [`mask_message`], for a text of the history. That is shown long after the report is gone.
pub(super) fn mask_by_looks(key: &KeyPath, mut text: String) -> String {
    mask_names_and_text(key, &mut text, secrets::mask_by_looks);
    text
}

fn mask_names_and_text(key: &KeyPath, text: &mut String, mask: impl Fn(&mut String)) {
    // A token is easier to tell on its own than between the dots of a key.
    for name in key.segments() {
        let mut masked = name.clone();
        mask(&mut masked);
        if masked != *name {
            let [written, shown] = [name, &masked].map(|name| KeyPath::from_iter([name]));
            *text = text.replace(&written.to_string(), &shown.to_string());
        }
    }
    mask(text);
}

impl Refusal {
    /// This refusal of an edit of `key`, fit to be shown.
    pub(super) fn masked(self, inspector: &Inspector, key: &KeyPath) -> Self {
        let message = self.to_string();
        let masked = mask_message(inspector, key, message.clone());
        if masked == message {
            self
        } else {
            Self::QuotesASecret(masked)
        }
    }
}
