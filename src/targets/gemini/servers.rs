//! Which MCP servers Gemini starts.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::barriers::SwitchFile;
use super::extensions::Extension;
use super::layers::Launch;
use super::user_folder;
use super::variables::EXPANSION;
use crate::cascade::{Loader, first_wins};
use crate::discover::servers;
use crate::model::{
    Capability, Change, Code, Destination, Diagnostic, Fix, Item, KeyPath, LayerId, Level, Node,
    Origin, Report, State, Status,
};
use crate::targets::switches;

const ALLOWED: &str = "mcp.allowed";
const EXCLUDED: &str = "mcp.excluded";
const ENABLEMENT: SwitchFile = SwitchFile {
    id: "server-switches",
    path: "mcp-server-enablement.json",
    about: "Holds what `gemini mcp disable` has switched off.",
};

/// Adds an item for each server, and gives the programs and scripts that the active ones start.
pub fn load(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) -> Vec<PathBuf> {
    let env = loader.env;
    let mut enablement = None;
    if env.exists(&user_folder(env).join(ENABLEMENT.path)) {
        enablement = Some(ENABLEMENT.add(loader));
    }
    let mut items = configured_items(loader, launch);
    let precedence = "A higher layer's entry replaces this one whole.";
    first_wins(&mut items, name_of, |_, _| precedence.to_owned());
    let mut of_extensions = Vec::new();
    for extension in extensions {
        of_extensions.extend(extension_items(loader, launch, extension));
    }
    let precedence = "An earlier extension has a server of this name.";
    first_wins(&mut of_extensions, name_of, |_, _| precedence.to_owned());
    join_namesakes(&mut items, &mut of_extensions);
    items.extend(of_extensions);

    let mut programs = Vec::new();
    for item in &mut items {
        if let Some(distrust) = &launch.distrust {
            let meaning = "No server starts in an untrusted folder, not even yours.";
            distrust.introduced_by(meaning).hold_back(item);
        }
        if !has_endpoint(item) {
            item.invalidate("It has no command, url or httpUrl.");
        }
        obey_lists(loader.report(), item);
        if let Some(id) = enablement {
            obey_enablement(loader.report(), item, id);
        }
        if item.is_active() {
            item.offer_switch_off(Fix::add(KeyPath::dotted(EXCLUDED), item.name.as_str()));
            programs.extend(check_program(loader, launch, item));
        }
    }
    loader.add_items(items);
    programs
}

fn name_of(item: &Item) -> Option<String> {
    Some(item.name.clone())
}

/// An entry in the settings is laid over an extension's of the same name, member by member. Of the
/// two items, the one that says where the server is stays active.
fn join_namesakes(configured: &mut [Item], of_extensions: &mut [Item]) {
    let mut by_name = HashMap::new();
    for item in configured.iter_mut().filter(|item| item.is_active()) {
        by_name.insert(item.name.clone(), item);
    }
    for theirs in of_extensions.iter_mut().filter(|item| item.is_active()) {
        let Some(own) = by_name.get_mut(&theirs.name) else {
            continue;
        };
        if has_endpoint(own) {
            own.reason = "An extension's server of this name fills in what this entry leaves out."
                .to_owned();
            let reason = "The settings have a server of this name, which takes from this one only \
                          what it leaves out.";
            theirs.deactivate(State::Shadowed, reason);
            theirs.shadowed_by.clone_from(&own.file);
        } else {
            theirs.reason = "The members of its entry in the settings are laid over it.".to_owned();
            let reason = "It is no server of its own, but adjusts an extension's of this name.";
            own.deactivate(State::Shadowed, reason);
            own.shadowed_by.clone_from(&theirs.file);
        }
    }
}

/// Strongest first.
fn configured_items(loader: &Loader, launch: &Launch) -> Vec<Item> {
    let report = loader.report();
    let mut items = Vec::new();
    if let Some(command) = report.effective.at("mcp.serverCommand")
        && command.is_truthy()
    {
        let mut entry = Node::empty_table(command.origin);
        entry.put_at("command", command.clone());
        let level = loader.level_of(command);
        items.push(loader.item_for_entry(Capability::Mcps, "mcp", &entry, "gemini", level));
    }
    for layer in report.layers.iter().rev() {
        let Some(entries) = layer.settings().and_then(|tree| tree.get("mcpServers")) else {
            continue;
        };
        for mut item in servers::items(loader, entries, "gemini", layer.role.level()) {
            launch.hold_back_with_layer(layer, &mut item);
            items.push(item);
        }
    }
    items
}

fn extension_items(loader: &Loader, launch: &Launch, extension: &Extension) -> Vec<Item> {
    let mut entries = extension
        .manifest
        .get("mcpServers")
        .cloned()
        .unwrap_or_default();
    extension.fill_in(loader.env, &mut entries);
    EXPANSION.apply_to(&mut entries, |name| launch.variables.get(name));
    let mut items = servers::items(loader, &entries, "extension", Level::User);
    if let Some(barrier) = &extension.off {
        for item in &mut items {
            barrier.hold_back(item);
        }
    }
    items
}

