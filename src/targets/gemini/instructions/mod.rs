//! The instruction files, and the file that can replace the built-in system prompt.

mod imports;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use imports::Format;
pub use imports::named_in as imports_named_in;
use indexmap::{IndexMap, IndexSet};

use super::barriers::Barrier;
use super::extensions::Extension;
use super::layers::Launch;
use super::user_folder;
use crate::cascade::Loader;
use crate::discover::subfolders_holding;
use crate::environment::{Environment, FileKey, paths};
use crate::model::{
    Capability, Code, Diagnostic, Dialect, Item, LayerKind, Level, Node, Origin, Part, Place,
    Report, State,
};
use crate::targets::in_passing;

const DEFAULT_NAME: &str = "GEMINI.md";
const MARKERS: &str = "context.memoryBoundaryMarkers";

/// The texts that the model gets at the start.
#[derive(Default)]
pub struct Instructions {
    /// What replaces Gemini's own system prompt.
    pub system_prompt: Option<Part>,
    /// The files that go in the system message.
    pub global: Vec<InstructionFile>,
    /// Those of extensions and of the project, which go in the first user message.
    pub contextual: Vec<InstructionFile>,
}

pub struct InstructionFile {
    pub path: PathBuf,
    /// Its text, and that of its imports.
    pub parts: Vec<Part>,
}

/// Adds an item for each instruction file, and gives the texts of the active ones.
pub fn load(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) -> Instructions {
    let env = loader.env;
    let names = file_names(&loader.settings());
    let mut reader = Reader::default();
    let mut instructions = Instructions {
        system_prompt: system_prompt(loader, launch),
        ..Instructions::default()
    };

    let mut global = IndexSet::new();
    for name in &names {
        global.insert(file_in(loader, &user_folder(env), name));
    }
    global.extend(private_memory(loader, &names));
    for path in global {
        let file = reader.read(loader, new_item(&path, "gemini", Level::User), None);
        instructions.global.extend(file);
    }
    for extension in extensions {
        for path in extension_files(env, extension) {
            let item = new_item(&path, "extension", Level::User);
            let file = reader.read(loader, item, extension.off.as_ref());
            instructions.contextual.extend(file);
        }
    }
    sort_by_path(&mut instructions.contextual);
    // Of several names for one file, the first that is found counts. The sorting comes after that.
    let mut project = Vec::new();
    for item in project_items(loader, &names) {
        project.extend(reader.read(loader, item, launch.distrust.as_ref()));
    }
    sort_by_path(&mut project);
    instructions.contextual.extend(project);
    list_files_below(loader, launch, &names, &reader);
    instructions
}

/// Gemini sorts by character code, and not by path component as `PathBuf` would.
fn sort_by_path(files: &mut [InstructionFile]) {
    files.sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
}

fn new_item(path: &Path, provider: &'static str, level: Level) -> Item {
    let name = paths::name_of(path);
    Item::new(
        Capability::ContextFiles,
        name,
        provider,
        level,
        path.to_owned(),
    )
}

/// The names of instruction files, each with the place where it was set.
pub fn file_names(settings: &Node) -> Vec<Node> {
    let written = match settings.at("context.fileName") {
        Some(list) if list.as_list().is_some() => list.items(),
        Some(one) => std::slice::from_ref(one),
        None => &[],
    };
    let default = Node::new(DEFAULT_NAME, Origin::default());
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for node in written.iter().chain([&default]) {
        let name = node.as_str().unwrap_or_default().trim();
        if !name.is_empty() && seen.insert(name) {
            names.push(Node::new(name, node.origin));
        }
    }
    names
}

/// A workspace can choose the name, and so point at any file of the user's.
fn file_in(loader: &mut Loader, folder: &Path, name: &Node) -> PathBuf {
    let path = paths::normalize(&folder.join(name.bare()));
    if name.as_str() != Some(DEFAULT_NAME) {
        loader.named_by_value(&path, name);
    }
    path
}

