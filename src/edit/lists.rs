//! Adds and removes elements by value.

use std::collections::HashSet;

use super::Refusal;
use super::draft::as_written;
use super::drafts::Drafts;
use crate::model::{KeyPath, Kind, LayerId, Node, Origin, Report};

/// The layers whose own list at `list` has this element.
pub(super) fn layers_with(report: &Report, list: &KeyPath, value: &Node) -> Vec<LayerId> {
    let mut layers: Vec<LayerId> = report.layer_ids().collect();
    layers.retain(|&id| {
        let own = report.layer(id).settings().and_then(|tree| tree.find(list));
        own.is_some_and(|own| own.items().contains(value))
    });
    layers
}

/// Whether the layers' lists at this key add up, rather than replace each other.
pub(super) fn are_joined(report: &Report, list: &KeyPath) -> bool {
    let did_join = report
        .effective
        .find(list)
        .is_some_and(|node| node.rule.joins_lists());
    did_join || report.schema.rule(list).joins_lists()
}

pub(super) fn add(
    drafts: &mut Drafts,
    layer: LayerId,
    list: &KeyPath,
    value: &Node,
) -> Result<(), Refusal> {
    let mut elements = elements_to_change(drafts, layer, list)?;
    if elements.contains(value) {
        return Ok(());
    }
    elements.push(value.clone());
    store(drafts, layer, list, elements)
}

pub(super) fn remove(
    drafts: &mut Drafts,
    layer: LayerId,
    list: &KeyPath,
    value: &Node,
) -> Result<(), Refusal> {
    let report = drafts.report;
    let mut elements = elements_to_change(drafts, layer, list)?;
    if elements.contains(value) {
        elements.retain(|element| element != value);
        return store(drafts, layer, list, elements);
    }
    // What is shown may be spelled otherwise in the file, as with a path that was made absolute.
    let shown = report
        .layer(layer)
        .settings()
        .and_then(|tree| tree.find(list));
    let shown = shown
        .map_or(&[][..], Node::items)
        .iter()
        .find(|element| *element == value);
    if let Some(address) = shown.and_then(|element| report.address(element.origin, list)) {
        let (draft, path) = drafts.addressed(&address)?;
        draft.delete(&path);
        return Ok(());
    }
    let found_in = layers_with(report, list, value).into_iter();
    Err(Refusal::NotInLayer {
        what: format!("that element of {list}"),
        layer: report.layer(layer).id.clone(),
        found_in: found_in.map(|id| report.layer(id).id.clone()).collect(),
    })
}

/// Writes a value that comes from elsewhere. A table's members and a joined list's elements go
/// beside those that the layer has. Only a value that both of them set is replaced.
pub(super) fn put_beside_existing(
    drafts: &mut Drafts,
    layer: LayerId,
    key: &KeyPath,
    value: &Node,
) -> Result<(), Refusal> {
    let existing = own_value(drafts, layer, key)?;
    let is_table = existing.as_ref().is_some_and(Node::is_table);
    let is_list = existing
        .as_ref()
        .is_some_and(|node| node.as_list().is_some());
    if is_table && value.is_table() {
        for (name, member) in value.members() {
            put_beside_existing(drafts, layer, &key.child(name), member)?;
        }
        Ok(())
    } else if is_list && value.as_list().is_some() && are_joined(drafts.report, key) {
        let mut elements = existing.map(Node::into_items).unwrap_or_default();
        let mut seen: HashSet<String> = elements.iter().map(Node::to_string).collect();
        let new = value
            .items()
            .iter()
            .filter(|element| seen.insert(element.to_string()));
        elements.extend(new.cloned());
        store(drafts, layer, key, elements)
    } else {
        drafts.set(layer, key, Some(value))
    }
}

/// What the target would read at `key` from the layer's draft.
fn own_value(drafts: &mut Drafts, layer: LayerId, key: &KeyPath) -> Result<Option<Node>, Refusal> {
    let wanted = drafts.draft(layer)?.wanted.clone();
    let mut read = drafts.migrated(drafts.report.layer(layer), &wanted);
    if read.first_list_on_the_way(key).is_some() {
        let message = format!("{key} lies inside an element; set that element as a whole");
        return Err(Refusal::BadValue(message));
    }
    Ok(read.take(key))
}

/// The layer's own list, or else the one that a new list there would replace.
fn elements_to_change(
    drafts: &mut Drafts,
    layer: LayerId,
    list: &KeyPath,
) -> Result<Vec<Node>, Refusal> {
    let report = drafts.report;
    let setting = report.schema.setting(list);
    let is_group = setting.is_none() && report.schema.node(list).is_some();
    if is_group || setting.is_some_and(|setting| !setting.takes(Kind::List)) {
        return Err(Refusal::NotAList(list.clone()));
    }
    let start = match own_value(drafts, layer, list)? {
        Some(own) => Some(own),
        None if are_joined(report, list) => None,
        None => replaced_value(drafts, layer, list)?,
    };
    match start {
        None => Ok(Vec::new()),
        Some(node) if node.is_null() => Ok(Vec::new()),
        Some(node) if node.as_list().is_some() => Ok(node.into_items()),
        // Some keys take one string or a list of them.
        Some(node) if node.as_str().is_some() && setting.is_some() => Ok(vec![node]),
        Some(_) => Err(Refusal::NotAList(list.clone())),
    }
}

/// The value of the strongest layer below `layer` that has one.
fn replaced_value(drafts: &Drafts, layer: LayerId, key: &KeyPath) -> Result<Option<Node>, Refusal> {
    let report = drafts.report;
    for lower in report.layers[..layer.index()].iter().rev() {
        let value = lower.settings().and_then(|tree| tree.find(key));
        let Some(value) = value.filter(|value| lower.is_loaded() && !value.dropped) else {
            continue;
        };
        // The text of a file outside the project must not be copied into one of the user's.
        if let Some(file) = &lower.file
            && report.is_outside(file)
        {
            return Err(Refusal::BadValue(format!(
                "a new list would replace {key} of {}, which leads out of the project and is not \
                 copied; write the whole list with `whyconf set`",
                report.short(file)
            )));
        }
        // A variable must be copied by its name, and not as the secret that it may expand to.
        let written = as_written(lower).and_then(|tree| drafts.migrated(lower, &tree).take(key));
        let value = written.unwrap_or_else(|| value.kept());
        return Ok(Some(value.with_origin(Origin::default())));
    }
    let setting = report.schema.setting(key);
    Ok(setting.and_then(|row| row.assumed.as_deref()).cloned())
}

fn store(
    drafts: &mut Drafts,
    layer: LayerId,
    list: &KeyPath,
    elements: Vec<Node>,
) -> Result<(), Refusal> {
    drafts.set(layer, list, Some(&Node::new(elements, Origin::default())))
}
