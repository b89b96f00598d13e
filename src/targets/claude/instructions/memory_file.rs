//! One instruction file: what Claude Code cuts from it, and what it imports.
//!
//! ```text
//! 1  ---                       cut: front matter
//! 2  paths: src/**             so, as a rule, the file waits for a matching path
//! 3  ---
//! 4  See **@style.md**.        kept, and imports style.md
//! 5  <!-- for @people.md -->   cut with the blank line after it, and imports nothing
//! 6
//! 7  Run `make @all`.          kept, and imports nothing
//! ```

use std::ops::Range;

use crate::targets::claude::front_matter;
use crate::targets::markdown::{self, Kind, Spaces};

/// How many imports may lie between a file in a fixed place and the last that is loaded.
pub const MAX_HOPS: usize = 4;
/// Dropped from the end of an import, where they belong to the sentence.
const PUNCTUATION: [char; 9] = ['.', ',', ':', ';', '!', '?', ')', ']', '}'];

pub struct MemoryFile {
    /// The stretches of the file that reach the model.
    pub kept: Vec<Range<usize>>,
    /// They hold nothing but white space.
    pub is_blank: bool,
    /// What was cut, as a sentence.
    pub cut: Option<&'static str>,
    pub imports: Vec<Import>,
}

pub struct Import {
    /// Relative to the importing file, absolute, or starting with `~/`.
    pub path: String,
    /// Where the file spells it.
    pub range: Range<usize>,
    /// It stands in a code span, where its author hardly meant an import.
    is_accidental: bool,
}

impl Import {
    /// Claude Code passes over a path that starts with anything else, such as `é` or `[`.
    pub fn has_usable_start(&self) -> bool {
        let is_usable = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/');
        self.path.starts_with(is_usable) || self.path.starts_with("~/")
    }

    /// Tells the name of a file from that of a person or a package, such as `@types/node`.
    pub fn is_surely_meant(&self) -> bool {
        let path = self.path.as_str();
        let starts_like_a_path = ["./", "../", "~/"].iter().any(|s| path.starts_with(s));
        let names_prose = [".md", ".mdx", ".txt"].iter().any(|s| path.ends_with(s));
        !self.is_accidental && (starts_like_a_path || names_prose)
    }
}

impl MemoryFile {
    pub fn parse(text: &str) -> Self {
        let body_start = front_matter::body_start(text);
        let body = &text[body_start..];
        let mut reader = Reader {
            text,
            cuts: Vec::new(),
            imports: Vec::new(),
        };
        // Most files have neither, and then their structure does not matter.
        if body.contains('@') || body.contains("<!--") {
            for stretch in markdown::stretches(body) {
                let range = body_start + stretch.range.start..body_start + stretch.range.end;
                reader.read(stretch.kind, range);
            }
        }
        let has_front_matter = body_start > 0;
        let has_comments = !reader.cuts.is_empty();
        let cut = match (has_front_matter, has_comments) {
            (true, true) => Some("Claude Code cuts this file's front matter and block comments."),
            (true, false) => Some("Claude Code cuts this file's front matter."),
            (false, true) => Some("Claude Code cuts this file's block comments."),
            (false, false) => None,
        };
        let kept = markdown::remainder(body_start..text.len(), &reader.cuts);
        Self {
            is_blank: kept.iter().all(|it| text[it.clone()].trim().is_empty()),
            kept,
            cut,
            imports: reader.imports,
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    cuts: Vec<Range<usize>>,
    imports: Vec<Import>,
}

impl Reader<'_> {
    fn read(&mut self, kind: Kind, range: Range<usize>) {
        match kind {
            Kind::Prose => self.find_imports(range, kind),
            // Claude Code's parser hands over such an item's text a second time, code and all.
            Kind::CodeSpan { in_tight_list } if in_tight_list => self.find_imports(range, kind),
            Kind::CodeSpan { .. } => {}
            Kind::CommentBlock { is_nested } => {
                let mut comments = markdown::comments(&self.text[range.clone()]);
                for comment in &mut comments {
                    *comment = range.start + comment.start..range.start + comment.end;
                }
                let rest = markdown::remainder(range.clone(), &comments);
                let is_blank = |piece: &Range<usize>| self.text[piece.clone()].trim().is_empty();
                let has_only_comments = rest.iter().all(is_blank);
                for piece in rest {
                    self.find_imports(piece, kind);
                }
                if is_nested {
                    return;
                }
                if has_only_comments {
                    self.cut_whole_lines(range);
                } else {
                    self.cuts.extend(comments);
                }
            }
        }
    }

    /// Cuts a block with its indent and the empty lines after it.
    fn cut_whole_lines(&mut self, block: Range<usize>) {
        let before = self.text[..block.start].trim_end_matches(' ');
        let after = self.text[block.end..].trim_start_matches(['\r', '\n']);
        self.cuts.push(before.len()..self.text.len() - after.len());
    }

    fn find_imports(&mut self, within: Range<usize>, kind: Kind) {
        for mention in markdown::mentions(&self.text[within.clone()], Spaces::CanBeEscaped) {
            let range = within.start + mention.start..within.start + mention.end;
            if self.text[..range.start].ends_with('\\') {
                continue;
            }
            let written = &self.text[range.start + 1..range.end];
            let without_part = written.split('#').next().unwrap_or_default();
            let path = without_part.trim_end_matches(PUNCTUATION);
            if !path.is_empty() {
                self.imports.push(Import {
                    path: path.replace("\\ ", " "),
                    range,
                    is_accidental: matches!(kind, Kind::CodeSpan { .. }),
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn imports(text: &str) -> Vec<String> {
        let found = MemoryFile::parse(text).imports;
        found.into_iter().map(|import| import.path).collect()
    }

    fn kept(text: &str) -> String {
        let ranges = MemoryFile::parse(text).kept;
        ranges.into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn an_import_starts_a_word_or_a_piece_of_markup() {
        let text = "# @a\n\n**@b** `c`@d <b>@e</b> [@f](x)\n\n> @g_h.md\n\n<!-- i --> @j\n";
        assert_eq!(imports(text), ["a", "b", "d", "e", "f", "g_h.md", "j"]);
    }

    #[test]
    fn code_html_and_escapes_import_nothing() {
        let text = "\\@a (@b) `x @c y` <!-- @d --> ![@e](x)\n\n    @f\n\n<rules>\n@g\n</rules>\n";
        assert_eq!(imports(text), [""; 0]);
    }

    #[test]
    fn a_code_span_in_a_tight_list_does_import() {
        assert_eq!(imports("- `x @a y`\n- b\n"), ["a"]);
        assert_eq!(imports("- `x @a y`\n\n- b\n"), [""; 0]);
    }

    #[test]
    fn punctuation_and_parts_are_no_part_of_the_path() {
        let text = "@a.md). @b.md#top, @c\\ d.md! @e.md's";
        assert_eq!(imports(text), ["a.md", "b.md", "c d.md", "e.md's"]);
    }

    #[test]
    fn only_comments_at_the_top_level_are_cut() {
        assert_eq!(kept("a\n\n  <!-- b\nc -->  \n\n\nd\n"), "a\n\nd\n");
        assert_eq!(kept("a\r\n\r\n<!-- b -->\r\n\r\nd"), "a\r\n\r\nd");
        assert_eq!(kept("<!-- a --><!-- b --> c\n"), " c\n");
        for stays in ["a <!-- b -->\n", "> <!-- a -->\n", "<!-- a\nb\n"] {
            assert_eq!(kept(stays), stays);
        }
    }
}
