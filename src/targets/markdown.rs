//! Comments and `@path` imports in instruction files.

use std::ops::Range;

/// `text` without any `<!-- ... -->`.
pub fn without_comments(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some((before, (_, after))) = text
        .split_once("<!--")
        .and_then(|(before, rest)| Some((before, rest.split_once("-->")?)))
    {
        kept.push_str(before);
        text = after;
    }
    kept + text
}

/// The stretches between equal runs of backticks, in order.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(start) = text[at..].find('`').map(|offset| at + offset) {
        let fence = &text[start..text.len() - text[start..].trim_start_matches('`').len()];
        at = start + fence.len();
        if let Some(length) = text[at..].find(fence) {
            at += length + fence.len();
            spans.push(start..at);
        }
    }
    spans
}

/// Each word that starts with `@` outside code spans. With `escapes`, `\ ` does not end a word.
pub fn mentions(text: &str, escapes: bool) -> Vec<Range<usize>> {
    let spans = code_spans(text);
    let in_code = |at: usize| {
        spans
            .get(spans.partition_point(|span| span.end <= at))
            .is_some_and(|span| span.contains(&at))
    };
    let starts = text.match_indices('@').map(|(at, _)| at);
    starts
        .filter(|&at| {
            text[..at]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace)
                && !in_code(at)
        })
        .map(|start| {
            let mut spaces = text[start..]
                .match_indices(char::is_whitespace)
                .map(|(offset, space)| (start + offset, space));
            let end = spaces
                .find(|&(at, space)| !(escapes && space == " " && text[..at].ends_with('\\')));
            start..end.map_or(text.len(), |(at, _)| at)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_addresses_are_not_mentions() {
        let text = "@a me@b `x @c` ``` @d ` ``` ` @e\\ f\n@夜";
        let found = |escapes| {
            mentions(text, escapes)
                .into_iter()
                .map(|range| &text[range])
                .collect::<Vec<_>>()
        };
        assert_eq!(found(true), ["@a", "@e\\ f", "@夜"]);
        assert_eq!(found(false), ["@a", "@e\\", "@夜"]);
    }
}
