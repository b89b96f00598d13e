//! Runs the rows of a provider's table.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::candidate::TextFile;
use super::files::stem;
use super::locations::Location;
use super::rules::RuleKind;
use super::{Content, Discovery, Naming, Provider, Reader, Row};
use crate::cascade::{OnBroken, ParsedFile};
use crate::environment::FileKind;
use crate::environment::paths::name_of;
use crate::formats::dotenv::Expansion;
use crate::model::{Capability, Dialect, Level, Node, Severity};
use crate::targets::pi::settings::JSON;

/// Claude's file of this name holds far more than servers, so none of its text is ever shown.
const PRIVATE_FILE: &str = ".claude.json";

impl Discovery<'_, '_> {
    pub(super) fn run_provider(&mut self, provider: &'static Provider) {
        let start = self.found.len();
        // Most providers have no folder at all, and one look says so for all their rows.
        let mut folder_exists: HashMap<OsString, bool> = HashMap::new();
        for Row(capability, places, below, reader) in provider.rows.iter().copied().flatten() {
            let mut locations = Vec::new();
            for &place in *places {
                locations.extend(self.locations(provider, place, *capability));
            }
            // Claude's main file lies beside its folder, and not in it.
            if !matches!(reader, Reader::ClaudeServers) {
                locations.retain(|location| {
                    *folder_exists
                        .entry(location.folder.clone().into_os_string())
                        .or_insert_with(|| self.loader.env.exists(&location.folder))
                });
            }
            self.run_row(*capability, &locations, below, *reader);
        }
        self.finish_providers_servers(start);
    }

    fn run_row(
        &mut self,
        capability: Capability,
        locations: &[Location],
        below: &str,
        reader: Reader,
    ) {
        match reader {
            Reader::ListedModules => self.listed_modules(locations, below),
            Reader::MergedServers => self.merged_servers(locations, below),
            _ => {
                for location in locations {
                    let path = location.folder.join(below);
                    self.read_from(location, capability, |discovery| {
                        discovery.read(capability, location, &path, reader);
                    });
                }
            }
        }
    }

    /// Runs `read`, and disables what it finds if the location is closed. The program never opens
    /// such files, so their faults become notes.
    pub(super) fn read_from(
        &mut self,
        location: &Location,
        capability: Capability,
        read: impl FnOnce(&mut Self),
    ) {
        let start = self.found.len();
        let held = self.loader.hold_diagnostics();
        read(self);
        let mut faults = self.loader.release_diagnostics(held);
        if self.found.len() == start && faults.is_empty() {
            return;
        }
        if let Some(closed) = self.why_closed(location, capability) {
            for fault in &mut faults {
                fault.severity = Severity::Note;
                fault.help = Some(format!(
                    "This matters only once the provider {} is switched on.",
                    location.provider.id
                ));
            }
            for candidate in &mut self.found[start..] {
                match &closed.fix {
                    Some(fix) => candidate.item.disable_with_fix(&closed.reason, fix.clone()),
                    None => candidate.item.disable(&closed.reason),
                }
            }
        }
        self.loader.emit_all(faults);
    }

    pub(super) fn read(
        &mut self,
        capability: Capability,
        location: &Location,
        path: &Path,
        reader: Reader,
    ) {
        match reader {
            Reader::Skills
            | Reader::DescribedSkills
            | Reader::PluginSkills
            | Reader::StandardSkills => self.skills(location, path, reader),
            Reader::Files(..) | Reader::NestedFiles(..) => {
                self.files(capability, location, path, reader);
            }
            Reader::NestedCommands => self.nested_commands(location, path),
            Reader::File if capability == Capability::Rules => {
                self.rule(location, stem(&name_of(path)), path, RuleKind::Single);
            }
            Reader::File | Reader::FileEvenIfEmpty | Reader::InnerFile => {
                self.text_file(capability, location, path, reader);
            }
            Reader::StickyRule(name) => self.rule(location, name, path, RuleKind::Sticky),
            Reader::ClineRules => self.cline_rules(location, &name_of(path)),
            Reader::NativeHooks => self.native_hooks(location, path),
            Reader::ToolFolders => self.tool_folders(location, path),
            Reader::Modules => self.modules(location, path),
            Reader::Extensions | Reader::GeminiExtensions => {
                self.extensions(location, path, reader);
            }
            Reader::Servers(flavour) => self.servers(location, path, flavour),
            Reader::ClaudeServers => self.claude_servers(location, path),
            Reader::PluginServers => self.plugin_servers(location, path),
            Reader::Hosts => self.hosts(location, path),
            Reader::Declared {
                keys,
                keeps_usual,
                reader,
            } => {
                for path in self.declared_paths(location, path, keys, keeps_usual) {
                    self.read(capability, location, &path, *reader);
                }
            }
            // These take all of a row's locations at once.
            Reader::ListedModules | Reader::MergedServers => {}
        }
    }

