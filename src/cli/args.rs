//! The command line. Help, completions and the man page all come from here.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::{ContextKind, ContextValue};
use clap::{Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use super::help;
use crate::edit::Request;
use crate::environment::Options;
use crate::model::{Capability, Destination, KeyPath};
use crate::{live, secrets, targets};

/// See which layer of a coding agent's configuration won, and why.
///
/// Without a command, opens the terminal UI; in a pipe, it is the same as `show`.
#[derive(Parser)]
#[command(
    name = "whyconf",
    version,
    max_term_width = 110,
    after_help = "Examples:\n  whyconf --demo\n  whyconf explain compaction.enabled\n\n\
        Exit status: 0 done; 1 `check` found an error, `verify` a difference, or the key or prompt does not exist; 2 bad usage or a refused edit."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub common: Common,
}

impl Cli {
    /// Every command with all its options, for help, completions and the man page.
    pub fn definition() -> clap::Command {
        Self::without_common_options().mut_subcommands(help::with_common_options)
    }

    /// Clap's global options would be copied into every command, which takes a sixth of a `get`.
    /// They also forget a `--set` before the command if another follows it.
    fn without_common_options() -> clap::Command {
        Self::command().args_override_self(true)
    }

    /// Gives as much of the definition as `words` need. It also moves the command to their front:
    /// `whyconf -t codex get model` becomes `whyconf get -t codex model`, so that every option is
    /// the command's own.
    pub(super) fn definition_for(words: &mut [OsString]) -> clap::Command {
        match find_command(words) {
            Some((position, name)) => {
                words[1..=position].rotate_right(1);
                Self::without_common_options().mut_subcommand(name, help::with_common_options)
            }
            None if words.iter().any(|word| word == "help") => Self::definition(),
            None => Self::without_common_options(),
        }
    }

    pub fn read(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let definition = Self::definition_for(&mut words);
        let matches = definition
            .try_get_matches_from(words)
            .map_err(without_secrets)?;
        let Some((_, own)) = matches.subcommand() else {
            return Ok(Self {
                command: None,
                common: Common::from_arg_matches(&matches)?,
            });
        };
        Ok(Self {
            command: Some(Command::from_arg_matches(&matches)?),
            common: Common::from_arg_matches(own)?,
        })
    }
}

/// An error quotes the word that it is about, and may end up in a log.
fn without_secrets(mut error: clap::Error) -> clap::Error {
    for kind in [
        ContextKind::InvalidValue,
        ContextKind::InvalidArg,
        ContextKind::InvalidSubcommand,
    ] {
        if let Some(ContextValue::String(word)) = error.get(kind) {
            let mut masked = word.clone();
            secrets::mask_by_looks(&mut masked);
            if masked != *word {
                // The tip on how to pass it as a value quotes it again.
                error.remove(ContextKind::Suggested);
                error.insert(kind, ContextValue::String(masked));
            }
        }
    }
    error
}

/// Finds the command's position and name with a parser that knows only the common options, and so can tell it
/// from an option's value.
fn find_command(words: &[OsString]) -> Option<(usize, String)> {
    let finder = Common::augment_args(clap::Command::new(""))
        .args_override_self(true)
        .allow_external_subcommands(true);
    let matches = finder.try_get_matches_from(words).ok()?;
    let (name, rest) = matches.subcommand()?;
    if !Command::has_subcommand(name) {
        return None;
    }
    let words_after = rest.get_raw("").map_or(0, |rest| rest.len());
    Some((words.len() - words_after - 1, name.to_owned()))
}

