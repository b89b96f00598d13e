//! The instruction files that Claude Code puts at the head of the first user message.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::extensions::markdown_files;
use super::front_matter;
use super::layers::Launch;
use super::memory_file::MemoryFile;
use super::{config_folder, system_folder};
use crate::cascade::Loader;
use crate::environment::paths::{folder_of, name_of, text_of};
use crate::model::{
    Capability, Code, Diagnostic, Item, Level, MessageRole, Part, PartKind, Place, Prompt, Span,
    State,
};

const MAX_HOPS: usize = 4;
const MEMORY_LINES: usize = 200;

struct Assembly<'a, 'e> {
    loader: &'a mut Loader<'e>,
    excludes: GlobSet,
    outside_approved: bool,
    /// Why no more files are loaded for now.
    off: Option<&'static str>,
    seen: HashSet<PathBuf>,
    prompt: Prompt,
}

pub fn assemble(loader: &mut Loader, launch: &Launch) -> Prompt {
    let (env, settings) = (loader.env, &loader.report().effective);
    let mut excludes = GlobSetBuilder::new();
    for glob in settings
        .strings_at("claudeMdExcludes")
        .filter_map(|pattern| {
            GlobBuilder::new(pattern)
                .literal_separator(true)
                .build()
                .ok()
        })
    {
        excludes.add(glob);
    }
    let plugin = settings
        .get("pluginConfigs")
        .and_then(|plugins| plugins.get("agents-md@builtin"));
    let choice = plugin
        .and_then(|plugin| plugin.str_at("options.instructionFiles"))
        .unwrap_or_default()
        .to_owned();
    let disabled = settings
        .str_at("env.CLAUDE_CODE_DISABLE_CLAUDE_MDS")
        .or(env.var("CLAUDE_CODE_DISABLE_CLAUDE_MDS"));
    let all_off = matches!(disabled, Some("1" | "true"))
        .then_some("CLAUDE_CODE_DISABLE_CLAUDE_MDS drops every instruction file.");
    let mut assembly = Assembly {
        excludes: excludes.build().unwrap_or_default(),
        outside_approved: launch.entry.bool_at("hasClaudeMdExternalIncludesApproved") == Some(true),
        off: all_off,
        seen: HashSet::new(),
        prompt: Prompt::default(),
        loader,
    };
    assembly
        .prompt
        .paragraph(Part::placeholder("Claude Code", "its system prompt"));

    assembly.prompt.begin_message(MessageRole::User);
    assembly.add(&system_folder(env).join("CLAUDE.md"), Level::Managed, 0);
    assembly.managed_text();
    assembly.rules(&system_folder(env).join(".claude/rules"), Level::Managed);
    assembly.off =
        all_off.or((choice == "managed-only").then_some("instructionFiles is managed-only."));
    assembly.add(&config_folder(env).join("CLAUDE.md"), Level::User, 0);
    assembly.rules(&config_folder(env).join("rules"), Level::User);
    assembly.project(&choice);
    if all_off.is_none() {
        assembly.auto_memory(launch);
    }

    let Assembly { mut prompt, .. } = assembly;
    prompt.notes.push(
        "These files go at the head of the first user message. Files below the current folder load later, on demand."
            .into(),
    );
    prompt
}

impl Assembly<'_, '_> {
    fn project(&mut self, choice: &str) {
        let env = self.loader.env;
        let mut folders: Vec<_> = env.cwd.ancestors().collect();
        folders.reverse();
        // The home folder's .claude is the user's, not a project's.
        let own_files = |folder: &Path| {
            [
                Some(folder.join("CLAUDE.md")),
                (!env.is_home(folder)).then(|| folder.join(".claude/CLAUDE.md")),
            ]
        };
        let counts = |path: PathBuf| {
            !self.excludes.is_match(&path)
                && env
                    .read(&path)
                    .is_ok_and(|source| !source.text().trim().is_empty())
        };
        let has_own = folders.iter().any(|folder| {
            own_files(folder)
                .into_iter()
                .flatten()
                .chain([folder.join("CLAUDE.local.md")])
                .any(counts)
        });
        let (off, agents_off) = (
            self.off,
            match choice {
                "claude-md" => Some("instructionFiles is claude-md."),
                "claude-md-and-agents-md" => None,
                _ => has_own
                    .then_some("AGENTS.md is read only where no CLAUDE.md or CLAUDE.local.md is found on the way up."),
            },
        );
        for folder in folders {
            own_files(folder)
                .iter()
                .flatten()
                .for_each(|path| self.add(path, Level::Project, 0));
            if !env.is_home(folder) {
                self.rules(&folder.join(".claude/rules"), Level::Project);
            }
            self.add(&folder.join("CLAUDE.local.md"), Level::Project, 0);
            self.off = off.or(agents_off);
            ["AGENTS.md", ".claude/AGENTS.md"]
                .iter()
                .for_each(|name| self.add(&folder.join(name), Level::Project, 0));
            self.off = off;
        }
    }

