//! What one load has learnt about files, so that it asks the file system once for each.
//!
//! It also bounds how much is read again under other names. A link costs a repository a few bytes.
//! Without the bound, a thousand links to one large file would each be read, parsed and kept.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::Environment;
use super::file_system::{FileKind, Identity, Stat};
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
    kept_bytes: usize,
    bytes_ahead: u64,
    in_order: Vec<PathBuf>,
    first_names: HashMap<Identity, PathBuf>,
    reread_bytes: u64,
}

#[derive(Debug)]
struct Known {
    stat: Stat,
    /// Its content, if that was read ahead and nobody has asked for it yet.
    ahead: Option<Vec<u8>>,
    source: Option<Arc<Source>>,
}

impl Reads {
    pub fn stat(&self, path: &Path) -> Option<Stat> {
        Some(self.known.get(path.as_os_str())?.stat)
    }

    pub fn keep_stat(&mut self, path: &Path, stat: Stat) {
        let known = Known {
            stat,
            ahead: None,
            source: None,
        };
        self.known.insert(path.into(), known);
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
        let first_name = self.first_names.entry(identity);
        if first_name.or_insert_with(|| path.to_owned()) == path {
            return true;
        }
        if self.reread_bytes + stat.len > MAX_REREAD_BYTES {
            return false;
        }
        self.reread_bytes += stat.len;
        true
    }
}

impl Environment {
    /// Starts a load. From now on, a file that was found once is taken to stay as it is.
    pub fn start_load(&mut self) {
        self.reads = Some(Arc::default());
    }

    /// The files that have been read since [`Self::start_load`], in order. Unlike in a footprint,
    /// [`Self::unrecorded`] keeps none out.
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
            && let Some(first) = reads.first_names.get(&identity)
        {
            return first.clone();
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
        let found = parallel::map(paths, |path| {
            let stat = self.files.stat(path).ok()?;
            let take_room = |left: u64| left.checked_sub(stat.len);
            let is_wanted = stat.kind == FileKind::File
                && stat.len <= MAX_FILE_AHEAD
                && room.fetch_update(Relaxed, Relaxed, take_room).is_ok();
            let ahead = if is_wanted {
                self.content_of(path, &stat).ok()
            } else {
                None
            };
            Some(Known {
                stat,
                ahead,
                source: None,
            })
        });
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

    /// `None` outside a load.
    pub(super) fn reads(&self) -> Option<MutexGuard<'_, Reads>> {
        let reads = self.reads.as_ref()?;
        Some(reads.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