#[derive(Args)]
pub struct Common {
    /// The program to inspect [default: the first with project files here, else with user files]
    #[arg(short, long, value_parser = PossibleValuesParser::new(targets::ALL.map(|target| target.info().id)))]
    pub target: Option<String>,
    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", conflicts_with = "demo")]
    pub folder: Option<PathBuf>,
    /// Inspect a built-in sample in a temporary folder
    #[arg(long)]
    pub demo: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print secrets instead of masking them
    #[arg(long)]
    pub reveal: bool,
    /// terminal, dark, light, high-contrast, or the path of a theme file
    #[arg(long, value_name = "NAME_OR_PATH")]
    pub theme: Option<String>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// Write a trace, without values, to the state folder
    #[arg(long)]
    pub log: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Export {
    Yaml,
    Toml,
    Json,
}

// A doc comment on any of the following would replace the description of its command.
#[derive(Args, Default)]
pub struct ShowArgs {
    /// Only the keys at or below this one
    pub prefix: Option<KeyPath>,
    /// Only what some layer sets
    #[arg(long)]
    pub changed: bool,
    /// Export the effective configuration alone
    #[arg(long, conflicts_with = "json")]
    pub format: Option<Export>,
}

#[derive(Args)]
pub struct EditArgs {
    /// Edit this layer's file. Takes an id from `layers`
    #[arg(long, value_name = "ID")]
    pub layer: Option<String>,
    /// Edit whichever of your files makes the change count here
    #[arg(long, conflicts_with = "layer")]
    pub effective: bool,
    /// Print the whole effect and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl EditArgs {
    pub fn destination(&self) -> Destination {
        match &self.layer {
            Some(id) => Destination::Layer(id.clone()),
            None if self.effective => Destination::Effective,
            None => Destination::Global,
        }
    }
}

#[derive(Args)]
pub struct MoveArgs {
    /// The key, or the list's key
    key: KeyPath,
    /// The one element to move [default: the whole value]
    #[arg(value_name = "VALUE", allow_hyphen_values = true)]
    element: Option<String>,
    /// The id of the layer that has it, as `layers` prints it
    #[arg(long, value_name = "ID")]
    from: String,
    /// The id of the layer that gets it
    #[arg(long, value_name = "ID")]
    to: String,
    /// Print the whole effect and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl MoveArgs {
    pub fn request(&self) -> Request {
        Request::Move {
            key: self.key.clone(),
            element: self.element.clone(),
            from: self.from.clone(),
            to: self.to.clone(),
        }
    }
}

#[derive(Args)]
pub struct PromptArgs {
    /// List each source and its size, largest first
    #[arg(long)]
    pub sources: bool,
    /// Start the installed agent in a sandbox, and record the request that it sends
    #[arg(long)]
    pub live: bool,
    /// Start it as a script would, without a terminal
    #[arg(long, requires = "live")]
    pub headless: bool,
    /// Start its local MCP servers too, in the same sandbox
    #[arg(long, requires = "live")]
    pub start_servers: bool,
    /// End it after this long
    #[arg(long, value_name = "SECONDS", requires = "live", default_value_t = live::DEFAULT_SECONDS)]
    pub timeout: u64,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List every effective value and its origin
    #[command(
        after_help = "Examples:\n  whyconf show compaction\n  whyconf show --changed --format yaml"
    )]
    Show(ShowArgs),
    /// Print one bare value, for scripts
    #[command(after_help = "Example:\n  whyconf get theme.dark")]
    Get {
        /// a.b, a."name.with.dots" or /a/b
        key: KeyPath,
    },
    /// Say why a key has its value, why an item is used or not, or whether a file is read
    #[command(
        after_help = "Examples:\n  whyconf explain compaction.enabled\n  whyconf explain deploy\n  whyconf explain ./CLAUDE.md"
    )]
    Explain {
        #[arg(value_name = "KEY|ITEM|PATH")]
        subject: PathBuf,
    },
    /// Find a key, a variable or an item by what it does
    #[command(
        after_help = "Examples:\n  whyconf -t claude search co-author\n  whyconf search max output tokens"
    )]
    Search(super::search::Arguments),
    /// List every place looked at, weakest first
    #[command(after_help = "Example:\n  whyconf layers")]
    Layers,
    /// List skills, rules, servers and other items, used or not
    #[command(after_help = "Example:\n  whyconf items skills")]
    Items { capability: Option<Capability> },
    /// Compare two layers, or what is in effect with a git revision, a folder or a saved report
    #[command(
        after_help = "Examples:\n  whyconf diff global project:native\n  whyconf diff defaults effective --text\n  \
    whyconf diff --against HEAD~3\n  whyconf diff --against ../other-repo"
    )]
    Diff(super::diff::Arguments),
    /// Print what the model is given: as predicted, or as the installed agent sends it
    #[command(
        after_help = "Examples:\n  whyconf prompt --sources\n  whyconf prompt --live --sources"
    )]
    Prompt(PromptArgs),
    /// Check the prediction against the installed agent, in a sandbox; the status is 1 if they differ
    #[command(after_help = "Examples:\n  whyconf verify\n  whyconf -t codex verify --bug-report")]
    Verify {
        /// Print the differences as Markdown for an issue, without your instructions' text
        #[arg(long, conflicts_with_all = ["json", "reveal"])]
        bug_report: bool,
        /// End the agent after this long
        #[arg(long, value_name = "SECONDS", default_value_t = live::DEFAULT_SECONDS)]
        timeout: u64,
    },
    /// Report every problem; the status is 1 if one is an error
    #[command(after_help = "Examples:\n  whyconf -t claude check --fix\n  \
    whyconf check --all --project-only --strict --format github")]
    Check(super::check::Arguments),
    /// List what the project's files would make any agent run, redirect, grant and hide
    #[command(after_help = "Examples:\n  whyconf audit\n  whyconf audit --against main")]
    Audit(super::audit::Arguments),
    /// Say whether the agent may read, write or run something
    #[command(after_help = "Examples:\n  whyconf -t claude can read .env\n  \
    whyconf -t claude can run Bash 'make test && git push'\n  \
    whyconf -t codex can --expect deny run Bash 'git push'")]
    Can(super::can::Arguments),
    /// Set a key, in your global file unless another layer is chosen
    #[command(
        after_help = "Examples:\n  whyconf -t claude set model opus --effective\n  \
    whyconf -t codex set model_reasoning_effort high --layer project --dry-run\n  \
    whyconf -t xcsh set cycleOrder '[\"smol\", \"slow\"]'"
    )]
    Set {
        /// a.b, a."name.with.dots", or a.0 for the element that `get a.0` prints
        key: KeyPath,
        /// Text for a string key, JSON for a list or a table
        #[arg(value_name = "VALUE", allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        edit: EditArgs,
    },
    /// Remove a key, from your global file unless another layer is chosen
    #[command(after_help = "Example:\n  whyconf -t claude unset model --layer project")]
    Unset {
        /// a.b, a."name.with.dots", or a.0 for the element that `get a.0` prints
        key: KeyPath,
        #[command(flatten)]
        edit: EditArgs,
    },
    /// Add one element to a list
    #[command(
        after_help = "Example:\n  whyconf add permissions.allow 'Bash(git status)' --layer local"
    )]
    Add {
        /// The list's key
        #[arg(value_name = "KEY")]
        list: KeyPath,
        /// Text for a string, JSON for a table
        #[arg(value_name = "VALUE", allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        edit: EditArgs,
    },
    /// Remove one element from a list, by its value
    #[command(after_help = "Example:\n  whyconf remove permissions.deny 'Read(.env)'")]
    Remove {
        /// The list's key
        #[arg(value_name = "KEY")]
        list: KeyPath,
        /// The element, as `get` prints it
        #[arg(value_name = "VALUE", allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        edit: EditArgs,
    },
    /// Move a key, or one element of a list, to another layer
    #[command(
        after_help = "Example:\n  whyconf move permissions.allow 'Bash(make *)' --from local --to project"
    )]
    Move(MoveArgs),
    /// Take back the last edit, and keep what others have saved since
    #[command(after_help = "Examples:\n  whyconf undo --dry-run\n  whyconf undo --list")]
    Undo {
        /// Take back this edit of `undo --list` instead
        number: Option<usize>,
        /// List the edits that can be taken back, the newest first
        #[arg(long, conflicts_with_all = ["number", "dry_run"])]
        list: bool,
        /// Print the whole effect and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Show where the agents here get different instructions or servers, and who sees what
    #[command(after_help = "Examples:\n  whyconf compare\n  whyconf compare claude codex")]
    Compare(super::compare::Arguments),
    /// List the targets, and which were detected and why
    #[command(after_help = "Example:\n  whyconf targets")]
    Targets,
    /// Print shell completions
    #[command(
        after_help = "Example:\n  whyconf completions fish > ~/.config/fish/completions/whyconf.fish"
    )]
    Completions { shell: clap_complete::Shell },
    #[command(skip)]
    Complete(super::completion::Request),
    /// Print the man page
    #[command(after_help = "Example:\n  whyconf man | man -l -")]
    Man,
}
