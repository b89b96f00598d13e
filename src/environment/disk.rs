//! The real file system.

#![expect(
    clippy::disallowed_methods,
    reason = "this is the one place that reads the disk"
)]

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::file_system::{FileKind, FileSystem, Listed, Stat};

#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl FileSystem for Disk {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        // Links are rare, and it costs nothing to learn on the way that this is none.
        let own = fs::symlink_metadata(path)?;
        if own.is_symlink() {
            return Ok(describe(&fs::metadata(path)?));
        }
        Ok(Stat {
            is_no_link: true,
            ..describe(&own)
        })
    }

    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        fs::read_link(path).ok()
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        // On Windows the standard library gives `\\?\C:\…`, which no agent writes in its files.
        dunce::canonicalize(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(fs::File::open(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        let mut entries = Vec::new();
        // An entry that vanishes while the folder is being listed is left out.
        for entry in fs::read_dir(folder)?.flatten() {
            if let Ok(file_type) = entry.file_type() {
                entries.push(Listed {
                    name: entry.file_name(),
                    kind: kind_of(file_type),
                });
            }
        }
        Ok(entries)
    }
}

fn kind_of(file_type: fs::FileType) -> FileKind {
    if file_type.is_file() {
        FileKind::File
    } else if file_type.is_dir() {
        FileKind::Folder
    } else if file_type.is_symlink() {
        FileKind::Link
    } else {
        FileKind::Special
    }
}

#[cfg(unix)]
fn describe(metadata: &fs::Metadata) -> Stat {
    use std::os::unix::fs::MetadataExt;

    use super::file_system::{Identity, UnixPermissions};

    Stat {
        permissions: Some(UnixPermissions {
            owner: metadata.uid(),
            mode: metadata.mode(),
        }),
        identity: Some(Identity::OnDisk {
            device: metadata.dev(),
            inode: metadata.ino(),
        }),
        ..Stat::of(kind_of(metadata.file_type()), metadata.len())
    }
}

#[cfg(not(unix))]
fn describe(metadata: &fs::Metadata) -> Stat {
    Stat::of(kind_of(metadata.file_type()), metadata.len())
}
