//! `show` and `get`.

use std::io::{self, IsTerminal, Write};

use super::args::{Export, ShowArgs};
use super::output::Output;
use super::{Context, Failure, Outcome, usage};
use crate::inspect::Need;
use crate::model::{Field, KeyPath, LayerKind, MASK, Node, Origin, Report, Severity, Value};
use crate::present::snapshot::Snapshot;
use crate::present::{self, Line, Tone, field};

const WIDEST_CELL: usize = 44;

pub fn get(context: &mut Context, key: &KeyPath) -> Outcome {
    let report = context.report_for_value(key)?;
    let Some(value) = report.value(key) else {
        return Err(no_such_key(&report, key));
    };
    let mut text = value.bare();
    // A script would take the mask for the value, and might write it back.
    if !context.inspector.reveal && text.contains(MASK) {
        return Err(usage(format!(
            "{key} holds a secret; --reveal prints it, and `whyconf show {key}` masks it"
        )));
    }
    // A person is told whose value this is. Standard output stays bare, and a script's log quiet.
    if context.detection.is_some() && io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "({})", report.target);
    }
    if context.json {
        return Ok(context.out.json(value)?);
    }
    text.push('\n');
    Ok(context.out.exact(&text)?)
}

pub fn show(context: &mut Context, args: &ShowArgs) -> Outcome {
    let prefix = args.prefix.clone().unwrap_or_default();
    let need = if context.json && prefix.is_empty() {
        // It may be saved for `diff --against`, which compares the instructions too.
        Need::Prompt
    } else if context.json {
        Need::Items
    } else {
        Need::Values
    };
    let report = &*context.report(need)?;
    if !prefix.is_empty() && report.fields_under(&prefix).next().is_none() {
        return Err(no_such_key(report, &prefix));
    }
    if let Some(format) = args.format {
        return export(context, &excerpt_of(report, &prefix, args.changed), format);
    }
    let fields = report.fields_under(&prefix);
    let fields = fields.filter(|field| !args.changed || field.is_changed());
    if context.json {
        return Ok(context.out.json(&Snapshot::with_fields(report, fields))?);
    }

    context.heading(report)?;
    // Keys that are neither set nor have a default are listed only when asked for by name.
    let is_listed =
        |field: &&Field| field.value.is_some() || field.is_changed() || !prefix.is_empty();
    print_table(&mut context.out, report, fields.filter(is_listed))?;

    if report.count(Severity::Error) + report.count(Severity::Warning) > 0 {
        let totals = Line::of(Tone::Warning, present::diagnostic::totals(report));
        let line = totals.dim(" in the settings; `whyconf check` lists them.");
        context.out.blank()?;
        context.out.line(&line)?;
    }
    Ok(())
}

pub fn print_table<'r>(
    out: &mut Output,
    report: &Report,
    fields: impl Iterator<Item = &'r Field> + Clone,
) -> io::Result<()> {
    let in_terminal = out.columns.is_some();
    let mut files = Vec::new();
    for layer in &report.layers {
        files.push(layer.file.as_deref().map(|file| report.short(file)));
    }
    let rows = fields.map(|field| row(report, &files, field, in_terminal));
    out.table(rows, WIDEST_CELL)
}

/// `files` has the short name of each layer's file.
fn row(report: &Report, files: &[Option<String>], field: &Field, in_terminal: bool) -> [Line; 4] {
    let mut value = field::shown_value(field);
    if in_terminal {
        value = value.clipped(WIDEST_CELL);
    }
    let mut source = Line::new();
    if let Some(written) = field.value_or_loser()
        && let Some(file) = &files[written.origin.layer.index()]
    {
        source = source.dim(present::at_line(file, report.line(written.origin)));
    }
    let key = Line::new().plain(field.key.to_string());
    [key, value, field::badge(report, field), source]
}

fn no_such_key(report: &Report, key: &KeyPath) -> Failure {
    let target = report.target;
    if report.schema.knows(key) {
        return Failure::Absent(format!("{key} is not set in {target}"));
    }
    Failure::Absent(match report.schema.nearest(key) {
        Some(nearest) if nearest != *key => {
            format!("{target} has no key {key}; did you mean {nearest}?")
        }
        _ => format!("{target} has no key {key}"),
    })
}

/// The part of the effective configuration that was asked for, in its place.
fn excerpt_of(report: &Report, prefix: &KeyPath, only_changed: bool) -> Node {
    let mut tree = Node::empty_table(Origin::default());
    if let Some(value) = report.value(prefix) {
        tree.put(prefix, value.clone());
    }
    if only_changed {
        remove_defaults(report, &mut tree);
    }
    tree
}

/// Returns whether anything that a layer sets is left of `node`.
fn remove_defaults(report: &Report, node: &mut Node) -> bool {
    if let Value::Table(table) = &mut node.value
        && !table.is_empty()
    {
        table.retain(|_, member| remove_defaults(report, member));
        return !table.is_empty();
    }
    let is_set = |node: &Node| report.layer(node.origin.layer).kind != LayerKind::Defaults;
    is_set(node) || node.items().iter().any(is_set)
}

fn export(context: &mut Context, tree: &Node, format: Export) -> Outcome {
    let text = match format {
        Export::Json => return Ok(context.out.json(tree)?),
        Export::Yaml => serde_yaml::to_string(tree).map_err(cannot_export)?,
        Export::Toml => {
            // By way of a table, which puts plain values before the headers.
            let table = toml::Value::try_from(tree).map_err(cannot_export)?;
            toml::to_string(&table).map_err(cannot_export)?
        }
    };
    Ok(context.out.exact(&text)?)
}

fn cannot_export(why: impl std::error::Error) -> Failure {
    usage(format!(
        "the configuration cannot be written in this format: {why}"
    ))
}
