//! Two texts, line by line.

use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::{Change, LEFT, RIGHT, highlight};
use crate::model::Source;
use crate::present::Line;

/// After this long the comparison settles for a coarser, still correct, alignment.
const PATIENCE: Duration = Duration::from_millis(150);

pub struct TextRow {
    /// The number of the line on each side, counted from 1.
    pub lines: [Option<usize>; 2],
    pub change: Change,
}

impl TextRow {
    /// The two lines, with secrets masked.
    pub fn texts(&self, sources: &[Arc<Source>; 2]) -> [Option<String>; 2] {
        [LEFT, RIGHT].map(|side| {
            let source = &sources[side];
            Some(source.shown(source.line_range(self.lines[side]?)))
        })
    }

    pub fn cells(&self, sources: &[Arc<Source>; 2]) -> [Line; 2] {
        let [left, right] = self.texts(sources).map(Option::unwrap_or_default);
        highlight(self.change, [&left, &right])
    }

    pub fn number(&self, side: usize, digits: usize) -> Line {
        let number = self.lines[side].map(|line| line.to_string());
        Line::new().dim(format!("{:>digits$} ", number.unwrap_or_default()))
    }
}

/// The lines of two files, aligned. The text as written decides what differs, so two secrets never
/// pass for the same.
pub fn by_line(sources: &[Arc<Source>; 2]) -> Vec<TextRow> {
    let left: Vec<&str> = sources[LEFT].text().lines().collect();
    let right: Vec<&str> = sources[RIGHT].text().lines().collect();
    align(&left, &right)
}

pub(super) fn align(left: &[&str], right: &[&str]) -> Vec<TextRow> {
    let deadline = Some(Instant::now() + PATIENCE);
    let mut rows = Vec::new();
    for stretch in similar::capture_diff_slices_deadline(Algorithm::Myers, left, right, deadline) {
        let (tag, mut old, mut new) = stretch.as_tag_tuple();
        for _ in 0..old.len().max(new.len()) {
            let lines = [old.next(), new.next()].map(|index| Some(index? + 1));
            let change = Change::of(lines, |_, _| Change::same_if(tag == DiffTag::Equal));
            rows.push(TextRow { lines, change });
        }
    }
    rows
}
