//! Settings that Codex does not start with.
//!
//! They are judged after the merge, so a mistake that a stronger layer overrides does no harm.

use std::collections::HashSet;
use std::path::Path;

use super::{SCHEMA, features, hooks};
use crate::cascade::{Loader, check};
use crate::environment::Environment;
use crate::formats::parse_text;
use crate::model::{Code, Diagnostic, Dialect, KeyPath, Node, Origin, Severity};

const BUILT_IN_PROVIDERS: [&str; 4] = ["openai", "ollama", "lmstudio", "amazon-bedrock"];
const EXTENDABLE_PROFILES: [&str; 2] = [":read-only", ":workspace"];
const UNRESTRICTED_PROFILE: &str = ":danger-full-access";
const COMMAND_MEMBERS: [&str; 2] = ["args", "env"];
const URL_MEMBERS: [&str; 4] = [
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "oauth",
];

pub struct Refusal {
    key: KeyPath,
    origin: Origin,
    /// It follows the key in a sentence.
    problem: String,
}

impl Refusal {
    fn new(key: KeyPath, value: &Node, problem: impl Into<String>) -> Self {
        Self {
            key,
            origin: value.origin,
            problem: problem.into(),
        }
    }
}

pub fn report(loader: &mut Loader) {
    let env = loader.env;
    let settings = loader.settings();
    for violation in check(&SCHEMA, &settings) {
        let mut error = violation.diagnostic(loader.report(), Severity::Error);
        if features::is_no_switch(&violation.key, &settings) && violation.is_unknown() {
            error.message = format!(
                "{} must be true or false, like every feature",
                violation.key
            );
        } else if violation.is_unknown() {
            continue;
        }
        loader.emit(error.stopping());
    }

    let mut refusals = of_entries(&settings);
    refusals.extend(of_old_profiles(env, &settings));
    refusals.extend(of_chosen_provider(&settings));
    refusals.extend(of_permission_profiles(&settings));
    refusals.extend(of_paths(env, &settings));
    for refusal in refusals {
        let message = format!("{} {}", refusal.key, refusal.problem);
        let place = loader.report().place(refusal.origin);
        let fatal = Diagnostic::fatal(Code::RefusedValue, message);
        loader.emit(fatal.at(place).about(refusal.key));
    }
}

/// The faults of servers, providers and hooks. They also keep a single layer from being valid.
pub fn of_entries(tree: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (name, server) in tree.members_at("mcp_servers") {
        if server.is_table() {
            refusals.extend(of_server(name, server));
        }
    }
    for (id, provider) in tree.members_at("model_providers") {
        let key = KeyPath::from_iter(["model_providers", id]);
        if id == "openai" {
            let problem = "is built in and cannot be defined again";
            refusals.push(Refusal::new(key, provider, problem));
        } else if provider.get("name").is_none() && !BUILT_IN_PROVIDERS.contains(&id) {
            refusals.push(Refusal::new(key, provider, "needs a name"));
        }
    }
    if let Some(events) = tree.get("hooks")
        && let Some(fault) = hooks::first_fault(events)
    {
        let key = KeyPath::from_iter(["hooks", fault.event]);
        refusals.push(Refusal::new(key, fault.value, fault.problem));
    }
    refusals
}

fn of_server(name: &str, server: &Node) -> Vec<Refusal> {
    let key = KeyPath::from_iter(["mcp_servers", name]);
    let (transport, foreign_members) = match (server.get("command"), server.get("url")) {
        (Some(_), None) => ("command", URL_MEMBERS.as_slice()),
        (None, Some(_)) => ("url", COMMAND_MEMBERS.as_slice()),
        (None, None) => return vec![Refusal::new(key, server, "needs a command or a url")],
        (Some(command), Some(url)) => {
            let later = std::cmp::max_by_key(command, url, |node| node.origin.layer);
            let problem = "has both command and url, once the layers are merged";
            return vec![Refusal::new(key, later, problem)];
        }
    };
    let mut refusals = Vec::new();
    for (member, value) in server.members() {
        if member == "bearer_token" {
            let problem = "is refused; name a variable in bearer_token_env_var";
            refusals.push(Refusal::new(key.child(member), value, problem));
        } else if foreign_members.contains(&member) {
            let problem = format!("is not allowed on a server with a {transport}");
            refusals.push(Refusal::new(key.child(member), value, problem));
        }
    }
    refusals
}

