//! Remarks on items that are found to no effect, and files that only look as if they were found.

use super::{Content, Discovery};
use crate::model::{Capability, LayerKind, State};
use crate::targets::pi::prompt::LauncherFiles;

/// The names that other agents have for a file of instructions in the working folder.
const FOREIGN_CONTEXT_FILES: [&str; 4] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules"];
/// More would bury the real layers. The list of items has them all.
const MAX_LISTED_SKILLS: usize = 20;

impl Discovery<'_, '_> {
    pub(super) fn note_unused(&mut self, launcher_files: &LauncherFiles) {
        let name = self.launch.brand.name;
        for &capability in self.rules.never_loaded {
            let remark = format!(
                "Discovered, but a normal start of {name} never loads {} this way.",
                capability.id()
            );
            for candidate in self.active(capability) {
                candidate.item.reason.clone_from(&remark);
            }
        }
        self.list_foreign_files();
        self.note_unprinted_system_prompt(launcher_files);
        self.list_invalid_skills();
    }

    fn list_foreign_files(&mut self) {
        let env = self.loader.env;
        let brand = self.launch.brand;
        for name in FOREIGN_CONTEXT_FILES {
            let path = env.cwd.join(name);
            if !env.exists(&path) || self.found.iter().any(|found| found.path() == path) {
                continue;
            }
            let is_empty = env.stat(&path).is_ok_and(|stat| stat.len == 0);
            let reason = if is_empty {
                "It is empty.".to_owned()
            } else {
                format!(
                    "No provider reads a bare {name}. {}'s own name for it is {}.",
                    brand.name, brand.context_file
                )
            };
            self.loader.add_unread(&path, LayerKind::Support, reason);
        }
        let reason = format!(
            "{} does not look in .pi. Its own folder is {}.",
            brand.name, brand.folder
        );
        for folder in [&env.cwd, &env.home] {
            let path = folder.join(".pi");
            self.loader.add_unread(&path, LayerKind::Support, &reason);
        }
    }

    fn note_unprinted_system_prompt(&mut self, launcher_files: &LauncherFiles) {
        let brand = self.launch.brand;
        for candidate in &mut self.found {
            if !candidate.is_active(Capability::SystemPrompt) {
                continue;
            }
            if let Some(reason) = launcher_files.why_unprinted(brand, candidate.path()) {
                self.loader
                    .add_unread(candidate.path(), LayerKind::Support, reason);
                candidate.item.reason = reason.to_owned();
            }
        }
    }

    fn list_invalid_skills(&mut self) {
        let invalid = self.found.iter().filter(|candidate| {
            matches!(candidate.content, Content::Skill(_)) && candidate.item.state == State::Invalid
        });
        for skill in invalid.take(MAX_LISTED_SKILLS) {
            let reason = &skill.item.reason;
            self.loader
                .add_unread(skill.path(), LayerKind::Support, reason);
        }
    }
}
