//! Reads the attributes of a block. To Takosumi, an attribute is any `NAME =` that starts a line,
//! however deep inside the block that line is.

use super::{Block, split_quoted};
use crate::targets::javascript::{
    is_line_break, is_space, is_word, split_run, strip_prefix_any_case, trim_start,
};

/// How an attribute's name is compared.
#[derive(Clone, Copy)]
enum Case {
    Exact,
    Any,
}

impl<'a> Block<'a> {
    /// What follows each `NAME =` that starts a line or the block, up to the end of the block.
    fn values(&self, name: &str, case: Case) -> impl Iterator<Item = &'a str> {
        let body = self.body;
        let mut next_line = 0;
        body.split_inclusive(is_line_break).filter_map(move |line| {
            next_line += line.len();
            let content = trim_start(line);
            let after_name = match case {
                Case::Exact => content.strip_prefix(name)?,
                Case::Any => strip_prefix_any_case(content, name)?,
            };
            // The `=` and the value may stand on later lines.
            let rest = &body[next_line - after_name.len()..];
            Some(trim_start(trim_start(rest).strip_prefix('=')?))
        })
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.values(name, Case::Exact).next().is_some()
    }

    /// The first value of `name` that is a quoted string.
    pub fn string(&self, name: &str) -> Option<&'a str> {
        let (content, _) = self.values(name, Case::Exact).find_map(split_quoted)?;
        Some(content)
    }

    /// The identifier that starts the first value of `name` to start with one: `list` for
    /// `type = list(string)`.
    pub fn identifier(&self, name: &str) -> Option<&'a str> {
        let value = self
            .values(name, Case::Exact)
            .find(|value| value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))?;
        Some(split_run(value, is_word).0)
    }

    /// False if `name` is absent. `None` if it is present, but never a bare `true` or `false`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        let mut values = self.values(name, Case::Any).peekable();
        if values.peek().is_none() {
            return Some(false);
        }
        values.find_map(bare_flag)
    }
}

/// The flag that `value` starts with, if nothing else is on its line.
fn bare_flag(value: &str) -> Option<bool> {
    let (word, rest) = split_run(value, is_word);
    let (gap, after_gap) = split_run(rest, is_space);
    let ends_its_line = after_gap.is_empty() || gap.contains(is_line_break);
    let is_flag = word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false");
    // Takosumi finds the word in any case, but then takes `TRUE` for false.
    (is_flag && ends_its_line).then_some(word == "true")
}
