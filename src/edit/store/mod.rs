//! Reads a file exactly, and replaces it without losing another program's save.
//!
//! Agents save their settings at any moment, and most take no lock. Comparing the file and then
//! renaming a draft over it would lose a save that falls between the two. So the draft and the
//! file are *exchanged* in one step, and what came out is compared afterwards:
//!
//! | step | `settings.json` | `.settings.json.whyconf` |
//! | --- | --- | --- |
//! | whyconf writes its draft | old text | our text |
//! | the agent saves | its text | our text |
//! | whyconf exchanges the two | our text | its text |
//! | that is not the old text, so it exchanges them back | its text | our text |
//!
//! The caller then gets [`StoreError::Changed`], and plans its edit again on the agent's text.
//!
//! A file that a draft cannot stand in for, such as one with a second hard link, is overwritten
//! where it is. `docs/editing.md` says what that gives up.

mod draft;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use self::draft::Draft;
use super::Refusal;
use crate::environment::paths::folder_of;
use crate::environment::{self, Disk, Environment, ReadError};

/// How long a program that has emptied a file gets to write its new text.
const TIME_TO_FINISH_A_SAVE: Duration = Duration::from_millis(250);
/// How long another whyconf gets to finish its write in the same folder.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(2);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file did not hold the expected text, and still holds what the other writer put there.
    #[error("another program has changed it")]
    Changed,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The whole file, byte order mark included; `None` if there is none.
pub fn read(env: &Environment, path: &Path) -> Result<Option<String>, Refusal> {
    let bad_file = |why: String| Refusal::BadFile {
        path: path.to_owned(),
        why,
    };
    let bytes = match env.read_bytes(path) {
        Ok(bytes) => bytes,
        Err(ReadError::Missing) => return Ok(None),
        Err(error) => return Err(bad_file(error.to_string())),
    };
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Some(text)),
        Err(_) => Err(bad_file("it is not UTF-8; save it as UTF-8 first".into())),
    }
}

/// Where `path` leads on the disk, even if nothing is there yet.
pub fn destination(path: &Path) -> PathBuf {
    environment::destination(&Disk, path)
}

/// Fails if [`replace`] would be refused for want of permission. Nothing is written.
pub fn check_writable(path: &Path) -> io::Result<()> {
    system::survive_file_size_limit();
    let path = destination(path);
    let metadata = match fs::metadata(&path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let nearest_folder = path.ancestors().find(|folder| folder.exists());
            return system::check_write_access(nearest_folder.unwrap_or(Path::new(".")));
        }
        Err(error) => return Err(error),
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // Root could write it anyway, but somebody meant it to stay as it is.
    if metadata.permissions().readonly() {
        let why = "it is marked read-only";
        return Err(io::Error::new(ErrorKind::PermissionDenied, why));
    }
    system::check_write_access(&path)?;
    if system::is_mount_point(&path) {
        return Ok(());
    }
    system::check_write_access(folder_of(&path))
}

/// Gives the file that `path` leads to the text `new`, if it holds `expected`.
///
/// `None` stands for no file. After an error the file is as it was, and no draft is left.
pub fn replace(path: &Path, expected: Option<&str>, new: Option<&str>) -> Result<(), StoreError> {
    check_writable(path)?;
    let path = destination(path);
    if new.is_some() {
        fs::create_dir_all(folder_of(&path))?;
    }
    let _lock = lock_folder(folder_of(&path));
    if expected == Some("") {
        wait_for_unfinished_save(&path);
    }
    match (expected, new) {
        (Some(old), Some(new)) => change(&path, old, new),
        (Some(old), None) => remove(&path, old),
        (None, Some(new)) => create(&path, new),
        (None, None) if path.exists() => Err(StoreError::Changed),
        (None, None) => Ok(()),
    }
}

/// Writes a file of whyconf's own in one step, readable by the user alone.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    system::survive_file_size_limit();
    fs::create_dir_all(folder_of(path))?;
    let draft = Draft::beside(path);
    draft.write(text)?.sync_all()?;
    fs::rename(draft.path(), path)?;
    sync_folder_of(path);
    Ok(())
}

