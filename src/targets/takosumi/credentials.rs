//! What Takosumi takes for a credential or for the host's authority. Its rules refuse some ordinary prose too.

use super::grammar::is_space;
use crate::cascade::Loader;
use crate::model::{Node, Place, Secrecy, Span};

const REDACTED: &str = "[REDACTED]";
const SCHEME_WORDS: [&str; 4] = ["Bearer", "Basic", "Digest", "Token"];
const DATABASES: [&str; 8] = [
    "postgres",
    "postgresql",
    "mysql",
    "mariadb",
    "redis",
    "mongo",
    "mongodb",
    "libsql",
];

const SECRET_KEY_PARTS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
    "sessionid",
    "authorization",
    "connectionstring",
    "connstring",
    "databaseurl",
    "dsn",
];
const AUTHORITY_KEYS: &[&str] = &[
    "provider",
    "account",
    "host",
    "target",
    "capsule",
    "resource",
    "workspace",
    "principal",
    "connection",
    "project",
    "installation",
    "runner",
];
const ASSIGNED_WORDS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "pwd",
    "credential",
    "credentials",
    "dsn",
    "apikey",
    "api_key",
    "api-key",
    "accesskey",
    "access_key",
    "access-key",
    "privatekey",
    "private_key",
    "private-key",
    "connectionstring",
    "connection_string",
    "connection-string",
    "databaseurl",
    "database_url",
    "database-url",
];

type Class = fn(u8) -> bool;
const ALNUM: Class = |byte| byte.is_ascii_alphanumeric();
const WORD: Class = |byte| byte.is_ascii_alphanumeric() || byte == b'_';
const DASHED: Class = |byte| byte.is_ascii_alphanumeric() || byte == b'-';
const WORD_OR_DASH: Class = |byte| WORD(byte) || byte == b'-';

/// Prefixes, the characters of the run that follows, and its least length.
const TOKENS: &[(&[&str], Class, usize)] = &[
    (&["sk-"], WORD_OR_DASH, 8),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_"], ALNUM, 8),
    (&["github_pat_"], WORD, 20),
    (&["gho_", "ghp_", "ghr_", "ghs_", "ghu_"], WORD, 8),
    (&["AIza"], WORD_OR_DASH, 20),
    (&["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-"], DASHED, 10),
];

/// Why a key inside free JSON is refused.
pub fn refused_key(key: &str) -> Option<String> {
    let folded: String = key
        .to_lowercase()
        .chars()
        .filter(|&c| !matches!(c, '_' | '-') && !is_space(c))
        .collect();
    if let Some(part) = SECRET_KEY_PARTS.iter().find(|part| folded.contains(**part)) {
        return Some(format!("it contains \"{part}\""));
    }
    if AUTHORITY_KEYS
        .iter()
        .any(|word| matches!(folded.strip_prefix(word), Some("" | "id" | "ref")))
    {
        return Some("it names something that the host owns".to_owned());
    }
    key.split(['_', '-'])
        .any(|part| part.eq_ignore_ascii_case("auth"))
        .then(|| "it has the part \"auth\"".to_owned())
}

/// What `text` looks like, if Takosumi takes it for a credential.
pub fn scan(text: &str) -> Option<&'static str> {
    // Most strings are plain names. Of all credentials, only keys such as AKIA… are just letters and digits.
    if text.bytes().all(ALNUM) && !text.starts_with('A') {
        return None;
    }
    if text.split("-----BEGIN ").skip(1).any(|rest| {
        let label = run(rest, |byte| byte.is_ascii_uppercase() || byte == b' ');
        rest[..label].ends_with("PRIVATE KEY") && rest[label..].starts_with("-----")
    }) {
        return Some("a private key");
    }
    let mut starts =
        (0..text.len()).filter(|&at| WORD(text.as_bytes()[at]) && is_boundary(text, at));
    starts
        .find_map(|at| at_word(&text[at..]))
        .or_else(|| {
            text.match_indices("://")
                .any(|(at, _)| has_url_password(&text[..at], &text[at + 3..]))
                .then_some("a URL with a password")
        })
        .or_else(|| {
            text.match_indices(['=', ':'])
                .any(|(at, _)| is_assignment(&text[..at], &text[at + 1..]))
                .then_some("a secret's name, then = or :, then a value")
        })
}

fn run(text: &str, class: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| class(byte)).count()
}

fn is_boundary(text: &str, at: usize) -> bool {
    let is_word = |at: usize| text.as_bytes().get(at).is_some_and(|&byte| WORD(byte));
    is_word(at) != (at > 0 && is_word(at - 1))
}

/// Whether `text` starts with at least `least` bytes of `class` that can be ended at a boundary.
fn has_run(text: &str, class: Class, least: usize) -> bool {
    (least..=run(text, class)).any(|end| is_boundary(text, end))
}

fn strip_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

fn after_scheme_word(text: &str) -> Option<&str> {
    SCHEME_WORDS
        .iter()
        .find_map(|word| text.strip_prefix(word))
        .filter(|rest| rest.starts_with(is_space))
        .map(|rest| rest.trim_start_matches(is_space))
}

/// Whether a value follows, up to white space or one of `ends`, that is not the redaction marker.
fn has_value(text: &str, ends: [char; 2]) -> bool {
    !matches!(
        text.split(|c| is_space(c) || ends.contains(&c)).next(),
        Some("" | REDACTED)
    )
}

