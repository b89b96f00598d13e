//! The F5 context: the tenant that a start of xcsh is bound to.

use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::Node;
use crate::targets::pi::{Launch, json_file};

/// All that the prompt takes from a context. Its token is never kept.
pub struct Context {
    pub tenant: String,
    pub namespace: String,
    pub api_url: String,
    pub credential_source: &'static str,
}

impl Context {
    /// The one that the working folder names, or else the user's only one.
    pub fn bound(loader: &Loader, launch: &Launch) -> Option<Self> {
        let env = loader.env;
        let variables = &launch.variables;
        if variables.get("XCSH_API_URL").is_some() {
            return None;
        }
        let configuration = match variables.get("XDG_CONFIG_HOME") {
            Some(moved) => env.cwd.join(moved),
            None => env.home.join(".config"),
        };
        let users = configuration.join("xcsh/contexts");
        let file = match named_by_project(env, &env.cwd.join(super::FOLDER).join("contexts")) {
            Some(name) => read(env, &file_in(&users, &name)?)?,
            None => only_one_in(env, &users)?,
        };

        let (scheme, rest) = file.str_at("apiUrl")?.trim().split_once("://")?;
        let authority = rest.split(['/', '?', '#']).next()?;
        let host_and_port = authority.rsplit('@').next()?.to_lowercase();
        let (tenant, _) = host_and_port.split_once('.')?;
        let from_variable = variables.get("XCSH_NAMESPACE");
        let is_overridden = from_variable.or(variables.get("XCSH_API_TOKEN")).is_some();
        let namespace = from_variable.or(file.str_at("defaultNamespace"));
        Some(Self {
            tenant: tenant.to_owned(),
            namespace: namespace.unwrap_or("default").to_owned(),
            api_url: format!("{scheme}://{host_and_port}"),
            credential_source: if is_overridden { "mixed" } else { "context" },
        })
    }
}

/// `None` for a name that xcsh refuses, which also keeps the file inside the folder.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let is_name_letter = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let is_valid = (1..=64).contains(&name.len()) && name.chars().all(is_name_letter);
    is_valid.then(|| folder.join(format!("{name}.json")))
}

/// `active_context` names a file beside it. That points to one of the user's contexts, or is a
/// whole context with a name.
fn named_by_project(env: &Environment, folder: &Path) -> Option<String> {
    let active = env.read(&folder.join("active_context")).ok()?;
    let local = json_file(env, &file_in(folder, active.text().trim())?);
    let name = local.str_at("context").or(local.str_at("name"))?;
    Some(name.to_owned())
}

fn read(env: &Environment, path: &Path) -> Option<Node> {
    let file = json_file(env, path);
    let has = |key| file.str_at(key).is_some_and(|text| !text.is_empty());
    (has("apiUrl") && has("apiToken")).then_some(file)
}

fn only_one_in(env: &Environment, folder: &Path) -> Option<Node> {
    let mut contexts = Vec::new();
    for entry in env.list(folder) {
        if let Some(name) = entry.name.strip_suffix(".json")
            && let Some(path) = file_in(folder, name)
        {
            contexts.extend(read(env, &path));
        }
    }
    if contexts.len() == 1 {
        contexts.pop()
    } else {
        None
    }
}
