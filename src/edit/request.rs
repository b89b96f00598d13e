//! What a user asks for, with values still as they were typed.

use super::undo::Which;
use super::{Refusal, destination, elements, lists, parse_element, parse_value};
use crate::model::{Change, Destination, Fix, KeyPath, Node, Origin, Report};

#[derive(Clone, Debug)]
pub enum Request {
    Set {
        key: KeyPath,
        text: String,
        to: Destination,
    },
    Unset {
        key: KeyPath,
        from: Destination,
    },
    Add {
        list: KeyPath,
        text: String,
        to: Destination,
    },
    Remove {
        list: KeyPath,
        text: String,
        from: Destination,
    },
    /// A key, or with `element` one element of its list, between the layers with these ids.
    Move {
        key: KeyPath,
        element: Option<String>,
        from: String,
        to: String,
    },
    /// Changes that are ready made: a fix from a report, or an edit of a row on the screen.
    Apply(Fix),
    /// Every fix that has one right answer.
    ApplySafeFixes,
    Undo(Which),
}

impl Request {
    /// Sets `key` in the global file.
    pub fn set(key: KeyPath, text: impl Into<String>) -> Self {
        let text = text.into();
        let to = Destination::Global;
        Self::Set { key, text, to }
    }

    /// Removes `key` from the global file.
    pub fn unset(key: KeyPath) -> Self {
        let from = Destination::Global;
        Self::Unset { key, from }
    }

    /// The key that was typed.
    pub fn key(&self) -> Option<&KeyPath> {
        match self {
            Self::Set { key, .. } | Self::Unset { key, .. } | Self::Move { key, .. } => Some(key),
            Self::Add { list, .. } | Self::Remove { list, .. } => Some(list),
            Self::Apply(_) | Self::ApplySafeFixes | Self::Undo(_) => None,
        }
    }

    /// The request as changes to the unmasked `report`, with a line that describes them. That line
    /// is kept in the history, so it names no value.
    pub(super) fn to_fix(&self, report: &Report) -> Result<Fix, Refusal> {
        if let Some(key) = self.key() {
            self.check_key(report, key)?;
        }
        let fix = match self.clone() {
            Self::Set { key, text, to } => {
                let value = parse_for(report, &key, &text)?;
                Fix::new(format!("Set {key}"), Change::Set { to, key, value })
            }
            Self::Unset { key, from } => {
                Fix::new(format!("Unset {key}"), Change::Unset { from, key })
            }
            Self::Add { list, text, to } => {
                let value = parse_element(report, &list, &text)?;
                Fix::new(format!("Add to {list}"), Change::Add { to, list, value })
            }
            Self::Remove { list, text, from } => {
                let value = existing_element(report, &list, &text);
                let summary = format!("Remove from {list}");
                Fix::new(summary, Change::Remove { from, list, value })
            }
            Self::Move {
                key,
                element,
                from,
                to,
            } => {
                let summary = format!("Move {key} from {from} to {to}");
                Fix::new(summary, to_move(report, key, element, &from, to)?)
            }
            Self::Apply(fix) => fix,
            Self::ApplySafeFixes | Self::Undo(_) => Fix {
                summary: String::new(),
                changes: Vec::new(),
                is_safe: false,
            },
        };
        Ok(fix)
    }

    /// A key that the target does not know cannot be written. One that is there can be taken out.
    fn check_key(&self, report: &Report, key: &KeyPath) -> Result<(), Refusal> {
        let only_takes_out = matches!(self, Self::Unset { .. } | Self::Remove { .. });
        let is_written = || {
            let mut trees = report.layers.iter().filter_map(|layer| layer.settings());
            trees.any(|tree| tree.find(key).is_some())
        };
        if report.schema.knows(key)
            || only_takes_out && (is_written() || super::draft::is_in_some_file(report, key))
        {
            return Ok(());
        }
        Err(Refusal::UnknownKey {
            target: report.target,
            key: key.clone(),
            nearest: report.schema.nearest(key),
        })
    }
}

/// Within an element the schema seldom says what a key takes. There, a string stays a string.
fn parse_for(report: &Report, key: &KeyPath, text: &str) -> Result<Node, Refusal> {
    let value = parse_value(report.schema, key, text)?;
    let is_in_a_list = report.effective.first_list_on_the_way(key).is_some();
    let was_a_string = report.effective.find(key).and_then(Node::as_str).is_some();
    if is_in_a_list && was_a_string && value.is_scalar() && report.schema.setting(key).is_none() {
        return Ok(Node::new(text, Default::default()));
    }
    Ok(value)
}

/// The element that `text` spells. It need not be valid, as a broken one must be removable.
fn existing_element(report: &Report, list: &KeyPath, text: &str) -> Node {
    let as_text = Node::new(text, Default::default());
    let is_written_as_text = !lists::layers_with(report, list, &as_text).is_empty();
    if is_written_as_text {
        as_text
    } else {
        Node::from_argument(text)
    }
}

fn to_move(
    report: &Report,
    key: KeyPath,
    element: Option<String>,
    from: &str,
    to: String,
) -> Result<Change, Refusal> {
    let from_id = destination::layer_named(report, from)?;
    if from == to {
        return Err(Refusal::BadValue(format!("--from and --to are both {to}")));
    }
    let to = Destination::Layer(to);
    if let Some(found) = elements::locate(report, &key, Some(from_id))? {
        return match (found.below.is_empty(), element) {
            (true, None) => Ok(Change::Move {
                at: found.address,
                to,
                key: key.parent(),
            }),
            _ => Err(Refusal::BadValue(format!(
                "{key} is part of an element; move the whole element"
            ))),
        };
    }

    let value_in = |tree: &'_ Node| -> Option<Origin> {
        let node = tree.find(&key)?;
        let Some(text) = &element else {
            return Some(node.origin);
        };
        let wanted = existing_element(report, &key, text);
        let found = node.items().iter().find(|item| **item == wanted)?;
        Some(found.origin)
    };
    let origin = report.layer(from_id).settings().and_then(value_in);
    if let Some(at) = origin.and_then(|origin| report.address(origin, &key)) {
        return Ok(Change::Move { at, to, key });
    }
    let mut found_in = Vec::new();
    for layer in &report.layers {
        if layer.settings().and_then(value_in).is_some() {
            found_in.push(layer.id.clone());
        }
    }
    Err(Refusal::NotInLayer {
        what: match element {
            Some(_) => format!("that element of {key}"),
            None => key.to_string(),
        },
        layer: from.to_owned(),
        found_in,
    })
}
