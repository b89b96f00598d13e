//! Where the program keeps the user's files.

use std::path::{Path, PathBuf};

use super::brand::Brand;
use super::variables::Variables;
use crate::environment::{Environment, Platform, paths};

pub const ROOT_VARIABLE: &str = "PI_CONFIG_DIR";
const AGENT_VARIABLE: &str = "PI_CODING_AGENT_DIR";

pub struct FolderRules {
    /// The variables that choose a profile, strongest first. Empty if there are no profiles.
    pub profile_variables: &'static [&'static str],
    pub late_files: LateFiles,
}

/// What the `.env` files that the program loads itself can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LateFiles {
    /// They hold plain `NAME=VALUE` lines, and come too late for the folders.
    SetVariablesOnly,
    /// They are read as Bun reads its own, and the folders are worked out again afterwards.
    MoveFolders,
}

/// A separate set of the user's files, which inherits nothing from the usual one.
#[derive(Clone)]
pub struct Profile {
    pub name: String,
    /// The variable that chose it. `None` stands for `--profile`.
    pub variable: Option<&'static str>,
}

impl Profile {
    fn chosen(env: &Environment, brand: &Brand, variables: &Variables) -> Option<Self> {
        let names = brand.folders.profile_variables;
        if names.is_empty() {
            return None;
        }
        let (name, variable) = match &env.options.profile {
            Some(given) => (given.as_str(), None),
            // A variable that is set decides, even if it is empty.
            None => names
                .iter()
                .find_map(|&name| Some((variables.raw(name)?, Some(name))))?,
        };
        match name.trim() {
            "" | "default" => None,
            name => Some(Self {
                name: name.to_owned(),
                variable,
            }),
        }
    }

    /// Whether the program accepts the name. It must be fit for a folder on any system.
    pub fn is_valid(&self) -> bool {
        let name = self.name.as_str();
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let stem = name.split('.').next().unwrap_or_default();
        let is_device = matches!(stem, "con" | "prn" | "aux" | "nul")
            || matches!(
                stem.as_bytes(),
                [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
            );
        name.len() <= 64
            && name.starts_with(is_plain)
            && name.chars().all(|c| is_plain(c) || "._-".contains(c))
            && !name.ends_with('.')
            && !is_device
    }
}

pub struct Folders {
    /// The brand's folder name, or what `PI_CONFIG_DIR` replaces it by.
    pub root_name: String,
    pub profile: Option<Profile>,
    /// That folder in the home folder, or the profile's folder inside it.
    pub root: PathBuf,
    /// The folder of the global settings file.
    pub agent: PathBuf,
}

/// A variable in a project's `.env` file that decides where the user's files are.
pub struct Redirection<'v> {
    pub variable: &'static str,
    pub file: &'v Path,
}

impl Folders {
    pub fn new(env: &Environment, brand: &Brand, variables: &Variables) -> Self {
        Self::in_profile(
            env,
            brand,
            variables,
            Profile::chosen(env, brand, variables),
        )
    }

    pub fn in_profile(
        env: &Environment,
        brand: &Brand,
        variables: &Variables,
        profile: Option<Profile>,
    ) -> Self {
        // The name goes after the home folder even if it looks like an absolute path.
        let root_name = variables.get(ROOT_VARIABLE).unwrap_or(brand.folder);
        let root_name = root_name.trim_start_matches('/').to_owned();
        let mut root = paths::normalize(&env.home.join(&root_name));
        let mut moved_agent = variables.get(AGENT_VARIABLE);
        if let Some(profile) = &profile
            && profile.is_valid()
        {
            root = root.join("profiles").join(&profile.name);
            moved_agent = None;
        }
        let agent = match moved_agent {
            Some(moved) => paths::normalize(&env.cwd.join(moved)),
            None => root.join("agent"),
        };
        Self {
            root_name,
            profile,
            root,
            agent,
        }
    }

    /// Where [`Self::agent`] is unless `PI_CODING_AGENT_DIR` moves it.
    pub fn usual_agent(&self) -> PathBuf {
        self.root.join("agent")
    }

    /// What in the project has moved [`Self::agent`], if anything has.
    pub fn redirection<'v>(&self, variables: &'v Variables) -> Option<Redirection<'v>> {
        let mut deciding = Vec::new();
        if self.agent == self.usual_agent() {
            deciding.extend(self.profile.as_ref().and_then(|profile| profile.variable));
            // A variable that came too late has moved nothing.
            let root_name = variables.get(ROOT_VARIABLE);
            if root_name.is_some_and(|name| name.trim_start_matches('/') == self.root_name) {
                deciding.push(ROOT_VARIABLE);
            }
        } else {
            deciding.push(AGENT_VARIABLE);
        }
        deciding.into_iter().find_map(|variable| {
            let file = variables.project_file_of(variable)?;
            Some(Redirection { variable, file })
        })
    }
}

/// Started in the home folder, the program moves to a temporary one.
pub fn instead_of_home(env: &Environment) -> Option<PathBuf> {
    if !env.is_home(&env.cwd) {
        return None;
    }
    let mut candidates = vec![env.home.join("tmp")];
    if env.platform != Platform::Windows {
        candidates.extend([env.system_path("/tmp"), env.system_path("/var/tmp")]);
    }
    for variable in ["TMPDIR", "TMP", "TEMP"] {
        candidates.extend(env.path_var(variable));
    }
    candidates.into_iter().find(|folder| env.is_dir(folder))
}
