//! Tells when a project leads out of its own repository.
//!
//! A link that came with a clone is the work of whoever made the repository. One that git's index
//! shows to be untracked was made by the user. With no index to tell, a link counts as the
//! stranger's.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::file_system::MAX_LINKS;
use super::git::{Checkout, Index, Tracking};
use super::{Environment, paths};

/// The repositories around the current folder. There are several inside a submodule.
pub struct Boundary {
    env: Environment,
    /// The innermost first.
    roots: Vec<Root>,
    /// The way to the last file that was asked about, as far as it has no link. The next file
    /// mostly lies close by.
    plain_way: RefCell<PathBuf>,
}

struct Root {
    folder: PathBuf,
    index: OnceCell<Index>,
}

impl Root {
    /// Goes by the spelling of `path`. `.git` counts as outside: it did not come with the clone,
    /// and may hold credentials.
    fn holds(&self, path: &Path) -> bool {
        match path.strip_prefix(&self.folder) {
            Ok(inside) => !inside.iter().any(|name| name.eq_ignore_ascii_case(".git")),
            Err(_) => false,
        }
    }
}

impl Boundary {
    pub fn around(env: &Environment) -> Self {
        // These looks are whyconf's own, and say nothing about what a target reads.
        let env = env.unrecorded();
        // A home folder under version control is the user's dotfiles, and no project.
        let mut folders: Vec<&Path> = env
            .folders_up_to_home()
            .filter(|folder| env.exists(&folder.join(".git")))
            .collect();
        // An unpacked archive is a project too.
        if folders.is_empty() && !env.is_at_or_above_home(&env.cwd) {
            folders.push(&env.cwd);
        }
        let mut roots = Vec::new();
        for folder in folders {
            roots.push(Root {
                folder: folder.to_owned(),
                index: OnceCell::new(),
            });
        }
        Self {
            env,
            roots,
            plain_way: RefCell::default(),
        }
    }

    fn root_of(&self, path: &Path) -> Option<&Root> {
        let mut roots = self.roots.iter();
        roots.find(|root| path.starts_with(&root.folder))
    }

    fn may_be_a_strangers(&self, root: &Root, path: &Path) -> bool {
        let index = root
            .index
            .get_or_init(|| Checkout::at(&self.env, &root.folder).index(&self.env));
        index.tracking(path) != Tracking::Untracked
    }

    fn leads_out(&self, root: &Root, path: &Path) -> bool {
        !root.holds(&self.env.destination(path))
    }

    /// The project's link by which `path` leaves the repository, if there is one. `path` need not
    /// exist.
    pub fn link_out(&self, path: &Path) -> Option<PathBuf> {
        let (root, mut names_left) = self.enter(path)?;
        let mut reached = root.folder.clone();
        let mut links_followed = 0;
        while let Some(name) = names_left.pop_front() {
            if name == ".." {
                reached.pop();
                continue;
            }
            reached.push(name);
            let Some(target) = self.read_link(&reached) else {
                continue;
            };
            let is_in_project = reached.starts_with(&root.folder);
            if is_in_project
                && self.leads_out(root, &reached)
                && self.may_be_a_strangers(root, &reached)
            {
                return Some(reached);
            }
            // This link is harmless, but the way may go on through one that is not.
            links_followed += 1;
            if links_followed > MAX_LINKS {
                return None;
            }
            reached.pop();
            for name in target.iter().rev() {
                names_left.push_front(name.to_owned());
            }
        }
        None
    }

    /// What the link at `path` says, if it is one. No folder on the way to it may be a link.
    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        let mut plain_way = self.plain_way.borrow_mut();
        if is_spelled_from(&plain_way, path) {
            return None;
        }
        let target = self.env.read_link(path);
        if target.is_none() {
            path.clone_into(&mut plain_way);
        }
        target
    }

    /// The repository that `path` lies in by its spelling, and the names from there on.
    fn enter(&self, path: &Path) -> Option<(&Root, VecDeque<OsString>)> {
        let root = self.root_of(path)?;
        let inside = path.strip_prefix(&root.folder).ok()?;
        Some((root, inside.iter().map(ToOwned::to_owned).collect()))
    }

    /// Whether `naming_file` may be a stranger's, and `named` lies outside that file's repository.
    pub fn is_named_from_outside(&self, named: &Path, naming_file: &Path) -> bool {
        let naming_file = paths::normalize(naming_file);
        let Some(root) = self.root_of(&naming_file) else {
            return false;
        };
        // The user's own link may lead to a file that came with the repository.
        let real = self.env.real(&naming_file);
        let is_strangers = || {
            self.may_be_a_strangers(root, &naming_file)
                || real.starts_with(&root.folder) && self.may_be_a_strangers(root, &real)
        };
        let is_spelled_outside = !root.holds(&paths::normalize(named));
        is_spelled_outside && self.leads_out(root, named) && is_strangers()
    }
}

/// As [`Path::starts_with`] for paths without `.` and doubled slashes, and many times quicker.
fn is_spelled_from(path: &Path, start: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    match bytes.strip_prefix(start.as_os_str().as_encoded_bytes()) {
        Some([next, ..]) => std::path::is_separator(char::from(*next)),
        Some([]) => true,
        None => false,
    }
}
