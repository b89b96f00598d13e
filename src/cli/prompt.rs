//! `prompt`: the text that the model is given, predicted or recorded, or its budget.

use std::io;

use serde_json::{Value, json};

use super::args::PromptArgs;
use super::watch::watched;
use super::{Context, Failure, Outcome, json as form};
use crate::inspect::Need;
use crate::live::{self, Mode};
use crate::model::{Part, Prompt, Report};
use crate::present::prompt::{self as present, Budget, Source, estimated_tokens};
use crate::present::{Line, Tone, fix};

/// A wider budget would only put the names further from their sizes.
const MAX_COLUMNS: usize = 110;

pub fn prompt(context: &mut Context, options: &PromptArgs) -> Outcome {
    let recorded;
    let report = if options.live {
        let mode = Mode {
            headless: options.headless,
            start_servers: options.start_servers,
        };
        recorded = watched(options.timeout, |watch| {
            live::capture(&context.inspector, mode, watch)
        })?;
        &recorded
    } else {
        &*context.report_without_fields(Need::Prompt)?
    };
    let Some(prompt) = &report.prompt else {
        let message = format!("{} is not an agent, and has no prompt", report.target);
        return Err(Failure::Absent(message));
    };
    if context.json {
        let body = prompt_json(report, prompt);
        context.out.json(&form::envelope(report, body))?;
    } else if options.sources {
        print_budget(context, report, prompt)?;
    } else {
        print_text(context, report, prompt)?;
    }
    match &prompt.error {
        Some(error) => Err(Failure::Absent(error.clone())),
        None => Ok(()),
    }
}

fn print_text(context: &mut Context, report: &Report, prompt: &Prompt) -> io::Result<()> {
    context.out.exact(&(prompt.text() + "\n"))?;
    // A script gets a prediction bare. How a recording was made must be said in any case.
    if prompt.recording.is_some() || context.out.columns.is_some() {
        let budget = Budget::of(report, prompt);
        context.out.remark(&summary(report, prompt, &budget))?;
    }
    Ok(())
}

fn print_budget(context: &mut Context, report: &Report, prompt: &Prompt) -> io::Result<()> {
    context.heading(report)?;
    let budget = Budget::of(report, prompt);
    let columns = context.out.columns.unwrap_or(MAX_COLUMNS).min(MAX_COLUMNS);
    for (index, source) in budget.sources.iter().enumerate() {
        context.out.line(&budget.row(index, columns))?;
        if let Some(cut) = &source.cut {
            let why = Line::of(Tone::Warning, "✂ ").hang().plain(cut);
            context.out.line(&why.indented(2))?;
        }
    }
    context.out.blank()?;
    let mut lines = Vec::from_iter(budget.by_kind());
    lines.extend(summary(report, prompt, &budget));
    lines.extend(how_to_switch_off(report, &budget));
    lines.extend(present::error(prompt));
    lines.extend(present::notes(prompt));
    context.out.lines(&lines)
}

/// The total, what it leaves out, and what would count that too.
fn summary(report: &Report, prompt: &Prompt, budget: &Budget) -> Vec<Line> {
    let mut lines = vec![Line::of(Tone::Strong, budget.total())];
    lines.extend(budget.not_counted());
    match &prompt.recording {
        Some(recording) => {
            lines.push(present::origin(report, recording));
            lines.extend(present::not_sent(report, recording));
            if recording.has_unstarted_servers {
                lines.push(Line::new().dim("Add --start-servers to count the local servers."));
            }
        }
        None if live::can_start(report.target) => {
            let target = report.target;
            let hint = format!("`whyconf -t {target} prompt --live` records all that it sends.");
            lines.push(Line::new().dim(hint));
        }
        None => {}
    }
    lines
}

/// The command for the largest source that has a switch. The user's own come before the agent's tools.
fn how_to_switch_off(report: &Report, budget: &Budget) -> Option<Line> {
    let with_command = |source: &Source| {
        let command = fix::command(report, &source.switch_off(report)?)?;
        let label = Line::new().dim(format!("To switch {} off: ", source.name));
        Some(label.plain(command))
    };
    let mut own = budget.sources.iter().filter(|source| source.kind != "tool");
    own.find_map(with_command)
        .or_else(|| budget.sources.iter().find_map(with_command))
}

fn prompt_json(report: &Report, prompt: &Prompt) -> Value {
    let budget = Budget::of(report, prompt);
    let mut parts = Vec::new();
    for (part, &source) in prompt.parts.iter().zip(&budget.source_of) {
        let mut json = part_json(part);
        json["item"] = json!(budget.sources[source].item(report).map(|item| {
            json!({"capability": item.capability.id(), "name": item.name, "provider": item.provider})
        }));
        let switch_off = budget.sources[source].switch_off(report);
        json["switch_off"] = json!(switch_off.and_then(|switch| fix::command(report, &switch)));
        parts.push(json);
    }
    let recording = prompt.recording.as_ref().map(|recording| {
        json!({
            "start": recording.start.word(),
            "model": recording.model,
            "not_sent": Vec::from_iter(recording.not_sent.iter().map(part_json)),
        })
    });
    json!({
        "text": prompt.text(),
        "parts": parts,
        "bytes": budget.bytes,
        "estimated_tokens": estimated_tokens(budget.bytes),
        "not_counted": budget.uncounted,
        "live": recording,
        "notes": prompt.notes,
        "error": prompt.error,
    })
}

fn part_json(part: &Part) -> Value {
    json!({
        "kind": part.kind.word(),
        "role": part.role.word(),
        "label": part.label,
        "file": form::file(part.file.as_deref()),
        "line": part.first_line(),
        "lines": part.lines,
        "bytes": part.bytes(),
        "estimated_tokens": estimated_tokens(part.bytes()),
        "cut": part.cut,
        "text": part.text,
    })
}
