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
        // The character after the opening dashes is skipped, whatever it is.
        let mut header = rest[..end].chars();
        header.next();
        Some(Self {
            header: header.as_str(),
            body: &rest[end + 4..],
        })
    }

    /// The header's value, if it is valid YAML.
    pub fn parse(&self) -> Option<Node> {
        self.parse_as(Dialect::YAML)
    }

    pub fn parse_as(&self, dialect: Dialect) -> Option<Node> {
        parse_text(self.header, dialect)
    }

    /// Each unindented `KEY: VALUE` line as a string, which is what agents fall back on for invalid YAML.
    pub fn parse_lines(&self) -> Node {
        let is_name = |name: &str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        };
        let mut table = Table::default();
        for line in self.header.lines() {
            if let Some((name, value)) = line.split_once(':')
                && is_name(name)
            {
                table.insert(name.to_owned(), Node::new(value.trim(), Origin::default()));
            }
        }
        Node::new(table, Origin::default())
    }
}
