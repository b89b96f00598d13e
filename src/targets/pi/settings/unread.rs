//! Files that look as if the program would take settings from them, although it does not.

use std::path::{Path, PathBuf};

use super::{Syntax, global};
use crate::cascade::{Loader, OnBroken};
use crate::environment::paths::{folder_of, name_of};
use crate::formats;
use crate::model::{Code, Diagnostic, Layer, LayerId, LayerKind, Place};
use crate::targets::pi::Launch;

/// Names that people try in the program's project folder.
const LIKELY_NAMES: [&str; 4] = [
    "config.yml",
    "config.yaml",
    "settings.yml",
    "settings.local.json",
];
/// Older copies of one broken file add nothing.
const MAX_SET_ASIDE: usize = 3;

/// Each of these is listed only if it exists and is no layer already.
pub fn list_misplaced(loader: &mut Loader, launch: &Launch) {
    list_global(loader, launch);
    list_in_own_folder(loader, launch);

    let name = launch.brand.name;
    let folder = launch.brand.folder;
    let others = [
        (
            ".claude/settings.json",
            format!("This edition of {name} reads nothing under .claude."),
        ),
        (
            ".claude/settings.local.json",
            format!("{name} takes no settings from Claude's local file."),
        ),
        (
            ".pi/settings.json",
            format!("{name} does not look in .pi. Its own folder is {folder}."),
        ),
    ];
    for (path, reason) in others {
        loader.add_unread(&loader.env.cwd.join(path), LayerKind::Foreign, reason);
    }
}

fn list_global(loader: &mut Loader, launch: &Launch) {
    let folders = &launch.folders;
    let reason = format!(
        "Global settings are read from {} only, under exactly that name.",
        loader.report().short(&global::file(launch))
    );
    let misplaced = [
        folders.agent.join("config.yaml"),
        folders.agent.join("config.json"),
        folders.root.join("config.yml"),
        folders.usual_agent().join("config.yml"),
    ];
    for path in misplaced {
        loader.add_unread(&path, LayerKind::Settings, &reason);
    }
    if let Some(profile) = &folders.profile {
        let usual = loader.env.home.join(&folders.root_name);
        let reason = format!("The profile {} inherits nothing from it.", profile.name);
        loader.add_unread(&usual.join("agent/config.yml"), LayerKind::Settings, reason);
    }
}

fn list_in_own_folder(loader: &mut Loader, launch: &Launch) {
    let env = loader.env;
    let brand = launch.brand;
    let mut own_files = Vec::new();
    for file in brand.settings.project_files {
        if file.provider.is_native() {
            own_files.push(file.path);
        }
    }

    let folder = env.cwd.join(brand.folder);
    if env.is_dir(&folder) {
        let reason = format!(
            "In a project, {} reads settings from {} only.",
            brand.name,
            own_files.join(" and ")
        );
        for name in LIKELY_NAMES {
            loader.add_unread(&folder.join(name), LayerKind::Settings, &reason);
        }
    }
    if let Some(repository) = env.nearest_with(&env.cwd, ".git")
        && repository != env.cwd
    {
        let reason =
            "Project settings come from the working folder alone, not from the repository root.";
        for file in own_files {
            loader.add_unread(&repository.join(file), LayerKind::Settings, reason);
        }
    }
}

/// A program that stops at a broken YAML file also renames it. Its next start then succeeds, with
/// all those settings gone and not a word about why.
pub fn list_set_aside(loader: &mut Loader, launch: &Launch) {
    let rules = &launch.brand.settings;
    if rules.on_broken_yaml != OnBroken::Stops {
        return;
    }
    let env = loader.env;
    let mut originals: Vec<PathBuf> = Vec::new();
    for name in rules.global_names {
        originals.push(launch.folders.agent.join(name));
    }
    for file in rules.project_files {
        if file.syntax == Syntax::Yaml {
            originals.push(env.cwd.join(file.path));
        }
    }
    for original in originals {
        // Behind a link, it is the link's target that gets renamed.
        let renamed = if env.is_link(&original) {
            loader.named_by(&env.destination(&original), &original);
            env.destination(&original)
        } else {
            original
        };
        let prefix = format!("{}.broken-", name_of(&renamed));
        let mut copies = env.list(folder_of(&renamed));
        copies.retain(|entry| entry.name.starts_with(&prefix));
        // The name goes on with the time, so the last is the newest.
        for copy in copies.iter().rev().take(MAX_SET_ASIDE) {
            add_set_aside(loader, launch, &copy.path, &renamed);
        }
    }
}

fn add_set_aside(loader: &mut Loader, launch: &Launch, copy: &Path, original: &Path) {
    let name = launch.brand.name;
    let yaml = launch.brand.yaml;
    let original_name = name_of(original);
    let about = format!("A broken {original_name} that {name} has renamed.");
    let layer = Layer::new("set-aside", loader.role_by_place(copy), about)
        .ignored(format!("{name} set it aside, and no longer reads it."));
    let id = loader.add_file(layer, copy, yaml, OnBroken::Skips);

    let mut message = format!("{name} found {original_name} broken and set it aside");
    let mut place = Place::file(copy);
    if let Some(source) = &loader.report().layer(id).source
        && let Err(errors) = formats::parse(source, yaml, LayerId::DEFAULTS)
        && let Some(first) = errors.first()
    {
        message = format!("{message}: {}", first.message);
        place = Place::new(source, first.span);
    }
    let help = if loader.env.exists(original) {
        format!("None of its settings count. Copy what you need to {original_name}, and delete it.")
    } else {
        format!("None of its settings count. Mend it, and rename it back to {original_name}.")
    };
    let warning = Diagnostic::warning(Code::SetAside, message);
    loader.emit(warning.at(place).help(help));
}
