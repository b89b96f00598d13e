//! `@PATH` in a context file, which stands for that file's text.
//!
//! ```text
//! AGENTS.md        See @docs/style.md, and ask `@ops`.
//! docs/style.md    the style guide
//! result           See the style guide, and ask `@ops`.
//! ```
//!
//! The program parses no Markdown for this. It goes by lines and counts backticks, and so do we.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::environment::paths::{folder_of, normalize};
use crate::model::{Code, Diagnostic, Part, Place, Source};

/// The program's own limit.
const MAX_NESTING: usize = 5;
/// Many links can lead to one large file, and each counts as another import.
const MAX_IMPORTED_BYTES: usize = 16 << 20;

/// The text of `source`, as parts that each come from one file.
pub(super) fn expand(loader: &mut Loader, source: &Source) -> Vec<Part> {
    let mut expander = Expander {
        loader,
        seen: source.path.iter().map(|path| normalize(path)).collect(),
        imported_bytes: 0,
        parts: Vec::new(),
    };
    expander.add(source, 0);
    if expander.imported_bytes > MAX_IMPORTED_BYTES {
        let message = "this file imports more than 16 MiB, which is whyconf's limit, so some \
                       imports are left as written";
        let place = source.path.as_deref().map(Place::file);
        let error = Diagnostic::error(Code::Limit, message).at(place);
        expander.loader.emit(error);
    }
    expander.parts
}

struct Expander<'a, 'e> {
    loader: &'a mut Loader<'e>,
    /// Each file is imported once. A second mention stays as it is written.
    seen: HashSet<PathBuf>,
    imported_bytes: usize,
    parts: Vec<Part>,
}

impl Expander<'_, '_> {
    fn add(&mut self, source: &Source, nesting: usize) {
        let text = source.text();
        let file = source.path.as_deref().unwrap_or(Path::new(""));
        let label = if nesting == 0 {
            "context file"
        } else {
            "import"
        };
        let mentions = if nesting < MAX_NESTING {
            mentions(text)
        } else {
            Vec::new()
        };
        let mut start = 0;
        for mention in mentions {
            let written = &text[mention.start + 1..mention.end];
            let Some(imported) = self.read(written, file) else {
                continue;
            };
            self.add_stretch(label, source, start..mention.start);
            self.add(&imported, nesting + 1);
            start = mention.end;
        }
        self.add_stretch(label, source, start..text.len());
    }

    fn add_stretch(&mut self, label: &str, source: &Source, range: Range<usize>) {
        if !range.is_empty() {
            self.parts.push(Part::from_ranges(label, source, &[range]));
        }
    }

    fn read(&mut self, written: &str, importer: &Path) -> Option<std::sync::Arc<Source>> {
        let path = self.loader.env.expand(written, folder_of(importer));
        if self.imported_bytes > MAX_IMPORTED_BYTES || self.seen.contains(&path) {
            return None;
        }
        let source = self.loader.env.read(&path).ok()?;
        self.loader.named_by(&path, importer);
        self.seen.insert(path);
        self.imported_bytes += source.text().len();
        Some(source)
    }
}

/// The `@PATH`s outside code, each with its `@`.
fn mentions(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut open_fence: Option<&str> = None;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        match (open_fence, fence_of(line)) {
            (None, None) => add_mentions_of_line(line, line_start, &mut found),
            (None, Some(fence)) => open_fence = Some(fence),
            (Some(open), Some(fence)) if fence.starts_with(open) => open_fence = None,
            (Some(_), _) => {}
        }
        line_start += line.len();
    }
    found
}

/// The run of three or more backticks or tildes that a line starts with.
fn fence_of(line: &str) -> Option<&str> {
    let content = line.trim_start_matches([' ', '\t']);
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let length = content.len() - content.trim_start_matches(mark).len();
    (length >= 3).then(|| &content[..length])
}

fn add_mentions_of_line(line: &str, line_start: usize, found: &mut Vec<Range<usize>>) {
    let mut is_in_code = false;
    let mut previous = ' ';
    for (at, letter) in line.char_indices() {
        // Any run of backticks opens or closes code, whatever its length.
        if letter == '`' && previous != '`' {
            is_in_code = !is_in_code;
        }
        if letter == '@' && matches!(previous, ' ' | '\t') && !is_in_code {
            let word = line[at + 1..]
                .split(char::is_whitespace)
                .next()
                .unwrap_or_default();
            let path =
                word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}', '"', '\'']);
            if path.starts_with(|c: char| c.is_ascii_alphanumeric() || "./~_-".contains(c)) {
                let start = line_start + at;
                found.push(start..start + 1 + path.len());
            }
        }
        previous = letter;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_addresses_are_no_imports() {
        let text = "@a.md, me@b `x @c` (@d) @@e\n````\n@f\n```\n@g\n````\n\t@~/h).";
        let found: Vec<&str> = mentions(text).into_iter().map(|at| &text[at]).collect();
        assert_eq!(found, ["@a.md", "@~/h"]);
    }
}
