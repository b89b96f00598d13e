//! A problem, with its excerpt.

use super::excerpt::excerpt;
use super::{Line, Tone, count, location_of};
use crate::model::{Diagnostic, Place, Report, Severity};

pub fn mark(severity: Severity) -> (Tone, char) {
    match severity {
        Severity::Error => (Tone::Error, '✗'),
        Severity::Warning => (Tone::Warning, '▲'),
        Severity::Note => (Tone::Dim, '•'),
    }
}

pub fn headline(diagnostic: &Diagnostic) -> Line {
    let (tone, mark) = mark(diagnostic.severity);
    Line::of(tone, format!("{mark} "))
        .hang()
        .plain(&diagnostic.message)
}

/// `path:line:column`.
pub fn position(report: &Report, place: &Place) -> String {
    let column = place
        .column()
        .map(|column| format!(":{column}"))
        .unwrap_or_default();
    location_of(report, place).map_or_else(
        || "on the command line".to_owned(),
        |location| location + &column,
    )
}

pub fn explain(report: &Report, diagnostic: &Diagnostic) -> Vec<Line> {
    let (tone, _) = mark(diagnostic.severity);
    let mut lines = vec![
        Line::of(tone, diagnostic.severity.word())
            .dim(format!("[{}] ", diagnostic.code))
            .add(Tone::Strong, &diagnostic.message),
    ];
    if let Some(place) = &diagnostic.place {
        lines.push(
            Line::new()
                .dim("  at ")
                .hang()
                .plain(position(report, place)),
        );
        lines.extend(excerpt(place, 1, Some(tone)));
    }
    if let Some((label, place)) = &diagnostic.related {
        lines.push(
            Line::new()
                .dim(format!("  {label}: "))
                .plain(position(report, place)),
        );
        lines.extend(excerpt(place, 0, Some(Tone::Accent)));
    }
    let consequence = match (diagnostic.fatal, diagnostic.from_launcher) {
        (true, true) => Some(format!(
            "No file is at fault: whoever launches {} has to supply this.",
            report.target
        )),
        (true, false) => Some(format!(
            "{} rejects the configuration until this is fixed.",
            report.target
        )),
        (false, _) => None,
    };
    lines.extend(
        diagnostic
            .help
            .iter()
            .map(|help| Line::of(Tone::Accent, "  → ").hang().plain(help)),
    );
    if let Some(fix) = &diagnostic.fix {
        let mut line = Line::of(Tone::Good, "  fix: ").hang().plain(&fix.summary);
        if let Some(command) = super::fix::command_for(report, diagnostic) {
            line = line.dim(": ").add(Tone::Accent, command);
        }
        lines.push(line);
    }
    lines.extend(consequence.map(|consequence| Line::new().dim(consequence).indented(2)));
    lines
}

/// "1 error, 3 warnings".
pub fn totals(report: &Report) -> String {
    format!(
        "{}, {}",
        count(report.count(Severity::Error), "error"),
        count(report.count(Severity::Warning), "warning")
    )
}
