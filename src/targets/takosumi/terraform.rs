//! Takosumi's scan of `.tf` text. It does not parse HCL, so a real parser would predict it wrongly.

use std::ops::Range;

/// A file with its comments and heredoc bodies blanked. Offsets are those of the original.
pub struct Scanned(String);

pub struct Block<'a> {
    pub label: &'a str,
    /// The keyword and the labels.
    pub header: Range<usize>,
    pub body: &'a str,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('"')?.split_once('"')
}

impl Scanned {
    pub fn new(text: &str) -> Self {
        let mut kept = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let line_end = || rest.find('\n').unwrap_or(rest.len());
            let (length, blank) = match first {
                '"' => (string_length(rest), 0..0),
                '#' => (line_end(), 0..line_end()),
                '/' if rest.starts_with("//") => (line_end(), 0..line_end()),
                '/' if rest.starts_with("/*") => {
                    let end = rest[2..].find("*/").map_or(rest.len(), |at| at + 4);
                    (end, 0..end)
                }
                '<' => heredoc(rest).map_or((1, 0..0), |body| (body.end, body)),
                _ => (first.len_utf8(), 0..0),
            };
            kept.push_str(&rest[..blank.start]);
            kept.extend(
                rest[blank.clone()]
                    .bytes()
                    .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
            );
            kept.push_str(&rest[blank.end..length]);
            rest = &rest[length..];
        }
        Self(kept)
    }

    /// The blocks that open with `keyword`, `labels` quoted labels and a brace, at any depth.
    pub fn blocks(&self, keyword: &str, labels: usize) -> Vec<Block<'_>> {
        let text = self.0.as_str();
        let starts = text
            .match_indices(keyword)
            .filter(|(at, _)| !text[..*at].ends_with(is_word));
        starts
            .filter_map(|(start, _)| {
                let (mut first, mut rest) = (None, &text[start + keyword.len()..]);
                for _ in 0..labels {
                    let (label, after) = quoted(rest.trim_start())?;
                    (first, rest) = (first.or(Some(label)), after);
                }
                let inside = rest.trim_start().strip_prefix('{')?;
                let mut depth = 1usize;
                let end = inside.bytes().position(|byte| {
                    depth = depth + usize::from(byte == b'{') - usize::from(byte == b'}');
                    depth == 0
                });
                let body = &inside[..end.unwrap_or(inside.len())];
                Some(Block {
                    label: first.unwrap_or_default(),
                    header: start..text.len() - rest.len(),
                    body,
                })
            })
            .collect()
    }
}

fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let end = text.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |at| at + 1)
}

/// The body of the heredoc that `text` starts with.
fn heredoc(text: &str) -> Option<Range<usize>> {
    let (opening, body) = text.strip_prefix("<<")?.split_once('\n')?;
    let tag = Some(opening.trim_start_matches('-').trim())
        .filter(|tag| !tag.is_empty() && tag.chars().all(|c| is_word(c) || c == '-'))?;
    let length: usize = body
        .split_inclusive('\n')
        .take_while(|line| line.trim() != tag)
        .map(str::len)
        .sum();
    let start = text.len() - body.len();
    Some(start..start + length)
}

impl<'a> Block<'a> {
    /// The rest of the line after each `NAME =` that starts a line or the block, even in a nested block.
    pub fn attributes(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.body.split(['\n', '\r']).filter_map(move |line| {
            Some(
                line.trim_start()
                    .strip_prefix(name)?
                    .trim_start()
                    .strip_prefix('=')?
                    .trim(),
            )
        })
    }

    pub fn string(&self, name: &str) -> Option<&'a str> {
        self.attributes(name)
            .find_map(quoted)
            .map(|(value, _)| value)
    }

    /// The manifest's name for a variable's type; `None` if it is unknown.
    pub fn variable_type(&self) -> Option<&'static str> {
        let written = self
            .attributes("type")
            .find(|value| value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))?;
        match written.split(|c| !is_word(c)).next()? {
            "string" => Some("string"),
            "number" => Some("number"),
            "bool" => Some("boolean"),
            "any" | "list" | "map" | "object" | "set" | "tuple" => Some("json"),
            _ => None,
        }
    }

    /// False if absent, and `None` unless a bare `true` or `false` ends the line.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.attributes(name)
            .next()
            .map_or(Some(false), |value| value.parse().ok())
    }

    /// Every `source = "..."` in the block, wherever on a line it stands.
    pub fn sources(&self) -> impl Iterator<Item = &'a str> {
        let body = self.body;
        let starts = body
            .match_indices("source")
            .filter(move |(at, _)| !body[..*at].ends_with(is_word));
        starts.filter_map(move |(at, word)| {
            Some(
                quoted(
                    body[at + word.len()..]
                        .trim_start()
                        .strip_prefix('=')?
                        .trim_start(),
                )?
                .0,
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanking_keeps_every_offset_and_line() {
        let pieces = [
            "variable", " ", "\"", "a", "{", "}", "#", "/*", "*/", "//", "<<", "-", "E", "\n",
            "\\", "夜",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        let breaks = |text: &str| {
            text.match_indices('\n')
                .map(|(at, _)| at)
                .collect::<Vec<_>>()
        };
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..14))
                .filter_map(|_| random.choice(pieces))
                .collect();
            let scanned = Scanned::new(&text);
            assert_eq!(
                (scanned.0.len(), breaks(&scanned.0)),
                (text.len(), breaks(&text)),
                "{text:?}"
            );
            assert!(
                scanned
                    .blocks("variable", 1)
                    .iter()
                    .all(|block| scanned.0[block.header.clone()].starts_with("variable"))
            );
        }
    }
}
