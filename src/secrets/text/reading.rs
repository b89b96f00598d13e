//! Reads words and values at a byte offset in a text. An offset past the end reads as a line break.

use std::ops::Range;

pub fn byte_at(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(b'\n')
}

pub fn byte_before(text: &str, at: usize) -> u8 {
    at.checked_sub(1).map_or(b'\n', |at| byte_at(text, at))
}

/// The text from `at` on.
pub fn rest(text: &str, at: usize) -> &str {
    text.get(at..).unwrap_or_default()
}

pub fn slice<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
    text.get(range.clone()).unwrap_or_default()
}

/// The range of `part`, which must be a slice of `text`.
pub fn range_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The first offset from `from` on whose byte fails `test`.
pub fn skip(text: &str, from: usize, test: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes();
    let mut at = from;
    while at < bytes.len() && test(bytes[at]) {
        at += 1;
    }
    at
}

/// At most `length` bytes that end at `end`.
pub fn text_before(text: &str, end: usize, length: usize) -> &str {
    let start = text.ceil_char_boundary(end.saturating_sub(length));
    text.get(start..end).unwrap_or_default()
}

pub fn line_end(text: &str, from: usize) -> usize {
    skip(text, from, |byte| !is_line_break(byte))
}

pub fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// A value in a command, an assignment or a sentence.
pub struct Value {
    /// Without the quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

/// The quoted string or the bare word that starts at `start`.
pub fn value_at(text: &str, start: usize) -> Value {
    // Inside a JSON string, a quote is written `\"`.
    let is_escaped = byte_at(text, start) == b'\\';
    let opening = start + usize::from(is_escaped);
    if is_quote(byte_at(text, opening)) {
        let range = opening + 1..closing_quote(text, opening, is_escaped);
        return Value {
            range,
            is_quoted: true,
        };
    }
    Value {
        range: bare_word(text, start),
        is_quoted: false,
    }
}

/// Where the string that opens at `opening` ends. One that is not closed ends with its line.
fn closing_quote(text: &str, opening: usize, is_escaped: bool) -> usize {
    let quote = byte_at(text, opening);
    let mut at = opening + 1;
    loop {
        let byte = byte_at(text, at);
        let next = byte_at(text, at + 1);
        if byte == quote || is_line_break(byte) || is_escaped && byte == b'\\' && next == quote {
            return at;
        }
        let escapes_next = byte == b'\\' && (next == quote || next == b'\\');
        at += 1 + usize::from(escapes_next);
    }
}

/// The word at `start`, without the punctuation that closes a sentence, a bracket or a permission rule.
///
/// A password may hold nearly any sign, so `&`, `;` and `,` end the word only where another `name=` follows.
fn bare_word(text: &str, start: usize) -> Range<usize> {
    let mut end = start;
    for (offset, c) in rest(text, start).char_indices() {
        let at = start + offset;
        let ends_here = match c {
            '"' | '\'' | '`' | '\\' | '。' | '、' | '，' | '）' => true,
            '&' | ';' | ',' => {
                let name_end = skip(text, at + 1, is_name_byte);
                byte_at(text, name_end) == b'=' || rest(text, at).starts_with("&&")
            }
            // The end of an XML element, and of a Markdown link or its text.
            '<' => byte_at(text, at + 1) == b'/',
            ']' => byte_at(text, at + 1) == b'(',
            _ => c.is_whitespace(),
        };
        if ends_here {
            break;
        }
        end = at + c.len_utf8();
    }
    let word = slice(text, &(start..end));
    let closers: &[char] = if word.starts_with(['$', '{', '[']) {
        &['.', ',', ';', ':', ')', '*', '|']
    } else {
        &['.', ',', ';', ':', ')', '*', '|', ']', '}']
    };
    if word.ends_with("...") {
        return start..end;
    }
    start..start + word.trim_end_matches(closers).len()
}
