//! Files that look as if xcsh would use them, and that it does not.

use super::Launch;
use super::prompt::LauncherFiles;
use crate::cascade::Loader;
use crate::model::{Capability, Item, LayerKind, State};

/// More would bury the real layers. The Providers screen lists every item.
const MAX_LISTED_SKILLS: usize = 20;

pub fn list_for_settings(loader: &mut Loader, launch: &Launch) {
    let (cwd, folders) = (&loader.env.cwd, &launch.folders);
    let global = format!(
        "Global settings are read from {} only, under exactly that name.",
        loader.report().short(&folders.config())
    );
    let misplaced = [
        folders.agent.join("config.yaml"),
        folders.agent.join("config.json"),
        folders.root.join("config.yml"),
    ];
    for path in misplaced
        .into_iter()
        .chain([folders.native_user().join("config.yml")])
    {
        loader.add_unread(&path, LayerKind::Settings, &global);
    }
    if loader.env.is_dir(&cwd.join(".xcsh")) {
        for name in [
            "config.yml",
            "config.yaml",
            "settings.yml",
            "settings.local.json",
        ] {
            let reason = "In a project, xcsh reads settings from .xcsh/settings.json only.";
            loader.add_unread(&cwd.join(".xcsh").join(name), LayerKind::Settings, reason);
        }
    }
    for (name, reason) in [
        (
            ".claude/settings.json",
            "Edition 19 reads nothing under .claude.",
        ),
        (
            ".claude/settings.local.json",
            "xcsh never reads Claude's local settings.",
        ),
        (
            ".pi/settings.json",
            "xcsh does not look in .pi. Its own folder is .xcsh.",
        ),
    ] {
        loader.add_unread(&cwd.join(name), LayerKind::Foreign, reason);
    }
    if let Some(repo) = loader
        .env
        .nearest_with(cwd, ".git")
        .filter(|repo| repo != cwd)
    {
        let reason =
            "Project settings come from the working folder alone, not from the repository root.";
        loader.add_unread(
            &repo.join(".xcsh/settings.json"),
            LayerKind::Settings,
            reason,
        );
    }
}

pub fn list_for_items(loader: &mut Loader, items: &mut [Item], launcher: &LauncherFiles) {
    let env = loader.env;
    let mut misses = Vec::new();
    for name in ["CLAUDE.md", "AGENTS.md", ".cursorrules"] {
        misses.push((
            env.cwd.join(name),
            format!("No provider reads a bare {name}. xcsh's own name for it is XCSH.md."),
        ));
    }
    for folder in [&env.cwd, &env.home] {
        misses.push((
            folder.join(".pi"),
            "xcsh does not look in .pi. Its own folder is .xcsh.".to_owned(),
        ));
    }
    for item in items.iter_mut() {
        if item.capability == Capability::SystemPrompt
            && item.is_active()
            && !launcher.selects_custom_template()
        {
            item.reason = "Found, but never printed: only a SYSTEM.md in the working folder or a user folder selects the template that prints it.".into();
            misses.extend(item.file.clone().map(|file| (file, item.reason.clone())));
        }
    }
    let skills = items
        .iter()
        .filter(|item| item.capability == Capability::Skills && item.state == State::Invalid);
    misses.extend(
        skills
            .take(MAX_LISTED_SKILLS)
            .filter_map(|item| Some((item.file.clone()?, item.reason.clone()))),
    );
    for (path, reason) in misses {
        loader.add_unread(&path, LayerKind::Support, reason);
    }
}
