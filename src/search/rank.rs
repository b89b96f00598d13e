//! The one ranking behind `search`, `/` in the terminal UI, and "did you mean".
//!
//! A query is cut into words, and each word gets points for the best place in which an entry has it.
//! `co-author` is the words `co` and `author`. In `includeCoAuthoredBy` the first is a whole word of
//! the name and the second the start of one, and they also stand there as typed, which earns more.

use std::cmp::Reverse;

use memchr::memmem::Finder;

use super::words::{
    MIN_TELLING_LENGTH, is_misspelling, may_be_cut_at, searchable, squeezed, starts_a_word,
    words_of,
};

// What a word earns, by where it is found.
const WORD_OF_NAME: u32 = 100;
const START_OF_WORD_OF_NAME: u32 = 85;
/// The name has `notif` for `notification`, or `token` for `tokens`.
const SHORTENED_IN_NAME: u32 = 70;
const START_OF_WORD_IN_VALUE: u32 = 60;
const INSIDE_NAME: u32 = 50;
const INSIDE_VALUE: u32 = 45;
const START_OF_WORD_IN_REST: u32 = 40;
const SINGULAR_IN_REST: u32 = 35;
const MISSPELT_IN_NAME: u32 = 30;
const INSIDE_REST: u32 = 15;

// What the query as a whole earns.
const IS_THE_NAME: u32 = 1000;
/// Signs, as in `Read(a)`, show that the user is quoting a value.
const WITH_SIGNS_IN_VALUE: u32 = 500;
const AS_TYPED_IN_VALUE: u32 = 60;
const AS_TYPED_IN_NAME: u32 = 50;

const MAX_QUERY_WORDS: usize = 16;
/// The rest of a longer name is not looked at.
const MAX_NAME_BYTES: usize = 1000;
/// They help to ask a question, and not to answer it.
const FILLERS: [&str; 20] = [
    "a", "an", "are", "be", "can", "do", "does", "for", "how", "i", "in", "is", "it", "my", "of",
    "the", "to", "what", "where", "which",
];

/// The text of something that can be found.
pub struct Entry {
    pub name: String,
    /// Its [`words`](Self::words), [`squeezed`](Self::squeezed), [`rest`](Self::rest) and
    /// [`value`](Self::value) in a row, so that one look rules a word out.
    text: String,
    words_end: usize,
    squeezed_end: usize,
    rest_end: usize,
}

impl Entry {
    /// `rest` is all else that it may be found by, such as its description.
    pub fn new(name: &str, rest: &str) -> Self {
        let start = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        let mut text = words_of(start);
        let words_end = text.len();
        text.push_str(&squeezed(start));
        let squeezed_end = text.len();
        text.push_str(&searchable(rest));
        Self {
            name: name.to_owned(),
            rest_end: text.len(),
            text,
            words_end,
            squeezed_end,
        }
    }

    /// Adds what the user has written for it, which counts for more than a description.
    pub fn with_value(mut self, value: &str) -> Self {
        self.text.push_str(&searchable(value));
        self
    }

    /// The words of the name, with a space between them.
    fn words(&self) -> &str {
        &self.text[..self.words_end]
    }

    /// The name in lower case, without hyphens, underscores and spaces.
    fn squeezed(&self) -> &str {
        &self.text[self.words_end..self.squeezed_end]
    }

    fn rest(&self) -> &str {
        &self.text[self.squeezed_end..self.rest_end]
    }

    fn value(&self) -> &str {
        &self.text[self.rest_end..]
    }

    fn points(&self, wanted: &Word, spelling: Spelling) -> Option<u32> {
        let Word {
            text: word,
            singular,
            ..
        } = *wanted;
        let is_as_typed = wanted.finder.find(self.text.as_bytes()).is_some();
        let is_telling = word.len() >= MIN_TELLING_LENGTH;
        if (is_as_typed || wanted.has_a_short_form)
            && let Some(points) = self.points_for_word_of_name(word)
        {
            return Some(points);
        }
        let points = if is_as_typed && starts_a_word(self.value(), word) {
            START_OF_WORD_IN_VALUE
        } else if is_as_typed && self.squeezed().contains(word) {
            INSIDE_NAME
        } else if is_as_typed && self.value().contains(word) {
            INSIDE_VALUE
        } else if is_as_typed && starts_a_word(self.rest(), word) {
            START_OF_WORD_IN_REST
        } else if singular.is_some_and(|singular| starts_a_word(self.rest(), singular)) {
            SINGULAR_IN_REST
        } else if spelling == Spelling::Loose && is_telling && self.has_misspelt(word) {
            MISSPELT_IN_NAME
        } else if is_as_typed && is_telling && self.rest().contains(word) {
            INSIDE_REST
        } else {
            return None;
        };
        Some(points)
    }

