//! `set`, `unset` and `undo`.

use serde_json::json;

use super::{Context, Failure, Outcome, json as form, usage};
use crate::edit::{self, Request};
use crate::environment::Environment;
use crate::present::{Line, Tone, preview};
use crate::targets::{self, Target};

/// The target that a write is meant for, if the key or the history tells. A write never guesses.
fn intended(env: &Environment, request: &Request) -> Result<Option<&'static dyn Target>, Failure> {
    let fitting = targets::detect(env)
        .into_iter()
        .filter(|found| found.target.info().lacked_option(env).is_none());
    let writable = fitting.filter_map(|found| {
        Some((
            edit::Writable::of(
                &crate::inspect::Inspector {
                    target: found.target,
                    env: env.clone(),
                    reveal: false,
                }
                .report(crate::inspect::Need::Values)
                .ok()?,
            )?,
            found,
        ))
    });
    let (Request::Set(key, _) | Request::Unset(key)) = request else {
        let edited = writable
            .filter_map(|(file, found)| Some((edit::last_edit(env, &file.path)?, found.target)));
        return Ok(edited
            .max_by_key(|(when, _)| *when)
            .map(|(_, target)| target));
    };
    // A key that is only a group of others is no sign: it cannot be given a plain value.
    let takes_key = |file: &edit::Writable| {
        file.schema.knows(key)
            && (matches!(request, Request::Unset(_))
                || file
                    .schema
                    .node(key)
                    .is_none_or(|rows| rows.setting.is_some()))
    };
    match writable
        .filter(|(file, found)| found.is_present() && takes_key(file))
        .map(|(_, found)| found.target)
        .collect::<Vec<_>>()
        .as_slice()
    {
        [] => Ok(None),
        [only] => Ok(Some(*only)),
        several => {
            let names: Vec<_> = several.iter().map(|target| target.info().id).collect();
            Err(usage(format!(
                "several targets have the key {key} ({}); say which with --target",
                names.join(", ")
            )))
        }
    }
}

pub fn edit(context: &mut Context, request: &Request, dry_run: bool) -> Outcome {
    if context.detection.is_some() {
        context.inspector.target =
            intended(&context.inspector.env, request)?.unwrap_or(context.inspector.target);
    }
    let plan = if dry_run {
        edit::plan(&context.inspector, request)?
    } else {
        edit::apply(&context.inspector, request)?
    };
    let (report, diff, outcome) = (
        &plan.new,
        preview::file_diff(&plan),
        preview::outcome(&plan),
    );
    if context.json {
        let texts = |lines: &[Line]| lines.iter().map(Line::text).collect::<Vec<_>>();
        let body = json!({
            "file": form::file(Some(&plan.file.path)),
            "key": plan.key.to_string(),
            "changed": !plan.changes_nothing(),
            "written": !dry_run && !plan.changes_nothing(),
            "effective": report.value(&plan.key),
            "diff": texts(&diff),
            "notes": texts(&outcome[1..]),
        });
        return Ok(context.out.json(&form::envelope(report, body))?);
    }
    let verb = match () {
        () if plan.changes_nothing() => "Nothing to change in",
        () if dry_run => "Would change",
        () if plan.is_undo() => "Restored",
        () => "Saved",
    };
    context.out.line(
        &Line::of(
            Tone::Strong,
            format!("{verb} {}", report.short_from_home(&plan.file.path)),
        )
        .dim(format!(" ({})", report.target)),
    )?;
    context.out.lines(&diff)?;
    Ok(context.out.lines(&outcome)?)
}