    fn rules(&mut self, folder: &Path, level: Level) {
        markdown_files(self.loader, folder)
            .iter()
            .for_each(|path| self.add_as(Capability::Rules, path, level, 0));
    }

    fn add(&mut self, path: &Path, level: Level, hops: usize) {
        self.add_as(Capability::ContextFiles, path, level, hops);
    }

    fn add_as(&mut self, capability: Capability, path: &Path, level: Level, hops: usize) {
        let env = self.loader.env;
        let Some(source) = self.loader.read(path) else {
            return;
        };
        let mut item = Item::new(
            capability,
            name_of(path),
            if hops == 0 { "claude" } else { "import" },
            level,
            path.to_owned(),
        );
        let (file, real) = (MemoryFile::parse(source.text()), env.real(path));
        if let Some(reason) = self.off {
            item.disable(reason);
        } else if level != Level::Managed && self.excludes.is_match(path) {
            item.disable("claudeMdExcludes matches it.");
        } else if hops > 0
            && level == Level::Project
            && !self.outside_approved
            && !real.starts_with(&env.cwd)
        {
            item.disable(
                "A project file may import from outside the current folder only once you approve that in Claude Code.",
            );
        } else if hops > MAX_HOPS {
            item.disable("It is more than four imports away.");
        } else if source.text().contains('\0') {
            item.invalidate("It is not text. If it is UTF-16, save it as UTF-8.");
        } else if !self.seen.insert(real) {
            if hops > 0 {
                return;
            }
            item.deactivate(State::Shadowed, "The same file is loaded already.");
        }
        let follows_imports = item.is_active();
        let part = Part::from_ranges("", &source, &file.kept).trimmed();
        if capability == Capability::Rules
            && front_matter::paths(&front_matter::parse(source.clone()).header).is_some()
        {
            item.disable(
                "Its front matter has paths, so it is held back until a matching file is touched.",
            );
        } else if part.text.is_empty() {
            item.invalidate("It is empty.");
        }
        if item.is_active() {
            let label = if hops == 0 {
                format!("{} instructions", level.word())
            } else {
                "import".to_owned()
            };
            self.print(
                &text_of(path),
                Part {
                    label,
                    cut: file.cut.map(str::to_owned),
                    ..part
                },
            );
        }
        self.loader.add_item(item);
        for import in file.imports.iter().filter(|_| follows_imports) {
            let imported = env.expand(&import.path, folder_of(path));
            if import.is_surely_meant() && !env.exists(&imported) {
                let message = format!("the import @{} names no file", import.path);
                let place = Place::new(&source, Span::from(import.range.clone()));
                let warning = Diagnostic::warning(Code::MissingImport, message);
                self.loader.emit(warning.at(place));
            }
            self.loader.named_by(&imported, path);
            self.add(&imported, level, hops + 1);
        }
    }

    fn print(&mut self, heading: &str, part: Part) {
        self.prompt.paragraph(Part::new(
            PartKind::Placeholder,
            "heading",
            format!("[contents of {heading}]\n"),
        ));
        self.prompt.push(part);
    }

    fn managed_text(&mut self) {
        if let Some(part) = self.loader.part_from_setting("claudeMd")
            && !part.text.is_empty()
            && self.off.is_none()
        {
            self.print("the managed setting claudeMd", part);
        }
    }

    fn auto_memory(&mut self, launch: &Launch) {
        let (env, settings) = (self.loader.env, &self.loader.report().effective);
        let project = text_of(launch.repo.as_ref().unwrap_or(&env.cwd))
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let folder = settings
            .str_at("autoMemoryDirectory")
            .map(|folder| env.expand(folder, &env.cwd));
        let path = folder
            .unwrap_or_else(|| {
                config_folder(env)
                    .join("projects")
                    .join(project)
                    .join("memory")
            })
            .join("MEMORY.md");
        let enabled = settings.bool_at("autoMemoryEnabled") != Some(false);
        let Some(source) = enabled
            .then(|| self.loader.read(&path))
            .flatten()
            .filter(|source| !source.text().trim().is_empty())
        else {
            return;
        };
        let kept: String = source
            .text()
            .split_inclusive('\n')
            .take(MEMORY_LINES)
            .collect();
        let cut = (source.line_count() > MEMORY_LINES).then(|| {
            format!(
                "Claude Code keeps about {MEMORY_LINES} of its {} lines.",
                source.line_count()
            )
        });
        self.print(
            &text_of(&path),
            Part {
                cut,
                ..Part::from_file("auto memory", &path, kept.trim_end())
            },
        );
    }
}
