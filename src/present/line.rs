//! A line of styled text. Everything that enters one is made safe to print.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::formats::invisible;

/// What a stretch of text means. The theme decides how that looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    #[serde(rename = "base")]
    Plain,
    Dim,
    Strong,
    Accent,
    Border,
    Selection,
    String,
    Number,
    Good,
    Warning,
    Error,
    /// A value that lost.
    Lost,
    Added,
    Removed,
    AddedWord,
    RemovedWord,
    Match,
    /// The colour of the layer or source with this rank.
    #[serde(skip)]
    Layer(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub spans: Vec<Span>,
    /// The indentation of continuation lines.
    hang: usize,
    /// Too long a line is cut, not wrapped.
    clips: bool,
}

/// `text` with visible signs in place of invisible text and of every character that a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.chars().all(is_plain_sign) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    let mut at = 0;
    for hidden in invisible::find(text) {
        push_without_controls(&mut safe, &text[at..hidden.range.start]);
        let characters = &text[hidden.range.clone()];
        match invisible::spelled_out(characters) {
            Some(words) => safe.push_str(&format!("‹hidden: {words}›")),
            None => safe.extend(characters.escape_unicode()),
        }
        at = hidden.range.end;
    }
    push_without_controls(&mut safe, &text[at..]);
    safe.into()
}

/// Visible, and one column wide. Nearly every row consists of these alone.
fn is_plain_sign(c: char) -> bool {
    matches!(c, ' '..='~' | '·' | '●' | '○' | '✓' | '✗' | '…')
}

/// Whether a terminal would do something with `c` other than draw it.
pub fn acts_on_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn push_without_controls(safe: &mut String, text: &str) {
    /// Where Unicode's pictures of the ASCII controls start.
    const PICTURES: u32 = 0x2400;
    for c in text.chars() {
        match c {
            '\t' => safe.push_str("    "),
            '\0'..='\x1f' => safe.extend(char::from_u32(PICTURES + u32::from(c))),
            _ if acts_on_terminal(c) => safe.extend(c.escape_unicode()),
            _ => safe.push(c),
        }
    }
}

