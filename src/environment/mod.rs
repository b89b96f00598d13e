//! Everything that a result depends on besides the target's rules: folders, variables, options, clock and files.

mod files;
mod options;
pub mod paths;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use files::{Entry, Footprint, MAX_FILE_BYTES, ReadError};
pub use options::{Edition, Flag, Options};

/// The process's surroundings, read once, so that the rest of the program can run on any scratch tree.
#[derive(Clone, Debug)]
pub struct Environment {
    pub cwd: PathBuf,
    pub home: PathBuf,
    pub options: Options,
    pub now: jiff::Timestamp,
    variables: Arc<HashMap<OsString, OsString>>,
    /// A file that is read as if an edit had already been saved.
    pending: Option<Arc<(PathBuf, Option<String>)>>,
    footprint: Option<Arc<Mutex<Footprint>>>,
}

impl Environment {
    /// `cwd` must be absolute and free of links, as the operating system reports it.
    pub fn new(cwd: PathBuf, variables: HashMap<OsString, OsString>, options: Options) -> Self {
        let now = options.now.unwrap_or_else(jiff::Timestamp::now);
        let variables = Arc::new(variables);
        let mut env = Self {
            cwd,
            home: PathBuf::new(),
            options,
            now,
            variables,
            pending: None,
            footprint: None,
        };
        // Without HOME the account database decides, as it does for the targets. That is a machine-wide path.
        env.home = env
            .path_var("HOME")
            .unwrap_or_else(|| env.system_path(dirs::home_dir().unwrap_or_default()));
        env
    }

    /// A variable, even if it is empty.
    pub fn raw_var(&self, name: &str) -> Option<&str> {
        self.variables.get(std::ffi::OsStr::new(name))?.to_str()
    }

    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.raw_var(name).filter(|value| !value.is_empty())
    }

    pub fn os_var(&self, name: &str) -> Option<&OsString> {
        self.variables
            .get(std::ffi::OsStr::new(name))
            .filter(|value| !value.is_empty())
    }

    /// A variable that names a path. A relative one counts from the current folder.
    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.os_var(name).map(|value| self.cwd.join(value))
    }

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
    pub fn system_path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match self.path_var("WHYCONF_SYSTEM_ROOT") {
            Some(root) => root.join(path.strip_prefix("/").unwrap_or(path)),
            None => path.to_owned(),
        }
    }

    /// Where whyconf keeps its undo copies and its log.
    pub fn state_dir(&self) -> PathBuf {
        let configured = self
            .os_var("XDG_STATE_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        configured
            .unwrap_or_else(|| self.home.join(".local/state"))
            .join("whyconf")
    }

    /// `text` as an absolute path: `~` is the home folder, and a relative path counts from `base`.
    pub fn expand(&self, text: &str, base: &Path) -> PathBuf {
        paths::normalize(&match text.strip_prefix('~') {
            Some("") => self.home.clone(),
            Some(rest) if rest.starts_with('/') => self.home.join(rest.trim_start_matches('/')),
            _ => base.join(text),
        })
    }

    /// The same surroundings, except that `path` holds `text`, or does not exist.
    pub fn with_pending(&self, path: &Path, text: Option<String>) -> Self {
        Self {
            pending: Some(Arc::new((path.to_owned(), text))),
            ..self.clone()
        }
    }
}
