//! Runs the rows of the provider table.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::Document;
use super::providers::{At, Naming, Provider, Row, Scanner};
use super::{Candidate, Content, Discovery, RuleFile};
use crate::cascade::{OnBroken, ParsedFile};
use crate::environment::FileKind;
use crate::environment::paths::{self, folder_of, name_of};
use crate::formats::{Blank, Dialect, parse_text};
use crate::model::{Capability, Item, Level, Node, Severity};

/// A folder that a provider looks in.
#[derive(Clone)]
pub struct Spot {
    pub provider: &'static str,
    pub folder: PathBuf,
    pub level: Level,
    /// Steps up from the working folder.
    pub depth: i32,
    /// The plugin whose root this is.
    pub plugin: Option<String>,
}

impl Spot {
    pub fn new(provider: &'static str, folder: PathBuf, level: Level) -> Self {
        Self {
            provider,
            folder,
            level,
            depth: 0,
            plugin: None,
        }
    }

    pub fn candidate(&self, capability: Capability, name: &str, file: &Path) -> Candidate {
        let name = match (&self.plugin, capability) {
            (Some(plugin), Capability::Skills | Capability::SlashCommands | Capability::Mcps) => {
                format!("{plugin}:{name}")
            }
            _ => name.to_owned(),
        };
        Candidate::new(Item::new(
            capability,
            name,
            self.provider,
            self.level,
            file.to_owned(),
        ))
    }
}

pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn strip_any<'a>(name: &'a str, endings: &[&str]) -> &'a str {
    endings
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(name)
}

impl Discovery<'_, '_> {
    pub(super) fn run_provider(&mut self, provider: &Provider) {
        let start = self.found.len();
        let held = self.loader.hold_diagnostics();
        let mut servers_failed = false;
        // Most providers have no folder at all, and one look says so for all their rows.
        let mut absent: Vec<(PathBuf, bool)> = Vec::new();
        for Row(capability, places, below, scanner) in provider.rows {
            let mut spots: Vec<Spot> = places
                .iter()
                .flat_map(|at| self.spots(provider, *at))
                .collect();
            spots.retain(|spot| {
                let known = absent
                    .iter()
                    .find(|(folder, _)| folder.as_os_str() == spot.folder.as_os_str())
                    .map(|(_, absent)| *absent);
                let is_absent = known.unwrap_or_else(|| !self.loader.env.exists(&spot.folder));
                absent.extend(known.is_none().then(|| (spot.folder.clone(), is_absent)));
                !is_absent || matches!(scanner, Scanner::FirstServers)
            });
            if let Scanner::ListedModules = scanner {
                self.listed_modules(&spots, below);
                continue;
            }
            for spot in &spots {
                servers_failed |=
                    !self.run_scanner(*capability, spot, &spot.folder.join(below), *scanner);
            }
        }
        let mut faults = self.loader.release_diagnostics(held);
        // xcsh never opens the files of a provider that is off, so their faults cost it nothing.
        if self
            .settings
            .items_at("disabledProviders")
            .iter()
            .any(|off| off.as_str() == Some(provider.id))
        {
            for fault in &mut faults {
                fault.severity = Severity::Note;
                fault.help = Some(format!(
                    "This matters only once the provider {} is switched on.",
                    provider.id
                ));
            }
        }
        self.loader.emit_all(faults);
        for candidate in self.found[start..]
            .iter_mut()
            .filter(|candidate| servers_failed && candidate.is_active(Capability::Mcps))
        {
            candidate
                .item
                .invalidate("An entry that is null makes this provider give no server at all.");
        }
    }

    fn spots(&self, provider: &Provider, at: At) -> Vec<Spot> {
        let env = self.loader.env;
        let project = |depth: usize, folder| Spot {
            depth: depth as i32,
            ..Spot::new(provider.id, folder, Level::Project)
        };
        let user = |folder| Spot::new(provider.id, folder, Level::User);
        let walk = || {
            paths::up_to(&env.cwd, self.repo.or(Some(&env.real_home)))
                .into_iter()
                .enumerate()
        };
        match at {
            At::P => vec![project(0, env.cwd.join(provider.project))],
            At::Cwd => vec![project(0, env.cwd.clone())],
            At::U => vec![user(env.home.join(provider.user))],
            At::NativeU => vec![user(self.launch.folders.native_user())],
            At::Agent => vec![user(self.launch.folders.agent.clone())],
            At::Walk => walk()
                .map(|(depth, folder)| project(depth, folder.join(provider.project)))
                .collect(),
            At::BareWalk => {
                let visible = walk().filter(|(_, folder)| !name_of(folder).starts_with('.'));
                visible
                    .map(|(depth, folder)| project(depth, folder.to_owned()))
                    .collect()
            }
            At::Nearest => {
                let folders = paths::up_to(&env.cwd, self.repo)
                    .into_iter()
                    .map(|folder| folder.join(provider.project));
                // xcsh fills its own root at every start.
                let filled = |folder: &PathBuf| {
                    *folder == self.launch.folders.root || !env.list_unsorted(folder).is_empty()
                };
                folders
                    .enumerate()
                    .find(|(_, folder)| filled(folder))
                    .map(|(depth, folder)| project(depth, folder))
                    .into_iter()
                    .collect()
            }
            At::AgentFolders => {
                let names = [".agent", ".agents"];
                let in_project = walk().flat_map(|(depth, folder)| {
                    names.map(|name| project(depth, folder.join(name)))
                });
                in_project
                    .chain(names.map(|name| user(env.home.join(name))))
                    .collect()
            }
            At::PluginRoots => self
                .plugin_roots
                .iter()
                .map(|root| root.spot(provider.id))
                .collect(),
        }
    }

