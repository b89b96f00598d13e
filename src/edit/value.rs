//! From what a user typed to a checked value.

use super::Refusal;
use crate::cascade::check_value;
use crate::model::{KeyPath, Kind, MASK, Node, Origin, Schema, Setting};

/// Reads `text` as the type that `key` takes.
pub fn parse_value(schema: &Schema, key: &KeyPath, text: &str) -> Result<Node, Refusal> {
    let setting = schema.setting(key);
    let takes = |kind| setting.is_some_and(|setting| setting.kinds.contains(&kind));
    let as_text = Node::new(text, Origin::default());
    let flag = match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    };
    let value = match (flag, serde_json::from_str::<Node>(text)) {
        (Some(flag), _) if setting.is_some_and(|setting| setting.kinds == [Kind::Boolean]) => {
            Node::new(flag, Origin::default())
        }
        // A key that takes a string takes any text as it is, unless it also takes what the text means as JSON.
        (_, Ok(json))
            if (takes(Kind::String) || takes(Kind::Path))
                && (json.as_str().is_some() || !check_value(schema, key, &json).is_empty()) =>
        {
            as_text
        }
        (_, Ok(json)) => json,
        (_, Err(error)) if (takes(Kind::List) || takes(Kind::Table)) && !takes(Kind::String) => {
            let expected = setting.map(Setting::expectation).unwrap_or_default();
            return Err(Refusal::BadValue(format!(
                "{key} must be {expected}, written as JSON: {error}"
            )));
        }
        (_, Err(_)) => as_text,
    };
    if value.bare().contains(MASK) {
        return Err(Refusal::BadValue(format!(
            "the value holds {MASK}, which stands for a secret and would replace it; \
             --reveal prints the real value"
        )));
    }
    match check_value(schema, key, &value).first() {
        Some(violation) => Err(Refusal::BadValue(violation.message())),
        None => Ok(value),
    }
}

/// The values to pick from, if `setting` takes only a few.
pub fn complete(setting: &Setting) -> Vec<&'static str> {
    match setting.kinds.as_slice() {
        [Kind::Boolean] => vec!["true", "false"],
        [Kind::String] => setting.choices.clone(),
        _ => Vec::new(),
    }
}
