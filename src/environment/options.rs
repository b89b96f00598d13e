//! The options that say how the target would be launched.

use std::path::{Path, PathBuf};

use super::Platform;
use crate::model::{KeyPath, MAX_DEPTH, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Edition {
    /// The xcsh that its manual describes, which reads .claude
    Manual,
    /// xcsh 19.x
    #[value(name = "19")]
    V19,
}

// How the target would be launched. As a doc comment, this would replace each command's description in the help.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Launch options")]
pub struct Options {
    /// A runtime override; VALUE is JSON if it parses as JSON, else a string (xcsh, omp, codex)
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    pub set: Vec<(KeyPath, Node)>,
    /// What if this layer were not there? Takes an id from `layers`
    #[arg(long, value_name = "LAYER")]
    pub without: Vec<String>,
    /// Whose machine-wide paths and rules to use [default: this machine's]
    #[arg(long)]
    pub platform: Option<Platform>,
    /// Which xcsh to model [default: 19 if an xcsh is installed, else manual]
    #[arg(long)]
    pub edition: Option<Edition>,
    /// The target's package, source tree or binary, for its own prompts (xcsh, omp, insomnia)
    #[arg(long, value_name = "PATH")]
    pub install: Option<PathBuf>,
    /// The time that the prompt is rendered at (xcsh, insomnia)
    #[arg(long, value_name = "RFC3339")]
    pub now: Option<jiff::Timestamp>,
    /// The tools that the prompt is rendered with (xcsh, omp, insomnia)
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub tools: Option<Vec<String>>,
    /// The top layer, as inline TOML (insomnia)
    #[arg(long, value_name = "TOML", allow_hyphen_values = true)]
    pub overlay: Option<String>,
    /// Where the search for the project manifest starts (insomnia)
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Read this one manifest instead of the cascade (insomnia)
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// The operator's policy (takosumi)
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The base InstallConfig (takosumi)
    #[arg(long, value_name = "FILE")]
    pub base: Option<PathBuf>,
    /// Extra settings, from a file or as inline JSON (claude)
    #[arg(long, value_name = "FILE_OR_JSON")]
    pub settings: Option<String>,
    /// A YAML file above the project's settings; may be repeated (omp)
    #[arg(long, value_name = "FILE")]
    pub config: Vec<PathBuf>,
    /// The profile: a file above the user's (codex), or a user folder of its own (omp)
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Values that the TUI tries out above every layer.
    #[arg(skip)]
    pub trials: Vec<(KeyPath, Node)>,
}

fn assignment(text: &str) -> Result<(KeyPath, Node), &'static str> {
    let (key, value) = match text.split_once('=') {
        None | Some(("", _)) => return Err("expected KEY=VALUE"),
        Some(parts) => parts,
    };
    let key = KeyPath::dotted(key);
    if key.len() > MAX_DEPTH {
        return Err("the key has too many parts");
    }
    Ok((key, Node::from_argument(value)))
}

/// An option that only some targets have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case", prefix = "--")]
pub enum Flag {
    Set,
    Edition,
    Install,
    Now,
    Tools,
    Overlay,
    Project,
    Manifest,
    Policy,
    Base,
    Settings,
    Config,
    Profile,
}

impl Options {
    /// The files and folders that the options name, as they were typed.
    pub fn named_paths(&self) -> impl Iterator<Item = &Path> {
        let single = [
            &self.install,
            &self.project,
            &self.manifest,
            &self.policy,
            &self.base,
        ];
        let paths = single.into_iter().flatten().chain(&self.config);
        let settings = self.settings.as_deref().map(Path::new);
        paths.map(PathBuf::as_path).chain(settings)
    }

    /// The target-specific options that were given.
    pub fn given(&self) -> impl Iterator<Item = Flag> {
        [
            (Flag::Set, !self.set.is_empty()),
            (Flag::Edition, self.edition.is_some()),
            (Flag::Install, self.install.is_some()),
            (Flag::Now, self.now.is_some()),
            (Flag::Tools, self.tools.is_some()),
            (Flag::Overlay, self.overlay.is_some()),
            (Flag::Project, self.project.is_some()),
            (Flag::Manifest, self.manifest.is_some()),
            (Flag::Policy, self.policy.is_some()),
            (Flag::Base, self.base.is_some()),
            (Flag::Settings, self.settings.is_some()),
            (Flag::Config, !self.config.is_empty()),
            (Flag::Profile, self.profile.is_some()),
        ]
        .into_iter()
        .filter_map(|(flag, given)| given.then_some(flag))
    }
}
