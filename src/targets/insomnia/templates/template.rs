//! A template together with where its text comes from.

use std::path::Path;
use std::sync::Arc;

use super::trace::Piece;
use crate::model::{Part, PartKind, Place, Source};

pub struct Template {
    /// The text, with the template's name as the label, and the line in its file of each line.
    text: Part,
    /// Where to point at a fault.
    written: Written,
}

enum Written {
    /// It is part of whyconf, and so known to be harmless.
    InWhyconf,
    AsFile(Arc<Source>),
    /// As a string in a prompt pack.
    AsValue(Place),
}

impl Template {
    pub fn built_in(name: &str, kind: PartKind, text: &str) -> Self {
        Self {
            text: Part::new(kind, name, text),
            written: Written::InWhyconf,
        }
    }

    /// `pod` does not skip a byte order mark, so one stays in the text.
    pub fn from_file(name: &str, kind: PartKind, source: Arc<Source>) -> Self {
        let mut text = Part::new(kind, name, source.text_with_bom()).starting_at(1);
        text.file.clone_from(&source.path);
        Self {
            text,
            written: Written::AsFile(source),
        }
    }

    pub fn from_value(name: &str, kind: PartKind, text: &str, place: Place) -> Self {
        let mut text = Part::from_value(name, Some(place.clone()), text);
        text.kind = kind;
        Self {
            text,
            written: Written::AsValue(place),
        }
    }

    pub fn name(&self) -> &str {
        &self.text.label
    }

    pub fn text(&self) -> &str {
        &self.text.text
    }

    pub fn file(&self) -> Option<&Path> {
        self.text.file.as_deref()
    }

    pub fn kind(&self) -> PartKind {
        self.text.kind
    }

    pub fn is_harmless(&self) -> bool {
        matches!(self.written, Written::InWhyconf)
    }

    /// The place of the template's `line`, or of all of it. `None` if it is in no file.
    pub fn place(&self, line: Option<usize>) -> Option<Place> {
        match (&self.written, line) {
            (Written::InWhyconf, _) => None,
            (Written::AsFile(source), Some(line)) => Some(Place::on_line(source, line)),
            (Written::AsFile(source), None) => Some(Place::new(source, None)),
            (Written::AsValue(place), _) => Some(place.clone()),
        }
    }

    /// A piece of this template's output, traced to the lines of its file.
    pub fn part_for(&self, piece: Piece) -> Part {
        let line_count = piece.text.lines().count().max(1);
        let from_piece_on = piece
            .line
            .and_then(|line| self.text.lines.get(line.saturating_sub(1)..))
            .unwrap_or_default();
        let mut part = self.text.with_line(piece.text, None);
        part.lines = match from_piece_on.first() {
            // However many lines a value has, one expression printed them all.
            Some(&line) if piece.is_printed => vec![line; line_count],
            _ => from_piece_on.iter().take(line_count).copied().collect(),
        };
        part
    }
}
