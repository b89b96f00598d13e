//! Front matter as Claude Code reads it. Invalid YAML gets one attempt at repair, and is then taken
//! as no front matter at all.
//!
//! ```text
//! description: Use when: asked      repaired: a one-line value with special signs is quoted
//! description: "say "hi" first"     lost: a value with a quote at both ends is left alone
//! description: Plans --- then acts  cut short: three dashes end the front matter anywhere
//! ```

use std::ops::Range;
use std::sync::Arc;

use super::switches;
use crate::cascade::Loader;
use crate::discover::Document;
use crate::formats::{self, Dialect, SyntaxError};
use crate::model::{Code, Diagnostic, LayerId, Node, Place, Source, Span};

const FENCE: &str = "---";
/// A value with one of these, or with a colon and a space, is quoted by the repair.
const SPECIAL: [char; 13] = [
    '{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`',
];

struct FrontMatter {
    /// The bytes between the two fences.
    header: Range<usize>,
    body_start: usize,
}

impl FrontMatter {
    fn find(text: &str) -> Option<Self> {
        let after_fence = text.strip_prefix(FENCE)?;
        let space = &after_fence[..after_fence.len() - after_fence.trim_start().len()];
        let start = FENCE.len() + space.rfind('\n')? + 1;
        let end = start + text[start..].find(FENCE)?;
        let body = text[end + FENCE.len()..].trim_start();
        Some(Self {
            header: start..end,
            body_start: text.len() - body.len(),
        })
    }
}

/// The document's `header_error` is set only if the repair fails too.
pub fn parse(source: Arc<Source>) -> Document {
    let mut document = Document::without_header(Arc::clone(&source));
    let Some(front) = FrontMatter::find(source.text()) else {
        return document;
    };
    document.header_range = Some(front.header.clone());
    let written = &source.text()[front.header.clone()];
    if let Ok(header) = parse_yaml(written) {
        document.header = header;
        return document;
    }
    let mended = repaired(written);
    match parse_yaml(&mended) {
        Ok(header) => document.header = header,
        Err(errors) => {
            // What the repair leaves is what the user must mend. It keeps every line.
            document.header_error = errors.into_iter().next().map(|error| {
                let offset = Source::inline(&mended).line_of(error.span.start()) - 1;
                let line = source.line_of(front.header.start) + offset;
                (error.message, Place::on_line(&source, line))
            });
        }
    }
    document
}

/// Where the text after the front matter starts.
pub fn body_start(text: &str) -> usize {
    FrontMatter::find(text).map_or(0, |front| front.body_start)
}

/// The line on which `key` is written, or else the first line of the front matter. The values have
/// no lines of their own, because repaired front matter is parsed from another text.
pub fn line_of_key(document: &Document, key: &str) -> Option<usize> {
    let header = document.header_range.clone()?;
    let text = document.source.text();
    let first_line = 1 + text[..header.start].matches('\n').count();
    let sets_key = |line: &str| {
        let name = line.split(':').next().unwrap_or_default();
        name.trim_end().trim_matches(['"', '\'']) == key
    };
    let offset = text[header].lines().position(sets_key);
    Some(first_line + offset.unwrap_or_default())
}

/// Warns if Claude Code does not read the front matter as its author meant it. `if_lost` says what
/// follows when all of it is lost. Gives whether it is.
pub fn check(loader: &mut Loader, document: &Document, if_lost: &str) -> bool {
    if let Some(warning) = document.header_warning(if_lost) {
        loader.emit(warning);
        return true;
    }
    let source = &document.source;
    let text = source.text();
    let warn_at = |start: usize, message: &str| {
        let place = Place::new(source, Span::from(start..start + FENCE.len()));
        Diagnostic::warning(Code::BadFrontMatter, message).at(place)
    };
    if let Some(header) = &document.header_range {
        if !text[..header.end].ends_with('\n') {
            let message = "three dashes end the front matter, even inside a line";
            loader.emit(warn_at(header.end, message).help("Whatever follows them is lost."));
        }
        return false;
    }
    let content = text.trim_start();
    let mut lines = content.lines();
    let opens_with_fence = lines.next().map(str::trim_end) == Some(FENCE);
    if !opens_with_fence || lines.next().and_then(key_and_value).is_none() {
        return false;
    }
    let start = text.len() - content.len();
    let message = if start > 0 {
        "the front matter does not start at the very beginning of the file"
    } else {
        "the front matter is never closed"
    };
    loader.emit(warn_at(start, message).help(if_lost));
    true
}

