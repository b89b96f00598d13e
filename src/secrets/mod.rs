//! The one place where secrets are masked. A report passes through here before any view, export or log sees it.

mod known;
mod names;
mod text;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use crate::model::{
    Answer, Kind, MASK, Node, Place, Report, SchemaNode, Secrecy, Source, Span, Value,
};
use known::Known;
use text::Style;

/// Knows the secrets of one report.
pub struct Masker {
    known: Known,
}

/// Masks every value, file and text of `report`. Its fields are made afterwards, from the masked trees.
pub fn mask(report: &mut Report) -> Masker {
    let hints = std::mem::take(&mut report.secrets);
    let mut marker = Marker {
        names: &hints.names,
        values: hints.values,
        spans: Vec::new(),
    };
    let mut spans: HashMap<*const Source, Vec<Range<usize>>> = HashMap::new();
    let root = Some(&report.schema.root);
    for layer in &mut report.layers {
        layer
            .tree
            .iter_mut()
            .for_each(|tree| marker.mark(tree, "", root, Scope::Open));
        let found = marker.spans.drain(..).map(Span::range);
        if let Some(source) = &layer.source {
            spans
                .entry(Arc::as_ptr(source))
                .or_default()
                .extend(found.map(|range| inside_quotes(source, range)));
        }
    }
    marker.mark(Arc::make_mut(&mut report.effective), "", root, Scope::Open);
    for definition in report
        .items
        .iter_mut()
        .filter_map(|item| item.definition.as_mut())
    {
        marker.mark(definition, "", None, Scope::Open);
    }
    for place in &hints.places {
        spans
            .entry(Arc::as_ptr(&place.source))
            .or_default()
            .extend(place.span.map(Span::range));
    }

    let masker = Masker {
        known: marker.values.into_iter().collect(),
    };
    let hide = |source: &Arc<Source>, style| {
        let exact = spans.get(&Arc::as_ptr(source)).cloned().unwrap_or_default();
        source.hide(|| masker.ranges(source.text(), style, exact));
    };
    for layer in &mut report.layers {
        layer.tree.iter_mut().for_each(|tree| masker.node(tree));
        layer.source.iter().for_each(|source| {
            hide(
                source,
                if layer.tree.is_some() {
                    Style::Config
                } else {
                    Style::Unparsed
                },
            )
        });
    }
    masker.node(Arc::make_mut(&mut report.effective));
    for diagnostic in &mut report.diagnostics {
        let places = diagnostic
            .place
            .iter()
            .chain(diagnostic.related.iter().map(|(_, place)| place));
        places.for_each(|place: &Place| hide(&place.source, Style::Unparsed));
        std::iter::once(&mut diagnostic.message)
            .chain(&mut diagnostic.help)
            .for_each(|text| masker.text(text));
    }
    for item in &mut report.items {
        [&mut item.description, &mut item.reason]
            .into_iter()
            .for_each(|text| masker.text(text));
        item.definition
            .iter_mut()
            .for_each(|definition| masker.node(definition));
    }
    if let Some(prompt) = &mut report.prompt {
        prompt
            .parts
            .iter_mut()
            .map(|part| &mut part.text)
            .chain(&mut prompt.error)
            .for_each(|text| masker.text(text));
    }
    masker
}

fn inside_quotes(source: &Source, range: Range<usize>) -> Range<usize> {
    match source.text().as_bytes().get(range.clone()) {
        Some([b'"', .., b'"'] | [b'\'', .., b'\'']) => range.start + 1..range.end - 1,
        _ => range,
    }
}

impl Masker {
    /// The secrets of `text` and the ranges in `found`, sorted and joined.
    fn ranges(&self, text: &str, style: Style, mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
        found.extend(text::secrets(text, style));
        found.extend(self.known.find(text));
        found.retain(|range| !range.is_empty());
        found.sort_unstable_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        found
    }

