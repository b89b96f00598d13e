//! The global settings file, and the rules for saving it.

use std::path::{Path, PathBuf};

use super::{legacy, migrations};
use crate::cascade::{Loader, by_key};
use crate::model::{Code, Diagnostic, Layer, Lock, Node, Place, Role, SaveRules};
use crate::targets::pi::Launch;

/// The lock that the program takes before it saves a YAML file.
#[derive(Clone, Copy)]
pub enum LockKind {
    /// A folder beside the file.
    Folder,
    /// One that the operating system releases when its holder ends.
    System,
}

pub fn file(launch: &Launch) -> PathBuf {
    launch.first_in_agent_folder(launch.brand.settings.global_names)
}

/// For a YAML file that the program saves settings to.
pub fn save_rules(launch: &Launch, file: &Path) -> SaveRules {
    let rules = &launch.brand.settings;
    let lock = match rules.lock {
        LockKind::Folder => Lock::Folder(file.with_added_extension("lock")),
        LockKind::System => Lock::System(file.to_owned()),
    };
    SaveRules {
        lock: Some(lock),
        comment_caveat: Some(rules.comment_caveat),
        ..SaveRules::default()
    }
}

/// Adds the global layer, after the stores that it would be imported from, and gives their merge.
pub fn add_layers(loader: &mut Loader, launch: &Launch) -> Node {
    let brand = launch.brand;
    check_profile(loader, launch);
    let file = file(launch);
    let mut saving = save_rules(launch, &file);
    saving.must_be_named = note_redirection(loader, launch, &file);

    let mut layers = Vec::new();
    if !loader.env.exists(&file) {
        layers = legacy::add_layers(loader, launch);
        saving.seed = Some(loader.merged_so_far(layers.iter().copied(), &by_key));
        // The program writes the import to the global file and then loads that as usual, so old
        // keys are converted a second time.
        for &id in &layers {
            loader.rewrite(id, |_, tree| migrations::migrate(tree, launch));
        }
    }

    let mut about =
        "The global file beats the defaults, and every project file beats it.".to_owned();
    if let Some(profile) = &launch.folders.profile {
        about = format!("{about} This is the one of the profile {}.", profile.name);
    }
    let layer = Layer {
        saving,
        ..Layer::new("global", Role::Global, about)
    };
    let on_broken = brand.settings.on_broken_yaml;
    let id = loader.add_file(layer, &file, brand.yaml, on_broken);
    migrations::migrate_layer(loader, launch, id, on_broken);
    layers.push(id);
    loader.merged(layers, &by_key)
}

fn check_profile(loader: &mut Loader, launch: &Launch) {
    let Some(profile) = &launch.folders.profile else {
        return;
    };
    if profile.is_valid() {
        return;
    }
    let message = format!(
        "{} refuses the profile name \"{}\", which {} gives",
        launch.brand.name,
        profile.name,
        profile.variable.unwrap_or("--profile")
    );
    let help = "A name has up to 64 lower-case letters, digits, dots, hyphens and underscores. It \
                starts with a letter or a digit, does not end in a dot, and is no device name of \
                Windows.";
    loader.emit(Diagnostic::fatal(Code::BadProfile, message).help(help));
}

/// A project can move the global file with its `.env`. An edit that is meant for the user's own
/// file must not follow unasked, so this gives the reason to refuse one.
fn note_redirection(loader: &mut Loader, launch: &Launch, file: &Path) -> Option<String> {
    let redirection = launch.folders.redirection(&launch.variables)?;
    let report = loader.report();
    let message = format!(
        "{} in {} makes {} the global file",
        redirection.variable,
        report.short(redirection.file),
        report.short(file)
    );
    let help = "An edit goes there only if you name the layer, with --layer global.";
    let note = Diagnostic::note(Code::MovedGlobalFile, &message);
    loader.emit(note.at(Place::file(redirection.file)).help(help));
    Some(format!("{message}."))
}
