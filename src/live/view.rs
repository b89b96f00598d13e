//! What the agent sees of the file system. A view starts with nothing in it, and each path that the
//! agent needs is added by name. So a credential store is out of sight even if nobody has heard of it.
//!
//! With `~/.claude/CLAUDE.md` linked to `~/dotfiles/CLAUDE.md`, a view for Claude Code holds:
//!
//! | path | entry |
//! | --- | --- |
//! | `~` | [`Entry::Empty`] |
//! | `~/.claude` | [`Entry::Empty`] |
//! | `~/.claude/CLAUDE.md` | [`Entry::Link`] |
//! | `~/.claude/settings.json` | [`Entry::StandIn`], because the agent may rewrite it |
//! | `~/dotfiles/CLAUDE.md` | [`Entry::Real`] |
//! | `~/project` | [`Entry::Real`] |

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::environment::{Environment, FileKind};

/// Places in the home folder that stay out of sight even if a link or an import leads there, or if
/// they lie inside a folder that is shown.
const CREDENTIAL_STORES: &[&str] = &[
    ".aws",
    ".azure",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".docker",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".netrc",
    ".npmrc",
    ".omp/agent/agent.db",
    ".password-store",
    ".pgpass",
    ".pypirc",
    ".ssh",
    ".vault-token",
    "Library/Keychains",
];

/// Folders that hold other programs' state, sockets or secrets, and are never shown whole.
const SHARED_FOLDERS: &[&str] = &[
    "/etc",
    "/run",
    "/tmp",
    "/var",
    "/var/tmp",
    "/private/etc",
    "/private/tmp",
    "/private/var",
];

/// The same, in the home folder.
const SHARED_FOLDERS_AT_HOME: &[&str] = &[".config", ".local", ".local/share", "Library"];

/// The sandbox has its own.
const KERNEL_FOLDERS: &[&str] = &["/dev", "/proc", "/sys"];

/// Linux gives up on a path after this many links.
const MAX_LINKS: usize = 40;

