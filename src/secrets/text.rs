//! Finds secrets in text that has no tree: prose, commands, comments and files that do not parse.
//!
//! Written by hand because compiling the equivalent regular expressions costs more than a whole run.

use std::ops::Range;

use super::names;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// A prompt, a command or a single value. Only what looks like a credential is masked.
    Prose,
    /// A configuration file. Whatever stands after a secret name is masked.
    Config,
    /// As `Config`, but nothing is known from a tree, so `environment` tables count as secret too.
    Unparsed,
}

/// Well-known beginnings of tokens, with the least number of characters that must follow.
const TOKEN_PREFIXES: &[(&str, usize)] = &[
    ("sk-", 8),
    ("sk_live_", 8),
    ("sk_test_", 8),
    ("rk_live_", 8),
    ("rk_test_", 8),
    ("github_pat_", 20),
    ("ghp_", 8),
    ("gho_", 8),
    ("ghr_", 8),
    ("ghs_", 8),
    ("ghu_", 8),
    ("glpat-", 16),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 20),
    ("xoxa-", 10),
    ("xoxb-", 10),
    ("xoxp-", 10),
    ("xoxr-", 10),
    ("xoxs-", 10),
    ("eyJ", 28),
    ("npm_", 30),
    ("hf_", 30),
];

/// Whether a value under a secret name gives nothing away: it is empty, a switch, or just names a variable.
pub fn is_harmless(value: &str) -> bool {
    let variable = value
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'))
        .or(value.strip_prefix('$'));
    matches!(value, "" | "true" | "false" | "null" | "none")
        || variable.is_some_and(|name| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name
                    .bytes()
                    .all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        })
}

/// Whether a word is more like a credential than like language.
pub fn looks_random(word: &str) -> bool {
    let mixed = word.bytes().skip(1).any(|b| b.is_ascii_uppercase()) || word.contains(['-', '_']);
    let has_digit = word.bytes().any(|b| b.is_ascii_digit());
    !word.contains(' ')
        && !word.starts_with(['/', '~', '.'])
        && word.len() >= 8
        && (has_digit || mixed && word.len() >= 12)
}

pub fn secrets(text: &str, style: Style) -> Vec<Range<usize>> {
    let mut scanner = Scanner {
        text,
        bytes: text.as_bytes(),
        style,
        secret_until: 0,
        found: Vec::new(),
    };
    let mut at = 0;
    while at < text.len() {
        let start = scanner.skip(at, |byte| !is_word(byte));
        let end = scanner.skip(start, is_word);
        at = scanner.word(start..end).max(end);
    }
    scanner.found
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.') || !byte.is_ascii()
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn ends_value(byte: u8) -> bool {
    byte.is_ascii_whitespace()
        || is_quote(byte)
        || matches!(byte, b'&' | b',' | b'\\' | b')' | b']')
}

struct Scanner<'a> {
    text: &'a str,
    bytes: &'a [u8],
    style: Style,
    /// The end of the table, if we are in one whose values are all secret.
    secret_until: usize,
    found: Vec<Range<usize>>,
}

