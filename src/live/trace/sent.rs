//! The lines of a request, who has claimed each, and the search for a text among them.
//!
//! Agents change a file on its way into the prompt: they cut comments, squeeze tables and blank
//! lines, escape `<`, or put `> ` before each line. So a text is not searched for whole. Each line
//! is reduced to its letters and digits, and the lines are looked for in order:
//!
//! ```text
//! the file            the request        both reduce to
//! 1  # Rules          > # Rules          Rules
//! 2  <!-- draft -->                      (not sent)
//! 3  | a   | <b> |    > |a|&lt;b&gt;|    ab
//! ```

use std::collections::HashMap;

use crate::live::request::Block;

/// How many lines may come between two lines of one text.
const WINDOW: usize = 12;

/// A line that is this long when reduced does not turn up by chance.
pub const DISTINCT_BYTES: usize = 20;

/// How many of a text's lines, and how many places for each, are tried as its start.
const MAX_TRIES: usize = 8;

const ENTITIES: &[&str] = &["&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#39;"];

/// How the comments start that Gemini CLI puts in the place of an import. The path comes next.
const FAILED_IMPORTS: &[&str] = &["<!-- Import failed: ", "<!-- File already processed: "];

pub struct SentLine<'r> {
    pub text: &'r str,
    /// The index of the block that it is in.
    pub block: usize,
    pub reduced: String,
    pub claim: Option<Claim>,
}

/// Where a line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// An index into the tracer's sources.
    pub source: usize,
    /// The line of that source's file.
    pub line: Option<usize>,
}

/// One way in which a text's lines appear in the request.
#[derive(Debug, Default)]
pub struct Alignment {
    /// For each line of the text, the index of the line that was sent for it.
    pub places: Vec<Option<usize>>,
    /// The reduced size of the lines that were found.
    pub bytes: usize,
}

pub struct Sent<'r> {
    pub lines: Vec<SentLine<'r>>,
    /// The indices of the lines with each reduced text, in order.
    occurrences: HashMap<String, Vec<usize>>,
}

impl<'r> Sent<'r> {
    pub fn new(blocks: &'r [Block]) -> Self {
        let mut sent = Self {
            lines: Vec::new(),
            occurrences: HashMap::new(),
        };
        for (block, Block { text, .. }) in blocks.iter().enumerate() {
            for text in text.split_terminator('\n') {
                let reduced = reduce(text);
                let indices = sent.occurrences.entry(reduced.clone()).or_default();
                indices.push(sent.lines.len());
                sent.lines.push(SentLine {
                    text,
                    block,
                    reduced,
                    claim: None,
                });
            }
        }
        sent
    }

    pub fn is_free(&self, index: usize) -> bool {
        let line = self.lines.get(index);
        line.is_some_and(|line| line.claim.is_none())
    }

    /// Claims a line, unless that has been done.
    pub fn claim(&mut self, index: usize, claim: Claim) {
        self.lines[index].claim.get_or_insert(claim);
    }

    /// The best place for the reduced lines `wanted`. Of equally good ones, the first from the
    /// line `near` on wins.
    pub fn find(&self, wanted: &[String], near: usize) -> Alignment {
        let whole: usize = wanted.iter().map(String::len).sum();
        let mut best = Alignment::default();
        let findable = (0..wanted.len()).filter(|&at| self.occurrences.contains_key(&wanted[at]));
        for first in findable.take(MAX_TRIES) {
            let from_near = self.free_occurrences(&wanted[first], near);
            for start in from_near.chain(self.free_occurrences(&wanted[first], 0)) {
                let alignment = self.follow(wanted, first, start);
                if alignment.bytes == whole {
                    return alignment;
                }
                if alignment.bytes > best.bytes {
                    best = alignment;
                }
            }
        }
        best
    }

    /// Looks for the lines of `wanted` from its `first` on, in order, beginning at the line `start`.
    pub fn follow(&self, wanted: &[String], first: usize, start: usize) -> Alignment {
        let mut alignment = Alignment {
            places: vec![None; wanted.len()],
            bytes: 0,
        };
        let block = self.lines.get(start).map(|line| line.block);
        let mut next = start;
        for (at, text) in wanted.iter().enumerate().skip(first) {
            let Some(place) = self.free_occurrences(text, next).next() else {
                continue;
            };
            // After its first lines, a text may go on far away, behind a file that it imports.
            let may_jump = alignment.bytes > 0 && text.len() >= DISTINCT_BYTES;
            if Some(self.lines[place].block) == block && (place < next + WINDOW || may_jump) {
                alignment.places[at] = Some(place);
                alignment.bytes += text.len();
                next = place + 1;
            }
        }
        alignment
    }

    /// The first few unclaimed lines from `from` on that reduce to `text`.
    fn free_occurrences(&self, text: &str, from: usize) -> impl Iterator<Item = usize> {
        let all = self.occurrences.get(text).map_or(&[][..], Vec::as_slice);
        let later = &all[all.partition_point(|&index| index < from)..];
        let nearest = later.iter().copied().take(8 * MAX_TRIES);
        nearest.filter(|&index| self.is_free(index)).take(MAX_TRIES)
    }

    /// Gives the blank lines inside a source's text to that source.
    pub fn fill_blank_lines(&mut self) {
        let mut last_filled: Option<usize> = None;
        for index in 0..self.lines.len() {
            let line = &self.lines[index];
            if line.reduced.is_empty() && line.claim.is_none() {
                continue;
            }
            if let Some(before) = last_filled
                && let (Some(above), Some(below)) = (self.lines[before].claim, line.claim)
                && above.source == below.source
                && self.lines[before].block == line.block
            {
                for blank in before + 1..index {
                    let counted_on = above.line.map(|line| line + blank - before);
                    let line = counted_on.min(below.line);
                    self.claim(blank, Claim { line, ..above });
                }
            }
            last_filled = Some(index);
        }
    }
}

/// What is left of a line whatever an agent does to it. That is nothing for a blank line.
pub fn reduce(line: &str) -> String {
    let mut line = line.to_owned();
    for opening in FAILED_IMPORTS {
        if line.contains(opening) {
            line = with_paths_for_comments(&line, opening);
        }
    }
    if line.contains('&') {
        for entity in ENTITIES {
            line = line.replace(entity, "");
        }
    }
    let words: String = line.chars().filter(|c| c.is_alphanumeric()).collect();
    if !words.is_empty() {
        return words;
    }
    // A fence, or the rule below a table's head, whose length may have changed.
    let mut marks: Vec<char> = line.trim_start_matches('>').chars().collect();
    marks.retain(|c| !c.is_whitespace());
    marks.dedup();
    marks.into_iter().collect()
}

/// Turns `See <!-- Import failed: a.md - any reason --> now` into `See a.md now`, which reduces to
/// the same as the line in the user's file.
fn with_paths_for_comments(line: &str, opening: &str) -> String {
    let mut restored = String::new();
    let mut rest = line;
    while let Some((before, opened)) = rest.split_once(opening)
        && let Some((comment, after)) = opened.split_once(" -->")
    {
        restored += before;
        restored += comment.split(' ').next().unwrap_or_default();
        rest = after;
    }
    restored + rest
}
