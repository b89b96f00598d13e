//! Finds the secrets in a `Cookie` header.

use std::ops::Range;

use super::reading::{range_of, slice, value_at};
use super::urls::is_password;
use crate::secrets::names;
use crate::secrets::values::could_be_secret;

/// Finds the values in `a=1; session=...` that could be secret.
pub fn find_cookies(text: &str, cookies: Range<usize>, found: &mut Vec<Range<usize>>) {
    for cookie in slice(text, &cookies).split(';') {
        let Some((name, after)) = cookie.split_once('=') else {
            continue;
        };
        let value = slice(after, &value_at(after, 0).range);
        let is_named = names::meaning(name).suggests_secret() || name.contains("sid");
        if !value.is_empty() && is_password(value) && (is_named || could_be_secret(value)) {
            found.push(range_of(text, value));
        }
    }
}
