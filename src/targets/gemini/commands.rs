//! Slash commands: TOML files below a `commands` folder.
//!
//! No command shadows another. Where two have one name, both are renamed:
//!
//! ```text
//! ~/.gemini/commands/deploy.toml                  /user.deploy
//! .gemini/commands/deploy.toml                    /workspace.deploy
//! ~/.gemini/extensions/kit/commands/deploy.toml   /kit:deploy
//! ```

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::TOML;
use super::barriers::skip;
use super::extensions::Extension;
use super::front_matter::Listed;
use super::layers::Launch;
use super::roots::Root;
use crate::cascade::{Loader, OnBroken};
use crate::discover::Walk;
use crate::environment::paths;
use crate::model::{Capability, Code, Item, Level, Node, Report};

/// The longest that one part of a name can be, with the three dots that mark a cut.
const MAX_PART: usize = 50;
/// The commands that Gemini always has.
const BUILT_IN: &str = "about auth bug bug-memory chat clear commands compress copy corgi \
                        directory docs editor export-session extensions footer gemma help ide \
                        init mcp memory model policies privacy quit resume rewind settings \
                        setup-github shortcuts stats tasks terminal-setup theme tools vim";
/// Those that it has only while a setting is true.
const BUILT_IN_IF: [(&str, &str); 7] = [
    ("agents", "experimental.enableAgents"),
    ("hooks", "hooksConfig.enabled"),
    ("permissions", "security.folderTrust.enabled"),
    ("plan", "general.plan.enabled"),
    ("restore", "general.checkpointing.enabled"),
    ("skills", "skills.enabled"),
    ("voice", "experimental.voiceMode"),
];

struct Command {
    item: Item,
    /// What goes before its name if that clashes.
    prefix: String,
}

/// Adds an item for each command. `skills` are the active ones, which are commands too.
pub fn load(loader: &mut Loader, launch: &Launch, extensions: &[Extension], skills: &[Listed]) {
    let env = loader.env;
    let mut roots = vec![Root::of_user(env)];
    roots.extend(Root::of_workspace(env, launch));
    roots.extend(extensions.iter().map(Root::of_extension));

    let mut commands = Vec::new();
    for root in &roots {
        let folder = root.path.join("commands");
        for path in Walk::EVERYTHING.files(loader, &folder) {
            let Some(mut item) = read(loader, root, &folder, &path) else {
                continue;
            };
            root.hold_back(&mut item);
            if root.extension.is_some()
                && let Some(distrust) = &launch.distrust
            {
                let meaning = "The commands of extensions need a trusted folder too.";
                distrust.introduced_by(meaning).hold_back(&mut item);
            }
            let prefix = prefix_of(root);
            commands.push(Command { item, prefix });
        }
    }
    rename_clashes(loader.report(), &mut commands, skills);
    loader.add_items(commands.into_iter().map(|command| command.item));
}

fn prefix_of(root: &Root) -> String {
    match root.extension {
        Some(extension) => format!("{}:", extension.name),
        None if root.level == Level::Project => "workspace.".to_owned(),
        None => "user.".to_owned(),
    }
}

fn read(loader: &mut Loader, root: &Root, folder: &Path, path: &Path) -> Option<Item> {
    let name = name_of(path.strip_prefix(folder).ok()?);
    let mut item = root.item(Capability::Commands, &name, path.to_owned());
    let extension = path.extension()?;
    if extension == "md" {
        // Beside a TOML file, or in an extension that serves several agents, it is no mistake.
        let is_intended = root.extension.is_some()
            || name.eq_ignore_ascii_case("readme")
            || loader.env.exists(&path.with_extension("toml"));
        if is_intended {
            return None;
        }
        let cause = "it is Markdown, and a command must be a .toml file with a prompt";
        loader.emit(skip(&mut item, "command", Code::MisplacedFile, cause));
        return Some(item);
    }
    if extension != "toml" {
        return None;
    }

    let Some(file) = loader.parse_file(path, TOML, OnBroken::Skips) else {
        item.invalidate("It is skipped, because it is not valid TOML.");
        return Some(item);
    };
    let is_text = |value: &Node| value.as_str().is_some();
    if !file.root.get("prompt").is_some_and(is_text) {
        let cause = "it has no prompt text";
        loader.emit(skip(&mut item, "command", Code::MissingKey, cause));
    } else if !file.root.get("description").is_none_or(is_text) {
        let cause = "its description is not text";
        loader.emit(skip(&mut item, "command", Code::TypeMismatch, cause));
    }
    item.description = file.root.str_at("description").unwrap_or_default().into();
    Some(item)
}

/// `git/my sync.toml` gives `git:my_sync`.
fn name_of(relative: &Path) -> String {
    let mut parts = Vec::new();
    for component in &relative.with_extension("") {
        let mut part = String::new();
        for c in paths::text_of(Path::new(component)).chars() {
            if c.is_ascii_alphanumeric() || "_-.".contains(c) {
                part.push(c);
            } else {
                part.push_str(&"_".repeat(c.len_utf16()));
            }
        }
        if part.len() > MAX_PART {
            part.replace_range(MAX_PART - "...".len().., "...");
        }
        parts.push(part);
    }
    parts.join(":")
}

fn rename_clashes(report: &Report, commands: &mut [Command], skills: &[Listed]) {
    let mut claims: HashMap<String, usize> = HashMap::new();
    for Command { item, .. } in commands.iter().filter(|it| it.item.is_active()) {
        *claims.entry(item.name.clone()).or_default() += 1;
    }
    // An extension's skill always has a prefix, and so clashes with nothing.
    let own_skills = skills.iter().filter(|skill| !skill.is_from_extension);
    let skill_names: HashSet<&str> = own_skills.map(|skill| &*skill.name).collect();

    for Command { item, prefix } in commands.iter_mut().filter(|it| it.item.is_active()) {
        let name = item.name.clone();
        let renamed = format!("{prefix}{name}");
        if is_built_in(report, &name) {
            item.reason = format!("It is renamed, because /{name} is one of Gemini's own.");
        } else if claims[&name] > 1 {
            item.reason = format!("It is renamed, because several commands are called {name}.");
        } else if skill_names.contains(&*name) {
            item.reason = format!(
                "In a terminal it is renamed, because a skill is called {name}. `gemini -p` \
                 knows it as /{name}."
            );
        } else {
            continue;
        }
        item.name = renamed;
        item.alias = Some(name);
    }
}

fn is_built_in(report: &Report, name: &str) -> bool {
    for (command, switch) in BUILT_IN_IF {
        if command == name {
            return report.effective.truthy_at(switch);
        }
    }
    BUILT_IN.split(' ').any(|command| command == name)
}