/// Profiles used to be tables in `config.toml`, and are now files of their own.
fn of_old_profiles(env: &Environment, settings: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    if let Some(choice) = settings.get("profile") {
        let problem = "is gone: pass --profile NAME, with the settings in NAME.config.toml";
        refusals.push(Refusal::new(KeyPath::dotted("profile"), choice, problem));
    }
    if let Some(name) = &env.options.profile {
        let key = KeyPath::from_iter(["profiles", name]);
        if let Some(table) = settings.find(&key) {
            let problem =
                format!("is refused together with --profile; move it to {name}.config.toml");
            refusals.push(Refusal::new(key, table, problem));
        }
    }
    refusals
}

fn of_chosen_provider(settings: &Node) -> Option<Refusal> {
    let key = KeyPath::dotted("model_provider");
    let choice = settings.find(&key)?;
    let id = choice.as_str()?;
    let definition = settings.find(&KeyPath::from_iter(["model_providers", id]));
    if definition.is_some() || BUILT_IN_PROVIDERS.contains(&id) {
        return None;
    }
    let problem = "is neither built in nor defined under model_providers";
    Some(Refusal::new(key, choice, problem))
}

/// Only the profile in use is checked, with those that it extends.
fn of_permission_profiles(settings: &Node) -> Option<Refusal> {
    let sandbox = settings.get("sandbox_mode");
    let mut key = KeyPath::dotted("default_permissions");
    let Some(mut reference) = settings.find(&key) else {
        let profiles = settings.get("permissions")?;
        if sandbox.is_some() || profiles.is_empty_table() {
            return None;
        }
        let problem = "defines profiles, but default_permissions chooses none";
        let key = KeyPath::dotted("permissions");
        return Some(Refusal::new(key, profiles, problem));
    };
    let sandbox_wins = sandbox.is_some_and(|mode| mode.origin.layer > reference.origin.layer);
    if sandbox_wins || reference.as_str() == Some(UNRESTRICTED_PROFILE) {
        return None;
    }

    let mut visited = HashSet::new();
    loop {
        let name = reference.as_str()?;
        if EXTENDABLE_PROFILES.contains(&name) {
            return None;
        }
        if !visited.insert(name) {
            return Some(Refusal::new(key, reference, "leads round in a circle"));
        }
        let profile_key = KeyPath::from_iter(["permissions", name]);
        let Some(profile) = settings.find(&profile_key) else {
            let problem = "names a profile that is not defined under permissions";
            return Some(Refusal::new(key, reference, problem));
        };
        key = profile_key.child("extends");
        reference = profile.get("extends")?;
    }
}

fn of_paths(env: &Environment, settings: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    settings.walk(&mut |key, value| {
        if let Some(text) = value.as_str()
            && SCHEMA.setting(key).is_some_and(|row| row.is_path())
            && let Some(problem) = path_problem(env, key, Path::new(text))
        {
            refusals.push(Refusal::new(key.clone(), value, problem));
        }
    });
    refusals
}

fn path_problem(env: &Environment, key: &KeyPath, path: &Path) -> Option<&'static str> {
    if path.is_relative() {
        return Some("stays relative, as Codex resolves paths only in a layer that is valid alone");
    }
    let is_catalog = key.matches("model_catalog_json");
    let is_prompt =
        key.matches("model_instructions_file") || key.matches("experimental_compact_prompt_file");
    if !is_catalog && !is_prompt {
        return None;
    }
    let source = match env.read(path) {
        Ok(source) if !source.text().trim().is_empty() => source,
        _ => return Some("names a file that is missing or blank"),
    };
    if is_catalog {
        let Some(catalog) = parse_text(source.text(), Dialect::JSON) else {
            return Some("names a file that is not valid JSON");
        };
        if catalog.items_at("models").is_empty() {
            return Some("names a file that lists no model");
        }
    }
    None
}
