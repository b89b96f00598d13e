//! What Claude Code makes of a file that is more than a plain layer or an active item: one that it
//! loads on demand, runs, or reads in a way that whyconf does not model.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::agents;
use super::instructions::memory_file::{MAX_HOPS, MemoryFile};
use super::instructions::{auto_memory, on_demand};
use super::places::{config_folder, system_folder};
use super::settings::Launch;
use super::skills::Offer;
use super::{Found, servers};
use crate::cascade::Loader;
use crate::discover::SKILL_FILE;
use crate::environment::{Environment, paths};
use crate::model::{Capability, FileUse, Item, Reading, State};

/// Entries of a `.claude` folder, the user's or a project's, that Claude Code uses.
const UNMODELLED: &[&str] = &[
    "agent-memory",
    "agent-memory-local",
    "launch.json",
    "loop.md",
    "routines",
    "scheduled_tasks.json",
    "themes",
    "workflows",
];
/// The same, for the user's folder alone.
const UNMODELLED_OF_USER: &[&str] = &[
    ".credentials.json",
    "backups",
    "cache",
    "debug",
    "file-history",
    "history.jsonl",
    "ide",
    "keybindings.json",
    "plans",
    "plugins",
    "policy-limits.json",
    "projects",
    "remote-settings.json",
    "session-env",
    "sessions",
    "shell-snapshots",
    "skills/synced",
    "stats-cache.json",
    "statsig",
    "tasks",
    "teams",
    "todos",
];
/// Files anywhere in a project that steer its searches and its worktrees.
const UNMODELLED_IN_PROJECT: [&str; 4] = [".gitignore", ".ignore", ".rgignore", ".worktreeinclude"];

pub(super) fn of(loader: &Loader, launch: &Launch, found: &Found, path: &Path) -> Option<FileUse> {
    let subject = Subject {
        loader,
        env: loader.env,
        launch,
        found,
        path,
        real: loader.env.real(path),
    };
    if let Some(usage) = subject.as_definition() {
        return Some(usage);
    }
    let all_items = loader.report().items.iter();
    let items: Vec<&Item> = all_items
        .filter(|it| subject.is(it.file.as_deref()))
        .collect();
    if items.iter().any(|item| item.is_active()) || loader.layer_of_file(path).is_some() {
        return None;
    }
    if let Some(usage) = as_inactive_items(&items) {
        return Some(usage);
    }
    if !loader.env.exists(path) {
        return None;
    }
    // A file that is listed as inactive may still be brought in by another.
    let brought_in = subject.as_program().or_else(|| subject.as_late_import());
    if brought_in.is_some() || !items.is_empty() {
        return brought_in;
    }
    subject
        .as_below_current_folder()
        .or_else(|| subject.as_beside_a_skill())
        .or_else(|| subject.as_in_a_plugin())
        .or_else(|| subject.as_named_by_a_text())
        .or_else(|| subject.as_beside_a_program())
        .or_else(|| subject.as_memory())
        .or_else(|| subject.as_unmodelled())
}

fn as_inactive_items(items: &[&Item]) -> Option<FileUse> {
    if let Some(item) = items.iter().find(|item| item.state == State::OnDemand) {
        return Some(FileUse::new(Reading::OnDemand, &item.reason));
    }
    if items
        .iter()
        .any(|it| it.capability == Capability::Mcps && it.provider == servers::PROJECT)
    {
        let reason =
            "Claude Code reads it. None of its servers starts in a terminal as things are.";
        return Some(FileUse::new(Reading::Read, reason));
    }
    if items
        .iter()
        .any(|item| item.capability == Capability::Plugins && item.line.is_none())
    {
        return Some(FileUse::new(
            Reading::Read,
            "Claude Code reads it to find plugins.",
        ));
    }
    None
}

fn on_demand(reason: impl Into<String>) -> Option<FileUse> {
    Some(FileUse::new(Reading::OnDemand, reason))
}

fn not_modelled(reason: impl Into<String>) -> Option<FileUse> {
    Some(FileUse::new(Reading::NotModelled, reason))
}

/// The file that is asked about. Each `as_` method tries one part that it may play, and gives `None`
/// if it does not play that.
struct Subject<'a> {
    loader: &'a Loader<'a>,
    env: &'a Environment,
    launch: &'a Launch,
    found: &'a Found,
    path: &'a Path,
    /// `path` with its links resolved.
    real: PathBuf,
}

