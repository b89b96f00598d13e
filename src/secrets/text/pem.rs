//! Blocks such as `-----BEGIN PRIVATE KEY-----`.

use std::ops::Range;

use super::reading::{byte_at, rest, skip, slice};
use crate::secrets::looks::is_wordy;

pub const BEGIN: &str = "-----BEGIN ";

pub struct Block {
    pub is_private: bool,
    /// The lines of base64. Empty where a text only names the header.
    pub body: Range<usize>,
}

/// The block whose header starts at `start`. Its body ends with the base64, whether or not `-----END` follows.
pub fn block_at(text: &str, start: usize) -> Block {
    let label_start = start + BEGIN.len();
    let label_end = skip(text, label_start, |byte| {
        byte.is_ascii_uppercase() || byte == b' '
    });
    let body_start = skip(text, label_end, |byte| byte == b'-');
    let mut body = body_start..body_start;
    let mut at = body_start;
    loop {
        at = skip_line_breaks(text, at);
        let fields = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
        if body.is_empty() && fields.iter().any(|field| rest(text, at).starts_with(field)) {
            // Stopping at the next header keeps a line full of headers from being read once for each.
            let is_field_byte = |at| !matches!(byte_at(text, at), b'\n' | b'\\');
            while is_field_byte(at) && !rest(text, at).starts_with("-----") {
                at += 1;
            }
            continue;
        }
        let end = skip(text, at, |byte| {
            byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
        });
        let is_full_line = end - at >= 16 && !is_sentence_line(text, at..end);
        let is_last_line =
            end > at && rest(text, skip_line_breaks(text, end)).starts_with("-----END");
        if !is_full_line && !is_last_line {
            break;
        }
        if body.is_empty() {
            body.start = at;
        }
        body.end = end;
        at = end;
    }
    Block {
        is_private: slice(text, &(label_start..label_end)).contains("PRIVATE"),
        body,
    }
}

/// Whether a run that could be base64 is only the long first word of a sentence.
fn is_sentence_line(text: &str, run: Range<usize>) -> bool {
    byte_at(text, run.end) == b' ' && is_wordy(slice(text, &run))
}

/// Skips what stands between two lines of a key, also where it is quoted, commented out or written with `\n`.
fn skip_line_breaks(text: &str, from: usize) -> usize {
    let mut at = from;
    loop {
        at = skip(text, at, |byte| {
            byte.is_ascii_whitespace() || b"\"'>#,".contains(&byte)
        });
        let after_backslashes = skip(text, at, |byte| byte == b'\\');
        if after_backslashes == at {
            return at;
        }
        at = after_backslashes
            + usize::from(matches!(byte_at(text, after_backslashes), b'n' | b'r'));
    }
}
