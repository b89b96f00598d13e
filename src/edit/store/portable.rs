//! What the store can do with the standard library alone. `unix.rs` describes each function.

use std::fs::File;
use std::io;
use std::path::Path;

pub fn survive_file_size_limit() {}

pub fn check_write_access(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn has_other_names(_: &File) -> bool {
    false
}

pub fn is_mount_point(_: &Path) -> bool {
    false
}

pub fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn rename_unless_taken(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn copy_attributes(original: &File, draft: &File) -> io::Result<()> {
    draft.set_permissions(original.metadata()?.permissions())
}
