//! `check`: every problem of a configuration, and a status for scripts.

use std::io;

use super::args::{CheckArgs, CheckFormat};
use super::json::{self as form, Lazy};
use super::{Context, Failure, Outcome, fix};
use crate::edit::{self, SafeFixes};
use crate::inspect::Need;
use crate::model::{Diagnostic, Report, Severity};
use crate::present::snapshot::DiagnosticRecord;
use crate::present::{Line, Tone, diagnostic, printable};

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
