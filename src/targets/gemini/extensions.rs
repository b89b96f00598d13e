//! Installed extensions. The modules of servers, hooks and so on find what each brings.

use std::collections::HashSet;
use std::path::PathBuf;

use super::barriers::{Barrier, SwitchFile, skip};
use super::{STRICT_JSON, user_folder};
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Entry, Environment, Platform, paths};
use crate::model::{
    Capability, Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Origin, Place, Report,
};

const MANIFEST: &str = "gemini-extension.json";
/// Says where an extension came from.
const INSTALL_RECORD: &str = ".gemini-extension-install.json";
const ENABLEMENT: SwitchFile = SwitchFile {
    id: "extension-switches",
    path: "extensions/extension-enablement.json",
    about: "Switches extensions by folder. The last rule that covers this folder decides.",
};

pub struct Extension {
    pub name: String,
    /// For a linked extension, the folder that it is linked to.
    pub folder: PathBuf,
    pub manifest: Node,
    /// Why it is not active.
    pub off: Option<Barrier>,
}

impl Extension {
    /// Replaces the variables that an extension's files may use, such as `${extensionPath}`.
    pub fn fill_in(&self, env: &Environment, tree: &mut Node) {
        let is_windows = env.platform == Platform::Windows;
        let separator = if is_windows { "\\" } else { "/" };
        let variables = [
            ("${extensionPath}", paths::text_of(&self.folder)),
            ("${workspacePath}", paths::text_of(&env.cwd)),
            ("${/}", separator.to_owned()),
            ("${pathSeparator}", separator.to_owned()),
        ];
        tree.walk_mut(&mut |_, node| {
            for (variable, value) in &variables {
                if let Some(text) = node.as_str()
                    && text.contains(variable)
                {
                    node.value = text.replace(variable, value).into();
                }
            }
        });
    }
}

pub fn folder(env: &Environment) -> PathBuf {
    user_folder(env).join("extensions")
}

/// Adds an item for each extension, and gives all whose manifest could be read.
pub fn load(loader: &mut Loader) -> Vec<Extension> {
    let env = loader.env;
    let mut entries = env.list(&folder(env));
    // Gemini makes such a folder while it installs an extension.
    entries.retain(|entry| env.is_dir(&entry.path) && !entry.name.ends_with(".lock"));
    if entries.is_empty() {
        return Vec::new();
    }
    let enablement = read_enablement(loader);

    let mut taken_names = HashSet::new();
    let mut extensions = Vec::new();
    for entry in &entries {
        extensions.extend(load_one(loader, entry, &enablement, &mut taken_names));
    }
    extensions
}

/// One malformed entry loses the whole file, so that every extension is on.
fn read_enablement(loader: &mut Loader) -> Node {
    let id = ENABLEMENT.add(loader);
    let enablement = loader.report().layer(id).applied().cloned();
    let enablement = enablement.unwrap_or_default();
    for entry in enablement.children() {
        if !entry.get("overrides").is_some_and(Node::is_list_of_strings) {
            let message = "Gemini ignores this whole file, because an entry has no list of \
                           overrides, so every extension is on";
            let place = loader.report().place(entry.origin);
            loader.emit(Diagnostic::warning(Code::TypeMismatch, message).at(place));
            return Node::default();
        }
    }
    enablement
}

fn load_one(
    loader: &mut Loader,
    entry: &Entry,
    enablement: &Node,
    taken_names: &mut HashSet<String>,
) -> Option<Extension> {
    let record = loader.parse_file(
        &entry.path.join(INSTALL_RECORD),
        STRICT_JSON,
        OnBroken::Skips,
    );
    let record = record.map(|file| file.root).unwrap_or_default();
    let folder = match (record.str_at("type"), record.str_at("source")) {
        (Some("link"), Some(source)) => loader.env.cwd.join(source),
        _ => entry.path.clone(),
    };
    let path = folder.join(MANIFEST);
    let capability = Capability::Extensions;
    let mut item = Item::new(capability, &entry.name, "gemini", Level::User, path.clone());
    let Some(file) = loader.parse_file(&path, STRICT_JSON, OnBroken::Skips) else {
        if loader.env.exists(&path) {
            item.invalidate("Its manifest cannot be read.");
        } else {
            reject(loader, &mut item, "it has no gemini-extension.json");
        }
        loader.add_item(item);
        return None;
    };
    let manifest = file.root;
    item.name = manifest.str_at("name").unwrap_or(&entry.name).to_owned();
    item.description = manifest.str_at("description").unwrap_or_default().into();

    if let Some(cause) = manifest_fault(&manifest) {
        reject(loader, &mut item, cause);
    }
    obey_security(loader.report(), &mut item, &record);
    if item.is_active() && !taken_names.insert(item.name.clone()) {
        let message = format!("two extensions are named {}", item.name);
        loader.emit(Diagnostic::fatal(Code::Duplicate, message).at(Place::file(&path)));
        item.invalidate("Another extension has this name, and Gemini does not start like this.");
    }
    obey_enablement(loader.env, &mut item, enablement);
    if item.is_active() && !manifest.items_at("settings").is_empty() {
        let caveat = "whyconf does not read the values of its settings, so they show unexpanded.";
        item.reason = format!("{} {caveat}", item.reason).trim().to_owned();
    }

    let extension = Extension {
        name: item.name.clone(),
        folder,
        manifest,
        off: barrier_of(&item),
    };
    loader.add_item(item);
    Some(extension)
}

