//! Which plugins load.
//!
//! The plugin `kit@acme` loads if all of these hold:
//!
//! 1. `enabledPlugins["kit@acme"]` is `true`.
//! 2. The marketplace `acme` is known, its catalog lists `kit`, and there is a folder for it
//!    (`registry`).
//! 3. Its manifest, if it has one, is valid, and so is every hook that guards a tool (`manifest`).
//! 4. The plugins that it depends on load.
//!
//! A folder among the skills that has a manifest is the plugin `NAME@skills-dir`. It needs no
//! marketplace, and is on unless it is switched off.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::registry::{Located, Registry};
use super::{
    Inactive, MANIFEST, PROVIDER, Plugin, Plugins, SKILLS_MARKETPLACE, manifest, switch_key,
    switch_of,
};
use crate::cascade::Loader;
use crate::environment::FileKind;
use crate::model::{Capability, Code, Diagnostic, Fix, Item, Level, Node, Place};
use crate::targets::claude::definitions::remark;
use crate::targets::claude::places::config_folder;
use crate::targets::claude::settings::Launch;
use crate::targets::claude::switches;

/// Marketplaces whose plugins are part of Claude Code, or come with an option or an account.
const UNLISTED_MARKETPLACES: [&str; 3] = ["builtin", "inline", "synced"];

/// A plugin's row, and the plugin itself as long as nothing has stopped it.
struct Candidate {
    item: Item,
    root: Option<PathBuf>,
    plugin: Option<Plugin>,
}

pub fn find(loader: &mut Loader, launch: &Launch) -> Plugins {
    let mut candidates = from_marketplaces(loader, launch);
    let env = loader.env;
    let user_skills = config_folder(env).join("skills");
    from_skills_folder(loader, launch, &user_skills, Level::User, &mut candidates);
    if !env.is_home(&env.cwd) {
        let project_skills = env.cwd.join(".claude/skills");
        from_skills_folder(
            loader,
            launch,
            &project_skills,
            Level::Project,
            &mut candidates,
        );
    }
    while drop_those_without_dependencies(loader, &mut candidates) {}

    let mut plugins = Plugins::default();
    for candidate in candidates {
        let mut item = candidate.item;
        if let Some(plugin) = candidate.plugin {
            item.offer_switch_off(plugin.switch_off());
            if let Some(sentence) = plugin.unlisted_parts(env) {
                remark(&mut item, &sentence);
            }
            plugins.loaded.push(plugin);
        } else if let Some(root) = candidate.root {
            plugins.inactive.push(Inactive {
                is_switched_off: switch_of(loader, &item.name).is_some_and(|it| !it.is_truthy()),
                id: item.name.clone(),
                root,
                reason: item.reason.clone(),
            });
        }
        loader.add_item(item);
    }
    plugins
}

fn from_marketplaces(loader: &mut Loader, launch: &Launch) -> Vec<Candidate> {
    let settings = loader.settings();
    let mut registry = Registry::read(loader);
    let named = settings.members_at("enabledPlugins");
    let mut ids: Vec<String> = named.map(|(id, _)| id.to_owned()).collect();
    let unnamed = registry
        .installed_ids()
        .filter(|id| switch_of(loader, id).is_none());
    ids.extend(unnamed.map(str::to_owned));

    let mut candidates = Vec::new();
    for id in ids {
        let marketplace = id
            .rsplit_once('@')
            .map_or("", |(_, marketplace)| marketplace);
        if marketplace == SKILLS_MARKETPLACE || UNLISTED_MARKETPLACES.contains(&marketplace) {
            continue;
        }
        let mut candidate = Candidate::new(loader, &id, Level::User);
        candidate.root = registry.any_copy(&id);
        if switch_of(loader, &id).is_none() {
            let reason = "It is installed, but enabledPlugins does not name it.";
            candidate
                .item
                .disable_with_fix(reason, Fix::set(switch_key(&id), true));
            candidate.item.file = Some(registry.installed_file.clone());
        }
        if candidate.item.is_active() {
            match registry.locate(loader, launch, &id) {
                Ok(located) => candidate.load(loader, located),
                Err(absence) => candidate.fail(loader, &absence.cause, absence.help),
            }
        }
        candidates.push(candidate);
    }
    candidates
}

