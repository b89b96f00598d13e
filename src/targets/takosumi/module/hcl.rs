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

use std::ops::Range;

use crate::targets::javascript::{
    is_boundary, is_line_break, is_space, is_word, last_run, split_run, strip_prefix_any_case,
    trim_end, trim_start,
};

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

/// How an attribute's name is compared.
#[derive(Clone, Copy)]
enum Case {
    Exact,
    Any,
}

impl<'a> Block<'a> {
    /// What follows each `NAME =` that starts a line or the block, up to the end of the block.
    fn values(&self, name: &str, case: Case) -> impl Iterator<Item = &'a str> {
        let body = self.body;
        let mut next_line = 0;
        body.split_inclusive(is_line_break).filter_map(move |line| {
            next_line += line.len();
            let content = trim_start(line);
            let after_name = match case {
                Case::Exact => content.strip_prefix(name)?,
                Case::Any => strip_prefix_any_case(content, name)?,
            };
            // The `=` and the value may stand on later lines.
            let rest = &body[next_line - after_name.len()..];
            Some(trim_start(trim_start(rest).strip_prefix('=')?))
        })
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.values(name, Case::Exact).next().is_some()
    }

    /// The first value of `name` that is a quoted string.
    pub fn string(&self, name: &str) -> Option<&'a str> {
        let (content, _) = self.values(name, Case::Exact).find_map(split_quoted)?;
        Some(content)
    }

    /// The identifier that starts the first value of `name` to start with one: `list` for
    /// `type = list(string)`.
    pub fn identifier(&self, name: &str) -> Option<&'a str> {
        let value = self
            .values(name, Case::Exact)
            .find(|value| value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))?;
        Some(split_run(value, is_word).0)
    }

    /// False if `name` is absent. `None` if it is present, but never a bare `true` or `false`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        let mut values = self.values(name, Case::Any).peekable();
        if values.peek().is_none() {
            return Some(false);
        }
        values.find_map(bare_flag)
    }
}

/// The flag that `value` starts with, if nothing else is on its line.
fn bare_flag(value: &str) -> Option<bool> {
    let (word, rest) = split_run(value, is_word);
    let (gap, after_gap) = split_run(rest, is_space);
    let ends_its_line = after_gap.is_empty() || gap.contains(is_line_break);
    let is_flag = word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false");
    // Takosumi finds the word in any case, but then takes `TRUE` for false.
    (is_flag && ends_its_line).then_some(word == "true")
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

/// Replaces each byte of a comment or of a heredoc's body by a space. Line feeds stay.
fn blank_comments_and_heredocs(text: &str) -> String {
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
