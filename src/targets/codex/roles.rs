//! Agent roles: the subagents that the model may start.
//!
//! A role is an `[agents.NAME]` table, or a TOML file anywhere below the `agents` folder beside a
//! settings file. Roles do not come from the merged settings. Codex takes the layers one by one,
//! passes over a malformed role with a warning, and lets a sound one replace that of a weaker layer.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::layers::{PROFILE, SYSTEM, USER, trust_fix};
use super::trust::{Project, ProjectFolder};
use super::{SCHEMA, codex_home, features, refusals, system_folder};
use crate::cascade::{Loader, OnBroken, check, first_wins, rename_old_keys};
use crate::discover::Walk;
use crate::environment::paths;
use crate::model::{
    Capability, Code, Diagnostic, Dialect, Item, KeyPath, Level, Node, Origin, Place, Report, Role,
};
use crate::targets::switches;

const NICKNAMES: &str = "nickname_candidates";

/// Where one layer's roles come from.
struct Scope<'p> {
    /// The layer's `[agents]` table.
    tables: Node,
    /// The folder that may hold `agents`.
    folder: Option<PathBuf>,
    level: Level,
    untrusted: Option<&'p ProjectFolder>,
}

/// Why Codex ignores a role.
struct Fault {
    code: Code,
    /// Completes "it is ignored, because".
    cause: String,
    place: Option<Place>,
}

pub fn load(loader: &mut Loader, project: &Project) {
    // The descriptions of the weaker layers' roles, by name.
    let mut descriptions: HashMap<String, String> = HashMap::new();
    let mut by_scope = Vec::new();
    let held = loader.hold_diagnostics();
    for scope in scopes(loader, project) {
        let mut items = roles_of(loader, &scope);
        for item in items.iter_mut().filter(|item| item.is_active()) {
            if item.description.is_empty() {
                inherit_description(loader, item, &descriptions);
            }
            if let Some(folder) = scope.untrusted {
                let reason = format!("Its folder {}.", folder.why_untrusted());
                item.disable_with_fix(reason, trust_fix(folder));
            }
            if item.is_active() {
                descriptions.insert(item.name.clone(), item.description.clone());
            }
        }
        by_scope.push(items);
    }

    let mut items: Vec<Item> = by_scope.into_iter().rev().flatten().collect();
    // A profile shares its folder with the user's file, so the roles there have been read twice.
    let mut diagnostics = loader.release_diagnostics(held);
    let mut said = HashSet::new();
    diagnostics.retain(|diagnostic| {
        let file = diagnostic.place.as_ref().and_then(Place::path);
        said.insert((diagnostic.message.clone(), file.map(Path::to_owned)))
    });
    loader.emit_all(diagnostics);
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert((item.name.clone(), item.file.clone(), item.line)));
    first_wins(&mut items, name_of, |_, _| {
        "A stronger layer has a role of this name, which takes from this one only what it leaves \
         out."
            .to_owned()
    });
    for item in &mut items {
        obey_switches(loader.report(), item);
    }
    loader.add_items(items);
}

fn name_of(item: &Item) -> Option<String> {
    Some(item.name.clone())
}

/// Weakest first.
fn scopes<'p>(loader: &Loader, project: &'p Project) -> Vec<Scope<'p>> {
    let report = loader.report();
    let tables_of = |tree: Option<&Node>| {
        let tables = tree.and_then(|tree| tree.get("agents"));
        tables.map(Node::kept).unwrap_or_default()
    };
    let mut scopes = Vec::new();
    let mut above_project = Vec::new();
    for layer in report.layers.iter().filter(|it| it.role != Role::Project) {
        let folder = match layer.id.as_str() {
            SYSTEM => Some(system_folder(loader.env)),
            USER | PROFILE => Some(codex_home(loader.env)),
            _ => None,
        };
        let scope = Scope {
            tables: tables_of(layer.applied()),
            folder,
            level: layer.role.level(),
            untrusted: None,
        };
        if scope.folder.is_some() {
            scopes.push(scope);
        } else {
            above_project.push(scope);
        }
    }
    for folder in &project.folders {
        let Some(config) = &folder.config else {
            continue;
        };
        let layer = loader.layer_of_file(&config.join("config.toml"));
        scopes.push(Scope {
            tables: tables_of(layer.and_then(|id| report.layer(id).applied())),
            folder: Some(config.clone()),
            level: Level::Project,
            untrusted: (!folder.is_trusted()).then_some(folder),
        });
    }
    scopes.extend(above_project);
    scopes
}

