//! Plugins: folders from elsewhere that bring skills, commands, servers and more.
//!
//! A marketplace plugin is listed in a registry. A package is a folder in the setting `extensions`,
//! or an npm plugin.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::locations::Location;
use super::{Discovery, Place, Provider};
use crate::environment::paths::normalize;
use crate::model::{Capability, Level, Node};
use crate::targets::pi::launch::Xdg;

const REGISTRY: &str = "installed_plugins.json";
const STANDARD_SCHEMAS: &str = "https://agent-plugins.org/schemas/";
const KNOWN_STANDARD: &str = "1.0.0/plugin.schema.json";

pub struct PluginRules {
    /// The provider that reads marketplace plugins.
    pub provider: &'static Provider,
    pub other_registry: OtherRegistry,
    /// The members of a `package.json` that are meant for the program. The first there counts.
    pub manifest_members: &'static [&'static str],
    /// The same, for a folder in the setting `extensions`.
    pub listed_manifest_members: &'static [&'static str],
    /// Packages bring items too, and not only code. A project may have npm plugins of its own, and
    /// any plugin may follow the Agent Plugins standard.
    pub has_packages: bool,
    /// Whether the extension modules of a marketplace plugin are loaded straight from its folder.
    pub marketplace_gives_modules: bool,
    /// Whether `XDG_DATA_HOME` moves the user's folder of plugins.
    pub follows_xdg: bool,
}

