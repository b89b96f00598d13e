//! The texts that Takosumi takes for a credential. Its rules refuse some ordinary prose too, such
//! as "Basic settings" and "Password: at least 8".
//!
//! Takosumi has these rules as regular expressions. They are written out here because compiling
//! them would take longer than the rest of a run. Each one takes time in proportion to the text.

use crate::targets::javascript::{
    is_boundary, is_space, is_word, last_run, split_run, strip_prefix_any_case, trim_end,
    trim_start,
};

/// A value that is exactly this is excused.
const REDACTED: &str = "[REDACTED]";
const AUTH_SCHEMES: [&str; 4] = ["Bearer", "Basic", "Digest", "Token"];
const DATABASE_SCHEMES: [&str; 8] = [
    "postgres",
    "postgresql",
    "mysql",
    "mariadb",
    "redis",
    "mongo",
    "mongodb",
    "libsql",
];
const SECRET_NAMES: [&str; 23] = [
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

/// A vendor's tokens: a prefix, then a run of certain characters.
struct TokenShape {
    prefixes: &'static [&'static str],
    allows: fn(char) -> bool,
    min_length: usize,
}

const TOKEN_SHAPES: [TokenShape; 6] = [
    TokenShape {
        prefixes: &["sk-"],
        allows: is_word_or_hyphen,
        min_length: 8,
    },
    TokenShape {
        prefixes: &["sk_live_", "sk_test_", "rk_live_", "rk_test_"],
        allows: |c| c.is_ascii_alphanumeric(),
        min_length: 8,
    },
    TokenShape {
        prefixes: &["github_pat_"],
        allows: is_word,
        min_length: 20,
    },
    TokenShape {
        prefixes: &["gho_", "ghp_", "ghr_", "ghs_", "ghu_"],
        allows: is_word,
        min_length: 8,
    },
    TokenShape {
        prefixes: &["AIza"],
        allows: is_word_or_hyphen,
        min_length: 20,
    },
    TokenShape {
        prefixes: &["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-"],
        allows: |c| c.is_ascii_alphanumeric() || c == '-',
        min_length: 10,
    },
];

/// What a refused text looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Likeness {
    #[strum(to_string = "a private key")]
    PrivateKey,
    #[strum(to_string = "a database address")]
    DatabaseAddress,
    #[strum(to_string = "an API token")]
    Token,
    #[strum(to_string = "Bearer, Basic, Digest or Token, then a word")]
    AuthScheme,
    #[strum(to_string = "an Authorization header")]
    AuthorizationHeader,
    #[strum(to_string = "a URL with a password")]
    UrlPassword,
    #[strum(to_string = "a secret's name, then = or :, then a value")]
    Assignment,
}

/// What `text` looks like, if Takosumi takes it for a credential.
pub fn likeness(text: &str) -> Option<Likeness> {
    // Most strings are plain names. The only credentials made of just letters and digits start
    // with AKIA, ASIA or AIza.
    if !text.starts_with('A') && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    if has_private_key(text) {
        return Some(Likeness::PrivateKey);
    }
    if has_web_token(text) {
        return Some(Likeness::Token);
    }
    for start in word_starts(text) {
        if let Some(likeness) = likeness_at_word(&text[start..]) {
            return Some(likeness);
        }
    }
    for (at, separator) in text.match_indices("://") {
        if is_url_with_password(&text[..at], &text[at + separator.len()..]) {
            return Some(Likeness::UrlPassword);
        }
    }
    for (at, _) in text.match_indices(['=', ':']) {
        if ends_with_secret_name(&text[..at]) && has_value(&text[at + 1..], [',', '&']) {
            return Some(Likeness::Assignment);
        }
    }
    None
}

/// The rules that must match from the start of a word.
fn likeness_at_word(text: &str) -> Option<Likeness> {
    if starts_with_database_address(text) {
        Some(Likeness::DatabaseAddress)
    } else if starts_with_vendor_token(text) || starts_with_access_key(text) {
        Some(Likeness::Token)
    } else if starts_with_auth_scheme(text) {
        Some(Likeness::AuthScheme)
    } else if starts_with_authorization_header(text) {
        Some(Likeness::AuthorizationHeader)
    } else {
        None
    }
}

fn is_word_or_hyphen(c: char) -> bool {
    is_word(c) || c == '-'
}

/// The offset of the first character of each word.
fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let word_characters = text.match_indices(is_word).map(|(offset, _)| offset);
    word_characters.filter(|&offset| is_boundary(text, offset))
}

/// Whether `text` starts with at least `min_length` allowed characters that end at a word's edge.
fn starts_with_run(text: &str, allows: fn(char) -> bool, min_length: usize) -> bool {
    let (run, _) = split_run(text, allows);
    (min_length..=run.len()).any(|end| is_boundary(text, end))
}

/// Whether a value follows that is not [`REDACTED`]. It ends at white space or at one of `ends`.
fn has_value(text: &str, ends: [char; 2]) -> bool {
    let (value, _) = split_run(trim_start(text), |c| !is_space(c) && !ends.contains(&c));
    !value.is_empty() && value != REDACTED
}

/// The opening line of a PEM file.
fn has_private_key(text: &str) -> bool {
    let opening = "-----BEGIN ";
    text.match_indices(opening).any(|(at, _)| {
        let after = &text[at + opening.len()..];
        let (label, rest) = split_run(after, |c| c.is_ascii_uppercase() || c == ' ');
        label.ends_with("PRIVATE KEY") && rest.starts_with("-----")
    })
}