fn roles_of(loader: &mut Loader, scope: &Scope) -> Vec<Item> {
    let mut items = Vec::new();
    let mut claimed_files = HashSet::new();
    for (name, entry) in scope.tables.members() {
        if !entry.is_table() {
            continue;
        }
        let mut item = loader.item_for_entry(Capability::Agents, name, entry, "codex", scope.level);
        match read_table(loader, &mut item, entry) {
            Ok(()) => claimed_files.extend(entry.str_at("config_file").map(PathBuf::from)),
            Err(fault) => fault.report(loader, &mut item),
        }
        items.push(item);
    }
    if let Some(folder) = &scope.folder {
        for path in Walk::EVERYTHING.files(loader, &folder.join("agents")) {
            if !claimed_files.contains(&path) {
                items.extend(role_in_file(loader, &path, scope.level));
            }
        }
    }
    first_wins(&mut items, name_of, |_, _| {
        "Its name is taken in its own layer, where tables come first, and then files by name."
            .to_owned()
    });
    items
}

fn read_table(loader: &mut Loader, item: &mut Item, entry: &Node) -> Result<(), Fault> {
    item.description = text_of(entry, "description").unwrap_or_default().into();
    check_own_members(loader.report(), entry)?;
    let Some(reference) = entry.get("config_file") else {
        return Ok(());
    };
    let path = Path::new(reference.as_str().unwrap_or_default());
    loader.named_by_value(path, reference);
    let place = loader.report().place(reference.origin);
    if !loader.env.is_file(path) {
        let cause = "its config_file does not exist";
        return Err(Fault::new(Code::MissingFile, cause, place));
    }
    let Some(file) = loader.parse_file(path, Dialect::TOML, OnBroken::Skips) else {
        item.invalidate("Its config_file cannot be read.");
        return Ok(());
    };
    let own_name = item.name.clone();
    describe(loader, item, &file.root);
    if item.name != own_name {
        loader.note_quotation(&item.name, &file.root);
    }
    let checked = check_file(loader.report(), &file.root);
    if let Err(fault) = &checked {
        loader.note_quotation(&fault.cause, &file.root);
    }
    checked
}

fn role_in_file(loader: &mut Loader, path: &Path, level: Level) -> Option<Item> {
    let file_name = paths::name_of(path);
    let stem = file_name.strip_suffix(".toml")?;
    let mut item = Item::new(Capability::Agents, stem, "codex", level, path.to_owned());
    let Some(file) = loader.parse_file(path, Dialect::TOML, OnBroken::Skips) else {
        item.invalidate("Its file cannot be read.");
        return Some(item);
    };
    describe(loader, &mut item, &file.root);
    let required = ["name", "developer_instructions"];
    if let Some(member) = required.iter().find(|it| text_of(&file.root, it).is_none()) {
        let cause = format!("it has no {member}");
        Fault::new(Code::MissingKey, cause, Some(Place::file(path))).report(loader, &mut item);
    } else if let Err(fault) = check_file(loader.report(), &file.root) {
        fault.report(loader, &mut item);
    }
    Some(item)
}

/// What a role's file says about it beats what its table says.
fn describe(loader: &mut Loader, item: &mut Item, file: &Node) {
    if let Some(name) = text_of(file, "name") {
        item.name = name.to_owned();
    }
    if let Some(description) = text_of(file, "description") {
        item.description = description.to_owned();
        // It can end up in the item of a table, or of a stronger layer's role.
        loader.note_quotation(description, file);
    }
}

