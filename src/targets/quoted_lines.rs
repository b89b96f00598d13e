//! Quoted YAML text that goes on in a line which is not indented:
//!
//! ```text
//! description: "Reviews a change.
//! Use it before every commit."
//! ```
//!
//! The standard forbids that, and so does whyconf's parser. Those of Codex and Gemini CLI take it.

/// `yaml` with spaces for the line breaks within each quoted value at its top level. Every byte
/// keeps its offset.
pub fn joined(yaml: &str) -> String {
    let mut joined = String::new();
    let mut rest = yaml;
    while let Some(line) = rest.split_inclusive('\n').next() {
        let Some(start) = opening_quote(line) else {
            joined.push_str(line);
            rest = &rest[line.len()..];
            continue;
        };
        let Some(length) = quoted_length(&rest[start..]) else {
            break;
        };
        let (entry, after) = rest.split_at(start + length);
        joined.push_str(&entry.replace(['\r', '\n'], " "));
        rest = after;
    }
    joined + rest
}

fn opening_quote(line: &str) -> Option<usize> {
    let (key, value) = line.split_once(": ")?;
    let value = value.trim_start();
    let is_at_the_top = key.starts_with(|c: char| c.is_alphanumeric());
    (is_at_the_top && value.starts_with(['"', '\''])).then_some(line.len() - value.len())
}

/// `text` starts with a quote. `None` if that is never closed.
fn quoted_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().peekable();
    let (_, quote) = characters.next()?;
    while let Some((offset, character)) = characters.next() {
        let is_doubled = character == quote && characters.peek().is_some_and(|it| it.1 == quote);
        let is_escape = if quote == '"' {
            character == '\\'
        } else {
            is_doubled
        };
        if is_escape {
            characters.next();
        } else if character == quote {
            return Some(offset + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_breaks_within_quotes_become_spaces() {
        assert_eq!(joined("a: \"x\\\"\ny\"\nb: z\n"), "a: \"x\\\" y\"\nb: z\n");
        assert_eq!(joined("a: 'it''s\r\nso'\nb: z"), "a: 'it''s  so'\nb: z");
        for untouched in ["a: \"x\nb: z\n", "a: |\n  b: \"x\n  y\"\n"] {
            assert_eq!(joined(untouched), untouched);
        }
    }
}
