//! Marketplace plugins, from their registries, and npm plugins, from their packages.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Discovery;
use super::scan::Spot;
use crate::environment::paths;
use crate::model::{Level, Node};

const REGISTRY: &str = "plugins/installed_plugins.json";

/// An installed marketplace plugin.
pub struct Root {
    id: String,
    pub folder: PathBuf,
    pub level: Level,
}

impl Root {
    pub fn spot(&self, provider: &'static str) -> Spot {
        let plugin = self.id.rsplit_once('@').map(|(name, _)| name.to_owned());
        Spot {
            plugin,
            ..Spot::new(provider, self.folder.clone(), self.level)
        }
    }
}

/// The part of a `package.json` that is meant for xcsh.
pub fn manifest_member<'a>(package: &'a Node, names: &[&str]) -> Option<&'a Node> {
    names
        .iter()
        .find_map(|name| package.get(name).filter(|member| !member.is_null()))
}

impl Discovery<'_, '_> {
    pub(super) fn marketplace_roots(&mut self) -> Vec<Root> {
        let (env, folders) = (self.loader.env, &self.launch.folders);
        let below_home = || {
            env.cwd
                .ancestors()
                .take_while(|folder| !env.is_home(folder))
        };
        let project = below_home().find(|folder| env.is_dir(&folder.join(&folders.config_name)));
        let project =
            project.or_else(|| below_home().find(|folder| env.exists(&folder.join(".git"))));
        let mut roots = project
            .map(|folder| self.registry(&folder.join(&folders.config_name)).0)
            .unwrap_or_default();
        roots
            .iter_mut()
            .for_each(|root| root.level = Level::Project);
        let in_project: HashSet<_> = roots.iter().map(|root| root.id.clone()).collect();

        let (own, own_ids) = self.registry(&folders.root);
        let mut user = Vec::new();
        for other in self.launch.profile.other_registries {
            user.extend(
                self.registry(&env.home.join(other))
                    .0
                    .into_iter()
                    .filter(|root| !own_ids.contains(&root.id)),
            );
        }
        roots.extend(
            user.into_iter()
                .chain(own)
                .filter(|root| !in_project.contains(&root.id)),
        );
        roots
    }

    /// The usable entries of a registry, and the ids that have any entry at all.
    fn registry(&mut self, folder: &Path) -> (Vec<Root>, HashSet<String>) {
        let (mut roots, mut ids) = (Vec::new(), HashSet::new());
        let data = self
            .data(&folder.join(REGISTRY))
            .filter(|data| data.root.get("version").and_then(Node::as_f64).is_some());
        for (id, entries) in data
            .iter()
            .flat_map(|data| data.root.members_at("plugins"))
            .filter(|(id, _)| id.contains('@'))
        {
            for entry in entries.items() {
                ids.insert(id.to_owned());
                let path = entry
                    .str_at("installPath")
                    .filter(|path| !path.is_empty() && entry.bool_at("enabled") != Some(false));
                let level = if matches!(entry.str_at("scope"), Some("project" | "local")) {
                    Level::Project
                } else {
                    Level::User
                };
                roots.extend(path.map(|path| Root {
                    id: id.to_owned(),
                    folder: self.loader.env.cwd.join(path),
                    level,
                }));
            }
        }
        (roots, ids)
    }

    /// The existing files that enabled npm plugins list under `member`: `tools` or `extensions`.
    pub(super) fn npm_plugin_files(&mut self, member: &str) -> Vec<PathBuf> {
        let env = self.loader.env;
        let folder = self.launch.folders.root.join("plugins");
        let Some(installed) = self.data(&folder.join("package.json")) else {
            return Vec::new();
        };
        let lock = self.data(&folder.join("xcsh-plugins.lock.json"));
        let overrides = self.launch.profile.roots.iter().find_map(|root| {
            self.data(&env.cwd.join(root).join("plugin-overrides.json"))
                .filter(|data| !data.source.text().is_empty())
        });
        let overrides = overrides.as_ref().map(|data| &data.root);
        let mut files = Vec::new();
        for (name, _) in installed.root.members_at("dependencies") {
            let package = folder.join("node_modules").join(name);
            let Some(data) = self.data(&package.join("package.json")) else {
                continue;
            };
            let Some(manifest) = manifest_member(&data.root, &["xcsh", "pi"]) else {
                continue;
            };
            let locked = lock
                .as_ref()
                .and_then(|lock| lock.root.get("plugins")?.get(name));
            let switched_off = overrides
                .is_some_and(|overrides| overrides.strings_at("disabled").any(|off| off == name));
            if switched_off || locked.is_some_and(|locked| !locked.truthy_at("enabled")) {
                continue;
            }
            let chosen =
                overrides.and_then(|overrides| overrides.get("features")?.get(name)?.as_list());
            let chosen = chosen.or_else(|| locked?.get("enabledFeatures")?.as_list());
            let features =
                manifest
                    .members_at("features")
                    .filter(|(feature, settings)| match chosen {
                        Some(chosen) => chosen.iter().any(|entry| entry.as_str() == Some(feature)),
                        None => settings.truthy_at("default"),
                    });
            let listed = std::iter::once(manifest)
                .chain(features.map(|(_, settings)| settings))
                .flat_map(|part| part.strings_at(member));
            files.extend(
                listed
                    .map(|path| paths::normalize(&package.join(path)))
                    .filter(|path| env.exists(path)),
            );
        }
        files
    }
}