fn create(path: &Path, text: &str) -> Result<(), StoreError> {
    let draft = Draft::beside(path);
    draft.write(text)?.sync_all()?;
    match draft.move_unless_taken(path) {
        Ok(()) => {
            sync_folder_of(path);
            Ok(())
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(StoreError::Changed),
        Err(error) => Err(error.into()),
    }
}

/// Moves the file aside first, so that it can be put back if it turns out to hold a new save.
fn remove(path: &Path, expected: &str) -> Result<(), StoreError> {
    require_text(path, expected)?;
    let aside = Draft::beside(path);
    fs::rename(path, aside.path()).map_err(changed_if_missing)?;
    if still_holds_after_sync(aside.path(), expected) {
        return Ok(());
    }
    match aside.move_unless_taken(path) {
        // If the name is taken again, an even newer save is there.
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
        _ => Err(StoreError::Changed),
    }
}

fn change(path: &Path, expected: &str, new: &str) -> Result<(), StoreError> {
    let original = File::open(path).map_err(changed_if_missing)?;
    if system::has_other_names(&original) || system::is_mount_point(path) {
        return overwrite(path, expected, new);
    }
    let draft = Draft::beside(path);
    let file = draft.write(new)?;
    if system::copy_attributes(&original, &file).is_err() {
        // Only the file itself can keep an owner or a label that this user may not give.
        return overwrite(path, expected, new);
    }
    file.sync_all()?;

    // This catches nearly every other save, before anyone could see our text.
    require_text(path, expected)?;
    match system::exchange(draft.path(), path) {
        Ok(()) => keep_or_take_back(&draft, path, expected, new),
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            fs::rename(draft.path(), path)?;
            sync_folder_of(path);
            Ok(())
        }
        // A mount point, on a system that cannot tell beforehand.
        Err(error) if error.kind() == ErrorKind::ResourceBusy => overwrite(path, expected, new),
        Err(error) => Err(changed_if_missing(error)),
    }
}

/// After an exchange: keeps our text only if the file that it `displaced` is the expected one.
fn keep_or_take_back(
    displaced: &Draft,
    path: &Path,
    expected: &str,
    ours: &str,
) -> Result<(), StoreError> {
    if still_holds_after_sync(displaced.path(), expected) {
        return Ok(());
    }
    system::exchange(displaced.path(), path).map_err(changed_if_missing)?;
    if !holds(displaced.path(), ours) {
        // An even newer save had replaced our text, and the newest one belongs in place.
        system::exchange(displaced.path(), path).map_err(changed_if_missing)?;
    }
    sync_folder_of(path);
    Err(StoreError::Changed)
}

/// Whether a file that has just lost its name holds `text`, both now and once the folder is synced.
///
/// A program that was opening the file in that very moment still reaches it, but only a little
/// later. The second look is for that program.
fn still_holds_after_sync(displaced: &Path, text: &str) -> bool {
    if !holds(displaced, text) {
        return false;
    }
    sync_folder_of(displaced);
    holds(displaced, text)
}

/// Writes into the file itself, which keeps its links and attributes whatever they are.
fn overwrite(path: &Path, expected: &str, new: &str) -> Result<(), StoreError> {
    // The text goes in with one call, padded to cover the old one. A kill before the file is cut
    // to length then leaves only blank lines at its end.
    let padding = "\n".repeat(expected.len().saturating_sub(new.len()));
    let padded = format!("{new}{padding}");

    let opened = File::options().read(true).write(true).open(path);
    let mut file = opened.map_err(changed_if_missing)?;
    if !reads_as(&file, expected) {
        return Err(StoreError::Changed);
    }
    if let Err(error) = write_from_start(&mut file, &padded) {
        // The old text needs no space that it did not have, so this works on a full disk too.
        let _ = write_from_start(&mut file, expected);
        let _ = file.set_len(expected.len() as u64);
        return Err(error.into());
    }
    if !padding.is_empty() {
        require_text(path, &padded)?;
        file.set_len(new.len() as u64)?;
    }
    // Another program may have renamed its own file over ours meanwhile.
    require_text(path, new)?;
    Ok(file.sync_all()?)
}

