//! Every look at a file goes through these methods. That is how size limits, an edit's preview and
//! live reload see them all. `clippy.toml` forbids the standard library's own ways.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Environment;
use super::file_system::{self, FileKind, FileSystem, Identity, Listed, Stat};
use super::footprint::Use;
use super::overlay::{Overlay, PendingFile};
use crate::model::Source;

pub const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it is a folder")]
    Folder,
    #[error("it is a pipe, socket or device")]
    Special,
    #[error("it is larger than 64 MiB, which is whyconf's limit")]
    TooLarge,
    #[error("links have repeated other files for 32 MiB, which is whyconf's limit")]
    RepeatedTooOften,
    #[error("{0}")]
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

/// One entry of a folder.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    /// A link is [`FileKind::Link`], whatever it leads to.
    pub kind: FileKind,
}

/// Equal for all names of one file.
#[derive(PartialEq, Eq, Hash)]
pub enum FileKey {
    Identity(Identity),
    RealPath(PathBuf),
}

impl Environment {
    /// The same surroundings, on other files.
    pub fn with_files(&self, files: Arc<dyn FileSystem>) -> Self {
        Self {
            files,
            reads: None,
            ..self.clone()
        }
    }

    /// The same surroundings, as they will be once `pending` is saved.
    pub fn with_pending(&self, pending: Vec<PendingFile>) -> Self {
        self.with_files(Arc::new(Overlay::new(Arc::clone(&self.files), pending)))
    }

