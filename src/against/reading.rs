//! A report with the texts that a comparison needs besides.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::cascade::Loader;
use crate::inspect::{Inspector, Need};
use crate::model::{Capability, Item, KeyPath, Report, Source, State};
use crate::present::snapshot::{Snapshot, TextRecord};
use crate::targets::UsageError;

pub struct Reading {
    pub report: Report,
    pub instructions: Vec<TextRecord>,
    item_texts: Vec<TextRecord>,
}

impl Reading {
    pub fn of(inspector: &Inspector) -> Result<Self, UsageError> {
        let (report, sources) = inspector.load(Need::Prompt, |_, loader| item_files(loader))?;
        Ok(Self::masked(inspector, report, &sources))
    }

    /// Without the texts of skills and the like, which is quicker.
    pub fn of_prompt(inspector: &Inspector) -> Result<Self, UsageError> {
        let (report, ()) = inspector.load(Need::Prompt, |_, _| ())?;
        Ok(Self::masked(inspector, report, &[]))
    }

    fn masked(inspector: &Inspector, mut report: Report, sources: &[Arc<Source>]) -> Self {
        // The texts are hashed while their secrets are still in them.
        let instruction_hashes = hashes(&TextRecord::instructions(&report).unwrap_or_default());
        let item_hashes = hashes(&whole_texts(sources));
        // As files of the report they are masked with it, or withheld.
        report.files.extend(sources.iter().cloned());
        let report = inspector.finish(report, &KeyPath::default());

        let instructions = TextRecord::instructions(&report).unwrap_or_default();
        Self {
            instructions: with_fingerprints(instructions, &instruction_hashes),
            item_texts: with_fingerprints(whole_texts(sources), &item_hashes),
            report,
        }
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            instructions: Some(self.instructions.clone()),
            item_texts: Some(self.item_texts.clone()),
            ..Snapshot::of(&self.report)
        }
    }
}

/// Whether the item is a file that the agent reads or runs later, so that the prompt does not show
/// what has changed in it.
fn is_read_later(item: &Item) -> bool {
    use Capability::*;
    match item.capability {
        _ if !matches!(item.state, State::Active | State::OnDemand) => false,
        _ if item.definition.is_some() => false,
        ContextFiles => item.state == State::OnDemand,
        Skills | Commands | SlashCommands | Agents | Rules | Tools | ExtensionModules | Prompts
        | Instructions | Knowledge | Workflows => true,
        _ => false,
    }
}

/// They are read before the load ends, so that one outside the project is noticed.
fn item_files(loader: &Loader) -> Vec<Arc<Source>> {
    let report = loader.report();
    let mut indices: Vec<usize> = report.items_by_file().into_values().collect();
    indices.sort_unstable();
    let mut sources = Vec::new();
    for index in indices {
        let item = &report.items[index];
        if is_read_later(item)
            && let Some(file) = &item.file
            && let Ok(source) = loader.env.read_again(file)
        {
            sources.push(source);
        }
    }
    sources
}

fn whole_texts(sources: &[Arc<Source>]) -> Vec<TextRecord> {
    let mut texts = Vec::new();
    for source in sources {
        let file: PathBuf = source.path.clone().unwrap_or_default();
        texts.push(TextRecord::of_file(&file, source));
    }
    texts
}

fn hashes(texts: &[TextRecord]) -> HashMap<String, u64> {
    let with_hash = |text: &TextRecord| (text.file.clone(), text.hash_of_text());
    texts.iter().map(with_hash).collect()
}

fn with_fingerprints(mut texts: Vec<TextRecord>, hashes: &HashMap<String, u64>) -> Vec<TextRecord> {
    for text in &mut texts {
        text.fingerprint = hashes.get(&text.file).copied();
    }
    texts
}
