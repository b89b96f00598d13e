//! The differences between two reports, as data that borrows from neither.
//!
//! An [`Entry`] is one thing that differs, such as a server. Its [`Pair`]s are what is shown of that,
//! such as the server's URL on either side.

use std::path::PathBuf;

use super::keys::could_be_equal;
use super::lines::align;
use super::{Change, LEFT, RIGHT, RowKind, Wanted, cells, compare_trees};
use crate::model::{KeyPath, MASK, Node};
use crate::present::{self, Line, Tone, field};

pub struct Sheet {
    /// What each side is, in a few words.
    pub titles: [String; 2],
    pub entries: Vec<Entry>,
    /// Sentences on what explains the differences, and on what could not be compared.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topic {
    Key(KeyPath),
    /// One element of the list at this key.
    Element(KeyPath),
    Item {
        capability: String,
        name: String,
    },
    /// Instruction text, by the name of its file.
    Instructions(String),
}

pub struct Entry {
    pub topic: Topic,
    pub change: Change,
    pub sides: [Option<Held>; 2],
    pub pairs: Vec<Pair>,
}

/// All that one side has for an entry.
pub struct Held {
    pub value: Node,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
}

/// A value or a line of text, on either side.
pub struct Pair {
    /// The member of a definition that it is. Empty for any other pair.
    pub member: String,
    pub change: Change,
    pub cells: [Option<Cell>; 2],
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    /// The file and the line as a person would say them, or else the layer.
    pub source: String,
}

impl Topic {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Key(_) => "key",
            Self::Element(_) => "element",
            Self::Item { .. } => "item",
            Self::Instructions(_) => "instructions",
        }
    }

    /// What `explain` knows it by.
    pub fn name(&self) -> String {
        match self {
            Self::Key(key) | Self::Element(key) => key.to_string(),
            Self::Item { capability, name } => format!("{capability}:{name}"),
            Self::Instructions(file) => file.clone(),
        }
    }
}

impl Cell {
    /// A place without a text yet. `short` is the file's name for a person.
    pub fn at(file: PathBuf, short: &str, line: Option<usize>) -> Self {
        Self {
            text: String::new(),
            file: Some(file),
            line,
            source: present::at_line(short, line),
        }
    }

    /// The same place, with `value` as its text. Nothing of a string is left out.
    pub fn showing(&self, value: &Node) -> Self {
        let short = field::value(value).text();
        let text = if short.contains('…') {
            value.bare()
        } else {
            short
        };
        self.saying(text)
    }

    pub fn saying(&self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..self.clone()
        }
    }
}

impl Pair {
    pub fn new(change: Change, cells: [Option<Cell>; 2]) -> Self {
        Self {
            member: String::new(),
            change,
            cells,
        }
    }

    /// The members in which two definitions differ. `places` say where each is written.
    pub fn of_definitions(definitions: [&Node; 2], places: [&Cell; 2]) -> Vec<Self> {
        let trees = definitions.map(Some);
        let mut pairs: Vec<Self> = Vec::new();
        for mut row in compare_trees(trees, Wanted::Differences) {
            let member = row.key.to_string();
            // A list here is mostly a command's arguments, which read best together.
            if pairs.last().is_some_and(|last| last.member == member) {
                continue;
            }
            row.kind = RowKind::Value;
            let values = row.values(trees);
            pairs.push(Self {
                member,
                change: Change::of(values, super::change_between),
                cells: [LEFT, RIGHT].map(|side| Some(places[side].showing(values[side]?))),
            });
        }
        pairs
    }

    /// The lines of two masked texts, aligned. Two lines that may differ only behind their masks
    /// are `Unknown`.
    pub fn of_texts(texts: [&[Cell]; 2]) -> Vec<Self> {
        let [left, right] = texts.map(|lines| {
            let lines = lines.iter().map(|line| line.text.trim_end());
            lines.collect::<Vec<&str>>()
        });
        let mut pairs = Vec::new();
        for row in align(&left, &right) {
            let cells = [LEFT, RIGHT].map(|side| Some(texts[side][row.lines[side]? - 1].clone()));
            let mut change = row.change;
            if let [Some(left), Some(right)] = &cells
                && could_be_equal(&left.text, &right.text)
                && left.text.split(MASK).all(|part| right.text.contains(part))
            {
                change = Change::Unknown;
            }
            pairs.push(Self::new(change, cells));
        }
        pairs
    }

    /// The two texts, with the words that differ marked.
    pub fn texts(&self) -> [Line; 2] {
        let texts = [LEFT, RIGHT].map(|side| Some(self.cells[side].as_ref()?.text.as_str()));
        cells(self.change, texts)
    }

    /// A line for each side that has something, with its place.
    pub fn lines(&self) -> Vec<Line> {
        let signs = [Line::of(Tone::Removed, "- "), Line::of(Tone::Added, "+ ")];
        let mut lines = Vec::new();
        for (side, text) in self.texts().into_iter().enumerate() {
            let Some(cell) = &self.cells[side] else {
                continue;
            };
            let mut line = match self.change {
                Change::Same if side == LEFT => continue,
                Change::Same => Line::new().plain("  "),
                _ => signs[side].clone(),
            };
            line = line.hang();
            if !self.member.is_empty() {
                line = line.dim(format!("{}: ", self.member));
            }
            lines.push(line.then(text).dim(format!("  {}", cell.source)));
        }
        lines
    }
}

impl Entry {
    /// What the mark and the values would leave unsaid.
    pub fn remark(&self) -> Option<&'static str> {
        let looks_the_same = |pair: &Pair| match &pair.cells {
            [Some(left), Some(right)] => left.text == right.text && left.text.contains(MASK),
            _ => false,
        };
        match self.change {
            Change::Reordered => Some("the order differs"),
            Change::Unknown => Some("masked, so it may or may not be the same"),
            Change::Changed if self.pairs.iter().all(looks_the_same) => Some("a secret differs"),
            _ => None,
        }
    }

    pub fn heading(&self) -> Line {
        let heading = Line::of(Tone::Strong, self.topic.name());
        match self.remark() {
            Some(remark) => heading.dim(format!("  {remark}")),
            None => heading,
        }
    }
}

impl Sheet {
    /// "3 differences", and how many could not be told.
    pub fn totals(&self) -> String {
        let count = |wanted: Change| {
            let entries = self.entries.iter();
            entries.filter(|entry| entry.change == wanted).count()
        };
        let unknown = count(Change::Unknown);
        let differences = self.entries.len() - count(Change::Same) - unknown;
        let mut totals = present::count(differences, "difference");
        if unknown > 0 {
            totals += &format!(", {unknown} unknown");
        }
        totals
    }

    /// The two titles, and then each entry with its pairs below it.
    pub fn lines(&self) -> Vec<Line> {
        let [left, right] = &self.titles;
        let mut lines = vec![
            Line::of(Tone::Removed, format!("- {left}")),
            Line::of(Tone::Added, format!("+ {right}")),
        ];
        let mut last_heading = Line::new();
        for entry in &self.entries {
            // The elements of one list stand below one heading.
            let heading = entry.heading();
            if heading != last_heading {
                lines.push(Line::new());
                lines.push(heading.clone());
                last_heading = heading;
            }
            for pair in &entry.pairs {
                lines.extend(pair.lines().into_iter().map(|line| line.indented(2)));
            }
        }
        lines.push(Line::new());
        if self.entries.is_empty() {
            lines.push(Line::new().plain("No differences."));
        } else {
            lines.push(Line::new().plain(format!("{}.", self.totals())));
        }
        lines.extend(self.notes.iter().map(|note| Line::new().dim(note)));
        lines
    }
}
