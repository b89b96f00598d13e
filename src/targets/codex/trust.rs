//! The project root, and which folders below it are trusted.

use std::path::{Path, PathBuf};

use crate::environment::Environment;
use crate::environment::git::Checkout;
use crate::environment::paths::text_of;
use crate::model::Node;

/// The nearest folder with one of `markers`. With `needs_head`, a `.git` folder counts only if it has a `HEAD`.
fn marked<'e>(env: &'e Environment, markers: &[&str], needs_head: bool) -> Option<&'e Path> {
    let holds = |folder: &Path, marker: &str| {
        let path = folder.join(marker);
        env.exists(&path)
            && !(needs_head
                && marker == ".git"
                && env.is_dir(&path)
                && !env.exists(&path.join("HEAD")))
    };
    env.cwd
        .ancestors()
        .find(|folder| markers.iter().any(|marker| holds(folder, marker)))
}

pub fn project_root<'e>(env: &'e Environment, settings: &Node, needs_head: bool) -> &'e Path {
    let markers: Vec<_> = settings.strings_at("project_root_markers").collect();
    marked(env, &markers, needs_head).unwrap_or(&env.cwd)
}

pub fn repository_root(env: &Environment) -> Option<PathBuf> {
    marked(env, &[".git"], true).map(|repo| Checkout::at(env, repo).main_root(env))
}

/// The `trust_level` of the first of `folders` that has one. Paths are compared as strings.
pub fn level<'a, 'p>(
    settings: &'a Node,
    folders: impl IntoIterator<Item = &'p Path>,
) -> Option<&'a str> {
    folders.into_iter().find_map(|folder| {
        settings
            .get("projects")?
            .get(&text_of(folder))?
            .str_at("trust_level")
    })
}
