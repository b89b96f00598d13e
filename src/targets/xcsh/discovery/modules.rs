//! Extension modules: the files of code that xcsh imports at start.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Discovery;
use super::plugins::manifest_member;
use super::scan::{Spot, stem};
use crate::cascade::first_wins;
use crate::environment::paths::{folder_of, name_of, normalize};
use crate::model::{Capability, Level, Node};

pub fn is_code(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "ts" || extension == "js")
}

fn module_name(path: &Path) -> String {
    match name_of(path).as_str() {
        "index.ts" | "index.js" => name_of(folder_of(path)),
        name => stem(name).to_owned(),
    }
}

impl Discovery<'_, '_> {
    fn add_modules(&mut self, spot: &Spot, paths: impl IntoIterator<Item = PathBuf>) {
        self.found.extend(
            paths.into_iter().map(|path| {
                spot.candidate(Capability::ExtensionModules, &module_name(&path), &path)
            }),
        );
    }

    fn index_of(&self, folder: &Path) -> Option<PathBuf> {
        ["index.ts", "index.js"]
            .iter()
            .map(|name| folder.join(name))
            .find(|index| self.loader.env.is_file(index))
    }

    /// The paths that the `package.json` in `folder` declares, as written.
    fn declared(&mut self, folder: &Path, members: &[&str]) -> Vec<String> {
        let data = self.data(&folder.join("package.json"));
        let entries = data
            .iter()
            .filter_map(|data| manifest_member(&data.root, members))
            .flat_map(|member| member.items_at("extensions"));
        entries
            .filter_map(Node::as_str)
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn modules(&mut self, spot: &Spot, folder: &Path) {
        let env = self.loader.env;
        let files = super::SCAN.files(self.loader, folder);
        let mut modules: Vec<_> = files
            .iter()
            .filter(|path| folder_of(path) == folder && is_code(path))
            .cloned()
            .collect();
        let one_down = |name: &'static str| {
            files.iter().filter(move |path| {
                path.ends_with(name) && folder_of(path).parent() == Some(folder)
            })
        };
        let mut settled = HashSet::new();
        for package in one_down("package.json").map(|manifest| folder_of(manifest)) {
            for entry in self.declared(package, &["xcsh", "pi"]) {
                settled.insert(package);
                let path = normalize(&package.join(entry));
                modules.extend(if env.is_dir(&path) {
                    self.index_of(&path)
                } else {
                    env.is_file(&path).then_some(path)
                });
            }
        }
        let mut indexes: Vec<_> = one_down("index.ts")
            .chain(one_down("index.js"))
            .filter(|index| settled.insert(folder_of(index)))
            .cloned()
            .collect();
        indexes.sort();
        self.add_modules(spot, modules.into_iter().chain(indexes));
    }

    /// Files from every list come before the folders of any.
    pub(super) fn listed_modules(&mut self, spots: &[Spot], settings_file: &str) {
        let env = self.loader.env;
        let mut listed = Vec::new();
        for spot in spots {
            let data = self.data(&spot.folder.join(settings_file));
            let entries = data
                .iter()
                .flat_map(|data| data.root.items_at("extensions"))
                .filter_map(Node::as_str);
            listed.extend(entries.map(|entry| (spot, env.expand(entry, &env.cwd))));
        }
        for (spot, file) in listed.iter().filter(|(_, path)| env.is_file(path)) {
            self.add_modules(spot, [file.clone()]);
        }
        for (spot, folder) in &listed {
            self.modules(spot, folder);
        }
    }

    /// The entry points of a folder named in the setting `extensions`.
    fn entry_points(&mut self, folder: &Path) -> Vec<PathBuf> {
        let declared = self
            .declared(folder, &["xcsh", "omp", "pi"])
            .into_iter()
            .map(|entry| normalize(&folder.join(entry)));
        let existing: Vec<_> = declared
            .filter(|path| self.loader.env.exists(path))
            .collect();
        if existing.is_empty() {
            self.index_of(folder).into_iter().collect()
        } else {
            existing
        }
    }

    pub(super) fn filter_modules(&mut self) {
        let env = self.loader.env;
        for candidate in self
            .active(Capability::ExtensionModules)
            .filter(|candidate| candidate.item.provider != "native")
        {
            candidate
                .item
                .disable("Only the native provider's modules are loaded.");
        }

        let start = self.found.len();
        let source = |provider, level| Spot::new(provider, PathBuf::new(), level);
        let from_npm = self.npm_plugin_files("extensions");
        self.add_modules(&source("npm-plugin", Level::User), from_npm);
        for (folder, level) in self
            .plugin_roots
            .iter()
            .map(|root| (root.folder.clone(), root.level))
            .collect::<Vec<_>>()
        {
            let inside = self
                .declared(&folder, &["xcsh", "pi"])
                .into_iter()
                .filter(|entry| !entry.starts_with('/') && !entry.contains(".."));
            let existing = inside
                .map(|entry| normalize(&folder.join(entry)))
                .filter(|path| env.exists(path));
            self.add_modules(
                &source(self.launch.profile.plugins_provider, level),
                existing,
            );
        }
        self.disable_by_id(start);

        let setting = source("setting", Level::User);
        for path in self
            .listed("extensions")
            .iter()
            .map(|entry| env.expand(entry, &env.cwd))
        {
            if !env.is_dir(&path) {
                self.add_modules(&setting, [path.clone()]);
                self.found
                    .last_mut()
                    .filter(|_| !env.exists(&path))
                    .into_iter()
                    .for_each(|missing| missing.item.invalidate("The file does not exist."));
                continue;
            }
            let mut entries = self.entry_points(&path);
            if entries.is_empty() {
                for entry in env.list(&path) {
                    entries.extend(if env.is_dir(&entry.path) {
                        self.entry_points(&entry.path)
                    } else {
                        is_code(&entry.path)
                            .then_some(entry.path)
                            .into_iter()
                            .collect()
                    });
                }
            }
            let start = self.found.len();
            self.add_modules(&setting, entries);
            self.disable_by_id(start);
        }
        first_wins(
            self.active(Capability::ExtensionModules),
            |module| module.item.file.clone(),
            |_, _| "This file is loaded already.".into(),
        );
    }
}
