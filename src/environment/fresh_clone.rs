//! A project as somebody else would find it: just cloned, on a machine with no settings of its own.
//!
//! This is a [`FileSystem`] that shows only the project, so no target has to know which of its files
//! are the user's. With the project in `~/code/shop`:
//!
//! | path | is |
//! | --- | --- |
//! | `~/code/shop/.claude/settings.json` | there |
//! | `~/code/shop/.env`, which git ignores and does not track | missing |
//! | `~/code` | a folder that holds only `shop` |
//! | `~/.claude/settings.json`, `/etc/codex/config.toml` | missing |
//!
//! A link of the project's is followed wherever it leads, so that it can be reported.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::git::{Checkout, Index, Tracking};
use super::{Environment, FileKind, FileSystem, IgnoreRules, Listed, Stat, paths};
use crate::model::MAX_DEPTH;

/// The variables that say where things are. Every other one counts as unset.
const KEPT_VARIABLES: [&str; 3] = ["HOME", "USERPROFILE", "WHYCONF_SYSTEM_ROOT"];

#[derive(Debug, thiserror::Error)]
#[error("{} holds your own files, and is no project; go into one, or name it with -C", .0.display())]
pub struct NoProject(PathBuf);

/// Whose project it is. That decides how far its ignore files are believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    User,
    /// A file is left out only if git's index shows that it did not come with the project.
    Stranger,
}

pub struct FreshClone {
    real: Environment,
    owner: Owner,
    /// The root of the repository, or else the current folder.
    pub root: PathBuf,
    /// What the launch options name. It stays in view wherever it is.
    named: Vec<PathBuf>,
    /// Read only once something turns out to be ignored.
    index: OnceLock<Index>,
    folders: Mutex<HashMap<PathBuf, Folder>>,
}

/// What the ignore files say about a folder and its entries.
#[derive(Clone)]
struct Folder {
    rules: IgnoreRules,
    is_ignored: bool,
}

impl fmt::Debug for FreshClone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "FreshClone({:?})", self.root)
    }
}

impl FreshClone {
    /// The project that holds the current folder.
    pub fn around(env: &Environment, owner: Owner) -> Result<Arc<Self>, NoProject> {
        let real = env.unrecorded();
        // A home folder under version control is the user's dotfiles.
        let root = match real.nearest_with(&env.cwd, ".git") {
            Some(repository) if !env.is_at_or_above_home(repository) => repository,
            _ => &env.cwd,
        };
        if env.is_at_or_above_home(root) {
            return Err(NoProject(root.to_owned()));
        }
        let named = env.options.named_paths();
        Ok(Arc::new(Self {
            root: root.to_owned(),
            named: named
                .map(|path| paths::normalize(&env.cwd.join(path)))
                .collect(),
            real,
            owner,
            index: OnceLock::new(),
            folders: Mutex::default(),
        }))
    }

    /// The surroundings of somebody who has cloned the project, and agreed to all that an agent asks.
    pub fn environment(self: &Arc<Self>) -> Environment {
        let mut variables = HashMap::clone(&self.real.variables);
        variables.retain(|name, _| KEPT_VARIABLES.iter().any(|kept| name == kept));
        Environment {
            variables: Arc::new(variables),
            files: self.clone(),
            fresh_clone: Some(Arc::clone(self)),
            ..self.real.clone()
        }
    }

    /// The folders that hold an entry of one of these names, parents first. The walk enters neither
    /// those entries nor links.
    pub fn folders_with(&self, names: &HashSet<&OsStr>) -> Vec<PathBuf> {
        let mut found = Vec::new();
        self.visit(&self.root, None, 0, names, &mut found);
        found.sort();
        found
    }

    fn visit(
        &self,
        path: &Path,
        above: Option<Folder>,
        depth: usize,
        names: &HashSet<&OsStr>,
        found: &mut Vec<PathBuf>,
    ) {
        let entries = self.real.list_names(path);
        let has = |name: &str| entries.iter().any(|entry| entry.name == name);
        let folder = match above {
            Some(above) => self.enter(&above, path, has),
            None => self.folder(path),
        };
        if entries.iter().any(|entry| names.contains(&*entry.name)) {
            found.push(path.to_owned());
        }
        for Listed { name, kind } in &entries {
            if *kind != FileKind::Folder || name == ".git" || names.contains(&**name) {
                continue;
            }
            let subfolder = path.join(name);
            if depth < MAX_DEPTH && !self.is_passed_by(&folder, &subfolder) {
                self.visit(&subfolder, Some(folder.clone()), depth + 1, names, found);
            }
        }
    }

