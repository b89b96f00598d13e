//! The text of a file, and places in it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// What stands in for a secret.
pub const MASK: &str = "••••••";

const BOM: &str = "\u{feff}";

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

/// Gives the secrets of a text, sorted and not overlapping.
type FindSecrets = Box<dyn Fn(&str) -> Vec<Range<usize>> + Send + Sync>;

/// The text of a file or of a command-line argument, without its byte order mark.
#[derive(Default)]
pub struct Source {
    pub path: Option<PathBuf>,
    pub has_bom: bool,
    /// Where the first byte that is not UTF-8 was. Such bytes read as U+FFFD.
    pub invalid_utf8_at: Option<usize>,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// Unset while secrets are revealed.
    find_secrets: OnceLock<FindSecrets>,
    secrets: OnceLock<Vec<Range<usize>>>,
}

/// Leaves the text out, so that no log or failed assertion prints a secret.
impl fmt::Debug for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Source({:?}, {} bytes)", self.path, self.text.len())
    }
}

impl Source {
    pub fn new(path: Option<PathBuf>, mut bytes: Vec<u8>) -> Self {
        let has_bom = bytes.starts_with(BOM.as_bytes());
        if has_bom {
            bytes.drain(..BOM.len());
        }
        let mut source = Self {
            path,
            has_bom,
            ..Self::default()
        };
        match String::from_utf8(bytes) {
            Ok(text) => source.text = text,
            Err(error) => {
                source.invalid_utf8_at = Some(error.utf8_error().valid_up_to());
                source.text = String::from_utf8_lossy(error.as_bytes()).into_owned();
            }
        }
        source
    }

    /// A text that is no file's.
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
            Cow::Owned(format!("{BOM}{}", self.text))
        } else {
            Cow::Borrowed(&self.text)
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            starts.extend(self.text.match_indices('\n').map(|(at, _)| at + 1));
            starts
        })
    }

    pub fn line_count(&self) -> usize {
        let last_is_empty = self.text.is_empty() || self.text.ends_with('\n');
        self.line_starts().len() - usize::from(last_is_empty)
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The column of `offset` in characters, counted from 1.
    pub fn column_of(&self, offset: usize) -> usize {
        let start = self.line_range(self.line_of(offset)).start;
        let end = self.text.floor_char_boundary(offset);
        self.text
            .get(start..end)
            .unwrap_or_default()
            .chars()
            .count()
            + 1
    }

    /// The bytes of a line, without its line break. A line past the end is empty.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| match self.line_starts().get(index) {
            Some(&start) => start,
            None => self.text.len(),
        };
        let start = start_of(line.saturating_sub(1));
        let with_break = &self.text[start..start_of(line).max(start)];
        start..start + with_break.trim_end_matches(['\n', '\r']).len()
    }

    /// Has [`Self::shown`] mask what `find` gives. Only the first call counts.
    pub fn hide(&self, find: impl Fn(&str) -> Vec<Range<usize>> + Send + Sync + 'static) {
        self.find_secrets.get_or_init(|| Box::new(find));
    }

    /// Has [`Self::shown`] mask everything.
    pub fn hide_all(&self) {
        self.hide(|text| Vec::from_iter(Some(0..text.len())));
    }

    /// The stretches that [`Self::shown`] masks. The first call does the search.
    pub fn secrets(&self) -> &[Range<usize>] {
        match self.find_secrets.get() {
            Some(find) => self.secrets.get_or_init(|| find(&self.text)),
            None => &[],
        }
    }

    /// A stretch of the text with its secrets masked.
    pub fn shown(&self, range: Range<usize>) -> String {
        let mut at = self.text.floor_char_boundary(range.start);
        let end = self.text.floor_char_boundary(range.end);
        let secrets = self.secrets();
        let first_in_range = secrets.partition_point(|secret| secret.end <= at);
        let mut shown = String::new();
        for secret in &secrets[first_in_range..] {
            if secret.start >= end || at >= end {
                break;
            }
            shown.push_str(self.text.get(at..secret.start).unwrap_or_default());
            shown.push_str(MASK);
            at = secret.end;
        }
        shown.push_str(self.text.get(at..end).unwrap_or_default());
        shown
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
        let unread = Source::new(Some(path.to_owned()), Vec::new());
        Self::new(&Arc::new(unread), None)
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
