//! The entries of `model_providers` that Codex does not start with.

use super::SCHEMA;
use super::refusals::Refusal;
use crate::model::{KeyPath, Node};

/// The built-in providers that may have no entry at all.
const RESERVED: [&str; 3] = ["openai", "ollama", "lmstudio"];
/// What an entry may change in each of the other built-in providers.
const BEDROCK_MEMBERS: [&str; 4] = ["base_url", "auth", "http_headers", "aws"];
const GCP_MEMBERS: [&str; 6] = [
    "base_url",
    "auth",
    "http_headers",
    "project_id",
    "location",
    "credential_file",
];
/// Other ways to sign in than the command in `auth`.
const SIGN_INS: [&str; 3] = [
    "env_key",
    "experimental_bearer_token",
    "requires_openai_auth",
];

fn adjustable_members(id: &str) -> Option<&'static [&'static str]> {
    match id {
        "amazon-bedrock" | "amazon-bedrock-runtime" => Some(&BEDROCK_MEMBERS),
        "gcp" => Some(&GCP_MEMBERS),
        _ => None,
    }
}

pub fn of_choice(settings: &Node) -> Option<Refusal> {
    let key = KeyPath::dotted("model_provider");
    let choice = settings.find(&key)?;
    let id = choice.as_str()?;
    let definition = settings.find(&KeyPath::from_iter(["model_providers", id]));
    if definition.is_some() || RESERVED.contains(&id) || adjustable_members(id).is_some() {
        return None;
    }
    let problem = "is neither built in nor defined under model_providers";
    Some(Refusal::new(key, choice, problem))
}

pub fn of_entry(id: &str, provider: &Node) -> Option<Refusal> {
    let key = KeyPath::from_iter(["model_providers", id]);
    if RESERVED.contains(&id) {
        let problem = "is built in and cannot be defined again; give yours another id";
        return Some(Refusal::new(key, provider, problem));
    }
    if let Some(members) = adjustable_members(id) {
        return of_adjustment(&key, provider, members);
    }
    if provider.get("name").is_none_or(is_blank) {
        return Some(Refusal::new(key, provider, "needs a name"));
    }
    if let Some(aws) = provider.get("aws") {
        let problem = "is allowed only for amazon-bedrock and amazon-bedrock-runtime";
        return Some(Refusal::new(key.child("aws"), aws, problem));
    }
    let auth = provider.get("auth")?;
    if auth.get("command").is_none_or(is_blank) {
        return Some(Refusal::new(key.child("auth"), auth, "needs a command"));
    }
    let rival = SIGN_INS.iter().find(|member| provider.truthy_at(member))?;
    let problem = format!("cannot stand together with {rival}");
    Some(Refusal::new(key.child("auth"), auth, problem))
}

fn of_adjustment(key: &KeyPath, provider: &Node, members: &[&str]) -> Option<Refusal> {
    for (member, value) in provider.members() {
        let key = key.child(member);
        let Some(row) = SCHEMA.setting(&key) else {
            continue;
        };
        let is_default = is_blank(value) || row.assumed.as_deref() == Some(value);
        if !is_default && !members.contains(&member) {
            let members = members.join(", ");
            let problem = format!("is refused, as this built-in provider takes only {members}");
            return Some(Refusal::new(key, value, problem));
        }
    }
    None
}

fn is_blank(value: &Node) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty())
}
