//! Reads chosen values of a large JSON text, and only checks the rest.
//!
//! This walks the tables that lead to a chosen key. serde_json skips every other value, which
//! checks its syntax and builds nothing.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::{Builder, json};
use crate::model::{KeyPath, Node, Table};

/// `None` if the text is not strict JSON. The full parser can say why.
pub(super) fn parse(text: &str, keys: &[KeyPath], builder: &mut Builder) -> Option<Node> {
    let mut reader = Reader {
        text,
        at: 0,
        builder,
    };
    let keys: Vec<&[String]> = keys.iter().map(KeyPath::segments).collect();
    let root = reader.value(&keys, 0)?;
    reader.rest().is_empty().then_some(root)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    builder: &'a mut Builder,
}

impl<'a> Reader<'a> {
    /// Moves past any white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t', '\n', '\r']);
        self.at = self.text.len() - rest.len();
        rest
    }

    fn take(&mut self, mark: char) -> Option<()> {
        self.rest().strip_prefix(mark)?;
        self.at += 1;
        Some(())
    }

    fn skip_value(&mut self) -> Option<Range<usize>> {
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let start = self.at;
        self.at += values.byte_offset();
        Some(start..self.at)
    }

    /// `keys` are the chosen keys that lead to or through this value, `depth` levels down.
    fn value(&mut self, keys: &[&[String]], depth: usize) -> Option<Node> {
        let is_chosen = keys.iter().any(|key| key.len() == depth);
        if is_chosen || !self.rest().starts_with('{') {
            let range = self.skip_value()?;
            return json::parse_range(self.text, range, depth, self.builder);
        }
        let start = self.at;
        let mut table = Table::default();
        self.take('{')?;
        if self.take('}').is_none() {
            self.member(keys, depth, &mut table)?;
            while self.take(',').is_some() {
                self.member(keys, depth, &mut table)?;
            }
            self.take('}')?;
        }
        Some(self.builder.node(table, start..self.at))
    }

    fn member(&mut self, keys: &[&[String]], depth: usize, table: &mut Table) -> Option<()> {
        let name_range = self.skip_value()?;
        let name = self.name(name_range.clone())?;
        self.take(':')?;
        let mut keys_below = keys.to_vec();
        keys_below.retain(|key| key[depth] == name);
        if keys_below.is_empty() {
            self.skip_value()?;
        } else {
            let node = self.value(&keys_below, depth + 1)?;
            self.builder.insert(table, name.into(), name_range, node);
        }
        Some(())
    }

    fn name(&mut self, range: Range<usize>) -> Option<Cow<'a, str>> {
        let quoted = &self.text[range.clone()];
        let name = quoted.strip_prefix('"')?.strip_suffix('"')?;
        if !name.contains('\\') {
            return Some(name.into());
        }
        let unescaped = json::parse_range(self.text, range, 0, self.builder)?;
        Some(unescaped.bare().into())
    }
}
