//! Finds tokens by their look, wherever they stand.
//!
//! The text is read in *spans* of the characters that tokens are made of. Slashes and dots split a span into parts,
//! since they also join a token to a path or a host. Neighbouring parts that are not words form a *group*, and a group
//! is masked or shown as one:
//!
//! ```text
//! https://mcp.example.com/api/q7Zx9Lm2/Vb8Nc4Rt6YwKd/sse
//!       |-------------------- span --------------------|
//!         |--- host ----|     |------ group ------|
//! ```
//!
//! Hashes and ids look as random as tokens do, so the words just before a group are consulted too.

use std::ops::Range;

use super::reading::{byte_before, range_of, rest, skip, slice, text_before};
use super::{pem, vendors};
use crate::secrets::harmless::{is_path, is_stand_in};
use crate::secrets::looks::{is_hex, is_long_random, is_opaque, is_wordy};
use crate::secrets::names;
use crate::secrets::words::{ends_with_any, has_word, is_among, runs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    All,
    /// Only private keys and tokens with a vendor's prefix.
    VendorsOnly,
}

const SHORTEST_TOKEN: usize = 11;

/// Sites whose links hold long random ids that grant nothing.
#[rustfmt::skip]
const SITES_WITH_PUBLIC_IDS: &[&str] = &[
    "github.com", "githubusercontent.com", "gitlab.com", "huggingface.co", "docs.google.com", "drive.google.com",
    "colab.research.google.com", "forms.gle", "notion.so", "notion.site", "figma.com", "youtube.com", "youtu.be",
    "spotify.com", "loom.com", "miro.com", "medium.com", "linear.app", "airtable.com", "dash.cloudflare.com",
    "shields.io", "rust-lang.org",
];

pub fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'+' | b'/' | b'.' | b'~')
}

pub fn find(text: &str, wanted: Wanted, found: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while at < text.len() {
        let mut start = skip(text, at, |byte| !is_token_byte(byte));
        at = skip(text, start, is_token_byte);
        // The letter of an escape such as `\n` is no part of what follows.
        if byte_before(text, start) == b'\\' && rest(text, start).starts_with(['n', 't']) {
            start += 1;
        }
        let header = at.saturating_sub(pem::BEGIN.len() - 1);
        if header >= start && rest(text, header).starts_with(pem::BEGIN) {
            let block = pem::block_at(text, header);
            at = at.max(block.body.end);
            if block.is_private {
                found.push(block.body);
            }
        } else if at - start >= SHORTEST_TOKEN {
            find_in_span(text, start..at, wanted, found);
        }
    }
}

fn find_in_span(text: &str, range: Range<usize>, wanted: Wanted, found: &mut Vec<Range<usize>>) {
    let span = slice(text, &range).trim_end_matches('.');
    for part in span.split('/') {
        if part.len() >= SHORTEST_TOKEN && vendors::is_vendor_token(part) {
            found.push(with_padding(text, range_of(text, part)));
        }
    }
    if wanted == Wanted::VendorsOnly || !is_opaque(span) {
        return;
    }
    let Some(searched) = searchable_part(text, span) else {
        return;
    };
    let first_start = range_of(text, searched).start;
    // A hash in base64 can have slashes, so what introduces the span speaks for all its groups.
    let is_announced_hash = vendors::is_public_id(searched) && !searched.contains('.')
        || cue_before(text, first_start) == Cue::Identifier && !span.starts_with("//");
    if is_announced_hash {
        return;
    }
    for group in groups(searched) {
        let range = range_of(searched, group);
        let range = first_start + range.start..first_start + range.end;
        if is_secret(text, &range) {
            found.push(with_padding(text, range));
        }
    }
}

/// `span` without its host. `None` for a path on disk and for a link to a public page.
fn searchable_part<'a>(text: &str, span: &'a str) -> Option<&'a str> {
    let before = byte_before(text, range_of(text, span).start);
    let from_host = match before {
        b':' if span.starts_with("//") => &span[2..],
        b'@' if span
            .split('/')
            .next()
            .is_some_and(|host| host.contains('.')) =>
        {
            span
        }
        _ if is_path(span) && !before.is_ascii_alphanumeric() && !has_word(span, WEB_PATHS) => {
            return None;
        }
        _ => return Some(span),
    };
    let (host, path) = from_host.split_once('/')?;
    if ends_with_any(host, SITES_WITH_PUBLIC_IDS) && !host.starts_with("api.") {
        return None;
    }
    Some(path)
}

/// A path with one of these words belongs to a URL whose host is given elsewhere.
const WEB_PATHS: &[&str] = &["services", "webhook", "webhooks", "hooks", "sse"];

