//! The name of a value, and the three ways to write one: `a.b`, `a."b.c"` and `/a/b`.

use std::fmt;
use std::str::FromStr;

use super::MAX_DEPTH;

/// The way from the root of a configuration to one value. A list index is a segment of digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct KeyPath(Vec<String>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("a key cannot have an empty part")]
    EmptyPart,
    #[error("a quoted part of a key must be a JSON string, followed by a dot or the end")]
    BadQuotes,
    #[error("a key cannot have more than {MAX_DEPTH} parts")]
    TooDeep,
}

impl KeyPath {
    /// Splits at every dot, without quoting, as the targets' own command lines do.
    pub fn dotted(text: &str) -> Self {
        text.split('.').collect()
    }

    pub fn segments(&self) -> &[String] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn push(&mut self, segment: impl ToString) {
        self.0.push(segment.to_string());
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    pub fn child(&self, segment: impl ToString) -> Self {
        let mut child = self.clone();
        child.push(segment);
        child
    }

    /// This key, and then all of `rest`.
    pub fn join(&self, rest: &Self) -> Self {
        self.0.iter().chain(&rest.0).collect()
    }

    /// The key that was meant by one whose names have dots in them.
    pub fn split_at_dots(&self) -> Self {
        self.0.iter().flat_map(|name| name.split('.')).collect()
    }

    /// The first `len` segments.
    pub fn prefix(&self, len: usize) -> Self {
        self.0.iter().take(len).collect()
    }

    pub fn parent(&self) -> Self {
        self.prefix(self.len().saturating_sub(1))
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// Whether this is the dotted `pattern`, in which `*` stands for any one segment.
    pub fn matches(&self, pattern: &str) -> bool {
        let mut parts = pattern.split('.');
        for own in &self.0 {
            match parts.next() {
                Some(part) if part == "*" || part == own => {}
                _ => return false,
            }
        }
        parts.next().is_none()
    }

    /// Puts the names of one table in the order of every listing, and drops repeats.
    pub fn sort_names(names: &mut Vec<&str>) {
        // Names that were written in order, or nearly so, are what this sort is quickest at.
        names.sort_by(|a, b| {
            let mut pairs = a.bytes().zip(b.bytes());
            match pairs.find(|(a, b)| !a.eq_ignore_ascii_case(b)) {
                Some((a, b)) => a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase()),
                None => a.len().cmp(&b.len()).then_with(|| a.cmp(b)),
            }
        });
        names.dedup();
    }

    /// The RFC 6901 form.
    pub fn pointer(&self) -> String {
        let mut pointer = String::new();
        for segment in &self.0 {
            pointer.push('/');
            if segment.contains(['~', '/']) {
                pointer.push_str(&segment.replace('~', "~0").replace('/', "~1"));
            } else {
                pointer.push_str(segment);
            }
        }
        pointer
    }
}

/// Lets a map of keys be asked about a prefix without copying it.
impl std::borrow::Borrow<[String]> for KeyPath {
    fn borrow(&self) -> &[String] {
        &self.0
    }
}

impl<S: AsRef<str>> FromIterator<S> for KeyPath {
    fn from_iter<I: IntoIterator<Item = S>>(segments: I) -> Self {
        Self(
            segments
                .into_iter()
                .map(|segment| segment.as_ref().to_owned())
                .collect(),
        )
    }
}

/// Reads `a.b`, `a."name.with.dots"` or the pointer `/a/b`.
impl FromStr for KeyPath {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let path = match text.strip_prefix('/') {
            Some(pointer) => pointer
                .split('/')
                .map(|part| part.replace("~1", "/").replace("~0", "~"))
                .collect(),
            None => parse_quoted(text)?,
        };
        if path.len() > MAX_DEPTH {
            Err(KeyError::TooDeep)
        } else {
            Ok(path)
        }
    }
}

fn parse_quoted(mut rest: &str) -> Result<KeyPath, KeyError> {
    let mut path = KeyPath::default();
    loop {
        let (name, length) = first_segment(rest)?;
        path.push(name);
        if length == rest.len() {
            return Ok(path);
        }
        rest = rest[length..]
            .strip_prefix('.')
            .ok_or(KeyError::BadQuotes)?;
    }
}

/// The first segment of `text`, and how many bytes spell it.
fn first_segment(text: &str) -> Result<(String, usize), KeyError> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        return match strings.next() {
            Some(Ok(name)) => Ok((name, strings.byte_offset())),
            _ => Err(KeyError::BadQuotes),
        };
    }
    match text.find('.').unwrap_or(text.len()) {
        0 => Err(KeyError::EmptyPart),
        length => Ok((text[..length].to_owned(), length)),
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.0.iter().enumerate() {
            if index > 0 {
                out.write_str(".")?;
            }
            let needs_quotes = |c: char| matches!(c, '.' | '"' | ' ') || c.is_control();
            if segment.is_empty() || segment.starts_with('/') || segment.contains(needs_quotes) {
                write!(out, "{}", serde_json::Value::from(segment.as_str()))?;
            } else {
                out.write_str(segment)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_keys_and_pointers_parse_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = ['a', '.', '"', '/', '~', '0', ' ', '\\', '夜', '\n'];
        for _ in 0..2000 {
            let key: KeyPath = (0..random.usize(1..4))
                .map(|_| {
                    (0..random.usize(0..4))
                        .filter_map(|_| random.choice(alphabet))
                        .collect::<String>()
                })
                .collect();
            assert_eq!(key.to_string().parse(), Ok(key.clone()));
            assert_eq!(key.pointer().parse(), Ok(key));
        }
    }

    #[test]
    fn any_text_is_refused_or_is_a_key_that_prints_back() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = [
            "a", ".", "\"", "/", "~", "~1", "0", " ", "\\", "\\u", "d83d", "夜", "\n",
        ];
        for _ in 0..20_000 {
            let length = random.usize(..8);
            let text: String = (0..length).filter_map(|_| random.choice(pieces)).collect();
            if let Ok(key) = text.parse::<KeyPath>() {
                assert!(!key.is_empty(), "{text:?}");
                assert_eq!(key.to_string().parse(), Ok(key), "{text:?}");
            }
        }
    }

    #[test]
    fn malformed_keys_are_refused() {
        assert_eq!("a..b".parse::<KeyPath>(), Err(KeyError::EmptyPart));
        assert_eq!("a.\"b".parse::<KeyPath>(), Err(KeyError::BadQuotes));
        assert_eq!(
            ["a"; 300].join(".").parse::<KeyPath>(),
            Err(KeyError::TooDeep)
        );
    }
}
