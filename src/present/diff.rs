//! Two layers side by side, by key or as text.

use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, DiffTag, TextDiff};
use unicode_segmentation::UnicodeSegmentation;

use super::{Line, Tone, field, layer};
use crate::model::{KeyPath, LayerId, LayerKind, Node, Report, Source};

/// After this long the comparison settles for a coarser, still correct, alignment.
const PATIENCE: Duration = Duration::from_millis(150);
/// Longer lines are marked whole.
const MAX_WORD_DIFF_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Layer(LayerId),
    Effective,
}

impl Side {
    /// Every side that has something to compare.
    pub fn all(report: &Report) -> impl Iterator<Item = Self> {
        let has_content =
            |id: &LayerId| report.layer(*id).tree.is_some() || report.layer(*id).source.is_some();
        report
            .layer_ids()
            .filter(has_content)
            .map(Self::Layer)
            .chain([Self::Effective])
    }

    /// The writable layer against the strongest other one.
    pub fn usual_pair(report: &Report) -> [Self; 2] {
        let has_values = |id: &LayerId| {
            report.layer(*id).kind != LayerKind::Defaults
                && report
                    .layer(*id)
                    .settings()
                    .is_some_and(|tree| tree.members().next().is_some())
        };
        let used: Vec<_> = report
            .layer_ids()
            .filter(has_values)
            .filter(|id| report.layer(*id).is_loaded())
            .collect();
        let left = report
            .global_layer()
            .filter(|id| used.contains(id))
            .or(used.len().checked_sub(2).map(|index| used[index]))
            .unwrap_or(LayerId::DEFAULTS);
        [
            Self::Layer(left),
            used.into_iter()
                .rfind(|id| *id != left)
                .map_or(Self::Effective, Self::Layer),
        ]
    }

    pub fn named(report: &Report, name: &str) -> Option<Self> {
        if name == "effective" {
            Some(Self::Effective)
        } else {
            report.layer_named(name).map(Self::Layer)
        }
    }

    pub fn id(self, report: &Report) -> &str {
        if let Self::Layer(id) = self {
            &report.layer(id).id
        } else {
            "effective"
        }
    }

    pub fn title(self, report: &Report) -> Line {
        match self {
            Self::Layer(id) => {
                layer::badge(report, id).dim(format!("  {}", layer::file(report, id)))
            }
            Self::Effective => Line::of(Tone::Strong, "effective"),
        }
    }

    fn tree(self, report: &Report) -> Option<&Node> {
        if let Self::Layer(id) = self {
            report.layer(id).tree.as_ref()
        } else {
            Some(&report.effective)
        }
    }