fn text_of<'a>(table: &'a Node, member: &str) -> Option<&'a str> {
    let text = table.str_at(member)?.trim();
    (!text.is_empty()).then_some(text)
}

/// Besides its own members, a role's file holds settings. Unlike in `config.toml`, an unknown key at
/// the top is a fault here, and no other layer can make up for a mistake.
fn check_file(report: &Report, file: &Node) -> Result<(), Fault> {
    check_own_members(report, file)?;
    let mut settings = file.clone();
    for own in ["name", "description", NICKNAMES] {
        settings.take_at(own);
    }
    rename_old_keys(&SCHEMA, &mut settings);
    refusals::forget_untrusted_policy(&mut settings);
    for violation in check(&SCHEMA, &settings) {
        let key = &violation.key;
        let place = report.key_place(violation.origin);
        if !violation.is_unknown() {
            return Err(Fault::new(Code::TypeMismatch, violation.message(), place));
        }
        if key.len() == 1 || features::is_no_switch(key, &settings) {
            let cause = format!("its file has the unknown key {key}");
            return Err(Fault::new(Code::UnknownKey, cause, place));
        }
    }
    match refusals::of_entries(&settings).first() {
        Some(refusal) => {
            let place = report.place(refusal.origin);
            Err(Fault::new(Code::RefusedValue, refusal.message(), place))
        }
        None => Ok(()),
    }
}

/// `role` is a role's table, or its file.
fn check_own_members(report: &Report, role: &Node) -> Result<(), Fault> {
    let fault = |cause: String, origin: Origin| {
        Err(Fault::new(Code::RefusedValue, cause, report.place(origin)))
    };
    for member in ["description", "developer_instructions"] {
        if let Some(value) = role.get(member)
            && text_of(role, member).is_none()
        {
            return fault(format!("its {member} holds no text"), value.origin);
        }
    }
    if let Some(list) = role.get(NICKNAMES)
        && !are_nicknames(list.items())
    {
        let cause = format!(
            "its {NICKNAMES} must be a list of different names, made of ASCII letters, digits, \
             spaces, - and _"
        );
        return fault(cause, list.origin);
    }
    Ok(())
}

fn are_nicknames(list: &[Node]) -> bool {
    let fits = |c: char| c.is_ascii_alphanumeric() || " -_".contains(c);
    let mut seen = HashSet::new();
    for element in list {
        let name = element.as_str().unwrap_or_default().trim();
        if name.is_empty() || !name.chars().all(fits) || !seen.insert(name) {
            return false;
        }
    }
    !list.is_empty()
}

fn inherit_description(loader: &mut Loader, item: &mut Item, weaker: &HashMap<String, String>) {
    if let Some(description) = weaker.get(&item.name) {
        item.description.clone_from(description);
        return;
    }
    let place = match &item.definition {
        Some(table) => loader.report().key_place(table.origin),
        None => item.file.as_deref().map(Place::file),
    };
    Fault::new(Code::MissingKey, "it has no description", place).report(loader, item);
}

fn obey_switches(report: &Report, item: &mut Item) {
    let settings = &report.effective;
    let second_kind = ["features.multi_agent_v2", "features.multi_agent_v2.enabled"];
    if second_kind
        .iter()
        .any(|key| settings.bool_at(key) == Some(true))
    {
        return;
    }
    switches::obey(report, item, &KeyPath::dotted("agents.enabled"));
    if item.is_active() && !features::is_on(settings, "multi_agent") {
        item.reason = "features.multi_agent is false, so only a model that always has subagents \
                       is offered it. agents.enabled switches them off for every model."
            .to_owned();
    }
}

impl Fault {
    fn new(code: Code, cause: impl Into<String>, place: Option<Place>) -> Self {
        let cause = cause.into();
        Self { code, cause, place }
    }

    fn report(self, loader: &mut Loader, item: &mut Item) {
        let Self { code, cause, place } = self;
        let message = format!("Codex ignores the role {}, because {cause}", item.name);
        loader.emit(Diagnostic::warning(code, message).at(place));
        item.invalidate(format!("It is ignored, because {cause}."));
    }
}
