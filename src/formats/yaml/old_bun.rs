//! The valid YAML that Bun 1.3 rejects or misreads, and the invalid YAML that it takes.
//!
//! These faults were found by comparing Bun 1.3.12 with 1.5.0 on generated files. One more, about
//! closing brackets, is in [`super::indentation`].

use std::ops::Range;

use granit_parser::ScalarStyle;

use super::scalar;
use crate::model::Value;

pub enum Fault {
    Rejected(&'static str),
    /// The value is what Bun reads. Without one, whyconf cannot say.
    Misread(&'static str, Option<Value>),
    /// The keys that follow become members of this element, up to the end of their table.
    TakesNextKeys,
}

pub const TAKES_NEXT_KEYS: &str =
    "Bun 1.3 puts the keys that follow into this empty element; remove the dash";
pub const TAB: &str = "Bun 1.3 does not count a tab as indentation, so this line may be in \
    another table than it seems; indent with spaces";
pub const PAIR: &str = "Bun 1.3 rejects this key inside [ ]; put braces around it and its value";
const ENDS_DOCUMENT: &str =
    "Bun 1.3 takes the ... or --- in this value for the end of the document; quote the value";
const SURROGATES: &str =
    "Bun 1.3 rejects a character that is escaped as two \\u halves; write the character itself";
const EMPTY_BLOCK: &str = "Bun 1.3 cannot read a | or > with no text below it; write \"\"";
const KEPT_BREAKS: &str = "Bun 1.3 adds a line break to a |+ text that ends the file";
const BLOCK_INDENTATION: &str =
    "Bun 1.3 drops the leading spaces of this text, which whyconf shows; quote the text";
const COMMENT_AFTER_BLOCK: &str = "Bun 1.3 takes the indented comment below for part of this \
    text, which whyconf does not show; move the comment to the left";
const BARE_MARKS: &str = "Bun 1.3 takes what follows for the value of this anchor or tag, which \
    whyconf does not show; write null after it";
const NUMBER_AS_TEXT: &str = "Bun 1.3 reads this number as text; put a 0 before the point";
const TEXT_AS_NUMBER: &str =
    "Bun 1.3 reads the start of this as a number and drops the rest; quote it";

/// A scalar as the library reports it. One that is left out has an empty range.
pub struct Scalar<'a> {
    pub value: &'a str,
    pub style: ScalarStyle,
    pub range: Range<usize>,
    pub has_anchor_or_tag: bool,
    pub is_in_brackets: bool,
}

pub struct OldBun<'a> {
    text: &'a str,
    /// The line that was last looked up. A long line can hold very many scalars.
    line: Range<usize>,
}

impl<'a> OldBun<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line: 0..0 }
    }

    pub fn fault_in(&mut self, scalar: &Scalar) -> Option<Fault> {
        match scalar.style {
            ScalarStyle::Plain { .. } if !scalar.range.is_empty() => self.document_mark(scalar),
            ScalarStyle::Plain { .. } if !scalar.is_in_brackets => self.absent_value(scalar),
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => self.block_text(scalar),
            ScalarStyle::DoubleQuoted { .. } => self.surrogates(scalar),
            _ => None,
        }
    }

    fn line_at(&mut self, at: usize) -> Range<usize> {
        if !self.line.contains(&at) {
            let start = self.text[..at].rfind('\n').map_or(0, |found| found + 1);
            let length = self.text[at..].find('\n');
            self.line = start..length.map_or(self.text.len(), |length| at + length);
        }
        self.line.clone()
    }

    /// The first line from `at` on that is neither blank nor a comment, without its indentation.
    fn next_content(&self, at: usize) -> Option<&'a str> {
        let mut lines = self.text[at..].lines().map(str::trim_ascii);
        lines.find(|line| !line.is_empty() && !line.starts_with('#'))
    }

    /// On a line that is not indented, `...` and `---` count anywhere if white space follows.
    fn document_mark(&mut self, scalar: &Scalar) -> Option<Fault> {
        let bytes = self.text.as_bytes();
        let is_mark = |&at: &usize| match bytes[at..] {
            [b'.', b'.', b'.', next, ..] | [b'-', b'-', b'-', next, ..] => {
                next.is_ascii_whitespace()
            }
            _ => false,
        };
        let mark = scalar.range.clone().find(is_mark)?;
        let line = &self.text[self.line_at(mark)];
        if line.starts_with(' ') || starts_with_word(line, "-") {
            return None;
        }
        if bytes[mark] == b'-' || self.next_content(mark + 3).is_some() {
            return Some(Fault::Rejected(ENDS_DOCUMENT));
        }
        let kept = self.text[scalar.range.start..mark].trim_ascii_end();
        Some(Fault::Misread(ENDS_DOCUMENT, Some(scalar::plain(kept))))
    }

    fn absent_value(&mut self, scalar: &Scalar) -> Option<Fault> {
        let line = self.line_at(scalar.range.start);
        let is_element = is_element(&self.text[line.clone()]);
        if !is_element && !scalar.has_anchor_or_tag {
            return None;
        }
        let next = self.next_content(line.end)?;
        if starts_with_word(next, "...") || is_element && starts_with_word(next, "-") {
            None
        } else if is_element {
            Some(Fault::TakesNextKeys)
        } else {
            Some(Fault::Misread(BARE_MARKS, None))
        }
    }

    /// The range starts at the text below the `|` or `>`, and ends at whatever comes next.
    fn block_text(&mut self, scalar: &Scalar) -> Option<Fault> {
        let header_end = self.text[..scalar.range.start].trim_ascii_end().len();
        let header_range = self.line_at(header_end);
        let header_line = &self.text[header_range.clone()];
        let header = words(header_line).last()?;
        let below = &self.text[header_range.end..];
        let after = &self.text[scalar.range.end..];

        if scalar.value.is_empty() {
            let next_line = below.lines().nth(1)?;
            // A blank line or a comment gets it past the place.
            words(next_line).next()?;
            let is_sibling = next_line.find('-') == header_line.find('-');
            if is_element(header_line) && !is_sibling {
                return Some(Fault::Misread(EMPTY_BLOCK, None));
            }
            return Some(Fault::Rejected(EMPTY_BLOCK));
        }
        if header.contains('+') && after.is_empty() && self.text.ends_with('\n') {
            let longer = format!("{}\n", scalar.value);
            return Some(Fault::Misread(KEPT_BREAKS, Some(longer.into())));
        }
        if scalar.value.starts_with(' ') {
            return Some(Fault::Misread(BLOCK_INDENTATION, None));
        }
        let key_column = header_line.len() - header_line.trim_start_matches([' ', '-']).len();
        let next_column = scalar.range.end - self.line_at(scalar.range.end).start;
        if after.starts_with('#') && next_column > key_column {
            return Some(Fault::Misread(COMMENT_AFTER_BLOCK, None));
        }
        None
    }

    fn surrogates(&self, scalar: &Scalar) -> Option<Fault> {
        let count = |text: &str| text.chars().filter(|c| c.len_utf16() == 2).count();
        let written = &self.text[scalar.range.clone()];
        let escaped = count(scalar.value).saturating_sub(count(written));
        let has_halves = escaped > 0 && escaped > written.matches("\\U").count();
        has_halves.then_some(Fault::Rejected(SURROGATES))
    }
}

