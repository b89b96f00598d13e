//! `.env` files, and references to variables inside strings.

use std::ops::Range;

use crate::model::{Node, Secrecy};
use crate::secrets::expansion_is_secret;

/// Of the variables in one string that are not set, this many are reported.
const MAX_UNSET_PER_STRING: usize = 16;
const BREAKS: [char; 2] = ['\n', '\r'];

/// The `NAME=VALUE` lines, trimmed, with one pair of enclosing quotes removed.
pub fn parse(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let (name, value) = line.split_once('=')?;
        let name = name.trim();
        if name.is_empty() || name.starts_with('#') {
            return None;
        }
        Some((name, without_quotes(value.trim())))
    })
}

fn without_quotes(value: &str) -> &str {
    for quote in ['"', '\''] {
        let opened = value.strip_prefix(quote);
        if let Some(inside) = opened.and_then(|rest| rest.strip_suffix(quote)) {
            return inside;
        }
    }
    value
}

/// The variables as Bun and the `dotenv` package read them.
///
/// They also allow `export`, `NAME: VALUE`, a comment after the value, and quotes that span lines.
/// Escapes stay as they are written.
pub fn parse_shell_like(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut variables = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if let Some((name, after_name)) = split_name(rest) {
            let (value, after_value) = split_value(after_name);
            variables.push((name, value));
            rest = after_value;
        }
        let line_end = rest.find(BREAKS).unwrap_or(rest.len());
        rest = rest[line_end..].trim_start();
    }
    variables.into_iter()
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// The name that `text` starts with, and what follows its `=`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let text = match text.strip_prefix("export") {
        Some(rest) if rest.starts_with([' ', '\t']) => skip_blanks(rest),
        _ => text,
    };
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let name = &text[..text.len() - rest.len()];
    if name.is_empty() {
        return None;
    }
    let after_equals = skip_blanks(rest).strip_prefix('=');
    let value = after_equals.or_else(|| rest.strip_prefix(": "))?;
    Some((name, skip_blanks(value)))
}

/// The value that `text` starts with, and what follows it.
fn split_value(text: &str) -> (&str, &str) {
    if let Some(closing) = closing_quote(text) {
        let rest = skip_blanks(&text[closing + 1..]);
        if rest.is_empty() || rest.starts_with(['#', '\n', '\r']) {
            return (&text[1..closing], rest);
        }
    }
    let end = text.find(['#', '\n', '\r']).unwrap_or(text.len());
    (text[..end].trim_end(), &text[end..])
}

fn closing_quote(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|c| "\"'`".contains(*c))?;
    let mut later_quotes = text.match_indices(quote).skip(1).map(|(at, _)| at);
    later_quotes.find(|&at| !text[..at].ends_with('\\'))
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
            let mut expanded = self.apply(written, &lookup);
            // Each copy holds the whole string, so a name gets one however often it occurs.
            expanded.unset.sort_unstable();
            expanded.unset.dedup();
            for name in expanded.unset.into_iter().take(MAX_UNSET_PER_STRING) {
                unset.push((name, node.clone()));
            }
            let mut insertions = expanded.used.iter().zip(expanded.inserted);
            if insertions.any(|(name, range)| expansion_is_secret(name, &expanded.text, range)) {
                node.secrecy = Secrecy::Secret;
            }
            if !expanded.used.is_empty() {
                let names = expanded.used.join(", $");
                node.note = Some(format!("Expanded from the environment: ${names}.").into());
            }
            node.value = expanded.text.into();
        });
        unset
    }

    /// Replaces the references in `text`, in one pass.
    fn apply<'v>(self, text: &str, lookup: impl Fn(&str) -> Option<&'v str>) -> Expanded {
        let mut out = Expanded::default();
        // Searching for a closing brace from each of many `${` would take quadratic time.
        let last_brace = text.rfind('}');
        let mut at = 0;
        while let Some(offset) = text[at..].find('$') {
            out.text.push_str(&text[at..at + offset]);
            at += offset;
            let may_be_closed = last_brace.is_some_and(|brace| brace > at);
            let reference = self.reference(&text[at..], may_be_closed);
            at += reference.written.len();
            if reference.name.is_empty() {
                out.text
                    .push_str(reference.fallback.unwrap_or(reference.written));
                continue;
            }
            match (lookup(reference.name), reference.fallback) {
                (Some(""), Some(fallback)) if self.empty_takes_fallback => {
                    out.text.push_str(fallback);
                }
                (Some(value), _) => {
                    let start = out.text.len();
                    out.text.push_str(value);
                    out.used.push(reference.name.to_owned());
                    out.inserted.push(start..out.text.len());
                }
                (None, Some(fallback)) => out.text.push_str(fallback),
                (None, None) => {
                    out.text.push_str(reference.written);
                    out.unset.push(reference.name.to_owned());
                }
            }
        }
        out.text.push_str(&text[at..]);
        out
    }

    /// What the `$` at the start of `text` refers to.
    fn reference(self, text: &str, may_be_closed: bool) -> Reference<'_> {
        if may_be_closed
            && text.starts_with("${")
            && let Some(brace) = text.find('}')
        {
            let inside = &text[2..brace];
            let split = inside.split_once(":-");
            return Reference {
                written: &text[..=brace],
                name: split.map_or(inside, |(name, _)| name),
                fallback: split.map(|(_, fallback)| fallback),
            };
        }
        let mut end = 1;
        if self.bare {
            let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
            end += text.bytes().skip(1).take_while(is_name_byte).count();
        }
        Reference {
            written: &text[..end],
            name: &text[1..end],
            fallback: None,
        }
    }
}

struct Reference<'a> {
    written: &'a str,
    /// Empty for a `$` that refers to nothing.
    name: &'a str,
    fallback: Option<&'a str>,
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

    /// The expected values are Bun 1.3.12's.
    #[test]
    fn lines_inside_quotes_are_no_variables() {
        let text =
            "A=\"1\nB=2\n3\"\nexport\tC=4\nD: 5\n=6\nE F=7\nG=\"a\\\"b\"\nH='a' b\nI=\"open\nJ=8";
        let expected = [
            ("A", "1\nB=2\n3"),
            ("C", "4"),
            ("D", "5"),
            ("G", "a\\\"b"),
            ("H", "'a' b"),
            ("I", "\"open"),
            ("J", "8"),
        ];
        assert_eq!(parse_shell_like(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn many_unset_variables_do_not_multiply_their_string() {
        let text: String = (0..5000).map(|number| format!("${{V{number}}}")).collect();
        let mut node = Node::new(text, Default::default());
        let unset = Expansion::BRACES.apply_to(&mut node, |_| None);
        assert_eq!(unset.len(), MAX_UNSET_PER_STRING);
    }

    #[test]
    fn random_texts_give_named_variables_and_keep_what_is_not_set() {
        let pieces = [
            "A", "export ", "=", ": ", "\"", "'", "`", "\\", "#", " ", "\n", "\r", "夜", "\u{a0}",
            "$", "${", "}",
        ];
        let bare = Expansion {
            bare: true,
            ..Expansion::BRACES
        };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let length = random.usize(..12);
            let text: String = (0..length).filter_map(|_| random.choice(pieces)).collect();
            for (name, _) in parse(&text).chain(parse_shell_like(&text)) {
                assert!(!name.is_empty() && !name.starts_with('#'), "{text:?}");
            }
            let only_unnamed = |name: &str| name.is_empty().then_some("wrong");
            assert_eq!(bare.apply(&text, only_unnamed).text, text);
        }
    }
}
