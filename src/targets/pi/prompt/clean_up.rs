//! The pass that the program runs over its rendered prompt, the user's text included.
//!
//! It trims the end of each line, tightens tables, and removes some blank lines. Fenced code is
//! only trimmed. The program also compares texts in this form, to leave out repeats.

use std::borrow::Cow;

use crate::model::{Part, PartKind};
use crate::targets::javascript::is_space;

/// Which blank lines are removed, besides those at either end and before a closing tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlankLines {
    /// A run of them becomes one. None stays after an opening tag, and one goes before a list item.
    Collapse,
    /// A single one stays, and a run of two or more vanishes entirely.
    DropRuns,
}

/// What one part adds to one line.
struct Piece<'p> {
    part: &'p Part,
    text: &'p str,
    /// Its line in the part's file.
    line: Option<usize>,
    starts_line: bool,
}

/// Cleans the text of `parts`. Every line keeps its source.
pub(super) fn parts(parts: &[Part], blank_lines: BlankLines) -> Vec<Part> {
    let mut pieces = Vec::new();
    for part in parts {
        for (index, text) in part.text.split('\n').enumerate() {
            pieces.push(Piece {
                part,
                text,
                line: part.lines.get(index).copied(),
                starts_line: index > 0,
            });
        }
    }
    let lines: Vec<&[Piece]> = pieces.chunk_by(|_, next| !next.starts_line).collect();
    let texts: Vec<Cow<str>> = lines.iter().map(|pieces| joined(pieces)).collect();

    let mut cleaned: Vec<Part> = Vec::new();
    for kept in clean(texts.iter().map(|text| &**text), blank_lines) {
        if let Some(last) = cleaned.last_mut() {
            last.text.push('\n');
        }
        add_line(&mut cleaned, lines[kept.index], &kept.text);
    }
    cleaned
}

fn joined<'p>(pieces: &[Piece<'p>]) -> Cow<'p, str> {
    match pieces {
        [only] => only.text.into(),
        _ => pieces.iter().map(|piece| piece.text).collect(),
    }
}

/// Adds a cleaned line. It is credited to the user's text on it, if there is any.
fn add_line(cleaned: &mut Vec<Part>, pieces: &[Piece], text: &str) {
    let with_text = || pieces.iter().filter(|piece| !piece.text.is_empty());
    let mut users = with_text().filter(|piece| piece.part.kind == PartKind::User);
    // A rule's line ends in its description, whose line in the file is the one worth knowing.
    let last_of_users = users.next_back();
    if let Some(last) = last_of_users
        && users.any(|other| other.part.file != last.part.file)
    {
        return add_shared_line(cleaned, pieces, text);
    }
    let Some(owner) = last_of_users.or(with_text().next()).or(pieces.last()) else {
        return;
    };
    if let Some(last) = cleaned.last_mut()
        && last.label == owner.part.label
        && last.file == owner.part.file
        && last.lines.last().map(|previous| previous + 1) == owner.line
    {
        last.text.push_str(text);
        last.lines.extend(owner.line);
    } else {
        cleaned.push(owner.part.with_line(text, owner.line));
    }
}

/// An import can put the text of several files on one line. Each keeps its share, so that none
/// passes for another's. Cleaning has only taken characters out, so the shares are found in order.
fn add_shared_line(cleaned: &mut Vec<Part>, pieces: &[Piece], mut text: &str) {
    for (index, piece) in pieces.iter().enumerate() {
        let mut rest = text;
        for letter in piece.text.chars() {
            rest = rest.strip_prefix(letter).unwrap_or(rest);
        }
        if index + 1 == pieces.len() {
            rest = "";
        }
        let share = &text[..text.len() - rest.len()];
        if !share.is_empty() {
            cleaned.push(piece.part.with_line(share, piece.line));
        }
        text = rest;
    }
}

struct KeptLine<'t> {
    /// Among the lines that were given.
    index: usize,
    text: Cow<'t, str>,
}

fn clean<'t>(lines: impl Iterator<Item = &'t str>, blank_lines: BlankLines) -> Vec<KeptLine<'t>> {
    let lines: Vec<&str> = lines.map(|line| line.trim_end_matches(is_space)).collect();
    let mut kept: Vec<KeptLine> = Vec::new();
    let mut is_fenced = false;
    for (index, &line) in lines.iter().enumerate() {
        let content = line.trim_start_matches(is_space);
        let mut text = Cow::from(line);
        if is_fence(content) {
            is_fenced = !is_fenced;
        } else if is_fenced {
            // Code is kept as it is.
        } else if content.is_empty() {
            if !blank_lines.keeps(&lines, index, kept.last()) {
                continue;
            }
        } else if is_closing_tag(content) {
            drop_trailing_blanks(&mut kept);
        } else if let Some(row) = tightened_table_row(line) {
            text = row.into();
        }
        kept.push(KeptLine { index, text });
    }
    drop_trailing_blanks(&mut kept);
    kept
}

fn drop_trailing_blanks(kept: &mut Vec<KeptLine>) {
    while kept.last().is_some_and(|line| line.text.is_empty()) {
        kept.pop();
    }
}

impl BlankLines {
    /// Whether the blank line at `index` stays.
    fn keeps(self, lines: &[&str], index: usize, last_kept: Option<&KeptLine>) -> bool {
        let Some(last_kept) = last_kept else {
            return false;
        };
        let next = lines.get(index + 1).copied().unwrap_or_default();
        match self {
            Self::Collapse => {
                let last = last_kept.text.trim_start_matches(is_space);
                let next = next.trim_start_matches(is_space);
                !last.is_empty() && !is_opening_tag(last) && !is_list_item(next)
            }
            Self::DropRuns => !lines[index - 1].is_empty() && !next.is_empty(),
        }
    }
}

