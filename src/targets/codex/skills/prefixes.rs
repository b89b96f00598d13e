//! The prefix in a name such as `kit:review`.
//!
//! A skill gets one from the nearest plugin manifest above its real path, even if that plugin is not
//! installed. So it has one if it is linked from a plugin's clone, or lies in a plugin's repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::cascade::{Loader, OnBroken};
use crate::environment::paths;
use crate::targets::codex::{STRICT_JSON, plugins};

#[derive(Default)]
pub struct Prefixes {
    /// For each folder that has been looked at, the name in its manifest.
    names: HashMap<PathBuf, Option<String>>,
}

impl Prefixes {
    pub fn of(&mut self, loader: &mut Loader, skill_file: &Path) -> Option<String> {
        for folder in paths::folder_of(skill_file).ancestors() {
            let entry = self.names.entry(folder.to_owned());
            if let Some(name) = entry.or_insert_with(|| name_in(loader, folder)) {
                return Some(name.clone());
            }
        }
        None
    }
}

fn name_in(loader: &mut Loader, folder: &Path) -> Option<String> {
    let path = plugins::manifest_in(loader.env, folder)?;
    // A broken manifest may be meant for another agent, and Codex passes over it in silence.
    let held = loader.hold_diagnostics();
    let parsed = loader.parse_file(&path, STRICT_JSON, OnBroken::Skips);
    loader.release_diagnostics(held);
    let manifest = parsed?.root;
    if manifest.get("name").is_some_and(|it| it.as_str().is_none()) {
        return None;
    }
    let name = plugins::name_of(&manifest, folder);
    loader.note_quotation(&name, &manifest);
    Some(name)
}
