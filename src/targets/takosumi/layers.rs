//! The files that Takosumi's verdict depends on, as layers.

use std::path::Path;
use std::sync::Arc;

use super::compile::Selected;
use super::install_config::{self, prepare_base};
use crate::cascade::{Loader, OnBroken};
use crate::formats::sha256;
use crate::model::{
    Code, Diagnostic, Dialect, Layer, LayerId, Node, Origin, Place, Role, Source, Status,
};

const MAX_MANIFEST_BYTES: usize = 131_072;
const STRICT_JSON: Dialect = Dialect {
    allows_invalid_utf8: false,
    ..Dialect::JSON
};

/// Weakest first, above the defaults.
pub struct Layers {
    /// The variables of the selected module.
    pub module: LayerId,
    pub manifest: LayerId,
    pub base: Option<LayerId>,
    /// The digest of the manifest's bytes, as Takosumi records it.
    pub digest: Option<String>,
}

impl Layers {
    pub fn add(loader: &mut Loader, manifest_path: &Path) -> Self {
        // The manifest says which module to read, but ranks above it. So this layer starts out
        // empty, and `fill_module` completes it.
        let about = "The module's variables give the types that the manifest leaves out.";
        let mut module = Layer::new("module", Role::Project, about);
        module.status = Status::Missing;
        let module = loader.add(module);

        let manifest = loader.next_layer();
        let digest = add_manifest(loader, manifest_path);
        let base = add_base(loader);
        add_policy(loader);
        Self {
            module,
            manifest,
            base,
            digest,
        }
    }

    pub fn fill_module(&self, loader: &mut Loader, selected: &Selected) {
        let Ok(module) = &selected.module else {
            return;
        };
        let left_out = &loader.env.options.without;
        let layer = loader.layer_mut(self.module);
        layer.file = Some(module.folder.clone());
        layer.tree = Some(Node::empty_table(Origin::of(self.module)));
        layer.status = if left_out.contains(&layer.id) {
            Status::Off
        } else {
            Status::Loaded
        };
    }
}

/// Adds the manifest's layer, whatever state it is in. Returns the digest if there is a file.
fn add_manifest(loader: &mut Loader, path: &Path) -> Option<String> {
    let about =
        "The repository's proposal beats compiled defaults, but never the base or the policy.";
    let mut layer = Layer::new("manifest", Role::Project, about).at(path);
    if loader.env.is_link(path) {
        let message = "the manifest is a symbolic link, and only a regular file counts";
        loader.emit(Diagnostic::fatal(Code::NotAFile, message).at(Place::file(path)));
        layer.status = Status::Broken("It is a symbolic link.".into());
        loader.add(layer);
        return None;
    }
    let Ok(bytes) = loader.env.read_bytes(path) else {
        // The shared step words the reason why it cannot be read.
        loader.add_file(layer, path, STRICT_JSON, OnBroken::Stops);
        return None;
    };
    if bytes.len() > MAX_MANIFEST_BYTES {
        let size = bytes.len();
        let message =
            format!("the manifest has {size} bytes, and the limit is {MAX_MANIFEST_BYTES}");
        loader.emit(Diagnostic::fatal(Code::TooLarge, message).at(Place::file(path)));
    }
    let digest = format!("sha256:{}", sha256(&bytes));
    let source = Arc::new(Source::new(Some(path.to_owned()), bytes));
    loader.add_source(layer, source, STRICT_JSON, OnBroken::Stops);
    Some(digest)
}

fn add_base(loader: &mut Loader) -> Option<LayerId> {
    let path = loader.env.options.base.as_ref()?;
    let about = "The base InstallConfig is the ceiling: where it has an entry, the proposal's is \
                 dropped without a word.";
    let id = add_given_file(loader, Layer::new("base", Role::CommandLine, about), path);
    loader.rewrite(id, |_, tree| {
        prepare_base(tree);
        move_under(tree, install_config::ROOT);
    });
    Some(id)
}

fn add_policy(loader: &mut Loader) {
    let Some(path) = &loader.env.options.policy else {
        return;
    };
    let about = "--policy replaces the base's policy, or the stock one, whole.";
    let id = add_given_file(loader, Layer::new("policy", Role::CommandLine, about), path);
    loader.rewrite(id, |_, tree| move_under(tree, "installConfig.policy"));
}

/// Adds the file of the option that `layer` is named after.
fn add_given_file(loader: &mut Loader, layer: Layer, given: &Path) -> LayerId {
    let path = loader.env.cwd.join(given);
    if !loader.env.exists(&path) {
        let message = format!("--{} names a file that does not exist", layer.id);
        loader.emit(Diagnostic::fatal(Code::MissingFile, message).at(Place::file(&path)));
    }
    loader.add_file(layer, &path, Dialect::JSON, OnBroken::Stops)
}

fn move_under(tree: &mut Node, key: &str) {
    let written = std::mem::take(tree);
    tree.put_at(key, written);
}
