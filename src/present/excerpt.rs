//! A few lines of a file around one spot.

use super::{Line, Tone};
use crate::model::Place;

/// A longer line is shown only this many bytes to either side of the spot.
const REACH: usize = 48;
const LONG_LINE: usize = 120;

/// The line of `place` and `context` lines to either side. With a `caret`, the spot is pointed at in that tone.
pub fn excerpt(place: &Place, context: usize, caret: Option<Tone>) -> Vec<Line> {
    let source = &place.source;
    let Some(span) = place
        .span
        .filter(|_| place.quotable && source.line_count() > 0)
    else {
        return Vec::new();
    };
    let centre = source.line_of(span.start()).min(source.line_count());
    let last = (centre + context).min(source.line_count());
    let gutter = |label: &str| {
        Line::new()
            .dim(format!(
                "{label:>digits$} │ ",
                digits = last.to_string().len() + 1
            ))
            .clipping()
    };
    let mut lines = Vec::new();
    for number in centre.saturating_sub(context).max(1)..=last {
        let whole = source.line_range(number);
        if number != centre {
            lines.push(
                gutter(&number.to_string())
                    .dim(source.shown(whole.start..whole.end.min(whole.start + LONG_LINE))),
            );
            continue;
        }
        let start = span.start().clamp(whole.start, whole.end);
        let end = span.end().clamp(start, whole.end).min(start + LONG_LINE);
        let window = if whole.len() > LONG_LINE {
            start.saturating_sub(REACH).max(whole.start)..whole.end.min(end + REACH)
        } else {
            whole.clone()
        };
        let ellipsis = |cut: bool| if cut { "…" } else { "" };
        let before = Line::new()
            .dim(ellipsis(window.start > whole.start))
            .plain(source.shown(window.start..start));
        let spot = Line::of(Tone::Strong, source.shown(start..end));
        let pointer = caret.map(|tone| {
            gutter("")
                .plain(" ".repeat(before.width()))
                .add(tone, "^".repeat(spot.width().max(1)))
        });
        lines.push(
            gutter(&number.to_string())
                .then(before)
                .then(spot)
                .plain(source.shown(end..window.end))
                .dim(ellipsis(window.end < whole.end)),
        );
        lines.extend(pointer);
    }
    lines
}
