//! Takes a list or a table apart into entries with their comments, and puts it together again.
//!
//! Each entry owns the trivia before it, and what follows it on its line:
//!
//! ```text
//! [            # opening
//!   "a",       # after "a"
//!                               <- this blank line
//!   # and this comment are the gap of "b": they stay here if "b" moves
//!
//!   # above "b": this moves with it
//!   "b",       # after "b"
//!   # closing
//! ]
//! ```
//!
//! An entry that is removed takes only its own lines along. A comment above it stays, because it
//! may be about the entries that follow too.

use std::borrow::Cow;
use std::ops::Range;

use super::File;
use super::matching::Slot;
use super::outline::{Collection, Kind};
use super::trivia::{self, BREAKS, Trivia};
use crate::formats::Format;

/// The trivia before an entry, in the order in which it is written.
#[derive(Clone, Copy, Default)]
pub struct Lead<'a> {
    /// Lines that are blank, or parted from the entry by a blank one. Each starts with its break.
    pub gap: &'a str,
    /// The comment lines right above the entry.
    pub above: &'a str,
    /// A line break and the indentation, or just blanks.
    pub space: &'a str,
    /// A `/* */` comment before the entry on its line.
    pub label: &'a str,
}

impl<'a> Lead<'a> {
    pub fn split(text: &'a str, format: Format) -> Self {
        let mut at = 0;
        let mut above_start = 0;
        let mut line_start = 0;
        let mut line_has_comment = false;
        while let Some((kind, length)) = trivia::first(&text[at..], format) {
            match kind {
                Trivia::Break => {
                    if !line_has_comment {
                        above_start = at;
                    }
                    line_start = at;
                    line_has_comment = false;
                }
                Trivia::LineComment | Trivia::BlockComment => line_has_comment = true,
                Trivia::Blanks => {}
            }
            at += length;
        }
        let label = text[line_start..].trim_ascii_start();
        Self {
            gap: &text[..above_start],
            above: &text[above_start..line_start],
            space: &text[line_start..text.len() - label.len()],
            label,
        }
    }
}

/// The trivia after an entry in brackets.
#[derive(Clone, Copy, Default)]
struct Tail<'a> {
    before_comma: &'a str,
    /// The rest of the line, unless another entry is on it.
    after: &'a str,
    /// Whether `after` is a comment that nothing may follow on its line.
    ends_line: bool,
}

impl<'a> Tail<'a> {
    /// The start of `text` up to its first break. Without one, only the last entry takes comments.
    fn rest_of_line(text: &'a str, format: Format, is_last: bool) -> Self {
        let mut tail = Self::default();
        let mut at = 0;
        while let Some((kind, length)) = trivia::first(&text[at..], format) {
            match kind {
                Trivia::Break => {
                    tail.after = &text[..at];
                    break;
                }
                Trivia::LineComment => tail.ends_line = true,
                Trivia::BlockComment if is_last => tail.after = &text[..at + length],
                Trivia::BlockComment | Trivia::Blanks => {}
            }
            at += length;
        }
        tail
    }
}

#[derive(Clone, Copy, Default)]
struct Row<'a> {
    lead: Lead<'a>,
    body: &'a str,
    tail: Tail<'a>,
}

pub struct Layout<'a> {
    rows: Vec<Row<'a>>,
    /// What follows the opening bracket on its line.
    opening: Tail<'a>,
    /// The trivia between the last entry's line and the closing bracket.
    pub closing: &'a str,
    has_commas: bool,
    pub has_trailing_comma: bool,
    /// Whether a blank line above the last entry stays when that entry goes.
    keeps_last_blank_line: bool,
    /// What starts a line for an entry.
    line_break: String,
    /// What goes between two entries, if the text has no two to show it.
    default_space: String,
    /// A break, in a list with a blank line between every two elements.
    blank_line: &'static str,
}

/// The entries of a layout, put together.
pub struct Joined {
    pub text: String,
    /// Whether it ends in a comment that nothing may follow on its line.
    pub ends_line: bool,
}

