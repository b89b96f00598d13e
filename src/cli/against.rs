//! `diff --against`: the present state against a git revision, another folder or a saved report.

use std::path::Path;

use serde_json::{Value, json};

use super::diff::Body;
use super::json::{self as form, Lazy};
use super::{Context, Outcome, usage};
use crate::against::{AgainstError, Baseline};
use crate::present::diff::{Entry, LEFT, Pair, RIGHT, Wanted};

pub fn diff(context: &mut Context, name: &str, wanted: Wanted) -> Outcome {
    let failure = |error: AgainstError| usage(format!("--against {name}: {error}"));
    let baseline = Baseline::named(&context.inspector.env, name).map_err(failure)?;
    // A saved report says which target is meant, unless the user has.
    if let Some(target) = baseline.target()
        && context.detection.take().is_some()
    {
        context.inspector.target = target;
    }
    let (report, sheet) = match baseline.compare(&context.inspector, wanted) {
        Ok(compared) => compared,
        Err(AgainstError::Usage(error)) => return Err(error.into()),
        Err(error) => return Err(failure(error)),
    };
    if context.json {
        let body = Body {
            left: &sheet.titles[LEFT],
            right: &sheet.titles[RIGHT],
            rows: Lazy(sheet.entries.iter().map(entry_json)),
            notes: &sheet.notes,
        };
        return Ok(context.out.json(&form::envelope(&report, body))?);
    }
    context.heading(&report)?;
    Ok(context.out.lines(&sheet.lines())?)
}

pub fn entry_json(entry: &Entry) -> Value {
    let mut row = json!({
        "key": entry.topic.name(),
        "kind": entry.topic.kind(),
        "change": entry.change.word(),
    });
    for (name, held) in ["left", "right"].into_iter().zip(&entry.sides) {
        let held = held.as_ref();
        let file = held.and_then(|held| held.file.as_deref());
        let line = held.and_then(|held| held.line);
        let value = json!(held.map(|held| &held.value));
        add_side(&mut row, name, value, file, line);
    }
    row["details"] = entry.pairs.iter().map(pair_json).collect();
    row
}

fn pair_json(pair: &Pair) -> Value {
    let mut row = json!({ "member": null, "change": pair.change.word() });
    if !pair.member.is_empty() {
        row["member"] = json!(pair.member);
    }
    for (name, cell) in ["left", "right"].into_iter().zip(&pair.cells) {
        let cell = cell.as_ref();
        let file = cell.and_then(|cell| cell.file.as_deref());
        let line = cell.and_then(|cell| cell.line);
        let value = json!(cell.map(|cell| &cell.text));
        add_side(&mut row, name, value, file, line);
    }
    row
}

/// Adds the three members of one side, such as `left`, `left_file` and `left_line`.
fn add_side(row: &mut Value, name: &str, value: Value, file: Option<&Path>, line: Option<usize>) {
    row[name] = value;
    row[format!("{name}_file")] = json!(form::file(file));
    row[format!("{name}_line")] = json!(line);
}
