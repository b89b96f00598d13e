//! Settings that Codex does not start with.
//!
//! They are judged after the merge, so a mistake that a stronger layer overrides does no harm.

use std::collections::HashSet;
use std::path::Path;

use super::{SCHEMA, features, hooks, providers};
use crate::cascade::{Fault, Loader, check};
use crate::environment::{Environment, Platform};
use crate::formats::parse_text;
use crate::model::{Code, Diagnostic, Dialect, KeyPath, Node, Origin, Severity};

const EXTENDABLE_PROFILES: [&str; 2] = [":read-only", ":workspace"];
const UNRESTRICTED_PROFILE: &str = ":danger-full-access";
const COMMAND_MEMBERS: [&str; 4] = ["args", "env", "env_vars", "cwd"];
const URL_MEMBERS: [&str; 7] = [
    "http_headers",
    "http_headers_helper",
    "env_http_headers",
    "bearer_token_env_var",
    "auth",
    "oauth",
    "oauth_resource",
];
/// The members of an old `[profiles.NAME]` table that are checked, although they have no effect.
const OLD_PROFILE_MEMBERS: [&str; 7] = [
    "approval_policy",
    "model",
    "model_reasoning_summary",
    "model_verbosity",
    "personality",
    "sandbox_mode",
    "web_search",
];
/// The switches in `approval_policy.granular`.
const REQUIRED_APPROVALS: [&str; 3] = ["sandbox_approval", "rules", "mcp_elicitations"];
const OTHER_APPROVALS: [&str; 2] = ["request_permissions", "skill_approval"];
const NEVER_EMPTY: [&str; 2] = ["model_reasoning_effort", "plan_mode_reasoning_effort"];

pub struct Refusal {
    key: KeyPath,
    pub origin: Origin,
    /// It follows the key in a sentence.
    problem: String,
}

impl Refusal {
    pub fn new(key: KeyPath, value: &Node, problem: impl Into<String>) -> Self {
        Self {
            key,
            origin: value.origin,
            problem: problem.into(),
        }
    }

    pub fn message(&self) -> String {
        format!("{} {}", self.key, self.problem)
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
    refusals.extend(providers::of_choice(&settings));
    refusals.extend(of_empty_words(&settings));
    refusals.extend(of_permission_profiles(env, &settings));
    refusals.extend(of_paths(env, &settings));
    for refusal in refusals {
        let message = refusal.message();
        let place = loader.report().place(refusal.origin);
        let fatal = Diagnostic::fatal(Code::RefusedValue, message);
        loader.emit(fatal.at(place).about(refusal.key));
    }
}

/// The faults that also keep a single layer from being valid, as those of servers and hooks do.
pub fn of_entries(tree: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (name, server) in tree.members_at("mcp_servers") {
        if server.is_table() {
            refusals.extend(of_server(name, server));
        }
    }
    for (id, provider) in tree.members_at("model_providers") {
        refusals.extend(providers::of_entry(id, provider));
    }
    for (name, profile) in tree.members_at("profiles") {
        refusals.extend(of_old_profile(name, profile));
    }
    refusals.extend(of_approval_table(tree));
    if let Some(events) = tree.get("hooks")
        && let Some(fault) = hooks::first_fault(events)
    {
        let key = KeyPath::from_iter(["hooks", fault.event]);
        refusals.push(Refusal::new(key, fault.value, fault.problem));
    }
    refusals
}

pub fn of_server(name: &str, server: &Node) -> Vec<Refusal> {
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

fn of_old_profile(name: &str, profile: &Node) -> Option<Refusal> {
    let key = KeyPath::from_iter(["profiles", name]);
    if !profile.is_table() {
        return Some(Refusal::new(key, profile, "must be a table"));
    }
    let mut profile = profile.clone();
    forget_untrusted_policy(&mut profile);
    for violation in check(&SCHEMA, &profile) {
        let member = violation.key.prefix(1);
        if let Fault::Mismatch { expected, .. } = &violation.fault
            && OLD_PROFILE_MEMBERS.contains(&member.last())
        {
            return Some(Refusal {
                key: key.join(&violation.key),
                origin: violation.origin,
                problem: format!("must be {expected}, although the old profile has no effect"),
            });
        }
    }
    None
}

/// Codex can still read `approval_policy = "untrusted"`, and refuses it only as the policy in force.
pub fn forget_untrusted_policy(tree: &mut Node) {
    if tree.str_at("approval_policy") == Some("untrusted") {
        tree.take_at("approval_policy");
    }
}

fn of_approval_table(tree: &Node) -> Option<Refusal> {
    let key = KeyPath::dotted("approval_policy");
    let policy = tree.find(&key).filter(|policy| policy.is_table())?;
    let words = &SCHEMA.setting(&key)?.choices;
    let names: Vec<&str> = policy.members().map(|(name, _)| name).collect();
    match names[..] {
        ["granular"] => of_granular_policy(key.child("granular"), policy.get("granular")?),
        [word] if words.contains(&word) => None,
        _ => {
            let problem = "is a table, so it must hold granular and nothing else";
            Some(Refusal::new(key, policy, problem))
        }
    }
}

fn of_granular_policy(key: KeyPath, switches: &Node) -> Option<Refusal> {
    for name in REQUIRED_APPROVALS.into_iter().chain(OTHER_APPROVALS) {
        let is_left_out = switches.get(name).is_none() && OTHER_APPROVALS.contains(&name);
        if switches.bool_at(name).is_none() && !is_left_out {
            let problem = format!("must set {name} to true or false");
            return Some(Refusal::new(key, switches, problem));
        }
    }
    None
}

fn of_empty_words(settings: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for name in NEVER_EMPTY {
        if let Some(value) = settings.get(name)
            && value.as_str() == Some("")
        {
            let problem = "is empty; remove it to get the default";
            refusals.push(Refusal::new(KeyPath::dotted(name), value, problem));
        }
    }
    refusals
}

/// Only the profile in use is checked, with those that it extends.
fn of_permission_profiles(env: &Environment, settings: &Node) -> Option<Refusal> {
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
        if let Some(refusal) = of_relative_place(env, &profile_key, profile) {
            return Some(refusal);
        }
        key = profile_key.child("extends");
        reference = profile.get("extends")?;
    }
}

fn of_relative_place(env: &Environment, profile_key: &KeyPath, profile: &Node) -> Option<Refusal> {
    for (place, access) in profile.members_at("filesystem") {
        let has_drive = env.platform == Platform::Windows && place.contains([':', '\\']);
        let is_anchored = place.starts_with(['/', '~', ':']) || has_drive;
        if !is_anchored && place != "glob_scan_max_depth" {
            let key = profile_key.child("filesystem").child(place);
            let problem = "is relative, so it belongs in the table :workspace_roots";
            return Some(Refusal::new(key, access, problem));
        }
    }
    None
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
