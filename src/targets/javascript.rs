//! The ways in which JavaScript, which most targets are written in, treats text differently from Rust.

/// White space as `trim` and `\s` know it. Rust has U+0085 and U+FEFF the other way round.
pub fn is_space(c: char) -> bool {
    match c {
        '\u{85}' => false,
        '\u{feff}' => true,
        _ => c.is_whitespace(),
    }
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn trim_start(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

pub fn trim_end(text: &str) -> &str {
    text.trim_end_matches(is_space)
}

/// What ends a line for `^` and `$` in a pattern.
pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// A character of `\w`, which is ASCII only.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether `\b` matches at `offset`: a word character lies on exactly one side of it.
pub fn is_boundary(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    before.ends_with(is_word) != after.starts_with(is_word)
}

/// A string's `length`, in UTF-16 units.
pub fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Splits `text` after the characters of `class` that it starts with.
pub fn split_run(text: &str, class: impl Fn(char) -> bool) -> (&str, &str) {
    let rest = text.trim_start_matches(class);
    text.split_at(text.len() - rest.len())
}

/// The characters of `class` that `text` ends with.
pub fn last_run(text: &str, class: impl Fn(char) -> bool) -> &str {
    &text[text.trim_end_matches(class).len()..]
}

/// `text` without `prefix`, whatever the case of its ASCII letters.
pub fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// A key that sorts as `localeCompare` does: punctuation, digits, then letters whatever their case.
/// Case only breaks ties, and lower case comes first. Exact for ASCII.
pub fn dictionary_order(text: &str) -> impl Ord + use<> {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let mut ranks = Vec::new();
    let mut capitals = Vec::new();
    for c in text.chars() {
        ranks.push(match PUNCTUATION.find(c) {
            Some(rank) => rank,
            None => PUNCTUATION.len() + c.to_ascii_lowercase() as usize,
        });
        capitals.push(c.is_ascii_uppercase());
    }
    (ranks, capitals)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_in_a_dictionary() {
        let sorted = ["a_b", "a-b", "a.b", "a1", "ab", "aB", "Ab", "b", "Z"];
        let mut names = sorted;
        names.sort_unstable();
        names.sort_by_key(|name| dictionary_order(name));
        assert_eq!(names, sorted);
    }
}
