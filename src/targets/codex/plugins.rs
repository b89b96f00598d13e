//! Installed plugins, and where each keeps its skills, servers and hooks.
//!
//! `[plugins."NAME@MARKETPLACE"]` switches a plugin on. Its files are a copy in
//! `plugins/cache/MARKETPLACE/NAME/VERSION` below Codex's home.

use std::cmp::Ordering;
use std::path::{Component, Path, PathBuf};

use super::{STRICT_JSON, codex_home, features};
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, paths};
use crate::model::{Capability, Code, Diagnostic, Fix, Item, KeyPath, Node, Place};
use crate::targets::{in_passing, switches};

const MANIFESTS: [&str; 3] = [
    ".codex-plugin/plugin.json",
    ".claude-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
];
/// A `plugin.json` at the top of a plugin is its manifest if it names this as its `$schema`.
const PORTABLE_SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

/// A plugin that is switched on and installed.
pub struct Plugin {
    /// `NAME@MARKETPLACE`.
    pub id: String,
    /// What its skills' names start with.
    pub name: String,
    pub folder: PathBuf,
    pub manifest: Node,
    /// It has the format that several agents share: skills one folder deep, and `mcp.json`.
    pub is_portable: bool,
}

pub fn cache(env: &Environment) -> PathBuf {
    codex_home(env).join("plugins/cache")
}

/// Adds an item for each plugin in the settings. Those that load are returned, in order of id.
pub fn load(loader: &mut Loader) -> Vec<Plugin> {
    let settings = loader.settings();
    let mut plugins = Vec::new();
    for (id, entry) in settings.members_at("plugins") {
        let level = loader.level_of(entry);
        let mut item = loader.item_for_entry(Capability::Plugins, id, entry, "codex", level);
        let enabled = KeyPath::from_iter(["plugins", id, "enabled"]);
        features::obey(loader.report(), &mut item, "plugins");
        switches::obey(loader.report(), &mut item, &enabled);
        if item.is_active()
            && let Some(plugin) = open(loader, id, entry, &mut item)
        {
            plugins.push(plugin);
        }
        item.offer_switch_off(Fix::set(enabled, false));
        loader.add_item(item);
    }
    plugins.sort_by(|one, other| one.id.cmp(&other.id));
    plugins
}

fn open(loader: &mut Loader, id: &str, entry: &Node, item: &mut Item) -> Option<Plugin> {
    let env = loader.env;
    let Some(folder) = installed_copy(env, id) else {
        item.invalidate("It is enabled, but not installed.");
        let message = format!("the plugin {id} is enabled, but not installed");
        let warning = Diagnostic::warning(Code::PluginNotLoaded, message)
            .at(loader.report().key_place(entry.origin))
            .help(format!("Run: codex plugin add {}", shell_words::quote(id)));
        loader.emit(warning);
        return None;
    };
    let portable = portable_manifest_in(env, &folder);
    let is_portable = portable.is_some();
    let Some(path) = portable.or_else(|| manifest_in(env, &folder)) else {
        item.invalidate("Its installed copy has no manifest.");
        let message = format!(
            "the plugin {id} has no {}, so it adds nothing",
            MANIFESTS[0]
        );
        loader.emit(Diagnostic::warning(Code::PluginNotLoaded, message).at(Place::file(&folder)));
        return None;
    };
    let Some(parsed) = loader.parse_file(&path, STRICT_JSON, OnBroken::Skips) else {
        item.invalidate("Its manifest cannot be read.");
        return None;
    };
    let manifest = parsed.root;
    if let Some(version) = manifest.get("version")
        && version.as_f64().is_some()
    {
        item.invalidate("The version in its manifest is a number, and must be in quotes.");
        let message = format!("the plugin {id} adds nothing, because its version is no string");
        let place = loader.report().place(version.origin);
        loader.emit(Diagnostic::warning(Code::PluginNotLoaded, message).at(place));
        return None;
    }
    item.description = manifest.str_at("description").unwrap_or_default().into();
    item.reason = format!("Its files are in {}.", loader.report().short(&folder));
    Some(Plugin {
        id: id.to_owned(),
        name: name_of(&manifest, &folder),
        folder,
        manifest,
        is_portable,
    })
}

pub fn manifest_in(env: &Environment, folder: &Path) -> Option<PathBuf> {
    let mut manifests = MANIFESTS.iter().map(|name| folder.join(name));
    manifests.find(|path| env.is_file(path))
}

fn portable_manifest_in(env: &Environment, folder: &Path) -> Option<PathBuf> {
    let path = folder.join("plugin.json");
    let manifest = in_passing::read(env, &path, STRICT_JSON)?;
    (manifest.str_at("$schema") == Some(PORTABLE_SCHEMA)).then_some(path)
}

pub fn name_of(manifest: &Node, folder: &Path) -> String {
    match manifest.str_at("name") {
        Some(name) if !name.trim().is_empty() => name.to_owned(),
        _ => paths::name_of(folder),
    }
}

/// A version named `local` wins, and otherwise the highest.
fn installed_copy(env: &Environment, id: &str) -> Option<PathBuf> {
    let (name, marketplace) = id.rsplit_once('@')?;
    let relative = Path::new(marketplace).join(name);
    if !stays_inside(&relative) {
        return None;
    }
    let mut versions = env.list(&cache(env).join(relative));
    versions.retain(|version| env.is_dir(&version.path));
    let local = versions.iter().find(|version| version.name == "local");
    let highest = || {
        let all = versions.iter();
        all.max_by(|one, other| compare_versions(&one.name, &other.name))
    };
    Some(local.or_else(highest)?.path.clone())
}

fn compare_versions(one: &str, other: &str) -> Ordering {
    match (semver::Version::parse(one), semver::Version::parse(other)) {
        (Ok(one), Ok(other)) => one.cmp(&other),
        _ => one.cmp(other),
    }
}

fn stays_inside(relative: &Path) -> bool {
    let mut parts = relative.components();
    parts.all(|part| matches!(part, Component::Normal(_)))
}

impl Plugin {
    /// The paths that a member of the manifest names, relative to the plugin's folder. Codex passes
    /// over any that is not `./` and a name, and uses `default` if none is left.
    pub fn paths<'a>(&'a self, member: &str, default: &'a str) -> Vec<&'a str> {
        let mut paths = Vec::new();
        for path in self.manifest.strings_at(member) {
            if let Some(relative) = path.strip_prefix("./")
                && !relative.is_empty()
                && stays_inside(Path::new(relative))
            {
                paths.push(relative);
            }
        }
        if paths.is_empty() {
            paths.push(default);
        }
        paths
    }
}
