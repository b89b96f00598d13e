//! Puts masks in place of secrets, in texts and in trees.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashSet;

use super::harmless::is_reference;
use super::known::Known;
use super::names;
use super::text::{self, Style};
use crate::model::{Answer, MASK, Node, Secrecy, Value};

/// Knows the secrets of one report.
#[derive(Default)]
pub struct Masker {
    pub(super) known: Known,
    /// The names whose values the user has declared secret.
    pub(super) declared: HashSet<String>,
}

impl Masker {
    /// The secrets of `text` and the ranges in `found`, sorted and joined.
    pub(super) fn ranges(
        &self,
        text: &str,
        style: Style,
        mut found: Vec<Range<usize>>,
    ) -> Vec<Range<usize>> {
        if style != Style::Prose {
            found.extend(text::declared_secrets(text, &self.declared));
        }
        // Where a secret came from a variable, the file holds only the variable's name.
        found.retain(|range| !text.get(range.clone()).is_some_and(is_whole_variable));
        found.extend(text::secrets(text, style));
        found.extend(self.known.find(text));
        text::joined(found)
    }

    /// `text` with masks, or `None` if it holds no secret.
    fn masked(&self, text: &str) -> Option<String> {
        with_masks(text, self.ranges(text, Style::Prose, Vec::new()))
    }

    /// As [`Self::masked`], for a value under `name`. An id or a hash is not masked for looking random.
    fn masked_value(&self, name: &str, text: &str) -> Option<String> {
        let masked = self.masked(text)?;
        if !names::is_identifier(name) || text.contains([' ', ':']) {
            return Some(masked);
        }
        let mut ranges = text::announced_secrets(text);
        ranges.extend(self.known.find(text));
        with_masks(text, text::joined(ranges))
    }

    pub fn text(&self, text: &mut String) {
        if let Some(masked) = self.masked(text) {
            *text = masked;
        }
    }

    pub fn answer(&self, answer: &mut Answer) {
        answer.mask_texts(&|text| self.text(text));
    }

    /// Masks the whole of each value that is marked as secret, and the secrets inside all other strings.
    pub(super) fn node(&self, node: &mut Node) {
        self.named_node("", node);
    }

    fn named_node(&self, name: &str, node: &mut Node) {
        if let Some(note) = node.note.as_deref().and_then(|note| self.masked(note)) {
            node.note = Some(note.into());
        }
        match &mut node.value {
            Value::List(items) => {
                // An argument is named by the flag before it.
                let mut flag: Option<String> = None;
                for item in items {
                    self.named_node(flag.as_deref().unwrap_or(name), item);
                    flag = item
                        .as_str()
                        .filter(|text| text.starts_with("--"))
                        .map(str::to_owned);
                }
            }
            Value::Table(table) => {
                for (name, member) in table.iter_mut() {
                    self.named_node(name, member);
                }
            }
            _ if node.secrecy == Secrecy::Secret => replace(node, MASK.to_owned()),
            Value::Text(text) => {
                if let Some(masked) = self.masked_value(name, text) {
                    replace(node, masked);
                }
            }
            _ => {}
        }
    }
}

/// Masks those secrets of a command line that `message` repeats. The rest of it is whyconf's own.
pub fn mask_typed(message: &mut String, arguments: &[OsString]) {
    for argument in arguments {
        let argument = argument.to_string_lossy();
        for range in text::secrets(&argument, Style::Prose) {
            if let Some(secret) = argument.get(range) {
                *message = message.replace(secret, MASK);
            }
        }
    }
}

/// `text` with a mask for each of the sorted `ranges`, or `None` if there are none.
fn with_masks(text: &str, ranges: Vec<Range<usize>>) -> Option<String> {
    if ranges.is_empty() {
        return None;
    }
    let mut masked = String::new();
    let mut at = 0;
    for range in ranges {
        masked.push_str(text.get(at..range.start).unwrap_or_default());
        masked.push_str(MASK);
        at = range.end;
        // Line breaks stay, so that the lines below keep their numbers.
        masked.extend(text.get(range).unwrap_or_default().matches('\n'));
    }
    masked.push_str(text.get(at..).unwrap_or_default());
    Some(masked)
}

fn is_whole_variable(written: &str) -> bool {
    written.starts_with("${") && written.ends_with('}') && is_reference(written)
}

/// Keeps a hash of the old value, by which a diff tells two masked values apart.
fn replace(node: &mut Node, masked: String) {
    let mut hasher = DefaultHasher::new();
    node.bare().hash(&mut hasher);
    node.secrecy = Secrecy::Masked(hasher.finish() as u32);
    node.value = masked.into();
}
