//! Skills. They load whether or not the folder is trusted, and several may share a name.

mod header;
mod listing;
mod options;
mod prefixes;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use header::Header;
pub use listing::list_in;
use options::Reach;
use prefixes::Prefixes;

use super::layers::USER;
use super::plugins::Plugin;
use super::trust::Project;
use super::{codex_home, system_folder};
use crate::cascade::Loader;
use crate::discover::{SkillLayout, Stray};
use crate::environment::{Environment, paths};
use crate::model::{
    Capability, Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Origin, Place, Report, Role,
    Span,
};
use crate::targets::switches;

const LAYOUT: SkillLayout = SkillLayout {
    at_the_top: true,
    max_depth: 6,
    includes_hidden: false,
    follows_file_links: false,
};
/// Folders that are one letter away from those that Codex searches.
const NEAR_MISSES: [&str; 3] = [".agent/skills", ".agents/skill", ".codex/skill"];

/// An active skill.
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The real path of its `SKILL.md`.
    pub path: PathBuf,
    pub level: Level,
    /// Where its front matter is.
    pub header: Place,
    /// Its `agents/openai.yaml` keeps it out of the prompt, so that only the user can call it.
    pub is_hidden: bool,
}

struct Root<'p> {
    path: PathBuf,
    level: Level,
    plugin: Option<&'p Plugin>,
}

/// A `SKILL.md` that has not been read yet.
struct Found {
    /// Its real path.
    path: PathBuf,
    /// The name of the plugin that it belongs to.
    prefix: Option<String>,
}

/// One `[[skills.config]]` entry.
struct Switch {
    subject: Subject,
    enabled: Node,
    /// The key of `enabled`, in its own layer.
    key: KeyPath,
}

#[derive(PartialEq)]
enum Subject {
    Name(String),
    RealPath(PathBuf),
}

/// Adds an item for each skill, and gives the active ones.
pub fn load(loader: &mut Loader, project: &Project, plugins: &[Plugin]) -> Vec<Skill> {
    let env = loader.env;
    let switches = read_switches(loader);
    let mut seen = HashSet::new();
    let mut prefixes = Prefixes::default();
    let mut skills = Vec::new();
    for root in roots(env, project, plugins) {
        let scan = root.layout().scan(env, &root.path);
        for file in scan.skills {
            let path = env.real(&file.path);
            if path != file.path && root.level == Level::Project {
                loader.named_by(&path, &file.path);
            }
            if !seen.insert(path.clone()) {
                continue;
            }
            let prefix = match root.plugin {
                Some(plugin) => Some(plugin.name.clone()),
                None => prefixes.of(loader, &path),
            };
            skills.extend(load_one(loader, &root, &Found { path, prefix }, &switches));
        }
        for stray in scan.strays {
            // In the home folder, one folder is both the user's root and the project's.
            if seen.insert(stray.path.clone()) {
                let item = stray.report(loader, root.provider(), root.level);
                loader.add_item(item);
            }
        }
    }
    report_near_misses(loader, project);
    skills
}

fn roots<'p>(env: &Environment, project: &Project, plugins: &'p [Plugin]) -> Vec<Root<'p>> {
    let root = |path, level| Root {
        path,
        level,
        plugin: None,
    };
    let mut roots = vec![
        root(codex_home(env).join("skills"), Level::User),
        root(env.home.join(".agents/skills"), Level::User),
        root(system_folder(env).join("skills"), Level::Managed),
    ];
    for folder in project.instruction_folders(env) {
        roots.push(root(folder.join(".agents/skills"), Level::Project));
    }
    for folder in &project.folders {
        if let Some(config) = &folder.config {
            roots.push(root(config.join("skills"), Level::Project));
        }
    }
    for plugin in plugins {
        for path in plugin.paths("skills", "skills") {
            roots.push(Root {
                plugin: Some(plugin),
                ..root(plugin.folder.join(path), Level::User)
            });
        }
    }
    roots
}

impl Root<'_> {
    fn provider(&self) -> &'static str {
        match self.plugin {
            Some(_) => "plugin",
            None => "codex",
        }
    }

    fn layout(&self) -> SkillLayout {
        match self.plugin {
            Some(plugin) if plugin.is_portable => SkillLayout::ONE_LEVEL,
            _ => LAYOUT,
        }
    }
}

impl Found {
    fn full_name(&self, name: &str) -> String {
        match &self.prefix {
            Some(prefix) => format!("{prefix}:{name}"),
            None => name.to_owned(),
        }
    }
}

