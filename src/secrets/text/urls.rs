//! Finds the secrets inside URLs and connection strings. The host always stays visible.
//!
//! Parameters such as `?api_key=` are assignments, and a long random path is a token: other passes find those.

use std::ops::Range;

use super::reading::{is_quote, range_of, rest, skip, slice, text_before};
use crate::secrets::harmless::is_stand_in;
use crate::secrets::looks::is_opaque;
use crate::secrets::values::could_be_secret;
use crate::secrets::words::{has_digit, has_lowercase, has_word, is_among};

/// Whoever knows a URL with one of these words can usually use it, so its id is the credential.
#[rustfmt::skip]
const CAPABILITY_WORDS: &[&str] = &[
    "hook", "hooks", "webhook", "webhooks", "webhookb", "mcp", "sse", "ping", "trigger", "triggers", "push", "notify",
    "ntfy", "heartbeat", "ingest", "token", "key", "secret",
];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    // Splitting first ends each URL where the next begins, so one URL in another's query is found too.
    if text.contains("://") {
        for after_scheme in text.split("://").skip(1) {
            let is_url_byte = |byte: u8| !byte.is_ascii_whitespace() && !is_quote(byte);
            let url = &after_scheme[..skip(after_scheme, 0, is_url_byte)];
            for secret in secrets_in(url) {
                found.push(range_of(text, secret));
            }
        }
    }
    for (at, _) in text.match_indices('@') {
        if let Some(password) = password_without_scheme(text, at) {
            found.push(range_of(text, password));
        }
    }
}

/// The secrets in a URL that is given without its scheme.
fn secrets_in(url: &str) -> Vec<&str> {
    let mut secrets = Vec::new();
    let mut address = url;
    if let Some(at) = end_of_login(url) {
        address = &url[at + 1..];
        let login = &url[..at];
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        if is_password(password) && password != "x-oauth-basic" {
            secrets.push(password);
        }
        let is_token = user.len() >= 16 && password.is_empty() && could_be_secret(user);
        if is_token || is_opaque(user) && !is_stand_in(user) {
            secrets.push(user);
        }
    }
    let address = address.split(['?', '#', ')']).next().unwrap_or(address);
    let is_source_code = ["github.com/", "gitlab.com/", "raw.githubusercontent.com/"]
        .iter()
        .any(|site| address.starts_with(site));
    if is_source_code || address.contains("oauth") || !has_word(address, CAPABILITY_WORDS) {
        return secrets;
    }
    // The ids of some webhooks are short.
    let is_webhook = address.starts_with("hook");
    let is_secret = |segment: &&str| {
        let is_short_id =
            is_webhook && segment.len() >= 6 && has_digit(segment) && has_lowercase(segment);
        is_short_id || is_opaque(segment)
    };

    let segments = address.split(['/', '@']).skip(1);
    let segments = segments.map(|segment| segment.trim_end_matches(['.', ',', ';']));
    secrets.extend(segments.filter(is_secret));
    secrets
}

/// Where the `@` after `user:password` is. People leave `/`, `#` and `@` in passwords unescaped.
fn end_of_login(url: &str) -> Option<usize> {
    let authority = url.split('/').next().unwrap_or(url);
    let host_part = authority.split('?').next().unwrap_or(authority);
    if host_part.contains('@') {
        return authority.rfind('@');
    }
    let (user, after_colon) = host_part.split_once(':')?;
    let port = after_colon.trim_end_matches([')', ',', '.']);
    let is_port =
        port.len() >= 2 && port.parse::<u16>().is_ok() || port.starts_with(['$', '{', '<', '*']);
    if is_port || user.starts_with('[') {
        return None;
    }
    url.find('@')
}

/// Whether the text in a password's place is one, and not what a manual puts there.
pub fn is_password(text: &str) -> bool {
    !is_stand_in(text) && !is_among(text, &["password", "pass", "passwd", "pwd", "pw", "token"])
}

/// The password in `user:password@tcp(host)` or `user:password@host`, given the place of the `@`.
fn password_without_scheme(text: &str, at: usize) -> Option<&str> {
    const LONGEST_LOGIN: usize = 96;
    let before = text_before(text, at, LONGEST_LOGIN);
    let login = before
        .rsplit(|c: char| c.is_whitespace() || "\"'`=(".contains(c))
        .next()?;
    let (user, password) = login.split_once(':')?;
    if password.starts_with("//") || login.contains("://") || !is_password(password) {
        return None;
    }
    let after = rest(text, at + 1);
    if after.starts_with("tcp(") || after.starts_with("unix(") {
        return Some(password);
    }
    // `npm:name@1.2` and `image:tag@sha256:...` have the same shape.
    let host = slice(
        after,
        &(0..skip(after, 0, |byte| byte.is_ascii_alphanumeric())),
    );
    let is_host = !host.is_empty() && !is_among(host, &["sha256", "latest"]);
    let is_other_scheme = is_among(user, &["mailto", "npm", "jsr", "github", "pkg", "sip"]);
    (is_host && !is_other_scheme && !password.contains('/') && could_be_secret(password))
        .then_some(password)
}
