//! The answer to "may it do this?".

use super::{Line, Tone, location_of};
use crate::model::{Answer, CitedRule, Report, Verdict};

pub fn explain(report: &Report, answer: &Answer) -> Vec<Line> {
    let tone = match answer.verdict {
        Verdict::Allow => Tone::Good,
        Verdict::Ask => Tone::Warning,
        Verdict::Deny => Tone::Error,
    };
    let verdict = Line::of(tone, answer.verdict.word()).dim(if answer.certain {
        ""
    } else {
        " (the documented rules cannot decide)"
    });
    let cite = |mark: Line, rule: &CitedRule| {
        let location = rule
            .place
            .as_ref()
            .and_then(|place| location_of(report, place))
            .unwrap_or_default();
        mark.hang().plain(&rule.text).dim(format!("  {location}"))
    };
    let mut lines = vec![verdict, Line::new().plain(&answer.reason)];
    lines.extend((answer.decided_by.is_some() || !answer.lost.is_empty()).then(Line::new));
    lines.extend(
        answer
            .decided_by
            .iter()
            .map(|rule| cite(Line::of(Tone::Good, "✓ "), rule)),
    );
    for rule in &answer.lost {
        lines.extend([
            cite(Line::of(Tone::Error, "✗ "), rule),
            Line::new().dim("  └ ").hang().plain(&rule.note),
        ]);
    }
    lines.extend((!report.ok()).then(|| {
        Line::of(
            Tone::Warning,
            format!(
                "▲ {} would not start as configured; see its problems.",
                report.target
            ),
        )
    }));
    lines
}
