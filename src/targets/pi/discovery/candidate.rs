//! An item while it competes, with what the filters and the prompt need from its file.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::Provider;
use super::markdown::Markdown;
use super::rules::RuleFile;
use super::server_entry::Server;
use crate::environment::paths::name_of;
use crate::model::{Capability, Item, Part, Source};

pub struct Candidate {
    pub item: Item,
    pub(super) provider: &'static Provider,
    /// Items of one capability with equal keys compete. As a rule it is the name.
    pub(super) key: String,
    /// Why it will fail the program's check, which comes only after the names have competed.
    pub(super) flaw: Option<&'static str>,
    /// Whether `disabledExtensions` is asked about it.
    pub(super) obeys_id: bool,
    pub content: Content,
}

pub enum Content {
    None,
    Skill(Box<Markdown>),
    Rule(Box<RuleFile>),
    /// A context file or a system prompt.
    Text(TextFile),
    Server(Box<Server>),
}

pub struct TextFile {
    pub source: Arc<Source>,
    /// How many folders above the working one it lies. A user's file has no depth.
    pub depth: Option<i32>,
    /// Its text with the imports filled in, once that has been done.
    pub expanded: Option<Vec<Part>>,
}

/// Equal for two finds of the same thing.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity {
    capability: Capability,
    file: OsString,
    /// For a file with several entries.
    entry: Option<String>,
}

impl AsMut<Item> for Candidate {
    fn as_mut(&mut self) -> &mut Item {
        &mut self.item
    }
}

impl Candidate {
    pub(super) fn new(provider: &'static Provider, item: Item) -> Self {
        Self {
            provider,
            key: item.name.clone(),
            flaw: item.name.is_empty().then_some("Its name is empty."),
            obeys_id: true,
            content: Content::None,
            item,
        }
    }

    pub fn path(&self) -> &Path {
        self.item.file.as_deref().unwrap_or(Path::new(""))
    }

    pub fn is_active(&self, capability: Capability) -> bool {
        self.item.capability == capability && self.item.is_active()
    }

    pub fn text_file(&self) -> Option<&TextFile> {
        match &self.content {
            Content::Text(file) => Some(file),
            _ => None,
        }
    }

    /// The id by which `disabledExtensions` can name it.
    pub(super) fn id(&self) -> Option<String> {
        if !self.obeys_id {
            return None;
        }
        let kind = match self.item.capability {
            Capability::Skills => "skill",
            Capability::SlashCommands => "slash-command",
            Capability::Rules => "rule",
            Capability::Prompts => "prompt",
            Capability::Instructions => "instruction",
            Capability::Hooks => "hook",
            Capability::Tools => "tool",
            Capability::ExtensionModules => "extension-module",
            Capability::Mcps => "mcp",
            Capability::ContextFiles => {
                let level = self.item.level.word();
                return Some(format!("context-file:{level}:{}", name_of(self.path())));
            }
            _ => return None,
        };
        Some(format!("{kind}:{}", self.key))
    }

    pub(super) fn identity(&self) -> Identity {
        let capability = self.item.capability;
        let is_entry = matches!(capability, Capability::Mcps | Capability::Ssh);
        Identity {
            capability,
            file: self.path().as_os_str().to_owned(),
            entry: is_entry.then(|| self.key.clone()),
        }
    }
}
