//! `.env` files, and references to variables inside strings.

use std::ops::Range;

use crate::model::{Node, Secrecy};
use crate::secrets::expansion_is_secret;

/// The `KEY=VALUE` lines, trimmed, with one pair of enclosing quotes removed.
pub fn parse(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| {
            let (name, value) = line.split_once('=')?;
            Some((name.trim(), unquote(value.trim()).unwrap_or(value.trim())))
        })
}

/// As [`parse`], plus what Bun and the `dotenv` package also allow: `export`, and a comment after the value.
pub fn parse_shell_like(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| {
            let (name, value) = line
                .strip_prefix("export ")
                .unwrap_or(line)
                .split_once('=')?;
            let value = value.trim();
            let quoted = ['"', '\'', '`']
                .into_iter()
                .find_map(|quote| Some(value.strip_prefix(quote)?.split_once(quote)?.0));
            Some((
                name.trim(),
                quoted.unwrap_or_else(|| value.split('#').next().unwrap_or_default().trim_end()),
            ))
        })
}

fn unquote(value: &str) -> Option<&str> {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))
}

/// How a program replaces `${NAME}` and `${NAME:-fallback}`.
#[derive(Clone, Copy)]
pub struct Expansion {
    /// `$NAME` without braces counts too.
    pub bare: bool,
    /// A variable that is set but empty gives way to the fallback.
    pub empty_takes_fallback: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Expanded {
    text: String,
    /// The variables whose values went in.
    used: Vec<String>,
    /// Where in `text` the value of each of those is.
    inserted: Vec<Range<usize>>,
    /// The references that stay as written.
    unset: Vec<String>,
}

impl Expansion {
    pub const BRACES: Self = Self {
        bare: false,
        empty_takes_fallback: false,
    };

    /// Expands every string in `tree`, and gives the variables that are not set.
    pub fn apply_to<'v>(
        self,
        tree: &mut Node,
        lookup: impl Fn(&str) -> Option<&'v str>,
    ) -> Vec<(String, Node)> {
        let mut unset = Vec::new();
        tree.walk_mut(&mut |_, node| {
            let Some(written) = node.as_str().filter(|text| text.contains('$')) else {
                return;
            };
            let expanded = self.apply(written, &lookup);
            unset.extend(expanded.unset.into_iter().map(|name| (name, node.clone())));
            let mut insertions = expanded.used.iter().zip(expanded.inserted);
            if insertions.any(|(name, range)| expansion_is_secret(name, &expanded.text, range)) {
                node.secrecy = Secrecy::Secret;
            }
            if !expanded.used.is_empty() {
                node.note = Some(
                    format!(
                        "Expanded from the environment: ${}.",
                        expanded.used.join(", $")
                    )
                    .into(),
                );
            }
            node.value = expanded.text.into();
        });
        unset
    }

    /// Replaces the references in `text`, in one pass.
    fn apply<'v>(self, text: &str, lookup: impl Fn(&str) -> Option<&'v str>) -> Expanded {
        let mut out = Expanded::default();
        let mut rest = text;
        // Past the last closing brace no `${` can be a reference, so there is no need to look for one.
        let unclosed_tail = text.len() - text.rfind('}').map_or(0, |at| at + 1);
        while let Some(at) = rest.find('$') {
            out.text.push_str(&rest[..at]);
            rest = &rest[at..];
            let braced = rest
                .strip_prefix("${")
                .filter(|_| rest.len() > unclosed_tail)
                .and_then(|tail| tail.split_once('}'));
            let word = rest[1..]
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            let (length, name, fallback) = match braced {
                Some((inside, _)) => match inside.split_once(":-") {
                    Some((name, fallback)) => (inside.len() + 3, name, Some(fallback)),
                    None => (inside.len() + 3, inside, None),
                },
                None if self.bare => (word.len() + 1, word, None),
                None => (1, "", None),
            };
            let value = lookup(name).filter(|value| {
                !(value.is_empty() && self.empty_takes_fallback && fallback.is_some())
            });
            match value {
                Some(value) => {
                    out.used.push(name.to_owned());
                    out.inserted
                        .push(out.text.len()..out.text.len() + value.len());
                }
                None if fallback.is_none() && !name.is_empty() => out.unset.push(name.to_owned()),
                None => {}
            }
            out.text
                .push_str(value.or(fallback).unwrap_or(&rest[..length]));
            rest = &rest[length..];
        }
        out.text.push_str(rest);
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(how: Expansion, text: &str) -> String {
        how.apply(text, |name| {
            [("A", "$B"), ("B", "b"), ("E", "")]
                .iter()
                .find(|v| v.0 == name)
                .map(|v| v.1)
        })
        .text
    }

    #[test]
    fn references_are_replaced_once() {
        let text = "${A} $B ${E:-x} ${N:-y} ${N} $ ${";
        assert_eq!(expand(Expansion::BRACES, text), "$B $B  y ${N} $ ${");
        assert_eq!(
            expand(
                Expansion {
                    bare: true,
                    empty_takes_fallback: true
                },
                text
            ),
            "$B b x y ${N} $ ${"
        );
    }

    #[test]
    fn only_the_shell_like_form_knows_export_and_comments() {
        let text = "# no\r\nexport A = 1 # one\r\n\r\nB=\"x # y\"\r\n";
        assert_eq!(
            parse(text).collect::<Vec<_>>(),
            [("export A", "1 # one"), ("B", "x # y")]
        );
        assert_eq!(
            parse_shell_like(text).collect::<Vec<_>>(),
            [("A", "1"), ("B", "x # y")]
        );
        assert_eq!(parse_shell_like("A=1\rB=2").count(), 2);
    }
}