fn load_one(loader: &mut Loader, root: &Root, found: &Found, all: &[Switch]) -> Option<Skill> {
    let path = found.path.clone();
    let source = loader.read(&path)?;
    let folder_name = paths::name_of(paths::folder_of(&path));
    let name = found.full_name(&folder_name);
    let provider = root.provider();
    let mut item = Item::new(Capability::Skills, name, provider, root.level, path.clone());
    let header = match Header::read(&source, &folder_name) {
        Ok(header) => header,
        Err(cause) => {
            let message = format!("Codex skips the skill {}, because {cause}", item.name);
            let warning = Diagnostic::warning(Code::BadFrontMatter, message);
            loader.emit(warning.at(Place::on_line(&source, 1)));
            item.invalidate(format!("It is skipped, because {cause}."));
            loader.add_item(item);
            return None;
        }
    };
    item.name = found.full_name(&header.name);
    if found.prefix.is_some() && root.plugin.is_none() {
        item.alias = Some(header.name);
        item.reason = "Its name has a prefix, because a plugin's manifest lies above it.".into();
    }
    item.description.clone_from(&header.description);

    let by_name = Subject::Name(item.name.clone());
    let by_path = Subject::RealPath(path.clone());
    let is_about_it = |switch: &&Switch| switch.subject == by_name || switch.subject == by_path;
    if let Some(last) = all.iter().rfind(is_about_it) {
        switches::obey_value(loader.report(), &mut item, &last.key, &last.enabled);
    }
    let reach = options::reach(loader.env, &path);
    if reach == Reach::OtherProducts {
        item.disable("The policy.products in its agents/openai.yaml leave out codex.");
    }
    if !item.is_active() {
        loader.add_item(item);
        return None;
    }

    // A plugin's path changes with its version, and a plain name may be that of several skills.
    let subject = if root.plugin.is_some() {
        by_name
    } else {
        by_path
    };
    item.offer_switch_off(switch_off(&item.name, &subject));
    let skill = Skill {
        name: item.name.clone(),
        description: header.description,
        is_hidden: reach == Reach::UserOnly,
        path,
        level: root.level,
        header: Place::new(&source, Span::from(header.range)),
    };
    if skill.is_hidden {
        item.reason = "Its agents/openai.yaml keeps it out of the prompt. You can call it.".into();
    } else if reach == Reach::EveryoneByMistake {
        item.reason =
            "The model sees it, as Codex ignores its agents/openai.yaml. There, interface \
                       must be a table, and the only products are codex, chatgpt and atlas."
                .into();
    }
    loader.add_item(item);
    Some(skill)
}

fn switch_off(name: &str, subject: &Subject) -> Fix {
    let entry = match subject {
        Subject::Name(name) => serde_json::json!({"name": name, "enabled": false}),
        Subject::RealPath(path) => {
            serde_json::json!({"path": paths::text_of(path), "enabled": false})
        }
    };
    let entry = Node::from_json(&entry, Origin::default());
    let mut fix = Fix::add(KeyPath::dotted("skills.config"), entry.value).in_layer(USER);
    fix.summary = format!("Switch {name} off in skills.config");
    fix
}

/// The entries of the user's own layers, weakest first. They add up, although the list is replaced
/// in the merged settings.
fn read_switches(loader: &mut Loader) -> Vec<Switch> {
    let list_key = KeyPath::dotted("skills.config");
    let report = loader.report();
    let mut switches = Vec::new();
    let mut warnings = Vec::new();
    for layer in &report.layers {
        let Some(list) = layer.applied().and_then(|tree| tree.find(&list_key)) else {
            continue;
        };
        if layer.role == Role::Project {
            let message = "a project cannot switch skills, so Codex ignores skills.config here";
            let warning = Diagnostic::warning(Code::ProjectKey, message);
            warnings.push(
                warning
                    .at(report.place(list.origin))
                    .about(list_key.clone()),
            );
        }
        if layer.role.level() != Level::User {
            continue;
        }
        for (index, entry) in list.items().iter().enumerate() {
            warnings.extend(folder_warning(loader.env, report, entry));
            if let Some(subject) = subject_of(loader.env, entry)
                && let Some(enabled) = entry.get("enabled")
            {
                switches.push(Switch {
                    subject,
                    enabled: enabled.clone(),
                    key: list_key.child(index).child("enabled"),
                });
            }
        }
    }
    loader.emit_all(warnings);
    switches
}

fn subject_of(env: &Environment, entry: &Node) -> Option<Subject> {
    match (entry.str_at("name"), entry.str_at("path")) {
        (Some(name), None) => Some(Subject::Name(name.trim().to_owned())),
        (None, Some(path)) => Some(Subject::RealPath(env.real(Path::new(path)))),
        _ => None,
    }
}

fn folder_warning(env: &Environment, report: &Report, entry: &Node) -> Option<Diagnostic> {
    let path = entry.get("path")?;
    if !env.is_dir(Path::new(path.as_str()?)) {
        return None;
    }
    let message = "this entry switches no skill, because its path names a folder";
    let warning = Diagnostic::warning(Code::NotAFile, message).at(report.place(path.origin));
    Some(warning.help("Add /SKILL.md to the path."))
}

fn report_near_misses(loader: &mut Loader, project: &Project) {
    let env = loader.env;
    let mut bases = vec![(&env.home, Level::User)];
    for folder in &project.folders {
        if !env.is_home(&folder.path) {
            bases.push((&folder.path, Level::Project));
        }
    }
    for (base, level) in bases {
        for wrong in NEAR_MISSES {
            let right = base.join(".agents/skills");
            for file in SkillLayout::ONE_LEVEL.scan(env, &base.join(wrong)).skills {
                // Other agents use such folders, and people link one to the other.
                if env.exists(&right.join(&file.folder_name)) {
                    continue;
                }
                let stray = Stray {
                    name: file.folder_name,
                    path: file.path,
                    cause: format!("it lies in {wrong}, and Codex looks in .agents/skills"),
                };
                let item = stray.report(loader, "codex", level);
                loader.add_item(item);
            }
        }
    }
}