/// A JSON web token: `eyJ`, then three runs with dots between them.
fn has_web_token(text: &str) -> bool {
    const MIN_RUN: usize = 10;
    if !text.contains("eyJ") {
        return false;
    }
    let parts: Vec<_> = text.split('.').collect();
    parts.windows(3).any(|three| {
        let header = last_run(three[0], is_word_or_hyphen);
        let has_header = word_starts(header).any(|start| {
            let rest = header[start..].strip_prefix("eyJ");
            rest.is_some_and(|rest| rest.len() >= MIN_RUN)
        });
        let has_payload = three[1].len() >= MIN_RUN && three[1].chars().all(is_word_or_hyphen);
        has_header && has_payload && starts_with_run(three[2], is_word_or_hyphen, MIN_RUN)
    })
}

fn starts_with_database_address(text: &str) -> bool {
    DATABASE_SCHEMES.iter().any(|scheme| {
        strip_prefix_any_case(text, scheme).is_some_and(|rest| rest.starts_with("://"))
    })
}

fn starts_with_vendor_token(text: &str) -> bool {
    for shape in &TOKEN_SHAPES {
        for prefix in shape.prefixes {
            if let Some(rest) = text.strip_prefix(prefix) {
                return starts_with_run(rest, shape.allows, shape.min_length);
            }
        }
    }
    false
}

/// An AWS access key: a word of `AKIA` or `ASIA` and exactly 16 capitals or digits.
fn starts_with_access_key(text: &str) -> bool {
    let (word, _) = split_run(text, is_word);
    let is_allowed = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit();
    let has_prefix = word.starts_with("AKIA") || word.starts_with("ASIA");
    has_prefix && word.len() == 20 && word.chars().all(is_allowed)
}

/// `Bearer abc`, and so also `Basic settings`.
fn starts_with_auth_scheme(text: &str) -> bool {
    let after_scheme = AUTH_SCHEMES
        .iter()
        .find_map(|scheme| text.strip_prefix(scheme));
    let Some(rest) = after_scheme else {
        return false;
    };
    let is_token_character = |c: char| c.is_ascii_alphanumeric() || "-._~+/=".contains(c);
    rest.starts_with(is_space) && trim_start(rest).starts_with(is_token_character)
}

fn starts_with_authorization_header(text: &str) -> bool {
    let ends = [',', ';'];
    let Some(after_name) = strip_prefix_any_case(text, "authorization") else {
        return false;
    };
    let Some(value) = trim_start(after_name).strip_prefix(':') else {
        return false;
    };
    // The scheme in `Authorization: Bearer [REDACTED]` is not the value.
    for scheme in AUTH_SCHEMES {
        if let Some(rest) = strip_prefix_any_case(trim_start(value), scheme)
            && trim_start(rest).starts_with(REDACTED)
        {
            return has_value(rest, ends);
        }
    }
    has_value(value, ends)
}

/// `before` and `after` are the two sides of a `://`.
fn is_url_with_password(before: &str, after: &str) -> bool {
    let scheme = last_run(before, |c| c.is_ascii_alphanumeric() || "+.-".contains(c));
    let has_scheme = (before.len() - scheme.len()..before.len())
        .any(|start| before.as_bytes()[start].is_ascii_alphabetic() && is_boundary(before, start));
    let (user_info, rest) = split_run(after, |c| !is_space(c) && !"/?#@".contains(c));
    let Some((user, password)) = user_info.split_once(':') else {
        return false;
    };
    let has_password = !password.is_empty() && password != REDACTED;
    has_scheme && rest.starts_with('@') && !user.is_empty() && has_password
}

/// Whether `text` ends with a name that is one of [`SECRET_NAMES`], or holds one after its first
/// character. So `max_tokens` counts, while `tokens` and `secret_key` do not.
fn ends_with_secret_name(text: &str) -> bool {
    let run = last_run(trim_end(text), |c| is_word_or_hyphen(c) || c == '.');
    let run = run.to_ascii_lowercase();
    let mut starts = word_starts(&run).map(|start| &run[start..]);
    let Some(name) = starts.find(|name| !name.starts_with(|c: char| c.is_ascii_digit())) else {
        return false;
    };
    let is_named = |secret: &&str| name == *secret || name[1..].contains(secret);
    SECRET_NAMES.iter().any(is_named)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_refuses_its_kind() {
        for (text, expected) in [
            ("-----BEGIN RSA PRIVATE KEY-----", Likeness::PrivateKey),
            ("see Redis://host", Likeness::DatabaseAddress),
            ("AKIA0123456789ABCDEF", Likeness::Token),
            ("sk-abcdefg-h", Likeness::Token),
            ("a-eyJ0123456789.0123456789.0123456789", Likeness::Token),
            ("Basic settings", Likeness::AuthScheme),
            ("AUTHORIZATION : x", Likeness::AuthorizationHeader),
            ("x://u:p@h", Likeness::UrlPassword),
            ("max_tokens: 5", Likeness::Assignment),
            ("a-token=x", Likeness::Assignment),
        ] {
            assert_eq!(likeness(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn near_misses_pass() {
        for text in [
            "tokens: 5",
            "secret_key=x",
            "task-abcdefgh",
            "AKIA0123456789ABCDEFG",
            "aeyJ0123456789.0123456789.0123456789",
            "x://u@h:1",
            "Authorization: Bearer [REDACTED]",
            "token=&",
        ] {
            assert_eq!(likeness(text), None, "{text}");
        }
    }

    #[test]
    fn no_text_hides_a_password_that_follows_it() {
        let pieces = "eyJ|sk-|Bearer|token|authorization|://|:|=|@|.| |\u{feff}|夜|aaaaaaaaaa|\
                      -----BEGIN ";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5_000 {
            let mut text = String::new();
            for _ in 0..random.usize(..9) {
                text.push_str(pieces[random.usize(..pieces.len())]);
            }
            assert!(likeness(&format!("{text} password=x")).is_some(), "{text}");
        }
    }
}
