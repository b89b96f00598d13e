//! npm plugins: packages in the program's folder of plugins that bring tools and extension modules.

use std::path::{Path, PathBuf};

use super::Discovery;
use crate::environment::paths::normalize;
use crate::model::{Level, Node};

/// A plugin that is installed and switched on.
pub(super) struct NpmPlugin {
    name: String,
    pub folder: PathBuf,
    pub level: Level,
    pub tools: Vec<PathBuf>,
    pub modules: Vec<PathBuf>,
}

/// The part of a `package.json` that is meant for the program: the first of `members` that it has.
pub(super) fn manifest_in<'p>(package: &'p Node, members: &[&str]) -> Option<&'p Node> {
    members
        .iter()
        .find_map(|name| package.get(name).filter(|member| !member.is_null()))
}

/// What the user and the project have chosen for one plugin.
struct Choices<'c> {
    is_on: bool,
    /// With `None`, each feature's own default decides.
    features: Option<&'c [Node]>,
}

impl<'c> Choices<'c> {
    fn of(name: &str, lock: Option<&'c Node>, overrides: Option<&'c Node>) -> Self {
        let locked = lock.and_then(|lock| lock.get("plugins")?.get(name));
        let is_off_in_project =
            overrides.is_some_and(|project| project.strings_at("disabled").any(|off| off == name));
        let in_project =
            overrides.and_then(|project| project.get("features")?.get(name)?.as_list());
        Self {
            is_on: !is_off_in_project && locked.is_none_or(|entry| entry.truthy_at("enabled")),
            features: in_project.or_else(|| locked?.get("enabledFeatures")?.as_list()),
        }
    }

    /// The manifest, and each of its features that is on.
    fn parts_of<'m>(&self, manifest: &'m Node) -> Vec<&'m Node> {
        let mut parts = vec![manifest];
        for (name, feature) in manifest.members_at("features") {
            let is_on = match self.features {
                Some(chosen) => chosen.iter().any(|entry| entry.as_str() == Some(name)),
                None => feature.truthy_at("default"),
            };
            if is_on {
                parts.push(feature);
            }
        }
        parts
    }
}

impl Discovery<'_, '_> {
    pub(super) fn find_npm_plugins(&mut self) {
        let mut plugins = self.npm_plugins_in(&self.user_plugins_folder(), Level::User);
        if self.rules.plugins.has_packages
            && let Some(folder) = self.project_plugins_folder()
        {
            for own in self.npm_plugins_in(&folder, Level::Project) {
                plugins.retain(|plugin| plugin.name != own.name);
                plugins.push(own);
            }
        }
        self.npm_plugins = plugins;
    }

    fn npm_plugins_in(&mut self, root: &Path, level: Level) -> Vec<NpmPlugin> {
        let env = self.loader.env;
        let brand = self.launch.brand;
        let list_path = root.join("package.json");
        let Some(list) = self.parse_file(&list_path) else {
            return Vec::new();
        };
        let lock = self.parse_file(&root.join(format!("{}-plugins.lock.json", brand.name)));
        let overrides = brand.project_roots().into_iter().find_map(|folder| {
            self.parse_file(&env.cwd.join(folder).join("plugin-overrides.json"))
        });
        let lock = lock.as_ref().map(|file| &file.root);
        let overrides = overrides.as_ref().map(|file| &file.root);

        let mut plugins = Vec::new();
        for (name, _) in list.root.members_at("dependencies") {
            let folder = normalize(&root.join("node_modules").join(name.trim_start_matches('/')));
            self.loader.named_by(&folder, &list_path);
            let Some(package) = self.parse_file(&folder.join("package.json")) else {
                continue;
            };
            let choices = Choices::of(name, lock, overrides);
            if let Some(manifest) = manifest_in(&package.root, self.rules.plugins.manifest_members)
                && choices.is_on
            {
                let parts = choices.parts_of(manifest);
                plugins.push(NpmPlugin {
                    name: name.to_owned(),
                    level,
                    tools: self.existing_paths(&folder, &parts, "tools"),
                    modules: self.existing_paths(&folder, &parts, "extensions"),
                    folder,
                });
            }
        }
        plugins
    }

    fn existing_paths(&self, folder: &Path, parts: &[&Node], member: &str) -> Vec<PathBuf> {
        let written = parts.iter().flat_map(|part| part.strings_at(member));
        written
            .map(|path| normalize(&folder.join(path)))
            .filter(|path| self.loader.env.exists(path))
            .collect()
    }
}
