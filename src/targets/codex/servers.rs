//! MCP servers: those of the settings, which merge field by field, and those of plugins.

use std::path::PathBuf;

use super::limits::Limits;
use super::plugins::Plugin;
use super::{SCHEMA, STRICT_JSON, refusals};
use crate::cascade::{Loader, OnBroken, check_value};
use crate::discover::{Launcher, servers};
use crate::model::{Capability, Fix, Item, KeyPath, Level, Node, State};
use crate::targets::switches;

/// Adds an item for each server, and gives the programs and scripts that the active ones start.
pub fn load(loader: &mut Loader, limits: &Limits, plugins: &[Plugin]) -> Vec<PathBuf> {
    let settings = loader.settings();
    let mut items = Vec::new();
    let mut programs = Vec::new();
    for (name, entry) in settings.members_at("mcp_servers") {
        let mut item = configured_item(loader, limits, name, entry);
        if item.is_active() {
            programs.extend(check_program(loader, &mut item, entry));
        }
        items.push(item);
    }
    for plugin in plugins {
        for mut item in plugin_items(loader, plugin) {
            // An entry keeps its name even while it is switched off.
            if let Some(winner) = items.iter().find(|earlier| earlier.name == item.name) {
                let reason = "Its name is taken. The settings come first, and then the plugins in \
                              alphabetical order.";
                item.deactivate(State::Shadowed, reason);
                item.shadowed_by.clone_from(&winner.file);
            }
            items.push(item);
        }
    }
    items.extend(items_of_ignored_layers(loader));
    loader.add_items(items);
    programs
}

fn configured_item(loader: &Loader, limits: &Limits, name: &str, entry: &Node) -> Item {
    let report = loader.report();
    let mut item = servers::merged_item(loader, name, entry, "codex");
    let Some(endpoint) = endpoint(entry) else {
        item.invalidate("It needs either a command or a url, and Codex does not start like this.");
        return item;
    };
    if let Some(allowed) = limits.get(report, "mcp_servers")
        && !is_listed(allowed, name, entry)
    {
        item.disable("The requirements allow only the servers they list, by name and identity.");
    }
    let enabled = KeyPath::from_iter(["mcp_servers", name, "enabled"]);
    switches::obey(report, &mut item, &enabled);

    // In any other file, the switch alone would be a server without a command in other projects.
    let defining_layer = &report.layer(endpoint.origin.layer).id;
    item.offer_switch_off(Fix::set(enabled, false).in_layer(defining_layer));
    item
}

/// The entry's `command` or its `url`. `None` if it has both or neither.
fn endpoint(entry: &Node) -> Option<&Node> {
    entry.get("command").xor(entry.get("url"))
}

fn is_listed(allowed: &Node, name: &str, entry: &Node) -> bool {
    let Some(identity) = allowed.get(name).and_then(|listed| listed.get("identity")) else {
        return false;
    };
    let matches =
        |member| identity.get(member).is_some() && identity.get(member) == entry.get(member);
    matches("command") || matches("url")
}

fn check_program(loader: &mut Loader, item: &mut Item, entry: &Node) -> Vec<PathBuf> {
    let env = loader.env;
    let folder = env.cwd.join(entry.str_at("cwd").unwrap_or_default());
    let start = Launcher::new(env).in_folder(folder).entry(entry);
    let command = entry.get("command").unwrap_or(entry);
    let place = loader.report().place(command.origin);
    let subject = format!("the server {}", item.name);
    start.report(loader, item, &subject, place);
    if start.obstacle.is_some() && entry.truthy_at("required") {
        item.reason
            .push_str(" As it is required, Codex then opens no session.");
    }
    start.files
}

fn plugin_items(loader: &mut Loader, plugin: &Plugin) -> Vec<Item> {
    let mut tables = Vec::new();
    match plugin.manifest.get("mcpServers") {
        Some(inline) if inline.is_table() => tables.push(inline.clone()),
        _ => {
            let default = if plugin.is_portable {
                "mcp.json"
            } else {
                ".mcp.json"
            };
            for path in plugin.paths("mcpServers", default) {
                let path = plugin.folder.join(path);
                if let Some(file) = loader.parse_file(&path, STRICT_JSON, OnBroken::Skips) {
                    tables.push(file.root);
                }
            }
        }
    }

    let mut items = Vec::new();
    for table in &tables {
        // The servers may stand at the top of the file.
        let entries = table.get("mcpServers").unwrap_or(table);
        for (name, entry) in entries.members() {
            let mut item =
                loader.item_for_entry(Capability::Mcps, name, entry, "plugin", Level::User);
            if let Some(fault) = plugin_entry_fault(plugin, name, entry) {
                item.invalidate(format!("It is skipped, because {fault}."));
            }
            let enabled =
                KeyPath::from_iter(["plugins", &plugin.id, "mcp_servers", name, "enabled"]);
            let is_left_to_plugin = loader.report().effective.find(&enabled).is_none();
            if is_left_to_plugin && entry.bool_at("enabled") == Some(false) {
                let reason = "The plugin sets enabled to false for it.";
                item.disable_with_fix(reason, Fix::set(enabled.clone(), true));
            }
            switches::obey(loader.report(), &mut item, &enabled);
            item.offer_switch_off(Fix::set(enabled, false));
            items.push(item);
        }
    }
    items
}

/// What would stop Codex in `config.toml` loses only the one server in a plugin.
fn plugin_entry_fault(plugin: &Plugin, name: &str, entry: &Node) -> Option<String> {
    if endpoint(entry).is_none() {
        return Some("it needs either a command or a url".to_owned());
    }
    if plugin.is_portable && entry.get("type").is_none() {
        return Some("it has no type".to_owned());
    }
    if let Some(refusal) = refusals::of_server(name, entry).first() {
        return Some(refusal.message());
    }
    let key = KeyPath::from_iter(["mcp_servers", name]);
    let violations = check_value(&SCHEMA, &key, entry);
    let is_null = |key: &KeyPath| entry.get(key.last()).is_some_and(Node::is_null);
    let mut faults = violations.iter();
    let fault = faults.find(|it| !it.is_unknown() && !is_null(&it.key))?;
    Some(fault.message())
}

/// The servers that a file would add if Codex used it.
fn items_of_ignored_layers(loader: &Loader) -> Vec<Item> {
    let mut items = Vec::new();
    for layer in &loader.report().layers {
        let Some(reason) = layer.status.reason() else {
            continue;
        };
        let Some(entries) = layer.settings().and_then(|tree| tree.get("mcp_servers")) else {
            continue;
        };
        for mut item in servers::items(loader, entries, "codex", layer.role.level()) {
            item.disable(reason);
            items.push(item);
        }
    }
    items
}