fn barrier_of(item: &Item) -> Option<Barrier> {
    if item.is_active() {
        return None;
    }
    Some(Barrier {
        reason: format!("The extension {} is off. {}", item.name, item.reason),
        fix: item.fix.as_deref().cloned(),
    })
}

fn reject(loader: &mut Loader, item: &mut Item, cause: &str) {
    loader.emit(skip(item, "extension", Code::PluginNotLoaded, cause));
}

fn manifest_fault(manifest: &Node) -> Option<&'static str> {
    if !manifest.truthy_at("name") || !manifest.truthy_at("version") {
        return Some("its manifest needs a name and a version");
    }
    let fits = |c: char| c.is_ascii_alphanumeric() || c == '-';
    if !manifest
        .str_at("name")
        .is_some_and(|name| name.chars().all(fits))
    {
        return Some("its name may hold only letters, digits and dashes");
    }
    None
}

fn obey_security(report: &Report, item: &mut Item, record: &Node) {
    let settings = &report.effective;
    let is_from_git = matches!(record.str_at("type"), Some("git" | "github-release"));
    if settings.items_at("security.allowedExtensions").is_empty() {
        let key = "security.blockGitExtensions";
        if is_from_git && settings.truthy_at(key) {
            let reason = format!("It was installed from git, and {key} is true.");
            item.disable_with_fix(reason, Fix::set(KeyPath::dotted(key), false));
        }
    } else if record.str_at("source").is_none() {
        item.disable("security.allowedExtensions is set, and it has no record of its source.");
    } else if item.is_active() {
        item.reason = "It loads only if a pattern in security.allowedExtensions fits its source, \
                       which whyconf does not check."
            .to_owned();
    }
}

/// A rule is a folder with a final slash, with `*` after it for all below, and with `!` before it
/// to switch the extension off.
fn obey_enablement(env: &Environment, item: &mut Item, enablement: &Node) {
    let key = KeyPath::from_iter([item.name.as_str(), "overrides"]);
    let written = enablement.find(&key).map_or(&[][..], Node::items);
    let mut rules: Vec<&str> = written.iter().filter_map(Node::as_str).collect();
    let folder = paths::text_of(&env.cwd).replace('\\', "/");
    let here = format!("/{}/", folder.trim_matches('/')).replace("//", "/");

    let deciding = rules.iter().rfind(|rule| covers(rule, &here));
    let is_off = deciding.is_some_and(|rule| rule.starts_with('!'));

    // The edit puts a rule for this folder last, in place of any that it had.
    let from_here = format!("{here}*");
    rules.retain(|rule| rule.trim_start_matches('!') != from_here);
    let opposite = format!("{}{from_here}", if is_off { "" } else { "!" });
    rules.push(&opposite);
    let list = Node::from_json(&serde_json::json!(rules), Origin::default());
    let mut fix = Fix::set(key, list.value).in_layer(ENABLEMENT.id);
    let state = if is_off { "on" } else { "off" };
    fix.summary = format!("Switch the extension {} {state} in this folder", item.name);
    if is_off {
        let reason = "extension-enablement.json switches it off in this folder.";
        item.disable_with_fix(reason, fix);
    } else {
        item.offer_switch_off(fix);
    }
}

fn covers(rule: &str, folder: &str) -> bool {
    let path = rule.strip_prefix('!').unwrap_or(rule);
    match path.strip_suffix('*') {
        Some(above) => folder.starts_with(above),
        None => folder == path,
    }
}
