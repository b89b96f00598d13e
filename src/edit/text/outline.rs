//! Where each key and value of a text is written, in one shape for all formats.
//!
//! A parsed [`Node`] is the data that a program sees. An outline is what a person sees: it has
//! both of two duplicate keys, it has a merge key in place of the members that it brings, and it
//! does not look through an alias.

use std::ops::Range;

use crate::model::Node;

/// One value as it is written.
pub struct Written {
    /// Empty for a YAML value that is left out, as in `key:`.
    pub range: Range<usize>,
    pub form: Form,
}

pub enum Form {
    /// A scalar, an alias, or anything else that can only be replaced as a whole.
    Word,
    /// YAML's `|` or `>`, with the lines below it.
    BlockText,
    /// `[ ]` or `{ }`.
    Brackets(Collection),
    /// A YAML list or table that is shaped by indentation.
    Block(Collection),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    List,
    Table,
}

pub struct Collection {
    pub kind: Kind,
    pub entries: Vec<Entry>,
}

impl Collection {
    /// Whether `node` is of the same kind, so that it can be reached by changing entries.
    pub fn can_become(&self, node: &Node) -> bool {
        match self.kind {
            Kind::List => node.as_list().is_some(),
            Kind::Table => node.is_table(),
        }
    }
}

/// An element of a list, or a member of a table.
///
/// ```text
/// retry: &usual !!int 5
/// ^start
///       ^head_end
///                    ^marks.end
/// ```
pub struct Entry {
    pub start: usize,
    /// One name as a rule, and more for TOML's `a.b = 1`. An element has none, nor has a YAML
    /// member whose key is no scalar.
    pub key: Vec<Name>,
    /// Just after the `:`, `=` or `-`, if there is one.
    pub head_end: Option<usize>,
    pub marks: Marks,
    pub value: Written,
}

impl Entry {
    pub fn end(&self) -> usize {
        self.value.range.end
    }

    /// What this member's key leads to in `table`.
    pub fn find_in<'a>(&self, table: &'a Node) -> Option<&'a Node> {
        let mut node = table;
        for name in &self.key {
            node = node.get(&name.text)?;
        }
        Some(node)
    }
}

pub struct Name {
    pub text: String,
    pub range: Range<usize>,
}

/// The anchor and the tag that YAML allows before a value.
#[derive(Default)]
pub struct Marks {
    pub anchor: Option<Range<usize>>,
    pub has_tag: bool,
    /// Where they end, or would be if there are none.
    pub end: usize,
}
