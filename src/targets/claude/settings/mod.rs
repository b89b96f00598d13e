//! The settings layers: user, project, local, `--settings` and managed, from the weakest up.
//!
//! Each file is checked alone (`validate`), then what is sound but does not count here is set aside
//! (`passed_over`, `managed`), and what is left is merged (`merge`).

pub mod hook_shape;
mod managed;
mod merge;
mod passed_over;
pub mod server_shape;
mod state;
mod validate;

use std::path::Path;
use std::sync::Arc;

use self::state::State;
use super::places::{Project, config_folder};
use super::{JSON, switches};
use crate::cascade::{Loader, OnBroken};
use crate::environment::Environment;
use crate::environment::git::{self, Tracking};
use crate::environment::paths::folder_of;
use crate::model::{Code, Diagnostic, Layer, LayerId, LayerKind, Node, Place, Role, Source};

/// The id of the private file in the current folder.
pub const LOCAL: &str = "local";

/// Why a rule of any other layer does not count.
pub const ONLY_MANAGED_RULES: &str =
    "With allowManagedPermissionRulesOnly, only managed rules count.";

/// A layer that Claude Code takes settings from, which the state file and the variables are not.
pub struct SettingsLayer {
    pub id: LayerId,
    pub role: Role,
    /// Its allow rules and `additionalDirectories` apply. A shared file's need trust.
    pub may_grant: bool,
}

/// What later stages need to know about this start of Claude Code.
pub struct Launch {
    /// Weakest first.
    pub layers: Vec<SettingsLayer>,
    pub project: Project,
    pub state: State,
}

pub fn resolve(loader: &mut Loader) -> Launch {
    let project = Project::find(loader.env);
    let mut launch = Launch {
        layers: Vec::new(),
        state: state::read(loader, &project),
        project,
    };
    launch.add_own_files(loader);
    launch.add_flag(loader);
    managed::add_layers(loader, &mut launch);
    passed_over::add_model_variable(loader, &launch);
    if let Some(id) = loader.add_what_if() {
        launch.admit(loader, id);
    }
    passed_over::before_merge(loader, &launch);
    let merged = merge::all_layers(loader);
    loader.set_settings(merged);
    passed_over::after_merge(loader);
    launch
}

/// A variable as Claude Code sees it: a value under `env` beats the process's.
pub fn variable<'l>(loader: &'l Loader, name: &str) -> Option<&'l str> {
    let table = loader.report().effective.get("env");
    match table.and_then(|table| table.get(name)) {
        Some(value) => value.as_str(),
        None => loader.env.raw_var(name),
    }
}

/// Whether a variable that serves as a switch is on.
pub fn is_switched_on(loader: &Loader, name: &str) -> bool {
    let value = variable(loader, name).unwrap_or_default();
    switches::on_or_off(value.trim()) == Some(true)
}

impl Launch {
    pub fn is_trusted(&self) -> bool {
        self.state.entry.bool_at("hasTrustDialogAccepted") == Some(true)
    }

    fn add_own_files(&mut self, loader: &mut Loader) {
        let env = loader.env;
        let about = "Your file is the weakest: every other layer beats it.";
        let user = Layer::new("user", Role::Global, about);
        self.add_once(loader, user, &config_folder(env).join("settings.json"));

        let about = "The project's shared file beats yours.";
        let shared = Layer::new("project", Role::Project, about);
        self.add_once(loader, shared, &env.cwd.join(".claude/settings.json"));

        let about =
            "A local file beats the shared one, and the repository's beats the current folder's.";
        let local = Layer::new(LOCAL, Role::Private, about);
        let local_name = ".claude/settings.local.json";
        self.add_once(loader, local.clone(), &env.cwd.join(local_name));

        let Some(repo) = self.project.repo.clone() else {
            return;
        };
        if env.is_home(&repo) {
            return;
        }
        self.add_once(loader, local, &self.project.identity.join(local_name));
        let reason = "The shared file is read from the current folder only. \
                      Start Claude Code at the repository root to use it.";
        let at_the_root = repo.join(".claude/settings.json");
        loader.add_unread(&at_the_root, LayerKind::Settings, reason);
    }

    /// In the home folder, the project's file is the user's own, and counts only as that.
    fn add_once(&mut self, loader: &mut Loader, layer: Layer, path: &Path) {
        for known in &loader.report().layers {
            if let Some(file) = &known.file
                && file.file_name() == path.file_name()
                && loader.env.same_file(folder_of(file), folder_of(path))
            {
                return;
            }
        }
        let id = loader.add_file(layer, path, JSON, OnBroken::Skips);
        self.admit(loader, id);
    }

    fn add_flag(&mut self, loader: &mut Loader) {
        let Some(given) = &loader.env.options.settings else {
            return;
        };
        let about = "--settings beats every file but the managed ones.";
        let layer = Layer::new("flag", Role::CommandLine, about);
        let is_inline = given.trim().starts_with('{') && given.trim().ends_with('}');
        let id = if is_inline {
            let source = Arc::new(Source::inline(given));
            loader.add_source(layer, source, JSON, OnBroken::Stops)
        } else {
            let path = loader.env.cwd.join(given);
            if !loader.env.exists(&path) {
                let message = "--settings names a file that does not exist";
                loader.emit(Diagnostic::fatal(Code::MissingFile, message).at(Place::file(&path)));
            }
            loader.add_file(layer, &path, JSON, OnBroken::Skips)
        };
        self.admit(loader, id);
    }

    /// Checks a layer that has just been added, and takes it among the settings layers.
    fn admit(&mut self, loader: &mut Loader, id: LayerId) {
        validate::prepare(loader, id);
        let layer = loader.report().layer(id);
        let may_grant = self.is_trusted() || !layer.is_loaded() || !is_shared(loader.env, layer);
        self.layers.push(SettingsLayer {
            id,
            role: layer.role,
            may_grant,
        });
    }
}

impl SettingsLayer {
    /// The layer's value at a dotted key, if it takes part in the merge.
    pub fn value<'l>(&self, loader: &'l Loader, key: &str) -> Option<&'l Node> {
        let mut node = loader.report().layer(self.id).applied()?;
        for name in key.split('.') {
            node = node.get(name)?;
            if node.dropped {
                return None;
            }
        }
        Some(node)
    }
}

/// Whether colleagues get this layer's file too: it is the project's, or a local one that git
/// tracks. An index that cannot be read must not turn it into a file that grants.
pub fn is_shared(env: &Environment, layer: &Layer) -> bool {
    match (layer.role, &layer.file) {
        (Role::Project, _) => true,
        (Role::Private, Some(file)) => matches!(
            git::tracking(env, file),
            Tracking::Tracked | Tracking::Unknown
        ),
        _ => false,
    }
}
