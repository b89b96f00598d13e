//! The report under construction.
//!
//! A target builds its report through a [`Loader`]. It can look at all that is there so far, and
//! add to it. Diagnostics and items are never changed or taken back once they have been added.
//! `layers.rs` has the methods that add layers.

use std::path::Path;
use std::sync::Arc;

use super::outside::Reference;
use crate::environment::{Environment, ReadError};
use crate::formats;
use crate::model::{
    Capability, Code, Diagnostic, Dialect, Discards, FileId, Item, KeyPath, Layer, LayerKind,
    Level, Node, Origin, Part, Place, Report, Role, Schema, SecretHints, Source,
};

/// What a target does about a file that it cannot read or parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnBroken {
    Skips,
    Stops,
}

/// A parsed file that is no layer, such as `.mcp.json`.
pub struct ParsedFile {
    pub source: Arc<Source>,
    pub root: Node,
}

pub struct Loader<'e> {
    pub env: &'e Environment,
    pub(super) report: Report,
    pub(super) references: Vec<Reference>,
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
        let defaults = Layer::new("defaults", Role::Builtin, about)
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
            files: Vec::new(),
            effective: Arc::new(Node::empty_table(Origin::default())),
            assumed: Node::default(),
            discards: Discards::default(),
            fields: Vec::new(),
            items: Vec::new(),
            diagnostics: Vec::new(),
            prompt: None,
            outside: Vec::new(),
            secrets: SecretHints::default(),
        };
        Self {
            env,
            report,
            references: Vec::new(),
        }
    }

    /// What has been found so far. It is not masked, and has no fields yet.
    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn finish(self) -> Report {
        self.report
    }

    /// The effective settings, in a form that does not borrow the loader.
    pub fn settings(&self) -> Arc<Node> {
        Arc::clone(&self.report.effective)
    }

    /// For the first stage only: later ones have drawn conclusions from the settings.
    pub fn settings_mut(&mut self) -> &mut Node {
        Arc::make_mut(&mut self.report.effective)
    }

    pub fn set_settings(&mut self, settings: Node) {
        self.report.effective = Arc::new(settings);
    }

    /// Says what the target takes `key` to be while it is unset, where other values decide that.
    pub fn assume(&mut self, key: &KeyPath, value: Node) {
        self.report.assumed.put(key, value);
    }

    /// Says why this version is the one modelled, for a target that has a choice.
    pub fn explain_version(&mut self, reason: String) {
        self.report.version_reason = Some(reason);
    }

    pub fn secret_hints(&mut self) -> &mut SecretHints {
        &mut self.report.secrets
    }

    pub fn emit(&mut self, diagnostic: Diagnostic) {
        self.report.diagnostics.push(diagnostic);
    }

    pub fn emit_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.report.diagnostics.extend(diagnostics);
    }

    /// Starts holding diagnostics back, for a caller that knows better how much they matter.
    pub fn hold_diagnostics(&mut self) -> HeldDiagnostics {
        HeldDiagnostics {
            emitted_before: self.report.diagnostics.len(),
        }
    }

    /// The diagnostics since [`Self::hold_diagnostics`]. They count only if they are emitted again.
    pub fn release_diagnostics(&mut self, held: HeldDiagnostics) -> Vec<Diagnostic> {
        self.report.diagnostics.split_off(held.emitted_before)
    }

    pub fn add_item(&mut self, item: Item) {
        self.report.items.push(item);
    }

    pub fn add_items(&mut self, items: impl IntoIterator<Item = Item>) {
        self.report.items.extend(items);
    }

    /// Reads a file that may be absent. Any other failure is a diagnostic.
    pub fn read(&mut self, path: &Path) -> Option<Arc<Source>> {
        match self.env.read(path) {
            Ok(source) => Some(source),
            Err(ReadError::Missing | ReadError::Folder) => None,
            Err(error) => {
                self.emit(unreadable(path, &error));
                None
            }
        }
    }

    /// Makes a file citable, and gives the origin for the values that are parsed from it.
    pub fn register_file(&mut self, source: &Arc<Source>) -> Origin {
        let id = FileId(self.report.files.len() as u32);
        self.report.files.push(Arc::clone(source));
        Origin::in_file(id)
    }

    /// Reads and parses a file that is no layer, and may be absent. Any other failure is a
    /// diagnostic.
    pub fn parse_file(
        &mut self,
        path: &Path,
        dialect: Dialect,
        on_broken: OnBroken,
    ) -> Option<ParsedFile> {
        let source = self.read(path)?;
        let origin = self.register_file(&source);
        match formats::parse(&source, dialect, origin) {
            Ok(document) => Some(ParsedFile {
                source,
                root: document.root,
            }),
            Err(errors) => {
                for error in errors {
                    let place = Place::new(&source, error.span);
                    let diagnostic = Diagnostic::error(error.code, error.message).at(place);
                    self.emit_broken(diagnostic, on_broken);
                }
                None
            }
        }
    }

    /// Emits the error of a broken file, together with what the target does about it.
    pub(super) fn emit_broken(&mut self, error: Diagnostic, on_broken: OnBroken) {
        let target = self.report.target;
        self.emit(match on_broken {
            // It is whyconf that cannot read the file.
            _ if error.code == Code::NotModelled => error,
            OnBroken::Stops => error.stopping(),
            OnBroken::Skips => {
                error.help(format!("{target} skips this whole file and carries on."))
            }
        });
    }

    /// An item that is defined by `entry`, at the place where that was written.
    pub fn item_for_entry(
        &self,
        capability: Capability,
        name: &str,
        entry: &Node,
        provider: &'static str,
        level: Level,
    ) -> Item {
        let file = self.report.file_of(entry.origin).map(Path::to_owned);
        Item {
            line: self.report.line(entry.origin),
            definition: Some(entry.clone()),
            ..Item::new(capability, name, provider, level, file)
        }
    }

    /// The prompt text that a setting holds, if it is a string.
    pub fn part_from_setting(&self, key: &str) -> Option<Part> {
        let node = self.report.effective.at(key)?;
        Some(Part::from_value(
            key,
            self.report.place(node.origin),
            node.as_str()?,
        ))
    }

    /// The level of what a layer's value defines.
    pub fn level_of(&self, value: &Node) -> Level {
        self.report.layer(value.origin.layer).role.level()
    }
}

/// See [`Loader::hold_diagnostics`].
#[must_use]
pub struct HeldDiagnostics {
    emitted_before: usize,
}

pub(super) fn unreadable(path: &Path, error: &ReadError) -> Diagnostic {
    let code = match error {
        ReadError::TooLarge | ReadError::RepeatedTooOften => Code::Limit,
        _ => Code::Unreadable,
    };
    Diagnostic::error(code, format!("the file cannot be read: {error}")).at(Place::file(path))
}
