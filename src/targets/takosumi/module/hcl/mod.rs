//! Takosumi's scan of `.tf` text. It does not parse HCL, so a real parser would predict it wrongly.
//!
//! The scan has three steps. It blanks comments and the bodies of heredocs. It pairs up all braces
//! that remain, those inside strings too. Then it looks for a keyword, a label and a brace.
//!
//! ```text
//! variable "a" {                 found, and its body ends at the first line's partner brace
//!   # default = 1                blanked, so `a` has no default
//!   validation {
//!     type = number              counts for `a`: an attribute is any `NAME =` that starts a line
//!   }
//! }
//! variable "b" {                 not found: the brace in the description takes the `}` for itself
//!   description = "a { b"
//! }
//! ```

mod attributes;
mod blanking;

use std::ops::Range;

use crate::targets::javascript::{is_boundary, is_space, is_word, last_run, trim_end, trim_start};
use blanking::blank_comments_and_heredocs;

/// Each block is searched with all that it holds, so this bounds how often a line is looked at.
pub const MAX_NESTING: usize = 32;

/// A file with its comments and heredoc bodies blanked. Offsets are those of the original.
pub struct Hcl {
    text: String,
    /// The offsets of each `{` and of its `}`, in the order of the `{`.
    braces: Vec<Range<usize>>,
}

/// The braces of a file are nested more than [`MAX_NESTING`] deep, starting at this offset.
#[derive(Debug)]
pub struct TooDeep(pub usize);

pub struct Block<'a> {
    /// The first label, or the name in `NAME = { ... }`.
    pub name: &'a str,
    /// Where the keyword and the labels are.
    pub header: Range<usize>,
    /// Where the text between the braces is.
    inside: Range<usize>,
    body: &'a str,
}

impl Hcl {
    pub fn scan(text: &str) -> Result<Self, TooDeep> {
        let text = blank_comments_and_heredocs(text);
        let braces = pair_braces(&text)?;
        Ok(Self { text, braces })
    }

    /// The blocks `keyword "label" { ... }` at any depth. A second label may follow the first.
    pub fn labelled_blocks(&self, keyword: &str) -> Vec<Block<'_>> {
        let mut blocks = Vec::new();
        let mut searched = 0;
        for start in self.occurrences(keyword) {
            // The keyword may stand in the label of the block before.
            if start < searched {
                continue;
            }
            let Some((name, mut rest)) = split_label(&self.text[start + keyword.len()..]) else {
                continue;
            };
            if let Some((_, after_second)) = split_label(rest) {
                rest = after_second;
            }
            let header = start..self.offset_of(rest);
            if trim_start(rest).starts_with('{') {
                searched = header.end;
            }
            blocks.extend(self.block_after(header, name));
        }
        blocks
    }

    /// The blocks `keyword { ... }` at any depth.
    pub fn plain_blocks(&self, keyword: &str) -> Vec<Block<'_>> {
        let headers = self
            .occurrences(keyword)
            .map(|start| start..start + keyword.len());
        let blocks = headers.filter_map(|header| self.block_after(header, ""));
        blocks.collect()
    }

    /// Every `NAME = { ... }` at any depth.
    pub fn assigned_blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = Vec::new();
        for pair in &self.braces {
            let Some(before) = trim_end(&self.text[..pair.start]).strip_suffix('=') else {
                continue;
            };
            let before = trim_end(before);
            let name = last_run(before, |c| is_word(c) || c == '-')
                .trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
            if !name.is_empty() {
                blocks.push(self.block(before.len() - name.len()..before.len(), name, pair));
            }
        }
        blocks
    }

    /// The offsets at which `keyword` starts a word.
    fn occurrences(&self, keyword: &str) -> impl Iterator<Item = usize> {
        let starts = self.text.match_indices(keyword).map(|(start, _)| start);
        starts.filter(|&start| is_boundary(&self.text, start))
    }

    /// The offset of `rest`, which runs to the end of the text.
    fn offset_of(&self, rest: &str) -> usize {
        self.text.len() - rest.len()
    }

    /// The block that opens right after `header`. `None` if none opens there, or it never closes.
    fn block_after<'a>(&'a self, header: Range<usize>, name: &'a str) -> Option<Block<'a>> {
        let opening = self.offset_of(trim_start(&self.text[header.end..]));
        let index = self
            .braces
            .binary_search_by_key(&opening, |pair| pair.start);
        Some(self.block(header, name, &self.braces[index.ok()?]))
    }

    fn block<'a>(&'a self, header: Range<usize>, name: &'a str, pair: &Range<usize>) -> Block<'a> {
        let inside = pair.start + 1..pair.end;
        Block {
            name,
            header,
            body: &self.text[inside.clone()],
            inside,
        }
    }
}

/// Splits off white space and a quoted label. The white space is needed: `variable"a"` is no block.
fn split_label(text: &str) -> Option<(&str, &str)> {
    if !text.starts_with(is_space) {
        return None;
    }
    split_quoted(trim_start(text))
}

/// Splits off a string that is not empty. A backslash does not escape a quote here.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let (content, rest) = text.strip_prefix('"')?.split_once('"')?;
    (!content.is_empty()).then_some((content, rest))
}

