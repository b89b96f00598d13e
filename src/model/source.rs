use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// What stands in for a secret.
pub const MASK: &str = "••••••";

/// A byte range in a [`Source`]. Files are far smaller than 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self {
            start: narrow(range.start),
            end: narrow(range.end.max(range.start)),
        }
    }
}

/// The text of a file or of a command-line argument, without its byte order mark.
#[derive(Debug, Default)]
pub struct Source {
    pub path: Option<PathBuf>,
    pub has_bom: bool,
    /// Where the first byte that is not UTF-8 was. Such bytes read as U+FFFD.
    pub invalid_utf8_at: Option<usize>,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    hidden: OnceLock<Vec<Range<usize>>>,
}

impl Source {
    pub fn new(path: Option<PathBuf>, mut bytes: Vec<u8>) -> Self {
        let has_bom = bytes.starts_with("\u{feff}".as_bytes());
        if has_bom {
            bytes.drain(..3);
        }
        let (text, invalid_utf8_at) = match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(bad) => (
                String::from_utf8_lossy(bad.as_bytes()).into_owned(),
                Some(bad.utf8_error().valid_up_to()),
            ),
        };
        Self {
            path,
            has_bom,
            invalid_utf8_at,
            text,
            ..Self::default()
        }
    }

    pub fn inline(text: &str) -> Self {
        Self::new(None, text.into())
    }

    /// The text as written, secrets included. What is displayed comes from [`Self::shown`].
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of the whole file, for programs that do not skip a byte order mark.
    pub fn text_with_bom(&self) -> Cow<'_, str> {
        if self.has_bom {
            format!("\u{feff}{}", self.text).into()
        } else {
            self.text.as_str().into()
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        })
    }

    pub fn line_count(&self) -> usize {
        self.line_starts().len() - usize::from(self.text.is_empty() || self.text.ends_with('\n'))
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The column of `offset` in characters, counted from 1.
    pub fn column_of(&self, offset: usize) -> usize {
        let start = self.line_range(self.line_of(offset)).start;
        self.text
            .get(start..self.text.floor_char_boundary(offset))
            .map_or(0, |text| text.chars().count())
            + 1
    }

    /// The bytes of a line, without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let offset = |index: usize| {
            self.line_starts()
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        let start = offset(line.saturating_sub(1));
        start
            ..start
                + self.text[start..offset(line).max(start)]
                    .trim_end_matches(['\n', '\r'])
                    .len()
    }

    /// Marks the secrets of this text. `ranges` are sorted and do not overlap.
    pub fn hide(&self, ranges: impl FnOnce() -> Vec<Range<usize>>) {
        self.hidden.get_or_init(ranges);
    }

    /// A stretch of the text with its secrets masked.
    pub fn shown(&self, range: Range<usize>) -> String {
        let (mut at, end) = (
            self.text.floor_char_boundary(range.start),
            self.text.floor_char_boundary(range.end),
        );
        let hidden = self.hidden.get().map_or(&[][..], Vec::as_slice);
        let mut shown = String::new();
        for secret in &hidden[hidden.partition_point(|secret| secret.end <= at)..] {
            if secret.start >= end || at >= end {
                break;
            }
            shown.push_str(self.text.get(at..secret.start).unwrap_or_default());
            shown.push_str(MASK);
            at = secret.end;
        }
        shown + self.text.get(at..end).unwrap_or_default()
    }
}

/// A file, or a spot in one.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Option<Span>,
    /// False for a file whose text must not be displayed at all.
    pub quotable: bool,
}

impl Place {
    pub fn new(source: &Arc<Source>, span: impl Into<Option<Span>>) -> Self {
        Self {
            source: Arc::clone(source),
            span: span.into(),
            quotable: true,
        }
    }

    /// A file as a whole, read or not.
    pub fn file(path: &Path) -> Self {
        Self::new(
            &Arc::new(Source::new(Some(path.to_owned()), Vec::new())),
            None,
        )
    }

    pub fn on_line(source: &Arc<Source>, line: usize) -> Self {
        Self::new(source, Span::from(source.line_range(line)))
    }

    pub fn path(&self) -> Option<&Path> {
        self.source.path.as_deref()
    }

    pub fn line(&self) -> Option<usize> {
        self.span.map(|span| self.source.line_of(span.start()))
    }

    pub fn column(&self) -> Option<usize> {
        self.span.map(|span| self.source.column_of(span.start()))
    }
}
