//! Loads a plugin from its folder: its manifest, and the hooks and servers that JSON defines.

use std::collections::HashSet;
use std::path::Path;

use super::registry::Located;
use super::{MANIFEST, Plugin, SKILLS_MARKETPLACE};
use crate::cascade::{Loader, OnBroken};
use crate::environment::Environment;
use crate::model::{Item, Node, Origin, Severity, Table};
use crate::targets::claude::settings::hook_shape;
use crate::targets::claude::{JSON, servers};
use crate::targets::in_passing;

/// The members of a manifest, or of an entry in a catalog, that name parts.
const PART_KEYS: [&str; 6] = [
    "skills",
    "commands",
    "agents",
    "outputStyles",
    "hooks",
    "mcpServers",
];

/// The name in a manifest, if that can be read. Its faults are left to [`load`].
pub fn name_in(env: &Environment, file: &Path) -> Option<String> {
    let manifest = in_passing::read(env, file, JSON)?;
    manifest.str_at("name").map(str::to_owned)
}

/// An error says why the plugin is lost. It completes "because".
pub fn load(loader: &mut Loader, item: &Item, located: Located) -> Result<Plugin, String> {
    let Located { root, entry } = located;
    let manifest = read(loader, &root.join(MANIFEST))?;
    let entry_names_parts = PART_KEYS.iter().any(|key| entry.get(key).is_some());
    if entry.bool_at("strict") == Some(false) && entry_names_parts && manifest.is_table() {
        return Err(
            "both its manifest and its catalog entry, which is not strict, define it".into(),
        );
    }
    let id = item.name.clone();
    let name_in_id = id.rsplit_once('@').map_or(id.as_str(), |(name, _)| name);
    let prefix = manifest.str_at("name").unwrap_or(name_in_id).to_owned();
    // Only a plugin among the skills takes its id from its manifest.
    if prefix != name_in_id || id.ends_with(SKILLS_MARKETPLACE) {
        loader.note_quotation(&prefix, &manifest);
    }
    let mut plugin = Plugin {
        prefix,
        id,
        root,
        level: item.level,
        came_with_project: false,
        hooks: Vec::new(),
        servers: Node::default(),
        manifest,
        entry,
    };
    plugin.hooks = read_hooks(loader, &plugin)?;
    plugin.servers = read_servers(loader, &plugin);
    Ok(plugin)
}

/// Null if there is no such file.
fn read(loader: &mut Loader, file: &Path) -> Result<Node, String> {
    if !loader.env.exists(file) {
        return Ok(Node::default());
    }
    let held = loader.hold_diagnostics();
    let parsed = loader.parse_file(file, JSON, OnBroken::Skips);
    for error in loader.release_diagnostics(held) {
        loader.emit(error.help("Claude Code skips this whole plugin."));
    }
    let shown = loader.report().short(file);
    let Some(parsed) = parsed else {
        return Err(format!("{shown} is not valid JSON"));
    };
    match fault(&parsed.root) {
        Some(fault) => Err(format!("{shown} {fault}")),
        None => Ok(parsed.root),
    }
}

fn fault(manifest: &Node) -> Option<String> {
    let name = manifest.str_at("name").unwrap_or_default();
    if name.is_empty() {
        return Some("has no name".to_owned());
    }
    if name.contains(' ') {
        return Some("has a space in its name".to_owned());
    }
    if manifest
        .get("version")
        .is_some_and(|it| it.as_str().is_none())
    {
        return Some("has a version that is no string".to_owned());
    }
    if manifest
        .get("dependencies")
        .is_some_and(|it| it.as_list().is_none())
    {
        return Some("has dependencies that are no list".to_owned());
    }
    if !manifest.get("userConfig").is_none_or(are_options) {
        return Some(
            "needs a type, a title and a description for each option in userConfig".to_owned(),
        );
    }
    for (_, entry) in manifest.members_at("mcpServers") {
        // A server that only waits for its address does no harm.
        if entry.str_at("url") != Some("")
            && let Some(fault) = servers::fault(entry)
        {
            return Some(format!("has a server that {fault}"));
        }
    }
    for key in PART_KEYS {
        if manifest.get(key).is_some_and(|it| !names_parts(key, it)) {
            return Some(format!("has something other than paths in {key}"));
        }
        for path in manifest.strings_at(key) {
            let is_a_bundle_url = key == "mcpServers" && path.contains("://");
            if !path.starts_with("./") && path != "." && !is_a_bundle_url {
                return Some(format!("has a path in {key} that does not start with ./"));
            }
            if key == "agents" && !path.ends_with(".md") {
                return Some("names something other than a .md file in agents".to_owned());
            }
        }
    }
    None
}

