//! What an edit does to one file. The undo history stores this as it is.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::environment::{Environment, PendingFile};
use crate::model::{Format, Lock, Node};

/// One file of an edit. Its texts are not masked, and only the undo history keeps them.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    pub(super) format: Format,
    pub(super) lock: Option<Lock>,
    /// The whole file, or `None` if there is none.
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    /// What a new file was given besides the edit, because it takes the place of an older one.
    pub(super) seed: Option<Node>,
}

impl FileChange {
    pub fn changes_nothing(&self) -> bool {
        self.before == self.after
    }

    pub fn creates_the_file(&self) -> bool {
        self.before.is_none() && self.after.is_some()
    }

    pub fn carries_older_settings_over(&self) -> bool {
        self.creates_the_file()
            && self
                .seed
                .as_ref()
                .is_some_and(|seed| !seed.is_empty_table())
    }

    pub(super) fn pending(&self) -> PendingFile {
        PendingFile {
            path: self.path.clone(),
            text: self.after.clone(),
        }
    }
}

/// `env` as it will be once `files` are saved.
pub(super) fn after_saving(env: &Environment, files: &[FileChange]) -> Environment {
    env.with_pending(files.iter().map(FileChange::pending).collect())
}
