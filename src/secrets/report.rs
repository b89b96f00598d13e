//! Takes every part of a report through the masker.
//!
//! Each type is taken apart without `..` here. So a new field of the model does not compile until
//! somebody has decided whether it can hold a secret.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::keys::KeyMasks;
use super::text::Style;
use super::{Marker, Masker, Scope, withheld};
use crate::model::{
    Address, Change, Diagnostic, Fix, Item, KeyPath, Layer, Node, Origin, Part, Prompt, Recording,
    Report, SaveRules, Schema, Source, Span, Status,
};
use crate::parallel;

/// For each text, by its address, the stretches that hold a value which is secret by its place.
type SecretSpans = HashMap<usize, Vec<Range<usize>>>;

/// Masks every value, key, file and text of `report`. Its fields are derived afterwards, from the
/// masked trees. The masker is given back for texts that belong with the report, such as an answer.
pub fn mask(report: &mut Report) -> Arc<Masker> {
    let pass = Pass::prepare(report);
    pass.report(report);
    pass.masker
}

/// As [`mask`], for a report of which only the problems are shown. The items and the prompt are
/// removed instead, once the secrets in them are known.
pub fn mask_problems(report: &mut Report) {
    let pass = Pass::prepare(report);
    report.items.clear();
    report.prompt = None;
    pass.report(report);
}

/// Masks a text that belongs to no report, as strictly as one that did not parse.
pub fn mask_unknown_text(source: &Source) {
    let masker = Masker::default();
    source.hide(move |text| masker.ranges(text, Style::Unparsed, Vec::new()));
}

/// Masks what can be told to be a secret without a report.
pub fn mask_by_looks(text: &mut String) {
    Masker::default().text(text);
}

/// Masks a value that is no part of the report, as if the settings had it at `key`.
pub fn mask_value(masker: &Masker, schema: &Schema, key: &KeyPath, value: &mut Node) {
    let mut marker = Marker::new(&masker.declared);
    let mut tree = Node::empty_table(Origin::default());
    tree.put(key, value.clone());
    marker.mark(&mut tree, "", Some(&schema.root), Scope::Open);
    masker.node(&mut tree);
    *value = tree.find(key).cloned().unwrap_or(tree);
}

/// Marks the values that are secret by their place. All must be known before the first is masked,
/// because each is also looked for in every other text.
fn find_secrets(report: &mut Report) -> (Masker, SecretSpans) {
    let hints = std::mem::take(&mut report.secrets);
    let declared = hints.names.into_iter().collect();
    let mut marker = Marker::new(&declared);
    marker.values = hints.values;
    let mut spans = SecretSpans::new();
    let schema = Some(&report.schema.root);
    for layer in &mut report.layers {
        if let Some(tree) = &mut layer.tree {
            marker.mark(tree, "", schema, Scope::Open);
        }
        let found = std::mem::take(&mut marker.spans);
        if let Some(source) = &layer.source {
            let found = found.into_iter().map(|span| inside_quotes(source, span));
            spans.entry(address_of(source)).or_default().extend(found);
        }
    }
    marker.mark(
        Arc::make_mut(&mut report.effective),
        "",
        schema,
        Scope::Open,
    );
    for item in &mut report.items {
        let Some(definition) = &mut item.definition else {
            continue;
        };
        marker.spans.clear();
        marker.mark(definition, "", None, Scope::Open);
        if let Some(file) = definition.origin.file {
            let source = &report.files[file.0 as usize];
            let found = marker.spans.iter().map(|&span| inside_quotes(source, span));
            spans.entry(address_of(source)).or_default().extend(found);
        }
    }
    for place in &hints.places {
        let known = spans.entry(address_of(&place.source)).or_default();
        known.extend(place.span.map(Span::range));
    }
    let known = marker.values.into_iter().collect();
    (Masker { known, declared }, spans)
}

fn address_of(source: &Arc<Source>) -> usize {
    Arc::as_ptr(source).addr()
}

/// How to search a file that has no tree. Markdown is prose, where `python3` is no likely password.
fn style_of(source: &Source) -> Style {
    let extension = source.path.as_deref().and_then(|path| path.extension());
    match extension {
        Some(extension) if extension == "md" || extension == "mdc" => Style::Prose,
        _ => Style::Unparsed,
    }
}

/// The quotes stay visible, so that an excerpt still looks like its format.
fn inside_quotes(source: &Source, span: Span) -> Range<usize> {
    match source.text().as_bytes().get(span.range()) {
        Some([b'"', .., b'"'] | [b'\'', .., b'\'']) => span.start() + 1..span.end() - 1,
        _ => span.range(),
    }
}

struct Pass {
    masker: Arc<Masker>,
    keys: KeyMasks,
    spans: SecretSpans,
}

impl Pass {
    fn prepare(report: &mut Report) -> Self {
        withheld::withhold(report);
        let (masker, spans) = find_secrets(report);
        Self {
            keys: KeyMasks::find(report, &masker),
            masker: Arc::new(masker),
            spans,
        }
    }

    fn report(&self, report: &mut Report) {
        let Report {
            target: _,
            version: _,
            version_reason,
            cwd: _,
            home: _,
            schema: _,
            layers,
            files,
            effective,
            assumed,
            discards,
            fields: _,
            items,
            diagnostics,
            prompt,
            outside: _,
            secrets: _,
        } = report;
        self.optional_text(version_reason);
        for layer in layers {
            self.layer(layer);
        }
        for source in files {
            self.source(source, style_of(source));
        }
        self.settings(Arc::make_mut(effective));
        self.settings(assumed);
        self.keys.discards(discards);
        parallel::change_each(items, |item| self.item(item));
        for diagnostic in diagnostics {
            self.diagnostic(diagnostic);
        }
        if let Some(prompt) = prompt {
            self.prompt(prompt);
        }
    }