fn are_options(options: &Node) -> bool {
    let is_complete = |option: &Node| {
        let members = ["type", "title", "description"];
        members.iter().all(|member| option.str_at(member).is_some())
    };
    options.is_table() && options.children().all(is_complete)
}

/// Whether `value` has a shape that one of [`PART_KEYS`] takes. Some parts can be spelled out.
fn names_parts(key: &str, value: &Node) -> bool {
    if key == "commands" && value.is_table() {
        let has_text = |it: &Node| it.get("source").is_some() || it.get("content").is_some();
        return value.children().all(has_text);
    }
    let takes_tables = matches!(key, "hooks" | "mcpServers");
    let fits = |node: &Node| node.as_str().is_some() || takes_tables && node.is_table();
    match value.as_list() {
        Some(list) => list.iter().all(fits),
        None => fits(value),
    }
}

fn read_hooks(loader: &mut Loader, plugin: &Plugin) -> Result<Vec<Node>, String> {
    let mut all_events = Vec::new();
    let mut problems = Vec::new();
    for mut table in tables(loader, plugin, "hooks", "hooks/hooks.json") {
        match table.form {
            Form::File => {
                problems.extend(hook_shape::check_settings(loader.report(), &mut table.node));
                all_events.extend(table.node.take_at("hooks"));
            }
            Form::Inline => {
                problems.extend(hook_shape::check_events(loader.report(), &mut table.node));
                all_events.push(table.node);
            }
        }
    }
    let mut has_lost_a_guard = false;
    for mut problem in problems {
        // The key counts in no settings file.
        problem.key = None;
        if problem.severity == Severity::Error {
            has_lost_a_guard = true;
            problem = problem.help("Claude Code skips this whole plugin for it.");
        }
        loader.emit(problem);
    }
    if has_lost_a_guard {
        return Err("one of its hooks that guard a tool is malformed".to_owned());
    }
    Ok(all_events)
}

/// A later table wins by name.
fn read_servers(loader: &mut Loader, plugin: &Plugin) -> Node {
    let mut servers = Table::default();
    for mut table in tables(loader, plugin, "mcpServers", ".mcp.json") {
        let wrapped = table.node.take_at("mcpServers");
        for (name, entry) in wrapped.as_ref().unwrap_or(&table.node).members() {
            servers.insert(name.to_owned(), entry.clone());
        }
    }
    Node::new(servers, Origin::default())
}

struct Written {
    node: Node,
    form: Form,
}

enum Form {
    /// It is all of a file.
    File,
    /// It is written in the manifest or the catalog.
    Inline,
}

/// The JSON of the plugin's `usual` file, and then all that `key` names or spells out.
fn tables(loader: &mut Loader, plugin: &Plugin, key: &str, usual: &str) -> Vec<Written> {
    let usual = Node::new(format!("./{usual}"), Origin::default());
    let mut files_read = HashSet::new();
    let mut found = Vec::new();
    for value in [&usual].into_iter().chain(plugin.declared(key)) {
        if value.is_table() {
            let node = value.clone();
            found.push(Written {
                node,
                form: Form::Inline,
            });
        } else if let Some(file) = plugin.resolve(value)
            && file.extension().is_some_and(|it| it == "json")
            && files_read.insert(loader.env.real(&file))
            && let Some(parsed) = loader.parse_file(&file, JSON, OnBroken::Skips)
        {
            let node = parsed.root;
            found.push(Written {
                node,
                form: Form::File,
            });
        }
    }
    found
}
