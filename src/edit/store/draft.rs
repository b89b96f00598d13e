//! The hidden file beside the real one, in which a new text is made ready.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::system;

/// The name `.NAME.whyconf`. Whatever has that name when this is dropped is removed.
pub struct Draft {
    path: PathBuf,
}

impl Draft {
    /// The name is fixed, so that what a killed writer left behind is cleared by the next.
    pub fn beside(file: &Path) -> Self {
        let mut name = OsString::from(".");
        name.push(file.file_name().unwrap_or_default());
        name.push(".whyconf");
        let path = file.with_file_name(name);
        let _ = fs::remove_file(&path);
        Self { path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates the draft, readable by the user alone. The caller syncs it.
    pub fn write(&self, text: &str) -> io::Result<File> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(&self.path)?;
        file.write_all(text.as_bytes())?;
        Ok(file)
    }

    /// Gives the draft the name `file`, or fails with `AlreadyExists` if something has that name.
    pub fn move_unless_taken(&self, file: &Path) -> io::Result<()> {
        match system::rename_unless_taken(&self.path, file) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
            result => return result,
        }
        // A new link never replaces a file either, and the draft's own name goes when it is dropped.
        match fs::hard_link(&self.path, file) {
            Ok(()) => Ok(()),
            Err(_) if file.exists() => Err(io::ErrorKind::AlreadyExists.into()),
            // Some file systems, such as FAT, have no links.
            Err(_) => fs::rename(&self.path, file),
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
