//! What a target must provide.
//!
//! A target works in stages, and [`crate::inspect::Inspector`] decides how many of them a command
//! needs. So `get` never looks for skills, and no target has to know why it is being run.
//!
//! 1. [`Target::start`] reads the layers and merges the settings.
//! 2. [`Resolved::find_items`] looks for skills, servers and the like.
//! 3. [`Resolved::render_prompt`] puts the prompt together.

use std::path::{Path, PathBuf};

use crate::audit::Auditor;
use crate::cascade::{self, Loader};
use crate::environment::{Environment, Flag};
use crate::model::{Answer, Capability, FileUse, Layer, Node, Prompt, Question, Schema};

/// The command line asks for something that cannot be.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UsageError {
    #[error("{target} has no option {flag}")]
    NoSuchOption { target: &'static str, flag: Flag },
    #[error("--without {0}: no layer of that id can be switched off; `whyconf layers` lists them")]
    NoSuchLayer(String),
    #[error("--install {} is not a folder", .0.display())]
    InstallIsNoFolder(PathBuf),
    #[error("whyconf models no permission rules for {0}")]
    NoPermissionRules(&'static str),
}

/// What can be said about a target without reading any file.
pub struct Info {
    /// The name that `--target` takes.
    pub id: &'static str,
    pub title: &'static str,
    /// The launch options that it has.
    pub flags: &'static [Flag],
    /// Of the capabilities that `compare` lists, those that whyconf models for this target.
    pub compared: &'static [Capability],
    /// It is an agent, with a prompt.
    pub has_prompt: bool,
    /// `can` can be asked of it.
    pub has_permissions: bool,
}

impl Info {
    /// The first option given that this target does not have.
    pub fn lacked_option(&self, env: &Environment) -> Option<Flag> {
        env.options.given().find(|flag| !self.flags.contains(flag))
    }
}

/// Paths whose existence shows that a target is in use.
#[derive(Default)]
pub struct Markers {
    pub project: Vec<PathBuf>,
    pub user: Vec<PathBuf>,
}

pub trait Target: Sync {
    fn info(&self) -> &Info;

    fn markers(&self, env: &Environment) -> Markers;

    /// What it reads in a folder besides its markers. Other programs use these names too, so they do
    /// not choose the target, but a walk of the project stops at them.
    fn shared_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// The keys of its settings files.
    fn schema(&self, env: &Environment) -> &'static Schema;

    /// Whether it takes settings or servers from other agents' settings files. An edit of such a
    /// file then runs this target too, to say what changes for it.
    fn reads_other_agents_files(&self) -> bool {
        false
    }

    /// The folder that the program moves to before it reads anything, if it does.
    fn moves_to(&self, _env: &Environment) -> Option<PathBuf> {
        None
    }

    /// The first stage: adds every settings layer, the what-if among them, and sets the effective
    /// settings.
    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError>;

    /// Marks the values that this target takes for secrets, besides those that any target would.
    /// It is for settings that the target has not loaded itself, such as those of a saved report.
    fn mark_secrets(&self, _settings: &mut Node) {}

    /// Turns the data of a layer's file into what the program reads from it, as far as old key
    /// names go. An edit uses this to find out whether an old key is in its way.
    fn migrate(&self, env: &Environment, _layer: &Layer, tree: &mut Node) {
        cascade::rename_old_keys(self.schema(env), tree);
    }
}

/// The result of the first stage.
pub struct Started<'e> {
    pub loader: Loader<'e>,
    pub resolved: Box<dyn Resolved + 'e>,
}

impl<'e> Started<'e> {
    pub fn new(loader: Loader<'e>, resolved: impl Resolved + 'e) -> Self {
        Self {
            loader,
            resolved: Box::new(resolved),
        }
    }
}

/// What a target has learnt from its settings, such as whether the folder is trusted. The later
/// stages are its methods. They run in order, each at most once, and leave the settings alone.
pub trait Resolved {
    /// Adds the items, the other places that are looked at, and their diagnostics.
    fn find_items(&mut self, _loader: &mut Loader) {}

    /// Comes after [`Self::find_items`]. `None` for a target that is no agent.
    fn render_prompt(&mut self, _loader: &mut Loader) -> Option<Prompt> {
        None
    }

    /// Comes straight after the first stage. `None` if no permission rules are modelled.
    fn answer(&mut self, _loader: &mut Loader, _question: &Question) -> Option<Answer> {
        None
    }

    /// Comes after [`Self::find_items`], on a fresh clone. Says what the project's files would make
    /// an agent do, and when.
    fn audit(&mut self, _loader: &mut Loader, _auditor: &mut Auditor) {}

    /// Comes after every stage. It is the place to say that a file loads on demand, or belongs to
    /// something that whyconf does not model. With `None`, the report and the record of what was
    /// read decide. A file with text in the prompt counts as read regardless.
    fn file_use(&self, _loader: &Loader, _path: &Path) -> Option<FileUse> {
        None
    }
}
