//! The InstallConfig that a manifest compiles to, built layer by layer so that each field has a winner.
//!
//! Takosumi merges some lists by a name in each entry. They are shown as tables under that name:
//!
//! ```text
//! the server:  "variablePresentation": [{"name": "title", "required": true}]
//! whyconf:     installConfig.variablePresentation.title.required = true
//! ```
//!
//! `hostRuntimeMaterialization.requirements` is shown in the same way, under each entry's position.

mod base;
mod inputs;
mod interfaces;
mod requirements;

pub use base::prepare_base;
pub use interfaces::normalize_blueprint;

use super::compile::Selected;
use super::{Layers, SCHEMA};
use crate::cascade::Loader;
use crate::model::{KeyPath, LayerId, Node, Origin, Rule, Table, Value};

pub const ROOT: &str = "installConfig";

/// What compiling one module adds to three of the layers. Each is the content of `installConfig`.
#[derive(Default)]
struct Compiled {
    /// What the compiler fills in by itself.
    defaults: Node,
    /// What comes from the module's variables.
    module: Node,
    /// What the manifest asks for.
    manifest: Node,
}

/// Compiles the selected module's entry, and adds the result to the layers that it comes from.
pub fn add_compiled(loader: &mut Loader, layers: &Layers, selected: &Selected) {
    let report = loader.report();
    let document = report.layer(layers.manifest).applied();
    let modules = document.and_then(|document| document.at("install.modules"));
    let Some(entry) = modules.and_then(|modules| modules.get(&selected.path.bare())) else {
        return;
    };

    let mut compiled = Compiled::default();
    compiled
        .manifest
        .put_at("modulePath", selected.path.clone());
    for input in entry.items_at("inputs") {
        compiled.add_input(input);
        if let Ok(module) = &selected.module {
            compiled.add_variable_facts(input, module, report, layers.module);
        }
    }
    compiled.add_requirements(entry.items_at("requires"));
    for interface in entry.items_at("interfaces") {
        compiled.add_interface(interface);
    }
    if let Some(features) = entry.get("features")
        && !features.items().is_empty()
    {
        let key = "installExperience.features";
        compiled.manifest.put_at(key, features.clone());
    }
    if let Some(build) = entry.get("sourceBuild") {
        compiled.manifest.put_at("sourceBuild", build.clone());
    }

    add_to_layer(loader, LayerId::DEFAULTS, compiled.defaults);
    add_to_layer(loader, layers.module, compiled.module);
    add_to_layer(loader, layers.manifest, compiled.manifest);
}

fn add_to_layer(loader: &mut Loader, layer: LayerId, mut members: Node) {
    loader.rewrite(layer, |_, tree| {
        for (name, member) in members.members_mut() {
            tree.put(&key([ROOT, name]), std::mem::take(member));
        }
    });
}

/// Merges all layers into the effective settings.
pub fn merge(loader: &mut Loader, layers: &Layers) {
    // The three lower layers complete one another's entries. The base replaces an entry whole.
    let rule = |key: &KeyPath, _: &Node, upper: &Node| {
        if upper.origin.layer > layers.manifest {
            SCHEMA.rule(key)
        } else {
            Rule::ByKey
        }
    };
    let merged = loader.merged(loader.report().layer_ids(), &rule);
    loader.set_settings(merged);
}

/// Marks the InstallConfig as one that Takosumi has accepted.
pub fn mark_accepted(loader: &mut Loader) {
    let status = Node::new("accepted", Origin::default())
        .noted("Takosumi writes this into every InstallConfig that it compiles from a manifest.");
    let key = key([ROOT, "installExperience", "repositoryInstallUx", "status"]);
    loader.settings_mut().put(&key, status);
}

impl Compiled {
    /// Adds a projection: something that the host derives, and hands to the module's variables.
    fn add_projection(&mut self, kind: &str, cause: &Node, members: Vec<(&str, Node)>) {
        let mut all = vec![("kind", derived(kind, cause))];
        all.extend(members);
        let key = key(["installExperience", "projections", kind]);
        self.manifest.put(&key, object(cause, all));
    }
}

/// A key whose names may hold dots.
fn key<const N: usize>(names: [&str; N]) -> KeyPath {
    names.into_iter().collect()
}

/// A value that the compiler makes because of `cause`, and that is traced to it.
fn derived(value: impl Into<Value>, cause: &Node) -> Node {
    Node::new(value, cause.origin)
}

fn object(cause: &Node, members: Vec<(&str, Node)>) -> Node {
    let mut table = Table::default();
    for (name, member) in members {
        table.insert(name.to_owned(), member);
    }
    derived(table, cause)
}

/// Sorts the list `name` of `holder`, if it has one. Takosumi stores scopes and permissions so.
fn sort_member(holder: &mut Node, name: &str) {
    if let Some(list) = holder.at_mut(name) {
        list.items_mut().sort_by_key(Node::bare);
    }
}
