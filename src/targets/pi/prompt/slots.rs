//! Keeps track of where each piece of a rendered text came from.
//!
//! A template never sees the user's text. It is given a short token for each text, and the text
//! goes in afterwards, together with its source:
//!
//! ```text
//! template    <file>{{content}}</file>
//! rendered    <file>␀3␀</file>
//! parts       "<file>" (the template), the text of slot 3 (AGENTS.md), "</file>" (the template)
//! ```

use crate::model::{Part, PartKind};

/// Stands on both sides of a slot's number.
const FRAME: char = '\0';
/// A template can print one slot any number of times. This much repetition is allowed.
const MAX_REPEATED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Slots(Vec<Vec<Part>>);

impl Slots {
    pub(super) const TOO_MUCH: &str =
        "it repeats more than 64 MiB of text, which is whyconf's limit";

    /// The token for `parts`. If they are empty it is too, so that it counts as false.
    pub fn add(&mut self, parts: Vec<Part>) -> String {
        if parts.iter().all(|part| part.text.is_empty()) {
            return String::new();
        }
        self.0.push(parts);
        format!("{FRAME}{}{FRAME}", self.0.len() - 1)
    }

    /// A name or another short text that needs no source, made safe to give to a template.
    pub fn plain(&mut self, text: &str) -> String {
        if text.contains(FRAME) {
            return self.add(vec![Part::new(PartKind::User, "name", text)]);
        }
        text.to_owned()
    }

    /// The pieces of a rendered text, each with the slot that it stands for if it is a token.
    fn pieces<'t>(&self, rendered: &'t str) -> impl Iterator<Item = (&'t str, Option<&[Part]>)> {
        rendered.split(FRAME).enumerate().map(|(index, piece)| {
            let is_framed = index % 2 == 1;
            let slot = match piece.parse::<usize>() {
                Ok(number) if is_framed => self.0.get(number).map(Vec::as_slice),
                _ => None,
            };
            (piece, slot)
        })
    }

    pub(super) fn fit_in_memory(&self, rendered: &str) -> bool {
        let size = |parts: &[Part]| -> usize { parts.iter().map(|part| part.text.len()).sum() };
        let held: usize = self.0.iter().map(|parts| size(parts)).sum();
        let printed: usize = self
            .pieces(rendered)
            .filter_map(|(_, slot)| slot)
            .map(size)
            .sum();
        printed <= held + MAX_REPEATED_BYTES
    }

    /// Puts the texts in. The template's own text takes the source of `own`.
    pub(super) fn fill(&self, rendered: &str, own: &Part) -> Vec<Part> {
        let mut parts = Vec::new();
        for (piece, slot) in self.pieces(rendered) {
            match slot {
                Some(slot) => parts.extend_from_slice(slot),
                None => parts.push(own.with_text(piece)),
            }
        }
        parts
    }
}