    /// Whether the walk stays out of `subfolder`.
    fn is_passed_by(&self, above: &Folder, subfolder: &Path) -> bool {
        if subfolder.ends_with("node_modules") {
            return self.tracking(subfolder) != Tracking::Tracked;
        }
        let is_excluded = self.owner == Owner::User && above.rules.hides_from_tools(subfolder);
        is_excluded || above.ignores(subfolder, true) && self.stays_behind(subfolder)
    }

    fn tracking(&self, path: &Path) -> Tracking {
        let read_index = || Checkout::at(&self.real, &self.root).index(&self.real);
        self.index.get_or_init(read_index).tracking_below(path)
    }

    /// Whether a clone lacks `path`, which is meant to stay out of the repository.
    fn stays_behind(&self, path: &Path) -> bool {
        match self.tracking(path) {
            Tracking::Untracked => true,
            Tracking::NoIndex => self.owner == Owner::User,
            Tracking::Tracked | Tracking::Unknown => false,
        }
    }

    fn enter(&self, above: &Folder, path: &Path, has: impl Fn(&str) -> bool) -> Folder {
        Folder {
            rules: above.rules.inside(&self.real, path, has),
            is_ignored: above.ignores(path, true),
        }
    }

    /// `path` is the root, or lies below it.
    fn folder(&self, path: &Path) -> Folder {
        let cache = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(path) {
            return known.clone();
        }
        let has = |name: &str| self.real.exists(&path.join(name));
        let folder = if path == self.root {
            // An unpacked archive has no `.git`, and means its `.gitignore` all the same.
            let has = |name: &str| name == ".git" || has(name);
            Folder {
                rules: IgnoreRules::default().inside(&self.real, path, has),
                is_ignored: false,
            }
        } else {
            self.enter(&self.folder(paths::folder_of(path)), path, has)
        };
        cache().insert(path.to_owned(), folder.clone());
        folder
    }

    fn shows(&self, path: &Path) -> bool {
        let path = paths::normalize(path);
        let is_named = self.named.iter().any(|named| path.starts_with(named));
        if is_named || self.root.starts_with(&path) {
            return true;
        }
        let Ok(inside) = path.strip_prefix(&self.root) else {
            return false;
        };
        if inside.starts_with(".git") {
            return true;
        }
        if inside.iter().count() > MAX_DEPTH {
            return false;
        }
        let folder = self.folder(paths::folder_of(&path));
        !(folder.ignores(&path, self.real.is_dir(&path)) && self.stays_behind(&path))
    }

    fn files_for(&self, path: &Path) -> io::Result<&dyn FileSystem> {
        if !self.shows(path) {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(&*self.real.files)
    }
}

impl Folder {
    fn ignores(&self, entry: &Path, is_folder: bool) -> bool {
        self.is_ignored || self.rules.git_hides(entry, is_folder)
    }
}

impl FileSystem for FreshClone {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        // Most paths that a target asks about do not exist, and that is the quicker test.
        let stat = self.real.files.stat(path)?;
        self.files_for(path)?;
        Ok(stat)
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        let target = self.real.files.read_link(path)?;
        self.shows(path).then_some(target)
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.files_for(path)?.real(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.files_for(path)?.open(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        let mut entries = self.files_for(folder)?.list(folder)?;
        entries.retain(|entry| self.shows(&folder.join(&entry.name)));
        Ok(entries)
    }

    fn is_committed(&self, path: &Path) -> bool {
        self.real.files.is_committed(path)
    }
}

impl Environment {
    /// Whether the user is taken to have answered yes to every question of the agent's: whether to
    /// trust the folder, to start a server, to run a hook.
    pub fn assumes_consent(&self) -> bool {
        self.fresh_clone.is_some()
    }

    /// Whether `path` is out of view, so that it may well exist although it seems not to.
    pub fn cannot_see(&self, path: &Path) -> bool {
        let clone = self.fresh_clone.as_ref();
        clone.is_some_and(|clone| !clone.shows(path))
    }

    /// Whether `file` does lie in the project, and is out of view because a clone would lack it.
    pub fn is_left_behind(&self, file: &Path) -> bool {
        let Some(clone) = &self.fresh_clone else {
            return false;
        };
        let is_inside = paths::normalize(file).starts_with(&clone.root);
        is_inside && clone.real.is_file(file) && !clone.shows(file)
    }

    /// Whether the user's private file in a project is left out, even if no ignore file names it.
    pub fn leaves_out_private(&self, file: &Path) -> bool {
        let clone = self.fresh_clone.as_ref();
        clone.is_some_and(|clone| clone.owner == Owner::User && clone.stays_behind(file))
    }
}
