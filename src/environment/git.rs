//! The little that whyconf needs to know about a git checkout, read without running git.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Environment, FileSystem, IgnoreRules, ReadError};

/// One working tree of a repository.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// The folder that holds `.git`.
    pub root: PathBuf,
    /// The folder with this checkout's `HEAD` and index. A linked worktree or a submodule keeps it
    /// elsewhere, and its `.git` is a file that points there.
    pub git_dir: PathBuf,
}

impl Checkout {
    /// The nearest checkout at or above `path`.
    pub fn containing(env: &Environment, path: &Path) -> Option<Self> {
        Some(Self::at(env, env.nearest_with(path, ".git")?))
    }

    pub fn at(env: &Environment, root: &Path) -> Self {
        let mut git_dir = root.join(".git");
        if let Ok(pointer) = env.read(&git_dir)
            && let Some(target) = pointer.text().strip_prefix("gitdir:")
        {
            git_dir = env.expand(target.trim(), root);
        }
        Self {
            root: root.to_owned(),
            git_dir,
        }
    }

    /// The folder that all worktrees of the repository share, with its `config` and `info`.
    pub fn common_dir(&self, env: &Environment) -> PathBuf {
        match env.read(&self.git_dir.join("commondir")) {
            Ok(pointer) => env.expand(pointer.text().trim(), &self.git_dir),
            Err(_) => self.git_dir.clone(),
        }
    }

    /// The root of the main checkout if this is a linked worktree, and else this one's root.
    ///
    /// The worktree and the repository must point at each other. Otherwise any folder could claim
    /// to belong to a repository that the user trusts.
    pub fn main_root(&self, env: &Environment) -> PathBuf {
        // A linked worktree's folder is MAIN/.git/worktrees/NAME.
        let mut above = self.git_dir.ancestors().skip(1);
        let is_linked = above
            .next()
            .is_some_and(|folder| folder.ends_with("worktrees"));
        if is_linked
            && let Some(main_root) = above.nth(1)
            && let Ok(pointer) = env.read(&self.git_dir.join("gitdir"))
            && env.same_file(
                &self.git_dir.join(pointer.text().trim()),
                &self.root.join(".git"),
            )
        {
            return main_root.to_owned();
        }
        self.root.clone()
    }

    /// Reads the list of tracked files. That takes a while in a large repository, so keep the
    /// result if there are many paths to ask about.
    pub fn index(&self, env: &Environment) -> Index {
        let content = match env.read_bytes(&self.git_dir.join("index")) {
            Ok(bytes) => match self.tracked_paths(env, &bytes) {
                Some(paths) => IndexContent::Paths(paths),
                None => IndexContent::Unreadable,
            },
            Err(ReadError::Missing) => IndexContent::Missing,
            Err(_) => IndexContent::Unreadable,
        };
        Index {
            root: self.root.clone(),
            content,
            files: Arc::clone(&env.files),
        }
    }

    /// One value of the repository's own configuration.
    pub fn config(&self, env: &Environment, key: &str) -> Option<String> {
        config_value(env, &self.common_dir(env).join("config"), key)
    }

    pub(super) fn hash_kind(&self, env: &Environment) -> gix_hash::Kind {
        match self.config(env, "extensions.objectFormat").as_deref() {
            Some("sha256") => gix_hash::Kind::Sha256,
            _ => gix_hash::Kind::Sha1,
        }
    }

    fn tracked_paths(&self, env: &Environment, bytes: &[u8]) -> Option<BTreeSet<Vec<u8>>> {
        let hash_kind = self.hash_kind(env);
        let mut states = vec![decode_index(bytes, hash_kind)?];
        // A split index keeps most of its entries in a second file.
        if let Some(link) = states[0].link() {
            let name = format!("sharedindex.{}", link.shared_index_checksum);
            let shared = env.read_bytes(&self.git_dir.join(name)).ok()?;
            states.push(decode_index(&shared, hash_kind)?);
        }
        let mut paths = Vec::new();
        for state in &states {
            for entry in state.entries() {
                paths.push(entry.path(state).to_ascii_lowercase());
            }
        }
        Some(BTreeSet::from_iter(paths))
    }
}