fn write_from_start(file: &mut File, text: &str) -> io::Result<()> {
    file.rewind()?;
    file.write_all(text.as_bytes())
}

/// Whether the rest of `file` is exactly `text`.
fn reads_as(file: &File, text: &str) -> bool {
    let limit = text.len() + 1;
    let mut bytes = Vec::with_capacity(limit);
    let read = file.take(limit as u64).read_to_end(&mut bytes);
    read.is_ok() && bytes == text.as_bytes()
}

fn holds(path: &Path, text: &str) -> bool {
    File::open(path).is_ok_and(|file| reads_as(&file, text))
}

fn require_text(path: &Path, text: &str) -> Result<(), StoreError> {
    if holds(path, text) {
        Ok(())
    } else {
        Err(StoreError::Changed)
    }
}

fn changed_if_missing(error: io::Error) -> StoreError {
    match error.kind() {
        ErrorKind::NotFound => StoreError::Changed,
        _ => StoreError::Io(error),
    }
}

/// A program that saves in place empties the file first, so a newly emptied file may be half saved.
fn wait_for_unfinished_save(path: &Path) {
    let deadline = Instant::now() + TIME_TO_FINISH_A_SAVE;
    while is_newly_empty(path) && Instant::now() < deadline {
        sleep(RETRY);
    }
}

fn is_newly_empty(path: &Path) -> bool {
    let Ok(metadata) = fs::metadata(path) else {
        return false;
    };
    let age = metadata.modified().map(|time| time.elapsed());
    metadata.len() == 0 && matches!(age, Ok(Ok(age)) if age < TIME_TO_FINISH_A_SAVE)
}

/// Keeps two whyconfs from using one draft, even if they reached the file by different names.
///
/// Not every system can lock a folder, so the write goes ahead without the lock if need be.
fn lock_folder(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    let deadline = Instant::now() + PATIENCE;
    loop {
        match folder.try_lock() {
            Ok(()) => return Some(folder),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(RETRY),
            Err(_) => return None,
        }
    }
}

/// Errors are ignored: the change has been made, even where a folder cannot be synced.
fn sync_folder_of(path: &Path) {
    if let Ok(folder) = File::open(folder_of(path)) {
        let _ = folder.sync_all();
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    /// Exchanges a draft with a file, as if that file had been saved just after the last comparison.
    fn exchanged_with(path: &Path, saved: &str) -> Draft {
        fs::write(path, saved).unwrap();
        let draft = Draft::beside(path);
        draft.write("ours").unwrap();
        system::exchange(draft.path(), path).unwrap();
        draft
    }

    #[test]
    fn a_save_that_the_exchange_displaced_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings");
        let displaced = exchanged_with(&path, "theirs");
        let result = keep_or_take_back(&displaced, &path, "old", "ours");
        assert!(matches!(result, Err(StoreError::Changed)));
        assert!(holds(&path, "theirs"));
    }

    #[test]
    fn putting_a_save_back_does_not_displace_a_newer_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings");
        let displaced = exchanged_with(&path, "theirs");
        fs::write(&path, "newest").unwrap();
        let result = keep_or_take_back(&displaced, &path, "old", "ours");
        assert!(matches!(result, Err(StoreError::Changed)));
        assert!(holds(&path, "newest"));
    }

    #[test]
    fn a_file_that_is_not_as_expected_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings");
        let result = replace(&path, Some("old"), Some("new"));
        assert!(matches!(result, Err(StoreError::Changed)));

        fs::write(&path, "old and more").unwrap();
        for expected in [None, Some("old")] {
            for new in [None, Some("new")] {
                let result = replace(&path, expected, new);
                assert!(matches!(result, Err(StoreError::Changed)));
                assert!(holds(&path, "old and more"));
                assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
            }
        }
    }
}