/// The rules that start at the beginning of a word.
fn at_word(text: &str) -> Option<&'static str> {
    if DATABASES
        .iter()
        .any(|name| strip_ignoring_case(text, name).is_some_and(|rest| rest.starts_with("://")))
    {
        return Some("a database address");
    }
    let prefixed = TOKENS.iter().any(|(prefixes, class, least)| {
        prefixes
            .iter()
            .filter_map(|prefix| text.strip_prefix(prefix))
            .any(|rest| has_run(rest, *class, *least))
    });
    let access_key = ["AKIA", "ASIA"]
        .iter()
        .filter_map(|prefix| text.strip_prefix(prefix))
        .any(|rest| {
            run(rest, |byte| {
                byte.is_ascii_uppercase() || byte.is_ascii_digit()
            }) >= 16
                && is_boundary(rest, 16)
        });
    let after_segment = |rest: &'_ str| -> Option<usize> {
        Some(run(rest, WORD_OR_DASH))
            .filter(|&length| length >= 10 && rest[length..].starts_with('.'))
    };
    let signature = text
        .strip_prefix("eyJ")
        .and_then(|rest| (0..2).try_fold(rest, |rest, _| Some(&rest[after_segment(rest)? + 1..])));
    if prefixed || access_key || signature.is_some_and(|rest| has_run(rest, WORD_OR_DASH, 10)) {
        return Some("an API token");
    }
    if after_scheme_word(text).is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-._~+/=".contains(c))
    }) {
        return Some("Bearer, Basic, Digest or Token, then a word");
    }
    let value = strip_ignoring_case(text, "authorization")?
        .trim_start_matches(is_space)
        .strip_prefix(':')?
        .trim_start_matches(is_space);
    let after_scheme = SCHEME_WORDS
        .iter()
        .find_map(|word| strip_ignoring_case(value, word))
        .filter(|rest| rest.starts_with(is_space));
    let excused = after_scheme
        .map(|rest| rest.trim_start_matches(is_space))
        .is_some_and(|rest| rest.starts_with(REDACTED) && !has_value(rest, [',', ';']));
    (has_value(value, [',', ';']) && !excused).then_some("an Authorization header")
}

/// The start of the run of `class` that `text` ends with.
fn run_start(text: &str, class: impl Fn(u8) -> bool) -> usize {
    text.len() - text.bytes().rev().take_while(|&byte| class(byte)).count()
}

fn has_url_password(before: &str, after: &str) -> bool {
    let scheme = run_start(before, |byte| ALNUM(byte) || b"+.-".contains(&byte))..before.len();
    let end = after
        .find(|c| is_space(c) || "/?#@".contains(c))
        .filter(|&end| after[end..].starts_with('@'));
    scheme
        .into_iter()
        .any(|at| before.as_bytes()[at].is_ascii_alphabetic() && is_boundary(before, at))
        && end
            .and_then(|end| after[..end].split_once(':'))
            .is_some_and(|(user, password)| !user.is_empty() && !matches!(password, "" | REDACTED))
}

fn is_assignment(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches(is_space);
    let name =
        before[run_start(before, |byte| WORD_OR_DASH(byte) || byte == b'.')..].to_ascii_lowercase();
    let first = (0..name.len())
        .find(|&at| is_boundary(&name, at) && matches!(name.as_bytes()[at], b'a'..=b'z' | b'_'));
    let names_a_secret = first.is_some_and(|first| {
        ASSIGNED_WORDS
            .iter()
            .any(|word| name[first..] == **word || name[first + 1..].contains(word))
    });
    names_a_secret && has_value(after.trim_start_matches(is_space), [',', '&'])
}

/// Masks every string that the scan refuses, wherever it stands: also under an unknown member, or in a broken file.
pub fn hide_all(loader: &mut Loader) {
    let mark = |tree: &mut Node| {
        tree.walk_mut(&mut |_, node| {
            if node.as_str().and_then(scan).is_some() {
                node.secrecy = Secrecy::Secret;
            }
        });
    };
    mark(loader.settings_mut());
    for id in loader.report().layer_ids() {
        loader.rewrite(id, |_, tree| mark(tree));
        let Some(source) = &loader.report().layer(id).source.clone() else {
            continue;
        };
        let (text, mut start, mut escaped) = (source.text(), None, false);
        for (at, byte) in text.bytes().chain(*b"\n").enumerate() {
            match (byte, start) {
                (b'"', None) => start = Some(at + 1),
                (b'"' | b'\n', Some(from)) if !escaped || byte == b'\n' => {
                    let with_escapes = text
                        .get(from - 1..=at)
                        .filter(|quoted| quoted.contains('\\'));
                    let decoded =
                        with_escapes.and_then(|quoted| serde_json::from_str::<String>(quoted).ok());
                    if scan(decoded.as_deref().unwrap_or(&text[from..at])).is_some() {
                        loader
                            .secret_hints()
                            .places
                            .push(Place::new(source, Span::from(from..at)));
                    }
                    start = None;
                }
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_pass() {
        for text in [
            "max_tokens: 5",
            "Basic settings",
            "a-token=x",
            "AKIA0123456789ABCDEF",
            "x://u:p@h",
            "sk-abcdefg-h",
            "AUTHORIZATION : x",
        ] {
            assert!(scan(text).is_some(), "{text}");
        }
        for text in [
            "tokens: 5",
            "secret_key=x",
            "task-abcdefgh",
            "AKIA0123456789ABCDEFG",
            "x://u@h:1",
            "Authorization: Bearer [REDACTED]",
            "token=&",
        ] {
            assert_eq!(scan(text), None, "{text}");
        }
    }

    #[test]
    fn any_text_can_be_scanned() {
        let pieces = [
            "eyJ",
            "sk-",
            "Bearer",
            "token",
            "authorization",
            "://",
            ":",
            "=",
            "@",
            ".",
            " ",
            "\u{feff}",
            "夜",
            "aaaaaaaaaa",
            "-----BEGIN ",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..9))
                .filter_map(|_| random.choice(pieces))
                .collect();
            assert!(scan(&format!("{text} password=x")).is_some(), "{text}");
        }
    }
}
