//! Bounds how much one load reads again under other names.
//!
//! A link costs a repository a few bytes. Without this bound, a thousand links to one large file
//! would each be read, parsed and kept.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file_system::{Identity, Stat};

const MAX_REREAD_BYTES: u64 = 32 << 20;

#[derive(Debug, Default)]
pub(super) struct Rereads {
    first_names: HashMap<Identity, PathBuf>,
    bytes: u64,
}

impl Rereads {
    /// Counts a read of `path`, and says whether it is within the bound. A file can always be read
    /// under the name that it was first read by.
    pub fn admit(&mut self, path: &Path, stat: &Stat) -> bool {
        let Some(identity) = stat.identity else {
            return true;
        };
        let first_name = self.first_names.entry(identity);
        if first_name.or_insert_with(|| path.to_owned()) == path {
            return true;
        }
        if self.bytes + stat.len > MAX_REREAD_BYTES {
            return false;
        }
        self.bytes += stat.len;
        true
    }
}
