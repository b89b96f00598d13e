//! The prompt line by line, and an outline of its sources.

use std::path::Path;

use indexmap::IndexMap;

use super::{Line, Tone};
use crate::model::{Part, PartKind, Prompt, Report};

/// The usual rule of thumb for English text. Real tokenizers differ by model.
const BYTES_PER_TOKEN: usize = 4;

/// All the text that comes from one place.
pub struct Contribution {
    /// The index of its first part.
    pub part: usize,
    pub bytes: usize,
    pub tone: Tone,
}

pub struct Outline {
    /// In order of first appearance.
    pub sources: Vec<Contribution>,
    /// For each part, the index of its source.
    pub source_of: Vec<usize>,
    pub bytes: usize,
    largest: usize,
}

pub fn estimated_tokens(bytes: usize) -> usize {
    bytes.div_ceil(BYTES_PER_TOKEN)
}

pub fn size(bytes: usize) -> String {
    if bytes < 10_000 {
        format!("{bytes} B")
    } else {
        format!("{} kB", bytes / 1000)
    }
}

/// A short name for where a part comes from.
pub fn name(report: &Report, part: &Part) -> String {
    match (&part.file, part.kind) {
        (Some(file), PartKind::User) => report.short(file),
        (_, PartKind::StandIn) => format!("stand-in {}", part.label),
        _ => part.label.clone(),
    }
}

impl Outline {
    pub fn of(prompt: &Prompt) -> Self {
        let mut sources: IndexMap<(&str, Option<&std::ffi::OsStr>), Contribution> = IndexMap::new();
        let (mut source_of, mut colours) = (Vec::new(), 0..);
        for (index, part) in prompt.parts.iter().enumerate() {
            let entry = sources.entry((&part.label, part.file.as_deref().map(Path::as_os_str)));
            source_of.push(entry.index());
            let mut tone = || {
                if part.kind == PartKind::User {
                    Tone::Layer(colours.next().unwrap_or(0))
                } else {
                    Tone::Dim
                }
            };
            entry
                .or_insert_with(|| Contribution {
                    part: index,
                    bytes: 0,
                    tone: tone(),
                })
                .bytes += part.bytes();
        }
        let sources: Vec<_> = sources.into_values().collect();
        let sizes = || sources.iter().map(|source| source.bytes);
        Self {
            bytes: sizes().sum(),
            largest: sizes().max().unwrap_or(0),
            sources,
            source_of,
        }
    }

    pub fn total(&self) -> String {
        format!(
            "{}, {} tokens (estimate)",
            size(self.bytes),
            estimated_tokens(self.bytes)
        )
    }

    /// A source's name, bar and size, in `columns`.
    pub fn row(&self, report: &Report, prompt: &Prompt, index: usize, columns: usize) -> Line {
        let source = &self.sources[index];
        let part = &prompt.parts[source.part];
        let bar_width = (columns / 6).clamp(3, 16);
        let bar = "■".repeat((source.bytes * bar_width).div_ceil(self.largest.max(1)));
        let figures = format!(
            "{:>7} {:>9}",
            size(source.bytes),
            format!("~{} tok", estimated_tokens(source.bytes))
        );
        let label = Line::of(source.tone, name(report, part))
            .add(Tone::Warning, if part.cut.is_some() { " ✂" } else { "" });
        let room = columns.saturating_sub(bar_width + figures.len() + 1);
        label
            .clipped_left(room)
            .padded(room + 1)
            .then(Line::of(source.tone, bar).padded(bar_width))
            .dim(figures)
            .clipping()
    }
}

/// The prompt's error and notes.
pub fn remarks(prompt: &Prompt) -> Vec<Line> {
    let error = prompt
        .error
        .iter()
        .map(|error| Line::of(Tone::Error, "✗ ").hang().plain(error));
    error
        .chain(
            prompt
                .notes
                .iter()
                .map(|note| Line::new().dim("• ").hang().dim(note)),
        )
        .collect()
}
