//! How well one agent's configuration is doing, in a few characters.

use crate::model::{Report, Severity};
use crate::present::{Line, Tone, count, diagnostic};

#[derive(Clone, Copy)]
pub struct ProblemCount {
    pub errors: usize,
    pub warnings: usize,
    /// The agent would not start with this configuration.
    is_rejected: bool,
}

impl ProblemCount {
    pub fn of(report: &Report) -> Self {
        Self {
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
            is_rejected: !report.ok(),
        }
    }

    /// The severities that occur, each with its number.
    fn found(self) -> Vec<(Severity, usize)> {
        let mut found = vec![
            (Severity::Error, self.errors),
            (Severity::Warning, self.warnings),
        ];
        found.retain(|(_, number)| *number > 0);
        found
    }

    /// "✗1 ▲2", or "✓".
    pub fn marks(self) -> Line {
        let mut line = Line::new();
        for (severity, number) in self.found() {
            let (tone, mark) = diagnostic::mark(severity);
            let gap = if line.spans.is_empty() { "" } else { " " };
            line = line.add(tone, format!("{gap}{mark}{number}"));
        }
        if line.spans.is_empty() {
            return Line::of(Tone::Good, "✓");
        }
        line
    }

    /// "✗ 1 error  ▲ 2 warnings", or "✓ no problems".
    pub fn words(self) -> Line {
        let mut line = Line::of(Tone::Error, if self.is_rejected { "rejected" } else { "" });
        for (severity, number) in self.found() {
            let (tone, mark) = diagnostic::mark(severity);
            let gap = if line.spans.is_empty() { "" } else { "  " };
            line = line.add(
                tone,
                format!("{gap}{mark} {}", count(number, severity.word())),
            );
        }
        if line.spans.is_empty() {
            return Line::of(Tone::Good, "✓ no problems");
        }
        line
    }
}
