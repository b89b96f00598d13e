//! Finds the rule files, and lists each as a layer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::policy::Policy;
use super::starlark::{Reader, Stop};
use crate::cascade::Loader;
use crate::environment::paths::name_of;
use crate::environment::{Environment, FileKind};
use crate::model::{
    Code, Diagnostic, Layer, LayerId, LayerKind, Place, Role, Source, Span, Status,
};
use crate::targets::codex::trust::Project;
use crate::targets::codex::{codex_home, system_folder};

const ABOUT: &str = "Rules for commands. The strictest match wins, whatever its file.";
const ONE_LOSES_ALL: &str =
    "Codex then drops the rules of every file, and `codex exec` does not start.";

#[derive(Default)]
pub struct RuleFiles {
    /// The rules as far as they could be read. If a file is broken, Codex uses none of them.
    pub policy: Policy,
    /// The first file that is broken.
    pub broken: Option<PathBuf>,
    /// The first file that holds Starlark which whyconf does not model.
    pub unmodelled: Option<PathBuf>,
    /// The first file in which a comment swallows code, because of its line ends.
    pub commented_out: Option<PathBuf>,
}

struct Folder {
    path: PathBuf,
    role: Role,
    is_trusted: bool,
}

pub fn load(loader: &mut Loader, project: &Project) -> RuleFiles {
    let env = loader.env;
    let mut files = RuleFiles::default();
    let mut added = Vec::new();
    for folder in folders(env, project) {
        for entry in env.list(&folder.path) {
            if !entry.name.ends_with(".rules") {
                continue;
            }
            let layer = Layer::new(format!("rules:{}", entry.name), folder.role, ABOUT);
            let layer = layer.of_kind(LayerKind::Support).at(&entry.path);
            if entry.kind != FileKind::File {
                loader.add(layer.ignored("Codex skips a rule file that is a link or a folder."));
            } else {
                added.push(files.add(loader, layer, &entry.path, folder.is_trusted));
            }
        }
    }
    if let Some(broken) = &files.broken {
        let reason = format!("{} is broken, so Codex drops every rule.", name_of(broken));
        for id in added {
            if loader.report().layer(id).is_loaded() {
                loader.layer_mut(id).status = Status::Ignored(reason.clone());
            }
        }
    }
    files
}

/// Weakest first, as for the settings.
fn folders(env: &Environment, project: &Project) -> Vec<Folder> {
    let home = codex_home(env);
    let folder = |base: &Path, role, is_trusted| Folder {
        path: base.join("rules"),
        role,
        is_trusted,
    };
    let mut folders = vec![
        folder(&system_folder(env), Role::Managed, true),
        folder(&home, Role::User, true),
    ];
    for place in &project.folders {
        if let Some(config) = &place.config {
            folders.push(folder(config, Role::Project, place.is_trusted()));
        }
    }
    folders
}

impl RuleFiles {
    fn add(
        &mut self,
        loader: &mut Loader,
        mut layer: Layer,
        path: &Path,
        is_trusted: bool,
    ) -> LayerId {
        let source = loader.env.read(path);
        layer.source = source.as_ref().ok().cloned();
        if !is_trusted {
            layer = layer.ignored("Its folder is not trusted.");
        }
        let id = loader.add(layer);
        // A file that does not count yet is still checked, so that a fresh clone shows its faults.
        let counts = loader.report().layer(id).is_loaded();
        let mut unused = Self::default();
        let files = if counts { self } else { &mut unused };
        let outcome = match source {
            Ok(source) => files.read(loader, &source),
            Err(error) => Err(Stop::broken(format!("it cannot be read: {error}"), &(0..0))),
        };
        let layer = loader.layer_mut(id);
        let diagnostic = match outcome {
            Ok(()) => return id,
            Err(Stop::Broken { message, span }) => {
                let span = Span::from(span);
                if counts {
                    layer.status = Status::Broken(format!("One fault loses all rules: {message}."));
                    layer.fault = Some(span);
                    files.broken.get_or_insert_with(|| path.to_owned());
                }
                let error = Diagnostic::error(Code::BadRule, message).help(ONE_LOSES_ALL);
                error.at(layer.place(Some(span)))
            }
            Err(Stop::Unmodelled { span }) => {
                files.unmodelled.get_or_insert_with(|| path.to_owned());
                let message = "whyconf reads only calls and constants, so it stops here";
                let help = "The rest of the file is not checked, and `can` cannot be certain.";
                let note = Diagnostic::note(Code::NotModelled, message).help(help);
                note.at(layer.place(Some(Span::from(span))))
            }
        };
        loader.emit(diagnostic);
        id
    }

    fn read(&mut self, loader: &mut Loader, source: &Arc<Source>) -> Result<(), Stop> {
        let mut reader = Reader::new(source.text());
        let outcome = self.policy.read(source, &mut reader);
        if let Some(span) = reader.commented_out() {
            let message = "Codex takes this for part of a comment, because a carriage return (CR) \
                           alone does not end one";
            let warning = Diagnostic::warning(Code::DeadRule, message)
                .at(Place::new(source, Span::from(span)))
                .help("Save the file with LF or CRLF line ends.");
            loader.emit(warning);
            if self.commented_out.is_none() {
                self.commented_out.clone_from(&source.path);
            }
        }
        outcome
    }
}
