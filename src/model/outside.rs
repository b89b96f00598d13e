//! A file that a project reaches for, although it lies outside the project's repository.

use std::path::PathBuf;

/// The target reads such a file, so the prediction counts it. But the project may be a stranger's
/// and the file `~/.pgpass`, so its text and values are withheld unless secrets are revealed.
#[derive(Clone, Debug)]
pub struct Outside {
    /// The path by which the target reads it.
    pub path: PathBuf,
    /// Where the file really is.
    pub leads_to: PathBuf,
    /// The project's link that leads there, or the project's file that names it.
    pub through: PathBuf,
}
