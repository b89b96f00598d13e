//! Finds the written element that a key with an index stands for.
//!
//! In `permissions.deny.2` the index counts in the list that `show` and `get` print. That list may
//! be joined from several files, with broken and repeated elements left out, so the index says
//! nothing about any one file. The element's origin does.

use super::Refusal;
use crate::cascade;
use crate::model::{Address, Field, KeyPath, LayerId, Node, Report};

pub(super) struct Element {
    /// The innermost element on the way to the key.
    pub address: Address,
    /// The rest of the key, which leads through tables only. Empty if the key is the element's.
    pub below: KeyPath,
}

/// `None` if `key` leads into no list. With `layer`, the element must be written in that one.
pub(super) fn locate(
    report: &Report,
    key: &KeyPath,
    layer: Option<LayerId>,
) -> Result<Option<Element>, Refusal> {
    let Some(list_length) = length_of_list_key(report, key) else {
        return Ok(None);
    };
    let element_key = key.prefix(list_length + 1);
    let fields = cascade::fields(report, &key.prefix(list_length));
    let copies = shown_at(&fields, &element_key);
    if copies.is_empty() {
        return Err(Refusal::NoSuchElement(element_key));
    }
    let is_in_layer = |node: &&&Node| layer.is_none_or(|layer| node.origin.layer == layer);
    let Some(&outermost) = copies.iter().find(is_in_layer) else {
        let id_of = |layer: LayerId| report.layer(layer).id.clone();
        return Err(Refusal::NotInLayer {
            what: element_key.to_string(),
            layer: layer.map(id_of).unwrap_or_default(),
            found_in: copies.iter().map(|node| id_of(node.origin.layer)).collect(),
        });
    };

    let (element, length) = innermost_element(outermost, key, element_key.len())?;
    let shown_as = key.prefix(length);
    let Some(address) = report.address(element.origin, &shown_as) else {
        return Err(Refusal::NotEditable {
            id: report.layer(element.origin.layer).id.clone(),
            why: format!("no file holds {shown_as}"),
        });
    };
    Ok(Some(Element {
        address,
        below: key.segments()[length..].iter().collect(),
    }))
}

/// If `key` leads into a list, how many of its segments name that list.
fn length_of_list_key(report: &Report, key: &KeyPath) -> Option<usize> {
    if let Some(length) = report.effective.first_list_on_the_way(key) {
        return Some(length);
    }
    // A list is shown even if all of it is lost. But a name cannot be an index, and there the
    // layer with a list is just wrong.
    for layer in report.layers.iter().rev() {
        let length = layer
            .settings()
            .and_then(|tree| tree.first_list_on_the_way(key));
        if let Some(length) = length
            && key.segments()[length].parse::<usize>().is_ok()
        {
            return Some(length);
        }
    }
    None
}

/// The element that is shown under `key`, and then its equals in other layers.
fn shown_at<'f>(fields: &'f [Field], key: &KeyPath) -> Vec<&'f Node> {
    if let Some(field) = fields
        .iter()
        .find(|field| field.is_element && field.key == *key)
    {
        let Some(shown) = field.value_or_loser() else {
            return Vec::new();
        };
        let losers = field.losers.iter().map(|loser| &loser.node);
        let mut copies = vec![shown];
        copies.extend(losers.filter(|node| *node == shown && node.origin != shown.origin));
        return copies;
    }
    let holders = fields.iter().filter(|field| key.starts_with(&field.key));
    let Some(holder) = holders.max_by_key(|field| field.key.len()) else {
        return Vec::new();
    };
    let rest: KeyPath = key.segments()[holder.key.len()..].iter().collect();
    Vec::from_iter(holder.value_or_loser().and_then(|value| value.find(&rest)))
}

/// Follows `key` on from the element that its first `length` segments name. Gives the last element
/// on the way, and how many segments name that.
fn innermost_element<'n>(
    outermost: &'n Node,
    key: &KeyPath,
    length: usize,
) -> Result<(&'n Node, usize), Refusal> {
    let mut innermost = (outermost, length);
    let mut node = outermost;
    for (index, name) in key.segments().iter().enumerate().skip(length) {
        if let Some(elements) = node.as_list() {
            let element = name.parse().ok().and_then(|at: usize| elements.get(at));
            node = element.ok_or_else(|| Refusal::NoSuchElement(key.prefix(index + 1)))?;
            innermost = (node, index + 1);
        } else if !node.is_table() {
            return Err(Refusal::WouldOverwrite {
                key: key.clone(),
                other: key.prefix(index),
            });
        } else if let Some(member) = node.get(name) {
            node = member;
        } else {
            break;
        }
    }
    Ok(innermost)
}
