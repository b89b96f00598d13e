//! `check --fix`.

use super::{Context, Failure, usage, write};
use crate::edit::{self, Plan, Refusal, Request, SafeFixes};
use crate::inspect::Need;
use crate::model::Report;
use crate::present::{Line, Tone, diagnostic, preview};

/// How often the fixes are planned anew because another program saved first.
const MAX_ATTEMPTS: usize = 5;

/// Applies every safe fix, or with `at` the fix of the one problem there, safe or not.
pub fn apply(context: &Context, at: Option<&str>, dry_run: bool) -> Result<SafeFixes, Failure> {
    let mut attempts = 0;
    loop {
        let fixes = match at {
            Some(position) => plan_one(context, position)?,
            None => edit::plan_safe_fixes(&context.inspector)?,
        };
        if dry_run {
            return Ok(fixes);
        }
        attempts += 1;
        match edit::save(&context.inspector, &fixes.plan) {
            Err(Refusal::ChangedSincePreview(_)) if attempts < MAX_ATTEMPTS => {}
            saved => return Ok(saved.map(|()| fixes)?),
        }
    }
}

fn plan_one(context: &Context, position: &str) -> Result<SafeFixes, Failure> {
    let mut report = context.inspector.report(Need::Items)?;
    edit::suggest_fixes(&mut report);
    let position = &as_check_prints_it(context, &report, position);
    for problem in &report.diagnostics {
        let (Some(place), Some(fix)) = (&problem.place, &problem.fix) else {
            continue;
        };
        if diagnostic::position(&report, place) == *position {
            let plan = edit::plan(&context.inspector, &Request::Apply(*fix.clone()))?;
            let applied = vec![fix.summary.clone()];
            return Ok(SafeFixes { plan, applied });
        }
    }
    Err(usage(format!(
        "no problem at {position} has a fix; `whyconf check` prints the commands for those that do"
    )))
}

/// The position may come from an editor or from JSON, which spell the file in full.
fn as_check_prints_it(context: &Context, report: &Report, position: &str) -> String {
    let env = &context.inspector.env;
    let is_position = |letter: char| letter == ':' || letter.is_ascii_digit();
    let file = position.trim_end_matches(is_position);
    report.short(&env.expand(file, &env.cwd)) + &position[file.len()..]
}

pub fn print(context: &mut Context, fixes: &SafeFixes, dry_run: bool) -> std::io::Result<()> {
    if fixes.applied.is_empty() {
        context
            .out
            .line(&Line::new().dim("No problem has a fix that is safe to apply unasked."))?;
        return context.out.blank();
    }
    for summary in &fixes.applied {
        context
            .out
            .line(&Line::of(Tone::Good, "✓ ").hang().plain(summary))?;
    }
    write::print_diffs(context, &fixes.plan, dry_run)?;
    context.out.lines(&preview::notes(&fixes.plan))?;
    context.out.blank()
}

pub fn as_json(fixes: &SafeFixes, dry_run: bool) -> serde_json::Value {
    let plan: &Plan = &fixes.plan;
    let mut json = write::as_json(plan, &preview::notes(plan), dry_run);
    json["applied"] = fixes.applied.clone().into();
    json
}
