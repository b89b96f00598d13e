//! The folders that Claude Code looks in.

use std::path::{Path, PathBuf};

use crate::environment::git::Checkout;
use crate::environment::{Environment, SystemPath, paths};
use crate::model::Level;

const SYSTEM_FOLDER: SystemPath = SystemPath {
    linux: "/etc/claude-code",
    macos: "/Library/Application Support/ClaudeCode",
    windows: r"C:\Program Files\ClaudeCode",
};

/// The user's folder, which is usually `~/.claude`.
pub fn config_folder(env: &Environment) -> PathBuf {
    let moved = env.path_var("CLAUDE_CONFIG_DIR");
    moved.unwrap_or_else(|| env.home.join(".claude"))
}

pub fn state_file(env: &Environment) -> PathBuf {
    let moved = env.path_var("CLAUDE_CONFIG_DIR");
    moved.as_ref().unwrap_or(&env.home).join(".claude.json")
}

/// The administrator's folder.
pub fn system_folder(env: &Environment) -> PathBuf {
    env.system_path(SYSTEM_FOLDER.on(env.platform))
}

/// The repository that Claude Code is started in, if any.
pub struct Project {
    /// The nearest folder that holds `.git`.
    pub repo: Option<PathBuf>,
    /// For a linked worktree, the root of its main checkout.
    pub main_checkout: Option<PathBuf>,
    /// The folder that trust, local servers and memory are filed under. All worktrees share it.
    pub identity: PathBuf,
}

/// A folder of skills, commands, agents or output styles.
pub struct Folder {
    pub path: PathBuf,
    pub level: Level,
}

/// Which of the two comes first, after the administrator's folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum First {
    User,
    Project,
}

impl Project {
    pub fn find(env: &Environment) -> Self {
        let Some(checkout) = Checkout::containing(env, &env.cwd) else {
            return Self {
                repo: None,
                main_checkout: None,
                identity: env.cwd.clone(),
            };
        };
        let main_root = checkout.main_root(env);
        let is_linked = main_root != checkout.root;
        Self {
            repo: Some(checkout.root),
            main_checkout: is_linked.then(|| main_root.clone()),
            identity: main_root,
        }
    }

    /// The current folder and those above it that are the project's, nearest first.
    pub fn own_folders<'e>(&self, env: &'e Environment) -> Vec<&'e Path> {
        let folders = paths::up_to(&env.cwd, self.repo.as_deref()).into_iter();
        folders.take_while(|folder| !env.is_home(folder)).collect()
    }

    /// Every folder named `kind`, such as `skills`, that is searched. The strongest comes first.
    pub fn folders_of(&self, env: &Environment, kind: &str, first: First) -> Vec<Folder> {
        let below = |base: &Path, level| Folder {
            path: base.join(".claude").join(kind),
            level,
        };
        let mut folders = vec![below(&system_folder(env), Level::Managed)];
        for folder in self.own_folders(env) {
            folders.push(below(folder, Level::Project));
        }
        // A worktree that lacks the folder borrows it. Even an empty one stops that.
        if let (Some(repo), Some(main)) = (&self.repo, &self.main_checkout)
            && !env.exists(&below(repo, Level::Project).path)
        {
            folders.push(below(main, Level::Project));
        }
        let user = Folder {
            path: config_folder(env).join(kind),
            level: Level::User,
        };
        match first {
            First::User => folders.insert(1, user),
            First::Project => folders.push(user),
        }
        folders
    }

    /// Whether `folder` belongs to the main checkout, and this worktree lies inside it. Its shared
    /// instructions are then skipped, since the worktree has its own copy of them.
    pub fn is_outer_checkout(&self, folder: &Path) -> bool {
        let (Some(repo), Some(main)) = (&self.repo, &self.main_checkout) else {
            return false;
        };
        repo.starts_with(main) && folder.starts_with(main) && !folder.starts_with(repo)
    }
}
