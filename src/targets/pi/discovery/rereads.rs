//! A bound on reading one file under many names.
//!
//! A link costs a repository a few bytes. Without this bound, 300 links to one 4 MB file would make
//! whyconf read and keep more than a gigabyte.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Discovery;
use crate::environment::Identity;
use crate::model::{Capability, Code, Diagnostic, Place, Source};

/// A file of this size costs little more than the link to it, so it is not counted.
const FREE_BYTES: usize = 4 << 10;
/// People do link all their skills into the folders of several agents.
const MAX_SKILL_MIB: usize = 64;
/// The text of a rule may go into the prompt, where it costs far more.
const MAX_OTHER_MIB: usize = 8;

#[derive(Default)]
pub(super) struct Rereads {
    first_names: HashMap<Identity, PathBuf>,
    /// What has been read under a second name.
    bytes: HashMap<Capability, usize>,
}

impl Discovery<'_, '_> {
    /// Reads the file of an item. `None` if it is missing, or if it is one repeat too many.
    pub(super) fn read_item(&mut self, capability: Capability, path: &Path) -> Option<Arc<Source>> {
        let limit_in_mib = match capability {
            Capability::Skills => MAX_SKILL_MIB,
            _ => MAX_OTHER_MIB,
        };
        let limit = limit_in_mib << 20;
        let spent = self.rereads.bytes.get(&capability).copied().unwrap_or(0);
        if spent > limit && self.is_repeat(path) {
            return None;
        }
        let source = self.loader.read(path)?;
        let length = source.text().len();
        if length <= FREE_BYTES || !self.is_repeat(path) {
            return Some(source);
        }
        self.rereads.bytes.insert(capability, spent + length);
        if spent + length <= limit {
            return Some(source);
        }
        let message = format!(
            "links repeat more than {limit_in_mib} MiB of {}, which is whyconf's limit, so this \
             one and later ones are not listed",
            capability.title().to_lowercase()
        );
        let error = Diagnostic::error(Code::Limit, message).at(Place::file(path));
        self.loader.emit(error);
        None
    }

    /// Whether the file has been met under another name.
    fn is_repeat(&mut self, path: &Path) -> bool {
        let stat = self.loader.env.stat(path);
        let Some(identity) = stat.ok().and_then(|stat| stat.identity) else {
            return false;
        };
        let first_names = &mut self.rereads.first_names;
        first_names
            .entry(identity)
            .or_insert_with(|| path.to_owned())
            != path
    }
}
