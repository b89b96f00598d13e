//! One recipe for each agent that can be started.
//!
//! A recipe points the agent at the stub and switches off the commands that its configuration would
//! run. Those switches change between versions, so nothing rests on them but a quick and faithful
//! result. Safety comes from the sandbox.

mod claude;
mod codex;
mod gemini;
mod omp;

use super::LiveError;
use super::account::Account;
use super::launch::Launch;
use super::session::Session;
use crate::model::Item;

const ALL: &[&Recipe] = &[
    &claude::RECIPE,
    &codex::RECIPE,
    &gemini::RECIPE,
    &omp::RECIPE,
];

/// A program that does nothing, to put in the place of a command.
const NO_COMMAND: &str = "/usr/bin/false";

/// What is said of the items that [`Recipe::leaves_out`].
pub const LEFT_OUT: &str = "what packages and plugins add, which would run their code";

pub struct Recipe {
    /// The target's id, which is also the name of its program.
    pub id: &'static str,
    /// The user's variables that start like this are passed on, unless they are risky.
    pub variable_prefixes: &'static [&'static str],
    /// What the agent looks for in the folders above a project.
    pub project_names: &'static [&'static str],
    /// Adds the agent's own files, variables and arguments.
    pub prepare: fn(&mut Launch),
    /// The arguments that send the first message from a terminal, and those that send it without.
    pub interactive: &'static [&'static str],
    pub headless: &'static [&'static str],
    /// Words on its screen which show that it waits for an answer.
    pub dialog_words: &'static [&'static str],
    /// Whether, in a terminal, it holds back its first message until its servers have answered.
    pub waits_for_servers: bool,
    /// The line that introduces an instruction file by its path.
    pub file_heading: Option<Heading>,
    /// How it frames the instructions that an MCP server gives.
    pub server_text: Option<ServerText>,
    /// Settings whose value it puts into sentences of its own.
    pub quoted_settings: &'static [&'static str],
    /// The list in its settings to which a tool's name is added to switch the tool off.
    pub tool_switch: Option<&'static str>,
    /// The providers whose items it cannot be given without running their code.
    pub left_out_providers: &'static [&'static str],
    /// Asks the agent how it is configured.
    pub ask: fn(&Session) -> Result<Account, LiveError>,
}

impl Recipe {
    /// Whether the agent may lack `item` in the sandbox, although a real start has it.
    pub fn leaves_out(&self, item: &Item) -> bool {
        item.is_active() && self.left_out_providers.contains(&item.provider)
    }
}

/// A line in a request that names what follows it.
#[derive(Clone, Copy)]
pub struct Heading {
    pub before: &'static str,
    pub after: &'static str,
}

impl Heading {
    pub fn name_in(self, line: &str) -> Option<&str> {
        let rest = line.strip_prefix(self.before)?;
        Some(rest.rsplit_once(self.after)?.0)
    }
}

pub struct ServerText {
    pub heading: Heading,
    /// How the lines start with which the agent goes on in its own words.
    pub followed_by: &'static [&'static str],
}

pub fn named(id: &str) -> Option<&'static Recipe> {
    ALL.iter().copied().find(|recipe| recipe.id == id)
}

/// The ids of the agents that can be started, for a message.
pub fn list() -> String {
    let ids: Vec<&str> = ALL.iter().map(|recipe| recipe.id).collect();
    ids.join(", ")
}
