//! What the name of a setting, variable, header or flag says about its value.

use super::words::{ends_with_any, has_lowercase, has_word, is_among, words_from_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// `DB_PASSWORD`. People choose these, so even an ordinary word may be one.
    Password,
    /// `apiKey`, `GITHUB_TOKEN`. Machines make these.
    Token,
    /// `STRIPE_KEY`, `auth`. Often a secret and often not, so the value's look decides.
    Hint,
    /// `AWS_REGION`, `tokenFile`, `cache_key`. The name says that the value is something else.
    Harmless,
    Unknown,
}

impl Meaning {
    pub fn promises_secret(self) -> bool {
        matches!(self, Self::Password | Self::Token)
    }

    pub fn suggests_secret(self) -> bool {
        self.promises_secret() || self == Self::Hint
    }
}

#[rustfmt::skip]
const SHORT_PASSWORD_WORDS: &[&str] = &[
    "pass", "pw", "pwd", "psk", "pword", "dbpass", "sshpass", "storepass", "keypass", "requirepass",
    "mnemonic",
];

/// These count at the end of a longer word too, since `PGPASSWORD` has no break in it.
const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "passcode", "passwort"];

#[rustfmt::skip]
const TOKEN_ENDINGS: &[&str] = &[
    "token", "secret", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "accountkey",
];

const TOKEN_WORDS: &[&str] = &[
    "authorization",
    "bearer",
    "cookie",
    "credential",
    "pat",
    "jwt",
];

#[rustfmt::skip]
const HINT_WORDS: &[&str] = &[
    "key", "keys", "auth", "authentication", "oauth", "credentials", "creds", "secrets", "apikeys", "passwords", "private",
    "dsn", "webhook", "session", "sessionid", "salt", "pepper", "hmac",
];

/// Words before `key` that make it a credential.
#[rustfmt::skip]
const SECRET_KINDS_OF_KEY: &[&str] = &[
    "api", "access", "secret", "private", "license", "licence", "encryption", "signing", "master", "auth", "app",
    "application", "client", "consumer", "service", "admin", "subscription", "account", "shared", "deploy", "write",
];

/// Words before `key`, `token` or `pass` that make it no credential.
#[rustfmt::skip]
const HARMLESS_KINDS: &[&str] = &[
    "public", "pub", "publishable", "cache", "primary", "foreign", "sort", "partition", "idempotency",
    "hot", "object", "row", "design", "page", "max", "eos", "bos", "pad", "stop", "cancellation",
    "first", "second", "single", "render", "per",
];

/// A name that starts so is a switch: `--no-password`, `useToken`.
#[rustfmt::skip]
const SWITCH_WORDS: &[&str] = &[
    "no", "skip", "use", "ask", "with", "has", "is", "show", "hide", "enable", "disable", "require", "requires", "prompt",
];

/// Words that can follow a name without changing what it holds: `DB_PASSWORD_PROD`.
#[rustfmt::skip]
const VARIANT_WORDS: &[&str] = &[
    "prod", "production", "dev", "staging", "test", "local", "old", "new", "value", "base", "raw", "plain", "b",
];

/// A name that ends so holds a hash or the id of something, which looks random and is public.
#[rustfmt::skip]
const IDENTIFIER_WORDS: &[&str] = &[
    "id", "ids", "uuid", "guid", "ulid", "cuid", "arn", "sha", "md", "hash", "checksum", "digest", "integrity",
    "fingerprint", "thumbprint", "etag", "gist", "commit", "commits", "rev", "revision", "ref", "tenant", "trace",
    "traceparent",
];

/// A name that ends so says what its value is, or where or how a secret is kept.
#[rustfmt::skip]
const HARMLESS_ENDINGS: &[&str] = &[
    "agent", "algorithm", "arch", "args", "branch", "bucket", "budget", "channel", "cluster", "cmd", "command", "config",
    "context", "count", "database", "dataset", "debug", "deployment", "dir", "directory", "domain", "editor", "email",
    "enabled", "encoding", "endpoint", "env", "environment", "export", "file", "flags", "folder", "format", "helper",
    "hint", "home", "host", "hostname", "image", "index", "instructions", "interval", "label", "lang", "language",
    "length", "level", "limit", "locale", "location", "log", "method", "mode", "model", "ms", "name", "namespace",
    "options", "opts", "org", "organization", "owner", "path", "platform", "policy", "port", "prefix", "profile",
    "project", "protocol", "provider", "proxy", "python", "refresh", "region", "repo", "repository", "role", "root",
    "schema", "scope", "scopes", "shell", "size", "sock", "source", "stdin", "store", "tag", "target", "team", "term",
    "theme", "timeout", "timezone", "title", "toolchain", "ttl", "type", "tz", "uri", "url", "user", "username", "var",
    "vars", "version", "workspace", "zone", "cc", "cxx",
];

