//! The [`FileSystem`] of a revision. A folder is read when it is first looked into.

mod folders;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use gix_hash::ObjectId;

use super::RevisionError;
use super::objects::{Objects, os_string};
use crate::environment::file_system::MAX_LINKS;
use crate::environment::git::{Checkout, Index};
use crate::environment::{
    Environment, FileKind, FileSystem, Identity, IgnoreRules, Listed, MAX_FILE_BYTES, Platform,
    ReadError, Stat,
};

/// A tree can name one large file many times over, and each is then a file of its own.
const MAX_BYTES_READ: u64 = 256 << 20;
/// No system makes a longer link.
const MAX_LINK_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
enum Entry {
    File {
        id: ObjectId,
        is_executable: bool,
    },
    Link(ObjectId),
    Folder {
        /// `None` for a folder that is there only for the ignored files in it.
        tree: Option<ObjectId>,
        is_ignored: bool,
    },
    Submodule,
    /// It is seen as it is now, with all that is in it.
    Present(FileKind),
}

type Folder = BTreeMap<OsString, Entry>;

pub struct RevisionFiles {
    /// The files as they are now.
    present: Environment,
    checkout: Checkout,
    objects: Objects,
    tree: ObjectId,
    index: OnceLock<Index>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    folders: HashMap<OsString, Arc<Folder>>,
    entry_count: usize,
    /// Where the folders that paths have led through really are. Most paths share their start.
    real_folders: HashMap<OsString, PathBuf>,
    sizes: HashMap<ObjectId, u64>,
    present_rules: HashMap<OsString, Option<IgnoreRules>>,
    /// By real path, and not by object: two files with the same content are still two files.
    file_numbers: HashMap<PathBuf, usize>,
    opened: HashSet<PathBuf>,
    /// The size of the files in `opened`.
    bytes_read: u64,
    submodules: BTreeSet<PathBuf>,
    first_error: Option<RevisionError>,
}

impl fmt::Debug for RevisionFiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "RevisionFiles({})", self.tree)
    }
}

impl RevisionFiles {
    pub fn new(
        mut present: Environment,
        checkout: Checkout,
        objects: Objects,
        tree: ObjectId,
    ) -> Self {
        // The same few folders are asked about for every file.
        present.start_load();
        Self {
            present,
            checkout,
            objects,
            tree,
            index: OnceLock::new(),
            seen: Mutex::default(),
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn first_error(&self) -> Option<RevisionError> {
        self.seen().first_error.clone()
    }

    pub fn submodules_entered(&self) -> Vec<PathBuf> {
        self.seen().submodules.iter().cloned().collect()
    }

    /// Remembers an error, since the target that gets it will carry on.
    fn fail(&self, error: RevisionError) -> io::Error {
        self.seen().first_error.get_or_insert(error.clone());
        io::Error::other(error)
    }

    fn size(&self, id: ObjectId) -> io::Result<u64> {
        if let Some(&known) = self.seen().sizes.get(&id) {
            return Ok(known);
        }
        let size = self.objects.size(id).map_err(|error| self.fail(error))?;
        self.seen().sizes.insert(id, size);
        Ok(size)
    }

    fn bytes(&self, id: ObjectId, limit: u64) -> io::Result<Vec<u8>> {
        if self.size(id)? > limit {
            return Err(io::Error::other(ReadError::TooLarge));
        }
        self.objects.bytes(id).map_err(|error| self.fail(error))
    }

    fn identity_of(&self, real_path: PathBuf) -> Identity {
        let numbers = &mut self.seen().file_numbers;
        let next = numbers.len();
        Identity::InRevision(*numbers.entry(real_path).or_insert(next))
    }

    /// Counts a file towards [`MAX_BYTES_READ`], once however often it is read.
    fn count_read(&self, real_path: PathBuf, size: u64) -> io::Result<()> {
        let mut seen = self.seen();
        if seen.opened.insert(real_path) {
            seen.bytes_read = seen.bytes_read.saturating_add(size);
        }
        if seen.bytes_read <= MAX_BYTES_READ {
            return Ok(());
        }
        drop(seen);
        Err(self.fail(RevisionError::TooLarge))
    }

    /// What is at `path`. No folder on the way to it may be a link.
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let Ok(inside) = path.strip_prefix(&self.checkout.root) else {
            return self.present_entry(path);
        };
        let mut reached = self.checkout.root.clone();
        let mut entry = Entry::Folder {
            tree: Some(self.tree),
            is_ignored: false,
        };
        for name in inside {
            if matches!(entry, Entry::Submodule) {
                self.seen().submodules.insert(reached.clone());
            }
            if matches!(entry, Entry::Submodule | Entry::Present(_)) {
                return self.present_entry(path);
            }
            let folder = self.folder(&reached, entry)?;
            let (spelled, found) = look_up(&folder, name).ok_or(ErrorKind::NotFound)?;
            entry = *found;
            reached.push(spelled);
        }
        Ok(entry)
    }

    fn present_entry(&self, path: &Path) -> io::Result<Entry> {
        // The repository's own path is free of links, as the current folder's is.
        if !self.checkout.root.starts_with(path) && self.present.is_link(path) {
            return Ok(Entry::Present(FileKind::Link));
        }
        Ok(Entry::Present(self.present.stat(path)?.kind))
    }

    fn link_target(&self, path: &Path, entry: Entry) -> io::Result<Option<PathBuf>> {
        match entry {
            Entry::Link(id) => Ok(Some(os_string(&self.bytes(id, MAX_LINK_BYTES)?).into())),
            Entry::Present(FileKind::Link) => Ok(self.present.read_link(path)),
            _ => Ok(None),
        }
    }

    /// Where `path` leads, and what is there.
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Entry)> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return self.follow(path);
        };
        let path = self.real_folder(folder)?.join(name);
        match self.entry(&path)? {
            Entry::Link(_) | Entry::Present(FileKind::Link) => self.follow(&path),
            entry => Ok((path, entry)),
        }
    }

    fn real_folder(&self, folder: &Path) -> io::Result<PathBuf> {
        if let Some(known) = self.seen().real_folders.get(folder.as_os_str()) {
            return Ok(known.clone());
        }
        let (real, _) = self.follow(folder)?;
        self.seen().real_folders.insert(folder.into(), real.clone());
        Ok(real)
    }

    /// Goes name by name, because a link may lead into the repository or out of it.
    fn follow(&self, path: &Path) -> io::Result<(PathBuf, Entry)> {
        let mut path = path.to_owned();
        'links: for _ in 0..=MAX_LINKS {
            let mut reached = PathBuf::new();
            let mut components = path.components();
            while let Some(component) = components.next() {
                if component == Component::ParentDir {
                    reached.pop();
                    continue;
                }
                reached.push(component);
                if matches!(component, Component::Normal(_))
                    && let Some(target) = self.link_target(&reached, self.entry(&reached)?)?
                {
                    reached.pop();
                    path = reached.join(target).join(components.as_path());
                    continue 'links;
                }
            }
            let entry = self.entry(&reached)?;
            return Ok((reached, entry));
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Git keeps no owner and only one bit of the mode, so the rest is as after a fresh checkout.
    fn describe(&self, kind: FileKind, len: u64, mode: u32) -> io::Result<Stat> {
        let mut permissions = self.present.stat(&self.checkout.root)?.permissions;
        if let Some(permissions) = &mut permissions {
            permissions.mode = mode;
        }
        Ok(Stat {
            permissions,
            ..Stat::of(kind, len)
        })
    }
}

