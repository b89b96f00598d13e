//! The layers that belong to one launch: overlay files, and overrides of single keys.

use std::path::PathBuf;

use super::migrations;
use crate::cascade::{Loader, OnBroken, by_key};
use crate::environment::Platform;
use crate::environment::paths::{name_of, text_of};
use crate::model::{Code, Diagnostic, KeyPath, Layer, Node, Origin, Place, Role, Status};
use crate::targets::pi::Launch;

/// Each model role that a variable can override.
const ROLE_VARIABLES: [(&str, &str); 3] = [
    ("smol", "PI_SMOL_MODEL"),
    ("slow", "PI_SLOW_MODEL"),
    ("plan", "PI_PLAN_MODEL"),
];

/// A project's `.env` can set the variable, and could name one large file over and over.
const MAX_OVERLAYS: usize = 32;

struct Overlay {
    file: PathBuf,
    role: Role,
    /// The variable or the option that names it.
    named_in: &'static str,
}

/// Adds a layer for each overlay, and gives their merge.
pub fn add_overlays(loader: &mut Loader, launch: &Launch) -> Node {
    let mut layers = Vec::new();
    for overlay in overlays(loader, launch) {
        let Overlay { file, named_in, .. } = &overlay;
        let about = format!(
            "An overlay, named by {named_in}. It beats every project file, and the overlays \
             before it."
        );
        let layer = Layer::new(format!("overlay:{}", name_of(file)), overlay.role, about);
        let id = loader.add_file(layer, file, launch.brand.yaml, OnBroken::Stops);
        if loader.report().layer(id).status == Status::Missing {
            let message = format!("the overlay that {named_in} names does not exist");
            loader.emit(Diagnostic::fatal(Code::MissingFile, message).at(Place::file(file)));
        }
        migrations::migrate_layer(loader, launch, id, OnBroken::Stops);
        layers.push(id);
    }
    loader.merged(layers, &by_key)
}

/// Those of the variable, and then those of `--config`.
fn overlays(loader: &mut Loader, launch: &Launch) -> Vec<Overlay> {
    let Some(variable) = launch.brand.settings.overlay_variable else {
        return Vec::new();
    };
    let env = loader.env;
    let separator = match env.platform {
        Platform::Windows => ';',
        Platform::Linux | Platform::Macos => ':',
    };
    let mut overlays = Vec::new();
    let listed = launch.variables.get(variable).unwrap_or_default();
    for written in listed.split(separator).filter(|part| !part.is_empty()) {
        if overlays.len() == MAX_OVERLAYS {
            let message = format!(
                "{variable} names more than {MAX_OVERLAYS} files, which is whyconf's limit, so \
                 the rest are left out"
            );
            loader.emit(Diagnostic::error(Code::Limit, message));
            break;
        }
        let file = env.expand(written, &env.cwd);
        if let Some(project_file) = launch.variables.project_file_of(variable) {
            loader.named_by(&file, project_file);
        }
        overlays.push(Overlay {
            file,
            role: Role::Variables,
            named_in: variable,
        });
    }
    for given in &env.options.config {
        overlays.push(Overlay {
            file: env.expand(&text_of(given), &env.cwd),
            role: Role::CommandLine,
            named_in: "--config",
        });
    }
    overlays
}

/// Adds `--set`, the variables for model roles and the what-if, and gives their merge.
pub fn add_overrides(loader: &mut Loader, launch: &Launch) -> Node {
    let mut layers = Vec::new();
    let about = "A runtime override beats every file.";
    let given = Layer::new("override", Role::CommandLine, about);
    layers.extend(loader.add_assignments(given, &loader.env.options.set));

    let mut roles = Vec::new();
    for (role, variable) in ROLE_VARIABLES {
        if let Some(model) = launch.variables.get(variable) {
            let value = Node::new(model, Origin::default()).noted(format!("From ${variable}."));
            roles.push((KeyPath::from_iter(["modelRoles", role]), value));
        }
    }
    let about = "At launch these variables override single model roles.";
    let from_variables = Layer::new("environment", Role::Variables, about);
    layers.extend(loader.add_assignments(from_variables, &roles));

    layers.extend(loader.add_what_if());
    loader.merged(layers, &by_key)
}
