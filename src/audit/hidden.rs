//! What an agent reads and a reviewer does not see: invisible text, and files behind links.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::Auditor;
use super::finding::{Draft, Kind};
use crate::environment::{Boundary, Environment, Footprint};
use crate::inspect::invisible;
use crate::model::Report;

/// Goes through all that the target has looked at, so it needs to know nothing about the target.
pub fn add(auditor: &mut Auditor, env: &Environment, report: &Report, footprint: &Footprint) {
    let boundary = Boundary::around(env);
    // Every file that was read is among the paths.
    let looked_at = in_order(footprint.paths.iter().chain(&footprint.folders));
    let mut links = BTreeSet::new();
    let mut behind_links = HashSet::new();
    for &path in &looked_at {
        if let Some(link) = boundary.link_out(path) {
            links.insert(link);
            behind_links.insert(path);
        }
    }
    for link in links {
        let leads_to = report.short_from_home(&env.destination(&link));
        let subject = format!("a link out of the project, to {leads_to}");
        let draft = Draft::new(Kind::Hides, auditor.reading, subject, &link);
        auditor.add(draft.noted("The agent takes whatever is there for a file of the project."));
    }

    for file in in_order(&footprint.paths) {
        if env.is_left_behind(file) {
            auditor.not_modelled(
                file,
                "It is left out, as git ignores it and does not track it.",
            );
        }
    }

    let mut seen = HashSet::new();
    for file in in_order(&footprint.read) {
        if !is_gits(file)
            && !behind_links.contains(file)
            && seen.insert(env.file_key(file))
            && let Ok(source) = env.read(file)
        {
            for warning in invisible::warnings_for(&source) {
                let line = warning.place.and_then(|place| place.line());
                let draft = Draft::new(Kind::Hides, auditor.reading, warning.message, file);
                auditor.add(draft.on_line(line));
            }
        }
    }
}

fn in_order<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Vec<&'p PathBuf> {
    let mut paths = Vec::from_iter(paths);
    paths.sort_unstable_by_key(|path| path.as_os_str());
    paths
}

/// Git's files are read to find others. Their text reaches no model.
fn is_gits(file: &Path) -> bool {
    file.iter().any(|name| name == ".git") || file.ends_with(".gitignore")
}
