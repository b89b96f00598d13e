//! `set`, `unset`, `add`, `remove`, `move` and `undo`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use serde_json::json;

use super::{Context, Failure, Outcome, json as form, usage};
use crate::edit::{self, Plan, Request, Which};
use crate::inspect::Need;
use crate::model::{Destination, KeyPath, Kind, Schema};
use crate::present::{self, Line, Tone, fix, preview};
use crate::targets::{self, Target};

pub fn edit(context: &mut Context, request: &Request, dry_run: bool) -> Outcome {
    if context.detection.is_some()
        && let Some(target) = intended_target(context, request)?
    {
        context.inspector.target = target;
    }
    let plan = if dry_run {
        edit::plan(&context.inspector, request)?
    } else {
        edit::apply(&context.inspector, request)?
    };
    // Its reports are left for the end of the process to clear away, as any lasting report is.
    let plan = ManuallyDrop::new(plan);
    let mut notes = preview::notes(&plan);
    notes.extend(way_that_counts(context, &plan, request));
    let printed = print(context, &plan, &notes, dry_run).and_then(|()| context.out.flush());

    // Status 2 means that nothing was written, which is no longer true.
    let was_written = !dry_run && !plan.changes_nothing();
    if let Err(error) = &printed
        && was_written
    {
        if error.kind() != io::ErrorKind::BrokenPipe {
            let _ = writeln!(io::stderr(), "whyconf: saved, but cannot print: {error}");
        }
        return Err(Failure::Reported(0));
    }
    Ok(printed?)
}

/// The target that an edit is meant for, if its key or layer tells. A write never guesses.
fn intended_target(
    context: &Context,
    request: &Request,
) -> Result<Option<&'static dyn Target>, Failure> {
    let env = &context.inspector.env;
    let Some(key) = request.key() else {
        return Ok(None);
    };
    let mut fitting = Vec::new();
    for found in targets::detect(env) {
        let target = found.target;
        if found.is_present()
            && target.info().lacked_option(env).is_none()
            && takes(target.schema(env), key, request)
        {
            fitting.push(target);
        }
    }
    // A key that one target spells out means more than one that fits another's free-form table.
    if fitting
        .iter()
        .any(|target| spells_out(target.schema(env), key))
    {
        fitting.retain(|target| spells_out(target.schema(env), key));
    }
    if fitting.len() > 1
        && let Some(id) = named_layer(request)
    {
        fitting.retain(|&target| {
            let report = context
                .inspector
                .switched_to(target)
                .report_on(Need::Values, key);
            report.is_ok_and(|report| report.layer_named(id).is_some())
        });
    }
    match fitting.as_slice() {
        [] => Ok(None),
        [only] => Ok(Some(*only)),
        several => {
            let names: Vec<&str> = several.iter().map(|target| target.info().id).collect();
            let message = format!(
                "several targets have the key {key} ({}); say which with --target",
                names.join(", ")
            );
            Err(usage(edit::mask_message(&context.inspector, key, message)))
        }
    }
}

/// Whether the request makes sense for a target with this schema.
fn takes(schema: &Schema, key: &KeyPath, request: &Request) -> bool {
    if !schema.knows(key) {
        return false;
    }
    let setting = schema.setting(key);
    let is_group = setting.is_none() && schema.node(key).is_some();
    match request {
        Request::Set { .. } => !is_group,
        Request::Add { .. } | Request::Remove { .. } => {
            !is_group && setting.is_none_or(|setting| setting.takes(Kind::List))
        }
        _ => true,
    }
}

fn spells_out(schema: &Schema, key: &KeyPath) -> bool {
    let is_index = |name: &String| name.parse::<usize>().is_ok();
    let names: KeyPath = key
        .segments()
        .iter()
        .take_while(|name| !is_index(name))
        .collect();
    schema
        .node(&names.parent())
        .is_some_and(|parent| parent.names(names.last()))
}

fn named_layer(request: &Request) -> Option<&str> {
    match request {
        Request::Move { from, .. } => Some(from),
        Request::Set { to: layer, .. }
        | Request::Add { to: layer, .. }
        | Request::Unset { from: layer, .. }
        | Request::Remove { from: layer, .. } => match layer {
            Destination::Layer(id) => Some(id),
            Destination::Global | Destination::Effective => None,
        },
        _ => None,
    }
}

/// For a value that was written in vain: the command that would make it count.
fn way_that_counts(context: &Context, plan: &Plan, request: &Request) -> Option<Line> {
    let (_, lost) = plan.written_in_vain()?;
    let (verb, key, text) = match request {
        Request::Set { key, text, .. } => ("set", key, text),
        Request::Add { list, text, .. } => ("add", list, text),
        _ => return None,
    };
    let layer = match edit::layer_that_counts(&context.inspector, request) {
        Ok(layer) => layer?,
        Err(refusal) => return Some(Line::new().dim(format!("And {refusal}."))),
    };
    // What lost may be only one member of what was typed.
    let written = plan.new.layer(lost.node.origin.layer).tree.as_ref();
    let written = written
        .and_then(|tree| tree.find(&plan.key))
        .unwrap_or(&lost.node);
    let is_secret = written.is_masked() || lost.node.is_masked();
    let value = if is_secret { "VALUE" } else { text };
    let is_masked = plan.key != *key;
    let key = if is_masked { "KEY" } else { &key.to_string() };
    let command = fix::command_line(&plan.new, &[verb, key, value, "--layer", &layer]);
    Some(
        Line::new()
            .plain("To make it count: ")
            .hang()
            .add(Tone::Accent, command),
    )
}

