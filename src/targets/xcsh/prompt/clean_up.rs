//! The pass that xcsh runs over its rendered prompt, the user's text included, and its test for repeated text.

use std::borrow::Cow;

use crate::model::{Part, traced_lines};

/// Cleans the text of `parts`. Every line keeps its source.
pub fn parts(parts: &[Part]) -> Vec<Part> {
    let traced = traced_lines(parts);
    let mut cleaned: Vec<Part> = Vec::new();
    for (index, text) in lines(traced.iter().map(|line| line.text.as_str())) {
        let source = &parts[traced[index].part];
        let line = traced[index].line;
        if let Some(last) = cleaned.last_mut() {
            last.text.push('\n');
            let has_same_source = last.label == source.label && last.file == source.file;
            let next_line = last.lines.last().map(|previous| previous + 1);
            if has_same_source && line == next_line {
                last.text.push_str(&text);
                last.lines.extend(line);
                continue;
            }
        }
        cleaned.push(source.with_line(text, line));
    }
    cleaned
}

/// The lines that stay, each with its index in `input`.
fn lines<'a>(input: impl Iterator<Item = &'a str>) -> Vec<(usize, Cow<'a, str>)> {
    let mut kept: Vec<(usize, Cow<str>)> = Vec::new();
    let mut fenced = false;
    let mut input = input.map(str::trim_end).enumerate().peekable();
    let drop_trailing_blanks = |kept: &mut Vec<(usize, Cow<str>)>| {
        while kept.pop_if(|(_, line)| line.is_empty()).is_some() {}
    };
    while let Some((index, line)) = input.next() {
        let content = line.trim_start();
        let is_fence = content.starts_with("```") || content.starts_with("~~~");
        fenced ^= is_fence;
        if fenced || is_fence {
            kept.push((index, line.into()));
            continue;
        }
        if content.is_empty() {
            let after_opening = kept
                .last()
                .is_none_or(|(_, last)| last.is_empty() || is_opening_tag(last.trim()));
            let next = input.peek().map_or("", |(_, next)| next.trim_start());
            if after_opening || is_closing_tag(next) || is_list_item(next) {
                continue;
            }
        } else if is_closing_tag(content) {
            drop_trailing_blanks(&mut kept);
        }
        kept.push((index, table_row(line).map_or(line.into(), Cow::Owned)));
    }
    drop_trailing_blanks(&mut kept);
    kept
}

fn table_row(line: &str) -> Option<String> {
    let content = line.trim_start();
    let inside = content.strip_prefix('|')?.strip_suffix('|')?;
    let cells = inside.split('|').map(str::trim);
    let cells: Vec<String> = if !inside.is_empty()
        && inside
            .chars()
            .all(|c| matches!(c, '-' | ':' | '|') || c.is_whitespace())
    {
        let colon = |present| if present { ":" } else { "" };
        cells
            .filter(|cell| !cell.is_empty())
            .map(|cell| {
                format!(
                    "{}---{}",
                    colon(cell.starts_with(':')),
                    colon(cell.ends_with(':'))
                )
            })
            .collect()
    } else {
        cells.map(str::to_owned).collect()
    };
    Some(format!(
        "{}|{}|",
        &line[..line.len() - content.len()],
        cells.join("|")
    ))
}

fn is_tag_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_lowercase() || matches!(c, '_' | '-'))
}

fn is_opening_tag(line: &str) -> bool {
    let inside = line
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'))
        .filter(|inside| !inside.contains('>'));
    inside
        .and_then(|inside| inside.split(char::is_whitespace).next())
        .is_some_and(is_tag_name)
}

fn is_closing_tag(line: &str) -> bool {
    line.strip_prefix("</")
        .and_then(|rest| rest.strip_suffix('>'))
        .is_some_and(is_tag_name)
}

fn is_list_item(line: &str) -> bool {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < line.len() {
        after_digits.strip_prefix('.')
    } else {
        line.strip_prefix(['-', '*'])
    };
    rest.is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

/// A text as xcsh compares it: cleaned, and split at blank lines.
pub struct Blocks(Vec<String>);

impl Blocks {
    pub fn of(text: &str) -> Self {
        let cleaned = lines(text.trim().split('\n'))
            .into_iter()
            .map(|(_, line)| line)
            .collect::<Vec<_>>()
            .join("\n");
        Self(
            cleaned
                .split("\n\n")
                .map(str::trim)
                .filter(|block| !block.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn contains(&self, other: &Self) -> bool {
        !other.0.is_empty() && self.0.windows(other.0.len()).any(|run| run == other.0)
    }
}