/// Keeps those of `blocks` that lie inside one of `outer`. Both are in the order of the file.
pub fn within<'a>(mut blocks: Vec<Block<'a>>, outer: &[Block]) -> Vec<Block<'a>> {
    let mut outer = outer.iter().peekable();
    // How far the outer blocks that have opened so far reach.
    let mut reach = 0;
    blocks.retain(|block| {
        while let Some(opened) = outer.next_if(|outer| outer.inside.start <= block.header.start) {
            reach = reach.max(opened.inside.end);
        }
        block.inside.end < reach
    });
    blocks
}

/// Pairs each `{` with its `}`. One that never closes is left out.
fn pair_braces(text: &str) -> Result<Vec<Range<usize>>, TooDeep> {
    struct Open {
        offset: usize,
        /// How many levels of pairs have closed inside it.
        levels_inside: usize,
    }
    let mut open: Vec<Open> = Vec::new();
    let mut pairs = Vec::new();
    for (offset, byte) in text.bytes().enumerate() {
        if byte == b'{' {
            open.push(Open {
                offset,
                levels_inside: 0,
            });
        } else if byte == b'}'
            && let Some(closed) = open.pop()
        {
            let levels = closed.levels_inside + 1;
            if levels > MAX_NESTING {
                return Err(TooDeep(closed.offset));
            }
            if let Some(outer) = open.last_mut() {
                outer.levels_inside = outer.levels_inside.max(levels);
            }
            pairs.push(closed.offset..offset);
        }
    }
    pairs.sort_unstable_by_key(|pair| pair.start);
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(text: &str) -> Vec<String> {
        let hcl = Hcl::scan(text).unwrap();
        let blocks = hcl.labelled_blocks("variable");
        blocks.iter().map(|block| block.name.to_owned()).collect()
    }

    #[test]
    fn the_scan_has_takosumis_quirks() {
        let a = "variable \"a\" {}\n";
        for (text, is_found) in [
            (a.to_owned(), true),
            ("variable \"a\" \"second\"\n{}".to_owned(), true),
            ("variable /* c */ \"a\" {}".to_owned(), true),
            ("variable\"a\" {}".to_owned(), false),
            ("variable \"a\" { d = \"{\" }".to_owned(), false),
            (format!("x = \"#\" {a}"), true),
            (format!("x = <<E\n{a}E\n"), false),
            (format!("x = <<E-F\n{a}E-F\n"), true),
            (format!("x = <<E \n{a}E\n"), true),
            (format!("x = <<-E\r\nbody\r\n  E and more\r\n{a}"), true),
            (format!("x = <<E\nbody\nEnd\n{a}"), false),
            (format!("x = <<E\nE\n{a}"), false),
        ] {
            let expected = if is_found { vec!["a"] } else { vec![] };
            assert_eq!(variables(&text), expected, "{text:?}");
        }
    }

    #[test]
    fn only_braces_that_close_count_as_nesting() {
        let nested = |depth| "{".repeat(depth) + &"}".repeat(depth);
        assert!(Hcl::scan(&nested(MAX_NESTING)).is_ok());
        assert!(Hcl::scan(&nested(MAX_NESTING + 1)).is_err());
        assert!(Hcl::scan(&"{ {} ".repeat(1000)).is_ok());
    }

    /// The end of the block that opens at `opening`, found as Takosumi does: by counting.
    fn end_by_counting(text: &str, opening: usize) -> Option<usize> {
        let mut depth = 0;
        for (offset, byte) in text.bytes().enumerate().skip(opening) {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            if depth == 0 {
                return Some(offset);
            }
        }
        None
    }

    fn line_feeds(text: &str) -> Vec<usize> {
        text.match_indices('\n').map(|(offset, _)| offset).collect()
    }

    #[test]
    fn random_text_is_scanned_soundly() {
        let pieces = "variable|variable \"a\" {|terraform {|a = {|\ntype =|\nSensitive=|true| |\"|\
                      a|{|}|}|=|#|/*|*/|//|<<|<<E\n|-|E|\n|\r|\\|夜|\u{feff}|\u{2028}";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut random = fastrand::Rng::with_seed(5);
        let mut blocks_seen = 0;
        for _ in 0..10_000 {
            let mut text = String::new();
            for _ in 0..random.usize(..20) {
                text.push_str(pieces[random.usize(..pieces.len())]);
            }
            let hcl = Hcl::scan(&text).unwrap();
            assert_eq!(hcl.text.len(), text.len(), "{text:?}");
            assert_eq!(line_feeds(&hcl.text), line_feeds(&text), "{text:?}");

            let mut blocks = hcl.labelled_blocks("variable");
            blocks.extend(within(
                hcl.assigned_blocks(),
                &hcl.plain_blocks("terraform"),
            ));
            for block in &blocks {
                assert!(text.get(block.header.clone()).is_some(), "{text:?}");
                let end = end_by_counting(&hcl.text, block.inside.start - 1);
                assert_eq!(end, Some(block.inside.end), "{text:?}");
                let has_value = block.identifier("type").or(block.string("type")).is_some();
                assert!(!has_value || block.has_attribute("type"), "{text:?}");
                let is_set = block.flag("sensitive") != Some(false);
                assert!(!is_set || block.body.contains("Sensitive"), "{text:?}");
            }
            blocks_seen += blocks.len();
        }
        assert!(blocks_seen > 300, "only {blocks_seen} blocks were made");
    }
}
