//! The patterns under `serverUrl`. Scheme, host, port and path are each matched alone, so a star
//! never reaches from one into the next.
//!
//! | pattern | matches |
//! | --- | --- |
//! | `https://example.com` | any path there, on the usual port |
//! | `https://*.example.com/mcp` | that path, on any port since the host has a star |
//! | `*example.com*` | nothing, for want of a scheme |

use crate::targets::claude::permissions::{host_of, wildcard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// For the allow list.
    Exact,
    /// For the deny list, which a query or a final slash does not get around.
    Loose,
}

struct Address<'t> {
    scheme: String,
    host: String,
    /// Empty for the scheme's usual one.
    port: &'t str,
    /// With the query. It may be empty.
    path: &'t str,
}

impl<'t> Address<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let (scheme, rest) = text.split('#').next()?.split_once("://")?;
        let scheme = scheme.to_ascii_lowercase();
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        // A colon may also stand before a password, or within an IPv6 address.
        let last_part = authority.rsplit(['@', ']']).next()?;
        let mut port = last_part.split_once(':').map_or("", |(_, port)| port);
        if matches!(
            (scheme.as_str(), port),
            ("http" | "ws", "80") | ("https" | "wss", "443")
        ) {
            port = "";
        }
        Some(Self {
            scheme,
            host: host_of(text),
            port,
            path,
        })
    }
}

pub fn matches(pattern: &str, url: &str, strictness: Strictness) -> bool {
    if pattern == "*" {
        return true;
    }
    let (Some(pattern), Some(url)) = (Address::parse(pattern), Address::parse(url)) else {
        return false;
    };
    let takes_any_port = pattern.port.is_empty() && pattern.host.contains('*');
    // A port such as `80*` counts only before a path.
    let has_partial_port = pattern.port != "*" && pattern.port.contains('*');
    let fits_path = match pattern.path {
        "" => !has_partial_port,
        path => matches_path(path, url.path, strictness),
    };
    (pattern.scheme == "*" || pattern.scheme == url.scheme)
        && wildcard(&pattern.host, &url.host)
        && (takes_any_port || wildcard(pattern.port, url.port))
        && fits_path
}

fn matches_path(pattern: &str, path: &str, strictness: Strictness) -> bool {
    let path = format!("/{}", path.strip_prefix('/').unwrap_or(path));
    if wildcard(pattern, &path) {
        return true;
    }
    let without_query = path.split('?').next().unwrap_or_default();
    strictness == Strictness::Loose
        && wildcard(
            pattern.trim_end_matches('/'),
            without_query.trim_end_matches('/'),
        )
}