/// A value as JavaScript turns it into text, unless that is empty. So `[a, b]` is `a,b`.
pub fn text(header: &Node, name: &str) -> Option<String> {
    let value = header.get(name).filter(|value| !value.is_null())?;
    let text = match value.as_list() {
        Some(list) => list.iter().map(Node::bare).collect::<Vec<_>>().join(","),
        None => value.bare(),
    };
    (!text.is_empty()).then_some(text)
}

/// A switch, which may also be written as text.
pub fn flag(header: &Node, name: &str) -> Option<bool> {
    switches::on_or_off(&header.get(name)?.bare())
}

fn parse_yaml(text: &str) -> Result<Node, Vec<SyntaxError>> {
    let parsed = formats::parse(&Source::inline(text), Dialect::YAML, LayerId::DEFAULTS)?;
    Ok(parsed.root)
}

fn repaired(header: &str) -> String {
    let mut mended = String::new();
    for line in header.lines() {
        match key_and_value(line) {
            Some((key, value)) if needs_quotes(value) => {
                let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
                mended.push_str(&format!("{key}: \"{escaped}\""));
            }
            _ => {
                let content = line.trim_start_matches('\t');
                mended.push_str(&"  ".repeat(line.len() - content.len()));
                mended.push_str(content);
            }
        }
        mended.push('\n');
    }
    mended
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let is_key_letter = |letter: char| letter.is_ascii_alphabetic() || matches!(letter, '_' | '-');
    let is_plain_key = !key.is_empty() && key.chars().all(is_key_letter);
    if !is_plain_key || !rest.starts_with(char::is_whitespace) {
        return None;
    }
    Some((key, rest.trim_start()))
}

fn needs_quotes(value: &str) -> bool {
    let is_between = |open, close| value.starts_with(open) && value.ends_with(close);
    if is_between('"', '"') || is_between('\'', '\'') {
        return false;
    }
    if is_between('[', ']') && parse_yaml(value).is_ok() {
        return false;
    }
    value.contains(SPECIAL) || value.contains(": ")
}

/// The patterns under `paths`, if they tie the file to some files rather than to all.
pub fn paths(header: &Node) -> Option<String> {
    let lists = header.strings_at("paths");
    let patterns: Vec<&str> = lists.flat_map(|list| list.split(',')).collect();
    let covers_everything = |pattern: &&str| {
        let pattern = pattern.trim();
        matches!(pattern.strip_suffix("/**").unwrap_or(pattern), "" | "**")
    };
    if patterns.iter().all(covers_everything) {
        return None;
    }
    Some(header.strings_at("paths").collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn description(header: &str) -> Option<String> {
        let document = parse(Arc::new(Source::inline(&format!("---\n{header}\n---\nx"))));
        Some(document.header.str_at("description")?.to_owned())
    }

    #[test]
    fn a_value_on_one_line_is_repaired() {
        for value in ["Use when: asked", "*x", "`x` \\n", "\"a\" and [b]"] {
            let header = format!("description: {value}\r\ntools:\r\n\t- Read");
            assert_eq!(description(&header).as_deref(), Some(value));
        }
    }

    #[test]
    fn what_stays_invalid_is_lost_whole() {
        let headers = [
            "description: one\ntwo",
            "description: one: two\n  three",
            "description: \"a \"b\" c\"",
            "description: |\n  a\nx: a: b",
            "description: a\nx1: a: b",
        ];
        for header in headers {
            assert_eq!(description(header), None, "{header}");
        }
    }

    #[test]
    fn a_key_is_not_taken_for_a_longer_one_or_for_a_word_of_text() {
        let text = "---\nhooks-note: |\n  hooks: are fine\n'hooks' : {}\n---\n";
        let document = parse(Arc::new(Source::inline(text)));
        assert_eq!(line_of_key(&document, "hooks"), Some(4));
    }

    #[test]
    fn only_a_first_line_of_three_dashes_opens_front_matter() {
        for text in ["\n---\na: b\n---\n", "----\na: b\n----\n", "---\na: b\n"] {
            assert!(FrontMatter::find(text).is_none(), "{text}");
        }
        assert_eq!(description("description: a --- b").as_deref(), Some("a"));
    }
}
