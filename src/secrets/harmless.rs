//! Kinds of value that give nothing away, even under the name of a secret.

use super::looks::{is_opaque, is_scrambled, is_wordy};
use super::names;
use super::words::{has_both_cases, has_digit, has_word, is_among, runs, words_from_end};
use crate::model::MASK;

/// Words that come before the credential in an `Authorization` header.
const SCHEMES: &[&str] = &[
    "bearer", "basic", "token", "bot", "apikey", "api-key", "key",
];

/// `Bearer abc` without `Bearer`.
pub fn without_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((scheme, rest)) if is_among(scheme, SCHEMES) => rest.trim_start(),
        _ => value,
    }
}

pub fn is_switch(value: &str) -> bool {
    #[rustfmt::skip]
    const SWITCHES: &[&str] = &[
        "0", "1", "true", "false", "yes", "no", "on", "off", "null", "none", "nil", "undefined", "auto", "enabled", "disabled",
    ];
    is_among(value, SWITCHES)
}

/// Whether `value` only stands for a secret: `$TOKEN`, `<your key>`, `sk-...`, `YOUR_API_KEY`, or nothing at all.
pub fn is_stand_in(value: &str) -> bool {
    let value = without_scheme(value.trim());
    let has_no_content = !value.contains(char::is_alphanumeric);
    has_no_content || is_reference(value) || is_blanked_out(value) || asks_to_be_replaced(value)
}

/// Whether `value` is a variable or a template that a program will fill in.
pub fn is_reference(value: &str) -> bool {
    if let Some(inside) = value.strip_prefix("${") {
        // The fallback in `${NAME:-fallback}` is a value like any other.
        let (inside, rest) = inside.split_once('}').unwrap_or((inside, ""));
        let fallback = inside.split_once(":-").map_or("", |(_, fallback)| fallback);
        return !fallback.contains(char::is_alphanumeric) && !is_opaque(rest);
    }
    if let Some(name) = value.strip_prefix('$') {
        let is_lowercase_name = name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
        return name.starts_with('(')
            || name.starts_with("env:")
            || names::is_variable(name)
            || is_lowercase_name;
    }
    let enclosed = [("<", ">"), ("{", "}"), ("%", "%"), ("[", "]")]
        .iter()
        .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    let opens = ["{{", "op://", "env:", "os.environ/", "vault:", "keychain:"]
        .iter()
        .any(|start| value.starts_with(start));
    opens || enclosed && !runs(value).any(is_scrambled) && !is_opaque(value)
}

/// Whether the telling part has been left out, as in `ghp_xxxxxxxx` and `sk-ant-...`.
fn is_blanked_out(value: &str) -> bool {
    let has_gap = ["...", "…", "***", "xxx", "XXX", MASK]
        .iter()
        .any(|gap| value.contains(gap));
    let is_filler = |run: &str| run.bytes().all(|byte| matches!(byte, b'x' | b'X'));
    has_gap && runs(value).all(|run| run.len() <= 8 || is_filler(run) || is_wordy(run))
}

fn asks_to_be_replaced(value: &str) -> bool {
    let words = [
        "your",
        "here",
        "placeholder",
        "redacted",
        "todo",
        "replace",
        "change",
    ];
    !has_digit(value) && has_word(value, &words) && !is_opaque(value)
}

/// Whether `value` is the name of a variable, such as `OPENAI_API_KEY`.
pub fn is_variable_name(value: &str) -> bool {
    names::is_variable(value) && value.contains('_') && !is_opaque(value)
}

pub fn is_path(value: &str) -> bool {
    let starts = ["~/", "./", "../", "$HOME/", "${HOME}/"];
    if starts.iter().any(|start| value.starts_with(start)) {
        return true;
    }
    if value.get(1..3) == Some(":\\") {
        return true;
    }
    // Base64 can start with a slash too, but not with a word after it.
    match value.strip_prefix('/') {
        Some(rest) => {
            let first = rest.split('/').next().unwrap_or(rest);
            first.len() >= 3 && is_wordy(first) && !rest.contains(['+', '='])
        }
        None => is_file_name(value),
    }
}

fn is_file_name(value: &str) -> bool {
    #[rustfmt::skip]
    const EXTENSIONS: &[&str] = &[
        "json", "pem", "key", "p8", "p12", "crt", "txt", "env", "yml", "yaml", "toml", "md", "sh", "py", "js", "ts", "rs",
    ];
    let extension = value.rsplit_once('.').map_or("", |(_, end)| end);
    is_among(extension, EXTENSIONS) && !is_opaque(value)
}

