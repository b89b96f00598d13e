//! Extension modules: the files of code that the program imports at its start.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::is_code;
use super::files::stem;
use super::locations::Location;
use super::npm::manifest_in;
use super::switches::listed;
use super::{Candidate, Discovery, common};
use crate::cascade::first_wins;
use crate::discover::Walk;
use crate::environment::paths::{folder_of, name_of, normalize};
use crate::model::{Capability, Fix, KeyPath, Level};

/// In order of preference.
const INDEX_FILES: [&str; 2] = ["index.ts", "index.js"];

/// One entry of a setting that lists paths.
pub(super) struct ListedPath {
    pub path: PathBuf,
    pub written: String,
    /// That of the layer that lists it.
    pub level: Level,
}

/// An index file is named after its folder.
fn module_at(location: &Location, path: &Path) -> Candidate {
    let file_name = name_of(path);
    let name = if INDEX_FILES.contains(&file_name.as_str()) {
        name_of(folder_of(path))
    } else {
        stem(&file_name).to_owned()
    };
    location.candidate(Capability::ExtensionModules, &name, path)
}

impl Discovery<'_, '_> {
    /// The paths that a setting lists, each once. A relative one counts from the working folder.
    pub(super) fn paths_in_setting(&mut self, key: &str) -> Vec<ListedPath> {
        let env = self.loader.env;
        let mut seen = HashSet::new();
        let mut paths = Vec::new();
        for entry in Arc::clone(&self.settings).items_at(key) {
            let Some(written) = entry.as_str() else {
                continue;
            };
            let path = env.expand(written, &env.cwd);
            if !seen.insert(path.clone()) {
                continue;
            }
            self.loader.named_by_value(&path, entry);
            paths.push(ListedPath {
                path,
                written: written.to_owned(),
                level: self.loader.level_of(entry),
            });
        }
        paths
    }

    fn add_module(&mut self, location: &Location, path: &Path) {
        self.found.push(module_at(location, path));
    }

    fn index_of(&self, folder: &Path) -> Option<PathBuf> {
        INDEX_FILES
            .iter()
            .map(|name| folder.join(name))
            .find(|index| self.loader.env.is_file(index))
    }

    /// The modules that the `package.json` in `folder` declares, as they are written.
    fn declared_modules(&mut self, folder: &Path, members: &[&str]) -> Vec<String> {
        let Some(package) = self.parse_file(&folder.join("package.json")) else {
            return Vec::new();
        };
        let Some(manifest) = manifest_in(&package.root, members) else {
            return Vec::new();
        };
        listed(manifest, "extensions").map(str::to_owned).collect()
    }

    /// The files of code in a folder, then what its subfolders declare, then their index files.
    pub(super) fn modules(&mut self, location: &Location, folder: &Path) {
        let env = self.loader.env;
        let walk = Walk {
            max_depth: 1,
            follows_links: self.rules.modules_follow_links,
            ..self.rules.scan
        };
        let files = walk.files(self.loader, folder);
        let (direct, nested): (Vec<_>, Vec<_>) =
            files.iter().partition(|path| folder_of(path) == folder);
        for path in direct.into_iter().filter(|path| is_code(path)) {
            self.add_module(location, path);
        }

        let mut settled = HashSet::new();
        for manifest in nested.iter().filter(|path| path.ends_with("package.json")) {
            let package = folder_of(manifest);
            for entry in self.declared_modules(package, self.rules.plugins.manifest_members) {
                settled.insert(package);
                let path = normalize(&package.join(entry));
                self.loader.named_by(&path, manifest);
                if env.is_file(&path) {
                    self.add_module(location, &path);
                } else if let Some(index) = self.index_of(&path) {
                    self.add_module(location, &index);
                }
            }
        }

        let mut indexes = Vec::new();
        for name in INDEX_FILES {
            for path in &nested {
                if path.ends_with(name) && settled.insert(folder_of(path)) {
                    indexes.push(path);
                }
            }
        }
        indexes.sort();
        for index in indexes {
            self.add_module(location, index);
        }
    }