fn decode_index(bytes: &[u8], hash_kind: gix_hash::Kind) -> Option<gix_index::State> {
    let options = gix_index::decode::Options {
        thread_limit: Some(1),
        alloc_limit_bytes: Some(256 << 20),
        ..Default::default()
    };
    let decoded =
        gix_index::State::from_bytes(bytes, filetime::FileTime::zero(), hash_kind, options);
    decoded.ok().map(|(state, _checksum)| state)
}

/// Which files a checkout tracks.
#[derive(Debug)]
pub struct Index {
    root: PathBuf,
    content: IndexContent,
    files: Arc<dyn FileSystem>,
}

#[derive(Debug)]
enum IndexContent {
    /// In lower case, because macOS and Windows find `Claude.md` when asked for `CLAUDE.md`.
    Paths(BTreeSet<Vec<u8>>),
    Missing,
    Unreadable,
}

/// Whether a file came with the repository, as far as its index tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracking {
    Tracked,
    Untracked,
    /// Nothing was ever added. To git, every file is then untracked.
    NoIndex,
    /// The index cannot be read.
    Unknown,
}

impl Index {
    pub fn tracking(&self, file: &Path) -> Tracking {
        // The index knows nothing of a file that an older revision has, such as a link out of it.
        if self.files.is_committed(file) {
            return Tracking::Tracked;
        }
        let paths = match &self.content {
            IndexContent::Paths(paths) => paths,
            IndexContent::Missing => return Tracking::NoIndex,
            IndexContent::Unreadable => return Tracking::Unknown,
        };
        let Ok(relative) = file.strip_prefix(&self.root) else {
            return Tracking::Untracked;
        };
        // An entry for a folder above the file counts too: that is a link, a submodule, or a
        // folder of a sparse index, whose name ends in a slash.
        let mut name = Vec::new();
        for part in relative {
            name.extend(part.as_encoded_bytes().to_ascii_lowercase());
            let is_listed = paths.contains(&name);
            name.push(b'/');
            if is_listed || paths.contains(&name) {
                return Tracking::Tracked;
            }
        }
        Tracking::Untracked
    }

    /// As [`Self::tracking`], but a folder counts as tracked if any file below it is.
    pub fn tracking_below(&self, path: &Path) -> Tracking {
        if let IndexContent::Paths(paths) = &self.content
            && let Ok(relative) = path.strip_prefix(&self.root)
        {
            let mut prefix = Vec::new();
            for part in relative {
                prefix.extend(part.as_encoded_bytes().to_ascii_lowercase());
                prefix.push(b'/');
            }
            let next = paths.range(prefix.clone()..).next();
            if next.is_some_and(|next| next.starts_with(&prefix)) {
                return Tracking::Tracked;
            }
        }
        self.tracking(path)
    }
}

/// Whether git tracks `file`. Outside a repository it does not.
pub fn tracking(env: &Environment, file: &Path) -> Tracking {
    match Checkout::containing(env, file) {
        Some(checkout) => checkout.index(env).tracking(file),
        None => Tracking::NoIndex,
    }
}

/// The user's own list of files for git to ignore in every repository.
pub fn global_ignore_file(env: &Environment) -> PathBuf {
    let config_home = env
        .path_var("XDG_CONFIG_HOME")
        .unwrap_or_else(|| env.home.join(".config"));
    for config in [env.home.join(".gitconfig"), config_home.join("git/config")] {
        if let Some(path) = config_value(env, &config, "core.excludesFile") {
            return env.expand(&path, &env.cwd);
        }
    }
    config_home.join("git/ignore")
}

/// One value from one of git's configuration files. Includes are not followed.
fn config_value(env: &Environment, file: &Path, key: &str) -> Option<String> {
    let config: gix_config::File = env.read(file).ok()?.text().parse().ok()?;
    Some(config.string(key)?.to_string())
}

/// Whether a file reaches other people through git.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    NotInARepository,
    Tracked,
    /// It is not tracked, but the next `git add .` would take it.
    NotIgnored,
    Ignored,
}

/// `file` need not exist yet.
pub fn sharing(env: &Environment, file: &Path) -> Sharing {
    let env = &env.unrecorded();
    let file = env.destination(file);
    let Some(checkout) = Checkout::containing(env, &file) else {
        return Sharing::NotInARepository;
    };
    if checkout.index(env).tracking(&file) == Tracking::Tracked {
        Sharing::Tracked
    } else if IgnoreRules::git_ignores(env, &checkout.root, &file, false) {
        Sharing::Ignored
    } else {
        Sharing::NotIgnored
    }
}
