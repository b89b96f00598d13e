//! Agent roles: the subagents that the model may start.
//!
//! A role is an `[agents.NAME]` table, or a TOML file anywhere below the `agents` folder beside a
//! settings file. Codex passes over a malformed one with a warning.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::layers::trust_fix;
use super::trust::Project;
use super::{codex_home, system_folder};
use crate::cascade::{Loader, OnBroken, first_wins};
use crate::discover::Walk;
use crate::environment::paths;
use crate::model::{Capability, Code, Diagnostic, Dialect, Item, Level, Node, Place};

pub fn load(loader: &mut Loader, project: &Project) {
    let env = loader.env;
    let settings = loader.settings();
    // Strongest first.
    let mut items = Vec::new();
    let mut named_files = HashSet::new();
    for (name, entry) in settings.members_at("agents") {
        if entry.is_table() {
            items.push(declared_role(loader, name, entry));
            named_files.extend(entry.str_at("config_file").map(PathBuf::from));
        }
    }
    for folder in project.folders.iter().rev() {
        let Some(config) = &folder.config else {
            continue;
        };
        for mut item in roles_in(loader, config, Level::Project, &named_files) {
            if !folder.is_trusted() {
                let reason = format!("Its folder {}.", folder.why_untrusted());
                item.disable_with_fix(reason, trust_fix(folder));
            }
            items.push(item);
        }
    }
    let machine = system_folder(env);
    for (folder, level) in [(codex_home(env), Level::User), (machine, Level::Managed)] {
        items.extend(roles_in(loader, &folder, level, &named_files));
    }

    let name_of = |item: &Item| Some(item.name.clone());
    first_wins(&mut items, name_of, |_, _| {
        "A role of this name comes from a stronger layer, or from an earlier file.".to_owned()
    });
    loader.add_items(items);
}

fn declared_role(loader: &mut Loader, name: &str, entry: &Node) -> Item {
    let level = loader.level_of(entry);
    let mut item = loader.item_for_entry(Capability::Agents, name, entry, "codex", level);
    item.description = text_of(entry, "description").unwrap_or_default().into();

    if let Some(reference) = entry.get("config_file")
        && let Some(path) = reference.as_str().map(Path::new)
    {
        loader.named_by_value(path, reference);
        if !loader.env.is_file(path) {
            let place = loader.report().place(reference.origin);
            let cause = "its config_file does not exist";
            reject(loader, &mut item, Code::MissingFile, cause, place);
        } else if let Some(file) = loader.parse_file(path, Dialect::TOML, OnBroken::Skips) {
            describe(&mut item, &file.root);
            if item.name != name {
                loader.note_quotation(&item.name, &file.root);
            }
            if let Some(description) = text_of(&file.root, "description") {
                loader.note_quotation(description, &file.root);
            }
        } else {
            item.invalidate("Its config_file cannot be read.");
        }
    }
    if item.description.is_empty() {
        let place = loader.report().key_place(entry.origin);
        let cause = "it has no description";
        reject(loader, &mut item, Code::MissingKey, cause, place);
    }
    item
}

/// The roles below `folder`, but for the files that an `[agents.NAME]` table has claimed.
fn roles_in(
    loader: &mut Loader,
    folder: &Path,
    level: Level,
    named_files: &HashSet<PathBuf>,
) -> Vec<Item> {
    let mut items = Vec::new();
    for path in Walk::EVERYTHING.files(loader, &folder.join("agents")) {
        let file_name = paths::name_of(&path);
        let Some(stem) = file_name.strip_suffix(".toml") else {
            continue;
        };
        if named_files.contains(&path) {
            continue;
        }
        let mut item = Item::new(Capability::Agents, stem, "codex", level, path.clone());
        match loader.parse_file(&path, Dialect::TOML, OnBroken::Skips) {
            None => item.invalidate("Its file cannot be read."),
            Some(file) => {
                describe(&mut item, &file.root);
                for member in ["name", "description", "developer_instructions"] {
                    if text_of(&file.root, member).is_none() {
                        let cause = format!("it has no {member}");
                        let place = Some(Place::file(&path));
                        reject(loader, &mut item, Code::MissingKey, &cause, place);
                    }
                }
            }
        }
        items.push(item);
    }
    items
}

/// What a role's file says about it beats what its table says.
fn describe(item: &mut Item, file: &Node) {
    if let Some(name) = text_of(file, "name") {
        item.name = name.to_owned();
    }
    if let Some(description) = text_of(file, "description") {
        item.description = description.to_owned();
    }
}

fn text_of<'a>(table: &'a Node, member: &str) -> Option<&'a str> {
    let text = table.str_at(member)?.trim();
    (!text.is_empty()).then_some(text)
}

/// Only a role's first fault is reported.
fn reject(loader: &mut Loader, item: &mut Item, code: Code, cause: &str, place: Option<Place>) {
    if item.is_active() {
        let message = format!("Codex ignores the role {}, because {cause}", item.name);
        loader.emit(Diagnostic::warning(code, message).at(place));
        item.invalidate(format!("It is ignored, because {cause}."));
    }
}
