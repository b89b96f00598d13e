//! What every comparison is made of.
//!
//! - `keys` compares two trees of values, and `lines` two texts.
//! - `layers` says what can be put on either side of a comparison within one report.
//! - `sheet` holds the result of comparing two reports, of one agent or of two.

mod keys;
mod layers;
mod lines;
mod sheet;

use similar::{ChangeTag, TextDiff};
use unicode_segmentation::UnicodeSegmentation;

pub(crate) use keys::looks;
pub use keys::{KeyRow, RowKind, Wanted, change_between, compare_trees};
pub use layers::{Side, by_key};
pub use lines::{TextRow, by_line};
pub use sheet::{Cell, Entry, Held, Pair, Sheet, Topic};

use super::{Line, Tone};

/// Everything that has two sides is an array, with the older or weaker side on the left.
pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// Longer lines are marked whole.
const MAX_WORD_DIFF_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    Same,
    Changed,
    OnlyLeft,
    OnlyRight,
    /// A list has the same elements in another order.
    Reordered,
    /// A side is masked, and nothing is left to tell whether the two are equal.
    Unknown,
}

impl Change {
    /// `compare` is asked only if both sides are there.
    pub fn of<T>(sides: [Option<T>; 2], compare: impl FnOnce(T, T) -> Self) -> Self {
        match sides {
            [Some(left), Some(right)] => compare(left, right),
            [Some(_), None] => Self::OnlyLeft,
            [None, Some(_)] => Self::OnlyRight,
            [None, None] => Self::Same,
        }
    }

    pub fn same_if(is_equal: bool) -> Self {
        if is_equal { Self::Same } else { Self::Changed }
    }

    /// The change of a whole that has two parts with these changes.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Same, Self::Same) => Self::Same,
            (Self::Same | Self::Unknown, Self::Same | Self::Unknown) => Self::Unknown,
            _ => Self::Changed,
        }
    }

    pub fn word(self) -> &'static str {
        self.into()
    }

    pub fn mark(self) -> Line {
        match self {
            Self::Same => Line::new().plain("  "),
            Self::Changed | Self::Reordered => Line::of(Tone::Warning, "≠ "),
            Self::Unknown => Line::new().dim("? "),
            Self::OnlyLeft => Line::of(Tone::Removed, "< "),
            Self::OnlyRight => Line::of(Tone::Added, "> "),
        }
    }
}

/// Marks the words in which two texts differ.
fn highlight(change: Change, [left, right]: [&str; 2]) -> [Line; 2] {
    if matches!(change, Change::Same | Change::Unknown) {
        return [left, right].map(|text| Line::new().plain(text));
    }
    let marked_whole = || [Line::of(Tone::Removed, left), Line::of(Tone::Added, right)];
    if left == right || left.len() + right.len() > MAX_WORD_DIFF_BYTES {
        return marked_whole();
    }
    let left_words: Vec<&str> = left.split_word_bounds().collect();
    let right_words: Vec<&str> = right.split_word_bounds().collect();
    let is_shared =
        |word: &&str| word.starts_with(char::is_alphanumeric) && right_words.contains(word);
    // Where the texts share no word, marking each would only be noise.
    if !left_words.iter().any(is_shared) {
        return marked_whole();
    }

    let mut old = Line::new();
    let mut new = Line::new();
    for word in TextDiff::from_slices(&left_words, &right_words).iter_all_changes() {
        match word.tag() {
            ChangeTag::Equal => {
                old = old.add(Tone::Removed, word.value());
                new = new.add(Tone::Added, word.value());
            }
            ChangeTag::Delete => old = old.add(Tone::RemovedWord, word.value()),
            ChangeTag::Insert => new = new.add(Tone::AddedWord, word.value()),
        }
    }
    [old, new]
}

/// As [`highlight`], with a dot for a side that has nothing.
fn cells(change: Change, texts: [Option<&str>; 2]) -> [Line; 2] {
    let mut cells = highlight(change, texts.map(Option::unwrap_or_default));
    for side in [LEFT, RIGHT] {
        if texts[side].is_none() {
            cells[side] = Line::new().dim("·");
        }
    }
    cells
}
