//! The keys that Takosumi refuses inside free JSON, whatever their value.

use std::fmt;

use crate::targets::javascript;

/// A key is refused if it contains one of these, so `maxTokens` is refused too.
const SECRET_WORDS: [&str; 16] = [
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

/// A key is refused if it is one of these, alone or followed by `id` or `ref`.
const OWNED_BY_HOST: [&str; 12] = [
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

pub enum KeyRefusal {
    Contains(&'static str),
    OwnedByHost,
    HasAuthPart,
}

/// The reason in words, to follow "because".
impl fmt::Display for KeyRefusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Contains(word) => write!(out, "it contains \"{word}\""),
            Self::OwnedByHost => out.write_str("it names something that the host owns"),
            Self::HasAuthPart => out.write_str("it has the part \"auth\""),
        }
    }
}

pub fn refusal_of_key(key: &str) -> Option<KeyRefusal> {
    // `api_key`, `api-key` and `apiKey` are all compared as `apikey`.
    let mut folded = key.to_lowercase();
    folded.retain(|c| c != '_' && c != '-' && !javascript::is_space(c));

    if let Some(word) = SECRET_WORDS.into_iter().find(|word| folded.contains(word)) {
        return Some(KeyRefusal::Contains(word));
    }
    let is_named_after = |word| matches!(folded.strip_prefix(word), Some("" | "id" | "ref"));
    if OWNED_BY_HOST.into_iter().any(is_named_after) {
        return Some(KeyRefusal::OwnedByHost);
    }
    // This rule looks at the key as written: `auth_mode` is refused, and `authMode` is not.
    let mut parts = key.split(['_', '-']);
    if parts.any(|part| part.eq_ignore_ascii_case("auth")) {
        return Some(KeyRefusal::HasAuthPart);
    }
    None
}
