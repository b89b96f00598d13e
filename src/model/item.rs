//! Something that a target discovers: a skill, a rule, an MCP server, an instruction file.

use std::path::PathBuf;

use super::{Fix, KeyPath, Node, Origin};

/// A kind of item. The order here is that of every listing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, clap::ValueEnum, strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Capability {
    Skills,
    Commands,
    // What xcsh and oh-my-pi call their commands. A doc comment would show in the help.
    SlashCommands,
    Agents,
    Rules,
    ContextFiles,
    SystemPrompt,
    Mcps,
    Hooks,
    Tools,
    Plugins,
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
    /// The name on the command line and in JSON.
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// Whether both are one kind of item, which a user may ask for by either name.
    pub fn is_like(self, other: Self) -> bool {
        self.title() == other.title()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Skills => "Skills",
            Self::Commands | Self::SlashCommands => "Commands",
            Self::Agents => "Agents",
            Self::Rules => "Rules",
            Self::ContextFiles => "Context files",
            Self::SystemPrompt => "System prompt files",
            Self::Mcps => "MCP servers",
            Self::Hooks => "Hooks",
            Self::Tools => "Tools",
            Self::Plugins => "Plugins",
            Self::ExtensionModules => "Extension modules",
            Self::Extensions => "Extensions",
            Self::Prompts => "Prompts",
            Self::Instructions => "Instructions",
            Self::Ssh => "SSH hosts",
            Self::Knowledge => "Knowledge",
            Self::Workflows => "Workflows",
            Self::Modules => "Modules",
        }
    }
}

/// Whose item it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    User,
    Project,
    Managed,
}

impl Level {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Active,
    /// It is not loaded at the start, but will be once the agent touches certain files.
    #[strum(serialize = "on demand")]
    OnDemand,
    /// Another item has taken its name or its place.
    Shadowed,
    /// It is sound, but switched off or held back.
    Disabled,
    /// The target cannot use it as it is.
    Invalid,
}

impl State {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub capability: Capability,
    pub name: String,
    /// Another name that people know it by, such as a skill's slash command.
    pub alias: Option<String>,
    /// The part of the target that found it.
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
    /// The edit that would switch it on.
    pub fix: Option<Box<Fix>>,
    /// The edit that would switch it off. It is cleared when the item stops being active.
    pub switch_off: Option<Box<Fix>>,
    /// The entry of a server, a hook or a host.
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
            alias: None,
            provider,
            level,
            file: file.into(),
            line: None,
            state: State::Active,
            reason: String::new(),
            description: String::new(),
            shadowed_by: None,
            fix: None,
            switch_off: None,
            definition: None,
        }
    }

    /// Whether `text` is its name or its alias, with or without `CAPABILITY:` in front.
    pub fn is_called(&self, text: &str) -> bool {
        let is_a_name = |name: &str| name == self.name || self.alias.as_deref() == Some(name);
        if is_a_name(text) {
            return true;
        }
        let Some((kind, name)) = text.split_once(':') else {
            return false;
        };
        let kind = <Capability as clap::ValueEnum>::from_str(kind, false);
        is_a_name(name) && kind.is_ok_and(|kind| kind.is_like(self.capability))
    }

    pub fn is_active(&self) -> bool {
        self.state == State::Active
    }

    /// Takes the item out of use. The first reason given is the one that counts.
    pub fn deactivate(&mut self, state: State, reason: impl Into<String>) {
        if self.is_active() {
            self.state = state;
            self.reason = reason.into();
            self.switch_off = None;
        }
    }

    pub fn disable(&mut self, reason: impl Into<String>) {
        self.deactivate(State::Disabled, reason);
    }

    pub fn invalidate(&mut self, reason: impl Into<String>) {
        self.deactivate(State::Invalid, reason);
    }

    /// Disables the item, with the edit that would undo that.
    pub fn disable_with_fix(&mut self, reason: impl Into<String>, fix: Fix) {
        if self.is_active() {
            self.disable(reason);
            self.fix = Some(Box::new(fix));
        }
    }

    /// Disables the item until the dotted `key` is given this value.
    pub fn disable_until(
        &mut self,
        reason: impl Into<String>,
        key: &str,
        value: serde_json::Value,
    ) {
        if self.is_active() {
            let value = Node::from_json(&value, Origin::default()).value;
            self.disable_with_fix(reason, Fix::set(KeyPath::dotted(key), value));
        }
    }

    /// Says how the item can be switched off, if it is active.
    pub fn offer_switch_off(&mut self, fix: Fix) {
        if self.is_active() {
            self.switch_off = Some(Box::new(fix));
        }
    }
}

impl AsMut<Item> for Item {
    fn as_mut(&mut self) -> &mut Item {
        self
    }
}
