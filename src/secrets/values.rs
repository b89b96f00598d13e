//! Whether a value is a secret, given what its name says and how firmly the two belong together.
//!
//! | the value | under `DB_PASSWORD` in a file | under `NOTION` in `env` | after `token:` in a sentence |
//! | --- | --- | --- | --- |
//! | `$OTHER` | shown | shown | shown |
//! | `production` | masked | shown | shown |
//! | `Summer2024!` | masked | masked | masked |

use super::harmless::{
    is_address, is_code, is_path, is_stand_in, is_switch, is_technical_term, is_url,
    is_variable_name, without_scheme,
};
use super::looks::{is_hex, is_opaque, is_scrambled, is_wordy};
use super::names::{self, Meaning};
use super::words::{
    ends_with_any, has_both_cases, has_digit, has_lowercase, has_uppercase, is_among, runs,
    words_from_end,
};

/// Whether the value of a setting is a secret, where there is no doubt that the name is the value's.
pub fn is_secret_setting(name: Meaning, value: &str) -> bool {
    if !name.suggests_secret() || is_stand_in(value) || is_switch(value) || is_path(value) {
        return false;
    }
    match name {
        Meaning::Password => !(is_variable_name(value) && speaks_of_secret(value)),
        Meaning::Token => {
            let is_small_number = value.len() <= 5 && value.parse::<f64>().is_ok();
            !is_small_number && !is_variable_name(value)
        }
        _ => could_be_secret(value),
    }
}

/// As [`is_secret_setting`], for a variable or a header. These often hold secrets under names that do not say so.
pub fn is_secret_variable(name: Meaning, value: &str) -> bool {
    match name {
        Meaning::Unknown => could_be_secret(value),
        _ => is_secret_setting(name, value),
    }
}

/// Whether what follows a name in a sentence or in code is a secret. Mostly it is just the next word.
pub fn is_secret_in_prose(name: Meaning, value: &str) -> bool {
    if !name.suggests_secret() || is_stand_in(value) || is_code(value) {
        return false;
    }
    if value.contains(' ') || is_url(value) || is_path(value) {
        return false;
    }
    match name {
        Meaning::Hint => is_opaque(value),
        Meaning::Password => {
            let is_pin = value.len() >= 6 && value.bytes().all(|byte| byte.is_ascii_digit());
            let has_number = has_digit(value) && has_lowercase(value) && value.len() >= 6;
            is_pin || could_be_secret(value) || has_number && !is_harmless_word(value)
        }
        _ => value.len() >= 8 && could_be_secret(value),
    }
}

/// Whether words that stand by themselves after `Password:` are the password, and not a remark or a type.
pub fn is_plain_password(value: &str) -> bool {
    #[rustfmt::skip]
    const REMARKS: &[&str] = &[
        "string", "boolean", "number", "integer", "object", "buffer", "option", "bytes", "text", "empty", "blank", "hidden",
        "unknown", "unset", "same", "above", "below", "default", "example", "value", "input", "field", "prompt", "random",
        "bcrypt", "scrypt", "argon", "hash", "plaintext", "vault", "keychain", "keyring", "bitwarden", "lastpass", "manager",
        "strong", "secure", "invalid", "incorrect", "correct", "wrong", "mandatory", "sensitive", "instead", "always",
        "never", "before", "unless", "through", "without", "whenever", "argument", "parameter", "switch", "reset",
    ];
    const GRAMMAR_ENDINGS: &[&str] = &["ed", "ly", "ing", "ble", "tion", "nal"];
    let is_remark = is_among(value, REMARKS) || ends_with_any(value, GRAMMAR_ENDINGS);
    value.len() >= 5
        && value.is_ascii()
        && !is_remark
        && !speaks_of_secret(value)
        && !is_code(value)
        && !is_harmless_word(value)
        && is_secret_setting(Meaning::Password, value)
}

fn speaks_of_secret(value: &str) -> bool {
    words_from_end(value).any(names::is_secret_word)
}

/// Whether `value` has the look of a token or of a password, as opposed to a word, number, path, address or model.
pub fn could_be_secret(value: &str) -> bool {
    let has_the_look = is_app_password(value) || value.split_whitespace().any(word_could_be_secret);
    has_the_look && !is_stand_in(value) && !is_path(value)
}

/// Google and WordPress hand these out in groups of four characters.
pub fn is_app_password(value: &str) -> bool {
    let is_group =
        |group: &str| group.len() == 4 && group.bytes().all(|b| b.is_ascii_alphanumeric());
    matches!(value.len(), 19 | 29) && value.split(' ').all(is_group) && !is_wordy(value)
}

fn is_harmless_word(word: &str) -> bool {
    word.starts_with("--")
        || is_stand_in(word)
        || is_path(word)
        || is_url(word)
        || is_address(word)
        || is_variable_name(word)
        || is_technical_term(word)
}

fn word_could_be_secret(word: &str) -> bool {
    let has_letter = has_lowercase(word) || has_uppercase(word);
    if word.len() < 6 || !has_letter {
        return word.len() >= 20 && is_opaque(word);
    }
    let has_password_sign = word
        .trim_end_matches(['!', '%'])
        .contains(['!', '@', '#', '$', '%', '^', '&']);
    let is_suspect = is_opaque(word)
        || has_password_sign && !word.contains("${") && !word.starts_with('#')
        || has_digit(word) && mixes_like_a_password(word)
        || has_both_cases(word) && runs(word).count() <= word.len() / 5 && is_scrambled(word);
    is_suspect && !is_harmless_word(word)
}

/// Whether a word with digits is like `hunter2` or `Summer-24`, and not like `us-east-1` or `feature/JIRA-12`.
fn mixes_like_a_password(word: &str) -> bool {
    let is_jumbled = |run: &str| {
        let is_long_mix = run.len() >= 14 && has_digit(run) && !is_wordy(run);
        is_long_mix || run.len() >= 8 && (is_hex(run) || is_scrambled(run))
    };
    let is_base64 = word.len() >= 12
        && has_both_cases(word)
        && (word.contains('+') || word.ends_with('='))
        && !is_wordy(word);
    if is_base64 || runs(word).any(is_jumbled) {
        return true;
    }
    if word.contains(['/', '=', ',']) {
        return false;
    }
    let is_mixed = |run: &str| has_digit(run) && has_uppercase(run);
    let is_licence_key =
        runs(word).count() >= 4 && runs(word).filter(|run| is_mixed(run)).count() >= 2;
    let is_one_run = runs(word).count() == 1 && !word.starts_with('#');
    let is_numbered_secret =
        word.bytes().filter(u8::is_ascii_digit).count() >= 3 && speaks_of_secret(word);
    is_one_run || is_licence_key || has_both_cases(word) || is_numbered_secret
}

/// The part of a secret value that is worth looking for in other text, if any. `postgres` may be somebody's password,
/// but masking that word everywhere would hide much and give the password away.
pub fn distinctive_part(value: &str) -> Option<&str> {
    let part = without_scheme(value);
    let is_passphrase = part.len() >= 20 && !is_harmless_word(part);
    let is_numbered_phrase = part.len() >= 12 && has_digit(part) && !is_harmless_word(part);
    (is_passphrase || is_numbered_phrase || could_be_secret(part)).then_some(part)
}
