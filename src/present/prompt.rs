//! A prompt's budget: what each source costs, and what the total leaves out.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;

use super::{Line, Tone, count, location};
use crate::model::{
    Capability, Change, Destination, Fix, Item, KeyPath, Part, PartKind, Prompt, Recording, Report,
    Start,
};

/// The usual rule of thumb for English text. Real tokenizers differ by model.
const BYTES_PER_TOKEN: usize = 4;

/// The width of the widest [`Source::kind`], with a gap after it.
const KIND_WIDTH: usize = 13;

/// The width of a size and a number of tokens.
const FIGURES_WIDTH: usize = 19;

const NOT_COUNTED: &str = "not counted";

/// A narrower row has no room for the kind.
const MIN_COLUMNS_FOR_KIND: usize = 64;

/// All the text that comes from one place.
pub struct Source {
    /// The index of its first part.
    pub part: usize,
    /// The index of the item that it belongs to.
    pub item: Option<usize>,
    /// What to call it.
    pub name: String,
    /// The name is a path, and so its end tells more than its start.
    is_named_by_path: bool,
    /// What sort of thing it is: `skill`, `tool`, `yours` for other text of the user's.
    pub kind: &'static str,
    /// `None` for a placeholder, whose real text is unknown.
    pub bytes: Option<usize>,
    /// What the agent cuts from it.
    pub cut: Option<String>,
    pub tone: Tone,
}

#[derive(Default)]
pub struct Budget {
    /// The largest first.
    pub sources: Vec<Source>,
    /// For each part, the index of its source.
    pub source_of: Vec<usize>,
    pub bytes: usize,
    /// What the model also gets, as phrases such as "tool definitions".
    pub uncounted: Vec<String>,
}

/// What makes parts one source.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'p> {
    Item(usize),
    Text(&'p str, Option<&'p Path>),
}

impl Budget {
    pub fn of(report: &Report, prompt: &Prompt) -> Self {
        let item_of_file = report.items_by_file();
        let mut sources: IndexMap<Identity, Source> = IndexMap::new();
        let mut identities = Vec::new();
        let mut colours = 0;
        for (index, part) in prompt.parts.iter().enumerate() {
            let file = part.file.as_deref();
            let item = match (part.item, file) {
                (None, Some(file)) if part.kind == PartKind::User => {
                    item_of_file.get(file).copied()
                }
                (item, _) => item,
            };
            let identity = || item.map_or(Identity::Text(&part.label, file), Identity::Item);
            let source = sources.entry(identity()).or_insert_with(|| {
                let mut source = Source::new(report, part, index, item);
                if part.kind == PartKind::User || source.kind == "server" {
                    source.tone = Tone::Layer(colours);
                    colours += 1;
                }
                source
            });
            source.bytes = source.bytes.map(|bytes| bytes + part.bytes());
            if part.cut.is_some() {
                source.cut.clone_from(&part.cut);
            }
            identities.push(identity());
        }
        sources.sort_by_cached_key(|_, source| Reverse(source.bytes));
        let index_of = |identity| sources.get_index_of(identity).unwrap_or_default();
        let source_of = identities.iter().map(index_of).collect();
        let sources: Vec<Source> = sources.into_values().collect();
        Self {
            bytes: sources.iter().filter_map(|source| source.bytes).sum(),
            uncounted: match &prompt.recording {
                Some(recording) => recording.uncounted.clone(),
                None => unpredicted(report, &sources),
            },
            sources,
            source_of,
        }
    }

    /// Such as `62 kB, ~15500 tokens (estimate)`.
    pub fn total(&self) -> String {
        let tokens = estimated_tokens(self.bytes);
        format!("{}, ~{tokens} tokens (estimate)", size(self.bytes))
    }

    /// What the total leaves out. It belongs beside the total, wherever that is shown.
    pub fn not_counted(&self) -> Option<Line> {
        if self.uncounted.is_empty() {
            return None;
        }
        let label = Line::of(Tone::Warning, "Not counted: ");
        Some(label.plain(format!("{}.", self.uncounted.join("; "))))
    }