impl Subject<'_> {
    fn is(&self, file: Option<&Path>) -> bool {
        file.is_some_and(|file| self.env.same_file(file, self.path))
    }

    fn lies_in(&self, folder: &Path) -> bool {
        self.path.starts_with(folder) || self.real.starts_with(self.env.real(folder))
    }

    /// A skill's or an agent's file. The prompt holds only one line about it, so the answer says
    /// when the rest is used.
    fn as_definition(&self) -> Option<FileUse> {
        let mut skills = self.found.skills.iter().filter(|it| !it.is_on_demand);
        if let Some(skill) = skills.find(|it| self.is(it.document.source.path.as_deref())) {
            let reason = match skill.offer {
                Offer::Hidden => "Its text loads when it is invoked.",
                _ => "It is listed in the prompt, and its text loads when it is invoked.",
            };
            return Some(FileUse::new(Reading::Read, reason));
        }
        let mut agents = self.found.agents.iter();
        let agent = agents.find(|it| self.is(it.item.file.as_deref()))?;
        let in_charge = agents::in_charge(self.loader.report(), &self.found.agents);
        if in_charge.is_some_and(|it| it.item.name == agent.item.name) {
            return None;
        }
        let reason = "It is listed in the prompt, and its text is the prompt of that agent.";
        Some(FileUse::new(Reading::Read, reason))
    }

    fn as_program(&self) -> Option<FileUse> {
        let program = self
            .found
            .programs
            .iter()
            .find(|it| self.is(Some(&it.file)))?;
        on_demand(format!("Claude Code runs it for {}.", program.started_by))
    }

    fn as_beside_a_program(&self) -> Option<FileUse> {
        // A program in a folder that holds all kinds of files says nothing about its neighbours.
        let is_of_its_own = |folder: &Path| {
            let is_a_top_folder = self.env.cwd.starts_with(folder)
                || self.env.is_at_or_above_home(folder)
                || folder.ends_with(".claude");
            !is_a_top_folder && self.lies_in(folder)
        };
        let mut programs = self.found.programs.iter();
        let program = programs.find(|it| is_of_its_own(paths::folder_of(&it.file)))?;
        let file = self.loader.report().short(&program.file);
        let started_by = &program.started_by;
        not_modelled(format!(
            "It lies beside {file}, which is run for {started_by} and may use it."
        ))
    }

    /// The folders between the current one, which is left out, and the file.
    fn folders_below_current(&self) -> impl Iterator<Item = &Path> {
        let above = self.path.ancestors().skip(1);
        above.take_while(|folder| folder.starts_with(&self.env.cwd) && *folder != self.env.cwd)
    }

    fn as_below_current_folder(&self) -> Option<FileUse> {
        let instructions = &self.found.instructions;
        let brings_it = |folder: &&Path| {
            !folder.ends_with(".claude")
                && on_demand::is_in_place(self.env, instructions, folder, self.path)
        };
        let folder = self.folders_below_current().find(brings_it)?;
        if !self.path.starts_with(folder.join(".claude/skills"))
            && let Some(reason) = instructions.filters.why_kept_out(self.loader, self.path)
        {
            return Some(FileUse::new(Reading::NotRead, reason));
        }
        on_demand(on_demand::reason(self.loader, folder))
    }

    /// Follows the imports of the files that load on demand.
    fn as_late_import(&self) -> Option<FileUse> {
        let mut importers = Vec::new();
        for item in &self.loader.report().items {
            if item.state == State::OnDemand && item.capability != Capability::Skills {
                importers.extend(item.file.clone());
            }
        }
        for folder in self.folders_below_current() {
            let names = on_demand::file_names(self.env, &self.found.instructions, folder);
            importers.extend(names.iter().map(|name| folder.join(name)));
        }
        let filters = &self.found.instructions.filters;
        let is_kept_out = |path: &Path| filters.why_kept_out(self.loader, path).is_some();
        if is_kept_out(self.path) {
            return None;
        }
        let mut seen = HashSet::new();
        for _ in 0..MAX_HOPS {
            let mut next = Vec::new();
            for importer in importers {
                if !seen.insert(self.env.real(&importer)) || is_kept_out(&importer) {
                    continue;
                }
                let imports = self.imports_of(&importer);
                if imports.iter().any(|file| self.is(Some(file))) {
                    let importer = self.loader.report().short(&importer);
                    return on_demand(format!("{importer} imports it, and loads on demand."));
                }
                next.extend(imports);
            }
            importers = next;
        }
        None
    }

    /// Only files within the current folder are read, so that a project cannot have others looked
    /// into.
    fn imports_of(&self, file: &Path) -> Vec<PathBuf> {
        let real = self.env.real(file);
        if !real.starts_with(&self.env.cwd) {
            return Vec::new();
        }
        let Ok(source) = self.env.unrecorded().read(file) else {
            return Vec::new();
        };
        let imports = MemoryFile::parse(source.text()).imports.into_iter();
        imports
            .filter(|it| it.has_usable_start())
            .map(|it| self.env.expand(&it.path, paths::folder_of(&real)))
            .collect()
    }

    fn as_beside_a_skill(&self) -> Option<FileUse> {
        for skill in &self.found.skills {
            if let Some(file) = &skill.document.source.path
                && file.ends_with(SKILL_FILE)
                && let folder = paths::folder_of(file)
                && folder != self.path
                && self.lies_in(folder)
            {
                return Some(FileUse::part_of_skill(&skill.name));
            }
        }
        None
    }

    fn as_in_a_plugin(&self) -> Option<FileUse> {
        let plugins = &self.found.plugins;
        if let Some(plugin) = plugins.loaded.iter().find(|it| self.lies_in(&it.root)) {
            let id = &plugin.id;
            if self.path.ends_with(super::plugins::MANIFEST) {
                return Some(FileUse::new(
                    Reading::Read,
                    format!("It is the manifest of {id}."),
                ));
            }
            // A project may be its own plugin, and then most of its files are no part of that.
            if !self.env.cwd.starts_with(&plugin.root) {
                return not_modelled(format!(
                    "It belongs to the plugin {id}, whose parts may use it."
                ));
            }
        }
        let is_its_folder = |root: &Path| self.lies_in(root) && !self.env.cwd.starts_with(root);
        let plugin = plugins.inactive.iter().find(|it| is_its_folder(&it.root))?;
        let reason = format!("It belongs to the plugin {}. {}", plugin.id, plugin.reason);
        Some(FileUse::new(Reading::NotRead, reason))
    }

    /// For a script in a line that is too intricate to follow, or a file that a command attaches.
    fn as_named_by_a_text(&self) -> Option<FileUse> {
        if !self.env.is_file(self.path) {
            return None;
        }
        let report = self.loader.report();
        let name = paths::name_of(self.path);
        for item in report.items.iter().filter(|item| item.is_active()) {
            let is_started = matches!(item.capability, Capability::Hooks | Capability::Mcps);
            if is_started
                && let Some(entry) = &item.definition
                && names(&entry.to_string(), &name)
            {
                let kind = item.capability.id();
                return not_modelled(format!("{kind}:{} names a file like it.", item.name));
            }
        }
        let mention = format!("@{}", report.short(self.path));
        let mut skills = self.found.skills.iter();
        let skill = skills.find(|it| names(it.document.source.text(), &mention))?;
        on_demand(format!("/{} attaches it when it is invoked.", skill.name))
    }

    fn as_memory(&self) -> Option<FileUse> {
        self.found.instructions.memory.as_ref()?;
        let folder = auto_memory::folder(self.loader, self.launch);
        if self.path.ends_with("MEMORY.md") || !self.lies_in(&folder) {
            return None;
        }
        on_demand(
            "It is one of Claude Code's notes, which the model recalls when they seem useful.",
        )
    }

    fn as_unmodelled(&self) -> Option<FileUse> {
        let env = self.env;
        let user = config_folder(env);
        let mut places: Vec<PathBuf> = UNMODELLED_OF_USER.iter().map(|it| user.join(it)).collect();
        let mut folders = vec![user, system_folder(env).join(".claude")];
        let own_folders = self.launch.project.own_folders(env);
        folders.extend(own_folders.iter().map(|folder| folder.join(".claude")));
        for folder in folders {
            places.extend(UNMODELLED.iter().map(|name| folder.join(name)));
        }
        let report = self.loader.report();
        let is_parsed = report
            .files
            .iter()
            .any(|file| self.is(file.path.as_deref()));
        let has_known_name = UNMODELLED_IN_PROJECT
            .iter()
            .any(|name| self.path.ends_with(name));
        let is_in_project = own_folders
            .iter()
            .any(|folder| self.path.starts_with(folder));
        let is_in_place =
            (has_known_name && is_in_project) || places.iter().any(|it| self.lies_in(it));
        if is_parsed || !is_in_place {
            return None;
        }
        not_modelled("Claude Code uses this place for something other than settings and items.")
    }
}

/// Whether `text` has `name` as a whole word, or as the end of a path.
fn names(text: &str, name: &str) -> bool {
    let is_name_letter = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(is_name_letter)
            && !text[start + name.len()..].starts_with(is_name_letter)
    })
}
