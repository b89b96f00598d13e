//! A file system as it would be after an edit, so that a target can be run on the result before
//! anything is written.
//!
//! A changed file is recognised under every name that it has: through a linked home folder, a link
//! to the file itself, or a hard link. A new file brings its missing folders with it, and shows in
//! their listings.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_system::{FileKind, FileSystem, Identity, Listed, Stat, destination};

/// The text that a file is about to have.
#[derive(Clone, Debug)]
pub struct PendingFile {
    pub path: PathBuf,
    /// `None` if the file is about to be removed.
    pub text: Option<String>,
}

#[derive(Debug)]
pub struct Overlay {
    below: Arc<dyn FileSystem>,
    files: Vec<Replacement>,
}

#[derive(Debug)]
struct Replacement {
    real_path: PathBuf,
    /// That of the file that is there now, if there is one.
    identity: Option<Identity>,
    text: Option<String>,
}

impl Overlay {
    pub fn new(below: Arc<dyn FileSystem>, pending: Vec<PendingFile>) -> Self {
        let mut files = Vec::new();
        for PendingFile { path, text } in pending {
            files.push(Replacement {
                real_path: destination(&*below, &path),
                identity: below.stat(&path).ok().and_then(|stat| stat.identity),
                text,
            });
        }
        Self { below, files }
    }

    fn creates_a_file(&self) -> bool {
        let is_new = |file: &Replacement| file.identity.is_none() && file.text.is_some();
        self.files.iter().any(is_new)
    }

    /// The pending file that `path` leads to. `present` describes what is there now.
    fn replacement(&self, path: &Path, present: Option<&Stat>) -> Option<&Replacement> {
        if let Some(identity) = present.and_then(|stat| stat.identity) {
            return self
                .files
                .iter()
                .find(|file| file.identity == Some(identity));
        }
        // Resolving a path is slow, and targets look at many that do not exist.
        if present.is_none() && !self.creates_a_file() {
            return None;
        }
        let real_path = destination(&*self.below, path);
        self.files.iter().find(|file| file.real_path == real_path)
    }

    /// The entries that pending files put into `folder`, directly or as the folders above them.
    fn entries_added_to(&self, folder: &Path) -> Vec<Listed> {
        let mut added = Vec::new();
        if !self.creates_a_file() {
            return added;
        }
        let real_folder = destination(&*self.below, folder);
        for file in self.files.iter().filter(|file| file.text.is_some()) {
            let Ok(way_down) = file.real_path.strip_prefix(&real_folder) else {
                continue;
            };
            let mut names = way_down.iter();
            let Some(name) = names.next() else { continue };
            let kind = match names.next() {
                Some(_) => FileKind::Folder,
                None => FileKind::File,
            };
            added.push(Listed {
                name: name.to_owned(),
                kind,
            });
        }
        added
    }

    fn is_removed(&self, path: &Path) -> bool {
        let present = self.below.stat(path).ok();
        self.replacement(path, present.as_ref())
            .is_some_and(|file| file.text.is_none())
    }
}

impl FileSystem for Overlay {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let present = self.below.stat(path);
        if let Some(file) = self.replacement(path, present.as_ref().ok()) {
            let text = file.text.as_ref().ok_or(ErrorKind::NotFound)?;
            let len = text.len() as u64;
            return Ok(match present {
                Ok(stat) => Stat { len, ..stat },
                Err(_) => Stat::of(FileKind::File, len),
            });
        }
        if present.is_err() && !self.entries_added_to(path).is_empty() {
            return Ok(Stat::of(FileKind::Folder, 0));
        }
        present
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        self.below.read_link(path)
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.stat(path)?;
        Ok(destination(&*self.below, path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let present = self.below.stat(path).ok();
        match self.replacement(path, present.as_ref()) {
            Some(file) => {
                let text = file.text.as_ref().ok_or(ErrorKind::NotFound)?;
                Ok(Box::new(text.as_bytes()))
            }
            None => self.below.open(path),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        let added = self.entries_added_to(folder);
        let mut entries = match self.below.list(folder) {
            Ok(entries) => entries,
            Err(error) if added.is_empty() => return Err(error),
            Err(_) => Vec::new(),
        };
        if self.files.iter().any(|file| file.text.is_none()) {
            entries.retain(|entry| !self.is_removed(&folder.join(&entry.name)));
        }
        for new in added {
            if !entries.iter().any(|entry| entry.name == new.name) {
                entries.push(new);
            }
        }
        Ok(entries)
    }
}
