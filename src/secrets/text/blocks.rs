//! Where a value ends in a configuration file that may not parse.

use std::ops::Range;

use super::reading::{byte_at, is_blank, is_line_break, line_end, rest, skip, slice};

/// The value at `start` if it is more than a word or a string: a list, a string in triple quotes, or indented lines
/// below the key at `name_start`. A table is none of these, since its members have names of their own.
pub fn block_at(text: &str, name_start: usize, start: usize) -> Option<Range<usize>> {
    for quotes in ["\"\"\"", "'''"] {
        if let Some(inside) = rest(text, start).strip_prefix(quotes) {
            let start = start + quotes.len();
            let end = inside
                .find(quotes)
                .map_or_else(|| line_end(text, start), |length| start + length);
            return Some(start..end);
        }
    }
    match byte_at(text, start) {
        b'[' => Some(start + 1..skip(text, start, |byte| byte != b']' && !is_line_break(byte))),
        // There is no telling under which names a YAML anchor is used.
        b'&' => {
            let end = line_end(text, start);
            Some(start..indented_lines(text, name_start, end).map_or(end, |lines| lines.end))
        }
        b'|' | b'>' => {
            let end = skip(text, start + 1, |byte| {
                is_blank(byte) || b"+-12345".contains(&byte)
            });
            if !is_line_break(byte_at(text, end)) {
                return None;
            }
            indented_lines(text, name_start, end)
        }
        b'\n' | b'\r' => {
            let first = skip(text, start, |byte| byte.is_ascii_whitespace());
            let first_line = slice(text, &(first..line_end(text, first)));
            if first_line.contains(": ") || first_line.ends_with(':') {
                return None;
            }
            indented_lines(text, name_start, start)
        }
        _ => None,
    }
}

/// The lines after `key_line_end` that are indented further than the key's.
fn indented_lines(text: &str, name_start: usize, key_line_end: usize) -> Option<Range<usize>> {
    let key_line_start = slice(text, &(0..name_start))
        .rfind('\n')
        .map_or(0, |at| at + 1);
    let key_indent = skip(text, key_line_start, is_blank) - key_line_start;
    let first = skip(text, key_line_end, |byte| byte.is_ascii_whitespace());
    let mut end = key_line_end;
    loop {
        let content = skip(text, end, |byte| byte.is_ascii_whitespace());
        let indent = slice(text, &(end..content))
            .bytes()
            .rev()
            .take_while(|&byte| is_blank(byte));
        if content >= text.len() || indent.count() <= key_indent {
            return (end > first).then_some(first..end);
        }
        end = line_end(text, content);
    }
}

/// The end of an unquoted value: the end of its line, a comment, or the next member of a table on one line.
pub fn end_of_bare_value(text: &str, start: usize) -> usize {
    let mut end = start;
    loop {
        let byte = byte_at(text, end);
        let next = byte_at(text, end + 1);
        let is_comment_or_brace = byte == b' ' && matches!(next, b'#' | b'}');
        if is_line_break(byte) || is_comment_or_brace || byte == b',' && next.is_ascii_whitespace()
        {
            return start + slice(text, &(start..end)).trim_end().len();
        }
        end += 1;
    }
}
