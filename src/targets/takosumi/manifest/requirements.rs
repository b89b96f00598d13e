//! The rules for `requires`: what a module asks of its host.
//!
//! Most requirements have a `deliver`, which maps *slots* to the names that receive them:
//! `{"variables": {"url": "site_url"}}` puts an endpoint's `url` into the variable `site_url`.

use super::checker::Checker;
use super::names::NameForm;
use crate::model::Code;
use crate::targets::takosumi::located::{Located, member_of_each, word_at};
use crate::targets::takosumi::words::{Destination, RequirementKind, Version};

const MAX_CALLBACK_LENGTH: usize = 512;

/// How many requirements of a kind one module may have, where there is a limit.
const MAX_OF_KIND: [(RequirementKind, usize); 3] = [
    (RequirementKind::Oidc, 1),
    (RequirementKind::GeneratedSecret, 8),
    (RequirementKind::Endpoint, 1),
];

const OIDC_SLOTS: [&str; 5] = [
    "issuerUrl",
    "accountsUrl",
    "clientId",
    "redirectUri",
    "ownerSubject",
];

pub fn check(checker: &mut Checker, module: &Located) {
    let requirements = checker.list(module.get("requires"), 0..=16);
    let mut receivers = Vec::new();
    for requirement in &requirements {
        receivers.extend(check_requirement(checker, requirement));
    }
    for (kind, most) in MAX_OF_KIND {
        for extra in of_kind(&requirements, kind).iter().skip(most) {
            let problem = format!("is one {kind} too many: a module may have {most}");
            checker.faults.fail(extra, Code::TooManyOfKind, problem);
        }
    }
    let consumed = of_kind(&requirements, RequirementKind::Consume);
    let keys = member_of_each(&consumed, "key");
    checker.distinct(&keys, "among this module's requirements");
    checker.distinct(&receivers, "as a delivery name in this module");
}

fn of_kind<'a>(requirements: &[Located<'a>], kind: RequirementKind) -> Vec<Located<'a>> {
    let mut found = requirements.to_vec();
    found.retain(|requirement| word_at(requirement.node, "kind") == Some(kind));
    found
}

/// Returns the names that the requirement is delivered to.
fn check_requirement<'a>(checker: &mut Checker, requirement: &Located<'a>) -> Vec<Located<'a>> {
    if !checker.open_object(requirement) {
        return Vec::new();
    }
    if requirement.node.get("kind").is_none() {
        checker
            .faults
            .fail(requirement, Code::MissingMember, "lacks kind");
    }
    match checker.word(requirement.get("kind")) {
        Some(RequirementKind::Oidc) => {
            check_oidc(checker, requirement);
            check_delivery(checker, requirement, &OIDC_SLOTS)
        }
        Some(RequirementKind::GeneratedSecret) => {
            check_generated_secret(checker, requirement);
            check_delivery(checker, requirement, &["value"])
        }
        Some(RequirementKind::Endpoint) => {
            checker.object(requirement, &["kind", "deliver"], &[]);
            check_delivery(checker, requirement, &["url", "subdomain", "routePattern"])
        }
        Some(RequirementKind::Consume) => {
            check_consume(checker, requirement);
            Vec::new()
        }
        None => Vec::new(),
    }
}

fn check_oidc(checker: &mut Checker, oidc: &Located) {
    checker.object(oidc, &["kind", "callbackPath", "deliver"], &["scopes"]);
    checker.name_set(oidc.get("scopes"), NameForm::TOKEN);
    if let Some(callback) = oidc.get("callbackPath")
        && let Some(path) = checker.text(&callback, MAX_CALLBACK_LENGTH)
        && !is_callback_path(path)
    {
        let problem = "must start with one /, and have no ?, #, \\, . or .. part";
        checker.faults.fail(&callback, Code::BadCallback, problem);
    }
}

fn is_callback_path(path: &str) -> bool {
    let starts_at_root = path.starts_with('/') && !path.starts_with("//");
    let has_dot_part = path.split('/').any(|part| matches!(part, "." | ".."));
    starts_at_root && !has_dot_part && !path.contains(['?', '#', '\\'])
}

fn check_generated_secret(checker: &mut Checker, secret: &Located) {
    checker.object(secret, &["kind", "deliver"], &["bytes", "encoding"]);
    checker.one_of(secret.get("encoding"), &["hex", "base64url"]);
    if let Some(bytes) = secret.get("bytes")
        && !matches!(bytes.node.as_int(), Some(16..=64))
    {
        let problem = "must be a whole number from 16 to 64";
        checker.faults.fail(&bytes, Code::OutOfRange, problem);
    }
}

fn check_consume(checker: &mut Checker, consume: &Located) {
    if let Some(mut kind) = consume.get("kind") {
        kind.label = format!("kind {}", RequirementKind::Consume).into();
        checker.needs_version(&kind, Version::V2_2);
    }
    let members = ["kind", "key", "interface", "permissions", "delivery"];
    checker.object(consume, &members, &[]);
    checker.object_of(consume.get("interface"), &["type", "version"]);
    for member in ["key", "interface.type", "interface.version"] {
        checker.name(consume.at(member), NameForm::TOKEN);
    }
    checker.access_request(consume);
}

/// Checks `deliver`, and returns the names that it maps `slots` to.
fn check_delivery<'a>(
    checker: &mut Checker,
    requirement: &Located<'a>,
    slots: &[&str],
) -> Vec<Located<'a>> {
    let Some(deliver) = requirement.get("deliver") else {
        return Vec::new();
    };
    let destinations = [Destination::Variables, Destination::Bindings].map(Destination::member);
    checker.object(&deliver, &[], &destinations);
    let mappings: Vec<_> = destinations
        .iter()
        .filter_map(|destination| deliver.get(destination))
        .collect();
    if deliver.node.is_table() && mappings.len() != 1 {
        let problem = "must have either variables or bindings";
        checker.faults.fail(&deliver, Code::BadDelivery, problem);
    }

    let mut receivers = Vec::new();
    for mapping in &mappings {
        checker.object(mapping, &[], slots);
        if mapping.node.is_table() && mapping.members().is_empty() {
            let problem = "must map at least one slot";
            checker.faults.fail(mapping, Code::BadCount, problem);
        }
        for receiver in slots.iter().filter_map(|slot| mapping.get(slot)) {
            checker.name(Some(receiver.clone()), NameForm::Variable);
            receivers.push(receiver);
        }
    }
    receivers
}
