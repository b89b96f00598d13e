//! Bun's rule for the lines inside brackets and quotes, which the library lets start anywhere.

use std::ops::Range;

use granit_parser::{Options, ScalarStyle, Scanner, StrInput, TokenType as Token};

use crate::formats::{SyntaxError, YamlParser};

/// Each line must be indented further than the key or dash that the value belongs to.
///
/// Straight after a scalar Bun does not look. Bun 1.5 also lets every closing bracket pass,
/// but 1.3 does not:
///
/// ```yaml
/// accepted: [
///   a
/// ]
/// rejected: [
///   a,
/// ]
/// ```
pub fn check(text: &str, options: Options, parser: YamlParser) -> Result<(), SyntaxError> {
    let mut block_columns: Vec<usize> = Vec::new();
    let mut open_brackets = 0_usize;
    let mut last_line = 0;
    let mut follows_scalar = false;
    for token in Scanner::with_options(StrInput::new(text), options).map_while(Result::ok) {
        let (span, token) = token.into_parts();
        match token {
            Token::BlockMappingStart { .. } | Token::BlockSequenceStart { .. } => {
                block_columns.push(span.start.col());
            }
            Token::BlockEnd { .. } => {
                block_columns.pop();
            }
            Token::Value { .. } => follows_scalar = false,
            _ => {}
        }
        let Some(range) = span.byte_range().filter(|range| !range.is_empty()) else {
            continue;
        };
        let is_closing = matches!(
            token,
            Token::FlowSequenceEnd { .. } | Token::FlowMappingEnd { .. }
        );
        let starts_line = span.start.line() > last_line;
        let is_let_pass = follows_scalar || is_closing && parser == YamlParser::Bun1_5;
        if open_brackets > 0
            && starts_line
            && !is_let_pass
            && let Some(&column) = block_columns.last()
            && indentation_at(text, range.start) <= column
        {
            return Err(too_far_left(is_closing, range.start));
        }
        if matches!(token, Token::Scalar { style, .. } if is_quoted(style))
            && let Some(&column) = block_columns.last()
        {
            check_quoted(text, range, column)?;
        }
        if is_closing {
            open_brackets = open_brackets.saturating_sub(1);
        } else if matches!(
            token,
            Token::FlowSequenceStart { .. } | Token::FlowMappingStart { .. }
        ) {
            open_brackets += 1;
        }
        follows_scalar = matches!(token, Token::Scalar { .. });
        last_line = span.end.line();
    }
    Ok(())
}

pub fn is_quoted(style: ScalarStyle) -> bool {
    matches!(
        style,
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }
    )
}

fn check_quoted(text: &str, scalar: Range<usize>, column: usize) -> Result<(), SyntaxError> {
    let written = &text[scalar.clone()];
    for (offset, _) in written.match_indices('\n') {
        let at = scalar.start + offset + 1;
        let content = text[at..].trim_start_matches(' ');
        let indentation = text.len() - at - content.len();
        if indentation <= column && !content.starts_with(['\n', '\r']) {
            let message = "a line inside quotes must be indented further than their key; \
                           is a closing quote missing above?";
            return Err(SyntaxError::new(message, at..at));
        }
    }
    Ok(())
}

/// Only the spaces before the first tab count.
fn indentation_at(text: &str, at: usize) -> usize {
    let line = text[..at].rsplit(['\n', '\r']).next().unwrap_or_default();
    line.len() - line.trim_start_matches(' ').len()
}

fn too_far_left(is_closing: bool, at: usize) -> SyntaxError {
    let message = if is_closing {
        "Bun 1.3 rejects a closing bracket that is indented no further than its key, unless it \
         directly follows a plain or quoted value; indent the bracket"
    } else {
        "a line inside brackets must be indented further than their key, with spaces"
    };
    SyntaxError::new(message, at..at)
}