    fn points_for_word_of_name(&self, word: &str) -> Option<u32> {
        let mut best = None;
        for own in self.words().as_bytes().split(|&byte| byte == b' ') {
            // All three ways to match share the first letter.
            if own.first() != word.as_bytes().first() {
                continue;
            }
            if own == word.as_bytes() {
                return Some(WORD_OF_NAME);
            } else if own.starts_with(word.as_bytes()) {
                best = Some(START_OF_WORD_OF_NAME);
            } else if word.as_bytes().starts_with(own) && may_be_cut_at(word, own.len()) {
                best = best.or(Some(SHORTENED_IN_NAME));
            }
        }
        best
    }

    fn has_misspelt(&self, word: &str) -> bool {
        self.words()
            .split_ascii_whitespace()
            .any(|own| is_misspelling(word, own))
    }

    fn bonus(&self, query: &Query) -> u32 {
        if self.squeezed() == query.squeezed {
            return IS_THE_NAME;
        }
        // For one plain word, its own points have said it all.
        if query.words == [query.typed.as_str()] {
            0
        } else if self.value().contains(&query.typed) {
            let is_a_sign = |c: char| c.is_ascii_punctuation() && !matches!(c, '-' | '_');
            if query.typed.contains(is_a_sign) {
                WITH_SIGNS_IN_VALUE
            } else {
                AS_TYPED_IN_VALUE
            }
        } else if self.squeezed().contains(&query.squeezed) {
            AS_TYPED_IN_NAME
        } else {
            0
        }
    }
}

/// One word of a query, with all that can be said of it before any entry is looked at.
struct Word<'q> {
    text: &'q str,
    finder: Finder<'q>,
    singular: Option<&'q str>,
    has_a_short_form: bool,
}

impl<'q> Word<'q> {
    fn new(text: &'q str) -> Self {
        let singular = text.strip_suffix('s');
        Self {
            text,
            finder: Finder::new(text),
            singular: singular.filter(|singular| singular.len() >= MIN_TELLING_LENGTH),
            has_a_short_form: (1..text.len()).any(|length| may_be_cut_at(text, length)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Exact,
    Loose,
}

pub struct Query {
    /// In lower case.
    typed: String,
    squeezed: String,
    words: Vec<String>,
}

/// The fields are in the order of their weight, and the least `Hit` is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    missing_words: usize,
    points: Reverse<u32>,
    name_length: usize,
    index: usize,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let typed = text.trim().to_lowercase();
        let mut words: Vec<String> = words_of(text)
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        words.truncate(MAX_QUERY_WORDS);
        // Signs alone, such as `*`, are looked for as they are.
        if words.is_empty() {
            words.push(typed.clone());
        }
        Self {
            squeezed: squeezed(&typed),
            typed,
            words,
        }
    }

    fn hits(&self, entries: &[Entry], spelling: Spelling, may_miss: usize) -> Vec<usize> {
        let words: Vec<Word> = self.words.iter().map(|word| Word::new(word)).collect();
        let mut hits = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let mut points = 0;
            let mut missing_words = 0;
            for word in &words {
                match entry.points(word, spelling) {
                    Some(earned) => points += earned,
                    None => missing_words += 1,
                }
                if missing_words > may_miss {
                    break;
                }
            }
            if missing_words <= may_miss {
                hits.push(Hit {
                    missing_words,
                    points: Reverse(points + entry.bonus(self)),
                    name_length: entry.name.len(),
                    index,
                });
            }
        }
        // This sort makes use of the long stretches that are in order already.
        hits.sort();
        hits.into_iter().map(|hit| hit.index).collect()
    }

