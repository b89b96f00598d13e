//! xcsh, in the edition of its manual and as version 19.

mod discovery;
mod edition;
mod folders;
mod install;
mod legacy;
mod migrations;
mod models;
mod near_misses;
mod prompt;
mod settings;

use std::path::PathBuf;

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::cascade::Loader;
use crate::environment::{Environment, Flag};

use crate::model::{Capability, Code, Diagnostic, Layer, Node, Prompt, Schema};
use edition::Profile;
use folders::Folders;
use install::Install;

pub struct Xcsh;

/// What every part of a load needs to know about this start of xcsh.
struct Launch {
    profile: &'static Profile,
    folders: Folders,
    install: Option<Install>,
}

impl Launch {
    fn new(env: &Environment) -> Self {
        let install = Install::find(env);
        Self {
            profile: Profile::choose(env, install.as_ref()),
            folders: Folders::new(env),
            install,
        }
    }
}

impl Target for Xcsh {
    fn info(&self) -> &'static Info {
        &Info {
            id: "xcsh",
            title: "xcsh",
            flags: &[
                Flag::Set,
                Flag::Edition,
                Flag::Install,
                Flag::Now,
                Flag::Tools,
            ],
            compared: &[
                Capability::ContextFiles,
                Capability::Skills,
                Capability::Mcps,
            ],
            has_prompt: true,
            has_permissions: false,
        }
    }

    fn markers(&self, env: &Environment) -> Markers {
        let folders = Folders::new(env);
        Markers {
            project: detect::in_project(env, &[".xcsh", "XCSH.md"]),
            user: vec![folders.agent, folders.root],
        }
    }

    fn schema(&self, env: &Environment) -> &'static Schema {
        Profile::choose(env, Install::find(env).as_ref()).schema()
    }

    fn moves_to(&self, env: &Environment) -> Option<PathBuf> {
        folders::instead_of_home(env)
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        super::check_install(env)?;
        // The install and the folders are settled before xcsh leaves the home folder.
        let launch = Launch::new(&env.in_folder(env.started_in.clone()));
        let mut loader = Loader::new(
            env,
            self.info().id,
            launch.profile.name,
            launch.profile.schema(),
        );
        loader.explain_version(launch.profile.reason(env, launch.install.as_ref()));
        if env.cwd != env.started_in {
            let moved = loader.report().short(&env.cwd);
            let message = format!(
                "started in the home folder, xcsh first moves to {moved}, so that is the project"
            );
            loader.emit(Diagnostic::note(Code::StartedInHome, message));
        }
        settings::resolve(&mut loader, &launch);
        Ok(Started::new(
            loader,
            Stages {
                launch,
                found: Vec::new(),
                launcher_files: Default::default(),
            },
        ))
    }

    fn migrate(&self, env: &Environment, _: &Layer, tree: &mut Node) {
        migrations::migrate(tree, env, &Folders::new(env));
    }
}

struct Stages {
    launch: Launch,
    found: Vec<discovery::Candidate>,
    launcher_files: prompt::LauncherFiles,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        models::inspect(loader, &self.launch);
        self.found = discovery::discover(loader, &self.launch);
        self.launcher_files = prompt::LauncherFiles::find(loader, &self.launch);
        let mut items: Vec<_> = self.found.iter().map(|found| found.item.clone()).collect();
        near_misses::list_for_items(loader, &mut items, &self.launcher_files);
        loader.add_items(items);
    }

    fn render_prompt(&mut self, loader: &mut Loader) -> Option<Prompt> {
        Some(prompt::render(
            loader,
            &self.launch,
            &self.found,
            &self.launcher_files,
        ))
    }
}
