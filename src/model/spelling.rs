//! Telling whether a name that someone wrote was meant to be a known one.

/// Whether two names differ by at most `slips` wrong, missing, added or swapped letters. Case and
/// the signs `_` and `-` do not count, so `pre-tool-use` is `PreToolUse` without any slip.
pub fn is_spelt_like(written: &str, known: &str, slips: usize) -> bool {
    if slips == 0 {
        return letters(written).eq(letters(known));
    }
    // The distance takes time for each pair of letters, and a written name can be of any length.
    if letters(written).count().abs_diff(letters(known).count()) > slips {
        return false;
    }
    let written: String = letters(written).collect();
    let known: String = letters(known).collect();
    strsim::osa_distance(&written, &known) <= slips
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|letter| !matches!(letter, '_' | '-'))
        .map(|letter| letter.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_letters_count_as_slips() {
        assert!(is_spelt_like("pre-tool_use", "PreToolUse", 0));
        assert!(!is_spelt_like("pre_tool_ues", "PreToolUse", 0));
        assert!(is_spelt_like("pre_tool_ues", "PreToolUse", 1));
        assert!(!is_spelt_like("PreToolU", "PreToolUse", 1));
    }
}
