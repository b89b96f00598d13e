//! What the program has kept from earlier conversations in this folder.

use super::Composer;
use crate::environment::paths::text_of;
use crate::model::{Node, Part, PartKind};
use crate::targets::javascript;
use crate::targets::pi::launch::Xdg;

/// The program counts in UTF-16 units, and takes this many for a token.
const UNITS_PER_TOKEN: f64 = 4.0;
const CUT_MARKER: &str = "\n\n...[truncated]...\n\n";

impl Composer<'_, '_> {
    /// How many tokens all of the memory may take.
    pub fn memory_budget(&self) -> f64 {
        let limit = self.settings.at("memories.summaryInjectionTokenLimit");
        limit.and_then(Node::as_f64).unwrap_or_default()
    }

    /// One of this folder's memory files. Of a text that exceeds `tokens`, the start and the end
    /// are kept.
    pub fn memory_file(&mut self, name: &str, tokens: f64) -> Vec<Part> {
        let cwd = text_of(&self.loader.env.cwd);
        let folder = cwd.trim_start_matches('/').replace(['/', '\\', ':'], "-");
        let path = format!("memories/--{folder}--/{name}");
        let path = self.launch.in_agent_folder(Xdg::State, &path);
        let Some(source) = self.loader.read(&path) else {
            return Vec::new();
        };
        let whole = Part::from_file("memory", &path, source.text()).trimmed();
        if whole.text.is_empty() || tokens <= 0.0 {
            return Vec::new();
        }
        let length = javascript::length(&whole.text);
        let budget = (tokens * UNITS_PER_TOKEN) as usize;
        if length <= budget {
            return vec![whole];
        }

        let program = self.launch.brand.name;
        let head_length = (budget as f64 * 0.6) as usize;
        let tail_start = length - (budget - head_length);
        let mut head = whole.slice(0..offset_of_unit(&whole.text, head_length));
        head.cut = Some(format!(
            "{program} keeps {budget} of its {length} characters: the start and the end."
        ));
        let marker = Part::new(PartKind::Builtin, "the mark of a cut", CUT_MARKER);
        let tail = whole.slice(offset_of_unit(&whole.text, tail_start)..whole.text.len());
        vec![head, marker, tail]
    }

    /// How many tokens of the budget a text takes.
    pub fn tokens_of(parts: &[Part]) -> f64 {
        let units: usize = parts
            .iter()
            .map(|part| javascript::length(&part.text))
            .sum();
        (units as f64 / UNITS_PER_TOKEN).ceil()
    }
}

/// The byte at which a text has had this many UTF-16 units.
fn offset_of_unit(text: &str, units: usize) -> usize {
    let mut seen = 0;
    for (offset, letter) in text.char_indices() {
        if seen >= units {
            return offset;
        }
        seen += letter.len_utf16();
    }
    text.len()
}
