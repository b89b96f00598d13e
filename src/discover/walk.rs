//! Lists the files below a folder, in the ways that different agents do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::environment::{Entry, Environment, FileKind, IgnoreRules};
use crate::model::{Code, Diagnostic, MAX_DEPTH, Place};

/// A project can link a folder to the root of the disk. A walk gives up after this many entries.
const MAX_ENTRIES: usize = 200_000;

/// How one agent walks one kind of folder.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    /// How many levels of subfolders are entered. With 0, only the folder itself is listed.
    pub max_depth: usize,
    /// Whether links to folders are entered. Links to files always count.
    pub follows_links: bool,
    /// Whether names that start with a dot count.
    pub includes_hidden: bool,
    /// Whether `.gitignore` and `.ignore` hide files. `node_modules` is then left out too.
    pub obeys_ignore_files: bool,
    /// Whether each folder is taken in byte order rather than in the file system's own.
    pub sorted: bool,
}

impl Walk {
    /// Everything at any depth, in byte order. Other walks are written as changes to this one.
    pub const EVERYTHING: Self = Self {
        max_depth: MAX_DEPTH,
        follows_links: true,
        includes_hidden: true,
        obeys_ignore_files: false,
        sorted: true,
    };

    /// The files below `root`, depth first. They are spelled from `root`, even if that is a link.
    pub fn files(self, loader: &mut Loader, root: &Path) -> Vec<PathBuf> {
        let env = loader.env;
        if !env.is_dir(root) {
            return Vec::new();
        }
        let real_root = env.real(root);
        let mut walker = Walker {
            walk: self,
            env,
            entered: HashSet::new(),
            entries_seen: 0,
            files: Vec::new(),
        };
        let rules = self
            .obeys_ignore_files
            .then(|| IgnoreRules::of(env, &real_root));
        walker.visit(root, &real_root, 0, rules.as_ref());
        if walker.entries_seen > MAX_ENTRIES {
            let message = format!(
                "this folder holds more than {MAX_ENTRIES} entries, which is whyconf's limit, \
                 so some are not listed"
            );
            loader.emit(Diagnostic::error(Code::Limit, message).at(Place::file(root)));
        }
        walker.files
    }

    /// Why this walk from `root` does not get to `path`, which is a file or a folder below it. The
    /// answer completes "it is passed over, because".
    pub fn why_left_out(self, env: &Environment, root: &Path, path: &Path) -> Option<String> {
        let mut real_folder = env.real(root);
        let mut step = root.to_owned();
        for (depth, name) in path.strip_prefix(root).ok()?.iter().enumerate() {
            step.push(name);
            let is_folder = env.is_dir(&step);
            let shown = name.to_string_lossy();
            // `Some(false)` means that a `!` line takes the name in, even one with a dot.
            let mut is_ignored = None;
            if self.obeys_ignore_files {
                if is_never_searched(&shown) {
                    return Some(format!("{shown} is never searched"));
                }
                let rules = IgnoreRules::of(env, &real_folder);
                is_ignored = rules.hides(&real_folder.join(name), is_folder);
            }
            if is_ignored == Some(true) {
                return Some(format!("an ignore file, such as .gitignore, hides {shown}"));
            }
            if is_ignored.is_none() && !self.includes_hidden && shown.starts_with('.') {
                return Some(format!("the name {shown} starts with a dot"));
            }
            if is_folder && depth >= self.max_depth {
                return Some(match self.max_depth {
                    0 => "subfolders are not entered".to_owned(),
                    levels => format!("only {levels} levels of subfolders are entered"),
                });
            }
            if is_folder && !self.follows_links && env.is_link(&step) {
                return Some(format!(
                    "{shown} is a link, and linked folders are not entered"
                ));
            }
            real_folder = env.real(&step);
        }
        None
    }
}

/// Whether a walk that obeys ignore files leaves this name out, whatever they say.
fn is_never_searched(name: &str) -> bool {
    name == ".git" || name == "node_modules"
}

struct Walker<'e> {
    walk: Walk,
    env: &'e Environment,
    /// The real paths of the folders entered so far, so that a loop of links ends.
    entered: HashSet<PathBuf>,
    entries_seen: usize,
    files: Vec<PathBuf>,
}

impl Walker<'_> {
    /// `folder` is spelled as the agent spells it. Ignore files are matched against `real`.
    fn visit(&mut self, folder: &Path, real: &Path, depth: usize, above: Option<&IgnoreRules>) {
        if self.entries_seen > MAX_ENTRIES || !self.entered.insert(real.to_owned()) {
            return;
        }
        let entries = if self.walk.sorted {
            self.env.list(folder)
        } else {
            self.env.list_unsorted(folder)
        };
        self.entries_seen += entries.len();

        let has = |name: &str| entries.iter().any(|entry| entry.name == name);
        let rules = match above {
            // The rules for the top folder already include its own files.
            Some(rules) if depth == 0 => Some(rules.clone()),
            Some(rules) => Some(rules.inside(self.env, real, has)),
            None => None,
        };
        for entry in entries {
            if self.is_left_out(&entry, real, rules.as_ref()) {
                continue;
            }
            let is_link = entry.kind == FileKind::Link;
            let is_folder =
                entry.kind == FileKind::Folder || is_link && self.env.is_dir(&entry.path);
            if !is_folder {
                if entry.kind == FileKind::File || self.env.is_file(&entry.path) {
                    self.files.push(entry.path);
                }
            } else if depth < self.walk.max_depth && (self.walk.follows_links || !is_link) {
                let real_subfolder = if is_link {
                    self.env.real(&entry.path)
                } else {
                    real.join(&entry.name)
                };
                self.visit(&entry.path, &real_subfolder, depth + 1, rules.as_ref());
            }
        }
    }

    fn is_left_out(&self, entry: &Entry, real_folder: &Path, rules: Option<&IgnoreRules>) -> bool {
        let is_hidden = !self.walk.includes_hidden && entry.name.starts_with('.');
        let Some(rules) = rules else {
            return is_hidden;
        };
        if is_never_searched(&entry.name) {
            return true;
        }
        let is_folder = entry.kind == FileKind::Folder;
        rules
            .hides(&real_folder.join(&entry.name), is_folder)
            .unwrap_or(is_hidden)
    }
}
