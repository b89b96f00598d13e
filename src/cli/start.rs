//! From the options that all commands share to a running command or terminal UI.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ColorChoice;
use tracing_appender::rolling::{Builder, Rotation};

use super::args::{Cli, Command, Common, ShowArgs};
use super::output::Output;
use super::{Context, Failure, Outcome, dispatch, usage};
use crate::environment::{Disk, Environment, FileSystem};
use crate::inspect::{Inspector, Need};
use crate::present::Theme;
use crate::{demo, targets, tui};

pub fn start(
    cli: Cli,
    cwd: io::Result<PathBuf>,
    variables: HashMap<OsString, OsString>,
) -> Outcome {
    let Cli { command, common } = cli;
    let cwd = working_folder(common.folder.as_deref(), cwd)?;
    // The user's own surroundings. The theme and the log come from here even in the demo.
    let real_env = Environment::new(cwd, variables, common.options.clone());
    if common.log {
        start_log(&real_env)?;
    }
    if common.demo {
        let folder = tempfile::Builder::new().prefix("whyconf-demo-").tempdir()?;
        let env = demo::unpack(folder.path(), &real_env, common.options.clone())?;
        return start_in(env, &real_env, &common, command);
    }
    start_in(real_env.clone(), &real_env, &common, command)
}

fn start_in(
    env: Environment,
    real_env: &Environment,
    common: &Common,
    command: Option<Command>,
) -> Outcome {
    let mut detection = None;
    let target = match common.target.as_deref().and_then(targets::named) {
        Some(named) => named,
        None => detection.insert(targets::choose(&env)).target,
    };
    let inspector = Inspector {
        target,
        env,
        reveal: common.reveal,
    };

    let is_terminal = io::stdout().is_terminal();
    let has_colour = match common.color {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => is_terminal && allows_colour(real_env),
    };
    // Colour has been decided here, and the library must not decide again.
    crossterm::style::force_color_output(true);
    let load_theme = || Theme::load(real_env, common.theme.as_deref());

    if command.is_none() && is_terminal && !common.json && io::stdin().is_terminal() {
        let mut theme = load_theme()?;
        if !has_colour {
            theme = theme.without_colour();
        }
        let first = inspector.report(Need::Values)?;
        return Ok(tui::run(inspector, first, &theme)?);
    }

    let mut theme = None;
    if has_colour {
        theme = Some(load_theme()?);
    } else if common.theme.is_some() {
        // A mistake in --theme is reported even where the theme is not needed.
        load_theme()?;
    }
    let mut context = Context {
        inspector,
        detection,
        json: common.json,
        out: Output::new(theme, is_terminal),
    };
    let command = command.unwrap_or_else(|| Command::Show(ShowArgs::default()));
    let outcome = dispatch(&mut context, command);
    let flushed = context.out.flush();
    // The command's own failure counts for more than a closed pipe.
    outcome?;
    Ok(flushed?)
}

fn working_folder(option: Option<&Path>, cwd: io::Result<PathBuf>) -> Result<PathBuf, Failure> {
    let Some(folder) = option else {
        return cwd.map_err(|error| usage(format!("the current folder cannot be used: {error}")));
    };
    // Listing it shows that it is a folder, and that it can be entered.
    let real = Disk.list(folder).and_then(|_| Disk.real(folder));
    real.map_err(|error| usage(format!("-C {}: {error}", folder.display())))
}

fn allows_colour(env: &Environment) -> bool {
    env.var("NO_COLOR").is_none() && env.var("TERM") != Some("dumb")
}

/// Events name files, layers and keys. None is given a value.
fn start_log(env: &Environment) -> Outcome {
    let folder = env.state_dir().join("log");
    std::fs::create_dir_all(&folder)
        .map_err(|error| usage(format!("--log: {}: {error}", folder.display())))?;
    let appender = Builder::new()
        .rotation(Rotation::DAILY)
        .filename_suffix("log")
        .max_log_files(7)
        .build(folder)
        .map_err(|error| usage(format!("--log: {error}")))?;
    let subscriber = tracing_subscriber::fmt()
        .with_writer(appender)
        .with_max_level(tracing::Level::DEBUG)
        .finish();
    tracing::subscriber::set_global_default(subscriber)
        .map_err(|error| usage(format!("--log: {error}")))
}
