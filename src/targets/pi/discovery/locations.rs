//! Turns the places in a provider's table into folders.

use std::path::{Path, PathBuf};

use super::{Candidate, Discovery, Place, Provider};
use crate::environment::paths::{self, name_of};
use crate::model::{Capability, Item, Level};

const SHARED_FOLDERS: [&str; 2] = [".agent", ".agents"];

/// A folder that a provider looks in.
#[derive(Clone)]
pub(super) struct Location {
    pub provider: &'static Provider,
    pub folder: PathBuf,
    pub level: Level,
    /// Steps up from the working folder.
    pub depth: i32,
    /// It counts only once the user has opted in to its provider, if that asks for it.
    pub is_another_agents: bool,
    pub is_plugin: bool,
    /// The name that such a plugin puts in front of those of its items.
    pub plugin: Option<String>,
    /// Why that plugin is off.
    pub switched_off: Option<String>,
}

impl Location {
    pub fn new(provider: &'static Provider, folder: PathBuf, level: Level) -> Self {
        Self {
            provider,
            folder,
            level,
            depth: 0,
            is_another_agents: false,
            is_plugin: false,
            plugin: None,
            switched_off: None,
        }
    }

    pub fn user(provider: &'static Provider, folder: PathBuf) -> Self {
        Self {
            is_another_agents: !provider.opt_in.is_empty(),
            ..Self::new(provider, folder, Level::User)
        }
    }

    fn project(provider: &'static Provider, folder: PathBuf, depth: usize) -> Self {
        Self {
            depth: depth as i32,
            ..Self::new(provider, folder, Level::Project)
        }
    }

    pub fn candidate(&self, capability: Capability, name: &str, file: &Path) -> Candidate {
        let provider = self.provider;
        let name = match &self.plugin {
            Some(plugin) if provider.prefixed.contains(&capability) => format!("{plugin}:{name}"),
            _ => name.to_owned(),
        };
        let item = Item::new(capability, name, provider.id, self.level, file.to_owned());
        Candidate::new(provider, item)
    }
}

impl<'e> Discovery<'_, 'e> {
    pub(super) fn locations(
        &self,
        provider: &'static Provider,
        place: Place,
        capability: Capability,
    ) -> Vec<Location> {
        let env = self.loader.env;
        let in_cwd = |folder| vec![Location::project(provider, folder, 0)];
        match place {
            Place::Project => in_cwd(env.cwd.join(provider.project)),
            Place::Cwd => in_cwd(env.cwd.clone()),
            Place::User => vec![Location::user(provider, provider.user_folder(self.launch))],
            Place::ProjectUpwards => self.in_each_step(provider, &[provider.project]),
            Place::Upwards => steps_themselves(provider, self.walk()),
            Place::UpwardsPastRepository => steps_themselves(provider, self.walk_past_repository()),
            Place::NearestProject => Vec::from_iter(self.nearest_project(provider)),
            Place::SharedFolders => {
                let mut locations = self.in_each_step(provider, &SHARED_FOLDERS);
                for name in SHARED_FOLDERS {
                    locations.push(Location::user(provider, env.home.join(name)));
                }
                locations
            }
            Place::MarketplacePlugins | Place::Packages | Place::StandardPlugins => self
                .plugins
                .iter()
                .filter(|plugin| plugin.is_read(place, capability))
                .map(|plugin| plugin.location(provider, place))
                .collect(),
        }
    }

    /// From the working folder up to the root of the repository, or else up to the home folder.
    fn walk(&self) -> Vec<&'e Path> {
        let env = self.loader.env;
        paths::up_to(&env.cwd, self.repository.or(Some(&env.real_home)))
    }

    fn walk_past_repository(&self) -> Vec<&'e Path> {
        let env = self.loader.env;
        let is_below_home = |root: &Path| root.starts_with(&env.real_home) && !env.is_home(root);
        if self.repository.is_some_and(is_below_home) {
            let steps = env.cwd.ancestors();
            return steps.take_while(|step| !env.is_home(step)).collect();
        }
        let mut steps = self.walk();
        if self.repository.is_none() {
            // The root of the disk is left out.
            steps.retain(|step| step.parent().is_some());
        }
        steps
    }

    fn in_each_step(&self, provider: &'static Provider, names: &[&str]) -> Vec<Location> {
        let mut locations = Vec::new();
        for (depth, step) in self.walk().into_iter().enumerate() {
            if provider.walk_skips_home && self.loader.env.is_home(step) {
                continue;
            }
            for name in names {
                locations.push(Location::project(provider, step.join(name), depth));
            }
        }
        locations
    }

    /// Outside a repository this search goes past the home folder.
    fn nearest_project(&self, provider: &'static Provider) -> Option<Location> {
        let env = self.loader.env;
        let steps = paths::up_to(&env.cwd, self.repository);
        for (depth, step) in steps.into_iter().enumerate() {
            let folder = step.join(provider.project);
            // The program fills its own root at every start, so that is never empty.
            let is_own_root = env.is_home(step)
                && (self.launch.folders.root).starts_with(env.home.join(provider.project));
            if is_own_root || !env.list_names(&folder).is_empty() {
                return Some(Location::project(provider, folder, depth));
            }
        }
        None
    }
}

fn steps_themselves(provider: &'static Provider, steps: Vec<&Path>) -> Vec<Location> {
    let mut locations = Vec::new();
    for (depth, step) in steps.into_iter().enumerate() {
        if !name_of(step).starts_with('.') {
            locations.push(Location::project(provider, step.to_owned(), depth));
        }
    }
    locations
}
