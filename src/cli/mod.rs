//! The command line. `args` defines it, `start` sets a command up, and each command has a file.

mod against;
mod args;
mod audit;
mod can;
mod check;
mod compare;
mod completion;
mod context;
mod diff;
mod explain;
mod failure;
mod fix;
mod help;
mod json;
mod list;
mod man;
mod output;
mod prompt;
mod search;
mod show;
mod start;
mod targets;
mod verify;
mod watch;
mod write;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

pub use args::Cli;
use args::Command;
use context::Context;
use failure::{Failure, Outcome, usage};

use crate::edit::Request;
use crate::live;

pub fn run(
    arguments: impl Iterator<Item = OsString>,
    cwd: io::Result<PathBuf>,
    variables: HashMap<OsString, OsString>,
) -> ExitCode {
    let arguments: Vec<OsString> = arguments.collect();
    // The sandbox of `prompt --live` starts this program again, to watch over the agent.
    if let Some(first) = arguments.get(1)
        && first == live::SUPERVISOR_ARGUMENT
    {
        return live::supervise();
    }
    let cli = match arguments.get(1) {
        Some(first) if first == completion::ARGUMENT => {
            match completion::read(&arguments[2..], variables.get(OsStr::new("HOME"))) {
                Some(cli) => cli,
                None => return ExitCode::SUCCESS,
            }
        }
        _ => Cli::read(arguments.clone()).unwrap_or_else(|error| error.exit()),
    };
    let to_mask = if cli.common.reveal {
        &[][..]
    } else {
        &arguments
    };
    match start::start(cli, cwd, variables) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(to_mask),
    }
}

fn dispatch(context: &mut Context, command: Command) -> Outcome {
    match command {
        Command::Show(args) => show::show(context, &args),
        Command::Get { key } => show::get(context, &key),
        Command::Explain { subject } => explain::explain(context, &subject),
        Command::Layers => list::layers(context),
        Command::Items { capability } => list::items(context, capability),
        Command::Diff(args) => diff::diff(context, args),
        Command::Prompt(args) => prompt::prompt(context, &args),
        Command::Verify {
            bug_report,
            timeout,
        } => verify::verify(context, bug_report, timeout),
        Command::Check(args) => check::check(context, &args),
        Command::Audit(args) => audit::audit(context, &args),
        Command::Can(args) => can::can(context, args),
        Command::Set { key, text, edit } => {
            let to = edit.destination();
            write::edit(context, &Request::Set { key, text, to }, edit.dry_run)
        }
        Command::Unset { key, edit } => {
            let from = edit.destination();
            write::edit(context, &Request::Unset { key, from }, edit.dry_run)
        }
        Command::Add { list, text, edit } => {
            let to = edit.destination();
            write::edit(context, &Request::Add { list, text, to }, edit.dry_run)
        }
        Command::Remove { list, text, edit } => {
            let from = edit.destination();
            write::edit(context, &Request::Remove { list, text, from }, edit.dry_run)
        }
        Command::Move(args) => write::edit(context, &args.request(), args.dry_run),
        Command::Undo { list: true, .. } => write::list_history(context),
        Command::Undo {
            number, dry_run, ..
        } => write::undo(context, number, dry_run),
        Command::Compare(args) => compare::compare(context, &args),
        Command::Search(args) => search::search(context, &args),
        Command::Targets => targets::targets(context),
        Command::Completions { shell } => Ok(context.out.exact(&completion::script(shell))?),
        Command::Complete(request) => completion::complete(context, &request),
        Command::Man => Ok(context.out.exact(&man::page()?)?),
    }
}
