//! `show` and `get`.

use std::io::{self, IsTerminal, Write};

use super::args::Export;
use super::{Context, Failure, Outcome, usage};
use crate::inspect::Need;
use crate::model::{KeyPath, LayerKind, MASK, Node, Report, Severity, Value};
use crate::present::snapshot::Snapshot;
use crate::present::{self, Line, Tone, field};

const WIDEST_CELL: usize = 44;

fn no_such_key(report: &Report, key: &KeyPath) -> Failure {
    Failure::Absent(
        match report.schema.nearest(key).filter(|nearest| nearest != key) {
            _ if report.schema.knows(key) => format!("{key} is not set in {}", report.target),
            Some(nearest) => format!(
                "{} has no key {key}; did you mean {nearest}?",
                report.target
            ),
            None => format!("{} has no key {key}", report.target),
        },
    )
}

pub fn get(context: &mut Context, key: &KeyPath) -> Outcome {
    let report = context.report_on(Need::Values, key)?;
    let value = report.value(key).ok_or_else(|| no_such_key(report, key))?;
    // A script would take the mask for the value, and might write it back.
    if !context.inspector.reveal && value.bare().contains(MASK) {
        return Err(usage(format!(
            "{key} holds a secret; --reveal prints it, and `whyconf show {key}` masks it"
        )));
    }
    // Standard output stays bare, and a script's log stays quiet.
    if context.detection.is_some() && io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "({})", report.target);
    }
    Ok(if context.json {
        context.out.json(value)
    } else {
        context.out.exact(&(value.bare() + "\n"))
    }?)
}

pub fn show(
    context: &mut Context,
    prefix: &KeyPath,
    changed: bool,
    format: Option<Export>,
) -> Outcome {
    let report = context.report(if context.json {
        Need::Items
    } else {
        Need::Values
    })?;
    if !prefix.is_empty() && report.fields_under(prefix).next().is_none() {
        return Err(no_such_key(report, prefix));
    }
    let fields = report
        .fields_under(prefix)
        .filter(|field| !changed || field.is_changed());
    if let Some(format) = format {
        return export(context, &excerpt_of(report, prefix, changed), format);
    }
    if context.json {
        return Ok(context.out.json(&Snapshot::with_fields(report, fields))?);
    }

    context.heading(report)?;
    let in_terminal = context.out.columns.is_some();
    let rows = fields
        .filter(|field| field.value.is_some() || field.is_changed() || !prefix.is_empty())
        .map(|field| {
            let written = field.value_or_loser();
            let value = if in_terminal {
                field::shown_value(field).clipped(WIDEST_CELL)
            } else {
                field::shown_value(field)
            };
            [
                Line::new().plain(field.key.to_string()),
                value,
                field::badge(report, field),
                Line::new().dim(
                    written
                        .map(|node| field::source(report, node))
                        .unwrap_or_default(),
                ),
            ]
        });
    context.out.table(rows, WIDEST_CELL)?;
    if report.count(Severity::Error) + report.count(Severity::Warning) > 0 {
        context.out.blank()?;
        context.out.line(
            &Line::of(Tone::Warning, present::diagnostic::totals(report))
                .dim(" in the settings; `whyconf check` lists them."),
        )?;
    }
    Ok(())
}

/// The part of the effective configuration that was asked for, in its place.
fn excerpt_of(report: &Report, prefix: &KeyPath, changed: bool) -> Node {
    fn keep_set(report: &Report, node: &mut Node) -> bool {
        let from_layer = |node: &Node| report.layer(node.origin.layer).kind != LayerKind::Defaults;
        match &mut node.value {
            Value::Table(table) if !table.is_empty() => {
                table.retain(|_, member| keep_set(report, member));
                !table.is_empty()
            }
            _ => from_layer(node) || node.items().iter().any(from_layer),
        }
    }
    let mut tree = Node::empty_table(Default::default());
    report
        .value(prefix)
        .into_iter()
        .for_each(|node| tree.put(prefix, node.clone()));
    if changed {
        keep_set(report, &mut tree);
    }
    tree
}

fn export(context: &mut Context, tree: &Node, format: Export) -> Outcome {
    let text = match format {
        Export::Json => return Ok(context.out.json(tree)?),
        Export::Yaml => serde_yaml::to_string(tree).map_err(|error| error.to_string()),
        Export::Toml => toml::Value::try_from(tree)
            .and_then(|table| toml::to_string(&table))
            .map_err(|error| error.to_string()),
    };
    Ok(context.out.exact(&text.map_err(|why| {
        usage(format!(
            "the configuration cannot be written in this format: {why}"
        ))
    })?)?)
}
