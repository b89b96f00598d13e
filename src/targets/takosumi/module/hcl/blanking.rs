//! The first step of the scan, which blanks comments and the bodies of heredocs. No byte moves.

use std::ops::Range;

use crate::targets::javascript::{is_word, split_run};

/// Replaces each byte of a comment or of a heredoc's body by a space. Line feeds stay.
pub fn blank_comments_and_heredocs(text: &str) -> String {
    let mut blanked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '#', '/', '<']) {
        let ignored = ignored_part(&rest[start..]);
        let ignored = start + ignored.start..start + ignored.end;
        blanked.push_str(&rest[..ignored.start]);
        for byte in rest[ignored.clone()].bytes() {
            blanked.push(if byte == b'\n' { '\n' } else { ' ' });
        }
        rest = &rest[ignored.end..];
    }
    blanked.push_str(rest);
    blanked
}

/// The part to blank of the string, comment or heredoc that `text` starts with. The scan goes on
/// at the end of the range, which is empty if there is nothing to blank.
fn ignored_part(text: &str) -> Range<usize> {
    if text.starts_with('"') {
        let end = string_length(text);
        return end..end;
    }
    if text.starts_with('#') || text.starts_with("//") {
        return 0..text.find('\n').unwrap_or(text.len());
    }
    if let Some(inside) = text.strip_prefix("/*") {
        let after = inside.split_once("*/").map_or("", |(_, after)| after);
        return 0..text.len() - after.len();
    }
    heredoc_body(text).unwrap_or(1..1)
}

/// The length of the quoted string that `text` starts with. It may run over many lines.
fn string_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((offset, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == b'"' {
            return offset + 1;
        }
    }
    text.len()
}

/// Where the body is, if `text` starts with a heredoc.
fn heredoc_body(text: &str) -> Option<Range<usize>> {
    let opening = text.strip_prefix("<<")?;
    let (tag, rest) = split_run(opening.strip_prefix('-').unwrap_or(opening), is_word);
    let body = rest.strip_prefix('\r').unwrap_or(rest).strip_prefix('\n')?;
    if tag.is_empty() {
        return None;
    }
    let mut length = 0;
    for (index, line) in body.split_inclusive('\n').enumerate() {
        let (first_word, _) = split_run(line.trim_start_matches([' ', '\t']), is_word);
        // The first line never ends the body, so an empty heredoc runs on past its own end.
        if index > 0 && first_word == tag {
            break;
        }
        length += line.len();
    }
    let start = text.len() - body.len();
    Some(start..start + length)
}
