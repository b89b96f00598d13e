//! Brings a text to hold the wanted data, one small step at a time.
//!
//! After each step the text is read again with the reader that predicts the target, so no library's mistake can reach
//! the file. Aliases, merge keys and duplicates need no cases here: they are just further differences.

mod json;
mod toml;
mod transplant;
mod yaml;

use self::transplant::transplant;
use crate::formats::{Dialect, Format, parse_text};
use crate::model::{KeyPath, Node};

/// Each step reads the whole text again, so this bounds the time that one edit can take.
const MAX_STEPS: usize = 5000;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Replace(&'a Node),
    /// Adds a member, or inserts an element before the one at this index.
    Add(&'a Node),
    Remove,
}

pub struct Step<'a> {
    pub key: KeyPath,
    pub action: Action<'a>,
    /// What the text holds before the step.
    pub current: &'a Node,
}

/// A library's view of a text before and after a step. Both have LF line ends.
pub struct Revision {
    pub before: String,
    pub after: String,
}

/// The text cannot be made to hold the wanted data without touching other values.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the file is laid out in a way that whyconf cannot change without touching other values; edit it by hand"
)]
pub struct LayoutError;

/// Changes `text` as little as possible so that it reads as `wanted`.
pub fn rewrite(text: &str, wanted: &Node, dialect: Dialect) -> Result<String, LayoutError> {
    let is_json = matches!(dialect.format, Format::Json | Format::Jsonc);
    let mut text = if is_json && text.trim().is_empty() {
        "{}\n".to_owned()
    } else {
        text.to_owned()
    };
    for _ in 0..MAX_STEPS {
        let plain = text.replace("\r\n", "\n");
        let current = parse_text(&text, dialect).ok_or(LayoutError)?;
        let Some((key, action)) = first_difference(&current, wanted, KeyPath::default()) else {
            return Ok(text);
        };
        let current = if plain.len() == text.len() {
            current
        } else {
            parse_text(&plain, dialect).ok_or(LayoutError)?
        };
        let step = Step {
            key,
            action,
            current: &current,
        };
        let revision = match dialect.format {
            Format::Yaml => yaml::apply(&plain, &step),
            Format::Toml => toml::apply(&plain, &step),
            format => json::apply(&plain, &step, format),
        };
        text = revision
            .and_then(|revision| transplant(&text, &revision))
            .filter(|next| *next != text)
            .ok_or(LayoutError)?;
    }
    Err(LayoutError)
}

fn first_difference<'a>(
    current: &Node,
    wanted: &'a Node,
    key: KeyPath,
) -> Option<(KeyPath, Action<'a>)> {
    if current == wanted {
        return None;
    }
    if current.is_table() && wanted.is_table() {
        // Additions come first, so that a table is never empty on the way.
        let change = wanted
            .members()
            .find(|(name, member)| current.get(name) != Some(member))
            .and_then(|(name, member)| match current.get(name) {
                Some(old) => first_difference(old, member, key.child(name)),
                None => Some((key.child(name), Action::Add(member))),
            });
        return change.or_else(|| {
            current
                .members()
                .find(|(name, _)| wanted.get(name).is_none())
                .map(|(name, _)| (key.child(name), Action::Remove))
        });
    }
    let Some((old, new)) = current.as_list().zip(wanted.as_list()) else {
        return Some((key, Action::Replace(wanted)));
    };
    let index = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count();
    let key = key.child(index);
    // Elements that stay should keep their bytes, so one is changed in place only if neither side is needed later.
    match (&old[index..], &new[index..]) {
        ([], [next, ..]) => Some((key, Action::Add(next))),
        ([first, ..], [next, later @ ..])
            if later.contains(first) && (next.is_scalar() || old.len() < new.len()) =>
        {
            Some((key, Action::Add(next)))
        }
        ([first, rest @ ..], [next, ..])
            if !rest.contains(next) || !first.is_scalar() && old.len() <= new.len() =>
        {
            first_difference(first, next, key)
        }
        _ => Some((key, Action::Remove)),
    }
}
