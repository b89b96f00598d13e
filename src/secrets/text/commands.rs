//! Finds credentials among the arguments of command lines, also inside permission rules, quotes and sentences.
//!
//! This is no shell parser. It reads word by word and remembers the last well-known program, which is enough to tell
//! `redis-cli -a secret` from `ls -a folder`.

use std::ops::Range;

use super::cookies::find_cookies;
use super::programs::{Holds, Program};
use super::reading::{
    Value, byte_at, byte_before, is_blank, is_quote, range_of, rest, skip, slice, value_at,
};
use super::urls::is_password;
use super::{Style, joined, secrets};
use crate::secrets::harmless::{is_path, is_stand_in};
use crate::secrets::looks::is_opaque;
use crate::secrets::names::{self, Meaning};
use crate::secrets::values::{
    could_be_secret, is_plain_password, is_secret_in_prose, is_secret_setting,
};
use crate::secrets::words::{has_lowercase, has_uppercase};

fn is_word_byte(byte: u8) -> bool {
    let is_syntax = matches!(
        byte,
        b'(' | b')' | b',' | b'[' | b']' | b';' | b'|' | b'&' | b'=' | b'\\'
    );
    !byte.is_ascii_whitespace() && !is_quote(byte) && !is_syntax
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut reader = Reader {
        text,
        program: Program::UNKNOWN,
        echoed: None,
        read_until: 0,
        found,
    };
    let mut at = 0;
    while at < text.len() {
        let start = skip(text, at, |byte| !is_word_byte(byte));
        reader.gap(slice(text, &(at..start)));
        at = skip(text, start, is_word_byte);
        if start >= reader.read_until {
            reader.word(start..at);
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    program: Program,
    /// Where the argument of the last `echo` on this line starts, in case it is piped into a login.
    echoed: Option<usize>,
    /// The end of the last value that was read. The words inside it are not looked at again.
    read_until: usize,
    found: &'a mut Vec<Range<usize>>,
}

impl Reader<'_> {
    /// Takes in what stands between two words.
    fn gap(&mut self, gap: &str) {
        // Outside a command there is nothing to end, and that is where most of a text stands.
        if self.program.is_unknown() && self.echoed.is_none() {
            return;
        }
        let ends_line = gap.contains('\n') && !gap.contains(['\\', ',', '[']);
        // The `&` in a URL has no blank beside it.
        let ends_command = gap.contains([';', '|', '&']) && gap.contains(' ');
        if ends_line || ends_command {
            self.program = Program::UNKNOWN;
        }
        if ends_line {
            self.echoed = None;
        }
    }

    fn word(&mut self, range: Range<usize>) {
        let word = slice(self.text, &range);
        if word.starts_with('-') {
            self.flag(range);
        } else if let Some(program) = Program::named(word) {
            self.program = program;
        } else if word == "echo" {
            self.echoed = Some(skip(self.text, range.end, is_blank));
        } else if self.program.takes_bare_secrets {
            self.bare_argument(word);
        }
    }

    fn bare_argument(&mut self, word: &str) {
        // Oracle's tools take `user/password@database`.
        let in_login = match word.split_once('/') {
            Some((user, after)) if !user.is_empty() => after.rsplit_once('@'),
            _ => None,
        };
        // `xfreerdp` takes `/p:password`.
        let word = word.strip_prefix("/p:").unwrap_or(word);
        match in_login {
            Some((password, _)) if is_password(password) => {
                self.found.push(range_of(self.text, password));
            }
            None if could_be_secret(word) => self.found.push(range_of(self.text, word)),
            _ => {}
        }
    }

    fn flag(&mut self, range: Range<usize>) {
        let flag = slice(self.text, &range);
        if flag == "--password-stdin" || flag == "--with-token" || flag == "-S" {
            self.piped_password();
        }
        for &(known, holds) in self.program.flags {
            let is_joined = known.len() == 2 && flag.len() > 2 && flag.starts_with(known);
            let is_joined_quote = flag == known && self.opens_quote(range.end);
            if is_joined || is_joined_quote {
                let value = self.read(range.start + known.len());
                return self.argument(value, holds);
            }
            // In `curl -su`, the last letter takes the argument.
            let ends_cluster = matches!(holds, Holds::Login(_))
                && !flag.starts_with("--")
                && flag.ends_with(&known[1..]);
            if (flag == known || ends_cluster) && holds != Holds::JoinedPassword {
                if let Some(value) = self.next_argument(range.end) {
                    self.argument(value, holds);
                }
                return;
            }
        }
        if matches!(flag, "-u" | "--user" | "--auth" | "--creds") {
            if flag == "-u" && self.program.is_unknown() {
                self.program = Program::WITH_USER;
            }
            // Other programs have other uses for `-u a:b`, so the look decides.
            if let Some(value) = self.next_argument(range.end)
                && let Some(secret) = secret_of_login(slice(self.text, &value.range), ':')
                && (flag != "-u" || could_be_secret(secret))
            {
                self.found.push(range_of(self.text, secret));
            }
        } else if flag.len() > 3 && byte_at(self.text, range.end) != b'=' {
            self.named_flag(names::meaning(flag), range.end);
        }
    }

    /// Whether a quote at `at` opens a value, as in `-p'secret'`, and does not close the string that the flag is in.
    fn opens_quote(&self, at: usize) -> bool {
        let quote = at + usize::from(byte_at(self.text, at) == b'\\');
        let next = byte_at(self.text, quote + 1);
        matches!(byte_at(self.text, quote), b'"' | b'\'')
            && !next.is_ascii_whitespace()
            && !b",]".contains(&next)
    }

    fn read(&mut self, start: usize) -> Value {
        let value = value_at(self.text, start);
        self.read_until = value.range.end;
        value
    }

    /// The argument after a flag, in a command line or in a list as a file has it.
    fn next_argument(&mut self, flag_end: usize) -> Option<Value> {
        let text = self.text;
        let mut start = flag_end;
        let is_in_list =
            matches!(byte_at(text, start), b'"' | b'\'') && byte_at(text, start + 1) == b',';
        if is_in_list {
            start = skip(text, start + 2, |byte| byte.is_ascii_whitespace());
        } else if byte_at(text, start) == b'=' {
            start += 1;
        } else {
            start = skip(text, start, is_blank);
            let next_line = skip(text, start, |byte| byte.is_ascii_whitespace());
            let is_yaml_item = next_line > start && rest(text, next_line).starts_with("- ");
            if is_yaml_item {
                start = next_line + 2;
            }
        }
        let first = start + usize::from(is_quote(byte_at(text, start)));
        let is_other_syntax = b"-<>|&;".contains(&byte_at(text, first));
        if start == flag_end || is_other_syntax {
            return None;
        }
        Some(self.read(start))
    }

    fn argument(&mut self, value: Value, holds: Holds) {
        let written = slice(self.text, &value.range);
        match holds {
            Holds::Password | Holds::JoinedPassword => {
                // In `docker run --name mongo -p 80:80` the flag is Docker's.
                let is_ports =
                    written.contains(':') && !has_lowercase(written) && !has_uppercase(written);
                // `gh auth login -p ssh` picks a protocol.
                if is_password(written) && !is_ports && !matches!(written, "https" | "ssh") {
                    self.found.push(value.range);
                }
            }
            Holds::PerhapsPassword => {
                if could_be_secret(written) {
                    self.found.push(value.range);
                }
            }
            Holds::Login(separator) => {
                if let Some(secret) = secret_of_login(written, separator) {
                    self.found.push(range_of(self.text, secret));
                }
            }
            Holds::Cookies => find_cookies(self.text, value.range, self.found),
        }
    }

    /// The argument of a flag whose name says what it takes, such as `--token`.
    fn named_flag(&mut self, meaning: Meaning, flag_end: usize) {
        if !meaning.suggests_secret() {
            return;
        }
        let Some(value) = self.next_argument(flag_end) else {
            return;
        };
        let written = slice(self.text, &value.range);
        let is_secret = if value.is_quoted && byte_before(self.text, value.range.start) != b'`' {
            is_secret_setting(meaning, written)
        } else {
            is_secret_in_prose(meaning, written)
                || meaning == Meaning::Password && is_plain_password(written)
        };
        if is_secret {
            self.found.push(value.range);
        }
    }

    fn piped_password(&mut self) {
        let Some(start) = self.echoed.take() else {
            return;
        };
        let value = value_at(self.text, start);
        let after = skip(self.text, value.range.end, |byte| {
            is_blank(byte) || is_quote(byte) || byte == b'\\'
        });
        let is_piped = byte_at(self.text, after) == b'|';
        let written = slice(self.text, &value.range);
        if is_piped && is_password(written) && !written.contains(' ') {
            self.found.push(value.range);
        }
    }
}

/// The password in `user:password`, or the user in `key:`, which is how some APIs take their keys.
fn secret_of_login(login: &str, separator: char) -> Option<&str> {
    // `date -u +%H:%M` takes a format.
    if login.contains("://") || login.starts_with("$(") || login.starts_with('+') {
        return None;
    }
    let (user, password) = login.split_once(separator).unwrap_or((login, ""));
    if is_opaque(user) && !is_stand_in(user) && !is_path(user) {
        return Some(login);
    }
    // `docker run -u 1000:1000` and `-u node:node` name a group.
    let is_group = password.len() <= 5 && password.parse::<u32>().is_ok()
        || password == user && matches!(user, "root" | "node" | "www-data" | "nobody" | "app");
    (is_password(password) && !is_group).then_some(password)
}

/// The indices of the `arguments` of `program` that are secret because of their neighbours, as in `["-p", "secret"]`.
pub fn secret_arguments(program: &str, arguments: &[String]) -> Vec<usize> {
    // Written out as a file would have them, the arguments can be read like any other text.
    let mut line = format!("{program} [");
    let mut places = Vec::new();
    for argument in arguments {
        line.push('"');
        let start = line.len();
        line.push_str(&argument.replace(['"', '\\', '\n', '\r'], "_"));
        places.push(start..line.len());
        line.push_str("\", ");
    }
    let mut found = Vec::new();
    find(&line, &mut found);
    let found = joined(found);

    let mut indices = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let place = &places[index];
        let next_find = found.get(found.partition_point(|range| range.end <= place.start));
        let is_found = next_find.is_some_and(|range| range.start < place.end);
        let previous = index.checked_sub(1).map_or("", |index| &arguments[index]);
        // An argument that shows its secret by itself is masked only in part, like any other string.
        if (is_found || is_positional_key(previous, argument)) && !shows_secret_by_itself(argument)
        {
            indices.push(index);
        }
    }
    indices
}

fn shows_secret_by_itself(argument: &str) -> bool {
    argument.contains([' ', '=']) && !secrets(argument, Style::Prose).is_empty()
}

/// Whether `argument` is nothing but a machine-made string, and the flag before it does not say that it is an id.
fn is_positional_key(previous: &str, argument: &str) -> bool {
    let is_one_token = argument
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_explained = names::meaning(previous) == Meaning::Harmless && previous.starts_with('-')
        || matches!(previous, "checkout" | "show" | "reset");
    is_one_token
        && argument.len() >= 16
        && is_opaque(argument)
        && !is_stand_in(argument)
        && !is_explained
}
