//! Cutting names into words, and telling when two words mean the same.

/// Shorter words turn up by chance inside others, and are one slip away from too many.
pub const MIN_TELLING_LENGTH: usize = 4;

/// Whether the first `length` bytes are short for `word`, or are `word` without its ending.
pub fn may_be_cut_at(word: &str, length: usize) -> bool {
    const ABBREVIATIONS: [&str; 5] = ["config", "dir", "env", "max", "notif"];
    const ENDINGS: [&str; 7] = ["s", "es", "d", "ed", "ing", "ion", "ions"];
    let Some((own, rest)) = word.split_at_checked(length) else {
        return false;
    };
    ABBREVIATIONS.contains(&own) || own.len() >= MIN_TELLING_LENGTH && ENDINGS.contains(&rest)
}

pub fn is_misspelling(word: &str, own: &str) -> bool {
    let allowed = (word.len() / MIN_TELLING_LENGTH).min(2);
    // Each letter that `own` lacks takes one slip, and counting them is far quicker than the distance.
    let lacked = || {
        word.chars()
            .filter(|&letter| !own.chars().any(|other| other == letter))
            .count()
    };
    word.len().abs_diff(own.len()) <= allowed
        && lacked() <= allowed
        && strsim::osa_distance(word, own) <= allowed
}

pub fn starts_a_word(text: &str, word: &str) -> bool {
    // This rules most texts out at a fraction of the cost of preparing a search for every place.
    if !text.contains(word) {
        return false;
    }
    let mut places = text.match_indices(word);
    places.any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
}

/// `mcp_servers.maxHTTPRetries` gives `mcp servers max http retries`.
pub fn words_of(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + 4);
    let mut letters = text.chars().peekable();
    let mut previous = ' ';
    while let Some(letter) = letters.next() {
        if letter.is_alphanumeric() {
            let precedes_lower_case = letters.peek().is_some_and(|next| next.is_lowercase());
            let is_hump =
                letter.is_uppercase() && (!previous.is_uppercase() || precedes_lower_case);
            let starts_a_word = is_hump || !previous.is_alphanumeric();
            if starts_a_word && !words.is_empty() {
                words.push(' ');
            }
            push_lower_case(&mut words, letter);
        }
        previous = letter;
    }
    words
}

fn push_lower_case(text: &mut String, letter: char) {
    if letter.is_ascii() {
        text.push(letter.to_ascii_lowercase());
    } else {
        text.extend(letter.to_lowercase());
    }
}

pub fn squeezed(text: &str) -> String {
    let mut squeezed = text.to_lowercase();
    squeezed.retain(|letter| !matches!(letter, '-' | '_' | ' '));
    squeezed
}

/// In lower case, and with each hyphenated word once more without its hyphens.
pub fn searchable(text: &str) -> String {
    let mut searchable = text.to_lowercase();
    for word in text.split_whitespace() {
        if word.contains(['-', '_']) {
            searchable.push(' ');
            searchable.push_str(&squeezed(word));
        }
    }
    searchable
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_cut_into_words() {
        let words = words_of("mcp_servers.maxHTTPRetries Größe");
        assert_eq!(words, "mcp servers max http retries größe");
    }
}
