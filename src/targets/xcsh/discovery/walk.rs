//! xcsh's recursive file scan, which obeys ignore files.

use std::path::{Path, PathBuf};

use crate::environment::Environment;

/// The files below `folder`, depth first and in byte order, spelled from `folder` even if it is a link.
pub fn files(env: &Environment, folder: &Path) -> Vec<PathBuf> {
    if !env.is_dir(folder) {
        return Vec::new();
    }
    let real = env.real(folder);
    let mut builder = ignore::WalkBuilder::new(&real);
    builder
        // The library would look for the global ignore file through this process's own HOME.
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
    if env.nearest_with(&real, ".git").is_some()
        && let Some(global) = Some(global_ignore_file(env)).filter(|file| env.is_file(file))
    {
        builder.current_dir(&env.cwd).add_ignore(global);
    }
    let mut files = Vec::new();
    for entry in builder.build().flatten() {
        let path = folder.join(entry.path().strip_prefix(&real).unwrap_or(entry.path()));
        match entry.file_type() {
            Some(kind) if kind.is_dir() => env.depend_on_entries(&path),
            Some(kind) if kind.is_file() || env.is_file(&path) => files.push(path),
            _ => {}
        }
    }
    files
}

fn global_ignore_file(env: &Environment) -> PathBuf {
    let git = env
        .path_var("XDG_CONFIG_HOME")
        .unwrap_or_else(|| env.home.join(".config"))
        .join("git");
    let configured = [env.home.join(".gitconfig"), git.join("config")]
        .into_iter()
        .find_map(|config| {
            let source = env.read(&config).ok()?;
            let (_, path) = crate::formats::dotenv::parse(source.text())
                .find(|(name, _)| name.eq_ignore_ascii_case("excludesfile"))?;
            Some(env.expand(path, &env.cwd))
        });
    configured.unwrap_or_else(|| git.join("ignore"))
}
