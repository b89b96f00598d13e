//! Which MCP servers Claude Code starts.
//!
//! The states are those of a session in a terminal. `claude -p` also starts a project's servers that
//! wait for approval, and each item that this affects says so.

mod approvals;
mod entry;
mod filters;
mod url_pattern;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::definitions::remark;
use super::hooks::fill_in;
use super::places::system_folder;
use super::plugins::{self, Plugin, Plugins};
use super::settings::Launch;
use super::{JSON, Program, switches};
use crate::cascade::{Loader, OnBroken, first_wins};
use crate::discover::{Launcher, servers};
use crate::environment::paths;
use crate::model::{Code, Diagnostic, Item, Level, Node, Place, State};

use self::approvals::{Approval, Approvals};
pub use self::entry::{fault, uses_variables};
use self::filters::Filters;

/// The providers of the servers in a `.mcp.json`, and of the user's for every project.
pub const PROJECT: &str = "project";
const USER: &str = "user";
const MANAGED: &str = "managed";
const MANAGED_FILE: &str = "managed-mcp.json";
const PRECEDENCE: &str =
    "Entries are taken whole by name: local, then the nearest .mcp.json, then user.";

/// Gives the programs of those that are active.
pub fn find(loader: &mut Loader, launch: &Launch, plugins: &Plugins) -> Vec<Program> {
    let managed_file = system_folder(loader.env).join(MANAGED_FILE);
    let settings = loader.settings();
    let mut filters = Filters::of(loader, launch, &settings);
    let table = table_in(loader, &managed_file);
    for (name, entry) in table.members() {
        if uses_variables(entry) {
            filters.managed_with_variables.insert(name.to_owned());
        }
    }
    let mut items = from_table(loader, &table, MANAGED, Level::Managed);
    if let Some(table) = settings.get("managedMcpServers") {
        items.extend(from_table(loader, table, MANAGED, Level::Managed));
    }
    let managed_count = items.len();

    let mut waiting = HashSet::new();
    items.extend(own_servers(loader, launch, &filters, &mut waiting));
    for plugin in &plugins.loaded {
        items.extend(from_plugin(loader, launch, plugin));
    }
    if loader.env.exists(&managed_file) {
        for other in &mut items[managed_count..] {
            other.disable("managed-mcp.json exists, and shuts out every other server.");
        }
    }
    first_wins(
        &mut items,
        |it| Some(it.name.clone()),
        |_, _| PRECEDENCE.to_owned(),
    );
    for item in &mut items {
        filters.apply(loader.report(), item);
    }
    drop_copies_in_plugins(&mut items);
    for user_server in items.iter_mut().filter(|item| item.provider == USER) {
        if waiting.contains(&user_server.name) {
            remark(
                user_server,
                "`claude -p` starts the project's server of this name instead.",
            );
        }
    }
    let programs = check_programs(loader, &mut items);
    loader.add_items(items);
    list_those_in_settings(loader, launch);
    programs
}

/// Strongest first. `waiting` is given the names of those that only `claude -p` starts.
fn own_servers(
    loader: &mut Loader,
    launch: &Launch,
    filters: &Filters,
    waiting: &mut HashSet<String>,
) -> Vec<Item> {
    let env = loader.env;
    let settings = loader.settings();
    let mut items = Vec::new();
    if let Some(table) = launch.state.entry.get("mcpServers") {
        items.extend(from_table(loader, table, "local", Level::Project));
    }
    let approvals = Approvals::of(loader.report(), launch, &settings);
    let is_shut_out = env.exists(&system_folder(env).join(MANAGED_FILE));
    let mut names: HashSet<String> = items.iter().map(|item| item.name.clone()).collect();
    let managed = settings.members_at("managedMcpServers");
    names.extend(managed.map(|(name, _)| name.to_owned()));
    for folder in env.cwd.ancestors() {
        let table = table_in(loader, &folder.join(".mcp.json"));
        for mut item in from_table(loader, &table, PROJECT, Level::Project) {
            let report = loader.report();
            switches::apply_plugin_only_lock(report, &mut item, "mcp");
            let is_first_of_its_name = item.is_active() && names.insert(item.name.clone());
            let starts_headless =
                is_first_of_its_name && !is_shut_out && filters.admit(report, &item);
            let approval = approvals.apply(report, &mut item, starts_headless);
            if approval == Approval::Awaited && starts_headless {
                waiting.insert(item.name.clone());
            }
            items.push(item);
        }
    }
    items.extend(from_table(
        loader,
        &launch.state.user_servers,
        USER,
        Level::User,
    ));
    for item in &mut items {
        switches::apply_plugin_only_lock(loader.report(), item, "mcp");
    }
    items
}

