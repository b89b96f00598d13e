//! Skills: which files are one, and the patterns and custom folders that come afterwards.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::locations::Location;
use super::markdown::Markdown;
use super::patterns::NamePatterns;
use super::switches::listed;
use super::{Candidate, Content, Discovery, Reader, common};
use crate::cascade::first_wins;
use crate::discover::{SkillFile, SkillLayout};
use crate::environment::FileKey;
use crate::model::{Capability, Fix, KeyPath, Level, Node, State};
use crate::targets::javascript;

const IGNORED: &str = "skills.ignoredSkills";
const INCLUDED: &str = "skills.includeSkills";
/// All that the Agent Skills standard allows in a header.
const STANDARD_KEYS: [&str; 6] = [
    "name",
    "description",
    "license",
    "allowedTools",
    "metadata",
    "compatibility",
];

pub struct SkillRules {
    /// A skill whose provider has no toggle counts only while some other toggle is on.
    pub need_any_toggle: bool,
    /// A skill from a custom folder replaces a discovered one of its name, and does not yield.
    pub custom_folders_win: bool,
    /// If one of these header keys is true, the skill works but is not listed in the prompt.
    pub hiding_keys: &'static [&'static str],
}

impl SkillRules {
    pub fn hides(&self, header: &Node) -> bool {
        let mut keys = self.hiding_keys.iter();
        keys.any(|key| header.bool_at(key) == Some(true))
    }
}

impl Candidate {
    /// Skills are listed in this order, both within a folder and in the prompt.
    pub fn skill_order(&self) -> (String, String) {
        (self.item.name.to_lowercase(), self.item.name.clone())
    }
}

impl Discovery<'_, '_> {
    pub(super) fn skills(&mut self, location: &Location, folder: &Path, reader: Reader) {
        let layout = SkillLayout {
            at_the_top: matches!(reader, Reader::PluginSkills),
            ..SkillLayout::ONE_LEVEL
        };
        let scan = layout.scan(self.loader.env, folder);
        let start = self.found.len();
        for file in &scan.skills {
            self.add_skill(location, file, reader);
        }
        self.found[start..].sort_by_cached_key(Candidate::skill_order);

        // In a folder that is not read, it does not matter how a file is named.
        if scan.strays.is_empty() || self.why_closed(location, Capability::Skills).is_some() {
            return;
        }
        for stray in scan.strays {
            if self.known_strays.insert(stray.path.clone()) {
                let item = stray.report(self.loader, location.provider.id, location.level);
                self.found.push(Candidate::new(location.provider, item));
            }
        }
    }

    fn add_skill(&mut self, location: &Location, file: &SkillFile, reader: Reader) {
        let Some(source) = self.loader.read(&file.path) else {
            return;
        };
        let is_empty = source.text().is_empty();
        let markdown = Markdown::parse(source, self.launch.brand);
        let header = markdown.header();
        let declared = header.str_at("name").map(str::trim);
        let name = declared.filter(|name| !name.is_empty());
        let name = name.unwrap_or(&file.folder_name);

        let mut candidate = location.candidate(Capability::Skills, name, &file.path);
        let item = &mut candidate.item;
        item.description = markdown.document.description().to_owned();
        if is_empty {
            item.invalidate("Its SKILL.md is empty.");
        } else if matches!(reader, Reader::StandardSkills) {
            if let Some(fault) = breach_of_standard(header, &file.folder_name) {
                item.invalidate(format!("It breaks the Agent Skills standard: {fault}."));
            }
        } else if header.bool_at("enabled") == Some(false) {
            item.disable("Its front matter says enabled: false.");
        } else if matches!(reader, Reader::DescribedSkills) && !header.truthy_at("description") {
            item.invalidate(format!(
                "This skill has no description in its front matter, so {} skips it.",
                self.launch.brand.name
            ));
        }
        candidate.content = Content::Skill(Box::new(markdown));
        self.found.push(candidate);
    }

