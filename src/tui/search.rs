//! Fuzzy ranking.

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

/// The text of one row: its name is matched loosely, and the rest only as typed.
pub struct Entry {
    pub name: String,
    pub rest: String,
}

/// The indices of the entries that match `query`, the best first.
pub fn rank(query: &str, entries: &[Entry]) -> Vec<usize> {
    let pattern = |kind| Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, kind);
    let (loose, exact) = (pattern(AtomKind::Fuzzy), pattern(AtomKind::Substring));
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
    let mut score = |pattern: &Pattern, text: &str| {
        pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher)
    };
    let mut scored = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        // Letters scattered over a name are weaker evidence than the very word in a value or a description.
        let by_name = score(&loose, &entry.name);
        let class = match by_name {
            Some(_) if score(&exact, &entry.name).is_some() => 0,
            _ if score(&exact, &entry.rest).is_some() => 1,
            Some(_) => 2,
            None => continue,
        };
        scored.push((class, std::cmp::Reverse(by_name), entry.name.len(), index));
    }
    scored.sort_unstable();
    scored.into_iter().map(|(.., index)| index).collect()
}
