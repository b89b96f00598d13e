//! The programs whose configuration is inspected. Each supplies places, rules and checks; the rest is shared.

mod claude;
mod codex;
mod detect;
mod gemini;

mod insomnia;
mod markdown;
mod takosumi;
mod xcsh;

use std::path::PathBuf;

pub use detect::{Detection, Presence, choose, detect};

use crate::environment::{Environment, Flag};
use crate::formats::Dialect;
use crate::model::{Answer, Capability, Node, Question, Report, Schema};

/// In the order in which one is chosen when several are present.
pub static ALL: [&dyn Target; 6] = [
    &xcsh::Xcsh,
    &insomnia::Insomnia,
    &takosumi::Takosumi,
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
];

pub fn named(id: &str) -> Option<&'static dyn Target> {
    ALL.into_iter().find(|target| target.info().id == id)
}

/// The command line asks for something that cannot be.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// How much of a report is wanted. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The settings layers and their merge.
    Values,
    /// Also every other place, the items and all diagnostics.
    Items,
    /// Also the prompt.
    Prompt,
}

pub struct Info {
    pub id: &'static str,
    pub title: &'static str,
    pub flags: &'static [Flag],
    /// Of the capabilities that `compare` lists, those that whyconf models for this target.
    pub compared: &'static [Capability],
    /// The target is an agent, with a prompt.
    pub has_prompt: bool,
    /// [`Target::answer`] answers.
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
pub struct Signs {
    pub project: Vec<PathBuf>,
    pub user: Vec<PathBuf>,
}

/// The one file of a target that whyconf edits.
#[derive(Clone, Debug)]
pub struct Writable {
    pub path: PathBuf,
    pub dialect: Dialect,
    pub schema: &'static Schema,
    /// What a new file must start with, because creating it makes the target stop reading something else.
    pub seed: Option<Node>,
    /// The lock folder that the target itself takes to write the file.
    pub lock: Option<PathBuf>,
    /// Something to know about a file with comments.
    pub comment_caveat: Option<&'static str>,
}

impl Writable {
    fn new(path: PathBuf, dialect: Dialect, schema: &'static Schema) -> Self {
        Self {
            path,
            dialect,
            schema,
            seed: None,
            lock: None,
            comment_caveat: None,
        }
    }
}

pub trait Target: Sync {
    fn info(&self) -> &'static Info;

    fn signs(&self, env: &Environment) -> Signs;

    /// Reads and resolves. The report is not yet masked and has no fields.
    fn load(&self, env: &Environment, need: Need) -> Result<Report, UsageError>;

    /// Answers from a report made by [`Self::load`].
    fn answer(&self, _env: &Environment, _report: &Report, _question: &Question) -> Option<Answer> {
        None
    }

    /// `None` for a read-only target.
    fn writable(&self, env: &Environment) -> Option<Writable>;

    /// Turns the writable file's data into what the target reads from it, as far as old key names go.
    fn migrate(&self, _env: &Environment, _tree: &mut Node) {}
}

fn check_install(env: &Environment) -> Result<(), UsageError> {
    match env
        .options
        .install
        .as_ref()
        .filter(|folder| !env.is_dir(&env.cwd.join(folder)))
    {
        Some(folder) => Err(UsageError(format!(
            "--install {} is not a folder",
            folder.display()
        ))),
        None => Ok(()),
    }
}

/// Moves a value to its present name, unless that is set too. Both keys are dotted.
fn rename(tree: &mut Node, old: &str, new: &str, convert: impl FnOnce(&mut Node)) {
    if tree.at(new).is_some() {
        tree.at_mut(old).into_iter().for_each(|node| {
            node.drop_because(format!("An old name for {new}, which is set too."))
        });
    } else if let Some(mut node) = tree.take_at(old) {
        convert(&mut node);
        tree.put_at(
            new,
            node.noted(format!("Written under its old name, {old}.")),
        );
    }
}
