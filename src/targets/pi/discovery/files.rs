//! Folders in which each file is one item: commands, rules, prompts, hooks and tools.

use std::path::{Path, PathBuf};

use super::locations::Location;
use super::markdown::Markdown;
use super::rules::RuleKind;
use super::{Discovery, Naming, Reader};
use crate::discover::Walk;
use crate::environment::paths::{folder_of, name_of};
use crate::environment::{Environment, FileKind};
use crate::formats::parse_text;
use crate::model::{Capability, Dialect, MAX_DEPTH, Node};

const COPILOT_ENDING: &str = ".instructions.md";
const SHELL_ENDINGS: [&str; 4] = [".sh", ".bash", ".zsh", ".fish"];

/// A folder that was scanned. It is remembered so that we can say why a file in it is no item.
pub struct ScannedFolder {
    pub folder: PathBuf,
    pub capability: Capability,
    walk: Walk,
    /// Empty if any will do.
    extensions: &'static [&'static str],
    naming: Naming,
}

impl ScannedFolder {
    fn takes_extension(&self, file_name: &str) -> bool {
        let extension = file_name.rsplit_once('.').map_or("", |(_, ending)| ending);
        self.extensions.is_empty() || self.extensions.contains(&extension)
    }

    /// The rule that keeps out a file below the folder. It completes "it is passed over, because".
    pub fn why_passed_over(&self, env: &Environment, file: &Path) -> Option<String> {
        if let Some(cause) = self.walk.why_left_out(env, &self.folder, file) {
            return Some(cause);
        }
        let name = name_of(file);
        if !self.takes_extension(&name) {
            let endings = self.extensions.join(", .");
            return Some(format!("only files that end in .{endings} count there"));
        }
        match self.naming {
            Naming::MustEndIn(ending) | Naming::DeclaredAndMustEndIn(ending)
                if !name.ends_with(ending) =>
            {
                Some(format!("its name does not end in {ending}"))
            }
            Naming::CopilotRule if !name.ends_with(COPILOT_ENDING) => {
                Some(format!("its name does not end in {COPILOT_ENDING}"))
            }
            Naming::HookByRequiredPrefix if time_and_tool(&name).is_none() => {
                Some("its name does not start with pre- or post-".to_owned())
            }
            _ => None,
        }
    }
}

/// A file's name without its last extension.
pub(super) fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn without_ending<'n>(name: &'n str, endings: &[&str]) -> &'n str {
    let shortened = endings.iter().find_map(|ending| name.strip_suffix(ending));
    shortened.unwrap_or(name)
}

/// Splits the name of a hook such as `pre-bash.ts`.
fn time_and_tool(file_name: &str) -> Option<(&str, &str)> {
    let (time, tool) = stem(file_name).split_once('-')?;
    (matches!(time, "pre" | "post") && !tool.is_empty()).then_some((time, tool))
}

impl Discovery<'_, '_> {
    /// The files that `reader` takes from a folder.
    fn scan(&mut self, capability: Capability, folder: &Path, reader: Reader) -> Vec<PathBuf> {
        let mut walk = self.rules.scan;
        let (Reader::Files(extensions, naming) | Reader::NestedFiles(extensions, naming)) = reader
        else {
            return Vec::new();
        };
        if matches!(reader, Reader::NestedFiles(..)) {
            walk.max_depth = MAX_DEPTH;
        }
        let scanned = ScannedFolder {
            folder: folder.to_owned(),
            capability,
            walk,
            extensions,
            naming,
        };
        let mut files = walk.files(self.loader, folder);
        files.retain(|file| scanned.takes_extension(&name_of(file)));
        self.scanned.push(scanned);
        files
    }

    pub(super) fn files(
        &mut self,
        capability: Capability,
        location: &Location,
        folder: &Path,
        reader: Reader,
    ) {
        let (Reader::Files(_, naming) | Reader::NestedFiles(_, naming)) = reader else {
            return;
        };
        // A plugin's manifest may name single commands in place of a folder.
        let names_one_file = folder.extension().is_some_and(|ending| ending == "md")
            && self.loader.env.is_file(folder);
        if names_one_file {
            return self.add_file(capability, location, folder, naming);
        }
        let paths = self.scan(capability, folder, reader);
        if capability == Capability::Rules {
            self.loader.env.read_ahead(&paths);
        }
        for path in paths {
            if capability == Capability::Hooks {
                self.add_hook_by_name(location, folder, &path, naming);
            } else {
                self.add_file(capability, location, &path, naming);
            }
        }
    }

