//! The places that skills, agents and commands come from.

use std::path::PathBuf;

use super::barriers::Barrier;
use super::extensions::Extension;
use super::layers::Launch;
use super::{user_folder, workspace_folder};
use crate::environment::Environment;
use crate::model::{Capability, Item, Level};

/// A folder that may hold `skills`, `agents` and `commands`.
#[derive(Clone)]
pub struct Root<'a> {
    pub path: PathBuf,
    pub level: Level,
    pub extension: Option<&'a Extension>,
    /// Why nothing from here is used.
    barrier: Option<&'a Barrier>,
}

impl<'a> Root<'a> {
    pub fn of_user(env: &Environment) -> Self {
        Self {
            path: user_folder(env),
            level: Level::User,
            extension: None,
            barrier: None,
        }
    }

    /// `None` in the home folder.
    pub fn of_workspace(env: &Environment, launch: &'a Launch) -> Option<Self> {
        Some(Self {
            path: workspace_folder(env)?,
            level: Level::Project,
            extension: None,
            barrier: launch.distrust.as_ref(),
        })
    }

    pub fn of_extension(extension: &'a Extension) -> Self {
        Self {
            path: extension.folder.clone(),
            level: Level::User,
            extension: Some(extension),
            barrier: extension.off.as_ref(),
        }
    }

    /// The folder of this name that lies beside this one, as `.agents` does beside `.gemini`.
    pub fn sibling(&self, name: &str) -> Self {
        let path = self.path.with_file_name(name);
        Self {
            path,
            ..self.clone()
        }
    }

    pub fn provider(&self) -> &'static str {
        match self.extension {
            Some(_) => "extension",
            None => "gemini",
        }
    }

    /// An active item for a file from here.
    pub fn item(&self, capability: Capability, name: &str, file: PathBuf) -> Item {
        Item::new(capability, name, self.provider(), self.level, file)
    }

    /// Disables the item if the folder is untrusted, or the extension is off.
    pub fn hold_back(&self, item: &mut Item) {
        if let Some(barrier) = self.barrier {
            barrier.hold_back(item);
        }
    }
}
