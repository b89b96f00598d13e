//! The layers, weakest first: defaults, system defaults, user, trusted workspace, system, variables.
//!
//! Gemini looks at its settings three times. The first look, without the workspace, decides trust.
//! The second decides which `.env` file is read. Only then can variables be expanded for the third.

use std::path::Path;

use super::barriers::Barrier;
use super::variables::Variables;
use super::{
    JSONC, SCHEMA, files, prepare, servers, system_folder, trust, user_folder, workspace_folder,
};
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, Platform};
use crate::model::{
    Code, Diagnostic, Item, KeyPath, Layer, LayerId, Node, Place, Role, Rule, Status,
};

/// What later steps need to know about this start of Gemini.
pub struct Launch {
    /// Why the folder is untrusted, if it is.
    pub distrust: Option<Barrier>,
    pub variables: Variables,
}

impl Launch {
    /// Disables an item that is defined in a layer which Gemini does not use.
    pub fn hold_back_with_layer(&self, layer: &Layer, item: &mut Item) {
        if layer.awaits_trust
            && let Some(distrust) = &self.distrust
        {
            distrust.hold_back(item);
        } else if let Some(reason) = layer.status.reason() {
            item.disable(reason);
        }
    }
}

/// The layers of the settings files.
struct Files {
    all: Vec<LayerId>,
    workspace: Option<LayerId>,
}

fn merge_rule(key: &KeyPath, _: &Node, _: &Node) -> Rule {
    SCHEMA.rule(key)
}

/// Adds the layers, and sets the effective settings.
pub fn resolve(loader: &mut Loader) -> Launch {
    let Files { all, workspace } = add_files(loader);
    let settings = early_settings(loader, workspace);
    let distrust = trust::distrust(loader, &settings);
    if let Some(workspace) = workspace
        && let Some(distrust) = &distrust
    {
        ignore_workspace(loader, workspace, distrust);
    }
    let settings = early_settings(loader, None);
    let variables = Variables::with_file(loader, &settings, distrust.is_none());
    for id in all {
        prepare::apply(loader, id, &variables);
    }

    files::add_settings_above(loader);

    let about = "These variables beat their keys in every file.";
    let layer = Layer::new("environment", Role::Variables, about);
    loader.add_assignments(layer, &variables.overrides());
    add_unseen_layers(loader);
    loader.add_what_if();

    servers::intersect_allowed(loader);
    let merged = loader.merged(loader.report().layer_ids(), &merge_rule);
    loader.set_settings(merged);
    Launch {
        distrust,
        variables,
    }
}

fn add_files(loader: &mut Loader) -> Files {
    let env = loader.env;
    let system = env
        .path_var("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| system_folder(env).join("settings.json"));
    let system_defaults = env
        .path_var("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let mut all = Vec::new();

    let about = "Machine-wide defaults beat only the built-in ones.";
    let layer = Layer::new("system-defaults", Role::Managed, about);
    all.push(add_machine_wide(loader, layer, &system_defaults));

    let about = "Your file beats the defaults; a trusted workspace and the system file beat it.";
    let layer = Layer::new("user", Role::Global, about);
    let path = user_folder(env).join("settings.json");
    all.push(loader.add_file(layer, &path, JSONC, OnBroken::Stops));

    // It is parsed before trust is known, so a broken one stops Gemini in an untrusted folder too.
    let mut workspace = None;
    if let Some(folder) = workspace_folder(env) {
        let about = "A trusted folder's file beats yours.";
        let layer = Layer::new("workspace", Role::Project, about);
        let id = loader.add_file(layer, &folder.join("settings.json"), JSONC, OnBroken::Stops);
        all.push(id);
        workspace = Some(id);
    }

    let about = "The system file beats every other.";
    let layer = Layer::new("system", Role::Managed, about);
    all.push(add_machine_wide(loader, layer, &system));
    Files { all, workspace }
}

/// The files merged as they are written, with the variables of the process alone.
fn early_settings(loader: &Loader, left_out: Option<LayerId>) -> Node {
    let layers = loader.report().layer_ids();
    let layers = layers.filter(|&id| Some(id) != left_out);
    let mut settings = loader.merged_so_far(layers, &merge_rule);
    Variables::of_process(loader.env).resolve(&mut settings);
    settings
}

fn ignore_workspace(loader: &mut Loader, id: LayerId, distrust: &Barrier) {
    let layer = loader.layer_mut(id);
    if !layer.is_loaded() {
        return;
    }
    layer.status = Status::Ignored(distrust.reason.clone());
    layer.awaits_trust = true;
    let message = "Gemini ignores this file, because its folder is untrusted";
    let warning = Diagnostic::warning(Code::Untrusted, message)
        .at(layer.place(None))
        .help(format!("{} {}", distrust.reason, trust::KINDS_OF_RUN))
        .with_fix(distrust.fix.clone());
    loader.emit(warning);
}

fn add_unseen_layers(loader: &mut Loader) {
    let about = "Options such as --model and --approval-mode beat their keys and variables.";
    let reason = "whyconf cannot see how you start Gemini, and assumes no options.";
    loader.add_unseen(Layer::new("options", Role::CommandLine, about), reason);

    let about = "An administrator can switch off servers, extensions and skills, and add servers.";
    let reason = "If you sign in with an organisation's account, Gemini fetches these controls \
                  when it starts.";
    loader.add_unseen(Layer::new("admin", Role::Managed, about), reason);
}

fn add_machine_wide(loader: &mut Loader, mut layer: Layer, path: &Path) -> LayerId {
    let env = loader.env;
    if env.platform == Platform::Windows {
        layer.about.push_str(
            " It counts only if administrators alone can change it, which whyconf does not check.",
        );
    }
    if env.exists(path) && is_insecure(env, path) {
        let rule =
            "it and every folder above it must belong to root and be writable by no one else";
        layer = layer.ignored(format!("Gemini skips it: {rule}."));
        let message = format!("Gemini skips this file: {rule}");
        loader.emit(Diagnostic::warning(Code::InsecureFile, message).at(Place::file(path)));
    }
    loader.add_file(layer, path, JSONC, OnBroken::Stops)
}

/// Whether Gemini skips a machine-wide file or folder, because an ordinary user could change it.
pub fn is_insecure(env: &Environment, path: &Path) -> bool {
    const WRITABLE_BY_OTHERS: u32 = 0o022;
    // A system root is a copy of some machine's files, whose owners say nothing of the originals'.
    if env.has_system_root() || env.platform == Platform::Windows {
        return false;
    }
    for part in path.ancestors() {
        let Ok(stat) = env.stat(part) else {
            return true;
        };
        if let Some(unix) = stat.permissions
            && (unix.owner != 0 || unix.mode & WRITABLE_BY_OTHERS != 0)
        {
            return true;
        }
    }
    false
}
