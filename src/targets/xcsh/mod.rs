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

use super::{Info, Need, Signs, Target, UsageError, Writable, detect};
use crate::cascade::Loader;
use crate::environment::{Environment, Flag};
use crate::formats::Dialect;
use crate::model::{Capability, Code, Diagnostic, Node, Report};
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

    fn loader<'e>(&self, env: &'e Environment) -> Loader<'e> {
        Loader::new(
            env,
            Xcsh.info().id,
            self.profile.name,
            self.profile.schema(),
        )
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

    fn signs(&self, env: &Environment) -> Signs {
        let folders = Folders::new(env);
        Signs {
            project: detect::in_project(env, &[".xcsh", "XCSH.md"]),
            user: vec![folders.agent, folders.root],
        }
    }

    fn load(&self, env: &Environment, need: Need) -> Result<Report, UsageError> {
        super::check_install(env)?;
        let launch = Launch::new(env);
        let mut started_in = env.clone();
        started_in.cwd.clone_from(&launch.folders.project);
        let mut loader = launch.loader(&started_in);
        loader.report.version_reason = Some(launch.profile.reason(env, launch.install.as_ref()));
        if started_in.cwd != env.cwd {
            let moved = loader.report.short(&started_in.cwd);
            let message = format!(
                "started in the home folder, xcsh first moves to {moved}, so that is the project"
            );
            loader.complain(Diagnostic::note(Code::StartedInHome, message));
        }
        settings::resolve(&mut loader, &launch);
        if need >= Need::Items {
            models::inspect(&mut loader, &launch);
            let found = discovery::discover(&mut loader, &launch);
            let launcher_files = prompt::LauncherFiles::find(&mut loader, &launch);
            if need == Need::Prompt {
                loader.report.prompt = Some(prompt::render(
                    &mut loader,
                    &launch,
                    &found,
                    &launcher_files,
                ));
            }
            loader.report.items = found.into_iter().map(|candidate| candidate.item).collect();
            near_misses::list_for_items(&mut loader, &launcher_files);
        }
        Ok(loader.report)
    }

    fn writable(&self, env: &Environment) -> Option<Writable> {
        let launch = Launch::new(env);
        let path = launch.folders.config();
        Some(Writable {
            seed: (!env.exists(&path)).then(|| legacy::imported(&mut launch.loader(env), &launch)),
            lock: Some(launch.folders.agent.join("config.yml.lock")),
            comment_caveat: Some(
                "xcsh drops all comments from this file the next time it saves a setting itself.",
            ),
            ..Writable::new(path, Dialect::YAML, launch.profile.schema())
        })
    }

    fn migrate(&self, env: &Environment, tree: &mut Node) {
        migrations::migrate(tree, env, &Folders::new(env));
    }
}
