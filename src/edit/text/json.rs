//! One step on a JSON or JSONC text.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObjectProp, CstRootNode};

use super::{Action, Revision, Step};
use crate::formats::{Format, json::options};
use crate::model::{Node, Value};

pub fn apply(text: &str, step: &Step, format: Format) -> Option<Revision> {
    let revision = |after| {
        Some(Revision {
            before: text.to_owned(),
            after,
        })
    };
    if let Action::Replace(value) = step.action
        && value.is_scalar()
    {
        let span = step.current.find(&step.key)?.origin.value?;
        return revision(
            [
                text.get(..span.start())?,
                &value.to_string(),
                text.get(span.end()..)?,
            ]
            .concat(),
        );
    }
    if let Some(added) = add_on_one_line(text, step) {
        return revision(added);
    }
    let root = CstRootNode::parse(text, &options(format)).ok()?;
    let parent = step
        .key
        .parent()
        .segments()
        .iter()
        .try_fold(root.value()?, |node, segment| match node.as_array() {
            Some(list) => list.elements().into_iter().nth(segment.parse().ok()?),
            None => member(&node, segment)?.value(),
        })?;
    let name = step.key.last();
    match (parent.as_array(), step.action) {
        (Some(list), action) => {
            let index = name.parse().ok()?;
            if !matches!(action, Action::Add(_)) {
                list.elements().into_iter().nth(index)?.remove();
            }
            if let Action::Add(value) | Action::Replace(value) = action {
                list.insert(index, input(value));
            }
        }
        (None, Action::Add(value)) => drop(parent.as_object()?.append(name, input(value))),
        (None, Action::Replace(value)) => member(&parent, name)?.set_value(input(value)),
        (None, Action::Remove) => member(&parent, name)?.remove(),
    }
    revision(root.to_string())
}

/// The library would spread an object that stands on one line over several.
fn add_on_one_line(text: &str, step: &Step) -> Option<String> {
    let (Action::Add(value), Some(object)) = (step.action, step.current.find(&step.key.parent()))
    else {
        return None;
    };
    let last = object
        .members()
        .filter_map(|(_, member)| member.origin.key.zip(member.origin.value))
        .max_by_key(|(_, value)| value.end())?;
    let colon = text
        .get(last.0.end()..last.1.start())
        .filter(|colon| colon.trim() == ":")?;
    let member = format!(
        "{}{}{colon}{value}",
        if colon == ":" { "," } else { ", " },
        serde_json::Value::from(step.key.last())
    );
    let is_one_line = !text.get(object.origin.value?.range())?.contains('\n');
    is_one_line.then(|| [&text[..last.1.end()], &member, &text[last.1.end()..]].concat())
}

/// Of duplicates, the last is the one that is read.
fn member(object: &CstNode, name: &str) -> Option<CstObjectProp> {
    object
        .as_object()?
        .properties()
        .into_iter()
        .rfind(|member| member.decoded_name().as_deref() == Some(name))
}

fn input(node: &Node) -> CstInputValue {
    match &node.value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Int(_) | Value::Float(_) => CstInputValue::Number(node.to_string()),
        Value::Text(text) | Value::Date(text) => CstInputValue::String(text.clone()),
        Value::List(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Table(table) => CstInputValue::Object(
            table
                .iter()
                .map(|(name, member)| (name.clone(), input(member)))
                .collect(),
        ),
    }
}
