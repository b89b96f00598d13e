//! Which targets are in use here, and which one to take without `--target`.

use std::path::PathBuf;

use super::{ALL, Target};
use crate::environment::{Environment, paths};

/// Ordered from the best claim to none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    Project(PathBuf),
    User(PathBuf),
    /// With the places that were looked at.
    Absent(Vec<PathBuf>),
}

#[derive(Clone)]
pub struct Detection {
    pub target: &'static dyn Target,
    pub presence: Presence,
}

impl Detection {
    pub fn of(target: &'static dyn Target, env: &Environment) -> Self {
        let signs = target.signs(env);
        let first = |paths: &[PathBuf]| paths.iter().find(|path| env.exists(path)).cloned();
        let presence = first(&signs.project)
            .map(Presence::Project)
            .or_else(|| first(&signs.user).map(Presence::User));
        let looked_at = || {
            signs
                .project
                .iter()
                .take(1)
                .chain(signs.user.iter().take(1))
                .cloned()
                .collect()
        };
        Self {
            target,
            presence: presence.unwrap_or_else(|| Presence::Absent(looked_at())),
        }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.presence, Presence::Absent(_))
    }
}

pub fn detect(env: &Environment) -> Vec<Detection> {
    ALL.into_iter()
        .map(|target| Detection::of(target, env))
        .collect()
}

/// The first target with project files, else with user files, else the first of all.
///
/// Only targets that have all the options given are considered, if there are any.
pub fn choose(env: &Environment) -> Detection {
    let fits = |target: &&dyn Target| target.info().lacked_option(env).is_none();
    let mut best: Option<Detection> = None;
    for detection in ALL
        .into_iter()
        .filter(fits)
        .map(|target| Detection::of(target, env))
    {
        if matches!(detection.presence, Presence::Project(_)) {
            return detection;
        }
        if best
            .as_ref()
            .is_none_or(|best| !best.is_present() && detection.is_present())
        {
            best = Some(detection);
        }
    }
    best.unwrap_or_else(|| Detection::of(ALL[0], env))
}

/// Each of `names` in the current folder and its parents, up to the repository root and short of the home folder.
pub(super) fn in_project(env: &Environment, names: &[&str]) -> Vec<PathBuf> {
    let folders = paths::up_to(&env.cwd, env.nearest_with(&env.cwd, ".git"));
    let folders = folders
        .into_iter()
        .take_while(|folder| !env.is_at_or_above_home(folder));
    folders
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .collect()
}
