//! The results of `check` as text, as JSON, or as annotations for GitHub Actions.

use std::io;
use std::path::Path;

use serde::Serialize;

use super::{Arguments, Checked, Format, Results};
use crate::cli::{Context, fix, json};
use crate::environment::paths;
use crate::model::{Diagnostic, Severity};
use crate::present::snapshot::DiagnosticRecord;
use crate::present::{self, Line, Tone, count, diagnostic, printable};

pub fn results(context: &mut Context, results: &Results, arguments: &Arguments) -> io::Result<()> {
    if context.json {
        return as_json(context, results, arguments);
    }
    if arguments.format == Format::Github {
        return as_annotations(context, results);
    }
    match results.checked.as_slice() {
        [only] if !arguments.all => one_target(context, only, results, arguments),
        _ => whole_project(context, results, arguments),
    }
}

fn one_target(
    context: &mut Context,
    checked: &Checked,
    results: &Results,
    arguments: &Arguments,
) -> io::Result<()> {
    let report = &checked.report;
    context.heading(report)?;
    if let Some(fixes) = &results.fixes {
        fix::print(context, fixes, arguments.dry_run)?;
    }
    for problem in &report.diagnostics {
        context.out.lines(&diagnostic::explain(report, problem))?;
        context.out.blank()?;
    }
    context
        .out
        .line(&totals(results).plain(" ").then(verdict(checked)))?;
    remark_on_strictness(context, results, arguments)
}

fn whole_project(
    context: &mut Context,
    results: &Results,
    arguments: &Arguments,
) -> io::Result<()> {
    let here = context.inspector.env.cwd.clone();
    for checked in &results.checked {
        let report = &checked.report;
        if report.diagnostics.is_empty() {
            continue;
        }
        context.out.line(&present::heading(report))?;
        context.out.blank()?;
        for problem in &report.diagnostics {
            context
                .out
                .lines(&diagnostic::explain_from(report, problem, &here))?;
            context.out.blank()?;
        }
    }
    context
        .out
        .line(&totals(results).plain(" ").dim(coverage(results)))?;
    remark_on_strictness(context, results, arguments)
}

/// "1 error, 2 warnings, 3 ignored."
fn totals(results: &Results) -> Line {
    let errors = count(results.count(Severity::Error), "error");
    let warnings = count(results.count(Severity::Warning), "warning");
    let mut line = Line::of(Tone::Strong, format!("{errors}, {warnings}"));
    if results.ignored > 0 {
        line = line.plain(format!(", {} ignored", results.ignored));
    }
    line.plain(".")
}

fn verdict(checked: &Checked) -> Line {
    let target = checked.report.target;
    if !checked.starts {
        Line::of(Tone::Error, format!("{target} rejects this configuration."))
    } else if checked.has_errors {
        Line::of(
            Tone::Warning,
            format!("{target} carries on without what is broken."),
        )
    } else {
        Line::of(Tone::Good, format!("{target} accepts this configuration."))
    }
}

/// "Checked claude in 3 folders, codex in 1 folder."
fn coverage(results: &Results) -> String {
    let mut folders = indexmap::IndexMap::<&str, usize>::new();
    for checked in &results.checked {
        *folders.entry(checked.report.target).or_default() += 1;
    }
    let mut parts = Vec::new();
    for (target, number) in folders {
        parts.push(format!("{target} in {}", count(number, "folder")));
    }
    if parts.is_empty() {
        return "Nothing was checked: no target has files in this project.".to_owned();
    }
    format!("Checked {}.", parts.join(", "))
}

/// Says why the status is 1, where there is no error to explain it.
fn remark_on_strictness(
    context: &mut Context,
    results: &Results,
    arguments: &Arguments,
) -> io::Result<()> {
    if results.pass(arguments) || results.count(Severity::Error) > 0 {
        return Ok(());
    }
    let remark = "With --strict a warning fails the check. --ignore CODE leaves one kind out.";
    context.out.line(&Line::of(Tone::Warning, remark))
}

#[derive(Serialize)]
struct Body<'a> {
    ok: bool,
    passed: bool,
    ignored: usize,
    diagnostics: Vec<Problem<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<Vec<Site<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixes: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct Problem<'a> {
    #[serde(flatten)]
    record: DiagnosticRecord<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
}

#[derive(Serialize)]
struct Site<'a> {
    target: &'a str,
    version: &'a str,
    folder: String,
    ok: bool,
}

fn as_json(context: &mut Context, results: &Results, arguments: &Arguments) -> io::Result<()> {
    let mut diagnostics = Vec::new();
    let mut sites = Vec::new();
    for Checked { report, starts, .. } in &results.checked {
        let folder = paths::text_of(&report.cwd);
        for problem in &report.diagnostics {
            diagnostics.push(Problem {
                record: DiagnosticRecord::of(report, problem),
                target: arguments.all.then_some(report.target),
                folder: arguments.all.then(|| folder.clone()),
            });
        }
        sites.push(Site {
            target: report.target,
            version: &report.version,
            folder,
            ok: *starts,
        });
    }
    let body = Body {
        ok: sites.iter().all(|site| site.ok),
        passed: results.pass(arguments),
        ignored: results.ignored,
        diagnostics,
        checked: arguments.all.then_some(sites),
        fixes: results
            .fixes
            .as_ref()
            .map(|fixes| fix::as_json(fixes, arguments.dry_run)),
    };
    match results.checked.as_slice() {
        [only] if !arguments.all => context.out.json(&json::envelope(&only.report, body)),
        _ => context.out.json(&body),
    }
}

fn as_annotations(context: &mut Context, results: &Results) -> io::Result<()> {
    let env = &context.inspector.env;
    let root = env
        .path_var("GITHUB_WORKSPACE")
        .unwrap_or_else(|| env.cwd.clone());
    for checked in &results.checked {
        for problem in &checked.report.diagnostics {
            context.out.exact(&annotation(problem, &root))?;
        }
    }
    Ok(())
}

/// One workflow command. No text of the user's can end it or start another.
fn annotation(problem: &Diagnostic, root: &Path) -> String {
    let as_data = |text: &str| printable(text).replace('%', "%25");
    let as_property = |text: &str| as_data(text).replace(':', "%3A").replace(',', "%2C");

    let mut properties = format!("title={}", problem.code);
    if let Some(place) = &problem.place
        && let Some(path) = place.path()
    {
        let file = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        properties += &format!(",file={}", as_property(&file));
        if let (Some(line), Some(column)) = (place.line(), place.column()) {
            properties += &format!(",line={line},col={column}");
        }
    }
    let level = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut message = as_data(&problem.message);
    if let Some(help) = &problem.help {
        message += &format!("%0A{}", as_data(help));
    }
    format!("::{level} {properties}::{message}\n")
}
