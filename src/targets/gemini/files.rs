//! What Gemini does with files that are neither layers nor items.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::layers::Launch;
use super::{Found, extensions, instructions, user_folder, workspace_folder};
use crate::cascade::Loader;
use crate::environment::{Environment, paths};
use crate::model::{Capability, FileUse, LayerKind, Reading, Report, State};

/// What Gemini keeps in `~/.gemini` and whyconf does not look into, each with what it holds.
const USER_STATE: [(&str, &str); 15] = [
    ("a2a-oauth-tokens.json", "sign-ins for remote agents"),
    ("acknowledgments", "the agents that you have acknowledged"),
    ("bin", "programs that it has downloaded"),
    ("extension_integrity.json", "checksums of extensions"),
    ("gemini-credentials.json", "stored keys"),
    ("google_accounts.json", "your accounts"),
    ("history", "checkpoints"),
    ("installation_id", "an id for this installation"),
    ("keybindings.json", "your key bindings"),
    ("mcp-oauth-tokens.json", "sign-ins for servers"),
    ("oauth_creds.json", "your sign-in"),
    ("policy_integrity.json", "checksums of policies"),
    ("state.json", "what it has already shown you"),
    ("tmp", "sessions, plans and memories"),
    ("trusted_hooks.json", "the hooks that it has told you of"),
];
/// How many files are searched for an import of the one that is asked about.
const MAX_IMPORTERS: usize = 1000;

/// The top of the git repository, if Gemini is started further down.
pub fn repository_above(env: &Environment) -> Option<&Path> {
    let top = env.nearest_with(&env.cwd, ".git")?;
    (top != env.cwd && !env.is_at_or_above_home(top)).then_some(top)
}

pub fn only_where_started(report: &Report, folder: &Path) -> String {
    let folder = report.short_from_home(folder);
    format!("It counts only if Gemini is started in {folder} itself, and not below it.")
}

/// Lists files that people expect Gemini to read.
pub fn add_near_misses(loader: &mut Loader) {
    let env = loader.env;
    let servers = "Servers belong in settings.json, under mcpServers.";
    let hooks = "Hooks belong in settings.json, under hooks.";
    let mut folders = vec![user_folder(env)];
    folders.extend(workspace_folder(env));
    for folder in folders {
        loader.add_unread(&folder.join("mcp.json"), LayerKind::Support, servers);
        loader.add_unread(&folder.join("hooks.json"), LayerKind::Support, hooks);
    }
    if let Some(workspace) = workspace_folder(env) {
        let reason = "Gemini has no local settings file.";
        let path = workspace.join("settings.local.json");
        loader.add_unread(&path, LayerKind::Settings, reason);
        let reason = "A project's GEMINI.md belongs beside .gemini, and not inside it.";
        loader.add_unread(&workspace.join("GEMINI.md"), LayerKind::Support, reason);
    }
}

/// Lists the settings at the top of the repository, which do not count further down.
pub fn add_settings_above(loader: &mut Loader) {
    if let Some(top) = repository_above(loader.env) {
        let reason = "Workspace settings come from the current folder only.";
        let path = top.join(".gemini/settings.json");
        loader.add_unread(&path, LayerKind::Settings, reason);
    }
}

pub fn usage(loader: &Loader, launch: &Launch, found: &Found, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    let report = loader.report();
    let is_it = |file: &Path| env.same_file(file, path);
    let mut listed = found.skills.iter().chain(&found.agents);
    if listed.any(|entry| is_it(&entry.file)) {
        let reason = "Gemini lists it when it starts, and the model gets the body when it is used.";
        return Some(FileUse::new(Reading::Read, reason));
    }
    let mut items = report.items.iter();
    if let Some(item) = items.find(|item| item.file.as_deref().is_some_and(is_it)) {
        let is_on_demand = item.state == State::OnDemand;
        return is_on_demand.then(|| FileUse::new(Reading::OnDemand, &item.reason));
    }
    if loader.layer_of_file(path).is_some() || !env.is_file(path) {
        return None;
    }

    if found.programs.iter().any(|program| is_it(program)) {
        let reason = "A hook or a server starts it.";
        return Some(FileUse::new(Reading::OnDemand, reason));
    }
    let real = env.real(path);
    for skill in &found.skills {
        if real.starts_with(env.real(paths::folder_of(&skill.file))) {
            return Some(FileUse::part_of_skill(&skill.name));
        }
    }
    as_instructions(loader, launch, path)
        .or_else(|| as_later_import(loader, path))
        .or_else(|| as_not_modelled(loader, path))
        .or_else(|| as_misplaced(loader, path))
}