impl<'a> Layout<'a> {
    /// A YAML block whose trivia starts at `from`, and whose entries are indented by `indentation`.
    pub fn of_block(file: File<'a>, block: &Collection, from: usize, indentation: &str) -> Self {
        let mut rows = Vec::with_capacity(block.entries.len());
        let mut at = from;
        for entry in &block.entries {
            let end = trivia::line_end(file.text, entry.end());
            rows.push(Row {
                lead: Lead::split(&file.text[at..entry.start], file.format),
                body: &file.text[entry.start..end],
                tail: Tail::default(),
            });
            at = end;
        }
        let mut layout = Self::new(file, block.kind, rows, indentation);
        layout.default_space = layout.line_break.clone();
        layout.keeps_last_blank_line = block.kind == Kind::Table && at < file.text.len();
        layout
    }

    /// The `inside` of a pair of brackets. An entry that needs a new line gets `indentation`.
    pub fn of_brackets(
        file: File<'a>,
        collection: &Collection,
        inside: Range<usize>,
        indentation: &str,
        after_comma: &str,
    ) -> Self {
        let text = &file.text[..inside.end];
        let opening = Tail::rest_of_line(&text[inside.start..], file.format, false);
        let mut at = inside.start + opening.after.len();
        let mut rows = Vec::with_capacity(collection.entries.len());
        let mut has_comma = false;
        for entry in &collection.entries {
            let lead = Lead::split(&text[at..entry.start], file.format);
            let comma = trivia::skip(text, entry.end(), file.format);
            has_comma = text[comma..].starts_with(',');
            at = if has_comma { comma + 1 } else { entry.end() };
            let is_last = rows.len() + 1 == collection.entries.len();
            let mut tail = Tail::rest_of_line(&text[at..], file.format, is_last);
            if has_comma {
                tail.before_comma = &text[entry.end()..comma];
            }
            at += tail.after.len();
            let body = &text[entry.start..entry.end()];
            rows.push(Row { lead, body, tail });
        }
        let is_spread = match rows.first() {
            Some(first) => first.lead.space.starts_with(BREAKS),
            None => text[at..].contains(BREAKS),
        };
        let mut layout = Self::new(file, collection.kind, rows, indentation);
        layout.opening = opening;
        layout.closing = &text[at..];
        layout.has_commas = true;
        layout.has_trailing_comma = has_comma;
        layout.default_space = if is_spread {
            layout.line_break.clone()
        } else {
            after_comma.to_owned()
        };
        layout
    }

    fn new(file: File<'a>, kind: Kind, mut rows: Vec<Row<'a>>, indentation: &str) -> Self {
        let mut spaces = rows.iter().map(|row| row.lead.space);
        let line_break = match spaces.find(|space| space.starts_with(BREAKS)) {
            Some(space) => space.to_owned(),
            None => format!("{}{indentation}", file.newline),
        };
        // Such blank lines part the elements whatever their order, so no element owns one.
        let has_blank_lines = kind == Kind::List
            && rows.len() > 1
            && rows[1..].iter().all(|row| row.lead.gap == file.newline);
        if has_blank_lines {
            for row in &mut rows[1..] {
                row.lead.gap = "";
            }
        }
        Self {
            rows,
            opening: Tail::default(),
            closing: "",
            has_commas: false,
            keeps_last_blank_line: false,
            has_trailing_comma: false,
            line_break,
            default_space: String::new(),
            blank_line: if has_blank_lines { file.newline } else { "" },
        }
    }

    /// What starts a line for an entry.
    pub fn line_break(&self) -> &str {
        &self.line_break
    }

