//! The agents that are in use here: which would not start, where they differ, and who sees what.

use super::{Detail, Screen, Tab, View, Which, dead_end};
use crate::model::Capability;
use crate::present::compare::{Drift, Matrix, NOTHING_SEEN, Row, Stopped};
use crate::present::diff::{LEFT, RIGHT};
use crate::present::{self, Line, Tone};
use crate::search::{Entry, rank};
use crate::targets;
use crate::tui::command::{Command, Link};
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};

/// The details show about as much of a diff as fits, and Enter opens all of it.
const MIN_PAIRS_IN_DETAIL: usize = 4;
/// Two lines that differ take about this many rows, once they are wrapped.
const ROWS_PER_PAIR: usize = 4;

#[derive(Default)]
pub struct Compare {
    /// Positions for [`Listed::at`].
    rows: Vec<usize>,
}

enum Listed<'m> {
    Stopped(&'m Stopped),
    Drift(&'m Drift),
    Item(&'m Row),
}

impl<'m> Listed<'m> {
    fn count(matrix: &Matrix) -> usize {
        matrix.stopped.len() + matrix.drifts.len() + matrix.rows.len()
    }

    /// The most pressing come first.
    fn at(matrix: &'m Matrix, position: usize) -> Self {
        let first_drift = matrix.stopped.len();
        let first_item = first_drift + matrix.drifts.len();
        if position < first_drift {
            Self::Stopped(&matrix.stopped[position])
        } else if position < first_item {
            Self::Drift(&matrix.drifts[position - first_drift])
        } else {
            Self::Item(&matrix.rows[position - first_item])
        }
    }

    fn entry(&self) -> Entry {
        match self {
            Self::Stopped(stopped) => Entry::new(stopped.agent, &stopped.message),
            Self::Drift(drift) => {
                let words = [drift.sheet.titles.join(" "), drift.sources.join(" ")];
                Entry::new(&drift.subject.title(), &words.join(" "))
            }
            Self::Item(row) => {
                let file = row.file.as_ref().map(|file| file.to_string_lossy());
                Entry::new(&row.name, &file.unwrap_or_default())
            }
        }
    }
}

/// What a search looks at, in the order of the rows.
pub fn entries(matrix: &Matrix) -> Vec<Entry> {
    let positions = 0..Listed::count(matrix);
    positions
        .map(|position| Listed::at(matrix, position).entry())
        .collect()
}

impl Compare {
    fn at<'d>(&self, data: &'d Data, index: usize) -> Option<(&'d Matrix, Listed<'d>)> {
        let matrix = data.matrix.as_ref()?;
        Some((matrix, Listed::at(matrix, self.rows[index])))
    }

    fn follow(&self, data: &Data, index: usize) -> Command {
        match self.at(data, index) {
            Some((_, Listed::Stopped(stopped))) if stopped.agent == data.info.id => {
                Command::Act(Action::Show(Tab::Problems))
            }
            Some((_, Listed::Stopped(stopped))) => match targets::named(stopped.agent) {
                Some(target) => Command::SwitchTarget(target),
                None => Command::Nothing,
            },
            Some((_, Listed::Drift(drift))) => Command::Go(Link {
                tab: Tab::Diff,
                subject: None,
                view: Some(View::Sheet(Which::Drift(drift.id()))),
            }),
            _ => match self.subject(data, index) {
                Some(item) if item.item(&data.report).is_some() => Command::go(Tab::Items, item),
                _ => dead_end(self.location(data, index)),
            },
        }
    }
}

/// The advice comes first, where a small pane does not hide it.
fn drift_detail(drift: &Drift, room: Size) -> Detail {
    let most_pairs = (room.height / ROWS_PER_PAIR).max(MIN_PAIRS_IN_DETAIL);
    let mut lines = Vec::from_iter(drift.advice_line());
    lines.extend(drift.differences(most_pairs));
    Detail {
        title: drift.heading().dim(" · Enter opens the diff"),
        lines,
    }
}

fn item_detail(data: &Data, matrix: &Matrix, row: &Row) -> Detail {
    let title = match &row.file {
        Some(file) => data.report.short(file),
        None => row.name.clone(),
    };
    let mut lines = matrix.explain(row);
    lines.push(Line::new());
    for marks in matrix.legend() {
        lines.push(Line::new().dim(marks));
    }
    Detail {
        title: Line::of(Tone::Strong, title),
        lines,
    }
}

impl Screen for Compare {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        self.rows = rank(query, data.matrix_entries());
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let Some((matrix, listed)) = self.at(data, index) else {
            return Line::new();
        };
        let label_width = width.saturating_sub(matrix.width());
        match listed {
            Listed::Stopped(stopped) => stopped.heading(),
            Listed::Drift(drift) => {
                let heading = drift.heading().plain("  ");
                let parties = drift.parties(label_width.saturating_sub(heading.width()));
                let label = heading.then(parties).fitted(label_width);
                label.then(matrix.signs(drift))
            }
            Listed::Item(row) => {
                let kind = match row.capability {
                    Capability::Skills => "skill  ",
                    Capability::Mcps => "server ",
                    _ => "file   ",
                };
                let label = Line::new().dim(kind).then(row.label(&data.report));
                label.fitted(label_width).then(matrix.marks(row))
            }
        }
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(match self.at(data, index)?.1 {
            Listed::Stopped(stopped) => Subject::Problem {
                message: stopped.message.clone(),
                file: stopped.file.clone(),
            },
            Listed::Drift(drift) => Subject::Drift(drift.id()),
            Listed::Item(row) => Subject::Item {
                capability: row.capability,
                name: row.name.clone(),
                file: row.file.clone(),
            },
        })
    }

    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        match self.at(data, index)?.1 {
            Listed::Stopped(stopped) => Some(Location {
                file: stopped.file.clone()?,
                line: stopped.line,
            }),
            Listed::Drift(drift) => {
                let sides = &drift.entry().sides;
                let held = sides[LEFT].as_ref().or(sides[RIGHT].as_ref())?;
                Some(Location {
                    file: held.file.clone()?,
                    line: held.line,
                })
            }
            Listed::Item(_) => self.subject(data, index)?.location(&data.report),
        }
    }

    fn detail(&self, data: &Data, index: usize, room: Size) -> Detail {
        match self.at(data, index) {
            Some((_, Listed::Stopped(stopped))) => Detail {
                title: stopped.heading(),
                lines: vec![stopped.cause()],
            },
            Some((_, Listed::Drift(drift))) => drift_detail(drift, room),
            Some((matrix, Listed::Item(row))) => item_detail(data, matrix, row),
            None => Detail::default(),
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        match (action, selected) {
            (Action::Follow, Some(index)) => self.follow(data, index),
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let differences = present::count(data.matrix.as_ref()?.drifts.len(), "difference");
        Some(format!("{differences}, and who sees what"))
    }

    fn advice(&self, data: &Data) -> String {
        match data.matrix {
            None => "Loading…".to_owned(),
            Some(_) => format!("{NOTHING_SEEN} Press t to see where each was looked for."),
        }
    }

    fn shape(&self, _data: &Data) -> Shape {
        Shape {
            has_columns: true,
            ..Shape::default()
        }
    }

    fn columns(&self, data: &Data, width: usize) -> Line {
        let Some(matrix) = &data.matrix else {
            return Line::new();
        };
        let names_width = width.saturating_sub(matrix.width());
        matrix.header().indented(names_width)
    }
}
