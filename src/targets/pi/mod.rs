//! The agents that descend from pi: oh-my-pi, and its fork xcsh.
//!
//! They share one design. Settings come from a global YAML file, from the project files of several
//! agents, and from overrides. Skills, rules and servers come from ranked *providers*, each of
//! which knows the folders of one agent. The prompt is rendered from Handlebars templates.
//!
//! The engine in this folder implements that design once, and names neither program. What sets one
//! apart is described by a [`Brand`]. The folders `xcsh` and `omp` hold those descriptions.

mod audit;
mod brand;
mod discovery;
mod file_use;
mod folders;
mod install;
mod json_file;
mod launch;
mod models;
mod omp;
mod prompt;
mod settings;
mod variables;
mod xcsh;

use std::path::{Path, PathBuf};

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::audit::Auditor;
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{Code, Diagnostic, FileUse, Layer, Node, Prompt, Schema};
use brand::Brand;
use discovery::Found;
use folders::Folders;
use json_file::json_file;
use launch::Launch;
pub use omp::OMP;
use prompt::LauncherFiles;
pub use prompt::Rendering;
use variables::Variables;
pub use xcsh::XCSH;

/// One program of the family, as a target.
pub struct Pi {
    info: Info,
    /// Any of its editions, for the names that they all share.
    main_edition: &'static Brand,
    /// The files and folders in a project that only this program uses.
    project_markers: &'static [&'static str],
    choose_edition: fn(&Environment) -> Choice,
}

/// The edition that is modelled.
struct Choice {
    brand: &'static Brand,
    /// Why this one, if there are several.
    reason: Option<&'static str>,
}

impl Target for Pi {
    fn info(&self) -> &Info {
        &self.info
    }

    fn markers(&self, env: &Environment) -> Markers {
        let folders = Folders::new(env, self.main_edition, &Variables::at_start(env));
        Markers {
            project: detect::in_project(env, self.project_markers),
            user: vec![folders.agent, folders.root],
        }
    }

    fn schema(&self, env: &Environment) -> &'static Schema {
        ((self.choose_edition)(env).brand.schema)()
    }

    fn reads_other_agents_files(&self) -> bool {
        true
    }

    fn moves_to(&self, env: &Environment) -> Option<PathBuf> {
        folders::instead_of_home(env)
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        install::check_option(env)?;
        let Choice { brand, reason } = (self.choose_edition)(env);
        let launch = Launch::new(env, brand);
        let mut loader = Loader::new(env, brand.name, brand.edition, (brand.schema)());
        note_move_from_home(&mut loader, brand);
        launch.note_moved_folders(&mut loader);
        settings::resolve(&mut loader, &launch);

        let stages = Stages {
            launch,
            edition_reason: reason,
            found: Found::default(),
            launcher_files: LauncherFiles::default(),
        };
        // Searching a single binary for its version has to wait for a slower command than `get`.
        stages.explain_version(&mut loader, stages.launch.install().package_version());
        Ok(Started::new(loader, stages))
    }

    fn migrate(&self, env: &Environment, _: &Layer, tree: &mut Node) {
        let launch = Launch::new(env, (self.choose_edition)(env).brand);
        settings::migrate(tree, &launch);
    }
}

fn note_move_from_home(loader: &mut Loader, brand: &Brand) {
    let env = loader.env;
    if env.cwd == env.started_in {
        return;
    }
    let message = format!(
        "started in the home folder, {} first moves to {}, so that is the project",
        brand.name,
        loader.report().short(&env.cwd)
    );
    loader.emit(Diagnostic::note(Code::StartedInHome, message));
}

/// What one stage hands on to the next.
struct Stages {
    launch: Launch,
    edition_reason: Option<&'static str>,
    found: Found,
    launcher_files: LauncherFiles,
}

impl Stages {
    fn explain_version(&self, loader: &mut Loader, installed: Option<&str>) {
        let modelled = self.launch.brand.version;
        let mut reasons = Vec::from_iter(self.edition_reason.map(str::to_owned));
        if let Some(installed) = installed
            && installed != modelled
        {
            reasons.push(format!("{installed} is installed, {modelled} is modelled"));
        }
        if !reasons.is_empty() {
            loader.explain_version(reasons.join("; "));
        }
    }
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        let launch = &self.launch;
        self.explain_version(loader, launch.install().version());
        settings::list_set_aside(loader, launch);
        models::inspect(loader, launch);
        self.launcher_files = LauncherFiles::find(loader, launch);
        self.found = discovery::discover(loader, launch, &self.launcher_files);
    }

    fn render_prompt(&mut self, loader: &mut Loader) -> Option<Prompt> {
        let files = &self.launcher_files;
        Some(prompt::render(loader, &self.launch, &self.found, files))
    }

    fn audit(&mut self, loader: &mut Loader, auditor: &mut Auditor) {
        audit::add(loader, &self.launch, auditor);
    }

    fn file_use(&self, loader: &Loader, path: &Path) -> Option<FileUse> {
        file_use::of(loader, &self.launch, &self.found, path)
    }
}
