//! Everything that a result depends on besides the target's rules: folders, variables, options,
//! the platform, the clock and files.

mod boundary;
mod disk;
mod file_system;
mod files;
mod footprint;
mod fresh_clone;
pub mod git;
mod ignore;
mod options;
mod overlay;
pub mod paths;
mod platform;
mod reads;
mod revision;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use boundary::Boundary;
pub use disk::Disk;
pub use file_system::{FileKind, FileSystem, Identity, Listed, Stat, UnixPermissions, destination};
pub use files::{Entry, FileKey, MAX_FILE_BYTES, ReadError};
pub use footprint::Footprint;
pub use fresh_clone::{FreshClone, NoProject, Owner};
pub use ignore::IgnoreRules;
pub use options::{Edition, Flag, Options};
pub use overlay::PendingFile;
pub use platform::{Platform, SystemPath};
pub use revision::{Revision, RevisionError};

use crate::model::Home;

/// The process's surroundings. They are read once, in `main`, so that the rest of the program can
/// run on any scratch tree.
#[derive(Clone, Debug)]
pub struct Environment {
    /// The folder that the target works in. It is absolute and free of links.
    pub cwd: PathBuf,
    /// The folder that the target was started in. It differs from `cwd` only for a target that
    /// moves away at once.
    pub started_in: PathBuf,
    /// The home folder as `$HOME` spells it, which is how the targets print it. It may hold links,
    /// so ask [`Self::is_home`] instead of comparing it with another path.
    pub home: PathBuf,
    /// The same folder, free of links.
    pub real_home: PathBuf,
    pub platform: Platform,
    pub options: Options,
    pub now: jiff::Timestamp,
    variables: Arc<HashMap<OsString, OsString>>,
    files: Arc<dyn FileSystem>,
    /// Set while `files` shows the project alone.
    fresh_clone: Option<Arc<FreshClone>>,
    footprint: Option<Arc<Mutex<Footprint>>>,
    /// Set during a load.
    reads: Option<Arc<Mutex<reads::Reads>>>,
}

impl Environment {
    /// `cwd` must be absolute and free of links, as the operating system reports it.
    pub fn new(cwd: PathBuf, variables: HashMap<OsString, OsString>, options: Options) -> Self {
        let mut env = Self {
            started_in: cwd.clone(),
            cwd,
            home: PathBuf::new(),
            real_home: PathBuf::new(),
            platform: options.platform.unwrap_or(Platform::HOST),
            now: options.now.unwrap_or_else(jiff::Timestamp::now),
            options,
            variables: Arc::new(variables),
            files: Arc::new(Disk),
            fresh_clone: None,
            footprint: None,
            reads: None,
        };
        env.home = env.find_home();
        env.real_home = env.real(&env.home);
        env
    }

    fn find_home(&self) -> PathBuf {
        // Only a real Windows has no HOME as a rule, and a `C:\` path is no use elsewhere.
        if Platform::HOST == Platform::Windows
            && let Some(profile) = self.path_var("USERPROFILE")
        {
            return profile;
        }
        if let Some(home) = self.path_var("HOME") {
            return home;
        }
        // The account database decides, as it does for the targets. That is a machine-wide path.
        let from_account = dirs::home_dir().unwrap_or_default();
        self.system_path(&from_account.to_string_lossy())
    }

    /// The same surroundings, started in another folder. That must be absolute and free of links.
    pub fn in_folder(&self, folder: PathBuf) -> Self {
        Self {
            started_in: folder.clone(),
            cwd: folder,
            ..self.clone()
        }
    }

    pub fn is_home(&self, folder: &Path) -> bool {
        folder == self.home || folder == self.real_home
    }

    /// Whether `folder` is the home folder or one that holds it. No such folder is a project.
    pub fn is_at_or_above_home(&self, folder: &Path) -> bool {
        self.home.starts_with(folder) || self.real_home.starts_with(folder)
    }

    /// The current folder and each above it that could be a project's, the innermost first.
    pub fn folders_up_to_home(&self) -> impl Iterator<Item = &Path> {
        let folders = self.cwd.ancestors();
        folders.take_while(|folder| !self.is_at_or_above_home(folder))
    }

    /// The home folder, for shortening paths.
    pub fn home_folder(&self) -> Home {
        Home {
            spelled: self.home.clone(),
            real: self.real_home.clone(),
        }
    }

    fn variable(&self, name: &str) -> Option<&OsString> {
        let exact = self.variables.get(OsStr::new(name));
        if exact.is_some() || self.platform != Platform::Windows {
            return exact;
        }
        // Windows ignores case in the names of variables.
        let mut all = self.variables.iter();
        let (_, value) = all.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// A variable, even if it is empty.
    pub fn raw_var(&self, name: &str) -> Option<&str> {
        self.variable(name)?.to_str()
    }

    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.os_var(name)?.to_str()
    }

    /// As [`Self::var`], for a value that need not be UTF-8.
    pub fn os_var(&self, name: &str) -> Option<&OsString> {
        self.variable(name).filter(|value| !value.is_empty())
    }

    /// A variable that names a path. A relative one counts from the current folder.
    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.os_var(name).map(|value| self.cwd.join(value))
    }

    /// Every variable whose name and value are UTF-8.
    pub fn vars(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables
            .iter()
            .filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)))
    }

    /// Whether machine-wide paths are redirected.
    pub fn has_system_root(&self) -> bool {
        self.os_var("WHYCONF_SYSTEM_ROOT").is_some()
    }

    /// A machine-wide path such as `/etc/codex`, below `WHYCONF_SYSTEM_ROOT` if that is set.
    /// There, `C:\ProgramData` becomes `C/ProgramData`.
    pub fn system_path(&self, path: &str) -> PathBuf {
        let Some(root) = self.path_var("WHYCONF_SYSTEM_ROOT") else {
            return PathBuf::from(path);
        };
        match path.split_once(":\\") {
            Some((drive, rest)) => root.join(drive).join(rest.replace('\\', "/")),
            None => root.join(path.trim_start_matches('/')),
        }
    }

    /// Where whyconf keeps its undo copies and its log.
    pub fn state_dir(&self) -> PathBuf {
        let base = match self.os_var("XDG_STATE_HOME").map(Path::new) {
            Some(configured) if configured.is_absolute() => configured.to_owned(),
            _ => self.home.join(".local/state"),
        };
        base.join("whyconf")
    }

    /// `text` as an absolute path: `~` is the home folder, and a relative path counts from `base`.
    pub fn expand(&self, text: &str, base: &Path) -> PathBuf {
        let separators: &[char] = match self.platform {
            Platform::Windows => &['/', '\\'],
            Platform::Linux | Platform::Macos => &['/'],
        };
        let absolute = match text.strip_prefix('~') {
            Some("") => self.home.clone(),
            Some(rest) if rest.starts_with(separators) => {
                self.home.join(rest.trim_start_matches(separators))
            }
            _ => base.join(text),
        };
        paths::normalize(&absolute)
    }

    /// The first file on `PATH` with one of these names.
    pub fn find_program(&self, names: &[&str]) -> Option<PathBuf> {
        // Live reload would otherwise watch every folder on PATH.
        let env = self.unrecorded();
        for folder in std::env::split_paths(self.os_var("PATH")?) {
            // A relative entry would let the project choose the program.
            if !folder.is_absolute() {
                continue;
            }
            for name in names {
                let program = folder.join(name);
                if env.is_file(&program) {
                    return Some(program);
                }
            }
        }
        None
    }
}
