//! What is settled before the program reads its first setting.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::brand::Brand;
use super::discovery::UserFolder;
use super::folders::{Folders, LateFiles, ROOT_VARIABLE};
use super::install::Install;
use super::variables::Variables;
use crate::cascade::Loader;
use crate::environment::{Environment, Platform};

/// The kinds of file that an XDG variable can move.
#[derive(Clone, Copy)]
pub enum Xdg {
    Data,
    State,
    Cache,
}

/// One start of the program.
pub struct Launch {
    pub brand: &'static Brand,
    /// The surroundings at the very start, before any move out of the home folder.
    pub env: Environment,
    pub folders: Folders,
    pub variables: Variables,
    install: OnceCell<Install>,
}

impl Launch {
    pub fn new(env: &Environment, brand: &'static Brand) -> Self {
        let env = env.in_folder(env.started_in.clone());
        let mut variables = Variables::at_start(&env);
        let mut folders = Folders::new(&env, brand, &variables);
        variables.fill(brand, &[&env.cwd, &folders.agent, &folders.root, &env.home]);
        if brand.folders.late_files == LateFiles::MoveFolders {
            folders = Folders::in_profile(&env, brand, &variables, folders.profile);
        }
        Self {
            brand,
            env,
            folders,
            variables,
            install: OnceCell::new(),
        }
    }

    /// A project's `.env` can point the program at any folder of the user's, so whatever is read
    /// there counts as named by the project.
    pub fn note_moved_folders(&self, loader: &mut Loader) {
        if let Some(redirection) = self.folders.redirection(&self.variables) {
            loader.named_by(&self.folders.agent, redirection.file);
        }
        let mut note = |variable: &str, folder: &Path| {
            if let Some(file) = self.variables.project_file_of(variable) {
                loader.named_by(folder, file);
            }
        };
        let usual_root = self.env.home.join(self.brand.folder);
        if !self.folders.root.starts_with(usual_root) {
            note(ROOT_VARIABLE, &self.folders.root);
        }
        for variable in [
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "XDG_STATE_HOME",
            "XDG_CACHE_HOME",
        ] {
            if let Some(base) = self.variables.get(variable) {
                note(variable, &self.env.cwd.join(base).join(self.brand.name));
            }
        }
        for provider in self.brand.providers {
            if let UserFolder::Movable { variable, .. } = provider.user {
                note(variable, &provider.user_folder(self));
            }
        }
    }

    /// The user's own copy of the program.
    pub fn install(&self) -> &Install {
        self.install
            .get_or_init(|| Install::find(&self.env, self.brand))
    }

    /// The first of `names` that exists in the agent folder, or else the first of them.
    pub fn first_in_agent_folder(&self, names: &[&str]) -> PathBuf {
        let existing = names
            .iter()
            .find(|name| self.env.exists(&self.folders.agent.join(name)));
        let name = existing.or(names.first()).copied().unwrap_or_default();
        self.folders.agent.join(name)
    }

    /// A file that is in the agent folder unless an XDG variable moves it.
    pub fn in_agent_folder(&self, kind: Xdg, name: &str) -> PathBuf {
        let moved = self.xdg_folder(kind);
        moved.as_ref().unwrap_or(&self.folders.agent).join(name)
    }

    /// A file that is in the root folder unless an XDG variable moves it.
    pub fn in_root_folder(&self, kind: Xdg, name: &str) -> PathBuf {
        let moved = self.xdg_folder(kind);
        moved.as_ref().unwrap_or(&self.folders.root).join(name)
    }

    /// The program's folder below an XDG one. It counts only if it exists already, and only while
    /// the agent folder is in its usual place.
    fn xdg_folder(&self, kind: Xdg) -> Option<PathBuf> {
        let base = self.variables.get(match kind {
            Xdg::Data => "XDG_DATA_HOME",
            Xdg::State => "XDG_STATE_HOME",
            Xdg::Cache => "XDG_CACHE_HOME",
        })?;
        let mut folder = self.env.cwd.join(base).join(self.brand.name);
        if let Some(profile) = &self.folders.profile {
            folder = folder.join("profiles").join(&profile.name);
        }
        let counts = self.env.platform != Platform::Windows
            && self.folders.agent == self.folders.usual_agent()
            && self.env.exists(&folder);
        counts.then_some(folder)
    }
}
