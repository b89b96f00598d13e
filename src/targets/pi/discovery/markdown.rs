//! Markdown with front matter, as the program's forgiving reader takes it.
//!
//! It deletes every HTML comment before it looks for the front matter, and it has fallbacks for a
//! header that is not valid YAML.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::discover::Document;
use crate::formats::front_matter::FrontMatter;
use crate::formats::parse_text;
use crate::model::{Dialect, Node, Origin, Part, Place, Source, Span, Table, Value};
use crate::targets::markdown::{comments, remainder};
use crate::targets::pi::Brand;

/// What becomes of a header that is not valid YAML.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeaderRescue {
    /// Each `KEY: VALUE` line gives a string, so `true` is no boolean any more.
    LinesAsText,
    /// It is tried again with quotes around plain values that hold a colon. Failing that, each
    /// line's value is parsed alone, so booleans and lists survive.
    QuotesThenLines,
}

pub struct Markdown {
    pub document: Document,
    /// Every value of the header is a string, because it was not valid YAML.
    pub is_all_text: bool,
    pub has_body: bool,
}

impl Markdown {
    pub fn parse(source: Arc<Source>, brand: &Brand) -> Self {
        let text = cleaned(source.text());
        let mut header = Node::default();
        let mut is_all_text = false;
        let mut has_body = !text.is_empty();
        if let Some(front) = FrontMatter::split(&text) {
            has_body = !front.body.trim().is_empty();
            let without_tabs = front.header.replace('\t', "  ");
            let front = FrontMatter {
                header: &without_tabs,
                ..front
            };
            header = front.parse_as(brand.yaml).unwrap_or_else(|| {
                is_all_text = brand.items.header_rescue == HeaderRescue::LinesAsText;
                rescue(&front, brand)
            });
        }
        let document = Document {
            header: with_camel_case_names(header),
            header_range: None,
            header_error: None,
            source: Arc::clone(&source),
        };
        Self {
            document,
            is_all_text,
            has_body,
        }
    }

    pub fn header(&self) -> &Node {
        &self.document.header
    }

    pub fn into_header(self) -> Node {
        self.document.header
    }

    /// What follows the front matter.
    pub fn body(&self, label: String) -> Part {
        let whole = self.cleaned_part(label);
        match FrontMatter::split(&whole.text) {
            Some(front) => {
                let end = whole.text.len();
                whole.slice(end - front.body.len()..end).trimmed()
            }
            None => whole,
        }
    }

    /// The description, traced to the lines of the header that spell it.
    pub fn description(&self, label: String) -> Part {
        let source = &self.document.source;
        let whole = self.cleaned_part(String::new());
        let header = FrontMatter::split(&whole.text).map_or("", |front| front.header);
        let is_its_key = |line: &str| {
            let key = line.split(':').next().unwrap_or_default();
            key.trim_end().trim_matches(['"', '\'']) == "description"
        };
        let header_lines: Vec<&str> = header.lines().collect();
        // The header starts on the second line, and of two equal keys the last counts.
        let index = 1 + header_lines
            .iter()
            .rposition(|line| is_its_key(line))
            .unwrap_or(0);
        let line = whole.lines.get(index).copied().unwrap_or(1);
        let span = Span::from(source.line_range(line).start..source.text().len());
        let place = Place::new(source, span);
        Part::from_value(label, Some(place), self.document.description())
    }

    /// As [`cleaned`], with the line of the file that each line comes from.
    fn cleaned_part(&self, label: String) -> Part {
        let source = &self.document.source;
        let mut part = Part::from_ranges(label, source, &outside_comments(source.text()));
        if part.text.contains('\r') {
            let text = part.text.replace("\r\n", "\n");
            let mut lines = Vec::new();
            for (line, &number) in text.split('\n').zip(&part.lines) {
                lines.extend(std::iter::repeat_n(number, line.split('\r').count()));
            }
            part.text = text.replace('\r', "\n");
            part.lines = lines;
        }
        part
    }
}

/// Without comments, and with every line ending in a line feed.
fn cleaned(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') && !text.contains("<!--") {
        return text.into();
    }
    let kept: String = outside_comments(text)
        .into_iter()
        .map(|range| &text[range])
        .collect();
    kept.replace("\r\n", "\n").replace('\r', "\n").into()
}

/// A comment counts even inside code.
fn outside_comments(text: &str) -> Vec<Range<usize>> {
    remainder(0..text.len(), &comments(text))
}

fn rescue(front: &FrontMatter, brand: &Brand) -> Node {
    let mut lines = front.parse_lines();
    if brand.items.header_rescue == HeaderRescue::LinesAsText {
        return lines;
    }
    let quoted: Vec<Cow<str>> = front.header.lines().map(with_quoted_value).collect();
    if let Some(parsed) = parse_text(&quoted.join("\n"), brand.yaml) {
        return parsed;
    }
    for (_, value) in lines.members_mut() {
        parse_alone(value, brand.yaml);
    }
    lines
}

/// Turns `description: Use when: always` into `description: "Use when: always"`.
fn with_quoted_value(line: &str) -> Cow<'_, str> {
    let Some((key, value)) = line.split_once(": ") else {
        return line.into();
    };
    let name = key.trim_start();
    let is_key = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    let value = value.trim();
    let is_plain = !value.starts_with(['"', '\'', '[', '{', '|', '>', '!', '&', '*', '#']);
    if is_key && is_plain && value.contains(": ") {
        return format!("{key}: {}", serde_json::Value::from(value)).into();
    }
    line.into()
}

/// Replaces a string by what it means in YAML, unless that is null or a table.
fn parse_alone(value: &mut Node, yaml: Dialect) {
    if let Some(parsed) = value.as_str().and_then(|text| parse_text(text, yaml))
        && !matches!(parsed.value, Value::Null | Value::Table(_))
    {
        value.value = parsed.value;
    }
}

/// `always-apply` counts as `alwaysApply`.
fn with_camel_case_names(header: Node) -> Node {
    let mut converted = Table::default();
    if let Value::Table(members) = header.value {
        for (name, value) in *members {
            converted.insert(camel_case(&name), value);
        }
    }
    Node::new(converted, Origin::default())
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
