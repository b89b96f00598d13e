//! The system calls that the store needs, on Linux and macOS.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::sync::{Arc, Once};

use rustix::fs::{Access, CWD, RenameFlags, XattrFlags};
use rustix::io::Errno;

/// Linux's limit for the list of a file's extended attributes, and for the value of each.
const MAX_ATTRIBUTE_BYTES: usize = 64 << 10;

/// Makes a write past `ulimit -f` fail as on a full disk, where it would end the process.
pub fn survive_file_size_limit() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    });
}

/// Asks the system, which also knows of access lists and read-only mounts.
pub fn check_write_access(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::WRITE_OK)?)
}

pub fn has_other_names(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.nlink() > 1)
}

/// Containers often get a single settings file mounted into them.
#[cfg(target_os = "linux")]
pub fn is_mount_point(path: &Path) -> bool {
    use rustix::fs::{AtFlags, StatxAttributes, StatxFlags, statx};
    statx(CWD, path, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

#[cfg(not(target_os = "linux"))]
pub fn is_mount_point(_: &Path) -> bool {
    false
}

/// Swaps two files in one step. Fails with `Unsupported` where the file system cannot.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    rename(one, other, RenameFlags::EXCHANGE)
}

/// Fails with `AlreadyExists` if `to` exists, and with `Unsupported` where the file system cannot tell.
pub fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    rename(from, to, RenameFlags::NOREPLACE)
}

fn rename(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
    match rustix::fs::renameat_with(CWD, from, CWD, to, flags) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Err(io::ErrorKind::Unsupported.into()),
        result => Ok(result?),
    }
}

/// Gives `draft` the owner, extended attributes and mode of `original`, or fails.
pub fn copy_attributes(original: &File, draft: &File) -> io::Result<()> {
    let wanted = original.metadata()?;
    let present = draft.metadata()?;
    if present.uid() != wanted.uid() || present.gid() != wanted.gid() {
        fchown(draft, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    copy_extended_attributes(original, draft)?;
    draft.set_permissions(wanted.permissions())
}

fn copy_extended_attributes(original: &File, draft: &File) -> io::Result<()> {
    let names = attribute_names(original)?;
    // A new file can inherit an access list from its folder, which the original may not have.
    for inherited in attribute_names(draft)? {
        if !names.contains(&inherited) {
            let _ = rustix::fs::fremovexattr(draft, inherited.as_slice());
        }
    }
    for name in &names {
        let value = attribute(original, name)?;
        // A security label is usually right already, and setting one takes a privilege.
        let is_there = attribute(draft, name).is_ok_and(|present| present == value);
        if !is_there {
            rustix::fs::fsetxattr(draft, name.as_slice(), &value, XattrFlags::empty())?;
        }
    }
    Ok(())
}

fn attribute_names(file: &File) -> io::Result<Vec<Vec<u8>>> {
    let mut list = vec![0; MAX_ATTRIBUTE_BYTES];
    let length = match rustix::fs::flistxattr(file, list.as_mut_slice()) {
        Err(Errno::NOTSUP) => 0,
        result => result?,
    };
    let names = list[..length].split(|&byte| byte == 0);
    Ok(names
        .filter(|name| !name.is_empty())
        .map(Vec::from)
        .collect())
}

fn attribute(file: &File, name: &[u8]) -> io::Result<Vec<u8>> {
    let mut value = vec![0; MAX_ATTRIBUTE_BYTES];
    let length = rustix::fs::fgetxattr(file, name, value.as_mut_slice())?;
    value.truncate(length);
    Ok(value)
}