/// How far below a folder of configuration links are looked for.
const LINK_SEARCH_DEPTH: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A new folder that can be written to, and is thrown away afterwards.
    Empty,
    /// The same, unless the real folder is shown.
    Room,
    /// This real file or folder, read-only.
    Real(PathBuf),
    /// A link with this text.
    Link(PathBuf),
    /// A throw-away file with this content.
    StandIn(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct View {
    env: Environment,
    /// No key passes through a link. A folder sorts before everything in it.
    entries: BTreeMap<PathBuf, Entry>,
    /// Real files that are there, but empty, unless they are shown.
    blank_files: Vec<PathBuf>,
    /// Real paths that must not be readable.
    secrets: Vec<PathBuf>,
    /// Whether the agent must find the stand-ins owned by root.
    pub owned_by_root: bool,
}

impl View {
    /// A view of nothing but an empty home folder.
    pub fn new(env: &Environment) -> Self {
        let mut view = Self {
            env: env.unrecorded(),
            entries: BTreeMap::new(),
            blank_files: Vec::new(),
            secrets: Vec::new(),
            owned_by_root: false,
        };
        view.empty_folder(&env.home);
        for store in CREDENTIAL_STORES {
            view.hide(&env.home.join(store));
        }
        view
    }

    /// Keeps `path` out of sight, whatever else is shown before or after.
    pub fn hide(&mut self, path: &Path) {
        if self.env.exists(path) {
            self.secrets.push(self.env.real(path));
        }
    }

    /// Puts a throw-away folder in the place of `path`.
    pub fn empty_folder(&mut self, path: &Path) {
        if let Some(real) = self.follow(path) {
            self.entries.insert(real, Entry::Empty);
        }
    }

    /// Makes sure that there is a folder at `path`, without showing or covering anything.
    pub fn make_room_for(&mut self, path: &Path) {
        if self.may_show(path)
            && let Some(real) = self.follow(path)
        {
            self.entries.entry(real).or_insert(Entry::Room);
        }
    }

    /// Makes sure that an existing file or folder is found, if only as an empty one.
    pub fn show_that_it_exists(&mut self, path: &Path) {
        if self.env.is_dir(path) {
            self.make_room_for(path);
        } else if self.may_show(path)
            && let Some(real) = self.follow(path)
        {
            self.blank_files.push(real);
        }
    }

    /// Puts a throw-away file with `content` in the place of `path`.
    pub fn stand_in(&mut self, path: &Path, content: impl Into<Vec<u8>>) {
        if let Some(real) = self.follow(path) {
            self.entries.insert(real, Entry::StandIn(content.into()));
        }
    }

    /// As [`Self::stand_in`], where the real file must not be read even on a system that cannot put
    /// another in its place.
    pub fn stand_in_for_secret(&mut self, path: &Path, content: impl Into<Vec<u8>>) {
        self.stand_in(path, content);
        self.hide(path);
    }

    /// Gives the agent a copy of a file, which it may rewrite.
    pub fn copy(&mut self, path: &Path) {
        if !self.is_secret(&self.env.real(path))
            && let Ok(content) = self.env.read_bytes(path)
        {
            self.stand_in(path, content);
        }
    }

    /// Shows a file or a folder read-only, unless something was put in its place.
    pub fn show(&mut self, path: &Path) {
        if self.may_show(path)
            && let Some(real) = self.follow(path)
        {
            let entry = self.entries.entry(real.clone()).or_insert(Entry::Room);
            if *entry == Entry::Room {
                *entry = Entry::Real(real);
            }
        }
    }

    /// Shows `source` under another name.
    pub fn show_as(&mut self, source: &Path, name: &Path) {
        if self.may_show(source) {
            let entry = Entry::Real(self.env.real(source));
            self.entries.insert(name.to_owned(), entry);
        }
    }

    /// Puts a throw-away file at `name`, without a look at what is really there.
    pub fn stand_in_as(&mut self, name: &Path, content: Vec<u8>) {
        self.entries
            .insert(name.to_owned(), Entry::StandIn(content));
    }

    /// Shows a file or a folder, and what the links in it lead to. That is for the user's own
    /// folders only: a project's links could lead anywhere.
    pub fn show_with_links(&mut self, path: &Path) {
        let mut seen = HashSet::new();
        let mut pending = vec![(path.to_owned(), 0)];
        self.show(path);
        while let Some((folder, depth)) = pending.pop() {
            if !self.may_show(&folder) || !seen.insert(self.env.real(&folder)) {
                continue;
            }
            for entry in self.env.list_unsorted(&folder) {
                if entry.kind == FileKind::Link {
                    self.show(&entry.path);
                }
                let may_be_folder = matches!(entry.kind, FileKind::Folder | FileKind::Link);
                let is_bulk = matches!(entry.name.as_str(), ".git" | "node_modules");
                if may_be_folder && !is_bulk && depth < LINK_SEARCH_DEPTH {
                    pending.push((entry.path, depth + 1));
                }
            }
        }
    }

    /// Whether `path` exists, and is neither secret nor so wide that it would show secrets.
    pub fn may_show(&self, path: &Path) -> bool {
        let is_ordinary = self.env.is_file(path) || self.env.is_dir(path);
        let real = self.env.real(path);
        let is_at = |base: &Path, names: &[&str]| names.iter().any(|name| real == base.join(name));
        let is_too_wide = self.env.is_at_or_above_home(&real)
            || is_at(Path::new("/"), SHARED_FOLDERS)
            || is_at(&self.env.real_home, SHARED_FOLDERS_AT_HOME);
        is_ordinary && !is_too_wide && !is_kernel_path(&real) && !self.is_secret(&real)
    }

    fn is_secret(&self, real: &Path) -> bool {
        self.secrets.iter().any(|secret| real.starts_with(secret))
    }

    /// Where `path` leads. The links on the way are added, so that it leads there in the sandbox too.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        let mut rest = path.to_owned();
        let mut links_followed = 0;
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else {
                return Some(real);
            };
            let mut after = components.as_path().to_owned();
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    real.pop();
                }
                name => real.push(name),
            }
            if is_kernel_path(&real) || links_followed > MAX_LINKS {
                return None;
            }
            if let Some(target) = self.env.read_link(&real) {
                links_followed += 1;
                after = target.join(after);
                self.entries.insert(real.clone(), Entry::Link(target));
                real.pop();
            }
            rest = after;
        }
    }

    /// Whether the agent finds something at the path `real` that is not what is really there.
    pub fn has_other_content(&self, real: &Path) -> bool {
        match self.entries.get(real) {
            Some(Entry::StandIn(content)) => !self
                .env
                .read_bytes(real)
                .is_ok_and(|bytes| bytes == *content),
            _ => is_kernel_path(real),
        }
    }

    /// The real paths that must not be readable.
    pub fn secrets(&self) -> &[PathBuf] {
        &self.secrets
    }

    /// The steps that build the view, in order.
    pub fn steps(&self) -> Vec<Step> {
        let mut entries = self.entries.clone();
        entries.retain(|path, entry| !matches!(entry, Entry::Real(_)) || !self.is_secret(path));
        for secret in &self.secrets {
            if is_in_real_folder(&entries, secret) {
                let cover = if self.env.is_dir(secret) {
                    Entry::Empty
                } else {
                    Entry::StandIn(Vec::new())
                };
                entries.entry(secret.clone()).or_insert(cover);
            }
        }
        for file in &self.blank_files {
            if !is_in_real_folder(&entries, file) {
                let blank = Entry::StandIn(Vec::new());
                entries.entry(file.clone()).or_insert(blank);
            }
        }
        let mut steps = Vec::new();
        for (path, entry) in &entries {
            let covers_real = is_in_real_folder(&entries, path);
            // A real folder already has its own files and links, and nothing can be added to it.
            let is_needed = match entry {
                _ if !covers_real => true,
                Entry::Empty => self.env.is_dir(path),
                Entry::StandIn(_) => self.env.is_file(path),
                Entry::Room | Entry::Real(_) | Entry::Link(_) => false,
            };
            if is_needed {
                steps.push(Step {
                    path: path.clone(),
                    entry: entry.clone(),
                    covers_real,
                });
            }
        }
        steps
    }
}

/// One entry to be put in place.
#[derive(Debug, PartialEq, Eq)]
pub struct Step {
    pub path: PathBuf,
    pub entry: Entry,
    /// Whether it lies in a real folder, on top of something that exists.
    pub covers_real: bool,
}

fn is_in_real_folder(entries: &BTreeMap<PathBuf, Entry>, path: &Path) -> bool {
    let mut above = path.ancestors().skip(1).filter_map(|up| entries.get(up));
    let nearest = above.find(|entry| **entry != Entry::Room);
    matches!(nearest, Some(Entry::Real(_)))
}

fn is_kernel_path(path: &Path) -> bool {
    KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