impl Scanner<'_> {
    fn skip(&self, from: usize, test: impl Fn(u8) -> bool) -> usize {
        from + self
            .bytes
            .get(from..)
            .unwrap_or_default()
            .iter()
            .take_while(|&&byte| test(byte))
            .count()
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    fn line_end(&self, from: usize) -> usize {
        self.skip(from, |byte| !matches!(byte, b'\n' | b'\r'))
    }

    /// Masks a range unless it is harmless, and gives the place to go on from.
    fn hide(&mut self, range: Range<usize>) -> usize {
        if self
            .text
            .get(range.clone())
            .is_some_and(|value| !is_harmless(value))
        {
            self.found.push(range.clone());
        }
        range.end
    }

    /// Looks at one word and at what follows it. Gives the place to go on from.
    fn word(&mut self, range: Range<usize>) -> usize {
        let Range { start, end } = range;
        let (word, rest) = (&self.text[start..end], &self.text[end..]);
        let has_prefix = |(prefix, least): &(&str, usize)| {
            word.len() >= prefix.len() + least && word.starts_with(prefix)
        };
        if word.len() > 8 && TOKEN_PREFIXES.iter().any(has_prefix) {
            return self.hide(start..start + word.trim_end_matches('.').len());
        }
        if word.ends_with("-----BEGIN")
            && self.text[end..self.skip(end, |b| b.is_ascii_uppercase() || b == b' ')]
                .ends_with("PRIVATE KEY")
        {
            let body = self.skip(end, |byte| {
                byte.is_ascii_uppercase() || matches!(byte, b' ' | b'-')
            });
            return self.hide(
                body..self.text[body..]
                    .find("-----END")
                    .map_or(self.text.len(), |at| body + at),
            );
        }
        if matches!(word, "-u" | "--user") {
            let login = self.skip(end, |byte| is_blank(byte) || is_quote(byte) || byte == b',');
            let login = login..self.skip(login, |byte| !ends_value(byte));
            let password = self.text[login.clone()]
                .find(':')
                .map(|colon| login.start + colon + 1..login.end);
            // `docker run -u 1000:1000` names a group.
            return password
                .filter(|range| self.text[range.clone()].contains(char::is_alphabetic))
                .map_or(end, |range| self.hide(range));
        }
        if rest.starts_with("://") {
            return self.url(end + 3);
        }
        if matches!(word, "Bearer" | "bearer" | "Basic") && rest.starts_with(' ') {
            let value = self.skip(end, is_blank)
                ..self.skip(self.skip(end, is_blank), |byte| !ends_value(byte));
            return if looks_random(&self.text[value.clone()]) {
                self.hide(value)
            } else {
                end
            };
        }
        let separator = self.skip(
            self.skip(end, |byte| is_quote(byte) || byte == b'\\'),
            is_blank,
        );
        match self.byte(separator) {
            b':' | b'=' => self.assignment(start..end, separator),
            b']' if self.style != Style::Prose && self.opens_secret_table(word) => {
                let header = self.text[end..]
                    .find("\n[")
                    .map_or(self.text.len(), |at| end + at);
                self.secret_until = self.secret_until.max(header);
                end
            }
            _ if names::is_secret_flag(word) => self.argument(end),
            _ => end,
        }
    }

    fn opens_secret_table(&self, name: &str) -> bool {
        let last = name.rsplit('.').next().unwrap_or(name);
        names::is_secret_table(last) || self.style == Style::Unparsed && last == "environment"
    }

    /// The password of a URL, or a user name that is a token.
    fn url(&mut self, authority: usize) -> usize {
        let end = self.skip(authority, |byte| {
            !byte.is_ascii_whitespace() && !matches!(byte, b'/' | b'"')
        });
        let Some(at) = self.text[authority..end].rfind('@') else {
            return authority;
        };
        match self.text[authority..authority + at].find(':') {
            Some(colon) => self.hide(authority + colon + 1..authority + at),
            None if at >= 16 => self.hide(authority..authority + at),
            None => authority,
        }
    }

    /// The argument after a flag such as `--token`, in a command line or in a list.
    fn argument(&mut self, flag_end: usize) -> usize {
        let mut start = self.skip(flag_end, |byte| {
            byte.is_ascii_whitespace() || is_quote(byte) || byte == b','
        });
        if self.text[start..].starts_with("- ") {
            start = self.skip(start + 1, |byte| is_blank(byte) || is_quote(byte));
        }
        let end = self.skip(start, |byte| !ends_value(byte));
        let value = &self.text[start..end];
        let is_language = self.style == Style::Prose
            && value
                .bytes()
                .all(|b| b.is_ascii_lowercase() || b.is_ascii_punctuation());
        if value.starts_with(['-', '<']) || is_language && value.len() < 12 {
            flag_end
        } else {
            self.hide(start..end)
        }
    }

    /// Whether only indentation, quotes, brackets and commas lead up to `start`, as they do to a key.
    fn is_key_position(&self, start: usize) -> bool {
        let before = self.bytes[..start]
            .iter()
            .rfind(|&&byte| !is_blank(byte) && !is_quote(byte));
        self.style != Style::Prose
            && matches!(
                before,
                None | Some(b'\n' | b'{' | b',' | b'-' | b'#' | b'/')
            )
    }

    fn assignment(&mut self, name: Range<usize>, separator: usize) -> usize {
        let word = &self.text[name.clone()];
        let start = self.skip(separator + 1, is_blank);
        let opens_block = matches!(self.byte(start), b'\n' | b'\r' | b'#' | b'|' | b'>' | b'&');
        if self.style != Style::Prose
            && name.start >= self.secret_until
            && self.opens_secret_table(word)
        {
            match self.byte(start) {
                b'{' => self.secret_until = self.closing(start),
                _ if opens_block => self.secret_until = self.indented_end(name.start),
                _ => {}
            }
            return start;
        }
        // Without a tree there is no telling under which names an anchored value is used.
        let is_anchored = self.style == Style::Unparsed && self.byte(start) == b'&';
        let in_table = is_anchored
            || name.start < self.secret_until
            || self.style != Style::Prose
                && word
                    .split('.')
                    .rev()
                    .skip(1)
                    .any(|part| self.opens_secret_table(part));
        let in_query = matches!(word, "key" | "sig")
            && name.start > 0
            && matches!(self.byte(name.start - 1), b'?' | b'&');
        let leaf = if self.style == Style::Prose {
            word
        } else {
            word.rsplit('.').next().unwrap_or(word)
        };
        if self.byte(start) == b'{'
            || !(in_table || in_query || leaf == "key" || names::is_secret(leaf))
        {
            return start;
        }
        let is_key = in_table || self.is_key_position(name.start);
        let value = match self.byte(start) {
            quote if is_quote(quote) => self.quoted(start, quote),
            b'[' if is_key => start + 1..self.closing(start),
            _ if is_key && opens_block => return self.block(name.start, start),
            _ if is_key && self.byte(start).is_ascii_digit() => {
                start..self.skip(start, |byte| !matches!(byte, b'\n' | b'\r' | b',' | b'}'))
            }
            _ if is_key => {
                let line = &self.text[start..self.line_end(start)];
                start
                    ..start
                        + line
                            .split(" #")
                            .next()
                            .unwrap_or(line)
                            .trim_end()
                            .trim_end_matches(',')
                            .len()
            }
            _ => {
                let scheme = ["Bearer ", "Basic ", "Token ", "token "]
                    .iter()
                    .find(|scheme| self.text[start..].starts_with(**scheme));
                let start = self.skip(start + scheme.map_or(0, |scheme| scheme.len()), |byte| {
                    byte == b'\\' || is_quote(byte)
                });
                start..self.skip(start, |byte| !ends_value(byte))
            }
        };
        let text = self.text.get(value.clone()).unwrap_or_default();
        let is_assigned = self.byte(separator) == b'='
            && text.len() >= 4
            && !text.starts_with(['<', '=', '$'])
            && !text.contains('(');
        let is_named = in_table || in_query || leaf != "key";
        if is_named && (is_key || is_assigned) || looks_random(text) {
            self.hide(value)
        } else {
            start
        }
    }

    /// The inside of the string that opens at `start`. One that is not closed ends with its line.
    fn quoted(&self, start: usize, quote: u8) -> Range<usize> {
        if self.bytes[start..].starts_with(&[quote; 3]) {
            let inside = start + 3;
            return inside
                ..self.text[inside..]
                    .find(&self.text[start..inside])
                    .map_or(self.text.len(), |at| inside + at);
        }
        let mut end = start + 1;
        while !matches!(self.byte(end), b'\n' | b'\r') {
            match (self.byte(end), self.byte(end + 1)) {
                (b'\\', b'"' | b'\\') | (b'\'', b'\'') => end += 2,
                // A stray quote in the middle of a value does not end it.
                (byte, next) if byte == quote && !next.is_ascii_alphanumeric() => break,
                _ => end += 1,
            }
        }
        start + 1..end
    }

    /// Masks the indented lines of a block scalar or list. Those of a table are judged by their own names.
    fn block(&mut self, name_start: usize, start: usize) -> usize {
        let first = self.skip(self.line_end(start), |byte| byte.is_ascii_whitespace());
        let line = &self.text[first..self.line_end(first)];
        if !matches!(self.byte(start), b'|' | b'>' | b'&')
            && (line.contains(": ") || line.ends_with(':'))
        {
            return start;
        }
        let from = if self.byte(start) == b'&' {
            start
        } else {
            first
        };
        self.hide(from..self.indented_end(name_start).max(from))
            .max(start)
    }

    /// The end of the last line that is indented further than the one holding `at`.
    fn indented_end(&self, at: usize) -> usize {
        let line_start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let indent = self.skip(line_start, is_blank) - line_start;
        let mut end = self.line_end(at);
        loop {
            let content = self.skip(end, |byte| byte.is_ascii_whitespace());
            let own_indent = self.bytes[..content]
                .iter()
                .rev()
                .take_while(|&&byte| is_blank(byte))
                .count();
            let continues = own_indent > indent
                || self.byte(content) == b'#'
                || self.bytes[..content].ends_with(b"\t");
            if content >= self.text.len() || !continues {
                return end;
            }
            end = self.line_end(content);
        }
    }

    /// Where the bracket that opens at `start` closes, or the end of the text.
    fn closing(&self, start: usize) -> usize {
        let (mut depth, mut at) = (0usize, start);
        while at < self.text.len() {
            match self.byte(at) {
                b'{' | b'[' => depth += 1,
                b'}' | b']' if depth <= 1 => return at,
                b'}' | b']' => depth -= 1,
                quote @ (b'"' | b'\'') => at = self.quoted(at, quote).end,
                _ => {}
            }
            at += 1;
        }
        self.text.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, style: Style) -> String {
        let mut masked = text.to_owned();
        secrets(text, style)
            .into_iter()
            .rev()
            .for_each(|range| masked.replace_range(range, "#"));
        masked
    }

    #[test]
    fn files_lose_what_follows_a_secret_name() {
        for (text, expected) in [
            (
                "apiKey: two words # why\nmodel: m",
                "apiKey: # # why\nmodel: m",
            ),
            ("token: \"unclosed\nnext: 1", "token: \"#\nnext: 1"),
            (
                "password: |\n  a\n  b\nnext: 1",
                "password: |\n  #\nnext: 1",
            ),
            ("secrets:\n  enabled: true", "secrets:\n  enabled: true"),
            (
                "environment:\n  A: b\n\n  # C: d\nnext: e",
                "environment:\n  A: #\n\n  # C: #\nnext: e",
            ),
            (
                r#"{"env":{"A":"}b","C":"$D"},"e":"f"}"#,
                r##"{"env":{"A":"#","C":"$D"},"e":"f"}"##,
            ),
            (
                "[s.env]\nA = 'b'\n[t]\nenv.C = 'd'\ne = 'f'",
                "[s.env]\nA = '#'\n[t]\nenv.C = '#'\ne = 'f'",
            ),
            (
                "auth = { kind = \"api_key\", env = \"K\" }",
                "auth = { kind = \"api_key\", env = \"K\" }",
            ),
            (
                "args: [\"--token\",\n \"abc\", \"-v\"]",
                "args: [\"--token\",\n \"#\", \"-v\"]",
            ),
        ] {
            assert_eq!(masked(text, Style::Unparsed), expected);
        }
    }

    #[test]
    fn prose_loses_only_what_looks_like_a_credential() {
        for (text, expected) in [
            (
                "https://me:p@ss@host/x?api_key=abcd&b=c",
                "https://me:#@host/x?api_key=#&b=c",
            ),
            (
                "curl -H 'Authorization: Bearer abc123def' x",
                "curl -H 'Authorization: Bearer #' x",
            ),
            ("Use sk-abcdefgh1234.", "Use #."),
            (
                "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END",
                "-----BEGIN RSA PRIVATE KEY-----#-----END",
            ),
        ] {
            assert_eq!(masked(text, Style::Prose), expected);
        }
        for text in [
            "Token: use the vault's",
            "Bash(gh auth:*)",
            "Basic settings",
            "git@host:a/b",
            "pass --token to it",
        ] {
            assert_eq!(masked(text, Style::Prose), text);
        }
    }

    #[test]
    fn any_text_gives_ranges_on_character_boundaries() {
        let pieces = [
            "env", "token", "--key", ":", "=", " ", "\n", "\r", "\"", "'", "\\", "{", "}", "[",
            "]", "夜", "://", "@", "|", "#", "&", "- ", "1",
        ];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..12))
                .filter_map(|_| random.choice(pieces))
                .collect();
            for style in [Style::Prose, Style::Unparsed] {
                assert!(
                    secrets(&text, style)
                        .into_iter()
                        .all(|range| text.get(range).is_some()),
                    "{text:?}"
                );
            }
        }
    }
}