fn is_fence(content: &str) -> bool {
    content.starts_with("```") || content.starts_with("~~~")
}

/// `| a | b |` becomes `|a|b|`, and `|:-----|--|` becomes `|:---|---|`.
fn tightened_table_row(line: &str) -> Option<String> {
    let content = line.trim_start_matches(is_space);
    let indent = &line[..line.len() - content.len()];
    let inside = content.strip_prefix('|')?.strip_suffix('|')?;
    let is_ruler = !inside.is_empty() && inside.chars().all(|c| "-:|".contains(c) || is_space(c));

    let mut cells = Vec::new();
    for cell in inside.split('|').map(|cell| cell.trim_matches(is_space)) {
        if !is_ruler {
            cells.push(cell);
        } else if !cell.is_empty() {
            cells.push(match (cell.starts_with(':'), cell.ends_with(':')) {
                (true, true) => ":---:",
                (true, false) => ":---",
                (false, true) => "---:",
                (false, false) => "---",
            });
        }
    }
    Some(format!("{indent}|{}|", cells.join("|")))
}

fn is_tag_name(name: &str) -> bool {
    let is_name_letter = |c: char| c.is_ascii_lowercase() || matches!(c, '_' | '-');
    !name.is_empty() && name.chars().all(is_name_letter)
}

/// `<name>` or `<name ...>`, and nothing else.
fn is_opening_tag(line: &str) -> bool {
    let Some(inside) = line
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'))
    else {
        return false;
    };
    !inside.contains('>') && inside.split(is_space).next().is_some_and(is_tag_name)
}

fn is_closing_tag(line: &str) -> bool {
    let name = line
        .strip_prefix("</")
        .and_then(|rest| rest.strip_suffix('>'));
    name.is_some_and(is_tag_name)
}

fn is_list_item(line: &str) -> bool {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = if after_digits.len() < line.len() {
        after_digits.strip_prefix('.')
    } else {
        line.strip_prefix(['-', '*'])
    };
    after_marker.is_some_and(|rest| rest.starts_with(is_space))
}

/// A text as the program compares it: cleaned, and split into blocks at blank lines.
///
/// The blocks are kept as one string, with a separator around each, so that looking for a run of
/// them is one search in linear time.
pub struct Blocks(String);

impl Blocks {
    /// No block can hold this, because no cleaned line ends in a space.
    const SEPARATOR: &str = " \n";

    pub fn of(parts: &[Part], blank_lines: BlankLines) -> Self {
        let text: String = parts.iter().map(|part| part.text.as_str()).collect();
        let mut blocks = Self(Self::SEPARATOR.to_owned());
        let mut block = String::new();
        let mut is_fenced = false;
        for line in clean(text.trim_matches(is_space).split('\n'), blank_lines) {
            // The brands that drop runs of blank lines also keep fenced code in one block.
            if blank_lines == BlankLines::DropRuns && is_fence(line.text.trim_start()) {
                is_fenced = !is_fenced;
            }
            if line.text.is_empty() && !is_fenced {
                blocks.push(&std::mem::take(&mut block));
            } else {
                block.extend([&line.text, "\n"]);
            }
        }
        blocks.push(&block);
        blocks
    }

    fn push(&mut self, block: &str) {
        let block = block.trim_matches(is_space);
        if !block.is_empty() {
            self.0.extend([block, Self::SEPARATOR]);
        }
    }

    /// Whether `other` has blocks, and they are among these: whole, in order and adjacent.
    pub fn contains(&self, other: &Self) -> bool {
        other.0 != Self::SEPARATOR && self.0.contains(&other.0)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn file(name: &str, text: &str) -> Part {
        Part::from_file(name, Path::new(name), text)
    }

    fn cleaned(text: &str, blank_lines: BlankLines) -> String {
        let parts = parts(&[file("f", text)], blank_lines);
        parts.into_iter().map(|part| part.text).collect()
    }

    #[test]
    fn each_style_removes_its_own_blank_lines() {
        let text = "\n<a>\n\none\n\n\ntwo\n\n- item\n\n</a>\n";
        let collapsed = cleaned(text, BlankLines::Collapse);
        assert_eq!(collapsed, "<a>\none\n\ntwo\n- item\n</a>");
        let without_runs = cleaned(text, BlankLines::DropRuns);
        assert_eq!(without_runs, "<a>\n\none\ntwo\n\n- item\n</a>");
    }

    #[test]
    fn files_that_share_a_line_keep_their_own_text() {
        let shared = [file("a", "| x | "), file("b", "y  |z"), file("a", " |  ")];
        let parts = parts(&shared, BlankLines::DropRuns);
        let shares: Vec<_> = parts
            .iter()
            .map(|part| (&*part.label, &*part.text))
            .collect();
        assert_eq!(shares, [("a", "|x|"), ("b", "y|z"), ("a", "|")]);
    }

    #[test]
    fn only_whole_neighbouring_blocks_are_contained() {
        let blocks = |text| Blocks::of(&[file("f", text)], BlankLines::Collapse);
        let holder = blocks("one\n\ntwo\nthree\n\nfour");
        assert!(holder.contains(&blocks("two\nthree  \n\n\nfour\n")));
        for other in ["two", "one\n\nfour", "ne", ""] {
            assert!(!holder.contains(&blocks(other)), "{other}");
        }
    }
}
