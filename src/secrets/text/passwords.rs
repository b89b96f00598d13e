//! Finds passwords that no name leads up to: "use `Otter@567` to log in", `root:harbor07 | chpasswd`.
//!
//! A word is taken for one if it has the shape that password rules force on people, or a weaker shape and a word such
//! as "password" close by.

use std::ops::Range;

use super::reading::{byte_at, byte_before, line_end, rest, skip, slice, text_before};
use crate::secrets::harmless::is_code;
use crate::secrets::looks::is_scrambled;
use crate::secrets::names;
use crate::secrets::values::could_be_secret;
use crate::secrets::words::{has_both_cases, has_digit, has_word, is_among, runs, words_from_end};

#[rustfmt::skip]
const WORDS_NEARBY: &[&str] = &[
    "password", "passwd", "chpasswd", "passphrase", "pw", "pwd", "creds", "credentials",
];

const ACCOUNTS: &[&str] = &["admin", "administrator", "root"];

fn is_password_byte(byte: u8) -> bool {
    let is_sign = matches!(
        byte,
        b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'*' | b'_' | b'-'
    );
    byte.is_ascii_alphanumeric() || is_sign
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while at < text.len() {
        let start = skip(text, at, |byte| !is_password_byte(byte) || byte == b'*');
        at = skip(text, start, is_password_byte);
        let word = slice(text, &(start..at)).trim_end_matches('*');
        let range = start..start + word.len();
        if (7..=40).contains(&word.len()) && has_digit(word) && is_password(text, &range) {
            found.push(range);
        }
    }
}

fn is_password(text: &str, range: &Range<usize>) -> bool {
    let word = slice(text, range);
    let next = byte_at(text, range.end);
    let goes_on = b"./=+".contains(&next) && byte_at(text, range.end + 1).is_ascii_alphanumeric();
    let is_part_of_something =
        goes_on || next == b'(' || b"./+".contains(&byte_before(text, range.start));
    if is_part_of_something || !word.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return false;
    }
    let is_suspect =
        meets_password_rules(word) || is_announced(text, range) && is_chosen_by_a_person(word);
    is_suspect && could_be_secret(word) && !is_code(word)
}

/// Both cases, digits and a sign. `React@18` and `Issue#123` have them too, and are told apart by their endings.
fn meets_password_rules(word: &str) -> bool {
    let Some((_, ending)) = word.rsplit_once(['!', '@', '#', '$']) else {
        return false;
    };
    let number = ending.trim_start_matches('v');
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    let is_reference = is_number && (word.contains('#') || number.len() <= 2);
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    word.len() >= 8 && has_both_cases(word) && !is_reference && (digits >= 2 || is_scrambled(word))
}

/// `harbor07`, `Maple_otter4` or a short jumble, but not a name in a program such as `PasswordForm2`.
fn is_chosen_by_a_person(word: &str) -> bool {
    let ends_with_digit = word.ends_with(|c: char| c.is_ascii_digit());
    let is_shaped_so =
        ends_with_digit && words_from_end(word).count() <= 2 && runs(word).count() <= 2;
    let is_jumble = has_both_cases(word) && is_scrambled(word);
    is_jumble
        || is_shaped_so && !word.contains('-') && !words_from_end(word).any(names::is_secret_word)
}

/// Whether the line speaks of a password close by, or the word follows an account as in `admin / ...`.
fn is_announced(text: &str, range: &Range<usize>) -> bool {
    if range.len() == text.len() {
        return false;
    }
    let before = text_before(text, range.start, 28);
    let before = before.rsplit('\n').next().unwrap_or(before);
    let after = rest(text, range.end);
    let after = &after[..after.floor_char_boundary(20)];
    let after = &after[..line_end(after, 0)];
    let word_before = runs(before).next_back().unwrap_or_default();
    let is_named_otherwise = || names::meaning(word_before) == names::Meaning::Harmless;
    // In a command such as `--password x shop2`, each flag has its own argument.
    let is_in_command = || before.contains(" -") || before.contains('=') || after.contains(" -");
    let is_spoken_of = has_word(before, WORDS_NEARBY) || has_word(after, WORDS_NEARBY);

    let divider = before
        .rsplit(|c: char| c.is_ascii_alphanumeric())
        .next()
        .unwrap_or_default();
    let follows_an_account = is_among(word_before, ACCOUNTS) && divider.contains(['/', ':', ',']);
    follows_an_account || is_spoken_of && !is_named_otherwise() && !is_in_command()
}
