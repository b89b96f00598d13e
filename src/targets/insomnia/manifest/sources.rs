//! Which manifests `pod` reads, and the folder that the relative paths of each are joined to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Cascade, layer};
use crate::cascade::{Loader, OnBroken};
use crate::environment::paths::folder_of;
use crate::model::{
    Code, Diagnostic, Dialect, KeyPath, Layer, LayerKind, Place, Role, Source, Span, Status,
};
use crate::targets::insomnia::folders::{self, PROJECT_MANIFEST, USER_MANIFEST_VARIABLE};

/// The usual launch: the user's manifest, the project's and the overlay.
pub fn add_cascade(loader: &mut Loader) -> Cascade {
    let env = loader.env;
    let path = folders::user_manifest(env);
    let about = "The user manifest beats the defaults; the project and the overlay beat it.";
    let user = Layer::new("user", Role::Global, about);
    let user_folder = add_manifest(loader, user, &path, folder_of(&path));

    let is_named_but_missing = env.os_var(USER_MANIFEST_VARIABLE).is_some() && !env.exists(&path);
    if is_named_but_missing {
        loader.emit(missing_file(USER_MANIFEST_VARIABLE, &path));
    }
    let project_folder = add_project(loader);
    add_overlay(loader);
    Cascade {
        user_folder,
        project_folder,
        is_incomplete: is_named_but_missing,
    }
}

/// Returns the manifest's folder if the manifest was loaded.
fn add_manifest(loader: &mut Loader, layer: Layer, path: &Path, base: &Path) -> Option<PathBuf> {
    let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Stops);
    layer::check(loader, id);
    layer::join_paths(loader, id, base);
    let is_loaded = loader.report().layer(id).is_loaded();
    is_loaded.then(|| folder_of(path).to_owned())
}

/// The search goes up to `/`. Neither a repository's root nor the home folder stops it.
fn add_project(loader: &mut Loader) -> Option<PathBuf> {
    let env = loader.env;
    let start = match &env.options.project {
        Some(project) => env.real(&env.cwd.join(project)),
        None => env.cwd.clone(),
    };
    let mut roots = start
        .ancestors()
        .filter(|folder| env.is_file(&folder.join(PROJECT_MANIFEST)));
    let nearest = roots.next();
    for farther in roots {
        let reason =
            "Only the nearest project manifest is used. It inherits nothing from this one.";
        loader.add_unread(&farther.join(PROJECT_MANIFEST), LayerKind::Settings, reason);
    }

    let about = "The nearest project manifest beats the user's.";
    let mut layer = Layer::new("project", Role::Project, about);
    if let Some(root) = nearest {
        return add_manifest(loader, layer, &root.join(PROJECT_MANIFEST), root);
    }
    // This is where an edit of the project's layer would create one.
    layer.status = Status::Missing;
    layer.dialect = Some(Dialect::TOML);
    loader.add(layer.at(&start.join(PROJECT_MANIFEST)));
    None
}

fn add_overlay(loader: &mut Loader) {
    let env = loader.env;
    let Some(overlay) = &env.options.overlay else {
        return;
    };
    let layer = Layer::new(
        "overlay",
        Role::CommandLine,
        "The overlay beats every file.",
    );
    let source = Arc::new(Source::inline(overlay));
    let id = loader.add_source(layer, source, Dialect::TOML, OnBroken::Stops);
    layer::check(loader, id);
    layer::join_paths(loader, id, &env.cwd);
}

/// A launch with `--manifest`: one file, which must be complete, and whose paths stay as written.
pub fn add_single_file(loader: &mut Loader, path: &Path) -> Cascade {
    refuse_other_sources(loader);
    let about = "With --manifest, this one file is all that is read.";
    let layer = Layer::new("manifest", Role::CommandLine, about);
    let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Stops);
    layer::check(loader, id);

    let layer = loader.report().layer(id);
    let is_missing = layer.status == Status::Missing;
    let mut faults = Vec::new();
    if is_missing {
        faults.push(missing_file("--manifest", path));
    }
    for name in ["pod", "model", "worker", "scope"] {
        if layer.applied().is_some_and(|tree| tree.get(name).is_none()) {
            let message =
                format!("a file given by --manifest must have a [{name}] table, even an empty one");
            let fault = Diagnostic::fatal(Code::MissingKey, message)
                .at(layer.place(Some(Span::default())))
                .about(KeyPath::dotted(name));
            faults.push(fault);
        }
    }
    loader.emit_all(faults);
    Cascade {
        is_incomplete: is_missing,
        ..Cascade::default()
    }
}

fn refuse_other_sources(loader: &mut Loader) {
    let env = loader.env;
    let mut refuse = |other: &str| {
        let message = format!("pod refuses --manifest together with {other}");
        loader.emit(Diagnostic::fatal(Code::ConflictingOptions, message).launcher_supplies());
    };
    if env.options.project.is_some() {
        refuse("--project");
    }
    if env.options.overlay.is_some() {
        refuse("--overlay");
    }
    if env.os_var(USER_MANIFEST_VARIABLE).is_some() {
        refuse(USER_MANIFEST_VARIABLE);
    }
}

fn missing_file(named_by: &str, path: &Path) -> Diagnostic {
    let message = format!("{named_by} names a file that does not exist");
    Diagnostic::fatal(Code::MissingFile, message).at(Place::file(path))
}