/// The stretches of `span` between the parts that are words. A very short part may be either, and joins its neighbours.
fn groups(span: &str) -> Vec<&str> {
    let mut groups = Vec::new();
    let mut current: Option<Range<usize>> = None;
    for part in span.split(['/', '.']) {
        let is_word = is_wordy(part) && !is_opaque(part);
        if !is_word {
            let part = range_of(span, part);
            let start = current.map_or(part.start, |group| group.start);
            current = Some(start..part.end);
        } else if part.len() > 3
            && let Some(group) = current.take()
        {
            groups.push(&span[group]);
        }
    }
    if let Some(group) = current {
        groups.push(&span[group]);
    }
    groups
}

fn is_secret(text: &str, range: &Range<usize>) -> bool {
    let group = slice(text, range);
    if !is_opaque(group) || is_stand_in(group) || vendors::is_public_id(group) {
        return false;
    }
    let cue = cue_before(text, range.start);
    if cue == Cue::Identifier {
        return false;
    }
    if is_long_random(group) {
        return true;
    }
    let is_file_name = rest(text, range.end)
        .strip_prefix('.')
        .is_some_and(|after| after.starts_with(|c: char| c.is_ascii_lowercase()));
    !is_file_name && (cue == Cue::Secret && group.len() >= 16 || is_hex_token(group))
}

/// Whether `group` holds hexadecimal that is more likely a token than a hash.
fn is_hex_token(group: &str) -> bool {
    let Some(longest) = runs(group).max_by_key(|run| run.len()) else {
        return false;
    };
    // Some vendors put letters straight before the digits, as in `dapi0a1b...`.
    let hex_length = longest
        .bytes()
        .rev()
        .take_while(u8::is_ascii_hexdigit)
        .count();
    if hex_length < 32 || !is_hex(&longest[longest.len() - hex_length..]) {
        return false;
    }
    let prefix = &group[..range_of(group, longest).end - hex_length];
    let is_usual_hash = matches!(hex_length, 40 | 64 | 96 | 128);
    if !is_usual_hash {
        return !prefix.ends_with("0x") && !names::is_identifier(prefix);
    }
    // A vendor's prefix is a short code. A build or an image that is named after a commit starts with words.
    let code = runs(prefix).next().unwrap_or_default();
    let is_code = (2..=5).contains(&code.len()) && !has_word(prefix, NAMED_AFTER_HASHES);
    is_code && !code.starts_with(|c: char| c.is_ascii_digit()) && !names::is_identifier(prefix)
}

#[rustfmt::skip]
const NAMED_AFTER_HASHES: &[&str] = &[
    "build", "cache", "main", "dev", "git", "app", "web", "api", "pr", "ci", "v", "linux", "macos", "node", "tmp", "my",
];

/// What the words before a token say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cue {
    Secret,
    /// A hash, an id or a public key.
    Identifier,
    None,
}

/// The nearest telling word before `start`: on the same line, or on the line above if the token begins its line.
fn cue_before(text: &str, start: usize) -> Cue {
    const REACH: usize = 80;
    const PUBLIC_DATA: &[&str] = &[";base64,", "h1:", "ssh-rsa ", "ssh-ed25519 ", "nistp256 "];

    let before = text_before(text, start, REACH);
    if ends_with_any(before, PUBLIC_DATA) {
        return Cue::Identifier;
    }
    let before = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let line = before.rsplit('\n').next().unwrap_or(before);
    let mut words = line
        .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .take(5)
        .enumerate()
        .peekable();
    while let Some((distance, word)) = words.next() {
        let is_public = word.eq_ignore_ascii_case("key")
            && words
                .peek()
                .is_some_and(|(_, kind)| is_among(kind, &["public", "cache"]));
        if names::is_identifier(word) && !is_opaque(word) || is_public {
            // Further away, such a word only takes the suspicion off.
            return if distance <= 1 {
                Cue::Identifier
            } else {
                Cue::None
            };
        }
        // "Fixed the token bug in 3f2a..." names a commit.
        if distance == 0 && is_among(word, &["in", "at", "since", "by", "from", "see"]) {
            return Cue::None;
        }
        let is_secret_cue = match word {
            "auth" | "login" => distance == 0,
            _ => {
                names::meaning(word).suggests_secret()
                    && !is_among(word, &["session", "auth", "private"])
            }
        };
        if is_secret_cue {
            return Cue::Secret;
        }
    }
    Cue::None
}

/// `range` with the `=` signs that end base64.
fn with_padding(text: &str, range: Range<usize>) -> Range<usize> {
    let end = skip(text, range.end, |byte| byte == b'=');
    range.start..end.min(range.end + 2)
}