    /// False if the provider then gives no servers at all.
    fn run_scanner(
        &mut self,
        capability: Capability,
        spot: &Spot,
        path: &Path,
        scanner: Scanner,
    ) -> bool {
        let env = self.loader.env;
        match scanner {
            Scanner::Skill { needs_description } => self.skills(spot, path, needs_description),
            Scanner::Scan(extensions, naming) => {
                self.scan(capability, spot, path, extensions, naming)
            }
            Scanner::File { even_empty } => self.file(capability, spot, path, even_empty),
            Scanner::InnerFile => self.file(
                capability,
                &Spot {
                    depth: -1,
                    ..spot.clone()
                },
                path,
                false,
            ),
            Scanner::NativeHooks => {
                for entry in env
                    .list(path)
                    .iter()
                    .filter(|entry| entry.kind == FileKind::File && !entry.name.starts_with('.'))
                {
                    self.hook(spot, &entry.path, &name_of(path), stem(&entry.name));
                }
            }
            Scanner::ToolFolders => {
                for entry in env
                    .list(path)
                    .iter()
                    .filter(|entry| entry.kind == FileKind::Folder && !entry.name.starts_with('.'))
                {
                    let index = entry.path.join("index.ts");
                    self.found.extend(
                        env.is_file(&index)
                            .then(|| spot.candidate(capability, &entry.name, &index)),
                    );
                }
            }
            Scanner::Modules => self.modules(spot, path),
            Scanner::ExtensionManifests { dot_folders } => {
                self.extension_manifests(spot, path, dot_folders)
            }
            Scanner::Servers(flavour) => return self.servers(spot, path, flavour),
            Scanner::FirstServers => return self.first_servers(spot, path),
            Scanner::ClineRules => {
                let name = name_of(path);
                let nearest = env
                    .cwd
                    .ancestors()
                    .map(|folder| folder.join(&name))
                    .find(|path| env.exists(path) || env.is_link(path));
                match nearest {
                    Some(folder) if env.is_dir(&folder) && !env.is_link(&folder) => {
                        self.scan(capability, spot, &folder, &["md"], Naming::Stem)
                    }
                    Some(file) => self.rule(spot, "clinerules", &file, true),
                    None => {}
                }
            }
            Scanner::Hosts => self.hosts(spot, path),
            Scanner::ListedModules => {}
        }
        true
    }

    /// A JSON or TOML file that may be absent or empty.
    pub(super) fn data(&mut self, path: &Path) -> Option<Arc<ParsedFile>> {
        if let Some(known) = self.parsed.get(path) {
            return known.clone();
        }
        let is_toml = path
            .extension()
            .is_some_and(|extension| extension == "toml");
        let dialect = if is_toml {
            Dialect::TOML
        } else {
            Dialect {
                blank: Blank::ZeroBytes,
                ..Dialect::JSON
            }
        };
        let held = self.loader.hold_diagnostics();
        let data = self
            .loader
            .parse_file(path, dialect, OnBroken::Skips)
            .map(Arc::new);
        let is_settings_layer = self
            .loader
            .report()
            .layer_of_file(path)
            .is_some_and(|id| self.loader.report().layer(id).fault.is_some());
        let mut faults = self.loader.release_diagnostics(held);
        // Claude's state file holds far more than servers, so none of its text is shown.
        for place in faults.iter_mut().filter_map(|fault| fault.place.as_mut()) {
            place.quotable = !path.ends_with(".claude.json");
        }
        if !is_settings_layer {
            self.loader.emit_all(faults);
        }
        self.parsed.insert(path.to_owned(), data.clone());
        data
    }

