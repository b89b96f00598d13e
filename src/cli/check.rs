//! `check`: every problem of a configuration, and a status for scripts.

mod print;

use std::collections::HashSet;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::{Context, Failure, Outcome, fix, usage};
use crate::edit::{self, SafeFixes};
use crate::environment::{FreshClone, Owner};
use crate::inspect::{Inspector, project};
use crate::model::{Code, Diagnostic, Report, Severity, Span};
use crate::parallel;
use crate::targets::{self, Target};

#[derive(clap::Args)]
pub struct Arguments {
    /// Check every target that has files in the project, in every folder that has them
    #[arg(long)]
    all: bool,
    /// As a colleague or CI would see it: without your own files and variables, and trusted
    #[arg(long)]
    project_only: bool,
    /// Fail for warnings too
    #[arg(long)]
    strict: bool,
    /// Leave out the problems with this code; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_named)]
    ignore: Vec<Code>,
    /// How to print the problems
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// First apply every fix that has one right answer
    #[arg(long, conflicts_with_all = ["all", "project_only"])]
    fix: bool,
    /// Apply only the fix of the problem here, even if it grants something
    #[arg(long, value_name = "FILE:LINE:COLUMN", requires = "fix")]
    at: Option<String>,
    /// Report as if the fixes had been applied, and write nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// Workflow annotations for GitHub Actions
    Github,
}

fn code_named(name: &str) -> Result<Code, String> {
    name.parse().map_err(|_| match Code::nearest(name) {
        Some(meant) => format!("there is no such code; did you mean {meant}?"),
        None => "there is no such code; `whyconf check` prints each problem's in brackets".into(),
    })
}

/// One target in one folder. Its report keeps only the problems that count.
struct Checked {
    report: Report,
    /// The target would start, which no `--ignore` changes.
    starts: bool,
    /// It would lose something that is written.
    has_errors: bool,
}

/// All that one run of the command has found.
#[derive(Default)]
struct Results {
    checked: Vec<Checked>,
    /// How many problems `--ignore` has left out.
    ignored: usize,
    fixes: Option<SafeFixes>,
}

impl Results {
    fn count(&self, severity: Severity) -> usize {
        self.checked
            .iter()
            .map(|it| it.report.count(severity))
            .sum()
    }

    fn pass(&self, arguments: &Arguments) -> bool {
        let has_warnings = self.count(Severity::Warning) > 0;
        self.count(Severity::Error) == 0 && !(arguments.strict && has_warnings)
    }
}

pub fn check(context: &mut Context, arguments: &Arguments) -> Outcome {
    // As a lasting report is, these are left for the end of the process to clear away.
    let mut results = ManuallyDrop::new(Results::default());
    let mut inspector = context.inspector.clone();
    if arguments.fix {
        let applied = fix::apply(context, arguments.at.as_deref(), arguments.dry_run)?;
        if arguments.dry_run {
            inspector.env = applied.plan.environment_afterwards(&inspector.env);
        }
        results.fixes = Some(applied);
    }

    let mut seen = Seen::default();
    for mut report in reports(context, inspector, arguments)? {
        let starts = report.ok();
        let has_errors = report.count(Severity::Error) > 0;
        seen.remove_repeats(&mut report);
        let before = report.diagnostics.len();
        report
            .diagnostics
            .retain(|problem| !arguments.ignore.contains(&problem.code));
        results.ignored += before - report.diagnostics.len();
        results.checked.push(Checked {
            report,
            starts,
            has_errors,
        });
    }

    let printed = print::results(context, &results, arguments);
    // The verdict holds even if nobody is left to read the reasons.
    if !results.pass(arguments) {
        return Err(Failure::Reported(1));
    }
    Ok(printed?)
}

fn reports(
    context: &mut Context,
    mut inspector: Inspector,
    arguments: &Arguments,
) -> Result<Vec<Report>, Failure> {
    if !arguments.all && !arguments.project_only {
        return Ok(vec![report_with_fixes(&inspector)?]);
    }
    let project = FreshClone::around(&inspector.env, Owner::User)?;
    if arguments.project_only {
        inspector.env = project.environment();
    }

    let mut reports = Vec::new();
    if arguments.all {
        let options = &inspector.env.options;
        if !options.without.is_empty() || options.named_paths().next().is_some() {
            let message = "an option that names a layer or a file holds for one folder, so it \
                           cannot go with --all";
            return Err(usage(message));
        }
        let sites = project::sites(&project, &chosen_targets(context));
        for report in parallel::map(&sites, |site| report_with_fixes(&inspector.at_site(site))) {
            reports.push(report?);
        }
    } else {
        // The user's own files must not choose the target either.
        if let Some(detection) = &mut context.detection {
            *detection = targets::choose(&inspector.env);
            inspector.target = detection.target;
        }
        reports.push(report_with_fixes(&inspector)?);
    }
    if arguments.project_only {
        for report in &mut reports {
            project::keep_problems_of_project(report, &project.root);
        }
    }
    Ok(reports)
}

/// The target that `--target` names, or else all of them.
pub(super) fn chosen_targets(context: &Context) -> Vec<&'static dyn Target> {
    match context.detection {
        Some(_) => targets::ALL.to_vec(),
        None => vec![context.inspector.target],
    }
}

fn report_with_fixes(inspector: &Inspector) -> Result<Report, Failure> {
    let mut report = inspector.report_for_problems()?;
    edit::suggest_fixes(&mut report);
    Ok(report)
}

/// The problems of the reports so far. A file is read from many folders and by several agents, and
/// its problem is reported once.
#[derive(Default)]
struct Seen(HashSet<Identity>);

#[derive(PartialEq, Eq, Hash)]
struct Identity {
    code: Code,
    severity: Severity,
    file: Option<PathBuf>,
    span: Option<Span>,
    /// Only for a problem without a spot. Otherwise it may spell a path from the current folder.
    message: Option<String>,
}

impl Identity {
    fn of(problem: &Diagnostic) -> Self {
        let span = problem.place.as_ref().and_then(|place| place.span);
        Self {
            code: problem.code,
            severity: problem.severity,
            file: problem.file().map(Path::to_owned),
            span,
            message: span.is_none().then(|| problem.message.clone()),
        }
    }
}

impl Seen {
    fn remove_repeats(&mut self, report: &mut Report) {
        report
            .diagnostics
            .retain(|problem| !self.0.contains(&Identity::of(problem)));
        self.0.extend(report.diagnostics.iter().map(Identity::of));
    }
}
