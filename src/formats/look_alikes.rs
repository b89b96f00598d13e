//! Characters from web pages, word processors and input methods that look like syntax and are none.

const LOOK_ALIKES: [(&str, &str); 6] = [
    (
        "\u{a0}",
        "a no-break space, which does not count as a space",
    ),
    (
        "\u{3000}",
        "a full-width space, which does not count as a space",
    ),
    ("\u{200b}\u{feff}", "an invisible character"),
    ("“”‘’", "a curly quote, which does not count as a quote"),
    ("：＝，｛｝［］", "a full-width punctuation mark"),
    ("\r", "a carriage return without a line feed"),
];

/// What on the line at `offset` may have caused a syntax error there.
pub fn near(text: &str, offset: usize) -> Option<&'static str> {
    let (before, after) = text.split_at_checked(offset)?;
    let before = before.rsplit('\n').next()?;
    let line = &text[offset - before.len()..];
    if line.starts_with("```") || text.starts_with("```") {
        return Some("a Markdown fence");
    }
    // A parser stops at the character, or just after the word that holds it.
    let just_before = before.chars().rev().take(2);
    let just_after = after.lines().next().unwrap_or_default().chars().take(2);
    just_before.chain(just_after).find_map(name)
}

/// For unquoted YAML text: what made it one word, where a key and a value or an indent were meant.
pub fn in_plain_scalar(text: &str) -> Option<&'static str> {
    let rest = text
        .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'));
    let suspect = match rest.strip_prefix(':') {
        Some(after_colon) => after_colon.chars().next().filter(|c| c.is_whitespace()),
        None if rest.len() == text.len() || text.starts_with('-') => {
            rest.chars().next().filter(|c| c.is_whitespace())
        }
        None => rest.chars().next().filter(|&c| c == '：'),
    };
    name(suspect?)
}

fn name(character: char) -> Option<&'static str> {
    LOOK_ALIKES
        .iter()
        .find(|(characters, _)| characters.contains(character))
        .map(|(_, name)| *name)
}