    fn scan(
        &mut self,
        capability: Capability,
        spot: &Spot,
        folder: &Path,
        extensions: &[&str],
        naming: Naming,
    ) {
        for path in super::SCAN.files(self.loader, folder) {
            let file_name = name_of(&path);
            let extension = file_name
                .rsplit_once('.')
                .map_or("", |(_, extension)| extension);
            if !extensions.is_empty() && !extensions.contains(&extension) {
                continue;
            }
            let name = match naming {
                Naming::Stem => stem(&file_name).to_owned(),
                Naming::Declared => self
                    .declared_name(&path, extension)
                    .unwrap_or_else(|| stem(&file_name).to_owned()),
                Naming::Instruction { required: true }
                    if !file_name.ends_with(".instructions.md") =>
                {
                    continue;
                }
                Naming::Instruction { .. } => {
                    strip_any(&file_name, &[".instructions.md", ".md"]).to_owned()
                }
                Naming::Script => {
                    strip_any(&file_name, &[".ts", ".js", ".sh", ".bash", ".py"]).to_owned()
                }
                Naming::ShellHook => {
                    self.hook(
                        spot,
                        &path,
                        &name_of(folder),
                        strip_any(&file_name, &[".sh", ".bash", ".zsh", ".fish"]),
                    );
                    continue;
                }
                Naming::PrefixedHook => {
                    let prefixed = stem(&file_name)
                        .split_once('-')
                        .filter(|(kind, tool)| matches!(*kind, "pre" | "post") && !tool.is_empty());
                    let (kind, tool) = prefixed.unwrap_or(("pre", stem(&file_name)));
                    self.hook(spot, &path, kind, tool);
                    continue;
                }
            };
            if capability == Capability::Rules {
                self.rule(spot, &name, &path, true);
            } else {
                self.found.push(spot.candidate(capability, &name, &path));
            }
        }
    }

    fn declared_name(&mut self, path: &Path, extension: &str) -> Option<String> {
        let header = match extension {
            "md" => Document::parse(self.loader.read(path)?.text()).header,
            "json" => parse_text(self.loader.read(path)?.text(), Dialect::JSON)?,
            _ => return None,
        };
        header
            .get("name")
            .filter(|name| name.is_truthy())
            .map(Node::bare)
    }

    fn hook(&mut self, spot: &Spot, path: &Path, kind: &str, tool: &str) {
        let mut candidate = spot.candidate(Capability::Hooks, &name_of(path), path);
        candidate.key = format!("{kind}:{tool}:{}", candidate.item.name);
        candidate.item.description = format!(
            "Runs {} the tool {tool}.",
            if kind == "pre" { "before" } else { "after" }
        );
        candidate.flaw = tool.is_empty().then_some("It names no tool.");
        self.found.push(candidate);
    }

    fn rule(&mut self, spot: &Spot, name: &str, path: &Path, even_empty: bool) {
        let Some(source) = self
            .loader
            .read(path)
            .filter(|source| even_empty || !source.text().is_empty())
        else {
            return;
        };
        let rule = RuleFile::parse(&source);
        let mut candidate = spot.candidate(Capability::Rules, name, path);
        candidate.item.description.clone_from(&rule.description);
        candidate.flaw = candidate
            .flaw
            .or(rule.body.is_empty().then_some("Its body is empty."));
        self.found.push(Candidate {
            content: Content::Rule(rule),
            ..candidate
        });
    }

    fn file(&mut self, capability: Capability, spot: &Spot, path: &Path, even_empty: bool) {
        if capability == Capability::Rules {
            return self.rule(spot, stem(&name_of(path)), path, even_empty);
        }
        let Some(source) = self
            .loader
            .read(path)
            .filter(|source| even_empty || !source.text().is_empty())
        else {
            return;
        };
        let depth = (spot.level == Level::Project).then_some(spot.depth);
        let key = match depth {
            Some(depth) if capability == Capability::ContextFiles => {
                format!("project:{}", depth.max(0))
            }
            _ => spot.level.word().to_owned(),
        };
        self.found.push(Candidate {
            key,
            content: Content::Text { source, depth },
            ..spot.candidate(capability, &name_of(path), path)
        });
    }

    fn extension_manifests(&mut self, spot: &Spot, folder: &Path, dot_folders: bool) {
        for entry in self.loader.env.list(folder) {
            let path = entry.path.join("gemini-extension.json");
            let listed =
                entry.kind == FileKind::Folder && (dot_folders || !entry.name.starts_with('.'));
            let Some(manifest) = listed
                .then(|| self.data(&path))
                .flatten()
                .filter(|data| !data.source.text().is_empty())
            else {
                continue;
            };
            // The provider that takes dot folders also takes any name that is not null.
            let name = manifest.root.get("name").filter(|name| {
                if dot_folders {
                    !name.is_null()
                } else {
                    name.is_truthy()
                }
            });
            let name = name.map_or_else(|| name_of(folder_of(&path)), Node::bare);
            self.found
                .push(spot.candidate(Capability::Extensions, &name, &path));
        }
    }

    fn hosts(&mut self, spot: &Spot, path: &Path) {
        let Some(data) = self.data(path) else { return };
        for (name, entry) in data.root.members_at("hosts") {
            let mut entry = entry.clone();
            crate::formats::dotenv::Expansion::BRACES
                .apply_to(&mut entry, |name| self.variables.raw(name));
            let mut candidate = spot.candidate(Capability::Ssh, name, path);
            if name.trim().is_empty() || !entry.truthy_at("host") {
                candidate
                    .item
                    .invalidate("An entry needs a name and a host.");
            }
            candidate.item.line = self.loader.report().line(entry.origin);
            candidate.item.definition = Some(entry);
            self.found.push(candidate);
        }
    }
}
