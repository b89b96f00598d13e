//! A few lines of a file around one spot.

use std::ops::Range;

use super::{Line, Tone};
use crate::model::{Place, Source, Span};

/// A line of more bytes than this is not shown whole.
const LONG_LINE: usize = 120;
/// How many bytes of a long line are shown to either side of the spot.
const REACH: usize = 48;

/// The line of `place`, and `context` lines to either side. With a `caret`, a further line points
/// at the spot in that tone. The result is empty if the place has no spot, or may not be quoted.
pub fn excerpt(place: &Place, context: usize, caret: Option<Tone>) -> Vec<Line> {
    let source = &place.source;
    let Some(span) = place.span else {
        return Vec::new();
    };
    if !place.quotable || source.line_count() == 0 {
        return Vec::new();
    }
    let centre = source.line_of(span.start()).min(source.line_count());
    let first = centre.saturating_sub(context).max(1);
    let last = (centre + context).min(source.line_count());
    let width = last.to_string().len() + 1;
    let gutter = |label: &str| Line::new().dim(format!("{label:>width$} │ ")).clipping();

    let mut lines = Vec::new();
    for number in first..=last {
        let whole = source.line_range(number);
        let numbered = gutter(&number.to_string());
        if number != centre {
            let end = whole.end.min(whole.start + LONG_LINE);
            lines.push(numbered.dim(source.shown(whole.start..end)));
            continue;
        }
        let SplitLine {
            before,
            spot,
            after,
        } = SplitLine::of(source, whole, span);
        let indent = " ".repeat(before.width());
        let carets = "^".repeat(spot.width().max(1));
        lines.push(numbered.then(before).then(spot).then(after));
        if let Some(tone) = caret {
            lines.push(gutter("").plain(indent).add(tone, carets));
        }
    }
    lines
}

/// The line that holds the spot, in three pieces.
struct SplitLine {
    before: Line,
    spot: Line,
    after: Line,
}

impl SplitLine {
    fn of(source: &Source, line: Range<usize>, span: Span) -> Self {
        let start = span.start().clamp(line.start, line.end);
        let end = span.end().clamp(start, line.end).min(start + LONG_LINE);
        let mut window = line.clone();
        if line.len() > LONG_LINE {
            window.start = start.saturating_sub(REACH).max(line.start);
            window.end = (end + REACH).min(line.end);
        }
        let opening = if window.start > line.start { "…" } else { "" };
        let closing = if window.end < line.end { "…" } else { "" };
        let before = source.shown(window.start..start);
        let after = source.shown(end..window.end);
        Self {
            before: Line::new().dim(opening).plain(before),
            spot: Line::of(Tone::Strong, source.shown(start..end)),
            after: Line::new().plain(after).dim(closing),
        }
    }
}