/// The columns that printable text takes.
pub fn width_of(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else if text.chars().all(is_plain_sign) {
        text.chars().count()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// The length in bytes of the longest start of `text` that fits in `columns`.
fn fitting(text: &str, columns: usize) -> usize {
    if text.as_bytes().iter().take(columns + 1).all(u8::is_ascii) {
        return text.len().min(columns);
    }
    let mut used = 0;
    for (at, cluster) in text.grapheme_indices(true) {
        used += cluster.width();
        if used > columns {
            return at;
        }
    }
    text.len()
}

/// Splits printable text into rows, at spaces where it can. Rows after the first are narrower by `hang`.
pub fn wrap_points(text: &str, columns: usize, hang: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let mut start = 0;
    loop {
        let rest = &text[start..];
        let room = if rows.is_empty() {
            columns
        } else {
            columns.saturating_sub(hang)
        };
        let fit = fitting(rest, room).max(rest.ceil_char_boundary(1));
        if fit >= rest.len() {
            rows.push(start..text.len());
            return rows;
        }
        let space = if rest[fit..].starts_with(' ') {
            Some(fit)
        } else {
            rest[..fit].rfind(' ')
        };
        match space {
            // Breaking inside the indentation would leave an empty row.
            Some(at) if !rest[..at].trim().is_empty() => {
                rows.push(start..start + at);
                start += at + 1;
            }
            _ => {
                rows.push(start..start + fit);
                start += fit;
            }
        }
    }
}

impl Line {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of(tone: Tone, text: impl AsRef<str>) -> Self {
        Self::new().add(tone, text)
    }

    pub fn add(mut self, tone: Tone, text: impl AsRef<str>) -> Self {
        let text = printable(text.as_ref());
        match self.spans.last_mut() {
            Some(last) if last.tone == tone => last.text.push_str(&text),
            _ if text.is_empty() => {}
            _ => self.spans.push(Span {
                text: text.into_owned(),
                tone,
            }),
        }
        self
    }

    pub fn plain(self, text: impl AsRef<str>) -> Self {
        self.add(Tone::Plain, text)
    }

    pub fn dim(self, text: impl AsRef<str>) -> Self {
        self.add(Tone::Dim, text)
    }

    pub fn then(mut self, other: Self) -> Self {
        self.spans.extend(other.spans);
        self
    }

    /// Continuation lines will start below this point.
    pub fn hang(self) -> Self {
        Self {
            hang: self.width(),
            ..self
        }
    }

    pub fn clipping(self) -> Self {
        Self {
            clips: true,
            ..self
        }
    }

    pub fn in_tone(mut self, tone: Tone) -> Self {
        for span in &mut self.spans {
            span.tone = tone;
        }
        self
    }

    pub fn indented(self, columns: usize) -> Self {
        Self {
            hang: self.hang + columns,
            clips: self.clips,
            ..Self::new().plain(" ".repeat(columns)).then(self)
        }
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn width(&self) -> usize {
        self.spans.iter().map(|span| width_of(&span.text)).sum()
    }

    /// Filled with spaces up to `columns`.
    pub fn padded(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.plain(" ".repeat(missing))
    }

    /// Cut to `columns`, ending in an ellipsis if anything is lost.
    pub fn clipped(self, columns: usize) -> Self {
        if self.width() <= columns {
            return self;
        }
        let kept = self.slice(0..fitting(&self.text(), columns.saturating_sub(1)));
        if columns == 0 { kept } else { kept.dim("…") }
    }

    /// As [`Self::clipped`], but cut after a whole word, unless that would lose too much.
    pub fn clipped_after_word(self, columns: usize) -> Self {
        if self.width() <= columns {
            return self;
        }
        let text = self.text();
        let end = fitting(&text, columns);
        match text[..end].rfind(' ') {
            Some(space) if space * 2 >= end => {
                let words = text[..space].trim_end_matches([' ', ',']);
                self.slice(0..words.len()).dim("…")
            }
            _ => self.clipped(columns),
        }
    }

    /// As [`Self::clipped`], but keeping the end, which is what tells paths apart.
    pub fn clipped_left(self, columns: usize) -> Self {
        match self.width().checked_sub(columns) {
            Some(excess @ 1..) => Self::new()
                .dim("…")
                .then(self.scrolled(excess + 1))
                .clipped(columns),
            _ => self,
        }
    }

    /// Exactly `columns` wide.
    pub fn fitted(self, columns: usize) -> Self {
        self.clipped(columns).padded(columns)
    }

    /// Without its first `columns`.
    pub fn scrolled(self, columns: usize) -> Self {
        if columns == 0 {
            return self;
        }
        let text = self.text();
        self.slice(fitting(&text, columns)..text.len())
    }

    /// The spans within a range of [`Self::text`].
    fn slice(&self, range: Range<usize>) -> Self {
        let mut part = Self::new();
        let mut start = 0;
        for span in &self.spans {
            let from = range.start.saturating_sub(start);
            let to = range.end.saturating_sub(start).min(span.text.len());
            part = part.add(span.tone, span.text.get(from..to).unwrap_or_default());
            start += span.text.len();
        }
        part
    }

    /// With every occurrence of `needle` marked, whatever its ASCII case.
    pub fn highlighting(self, needle: &str) -> Self {
        if needle.is_empty() {
            return self;
        }
        let text = self.text().to_ascii_lowercase();
        let mut marked = Self::new();
        let mut at = 0;
        for (start, found) in text.match_indices(&needle.to_ascii_lowercase()) {
            marked = marked
                .then(self.slice(at..start))
                .then(self.slice(start..start + found.len()).in_tone(Tone::Match));
            at = start + found.len();
        }
        marked.then(self.slice(at..text.len()))
    }

    /// The rows that the line takes in a pane of this width.
    pub fn wrapped(self, columns: usize) -> Vec<Self> {
        if self.clips || self.width() <= columns {
            return vec![self.clipped(columns)];
        }
        // A deep indentation would leave no room for the text.
        let hang = if self.hang * 2 > columns {
            2
        } else {
            self.hang
        };
        let mut rows = Vec::new();
        for range in wrap_points(&self.text(), columns, hang) {
            let indent = if rows.is_empty() { 0 } else { hang };
            rows.push(self.slice(range).indented(indent));
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_acts_on_gets_in() {
        assert_eq!(
            Line::new().plain("a\x1b[2J\n\u{9b}\u{202e}\x7f").text(),
            "a␛[2J␊\\u{9b}\\u{202e}\\u{7f}"
        );
    }

    #[test]
    fn invisible_text_is_shown() {
        let text = "a\u{e0068}\u{e0069}b\u{200b}c 👩\u{200d}💻";
        assert_eq!(printable(text), "a‹hidden: hi›b\\u{200b}c 👩\u{200d}💻");
    }

    #[test]
    fn a_phrase_is_cut_after_a_word() {
        let cut = |text, columns| Line::new().plain(text).clipped_after_word(columns).text();
        assert_eq!(cut("how to use skills, and more", 20), "how to use skills…");
        assert_eq!(cut("a very-long-word", 10), "a very-lo…");
        assert_eq!(cut("it fits", 7), "it fits");
    }

    #[test]
    fn any_text_fits_the_width_asked_for() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..20))
                .filter_map(|_| random.choice(["a", " ", "夜", "e\u{301}", "👩‍💻", "\x1b"]))
                .collect();
            let line = Line::new().plain(&text);
            let columns = random.usize(4..12);
            assert_eq!(line.clone().fitted(columns).width(), columns, "{text:?}");
            assert!(line.clone().clipped_after_word(columns).width() <= columns);
            let rows = line.clone().wrapped(columns);
            assert!(rows.iter().all(|row| row.width() <= columns), "{text:?}");
            assert_eq!(
                rows.iter()
                    .map(Line::text)
                    .collect::<String>()
                    .replace(' ', ""),
                line.text().replace(' ', "")
            );
        }
    }
}