    /// The files of all the lists come before the folders of any.
    pub(super) fn listed_modules(&mut self, locations: &[Location], file_name: &str) {
        let env = self.loader.env;
        let mut named = Vec::new();
        for location in locations {
            let list = location.folder.join(file_name);
            let Some(file) = self.parse_file(&list) else {
                continue;
            };
            let mut seen = HashSet::new();
            for entry in listed(&file.root, "extensions") {
                let path = env.expand(entry, &env.cwd);
                self.loader.named_by(&path, &list);
                if seen.insert(path.clone()) {
                    named.push((location, path));
                }
            }
        }
        named.sort_by_cached_key(|(_, path)| !env.is_file(path));
        for (location, path) in named {
            self.read_from(location, Capability::ExtensionModules, |discovery| {
                if env.is_file(&path) {
                    discovery.add_module(location, &path);
                } else {
                    discovery.modules(location, &path);
                }
            });
        }
    }

    /// Adds the modules that do not come through a provider.
    pub(super) fn finish_modules(&mut self) {
        for module in self.active(Capability::ExtensionModules) {
            if !module.provider.is_native() {
                let reason = "Only the native provider's modules are loaded.";
                module.item.disable(reason);
            }
        }
        let start = self.found.len();
        self.add_npm_plugins_modules();
        if self.rules.plugins.marketplace_gives_modules {
            self.add_marketplace_modules();
        }
        for listed in self.paths_in_setting("extensions") {
            self.add_modules_of_setting(&listed);
        }
        self.disable_by_id(start);
        first_wins(
            self.active(Capability::ExtensionModules),
            |module| module.item.file.clone(),
            |_, _| "This file is loaded already.".into(),
        );
    }

    fn add_npm_plugins_modules(&mut self) {
        for plugin in &self.npm_plugins {
            let location = Location::new(&common::NPM_PLUGIN, plugin.folder.clone(), plugin.level);
            for path in &plugin.modules {
                let index = self.index_of(path);
                let module = module_at(&location, index.as_ref().unwrap_or(path));
                self.found.push(module);
            }
        }
    }

    fn add_marketplace_modules(&mut self) {
        let rules = &self.rules.plugins;
        let mut locations = Vec::new();
        for plugin in &self.plugins {
            if plugin.is_from_marketplace() {
                let folder = plugin.folder.clone();
                locations.push(Location::new(rules.provider, folder, plugin.level));
            }
        }
        for location in locations {
            for entry in self.declared_modules(&location.folder, rules.manifest_members) {
                let path = normalize(&location.folder.join(&entry));
                let stays_inside = !entry.starts_with('/') && !entry.contains("..");
                if stays_inside && self.loader.env.exists(&path) {
                    self.add_module(&location, &path);
                }
            }
        }
    }

    fn add_modules_of_setting(&mut self, listed: &ListedPath) {
        let env = self.loader.env;
        let path = &listed.path;
        let location = Location::new(&common::SETTING, path.clone(), Level::User);
        if !env.is_dir(path) {
            let mut module = module_at(&location, path);
            // A file that is named outright is loaded whatever `disabledExtensions` says.
            module.obeys_id = false;
            let removal = Fix::remove(KeyPath::dotted("extensions"), listed.written.as_str());
            module.item.offer_switch_off(removal);
            if !env.exists(path) {
                module.item.invalidate("The file does not exist.");
            }
            return self.found.push(module);
        }
        let mut modules = self.entry_points(path);
        if modules.is_empty() {
            for entry in env.list(path) {
                if env.is_dir(&entry.path) {
                    modules.extend(self.entry_points(&entry.path));
                } else if is_code(&entry.path) {
                    modules.push(entry.path);
                }
            }
        }
        for module in modules {
            self.add_module(&location, &module);
        }
    }

    /// What a folder's `package.json` declares, or else its index file.
    fn entry_points(&mut self, folder: &Path) -> Vec<PathBuf> {
        let members = self.rules.plugins.listed_manifest_members;
        let mut paths = Vec::new();
        for entry in self.declared_modules(folder, members) {
            let path = normalize(&folder.join(entry));
            if self.loader.env.exists(&path) {
                paths.push(path);
            }
        }
        if paths.is_empty() {
            paths.extend(self.index_of(folder));
        }
        paths
    }
}
