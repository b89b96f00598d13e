//! The instructions that reach the model, in order.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::extensions::Extension;
use super::layers::Launch;
use super::{imports, user_folder};
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::environment::paths::{self, folder_of, name_of, text_of};
use crate::formats::{Dialect, parse_text};
use crate::model::{
    Capability, Code, Diagnostic, Item, Level, MessageRole, Part, PartKind, Place, Prompt, State,
};

struct Assembly<'a, 'e> {
    loader: &'a mut Loader<'e>,
    markers: Vec<String>,
    seen: HashSet<PathBuf>,
    prompt: Prompt,
}

pub fn assemble(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) -> Prompt {
    let (env, settings) = (loader.env, &loader.report().effective);
    let owned = |key| settings.strings_at(key).map(|text| text.trim().to_owned());
    let names: indexmap::IndexSet<String> = owned("context.fileName")
        .filter(|name| !name.is_empty())
        .chain(["GEMINI.md".to_owned()])
        .collect();
    let starts: Vec<_> = [env.cwd.clone()]
        .into_iter()
        .chain(owned("context.includeDirectories").map(|folder| env.expand(&folder, &env.cwd)))
        .collect();
    let mut assembly = Assembly {
        markers: owned("context.memoryBoundaryMarkers").collect(),
        seen: HashSet::new(),
        prompt: Prompt::default(),
        loader,
    };

    assembly.system_prompt(launch);
    for path in names
        .iter()
        .map(|name| user_folder(env).join(name))
        .chain([private_memory(env)])
    {
        assembly.add(&path, Level::User, None);
    }
    assembly.prompt.begin_message(MessageRole::User);
    for extension in extensions {
        let own: Vec<_> = extension
            .manifest
            .root
            .strings_at("contextFileName")
            .collect();
        for name in if own.is_empty() {
            vec!["GEMINI.md"]
        } else {
            own
        } {
            assembly.add(
                &extension.folder.join(name),
                Level::User,
                extension.off.as_deref(),
            );
        }
    }
    let folders = starts
        .iter()
        .flat_map(|start| paths::up_to(start, Some(assembly.boundary(start))));
    // As strings, because Gemini sorts by character code and not by path component.
    let sorted: BTreeSet<_> = folders
        .flat_map(|folder| names.iter().map(|name| folder.join(name).into_os_string()))
        .collect();
    for path in sorted {
        assembly.add(Path::new(&path), Level::Project, launch.distrust.as_deref());
    }

    let Assembly { mut prompt, .. } = assembly;
    prompt.notes.push(
        "Files of extensions and of the project go in the first user message. Subfolders' files load later, on demand."
            .into(),
    );
    prompt
}

/// The memory that Gemini keeps for this project, in a folder named in `projects.json` or else after the project's.
fn private_memory(env: &Environment) -> PathBuf {
    let registry = env
        .read(&user_folder(env).join("projects.json"))
        .ok()
        .and_then(|source| parse_text(source.text(), Dialect::JSON));
    let known = registry
        .and_then(|registry| Some(registry.get("projects")?.get(&text_of(&env.cwd))?.bare()));
    let slug = known.unwrap_or_else(|| {
        name_of(&env.cwd)
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    });
    user_folder(env)
        .join("tmp")
        .join(slug)
        .join("memory/MEMORY.md")
}

impl Assembly<'_, '_> {
    /// The nearest folder with a boundary marker, else `start` itself.
    fn boundary<'p>(&self, start: &'p Path) -> &'p Path {
        start
            .ancestors()
            .find(|folder| {
                self.markers
                    .iter()
                    .any(|marker| self.loader.env.exists(&folder.join(marker)))
            })
            .unwrap_or(start)
    }

    fn system_prompt(&mut self, launch: &Launch) {
        let env = self.loader.env;
        let setting = launch
            .variables
            .get("GEMINI_SYSTEM_MD")
            .map_or("", str::trim);
        let path = match setting.to_lowercase().as_str() {
            "" | "0" | "false" => {
                let reason = "It replaces the built-in prompt only with GEMINI_SYSTEM_MD=1.";
                self.loader.add_unread(
                    &env.cwd.join(".gemini/system.md"),
                    crate::model::LayerKind::Support,
                    reason,
                );
                return self
                    .prompt
                    .paragraph(Part::placeholder("Gemini", "its system prompt"));
            }
            "1" | "true" => env.cwd.join(".gemini/system.md"),
            _ => env.expand(setting, &env.cwd),
        };
        match self.loader.read(&path) {
            Some(source) => self
                .prompt
                .paragraph(Part::from_file("system prompt", &path, source.text()).trimmed()),
            None => self.loader.emit(
                Diagnostic::fatal(
                    Code::MissingFile,
                    "GEMINI_SYSTEM_MD asks for this file, which does not exist",
                )
                .at(Place::file(&path)),
            ),
        }
    }

    fn add(&mut self, path: &Path, level: Level, off: Option<&str>) {
        let Some(source) = self.loader.read(path) else {
            return;
        };
        let mut item = Item::new(
            Capability::ContextFiles,
            name_of(path),
            "gemini",
            level,
            path.to_owned(),
        );
        if let Some(reason) = off {
            item.disable(reason);
        } else if !self.seen.insert(self.loader.env.real(path)) {
            item.deactivate(State::Shadowed, "It is the same file as one read earlier.");
        } else if source.text().trim().is_empty() {
            item.invalidate("It is blank.");
        } else {
            let own = Part::from_file(
                format!("{} instructions", level.word()),
                path,
                source.text(),
            )
            .trimmed();
            let flat = self
                .loader
                .report()
                .effective
                .str_at("context.importFormat")
                == Some("flat");
            let parts = imports::expand(self.loader, own, self.boundary(folder_of(path)), flat);
            let frame = |text| Part::new(PartKind::Builtin, "frame", text);
            self.prompt
                .paragraph(frame(format!("--- Context from: {} ---\n", path.display())));
            for part in parts.into_iter().filter(|part| !part.text.is_empty()) {
                self.prompt.push(part);
            }
            self.prompt
                .parts
                .last_mut()
                .into_iter()
                .for_each(|last| last.text = format!("{}\n", last.text.trim_end()));
            self.prompt.push(frame(format!(
                "--- End of Context from: {} ---",
                path.display()
            )));
        }
        self.loader.add_item(item);
    }
}