/// Another agent's registry, whose plugins come before those of the user's own.
pub enum OtherRegistry {
    None,
    /// Every entry counts.
    Whole(&'static Provider),
    /// An entry counts only where that agent's settings and the entry's project allow it.
    AsEnabled(&'static Provider),
}

pub(super) struct Plugin {
    /// `NAME@MARKETPLACE`. A package has none.
    id: Option<String>,
    pub folder: PathBuf,
    pub level: Level,
    is_another_agents: bool,
    switched_off: Option<String>,
    standard: Standard,
}

/// What a `plugin.json` at the plugin's root says.
enum Standard {
    NotClaimed,
    Followed {
        name: String,
    },
    /// It claims the standard and breaks it, so nothing of the plugin is read.
    Broken,
}

impl Plugin {
    fn new(id: Option<&str>, folder: PathBuf, level: Level) -> Self {
        Self {
            id: id.map(str::to_owned),
            folder,
            level,
            is_another_agents: false,
            switched_off: None,
            standard: Standard::NotClaimed,
        }
    }

    pub fn is_from_marketplace(&self) -> bool {
        self.id.is_some()
    }

    pub fn is_read(&self, place: Place, capability: Capability) -> bool {
        let is_covered_by_standard = matches!(capability, Capability::Skills | Capability::Mcps);
        match (&self.standard, place) {
            (Standard::Broken, _) | (Standard::NotClaimed, Place::StandardPlugins) => false,
            (Standard::Followed { .. }, Place::StandardPlugins) => true,
            (Standard::Followed { .. }, _) if is_covered_by_standard => false,
            (_, Place::MarketplacePlugins) => self.id.is_some(),
            (_, _) => self.id.is_none(),
        }
    }

    pub fn location(&self, provider: &'static Provider, place: Place) -> Location {
        let name = match (&self.standard, place) {
            (Standard::Followed { name }, Place::StandardPlugins) => Some(name.as_str()),
            _ => self
                .id
                .as_deref()
                .and_then(|id| Some(id.rsplit_once('@')?.0)),
        };
        Location {
            is_plugin: true,
            plugin: name.map(str::to_owned),
            is_another_agents: self.is_another_agents && !provider.opt_in.is_empty(),
            switched_off: self.switched_off.clone(),
            ..Location::new(provider, self.folder.clone(), self.level)
        }
    }
}

/// What a registry holds.
#[derive(Default)]
struct Registry {
    entries: Vec<RegistryEntry>,
    /// The ids with any entry at all, even one that is skipped.
    ids: HashSet<String>,
}

struct RegistryEntry {
    plugin: Plugin,
    /// The project that it was installed for.
    project: Option<PathBuf>,
}

impl Discovery<'_, '_> {
    pub(super) fn user_plugins_folder(&self) -> PathBuf {
        if self.rules.plugins.follows_xdg {
            self.launch.in_root_folder(Xdg::Data, "plugins")
        } else {
            self.launch.folders.root.join("plugins")
        }
    }

    /// The nearest folder with one of the program's, or else with a repository, short of home.
    pub(super) fn plugins_project(&self) -> Option<PathBuf> {
        let env = self.loader.env;
        let upwards = || env.cwd.ancestors().take_while(|step| !env.is_home(step));
        let with_own =
            upwards().find(|step| env.is_dir(&step.join(&self.launch.folders.root_name)));
        let project = with_own.or_else(|| upwards().find(|step| env.exists(&step.join(".git"))));
        project.map(Path::to_owned)
    }

    pub(super) fn project_plugins_folder(&self) -> Option<PathBuf> {
        let own_folder = self.plugins_project()?.join(&self.launch.folders.root_name);
        Some(own_folder.join("plugins"))
    }

    pub(super) fn find_plugins(&mut self) {
        let mut plugins = self.marketplace_plugins();
        if self.rules.plugins.has_packages {
            plugins.extend(self.packages());
            for plugin in &mut plugins {
                plugin.standard = self.standard_of(&plugin.folder);
            }
        }
        self.plugins = plugins;
    }

    /// The project's, another agent's, and the user's own. Of equal ids, only one registry's count.
    fn marketplace_plugins(&mut self) -> Vec<Plugin> {
        let mut plugins = Vec::new();
        if let Some(folder) = self.project_plugins_folder() {
            for RegistryEntry { mut plugin, .. } in self.registry(&folder).entries {
                plugin.level = Level::Project;
                plugins.push(plugin);
            }
        }
        let in_project: HashSet<_> = plugins.iter().map(|plugin| plugin.id.clone()).collect();

        let own = self.registry(&self.user_plugins_folder());
        let mut users = self.other_agents_plugins();
        users.retain(|plugin| plugin.id.as_ref().is_none_or(|id| !own.ids.contains(id)));
        users.extend(own.entries.into_iter().map(|entry| entry.plugin));
        users.retain(|plugin| !in_project.contains(&plugin.id));
        plugins.extend(users);
        plugins
    }

    fn other_agents_plugins(&mut self) -> Vec<Plugin> {
        let (provider, obeys_settings) = match self.rules.plugins.other_registry {
            OtherRegistry::None => return Vec::new(),
            OtherRegistry::Whole(provider) => (provider, false),
            OtherRegistry::AsEnabled(provider) => (provider, true),
        };
        let folder = provider.user_folder(self.launch).join("plugins");
        let entries = self.registry(&folder).entries;
        if !obeys_settings || entries.is_empty() {
            return entries.into_iter().map(|entry| entry.plugin).collect();
        }

        let env = self.loader.env;
        let here = self.plugins_project().unwrap_or_else(|| env.cwd.clone());
        let enabled = self.enabled_plugins(provider, &here);
        let mut plugins = Vec::new();
        for RegistryEntry {
            mut plugin,
            project,
        } in entries
        {
            let setting = plugin.id.as_ref().and_then(|id| enabled.get(id)).copied();
            let is_for_here = project.is_some_and(|project| env.real(&project) == here);
            if plugin.level == Level::Project && !is_for_here && setting != Some(true) {
                continue;
            }
            if setting == Some(false) {
                let reason = "Its plugin is switched off in Claude's enabledPlugins.";
                plugin.switched_off = Some(reason.to_owned());
            }
            plugin.is_another_agents = plugin.level == Level::User;
            plugins.push(plugin);
        }
        plugins
    }

    /// The merge of `enabledPlugins` from the other agent's user, project and local settings.
    fn enabled_plugins(&mut self, provider: &Provider, project: &Path) -> HashMap<String, bool> {
        let mut files = vec![provider.user_folder(self.launch).join("settings.json")];
        for folder in [project, &self.loader.env.cwd] {
            files.push(folder.join(provider.project).join("settings.json"));
            files.push(folder.join(provider.project).join("settings.local.json"));
        }
        let mut enabled = HashMap::new();
        for path in files {
            let Some(file) = self.parse_file(&path) else {
                continue;
            };
            for (id, value) in file.root.members_at("enabledPlugins") {
                if let Some(is_on) = value.as_bool() {
                    enabled.insert(id.to_owned(), is_on);
                }
            }
        }
        enabled
    }

    fn registry(&mut self, folder: &Path) -> Registry {
        let mut registry = Registry::default();
        let path = folder.join(REGISTRY);
        let Some(file) = self.parse_file(&path) else {
            return registry;
        };
        if file.root.get("version").and_then(Node::as_f64).is_none() {
            return registry;
        }
        let cwd = &self.loader.env.cwd;
        for (id, entries) in file.root.members_at("plugins") {
            if !id.contains('@') {
                continue;
            }
            for entry in entries.items() {
                registry.ids.insert(id.to_owned());
                let written = entry.str_at("installPath").unwrap_or_default();
                if written.is_empty() || entry.bool_at("enabled") == Some(false) {
                    continue;
                }
                let level = match entry.str_at("scope") {
                    Some("project" | "local") => Level::Project,
                    _ => Level::User,
                };
                let folder = cwd.join(written);
                self.loader.named_by(&folder, &path);
                registry.entries.push(RegistryEntry {
                    plugin: Plugin::new(Some(id), folder, level),
                    project: entry.str_at("projectPath").map(|path| cwd.join(path)),
                });
            }
        }
        registry
    }

    fn packages(&mut self) -> Vec<Plugin> {
        let mut packages = Vec::new();
        for listed in self.paths_in_setting("extensions") {
            if self.loader.env.is_dir(&listed.path) {
                packages.push(Plugin::new(None, listed.path, listed.level));
            }
        }
        for plugin in &self.npm_plugins {
            packages.push(Plugin::new(None, plugin.folder.clone(), plugin.level));
        }
        packages
    }

    fn standard_of(&mut self, folder: &Path) -> Standard {
        let Some(manifest) = self.parse_file(&folder.join("plugin.json")) else {
            return Standard::NotClaimed;
        };
        let schema = manifest.root.str_at("$schema").unwrap_or_default();
        let Some(version) = schema.strip_prefix(STANDARD_SCHEMAS) else {
            return Standard::NotClaimed;
        };
        let name = manifest.root.str_at("name").unwrap_or_default();
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .bytes()
                    .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        };
        if version == KNOWN_STANDARD && name.len() <= 64 && name.split(['-', '.']).all(is_word) {
            let name = name.to_owned();
            Standard::Followed { name }
        } else {
            Standard::Broken
        }
    }

    /// The paths that a plugin's manifest names under the first of `keys` that it has.
    pub(super) fn declared_paths(
        &mut self,
        location: &Location,
        usual: &Path,
        keys: &[&str],
        keeps_usual: bool,
    ) -> Vec<PathBuf> {
        let root = normalize(&location.folder);
        let manifest = self.parse_file(&root.join(".claude-plugin/plugin.json"));
        let manifest = manifest.as_ref().map(|file| &file.root);
        let declared = manifest.and_then(|manifest| keys.iter().find_map(|key| manifest.get(key)));
        let written: Vec<&str> = declared.map_or(Vec::new(), |paths| paths.strings().collect());

        let mut paths = indexmap::IndexSet::new();
        if keeps_usual || written.is_empty() {
            paths.insert(usual.to_owned());
        }
        for entry in written {
            let path = normalize(&root.join(entry.trim()));
            if path.starts_with(&root) {
                paths.insert(path);
            }
        }
        paths.into_iter().collect()
    }
}
