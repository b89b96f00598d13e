//! `diff`: two layers side by side.

use serde::Serialize;
use serde_json::{Value, json};

use super::json::{self as form, Lazy};
use super::{Context, Failure, Outcome, against, usage};
use crate::inspect::Need;
use crate::model::Report;
use crate::present::Line;
use crate::present::diff::{
    Change, KeyRow, LEFT, RIGHT, RowKind, Side, TextRow, Wanted, by_key, by_line,
};

/// The width that text is laid out for in a pipe.
const PIPE_COLUMNS: usize = 160;
const WIDEST_CELL: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    /// A layer's id, or its end [default: the file that edits go to]
    #[arg(requires = "right")]
    left: Option<String>,
    /// [default: the strongest other layer]
    right: Option<String>,
    /// Compare what is in effect with a git revision, another folder or a saved `show --json`
    #[arg(long, value_name = "REV|DIR|FILE", conflicts_with_all = ["left", "text"])]
    against: Option<String>,
    /// Compare the files' text instead of their keys
    #[arg(long)]
    text: bool,
    /// List what is the same too
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
pub struct Body<'a, R> {
    pub left: &'a str,
    pub right: &'a str,
    pub rows: R,
    pub notes: &'a [String],
}

pub fn diff(context: &mut Context, arguments: Arguments) -> Outcome {
    let wanted = if arguments.all {
        Wanted::Everything
    } else {
        Wanted::Differences
    };
    if let Some(name) = &arguments.against {
        return against::diff(context, name, wanted);
    }

    let mut report = context.report(Need::Values)?;
    let mut sides = Side::usual_pair(&report);
    if let (Some(left), Some(right)) = (&arguments.left, &arguments.right) {
        // Some layers turn up only in the search for items.
        if side(&report, left).is_err() || side(&report, right).is_err() {
            report = context.report(Need::Items)?;
        }
        sides = [side(&report, left)?, side(&report, right)?];
    }
    let layers = Layers {
        report: &report,
        sides,
        wanted,
    };
    if arguments.text {
        layers.print_lines(context)
    } else {
        layers.print_keys(context)
    }
}

fn side(report: &Report, name: &str) -> Result<Side, Failure> {
    if let Some(side) = Side::named(report, name) {
        return Ok(side);
    }
    let ids = |sides: &[Side]| {
        let ids: Vec<&str> = sides.iter().map(|side| side.id(report)).collect();
        ids.join(", ")
    };
    match Side::ending_in(report, name).as_slice() {
        [only] => Ok(*only),
        [] => Err(usage(format!(
            "{} has no layer {name}; these have content: {}; \
             for a revision, a folder or a saved report, use --against",
            report.target,
            ids(&Side::all(report))
        ))),
        several => Err(usage(format!("{name} may be any of {}", ids(several)))),
    }
}

/// Two sides of one report.
struct Layers<'r> {
    report: &'r Report,
    sides: [Side; 2],
    wanted: Wanted,
}

impl Layers<'_> {
    fn is_listed(&self, change: Change) -> bool {
        change != Change::Same || self.wanted == Wanted::Everything
    }

    fn titles(&self) -> [Line; 2] {
        self.sides.map(|side| side.title(self.report))
    }

    /// Says which side does not count, and why.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for side in self.sides {
            let Side::Layer(id) = side else { continue };
            let layer = self.report.layer(id);
            if !layer.is_loaded() {
                let reason = layer.status.reason().unwrap_or_default();
                notes.push(format!("{} is {}. {reason}", layer.id, layer.status.word()));
            }
        }
        notes
    }

    fn print_json(
        &self,
        context: &mut Context,
        rows: impl Iterator<Item = Value> + Clone,
    ) -> Outcome {
        let body = Body {
            left: self.sides[LEFT].id(self.report),
            right: self.sides[RIGHT].id(self.report),
            rows: Lazy(rows),
            notes: &self.notes(),
        };
        Ok(context.out.json(&form::envelope(self.report, body))?)
    }

    fn print_end(
        &self,
        context: &mut Context,
        mut changes: impl Iterator<Item = Change>,
    ) -> Outcome {
        for note in self.notes() {
            context.out.line(&Line::new().dim(note))?;
        }
        if changes.all(|change| change == Change::Same) {
            context.out.line(&Line::new().dim("No differences."))?;
        }
        Ok(())
    }

    fn print_keys(&self, context: &mut Context) -> Outcome {
        let trees = self.sides.map(|side| side.tree(self.report));
        let mut rows = by_key(self.report, self.sides);
        rows.retain(|row| self.is_listed(row.change));
        if context.json {
            let as_json = |row: &KeyRow| {
                let [left, right] = row.values(trees);
                json!({
                    "key": row.key.to_string(),
                    "kind": if row.kind == RowKind::Value { "key" } else { "element" },
                    "change": row.change.word(),
                    "left": left,
                    "right": right,
                })
            };
            return self.print_json(context, rows.iter().map(as_json));
        }

        context.heading(self.report)?;
        let [left_title, right_title] = self.titles();
        let header = [Line::new(), left_title, right_title];
        let cells = rows.iter().flat_map(|row| {
            let [left, right] = row.cells(trees);
            within_columns([row.change.mark().then(row.label()), left, right])
        });
        let table = std::iter::once(header).chain(cells);
        context.out.table(table, WIDEST_CELL)?;
        self.print_end(context, rows.iter().map(|row| row.change))
    }

    fn print_lines(&self, context: &mut Context) -> Outcome {
        let sources = self.sides.map(|side| side.source(self.report));
        let mut rows = by_line(&sources);
        let digits = rows.len().to_string().len();
        rows.retain(|row| self.is_listed(row.change));
        if context.json {
            let as_json = |row: &TextRow| {
                let [left, right] = row.texts(&sources);
                json!({
                    "change": row.change.word(),
                    "left": left,
                    "left_line": row.lines[LEFT],
                    "right": right,
                    "right_line": row.lines[RIGHT],
                })
            };
            return self.print_json(context, rows.iter().map(as_json));
        }

        context.heading(self.report)?;
        let columns = context.out.columns;
        let header = side_by_side(self.titles(), Change::Same, columns);
        context.out.line(&header)?;
        for row in &rows {
            let [left, right] = row.cells(&sources);
            let left = row.number(LEFT, digits).then(left);
            let right = row.number(RIGHT, digits).then(right);
            let line = side_by_side([left, right], row.change, columns);
            context.out.line(&line)?;
        }
        self.print_end(context, rows.iter().map(|row| row.change))
    }
}

/// What follows a cell that is too wide goes on in a row of its own, so that it keeps its column.
fn within_columns(cells: [Line; 3]) -> Vec<[Line; 3]> {
    let mut rows = Vec::new();
    let mut row: [Line; 3] = Default::default();
    let mut is_full = false;
    for (column, cell) in cells.into_iter().enumerate() {
        if is_full && cell.width() > 0 {
            rows.push(std::mem::take(&mut row));
            is_full = false;
        }
        is_full |= cell.width() > WIDEST_CELL;
        row[column] = cell;
    }
    rows.push(row);
    rows
}

/// A terminal gets two even halves. In a pipe nothing is cut off.
fn side_by_side([left, right]: [Line; 2], change: Change, columns: Option<usize>) -> Line {
    let half = columns.unwrap_or(PIPE_COLUMNS).saturating_sub(3) / 2;
    let left = match columns {
        Some(_) => left.fitted(half),
        None => left.padded(half),
    };
    left.plain(" ").then(change.mark()).then(right).clipping()
}
