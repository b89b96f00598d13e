//! Everything that is known about one target's configuration in one folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    Address, Capability, Diagnostic, Discards, Field, Home, Item, KeyPath, Layer, LayerId, Node,
    Origin, Outside, Place, Prompt, Role, Schema, Severity, Source, Span,
};

/// What a target knows about secrets beyond their names and looks.
#[derive(Clone, Debug, Default)]
pub struct SecretHints {
    /// Names whose values are secret.
    pub names: Vec<String>,
    /// Texts to mask wherever they appear.
    pub values: Vec<String>,
    /// Stretches of files to mask.
    pub places: Vec<Place>,
    /// For each file, the texts from it that are repeated elsewhere. They are masked only if that
    /// file turns out to be outside the project.
    pub quotations: HashMap<PathBuf, Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub target: &'static str,
    /// The edition or version that is modelled.
    pub version: String,
    /// Why that one, if there was a choice.
    pub version_reason: Option<String>,
    pub cwd: PathBuf,
    pub home: Home,
    pub schema: &'static Schema,
    /// Weakest first.
    pub layers: Vec<Layer>,
    /// The parsed files that are no layers. See [`Origin::file`].
    pub files: Vec<Arc<Source>>,
    /// The values that the target ends up using. It is shared, so that a target can keep reading
    /// it while it adds to the rest of the report.
    pub effective: Arc<Node>,
    /// What the target assumes for unset keys, where that depends on other values. The rest is in
    /// the schema.
    pub assumed: Node,
    /// What the merge threw away. The fields are derived from it.
    pub discards: Discards,
    /// In the order of the tree, so the fields under one key are neighbours.
    pub fields: Vec<Field>,
    pub items: Vec<Item>,
    pub diagnostics: Vec<Diagnostic>,
    pub prompt: Option<Prompt>,
    /// The files whose content is withheld, unless secrets are revealed.
    pub outside: Vec<Outside>,
    pub secrets: SecretHints,
}

impl Report {
    /// Whether the target would start with, or accept, this configuration.
    pub fn ok(&self) -> bool {
        !self.diagnostics.iter().any(|diagnostic| diagnostic.fatal)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }

    pub fn layer(&self, id: LayerId) -> &Layer {
        &self.layers[id.index()]
    }

    /// Weakest first.
    pub fn layer_ids(&self) -> impl DoubleEndedIterator<Item = LayerId> + use<> {
        (0..self.layers.len() as u32).map(LayerId)
    }

    pub fn layer_named(&self, id: &str) -> Option<LayerId> {
        self.layer_ids().find(|&layer| self.layer(layer).id == id)
    }

    /// The layer whose file is spelled exactly so.
    pub fn layer_of_file(&self, file: &Path) -> Option<LayerId> {
        self.layer_ids()
            .find(|&layer| self.layer(layer).file.as_deref() == Some(file))
    }

    /// Whether the project reaches outside its repository for `file`.
    pub fn is_outside(&self, file: &Path) -> bool {
        self.outside.iter().any(|outside| outside.path == file)
    }

    /// The layer that edits go to unless another is named. A read-only target has none.
    pub fn global_layer(&self) -> Option<LayerId> {
        self.layer_ids()
            .find(|&layer| self.layer(layer).role == Role::Global)
    }

    fn source_of(&self, origin: Origin) -> Option<&Arc<Source>> {
        match origin.file {
            Some(file) => self.files.get(file.0 as usize),
            None => self.layer(origin.layer).source.as_ref(),
        }
    }

    /// The file that a value was written in, if it was in one.
    pub fn file_of(&self, origin: Origin) -> Option<&Path> {
        match origin.file {
            Some(_) => self.source_of(origin)?.path.as_deref(),
            None => self.layer(origin.layer).file.as_deref(),
        }
    }

    fn place_in(&self, origin: Origin, span: Option<Span>) -> Option<Place> {
        match origin.file {
            Some(_) => Some(Place::new(self.source_of(origin)?, span)),
            None => self.layer(origin.layer).place(span),
        }
    }

    /// Where the value was written.
    pub fn place(&self, origin: Origin) -> Option<Place> {
        self.place_in(origin, origin.value.or(origin.key))
    }

    /// Where the value's key was written.
    pub fn key_place(&self, origin: Origin) -> Option<Place> {
        self.place_in(origin, origin.key.or(origin.value))
    }

    /// The line that a user would look for: that of the key.
    pub fn line(&self, origin: Origin) -> Option<usize> {
        let span = origin.key.or(origin.value)?;
        Some(self.source_of(origin)?.line_of(span.start()))
    }

    /// The address of a layer's value, by which it can be edited. `None` if no text holds it.
    pub fn address(&self, origin: Origin, shown_as: &KeyPath) -> Option<Address> {
        let layer = self.layer(origin.layer);
        if origin.file.is_some() || origin.value.or(origin.key).is_none() {
            return None;
        }
        Some(Address {
            layer: layer.id.clone(),
            source: layer.source.clone()?,
            origin,
            shown_as: shown_as.clone(),
        })
    }

    /// For each file that is an item of its own, the index of that item. Of several, an active one
    /// counts. Servers and hooks are left out, because many share a file.
    pub fn items_by_file(&self) -> HashMap<&Path, usize> {
        let layers = self.layers.iter();
        let layer_files: HashSet<&OsStr> = layers
            .filter_map(|layer| Some(layer.file.as_ref()?.as_os_str()))
            .collect();
        let mut indices = HashMap::with_capacity(self.items.len());
        for (index, item) in self.items.iter().enumerate() {
            if let Some(file) = &item.file
                && !matches!(item.capability, Capability::Mcps | Capability::Hooks)
                && !layer_files.contains(file.as_os_str())
            {
                let known = indices.entry(file.as_path()).or_insert(index);
                if !self.items[*known].is_active() {
                    *known = index;
                }
            }
        }
        indices
    }

    pub fn field(&self, key: &KeyPath) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == *key)
    }

    /// The field at `prefix`, and all below it.
    pub fn fields_under<'a>(&'a self, prefix: &KeyPath) -> impl Iterator<Item = &'a Field> + Clone {
        self.fields
            .iter()
            .filter(|field| field.key.starts_with(prefix))
    }

    /// The field at `key`, or the one whose value holds it.
    pub fn field_holding(&self, key: &KeyPath) -> Option<&Field> {
        self.fields
            .iter()
            .filter(|field| key.starts_with(&field.key))
            .max_by_key(|field| field.key.len())
    }

    /// The value that the target uses at `key`, assumed defaults included.
    pub fn value(&self, key: &KeyPath) -> Option<&Node> {
        self.effective
            .find(key)
            .or_else(|| self.field(key)?.value.as_ref())
    }

    /// A path as a user would say it: from the current folder, else from `~`.
    pub fn short(&self, path: &Path) -> String {
        self.home.shorten_from(&self.cwd, path)
    }

    pub fn short_from_home(&self, path: &Path) -> String {
        self.home.shorten(path)
    }
}
