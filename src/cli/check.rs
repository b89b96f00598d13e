//! `check` and `can`: the two commands that give a verdict.

use std::io;

use serde_json::json;

use super::args::{CheckArgs, CheckFormat};
use super::json::{self as form, Lazy};
use super::{Context, Failure, Outcome, fix, usage};
use crate::edit::{self, SafeFixes};
use crate::inspect::Need;
use crate::model::{CitedRule, Diagnostic, Place, Question, Report, Severity};
use crate::present::snapshot::DiagnosticRecord;
use crate::present::{Line, Tone, answer, diagnostic, printable};

pub fn check(context: &mut Context, args: &CheckArgs) -> Outcome {
    let mut inspector = context.inspector.clone();
    let mut fixes = None;
    if args.fix {
        let applied = fix::apply(context, args.at.as_deref(), args.dry_run)?;
        if args.dry_run {
            inspector.env = applied.plan.environment_afterwards(&inspector.env);
        }
        fixes = Some(applied);
    }
    let mut report = inspector.report(Need::Prompt)?;
    edit::suggest_fixes(&mut report);
    let printed = print_problems(context, &report, fixes.as_ref(), args);
    // The verdict holds even if nobody is left to read the reasons.
    if report.count(Severity::Error) > 0 {
        return Err(Failure::Reported(1));
    }
    Ok(printed?)
}

fn print_problems(
    context: &mut Context,
    report: &Report,
    fixes: Option<&SafeFixes>,
    args: &CheckArgs,
) -> io::Result<()> {
    let format = args.format;
    if context.json {
        #[derive(serde::Serialize)]
        struct Body<D> {
            ok: bool,
            diagnostics: D,
            #[serde(skip_serializing_if = "Option::is_none")]
            fixes: Option<serde_json::Value>,
        }
        let problems = report.diagnostics.iter();
        let body = Body {
            ok: report.ok(),
            diagnostics: Lazy(problems.map(|problem| DiagnosticRecord::of(report, problem))),
            fixes: fixes.map(|fixes| fix::as_json(fixes, args.dry_run)),
        };
        return context.out.json(&form::envelope(report, body));
    }
    if format == CheckFormat::Github {
        let root = context
            .inspector
            .env
            .path_var("GITHUB_WORKSPACE")
            .unwrap_or_else(|| report.cwd.clone());
        return report
            .diagnostics
            .iter()
            .try_for_each(|problem| context.out.exact(&annotation(problem, &root)));
    }
    context.heading(report)?;
    if let Some(fixes) = fixes {
        fix::print(context, fixes, args.dry_run)?;
    }
    for problem in &report.diagnostics {
        context.out.lines(&diagnostic::explain(report, problem))?;
        context.out.blank()?;
    }
    let (tone, verdict) = match (report.ok(), report.count(Severity::Error)) {
        (true, 0) => (Tone::Good, "accepts this configuration"),
        (true, _) => (Tone::Warning, "carries on without what is broken"),
        (false, _) => (Tone::Error, "rejects this configuration"),
    };
    context.out.line(
        &Line::of(Tone::Strong, diagnostic::totals(report))
            .plain(". ")
            .add(tone, format!("{} {verdict}.", report.target)),
    )
}

/// One workflow command. No text of the user's can end it or start another.
fn annotation(problem: &Diagnostic, root: &std::path::Path) -> String {
    let data = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut properties = vec![format!("title={}", problem.code)];
    if let Some((place, path)) = problem
        .place
        .as_ref()
        .and_then(|place| Some((place, place.path()?)))
    {
        properties.push(format!(
            "file={}",
            property(&path.strip_prefix(root).unwrap_or(path).to_string_lossy())
        ));
        properties.extend(
            place
                .line()
                .zip(place.column())
                .map(|(line, column)| format!("line={line},col={column}")),
        );
    }
    let level = if problem.severity == Severity::Note {
        "notice"
    } else {
        problem.severity.word()
    };
    let help = problem
        .help
        .as_ref()
        .map(|help| format!("%0A{}", data(help)))
        .unwrap_or_default();
    format!(
        "::{level} {}::{}{help}\n",
        properties.join(","),
        data(&problem.message)
    )
}

pub fn can(context: &mut Context, words: &str) -> Outcome {
    let question = Question::parse(words)
        .ok_or_else(|| usage(format!("a question is {}", Question::FORMS)))?;
    // Without --target, the question goes to the first target here that can answer it.
    let able = crate::targets::detect(&context.inspector.env)
        .into_iter()
        .filter(|found| found.is_present() && found.target.info().has_permissions);
    if context.detection.is_some()
        && !context.inspector.target.info().has_permissions
        && let Some(found) =
            able.min_by_key(|found| !matches!(found.presence, crate::targets::Presence::Project(_)))
    {
        context.inspector.target = found.target;
        context.detection = Some(found);
    }
    let (report, found) = &context.inspector.answer(&question)?;
    if !context.json {
        context.heading(report)?;
        return Ok(context.out.lines(&answer::explain(report, found))?);
    }
    let rule = |rule: &CitedRule| {
        let place = rule.place.as_ref();
        json!({
            "rule": rule.text,
            "file": form::file(place.and_then(Place::path)),
            "line": place.and_then(Place::line),
            "note": rule.note,
        })
    };
    let body = json!({
        "verdict": found.verdict.word(),
        "certain": found.certain,
        "reason": found.reason,
        "decided_by": found.decided_by.as_ref().map(rule),
        "lost": found.lost.iter().map(rule).collect::<Vec<_>>(),
    });
    Ok(context.out.json(&form::envelope(report, body))?)
}
