//! What one load has learnt about files, so that it asks the file system once for each.
//!
//! It also bounds how much is read again under other names. A link costs a repository a few bytes.
//! Without the bound, a thousand links to one large file would each be read, parsed and kept.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::file_system::{FileKind, Identity, Stat};
use super::{Entry, Environment, Platform};
use crate::model::Source;
use crate::parallel;

const MAX_REREAD_BYTES: u64 = 32 << 20;
/// Past this much, texts are no longer kept for a second look.
const MAX_KEPT_BYTES: usize = 32 << 20;
const MAX_BYTES_AHEAD: u64 = 32 << 20;
const MAX_FILE_AHEAD: u64 = 64 << 10;

#[derive(Debug, Default)]
pub(super) struct Reads {
    /// By the exact spelling of their paths.
    known: HashMap<OsString, Known>,
    /// The subfolders in the listings so far. None of them is a link.
    listed_folders: HashSet<OsString>,
    /// Folders, each with its links resolved.
    real_folders: HashMap<OsString, PathBuf>,
    kept_bytes: usize,
    bytes_ahead: u64,
    in_order: Vec<PathBuf>,
    first_reads: HashMap<Identity, FirstRead>,
    reread_bytes: u64,
}

#[derive(Debug)]
struct FirstRead {
    name: PathBuf,
    /// What each further read counts for.
    length: u64,
}

#[derive(Debug)]
struct Known {
    stat: Stat,
    /// Its content, if that was read ahead and nobody has asked for it yet.
    ahead: Option<Vec<u8>>,
    source: Option<Arc<Source>>,
}

impl Known {
    fn new(stat: Stat) -> Self {
        Self {
            stat,
            ahead: None,
            source: None,
        }
    }
}

impl Reads {
    pub fn stat(&self, path: &Path) -> Option<Stat> {
        Some(self.known.get(path.as_os_str())?.stat)
    }

    pub fn keep_stat(&mut self, path: &Path, stat: Stat) {
        self.known.insert(path.into(), Known::new(stat));
    }

    pub fn keep_listing(&mut self, entries: &[Entry]) {
        for entry in entries {
            if entry.kind == FileKind::Folder {
                self.listed_folders.insert(entry.path.clone().into());
            }
        }
    }

    /// Whether an earlier look has shown that `path` does not end in a link.
    pub fn is_no_link(&self, path: &Path) -> bool {
        self.stat(path).is_some_and(|stat| stat.is_no_link)
            || self.listed_folders.contains(path.as_os_str())
    }

    pub fn take_ahead(&mut self, path: &Path) -> Option<Vec<u8>> {
        self.known.get_mut(path.as_os_str())?.ahead.take()
    }

    pub fn source(&self, path: &Path) -> Option<Arc<Source>> {
        self.known.get(path.as_os_str())?.source.clone()
    }

    pub fn keep_source(&mut self, path: &Path, source: &Arc<Source>) {
        let with_it = self.kept_bytes + source.text().len();
        if with_it <= MAX_KEPT_BYTES
            && let Some(known) = self.known.get_mut(path.as_os_str())
        {
            known.source = Some(Arc::clone(source));
            self.kept_bytes = with_it;
        }
    }

    pub fn note_opened(&mut self, path: &Path) {
        self.in_order.push(path.to_owned());
    }

    /// Counts a read of `path`, and says whether it is within the bound. A file can always be read
    /// under the name that it was first read by.
    pub fn admit(&mut self, path: &Path, stat: &Stat) -> bool {
        let Some(identity) = stat.identity else {
            return true;
        };
        let first = self
            .first_reads
            .entry(identity)
            .or_insert_with(|| FirstRead {
                name: path.to_owned(),
                length: stat.len,
            });
        if first.name == path {
            return true;
        }
        if self.reread_bytes + first.length > MAX_REREAD_BYTES {
            return false;
        }
        self.reread_bytes += first.length;
        true
    }

    /// For a file that has turned out to be longer than `stat` says.
    pub fn correct_length(&mut self, stat: &Stat, length: u64) {
        if let Some(identity) = stat.identity
            && let Some(first) = self.first_reads.get_mut(&identity)
        {
            first.length = length;
        }
    }
}

impl Environment {
    /// Starts a load. From now on, a file that was found once is taken to stay as it is.
    pub fn start_load(&mut self) {
        self.reads = Some(Arc::default());
    }

    /// The files that have been read since [`Self::start_load`] or the last call, in order. Unlike
    /// in a footprint, [`Self::unrecorded`] keeps none out.
    pub fn files_read(&self) -> Vec<PathBuf> {
        match self.reads() {
            Some(mut reads) => std::mem::take(&mut reads.in_order),
            None => Vec::new(),
        }
    }

    /// The name under which this load first read the file, or `path` if it has not.
    pub fn first_name_of(&self, path: &Path) -> PathBuf {
        if let Some(identity) = self.stat(path).ok().and_then(|stat| stat.identity)
            && let Some(reads) = self.reads()
            && let Some(first) = reads.first_reads.get(&identity)
        {
            return first.name.clone();
        }
        path.to_owned()
    }

