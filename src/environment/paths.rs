//! Path arithmetic that needs no file system.

use std::path::{Component, Path, PathBuf};

/// Folds `.` and `..` as text, without regard to links.
pub fn normalize(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                folded.pop();
            }
            other => folded.push(other),
        }
    }
    folded
}

/// `start`, then each parent, ending with `last` or else with the root.
pub fn up_to<'a>(start: &'a Path, last: Option<&Path>) -> Vec<&'a Path> {
    let mut folders = Vec::new();
    for folder in start.ancestors() {
        folders.push(folder);
        if Some(folder) == last {
            break;
        }
    }
    folders
}

/// The folder that holds `path`. The root holds itself.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The last part of `path`, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Whether a written path starts as `C:` does, on whatever system this is.
pub fn has_drive(written: &str) -> bool {
    written.get(1..2) == Some(":")
}

/// All of `path`, as text.
pub fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