    /// Applies the main switch and the two lists of patterns to the skills from `start` on.
    pub(super) fn filter_skills_by_name(&mut self, start: usize) {
        let is_skill = |candidate: &Candidate| candidate.is_active(Capability::Skills);
        if !self.found[start..].iter().any(is_skill) {
            return;
        }
        let settings = Arc::clone(&self.settings);
        let ignored = self.patterns(&settings, IGNORED);
        let included = self.patterns(&settings, INCLUDED);
        let is_on = settings.truthy_at("skills.enabled");
        for candidate in &mut self.found[start..] {
            if !is_skill(candidate) {
                continue;
            }
            let item = &mut candidate.item;
            if !is_on {
                let fix = Fix::set(KeyPath::dotted("skills.enabled"), true);
                item.disable_with_fix("skills.enabled is off.", fix);
            } else if let Some(pattern) = ignored.find(&item.name) {
                let fix = Fix::remove(KeyPath::dotted(IGNORED), pattern);
                item.disable_with_fix(format!("It matches {pattern} in {IGNORED}."), fix);
            } else if !included.is_empty() && included.find(&item.name).is_none() {
                let fix = Fix::add(KeyPath::dotted(INCLUDED), globset::escape(&item.name));
                item.disable_with_fix(format!("It matches nothing in {INCLUDED}."), fix);
            }
        }
    }

    fn patterns<'s>(&mut self, settings: &'s Node, key: &str) -> NamePatterns<'s> {
        let patterns = NamePatterns::new(listed(settings, key));
        let report = self.loader.report();
        let place = settings
            .at(key)
            .and_then(|list| report.key_place(list.origin));
        // The lists are compiled again for the skills of custom folders.
        if let Some(error) = patterns.limit_error(key, place)
            && !report
                .diagnostics
                .iter()
                .any(|known| known.message == error.message)
        {
            self.loader.emit(error);
        }
        patterns
    }

    pub(super) fn finish_skills(&mut self) {
        let custom_start = self.found.len();
        for folder in self.paths_in_setting("skills.customDirectories") {
            let location = Location::new(&common::CUSTOM, folder.path, Level::User);
            self.skills(&location, &location.folder, Reader::DescribedSkills);
        }
        self.disable_by_id(custom_start);
        self.filter_skills_by_name(custom_start);
        self.keep_one_skill_per_file();

        let (discovered, custom) = self.found.split_at_mut(custom_start);
        let name = |skill: &Candidate| {
            let is_skill = skill.item.capability == Capability::Skills;
            is_skill.then(|| skill.item.name.clone())
        };
        let (in_order, reason) = if self.rules.skills.custom_folders_win {
            let reason = "A skill from a custom folder wins, and of those the first.";
            (custom.iter_mut().chain(discovered), reason)
        } else {
            let reason = "Custom folders come last, and an active skill has this name.";
            (discovered.iter_mut().chain(custom), reason)
        };
        first_wins(in_order, name, |_, _| reason.into());

        let rules = &self.rules.skills;
        for skill in self.active(Capability::Skills) {
            if let Content::Skill(markdown) = &skill.content
                && rules.hides(markdown.header())
            {
                skill.item.reason = "Its front matter keeps it out of the prompt.".to_owned();
            }
        }
    }

    fn keep_one_skill_per_file(&mut self) {
        let env = self.loader.env;
        let mut counts: HashMap<FileKey, usize> = HashMap::default();
        for skill in self.active(Capability::Skills) {
            *counts.entry(env.file_key(skill.path())).or_default() += 1;
        }
        // Hard links count as two files. Real paths tell them apart, but take far longer to find.
        let mut real_paths = HashSet::default();
        for skill in self.active(Capability::Skills) {
            let has_other_names = counts.get(&env.file_key(skill.path())) > Some(&1);
            if has_other_names && !real_paths.insert(env.real(skill.path())) {
                let reason = "It is the same file as another skill.";
                skill.item.deactivate(State::Shadowed, reason);
            }
        }
    }
}

fn breach_of_standard(header: &Node, folder_name: &str) -> Option<String> {
    if let Some((key, _)) = header
        .members()
        .find(|(key, _)| !STANDARD_KEYS.contains(key))
    {
        return Some(format!("its front matter may not have {key}"));
    }
    let name = header.str_at("name").unwrap_or_default().trim();
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    let description = header.str_at("description").unwrap_or_default();
    let fault = if name != folder_name {
        "it must have the name of its folder in its front matter"
    } else if name.chars().count() > 64 || !name.split('-').all(is_word) {
        "its name must be up to 64 lower-case letters and digits, with single hyphens between them"
    } else if description.trim().is_empty() || javascript::length(description) > 1024 {
        "it needs a description of up to 1024 characters"
    } else {
        return None;
    };
    Some(fault.to_owned())
}
