//! Ranks rows by how well they match what the user typed.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

/// The text of one row. Its name is matched loosely, and the rest only as typed.
pub struct Entry {
    pub name: String,
    pub rest: String,
}

/// How an entry matches, the best way first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    WordInName,
    WordInRest,
    LettersInName,
}

/// The fields are in the order of their weight, and the least `Hit` is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    evidence: Evidence,
    name_score: Reverse<Option<u32>>,
    name_length: usize,
    index: usize,
}

/// The indices of the entries that match `query`, the best first. A blank query gives them all, in
/// their own order.
pub fn rank(query: &str, entries: &[Entry]) -> Vec<usize> {
    if query.trim().is_empty() {
        return (0..entries.len()).collect();
    }
    let pattern = |kind| Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, kind);
    let loose = pattern(AtomKind::Fuzzy);
    let exact = pattern(AtomKind::Substring);
    let mut matcher = Matcher::new(Config::DEFAULT);
    let mut buffer = Vec::new();
    let mut score = |pattern: &Pattern, text: &str| {
        pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher)
    };

    let mut hits = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let name_score = score(&loose, &entry.name);
        let evidence = if name_score.is_some() && score(&exact, &entry.name).is_some() {
            Evidence::WordInName
        } else if score(&exact, &entry.rest).is_some() {
            Evidence::WordInRest
        } else if name_score.is_some() {
            Evidence::LettersInName
        } else {
            continue;
        };
        hits.push(Hit {
            evidence,
            name_score: Reverse(name_score),
            name_length: entry.name.len(),
            index,
        });
    }
    hits.sort_unstable();
    hits.into_iter().map(|hit| hit.index).collect()
}

/// As [`rank`], for `count` rows whose entries are made only if there is a query.
pub fn rank_with(query: &str, count: usize, entry: impl Fn(usize) -> Entry) -> Vec<usize> {
    if query.trim().is_empty() {
        return (0..count).collect();
    }
    let entries: Vec<_> = (0..count).map(entry).collect();
    rank(query, &entries)
}