fn look_up<'f>(folder: &'f Folder, name: &OsStr) -> Option<(&'f OsString, &'f Entry)> {
    let exact = folder.get_key_value(name);
    if exact.is_some() || Platform::HOST == Platform::Linux {
        return exact;
    }
    // The disks of macOS and Windows give `Claude.md` when asked for `CLAUDE.md`.
    let mut entries = folder.iter();
    entries.find(|(known, _)| known.eq_ignore_ascii_case(name))
}

impl FileSystem for RevisionFiles {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let (real, entry) = self.resolve(path)?;
        match entry {
            Entry::File { id, is_executable } => {
                let mode = if is_executable { 0o755 } else { 0o644 };
                let mut stat = self.describe(FileKind::File, self.size(id)?, mode)?;
                stat.identity = Some(self.identity_of(real));
                Ok(stat)
            }
            Entry::Folder { .. } => self.describe(FileKind::Folder, 0, 0o755),
            Entry::Link(_) | Entry::Submodule | Entry::Present(_) => Ok(Stat {
                // The disk cannot tell whether a link of the revision has led here.
                is_no_link: false,
                ..self.present.stat(&real)?
            }),
        }
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        let path = self
            .real_folder(path.parent()?)
            .ok()?
            .join(path.file_name()?);
        self.link_target(&path, self.entry(&path).ok()?).ok()?
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.resolve(path)?.0)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.resolve(path)? {
            (real, Entry::File { id, .. }) => {
                self.count_read(real, self.size(id)?.min(MAX_FILE_BYTES))?;
                Ok(Box::new(Cursor::new(self.bytes(id, MAX_FILE_BYTES)?)))
            }
            (real, _) => self.present.files.open(&real),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        let (real, entry) = self.resolve(folder)?;
        if matches!(entry, Entry::Submodule) {
            self.seen().submodules.insert(real.clone());
        }
        if matches!(entry, Entry::Submodule | Entry::Present(_)) {
            return self.present.files.list(&real);
        }
        let mut listing = Vec::new();
        for (name, entry) in self.folder(&real, entry)?.iter() {
            let kind = match entry {
                Entry::File { .. } => FileKind::File,
                Entry::Link(_) => FileKind::Link,
                Entry::Folder { .. } | Entry::Submodule => FileKind::Folder,
                Entry::Present(kind) => *kind,
            };
            listing.push(Listed {
                name: name.clone(),
                kind,
            });
        }
        Ok(listing)
    }

    fn is_committed(&self, path: &Path) -> bool {
        // As in git's index, a link or a submodule stands for all that lies behind it.
        let root = &self.checkout.root;
        let mut inside = path.ancestors().take_while(|step| step.starts_with(root));
        inside.any(|step| {
            matches!(
                self.entry(step),
                Ok(Entry::File { .. } | Entry::Link(_) | Entry::Submodule)
            )
        })
    }
}