/// For a file with the name of an instruction file that is no item.
fn as_instructions(loader: &Loader, launch: &Launch, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    let settings = &loader.report().effective;
    let names = instructions::file_names(settings);
    if !names.iter().any(|name| path.ends_with(name.bare())) {
        if matches!(paths::name_of(path).as_str(), "AGENTS.md" | "CLAUDE.md") {
            let reason = "Gemini reads a file of this name only if context.fileName lists it.";
            return Some(FileUse::new(Reading::NotRead, reason));
        }
        return None;
    }
    let included = settings.strings_at("context.includeDirectories");
    let mut workspace: Vec<PathBuf> = included.map(|it| env.expand(it, &env.cwd)).collect();
    workspace.push(env.cwd.clone());
    if !workspace.iter().any(|folder| path.starts_with(folder)) {
        let reason = "Gemini loads such a file from the current folder up to the project's top, \
                      and on demand from below the current folder.";
        return Some(FileUse::new(Reading::NotRead, reason));
    }
    if let Some(distrust) = &launch.distrust {
        return Some(FileUse::new(Reading::NotRead, &distrust.reason));
    }
    let reason = instructions::on_demand_reason(loader.report(), paths::folder_of(path));
    Some(FileUse::new(Reading::OnDemand, reason))
}

/// Follows the imports of the instruction files that load on demand.
fn as_later_import(loader: &Loader, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    let report = loader.report();
    let mut waiting: Vec<PathBuf> = Vec::new();
    for item in &report.items {
        if item.state == State::OnDemand && item.capability == Capability::ContextFiles {
            waiting.extend(item.file.clone());
        }
    }
    let mut seen = HashSet::new();
    while let Some(importer) = waiting.pop() {
        if seen.len() >= MAX_IMPORTERS || !seen.insert(importer.clone()) {
            continue;
        }
        let Ok(source) = env.unrecorded().read(&importer) else {
            continue;
        };
        let imported = instructions::imports_named_in(&source);
        if imported.iter().any(|file| env.same_file(file, path)) {
            let importer = report.short(&importer);
            let reason = format!("{importer} imports it, and loads on demand.");
            return Some(FileUse::new(Reading::OnDemand, reason));
        }
        waiting.extend(imported);
    }
    None
}

fn as_not_modelled(loader: &Loader, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    let not_modelled = |purpose: &str| {
        let reason = format!("Gemini uses it for {purpose}, which whyconf does not model.");
        Some(FileUse::new(Reading::NotModelled, reason))
    };
    for (name, purpose) in USER_STATE {
        if path.starts_with(user_folder(env).join(name)) {
            return not_modelled(purpose);
        }
    }
    let name = paths::name_of(path);
    let settings = &loader.report().effective;
    let mut ignore_files = settings.strings_at("context.fileFiltering.customIgnoreFilePaths");
    let is_ignore_file = path == env.cwd.join(".geminiignore")
        || name == ".gitignore" && path.starts_with(repository_above(env).unwrap_or(&env.cwd))
        || ignore_files.any(|file| env.expand(file, &env.cwd) == path);
    if is_ignore_file {
        return not_modelled("hiding files from its tools");
    }
    let folder = paths::folder_of(path);
    let is_own_folder = folder == env.cwd.join(".gemini") || folder == user_folder(env);
    if is_own_folder && name.starts_with("sandbox") {
        return not_modelled("its sandbox");
    }
    if settings
        .str_at("ui.theme")
        .is_some_and(|it| env.expand(it, &env.cwd) == path)
    {
        return not_modelled("its colours");
    }
    if path.starts_with(extensions::folder(env)) {
        let reason = "It lies in an extension, whose programs and settings may use it. whyconf \
                      models only the parts that `whyconf items` lists.";
        return Some(FileUse::new(Reading::NotModelled, reason));
    }
    None
}

/// For a file in the `.gemini` of a folder above the current one.
fn as_misplaced(loader: &Loader, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    for folder in env.cwd.ancestors().skip(1) {
        if !env.is_at_or_above_home(folder) && path.starts_with(folder.join(".gemini")) {
            let reason = only_where_started(loader.report(), folder);
            return Some(FileUse::new(Reading::NotRead, reason));
        }
    }
    None
}
