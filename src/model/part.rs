//! A stretch of a prompt, which keeps the numbers of its lines while it is cut and trimmed.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{MessageRole, Place, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// Text from the user's files or settings.
    User,
    /// The target's own text, or what it generates.
    Builtin,
    /// Marks where the target's own text goes. We do not have that text.
    Placeholder,
    /// Our text, in place of the target's.
    StandIn,
    /// The definition of a tool. Only a recorded request has these.
    Tool,
}

impl PartKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::User => "yours",
            Self::Builtin => "built in",
            Self::Placeholder => "placeholder",
            Self::StandIn => "stand-in",
            Self::Tool => "tool",
        }
    }
}

/// A stretch of the prompt with one source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub text: String,
    pub kind: PartKind,
    /// That of the message that it is in. [`super::Prompt::push`] sets it.
    pub role: MessageRole,
    pub label: String,
    pub file: Option<PathBuf>,
    /// For each line of `text`, the line of `file` that it comes from. It ends early if the last
    /// lines come from nowhere, as the blank line before the next part does.
    pub lines: Vec<usize>,
    /// What the target cut from this text, as a sentence.
    pub cut: Option<String>,
    /// If `text` is only a notice that the real text is withheld: the size of that.
    pub withheld_bytes: Option<usize>,
    /// In a recorded request: the index in the report of the item that the text belongs to.
    pub item: Option<usize>,
}

impl Part {
    /// A text that comes from no file.
    pub fn new(kind: PartKind, label: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind,
            role: MessageRole::default(),
            label: label.into(),
            file: None,
            lines: Vec::new(),
            cut: None,
            item: None,
            withheld_bytes: None,
        }
    }

    /// Stands for text of `target` that is described by `what`.
    pub fn placeholder(target: &str, what: &str) -> Self {
        let text = format!("[{target}'s own text: {what}]");
        Self::new(PartKind::Placeholder, what, text)
    }

    /// The user's `file` from its very beginning. Trim or slice the part, not the text, so that
    /// the line numbers follow.
    pub fn from_file(label: impl Into<String>, file: &Path, text: impl Into<String>) -> Self {
        let mut part = Self::new(PartKind::User, label, text);
        part.file = Some(file.to_owned());
        part.starting_at(1)
    }

    /// The stretches of a file that are left after the target has cut something out, joined.
    pub fn from_ranges(label: impl Into<String>, source: &Source, kept: &[Range<usize>]) -> Self {
        let mut part = Self::new(PartKind::User, label, "");
        part.file.clone_from(&source.path);
        for range in kept {
            let mut at = range.start;
            let stretch = source.text().get(range.clone()).unwrap_or_default();
            for piece in stretch.split_inclusive('\n') {
                let starts_a_line = part.text.is_empty() || part.text.ends_with('\n');
                if starts_a_line {
                    part.lines.push(source.line_of(at));
                }
                part.text.push_str(piece);
                at += piece.len();
            }
        }
        part
    }

    /// A text that the target has decoded from `place`, such as a quoted string or a folded
    /// description. A line that is not found there as it stands counts as the line before it, so
    /// all of `"one\ntwo"` in a JSON file comes from one line.
    pub fn from_value(
        label: impl Into<String>,
        place: Option<Place>,
        text: impl Into<String>,
    ) -> Self {
        let mut part = Self::new(PartKind::User, label, text);
        let Some(Place { source, span, .. }) = place else {
            return part;
        };
        part.file.clone_from(&source.path);
        let (Some(span), Some(_)) = (span, &source.path) else {
            return part;
        };
        let mut rest = span.range();
        let mut line = source.line_of(span.start());
        for wanted in part.text.split('\n').map(str::trim) {
            // Looking only a little ahead keeps this linear, however much was rewritten.
            let horizon = rest.end.min(rest.start + 2 * wanted.len() + 1024);
            let horizon = source.text().floor_char_boundary(horizon);
            let ahead = source.text().get(rest.start..horizon).unwrap_or_default();
            if let Some(offset) = ahead.find(wanted)
                && !wanted.is_empty()
            {
                line = source.line_of(rest.start + offset);
                rest.start += offset + wanted.len();
            }
            part.lines.push(line);
        }
        part
    }

    /// Says that the text's lines follow one another in its file, from `first` on.
    pub fn starting_at(mut self, first: usize) -> Self {
        let count = self.text.lines().count().max(1);
        self.lines = (first..first + count).collect();
        self
    }

    /// The size of what the model gets. A placeholder has none.
    pub fn bytes(&self) -> usize {
        if self.kind == PartKind::Placeholder {
            return 0;
        }
        self.withheld_bytes.unwrap_or(self.text.len())
    }

    pub fn first_line(&self) -> Option<usize> {
        self.lines.first().copied()
    }

    /// The same source and line numbers, for a text whose lines are where this one's are.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        self.derived(text.into(), self.lines.clone())
    }

    /// One line of this part's file, or none of them, with this text.
    pub fn with_line(&self, text: impl Into<String>, line: Option<usize>) -> Self {
        self.derived(text.into(), Vec::from_iter(line))
    }

    /// Some bytes of the text, with their line numbers.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let text = self.text.get(range.clone()).unwrap_or_default();
        let before = self.text.get(..range.start).unwrap_or_default();
        let lines = self.lines.iter().skip(before.matches('\n').count());
        let lines = lines.take(text.lines().count().max(1)).copied().collect();
        self.derived(text.to_owned(), lines)
    }

    /// Without the white space at either end.
    pub fn trimmed(&self) -> Self {
        let start = self.text.len() - self.text.trim_start().len();
        self.slice(start..start + self.text.trim().len())
    }

    fn derived(&self, text: String, lines: Vec<usize>) -> Self {
        Self {
            text,
            kind: self.kind,
            role: self.role,
            label: self.label.clone(),
            file: self.file.clone(),
            lines,
            cut: self.cut.clone(),
            item: self.item,
            withheld_bytes: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::Span;

    fn source(text: &str) -> Arc<Source> {
        Arc::new(Source::new(Some("/f".into()), text.into()))
    }

    #[test]
    fn lines_after_a_cut_keep_their_numbers() {
        let file = source("\none\n<!--\ntwo\n-->\ntwo\n");
        let part = Part::from_ranges("f", &file, &[0..5, 18..22]).trimmed();
        assert_eq!(part.text, "one\ntwo");
        assert_eq!(part.lines, [2, 6]);
    }

    #[test]
    fn a_decoded_value_is_traced_to_the_lines_that_spell_it() {
        let lines = |written: &str| {
            let place = Place::new(&source(written), Span::from(1..written.len()));
            Part::from_value("key", Some(place), "one\ntwo").lines
        };
        assert_eq!(lines("\n\"one\\ntwo\""), [2, 2]);
        assert_eq!(lines("\n'''\none\ntwo'''"), [3, 4]);
    }
}
