//! Instructions and skills in folders below the current one. Claude Code loads them once the model
//! reads a file there.
//!
//! Claude Code never searches for them, so a search is whyconf's own cost, and is kept small. A
//! question about one path needs none: [`is_in_place`] answers it at any depth.

use std::path::Path;

use super::{AgentsMd, Instructions};
use crate::cascade::Loader;
use crate::discover::{SkillLayout, subfolders_holding};
use crate::environment::{Environment, IgnoreRules, paths};
use crate::model::{Capability, Item, Level, State};
use crate::targets::claude::definitions::{OWN, markdown_files};
use crate::targets::claude::settings::Launch;
use crate::targets::claude::skills;

const OWN_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

pub fn find(loader: &mut Loader, launch: &Launch, instructions: &Instructions) {
    let is_wanted =
        |name: &str| name == ".claude" || name == "AGENTS.md" || OWN_FILES.contains(&name);
    for folder in subfolders_holding(loader.env, is_wanted) {
        list_folder(loader, launch, instructions, &folder);
    }
}

fn list_folder(loader: &mut Loader, launch: &Launch, instructions: &Instructions, folder: &Path) {
    let env = loader.env;
    let reason = reason(loader, folder);
    let mut items = Vec::new();
    let item = |capability, name: String, path: &Path| {
        Item::new(capability, name, OWN, Level::Project, path.to_owned())
    };
    let skills = SkillLayout::ONE_LEVEL.scan(env, &folder.join(".claude/skills"));
    let is_ignored = !skills.skills.is_empty() && is_ignored_by_git(env, launch, folder);
    for found in skills.skills {
        let mut skill = item(Capability::Skills, found.folder_name, &found.path);
        if is_ignored {
            let folder = loader.report().short(folder);
            skill.disable(format!(
                "Git ignores {folder}, so no skill is looked for there."
            ));
        }
        skills::apply_override(loader.report(), &mut skill);
        items.push(skill);
    }
    if !instructions.are_all_off {
        let mut files = Vec::new();
        for name in file_names(env, instructions, folder) {
            let path = folder.join(name);
            if env.is_file(&path) {
                files.push((Capability::ContextFiles, path));
            }
        }
        for path in markdown_files(loader, &folder.join(".claude/rules")) {
            files.push((Capability::Rules, path));
        }
        for (capability, path) in files {
            let mut file = item(capability, paths::name_of(&path), &path);
            instructions.filters.apply(loader, &mut file, &path);
            items.push(file);
        }
    }
    for item in &mut items {
        item.deactivate(State::OnDemand, &reason);
    }
    loader.add_items(items);
}

fn is_ignored_by_git(env: &Environment, launch: &Launch, folder: &Path) -> bool {
    let Some(repo) = &launch.project.repo else {
        return false;
    };
    let is_folder = true;
    IgnoreRules::git_ignores(env, repo, folder, is_folder)
}

pub fn reason(loader: &Loader, folder: &Path) -> String {
    let folder = loader.report().short(folder);
    format!("It loads once the model reads a file in {folder}.")
}

/// The names that count in a folder below the current one, beside its rules and skills.
pub fn file_names(env: &Environment, all: &Instructions, folder: &Path) -> Vec<&'static str> {
    let mut names = OWN_FILES.to_vec();
    let reads_agents_md = match all.agents_md {
        AgentsMd::Never => false,
        AgentsMd::AsFallback => !OWN_FILES.iter().any(|name| env.is_file(&folder.join(name))),
        AgentsMd::Always => true,
    };
    if reads_agents_md {
        names.extend(["AGENTS.md", ".claude/AGENTS.md"]);
    }
    names
}

/// Whether `path` is one of the files that `folder`, which lies below the current one, brings.
pub fn is_in_place(env: &Environment, all: &Instructions, folder: &Path, path: &Path) -> bool {
    let Ok(relative) = path.strip_prefix(folder) else {
        return false;
    };
    if relative.starts_with(".claude/skills") {
        return true;
    }
    let is_a_rule = relative.starts_with(".claude/rules") && paths::name_of(path).ends_with(".md");
    let has_name = |name: &&str| relative == Path::new(name);
    !all.are_all_off && (is_a_rule || file_names(env, all, folder).iter().any(has_name))
}
