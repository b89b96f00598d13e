//! The YAML header of a Markdown file.

use super::{Dialect, parse_text};
use crate::model::{Node, Origin, Table};

pub struct FrontMatter<'a> {
    pub header: &'a str,
    pub body: &'a str,
}

impl<'a> FrontMatter<'a> {
    /// Splits at a first line `---` and the next line that starts with `---`.
    pub fn split(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix("---")?;
        let end = rest.find("\n---")?;
        let header = rest[..end].strip_prefix(|_| true).unwrap_or_default();
        Some(Self {
            header,
            body: &rest[end + 4..],
        })
    }

    /// The header's value, if it is valid YAML.
    pub fn parse(&self) -> Option<Node> {
        parse_text(self.header, Dialect::YAML)
    }

    /// Each unindented `KEY: VALUE` line as a string, which is what agents fall back on for invalid YAML.
    pub fn parse_lines(&self) -> Node {
        let is_name = |name: &str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        };
        let entries = self
            .header
            .lines()
            .filter_map(|line| line.split_once(':'))
            .filter(|(name, _)| is_name(name));
        let table: Table = entries
            .map(|(name, value)| (name.to_owned(), Node::new(value.trim(), Origin::default())))
            .collect();
        Node::new(table, Origin::default())
    }

    pub fn parse_leniently(&self) -> Node {
        self.parse().unwrap_or_else(|| self.parse_lines())
    }
}
