//! `diff`.

use serde_json::json;

use super::args::DiffArgs;
use super::json::{self as form, Lazy};
use super::{Context, Failure, Outcome, usage};
use crate::inspect::Need;
use crate::model::Report;
use crate::present::Line;
use crate::present::diff::{Change, Side, by_key, by_line};

/// The width that text is laid out for in a pipe.
const PIPE_COLUMNS: usize = 160;

fn side(report: &Report, name: &str) -> Result<Side, Failure> {
    // `gemini` will do for `project:gemini`.
    let by_provider = || Side::named(report, &format!("project:{name}"));
    Side::named(report, name)
        .or_else(by_provider)
        .ok_or_else(|| {
            let known: Vec<_> = Side::all(report).map(|side| side.id(report)).collect();
            usage(format!(
                "{} has no layer {name}; these have content: {}",
                report.target,
                known.join(", ")
            ))
        })
}

pub fn diff(context: &mut Context, args: DiffArgs) -> Outcome {
    let DiffArgs {
        left,
        right,
        text: as_text,
        all,
    } = args;
    let names: Option<[String; 2]> = left.zip(right).map(Into::into);
    let mut report = context.report(Need::Values)?;
    if names
        .iter()
        .flatten()
        .any(|name| side(&report, name).is_err())
    {
        report = context.report(Need::Items)?;
    }
    let report = &*report;
    let sides = match &names {
        Some([left, right]) => [side(report, left)?, side(report, right)?],
        None => Side::usual_pair(report),
    };
    if !context.json {
        context.heading(report)?;
    }
    let shown = |change| all || change != Change::Same;
    let differs = if as_text {
        text(context, report, sides, shown)?
    } else {
        keys(context, report, sides, shown)?
    };
    if !context.json {
        for layer in sides
            .iter()
            .filter_map(|side| {
                if let Side::Layer(id) = side {
                    Some(report.layer(*id))
                } else {
                    None
                }
            })
            .filter(|layer| !layer.is_loaded())
        {
            context.out.line(&Line::new().dim(format!(
                "{} is {}. {}",
                layer.id,
                layer.status.word(),
                layer.status.reason().unwrap_or_default()
            )))?;
        }
        (!differs)
            .then(|| context.out.line(&Line::new().dim("No differences.")))
            .transpose()?;
    }
    Ok(())
}

fn print_json(
    context: &mut Context,
    report: &Report,
    sides: [Side; 2],
    rows: impl Iterator<Item = serde_json::Value> + Clone,
) -> Outcome {
    #[derive(serde::Serialize)]
    struct Body<'a, R> {
        left: &'a str,
        right: &'a str,
        rows: R,
    }
    Ok(context.out.json(&form::envelope(
        report,
        Body {
            left: sides[0].id(report),
            right: sides[1].id(report),
            rows: Lazy(rows),
        },
    ))?)
}

/// This and [`text`] say whether anything differs.
fn keys(
    context: &mut Context,
    report: &Report,
    sides: [Side; 2],
    shown: impl Fn(Change) -> bool + Copy,
) -> Result<bool, Failure> {
    let all = by_key(report, sides);
    let rows = all.iter().filter(|row| shown(row.change));
    if context.json {
        let row = |row: &crate::present::diff::KeyRow| {
            let [left, right] = row.values(report, sides);
            json!({ "key": row.key.to_string(), "change": row.change.word(), "left": left, "right": right })
        };
        print_json(context, report, sides, rows.map(row))?;
    } else {
        let header = [Line::new(), sides[0].title(report), sides[1].title(report)];
        let cells = rows.map(|row| {
            let [left, right] = row.cells(report, sides);
            [row.change.mark().plain(row.key.to_string()), left, right]
        });
        context
            .out
            .table(std::iter::once(header).chain(cells), 50)?;
    }
    Ok(all.iter().any(|row| row.change != Change::Same))
}

fn text(
    context: &mut Context,
    report: &Report,
    sides: [Side; 2],
    shown: impl Fn(Change) -> bool + Copy,
) -> Result<bool, Failure> {
    let sources = sides.map(|side| side.source(report));
    let all = by_line(&sources);
    let rows = all.iter().filter(|row| shown(row.change));
    if context.json {
        let row = |row: &crate::present::diff::TextRow| {
            let [left, right] = row.texts(&sources);
            json!({
                "change": row.change.word(),
                "left": left,
                "left_line": row.lines[0],
                "right": right,
                "right_line": row.lines[1],
            })
        };
        print_json(context, report, sides, rows.map(row))?;
    } else {
        let (half, digits) = (
            context
                .out
                .columns
                .unwrap_or(PIPE_COLUMNS)
                .saturating_sub(3)
                / 2,
            all.len().to_string().len(),
        );
        let in_terminal = context.out.columns.is_some();
        let join = |left: Line, mark: Line, right: Line| {
            if in_terminal {
                left.fitted(half)
            } else {
                left.padded(half)
            }
            .plain(" ")
            .then(mark)
            .then(right)
            .clipping()
        };
        context.out.line(&join(
            sides[0].title(report),
            Change::Same.mark(),
            sides[1].title(report),
        ))?;
        for row in rows {
            let [left, right] = row.cells(&sources);
            context.out.line(&join(
                row.number(0, digits).then(left),
                row.change.mark(),
                row.number(1, digits).then(right),
            ))?;
        }
    }
    Ok(all.iter().any(|row| row.change != Change::Same))
}
