//! The little that targets need to know about a repository, read without running git.

use std::path::{Path, PathBuf};

use crate::environment::Environment;

/// The folder that holds a checkout's index.
fn admin_folder(env: &Environment, repo: &Path) -> PathBuf {
    let link = repo.join(".git");
    let pointer = env.read(&link).ok();
    pointer
        .and_then(|source| Some(env.expand(source.text().strip_prefix("gitdir:")?.trim(), repo)))
        .unwrap_or(link)
}

/// The main checkout, if `repo` is a linked worktree and the two point at each other; else `repo`.
pub fn main_checkout(env: &Environment, repo: &Path) -> PathBuf {
    let admin = admin_folder(env, repo);
    let worktrees = admin
        .parent()
        .filter(|folder| folder.ends_with("worktrees"));
    let points_back = || {
        env.read(&admin.join("gitdir")).is_ok_and(|back| {
            env.real(&admin.join(back.text().trim())) == env.real(&repo.join(".git"))
        })
    };
    worktrees
        .filter(|_| points_back())
        .and_then(|folder| folder.parent()?.parent())
        .unwrap_or(repo)
        .to_owned()
}

/// Whether the index names `file`. The prefix-compressed index of version 4 is not understood.
pub fn tracks(env: &Environment, file: &Path) -> bool {
    let Some(repo) = env.nearest_with(file, ".git") else {
        return false;
    };
    let name = format!(
        "{}\0",
        file.strip_prefix(repo)
            .unwrap_or(file)
            .to_string_lossy()
            .replace('\\', "/")
    );
    // An entry's name follows the low byte of its length, or the zero byte that ends its extended flags.
    let is_entry =
        |run: &[u8]| run[1..] == *name.as_bytes() && [0, (name.len() - 1) as u8].contains(&run[0]);
    env.read_bytes(&admin_folder(env, repo).join("index"))
        .is_ok_and(|index| index.windows(name.len() + 1).any(is_entry))
}
