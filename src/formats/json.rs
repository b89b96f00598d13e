//! JSON as `JSON.parse` reads it, optionally with comments and trailing commas.

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};

use super::{Builder, Format, SyntaxError};
use crate::model::{MAX_DEPTH, Node, Table, Value};

/// The library's defaults accept far more than any target does.
fn options(format: Format) -> ParseOptions {
    ParseOptions {
        allow_comments: format != Format::Json,
        allow_loose_object_property_names: false,
        allow_trailing_commas: format == Format::LooseJsonc,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

pub(super) fn parse(
    text: &str,
    format: Format,
    builder: &mut Builder,
) -> Result<Node, SyntaxError> {
    let text = replace_lone_surrogates(text);
    let parsed = parse_syntax(&text, format)?;
    let Some(root) = parsed.value else {
        return Err(SyntaxError::new("the file holds no JSON value", 0..0));
    };
    let mut strict = Cow::Borrowed(text.as_bytes());
    if let Some(comments) = &parsed.comments {
        for comment in comments.all_comments() {
            strict.to_mut()[comment.start()..comment.end()].fill(b' ');
        }
    }
    if format == Format::LooseJsonc {
        blank_trailing_commas(&root, strict.to_mut());
    }
    let root = Tree { builder, offset: 0 }.node(root, 0)?;
    check_strictly(&strict)?;
    Ok(root)
}

/// One value of a text that is known to be strict JSON, `depth` levels below its root.
pub(super) fn parse_range(
    text: &str,
    range: Range<usize>,
    depth: usize,
    builder: &mut Builder,
) -> Option<Node> {
    let offset = range.start;
    let text = replace_lone_surrogates(&text[range]);
    let value = parse_syntax(&text, Format::Json).ok()?.value?;
    Tree { builder, offset }.node(value, depth).ok()
}

fn parse_syntax(text: &str, format: Format) -> Result<jsonc_parser::ParseResult<'_>, SyntaxError> {
    let comments = match format {
        Format::Json => CommentCollectionStrategy::Off,
        _ => CommentCollectionStrategy::Separate,
    };
    let collect = CollectOptions {
        comments,
        ..CollectOptions::default()
    };
    jsonc_parser::parse_to_ast(text, &collect, &options(format)).map_err(syntax_error)
}

fn syntax_error(error: ParseError) -> SyntaxError {
    let span = error.range().start..error.range().end;
    let message = match error.kind() {
        ParseErrorKind::NestingDepthExceeded => return SyntaxError::too_deep(span),
        // The library quotes the text here, which may be part of a secret.
        ParseErrorKind::String(_) => "a string is not closed, or holds a bad escape".to_owned(),
        kind => kind.to_string().to_lowercase().replace("json", "JSON"),
    };
    SyntaxError::new(message, span)
}

/// The comments of `json` have been blanked already.
fn blank_trailing_commas(value: &ast::Value<'_>, json: &mut [u8]) {
    let children: Vec<&ast::Value> = match value {
        ast::Value::Array(list) => list.elements.iter().collect(),
        ast::Value::Object(object) => object.properties.iter().map(|it| &it.value).collect(),
        _ => return,
    };
    if let Some(last) = children.last() {
        let before_closing = &mut json[last.end()..value.end()];
        if let Some(comma) = before_closing.iter_mut().find(|byte| **byte == b',') {
            *comma = b' ';
        }
    }
    for child in children {
        blank_trailing_commas(child, json);
    }
}

/// serde_json has the last word on what the other library lets through, such as a raw line break
/// in a string or an unusual kind of space.
fn check_strictly(json: &[u8]) -> Result<(), SyntaxError> {
    let Err(error) = serde_json::from_slice::<serde::de::IgnoredAny>(json) else {
        return Ok(());
    };
    let lines = json.split_inclusive(|&byte| byte == b'\n');
    let lines_before = lines.take(error.line().saturating_sub(1));
    let line_start: usize = lines_before.map(<[u8]>::len).sum();
    let at = (line_start + error.column()).saturating_sub(1);
    let message = error.to_string();
    let without_place = message.split(" at line ").next().unwrap_or_default();
    Err(SyntaxError::new(without_place, at..at))
}

/// Turns the library's syntax tree into nodes.
struct Tree<'a> {
    builder: &'a mut Builder,
    /// Where in the file the parsed text starts.
    offset: usize,
}

