//! What makes Takosumi call a module unsupported, whatever its manifest says.

use std::collections::HashSet;

use super::hcl::within;
use super::{File, Module};
use crate::model::Place;
use crate::targets::javascript;
use crate::targets::takosumi::policy::Policy;

/// One obstacle is enough for Takosumi, and a list longer than this helps nobody.
const MAX_LISTED: usize = 50;

pub struct Obstacle {
    /// A clause such as "it has an external data source".
    pub reason: String,
    pub place: Option<Place>,
}

impl Obstacle {
    fn at(place: Place, reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            place: Some(place),
        }
    }
}

impl Module {
    /// Why Takosumi does not support the module under `policy`. Each reason is given once.
    pub fn obstacles(&self, policy: Policy) -> Vec<Obstacle> {
        let mut found = Vec::new();
        if self.lacks_entry_point {
            found.push(Obstacle {
                reason: "no .tf file lies directly in its folder".to_owned(),
                place: None,
            });
        }
        self.check_outputs(&mut found);
        for file in &self.files {
            check_blocks(file, policy, &mut found);
            check_providers(file, policy, &mut found);
            for call in file.local_calls(&self.folder) {
                if call.folder.is_none() {
                    let name = call.block.name;
                    let reason = format!("the source of its module {name} leaves its folder");
                    found.push(Obstacle::at(file.place(&call.block), reason));
                }
            }
        }
        let mut seen = HashSet::new();
        found.retain(|obstacle| seen.insert(obstacle.reason.clone()));
        found.truncate(MAX_LISTED);
        found
    }

    /// Every output counts here, also one that no interface uses.
    fn check_outputs(&self, found: &mut Vec<Obstacle>) {
        for (name, output) in &self.outputs {
            let problem = if output.is_ephemeral == Some(true) {
                "is ephemeral"
            } else if output.is_ephemeral.is_none() || output.is_sensitive.is_none() {
                "has a sensitive or ephemeral flag that is not a bare true or false"
            } else {
                continue;
            };
            let reason = format!("its output {name} {problem}");
            found.push(Obstacle::at(output.place.clone(), reason));
        }
    }
}

fn check_blocks(file: &File, policy: Policy, found: &mut Vec<Obstacle>) {
    for block in file.hcl.labelled_blocks("provisioner") {
        if !policy.allows_provisioner(block.name) {
            let reason = format!("it has a {} provisioner", block.name);
            found.push(Obstacle::at(file.place(&block), reason));
        }
    }
    for block in file.hcl.labelled_blocks("data") {
        if block.name == "external" && !policy.allows_external_data() {
            let reason = "it has an external data source";
            found.push(Obstacle::at(file.place(&block), reason));
        }
    }
    for block in file.hcl.labelled_blocks("resource") {
        if !policy.allows_resource(block.name) {
            let reason = format!("the policy does not list the resource type {}", block.name);
            found.push(Obstacle::at(file.place(&block), reason));
        }
    }
}

/// Each `NAME = { ... }` in `terraform { required_providers { ... } }` is one provider.
fn check_providers(file: &File, policy: Policy, found: &mut Vec<Obstacle>) {
    let hcl = &file.hcl;
    let terraform = hcl.plain_blocks("terraform");
    let lists = within(hcl.plain_blocks("required_providers"), &terraform);
    if lists.is_empty() {
        return;
    }
    for provider in within(hcl.assigned_blocks(), &lists) {
        let name = provider.name;
        let implied = format!("hashicorp/{name}");
        let written = provider.string("source");
        let source = written.unwrap_or(&implied);
        let reason = if !is_provider_source(source) {
            format!(
                "the source of its provider {name} is not namespace/name or host/namespace/name"
            )
        } else if policy.allows_provider(source) {
            continue;
        } else if written.is_some() {
            format!("the policy does not list the provider {source}")
        } else {
            format!(
                "the policy does not list the provider {source}, which is what {name} means when \
                 no line starts with its source"
            )
        };
        found.push(Obstacle::at(file.place(&provider), reason));
    }
}

fn is_provider_source(source: &str) -> bool {
    let is_made_of = |part: &str, punctuation: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c);
        part.starts_with(|c: char| c.is_ascii_alphanumeric()) && part.chars().all(is_allowed)
    };
    let is_name = |part| is_made_of(part, "_-");
    let parts: Vec<_> = javascript::trim(source).split('/').collect();
    match parts[..] {
        [namespace, name] => is_name(namespace) && is_name(name),
        [host, namespace, name] => is_made_of(host, ".-") && is_name(namespace) && is_name(name),
        _ => false,
    }
}
