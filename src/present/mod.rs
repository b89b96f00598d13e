//! Words a report as styled lines. The command line prints them and the TUI draws them, so the two always agree.

pub mod answer;
pub mod compare;
pub mod diagnostic;
pub mod diff;
mod excerpt;
pub mod field;
pub mod fix;
pub mod item;
pub mod layer;
mod line;
pub mod preview;
pub mod prompt;
pub mod snapshot;
mod theme;
mod value;
pub mod verification;

use std::path::Path;

pub use line::{Line, Span, Tone, acts_on_terminal, printable, width_of, wrap_points};
pub use theme::{Theme, ThemeError};

use crate::model::{Home, Place, Report};
use crate::targets::{Detection, Presence};

/// `path:line`, as short as it can be.
pub fn location(report: &Report, path: &Path, line: Option<usize>) -> String {
    let path = report.short(path);
    line.map_or_else(|| path.clone(), |line| format!("{path}:{line}"))
}

pub fn location_of(report: &Report, place: &Place) -> Option<String> {
    place
        .path()
        .map(|path| location(report, path, place.line()))
}

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "just now", "3 minutes ago". That needs no time zone, unlike a time of day.
pub fn age(then: jiff::Timestamp, now: jiff::Timestamp) -> String {
    let seconds = now.as_second().saturating_sub(then.as_second());
    for (unit, length) in [("day", 86_400), ("hour", 3600), ("minute", 60)] {
        if seconds >= length {
            return format!("{} ago", count((seconds / length) as usize, unit));
        }
    }
    "just now".to_owned()
}

/// The target, the version modelled and why, and the folder.
pub fn heading(report: &Report) -> Line {
    let reason = report
        .version_reason
        .as_ref()
        .map(|reason| format!(": {reason}"))
        .unwrap_or_default();
    Line::of(Tone::Strong, report.target)
        .dim(format!(" ({}{reason}) · ", report.version))
        .plain(report.short_from_home(&report.cwd))
}

/// Why a target counts as present, or where it was looked for.
pub fn presence(home: &Home, detection: &Detection) -> String {
    let short = |path: &Path| home.shorten(path);
    match &detection.presence {
        Presence::Project(path) => format!("project files: {}", short(path)),
        Presence::User(path) => format!("user files: {}", short(path)),
        Presence::Absent(paths) => {
            format!(
                "not found: looked for {}",
                paths
                    .iter()
                    .map(|path| short(path))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
    }
}

/// What to tell someone in whose folder no agent was found.
pub fn nothing_found(home: &Home, detections: &[Detection]) -> Vec<Line> {
    let mut lines = vec![Line::of(
        Tone::Strong,
        "No agent's configuration was found, so these are xcsh's defaults.",
    )];
    lines.push(
        Line::new()
            .plain("Try ")
            .add(Tone::Accent, "whyconf --demo")
            .plain(" for a sample, or -C DIR for another folder."),
    );
    lines.extend(detections.iter().map(|detection| {
        Line::new()
            .plain(format!("{:<9}", detection.target.info().id))
            .hang()
            .dim(presence(home, detection))
    }));
    lines
}
