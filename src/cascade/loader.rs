//! The report under construction, with the steps that every target takes to fill it.

use std::path::Path;
use std::sync::Arc;

use super::merge;
use crate::environment::{Environment, ReadError};
use crate::formats::{self, Dialect, SyntaxError};
use crate::model::{
    Capability, Code, Diagnostic, Item, KeyPath, Layer, LayerId, LayerKind, Level, Node, Origin,
    Place, Report, Rule, Schema, SecretHints, Source, Status,
};

/// The id of the layer that holds the values being tried out.
pub const WHAT_IF: &str = "what-if";

/// What a target does about a file that it cannot read or parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnBroken {
    Skips,
    Stops,
}

/// A parsed file that is no layer.
pub struct Data {
    pub source: Arc<Source>,
    pub root: Node,
}

impl Data {
    pub fn place(&self, node: &Node) -> Place {
        Place::new(&self.source, node.origin.value)
    }

    pub fn key_place(&self, node: &Node) -> Place {
        Place::new(&self.source, node.origin.key.or(node.origin.value))
    }
}

pub struct Loader<'e> {
    pub env: &'e Environment,
    pub report: Report,
}

impl<'e> Loader<'e> {
    /// Starts a report whose one layer holds the schema's defaults.
    pub fn new(
        env: &'e Environment,
        target: &'static str,
        version: &str,
        schema: &'static Schema,
    ) -> Self {
        let about = format!("Built into {target}, for keys that no layer sets.");
        let defaults = Layer::new("defaults", about)
            .of_kind(LayerKind::Defaults)
            .holding(schema.defaults());
        let report = Report {
            target,
            version: version.to_owned(),
            version_reason: None,
            cwd: env.cwd.clone(),
            home: env.home_folder(),
            schema,
            layers: vec![defaults],
            writable: None,
            effective: Node::empty_table(Origin::default()),
            assumed: Node::default(),
            fields: Vec::new(),
            items: Vec::new(),
            diagnostics: Vec::new(),
            prompt: None,
            secrets: SecretHints::default(),
        };
        Self { env, report }
    }

    pub fn complain(&mut self, diagnostic: Diagnostic) {
        self.report.diagnostics.push(diagnostic);
    }

    /// The id that the next layer will get.
    pub fn next_layer(&self) -> LayerId {
        LayerId(self.report.layers.len() as u32)
    }

    /// Gives `layer` an id of its own, and applies `--without`.
    fn admit(&self, mut layer: Layer) -> Layer {
        let wanted = layer.id.clone();
        for number in 2.. {
            if self.report.layer_named(&layer.id).is_none() {
                break;
            }
            layer.id = format!("{wanted}:{number}");
        }
        if layer.is_loaded() && self.env.options.without.contains(&layer.id) {
            layer.status = Status::Off;
        }
        layer
    }

    /// Adds a layer above all so far.
    pub fn add(&mut self, layer: Layer) -> LayerId {
        let layer = self.admit(layer);
        self.push(layer)
    }

    fn push(&mut self, layer: Layer) -> LayerId {
        tracing::debug!(id = layer.id, file = ?layer.file, status = layer.status.word(), "layer");
        let id = self.next_layer();
        self.report.layers.push(layer);
        id
    }

    /// Adds a layer of values that were given by key, in order.
    pub fn add_assignments(
        &mut self,
        layer: Layer,
        assignments: &[(KeyPath, Node)],
    ) -> Option<LayerId> {
        let origin = Origin::of(self.next_layer());
        let mut tree = Node::empty_table(origin);
        for (key, value) in assignments {
            tree.put(key, value.with_origin(origin));
        }
        (!assignments.is_empty()).then(|| self.add(layer.holding(tree)))
    }

    pub fn add_what_if(&mut self) -> Option<LayerId> {
        let layer = Layer::new(
            WHAT_IF,
            "A value on trial goes above every layer. Nothing is written.",
        );
        self.add_assignments(layer, &self.env.options.trials)
    }

    /// Adds the layer of a file. If it is one that the target would use, its faults are diagnostics.
    pub fn add_file(
        &mut self,
        layer: Layer,
        path: &Path,
        dialect: Dialect,
        on_broken: OnBroken,
    ) -> LayerId {
        let error = match self.env.read(path) {
            Ok(source) => return self.add_source(layer.at(path), source, dialect, on_broken),
            Err(ReadError::Missing) => {
                return self.add(Layer {
                    status: Status::Missing,
                    ..layer.at(path)
                });
            }
            Err(error) => error,
        };
        let mut layer = self.admit(layer.at(path));
        if layer.is_loaded() {
            layer.status = Status::Broken(format!("It cannot be read: {error}."));
            let diagnostic = self.consequence(unreadable(path, &error), on_broken);
            self.complain(diagnostic);
        }
        self.push(layer)
    }

