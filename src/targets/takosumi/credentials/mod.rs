//! What Takosumi takes for a credential, and the masking of all such text in the report.

mod keys;
mod texts;

use std::ops::Range;

pub use keys::refusal_of_key;
pub use texts::likeness;

use crate::cascade::Loader;
use crate::model::{Node, Place, Secrecy, Span};

/// Masks every string and number in `value`, and the text that they were written as.
pub fn hide_value(loader: &mut Loader, value: &mut Node) {
    value.walk_mut(&mut |_, node| {
        if node.as_str().is_some() || node.as_f64().is_some() {
            node.secrecy = Secrecy::Secret;
            let place = loader.report().place(node.origin);
            loader.secret_hints().places.extend(place);
        }
    });
}

/// Masks every string that looks like a credential, wherever it stands. Takosumi looks only at
/// some members, but one under an unknown member or in a broken file is just as secret.
pub fn hide_all(loader: &mut Loader) {
    mark_credentials(loader.settings_mut());
    for id in loader.report().layer_ids() {
        let layer = loader.layer_mut(id);
        if let Some(tree) = &mut layer.tree {
            mark_credentials(tree);
        }
        let Some(source) = layer.source.clone() else {
            continue;
        };
        for content in string_contents(source.text()) {
            if is_credential(&source.text()[content.clone()]) {
                let place = Place::new(&source, Span::from(content));
                loader.secret_hints().places.push(place);
            }
        }
    }
}

pub fn mark_credentials(node: &mut Node) {
    if node.as_str().and_then(likeness).is_some() {
        node.secrecy = Secrecy::Secret;
    }
    for element in node.items_mut() {
        mark_credentials(element);
    }
    for (_, member) in node.members_mut() {
        mark_credentials(member);
    }
}

/// `written` is the text between the quotes of a JSON string, which may not be valid.
fn is_credential(written: &str) -> bool {
    if written.contains('\\')
        && let Ok(decoded) = serde_json::from_str::<String>(&format!("\"{written}\""))
    {
        return likeness(&decoded).is_some();
    }
    likeness(written).is_some()
}

/// Where the text between quotes is, in JSON that may not parse. A string that is never closed
/// ends with its line.
fn string_contents(json: &str) -> Vec<Range<usize>> {
    let mut contents = Vec::new();
    let mut opened_at = None;
    let mut is_escaped = false;
    for (offset, byte) in json.bytes().enumerate() {
        match opened_at {
            None if byte == b'"' => opened_at = Some(offset + 1),
            Some(start) if byte == b'\n' || (byte == b'"' && !is_escaped) => {
                contents.push(start..offset);
                opened_at = None;
            }
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    if let Some(start) = opened_at {
        contents.push(start..json.len());
    }
    contents
}