fn has_endpoint(item: &Item) -> bool {
    let has = |member| {
        item.definition
            .as_ref()
            .is_some_and(|it| it.truthy_at(member))
    };
    has("command") || has("url") || has("httpUrl")
}

fn obey_lists(report: &Report, item: &mut Item) {
    let name = item.name.clone();
    switches::obey_list(report, item, EXCLUDED, |listed| listed == name);

    let allowed = report.effective.items_at(ALLOWED);
    if allowed.is_empty() || allowed.iter().any(|it| it.as_str() == Some(&name)) {
        return;
    }
    let mut lacking = Vec::new();
    let mut changes = Vec::new();
    for list in allowed_lists(report) {
        if !list.names.contains(&name) {
            let id = &report.layer(list.layer).id;
            lacking.push(id.as_str());
            changes.push(Change::Add {
                to: Destination::Layer(id.clone()),
                list: KeyPath::dotted(ALLOWED),
                value: Node::new(name.as_str(), Origin::default()),
            });
        }
    }
    let reason = format!("It is missing from {ALLOWED} in {}.", lacking.join(" and "));
    let fix = Fix {
        summary: format!("Add {name} to {ALLOWED}"),
        changes,
        is_safe: false,
    };
    item.disable_with_fix(reason, fix);
}

fn obey_enablement(report: &Report, item: &mut Item, id: LayerId) {
    let layer = report.layer(id);
    if matches!(layer.status, Status::Broken(_)) {
        item.disable("mcp-server-enablement.json is broken, and that stops every server.");
    }
    let key = KeyPath::from_iter([comparable(&item.name).as_str(), "enabled"]);
    if let Some(switch) = layer.applied().and_then(|tree| tree.find(&key)) {
        switches::obey_value(report, item, &key, switch);
    }
}

fn check_program(loader: &mut Loader, launch: &Launch, item: &mut Item) -> Vec<PathBuf> {
    let Some(entry) = item.definition.clone() else {
        return Vec::new();
    };
    // An address beats a command.
    if entry.truthy_at("url") || entry.truthy_at("httpUrl") {
        return Vec::new();
    }
    let command = entry.get("command").unwrap_or(&entry);
    let folder = loader.env.cwd.join(entry.str_at("cwd").unwrap_or_default());
    let launcher = launch.variables.launcher().in_folder(folder);
    let launcher = launcher.with_variables(entry.get("env"));
    // `mcp.serverCommand` holds the arguments too.
    let is_whole_line = command.origin == entry.origin;
    let start = if is_whole_line {
        launcher.shell_line(command.as_str().unwrap_or_default())
    } else {
        launcher.entry(&entry)
    };
    let subject = format!("the server {}", item.name);
    let place = loader.report().place(command.origin);
    start.report(loader, item, &subject, place);
    start.files
}

/// One layer's `mcp.allowed`.
struct AllowedList {
    layer: LayerId,
    names: HashSet<String>,
}

fn allowed_lists(report: &Report) -> Vec<AllowedList> {
    let mut lists = Vec::new();
    for layer in report.layer_ids() {
        let tree = report.layer(layer).applied();
        if let Some(list) = tree.and_then(|tree| tree.at(ALLOWED))
            && list.as_list().is_some()
        {
            let names = list.strings().map(str::to_owned).collect();
            lists.push(AllowedList { layer, names });
        }
    }
    lists
}

fn comparable(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Sets aside each name in a layer's `mcp.allowed` that another layer's lacks, so that the merge
/// gives the names that count.
pub fn intersect_allowed(loader: &mut Loader) {
    let lists = allowed_lists(loader.report());
    if lists.len() < 2 {
        return;
    }
    let mut limits: Vec<(String, HashSet<String>)> = Vec::new();
    for list in &lists {
        let id = loader.report().layer(list.layer).id.clone();
        limits.push((id, list.names.iter().map(|it| comparable(it)).collect()));
    }
    let mut is_any_left = false;
    let mut last_lost = None;
    for list in &lists {
        loader.rewrite(list.layer, |_, tree| {
            for element in tree.at_mut(ALLOWED).map_or(&mut [][..], Node::items_mut) {
                let name = comparable(element.as_str().unwrap_or_default());
                match limits.iter().find(|(_, names)| !names.contains(&name)) {
                    Some((id, _)) => {
                        element.set_aside(format!("The list in {id} lacks it."));
                        last_lost = Some(element.origin);
                    }
                    None => is_any_left = true,
                }
            }
        });
    }
    if !is_any_left && let Some(origin) = last_lost {
        let message = format!("no server is in every layer's {ALLOWED}, so all servers may start");
        let warning = Diagnostic::warning(Code::LeakyRule, message)
            .at(loader.report().place(origin))
            .help("Gemini keeps the names that all lists share, and an empty list limits nothing.");
        loader.emit(warning);
    }
}
