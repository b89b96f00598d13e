//! What xcsh's prompt says about the user: their profile, their computer, their language, and
//! whether they have secrets to hide from the model.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::FOLDER;
use crate::environment::{Environment, Platform};
use crate::formats::parse_text;
use crate::model::Node;
use crate::targets::pi::{Launch, json_file};

/// A variable is secret if a word of its name ends in one of these.
const SECRET_WORDS: [&str; 8] = [
    "KEY",
    "SECRET",
    "TOKEN",
    "PASSWORD",
    "PASS",
    "AUTH",
    "CREDENTIAL",
    "PRIVATE",
];
const MIN_SECRET_LENGTH: usize = 8;

struct Language {
    code: &'static str,
    name: &'static str,
}

const LANGUAGES: [(&str, &str); 13] = [
    ("ar", "Arabic"),
    ("de", "German"),
    ("en", "English"),
    ("es", "Spanish"),
    ("fr", "French"),
    ("hi", "Hindi"),
    ("it", "Italian"),
    ("ja", "Japanese"),
    ("ko", "Korean"),
    ("pt-br", "Brazilian Portuguese"),
    ("th", "Thai"),
    ("zh-cn", "Simplified Chinese"),
    ("zh-tw", "Traditional Chinese"),
];

/// No variable moves the two profiles.
fn profile(env: &Environment, name: &str) -> Node {
    json_file(env, &env.home.join(FOLDER).join(name))
}

pub fn read_user(env: &Environment) -> Node {
    profile(env, "user-profile.json")
}

pub fn user_profile(user: &Node) -> Option<Json> {
    let mut names = Vec::new();
    for key in ["givenName", "familyName"] {
        names.extend(user.str_at(key).filter(|name| !name.is_empty()));
    }
    if names.is_empty() {
        return None;
    }
    let role = user.str_at("role").or(user.str_at("jobTitle"));
    let employer = user.str_at("worksFor").or(user.str_at("worksFor.name"));
    Some(json!({
        "name": names.join(" "),
        "role": role.unwrap_or_default(),
        "org": employer.unwrap_or_default(),
    }))
}

pub fn computer_profile(env: &Environment) -> Option<Json> {
    let file = profile(env, "computer-profile.json");
    if !file.truthy_at("totalMemoryGB") {
        return None;
    }
    let platform = match file.str_at("platform") {
        Some("darwin") => Some("macOS"),
        other => other,
    };
    let release = file.str_at("osVersion").or(file.str_at("osRelease"));
    let system: Vec<&str> = [platform, release].into_iter().flatten().collect();
    Some(json!({
        "ramGB": file.get("totalMemoryGB"),
        "cpu": file.str_at("cpuModel").unwrap_or("unknown"),
        "os": system.join(" "),
        "shell": file.str_at("shell").and_then(|shell| shell.rsplit('/').next()),
        "cores": file.get("cpuLogicalCores"),
        "diskFree": file.get("diskFree"),
        "model": file.get("machineModel"),
        "managed": file.at("management.isManaged"),
        "admin": file.at("security.isAdmin"),
        "endpointAgentCount": file.get("endpointAgents").map(|agents| agents.items().len()),
    }))
}

/// The language that the model is told to answer in. English needs no telling.
pub fn locale(launch: &Launch, user: &Node) -> Option<Json> {
    let Language { code, name } = language(launch, user)?;
    (code != "en").then(|| json!({ "code": code, "name": name }))
}

fn language(launch: &Launch, user: &Node) -> Option<Language> {
    let variables = &launch.variables;
    if let Some(asked) = variables.get("XCSH_LOCALE") {
        return supported(asked);
    }
    let in_profile = user.strings_at("knowsLanguage").next();
    let preferred = in_profile.or_else(|| systems_language(launch));
    preferred.and_then(supported).or_else(|| {
        let names = ["PI_LOCALE", "LANG", "LC_MESSAGES"];
        supported(names.iter().find_map(|name| variables.get(name))?)
    })
}

/// What xcsh puts in a profile that lists no language. On macOS it asks the system; we cannot.
fn systems_language(launch: &Launch) -> Option<&str> {
    if launch.env.platform != Platform::Linux {
        return None;
    }
    let listed = launch.variables.get("LANGUAGE").unwrap_or_default();
    let first = listed
        .split(':')
        .map(str::trim)
        .find(|entry| !entry.is_empty());
    first.or(launch.variables.get("LANG"))
}

/// Takes `de`, `de-AT` or `de_DE.UTF-8`.
fn supported(locale: &str) -> Option<Language> {
    let tag = locale.split('.').next()?.to_lowercase().replace('_', "-");
    let without_region = tag.split('-').next()?;
    let (code, name) = LANGUAGES
        .into_iter()
        .find(|(code, _)| *code == tag || *code == without_region)?;
    Some(Language { code, name })
}

/// Whether xcsh has any secret to replace, and so tells the model about its placeholders.
pub fn knows_secrets(env: &Environment, launch: &Launch, settings: &Node) -> bool {
    for (name, value) in launch.variables.all() {
        if is_secret_variable(name, value) {
            return true;
        }
    }
    for (name, value) in settings.members_at("bash.environment") {
        if is_secret_variable(name, value.as_str().unwrap_or_default()) {
            return true;
        }
    }
    let folders = [&launch.folders.agent, &env.cwd.join(FOLDER)];
    settings.truthy_at("secrets.enabled")
        && folders
            .iter()
            .any(|folder| lists_a_secret(launch, &folder.join("secrets.yml")))
}

fn is_secret_variable(name: &str, value: &str) -> bool {
    let is_secret_word = |word: &str| SECRET_WORDS.iter().any(|ending| word.ends_with(ending));
    value.chars().count() >= MIN_SECRET_LENGTH && name.to_uppercase().split('_').any(is_secret_word)
}

fn lists_a_secret(launch: &Launch, path: &Path) -> bool {
    let Ok(source) = launch.env.read(path) else {
        return false;
    };
    let list = parse_text(source.text(), launch.brand.yaml).unwrap_or_default();
    list.items().iter().any(|entry| {
        matches!(entry.str_at("type"), Some("plain" | "regex"))
            && entry.str_at("content").is_some_and(|text| !text.is_empty())
    })
}