/// The memory that Gemini keeps for this project. Until that has a `MEMORY.md`, the instruction files
/// in its folder count, as older versions wrote those.
fn private_memory(loader: &mut Loader, names: &[Node]) -> Vec<PathBuf> {
    let env = loader.env;
    let slug = registered_slug(env).unwrap_or_else(|| slug_of(&paths::name_of(&env.cwd)));
    let folder = user_folder(env).join("tmp").join(slug).join("memory");
    let index = folder.join("MEMORY.md");
    if env.exists(&index) {
        return vec![index];
    }
    let mut files = Vec::new();
    for name in names {
        files.push(file_in(loader, &folder, name));
    }
    files
}

/// `_My - App` gives `my-app`.
fn slug_of(folder_name: &str) -> String {
    let name = folder_name.to_lowercase();
    let mut words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    words.retain(|word| !word.is_empty());
    if words.is_empty() {
        return "project".to_owned();
    }
    words.join("-")
}

/// `projects.json` names the folder of each project that Gemini has been started in.
fn registered_slug(env: &Environment) -> Option<String> {
    let file = user_folder(env).join("projects.json");
    let registry = in_passing::read(env, &file, Dialect::JSON)?;
    let slug = registry.get("projects")?.get(&paths::text_of(&env.cwd))?;
    Some(slug.bare())
}

fn extension_files(env: &Environment, extension: &Extension) -> IndexSet<PathBuf> {
    let written = extension.manifest.get("contextFileName");
    let Some(mut written) = written.filter(|names| names.is_truthy()).cloned() else {
        return IndexSet::from([extension.folder.join(DEFAULT_NAME)]);
    };
    extension.fill_in(env, &mut written);
    let mut files = IndexSet::new();
    for name in written.strings() {
        // Gemini refuses a name that could lead out of the extension.
        if !name.contains("..") && !Path::new(name).has_root() {
            files.insert(paths::normalize(&extension.folder.join(name)));
        }
    }
    files
}

/// An item for each file that may exist between a workspace folder and its project's top, in the
/// order in which Gemini finds them.
fn project_items(loader: &mut Loader, names: &[Node]) -> Vec<Item> {
    let env = loader.env;
    let settings = loader.settings();
    let mut items = IndexMap::new();
    for path in files_upward(loader, &env.cwd, names) {
        let item = new_item(&path, "gemini", Level::Project);
        items.insert(path, item);
    }
    for included in settings.items_at("context.includeDirectories") {
        let written = env.expand(included.bare().trim(), &env.cwd);
        let folder = env.real(&written);
        for path in files_upward(loader, &folder, names) {
            loader.named_by_value(&path, included);
            if folder != written {
                loader.named_by(&path, &written);
            }
            let mut item = new_item(&path, "gemini", Level::Project);
            if !settings.truthy_at("context.loadMemoryFromIncludeDirectories") {
                item.reason = "`gemini -p` loads it at the start. In a terminal, that takes \
                               context.loadMemoryFromIncludeDirectories."
                    .to_owned();
            }
            items.entry(path).or_insert(item);
        }
    }
    items.into_values().collect()
}

/// From the top down. A search that starts within `~/.gemini` ends below that folder.
fn files_upward(loader: &mut Loader, start: &Path, names: &[Node]) -> Vec<PathBuf> {
    let top = project_top(loader, start);
    let markers = loader.settings().items_at(MARKERS).to_vec();
    let own_folder = user_folder(loader.env);
    let mut folders = paths::up_to(start, Some(top));
    if let Some(index) = folders.iter().position(|folder| *folder == own_folder) {
        folders.truncate(index);
    }
    let mut files = Vec::new();
    for folder in folders.into_iter().rev() {
        for name in names {
            let path = file_in(loader, folder, name);
            // A workspace can also choose a marker that lies far above it.
            if let Some(marker) = markers.first() {
                loader.named_by_value(&path, marker);
            }
            files.push(path);
        }
    }
    files
}

