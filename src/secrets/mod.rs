//! The one place where secrets are masked. A report passes through here before any view, export or log sees it.

mod credentials;
mod harmless;
mod known;
mod looks;
mod marker;
mod masker;
mod names;
mod text;
mod values;
mod words;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::model::{Place, Report, Source, Span};
pub use credentials::{expansion_is_secret, likely_credentials};
use marker::{Marker, Scope};
pub use masker::Masker;
use text::Style;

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
