//! Warns of credentials in files that reach other people through the repository, for every target
//! alike.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::environment::Environment;
use crate::environment::git::{self, Sharing};
use crate::model::{Code, Diagnostic, Level, Node, Place, Report, Role, Source, Span};
use crate::secrets::likely_credentials;

const WARNINGS_PER_FILE: usize = 10;

/// One of the project's files, with the values that the target parsed from it.
#[derive(Default)]
struct ProjectFile<'r> {
    trees: Vec<&'r Node>,
    is_meant_to_be_private: bool,
}

/// `report` must not be masked yet.
pub fn warnings(env: &Environment, report: &Report) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut seen = HashSet::default();
    let files = project_files(env, report);
    for (&path, file) in &files {
        // Any number of links can lead to one large file. The name that the target read it by counts.
        let first_name = env.first_name_of(path);
        let is_another_name = first_name != path && files.contains_key(first_name.as_path());
        if is_another_name || !seen.insert(env.file_key(path)) {
            continue;
        }
        let says_so_already =
            |problem: &Diagnostic| problem.code == Code::Credential && problem.file() == Some(path);
        let Ok(source) = env.read_again(path) else {
            continue;
        };
        let found = credentials(&source, &file.trees);
        if found.is_empty() || report.diagnostics.iter().any(says_so_already) {
            continue;
        }
        let fate = match git::sharing(env, path) {
            Sharing::Tracked => "git tracks",
            _ if file.is_meant_to_be_private => continue,
            Sharing::NotIgnored => "git does not ignore",
            Sharing::NotInARepository => "is meant to be shared",
            Sharing::Ignored => continue,
        };
        for range in found.into_iter().take(WARNINGS_PER_FILE) {
            warnings.push(warning(&source, range, fate));
        }
    }
    warnings
}

fn project_files<'r>(
    env: &Environment,
    report: &'r Report,
) -> IndexMap<&'r Path, ProjectFile<'r>, RandomState> {
    let mut files: IndexMap<&Path, ProjectFile, RandomState> = IndexMap::default();
    for layer in &report.layers {
        if let Some(path) = &layer.file
            && (layer.role.is_in_project() || layer.role == Role::Variables)
        {
            let file = files.entry(path).or_default();
            file.trees.extend(&layer.tree);
            file.is_meant_to_be_private = layer.role != Role::Project;
        }
    }
    for item in &report.items {
        if let Some(path) = &item.file
            && item.level == Level::Project
        {
            let file = files.entry(path).or_default();
            file.trees.extend(&item.definition);
            file.is_meant_to_be_private |= path.to_string_lossy().ends_with(".local.md");
        }
    }

    // Agents also file things under a project that lie above it, or in the user's own state.
    let root = env
        .nearest_with(&env.cwd, ".git")
        .filter(|root| !env.is_at_or_above_home(root));
    let root = root.unwrap_or(&env.cwd);
    let is_a_project = !env.is_at_or_above_home(root);
    files.retain(|path, _| is_a_project && path.starts_with(root) && !report.is_outside(path));
    files
}

/// In order, and at most one for each line.
fn credentials(source: &Source, trees: &[&Node]) -> Vec<Range<usize>> {
    let text = source.text();
    let mut found = likely_credentials("", text);
    // A value's key can give it away where its looks do not.
    for tree in trees {
        tree.walk(&mut |key, node| {
            let (Some(value), Some(span)) = (node.as_str(), node.origin.value) else {
                return;
            };
            // A value that came from a variable is not in the file.
            let is_written = text.get(span.range()).is_some_and(|it| it.contains(value));
            if is_written && !likely_credentials(key.last(), value).is_empty() {
                found.push(span.range());
            }
        });
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by_key(|range| source.line_of(range.start));
    found
}

fn warning(source: &Arc<Source>, range: Range<usize>, fate: &str) -> Diagnostic {
    let place = Place {
        quotable: false,
        ..Place::new(source, Span::from(range))
    };
    let message = format!("this looks like a real credential, in a file that {fate}");
    let help = "Take it from a variable, or move it to a file of your own. If it has been pushed, \
                replace it too.";
    Diagnostic::warning(Code::SharedSecret, message)
        .at(place)
        .help(help)
}
