//! What stands between values: blanks, line breaks and comments.

use crate::formats::Format;

pub const BLANKS: [char; 2] = [' ', '\t'];
pub const BREAKS: [char; 2] = ['\n', '\r'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trivia {
    Blanks,
    Break,
    /// A comment that runs to the end of its line.
    LineComment,
    BlockComment,
}

/// The kind and length of the trivia that `text` starts with.
pub fn first(text: &str, format: Format) -> Option<(Trivia, usize)> {
    let has_hash_comments = matches!(format, Format::Yaml | Format::Toml);
    match text.as_bytes() {
        [b'\r', b'\n', ..] => Some((Trivia::Break, 2)),
        [b'\r' | b'\n', ..] => Some((Trivia::Break, 1)),
        [b' ' | b'\t', ..] => Some((Trivia::Blanks, blanks_at_start(text).len())),
        [b'#', ..] if has_hash_comments => Some((Trivia::LineComment, line_end(text, 0))),
        [b'/', b'/', ..] if !has_hash_comments => Some((Trivia::LineComment, line_end(text, 0))),
        [b'/', b'*', ..] if !has_hash_comments => {
            Some((Trivia::BlockComment, text[2..].find("*/")? + 4))
        }
        _ => None,
    }
}

/// The first offset at or after `from` that is not trivia.
pub fn skip(text: &str, mut from: usize, format: Format) -> usize {
    while let Some((_, length)) = first(&text[from..], format) {
        from += length;
    }
    from
}

/// The offset of the break that ends the line, or the end of the text.
pub fn line_end(text: &str, from: usize) -> usize {
    let rest = &text.as_bytes()[from..];
    let length = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
    from + length.unwrap_or(rest.len())
}

/// The offset of the last line break before `at`, or 0.
pub fn break_before(text: &str, at: usize) -> usize {
    match text[..at].rfind(BREAKS) {
        Some(found) if text[..=found].ends_with("\r\n") => found - 1,
        Some(found) => found,
        None => 0,
    }
}

/// The end of the last line before `at` that is not blank, or 0.
pub fn end_of_content_before(text: &str, at: usize) -> usize {
    match text[..at].trim_ascii_end().len() {
        0 => 0,
        end => line_end(text, end),
    }
}

/// The blanks before `at`, if nothing else is on the line there.
pub fn indentation_before(text: &str, at: usize) -> Option<&str> {
    let before_blanks = text[..at].trim_end_matches(BLANKS);
    if before_blanks.ends_with(BREAKS) {
        Some(&text[before_blanks.len()..at])
    } else {
        None
    }
}

pub fn blanks_at_start(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(BLANKS).len()]
}

pub fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

/// Whether `text` is a line break followed by a line with nothing on it.
pub fn starts_with_blank_line(text: &str) -> bool {
    let line = without_first_break(text);
    text.starts_with(BREAKS) && is_blank(&line[..line_end(line, 0)])
}

pub fn without_first_break(text: &str) -> &str {
    let text = text.strip_prefix('\r').unwrap_or(text);
    text.strip_prefix('\n').unwrap_or(text)
}

/// The kind of line break that new lines get.
pub fn first_line_break(text: &str) -> &'static str {
    match &text.as_bytes()[line_end(text, 0)..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] if !text.contains('\n') => "\r",
        _ => "\n",
    }
}
