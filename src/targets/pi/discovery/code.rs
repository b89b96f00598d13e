//! Tools and hooks, which the program imports as code. whyconf runs none, and takes every `.ts` and
//! `.js` file as loadable.

use std::path::{Path, PathBuf};

use super::files::stem;
use super::locations::Location;
use super::{Discovery, common};
use crate::cascade::first_wins;
use crate::environment::paths::name_of;
use crate::model::Capability;

const NOT_CODE: &str = "Only .ts and .js files can be imported.";

pub(super) fn is_code(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension == "ts" || extension == "js"
}

impl Discovery<'_, '_> {
    pub(super) fn filter_tools_by_type(&mut self) {
        let reason = format!("{NOT_CODE}{}", self.filter_remark());
        self.invalidate_all_but_code(Capability::Tools, &reason);
    }

    fn invalidate_all_but_code(&mut self, capability: Capability, reason: &str) {
        for candidate in self.active(capability) {
            if !is_code(candidate.path()) {
                candidate.item.invalidate(reason);
            }
        }
    }

    pub(super) fn finish_code(&mut self) {
        for plugin in &self.npm_plugins {
            let location = Location::new(&common::NPM_PLUGIN, PathBuf::new(), plugin.level);
            for path in &plugin.tools {
                let mut tool = location.candidate(Capability::Tools, stem(&name_of(path)), path);
                tool.obeys_id = false;
                self.found.push(tool);
            }
        }
        self.invalidate_all_but_code(Capability::Tools, NOT_CODE);
        first_wins(
            self.active(Capability::Tools),
            |tool| tool.item.file.clone(),
            |_, _| "This file is imported already.".into(),
        );

        if !self.rules.never_loaded.contains(&Capability::Hooks) {
            self.invalidate_all_but_code(Capability::Hooks, NOT_CODE);
        }
    }
}
