//! Which names promise a secret.

const SECRET_WORDS: &[&str] = &[
    "apikey",
    "auth",
    "authorization",
    "bearer",
    "cookie",
    "credential",
    "credentials",
    "dsn",
    "key",
    "oauth",
    "pass",
    "passphrase",
    "passwd",
    "password",
    "pat",
    "private",
    "pwd",
    "secret",
    "secrets",
    "token",
];

/// A name that ends so says where or how a secret is kept, not what it is.
const HARMLESS_ENDINGS: &[&str] = &[
    "budget", "command", "count", "dir", "enabled", "endpoint", "env", "export", "file", "helper",
    "hint", "limit", "method", "mode", "ms", "name", "path", "port", "refresh", "scopes", "source",
    "store", "timeout", "type", "uri", "url", "var", "vars",
];

/// The words of `apiKey`, `API_KEY`, `api-key` and `APIKey` alike.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphabetic())
        .flat_map(|mut run| {
            std::iter::from_fn(move || {
                let letters = run.as_bytes();
                let starts_word = |&at: &usize| {
                    letters[at].is_ascii_uppercase()
                        && (letters[at - 1].is_ascii_lowercase()
                            || letters.get(at + 1).is_some_and(u8::is_ascii_lowercase))
                };
                let word;
                (word, run) = run.split_at(
                    (1..letters.len())
                        .find(starts_word)
                        .unwrap_or(letters.len()),
                );
                (!word.is_empty()).then_some(word)
            })
        })
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_secret_word(word: &str) -> bool {
    // PGPASSWORD and authtoken have no break between their words.
    let ends_with = |end: &str| {
        word.len() > end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end)
    };
    is_among(word, SECRET_WORDS)
        || ["password", "secret", "token", "apikey", "accesskey"]
            .into_iter()
            .any(ends_with)
}

/// A lone lower-case `key` is usually an identifier, so there the value's looks decide.
pub fn is_secret(name: &str) -> bool {
    name != "key"
        && words(name).any(is_secret_word)
        && !words(name)
            .last()
            .is_some_and(|last| is_among(last, HARMLESS_ENDINGS))
}

/// Whether the next argument after this one is a secret.
pub fn is_secret_flag(argument: &str) -> bool {
    argument.starts_with('-') && !argument.contains(['=', ' ']) && is_secret(argument)
}

/// Whether every value in a table of this name is masked.
pub fn is_secret_table(name: &str) -> bool {
    is_among(
        name,
        &[
            "env",
            "headers",
            "http_headers",
            "httpHeaders",
            "query_params",
            "set",
        ],
    )
}

/// Whether a table of this name is likely to hold secrets under plain names.
pub fn is_suspect_table(name: &str) -> bool {
    is_among(
        name,
        &[
            "credentials",
            "secrets",
            "tokens",
            "apiKeys",
            "api_keys",
            "passwords",
        ],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        for name in [
            "apiKey",
            "APIKey",
            "API_KEY_2",
            "x-api-key",
            "PGPASSWORD",
            "Authorization",
            "TOKEN_GITHUB",
            "KEY",
        ] {
            assert!(is_secret(name), "{name}");
        }
        for name in [
            "key",
            "maxTokens",
            "tokenLimit",
            "apiKeyHelper",
            "bearer_token_env_var",
            "author",
            "keymap",
            "夜",
        ] {
            assert!(!is_secret(name), "{name}");
        }
    }
}
