//! Which files `.gitignore` and its kin hide.
//!
//! The `ignore` crate matches the patterns. Its own walker is not used, because that reads the disk
//! directly, and would block on an ignore file that is a pipe.

use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Environment;
use super::git::{self, Checkout};

/// Compiling patterns takes far more time and memory than reading them. Real files stay well below
/// these limits, and what lies beyond them is left out.
const MAX_PATTERNS: usize = 10_000;
const MAX_PATTERN_BYTES: usize = 1_000;

/// The ignore files that count in one folder.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// `.ignore` files, the farthest first. Search tools obey them, and git does not.
    for_tools: Vec<Arc<Gitignore>>,
    /// The global file, `info/exclude` and each `.gitignore`, weakest first. `None` outside a
    /// repository, where they mean nothing.
    for_git: Option<Vec<Arc<Gitignore>>>,
}

impl IgnoreRules {
    /// The rules for the entries of `folder`, which must be free of links.
    pub fn of(env: &Environment, folder: &Path) -> Self {
        let mut rules = Self::default();
        let from_the_root: Vec<&Path> = folder.ancestors().collect();
        for step in from_the_root.into_iter().rev() {
            rules = rules.inside(env, step, |name| env.exists(&step.join(name)));
        }
        rules
    }

    /// The rules for a subfolder. `has` tells whether that holds an entry of some name, which a
    /// walk knows from its listing.
    pub fn inside(&self, env: &Environment, folder: &Path, has: impl Fn(&str) -> bool) -> Self {
        let mut rules = self.clone();
        if has(".git") {
            let exclude = Checkout::at(env, folder)
                .common_dir(env)
                .join("info/exclude");
            let mut for_git = Vec::new();
            for file in [git::global_ignore_file(env), exclude] {
                for_git.extend(read_patterns(env, &file, folder));
            }
            rules.for_git = Some(for_git);
        }
        if let Some(for_git) = &mut rules.for_git
            && has(".gitignore")
        {
            for_git.extend(read_patterns(env, &folder.join(".gitignore"), folder));
        }
        if has(".ignore") {
            let patterns = read_patterns(env, &folder.join(".ignore"), folder);
            rules.for_tools.extend(patterns);
        }
        rules
    }

    /// Whether git ignores `path`, or a folder on the way to it from the repository's `root`.
    pub fn git_ignores(env: &Environment, root: &Path, path: &Path, is_folder: bool) -> bool {
        let mut rules = Self::of(env, root);
        let mut reached = root.to_owned();
        for name in path.strip_prefix(root).unwrap_or(path) {
            reached.push(name);
            if rules.git_hides(&reached, is_folder || reached != path) {
                return true;
            }
            rules = rules.inside(env, &reached, |name| env.exists(&reached.join(name)));
        }
        false
    }

    /// Whether git's own patterns match one entry of the folder.
    pub fn git_hides(&self, entry: &Path, is_folder: bool) -> bool {
        let for_git = self.for_git.as_deref().unwrap_or_default();
        strongest_match(for_git, entry, is_folder) == Some(true)
    }

    /// Whether an `.ignore` file names a subfolder.
    pub fn hides_from_tools(&self, subfolder: &Path) -> bool {
        strongest_match(&self.for_tools, subfolder, true) == Some(true)
    }

    /// What the rules say about one entry of the folder: true to hide it, false to show it even if
    /// its name starts with a dot, and `None` if no pattern matches.
    pub fn hides(&self, entry: &Path, is_folder: bool) -> Option<bool> {
        let for_git = self.for_git.as_deref().unwrap_or_default();
        strongest_match(&self.for_tools, entry, is_folder)
            .or_else(|| strongest_match(for_git, entry, is_folder))
    }
}

fn strongest_match(files: &[Arc<Gitignore>], entry: &Path, is_folder: bool) -> Option<bool> {
    for patterns in files.iter().rev() {
        match patterns.matched(entry, is_folder) {
            Match::Ignore(_) => return Some(true),
            Match::Whitelist(_) => return Some(false),
            Match::None => {}
        }
    }
    None
}

/// The patterns of `file`, which count from `base`.
fn read_patterns(env: &Environment, file: &Path, base: &Path) -> Option<Arc<Gitignore>> {
    let source = env.read(file).ok()?;
    let mut builder = GitignoreBuilder::new(base);
    for line in source.text().lines().take(MAX_PATTERNS) {
        if line.len() <= MAX_PATTERN_BYTES {
            // Git passes over a pattern that it cannot make sense of.
            let _ = builder.add_line(None, line);
        }
    }
    builder.build().ok().map(Arc::new)
}
