//! A record of what a load looked at. It tells live reload what to watch, and `explain` whether a
//! file is read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Environment;

/// A change to anything listed here may change the result.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// Every path that was looked at, whether or not anything was there.
    pub paths: HashSet<PathBuf>,
    /// The folders whose list of entries was used.
    pub folders: HashSet<PathBuf>,
    /// The files whose content was read.
    pub read: HashSet<PathBuf>,
}

/// How a path was used.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Looked,
    Listed,
    Read,
}

impl Environment {
    /// The same surroundings, remembering from now on what is looked at.
    pub fn recording(&self) -> Self {
        Self {
            footprint: Some(Arc::new(Mutex::default())),
            ..self.clone()
        }
    }

    /// The same surroundings, for a search so wide that live reload must not watch it all.
    pub fn unrecorded(&self) -> Self {
        Self {
            footprint: None,
            ..self.clone()
        }
    }

    /// Starts a list of the files that are read. Unlike a footprint it costs next to nothing, and
    /// [`Self::unrecorded`] does not stop it. It also starts the bound on reading one file under
    /// many names.
    pub fn start_listing_reads(&mut self) {
        self.reads = Some(Arc::default());
        self.rereads = Some(Arc::default());
    }

    /// The files that have been read since [`Self::start_listing_reads`], in order.
    pub fn files_read(&self) -> Vec<PathBuf> {
        match &self.reads {
            Some(reads) => {
                std::mem::take(&mut reads.lock().unwrap_or_else(PoisonError::into_inner))
            }
            None => Vec::new(),
        }
    }

    /// What has been looked at since [`Self::recording`], or since this was last called.
    pub fn take_footprint(&self) -> Footprint {
        match &self.footprint {
            Some(shared) => {
                std::mem::take(&mut shared.lock().unwrap_or_else(PoisonError::into_inner))
            }
            None => Footprint::default(),
        }
    }

    /// Notes that the result depends on `path`.
    pub fn depend_on(&self, path: &Path) {
        self.record(path, Use::Looked);
    }

    pub(super) fn record(&self, path: &Path, how: Use) {
        if let (Use::Read, Some(reads)) = (how, &self.reads) {
            let mut reads = reads.lock().unwrap_or_else(PoisonError::into_inner);
            reads.push(path.to_owned());
        }
        let Some(shared) = &self.footprint else {
            return;
        };
        let mut footprint = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let set = match how {
            Use::Looked => &mut footprint.paths,
            Use::Listed => &mut footprint.folders,
            Use::Read => &mut footprint.read,
        };
        set.insert(path.to_owned());
    }
}
