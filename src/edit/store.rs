//! Reading a file exactly, and replacing it so that a crash leaves the old text or the new.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Refusal;
use crate::environment::paths::folder_of;
use crate::environment::{Environment, ReadError};

const MAX_LINKS: usize = 40;

/// The whole file, byte order mark included; `None` if there is none.
pub fn read(env: &Environment, path: &Path) -> Result<Option<String>, Refusal> {
    let bad_file = |why: String| Refusal::BadFile {
        path: path.to_owned(),
        why,
    };
    match env.read_bytes(path) {
        Ok(bytes) => String::from_utf8(bytes)
            .map(Some)
            .map_err(|_| bad_file("it is not UTF-8; save it as UTF-8 first".into())),
        Err(ReadError::Missing) => Ok(None),
        Err(error) => Err(bad_file(error.to_string())),
    }
}

/// Where `path` leads, even if nothing is there yet.
pub fn destination(path: &Path) -> PathBuf {
    let links = std::iter::successors(Some(path.to_owned()), |link| {
        fs::read_link(link)
            .ok()
            .map(|target| folder_of(link).join(target))
    });
    links.take(MAX_LINKS).last().unwrap_or_default()
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file did not hold the expected text, and still holds what the other writer put there.
    #[error("another program has changed it")]
    Changed,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Fails if [`replace`] would be refused for want of permission. Nothing is written.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "it is marked read-only",
        ));
    }
    Ok(())
}

/// Gives the file that `path` leads to the text `new`, if it holds `expected`. `None` stands for no file.
pub fn replace(path: &Path, expected: Option<&str>, new: Option<&str>) -> Result<(), StoreError> {
    check_writable(path)?;
    if fs::read(path).ok().as_deref() != expected.map(str::as_bytes) {
        return Err(StoreError::Changed);
    }
    Ok(write(path, new)?)
}

/// Writes a file of whyconf's own atomically, readable by the user alone.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    write(path, Some(text))
}

fn write(path: &Path, text: Option<&str>) -> io::Result<()> {
    let path = destination(path);
    let folder = folder_of(&path);
    let Some(text) = text else {
        return fs::remove_file(&path);
    };
    let old = fs::metadata(&path).ok();
    fs::create_dir_all(folder)?;

    // One fixed name, so that what a killed writer left behind is cleared by the next.
    let mut name = std::ffi::OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ".whyconf".as_ref()]);
    let _ = fs::remove_file(folder.join(&name));
    let mut draft = tempfile::Builder::new()
        .prefix(&name)
        .rand_bytes(0)
        .tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            // Only root can give a file away, and only root needs to.
            let _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    // The edit has been made, even where a folder cannot be synced.
    let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