    pub fn add_source(
        &mut self,
        layer: Layer,
        source: Arc<Source>,
        dialect: Dialect,
        on_broken: OnBroken,
    ) -> LayerId {
        let mut layer = Layer {
            source: Some(Arc::clone(&source)),
            ..self.admit(layer)
        };
        let parsed = formats::parse(&source, dialect, self.next_layer()).and_then(|document| {
            if document.root.is_table() {
                return Ok(document);
            }
            let message = format!(
                "the top level is {}, where a table is needed",
                document.root.type_name()
            );
            Err(vec![SyntaxError {
                code: Code::NotATable,
                message,
                span: document.root.origin.value.unwrap_or_default(),
            }])
        });
        match parsed {
            Ok(document) => {
                let worth_a_word =
                    layer.is_loaded() && !layer.private && layer.kind != LayerKind::Foreign;
                for slip in document.slips.into_iter().filter(|_| worth_a_word) {
                    self.complain(
                        Diagnostic::warning(slip.code, slip.message)
                            .at(layer.place(Some(slip.span))),
                    );
                }
                layer.tree = Some(document.root);
            }
            Err(errors) if layer.is_loaded() => {
                for error in errors.iter().rev() {
                    layer.status = Status::Broken(sentence(&error.message));
                    layer.fault = Some(error.span);
                    let diagnostic = Diagnostic::error(error.code, &error.message)
                        .at(layer.place(Some(error.span)));
                    self.complain(self.consequence(diagnostic, on_broken));
                }
            }
            Err(_) => {}
        }
        self.push(layer)
    }

    fn consequence(&self, diagnostic: Diagnostic, on_broken: OnBroken) -> Diagnostic {
        match on_broken {
            OnBroken::Stops => diagnostic.stopping(),
            OnBroken::Skips => diagnostic.help(format!(
                "{} skips this whole file and carries on.",
                self.report.target
            )),
        }
    }

    /// Lists a file that looks as if the target would read it, if it exists.
    pub fn add_near_miss(&mut self, path: &Path, kind: LayerKind, reason: impl Into<String>) {
        if !self.env.exists(path) || self.report.layer_of_file(path).is_some() {
            return;
        }
        let id = format!("unread:{}", crate::environment::paths::name_of(path));
        let layer = Layer::new(
            id,
            format!("Not a place that {} reads.", self.report.target),
        )
        .of_kind(kind)
        .ignored(reason);
        match Dialect::by_extension(path).filter(|_| kind != LayerKind::Support) {
            Some(dialect) => self.add_file(layer, path, dialect, OnBroken::Skips),
            None => self.add(layer.at(path)),
        };
    }

    /// Changes the values of a layer, as a migration does.
    pub fn rewrite(&mut self, id: LayerId, change: impl FnOnce(&mut Self, &mut Node)) {
        if let Some(mut tree) = self.report.layer_mut(id).tree.take() {
            change(self, &mut tree);
            self.report.layer_mut(id).tree = Some(tree);
        }
    }

    /// Merges those of `layers` that the target applies, weakest first.
    pub fn merged(
        &self,
        layers: impl IntoIterator<Item = LayerId>,
        rule_for: &impl Fn(&KeyPath, &Node, &Node) -> Rule,
    ) -> Node {
        let mut merged = Node::empty_table(Origin::default());
        let layers = layers
            .into_iter()
            .map(|id| self.report.layer(id))
            .filter(|layer| layer.is_loaded());
        for tree in layers.filter_map(Layer::settings) {
            merge(&mut merged, tree.kept(), rule_for);
        }
        merged
    }

    /// Reads a file that may be absent. Any other failure is a diagnostic.
    pub fn read(&mut self, path: &Path) -> Option<Arc<Source>> {
        match self.env.read(path) {
            Ok(source) => return Some(source),
            Err(ReadError::Missing | ReadError::Folder) => {}
            Err(error) => self.complain(unreadable(path, &error)),
        }
        None
    }

    /// Reads and parses a file that may be absent. Any other failure is a diagnostic.
    pub fn data(&mut self, path: &Path, dialect: Dialect, on_broken: OnBroken) -> Option<Data> {
        let source = self.read(path)?;
        match formats::parse(&source, dialect, LayerId::DEFAULTS) {
            Ok(document) => {
                return Some(Data {
                    source,
                    root: document.root,
                });
            }
            Err(errors) => {
                for error in errors {
                    let diagnostic = Diagnostic::error(error.code, error.message)
                        .at(Place::new(&source, error.span));
                    self.complain(self.consequence(diagnostic, on_broken));
                }
            }
        }
        None
    }

    /// An item for an entry of the effective settings, at the place where it was written.
    pub fn item_from_settings(
        &self,
        capability: Capability,
        name: &str,
        entry: &Node,
        provider: &'static str,
        level: Level,
    ) -> Item {
        let file = self.report.layer(entry.origin.layer).file.clone();
        Item {
            line: self.report.line(entry.origin),
            definition: Some(entry.clone()),
            ..Item::new(capability, name, provider, level, file)
        }
    }
}

fn unreadable(path: &Path, error: &ReadError) -> Diagnostic {
    let code = if matches!(error, ReadError::TooLarge) {
        Code::Limit
    } else {
        Code::Unreadable
    };
    Diagnostic::error(code, format!("the file cannot be read: {error}")).at(Place::file(path))
}

fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .chain(['.'])
        .collect()
}
