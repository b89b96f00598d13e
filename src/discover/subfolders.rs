//! A small search below the current folder, for files that an agent loads on demand.
//!
//! The agents never search for such files, so a search is whyconf's own cost, and is kept small.

use std::collections::VecDeque;
use std::path::PathBuf;

use crate::environment::{Environment, FileKind};

/// How many folders are searched, from the top down.
pub const MAX_SUBFOLDERS: usize = 300;
/// Folders that hold other people's files, or generated ones.
const NOT_SEARCHED: [&str; 7] = [
    "__pycache__",
    "build",
    "dist",
    "node_modules",
    "target",
    "vendor",
    "venv",
];

/// The folders below the current one that have an entry with a wanted name, nearest first.
pub fn subfolders_holding(env: &Environment, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    // Live reload would otherwise watch every folder of the project.
    let env = env.unrecorded();
    let mut found = Vec::new();
    if env.is_at_or_above_home(&env.cwd) {
        return found;
    }
    let mut queue = VecDeque::from([env.cwd.clone()]);
    for _ in 0..MAX_SUBFOLDERS {
        let Some(folder) = queue.pop_front() else {
            break;
        };
        let mut holds_one = false;
        let mut subfolders = Vec::new();
        for entry in env.list_names(&folder) {
            let name = entry.name.to_string_lossy();
            holds_one |= is_wanted(&name);
            let is_searched = !name.starts_with('.') && !NOT_SEARCHED.contains(&&*name);
            if entry.kind == FileKind::Folder && is_searched {
                subfolders.push(folder.join(&entry.name));
            }
        }
        subfolders.sort_unstable();
        queue.extend(subfolders);
        if holds_one && folder != env.cwd {
            found.push(folder);
        }
    }
    found
}
