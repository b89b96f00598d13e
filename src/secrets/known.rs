//! Finds known secrets where they turn up again.
//!
//! An Aho-Corasick automaton would do, but building one takes time quadratic in the number of secrets.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

/// A shorter secret is masked where it is written, but not looked for in other text: it would match by chance.
const MIN_LENGTH: usize = 6;

#[derive(Default)]
pub struct Known {
    /// For each beginning, the lengths of the secrets that have it.
    lengths: HashMap<[u8; MIN_LENGTH], Vec<usize>>,
    secrets: HashSet<String>,
}

impl FromIterator<String> for Known {
    fn from_iter<I: IntoIterator<Item = String>>(secrets: I) -> Self {
        let mut known = Self::default();
        for secret in secrets {
            let Some(beginning) = secret.as_bytes().first_chunk() else {
                continue;
            };
            let lengths = known.lengths.entry(*beginning).or_default();
            lengths.extend((!lengths.contains(&secret.len())).then_some(secret.len()));
            known.secrets.insert(secret);
        }
        known
    }
}

impl Known {
    /// The longest secret at each place, going on after each.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(beginning) = text.as_bytes()[at..]
            .first_chunk()
            .filter(|_| !self.secrets.is_empty())
        {
            let ends = self
                .lengths
                .get(beginning)
                .into_iter()
                .flatten()
                .map(|length| at + length);
            let end = ends
                .filter(|&end| {
                    text.get(at..end)
                        .is_some_and(|word| self.secrets.contains(word))
                })
                .max();
            found.extend(end.map(|end| at..end));
            at = end.unwrap_or(at + 1);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_secret_wins_and_short_ones_are_left() {
        let known: Known = ["abcdef", "abcdefgh", "夜の鍵", "short"]
            .map(String::from)
            .into_iter()
            .collect();
        assert_eq!(
            known.find("xabcdefgh short 夜の鍵abcdef"),
            [1..9, 16..25, 25..31]
        );
    }
}
