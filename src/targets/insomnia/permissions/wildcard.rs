//! `pod`'s wildcard matcher. It works on bytes: `?` is one byte, and `*` is any run of them.
//!
//! It has a flaw. Where a `*` of the pattern meets a `*` of the text, it pairs the two as ordinary
//! characters. So `rm *` matches `rm *` and `rm ./*.txt`, but not `rm *.txt`.

/// How a `*` in the text is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextStar {
    /// As `pod` does: it pairs up with a `*` of the pattern.
    PairsUp,
    /// As a reader expects: like any other byte.
    Ordinary,
    /// The text is a pattern too, so only a `*` can cover it, and a `?` cannot.
    Wildcard,
}

/// The latest `*` that was taken as a wildcard. After a mismatch, it takes one more byte.
#[derive(Clone, Copy)]
struct Retry {
    pattern_after_star: usize,
    text_after_star: usize,
}

/// Whether `pattern` matches all of `text`.
pub fn matches(pattern: &str, text: &str, text_star: TextStar) -> bool {
    let pattern = pattern.as_bytes();
    let mut in_pattern = 0;
    let mut in_text = 0;
    let mut retry = None;
    while let Some(&byte) = text.as_bytes().get(in_text) {
        let wanted = pattern.get(in_pattern).copied();
        let stars_pair_up = byte == b'*' && text_star == TextStar::PairsUp;
        let is_one_byte = byte != b'*' || text_star != TextStar::Wildcard;
        if wanted == Some(b'*') && !stars_pair_up {
            in_pattern += 1;
            retry = Some(Retry {
                pattern_after_star: in_pattern,
                text_after_star: in_text,
            });
        } else if wanted == Some(byte) || (wanted == Some(b'?') && is_one_byte) {
            in_pattern += 1;
            in_text += 1;
        } else if let Some(retry) = &mut retry {
            retry.text_after_star += 1;
            in_pattern = retry.pattern_after_star;
            in_text = retry.text_after_star;
        } else {
            return false;
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(pattern: &[u8], text: &[u8]) -> bool {
        match (pattern, text) {
            ([], _) => text.is_empty(),
            ([b'*', rest @ ..], _) => {
                (0..=text.len()).any(|skipped| by_definition(rest, &text[skipped..]))
            }
            ([wanted, rest @ ..], [byte, text @ ..]) => {
                (*wanted == b'?' || wanted == byte) && by_definition(rest, text)
            }
            (_, []) => false,
        }
    }

    fn random_word(random: &mut fastrand::Rng) -> String {
        let length = random.usize(..7);
        let letters = (0..length).filter_map(|_| random.choice(['a', 'b', 'é', '*', '?']));
        letters.collect()
    }

    #[test]
    fn the_matcher_strays_from_the_definition_only_at_stars_in_the_text() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let pattern = random_word(&mut random);
            let text = random_word(&mut random);
            let expected = by_definition(pattern.as_bytes(), text.as_bytes());
            let ordinary = matches(&pattern, &text, TextStar::Ordinary);
            assert_eq!(ordinary, expected, "{pattern} {text}");
            if !text.contains('*') {
                let as_pod_does = matches(&pattern, &text, TextStar::PairsUp);
                assert_eq!(as_pod_does, expected, "{pattern} {text}");
            }
        }
        assert!(!matches("rm *", "rm *.txt", TextStar::PairsUp));
    }
}