    fn optional_text(&self, text: &mut Option<String>) {
        if let Some(text) = text {
            self.masker.text(text);
        }
    }

    /// A tree that has the shape of the target's settings.
    fn settings(&self, tree: &mut Node) {
        self.masker.node(tree);
        self.keys.settings(tree);
    }

    fn value(&self, value: &mut Node) {
        self.masker.node(value);
        self.keys.value(value);
    }

    /// The text is searched only when a part of it is first shown, which `get` never does.
    fn source(&self, source: &Arc<Source>, style: Style) {
        let masker = Arc::clone(&self.masker);
        let by_place = self.spans.get(&address_of(source)).cloned();
        let by_place = by_place.unwrap_or_default();
        source.hide(move |text| masker.ranges(text, style, by_place.clone()));
    }

    fn layer(&self, layer: &mut Layer) {
        let Layer {
            id: _,
            label: _,
            role: _,
            kind: _,
            status,
            about,
            file: _,
            dialect: _,
            source,
            fault: _,
            tree,
            private: _,
            awaits_trust: _,
            saving,
        } = layer;
        let SaveRules {
            lock: _,
            seed,
            comment_caveat: _,
            must_be_named,
        } = saving;
        match status {
            Status::Ignored(reason) | Status::Broken(reason) | Status::Unseen(reason) => {
                self.masker.text(reason)
            }
            Status::Loaded | Status::Missing | Status::Off => {}
        }
        self.masker.text(about);
        self.optional_text(must_be_named);
        // Only an edit needs the seed, and it reads the report before this.
        *seed = None;
        if let Some(source) = source {
            let style = match tree {
                Some(_) => Style::Config,
                None => Style::Unparsed,
            };
            self.source(source, style);
        }
        if let Some(tree) = tree {
            self.settings(tree);
        }
    }

    fn item(&self, item: &mut Item) {
        let Item {
            capability: _,
            name,
            alias,
            provider: _,
            level: _,
            file: _,
            line: _,
            state: _,
            reason,
            description,
            shadowed_by: _,
            fix,
            switch_off,
            definition,
        } = item;
        for text in [name, reason, description] {
            self.masker.text(text);
        }
        self.optional_text(alias);
        for fix in [fix, switch_off].into_iter().flatten() {
            self.fix(fix);
        }
        if let Some(definition) = definition {
            self.value(definition);
        }
    }

    fn diagnostic(&self, diagnostic: &mut Diagnostic) {
        let Diagnostic {
            severity: _,
            code: _,
            message,
            help,
            place,
            related,
            key,
            field,
            fix,
            fatal: _,
            from_launcher: _,
        } = diagnostic;
        self.masker.text(message);
        self.optional_text(help);
        if let Some(place) = place {
            self.source(&place.source, style_of(&place.source));
        }
        if let Some((label, place)) = related {
            self.masker.text(label);
            self.source(&place.source, style_of(&place.source));
        }
        for key in [key, field].into_iter().flatten() {
            self.keys.key(key);
        }
        if let Some(fix) = fix {
            self.fix(fix);
        }
    }

    fn fix(&self, fix: &mut Fix) {
        let Fix {
            summary,
            changes,
            is_safe: _,
        } = fix;
        self.masker.text(summary);
        for change in changes {
            self.change(change);
        }
    }

    /// A change that comes out of this with a mask in it is refused when it is planned.
    fn change(&self, change: &mut Change) {
        match change {
            Change::Set { to: _, key, value }
            | Change::Add {
                to: _,
                list: key,
                value,
            }
            | Change::Remove {
                from: _,
                list: key,
                value,
            } => {
                self.keys.key(key);
                self.value(value);
            }
            Change::Unset { from: _, key } => self.keys.key(key),
            Change::Replace { at, value } => {
                self.address(at);
                self.value(value);
            }
            Change::Delete { at } | Change::Shift { at, by: _ } => self.address(at),
            Change::Rename { at, name } => {
                self.address(at);
                self.masker.text(name);
            }
            Change::Move { at, to: _, key } => {
                self.address(at);
                self.keys.key(key);
            }
            Change::MendSyntax { layer: _ } => {}
        }
    }

    fn address(&self, address: &mut Address) {
        // The source is its layer's, which is masked with that layer.
        let Address {
            layer: _,
            source: _,
            origin: _,
            shown_as,
        } = address;
        self.keys.key(shown_as);
    }

    fn prompt(&self, prompt: &mut Prompt) {
        let Prompt {
            parts,
            notes,
            error,
            role: _,
            recording,
        } = prompt;
        parallel::change_each(parts, |part| self.part(part));
        for note in notes {
            self.masker.text(note);
        }
        self.optional_text(error);
        if let Some(recording) = recording {
            self.recording(recording);
        }
    }

    fn part(&self, part: &mut Part) {
        let Part {
            text,
            kind: _,
            role: _,
            label,
            file: _,
            lines: _,
            cut,
            withheld_bytes: _,
            item: _,
        } = part;
        self.masker.text(text);
        self.masker.text(label);
        self.optional_text(cut);
    }

    fn recording(&self, recording: &mut Recording) {
        let Recording {
            start: _,
            model,
            uncounted,
            has_unstarted_servers: _,
            not_sent,
        } = recording;
        self.optional_text(model);
        for phrase in uncounted {
            self.masker.text(phrase);
        }
        for part in not_sent {
            self.part(part);
        }
    }
}
