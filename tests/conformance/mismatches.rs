//! The checks of one case that did not hold, worded as expected against got.

use std::fmt::{self, Display};

#[derive(Default)]
pub struct Mismatches {
    paragraphs: Vec<String>,
}

impl Mismatches {
    pub fn is_empty(&self) -> bool {
        self.paragraphs.is_empty()
    }

    /// Notes that `subject` was expected to be one thing, and is another.
    pub fn add(&mut self, subject: impl Display, expected: impl Display, got: impl Display) {
        let expected = indented(expected);
        let got = indented(got);
        let paragraph = format!("{subject}\n  expected: {expected}\n       got: {got}");
        self.paragraphs.push(paragraph);
    }

    /// Notes how two texts differ, line by line.
    pub fn add_diff(&mut self, subject: impl Display, expected: &str, got: &str) {
        let diff = similar::TextDiff::from_lines(expected, got);
        let diff = diff.unified_diff().header("expected", "got").to_string();
        // Otherwise a difference in line endings could not be seen.
        let diff = diff.replace("\r\n", "\\r\n");
        let paragraph = format!("{subject}\n{}", diff.trim_end_matches('\n'));
        self.paragraphs.push(paragraph);
    }
}

impl Display for Mismatches {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.paragraphs.join("\n\n"))
    }
}

/// Lines up the later lines of a text under its first.
fn indented(text: impl Display) -> String {
    text.to_string().trim_end().replace('\n', "\n            ")
}
