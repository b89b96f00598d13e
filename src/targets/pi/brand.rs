//! The description of one program of the family, in one edition.
//!
//! The rules for each stage are declared beside the code that follows them, and gathered here.

use super::discovery::{ItemRules, Provider};
use super::folders::FolderRules;
use super::models::ModelsRules;
use super::prompt::PromptRules;
use super::settings::SettingsRules;
use crate::model::{Dialect, Schema};

pub struct Brand {
    /// The program's name. It also names its command, and its folders below the XDG ones.
    pub name: &'static str,
    /// What reports give as the version.
    pub edition: &'static str,
    /// The release whose behaviour was recorded.
    pub version: &'static str,
    /// Its npm package.
    pub package: &'static str,
    /// Its folder in a project, and as a rule in the home folder.
    pub folder: &'static str,
    /// Its name for a file of instructions.
    pub context_file: &'static str,
    /// In a `.env` file, a variable with this prefix also sets its twin with `PI_`.
    pub variable_prefix: &'static str,
    /// YAML, as the release of Bun that it runs on reads it.
    pub yaml: Dialect,
    pub schema: fn() -> &'static Schema,
    /// From the highest priority down. Of two with equal priority, the first wins.
    pub providers: &'static [&'static Provider],
    /// The other agents in whose folders the launcher looks, after the program's own.
    pub other_roots: &'static [&'static Provider],
    pub folders: FolderRules,
    pub settings: SettingsRules,
    pub models: ModelsRules,
    pub items: ItemRules,
    pub prompt: PromptRules,
}

impl Brand {
    /// The project folders in which the launcher looks for a file, in order.
    pub fn project_roots(&self) -> Vec<&'static str> {
        let mut roots = vec![self.folder];
        roots.extend(self.other_roots.iter().map(|provider| provider.project));
        roots
    }
}
