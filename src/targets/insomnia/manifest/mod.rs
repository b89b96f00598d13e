//! The cascade: defaults, the user manifest, the nearest project manifest, and the overlay.

mod layer;
mod required;
mod sources;

use std::path::PathBuf;

pub use layer::find_violations;

use super::SCHEMA;
use crate::cascade::Loader;
use crate::model::{KeyPath, LayerId, Node, Origin, Status};

/// These are absent, defaults and all, until a layer mentions them.
const OPTIONAL_SECTIONS: [&str; 4] = ["permissions", "compaction", "memory", "skills"];

/// What later steps need to know about the layers.
#[derive(Default)]
pub struct Cascade {
    /// The folder of the user manifest, if one was loaded.
    pub user_folder: Option<PathBuf>,
    /// The folder of the project manifest, if one was loaded.
    pub project_folder: Option<PathBuf>,
    /// A layer could not be read, so a key that seems to be missing may well be in it.
    pub is_incomplete: bool,
}

/// Adds the manifests' layers, and sets the effective settings to their merge.
pub fn resolve(loader: &mut Loader) -> Cascade {
    let env = loader.env;
    let first_layer = loader.next_layer();
    let mut cascade = match &env.options.manifest {
        Some(file) => sources::add_single_file(loader, &env.cwd.join(file)),
        None => sources::add_cascade(loader),
    };
    if let Some(what_if) = loader.add_what_if() {
        layer::check(loader, what_if);
        layer::join_paths(loader, what_if, &env.cwd);
    }

    let report = loader.report();
    let manifests: Vec<_> = report.layer_ids().filter(|&id| id >= first_layer).collect();
    let is_broken = |&id: &LayerId| matches!(report.layer(id).status, Status::Broken(_));
    cascade.is_incomplete |= manifests.iter().any(is_broken);

    merge(loader, &manifests);
    if !cascade.is_incomplete {
        required::check(loader);
    }
    cascade
}

fn merge(loader: &mut Loader, manifests: &[LayerId]) {
    loader.rewrite(LayerId::DEFAULTS, |loader, defaults| {
        for section in OPTIONAL_SECTIONS {
            let is_mentioned_in = |&id: &LayerId| {
                let tree = loader.report().layer(id).applied();
                let table = tree.and_then(|tree| tree.get(section));
                table.is_some_and(|table| !table.dropped)
            };
            if !manifests.iter().any(is_mentioned_in) {
                defaults.take_at(section);
            }
        }
    });
    let layers = [&[LayerId::DEFAULTS], manifests].concat();
    let rule = |key: &KeyPath, _: &Node, _: &Node| SCHEMA.rule(key);
    let mut merged = loader.merged(layers, &rule);
    spell_out_defaults(&mut merged);
    loader.set_settings(merged);
}

/// Adds the defaults that lie inside a rule or a capability, where no merge can put them.
pub fn spell_out_defaults(tree: &mut Node) {
    tree.walk_mut(&mut |key, node| {
        if key.last() == "capability" {
            default_member(node, "vision", false);
        } else if key.matches("scope.*.*") {
            default_member(node, "recursive", true);
        }
    });
}

fn default_member(table: &mut Node, name: &str, default: bool) {
    if table.is_table() && table.get(name).is_none() {
        table.put_at(name, Node::new(default, Origin::default()));
    }
}
