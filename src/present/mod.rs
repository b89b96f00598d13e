//! Puts a report into words, as styled lines. The command line prints them and the TUI draws them,
//! so the two always agree.

pub mod answer;
pub mod audit;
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
    at_line(&report.short(path), line)
}

pub fn at_line(file: &str, line: Option<usize>) -> String {
    match line {
        Some(line) => format!("{file}:{line}"),
        None => file.to_owned(),
    }
}

pub fn location_of(report: &Report, place: &Place) -> Option<String> {
    Some(location(report, place.path()?, place.line()))
}

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The last line of a list of `total` things, if only `shown` of them are listed.
pub fn and_more(total: usize, shown: usize) -> Option<Line> {
    let rest = total.saturating_sub(shown);
    (rest > 0).then(|| Line::new().dim(format!("and {rest} more")))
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
    let version = match &report.version_reason {
        Some(reason) => format!("{}: {reason}", report.version),
        None => report.version.clone(),
    };
    Line::of(Tone::Strong, report.target)
        .dim(format!(" ({version}) · "))
        .plain(report.short_from_home(&report.cwd))
}

/// Why a target counts as present, or where it was looked for.
pub fn presence(home: &Home, detection: &Detection) -> String {
    match &detection.presence {
        Presence::Project(path) => format!("project files: {}", home.shorten(path)),
        Presence::User(path) => format!("user files: {}", home.shorten(path)),
        Presence::Absent(paths) => {
            let places: Vec<String> = paths.iter().map(|path| home.shorten(path)).collect();
            format!("not found: looked for {}", places.join(", "))
        }
    }
}

/// What to tell someone in whose folder no agent was found.
pub fn nothing_found(report: &Report, detections: &[Detection]) -> Vec<Line> {
    let target = report.target;
    let headline = format!("No agent's configuration was found, so these are {target}'s defaults.");
    let advice = Line::new()
        .plain("Try ")
        .add(Tone::Accent, "whyconf --demo")
        .plain(" for a sample, or -C DIR for another folder.");
    let mut lines = vec![Line::of(Tone::Strong, headline), advice];
    for detection in detections {
        let name = Line::new().plain(format!("{:<9}", detection.target.info().id));
        lines.push(name.hang().dim(presence(&report.home, detection)));
    }
    lines
}
