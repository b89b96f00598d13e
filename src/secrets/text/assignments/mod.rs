//! Finds values that follow the name of a secret.
//!
//! How much is asked of the value depends on how it is tied to the name:
//!
//! | text | tie | the value is masked |
//! | --- | --- | --- |
//! | `API_KEY=x`, `?token=x`, `token: x` in a file | [`Tie::Firm`] | unless it is a placeholder |
//! | `**Token:** x`, `token = x`, `the token is x` | [`Tie::Loose`] | if it could be a secret |
//! | `token x` | [`Tie::Blank`] | likewise, but never for being a lone word |

mod sentences;

use std::ops::Range;

use super::Style;
use super::blocks;
use super::cookies::find_cookies;
use super::reading::{
    Value, byte_at, byte_before, is_blank, is_line_break, is_name_byte, is_quote, range_of, rest,
    skip, slice, text_before, value_at,
};
use crate::secrets::harmless::{is_code, is_stand_in, is_url, without_scheme};
use crate::secrets::looks::is_opaque;
use crate::secrets::names::{self, Meaning};
use crate::secrets::values::{
    could_be_secret, is_app_password, is_plain_password, is_secret_in_prose, is_secret_setting,
    is_secret_variable,
};
use crate::secrets::words::{ends_with_any, is_among};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    Firm,
    Loose,
    Blank,
}

/// No setting has a longer name.
const LONGEST_NAME: usize = 80;

pub fn find(text: &str, style: Style, found: &mut Vec<Range<usize>>) {
    let mut reader = Reader {
        text,
        style,
        read_until: 0,
        found,
    };
    let mut at = 0;
    while at < text.len() {
        let start = skip(text, at, |byte| !is_name_byte(byte));
        let end = skip(text, start, is_name_byte);
        at = end;
        if end - start <= LONGEST_NAME {
            at = reader.name(start..end).unwrap_or(end).max(end);
        }
    }
    if !text.is_ascii() || text.contains("enha") || text.contains("de passe") {
        reader.passwords_in_other_languages();
    }
}

struct Reader<'a> {
    text: &'a str,
    style: Style,
    /// The end of the last bare value that was read. See [`Self::read`].
    read_until: usize,
    found: &'a mut Vec<Range<usize>>,
}

