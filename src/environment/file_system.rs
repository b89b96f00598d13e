//! What whyconf needs from a place that holds files.
//!
//! [`super::disk::Disk`] is the real one. An [`super::overlay::Overlay`] shows an edit before it is
//! saved, and a [`super::Revision`] shows a commit. Every target reads them without knowing.

use std::ffi::OsString;
use std::fmt::Debug;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A read-only tree of files. All paths are absolute.
pub trait FileSystem: Debug + Send + Sync {
    /// Describes what `path` leads to, after following every link.
    fn stat(&self, path: &Path) -> io::Result<Stat>;

    /// What the link at `path` says, or `None` if `path` is no link.
    fn read_link(&self, path: &Path) -> Option<PathBuf>;

    /// `path` with every link resolved. Fails if nothing is there.
    fn real(&self, path: &Path) -> io::Result<PathBuf>;

    /// Opens a file that [`Self::stat`] has shown to be a regular one.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// The entries of a folder, in the order in which they are stored.
    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>>;

    /// Whether `path` comes from a commit, and so counts as tracked whatever git's index says.
    fn is_committed(&self, _path: &Path) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// Only in a listing, where links are not followed.
    Link,
    /// A pipe, a socket or a device.
    Special,
}

/// One name in a folder.
#[derive(Clone, Debug)]
pub struct Listed {
    pub name: OsString,
    pub kind: FileKind,
}

/// The facts about a file that some target's rule depends on.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: FileKind,
    /// The size in bytes.
    pub len: u64,
    /// `None` where files have no Unix owner and mode.
    pub permissions: Option<UnixPermissions>,
    /// `None` where only a file's real path identifies it.
    pub identity: Option<Identity>,
    /// The path is known not to end in a link. `false` says nothing.
    pub is_no_link: bool,
}

impl Stat {
    /// For something that exists only in memory.
    pub fn of(kind: FileKind, len: u64) -> Self {
        Self {
            kind,
            len,
            permissions: None,
            identity: None,
            is_no_link: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnixPermissions {
    pub owner: u32,
    pub mode: u32,
}

/// The same for every name of one file, hard links included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    OnDisk {
        device: u64,
        inode: u64,
    },
    /// A revision numbers its files as it meets them.
    InRevision(usize),
}

/// Linux gives up on a path after this many links, and so do we.
pub(super) const MAX_LINKS: usize = 40;

/// Where `path` leads, even if nothing is there yet.
///
/// If `~/.claude` links to `~/dotfiles/claude`, which is still empty, then
/// `~/.claude/settings.json` leads to `~/dotfiles/claude/settings.json`. A link whose target is
/// missing leads to that target.
pub fn destination(files: &dyn FileSystem, path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    // The names at the end of the path that do not exist, the last one first.
    let mut missing: Vec<OsString> = Vec::new();
    let mut links_followed = 0;
    loop {
        if let Ok(real) = files.real(&path) {
            path = real;
            break;
        }
        let (Some(folder), Some(last)) = (path.parent(), path.components().next_back()) else {
            break;
        };
        match files.read_link(&path) {
            Some(target) if links_followed < MAX_LINKS => {
                links_followed += 1;
                path = folder.join(target);
            }
            _ => {
                missing.push(last.as_os_str().to_owned());
                path = folder.to_owned();
            }
        }
    }
    path.extend(missing.iter().rev());
    super::paths::normalize(&path)
}
