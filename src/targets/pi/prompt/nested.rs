//! Context files below the working folder. The prompt gives only their paths, and tells the model
//! to read one before it works in that folder.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::discover::Walk;
use crate::environment::paths::text_of;
use crate::environment::{Environment, FileKind, Listed};
use crate::model::{FileUse, Reading};
use crate::targets::pi::Launch;

/// These two are the program's own limits.
pub(super) const MAX_LISTED: usize = 200;
const MAX_DEPTH: usize = 4;
/// Live reload sees a new file in this many folders. Watching all of a large tree costs too much.
const WATCHED_FOLDERS: usize = 500;

pub struct NestedFiles {
    /// The setting that must be on for any to be listed.
    pub setting: Option<&'static str>,
    /// Whether a folder that an ignore file hides is left out.
    pub obeys_ignore_files: bool,
    /// Besides those whose name starts with a dot.
    pub skipped_folders: &'static [&'static str],
}

impl NestedFiles {
    /// The rules of the search, for saying why it misses a file.
    fn walk(&self) -> Walk {
        Walk {
            max_depth: MAX_DEPTH,
            follows_links: false,
            includes_hidden: false,
            obeys_ignore_files: self.obeys_ignore_files,
            sorted: false,
        }
    }

    fn skips(&self, folder: &OsStr) -> bool {
        self.skipped_folders.iter().any(|name| folder == *name)
    }

    /// The setting that keeps them all out, if one does.
    fn switched_off_by(&self, loader: &Loader) -> Option<&'static str> {
        self.setting
            .filter(|key| !loader.report().effective.truthy_at(key))
    }
}

/// The paths that the prompt gives, from the working folder.
pub(super) fn list(loader: &Loader, launch: &Launch) -> Vec<String> {
    let env = loader.env;
    let rules = &launch.brand.prompt.nested_files;
    if rules.switched_off_by(loader).is_some() {
        return Vec::new();
    }
    let mut paths = Vec::new();
    for file in search(env, rules, launch.brand.context_file) {
        if let Ok(relative) = file.strip_prefix(&env.cwd) {
            paths.push(text_of(relative).replace('\\', "/"));
        }
    }
    paths.sort();
    let is_hidden = |path: &String| {
        rules.obeys_ignore_files && hidden_folder(env, rules, &env.cwd.join(path)).is_some()
    };
    let shown = paths.into_iter().filter(|path| !is_hidden(path));
    shown.take(MAX_LISTED).collect()
}

/// Why the search does not enter the folder of `file`. The file itself may be an ignored one.
fn hidden_folder(env: &Environment, rules: &NestedFiles, file: &Path) -> Option<String> {
    rules.walk().why_left_out(env, &env.cwd, file.parent()?)
}

/// Goes breadth first, so that the folders that are watched are the nearest ones.
fn search(env: &Environment, rules: &NestedFiles, file_name: &str) -> Vec<PathBuf> {
    let unwatched = env.unrecorded();
    let mut found = Vec::new();
    let mut waiting = VecDeque::from([(env.cwd.clone(), 0)]);
    let mut visited = 0;
    while let Some((folder, depth)) = waiting.pop_front() {
        visited += 1;
        if visited <= WATCHED_FOLDERS {
            env.depend_on(&folder.join(file_name));
        }
        for Listed { name, kind } in unwatched.list_names(&folder) {
            let is_skipped = rules.skips(&name) || name.as_encoded_bytes().starts_with(b".");
            if kind == FileKind::Folder && depth < MAX_DEPTH && !is_skipped {
                waiting.push_back((folder.join(name), depth + 1));
            } else if kind == FileKind::File && depth > 0 && name == file_name {
                found.push(folder.join(name));
            }
        }
    }
    found
}

/// The use of `path`, if it has the name of a context file and lies below the working folder.
pub fn file_use(loader: &Loader, launch: &Launch, path: &Path) -> Option<FileUse> {
    let env = loader.env;
    let brand = launch.brand;
    let rules = &brand.prompt.nested_files;
    let relative = path.strip_prefix(&env.cwd).ok()?;
    if !relative.ends_with(brand.context_file) || relative.iter().count() < 2 {
        return None;
    }
    let name = brand.name;
    if list(loader, launch)
        .iter()
        .any(|listed| Path::new(listed) == relative)
    {
        let reason = format!(
            "Its text is not in the prompt, but its path is. {name} tells the model to read it \
             before working in that folder."
        );
        return Some(FileUse::new(Reading::OnDemand, reason));
    }
    let cause = if let Some(cause) = hidden_folder(env, rules, path) {
        cause
    } else if let Some(folder) = relative.iter().find(|step| rules.skips(step)) {
        format!("{} is never searched", folder.display())
    } else if env.is_link(path) {
        "it is a link".to_owned()
    } else if let Some(key) = rules.switched_off_by(loader) {
        format!("{key} is off")
    } else {
        format!("only the first {MAX_LISTED} are named")
    };
    let reason = format!(
        "Below the working folder, {name} only names such files in the prompt. It does not name \
         this one, because {cause}."
    );
    Some(FileUse::new(Reading::NotRead, reason))
}
