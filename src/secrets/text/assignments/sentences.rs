//! Names that no `:` or `=` ties to their value, and the word for a password in other languages.

use std::ops::Range;

use super::{Reader, Style, Tie};
use crate::secrets::names::{self, Meaning};
use crate::secrets::text::reading::{
    byte_at, byte_before, is_blank, is_name_byte, is_quote, line_end, range_of, skip, slice,
};
use crate::secrets::words::ends_with_any;

/// A word that is followed by no `:` or `=` is looked at only if it ends so. This keeps plain text quick to read.
#[rustfmt::skip]
const ENDINGS_BEFORE_A_BLANK: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pw", "_pwd", "token", "secret", "key", "bearer", "basic",
];

const PASSWORD_IN_OTHER_LANGUAGES: &[&str] = &[
    "パスワード",
    "密码",
    "密碼",
    "비밀번호",
    "пароль",
    "Пароль",
    "ontraseña",
    "ot de passe",
    "enha",
];

impl Reader<'_> {
    /// A name with no `:` or `=` after it: `password hunter2`, `the token for staging is ...`.
    pub(super) fn name_in_sentence(&mut self, range: Range<usize>) -> Option<usize> {
        let text = self.text;
        let name = slice(text, &range);
        let is_short_variable = name.len() > 3 && name.ends_with(['S', 's', 'W', 'w', 'D', 'd']);
        let may_end_so =
            is_short_variable || name.ends_with(['e', 'n', 't', 'y', 'r', 'c', 'E', 'N', 'T', 'Y']);
        if !may_end_so || name.starts_with('-') || !ends_with_any(name, ENDINGS_BEFORE_A_BLANK) {
            return None;
        }
        let meaning = match name {
            "Basic" => Meaning::Hint,
            _ => self.meaning_of(&range),
        };
        let is_closer = |byte| is_quote(byte) || byte == b'*';
        let name_end = skip(text, range.end, is_closer);
        let is_gap = |byte| is_blank(byte) || self.style == Style::Unparsed && byte == b';';
        let start = skip(text, name_end, is_gap);
        if !meaning.suggests_secret() || start == name_end {
            return None;
        }
        if let Some(link) = link_in_sentence(text, start) {
            let start = self.value_start(link.end);
            let is_marked_off = slice(text, &link) == ":" || is_quote(byte_at(text, start));
            return self.value(
                meaning,
                if is_marked_off {
                    Tie::Loose
                } else {
                    Tie::Blank
                },
                start,
            );
        }
        // In a file, this is an assignment that has lost its `:` or `=`.
        let is_setting = self.style == Style::Unparsed || names::is_variable(name);
        let tie = if is_setting && self.is_key_position(range.start) {
            let is_indented =
                byte_before(text, range.start) == b' ' && self.style == Style::Unparsed;
            let is_lone_word = self.ends_line(skip(text, start, is_name_byte));
            if is_quote(byte_at(text, start)) || is_indented && is_lone_word {
                Tie::Firm
            } else {
                Tie::Loose
            }
        } else if name == "PASSWORD" && byte_at(text, start) == b'\'' {
            Tie::Firm
        } else {
            Tie::Blank
        };
        self.value(meaning, tie, start)
    }

    pub(super) fn passwords_in_other_languages(&mut self) {
        for word in PASSWORD_IN_OTHER_LANGUAGES {
            self.read_until = 0;
            for (start, _) in self.text.match_indices(word) {
                let range = start..start + word.len();
                if let Some(separator) = self.separator_after(&range) {
                    self.value(
                        Meaning::Password,
                        Tie::Blank,
                        self.value_start(separator.end),
                    );
                }
            }
        }
    }
}

/// The `is`, `to` or `:` that leads to the value in "password is", "token for staging:" or "password (admin):".
fn link_in_sentence(text: &str, start: usize) -> Option<Range<usize>> {
    const REACH: usize = 48;
    let ahead = slice(text, &(start..text.floor_char_boundary(start + REACH)));
    let ahead = slice(ahead, &(0..line_end(ahead, 0)));
    let has_qualifier = ["for ", "of ", "on ", "("]
        .iter()
        .any(|word| ahead.starts_with(word));
    for word in ahead.split(' ') {
        let range = range_of(text, word);
        if word.trim_end_matches('*').ends_with(':') {
            let colon = range.start + word.trim_end_matches('*').len() - 1;
            return (has_qualifier || word.starts_with("is:")).then_some(colon..colon + 1);
        }
        if matches!(word, "is" | "to" | "-" | "—" | "→") {
            return Some(range);
        }
        if !has_qualifier {
            break;
        }
    }
    None
}
