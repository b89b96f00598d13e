//! The parser's rules for `requires`: what a module asks of its host.

use super::grammar::{At, Checker, Name, Version};
use crate::model::Code;

pub const OIDC: &str = "identity.oidc";
pub const GENERATED: &str = "secret.generated";
pub const ENDPOINT: &str = "http.endpoint";
pub const CONSUME: &str = "interface.consume";

pub const OIDC_SLOTS: [&str; 5] = [
    "issuerUrl?",
    "accountsUrl?",
    "clientId?",
    "redirectUri?",
    "ownerSubject?",
];

pub fn check(checker: &mut Checker, module: &At) {
    let requirements = checker.list(module.get("requires"), 0..=16);
    let mut delivered = Vec::new();
    for entry in &requirements {
        if !checker.table(entry) {
            continue;
        }
        let Some(kind) = entry.get("kind") else {
            checker.fail(entry, Code::MissingMember, "lacks kind");
            continue;
        };
        let slots: &[&str] =
            match checker.choice(Some(kind.clone()), &[OIDC, GENERATED, ENDPOINT, CONSUME]) {
                Some(OIDC) => {
                    oidc(checker, entry);
                    &OIDC_SLOTS
                }
                Some(GENERATED) => {
                    generated(checker, entry);
                    &["value?"]
                }
                Some(ENDPOINT) => {
                    checker.object(entry, &["kind", "deliver"]);
                    &["url?", "subdomain?", "routePattern?"]
                }
                Some(_) => {
                    checker.needs(&kind, "interface.consume ", Version::V2_2);
                    consume(checker, entry);
                    continue;
                }
                None => continue,
            };
        delivered.extend(
            entry
                .get("deliver")
                .iter()
                .flat_map(|at| deliver(checker, at, slots)),
        );
    }
    let of_kind = |kind: &'static str| {
        requirements
            .iter()
            .filter(move |entry| entry.node.str_at("kind") == Some(kind))
    };
    for (kind, most) in [(OIDC, 1), (GENERATED, 8), (ENDPOINT, 1)] {
        for extra in of_kind(kind).skip(most) {
            checker.fail(
                extra,
                Code::TooManyOfKind,
                format!("is one {kind} too many: a module may have {most}"),
            );
        }
    }
    checker.distinct(
        of_kind(CONSUME).filter_map(|entry| entry.get("key")),
        "among this module's requirements",
    );
    checker.distinct(delivered, "as a delivery name in this module");
}

fn oidc(checker: &mut Checker, entry: &At) {
    checker.object(entry, &["kind", "callbackPath", "scopes?", "deliver"]);
    checker.name_set(entry.get("scopes"), Name::Token(128));
    let Some(callback) = entry.get("callbackPath") else {
        return;
    };
    let is_root_relative = |path: &str| {
        path.starts_with('/')
            && !path.starts_with("//")
            && !path.contains(['?', '#', '\\'])
            && !path.split('/').any(|part| matches!(part, "." | ".."))
    };
    if checker
        .text(&callback, 512)
        .is_some_and(|path| !is_root_relative(path))
    {
        checker.fail(
            &callback,
            Code::BadCallback,
            "must start with one /, and have no ?, #, \\, . or .. part",
        );
    }
}

fn generated(checker: &mut Checker, entry: &At) {
    checker.object(entry, &["kind", "bytes?", "encoding?", "deliver"]);
    checker.choice(entry.get("encoding"), &["hex", "base64url"]);
    if let Some(bytes) = entry
        .get("bytes")
        .filter(|bytes| !matches!(bytes.node.as_int(), Some(16..=64)))
    {
        checker.fail(
            &bytes,
            Code::OutOfRange,
            "must be a whole number from 16 to 64",
        );
    }
}

fn consume(checker: &mut Checker, entry: &At) {
    checker.object(
        entry,
        &["kind", "key", "interface", "permissions", "delivery"],
    );
    entry
        .get("interface")
        .iter()
        .for_each(|interface| checker.object(interface, &["type", "version"]));
    ["key", "interface.type", "interface.version"]
        .into_iter()
        .for_each(|member| checker.name(entry.at(member), Name::Token(128)));
    checker.name_set(entry.get("permissions"), Name::Permission);
    checker.delivery(entry.get("delivery"));
}

/// Gives the names that are delivered to.
fn deliver<'a>(checker: &mut Checker, deliver: &At<'a>, slots: &[&str]) -> Vec<At<'a>> {
    checker.object(deliver, &["variables?", "bindings?"]);
    let surfaces: Vec<_> = ["variables", "bindings"]
        .iter()
        .filter_map(|surface| deliver.get(surface))
        .collect();
    if deliver.node.is_table() && surfaces.len() != 1 {
        checker.fail(
            deliver,
            Code::BadDelivery,
            "must have either variables or bindings",
        );
    }
    let mut names = Vec::new();
    for surface in surfaces {
        checker.object(&surface, slots);
        if surface
            .node
            .as_table()
            .is_some_and(|table| table.is_empty())
        {
            checker.fail(&surface, Code::BadCount, "must map at least one slot");
        }
        names.extend(
            slots
                .iter()
                .filter_map(|slot| surface.get(slot.trim_end_matches('?'))),
        );
    }
    names
        .iter()
        .for_each(|name| checker.name(Some(name.clone()), Name::Variable));
    names
}
