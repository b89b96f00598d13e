//! Masks every word that could be a secret in a file that does not parse.
//!
//! One missing colon or bracket can part a secret from its name or from its `env` table, so neither is relied on.

use std::ops::Range;

use super::reading::{byte_at, is_blank, is_quote, range_of, skip};
use crate::secrets::values::could_be_secret;

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    for chunk in text.split(|c: char| c.is_whitespace() || "\"'`,[]\\".contains(c)) {
        // A URL keeps its host. Its secrets have places of their own.
        if chunk.len() < 6 || chunk.contains("://") || chunk.starts_with("${") {
            continue;
        }
        for word in chunk.split([':', '=', '{', '}', '(', ')']) {
            let range = range_of(text, word);
            if word.len() >= 6 && !is_key(text, &range) && could_be_secret(word) {
                found.push(range);
            }
        }
    }
}

/// Whether the word is followed by `:` or `=` and a value, as `i18nSettings` or `$schema` may be.
fn is_key(text: &str, word: &Range<usize>) -> bool {
    let after_quote = word.end + usize::from(is_quote(byte_at(text, word.end)));
    let separator = skip(text, after_quote, is_blank);
    let next = byte_at(text, separator + 1);
    match byte_at(text, separator) {
        b':' => next.is_ascii_whitespace() || separator > word.end,
        b'=' => separator > word.end || next.is_ascii_alphanumeric(),
        _ => false,
    }
}