/// Whether `value` is a URL. What is secret inside one is found by [`super::text`], so that the host stays visible.
pub fn is_url(value: &str) -> bool {
    let is_scheme_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"+.-:".contains(&byte);
    value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.bytes().all(is_scheme_byte))
}

/// Whether `value` is an email address, a host, or a package with its scope or version.
pub fn is_address(value: &str) -> bool {
    let is_address_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"@/.-_+:^~".contains(&byte);
    if !value.bytes().all(is_address_byte) || is_opaque(value) {
        return false;
    }
    let is_domain = |text: &str| {
        let host = text.split([':', '/']).next().unwrap_or(text);
        let ending = host.rsplit_once('.').map_or("", |(_, ending)| ending);
        ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let is_version = |text: &str| {
        let number = text.trim_start_matches(['v', '^', '~']);
        let is_dotted = number.starts_with(|c: char| c.is_ascii_digit()) && number.contains('.');
        is_dotted || is_among(text, &["latest", "next", "beta", "main"])
    };
    match value.rsplit_once('@') {
        Some(("", scoped)) => scoped.contains('/'),
        Some((_, after)) => is_domain(after) || is_version(after),
        None => is_domain(value),
    }
}

/// Whether `value` is a term of the trade that has digits in it: `HS256`, `32-byte`, `Qwen2.5-Coder`, `en_US.UTF-8`.
pub fn is_technical_term(value: &str) -> bool {
    #[rustfmt::skip]
    const STEMS: &[&str] = &[
        "sha", "md", "base", "argon", "id", "oauth", "auth", "ed", "hs", "rs", "es", "ps", "aes", "gcm", "cbc", "rsa", "utf",
        "pbkdf", "pkcs", "ecdsa", "hmac", "secp", "blake", "chacha", "poly", "tls", "http", "ipv", "erc", "rfc", "iso",
        "int", "uint", "float", "bit", "bits", "byte", "bytes", "char", "chars", "characters", "digit", "hex", "varchar",
        "ms", "min", "mins", "minutes", "hour", "hours", "day", "days", "kb", "mb", "gb", "px", "rem", "fa", "rc", "beta",
        "alpha", "python", "node", "sqlite", "win", "arm", "amd", "color", "xterm", "string", "array",
    ];
    #[rustfmt::skip]
    const MODEL_FAMILIES: &[&str] = &[
        "claude", "sonnet", "opus", "haiku", "gpt", "gemini", "gemma", "llama", "qwen", "mistral", "mixtral", "deep",
        "deepseek", "kimi", "glm", "grok", "instruct", "embedding", "utf",
    ];
    if is_opaque(value) || value.contains(['!', '#', '$', '%', '&', '*']) {
        return false;
    }
    let is_stem = |word: &str| word.len() == 1 || is_among(word, STEMS);
    let mut letter_runs = value.split(|c: char| !c.is_ascii_alphabetic());
    let is_all_stems = letter_runs.all(|run| run.is_empty() || is_stem(run));
    let is_jumble = has_both_cases(value) && runs(value).any(is_scrambled);
    is_all_stems && !is_jumble || has_word(value, MODEL_FAMILIES) || value == "1Password"
}

/// Whether `value` is an expression in a program: `getToken()`, `user.id`, `Option<String>`, `&self.key`.
pub fn is_code(value: &str) -> bool {
    let expression = value.trim_start_matches(['&', '*', '(', '[', '!', ':', '@', '.', '$']);
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let name_length = expression.find(|c| !is_name(c)).unwrap_or(expression.len());
    let (name, rest) = expression.split_at(name_length);
    if name.starts_with(|c: char| c.is_ascii_digit()) || is_scrambled(name) {
        return false;
    }
    let is_word = name.len() >= 3 && is_wordy(name);
    if rest.starts_with(['(', '[', '<', ';']) || rest.starts_with("!(") || rest.starts_with("![") {
        return is_word || rest.len() <= 2 || !has_digit(value);
    }
    if rest.starts_with("::") {
        return is_word;
    }
    let member = ["->", "?.", "."]
        .iter()
        .find_map(|access| rest.strip_prefix(access));
    let Some(member) = member else {
        return false;
    };
    let member_name = member.split(|c| !is_name(c)).next().unwrap_or(member);
    let reads_as_name = words_from_end(member_name).count() > 0 && !has_digit(member_name)
        || member_name.contains('_');
    reads_as_name && !is_opaque(value)
}
