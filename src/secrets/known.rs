//! Finds known secrets where they turn up again.
//!
//! An Aho-Corasick automaton would do, but building one takes time quadratic in the number of secrets. A sorted list
//! needs only a sort.

use std::ops::Range;

use foldhash::HashSet;

/// A shorter secret is masked where it is written, but not looked for in other text: it would match by chance.
pub(super) const MIN_LENGTH: usize = 6;

/// Nor is a longer one, which bounds the work at each place in a text. Such secrets are recognised by their look.
const MAX_LENGTH: usize = 256;

#[derive(Default)]
pub struct Known {
    /// How the secrets begin. Nearly every place in a text is ruled out by this alone.
    beginnings: HashSet<[u8; MIN_LENGTH]>,
    /// In byte order.
    secrets: Vec<Secret>,
}

struct Secret {
    text: String,
    /// The index of the longest other secret that this one starts with.
    shorter: Option<usize>,
}

impl FromIterator<String> for Known {
    fn from_iter<I: IntoIterator<Item = String>>(texts: I) -> Self {
        let mut texts: Vec<String> = texts.into_iter().collect();
        texts.retain(|text| (MIN_LENGTH..=MAX_LENGTH).contains(&text.len()));
        texts.sort_unstable();
        texts.dedup();

        let mut known = Self::default();
        for text in texts {
            let shorter = known.longest_at_start_of(text.as_bytes());
            if let Some(beginning) = text.as_bytes().first_chunk() {
                known.beginnings.insert(*beginning);
            }
            known.secrets.push(Secret { text, shorter });
        }
        known
    }
}

impl Known {
    /// The longest secret at each place, going on after each.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.secrets.is_empty() {
            return found;
        }
        let mut at = 0;
        while at < text.len() {
            match self.longest_at_start_of(&text.as_bytes()[at..]) {
                Some(index) => {
                    let end = at + self.secrets[index].text.len();
                    found.push(at..end);
                    at = end;
                }
                None => at += 1,
            }
        }
        found
    }

    /// The index of the longest secret that `text` starts with.
    fn longest_at_start_of(&self, text: &[u8]) -> Option<usize> {
        if !self.beginnings.contains(text.first_chunk()?) {
            return None;
        }
        // Whichever secret `text` starts with, the last one that sorts before `text` starts with it too.
        let sorts_before = |secret: &Secret| secret.text.as_bytes() <= text;
        let mut index = self.secrets.partition_point(sorts_before).checked_sub(1)?;
        while !text.starts_with(self.secrets[index].text.as_bytes()) {
            index = self.secrets[index].shorter?;
        }
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_secret_wins_and_short_ones_are_left() {
        let secrets = ["abcdef", "abcdefgh", "夜の鍵", "short"];
        let known: Known = secrets.map(String::from).into_iter().collect();
        assert_eq!(
            known.find("xabcdefgh short 夜の鍵abcdefz"),
            [1..9, 16..25, 25..31]
        );
    }
}
