//! What an edit will do: the file's diff, and the value that will then be effective.

use std::sync::Arc;

use super::diff::{Change, by_line};
use super::{Line, Tone, diagnostic, field, layer};
use crate::edit::Plan;
use crate::model::{Loss, Report, Source};

const CONTEXT: usize = 2;

fn source(report: &Report) -> Arc<Source> {
    report
        .global_layer()
        .and_then(|id| report.layer(id).source.clone())
        .unwrap_or_default()
}

/// The changed lines with some context, as in a unified diff.
pub fn file_diff(plan: &Plan) -> Vec<Line> {
    let sources = [source(&plan.old), source(&plan.new)];
    let rows = by_line(&sources);
    let is_near_change = |index: usize| {
        rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)]
            .iter()
            .any(|row| row.change != Change::Same)
    };
    let digits = rows.len().to_string().len();
    let (mut lines, mut added, mut last) = (Vec::new(), Vec::new(), None);
    for (index, row) in rows
        .iter()
        .enumerate()
        .filter(|(index, _)| is_near_change(*index))
    {
        let [old, new] = row.cells(&sources);
        if row.change == Change::Same {
            lines.append(&mut added);
            lines.extend(
                last.filter(|last| last + 1 < index)
                    .map(|_| Line::new().dim("…")),
            );
            lines.push(
                row.number(1, digits)
                    .plain("  ")
                    .hang()
                    .then(old.in_tone(Tone::Dim)),
            );
        } else {
            lines.extend(row.lines[0].map(|_| {
                row.number(0, digits)
                    .add(Tone::Removed, "- ")
                    .hang()
                    .then(old)
            }));
            added.extend(row.lines[1].map(|_| {
                row.number(1, digits)
                    .add(Tone::Added, "+ ")
                    .hang()
                    .then(new)
            }));
        }
        last = Some(index);
    }
    lines.append(&mut added);
    lines
}

/// The effective value afterwards, and everything that might surprise.
pub fn outcome(plan: &Plan) -> Vec<Line> {
    let (report, key) = (&plan.new, &plan.key);
    let value = report.value(key).map_or_else(
        || Line::new().dim("unset"),
        |node| field::value(node).clipped(120),
    );
    let mut lines = vec![
        Line::new()
            .plain(format!("Effective afterwards: {key} = "))
            .then(value),
    ];
    let warn = |text: String| Line::of(Tone::Warning, "▲ ").hang().add(Tone::Strong, text);

    let fields = report.fields_under(key).chain(report.field_holding(key));
    let mut own_losses = fields
        .flat_map(|field| field.losers.iter().map(move |loser| (field, loser)))
        .filter(|(_, loser)| Some(loser.node.origin.layer) == report.global_layer());
    match own_losses.next() {
        Some((field, loser)) => {
            lines.push(match (field::loss(report, field, loser), &field.value) {
                (None, Some(winner)) => {
                    let source = Some(field::source(report, winner))
                        .filter(|source| !source.is_empty())
                        .map(|source| format!(" ({source})"));
                    warn(format!(
                        "{}{} still wins, so your value will not take effect here.",
                        report.layer(winner.origin.layer).id,
                        source.unwrap_or_default()
                    ))
                }
                (why, _) => {
                    let by = if let Loss::ParentReplaced { by, .. } = loser.loss {
                        format!(" See {}.", layer::file(report, by))
                    } else {
                        String::new()
                    };
                    warn(format!(
                        "Your value will not take effect here. {}{by}",
                        why.unwrap_or_default()
                    ))
                }
            })
        }
        None => {
            let other = report
                .field_holding(key)
                .and_then(|field| field.value.as_ref())
                .filter(|node| Some(node.origin.layer) != report.global_layer());
            lines.extend(other.map(|node| {
                Line::new()
                    .dim("It comes from ")
                    .then(layer::name(report, node.origin.layer))
                    .dim(format!("  {}", field::source(report, node)))
            }));
        }
    }
    lines.extend(plan.new_errors().map(diagnostic::headline));
    if plan
        .old
        .global_layer()
        .is_some_and(|id| plan.old.layer(id).source.is_none())
        && plan
            .file
            .seed
            .as_ref()
            .is_some_and(|seed| seed.members().next().is_some())
    {
        lines.push(
            Line::new()
                .dim("Your older settings are carried over, because they are no longer read once this file exists."),
        );
    }
    let has_comments = source(report)
        .text()
        .lines()
        .any(|line| line.starts_with('#') || line.contains(" #"));
    lines.extend(
        plan.file
            .comment_caveat
            .filter(|_| has_comments && !plan.is_undo())
            .map(|caveat| Line::new().dim(caveat)),
    );
    lines
}
