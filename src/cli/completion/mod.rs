//! Shell completion.
//!
//! clap makes the script for commands and options. For bash, zsh and fish, a few lines of our own
//! come first: they pass the line so far to `whyconf __complete`, which prints the keys, values or
//! layers that fit. Where it prints nothing, clap's script takes over.

mod candidates;
mod line;

use std::ffi::OsString;

use clap::{FromArgMatches, ValueEnum};
use clap_complete::Shell;

use super::args::{Cli, Command, Common};
use super::{Context, Outcome};
use crate::model::{KeyPath, MASK};
use crate::present::printable;
use line::Cursor;

/// The first argument of a call from one of the scripts. Users keep those, so it must not change.
/// After it come the shell's name, the line up to the cursor, and for bash the text to replace.
pub const ARGUMENT: &str = "__complete";
/// Stands for the word at the cursor while clap finds out which argument that is.
const MARKER: &str = "whyconf-cursor";

pub fn script(shell: Shell) -> String {
    let mut bytes = Vec::new();
    clap_complete::generate(shell, &mut Cli::definition(), "whyconf", &mut bytes);
    let claps = String::from_utf8_lossy(&bytes);
    // Our function takes the name of clap's, and calls that.
    let wrap = |ours: &str| {
        let renamed = format!("{ours}\n_whyconf_options() {{");
        claps.replacen("_whyconf() {", &renamed, 1)
    };
    match shell {
        Shell::Bash => wrap(include_str!("../../../resources/completion/hook.bash")),
        Shell::Zsh => wrap(include_str!("../../../resources/completion/hook.zsh")),
        Shell::Fish => {
            let ours = include_str!("../../../resources/completion/hook.fish");
            format!("{claps}{ours}")
        }
        _ => claps.into_owned(),
    }
}

/// One press of Tab.
pub struct Request {
    shell: Shell,
    cursor: Cursor,
    /// Bash replaces only this end of the word, which starts after a colon or an equals sign.
    replaced: String,
    command: String,
    /// The id of the argument at the cursor.
    argument: String,
    /// The key that was given before it.
    key: Option<KeyPath>,
}

/// Reads what follows [`ARGUMENT`], as the command that answers it and the options of the line.
/// `None` if there is nothing to offer.
pub fn read(arguments: &[OsString], home: Option<&OsString>) -> Option<Cli> {
    let text = |index: usize| arguments.get(index)?.to_str();
    let shell = Shell::from_str(text(0)?, false).ok()?;
    let (mut words, cursor) = line::split(text(1)?)?;
    words.push(format!("{}{MARKER}", cursor.option));

    let mut words: Vec<OsString> = words.into_iter().map(OsString::from).collect();
    let definition = Cli::definition_for(&mut words).ignore_errors(true);
    let matches = definition.try_get_matches_from(words).ok()?;
    let (command, own) = matches.subcommand().unwrap_or(("", &matches));
    let raw = |id: &str| own.try_get_raw(id).ok().flatten().into_iter().flatten();
    // A group of arguments holds their ids and not their values, so none is found here.
    let mut ids = own.ids().map(clap::Id::as_str);
    let argument = ids.find(|id| raw(id).any(|value| value == MARKER))?;
    let key = raw("key").chain(raw("list")).next();

    let mut common = Common::from_arg_matches(own).ok()?;
    common.reveal = false;
    common.log = false;
    common.options.without.retain(|id| id != MARKER);
    // The shell has not expanded anything yet.
    if let (Some(folder), Some(home)) = (&mut common.folder, home)
        && let Ok(inside) = folder.strip_prefix("~")
    {
        *folder = std::path::Path::new(home).join(inside);
    }
    let request = Request {
        shell,
        cursor,
        replaced: text(2).unwrap_or_default().to_owned(),
        command: command.to_owned(),
        argument: argument.to_owned(),
        key: key.and_then(|key| key.to_str()?.parse().ok()),
    };
    Some(Cli {
        command: Some(Command::Complete(request)),
        common,
    })
}

pub fn complete(context: &mut Context, request: &Request) -> Outcome {
    let mut lines = String::new();
    for candidate in candidates::of(context, request)? {
        let text = &candidate.text;
        let is_usable = !text.contains(MASK) && printable(text) == *text;
        if !is_usable || !text.starts_with(&request.cursor.typed) {
            continue;
        }
        let word = format!("{}{text}", request.cursor.option);
        let line = match request.shell {
            Shell::Bash => request.cursor.for_bash(&word, &request.replaced),
            Shell::Fish => Some(format!("{word}\t{}", printable(&candidate.about))),
            _ => Some(word),
        };
        if let Some(line) = line {
            lines += &line;
            lines.push('\n');
        }
    }
    Ok(context.out.exact(&lines)?)
}
