//! The commands: parse the arguments, load one report, print it.

mod args;
mod can;
mod check;
mod diff;
mod explain;
mod fix;
mod json;
mod list;
mod man;
mod output;
mod prompt;
mod show;
mod verify;
mod watch;
mod write;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ColorChoice;

pub use args::Cli;

use crate::edit::{Refusal, Request};
use crate::environment::{Disk, Environment, FileSystem};
use crate::inspect::Inspector;
use crate::inspect::Need;
use crate::live::{self, LiveError};
use crate::model::{KeyPath, Report};
use crate::present::{Theme, ThemeError, printable};
use crate::targets::{self, Detection, UsageError};
use crate::{demo, tui};
use args::Command;
use output::Output;

#[derive(Debug, thiserror::Error)]
enum Failure {
    /// What was asked for does not exist.
    #[error("{0}")]
    Absent(String),
    /// `can --expect` got another verdict.
    #[error("{0}")]
    Unexpected(String),
    /// All has been said, and this is the exit status.
    #[error("")]
    Reported(u8),
    #[error("{0}")]
    BadArgument(String),
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Live(#[from] LiveError),
    #[error(transparent)]
    Theme(#[from] ThemeError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

type Outcome = Result<(), Failure>;

fn usage(message: impl Into<String>) -> Failure {
    Failure::BadArgument(message.into())
}

/// What every command works with.
struct Context {
    inspector: Inspector,
    /// How the target was chosen, unless it was named.
    detection: Option<Detection>,
    json: bool,
    out: Output,
}

impl Context {
    fn report(&self, need: Need) -> Result<&'static Report, Failure> {
        self.report_on(need, &KeyPath::default())
    }

    /// Never freed: the process ends next, and freeing a large report takes a good part of the run.
    fn report_on(&self, need: Need, scope: &KeyPath) -> Result<&'static Report, Failure> {
        let report = self.inspector.report_on(need, scope)?;
        Ok(Box::leak(Box::new(report)))
    }

    /// Says which target this is about, and why that one.
    fn heading(&mut self, report: &Report) -> io::Result<()> {
        let env = &self.inspector.env;
        let chosen = self.detection.as_ref().filter(|found| found.is_present());
        let why = chosen.map(|found| {
            format!(
                " · chosen for its {}",
                crate::present::presence(&env.home_folder(), found)
            )
        });
        self.out
            .line(&crate::present::heading(report).dim(why.unwrap_or_default()))?;
        if self.detection.is_some()
            && chosen.is_none()
            && report.layers.iter().all(|layer| layer.source.is_none())
        {
            self.out.lines(&crate::present::nothing_found(
                &env.home_folder(),
                &targets::detect(env),
            ))?;
        }
        self.out.blank()
    }
}

pub fn run(
    arguments: impl Iterator<Item = OsString>,
    cwd: io::Result<PathBuf>,
    variables: HashMap<OsString, OsString>,
) -> ExitCode {
    let arguments: Vec<OsString> = arguments.collect();
    if arguments
        .get(1)
        .is_some_and(|first| first == live::SUPERVISOR_ARGUMENT)
    {
        return live::supervise();
    }
    let outcome = match Cli::read(arguments) {
        Ok(cli) => start(cli, cwd, variables),
        Err(error) => error.exit(),
    };
    let failure = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Reported(status)) => return ExitCode::from(status),
        // What a shell reports for a program that Ctrl-C has ended.
        Err(Failure::Live(LiveError::Cancelled)) => return ExitCode::from(130),
        Err(failure) => failure,
    };
    let message = failure.to_string();
    let lines = match failure {
        // It may quote several lines of the agent's.
        Failure::Live(_) => message.lines().map(printable).collect(),
        _ => vec![printable(&message)],
    };
    let _ = writeln!(io::stderr(), "whyconf: {}", lines.join("\n  "));
    ExitCode::from(
        if matches!(failure, Failure::Absent(_) | Failure::Unexpected(_)) {
            1
        } else {
            2
        },
    )
}

