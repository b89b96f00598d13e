//! A problem, with its excerpt.

use std::path::Path;

use super::excerpt::excerpt;
use super::{Line, Tone, count};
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
    position_from(report, place, &report.cwd)
}

fn position_from(report: &Report, place: &Place, here: &Path) -> String {
    let Some(path) = place.path() else {
        return "on the command line".to_owned();
    };
    let file = report.home.shorten_from(here, path);
    match (place.line(), place.column()) {
        (Some(line), Some(column)) => format!("{file}:{line}:{column}"),
        _ => file,
    }
}

pub fn explain(report: &Report, diagnostic: &Diagnostic) -> Vec<Line> {
    explain_from(report, diagnostic, &report.cwd)
}

/// For a reader in the folder `here`, which need not be the report's.
pub fn explain_from(report: &Report, diagnostic: &Diagnostic, here: &Path) -> Vec<Line> {
    let (tone, _) = mark(diagnostic.severity);
    let headline = Line::of(tone, diagnostic.severity.word())
        .dim(format!("[{}] ", diagnostic.code))
        .add(Tone::Strong, &diagnostic.message);
    let mut lines = vec![headline];
    if let Some(place) = &diagnostic.place {
        let position = position_from(report, place, here);
        lines.push(Line::new().dim("  at ").hang().plain(position));
        lines.extend(excerpt(place, 1, Some(tone)));
    }
    if let Some((label, place)) = &diagnostic.related {
        let position = position_from(report, place, here);
        lines.push(Line::new().dim(format!("  {label}: ")).plain(position));
        lines.extend(excerpt(place, 0, Some(Tone::Accent)));
    }
    if let Some(help) = &diagnostic.help {
        lines.push(Line::of(Tone::Accent, "  → ").hang().plain(help));
    }
    if let Some(fix) = &diagnostic.fix {
        let mut line = Line::of(Tone::Good, "  fix: ").hang().plain(&fix.summary);
        if let Some(mut command) = super::fix::command_for(report, diagnostic) {
            if here != report.cwd {
                let folder = report.cwd.strip_prefix(here).unwrap_or(&report.cwd);
                command += &format!(" -C {}", shell_words::quote(&folder.to_string_lossy()));
            }
            line = line.dim(": ").add(Tone::Accent, command);
        }
        lines.push(line);
    }
    if diagnostic.fatal {
        let target = report.target;
        let consequence = if diagnostic.from_launcher {
            format!("No file is at fault: whoever launches {target} has to supply this.")
        } else {
            format!("{target} rejects the configuration until this is fixed.")
        };
        lines.push(Line::new().dim(consequence).indented(2));
    }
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