    /// Reads many small files at once, for the calls of [`Self::read`] that will follow. Until then
    /// none of them counts as looked at.
    pub fn read_ahead(&self, paths: &[PathBuf]) {
        if paths.len() < parallel::MANY {
            return;
        }
        // The lock is not held while the threads work.
        let Some(room) = self
            .reads()
            .map(|reads| MAX_BYTES_AHEAD - reads.bytes_ahead)
        else {
            return;
        };
        let room = AtomicU64::new(room);
        let found = parallel::map(paths, |path| self.look_ahead(path, &room));
        let Some(mut reads) = self.reads() else {
            return;
        };
        reads.bytes_ahead = MAX_BYTES_AHEAD - room.into_inner();
        reads.known.reserve(found.len());
        for (path, known) in paths.iter().zip(found) {
            if let Some(known) = known {
                reads.known.entry(path.into()).or_insert(known);
            }
        }
    }

    /// The content comes along if the file is small, and there is `room` left for its bytes.
    fn look_ahead(&self, path: &Path, room: &AtomicU64) -> Option<Known> {
        let stat = self.files.stat(path).ok()?;
        let mut known = Known::new(stat);
        let take_room = |left: u64| left.checked_sub(stat.len);
        let is_wanted = stat.kind == FileKind::File
            && stat.len <= MAX_FILE_AHEAD
            && room.fetch_update(Relaxed, Relaxed, take_room).is_ok();
        // A file that is longer than it claims has no room, and is left for the real read.
        if is_wanted
            && let Ok(bytes) = self.content_of(path, &stat, stat.len + 1)
            && bytes.len() as u64 <= stat.len
        {
            known.ahead = Some(bytes);
        }
        Some(known)
    }

    /// The real path of a file that is known to be no link is that of its folder, and its name.
    /// That spares asking about every folder on the way, for each of a thousand files.
    pub(super) fn real_by_folder(&self, path: &Path) -> Option<PathBuf> {
        // Elsewhere, the real path also corrects the case of the name.
        if Platform::HOST != Platform::Linux {
            return None;
        }
        let (folder, name) = (path.parent()?, path.file_name()?);
        // `file_name` passes over a closing `/` or `/.`, with which a link is followed.
        let ends_in_name = folder.join(name).as_os_str() == path.as_os_str();
        if !ends_in_name || !self.reads()?.is_no_link(path) {
            return None;
        }
        if let Some(real) = self.reads()?.real_folders.get(folder.as_os_str()) {
            return Some(real.join(name));
        }
        let real_folder = match self.real_by_folder(folder) {
            Some(real) => real,
            None => self.files.real(folder).ok()?,
        };
        let real = real_folder.join(name);
        self.reads()?
            .real_folders
            .insert(folder.into(), real_folder);
        Some(real)
    }

    /// `None` outside a load.
    pub(super) fn reads(&self) -> Option<MutexGuard<'_, Reads>> {
        let reads = self.reads.as_ref()?;
        Some(reads.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};

    use super::*;
    use crate::environment::{FileSystem, Listed, MAX_FILE_BYTES, ReadError};

    /// Every path leads to one file, which claims to be empty and has this many bytes.
    #[derive(Debug)]
    struct Understated(u64);

    impl FileSystem for Understated {
        fn stat(&self, _: &Path) -> io::Result<Stat> {
            let mut stat = Stat::of(FileKind::File, 0);
            stat.identity = Some(Identity::InRevision(0));
            Ok(stat)
        }

        fn read_link(&self, _: &Path) -> Option<PathBuf> {
            None
        }

        fn real(&self, path: &Path) -> io::Result<PathBuf> {
            Ok(path.to_owned())
        }

        fn open(&self, _: &Path) -> io::Result<Box<dyn Read + '_>> {
            Ok(Box::new(io::repeat(b'a').take(self.0)))
        }

        fn list(&self, _: &Path) -> io::Result<Vec<Listed>> {
            Ok(Vec::new())
        }
    }

    fn loading(length: u64) -> Environment {
        let variables =
            ["HOME", "WHYCONF_SYSTEM_ROOT"].map(|name| (name.into(), "/nowhere".into()));
        let env = Environment::new("/nowhere".into(), variables.into(), Default::default());
        let mut env = env.with_files(Arc::new(Understated(length)));
        env.start_load();
        env
    }

    #[test]
    fn the_limits_go_by_what_a_file_holds_and_not_by_what_it_claims() {
        let env = loading(1 << 20);
        let paths = Vec::from_iter((0..parallel::MANY).map(|n| env.cwd.join(n.to_string())));
        env.read_ahead(&paths);
        assert!(env.reads().unwrap().take_ahead(&paths[0]).is_none());
        let read = paths.iter().filter_map(|path| env.read_bytes(path).ok());
        let total: usize = read.map(|bytes| bytes.len()).sum();
        assert_eq!(total as u64, (1 << 20) + MAX_REREAD_BYTES);

        let too_long = loading(MAX_FILE_BYTES + 1).read_bytes(&paths[0]);
        assert!(matches!(too_long, Err(ReadError::TooLarge)));
    }
}