fn start(
    Cli {
        command,
        common: cli,
    }: Cli,
    cwd: io::Result<PathBuf>,
    variables: HashMap<OsString, OsString>,
) -> Outcome {
    let cwd = match &cli.folder {
        Some(folder) => Disk
            .list(folder)
            .and_then(|_| Disk.real(folder))
            .map_err(|error| usage(format!("-C {}: {error}", folder.display())))?,
        None => {
            cwd.map_err(|error| usage(format!("the current folder cannot be used: {error}")))?
        }
    };
    let outer = Environment::new(cwd, variables, cli.options);
    if cli.log {
        start_log(&outer)?;
    }
    let sample = cli
        .demo
        .then(|| tempfile::Builder::new().prefix("whyconf-demo-").tempdir())
        .transpose()?;
    let env = match &sample {
        Some(folder) => demo::unpack(folder.path(), &outer, outer.options.clone())?,
        None => outer.clone(),
    };
    let named = cli.target.as_deref().and_then(targets::named);
    let detection = named.is_none().then(|| targets::choose(&env));
    let target = named
        .or(detection.as_ref().map(|found| found.target))
        .unwrap_or(targets::ALL[0]);
    let inspector = Inspector {
        target,
        env,
        reveal: cli.reveal,
    };

    let is_terminal = io::stdout().is_terminal();
    let colour = match cli.color {
        ColorChoice::Auto => {
            is_terminal && outer.var("NO_COLOR").is_none() && outer.var("TERM") != Some("dumb")
        }
        choice => choice == ColorChoice::Always,
    };
    // Colour has been decided here, and the library must not decide again.
    crossterm::style::force_color_output(true);
    let theme = || Theme::load(&outer, cli.theme.as_deref());
    let command = match command {
        Some(command) => command,
        None if is_terminal && io::stdin().is_terminal() && !cli.json => {
            let theme = if colour {
                theme()?
            } else {
                theme()?.without_colour()
            };
            let first = inspector.report(Need::Values)?;
            return Ok(tui::run(inspector, first, &theme)?);
        }
        None => Command::Show {
            prefix: None,
            changed: false,
            format: None,
        },
    };
    let theme = (colour || cli.theme.is_some())
        .then(theme)
        .transpose()?
        .filter(|_| colour);
    let mut context = Context {
        inspector,
        detection,
        json: cli.json,
        out: Output::new(theme, is_terminal),
    };
    let outcome = dispatch(&mut context, command);
    // A failure counts for more than a closed pipe.
    outcome.and(context.out.flush().map_err(Failure::Io))
}

fn dispatch(context: &mut Context, command: Command) -> Outcome {
    match command {
        Command::Show {
            prefix,
            changed,
            format,
        } => show::show(context, &prefix.unwrap_or_default(), changed, format),
        Command::Get { key } => show::get(context, &key),
        Command::Explain { subject } => explain::explain(context, &subject),
        Command::Layers => list::layers(context),
        Command::Items { capability } => list::items(context, capability),
        Command::Diff {
            left,
            right,
            text,
            all,
        } => diff::diff(context, left.zip(right).map(Into::into), text, all),
        Command::Prompt(options) => prompt::prompt(context, &options),
        Command::Verify {
            bug_report,
            timeout,
        } => verify::verify(context, bug_report, timeout),
        Command::Check(args) => check::check(context, &args),
        Command::Can(arguments) => can::can(context, arguments),
        Command::Set {
            key,
            value: text,
            edit,
        } => write::edit(
            context,
            &Request::Set {
                key,
                text,
                to: edit.destination(),
            },
            edit.dry_run,
        ),
        Command::Unset { key, edit } => write::edit(
            context,
            &Request::Unset {
                key,
                from: edit.destination(),
            },
            edit.dry_run,
        ),
        Command::Add {
            key: list,
            value: text,
            edit,
        } => write::edit(
            context,
            &Request::Add {
                list,
                text,
                to: edit.destination(),
            },
            edit.dry_run,
        ),
        Command::Remove {
            key: list,
            value: text,
            edit,
        } => write::edit(
            context,
            &Request::Remove {
                list,
                text,
                from: edit.destination(),
            },
            edit.dry_run,
        ),
        Command::Move {
            key,
            value: element,
            from,
            to,
            dry_run,
        } => write::edit(
            context,
            &Request::Move {
                key,
                element,
                from,
                to,
            },
            dry_run,
        ),
        Command::Undo { list: true, .. } => write::list_history(context),
        Command::Undo {
            number, dry_run, ..
        } => write::undo(context, number, dry_run),
        Command::Compare => list::compare(context),
        Command::Targets => list::targets(context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::definition(), "whyconf", &mut script);
            Ok(context.out.exact(&String::from_utf8_lossy(&script))?)
        }
        Command::Man => Ok(context.out.exact(&man::page()?)?),
    }
}

/// Events name files, layers and keys. None is given a value.
fn start_log(env: &Environment) -> Outcome {
    use tracing_appender::rolling::{Builder, Rotation};
    let folder = env.state_dir().join("log");
    std::fs::create_dir_all(&folder)
        .map_err(|error| usage(format!("--log: {}: {error}", folder.display())))?;
    let appender = Builder::new()
        .rotation(Rotation::DAILY)
        .filename_suffix("log")
        .max_log_files(7)
        .build(folder);
    let appender = appender.map_err(|error| usage(format!("--log: {error}")))?;
    let subscriber = tracing_subscriber::fmt()
        .with_writer(appender)
        .with_max_level(tracing::Level::DEBUG)
        .finish();
    tracing::subscriber::set_global_default(subscriber)
        .map_err(|error| usage(format!("--log: {error}")))
}
