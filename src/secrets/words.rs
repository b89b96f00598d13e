//! Small helpers for words and for lists of them.

/// Whether `word` is in `list`, whatever its ASCII case.
pub fn is_among(word: &str, list: &[&str]) -> bool {
    let word = word.as_bytes();
    list.iter().any(|known| is_alike(known.as_bytes(), word))
}

/// Whether `word` ends with one of `endings`, whatever its ASCII case.
pub fn ends_with_any(word: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let start = word.len().saturating_sub(ending.len());
        is_alike(&word.as_bytes()[start..], ending.as_bytes())
    })
}

/// For short words this is quicker than the library's comparison, which is made for long texts.
fn is_alike(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len()
        && one
            .iter()
            .zip(other)
            .all(|(a, b)| a.eq_ignore_ascii_case(b))
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn has_lowercase(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_lowercase())
}

pub fn has_uppercase(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_uppercase())
}

pub fn has_both_cases(text: &str) -> bool {
    has_lowercase(text) && has_uppercase(text)
}

/// The unbroken runs of ASCII letters and digits: `us-east-1` has `us`, `east` and `1`.
pub fn runs(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|run| !run.is_empty())
}

/// The words of `apiKey`, `API_KEY_2`, `api-key` and `APIKey` alike, from the last to the first.
pub fn words_from_end(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let bytes = rest.as_bytes();
        let mut start = bytes.len().checked_sub(1)?;
        if bytes[start].is_ascii_lowercase() {
            while start > 0 && bytes[start - 1].is_ascii_lowercase() {
                start -= 1;
            }
            if start > 0 && bytes[start - 1].is_ascii_uppercase() {
                start -= 1;
            }
        } else {
            while start > 0 && bytes[start - 1].is_ascii_uppercase() {
                start -= 1;
            }
        }
        let word = &rest[start..];
        rest = &rest[..start];
        Some(word)
    })
}

/// Whether one of the words of `text` is in `list`.
pub fn has_word(text: &str, list: &[&str]) -> bool {
    words_from_end(text).any(|word| is_among(word, list))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_split_at_separators_and_at_changes_of_case() {
        let words: Vec<_> = words_from_end("myAPIKey_2-夜OLD.x").collect();
        assert_eq!(words, ["x", "OLD", "Key", "API", "my"]);
    }
}