    /// The sum for each kind of source, largest first, if that says more than the rows do.
    pub fn by_kind(&self) -> Option<Line> {
        let mut sums: IndexMap<&str, usize> = IndexMap::new();
        let mut sized_sources = 0;
        for source in &self.sources {
            if let Some(bytes) = source.bytes {
                *sums.entry(source.kind).or_default() += bytes;
                sized_sources += 1;
            }
        }
        if sums.len() < 2 || sums.len() == sized_sources {
            return None;
        }
        sums.sort_by_cached_key(|_, bytes| Reverse(*bytes));
        let sums = sums
            .iter()
            .map(|(kind, bytes)| format!("{kind} {}", size(*bytes)));
        Some(
            Line::new()
                .dim("By kind: ")
                .plain(sums.collect::<Vec<_>>().join(", ")),
        )
    }

    /// A source's kind, name, bar and size, in `columns`.
    pub fn row(&self, index: usize, columns: usize) -> Line {
        let source = &self.sources[index];
        let mut row = Line::new();
        if columns >= MIN_COLUMNS_FOR_KIND {
            row = row.dim(source.kind).padded(KIND_WIDTH);
        }
        let bar_width = (columns / 6).clamp(3, 16);
        let figures_width = match source.bytes {
            Some(_) => bar_width + FIGURES_WIDTH,
            None => NOT_COUNTED.len(),
        };
        let name_width = columns.saturating_sub(row.width() + 1 + figures_width);
        let scissors = Line::of(Tone::Warning, if source.cut.is_some() { " ✂" } else { "" });
        let name = source.label(name_width.saturating_sub(scissors.width()));
        row = row.then(name.then(scissors).padded(name_width).plain(" "));
        let Some(bytes) = source.bytes else {
            return row.dim(NOT_COUNTED).clipping();
        };
        let largest = self.sources[0].bytes.unwrap_or_default().max(1);
        let bar = "■".repeat((bytes * bar_width).div_ceil(largest));
        let tokens = format!("~{} tok", estimated_tokens(bytes));
        row.then(Line::of(source.tone, bar).padded(bar_width))
            .dim(format!("{:>8}{tokens:>11}", size(bytes)))
            .clipping()
    }
}

impl Source {
    fn new(report: &Report, part: &Part, index: usize, item_index: Option<usize>) -> Self {
        let item = item_index.map(|index| &report.items[index]);
        let listed_as = item.and_then(|item| Some((noun(item.capability)?, item)));
        let (kind, name) = match listed_as {
            Some((noun, item)) => (noun, item.name.clone()),
            None => (part.kind.word(), name(report, part)),
        };
        let is_path = |file: &Path| listed_as.is_none() && report.short(file) == name;
        Self {
            part: index,
            item: item_index,
            is_named_by_path: part.file.as_deref().is_some_and(is_path),
            name,
            kind,
            bytes: (part.kind != PartKind::Placeholder).then_some(0),
            cut: None,
            tone: Tone::Dim,
        }
    }

    /// Its name in its colour, in at most `columns`.
    pub fn label(&self, columns: usize) -> Line {
        let name = Line::of(self.tone, &self.name);
        if self.is_named_by_path {
            name.clipped_left(columns)
        } else {
            name.clipped_after_word(columns)
        }
    }

    pub fn item<'r>(&self, report: &'r Report) -> Option<&'r Item> {
        report.items.get(self.item?)
    }

    /// The edit that takes it out of the prompt: its item's switch, or the removal of its setting.
    pub fn switch_off(&self, report: &Report) -> Option<Fix> {
        if let Some(item) = self.item(report) {
            return item.switch_off.as_deref().cloned();
        }
        let part = &report.prompt.as_ref()?.parts[self.part];
        let layer = report.layer(report.layer_of_file(part.file.as_deref()?)?);
        let key = KeyPath::dotted(&part.label);
        layer.applied()?.find(&key)?;
        let summary = format!("Remove {key} from {}", layer.id);
        let from = Destination::Layer(layer.id.clone());
        Some(Fix::new(summary, Change::Unset { from, key }))
    }
}

