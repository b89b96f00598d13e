//! The files that define MCP servers.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::locations::Location;
use super::server_entry::{Expands, NonTable, Server};
use super::{Candidate, Content, Discovery, Flavour, ServerStyle};
use crate::cascade::{by_key, merge};
use crate::environment::paths::{normalize, text_of};
use crate::model::{Capability, Diagnostic, Discards, Level, Node, Place, Value};
use crate::targets::pi::settings::opencode;

/// The members in which a plugin can refer to its own folder.
const MEMBERS_WITH_ROOT: [&str; 4] = ["command", "args", "env", "cwd"];

/// One name's entries in OpenCode's files, and the last file that has one.
struct MergedEntry {
    entry: Node,
    location: Location,
    file: PathBuf,
}

impl Discovery<'_, '_> {
    pub(super) fn servers(&mut self, location: &Location, path: &Path, flavour: &Flavour) {
        if let Some(file) = self.parse_file(path) {
            for (name, entry) in file.root.members_at(flavour.under) {
                self.add_server(location, path, name, entry.clone(), flavour);
            }
        }
    }

    fn add_server(
        &mut self,
        location: &Location,
        path: &Path,
        name: &str,
        mut entry: Node,
        flavour: &Flavour,
    ) {
        for (key, member) in entry.members_mut() {
            match flavour.expands {
                Expands::AllButType if matches!(key, "type" | "enabled") => {}
                Expands::Everything | Expands::AllButType => self.expand_variables(member),
                Expands::PluginRoot if MEMBERS_WITH_ROOT.contains(&key) => {
                    self.insert_plugin_root(member, &location.folder);
                }
                Expands::PluginRoot | Expands::Nothing => {}
            }
        }
        let mut server = Server::read(&entry, flavour, self.rules.servers.style);
        server.plugin_folder = location.is_plugin.then(|| location.folder.clone());
        let mut candidate = location.candidate(Capability::Mcps, name, path);
        if entry.is_scalar() && flavour.non_table == NonTable::Skipped {
            candidate.item.invalidate("Its entry is not a table.");
        }
        candidate.item.line = self.loader.report().line(entry.origin);
        candidate.item.definition = Some(entry);
        candidate.flaw = candidate.flaw.or(server.flaw());
        candidate.content = Content::Server(Box::new(server));
        self.found.push(candidate);
    }

    fn insert_plugin_root(&self, value: &mut Node, root: &Path) {
        let own_reference = format!("${{{}PLUGIN_ROOT}}", self.launch.brand.variable_prefix);
        let root = text_of(root);
        value.walk_mut(&mut |_, node| {
            if let Value::Text(text) = &mut node.value {
                let with_own = text.replace(&own_reference, &root);
                *text = with_own.replace("${CLAUDE_PLUGIN_ROOT}", &root);
            }
        });
    }

    pub(super) fn claude_servers(&mut self, location: &Location, second_choice: &Path) {
        let folder = &location.folder;
        let first_choice = if location.level == Level::Project {
            folder.join(".mcp.json")
        } else if location.provider.moved_user_folder(self.launch).is_some() {
            folder.join(".claude.json")
        } else {
            folder.with_added_extension("json")
        };
        let start = self.found.len();
        self.servers(location, &first_choice, &Flavour::CLAUDE);
        if self.found.len() == start {
            self.servers(location, second_choice, &Flavour::CLAUDE);
        }
    }

