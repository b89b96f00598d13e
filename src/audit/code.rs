//! Tells whether the code behind a finding has changed, where the finding itself reads as before.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::finding::{Draft, Kind};
use crate::environment::Environment;

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash for each file, by its real path, so that none is read twice.
#[derive(Default)]
pub struct Digests(Mutex<HashMap<PathBuf, u64>>);

impl Digests {
    /// Stands for the content of a file that is itself code, or of the files that a command names
    /// when it is run in `folder`.
    pub fn of(&self, env: &Environment, folder: &Path, draft: &Draft) -> u64 {
        if !matches!(draft.kind, Kind::Runs | Kind::Redirects) {
            return 0;
        }
        if draft.value.is_null() {
            return hash_of(self.of_file(env, &draft.file));
        }
        let text = draft.text().replace(['"', '\''], "");
        let is_separator = |letter: char| letter.is_whitespace() || ";|&()<>=,".contains(letter);
        let mut digests = Vec::new();
        for word in text.split(is_separator) {
            // A variable at the start nearly always stands for the project's folder.
            let path = match word.split_once('/') {
                Some((start, rest)) if start.starts_with('$') => rest,
                _ => word,
            };
            digests.extend(self.of_file(env, &folder.join(path)));
        }
        hash_of(digests)
    }

    fn of_file(&self, env: &Environment, file: &Path) -> Option<u64> {
        if !env.is_file(file) {
            return None;
        }
        let read = || hash_of(env.read_bytes(file).ok());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Some(*known.entry(env.real(file)).or_insert_with(read))
    }
}
