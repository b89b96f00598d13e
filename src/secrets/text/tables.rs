//! Finds secrets in Markdown tables, where the name of a value is its column's heading or the cell to its left.

use std::ops::Range;

use super::reading::range_of;
use crate::secrets::names::{self, Meaning};
use crate::secrets::values::{is_plain_password, is_secret_in_prose};

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    if !text.contains('|') {
        return;
    }
    let mut headings: Vec<Meaning> = Vec::new();
    for line in text.lines() {
        if !line.trim_start().starts_with('|') && !line.contains(" | ") {
            headings.clear();
            continue;
        }
        let is_first_row = headings.is_empty();
        let mut to_the_left = Meaning::Unknown;
        for (column, cell) in line.split('|').enumerate() {
            let cell = cell.trim_matches([' ', '\t', '*', '`']);
            let heading = headings.get(column).copied().unwrap_or(Meaning::Unknown);
            let is_secret = is_secret_in_prose(to_the_left, cell)
                || is_secret_in_prose(heading, cell)
                || heading == Meaning::Password && !cell.contains(' ') && is_plain_password(cell);
            if is_secret {
                found.push(range_of(text, cell));
            }
            to_the_left = meaning_of_cell(cell);
            if is_first_row {
                headings.push(to_the_left);
            }
        }
    }
}

/// A cell is a name only if it is short: "API key", but not a sentence that ends with those words.
fn meaning_of_cell(cell: &str) -> Meaning {
    if cell.len() <= 40 && cell.split(' ').count() <= 4 {
        names::meaning(cell)
    } else {
        Meaning::Unknown
    }
}
