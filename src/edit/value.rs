//! From what a user typed to a checked value.

use super::Refusal;
use crate::cascade::check_value;
use crate::model::{KeyPath, Kind, Node, Origin, Report, Schema, Setting};

/// Reads `text` as the type that `key` takes.
pub fn parse_value(schema: &Schema, key: &KeyPath, text: &str) -> Result<Node, Refusal> {
    let value = match schema.setting(key) {
        Some(setting) => interpret(schema, key, setting, text)?,
        None => Node::from_argument(text),
    };
    if value.is_masked() {
        return Err(Refusal::Masked);
    }
    match check_value(schema, key, &value).first() {
        Some(violation) => Err(Refusal::BadValue(violation.message())),
        None => Ok(value),
    }
}

/// Reads `text` as a new element of the list at `list`.
pub fn parse_element(report: &Report, list: &KeyPath, text: &str) -> Result<Node, Refusal> {
    let key = list.child(0);
    let value = parse_value(report.schema, &key, text)?;
    // Where the schema does not say, `8080` is meant as a string in a list of strings.
    let others = report.effective.find(list).map_or(&[][..], Node::items);
    let is_among_strings = others.iter().all(|other| other.as_str().is_some());
    if report.schema.setting(&key).is_none() && value.is_scalar() && is_among_strings {
        return Ok(Node::new(text, Origin::default()));
    }
    Ok(value)
}

fn interpret(
    schema: &Schema,
    key: &KeyPath,
    setting: &Setting,
    text: &str,
) -> Result<Node, Refusal> {
    if setting.kinds == [Kind::Boolean]
        && let Some(flag) = as_flag(text)
    {
        return Ok(Node::new(flag, Origin::default()));
    }
    let takes = |kind| setting.kinds.contains(&kind);
    let takes_text = takes(Kind::String) || takes(Kind::Path);
    let as_text = Node::new(text, Origin::default());
    match serde_json::from_str::<Node>(text) {
        // A key that takes a string takes any text as it is, quotes included, unless it also takes
        // what the text means as JSON.
        Ok(json) if takes_text => {
            let fits = json.as_str().is_none() && check_value(schema, key, &json).is_empty();
            Ok(if fits { json } else { as_text })
        }
        Ok(json) => Ok(json),
        Err(error) if !takes_text && (takes(Kind::List) || takes(Kind::Table)) => {
            let expected = setting.expectation();
            Err(Refusal::BadValue(format!(
                "{key} must be {expected}, written as JSON: {error}"
            )))
        }
        Err(_) => Ok(as_text),
    }
}

fn as_flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The values to pick from, if `setting` takes only a few.
pub fn allowed_words(setting: &Setting) -> Vec<&'static str> {
    match setting.kinds.as_slice() {
        [Kind::Boolean] => vec!["true", "false"],
        [Kind::String] => setting.choices.clone(),
        _ => Vec::new(),
    }
}
