//! Skills: how they are found, and the toggles and patterns that come after deduplication.

use std::collections::HashSet;
use std::path::Path;

use serde_json::json;

use super::document::Document;
use super::scan::Spot;
use super::{Candidate, Content, Discovery};
use crate::environment::FileKind;
use crate::model::{Capability, Item, Level, State};

impl Discovery<'_, '_> {
    pub(super) fn skills(&mut self, spot: &Spot, folder: &Path, needs_description: bool) {
        let start = self.found.len();
        for entry in self
            .loader
            .env
            .list(folder)
            .iter()
            .filter(|entry| entry.kind != FileKind::File && !entry.name.starts_with('.'))
        {
            let path = entry.path.join("SKILL.md");
            let Some(source) = self.loader.read(&path) else {
                continue;
            };
            let header = Document::parse(source.text()).header;
            let name = header
                .str_at("name")
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .unwrap_or(&entry.name);
            let mut candidate = spot.candidate(Capability::Skills, name, &path);
            candidate.item.description =
                header.str_at("description").unwrap_or_default().to_owned();
            if source.text().is_empty() {
                candidate.item.invalidate("Its SKILL.md is empty.");
            } else if header.bool_at("enabled") == Some(false) {
                candidate
                    .item
                    .disable("Its front matter says enabled: false.");
            } else if needs_description && !header.truthy_at("description") {
                candidate.item.invalidate(
                    "This skill has no description in its front matter, so xcsh skips it.",
                );
            }
            let contexts = header.strings_at("contexts").map(str::to_owned).collect();
            self.found.push(Candidate {
                content: Content::Skill { contexts },
                ..candidate
            });
        }
        self.found[start..].sort_by_cached_key(|candidate| {
            (
                candidate.item.name.to_lowercase(),
                candidate.item.name.clone(),
            )
        });
    }

    /// The setting that gates a source, if it has one of its own.
    fn toggle(&self, item: &Item) -> Option<String> {
        let profile = self.launch.profile;
        let level = if item.level == Level::User {
            "User"
        } else {
            "Project"
        };
        match item.provider {
            "native" => Some(format!("skills.enablePi{level}")),
            "codex" if item.level == Level::User => Some("skills.enableCodexUser".to_owned()),
            second if second == profile.second.0 => {
                Some(format!("skills.enable{}{level}", profile.toggle_word))
            }
            plugins if plugins == profile.plugins_provider => {
                Some(format!("skills.enable{}Plugins", profile.toggle_word))
            }
            _ => None,
        }
    }

    pub(super) fn filter_skills(&mut self) {
        let word = self.launch.profile.toggle_word;
        let level_toggles = [
            "PiUser",
            "PiProject",
            "CodexUser",
            &format!("{word}User"),
            &format!("{word}Project"),
        ];
        let any_source_on = level_toggles
            .iter()
            .any(|toggle| self.settings.truthy_at(&format!("skills.enable{toggle}")));
        for index in 0..self.found.len() {
            if !self.found[index].is_active(Capability::Skills) {
                continue;
            }
            let toggle = self.toggle(&self.found[index].item);
            let item = &mut self.found[index].item;
            match toggle {
                Some(key) if !self.settings.truthy_at(&key) => {
                    item.disable_until(
                        format!("{key} is off. It still takes the name from lower providers."),
                        &key,
                        json!(true),
                    );
                }
                None if !any_source_on => item.disable_until(
                    "Every source toggle under skills is off.",
                    "skills.enablePiProject",
                    json!(true),
                ),
                _ => {}
            }
        }

        let custom_start = self.found.len();
        let env = self.loader.env;
        for folder in self.listed("skills.customDirectories") {
            let folder = env.expand(&folder, &env.cwd);
            self.skills(
                &Spot::new("custom", folder.clone(), Level::User),
                &folder,
                true,
            );
        }
        self.disable_by_id(custom_start);
        self.filter_skills_by_name();
        self.keep_one_per_file_and_name();
    }

    fn filter_skills_by_name(&mut self) {
        let enabled = self.settings.truthy_at("skills.enabled");
        let (ignored, included) = (
            self.listed("skills.ignoredSkills"),
            self.listed("skills.includeSkills"),
        );
        let compile = |patterns: &[String]| {
            patterns
                .iter()
                .map(|pattern| NamePattern::new(pattern))
                .collect::<Vec<_>>()
        };
        let (ignore, include) = (compile(&ignored), compile(&included));
        for Candidate { item, .. } in self.active(Capability::Skills) {
            if !enabled {
                item.disable_until("skills.enabled is off.", "skills.enabled", json!(true));
            } else if let Some(index) = ignore
                .iter()
                .position(|pattern| pattern.matches(&item.name))
            {
                item.disable_until(
                    format!("It matches {} in skills.ignoredSkills.", ignored[index]),
                    "skills.ignoredSkills",
                    super::without(&ignored, &ignored[index]),
                );
            } else if !include.is_empty()
                && !include.iter().any(|pattern| pattern.matches(&item.name))
            {
                let with_it: Vec<_> = included
                    .iter()
                    .cloned()
                    .chain([item.name.clone()])
                    .collect();
                item.disable_until(
                    "It matches nothing in skills.includeSkills.",
                    "skills.includeSkills",
                    json!(with_it),
                );
            }
        }
    }

    fn keep_one_per_file_and_name(&mut self) {
        let env = self.loader.env;
        let (mut files, mut names) = (HashSet::new(), HashSet::new());
        for candidate in self.active(Capability::Skills) {
            if names.contains(&candidate.item.name) {
                candidate.item.deactivate(
                    State::Shadowed,
                    "Custom folders come last, and an active skill has this name.",
                );
            } else if files.insert(env.real(candidate.path()).into_os_string()) {
                names.insert(candidate.item.name.clone());
            } else {
                candidate.item.deactivate(
                    State::Shadowed,
                    "It is the same file as another skill, through a link.",
                );
            }
        }
    }
}

struct NamePattern {
    negated: bool,
    glob: Option<globset::GlobMatcher>,
}

impl NamePattern {
    fn new(pattern: &str) -> Self {
        let positive = pattern.trim_start_matches('!');
        let glob = globset::GlobBuilder::new(positive)
            .literal_separator(true)
            .backslash_escape(true)
            .empty_alternates(true)
            .build();
        Self {
            negated: (pattern.len() - positive.len()) % 2 == 1,
            glob: glob.ok().map(|glob| glob.compile_matcher()),
        }
    }

    fn matches(&self, name: &str) -> bool {
        self.glob.as_ref().is_some_and(|glob| glob.is_match(name)) != self.negated
    }
}
