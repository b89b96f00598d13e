//! A record of what a load looked at. It tells live reload what to watch, and `explain` whether a
//! file is read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;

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
        let Some(shared) = &self.footprint else {
            return;
        };
        let mut footprint = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let set = match how {
            Use::Looked => &mut footprint.paths,
            Use::Listed => &mut footprint.folders,
            Use::Read => &mut footprint.read,
        };
        if !set.contains(path) {
            set.insert(path.to_owned());
        }
    }
}
