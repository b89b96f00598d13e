//! Markdown with front matter, as xcsh's forgiving reader takes it.

use crate::formats::Dialect;
use crate::formats::front_matter::FrontMatter;
use crate::model::{Node, Origin, Table};
use crate::targets::markdown::without_comments;

pub struct Document {
    pub header: Node,
    pub body: String,
    /// The header is not valid YAML, so all its values were read as strings.
    pub rescued: bool,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let text = without_comments(&text.replace("\r\n", "\n").replace('\r', "\n"));
        let Some(front) = FrontMatter::split(&text) else {
            return Self {
                header: Node::default(),
                body: text,
                rescued: false,
            };
        };
        let front = FrontMatter {
            header: &front.header.replace('\t', "  "),
            ..front
        };
        let parsed = front.parse_as(Dialect::BUN_1_3);
        let rescued = parsed.is_none();
        let header = parsed.unwrap_or_else(|| front.parse_lines());
        let header: Table = header
            .members()
            .map(|(name, value)| (camel_case(name), value.clone()))
            .collect();
        Self {
            header: Node::new(header, Origin::default()),
            body: front.body.trim().to_owned(),
            rescued,
        }
    }
}

fn camel_case(name: &str) -> String {
    let mut converted = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_ascii_lowercase() && converted.ends_with('-') {
            converted.pop();
            converted.push(letter.to_ascii_uppercase());
        } else {
            converted.push(letter);
        }
    }
    converted
}