    /// Puts `slots` together. `write` gives the text of a changed or new entry; it is told the
    /// entry's indentation if the entry starts a line.
    pub fn join(&self, slots: &[Slot], write: impl Fn(&Slot, Option<&str>) -> String) -> Joined {
        let mut leftovers = Leftovers::new(&self.rows, slots);
        let mut text = self.opening.after.to_owned();
        let mut ends_line = self.opening.ends_line;
        for (position, slot) in slots.iter().enumerate() {
            let row = slot.index().map_or_else(Row::default, |at| self.rows[at]);
            let mut lines = match slot.place() {
                Some(index) => leftovers.up_to(index),
                // What replaces the last entries goes below the comments that they leave.
                None if leftovers.is_past_last_staying() => leftovers.rest(),
                None => String::new(),
            };
            lines.push_str(row.lead.above);

            let mut space = self.space_before(position, slot, &leftovers);
            if (ends_line || !lines.is_empty()) && !space.starts_with(BREAKS) {
                space = &self.line_break;
            }
            let body = match slot {
                Slot::Kept(_) | Slot::Moved(_) => Cow::Borrowed(row.body),
                _ => Cow::Owned(write(slot, indentation_in(space))),
            };
            let is_last = position + 1 == slots.len();
            let needs_comma = self.has_commas && (!is_last || self.has_trailing_comma);
            let comma = if needs_comma { "," } else { "" };
            if position > 0 {
                text.push_str(self.blank_line);
            }
            text.extend([&lines, space, row.lead.label, &body]);
            text.extend([row.tail.before_comma, comma, row.tail.after]);
            ends_line = row.tail.ends_line;
        }
        let rest = leftovers.rest();
        let keeps_blank_lines = self.keeps_last_blank_line && !slots.is_empty();
        if keeps_blank_lines || !trivia::is_blank(&rest) {
            text.push_str(&rest);
            ends_line = true;
        }
        Joined { text, ends_line }
    }

    fn space_before(&self, position: usize, slot: &Slot, leftovers: &Leftovers<'_, 'a>) -> &str {
        if position == 0 {
            return match self.rows.first() {
                Some(first) => first.lead.space,
                None if self.default_space.starts_with(BREAKS) => &self.default_space,
                None => "",
            };
        }
        match (slot.place(), &self.rows[..]) {
            (Some(1..), _) => leftovers.space,
            (_, [_, .., last]) => last.lead.space,
            _ => &self.default_space,
        }
    }
}

fn indentation_in(space: &str) -> Option<&str> {
    if space.starts_with(BREAKS) {
        Some(trivia::without_first_break(space))
    } else {
        None
    }
}

/// Goes through the old rows in step with the result, and collects the lines that rows which are
/// removed or moved leave behind.
struct Leftovers<'r, 'a> {
    rows: &'r [Row<'a>],
    is_moved: Vec<bool>,
    next: usize,
    /// One past the last row that stays in place.
    staying_end: usize,
    /// The space for the row that was reached last.
    space: &'a str,
}

impl<'r, 'a> Leftovers<'r, 'a> {
    fn new(rows: &'r [Row<'a>], slots: &[Slot]) -> Self {
        let mut is_moved = vec![false; rows.len()];
        for slot in slots {
            if let Slot::Moved(index) = slot {
                is_moved[*index] = true;
            }
        }
        let last_staying = slots.iter().rev().find_map(Slot::place);
        Self {
            rows,
            is_moved,
            next: 0,
            staying_end: last_staying.map_or(0, |index| index + 1),
            space: "",
        }
    }

    fn is_past_last_staying(&self) -> bool {
        self.next >= self.staying_end
    }

    /// The lines that belong before the row at `index`, which stays.
    fn up_to(&mut self, index: usize) -> String {
        let own = self.rows[index].lead;
        // Where several entries share a line and its first one goes, the next starts the line.
        let mut spaces = self.rows[self.next..=index]
            .iter()
            .map(|row| row.lead.space);
        let line_start = spaces.rfind(|space| space.starts_with(BREAKS));
        self.space = line_start.unwrap_or(own.space);

        let mut lines = self.collect(index);
        push_gap(&mut lines, own.gap);
        self.next = index + 1;
        lines
    }

    fn rest(&mut self) -> String {
        self.collect(self.rows.len())
    }

    fn collect(&mut self, end: usize) -> String {
        let mut lines = String::new();
        for index in self.next..end {
            let lead = self.rows[index].lead;
            push_gap(&mut lines, lead.gap);
            if !self.is_moved[index] {
                lines.push_str(lead.above);
            }
        }
        self.next = end;
        lines
    }
}

/// The blank lines on both sides of a removed entry become one.
fn push_gap(lines: &mut String, gap: &str) {
    let ends_with_blank_line = lines.trim_end_matches(trivia::BLANKS).ends_with(BREAKS);
    if ends_with_blank_line && trivia::starts_with_blank_line(gap) {
        lines.truncate(trivia::break_before(lines, lines.len()));
    }
    lines.push_str(gap);
}
