//! Adding layers to a report, weakest first, and merging them.

use std::path::Path;
use std::sync::Arc;

use super::loader::unreadable;
use super::{Loader, OnBroken, RuleFor, merge};
use crate::environment::{ReadError, paths};
use crate::formats::{self, Document, SyntaxError};
use crate::model::{
    Code, Diagnostic, Dialect, Discards, KeyPath, Layer, LayerId, LayerKind, Node, Origin, Role,
    Source, Status,
};

/// The id of the layer that holds the values being tried out.
pub const WHAT_IF: &str = "what-if";

impl Loader<'_> {
    /// The id that the next layer will get.
    pub fn next_layer(&self) -> LayerId {
        LayerId(self.report.layers.len() as u32)
    }

    pub fn layer_mut(&mut self, id: LayerId) -> &mut Layer {
        &mut self.report.layers[id.index()]
    }

    /// The layer whose file `path` is, under whatever name.
    pub fn layer_of_file(&self, path: &Path) -> Option<LayerId> {
        let report = &self.report;
        if let Some(id) = report.layer_of_file(path) {
            return Some(id);
        }
        // Resolving a missing path is slow, so that is done only where the last names agree.
        let identity = self.env.stat(path).ok().and_then(|stat| stat.identity);
        report.layer_ids().find(|&id| {
            let layer = report.layer(id);
            let Some(file) = layer.file.as_deref() else {
                return false;
            };
            let could_be_it = match identity {
                Some(_) => layer.status != Status::Missing,
                None => file.file_name() == path.file_name(),
            };
            could_be_it && self.env.same_file(file, path)
        })
    }

    /// Adds a layer above all so far.
    pub fn add(&mut self, layer: Layer) -> LayerId {
        let layer = self.named_and_switched(layer);
        self.push(layer)
    }

    /// Adds a layer of values that were given by key, in order. With none, there is no layer.
    pub fn add_assignments(
        &mut self,
        layer: Layer,
        assignments: &[(KeyPath, Node)],
    ) -> Option<LayerId> {
        if assignments.is_empty() {
            return None;
        }
        let origin = Origin::of(self.next_layer());
        let mut tree = Node::empty_table(origin);
        for (key, value) in assignments {
            tree.put(key, value.with_origin(origin));
        }
        Some(self.add(layer.holding(tree)))
    }

    /// Adds the values that the user is trying out, if there are any.
    pub fn add_what_if(&mut self) -> Option<LayerId> {
        let about = "A value on trial goes above every layer. Nothing is written.";
        let layer = Layer::new(WHAT_IF, Role::WhatIf, about);
        self.add_assignments(layer, &self.env.options.trials)
    }

    /// Adds the layer of a file, which may be missing or broken. If it is one that the target would
    /// use, its faults become diagnostics.
    pub fn add_file(
        &mut self,
        layer: Layer,
        path: &Path,
        dialect: Dialect,
        on_broken: OnBroken,
    ) -> LayerId {
        self.add_file_with(layer, path, dialect, on_broken, formats::parse)
    }

    /// As [`Self::add_file`], for a large file of which only the values at `keys` are needed.
    pub fn add_file_parts(
        &mut self,
        layer: Layer,
        path: &Path,
        dialect: Dialect,
        on_broken: OnBroken,
        keys: &[KeyPath],
    ) -> LayerId {
        self.add_file_with(layer, path, dialect, on_broken, |source, dialect, id| {
            formats::parse_parts(source, dialect, id, keys)
        })
    }

    fn add_file_with(
        &mut self,
        layer: Layer,
        path: &Path,
        dialect: Dialect,
        on_broken: OnBroken,
        parse: impl FnOnce(&Source, Dialect, LayerId) -> Result<Document, Vec<SyntaxError>>,
    ) -> LayerId {
        let mut layer = layer.at(path);
        layer.dialect = Some(dialect);
        match self.env.read(path) {
            Ok(_) if layer.role == Role::Private && self.env.leaves_out_private(path) => {
                layer.status = Status::Missing;
                self.add(layer)
            }
            Ok(source) => {
                let parsed = parse(&source, dialect, self.next_layer());
                self.add_parsed(layer, source, parsed, on_broken)
            }
            Err(ReadError::Missing) => {
                layer.status = Status::Missing;
                self.add(layer)
            }
            Err(error) => {
                let mut layer = self.named_and_switched(layer);
                if layer.is_loaded() {
                    layer.status = Status::Broken(format!("It cannot be read: {error}."));
                    self.emit_broken(unreadable(path, &error), on_broken);
                }
                self.push(layer)
            }
        }
    }

    /// As [`Self::add_file`], for a text that is at hand.
    pub fn add_source(
        &mut self,
        layer: Layer,
        source: Arc<Source>,
        dialect: Dialect,
        on_broken: OnBroken,
    ) -> LayerId {
        let parsed = formats::parse(&source, dialect, self.next_layer());
        self.add_parsed(layer, source, parsed, on_broken)
    }

    /// As [`Self::add_source`], for a target that parses the text in a way of its own. The values
    /// must have [`Self::next_layer`] for their origin.
    pub fn add_parsed(
        &mut self,
        layer: Layer,
        source: Arc<Source>,
        parsed: Result<Document, Vec<SyntaxError>>,
        on_broken: OnBroken,
    ) -> LayerId {
        let mut layer = self.named_and_switched(layer);
        layer.source = Some(source);
        match parsed.and_then(require_table) {
            Ok(document) => {
                // Nobody wrote a private or a foreign file for this target, so its style is not
                // ours to remark on.
                if layer.is_loaded() && !layer.private && layer.kind != LayerKind::Foreign {
                    for warning in document.warnings {
                        let place = layer.place(Some(warning.span));
                        self.emit(Diagnostic::warning(warning.code, warning.message).at(place));
                    }
                }
                layer.tree = Some(document.root);
            }
            Err(errors) if layer.is_loaded() => {
                if let Some(first) = errors.first() {
                    layer.status = Status::Broken(as_sentence(&first.message));
                    layer.fault = Some(first.span);
                }
                for error in errors {
                    let place = layer.place(Some(error.span));
                    let diagnostic = Diagnostic::error(error.code, error.message).at(place);
                    self.emit_broken(diagnostic, on_broken);
                }
            }
            Err(errors) if layer.awaits_trust => {
                let target = self.report.target;
                let consequence = match on_broken {
                    OnBroken::Stops => "will not start",
                    OnBroken::Skips => "will skip this whole file",
                };
                let help = format!("Once the folder is trusted, {target} {consequence}.");
                layer.fault = errors.first().map(|first| first.span);
                for error in errors {
                    let place = layer.place(Some(error.span));
                    let diagnostic = Diagnostic::error(error.code, error.message).at(place);
                    self.emit(diagnostic.help(&help));
                }
            }
            // The target never opens an ignored file, so what is wrong with it does not matter.
            Err(_) => {}
        }
        self.push(layer)
    }

    /// Lists a file that looks as if the target would read it, although it does not. Nothing is
    /// added if there is no such file, or if it is a layer under another name.
    pub fn add_unread(&mut self, path: &Path, kind: LayerKind, reason: impl Into<String>) {
        if !self.env.exists(path) || self.layer_of_file(path).is_some() {
            return;
        }
        let role = self.role_by_place(path);
        let id = format!("unread:{}", paths::name_of(path));
        let about = format!("Not a place that {} reads.", self.report.target);
        let mut layer = Layer::new(id, role, about).of_kind(kind).ignored(reason);
        layer.label = Some("stray file".to_owned());
        match Dialect::by_extension(path) {
            Some(dialect) if kind != LayerKind::Support => {
                self.add_file(layer, path, dialect, OnBroken::Skips)
            }
            _ => self.add(layer.at(path)),
        };
    }

    /// Lists a place that the target may take settings from, and that whyconf cannot look into,
    /// such as a server or the registry. `reason` says which, and how the user can find out.
    pub fn add_unseen(&mut self, mut layer: Layer, reason: impl Into<String>) -> LayerId {
        layer.status = Status::Unseen(reason.into());
        self.add(layer)
    }

    /// Whose file this is, judged only by where it lies.
    pub fn role_by_place(&self, path: &Path) -> Role {
        let env = self.env;
        let mut project_folders = env.folders_up_to_home();
        if project_folders.any(|folder| path.starts_with(folder)) {
            Role::Project
        } else if path.starts_with(&env.home) || path.starts_with(&env.real_home) {
            Role::User
        } else {
            Role::Managed
        }
    }

    /// Changes the values of a layer, as a migration does. While `change` runs, the layer's tree is
    /// in its hands, and the report has none for that layer.
    pub fn rewrite(&mut self, id: LayerId, change: impl FnOnce(&mut Self, &mut Node)) {
        if let Some(mut tree) = self.layer_mut(id).tree.take() {
            change(self, &mut tree);
            self.layer_mut(id).tree = Some(tree);
        }
    }

    /// Merges those of `layers` that the target applies, weakest first, and records what loses.
    pub fn merged(
        &mut self,
        layers: impl IntoIterator<Item = LayerId>,
        rule_for: &impl RuleFor,
    ) -> Node {
        let report = &mut self.report;
        merge_layers(&report.layers, layers, rule_for, &mut report.discards)
    }

    /// As [`Self::merged`], for a look at the settings before all layers are known. It records nothing.
    pub fn merged_so_far(
        &self,
        layers: impl IntoIterator<Item = LayerId>,
        rule_for: &impl RuleFor,
    ) -> Node {
        merge_layers(
            &self.report.layers,
            layers,
            rule_for,
            &mut Discards::default(),
        )
    }

    /// Merges two results of [`Self::merged`], for a target that merges its layers in groups.
    pub fn merge(&mut self, lower: &mut Node, upper: Node, rule_for: &impl RuleFor) {
        merge(lower, upper, rule_for, &mut self.report.discards);
    }

    /// Makes the target use `value` at `key` in spite of the merge. The value that had won becomes a
    /// loser, for this reason.
    pub fn overrule_setting(&mut self, key: &KeyPath, value: Node, reason: &str) {
        if let Some(winner) = self
            .report
            .effective
            .find(key)
            .map(|node| node.origin.layer)
            && winner != LayerId::DEFAULTS
            && let Some(tree) = &mut self.layer_mut(winner).tree
            && let Some(written) = tree.find_mut(key)
        {
            written.set_aside(reason);
        }
        self.settings_mut().put(key, value);
    }

    /// Makes the layer's id unique by a number, as in `local:2`, and applies `--without`.
    fn named_and_switched(&self, mut layer: Layer) -> Layer {
        let wanted = layer.id.clone();
        let mut number = 1;
        while self.report.layer_named(&layer.id).is_some() {
            number += 1;
            layer.id = format!("{wanted}:{number}");
        }
        // Beside a file's name, `local:2` would read as a line number.
        if number > 1 && layer.label.is_none() {
            layer.label = Some(format!("{wanted} file {number}"));
        }
        if layer.is_loaded() && self.env.options.without.contains(&layer.id) {
            layer.status = Status::Off;
        }
        layer
    }

    fn push(&mut self, layer: Layer) -> LayerId {
        tracing::debug!(id = layer.id, file = ?layer.file, status = layer.status.word(), "layer");
        let id = self.next_layer();
        self.report.layers.push(layer);
        id
    }
}

fn merge_layers(
    all: &[Layer],
    chosen: impl IntoIterator<Item = LayerId>,
    rule_for: &impl RuleFor,
    discards: &mut Discards,
) -> Node {
    let mut merged = Node::empty_table(Origin::default());
    for id in chosen {
        let layer = &all[id.index()];
        if let Some(tree) = layer.settings()
            && layer.is_loaded()
        {
            merge(&mut merged, tree.kept(), rule_for, discards);
        }
    }
    merged
}

/// The top level of a layer must be a table.
fn require_table(document: Document) -> Result<Document, Vec<SyntaxError>> {
    if document.root.is_table() {
        return Ok(document);
    }
    let found = document.root.type_name();
    Err(vec![SyntaxError {
        code: Code::NotATable,
        message: format!("the top level is {found}, where a table is needed"),
        span: document.root.origin.value.unwrap_or_default(),
    }])
}

/// A diagnostic's message, with a capital and a full stop.
fn as_sentence(message: &str) -> String {
    let mut letters = message.chars();
    match letters.next() {
        Some(first) => format!("{}{}.", first.to_uppercase(), letters.as_str()),
        None => String::new(),
    }
}