    /// The layer's own text where that may be shown, else its values as YAML.
    pub fn source(self, report: &Report) -> Arc<Source> {
        let own = if let Self::Layer(id) = self {
            report
                .layer(id)
                .source
                .clone()
                .filter(|_| !report.layer(id).private)
        } else {
            None
        };
        own.unwrap_or_else(|| {
            Arc::new(Source::inline(
                &self
                    .tree(report)
                    .and_then(|tree| serde_yaml::to_string(tree).ok())
                    .unwrap_or_default(),
            ))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    Changed,
    OnlyLeft,
    OnlyRight,
    /// A list has the same elements in another order.
    Reordered,
    /// Both sides are masked, and nothing is left to tell whether they are equal.
    Unknown,
}

impl Change {
    fn of<T>(sides: &[Option<T>; 2], same: bool) -> Self {
        match sides {
            [Some(_), None] => Self::OnlyLeft,
            [None, Some(_)] => Self::OnlyRight,
            _ if same => Self::Same,
            _ => Self::Changed,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Changed => "changed",
            Self::OnlyLeft => "only-left",
            Self::OnlyRight => "only-right",
            Self::Reordered => "reordered",
            Self::Unknown => "unknown",
        }
    }

    pub fn mark(self) -> Line {
        match self {
            Self::Same => Line::new().plain("  "),
            Self::Changed | Self::Reordered => Line::of(Tone::Warning, "≠ "),
            Self::Unknown => Line::new().dim("? "),
            Self::OnlyLeft => Line::of(Tone::Removed, "< "),
            Self::OnlyRight => Line::of(Tone::Added, "> "),
        }
    }
}

pub struct KeyRow {
    pub key: KeyPath,
    pub change: Change,
}

impl KeyRow {
    pub fn values<'r>(&self, report: &'r Report, sides: [Side; 2]) -> [Option<&'r Node>; 2] {
        sides.map(|side| side.tree(report)?.find(&self.key))
    }

    pub fn cells(&self, report: &Report, sides: [Side; 2]) -> [Line; 2] {
        let texts = self
            .values(report, sides)
            .map(|node| node.map(|node| field::value(node).text()));
        highlight(self.change, texts.each_ref().map(Option::as_deref)).map(|cell| {
            if cell.spans.is_empty() {
                cell.dim("·")
            } else {
                cell
            }
        })
    }
}

/// One row for each value of either side, so that formats do not matter.
pub fn by_key(report: &Report, sides: [Side; 2]) -> Vec<KeyRow> {
    fn compare(nodes: [Option<&Node>; 2], key: &mut KeyPath, rows: &mut Vec<KeyRow>) {
        let mut names: Vec<_> = nodes
            .into_iter()
            .flatten()
            .flat_map(Node::members)
            .map(|(name, _)| name)
            .collect();
        if !key.is_empty() && (names.is_empty() || !nodes.into_iter().flatten().all(Node::is_table))
        {
            return rows.push(KeyRow {
                key: key.clone(),
                change: Change::of(&nodes, nodes[0] == nodes[1]),
            });
        }
        KeyPath::sort_names(&mut names);
        for name in names {
            key.push(name);
            compare(nodes.map(|node| node?.get(name)), key, rows);
            key.pop();
        }
    }
    let mut rows = Vec::new();
    compare(
        sides.map(|side| side.tree(report)),
        &mut KeyPath::default(),
        &mut rows,
    );
    rows
}

pub struct TextRow {
    /// The number of the line on each side.
    pub lines: [Option<usize>; 2],
    pub change: Change,
}

impl TextRow {
    /// The two lines, with secrets masked.
    pub fn texts(&self, sources: &[Arc<Source>; 2]) -> [Option<String>; 2] {
        [0, 1].map(|side| {
            self.lines[side].map(|line| sources[side].shown(sources[side].line_range(line)))
        })
    }

    pub fn cells(&self, sources: &[Arc<Source>; 2]) -> [Line; 2] {
        highlight(
            self.change,
            self.texts(sources).each_ref().map(Option::as_deref),
        )
    }

    pub fn number(&self, side: usize, digits: usize) -> Line {
        Line::new().dim(format!(
            "{:>digits$} ",
            self.lines[side]
                .map(|line| line.to_string())
                .unwrap_or_default()
        ))
    }
}

/// The lines of two texts, aligned. The raw text decides what differs, so two secrets never pass for the same.
pub fn by_line(sources: &[Arc<Source>; 2]) -> Vec<TextRow> {
    let [left, right] = sources
        .each_ref()
        .map(|source| source.text().lines().collect::<Vec<_>>());
    let mut rows = Vec::new();
    for change in similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &left,
        &right,
        Some(Instant::now() + PATIENCE),
    ) {
        let (tag, mut old, mut new) = change.as_tag_tuple();
        for _ in 0..old.len().max(new.len()) {
            let lines = [old.next(), new.next()].map(|index| index.map(|index| index + 1));
            rows.push(TextRow {
                change: Change::of(&lines, tag == DiffTag::Equal),
                lines,
            });
        }
    }
    rows
}

/// Marks the words in which two texts differ. Where they share no word, marking each would only be noise.
fn highlight(change: Change, texts: [Option<&str>; 2]) -> [Line; 2] {
    let [left, right] = texts.map(Option::unwrap_or_default);
    if change == Change::Same {
        return [left, right].map(|text| Line::new().plain(text));
    }
    let is_short = left.len() + right.len() <= MAX_WORD_DIFF_BYTES;
    let [old, new] = [left, right].map(|text| {
        text.split_word_bounds()
            .filter(|_| is_short)
            .collect::<Vec<_>>()
    });
    if left == right
        || !old
            .iter()
            .any(|word| word.starts_with(char::is_alphanumeric) && new.contains(word))
    {
        return [Line::of(Tone::Removed, left), Line::of(Tone::Added, right)];
    }
    TextDiff::from_slices(&old, &new).iter_all_changes().fold(
        Default::default(),
        |[old, new], word| match word.tag() {
            ChangeTag::Equal => [
                old.add(Tone::Removed, word.value()),
                new.add(Tone::Added, word.value()),
            ],
            ChangeTag::Delete => [old.add(Tone::RemovedWord, word.value()), new],
            ChangeTag::Insert => [old, new.add(Tone::AddedWord, word.value())],
        },
    )
}
