//! Judgements about secrets for use outside masking.

use std::ops::Range;

use super::harmless::is_url;
use super::looks::is_opaque;
use super::names;
use super::text::{self, Style};
use super::values::{could_be_secret, is_secret_setting, is_secret_variable};

/// The stretches of `text` that are very likely real credentials, in order.
///
/// `name` is the key that the text stands under, or empty for a whole file. A mask errs towards hiding; this errs
/// towards silence, so that it can be the ground for a warning. It wants both a machine-made look and a second sign: a
/// vendor's prefix, a secret name, or a place such as a URL's password.
pub fn likely_credentials(name: &str, text: &str) -> Vec<Range<usize>> {
    if !has_machine_made_run(text) {
        return Vec::new();
    }
    let meaning = names::meaning(name);
    let mut found = text::announced_secrets(text);
    let is_one_value = text.split_whitespace().count() <= 2 && !is_url(text);
    let is_named = meaning.promises_secret() && is_secret_setting(meaning, text);
    if found.is_empty() && is_one_value && is_named {
        found.push(0..text.len());
    }
    found.retain(|range| text.get(range.clone()).is_some_and(looks_real));
    found
}

fn looks_real(secret: &str) -> bool {
    let lowercase = secret.to_ascii_lowercase();
    let signs_of_a_sample = [
        "example", "sample", "dummy", "fake", "xxxxx", "12345678", "abcdefg",
    ];
    let is_sample = signs_of_a_sample
        .iter()
        .any(|sign| lowercase.contains(sign));
    has_machine_made_run(secret) && is_opaque(secret) && could_be_secret(secret) && !is_sample
}

/// Whether some run of letters and digits is unlike any word. A text has one if any part of it does,
/// so a single quick pass rules most files out.
fn has_machine_made_run(text: &str) -> bool {
    for run in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        if run.len() < 8 {
            continue;
        }
        let is_case_change =
            |pair: &&[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let changes_of_case = run.windows(2).filter(is_case_change).count();
        if run.len() >= 16 || run.iter().any(u8::is_ascii_digit) || changes_of_case >= 2 {
            return true;
        }
    }
    false
}

/// Whether `text` must be masked as a whole, now that the variable `name` has put its value at `inserted`.
///
/// A harmless value such as `$HOME` needs no mask. Nor does a secret in a URL that will be masked where it stands.
pub fn expansion_is_secret(name: &str, text: &str, inserted: Range<usize>) -> bool {
    let value = text.get(inserted.clone()).unwrap_or_default();
    if !is_secret_variable(names::meaning(name), value) {
        return false;
    }
    // Each variable costs a scan of the whole text, which must therefore be short.
    if text.len() > 1024 || !is_url(text) {
        return true;
    }
    let covers = |range: &Range<usize>| range.start <= inserted.start && inserted.end <= range.end;
    !text::secrets(text, Style::Prose).iter().any(covers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_likely_credential_has_both_a_look_and_a_second_sign() {
        let mut random = fastrand::Rng::with_seed(3);
        let token: String = (0..32).map(|_| random.alphanumeric()).collect();
        let count = |name, text: &str| likely_credentials(name, &text.replace('§', &token)).len();
        assert_eq!(count("API_KEY", "§"), 1);
        assert_eq!(count("", "Use ghp_§ or https://me:§@host."), 2);
        assert_eq!(count("", "Open §."), 0);
        assert_eq!(count("API_KEY", "${API_KEY}"), 0);
        assert_eq!(count("API_KEY", "example-§"), 0);
        assert_eq!(count("url", "postgres://postgres:postgres@localhost"), 0);
    }
}
