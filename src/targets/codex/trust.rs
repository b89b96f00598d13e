//! The project root, and which folders below it are trusted.

use std::path::{Path, PathBuf};

use super::codex_home;
use crate::environment::git::Checkout;
use crate::environment::{Environment, Platform, paths};
use crate::model::{KeyPath, Node};

/// What `[projects."PATH"]` says about a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Trusted,
    Untrusted,
    /// It is treated as untrusted for settings, hooks and rules, but not for instructions.
    NoEntry,
}

pub struct Project {
    /// From the project root down to the current folder.
    pub folders: Vec<ProjectFolder>,
    /// The main checkout of the git repository that the current folder is in.
    repository: Option<PathBuf>,
    /// The names that mark the root. A project has no say in them.
    markers: Vec<String>,
}

pub struct ProjectFolder {
    pub path: PathBuf,
    pub trust: Trust,
    /// Its `.codex`, which need not exist. `None` if that is Codex's home, as it is in `~`.
    pub config: Option<PathBuf>,
}

impl Project {
    /// `settings` must not hold a project's own values, or a project could trust itself.
    pub fn find(env: &Environment, settings: &Node) -> Self {
        let markers: Vec<&str> = settings.strings_at("project_root_markers").collect();
        let root = nearest_marked(env, &markers).unwrap_or(&env.cwd);
        let repository = repository(env);

        let home = codex_home(env);
        let mut folders = Vec::new();
        for path in paths::up_to(&env.cwd, Some(root)).into_iter().rev() {
            let candidates = [Some(path), Some(root), repository.as_deref()];
            let config = path.join(".codex");
            let is_codex_home = env.same_file(&config, &home);
            folders.push(ProjectFolder {
                path: path.to_owned(),
                trust: first_entry(env, settings, &candidates),
                config: (!is_codex_home).then_some(config),
            });
        }
        Self {
            folders,
            repository,
            markers: markers.into_iter().map(str::to_owned).collect(),
        }
    }

    /// The folders whose `AGENTS.md` and `.agents` count, from the root down. Unlike the root of the
    /// settings, this one may be marked by an empty `.git` folder.
    pub fn instruction_folders<'e>(&self, env: &'e Environment) -> Vec<&'e Path> {
        let is_root = |folder: &&Path| self.markers.iter().any(|it| env.exists(&folder.join(it)));
        let root = env.cwd.ancestors().find(is_root).unwrap_or(&env.cwd);
        let mut folders = paths::up_to(&env.cwd, Some(root));
        folders.reverse();
        folders
    }

    /// The trust that decides the sandbox, approvals and instructions. Unlike that of a folder's
    /// files, it comes from the merged settings and does not ask the project root.
    pub fn trust_here(&self, env: &Environment, settings: &Node) -> Trust {
        first_entry(env, settings, &[Some(&env.cwd), self.repository.as_deref()])
    }
}

impl ProjectFolder {
    pub fn is_trusted(&self) -> bool {
        self.trust == Trust::Trusted
    }

    /// The key that would make it trusted.
    pub fn trust_key(&self) -> KeyPath {
        KeyPath::from_iter(["projects", &paths::text_of(&self.path), "trust_level"])
    }

    /// Completes "the folder …", for one that is not trusted.
    pub fn why_untrusted(&self) -> &'static str {
        match self.trust {
            Trust::Untrusted => "is marked untrusted",
            Trust::Trusted | Trust::NoEntry => "has no trust entry",
        }
    }
}

/// A `.git` file counts only if it is a linked worktree's. So for trust, a submodule is neither a
/// repository nor part of one.
fn repository(env: &Environment) -> Option<PathBuf> {
    let top = nearest_marked(env, &[".git"])?;
    let main_root = Checkout::at(env, top).main_root(env);
    let is_linked = main_root != top;
    (is_linked || env.is_dir(&top.join(".git"))).then_some(main_root)
}

/// The nearest folder that holds one of `markers`. A `.git` folder counts only if it has a `HEAD`.
fn nearest_marked<'e>(env: &'e Environment, markers: &[&str]) -> Option<&'e Path> {
    for folder in env.cwd.ancestors() {
        for &marker in markers {
            let path = folder.join(marker);
            let is_hollow =
                marker == ".git" && env.is_dir(&path) && !env.exists(&path.join("HEAD"));
            if !is_hollow && env.exists(&path) {
                return Some(folder);
            }
        }
    }
    None
}

fn first_entry(env: &Environment, settings: &Node, folders: &[Option<&Path>]) -> Trust {
    if env.assumes_consent() {
        return Trust::Trusted;
    }
    for folder in folders.iter().flatten() {
        let entry = entry_for(env, settings, folder);
        match entry.and_then(|entry| entry.str_at("trust_level")) {
            Some("trusted") => return Trust::Trusted,
            Some(_) => return Trust::Untrusted,
            None => {}
        }
    }
    Trust::NoEntry
}

/// Paths are compared as strings, so a parent folder, a `~` or a final slash does not match.
fn entry_for<'s>(env: &Environment, settings: &'s Node, folder: &Path) -> Option<&'s Node> {
    let entries = settings.get("projects")?;
    let wanted = paths::text_of(folder);
    if env.platform != Platform::Windows {
        return entries.get(&wanted);
    }
    for (written, entry) in entries.members() {
        if written.eq_ignore_ascii_case(&wanted) {
            return Some(entry);
        }
    }
    None
}
