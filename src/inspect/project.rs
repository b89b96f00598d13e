//! A whole project: which targets have files in which of its folders, and which problems are its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Inspector;
use crate::environment::{FreshClone, Options};
use crate::model::{Code, Diagnostic, Report};
use crate::targets::Target;

/// A folder that holds files of one target.
pub struct Site {
    pub target: &'static dyn Target,
    pub folder: PathBuf,
}

/// Every site of these targets, parents first.
pub fn sites(project: &Arc<FreshClone>, targets: &[&'static dyn Target]) -> Vec<Site> {
    let env = project.environment().in_folder(project.root.clone());
    let mut signs = Vec::new();
    for &target in targets {
        let mut names: Vec<PathBuf> = target.shared_names().iter().map(PathBuf::from).collect();
        for marker in target.markers(&env).project {
            if let Ok(name) = marker.strip_prefix(&project.root) {
                names.push(name.to_owned());
            }
        }
        signs.push((target, names));
    }

    let all_names = signs.iter().flat_map(|(_, names)| names);
    let first_parts: HashSet<_> = all_names.filter_map(|name| name.iter().next()).collect();
    let mut sites = Vec::new();
    for folder in project.folders_with(&first_parts) {
        for (target, names) in &signs {
            let is_there = |name| env.exists(&folder.join(name)) || env.is_link(&folder.join(name));
            if names.iter().any(is_there) {
                sites.push(Site {
                    target: *target,
                    folder: folder.clone(),
                });
            }
        }
    }
    sites
}

impl Inspector {
    /// The site's target, started in its folder, with the launch options if it has them all.
    pub fn at_site(&self, site: &Site) -> Self {
        let mut env = self.env.in_folder(site.folder.clone());
        if site.target.info().lacked_option(&env).is_some() {
            env.options = Options {
                platform: env.options.platform,
                ..Options::default()
            };
        }
        Self {
            target: site.target,
            env,
            reveal: self.reveal,
        }
    }
}

/// Takes out of a fresh clone's report what each person's own machine would put right.
pub fn keep_problems_of_project(report: &mut Report, root: &Path) {
    let mut problems = std::mem::take(&mut report.diagnostics);
    problems.retain(|problem| !depends_on_the_machine(report, problem, root));
    report.diagnostics = problems;
}

fn depends_on_the_machine(report: &Report, problem: &Diagnostic, root: &Path) -> bool {
    let is_in_project = problem.file().is_some_and(|file| file.starts_with(root));
    match problem.code {
        Code::UnsetVariable | Code::NotOnPath => true,
        // A setting names the plugin, and each person installs it. One that lies here is ours to judge.
        Code::PluginNotLoaded => {
            let layer = problem.file().and_then(|file| report.layer_of_file(file));
            layer.is_some() || !is_in_project
        }
        // The user's own file may set it.
        Code::MissingKey | Code::IncompleteModel => {
            problem.from_launcher || problem.place.is_none()
        }
        _ => problem.from_launcher,
    }
}
