//! The front matter of a `SKILL.md`, read as Codex reads it.

use std::ops::Range;

use crate::formats::{self, Document, parse_text};
use crate::model::{Code, Dialect, LayerId, Node, Source};
use crate::targets::quoted_lines;

const MAX_NAME: usize = 64;

pub struct Header {
    pub name: String,
    pub description: String,
    /// The bytes between the two `---` lines.
    pub range: Range<usize>,
}

/// Each completes "Codex skips the skill, because".
#[derive(Debug, thiserror::Error)]
pub enum HeaderError {
    #[error("the file starts with a byte order mark, which hides its front matter")]
    Bom,
    #[error("the file is not UTF-8")]
    Encoding,
    #[error("it does not start with front matter between two lines of ---")]
    Missing,
    #[error("its front matter is not valid YAML: {0}")]
    Syntax(String),
    #[error("its front matter gives {0} twice")]
    Twice(String),
    #[error("its {0} is not text")]
    NoText(&'static str),
    #[error("its metadata is not a table")]
    Metadata,
    #[error("it has no description")]
    NoDescription,
    #[error("its name is longer than {MAX_NAME} characters")]
    LongName,
}

impl Header {
    pub fn read(source: &Source, folder_name: &str) -> Result<Self, HeaderError> {
        if source.has_bom {
            return Err(HeaderError::Bom);
        }
        if source.invalid_utf8_at.is_some() {
            return Err(HeaderError::Encoding);
        }
        let range = between_dashes(source.text()).ok_or(HeaderError::Missing)?;
        let fields = parse_with_repair(&source.text()[range.clone()])?;

        let metadata = fields.get("metadata");
        if metadata.is_some_and(|metadata| !metadata.is_table() && !metadata.is_null()) {
            return Err(HeaderError::Metadata);
        }
        let mut name = one_line(&fields, "name")?;
        if name.is_empty() {
            name = folder_name.to_owned();
        }
        if name.chars().count() > MAX_NAME {
            return Err(HeaderError::LongName);
        }
        let description = one_line(&fields, "description")?;
        if description.is_empty() {
            return Err(HeaderError::NoDescription);
        }
        Ok(Self {
            name,
            description,
            range,
        })
    }
}

fn between_dashes(text: &str) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    if first.trim() != "---" {
        return None;
    }
    let mut end = first.len();
    for line in lines {
        if line.trim() == "---" {
            return Some(first.len()..end);
        }
        end += line.len();
    }
    None
}

/// A field's text with all white space made single spaces. A number or a switch counts as text.
fn one_line(fields: &Node, name: &'static str) -> Result<String, HeaderError> {
    match fields.get(name) {
        None => Ok(String::new()),
        Some(value) if value.is_null() => Ok(String::new()),
        Some(value) if value.is_scalar() => {
            let text = value.bare();
            Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        Some(_) => Err(HeaderError::NoText(name)),
    }
}

fn parse_with_repair(header: &str) -> Result<Node, HeaderError> {
    match parse(header) {
        // If the repair does not help either, the first error is the one to report.
        Err(first @ HeaderError::Syntax(_)) => {
            let repaired = with_quotes(&quoted_lines::joined(header));
            parse(&repaired).or(Err(first))
        }
        result => result,
    }
}

fn parse(header: &str) -> Result<Node, HeaderError> {
    let source = Source::inline(header);
    let Document { root, warnings } =
        match formats::parse(&source, Dialect::YAML, LayerId::DEFAULTS) {
            Ok(document) => document,
            Err(errors) => {
                let first = errors.into_iter().next().map(|error| error.message);
                return Err(HeaderError::Syntax(first.unwrap_or_default()));
            }
        };
    for warning in warnings {
        let key = header.get(warning.span.range()).unwrap_or_default();
        if warning.code == Code::DuplicateKey && matches!(key, "name" | "description") {
            return Err(HeaderError::Twice(key.to_owned()));
        }
    }
    Ok(root)
}

/// Quotes the values that were meant as prose, such as `Use for: tests` and `[file] [line]`.
fn with_quotes(header: &str) -> String {
    let mut repaired = String::new();
    // The indentation of the key whose `|` or `>` text is being passed.
    let mut block_indent = None;
    for line in header.lines() {
        let indent = line.len() - line.trim_start().len();
        let is_in_block = block_indent.is_some_and(|key| indent > key || line.trim().is_empty());
        let mut line = line.to_owned();
        if !is_in_block {
            block_indent = None;
            if let Some((key, rest)) = line.split_once(": ") {
                let value = rest.split(" #").next().unwrap_or_default().trim();
                if value.starts_with(['|', '>']) {
                    block_indent = Some(indent);
                } else if needs_quotes(value) {
                    line = format!("{key}: '{}'", value.replace('\'', "''"));
                }
            }
        }
        repaired.push_str(&line);
        repaired.push('\n');
    }
    repaired
}

fn needs_quotes(value: &str) -> bool {
    if value.starts_with(['"', '\'']) {
        return false;
    }
    let starts_like_syntax = value.starts_with(['[', '{', '@', '`']);
    value.contains(": ") || starts_like_syntax && parse_text(value, Dialect::YAML).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(header: &str) -> String {
        let source = Source::new(None, format!("---\n{header}\n---\n").into_bytes());
        match Header::read(&source, "folder") {
            Ok(header) => format!("{}: {}", header.name, header.description),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn prose_is_repaired_only_on_one_line_and_without_quotes() {
        assert_eq!(read("description: a: b\nother: [x"), "folder: a: b");
        assert_eq!(
            read("description: |\n  a: b: c\nx: [a] [b]"),
            "folder: a: b: c"
        );
        assert!(read("description: a: b\n  more").contains("not valid YAML"));
        assert!(read("description: a\nx: \"a\" b").contains("not valid YAML"));
    }

    #[test]
    fn fields_are_scalars_and_given_once() {
        assert_eq!(read("name: 12\ndescription: true"), "12: true");
        assert_eq!(read("description: [a]"), "its description is not text");
        assert_eq!(
            read("description: a\nmetadata: x"),
            "its metadata is not a table"
        );
        assert!(read("description: a\ndescription: b").ends_with("description twice"));
    }
}
