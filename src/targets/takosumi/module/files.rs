//! Which files of a module's folder Takosumi takes, and how much they may add up to.

use std::path::{Path, PathBuf};

use crate::environment::paths::name_of;
use crate::environment::{Environment, FileKind};

const MAX_FILES: usize = 256;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: u64 = 4 << 20;
const SKIPPED_FOLDERS: [&str; 3] = [".git", ".terraform", "node_modules"];
const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Copy, strum::Display)]
pub enum Excess {
    #[strum(to_string = "it has more than 256 files")]
    Files,
    #[strum(to_string = "one of its files is larger than 1 MiB")]
    FileBytes,
    #[strum(to_string = "its files add up to more than 4 MiB")]
    TotalBytes,
}

#[derive(Default)]
pub struct Files {
    /// The `.tf` files and lock files at any depth, in no particular order.
    pub taken: Vec<PathBuf>,
    /// The folder itself holds OpenTofu code in a form that Takosumi does not read.
    pub has_unread_code: bool,
}

impl Files {
    /// Lists `folder`. Links are never followed.
    pub fn list(env: &Environment, folder: &Path) -> Result<Self, Excess> {
        let mut files = Self::default();
        let mut total_bytes = 0;
        let mut waiting = vec![folder.to_owned()];
        while let Some(current) = waiting.pop() {
            for entry in env.list_unsorted(&current) {
                let name = entry.name.as_str();
                match entry.kind {
                    FileKind::Folder if !SKIPPED_FOLDERS.contains(&name) => {
                        waiting.push(entry.path);
                    }
                    FileKind::File if is_code(&entry.path) || name == LOCK_FILE => {
                        let bytes = env.stat(&entry.path).map_or(0, |stat| stat.len);
                        total_bytes += bytes;
                        files.taken.push(entry.path);
                        check_size(files.taken.len(), bytes, total_bytes)?;
                    }
                    FileKind::File if current == folder && is_unread_code(name) => {
                        files.has_unread_code = true;
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }
}

fn check_size(count: usize, file_bytes: u64, total_bytes: u64) -> Result<(), Excess> {
    if count > MAX_FILES {
        Err(Excess::Files)
    } else if file_bytes > MAX_FILE_BYTES {
        Err(Excess::FileBytes)
    } else if total_bytes > MAX_TOTAL_BYTES {
        Err(Excess::TotalBytes)
    } else {
        Ok(())
    }
}

pub fn is_code(path: &Path) -> bool {
    name_of(path).ends_with(".tf")
}

/// OpenTofu reads these, and Takosumi does not.
pub fn is_unread_code(name: &str) -> bool {
    let endings = [".tofu", ".tf.json", ".tofu.json"];
    endings.iter().any(|ending| name.ends_with(ending))
}
