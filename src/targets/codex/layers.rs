//! Which settings files Codex reads, and in which order. Weakest first:
//!
//! ```text
//! system, cloud, user, profile, each trusted project folder, -c, managed, managed preferences
//! ```

use std::path::Path;

use super::trust::{Project, ProjectFolder};
use super::{SCHEMA, codex_home, filters, managed, prepare, system_folder};
use crate::cascade::{Loader, OnBroken, by_key, merge};
use crate::environment::paths::folder_of;
use crate::model::{
    Code, Diagnostic, Dialect, Discards, Fix, KeyPath, Layer, LayerKind, Node, Place, Role,
};

/// The id of the layer of the user's `config.toml`.
pub const USER: &str = "user";
pub const SYSTEM: &str = "system";
pub const PROFILE: &str = "profile";

/// Adds every settings layer and merges them.
pub fn resolve(loader: &mut Loader) -> Project {
    add_machine_layers(loader);
    add_user_layers(loader);

    let project = Project::find(loader.env, &settings_without_project(loader));
    for (depth, folder) in project.folders.iter().enumerate() {
        add_project_layer(loader, folder, depth == 0);
    }
    add_overrides(loader);

    filters::settle(loader);
    let rule_for = |key: &KeyPath, _: &Node, _: &Node| SCHEMA.rule(key);
    let merged = loader.merged(loader.report().layer_ids(), &rule_for);
    loader.set_settings(merged);
    project
}

fn add_file(loader: &mut Loader, layer: Layer, path: &Path) {
    let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Stops);
    prepare::layer(loader, id, folder_of(path));
}

fn add_machine_layers(loader: &mut Loader) {
    let about = "The machine-wide file beats only the defaults.";
    let path = system_folder(loader.env).join("config.toml");
    add_file(loader, Layer::new(SYSTEM, Role::Managed, about), &path);

    let about = "An organisation's settings lie below yours, and its limits above everything.";
    let reason = "If you sign in to an organisation's workspace, Codex fetches these when it \
                  starts. /debug-config in Codex shows them.";
    loader.add_unseen(Layer::new("cloud", Role::Managed, about), reason);
}

fn add_user_layers(loader: &mut Loader) {
    let env = loader.env;
    let home = codex_home(env);
    if env.os_var("CODEX_HOME").is_some() && !env.is_dir(&home) {
        let fatal = Diagnostic::fatal(Code::MissingFile, "CODEX_HOME names no folder");
        loader.emit(fatal.at(Place::file(&home)));
    }
    let about = "Your file beats the machine-wide one; profiles and trusted projects beat it.";
    let layer = Layer::new(USER, Role::Global, about);
    add_file(loader, layer, &home.join("config.toml"));

    let Some(name) = env.options.profile.as_deref() else {
        return;
    };
    if name.is_empty() || name.contains(['.', '/', '\\']) {
        let message = "Codex takes only a plain name as --profile, without dots";
        loader.emit(Diagnostic::fatal(Code::BadProfile, message).launcher_supplies());
        return;
    }
    let about = "A profile's file beats your main one.";
    let layer = Layer::new(PROFILE, Role::User, about);
    add_file(loader, layer, &home.join(format!("{name}.config.toml")));
}

/// Every layer but the project's own has a say in where the project is and whether it is trusted.
/// That includes the stronger ones, which have not been added yet.
fn settings_without_project(loader: &Loader) -> Node {
    let mut settings = loader.merged_so_far(loader.report().layer_ids(), &by_key);
    for (key, value) in &loader.env.options.set {
        settings.put(key, value.clone());
    }
    for tree in managed::preview_overrides(loader.env) {
        merge(&mut settings, tree, &by_key, &mut Discards::default());
    }
    settings
}

fn add_project_layer(loader: &mut Loader, folder: &ProjectFolder, is_root: bool) {
    let Some(config) = &folder.config else {
        return;
    };
    let path = config.join("config.toml");
    let exists = loader.env.exists(&path);
    // The root's file is listed even if it is missing, so that an edit can create it.
    if !exists && !is_root {
        return;
    }
    let about = "A trusted folder's file beats yours, and a deeper folder beats the one above it.";
    let mut layer = Layer::new("project", Role::Project, about);
    if !folder.is_trusted() {
        let why = folder.why_untrusted();
        let key = folder.trust_key();
        layer = layer.until_trusted(format!(
            "The folder {why}. To use this file, look at `whyconf audit`, and then set {key} to \
             trusted in your own config.toml."
        ));
        if exists {
            let message = format!("Codex ignores this file, because its folder {why}");
            let help = format!(
                "Set {key} to trusted. The path must match exactly: no ~, parent folder or final \
                 slash."
            );
            let warning = Diagnostic::warning(Code::Untrusted, message).at(Place::file(&path));
            loader.emit(warning.help(help).with_fix(trust_fix(folder)));
        }
    }
    add_file(loader, layer, &path);
}

pub fn trust_fix(folder: &ProjectFolder) -> Fix {
    let mut fix = Fix::set(folder.trust_key(), "trusted").in_layer(USER);
    fix.summary = "Trust this folder, once you have read its audit".to_owned();
    fix
}

fn add_overrides(loader: &mut Loader) {
    let env = loader.env;
    let about = "-c beats every file but the managed one.";
    let layer = Layer::new("override", Role::CommandLine, about);
    if let Some(id) = loader.add_assignments(layer, &env.options.set) {
        prepare::layer(loader, id, &env.cwd);
    }

    if let Some(path) = managed::overriding_file(env) {
        let about = "The administrator's file beats everything, -c included.";
        add_file(loader, Layer::new("managed", Role::Managed, about), &path);
    }
    let about = "A device profile beats every file.";
    let layer = Layer::new("device", Role::Managed, about);
    if let Some(id) = managed::add_preference(loader, layer, managed::SETTINGS_PREFERENCE) {
        prepare::layer(loader, id, &codex_home(env));
    }

    if let Some(id) = loader.add_what_if() {
        prepare::layer(loader, id, &env.cwd);
    }
    let misplaced = codex_home(env).join("managed_config.toml");
    let reason = "A managed file counts only in /etc/codex, and not at all on Windows.";
    loader.add_unread(&misplaced, LayerKind::Settings, reason);
}
