//! Beginnings that say what a token is.
//!
//! Most tokens need no entry here, because they look random. An entry is for those that are short or hexadecimal, and
//! it makes a find certain enough to warn about.

use crate::secrets::harmless::is_stand_in;
use crate::secrets::looks::{is_opaque, is_scrambled};
use crate::secrets::words::{has_digit, has_uppercase, is_among, runs};

#[rustfmt::skip]
const SECRET_PREFIXES: &[&str] = &[
    "sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "github_pat_", "ghp_", "gho_", "ghr_", "ghs_", "ghu_", "glpat-",
    "glrt-", "glsa_", "glc_", "xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "xai-", "gsk_",
    "pplx-", "tvly-", "nvapi-", "r8_", "hf_", "npm_", "pypi-", "lin_api_", "ntn_", "figd_", "sbp_", "sb_secret_",
    "sntrys_", "sntryu_", "shpat_", "shpss_", "dop_v1_", "dckr_pat_", "lsv2_", "pcsk_", "ctx7sk-", "xaat-", "HRKU-",
    "tskey-", "PMAK-", "NRAK-", "GOCSPX-", "AIza", "ATATT", "AGE-SECRET-KEY-", "ya29.", "SG.", "hvs.", "dp.st.",
    "npg_", "pat-na1-", "pat-eu1-", "sq0atp-", "sq0csp-",
];

/// Ids of objects in well-known APIs, and hashes that name their algorithm.
#[rustfmt::skip]
const PUBLIC_PREFIXES: &[&str] = &[
    "sha1", "sha256", "sha384", "sha512", "md5", "toolu", "msg", "req", "resp", "call", "chatcmpl", "asst", "thread", "run",
    "file", "vs", "org", "proj", "prj", "team", "dpl", "user", "acct", "cus", "price", "sub", "evt", "pi", "ch",
];

/// Whether `token` is a vendor's prefix followed by something that is neither words nor a placeholder.
pub fn is_vendor_token(token: &str) -> bool {
    if is_aws_key_id(token) || is_json_web_token(token) {
        return true;
    }
    let Some(tail) = after_secret_prefix(token) else {
        return false;
    };
    let is_jumbled = |run: &str| {
        run.len() >= 8 && (is_scrambled(run) || has_digit(run) && !is_dated(run))
            || run.len() >= 20
            || run.len() >= 3 && has_digit(run) && has_uppercase(run)
    };
    tail.len() >= 8 && (is_opaque(tail) || runs(tail).any(is_jumbled)) && !is_stand_in(token)
}

fn after_secret_prefix(token: &str) -> Option<&str> {
    // Comparing the first two letters alone rules out nearly all of the prefixes.
    let start = token.as_bytes().first_chunk::<2>();
    let mut prefixes = SECRET_PREFIXES.iter();
    let prefix = prefixes
        .find(|prefix| prefix.as_bytes().first_chunk() == start && token.starts_with(*prefix))?;
    token.strip_prefix(prefix)
}

fn is_dated(run: &str) -> bool {
    run.len() == 8 && run.starts_with("20")
}

fn is_aws_key_id(token: &str) -> bool {
    let is_key_byte = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    (token.starts_with("AKIA") || token.starts_with("ASIA"))
        && token.len() >= 20
        && token.bytes().all(is_key_byte)
}

fn is_json_web_token(token: &str) -> bool {
    token.starts_with("eyJ") && token.len() >= 30
}

/// Whether `token` starts as a public id does: `msg_...`, `sha512-...`.
pub fn is_public_id(token: &str) -> bool {
    let prefix = token.split(['-', '_']).next().unwrap_or(token);
    is_among(prefix, PUBLIC_PREFIXES) && !token.contains("secret")
}
