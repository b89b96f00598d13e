//! Where `pod` keeps its files. The first variable that is set decides, whether or not the folder exists.

use std::path::PathBuf;

use crate::environment::Environment;
use crate::model::Node;

/// Below the project's root, or any folder above the working one.
pub const PROJECT_MANIFEST: &str = ".insomnia/manifest.toml";
pub const USER_MANIFEST_VARIABLE: &str = "INSOMNIA_USER_MANIFEST";

/// The four places that one of `pod`'s folders can be in, strongest first.
struct Folder {
    own_variable: &'static str,
    below_insomnia_home: &'static str,
    xdg_variable: &'static str,
    below_home: &'static str,
}

const CONFIG: Folder = Folder {
    own_variable: "INSOMNIA_CONFIG_DIR",
    below_insomnia_home: "config",
    xdg_variable: "XDG_CONFIG_HOME",
    below_home: ".config/insomnia",
};

const RUNTIME: Folder = Folder {
    own_variable: "INSOMNIA_RUNTIME_DIR",
    below_insomnia_home: "run",
    xdg_variable: "XDG_RUNTIME_DIR",
    below_home: ".insomnia/run",
};

impl Folder {
    fn locate(&self, env: &Environment) -> PathBuf {
        if let Some(folder) = env.path_var(self.own_variable) {
            folder
        } else if let Some(insomnia_home) = env.path_var("INSOMNIA_HOME") {
            insomnia_home.join(self.below_insomnia_home)
        } else if let Some(xdg_folder) = env.path_var(self.xdg_variable) {
            xdg_folder.join("insomnia")
        } else {
            env.home.join(self.below_home)
        }
    }
}

pub fn config(env: &Environment) -> PathBuf {
    CONFIG.locate(env)
}

pub fn runtime(env: &Environment) -> PathBuf {
    RUNTIME.locate(env)
}

pub fn user_manifest(env: &Environment) -> PathBuf {
    env.path_var(USER_MANIFEST_VARIABLE)
        .unwrap_or_else(|| config(env).join("manifest.toml"))
}

/// The `resources` folder of the source tree that `--install` names.
pub fn installed_resources(env: &Environment) -> Option<PathBuf> {
    let tree = env.options.install.as_ref()?;
    Some(env.cwd.join(tree).join("resources"))
}

/// The `.insomnia` folder that holds memory, knowledge and workflows. `None` without `[memory]`.
pub fn memory(env: &Environment, settings: &Node) -> Option<PathBuf> {
    let root = settings.get("memory")?.str_at("workspace_root");
    Some(env.cwd.join(root.unwrap_or_default()).join(".insomnia"))
}
