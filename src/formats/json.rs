//! JSON as `JSON.parse` reads it, optionally with comments.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};

use super::{Builder, Format, SyntaxError};
use crate::model::{MAX_DEPTH, Node, Table, Value};

/// The library's defaults accept far more than any target does.
pub fn options(format: Format) -> ParseOptions {
    ParseOptions {
        allow_comments: format == Format::Jsonc,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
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
    let repaired = replace_lone_surrogates(text);
    let text = repaired.as_deref().unwrap_or(text);
    let comments = if format == Format::Jsonc {
        CommentCollectionStrategy::Separate
    } else {
        CommentCollectionStrategy::Off
    };
    let collect = CollectOptions {
        comments,
        ..CollectOptions::default()
    };
    let parsed = jsonc_parser::parse_to_ast(text, &collect, &options(format)).map_err(|error| {
        let span = error.range().start..error.range().end;
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => SyntaxError::too_deep(span),
            // The library quotes the text here, which may be part of a secret.
            ParseErrorKind::String(_) => {
                SyntaxError::new("a string is not closed, or holds a bad escape", span)
            }
            kind => SyntaxError::new(
                kind.to_string().to_lowercase().replace("json", "JSON"),
                span,
            ),
        }
    })?;
    let root = parsed
        .value
        .ok_or_else(|| SyntaxError::new("the file holds no JSON value", 0..0))?;
    let root = build(root, builder, 0)?;

    // serde_json has the last word on strictness: raw line breaks in strings, odd white space.
    let mut plain = std::borrow::Cow::Borrowed(text.as_bytes());
    for comment in parsed
        .comments
        .iter()
        .flat_map(|comments| comments.all_comments())
    {
        plain.to_mut()[comment.start()..comment.end()].fill(b' ');
    }
    match serde_json::from_slice::<serde::de::IgnoredAny>(&plain) {
        Ok(_) => Ok(root),
        Err(error) => {
            let lines = plain
                .split_inclusive(|&byte| byte == b'\n')
                .take(error.line().saturating_sub(1));
            let at = (lines.map(<[u8]>::len).sum::<usize>() + error.column()).saturating_sub(1);
            let message = error.to_string();
            Err(SyntaxError::new(
                message.split(" at line ").next().unwrap_or_default(),
                at..at,
            ))
        }
    }
}

fn build(value: ast::Value<'_>, builder: &mut Builder, depth: usize) -> Result<Node, SyntaxError> {
    let span = value.start()..value.end();
    if depth > MAX_DEPTH {
        return Err(SyntaxError::too_deep(span));
    }
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::NumberLit(number) => Value::double(number.value.parse().unwrap_or(f64::NAN)),
        ast::Value::StringLit(text) => Value::Text(text.value.into_owned()),
        ast::Value::Array(list) => Value::List(
            list.elements
                .into_iter()
                .map(|item| build(item, builder, depth + 1))
                .collect::<Result<_, _>>()?,
        ),
        ast::Value::Object(object) => {
            let mut table =
                Table::with_capacity_and_hasher(object.properties.len(), Default::default());
            for member in object.properties {
                let key = member.name.start()..member.name.end();
                let node = build(member.value, builder, depth + 1)?;
                builder.insert(
                    &mut table,
                    member.name.into_string(),
                    Some(key.into()),
                    node,
                );
            }
            table.into()
        }
    };
    Ok(builder.node(value, span))
}

/// JavaScript strings may hold half a surrogate pair. `\uFFFD` has the same length, written and in UTF-16.
fn replace_lone_surrogates(text: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired = None;
    let mut next = 0;
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => {
                next = at + 12
            }
            Some(0xD800..=0xDFFF) => repaired
                .get_or_insert_with(|| text.to_owned())
                .replace_range(at..at + 6, "\\uFFFD"),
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
    fn half_a_surrogate_pair_is_accepted() {
        let root = parse_text(r#"["\ud83d", "\ud83d\ude00", "\\ud83d"]"#, Dialect::JSON).unwrap();
        assert_eq!(
            root.strings().collect::<Vec<_>>(),
            ["\u{fffd}", "😀", "\\ud83d"]
        );
    }
}