impl Tree<'_> {
    fn span(&self, part: &impl Ranged) -> Range<usize> {
        self.offset + part.start()..self.offset + part.end()
    }

    fn node(&mut self, value: ast::Value<'_>, depth: usize) -> Result<Node, SyntaxError> {
        let span = self.span(&value);
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span));
        }
        let value = match value {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
            ast::Value::NumberLit(number) => {
                Value::double(number.value.parse().unwrap_or(f64::NAN))
            }
            ast::Value::StringLit(text) => Value::Text(text.value.into_owned()),
            ast::Value::Array(list) => {
                let mut items = Vec::with_capacity(list.elements.len());
                for element in list.elements {
                    items.push(self.node(element, depth + 1)?);
                }
                items.into()
            }
            ast::Value::Object(object) => {
                let count = object.properties.len();
                let mut table = Table::with_capacity_and_hasher(count, Default::default());
                for member in object.properties {
                    let key = self.span(&member.name);
                    let node = self.node(member.value, depth + 1)?;
                    let name = member.name.into_string();
                    self.builder.insert(&mut table, name, key, node);
                }
                table.into()
            }
        };
        Ok(self.builder.node(value, span))
    }
}

/// JavaScript strings may hold half a surrogate pair, and Rust's may not. `\uFFFD` has the same
/// length, both written and in UTF-16.
fn replace_lone_surrogates(text: &str) -> Cow<'_, str> {
    let code_unit_at = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut repaired = Cow::Borrowed(text);
    let mut escape_end = 0;
    for (at, _) in text.match_indices('\\') {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match code_unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(code_unit_at(at + 6), Some(0xDC00..=0xDFFF)) => {
                escape_end = at + 12;
            }
            Some(0xD800..=0xDFFF) => repaired.to_mut().replace_range(at..at + 6, "\\uFFFD"),
            _ => {}
        }
    }
    repaired
}

#[cfg(test)]
mod tests {
    use crate::formats::{Dialect, Format, parse_text};

    #[test]
    fn only_what_json_parse_takes_is_accepted() {
        let with_comments = Dialect {
            format: Format::Jsonc,
            ..Dialect::JSON
        };
        for text in [
            "{a:1}",
            "[1,]",
            "['a']",
            "[0x1]",
            "[01]",
            "[\"a\tb\"]",
            "[1 2]",
            "\u{a0}[]",
            " ",
            "{} {}",
        ] {
            assert!(parse_text(text, Dialect::JSON).is_none(), "{text}");
            assert!(parse_text(text, with_comments).is_none(), "{text}");
        }
        assert!(parse_text("/* é */ [] // x", Dialect::JSON).is_none());
        assert!(parse_text("/* é */ [] // x", with_comments).is_some());
    }

    #[test]
    fn the_loose_form_also_takes_trailing_commas() {
        let read = |text| parse_text(text, Dialect::LOOSE_JSONC).map(|root| root.to_string());
        assert_eq!(read("{\"a\": [1, /* , */], }").unwrap(), r#"{"a":[1]}"#);
        assert_eq!(read("[1,,]"), None);
        assert_eq!(read("[\"a\tb\",]"), None);
    }

    #[test]
    fn half_a_surrogate_pair_is_accepted() {
        let root = parse_text(r#"["\ud83d", "\ud83d\ude00", "\\ud83d"]"#, Dialect::JSON).unwrap();
        assert_eq!(
            root.strings().collect::<Vec<_>>(),
            ["\u{fffd}", "😀", "\\ud83d"]
        );
    }
}