    fn without_fillers(&self) -> Self {
        let mut words = self.words.clone();
        words.retain(|word| !FILLERS.contains(&word.as_str()));
        Self {
            typed: self.typed.clone(),
            squeezed: self.squeezed.clone(),
            words: if words.is_empty() {
                self.words.clone()
            } else {
                words
            },
        }
    }

    /// The indices of the entries that have every word, the best first. Only if there are none are
    /// slips in spelling forgiven, and words such as "the" left out.
    pub fn with_all_words(&self, entries: &[Entry]) -> Vec<usize> {
        let exact = self.hits(entries, Spelling::Exact, 0);
        if !exact.is_empty() {
            return exact;
        }
        self.without_fillers().hits(entries, Spelling::Loose, 0)
    }

    /// Those that have at least half of the words.
    pub fn with_most_words(&self, entries: &[Entry]) -> Vec<usize> {
        let query = self.without_fillers();
        query.hits(entries, Spelling::Exact, query.words.len() / 2)
    }

    /// Those whose names have the letters in this order, as `compaction.enabled` has `cmpen`.
    fn with_its_letters(&self, entries: &[Entry]) -> Vec<usize> {
        let mut found = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let mut letters = entry.squeezed().chars();
            let mut wanted = self.squeezed.chars();
            if wanted.all(|letter| letters.any(|own| own == letter)) {
                found.push(index);
            }
        }
        found.sort_by_key(|&index| entries[index].name.len());
        found
    }
}

/// Narrows a list as the user types: the indices of the entries that match, the best first. A blank
/// query gives them all, in their own order.
pub fn rank(query: &str, entries: &[Entry]) -> Vec<usize> {
    if query.trim().is_empty() {
        return (0..entries.len()).collect();
    }
    let query = Query::new(query);
    let found = query.with_all_words(entries);
    if found.is_empty() {
        return query.with_its_letters(entries);
    }
    found
}

/// As [`rank`], for `count` rows whose entries are made only if there is a query.
pub fn rank_with(query: &str, count: usize, entry: impl Fn(usize) -> Entry) -> Vec<usize> {
    if query.trim().is_empty() {
        return (0..count).collect();
    }
    let entries: Vec<_> = (0..count).map(entry).collect();
    rank(query, &entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is a name, a value and a description.
    const KEYS: [[&str; 3]; 8] = [
        ["includeCoAuthoredBy", "", ""],
        ["disableWorkflows", "", ""],
        ["theme", "", "light dark"],
        ["fallbackModel", "", "Used if the first is overloaded."],
        ["permissions.allow", "Bash(first *) Read(.env)", ""],
        ["preferredNotifChannel", "", ""],
        ["env", "", "Read at start-up."],
        ["MAX_OUTPUT_TOKENS", "", ""],
    ];

    fn found(query: &str) -> Vec<&'static str> {
        let entries = KEYS.map(|[name, value, rest]| Entry::new(name, rest).with_value(value));
        let indices = rank(query, &entries);
        indices.into_iter().map(|index| KEYS[index][0]).collect()
    }

    #[test]
    fn case_hyphens_and_word_order_do_not_count() {
        for query in [
            "co-author",
            "coauthor",
            "AUTHOR co",
            "include_co_authored_by",
        ] {
            assert_eq!(found(query), ["includeCoAuthoredBy"], "{query}");
        }
        assert_eq!(found("tokens max-output"), ["MAX_OUTPUT_TOKENS"]);
        assert_eq!(found("startup"), ["env"]);
    }

    #[test]
    fn what_the_user_wrote_beats_a_description() {
        assert_eq!(found("first"), ["permissions.allow", "fallbackModel"]);
        assert_eq!(found("Read(.env)")[0], "permissions.allow");
        assert_eq!(found("*"), ["permissions.allow"]);
    }

    #[test]
    fn a_name_may_shorten_a_word() {
        assert_eq!(found("notification"), ["preferredNotifChannel"]);
    }

    #[test]
    fn slips_and_scattered_letters_count_only_when_nothing_else_does() {
        assert_eq!(found("dark"), ["theme"]);
        assert_eq!(found("fallbakc"), ["fallbackModel"]);
        assert_eq!(found("dsblwrk"), ["disableWorkflows"]);
        assert!(found("zzz").is_empty());
    }
}
