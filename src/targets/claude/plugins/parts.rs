//! Where a plugin's skills, commands, agents and output styles lie.
//!
//! Each kind has a usual folder. The catalog's entry can add places. So can the manifest for skills,
//! while for the other kinds its places replace the usual one.

use std::path::{Path, PathBuf};

use super::{PROVIDER, Plugin};
use crate::cascade::Loader;
use crate::discover::SKILL_FILE;
use crate::environment::{Environment, paths};
use crate::model::{Capability, Item, Node};
use crate::targets::claude::definitions::{Named, markdown_files, name_from_path};
use crate::targets::claude::front_matter;
use crate::targets::claude::skills;

/// A kind of part that whyconf does not list.
struct Unlisted {
    /// Its member in the manifest, and its usual file.
    key: &'static str,
    file: &'static str,
    name: &'static str,
}

const UNLISTED: [Unlisted; 4] = [
    Unlisted {
        key: "lspServers",
        file: ".lsp.json",
        name: "language servers",
    },
    Unlisted {
        key: "monitors",
        file: "monitors/monitors.json",
        name: "monitors",
    },
    Unlisted {
        key: "settings",
        file: "settings.json",
        name: "settings",
    },
    Unlisted {
        key: "workflows",
        file: "workflows",
        name: "workflows",
    },
];

/// A name with a dash for every sign that Claude Code does not keep.
pub fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

impl Plugin {
    /// What the manifest and then the catalog's entry have under `key`, one value or element each.
    pub(super) fn declared(&self, key: &str) -> Vec<&Node> {
        let mut values = Vec::new();
        for holder in [&self.manifest, &self.entry] {
            match holder.get(key) {
                Some(list) if list.as_list().is_some() => values.extend(list.items()),
                Some(value) => values.push(value),
                None => {}
            }
        }
        values
    }

    /// `None` for a value that is no path, or a path that leaves the plugin, which is ignored.
    pub(super) fn resolve(&self, value: &Node) -> Option<PathBuf> {
        let path = paths::normalize(&self.root.join(value.as_str()?));
        path.starts_with(paths::normalize(&self.root))
            .then_some(path)
    }

    /// The files and folders of one kind, where the manifest's replace the `usual` folder.
    fn places(&self, key: &str, usual: &str) -> Vec<PathBuf> {
        let mut places = Vec::new();
        if self.manifest.get(key).is_none() {
            places.push(self.root.join(usual));
        }
        let declared = self.declared(key).into_iter();
        places.extend(declared.filter_map(|value| self.resolve(value)));
        places
    }

    pub fn skill_files(&self, loader: &mut Loader) -> Vec<Named> {
        let env = loader.env;
        let declared = self.declared("skills").into_iter();
        let mut places: Vec<PathBuf> = declared.filter_map(|it| self.resolve(it)).collect();
        let usual = self.root.join("skills");
        // Several plugins may share a marketplace's own folder, and each then lists its skills.
        let shares_its_folder = matches!(self.entry.str_at("source"), Some("./" | "."));
        let lists_its_own = shares_its_folder && self.entry.get("skills").is_some();
        if !lists_its_own && env.is_dir(&usual) {
            places.retain(|place| *place != usual);
            places.insert(0, usual.clone());
        } else if places.is_empty() && !self.lies_among_skills() {
            places.push(self.root.clone());
        }

        let mut found = Vec::new();
        for place in places {
            let path = place.join(SKILL_FILE);
            if place != usual && env.is_file(&path) {
                let name = self.name_of_single_skill(env, &place);
                found.push(Named { name, path });
            } else if place != self.root {
                found.extend(skills::skill_files(loader, &place, self.level));
            }
        }
        for skill in &mut found {
            skill.name = plain_name(&skill.name);
        }
        found
    }

    /// A `SKILL.md` at the top of such a plugin is an ordinary skill.
    fn lies_among_skills(&self) -> bool {
        self.entry.is_null()
    }

    fn name_of_single_skill(&self, env: &Environment, folder: &Path) -> String {
        if let Ok(source) = env.read(&folder.join(SKILL_FILE))
            && let Some(name) = front_matter::parse(source).header.str_at("name")
        {
            return name.to_owned();
        }
        paths::name_of(folder)
    }

    pub fn command_files(&self, loader: &mut Loader) -> Vec<Named> {
        let mut found = Vec::new();
        for place in self.places("commands", "commands") {
            if loader.env.is_dir(&place) {
                found.extend(skills::command_files(loader, &place));
            } else {
                found.extend(single_file(place));
            }
        }
        for (name, command) in self.named_commands() {
            if let Some(path) = command.get("source").and_then(|it| self.resolve(it)) {
                let name = name.to_owned();
                found.push(Named { name, path });
            }
        }
        found
    }

    /// The commands whose text is in the manifest itself.
    pub fn inline_commands(&self, loader: &Loader) -> Vec<Item> {
        let mut items = Vec::new();
        for (name, command) in self.named_commands() {
            if command.get("content").is_none() {
                continue;
            }
            let name = self.full_name(name);
            let capability = Capability::Commands;
            let mut item = loader.item_for_entry(capability, &name, command, PROVIDER, self.level);
            item.description = command.str_at("description").unwrap_or_default().to_owned();
            self.adopt(&mut item);
            items.push(item);
        }
        items
    }

    /// `commands` may also be a table from names to sources or texts.
    fn named_commands(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.declared("commands")
            .into_iter()
            .flat_map(Node::members)
    }

    /// Each is named by its path, which its front matter may change.
    pub fn agent_files(&self, loader: &mut Loader) -> Vec<Named> {
        files_in(loader, self.places("agents", "agents"))
    }

    pub fn style_files(&self, loader: &mut Loader) -> Vec<PathBuf> {
        let files = files_in(loader, self.places("outputStyles", "output-styles"));
        files.into_iter().map(|file| file.path).collect()
    }

    /// A sentence on what else it brings, if anything.
    pub(super) fn unlisted_parts(&self, env: &Environment) -> Option<String> {
        let mut names = Vec::new();
        for kind in UNLISTED {
            if !self.declared(kind.key).is_empty() || env.exists(&self.root.join(kind.file)) {
                names.push(kind.name);
            }
        }
        let is_a_bundle = |it: &&Node| it.as_str().is_some_and(|path| !path.ends_with(".json"));
        if self.declared("mcpServers").iter().any(is_a_bundle) {
            names.push("bundled servers");
        }
        if names.is_empty() {
            return None;
        }
        let names = names.join(", ");
        Some(format!(
            "It has parts that whyconf does not model: {names}."
        ))
    }
}

fn files_in(loader: &mut Loader, places: Vec<PathBuf>) -> Vec<Named> {
    let mut found = Vec::new();
    for place in places {
        for path in markdown_files(loader, &place) {
            let name = name_from_path(&place, &path);
            found.push(Named { name, path });
        }
        found.extend(single_file(place));
    }
    found
}

fn single_file(path: PathBuf) -> Option<Named> {
    let name = paths::name_of(&path).strip_suffix(".md")?.to_owned();
    Some(Named { name, path })
}