/// The words of a line, up to its comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split_ascii_whitespace();
    words.take_while(|word| !word.starts_with('#'))
}

fn starts_with_word(line: &str, word: &str) -> bool {
    words(line).next() == Some(word)
}

/// Whether a line ends with a dash, apart from an anchor, a tag or the start of a block of text.
fn is_element(line: &str) -> bool {
    let significant = words(line).filter(|word| !word.starts_with(['&', '!', '|', '>']));
    significant.last() == Some("-")
}

/// Whether it rejects a pair without braces, as in `["a":1]` and `[a: ]`, given what follows the key.
pub fn rejects_pair(after_key: &str) -> bool {
    let Some(value) = after_key.strip_prefix(':') else {
        return false;
    };
    let has_blank = value.starts_with(|c: char| c.is_ascii_whitespace());
    let has_value = !value.trim_ascii_start().starts_with([',', ']']);
    has_blank != has_value
}

/// What it makes of an unquoted word such as `1-2`, `1e` or `-.5`, and a message about that.
pub fn misread_number(word: &str) -> Option<(Value, &'static str)> {
    const MARKS: [char; 5] = ['+', '-', '.', 'e', 'E'];
    if !word
        .chars()
        .all(|c| c.is_ascii_digit() || MARKS.contains(&c))
    {
        return None;
    }
    let (sign, unsigned) = scalar::split_sign(word);
    let is_text = scalar::is_plain_text(word);
    if unsigned.starts_with('.') && unsigned != word {
        return (!is_text).then(|| (word.into(), NUMBER_AS_TEXT));
    }
    let is_repeated = |marks: &[char]| unsigned.matches(marks).count() > 1;
    if !is_text || is_repeated(&['.']) || is_repeated(&['-']) || is_repeated(&['e', 'E']) {
        return None;
    }
    // It reads as much of the word as is a number. A number has at most four marks.
    let mut ends: Vec<usize> = unsigned.match_indices(MARKS).map(|(at, _)| at).collect();
    ends.push(unsigned.len());
    ends.truncate(5);
    let mut starts = ends.iter().rev().map(|&end| &unsigned[..end]);
    let number: f64 = starts.find_map(|start| start.parse().ok())?;
    Some((Value::double(sign * number), TEXT_AS_NUMBER))
}

/// The offset of the first tab that indents something other than a comment.
pub fn first_tab_indentation(text: &str) -> Option<usize> {
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let after_spaces = line.trim_start_matches(' ');
        if after_spaces.starts_with('\t') && words(line).next().is_some() {
            return Some(line_start + line.len() - after_spaces.len());
        }
        line_start += line.len();
    }
    None
}

/// The text as Bun 1.3 sees it: a line is indented only by the spaces before its first tab.
///
/// The tabs move to the end of the line before, so every value keeps its offset.
pub fn without_tab_indentation(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t']);
        let indentation = &line[..line.len() - content.len()];
        match indentation.find('\t') {
            Some(spaces) if result.ends_with('\n') => {
                let break_length = if result.ends_with("\r\n") { 2 } else { 1 };
                let padding = " ".repeat(indentation.len() - spaces);
                result.insert_str(result.len() - break_length, &padding);
                result.push_str(&indentation[..spaces]);
                result.push_str(content);
            }
            _ => result.push_str(line),
        }
    }
    result
}