    /// Describes what `path` leads to.
    pub fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.record(path, Use::Looked);
        let Some(mut reads) = self.reads() else {
            return self.files.stat(path);
        };
        if let Some(stat) = reads.stat(path) {
            return Ok(stat);
        }
        let stat = self.files.stat(path)?;
        reads.keep_stat(path, stat);
        Ok(stat)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.stat(path).is_ok()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.stat(path)
            .is_ok_and(|stat| stat.kind == FileKind::File)
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.stat(path)
            .is_ok_and(|stat| stat.kind == FileKind::Folder)
    }

    /// What the link at `path` says, if it is one.
    pub fn read_link(&self, path: &Path) -> Option<PathBuf> {
        self.record(path, Use::Looked);
        if self.reads().is_some_and(|reads| reads.is_no_link(path)) {
            return None;
        }
        self.files.read_link(path)
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.read_link(path).is_some()
    }

    /// `path` with its links resolved, or as it is if it does not exist.
    pub fn real(&self, path: &Path) -> PathBuf {
        self.record(path, Use::Looked);
        if let Some(real) = self.real_by_folder(path) {
            return real;
        }
        self.files.real(path).unwrap_or_else(|_| path.to_owned())
    }

    /// Where `path` leads, even if nothing is there yet: its links are resolved as far as they go.
    pub fn destination(&self, path: &Path) -> PathBuf {
        self.record(path, Use::Looked);
        file_system::destination(&*self.files, path)
    }

    /// Whether two paths are names of one file, or will be once it is created.
    pub fn same_file(&self, one: &Path, other: &Path) -> bool {
        if one == other {
            return true;
        }
        match (self.stat(one), self.stat(other)) {
            (Ok(first), Ok(second)) if first.identity.is_some() => {
                first.identity == second.identity
            }
            (Ok(_), Err(_)) | (Err(_), Ok(_)) => false,
            _ => self.destination(one) == self.destination(other),
        }
    }

    /// For telling whether a file has been met before, under whatever name.
    pub fn file_key(&self, path: &Path) -> FileKey {
        match self.stat(path).ok().and_then(|stat| stat.identity) {
            Some(identity) => FileKey::Identity(identity),
            None => FileKey::RealPath(self.real(path)),
        }
    }

    /// The nearest folder at or above `start` that holds an entry `name`.
    pub fn nearest_with<'a>(&self, start: &'a Path, name: &str) -> Option<&'a Path> {
        start
            .ancestors()
            .find(|folder| self.exists(&folder.join(name)))
    }

    /// Anything but a regular file is refused unopened, because opening a pipe blocks.
    fn stat_of_regular_file(&self, path: &Path) -> Result<Stat, ReadError> {
        let stat = self.stat(path)?;
        match stat.kind {
            FileKind::File => Ok(stat),
            FileKind::Folder => Err(ReadError::Folder),
            FileKind::Link | FileKind::Special => Err(ReadError::Special),
        }
    }

    fn note_read(&self, path: &Path, stat: &Stat) {
        self.record(path, Use::Read);
        if let Some(mut reads) = self.reads() {
            reads.note_opened(path);
        }
        tracing::debug!(?path, bytes = stat.len, "read");
    }

    /// Opens a regular file, of any size.
    pub fn open(&self, path: &Path) -> Result<(Box<dyn Read + '_>, Stat), ReadError> {
        let stat = self.stat_of_regular_file(path)?;
        let reader = self.files.open(path)?;
        self.note_read(path, &stat);
        Ok((reader, stat))
    }

    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let stat = self.stat_of_regular_file(path)?;
        if let Err(limit) = self.check_limits(path, &stat) {
            // The target knows no such limits, and reads it.
            self.note_read(path, &stat);
            return Err(limit);
        }
        let ahead = self.reads().and_then(|mut reads| reads.take_ahead(path));
        let bytes = match ahead {
            Some(bytes) => bytes,
            None => self.content_of(path, &stat, MAX_FILE_BYTES + 1)?,
        };
        self.note_read(path, &stat);

        // Some files, such as those in /proc, claim to be empty and are not.
        let length = bytes.len() as u64;
        if length > stat.len
            && let Some(mut reads) = self.reads()
        {
            reads.correct_length(&stat, length);
        }
        if length > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        Ok(bytes)
    }

    fn check_limits(&self, path: &Path, stat: &Stat) -> Result<(), ReadError> {
        if stat.len > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        if let Some(mut reads) = self.reads()
            && !reads.admit(path, stat)
        {
            return Err(ReadError::RepeatedTooOften);
        }
        Ok(())
    }

    /// The first `limit` bytes of a file.
    pub(super) fn content_of(&self, path: &Path, stat: &Stat, limit: u64) -> io::Result<Vec<u8>> {
        // The spare byte lets the end be noticed without growing the buffer.
        let mut bytes = Vec::with_capacity(stat.len as usize + 1);
        self.files.open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        let bytes = self.read_bytes(path)?;
        let source = Arc::new(Source::new(Some(path.to_owned()), bytes));
        if let Some(mut reads) = self.reads() {
            reads.keep_source(path, &source);
        }
        Ok(source)
    }

    /// As [`Self::read`], for a second look at a file. It may give the very source of the first.
    pub fn read_again(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        let kept = self.reads().and_then(|reads| reads.source(path));
        match kept {
            Some(source) => Ok(source),
            None => self.read(path),
        }
    }

    /// The bare names in a folder, in the file system's own order; none if it cannot be listed.
    pub fn list_names(&self, folder: &Path) -> Vec<Listed> {
        self.record(folder, Use::Listed);
        self.files.list(folder).unwrap_or_default()
    }

    /// The entries of a folder, in the file system's own order; none if it cannot be listed.
    pub fn list_unsorted(&self, folder: &Path) -> Vec<Entry> {
        let mut entries = Vec::new();
        for Listed { name, kind } in self.list_names(folder) {
            entries.push(Entry {
                path: folder.join(&name),
                name: name.to_string_lossy().into_owned(),
                kind,
            });
        }
        if let Some(mut reads) = self.reads() {
            reads.keep_listing(&entries);
        }
        entries
    }

    /// The entries of a folder, in byte order.
    pub fn list(&self, folder: &Path) -> Vec<Entry> {
        let mut entries = self.list_unsorted(folder);
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        entries
    }
}
