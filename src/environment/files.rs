//! Every look at the file system goes through here, which is how limits, previews and live reload see them all.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Environment;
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

/// One entry of a folder. A link is neither a file nor a folder here.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    pub kind: fs::FileType,
}

/// What a load looked at: a change to any of it may change the result.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub paths: HashSet<PathBuf>,
    /// Folders whose list of entries was used.
    pub folders: HashSet<PathBuf>,
    /// The paths whose content was read.
    pub read: HashSet<PathBuf>,
}

impl Environment {
    /// The same surroundings, remembering from now on what is looked at.
    pub fn recording(&self) -> Self {
        Self {
            footprint: Some(Arc::new(Mutex::default())),
            ..self.clone()
        }
    }

    pub fn take_footprint(&self) -> Footprint {
        let mut taken = Footprint::default();
        self.record(|footprint| taken = std::mem::take(footprint));
        taken
    }

    fn record(&self, note: impl FnOnce(&mut Footprint)) {
        if let Some(footprint) = &self.footprint {
            note(&mut footprint.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Notes that the result depends on `path`.
    pub fn depend_on(&self, path: &Path) {
        self.record(|footprint| footprint.paths.extend([path.to_owned()]));
    }

    /// Notes that the result depends on which entries `folder` has.
    pub fn depend_on_entries(&self, folder: &Path) {
        self.record(|footprint| footprint.folders.extend([folder.to_owned()]));
    }

    /// If `path` is the pending file: its text, if it has any.
    fn pending_text(&self, path: &Path) -> Option<Option<&str>> {
        self.pending
            .as_deref()
            .filter(|(file, _)| file == path)
            .map(|(_, text)| text.as_deref())
    }

    pub fn metadata(&self, path: &Path) -> io::Result<fs::Metadata> {
        self.depend_on(path);
        fs::metadata(path)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.pending_text(path)
            .map_or_else(|| self.metadata(path).is_ok(), |text| text.is_some())
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.pending_text(path).map_or_else(
            || self.metadata(path).is_ok_and(|metadata| metadata.is_file()),
            |text| text.is_some(),
        )
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|metadata| metadata.is_dir())
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.depend_on(path);
        path.is_symlink()
    }

    /// The path with its links resolved, or as it is if it does not exist.
    pub fn real(&self, path: &Path) -> PathBuf {
        self.depend_on(path);
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    /// The nearest folder at or above `start` that holds an entry `name`.
    pub fn nearest_with<'a>(&self, start: &'a Path, name: &str) -> Option<&'a Path> {
        start
            .ancestors()
            .find(|folder| self.exists(&folder.join(name)))
    }

    /// Reads a regular file. Anything else is refused unopened, as opening a pipe would block.
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if let Some(text) = self.pending_text(path) {
            return text.map(Vec::from).ok_or(ReadError::Missing);
        }
        let metadata = self.metadata(path)?;
        if !metadata.is_file() {
            return Err(if metadata.is_dir() {
                ReadError::Folder
            } else {
                ReadError::Special
            });
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        fs::File::open(path)?
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)?;
        self.record(|footprint| footprint.read.extend([path.to_owned()]));
        tracing::debug!(?path, bytes = bytes.len(), "read");
        Ok(bytes)
    }

    pub fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        Ok(Arc::new(Source::new(
            Some(path.to_owned()),
            self.read_bytes(path)?,
        )))
    }

    /// The entries of a folder in the file system's own order; none if it cannot be listed.
    pub fn list_unsorted(&self, folder: &Path) -> Vec<Entry> {
        self.depend_on_entries(folder);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                Some(Entry {
                    name,
                    path: entry.path(),
                    kind: entry.file_type().ok()?,
                })
            })
            .collect()
    }

    /// The entries of a folder, in byte order.
    pub fn list(&self, folder: &Path) -> Vec<Entry> {
        let mut entries = self.list_unsorted(folder);
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        entries
    }
}
