//! Which targets are in use here, and which one to take without `--target`.

use std::path::PathBuf;

use super::{ALL, Target};
use crate::environment::{Environment, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The project has this file or folder of the target's.
    Project(PathBuf),
    /// Only the user has one.
    User(PathBuf),
    /// With the main places that were looked at.
    Absent(Vec<PathBuf>),
}

#[derive(Clone)]
pub struct Detection {
    pub target: &'static dyn Target,
    pub presence: Presence,
}

impl Detection {
    pub fn of(target: &'static dyn Target, env: &Environment) -> Self {
        let markers = target.markers(env);
        let first_existing =
            |paths: &[PathBuf]| paths.iter().find(|path| env.exists(path)).cloned();
        let presence = if let Some(path) = first_existing(&markers.project) {
            Presence::Project(path)
        } else if let Some(path) = first_existing(&markers.user) {
            Presence::User(path)
        } else {
            let main_places = [markers.project.first(), markers.user.first()];
            Presence::Absent(main_places.into_iter().flatten().cloned().collect())
        };
        Self { target, presence }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self.presence, Presence::Absent(_))
    }

    pub fn is_in_project(&self) -> bool {
        matches!(self.presence, Presence::Project(_))
    }
}

pub fn detect(env: &Environment) -> Vec<Detection> {
    ALL.into_iter()
        .map(|target| Detection::of(target, env))
        .collect()
}

/// Of the targets that `suits` accepts: the first with project files, else the first with user
/// files, else the first. A target that lacks one of the options given is never chosen.
pub fn choose_among(env: &Environment, suits: impl Fn(&dyn Target) -> bool) -> Option<Detection> {
    let mut best: Option<Detection> = None;
    for target in ALL {
        if target.info().lacked_option(env).is_some() || !suits(target) {
            continue;
        }
        let detection = Detection::of(target, env);
        if detection.is_in_project() {
            return Some(detection);
        }
        let is_better = match &best {
            Some(best) => detection.is_present() && !best.is_present(),
            None => true,
        };
        if is_better {
            best = Some(detection);
        }
    }
    best
}

/// The target to inspect when none is named.
pub fn choose(env: &Environment) -> Detection {
    choose_among(env, |_| true).unwrap_or_else(|| Detection::of(ALL[0], env))
}

/// Each of `names` in the current folder and its parents, up to the repository root and short of
/// the home folder.
pub(super) fn in_project(env: &Environment, names: &[&str]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in paths::up_to(&env.cwd, env.nearest_with(&env.cwd, ".git")) {
        if env.is_at_or_above_home(folder) {
            break;
        }
        found.extend(names.iter().map(|name| folder.join(name)));
    }
    found
}