/// The word for an item that is known by its name, and not by its file.
fn noun(capability: Capability) -> Option<&'static str> {
    match capability {
        Capability::Skills => Some("skill"),
        Capability::Commands | Capability::SlashCommands => Some("command"),
        Capability::Agents => Some("agent"),
        Capability::Mcps => Some("server"),
        Capability::Hooks => Some("hook"),
        _ => None,
    }
}

/// A short name for where a part comes from.
fn name(report: &Report, part: &Part) -> String {
    match (&part.file, part.kind) {
        // In a settings file, the label is the key.
        (Some(file), PartKind::User) if report.layer_of_file(file).is_some() => {
            format!("{} in {}", part.label, report.short(file))
        }
        (Some(file), PartKind::User) => report.short(file),
        _ => part.label.clone(),
    }
}

/// What a predicted prompt lacks of all that the model gets.
fn unpredicted(report: &Report, sources: &[Source]) -> Vec<String> {
    let mut phrases = Vec::new();
    let has_kind = |kind: PartKind| sources.iter().any(|source| source.kind == kind.word());
    if has_kind(PartKind::Placeholder) || has_kind(PartKind::StandIn) {
        phrases.push(format!("{}'s own text", report.target));
    }
    phrases.push("tool definitions".to_owned());
    let counted: HashSet<usize> = sources.iter().filter_map(|source| source.item).collect();
    let left_out = |capability| {
        let items = report.items.iter().enumerate();
        let of_kind = items.filter(|(_, item)| item.capability == capability && item.is_active());
        of_kind
            .filter(|(index, _)| !counted.contains(index))
            .count()
    };
    match left_out(Capability::Mcps) {
        0 => {}
        servers => phrases.push(count(servers, "MCP server")),
    }
    if left_out(Capability::Hooks) > 0 {
        phrases.push("what hooks print".to_owned());
    }
    // If some skills are in the prompt, the others are left out by the agent too.
    let skills = left_out(Capability::Skills);
    if skills > 0 && !sources.iter().any(|source| source.kind == "skill") {
        phrases.push(format!("any mention of {}", count(skills, "skill")));
    }
    phrases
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

/// How the request was got, and why not in the usual way.
pub fn origin(report: &Report, recording: &Recording) -> Line {
    let agent = report.target;
    let model = match &recording.model {
        Some(model) => format!(", for {model}"),
        None => String::new(),
    };
    let headless = format!("Recorded from a headless start of {agent}{model}.");
    let because = |reason: &str| Line::of(Tone::Warning, format!("{headless} {reason}"));
    match recording.start {
        Start::Interactive => Line::new().plain(format!(
            "Recorded from an interactive start of {agent}{model}."
        )),
        Start::Headless => Line::new().plain(&headless),
        Start::HeadlessAfterDialog => {
            because("In a terminal it waits at a dialog: start it here once, and answer that.")
        }
        Start::HeadlessAfterExit => because("In a terminal it exited without sending anything."),
    }
}

/// One line for each stretch of predicted text that the agent did not send.
pub fn not_sent(report: &Report, recording: &Recording) -> Vec<Line> {
    let mut lines = Vec::new();
    for part in &recording.not_sent {
        let place = match &part.file {
            Some(file) => location(report, file, part.first_line()),
            None => part.label.clone(),
        };
        let amount = count(part.text.lines().count(), "line");
        let mark = Line::of(Tone::Warning, "! ").hang();
        lines.push(mark.plain(format!("Predicted, but not sent: {amount} from {place}")));
    }
    lines
}

pub fn error(prompt: &Prompt) -> Option<Line> {
    let error = prompt.error.as_ref()?;
    Some(Line::of(Tone::Error, "✗ ").hang().plain(error))
}

pub fn notes(prompt: &Prompt) -> Vec<Line> {
    let notes = prompt.notes.iter();
    notes
        .map(|note| Line::new().dim("• ").hang().dim(note))
        .collect()
}