fn print(context: &mut Context, plan: &Plan, notes: &[Line], dry_run: bool) -> io::Result<()> {
    if context.json {
        let body = as_json(plan, notes, dry_run);
        return context.out.json(&form::envelope(&plan.new, body));
    }
    print_diffs(context, plan, dry_run)?;
    if let Some(result) = preview::result(plan) {
        context.out.line(&result)?;
    }
    context.out.lines(notes)
}

/// What was done to which files, and their diffs.
pub fn print_diffs(context: &mut Context, plan: &Plan, dry_run: bool) -> io::Result<()> {
    let verb = if plan.changes_nothing() {
        "Nothing to change in"
    } else if dry_run {
        "Would change"
    } else if plan.is_undo() {
        "Restored"
    } else {
        "Saved"
    };
    let heading = Line::of(
        Tone::Strong,
        format!("{verb} {}", preview::file_names(plan)),
    );
    context
        .out
        .line(&heading.dim(format!(" ({})", plan.new.target)))?;
    context.out.lines(&preview::diffs(plan))
}

pub fn as_json(plan: &Plan, notes: &[Line], dry_run: bool) -> serde_json::Value {
    let texts = |lines: &[Line]| lines.iter().map(Line::text).collect::<Vec<_>>();
    let mut files = Vec::new();
    for file in plan.changed_files() {
        let layer = plan.new.layer_of_file(&file.path);
        files.push(json!({
            "file": form::file(Some(&file.path)),
            "layer": layer.map(|id| &plan.new.layer(id).id),
            "diff": texts(&preview::file_diff(plan, file)),
        }));
    }
    let is_about_a_key = !plan.key.is_empty();
    json!({
        "file": form::file(plan.files.first().map(|file| &*file.path)),
        "key": plan.key.to_string(),
        "changed": !plan.changes_nothing(),
        "written": !dry_run && !plan.changes_nothing(),
        "effective": is_about_a_key.then(|| plan.new.value(&plan.key)),
        "takes_effect": plan.written_in_vain().is_none(),
        "diff": texts(&preview::diffs(plan)),
        "files": files,
        "notes": texts(notes),
    })
}

/// Without `--target`, the history of every target counts.
fn which_edits(context: &Context) -> Which {
    match context.detection {
        Some(_) => Which::LatestOfAny,
        None => Which::LatestOfTarget,
    }
}

/// `position` counts from 1, in the list that [`list_history`] prints.
pub fn undo(context: &mut Context, position: Option<usize>, dry_run: bool) -> Outcome {
    let mut which = which_edits(context);
    if let Some(position) = position {
        let history = edit::history(&context.inspector, which)?;
        let entry = position.checked_sub(1).and_then(|index| history.get(index));
        let entry =
            entry.ok_or_else(|| usage(format!("`whyconf undo --list` has no edit {position}")))?;
        which = Which::Numbered(entry.number);
    }
    edit(context, &Request::Undo(which), dry_run)
}

pub fn list_history(context: &mut Context) -> Outcome {
    let history = edit::history(&context.inspector, which_edits(context))?;
    let time_of = |entry: &edit::HistoryEntry| {
        jiff::Timestamp::from_millisecond(entry.number).unwrap_or_default()
    };
    if context.json {
        let mut edits = Vec::new();
        for entry in &history {
            let files = entry.files.iter().map(|file| form::file(Some(file)));
            edits.push(json!({
                "time": time_of(entry).to_string(),
                "target": entry.target,
                "summary": entry.summary,
                "files": files.collect::<Vec<_>>(),
                "blocked": entry.blocked,
            }));
        }
        return Ok(context.out.json(&json!({ "edits": edits }))?);
    }
    if history.is_empty() {
        return Ok(context
            .out
            .line(&Line::new().dim("There is no edit to undo."))?);
    }
    let env = &context.inspector.env;
    let home = env.home_folder();
    for (index, entry) in history.iter().enumerate() {
        let files: Vec<String> = entry.files.iter().map(|file| home.shorten(file)).collect();
        let number = Line::of(Tone::Accent, format!("{:>2}  ", index + 1)).hang();
        let age = present::age(time_of(entry), env.now);
        context
            .out
            .line(&number.add(Tone::Strong, &entry.summary).dim(format!(
                "  {}, {age}, {}",
                entry.target,
                files.join(" and ")
            )))?;
        if let Some(why) = &entry.blocked {
            context
                .out
                .line(&Line::of(Tone::Warning, "└ ").hang().plain(why).indented(4))?;
        }
    }
    Ok(())
}