fn from_skills_folder(
    loader: &mut Loader,
    launch: &Launch,
    folder: &Path,
    level: Level,
    candidates: &mut Vec<Candidate>,
) {
    for entry in loader.env.list(folder) {
        let file = entry.path.join(MANIFEST);
        if entry.kind == FileKind::File || !loader.env.exists(&file) {
            continue;
        }
        let name = manifest::name_in(loader.env, &file).unwrap_or(entry.name);
        let mut candidate = Candidate::new(loader, &format!("{name}@{SKILLS_MARKETPLACE}"), level);
        candidate.item.file = Some(file);
        candidate.item.line = None;
        candidate.root = Some(entry.path.clone());
        let came_with_project = level == Level::Project;
        if came_with_project && !launch.is_trusted() {
            candidate
                .item
                .disable("It loads only once you trust this folder in Claude Code.");
        }
        if candidate.item.is_active() {
            let located = Located {
                root: entry.path,
                entry: Node::default(),
            };
            candidate.load(loader, located);
        }
        if let Some(plugin) = &mut candidate.plugin {
            plugin.came_with_project = came_with_project;
        }
        candidates.push(candidate);
    }
}

/// Gives whether any was dropped, since others may in turn depend on that one.
fn drop_those_without_dependencies(loader: &mut Loader, candidates: &mut [Candidate]) -> bool {
    let plugins = candidates.iter().filter_map(|it| it.plugin.as_ref());
    let loading: HashSet<String> = plugins.map(|plugin| plugin.id.clone()).collect();
    let mut has_dropped = false;
    for candidate in candidates {
        let Some(plugin) = &candidate.plugin else {
            continue;
        };
        let mut dependencies = plugin.dependencies().into_iter();
        if let Some(lacking) = dependencies.find(|id| !loading.contains(id)) {
            loader.note_quotation(&lacking, &plugin.manifest);
            let cause = format!("it depends on {lacking}, which does not load");
            candidate.fail(loader, &cause, None);
            has_dropped = true;
        }
    }
    has_dropped
}

impl Candidate {
    /// Its row is placed at its switch, and is disabled if that is not on.
    fn new(loader: &Loader, id: &str, level_without_switch: Level) -> Self {
        let mut item = Item::new(
            Capability::Plugins,
            id,
            PROVIDER,
            level_without_switch,
            None,
        );
        if let Some(switch) = switch_of(loader, id) {
            let level = loader.level_of(switch);
            item = loader.item_for_entry(Capability::Plugins, id, switch, PROVIDER, level);
            item.definition = None;
            if switch.as_bool() != Some(true) {
                let reason = "enabledPlugins does not set it to true";
                let fix = Fix::set(switch_key(id), true);
                switches::disable_by(loader.report(), &mut item, switch, reason, fix);
            }
        }
        Self {
            item,
            root: None,
            plugin: None,
        }
    }

    fn load(&mut self, loader: &mut Loader, located: Located) {
        self.root = Some(located.root.clone());
        match manifest::load(loader, &self.item, located) {
            Ok(plugin) => {
                // The manifest beats the catalog.
                for table in [&plugin.entry, &plugin.manifest] {
                    if let Some(description) = table.str_at("description") {
                        loader.note_quotation(description, table);
                        description.clone_into(&mut self.item.description);
                    }
                }
                self.plugin = Some(plugin);
            }
            Err(cause) => self.fail(loader, &cause, None),
        }
    }

    /// For a plugin that is switched on, and does not load.
    fn fail(&mut self, loader: &mut Loader, cause: &str, help: Option<String>) {
        self.plugin = None;
        let id = self.item.name.clone();
        let advice = help.as_deref().unwrap_or_default();
        let reason = format!("It does not load, because {cause}. {advice}");
        self.item.invalidate(reason.trim_end());

        let message = format!("the plugin {id} does not load, because {cause}");
        let mut warning = Diagnostic::warning(Code::PluginNotLoaded, message);
        warning.help = help;
        warning = match switch_of(loader, &id) {
            Some(switch) => warning
                .at(loader.report().key_place(switch.origin))
                .about(switch_key(&id)),
            None => warning.at(self.item.file.as_deref().map(Place::file)),
        };
        loader.emit(warning);
    }
}
