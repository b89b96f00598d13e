//! The user's files, in the shapes that the templates take them in.

use serde_json::{Value as Json, json};

use super::{Blocks, Composer, nested};
use crate::environment::paths::{folder_of, text_of};
use crate::model::{Capability, Node, Part, PartKind};
use crate::targets::pi::discovery::{Candidate, Content, RuleRole};

impl<'a> Composer<'a, '_> {
    pub fn blocks(&self, parts: &[Part]) -> Blocks {
        Blocks::of(parts, self.launch.brand.prompt.blank_lines)
    }

    /// The working folder, with forward slashes.
    pub fn cwd(&self) -> String {
        text_of(&self.loader.env.cwd).replace('\\', "/")
    }

    /// The active context files, in the order in which they are printed.
    pub fn context_files(&self) -> Vec<&'a Candidate> {
        let mut files: Vec<_> = self.found.active(Capability::ContextFiles).collect();
        files.sort_by_key(|file| self.launch.brand.items.context.position(file));
        files
    }

    /// The variable `contextFiles`.
    pub fn context_files_variable(&mut self) -> Vec<Json> {
        let mut files = Vec::new();
        for file in self.context_files() {
            files.push(json!({
                "path": text_of(file.path()),
                "content": self.slots.add(file.context_parts()),
                "depth": file.text_file().and_then(|text| text.depth),
            }));
        }
        files
    }

    /// The variable `agentsMdSearch`, with the paths of the nested context files.
    pub fn nested_files_variable(&self) -> Json {
        json!({
            "files": nested::list(self.loader, self.launch),
            "scopePath": ".",
            "limit": nested::MAX_LISTED,
            "pattern": self.launch.brand.context_file,
        })
    }

    /// The variable `skills`. `why_left_out` is asked about the front matter of each. What it gives
    /// completes "the skill is left out, because".
    pub fn skills_variable(&mut self, why_left_out: impl Fn(&Node) -> Option<String>) -> Vec<Json> {
        let mut active: Vec<_> = self.found.active(Capability::Skills).collect();
        active.sort_by_cached_key(|skill| skill.skill_order());
        let mut skills = Vec::new();
        for skill in active {
            let Content::Skill(markdown) = &skill.content else {
                continue;
            };
            let item = &skill.item;
            let header = markdown.header();
            if self.launch.brand.items.skills.hides(header) {
                continue;
            }
            if let Some(cause) = why_left_out(header) {
                self.note(format!(
                    "The skill {} is left out, because {cause}.",
                    item.name
                ));
                continue;
            }
            let description = markdown.description(format!("skill {}", item.name));
            let contexts = header.strings_at("contexts");
            skills.push(json!({
                "name": self.slots.plain(&item.name),
                "description": self.slots.add(vec![description]),
                "filePath": text_of(skill.path()),
                "baseDir": text_of(folder_of(skill.path())),
                "source": format!("{}:{}", item.provider, item.level.word()),
                "contexts": contexts.map(|name| self.slots.plain(name)).collect::<Vec<_>>(),
            }));
        }
        skills
    }

    /// Whether skills can be listed at all. The model needs a tool to read them with.
    pub fn can_read_skills(&mut self, tools: &[String]) -> bool {
        let can_read = tools.iter().any(|tool| tool == "read");
        if !can_read && self.found.active(Capability::Skills).next().is_some() {
            self.note("Skills are left out, because there is no read tool.");
        }
        can_read
    }

    /// The variable `alwaysApplyRules`, without the rules whose text one of `printed` holds.
    pub fn always_apply_variable(&mut self, printed: &[Blocks]) -> Vec<Json> {
        let mut rules = Vec::new();
        for candidate in self.found.active(Capability::Rules) {
            let Content::Rule(rule) = &candidate.content else {
                continue;
            };
            if rule.role != Some(RuleRole::AlwaysApply) {
                continue;
            }
            let name = &candidate.item.name;
            let body = vec![rule.markdown.body(format!("rule {name}"))];
            let blocks = self.blocks(&body);
            if printed.iter().any(|text| text.contains(&blocks)) {
                self.note(format!(
                    "The rule {name} is left out, because another part already holds its text."
                ));
                continue;
            }
            rules.push(json!({
                "name": self.slots.plain(name),
                "path": text_of(candidate.path()),
                "content": self.slots.add(body),
            }));
        }
        rules
    }

    /// The variable `rules`.
    pub fn rulebook_variable(&mut self) -> Vec<Json> {
        let mut rules = Vec::new();
        for candidate in self.found.active(Capability::Rules) {
            let Content::Rule(rule) = &candidate.content else {
                continue;
            };
            if rule.role != Some(RuleRole::Rulebook) {
                continue;
            }
            let name = &candidate.item.name;
            let description = if rule.has_generated_description {
                self.placeholder("a description made from applyTo")
            } else {
                rule.markdown.description(format!("rule {name}"))
            };
            let mut globs = Vec::new();
            for glob in &rule.globs {
                let mut part = Part::new(PartKind::User, format!("rule {name}"), glob);
                part.file.clone_from(&candidate.item.file);
                globs.push(self.slots.add(vec![part]));
            }
            rules.push(json!({
                "name": self.slots.plain(name),
                "path": text_of(candidate.path()),
                "description": self.slots.add(vec![description]),
                "globs": (!globs.is_empty()).then_some(globs),
            }));
        }
        rules
    }
}
