//! Finds secrets in text that has no tree: prose, commands, comments and files that do not parse.
//!
//! Each submodule makes one pass over the text and knows one kind of place. They are written by hand because compiling
//! the equivalent regular expressions costs more than a whole run. Every pass is linear: whatever it reads ahead is
//! either bounded or not read again.

mod assignments;
mod blocks;
mod commands;
mod cookies;
mod declared;
mod passwords;
mod pem;
mod programs;
mod reading;
mod tables;
#[cfg(test)]
mod tests;
mod tokens;
mod unparsed;
mod urls;
mod vendors;

use std::ops::Range;

pub use commands::secret_arguments;
pub use declared::declared_secrets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A prompt, a command or a single value. What follows a secret name must also look like a secret.
    Prose,
    /// A configuration file. Whatever stands under a secret name is masked.
    Config,
    /// As `Config`, but no name can be trusted to be in its place, so every word that could be a secret is masked.
    Unparsed,
}

/// No shorter text has room for both a secret and a sign of it.
const SHORTEST_TEXT: usize = 8;

/// The secrets of `text`, sorted and joined.
pub fn secrets(text: &str, style: Style) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if text.len() < SHORTEST_TEXT && style == Style::Prose {
        return found;
    }
    find_by_place(text, style, &mut found);
    tokens::find(text, tokens::Wanted::All, &mut found);
    passwords::find(text, &mut found);
    if style == Style::Unparsed {
        unparsed::find(text, &mut found);
    }
    joined(found)
}

/// The secrets of `text` that have more against them than a random look.
pub fn announced_secrets(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    find_by_place(text, Style::Prose, &mut found);
    tokens::find(text, tokens::Wanted::VendorsOnly, &mut found);
    joined(found)
}

fn find_by_place(text: &str, style: Style, found: &mut Vec<Range<usize>>) {
    // Most values are one word, which has no neighbour to give it away.
    if text.bytes().all(tokens::is_token_byte) {
        return;
    }
    assignments::find(text, style, found);
    commands::find(text, found);
    urls::find(text, found);
    tables::find(text, found);
}

/// `ranges` in order, with those that touch made into one.
pub fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    let mut joined: Vec<Range<usize>> = Vec::with_capacity(ranges.len());
    for range in ranges {
        match joined.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}
