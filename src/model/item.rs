use std::path::PathBuf;

use super::{KeyPath, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, clap::ValueEnum)]
pub enum Capability {
    Skills,
    #[value(alias = "commands")]
    SlashCommands,
    Agents,
    Rules,
    ContextFiles,
    SystemPrompt,
    Mcps,
    Hooks,
    Tools,
    ExtensionModules,
    Extensions,
    Prompts,
    Instructions,
    Ssh,
    Knowledge,
    Workflows,
    Modules,
}

impl Capability {
    /// The name on the command line and in JSON, and the heading.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Skills => ("skills", "Skills"),
            Self::SlashCommands => ("slash-commands", "Commands"),
            Self::Agents => ("agents", "Agents"),
            Self::Rules => ("rules", "Rules"),
            Self::ContextFiles => ("context-files", "Context files"),
            Self::SystemPrompt => ("system-prompt", "System prompt files"),
            Self::Mcps => ("mcps", "MCP servers"),
            Self::Hooks => ("hooks", "Hooks"),
            Self::Tools => ("tools", "Tools"),
            Self::ExtensionModules => ("extension-modules", "Extension modules"),
            Self::Extensions => ("extensions", "Extensions"),
            Self::Prompts => ("prompts", "Prompts"),
            Self::Instructions => ("instructions", "Instructions"),
            Self::Ssh => ("ssh", "SSH hosts"),
            Self::Knowledge => ("knowledge", "Knowledge"),
            Self::Workflows => ("workflows", "Workflows"),
            Self::Modules => ("modules", "Modules"),
        }
    }

    pub fn id(self) -> &'static str {
        self.names().0
    }

    pub fn title(self) -> &'static str {
        self.names().1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    User,
    Project,
    Managed,
}

impl Level {
    pub fn word(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Managed => "managed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum State {
    Active,
    Shadowed,
    Disabled,
    Invalid,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Shadowed => "shadowed",
            Self::Disabled => "disabled",
            Self::Invalid => "invalid",
        }
    }
}

/// The setting that would switch an item on.
#[derive(Clone, Debug)]
pub struct Fix {
    pub key: KeyPath,
    pub value: Node,
}

/// Something that a target discovers: a skill, a rule, an MCP server, an instruction file.
#[derive(Clone, Debug)]
pub struct Item {
    pub capability: Capability,
    pub name: String,
    pub provider: &'static str,
    pub level: Level,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub state: State,
    /// Why it is not active; for an active item, anything surprising about its use.
    pub reason: String,
    pub description: String,
    /// The file of the item that took this one's name.
    pub shadowed_by: Option<PathBuf>,
    pub fix: Option<Fix>,
    /// The entry of a server or host.
    pub definition: Option<Node>,
}

impl Item {
    pub fn new(
        capability: Capability,
        name: impl Into<String>,
        provider: &'static str,
        level: Level,
        file: impl Into<Option<PathBuf>>,
    ) -> Self {
        Self {
            capability,
            name: name.into(),
            provider,
            level,
            file: file.into(),
            line: None,
            state: State::Active,
            reason: String::new(),
            description: String::new(),
            shadowed_by: None,
            fix: None,
            definition: None,
        }
    }

    pub fn is_active(&self) -> bool {
        self.state == State::Active
    }

    /// Takes the item out of use. The first reason given is the one that counts.
    pub fn deactivate(&mut self, state: State, reason: impl Into<String>) {
        if self.is_active() {
            self.state = state;
            self.reason = reason.into();
        }
    }

    pub fn disable(&mut self, reason: impl Into<String>) {
        self.deactivate(State::Disabled, reason);
    }

    pub fn invalidate(&mut self, reason: impl Into<String>) {
        self.deactivate(State::Invalid, reason);
    }

    /// Disables the item, naming the value of the dotted `key` that would undo it.
    pub fn disable_until(
        &mut self,
        reason: impl Into<String>,
        key: &str,
        value: serde_json::Value,
    ) {
        if self.is_active() {
            self.disable(reason);
            self.fix = Some(Fix {
                key: KeyPath::dotted(key),
                value: Node::from_json(&value, Default::default()),
            });
        }
    }
}

impl AsMut<Item> for Item {
    fn as_mut(&mut self) -> &mut Item {
        self
    }
}