/// The nearest folder with a boundary marker, or else `start` itself.
fn project_top<'p>(loader: &Loader, start: &'p Path) -> &'p Path {
    for folder in start.ancestors() {
        let mut markers = loader.report().effective.strings_at(MARKERS);
        if markers.any(|marker| loader.env.exists(&folder.join(marker.trim()))) {
            return folder;
        }
    }
    start
}

#[derive(Default)]
struct Reader {
    /// The files so far, each with the path by which it was first reached.
    seen: HashMap<FileKey, PathBuf>,
}

impl Reader {
    /// A file that is both global and the project's under one and the same path is sent twice.
    fn is_second_name(&mut self, env: &Environment, path: &Path) -> bool {
        let entry = self.seen.entry(env.file_key(path));
        entry.or_insert_with(|| path.to_owned()) != path
    }

    /// Adds the item if its file exists, and gives the text if the model gets it.
    fn read(
        &mut self,
        loader: &mut Loader,
        mut item: Item,
        barrier: Option<&Barrier>,
    ) -> Option<InstructionFile> {
        let path = item.file.clone()?;
        let source = loader.read(&path)?;
        if let Some(barrier) = barrier {
            barrier.hold_back(&mut item);
        } else if self.is_second_name(loader.env, &path) {
            item.deactivate(State::Shadowed, "It is the same file as one read earlier.");
        } else if source.text().trim().is_empty() {
            item.invalidate("It is blank.");
        }
        let is_active = item.is_active();
        let label = format!("{} instructions", item.level.word());
        loader.add_item(item);
        if !is_active {
            return None;
        }
        let format = match loader.report().effective.str_at("context.importFormat") {
            Some("flat") => Format::Flat,
            _ => Format::Tree,
        };
        let top = project_top(loader, paths::folder_of(&path));
        let parts = imports::expand(loader, &source, &label, top, format);
        Some(InstructionFile { path, parts })
    }
}

/// Lists the files in subfolders. The search is small, but `files::usage` knows them at any depth.
fn list_files_below(loader: &mut Loader, launch: &Launch, names: &[Node], reader: &Reader) {
    let env = loader.env;
    let is_wanted = |found: &str| names.iter().any(|name| name.as_str() == Some(found));
    for folder in subfolders_holding(env, is_wanted) {
        for name in names {
            let path = file_in(loader, &folder, name);
            if !env.is_file(&path) || reader.seen.contains_key(&env.file_key(&path)) {
                continue;
            }
            let mut item = new_item(&path, "gemini", Level::Project);
            if let Some(distrust) = &launch.distrust {
                distrust.hold_back(&mut item);
            }
            item.deactivate(State::OnDemand, on_demand_reason(loader.report(), &folder));
            loader.add_item(item);
        }
    }
}

pub fn on_demand_reason(report: &Report, folder: &Path) -> String {
    let folder = report.short(folder);
    format!("Gemini loads it once a tool touches a file in {folder}.")
}

fn system_prompt(loader: &mut Loader, launch: &Launch) -> Option<Part> {
    const VARIABLE: &str = "GEMINI_SYSTEM_MD";
    let env = loader.env;
    let usual = env.cwd.join(".gemini/system.md");
    let value = launch.variables.get(VARIABLE).unwrap_or_default().trim();
    let path = match value.to_lowercase().as_str() {
        "" | "0" | "false" => {
            let reason = format!("It replaces the built-in prompt only with {VARIABLE}=1.");
            loader.add_unread(&usual, LayerKind::Support, reason);
            return None;
        }
        "1" | "true" => usual,
        _ => env.expand(value, &env.cwd),
    };
    if let Some(file) = launch.variables.file_of(VARIABLE) {
        loader.named_by(&path, file);
    }
    let Some(source) = loader.read(&path) else {
        let message = format!("{VARIABLE} asks for this file, which does not exist");
        loader.emit(Diagnostic::fatal(Code::MissingFile, message).at(Place::file(&path)));
        return None;
    };
    Some(Part::from_file("system prompt", &path, source.text()).trimmed())
}
