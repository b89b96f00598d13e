//! What an edit means for the other agents that read one of its files.

use super::file_change::{FileChange, after_saving};
use super::plan::Detail;
use crate::environment::Environment;
use crate::inspect::Inspector;
use crate::model::{KeyPath, LayerKind, Report, Status};
use crate::targets::{self, Detection};

/// Another agent that reads one of the files.
pub struct OtherAgent {
    pub title: &'static str,
    pub old: Report,
    pub new: Report,
}

/// The other agents in use here that read one of `files`.
pub(super) fn other_agents(
    inspector: &Inspector,
    report: &Report,
    files: &[FileChange],
    detail: Detail,
) -> Vec<OtherAgent> {
    let env = &inspector.env;
    let mut others = Vec::new();
    if files.iter().all(FileChange::changes_nothing) {
        return others;
    }
    let is_another_agents = |file: &FileChange| {
        let layer = report.layer_of_file(&file.path);
        layer.is_none_or(|id| report.layer(id).kind == LayerKind::Foreign)
    };
    let concerns_an_owner = files.iter().any(is_another_agents);
    for target in targets::ALL {
        let info = target.info();
        let is_other = info.id != inspector.target.info().id;
        let could_read_it = is_other && (concerns_an_owner || target.reads_other_agents_files());
        if !could_read_it || !Detection::of(target, env).is_present() {
            continue;
        }
        let other = inspector.switched_to(target);
        let Ok((old, ())) = other.load(detail.need(), |_, _| ()) else {
            continue;
        };
        if !files.iter().any(|file| uses_file(env, &old, file)) {
            continue;
        }
        let afterwards = other.with_env(after_saving(&other.env, files));
        if let Ok(new) = afterwards.report(detail.need()) {
            others.push(OtherAgent {
                title: info.title,
                old: other.finish(old, &KeyPath::default()),
                new,
            });
        }
    }
    others
}

fn uses_file(env: &Environment, report: &Report, file: &FileChange) -> bool {
    let used_layers = report
        .layers
        .iter()
        .filter(|layer| !matches!(layer.status, Status::Ignored(_)));
    let layer_files = used_layers.filter_map(|layer| layer.file.as_deref());
    let other_files = report
        .files
        .iter()
        .filter_map(|source| source.path.as_deref());
    let mut paths = layer_files.chain(other_files);
    paths.any(|path| env.same_file(path, &file.path))
}
