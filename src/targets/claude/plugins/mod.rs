//! Plugins. `loading` decides which of them load, and the modules of the other items then ask each
//! [`Plugin`] for its parts.

mod loading;
mod manifest;
mod parts;
mod registry;

use std::path::{Path, PathBuf};

pub use self::loading::find;
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{Fix, Item, KeyPath, Level, Node};

pub const PROVIDER: &str = "plugin";
pub const MANIFEST: &str = ".claude-plugin/plugin.json";
const SKILLS_MARKETPLACE: &str = "skills-dir";

#[derive(Default)]
pub struct Plugins {
    pub loaded: Vec<Plugin>,
    /// Those that do not load, as far as their folders are known.
    pub inactive: Vec<Inactive>,
}

pub struct Inactive {
    pub id: String,
    pub root: PathBuf,
    pub reason: String,
    is_switched_off: bool,
}

pub struct Plugin {
    /// `NAME@MARKETPLACE`.
    pub id: String,
    pub root: PathBuf,
    /// The level of the layer that switches it on.
    pub level: Level,
    /// It lies among the project's skills, so its servers need approval like the project's own.
    pub came_with_project: bool,
    /// Tables from events to groups.
    pub hooks: Vec<Node>,
    /// A table from names to entries.
    pub servers: Node,
    /// What the names of its parts start with.
    prefix: String,
    /// Null if there is none.
    manifest: Node,
    /// Its entry in the catalog. Null if there is none.
    entry: Node,
}

fn switch_key(id: &str) -> KeyPath {
    KeyPath::from_iter(["enabledPlugins", id])
}

fn switch_of<'l>(loader: &'l Loader, id: &str) -> Option<&'l Node> {
    loader.report().effective.get("enabledPlugins")?.get(id)
}

impl Plugins {
    /// Whether `folder` is a plugin that a setting switches off.
    pub fn is_switched_off(&self, folder: &Path) -> bool {
        let mut inactive = self.inactive.iter();
        inactive.any(|plugin| plugin.is_switched_off && plugin.root == folder)
    }
}

impl Plugin {
    /// The name by which one of its parts is known.
    pub fn full_name(&self, name: &str) -> String {
        format!("{}:{name}", self.prefix)
    }

    /// Marks an item as this plugin's.
    pub fn adopt(&self, item: &mut Item) {
        item.provider = PROVIDER;
        item.offer_switch_off(self.switch_off());
    }

    /// Where Claude Code lets it keep files of its own.
    pub fn data_folder(&self, env: &Environment) -> PathBuf {
        let name = parts::plain_name(&self.id);
        registry::folder(env).join("data").join(name)
    }

    fn switch_off(&self) -> Fix {
        let mut fix = Fix::set(switch_key(&self.id), false);
        fix.summary = format!("Switch off the whole plugin {}", self.id);
        fix
    }

    /// Full ids. A bare name is one of the same marketplace.
    fn dependencies(&self) -> Vec<String> {
        let own_marketplace = self.id.rsplit('@').next().unwrap_or_default();
        let mut ids = Vec::new();
        for dependency in self.manifest.items_at("dependencies") {
            let Some(written) = dependency.as_str().or(dependency.str_at("name")) else {
                continue;
            };
            let name = written.split("@^").next().unwrap_or(written);
            if name.contains('@') {
                ids.push(name.to_owned());
            } else {
                let marketplace = dependency.str_at("marketplace").unwrap_or(own_marketplace);
                ids.push(format!("{name}@{marketplace}"));
            }
        }
        ids
    }
}
