//! Every diagnostic, errors first.

use super::{Screen, matching};
use crate::present::{self, Line, Tone, diagnostic};
use crate::tui::data::{Data, Subject};
use crate::tui::search::Entry;

#[derive(Default)]
pub struct Problems {
    rows: Vec<usize>,
}

impl Problems {
    /// Two problems can read alike, so the row tells the line and the subject does not.
    pub fn line(&self, data: &Data, index: usize) -> Option<usize> {
        data.report.diagnostics[*self.rows.get(index)?]
            .place
            .as_ref()?
            .line()
    }
}

impl Screen for Problems {
    fn rebuild(&mut self, data: &Data, query: &str, _: usize) {
        let all = &data.report.diagnostics;
        self.rows = matching((0..all.len()).collect(), query, |index| Entry {
            name: all[index].message.clone(),
            rest: all[index]
                .place
                .as_ref()
                .and_then(|place| place.path())
                .map(|path| path.to_string_lossy().into_owned())
                .unwrap_or_default(),
        });
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let problem = &data.report.diagnostics[self.rows[index]];
        let location = problem
            .place
            .as_ref()
            .and_then(|place| present::location_of(&data.report, place))
            .filter(|_| !problem.from_launcher);
        let location = Line::new()
            .dim(location.as_deref().unwrap_or(if problem.from_launcher {
                "the launcher supplies this"
            } else {
                ""
            }))
            .clipped_left(width * 2 / 5);
        diagnostic::headline(problem)
            .fitted(width.saturating_sub(location.width() + 2))
            .plain("  ")
            .then(location)
    }

    fn subject(&self, data: &Data, index: usize) -> Subject {
        Subject::of_problem(&data.report.diagnostics[self.rows[index]])
    }

    fn detail(&self, data: &Data, index: usize, _: (usize, usize)) -> (Line, Vec<Line>) {
        let problem = &data.report.diagnostics[self.rows[index]];
        (
            Line::of(
                Tone::Strong,
                problem
                    .key
                    .as_ref()
                    .map_or_else(|| problem.code.to_string(), ToString::to_string),
            ),
            diagnostic::explain(&data.report, problem),
        )
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        Some(format!(
            "{}, {}",
            present::count(data.errors, "error"),
            present::count(data.warnings, "warning")
        ))
    }

    fn advice(&self, data: &Data) -> String {
        format!(
            "✓ {} has nothing to complain about. If a value still surprises you, press 1 and search for its key with /.",
            data.info.id
        )
    }
}
