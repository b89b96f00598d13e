//! A tighter bound than the environment's on reading one file under many names.
//!
//! The environment lets links repeat 32 MiB. That is too much for the text of a rule or a context
//! file, which may go into the prompt and costs far more there. Skills do not come through here,
//! because people do link all of theirs into the folders of several agents.

use std::path::Path;
use std::sync::Arc;

use super::Discovery;
use crate::model::{Capability, Code, Diagnostic, Place, Source};

/// A file of this size costs little more than the link to it, so it is not counted.
const FREE_BYTES: usize = 4 << 10;
/// For each capability.
const MAX_REREAD_MIB: usize = 8;

impl Discovery<'_, '_> {
    /// Reads the file of an item. `None` if it is missing, or if it is one repeat too many.
    pub(super) fn read_item(&mut self, capability: Capability, path: &Path) -> Option<Arc<Source>> {
        let env = self.loader.env;
        let is_repeat = || env.first_name_of(path) != path;
        let limit = MAX_REREAD_MIB << 20;
        let spent = self.reread_bytes.entry(capability).or_default();
        if *spent > limit && is_repeat() {
            return None;
        }
        let source = self.loader.read(path)?;
        let length = source.text().len();
        if length <= FREE_BYTES || !is_repeat() {
            return Some(source);
        }
        *spent += length;
        if *spent <= limit {
            return Some(source);
        }
        let message = format!(
            "links repeat more than {MAX_REREAD_MIB} MiB of {}, which is whyconf's limit, so this \
             one and later ones are not listed",
            capability.title().to_lowercase()
        );
        let error = Diagnostic::error(Code::Limit, message).at(Place::file(path));
        self.loader.emit(error);
        None
    }
}
