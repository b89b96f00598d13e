//! `check` and `can`: the two commands that give a verdict.

use std::io;

use serde_json::json;

use super::args::CheckFormat;
use super::json::{self as form, Lazy};
use super::{Context, Failure, Outcome, usage};
use crate::inspect::Need;
use crate::model::{CitedRule, Diagnostic, Place, Question, Report, Severity};
use crate::present::{Line, Tone, answer, diagnostic, printable};

pub fn check(context: &mut Context, format: CheckFormat) -> Outcome {
    let report = context.report(Need::Prompt)?;
    let printed = print_problems(context, report, format);
    // The verdict holds even if nobody is left to read the reasons.
    if report.count(Severity::Error) > 0 {
        Err(Failure::FoundErrors)
    } else {
        Ok(printed?)
    }
}

fn print_problems(context: &mut Context, report: &Report, format: CheckFormat) -> io::Result<()> {
    if context.json {
        #[derive(serde::Serialize)]
        struct Body<D> {
            ok: bool,
            diagnostics: D,
        }
        return context.out.json(&form::envelope(
            report,
            Body {
                ok: report.ok(),
                diagnostics: Lazy(report.diagnostics.iter().map(form::diagnostic)),
            },
        ));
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