    pub(super) fn plugin_servers(&mut self, location: &Location, usual: &Path) {
        let flavour = &Flavour::PLUGIN;
        let root = &location.folder;
        let mut path = usual.to_owned();
        let own_folder = format!("{}-plugin", self.launch.brand.folder);
        for folder in [own_folder.as_str(), ".claude-plugin"] {
            let manifest_path = root.join(folder).join("plugin.json");
            let manifest = self.parse_file(&manifest_path);
            let Some(declared) = manifest.as_ref().and_then(|m| m.root.get(flavour.under)) else {
                continue;
            };
            if declared.is_table() {
                return self.servers(location, &manifest_path, flavour);
            }
            if let Some(written) = declared.as_str() {
                path = normalize(&root.join(written.trim()));
                break;
            }
        }
        if !path.starts_with(normalize(root)) && path != usual {
            return;
        }
        let Some(file) = self.parse_file(&path) else {
            return;
        };
        // The file may also be the table of servers itself.
        let servers = file.root.get(flavour.under).unwrap_or(&file.root);
        for (name, entry) in servers.members() {
            self.add_server(location, &path, name, entry.clone(), flavour);
        }
    }

    /// `stem` is the files' name without its extension.
    pub(super) fn merged_servers(&mut self, locations: &[Location], stem: &str) {
        let flavour = &Flavour::OPENCODE;
        let mut merged: IndexMap<String, MergedEntry> = IndexMap::new();
        for location in locations {
            let is_open = self.why_closed(location, Capability::Mcps).is_none();
            for extension in ["json", "jsonc"] {
                let file = location.folder.join(stem).with_extension(extension);
                self.read_from(location, Capability::Mcps, |discovery| {
                    let root = discovery.parse_opencode(&file).unwrap_or_default();
                    for (name, entry) in root.members_at(flavour.under) {
                        if is_open && entry.is_table() {
                            merge_entry(&mut merged, name, entry, location, &file);
                        } else {
                            discovery.add_server(location, &file, name, entry.clone(), flavour);
                        }
                    }
                });
            }
        }
        for (name, last) in merged {
            self.add_server(&last.location, &last.file, &name, last.entry, flavour);
        }
    }

    fn parse_opencode(&mut self, path: &Path) -> Option<Node> {
        if self.is_broken_layer(path) {
            return None;
        }
        let source = self.loader.read(path)?;
        let origin = self.loader.register_file(&source);
        match opencode::parse(self.loader, self.launch, &source, origin) {
            Ok(document) => Some(document.root),
            Err(errors) => {
                for error in errors {
                    let place = Place::new(&source, error.span);
                    let diagnostic = Diagnostic::error(error.code, error.message);
                    self.loader.emit(diagnostic.at(place));
                }
                None
            }
        }
    }

    /// Applies the rules that concern all the servers of one provider. Its candidates are those
    /// from `start` on.
    pub(super) fn finish_providers_servers(&mut self, start: usize) {
        let own = &mut self.found[start..];
        let is_server = |candidate: &Candidate| candidate.item.capability == Capability::Mcps;
        // A null in a folder that is closed is never seen.
        let has_failed = own.iter().any(|candidate| {
            matches!(&candidate.content, Content::Server(server) if server.fails_provider)
                && candidate.item.is_active()
        });
        if has_failed {
            for server in own.iter_mut().filter(|candidate| is_server(candidate)) {
                let reason = "An entry that is null makes this provider give no server at all.";
                server.item.invalidate(reason);
            }
        }
        if self.rules.servers.style == ServerStyle::Uniform {
            own.sort_by_key(|candidate| {
                is_server(candidate) && candidate.item.level == Level::User
            });
        }
    }
}

fn merge_entry(
    merged: &mut IndexMap<String, MergedEntry>,
    name: &str,
    entry: &Node,
    location: &Location,
    file: &Path,
) {
    let earlier = merged
        .get_mut(name)
        .map(|known| std::mem::take(&mut known.entry));
    let mut combined = earlier.unwrap_or_else(|| Node::empty_table(entry.origin));
    merge(
        &mut combined,
        entry.clone(),
        &by_key,
        &mut Discards::default(),
    );
    combined.origin = entry.origin;
    let last = MergedEntry {
        entry: combined,
        location: location.clone(),
        file: file.to_owned(),
    };
    merged.insert(name.to_owned(), last);
}