/// What `name` says about its value. The last word counts most: `tokenFile` is a file, and `fileToken` a token.
pub fn meaning(name: &str) -> Meaning {
    match secret_meaning(name) {
        Some(meaning) => meaning,
        None if ends_harmlessly(name) => Meaning::Harmless,
        None if words_from_end(name).any(is_secret_word) => Meaning::Hint,
        None => Meaning::Unknown,
    }
}

/// The meaning of a name whose last word speaks of a secret.
fn secret_meaning(name: &str) -> Option<Meaning> {
    let mut words = words_from_end(name).skip_while(|word| is_among(word, VARIANT_WORDS));
    let last = words.next()?;
    let meaning = meaning_of_word(last)?;
    let before = words.next().unwrap_or_default();
    let first = words.last().unwrap_or(before);

    let has_other_senses = is_among(last, &["key", "keys", "token", "pass"]);
    let is_other_sense = has_other_senses && is_among(before, HARMLESS_KINDS);
    let is_key = last.eq_ignore_ascii_case("key");
    let is_label = is_key && is_among(before, &["project", "issue", "space", "env"]);
    if is_other_sense || is_label || is_among(first, SWITCH_WORDS) {
        return Some(Meaning::Harmless);
    }
    let is_login_variable = is_among(last, &["auth", "credentials", "creds"]) && is_variable(name);
    if is_login_variable || is_key && is_among(before, SECRET_KINDS_OF_KEY) {
        return Some(Meaning::Token);
    }
    Some(meaning)
}

fn meaning_of_word(word: &str) -> Option<Meaning> {
    if word == "PIN"
        || is_among(word, SHORT_PASSWORD_WORDS)
        || ends_with_any(word, PASSWORD_ENDINGS)
    {
        Some(Meaning::Password)
    } else if is_among(word, TOKEN_WORDS) || ends_with_any(word, TOKEN_ENDINGS) {
        Some(Meaning::Token)
    } else if is_among(word, HINT_WORDS) {
        Some(Meaning::Hint)
    } else {
        None
    }
}

/// Whether one word, such as `token` or `key`, speaks of a secret.
pub fn is_secret_word(word: &str) -> bool {
    meaning_of_word(word).is_some()
}

fn ends_harmlessly(name: &str) -> bool {
    let last = words_from_end(name).next().unwrap_or_default();
    is_among(last, HARMLESS_ENDINGS) || is_identifier(name) || name.ends_with("_DB")
}

/// Whether `name` announces a hash or an id: `commit`, `sha256`, `tenantId`.
pub fn is_identifier(name: &str) -> bool {
    let mut words = words_from_end(name);
    let last = words.next().unwrap_or_default();
    let before = words.next().unwrap_or_default();
    // Vault's `secret_id`, Telegram's `api_hash` and a browser's `SESSION_ID` are credentials.
    let is_credential = is_among(before, &["secret", "api", "password"]) || before == "SESSION";
    is_among(last, IDENTIFIER_WORDS) && !is_credential
}

/// Whether `name` is written as variables are: `AWS_REGION`.
pub fn is_variable(name: &str) -> bool {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && name.bytes().all(is_name_byte)
        && !has_lowercase(name)
}

/// Whether `name` holds a command that prints a credential, as `apiKeyHelper` does.
pub fn is_helper(name: &str) -> bool {
    ends_with_any(name, &["helper", "command", "cmd", "export"])
        && (words_from_end(name).any(is_secret_word) || has_word(name, &["headers"]))
}

/// Whether a table of this name holds variables or headers, whose names are the user's own.
pub fn is_table_of_variables(name: &str) -> bool {
    is_among(name, &["set", "query_params"])
        || ends_with_any(name, &["env", "environment", "headers", "variables"])
}

/// Whether a table of this name holds secrets under plain names.
pub fn is_table_of_secrets(name: &str) -> bool {
    let names = [
        "credentials",
        "secrets",
        "tokens",
        "apiKeys",
        "api_keys",
        "passwords",
    ];
    is_among(name, &names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        let expected = [
            (
                Meaning::Password,
                "PGPASSWORD DB_PW --pass DB_PASSWORD_PROD",
            ),
            (
                Meaning::Token,
                "apiKey APIKey API_KEY_2 x-api-key Authorization _authToken",
            ),
            (Meaning::Token, "PROJECT_TOKEN SECRET_KEY_BASE"),
            (
                Meaning::Hint,
                "key STRIPE_KEY TOKEN_GITHUB SENTRY_DSN VAULT_SECRET_ID",
            ),
            (
                Meaning::Harmless,
                "tokenLimit apiKeyHelper bearer_token_env_var env_key",
            ),
            (
                Meaning::Harmless,
                "--no-password --password-stdin cache_key AWS_REGION",
            ),
            (Meaning::Unknown, "maxTokens author keymap 夜 NOTION"),
        ];
        for (wanted, names) in expected {
            for name in names.split(' ') {
                assert_eq!(meaning(name), wanted, "{name}");
            }
        }
    }
}
