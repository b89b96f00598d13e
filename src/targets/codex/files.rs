//! What Codex does with files that are neither layers nor items.

use std::path::{Path, PathBuf};

use super::skills::Skill;
use super::{codex_home, instructions, plugins};
use crate::cascade::Loader;
use crate::environment::{Environment, paths};
use crate::model::{FileUse, LayerKind, Reading};

/// What Codex keeps in its home and whyconf does not look into, each with what it holds.
const STATE: [(&str, &str); 8] = [
    (".env", "variables for its own process"),
    ("auth.json", "your sign-in"),
    ("history.jsonl", "what you have typed"),
    ("memories", "its memories"),
    ("models_cache.json", "its list of models"),
    ("sessions", "past sessions"),
    ("skills/.system", "the skills that come with it"),
    ("themes", "colour themes"),
];

/// Lists files that people expect Codex to read.
pub fn add_near_misses(loader: &mut Loader) {
    let home = codex_home(loader.env);
    let old_settings = "Only an early Codex read this. Settings belong in config.toml.";
    let servers = "Servers belong in config.toml, under [mcp_servers.NAME].";
    let instructions = "Instructions belong in AGENTS.md, in Codex's home or in a project folder.";
    let project = loader.env.cwd.join(".codex");
    let mut near_misses = vec![
        (home.join("config.json"), old_settings),
        (home.join("config.yaml"), old_settings),
        (home.join("instructions.md"), instructions),
        (home.join("mcp.json"), servers),
    ];
    if !loader.env.same_file(&project, &home) {
        near_misses.push((project.join("AGENTS.md"), instructions));
        near_misses.push((project.join("mcp.json"), servers));
    }
    for (path, reason) in near_misses {
        loader.add_unread(&path, LayerKind::Support, reason);
    }
}

/// `programs` are those that hooks and servers start.
pub fn usage(
    loader: &Loader,
    path: &Path,
    skills: &[Skill],
    programs: &[PathBuf],
) -> Option<FileUse> {
    let env = loader.env;
    let real = env.real(path);
    if skills.iter().any(|skill| skill.path == real) {
        let reason = "Codex lists the skill when it starts, and reads the body when it is used.";
        return Some(FileUse::new(Reading::Read, reason));
    }
    let report = loader.report();
    let is_item = |file: &Path| file == real || paths::folder_of(file) == real;
    let mut item_files = report.items.iter().filter_map(|item| item.file.as_deref());
    if item_files.any(is_item) || loader.layer_of_file(path).is_some() {
        return None;
    }

    if programs.iter().any(|program| env.same_file(program, path)) {
        let reason = "A hook or a server starts it.";
        return Some(FileUse::new(Reading::OnDemand, reason));
    }
    for skill in skills {
        if real.starts_with(paths::folder_of(&skill.path)) && env.exists(path) {
            return Some(FileUse::part_of_skill(&skill.name));
        }
    }
    if instructions::NAMES.contains(&paths::name_of(path).as_str()) && env.exists(path) {
        let reason = "Codex loads such a file only from its home, and from the folders between \
                      the project root and the one that it is started in.";
        return Some(FileUse::new(Reading::NotRead, reason));
    }
    usage_in_home(env, path)
}

fn usage_in_home(env: &Environment, path: &Path) -> Option<FileUse> {
    let relative = path.strip_prefix(codex_home(env)).ok()?;
    if let Some(profile) = paths::text_of(relative).strip_suffix(".config.toml") {
        let reason = format!("Codex reads it only with --profile {profile}.");
        return Some(FileUse::new(Reading::NotRead, reason));
    }
    if path.starts_with(plugins::cache(env)) {
        let reason = "It lies among the installed plugins. whyconf models their skills, servers \
                      and hooks, and only for the plugins that the settings name.";
        return Some(FileUse::new(Reading::NotModelled, reason));
    }
    for (name, what) in STATE {
        if relative.starts_with(name) {
            let reason = format!("Codex keeps {what} here, which whyconf does not model.");
            return Some(FileUse::new(Reading::NotModelled, reason));
        }
    }
    None
}
