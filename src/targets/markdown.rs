//! What agents look for in instruction files: prose, code, comments and `@path` imports.
//!
//! Everything here is a byte range of the text, so that [`crate::model::Part::from_ranges`] can give
//! each line that survives a cut its true number.
//!
//! Some agents parse the Markdown, and [`stretches`] is for those. Others only search the text, and
//! then the same search is the exact model: [`comments`] and [`mentions_outside_backticks`].

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A run of plain text. Any markup ends it, so `**a** b` has two.
    Prose,
    /// A code span with its backticks.
    CodeSpan {
        /// It stands in a list that has no blank lines between its items.
        in_tight_list: bool,
    },
    /// A block of HTML that starts with a comment, to the end of the line that closes that.
    CommentBlock {
        /// It stands in a list item or a quotation.
        is_nested: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub kind: Kind,
    pub range: Range<usize>,
}

/// The stretches of a CommonMark text, in order. Code blocks, other HTML, images and the targets of
/// links are in none of them.
pub fn stretches(text: &str) -> Vec<Stretch> {
    let mut found: Vec<Stretch> = Vec::new();
    let mut open: Vec<TagEnd> = Vec::new();
    // How many of the open elements hide the text inside them.
    let mut hiding = 0;
    let hides = |tag: TagEnd| matches!(tag, TagEnd::CodeBlock | TagEnd::Image);

    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if tag == Tag::HtmlBlock && is_comment_block(&text[range.clone()]) {
                    let is_nested = !open.is_empty();
                    let kind = Kind::CommentBlock { is_nested };
                    found.push(Stretch { kind, range });
                }
                hiding += usize::from(hides(tag.to_end()));
                open.push(tag.to_end());
            }
            Event::End(tag) => {
                hiding -= usize::from(hides(tag));
                open.pop();
            }
            Event::Text(_) if hiding == 0 => add_prose(&mut found, range),
            Event::Code(_) if hiding == 0 => {
                // The items of a tight list hold their text directly, without a paragraph.
                let in_tight_list = open.last() == Some(&TagEnd::Item);
                let kind = Kind::CodeSpan { in_tight_list };
                found.push(Stretch { kind, range });
            }
            _ => {}
        }
    }
    found
}

fn is_comment_block(html: &str) -> bool {
    html.trim_start().starts_with("<!--") && html.contains("-->")
}

/// The parser splits a text at every character that could have been markup. This joins the pieces.
fn add_prose(found: &mut Vec<Stretch>, range: Range<usize>) {
    if let Some(last) = found.last_mut()
        && last.kind == Kind::Prose
        && last.range.end == range.start
    {
        last.range.end = range.end;
    } else {
        let kind = Kind::Prose;
        found.push(Stretch { kind, range });
    }
}

/// Every `<!-- ... -->`, wherever it stands.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].find("<!--") {
        let start = at + offset;
        let inside = start + "<!--".len();
        let Some(length) = text[inside..].find("-->") else {
            break;
        };
        at = inside + length + "-->".len();
        found.push(start..at);
    }
    found
}

/// What is left of `whole` once `cuts` are taken out. They are in order, and lie within it.
pub fn remainder(whole: Range<usize>, cuts: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut kept = Vec::new();
    let mut at = whole.start;
    for cut in cuts {
        if at < cut.start {
            kept.push(at..cut.start);
        }
        at = at.max(cut.end);
    }
    if at < whole.end {
        kept.push(at..whole.end);
    }
    kept
}

/// How a path after an `@` ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spaces {
    /// At any white space.
    End,
    /// The same, but a space after a backslash belongs to the path.
    CanBeEscaped,
}

/// Each word of `text` that starts with `@`, that sign included.
pub fn mentions(text: &str, spaces: Spaces) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut word_start = 0;
    // The added line break closes the last word.
    for (at, character) in text.char_indices().chain([(text.len(), '\n')]) {
        if !character.is_whitespace() {
            continue;
        }
        let word = &text[word_start..at];
        let is_mention = word.starts_with('@');
        let is_escaped = spaces == Spaces::CanBeEscaped && character == ' ' && word.ends_with('\\');
        if is_mention && is_escaped {
            continue;
        }
        if is_mention {
            found.push(word_start..at);
        }
        word_start = at + character.len_utf8();
    }
    found
}

/// The [`mentions`] that do not start between two equal runs of backticks.
pub fn mentions_outside_backticks(text: &str) -> Vec<Range<usize>> {
    let spans = backtick_spans(text);
    let mut found = mentions(text, Spaces::End);
    found.retain(|mention| {
        let next_span = spans.partition_point(|span| span.end <= mention.start);
        let span = spans.get(next_span);
        !span.is_some_and(|span| span.contains(&mention.start))
    });
    found
}

fn backtick_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].find('`') {
        let start = at + offset;
        at = text.len() - text[start..].trim_start_matches('`').len();
        let fence = &text[start..at];
        if let Some(length) = text[at..].find(fence) {
            at += length + fence.len();
            spans.push(start..at);
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(text: &str, ranges: Vec<Range<usize>>) -> Vec<&str> {
        ranges.into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn addresses_are_not_mentions_and_a_space_can_be_escaped() {
        let text = "@a me@b @e\\ f\n@夜";
        let found = |spaces| spelled(text, mentions(text, spaces));
        assert_eq!(found(Spaces::CanBeEscaped), ["@a", "@e\\ f", "@夜"]);
        assert_eq!(found(Spaces::End), ["@a", "@e\\", "@夜"]);
    }

    #[test]
    fn backticks_hide_mentions_only_in_pairs() {
        let text = "@a `x @c` ``` @d ` ``` ` @e";
        let found = spelled(text, mentions_outside_backticks(text));
        assert_eq!(found, ["@a", "@e"]);
    }

    #[test]
    fn stretches_follow_the_structure() {
        let text = "a_b **c**\n\n<!-- d -->\n\n- `e`\n  <!-- f -->\n\n```\ng\n```\n\n<p>\nh\n";
        let found: Vec<(Kind, &str)> = stretches(text)
            .into_iter()
            .map(|stretch| (stretch.kind, text[stretch.range].trim()))
            .collect();
        let in_tight_list = true;
        let expected = [
            (Kind::Prose, "a_b"),
            (Kind::Prose, "c"),
            (Kind::CommentBlock { is_nested: false }, "<!-- d -->"),
            (Kind::CodeSpan { in_tight_list }, "`e`"),
            (Kind::CommentBlock { is_nested: true }, "<!-- f -->"),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn an_unclosed_comment_stays() {
        let text = "a<!--\nb-->c <!-- d";
        assert_eq!(remainder(0..text.len(), &comments(text)), [0..1, 10..18]);
    }
}
