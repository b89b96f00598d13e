//! Patterns for the names of skills and agents, as Bun's globs read them.

use globset::{GlobBuilder, GlobSet};

use crate::model::{Code, Diagnostic, Place};

/// Compiling a pattern takes far more time and memory than reading it, and each is tried on every
/// name. Real lists stay well below these limits.
const MAX_PATTERN_BYTES: usize = 500;
const MAX_PATTERNS: usize = 1_000;

pub(super) struct NamePatterns<'p> {
    patterns: Vec<NamePattern<'p>>,
    /// Some were left out for the limits above.
    is_incomplete: bool,
}

struct NamePattern<'p> {
    written: &'p str,
    is_negated: bool,
    /// `None` for a pattern that is malformed, which matches nothing.
    glob: Option<GlobSet>,
}

impl<'p> NamePatterns<'p> {
    pub fn new(written: impl IntoIterator<Item = &'p str>) -> Self {
        let mut list = Self {
            patterns: Vec::new(),
            is_incomplete: false,
        };
        for pattern in written {
            if pattern.len() > MAX_PATTERN_BYTES || list.patterns.len() == MAX_PATTERNS {
                list.is_incomplete = true;
            } else {
                list.patterns.push(NamePattern::new(pattern));
            }
        }
        list
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// The first pattern that matches all of `name`.
    pub fn find(&self, name: &str) -> Option<&'p str> {
        let matching = self.patterns.iter().find(|pattern| pattern.matches(name));
        matching.map(|pattern| pattern.written)
    }

    /// The error for a list that goes beyond the limits. `key` names the list.
    pub fn limit_error(&self, key: &str, place: Option<Place>) -> Option<Diagnostic> {
        if !self.is_incomplete {
            return None;
        }
        let message = format!(
            "{key} goes beyond whyconf's limit of {MAX_PATTERNS} patterns of {MAX_PATTERN_BYTES} \
             bytes each, so some are not applied here"
        );
        Some(Diagnostic::error(Code::Limit, message).at(place))
    }
}

impl<'p> NamePattern<'p> {
    fn new(written: &'p str) -> Self {
        let positive = written.trim_start_matches('!');
        let glob = GlobBuilder::new(positive)
            .literal_separator(true)
            .backslash_escape(true)
            .empty_alternates(true)
            .build();
        Self {
            written,
            is_negated: (written.len() - positive.len()) % 2 == 1,
            // A set reports a pattern that is too complex, where a single matcher would panic.
            glob: glob.and_then(|glob| GlobSet::new([glob])).ok(),
        }
    }

    fn matches(&self, name: &str) -> bool {
        let is_match = self.glob.as_ref().is_some_and(|glob| glob.is_match(name));
        is_match != self.is_negated
    }
}