    pub fn text(&self, text: &mut String) {
        let ranges = self.ranges(text, Style::Prose, Vec::new());
        if ranges.is_empty() {
            return;
        }
        let (mut masked, mut at) = (String::new(), 0);
        for range in ranges {
            masked.push_str(text.get(at..range.start).unwrap_or_default());
            masked.push_str(MASK);
            // Line breaks stay, so that the lines below keep their numbers.
            masked.extend(text.get(range.clone()).unwrap_or_default().matches('\n'));
            at = range.end;
        }
        *text = masked + text.get(at..).unwrap_or_default();
    }

    pub fn answer(&self, answer: &mut Answer) {
        self.text(&mut answer.reason);
        answer
            .decided_by
            .iter_mut()
            .chain(&mut answer.lost)
            .for_each(|rule| self.text(&mut rule.text));
    }

    fn node(&self, node: &mut Node) {
        if let Some(note) = &mut node.note {
            let mut text = note.to_string();
            self.text(&mut text);
            *note = text.into();
        }
        let masked = match &mut node.value {
            Value::List(items) => return items.iter_mut().for_each(|item| self.node(item)),
            Value::Table(table) => return table.values_mut().for_each(|member| self.node(member)),
            _ if node.secrecy == Secrecy::Secret => MASK.to_owned(),
            Value::Text(text) if !self.ranges(text, Style::Prose, Vec::new()).is_empty() => {
                let mut masked = text.clone();
                self.text(&mut masked);
                masked
            }
            _ => return,
        };
        let mut hasher = DefaultHasher::new();
        node.bare().hash(&mut hasher);
        node.secrecy = Secrecy::Masked(hasher.finish() as u32);
        node.value = masked.into();
    }
}

/// What the tables above a value say about it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Open,
    /// Under a name such as `credentials`: strings that the schema does not know are secret.
    Suspect,
    /// Under `env`, `headers` or a secret row: every value is secret.
    Secret,
}

/// Finds the values that are secret by their place, before any is replaced.
struct Marker<'a> {
    names: &'a [String],
    values: Vec<String>,
    spans: Vec<Span>,
}

impl Marker<'_> {
    fn mark(&mut self, node: &mut Node, name: &str, rows: Option<&SchemaNode>, scope: Scope) {
        let setting = rows.and_then(|rows| rows.setting.as_deref());
        let secret_row = setting.is_some_and(|setting| setting.secret);
        match &mut node.value {
            Value::Null | Value::Bool(_) => {}
            Value::Table(table) => {
                let scope = match name {
                    _ if secret_row
                        || names::is_secret_table(name)
                        || name == "environment" && rows.is_none() =>
                    {
                        Scope::Secret
                    }
                    _ if names::is_suspect_table(name) => scope.max(Scope::Suspect),
                    _ => scope,
                };
                for (name, member) in table.iter_mut() {
                    self.mark(member, name, rows.and_then(|rows| rows.child(name)), scope);
                }
            }
            Value::List(items) => {
                let mut flag = None;
                for item in items {
                    let name = flag.as_deref().unwrap_or(name);
                    self.mark(
                        item,
                        name,
                        rows.and_then(|rows| rows.child("*")),
                        if secret_row { Scope::Secret } else { scope },
                    );
                    flag = item
                        .as_str()
                        .filter(|text| names::is_secret_flag(text))
                        .map(str::to_owned);
                }
            }
            _ => {
                let text = node.as_str();
                let is_choice = setting
                    .zip(text)
                    .is_some_and(|(setting, text)| setting.choices.contains(&text));
                let is_amount =
                    text.is_none() && setting.is_some_and(|setting| !setting.takes(Kind::String));
                if is_choice || is_amount || text.is_some_and(text::is_harmless) {
                    return;
                }
                let named = names::is_secret(name)
                    || name == "key" && text.is_some_and(text::looks_random)
                    || self.names.iter().any(|secret| secret == name);
                if named
                    || secret_row
                    || scope == Scope::Secret
                    || scope == Scope::Suspect && text.is_some() && rows.is_none()
                {
                    self.values.extend(
                        text.filter(|text| named || text::looks_random(text))
                            .map(str::to_owned),
                    );
                    // A value that its target marked was expanded, and the file holds only the variable's name.
                    if node.secrecy != Secrecy::Secret {
                        self.spans.extend(node.origin.value);
                    }
                    node.secrecy = Secrecy::Secret;
                }
            }
        }
    }
}
