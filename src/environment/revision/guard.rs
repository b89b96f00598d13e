//! Looks at the files in `.git` before the gix crates open them.
//!
//! Those crates read the disk themselves, and opening a pipe blocks for ever. Git makes no pipe in
//! these places, but a stranger's archive can hold one. Elsewhere in `.git` a socket is normal, so
//! only what gix may open is looked at.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::RevisionError;
use crate::environment::{Environment, FileKind, MAX_FILE_BYTES, ReadError};

/// Git itself follows alternates only five deep.
const MAX_OBJECT_FOLDERS: usize = 100;
/// Where git looks for a short name such as `main`.
const REFERENCE_FOLDERS: [&str; 5] = ["", "refs", "refs/tags", "refs/heads", "refs/remotes"];

type Result<T> = std::result::Result<T, RevisionError>;

/// Checks the loose objects and the packs in `objects`, and in every alternate that it leads to.
///
/// Checking only the objects that are asked for would not do, because a packed one may be stored
/// as the difference from any other.
pub fn check_objects(env: &Environment, objects: &Path) -> Result<()> {
    let mut waiting = vec![objects.to_owned()];
    let mut seen = HashSet::new();
    while let Some(folder) = waiting.pop() {
        if !seen.insert(env.real(&folder)) {
            continue;
        }
        if seen.len() > MAX_OBJECT_FOLDERS {
            let cause = format!("it has more than {MAX_OBJECT_FOLDERS} alternates");
            return Err(RevisionError::Damaged(cause));
        }
        check_entries(env, &folder.join("pack"))?;
        for first_byte in 0..=u8::MAX {
            check_entries(env, &folder.join(format!("{first_byte:02x}")))?;
        }
        for alternate in alternates_of(env, &folder)? {
            // To gix, a relative path counts from the first folder, whichever file has it.
            waiting.push(objects.join(alternate));
        }
    }
    Ok(())
}

fn alternates_of(env: &Environment, objects: &Path) -> Result<Vec<PathBuf>> {
    let file = objects.join("info/alternates");
    match env.read_bytes(&file) {
        Ok(bytes) => gix_odb::alternate::parse(&bytes).map_err(RevisionError::damaged),
        Err(ReadError::Missing) => Ok(Vec::new()),
        Err(error) => Err(unreadable(env, &file, &error)),
    }
}

fn check_entries(env: &Environment, folder: &Path) -> Result<()> {
    for entry in env.list_names(folder) {
        if matches!(entry.kind, FileKind::Link | FileKind::Special) {
            check_mapped_file(env, &folder.join(entry.name))?;
        }
    }
    Ok(())
}

/// Checks each file in which the reference `name` may be looked for.
pub fn check_reference(env: &Environment, git_dir: &Path, name: &Path) -> Result<()> {
    check_mapped_file(env, &git_dir.join("packed-refs"))?;
    // A name such as `main-worktree/HEAD` or `worktrees/x/HEAD` is looked for without its start.
    for parts_left_out in 0..=2 {
        let spelling: PathBuf = name.iter().skip(parts_left_out).collect();
        if spelling.as_os_str().is_empty() {
            break;
        }
        for folder in REFERENCE_FOLDERS {
            check_file(env, &git_dir.join(folder).join(&spelling))?;
        }
        // `origin` also stands for that remote's default branch.
        let remote = git_dir.join("refs/remotes").join(&spelling);
        check_file(env, &remote.join("HEAD"))?;
    }
    Ok(())
}

/// For a file that gix reads whole. It need not exist.
pub fn check_file(env: &Environment, file: &Path) -> Result<()> {
    match env.stat(file) {
        Ok(stat) if stat.len > MAX_FILE_BYTES => Err(unreadable(env, file, &ReadError::TooLarge)),
        _ => check_mapped_file(env, file),
    }
}

/// For a file that gix maps into memory, and that may therefore have any size.
fn check_mapped_file(env: &Environment, file: &Path) -> Result<()> {
    match env.stat(file) {
        Ok(stat) if stat.kind == FileKind::Special => {
            Err(unreadable(env, file, &ReadError::Special))
        }
        _ => Ok(()),
    }
}

fn unreadable(env: &Environment, file: &Path, error: &ReadError) -> RevisionError {
    let file = env.home_folder().shorten_from(&env.cwd, file);
    RevisionError::Damaged(format!("{file}: {error}"))
}
