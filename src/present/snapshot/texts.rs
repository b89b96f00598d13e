//! The text that comes from one of the user's files, as a snapshot keeps it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::model::{Capability, MASK, Part, PartKind, Report, Source};
use crate::present::diff::{Cell, Change, Pair};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TextRecord {
    pub file: String,
    /// Each line ends in a line feed.
    pub text: String,
    /// For each line of the text, its line in the file.
    pub lines: Vec<Option<usize>>,
    /// A hash of the text before it was masked. It is derived from secrets, so it is never saved.
    #[serde(skip)]
    pub fingerprint: Option<u64>,
}

impl TextRecord {
    /// What each instruction file gives to the prompt, in the prompt's order. `None` for a report
    /// without a prompt.
    pub fn instructions(report: &Report) -> Option<Vec<Self>> {
        let items = report.items_by_file();
        // Of a skill or a command, the prompt has only the description.
        let gives_instructions = |file: &Path| match items.get(file) {
            Some(&index) => matches!(
                report.items[index].capability,
                Capability::ContextFiles
                    | Capability::SystemPrompt
                    | Capability::Rules
                    | Capability::Instructions
            ),
            None => report.layer_of_file(file).is_none(),
        };
        let mut by_file: IndexMap<&Path, Self> = IndexMap::new();
        for part in &report.prompt.as_ref()?.parts {
            if let Some(file) = &part.file
                && part.kind == PartKind::User
                && gives_instructions(file)
            {
                let record = by_file.entry(file).or_insert_with(|| Self::empty(file));
                record.push_part(part);
            }
        }
        Some(by_file.into_values().collect())
    }

    /// The whole of a file, masked if its source is.
    pub fn of_file(file: &Path, source: &Source) -> Self {
        let mut record = Self::empty(file);
        for line in 1..=source.line_count() {
            record.push_line(&source.shown(source.line_range(line)), Some(line));
        }
        record
    }

    fn empty(file: &Path) -> Self {
        Self {
            file: file.to_string_lossy().into_owned(),
            ..Self::default()
        }
    }

    fn push_part(&mut self, part: &Part) {
        if part.withheld_bytes.is_some() {
            return self.push_line(MASK, part.first_line());
        }
        let text = part.text.trim_start_matches('\u{feff}').trim_end();
        for (index, line) in text.lines().enumerate() {
            self.push_line(line, part.lines.get(index).copied());
        }
    }

    /// A checkout may change the ends of lines, so they do not count.
    fn push_line(&mut self, line: &str, number: Option<usize>) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
        self.lines.push(number);
    }

    pub fn hash_of_text(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.text.hash(&mut hasher);
        hasher.finish()
    }

    /// One cell for each line. `short` is the file's name for a person.
    pub fn cells(&self, short: &str) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (index, text) in self.text.lines().enumerate() {
            let line = self.lines.get(index).copied().flatten();
            cells.push(Cell {
                text: text.to_owned(),
                ..Cell::at(PathBuf::from(&self.file), short, line)
            });
        }
        cells
    }

    pub fn change_to(&self, other: &Self) -> Change {
        if let (Some(own), Some(others)) = (self.fingerprint, other.fingerprint) {
            return Change::same_if(own == others);
        }
        if !self.text.contains(MASK) && !other.text.contains(MASK) {
            return Change::same_if(self.text == other.text);
        }
        let pairs = Pair::of_texts([&self.cells(""), &other.cells("")]);
        let changes = pairs.iter().map(|pair| pair.change);
        changes.fold(Change::Same, Change::and)
    }
}
