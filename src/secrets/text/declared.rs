//! Finds what follows a name that the user has declared secret, where no tree tells: in a comment,
//! or in a file that does not parse.

use std::ops::Range;

use foldhash::HashSet;

use super::blocks;
use super::reading::{byte_at, is_blank, is_name_byte, is_quote, skip, slice, value_at};

pub fn declared_secrets(text: &str, names: &HashSet<String>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if names.is_empty() {
        return found;
    }
    let mut at = 0;
    while at < text.len() {
        let name_start = skip(text, at, |byte| !is_name_byte(byte));
        at = skip(text, name_start, is_name_byte);
        let separator = skip(text, at, |byte| is_quote(byte) || is_blank(byte));
        let is_assigned = matches!(byte_at(text, separator), b':' | b'=');
        if !is_assigned || !names.contains(slice(text, &(name_start..at))) {
            continue;
        }
        let start = skip(text, separator + 1, is_blank);
        let value = value_at(text, start);
        let range = match blocks::block_at(text, name_start, start) {
            Some(block) => block,
            None if value.is_quoted => value.range,
            None => start..blocks::end_of_bare_value(text, start),
        };
        at = at.max(range.end);
        found.push(range);
    }
    found
}
