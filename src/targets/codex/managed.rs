//! Where an administrator's settings and limits come from.

use std::path::PathBuf;

use base64::Engine;

use super::system_folder;
use crate::cascade::Loader;
use crate::discover::preferences;
use crate::environment::{Environment, Platform};
use crate::formats::parse_text;
use crate::model::{Code, Diagnostic, Dialect, Layer, LayerId, Node, Origin, Place, Status};

const DOMAIN: &str = "com.openai.codex";
/// The managed preferences hold two whole TOML files, each as one string of base64.
pub const SETTINGS_PREFERENCE: &str = "config_toml_base64";
pub const LIMITS_PREFERENCE: &str = "requirements_toml_base64";

/// The file that beats even `-c`. Windows has none.
pub fn overriding_file(env: &Environment) -> Option<PathBuf> {
    if env.platform == Platform::Windows {
        return None;
    }
    Some(system_folder(env).join("managed_config.toml"))
}

/// The settings that lie above the project's, weakest first, for a look before they become layers.
pub fn preview_overrides(env: &Environment) -> Vec<Node> {
    let mut trees = Vec::new();
    if let Some(path) = overriding_file(env)
        && let Ok(source) = env.read(&path)
    {
        trees.extend(parse_text(source.text(), Dialect::TOML));
    }
    if let Some(path) = preference_file(env, SETTINGS_PREFERENCE)
        && let Ok(domain) = preferences::read(env, &path, Origin::default())
        && let Some(encoded) = domain.str_at(SETTINGS_PREFERENCE)
    {
        trees.extend(decode(encoded));
    }
    trees
}

/// Adds the layer of the TOML in one managed preference. There is none except on macOS.
pub fn add_preference(loader: &mut Loader, layer: Layer, preference: &str) -> Option<LayerId> {
    let path = preference_file(loader.env, preference)?;
    let id = preferences::add_layer(loader, layer, &path);
    let Some(domain) = loader.layer_mut(id).tree.take() else {
        return Some(id);
    };
    let Some(encoded) = domain.str_at(preference) else {
        loader.layer_mut(id).status = Status::Missing;
        return Some(id);
    };
    match decode(encoded) {
        Some(tree) => loader.layer_mut(id).tree = Some(tree.with_origin(Origin::of(id))),
        None => {
            let message = format!("{preference} is not valid TOML in base64");
            loader.layer_mut(id).status = Status::Broken(format!("{message}."));
            loader.emit(Diagnostic::fatal(Code::Syntax, message).at(Place::file(&path)));
        }
    }
    Some(id)
}

/// This user's file if it has the preference, or else the device's.
fn preference_file(env: &Environment, preference: &str) -> Option<PathBuf> {
    if env.platform != Platform::Macos {
        return None;
    }
    let [device, user] = preferences::files(env, DOMAIN);
    match preferences::read(env, &user, Origin::default()) {
        Ok(domain) if domain.get(preference).is_some() => Some(user),
        _ => Some(device),
    }
}

fn decode(encoded: &str) -> Option<Node> {
    let engine = base64::engine::general_purpose::STANDARD;
    let text = String::from_utf8(engine.decode(encoded.trim()).ok()?).ok()?;
    parse_text(&text, Dialect::TOML)
}