    /// A JSON or TOML file. `None` if it is missing, broken or has no bytes.
    pub(super) fn parse_file(&mut self, path: &Path) -> Option<Arc<ParsedFile>> {
        if let Some(known) = self.parsed.get(path) {
            return known.clone();
        }
        let is_toml = path.extension().is_some_and(|ending| ending == "toml");
        let dialect = if is_toml { Dialect::TOML } else { JSON };
        let held = self.loader.hold_diagnostics();
        let parsed = self.loader.parse_file(path, dialect, OnBroken::Skips);
        let mut faults = self.loader.release_diagnostics(held);
        if !faults.is_empty() && !self.is_broken_layer(path) {
            for place in faults.iter_mut().filter_map(|fault| fault.place.as_mut()) {
                place.quotable &= !path.ends_with(PRIVATE_FILE);
            }
            self.loader.emit_all(faults);
        }
        let parsed = parsed.filter(|file| !file.source.text().is_empty());
        let parsed = parsed.map(Arc::new);
        self.parsed.insert(path.to_owned(), parsed.clone());
        parsed
    }

    /// Whether the file's syntax errors have been reported with the settings.
    pub(super) fn is_broken_layer(&self, path: &Path) -> bool {
        let report = self.loader.report();
        let layer = report.layer_of_file(path);
        layer.is_some_and(|id| report.layer(id).fault.is_some())
    }

    /// A context file or a system prompt.
    fn text_file(
        &mut self,
        capability: Capability,
        location: &Location,
        path: &Path,
        reader: Reader,
    ) {
        let Some(source) = self.read_item(capability, path) else {
            return;
        };
        if source.text().is_empty() && !matches!(reader, Reader::FileEvenIfEmpty) {
            return;
        }
        let depth = match (location.level, reader) {
            (Level::Project, Reader::InnerFile) => Some(-1),
            (Level::Project, _) => Some(location.depth),
            _ => None,
        };
        let mut candidate = location.candidate(capability, &name_of(path), path);
        candidate.key = match depth {
            Some(depth) if capability == Capability::ContextFiles => {
                format!("project:{}", depth.max(0))
            }
            _ => location.level.word().to_owned(),
        };
        candidate.content = Content::Text(TextFile {
            source,
            depth,
            expanded: None,
        });
        self.found.push(candidate);
    }

    fn cline_rules(&mut self, location: &Location, name: &str) {
        let env = self.loader.env;
        let mut upwards = env.cwd.ancestors().map(|folder| folder.join(name));
        let Some(nearest) = upwards.find(|path| env.exists(path) || env.is_link(path)) else {
            return;
        };
        if env.is_dir(&nearest) && !env.is_link(&nearest) {
            let reader = Reader::Files(&["md"], Naming::Stem);
            self.files(Capability::Rules, location, &nearest, reader);
        } else {
            self.rule(location, "clinerules", &nearest, RuleKind::Ordinary);
        }
    }

    fn extensions(&mut self, location: &Location, folder: &Path, reader: Reader) {
        let is_gemini = matches!(reader, Reader::GeminiExtensions);
        for entry in self.loader.env.list(folder) {
            if entry.kind != FileKind::Folder || entry.name.starts_with('.') && !is_gemini {
                continue;
            }
            let path = entry.path.join("gemini-extension.json");
            let Some(manifest) = self.parse_file(&path) else {
                continue;
            };
            let counts = |name: &&Node| name.is_truthy() || is_gemini && !name.is_null();
            let declared = manifest.root.get("name").filter(counts);
            let name = declared.map_or(entry.name, Node::bare);
            let candidate = location.candidate(Capability::Extensions, &name, &path);
            self.found.push(candidate);
        }
    }

    fn hosts(&mut self, location: &Location, path: &Path) {
        let Some(file) = self.parse_file(path) else {
            return;
        };
        for (name, entry) in file.root.members_at("hosts") {
            let mut entry = entry.clone();
            self.expand_variables(&mut entry);
            let mut candidate = location.candidate(Capability::Ssh, name, path);
            let item = &mut candidate.item;
            if name.trim().is_empty() || !entry.truthy_at("host") {
                item.invalidate("An entry needs a name and a host.");
            }
            item.line = self.loader.report().line(entry.origin);
            item.definition = Some(entry);
            self.found.push(candidate);
        }
    }

    /// Replaces `${NAME}` and `${NAME:-fallback}` in every string.
    pub(super) fn expand_variables(&self, value: &mut Node) {
        let expansion = Expansion {
            empty_takes_fallback: self.rules.servers.empty_takes_fallback,
            ..Expansion::BRACES
        };
        expansion.apply_to(value, |name| self.launch.variables.raw(name));
    }
}