    fn add_file(
        &mut self,
        capability: Capability,
        location: &Location,
        path: &Path,
        naming: Naming,
    ) {
        let file_name = name_of(path);
        let declared = match naming {
            Naming::Declared | Naming::DeclaredAndMustEndIn(_) => {
                self.declared_name(capability, path)
            }
            _ => None,
        };
        let name = match naming {
            Naming::Without(endings) => Some(without_ending(&file_name, endings)),
            Naming::MustEndIn(ending) | Naming::DeclaredAndMustEndIn(ending) => {
                file_name.strip_suffix(ending)
            }
            Naming::CopilotRule => file_name.strip_suffix(COPILOT_ENDING),
            _ => Some(stem(&file_name)),
        };
        let Some(name) = name else {
            return;
        };
        let name = declared.as_deref().unwrap_or(name);
        if naming == Naming::CopilotRule {
            self.rule(location, name, path, RuleKind::Copilot);
        } else if capability == Capability::Rules {
            self.rule(location, name, path, RuleKind::Ordinary);
        } else {
            self.found.push(location.candidate(capability, name, path));
        }
    }

    fn declared_name(&mut self, capability: Capability, path: &Path) -> Option<String> {
        let header = match path.extension()?.to_str()? {
            "md" => {
                Markdown::parse(self.read_item(capability, path)?, self.launch.brand).into_header()
            }
            "json" => parse_text(self.read_item(capability, path)?.text(), Dialect::JSON)?,
            _ => return None,
        };
        let name = header.get("name").filter(|name| name.is_truthy());
        name.map(Node::bare)
    }

    /// First the commands at the top, then the nested ones, and then those again by their paths.
    pub(super) fn nested_commands(&mut self, location: &Location, folder: &Path) {
        let capability = Capability::SlashCommands;
        let reader = Reader::NestedFiles(&["md"], Naming::Stem);
        let files = self.scan(capability, folder, reader);
        let (top, nested): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|file| folder_of(file) == folder);
        for file in top.iter().chain(&nested) {
            self.add_file(capability, location, file, Naming::Stem);
        }
        for file in &nested {
            let steps = file.strip_prefix(folder).unwrap_or(file).iter();
            let steps: Vec<_> = steps.map(|step| step.to_string_lossy()).collect();
            let candidate = location.candidate(capability, stem(&steps.join(":")), file);
            self.found.push(candidate);
        }
    }

    fn add_hook_by_name(&mut self, location: &Location, root: &Path, path: &Path, naming: Naming) {
        let file_name = name_of(path);
        match (naming, time_and_tool(&file_name)) {
            (Naming::HookByFolder, _) => {
                let tool = without_ending(&file_name, &SHELL_ENDINGS);
                self.add_hook(location, path, &name_of(root), tool);
            }
            (_, Some((time, tool))) => self.add_hook(location, path, time, tool),
            (Naming::HookByPrefix, None) => self.add_hook(location, path, "pre", stem(&file_name)),
            (_, None) => {}
        }
    }

    pub(super) fn native_hooks(&mut self, location: &Location, folder: &Path) {
        for entry in self.loader.env.list(folder) {
            if entry.kind == FileKind::File && !entry.name.starts_with('.') {
                self.add_hook(location, &entry.path, &name_of(folder), stem(&entry.name));
            }
        }
        self.scanned.push(ScannedFolder {
            folder: folder.to_owned(),
            capability: Capability::Hooks,
            walk: Walk {
                max_depth: 0,
                includes_hidden: false,
                ..Walk::EVERYTHING
            },
            extensions: &[],
            naming: Naming::HookByFolder,
        });
    }

    /// `time` is `pre` or `post`.
    fn add_hook(&mut self, location: &Location, path: &Path, time: &str, tool: &str) {
        let mut candidate = location.candidate(Capability::Hooks, &name_of(path), path);
        candidate.key = format!("{time}:{tool}:{}", candidate.item.name);
        let when = if time == "pre" { "before" } else { "after" };
        candidate.item.description = format!("Runs {when} the tool {tool}.");
        candidate.flaw = tool.is_empty().then_some("It names no tool.");
        self.found.push(candidate);
    }

    pub(super) fn tool_folders(&mut self, location: &Location, folder: &Path) {
        let env = self.loader.env;
        for entry in env.list(folder) {
            if entry.kind != FileKind::Folder || entry.name.starts_with('.') {
                continue;
            }
            let index = entry.path.join("index.ts");
            if env.is_file(&index) {
                let candidate = location.candidate(Capability::Tools, &entry.name, &index);
                self.found.push(candidate);
            }
        }
    }
}