/// The servers that a file defines. It is null if there are none.
fn table_in(loader: &mut Loader, path: &Path) -> Node {
    let Some(file) = loader.parse_file(path, JSON, OnBroken::Skips) else {
        return Node::default();
    };
    match file.root.get("mcpServers") {
        Some(table) if table.is_table() => table.clone(),
        _ => {
            let message = "the file has no mcpServers table, so it gives no server";
            loader.emit(Diagnostic::error(Code::MissingKey, message).at(Place::file(path)));
            Node::default()
        }
    }
}

fn from_table(
    loader: &mut Loader,
    table: &Node,
    provider: &'static str,
    level: Level,
) -> Vec<Item> {
    let mut items = servers::items(loader, table, provider, level);
    for item in &mut items {
        entry::prepare(loader, item);
    }
    items
}

fn from_plugin(loader: &mut Loader, launch: &Launch, plugin: &Plugin) -> Vec<Item> {
    let mut table = plugin.servers.clone();
    let folders = [
        ("CLAUDE_PLUGIN_ROOT", plugin.root.clone()),
        ("CLAUDE_PLUGIN_DATA", plugin.data_folder(loader.env)),
        ("CLAUDE_PROJECT_DIR", loader.env.cwd.clone()),
    ];
    for (name, folder) in folders {
        fill_in(&mut table, name, &paths::text_of(&folder));
    }
    let settings = loader.settings();
    let approvals = plugin
        .came_with_project
        .then(|| Approvals::of(loader.report(), launch, &settings));
    let mut items = servers::items(loader, &table, plugins::PROVIDER, plugin.level);
    for item in &mut items {
        item.name = format!("plugin:{}", plugin.full_name(&item.name));
        entry::prepare(loader, item);
        if let Some(approvals) = &approvals {
            let starts_headless = true;
            approvals.apply(loader.report(), item, starts_headless);
        }
    }
    items
}

/// A plugin's server gives way to an active one with the same command line or URL.
fn drop_copies_in_plugins(items: &mut [Item]) {
    let mut first_by_endpoint: HashMap<String, (String, Option<PathBuf>)> = HashMap::new();
    for item in items.iter_mut().filter(|item| item.is_active()) {
        let Some(endpoint) = item.definition.as_ref().map(entry::endpoint) else {
            continue;
        };
        match first_by_endpoint.get(&endpoint) {
            Some((name, file)) if item.provider == plugins::PROVIDER => {
                let reason = format!("The server {name} has the same command line or URL.");
                item.deactivate(State::Shadowed, reason);
                item.shadowed_by.clone_from(file);
            }
            Some(_) => {}
            None => {
                first_by_endpoint.insert(endpoint, (item.name.clone(), item.file.clone()));
            }
        }
    }
}

fn check_programs(loader: &mut Loader, items: &mut [Item]) -> Vec<Program> {
    let launcher = Launcher::new(loader.env).with_variables(loader.settings().get("env"));
    let mut programs = Vec::new();
    for item in items.iter_mut().filter(|item| item.is_active()) {
        let Some(entry) = &item.definition else {
            continue;
        };
        let Some(command) = entry.get("command") else {
            continue;
        };
        let start = launcher.entry(entry);
        let place = loader.report().place(command.origin);
        let subject = format!("the server {}", item.name);
        start.report(loader, item, &subject, place);
        programs.extend(Program::all_of(start, &subject));
    }
    programs
}

/// `mcpServers` in a settings file has had its warning. Its entries get rows too, so that they are
/// found where people look for them.
fn list_those_in_settings(loader: &mut Loader, launch: &Launch) {
    for settings in &launch.layers {
        let tree = loader.report().layer(settings.id).tree.as_ref();
        let Some(table) = tree.and_then(|tree| tree.get("mcpServers")) else {
            continue;
        };
        let mut items = servers::items(loader, table, "settings", settings.role.level());
        for item in &mut items {
            item.invalidate(table.note.as_deref().unwrap_or_default());
        }
        loader.add_items(items);
    }
}