impl Reader<'_> {
    /// Looks at one word as a name. If that finds a secret, gives the place to go on from.
    fn name(&mut self, range: Range<usize>) -> Option<usize> {
        let text = self.text;
        let name = slice(text, &range);
        let Some(separator) = self.separator_after(&range) else {
            return self.name_in_sentence(range);
        };
        let meaning = self.meaning_of(&range);
        let is_variable = names::is_variable(name) || name.starts_with("X-");
        let is_free_variable = meaning == Meaning::Unknown && is_variable;
        let is_login = is_among(name, &["login", "credentials", "creds", "account"]);
        let has_anchor =
            self.style == Style::Unparsed && rest(text, separator.end).starts_with(" &");
        if !meaning.suggests_secret() && !is_free_variable && !is_login && !has_anchor {
            return None;
        }

        let start = self.value_start(separator.end);
        if is_login && let Some(end) = self.user_and_password(start) {
            return Some(end);
        }
        if ends_with_any(name, &["cookie"]) && self.style == Style::Prose {
            return self.cookies(start);
        }
        let is_key_in_file = self.style != Style::Prose && self.is_key_position(range.start);
        if is_key_in_file && !is_url(slice(text, &(start..(start + 16).min(text.len())))) {
            return self.value_in_file(meaning, range.start, start);
        }
        let tie = self.tie(&range, &separator, start);
        if is_free_variable {
            return self.free_variable(tie, start);
        }
        let start = self.after_scheme(name, start);
        self.value(meaning, tie, start)
    }

    /// The `:`, `=` or the like after a name, past closing quotes and Markdown's stars.
    fn separator_after(&self, name: &Range<usize>) -> Option<Range<usize>> {
        let text = self.text;
        let is_closer = |byte| is_quote(byte) || matches!(byte, b'\\' | b'*' | b']');
        let start = skip(text, skip(text, name.end, is_closer), is_blank);
        let length = match (byte_at(text, start), byte_at(text, start + 1)) {
            (b':', b'=') | (b'=', b'>') => 2,
            (b':', b':') | (b'=', b'=') => return None,
            (b':', b'/') if byte_at(text, start + 2) == b'/' => return None,
            (b':' | b'=', _) => 1,
            (b'>', _) if start == name.end && byte_before(text, name.start) == b'<' => 1,
            _ if rest(text, start).starts_with('：') => '：'.len_utf8(),
            _ => return None,
        };
        Some(start..start + length)
    }

    fn meaning_of(&self, range: &Range<usize>) -> Meaning {
        let name = slice(self.text, range);
        let in_query = matches!(byte_before(self.text, range.start), b'?' | b'&');
        if in_query
            && (is_among(name, &["code", "sig", "k"]) || ends_with_any(name, &["signature"]))
        {
            return Meaning::Hint;
        }
        // In a sentence the name is two words: "API key", "public key".
        if name.eq_ignore_ascii_case("key") && byte_before(self.text, range.start) == b' ' {
            let before = text_before(self.text, range.start - 1, 16);
            let kind = before.rsplit(|c: char| !c.is_ascii_alphabetic()).next();
            return names::meaning(&format!("{} key", kind.unwrap_or_default()));
        }
        names::meaning(name)
    }

    /// Skips blanks, and the stars that close `**Password:**` or open a bold value.
    fn value_start(&self, from: usize) -> usize {
        let mut start = skip(self.text, from, is_blank);
        for _ in 0..2 {
            if rest(self.text, start).starts_with("**") {
                start = skip(self.text, start + 2, is_blank);
            }
        }
        start
    }

    fn tie(&self, name: &Range<usize>, separator: &Range<usize>, start: usize) -> Tie {
        let is_equals = slice(self.text, separator) == "=";
        let is_tight = is_equals && separator.start == name.end && separator.end == start;
        let is_parameter = matches!(byte_before(self.text, name.start), b'?' | b'&' | b';');
        let name = slice(self.text, name);
        let is_quoted = matches!(byte_at(self.text, start), b'"' | b'\'');
        let is_variable = names::is_variable(name);
        let is_assigned = is_tight && (is_variable || is_parameter || name.starts_with('-'));
        if is_assigned || is_variable && is_quoted {
            Tie::Firm
        } else {
            Tie::Loose
        }
    }

    /// The value at `start`. Inside a value that was read before, it ends at the next separator, so that a line of
    /// `key:key:key:` is not read to its end once for each name.
    fn read(&mut self, start: usize) -> Value {
        if start < self.read_until {
            let is_value_byte = |byte: u8| byte.is_ascii() && !b":=>".contains(&byte);
            let end = skip(
                slice(self.text, &(0..self.read_until)),
                start,
                is_value_byte,
            );
            return value_at(slice(self.text, &(0..end)), start);
        }
        let value = value_at(self.text, start);
        if !value.is_quoted {
            self.read_until = skip(self.text, value.range.end, |byte| {
                b".,;:)*|]}".contains(&byte)
            });
        }
        value
    }

    fn hide(&mut self, range: Range<usize>) -> Option<usize> {
        let end = range.end;
        self.found.push(range);
        Some(end)
    }

    /// Skips `Bearer`, or whichever word stands for it in an `Authorization` header.
    fn after_scheme(&self, name: &str, start: usize) -> usize {
        let end = skip(self.text, start, |byte| {
            byte.is_ascii_alphabetic() || byte == b'-'
        });
        let word = slice(self.text, &(start..end));
        let is_scheme = ends_with_any(name, &["authorization"]) && word.len() <= 16
            || is_among(word, &["bearer", "basic", "token"]);
        if is_scheme && end > start && byte_at(self.text, end) == b' ' && !is_opaque(word) {
            end + 1
        } else {
            start
        }
    }

    fn value(&mut self, meaning: Meaning, tie: Tie, start: usize) -> Option<usize> {
        const APP_PASSWORD_LENGTH: usize = 19;
        let groups = start..start + APP_PASSWORD_LENGTH;
        if meaning == Meaning::Password && is_app_password(slice(self.text, &groups)) {
            return self.hide(groups);
        }
        let value = self.read(start);
        let written = without_scheme(slice(self.text, &value.range));
        if written.is_empty() {
            return None;
        }
        let is_secret = match tie {
            Tie::Firm => {
                let is_expression = !value.is_quoted && is_code(written);
                is_secret_setting(meaning, written) && !is_expression && !written.starts_with('<')
            }
            Tie::Loose => {
                let is_argument = byte_before(self.text, start) == b'='
                    && byte_at(self.text, value.range.end) == b' ';
                let stands_alone =
                    value.is_quoted || is_argument || self.ends_line(value.range.end);
                is_secret_in_prose(meaning, written)
                    || meaning == Meaning::Password && stands_alone && is_plain_password(written)
            }
            Tie::Blank => is_secret_in_prose(meaning, written) && could_be_secret(written),
        };
        if is_secret {
            self.hide(range_of(self.text, written))
        } else {
            None
        }
    }

    /// Whether nothing but closing signs follows `at` on its line.
    fn ends_line(&self, at: usize) -> bool {
        let end = skip(self.text, at, |byte| {
            is_blank(byte) || is_quote(byte) || b"*);".contains(&byte)
        });
        is_line_break(byte_at(self.text, end)) || rest(self.text, end).starts_with("</")
    }

    /// The value of `NAME=value`, where the name says nothing.
    fn free_variable(&mut self, tie: Tie, start: usize) -> Option<usize> {
        if tie != Tie::Firm {
            return None;
        }
        let value = self.read(start);
        let written = slice(self.text, &value.range);
        let is_one_token = written.bytes().all(is_name_byte);
        if is_one_token && is_opaque(written) && could_be_secret(written) {
            return self.hide(value.range);
        }
        None
    }

    /// Whether only indentation, quotes, brackets and comment signs lead up to `start`, as they do to a key.
    fn is_key_position(&self, start: usize) -> bool {
        let before = text_before(self.text, start, LONGEST_NAME);
        let lead = before
            .bytes()
            .rfind(|&byte| !is_blank(byte) && !is_quote(byte));
        matches!(lead, None | Some(b'\n' | b'{' | b',' | b'-' | b'#' | b'/'))
    }

    fn value_in_file(
        &mut self,
        meaning: Meaning,
        name_start: usize,
        start: usize,
    ) -> Option<usize> {
        let is_anchored = byte_at(self.text, start) == b'&';
        if (meaning.promises_secret() || is_anchored)
            && let Some(block) = blocks::block_at(self.text, name_start, start)
        {
            return self.hide(block);
        }
        let mut range = self.read(start).range;
        let is_bare = range.start == start;
        if is_bare && (range.is_empty() || b"{[#".contains(&byte_at(self.text, start))) {
            return None;
        }
        if !is_secret_variable(meaning, slice(self.text, &range))
            && !self.starts_phrase(meaning, &range)
        {
            return None;
        }
        if is_bare && meaning.promises_secret() {
            range.end = blocks::end_of_bare_value(self.text, start).max(range.end);
            if is_stand_in(slice(self.text, &range)) {
                return None;
            }
        }
        self.hide(range)
    }

    /// Whether a bare value under a secret name goes on after a harmless first word.
    fn starts_phrase(&self, meaning: Meaning, word: &Range<usize>) -> bool {
        let goes_on = byte_at(self.text, word.end) == b' '
            && byte_at(self.text, word.end + 1).is_ascii_alphanumeric();
        meaning.promises_secret() && goes_on && !is_stand_in(slice(self.text, word))
    }

    /// The password in `Login: admin / hunter2` and `Credentials: admin:hunter2`.
    fn user_and_password(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let user_start = skip(text, start, is_quote);
        let user_end = skip(text, user_start, |byte| is_name_byte(byte) || byte == b'@');
        let divider = skip(text, user_end, |byte| is_blank(byte) || is_quote(byte));
        if user_end == user_start || !b"/:".contains(&byte_at(text, divider)) {
            return None;
        }
        let value = self.read(skip(text, divider + 1, is_blank));
        let written = slice(text, &value.range);
        if is_secret_in_prose(Meaning::Password, written)
            && could_be_secret(written)
            && !written.contains('/')
        {
            return self.hide(value.range);
        }
        None
    }

    fn cookies(&mut self, start: usize) -> Option<usize> {
        let start = skip(self.text, start, is_quote);
        let end = skip(self.text, start, |byte| {
            !is_line_break(byte) && !is_quote(byte) && byte != b'\\'
        });
        let first_name_end = skip(self.text, start, is_name_byte);
        if byte_at(self.text, first_name_end) != b'=' {
            return None;
        }
        find_cookies(self.text, start..end, self.found);
        Some(end)
    }
}
