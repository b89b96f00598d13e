//! What is in effect in one snapshot and not in another: keys, single list elements, items and
//! instruction text.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use indexmap::IndexMap;

use super::{OriginRecord, Snapshot, TextRecord};
use crate::model::{Capability, KeyPath, Node, Origin};
use crate::present::diff::{
    Change, KeyRow, LEFT, RIGHT, RowKind, Wanted, change_between, compare_trees, looks,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject<'s> {
    Key(KeyPath),
    /// One element of the list at this key.
    Element(KeyPath),
    /// An item that is in use on at least one side. Every instruction file counts as one.
    Item {
        capability: &'s str,
        name: &'s str,
    },
}

/// What one snapshot has for a subject.
#[derive(Clone, Copy, Debug, Default)]
pub struct Side<'s> {
    /// `None` for an item without a definition.
    pub value: Option<&'s Node>,
    /// The layer of a value, or the level of an item.
    pub layer: &'s str,
    pub file: Option<&'s str>,
    pub line: Option<usize>,
    pub description: Option<&'s str>,
    /// The text of an item's file. `None` unless both snapshots keep that kind of text.
    pub text: Option<&'s TextRecord>,
}

#[derive(Debug)]
pub struct Difference<'s> {
    pub subject: Subject<'s>,
    pub change: Change,
    pub sides: [Option<Side<'s>>; 2],
}

/// The differences, keys first and in the order of the tree.
pub fn compare<'s>(left: &'s Snapshot, right: &'s Snapshot) -> Vec<Difference<'s>> {
    compare_wanting([left, right], Wanted::Differences)
}

pub fn compare_wanting<'s>(snapshots: [&'s Snapshot; 2], wanted: Wanted) -> Vec<Difference<'s>> {
    let mut found = settings(snapshots, wanted);
    for item in items(snapshots) {
        if item.change != Change::Same || wanted == Wanted::Everything {
            found.push(item);
        }
    }
    found
}

fn settings<'s>(snapshots: [&'s Snapshot; 2], wanted: Wanted) -> Vec<Difference<'s>> {
    let trees = snapshots.map(|snapshot| Some(&*snapshot.effective));
    let origins = snapshots.map(Origins::of);
    let mut found = Vec::new();
    for row in compare_trees(trees, wanted) {
        let values = row.values(trees);
        let sides = [LEFT, RIGHT].map(|side| origins[side].side(&row, side, values[side]?));
        let subject = match row.kind {
            RowKind::Value => Subject::Key(row.key),
            RowKind::Element(_) => Subject::Element(row.key),
        };
        found.push(Difference {
            subject,
            change: row.change,
            sides,
        });
    }
    found
}

/// Where the fields of one snapshot were written, by their pointers.
struct Origins<'s>(HashMap<&'s str, &'s OriginRecord<'s>>);

impl<'s> Origins<'s> {
    fn of(snapshot: &'s Snapshot) -> Self {
        let mut by_pointer = HashMap::new();
        for field in &snapshot.fields {
            if let Some(origin) = &field.origin {
                by_pointer.insert(field.pointer.as_str(), origin);
            }
        }
        Self(by_pointer)
    }

    /// `value` with the origin of the nearest field at or above it.
    fn side(&self, row: &KeyRow, side: usize, value: &'s Node) -> Option<Side<'s>> {
        // A list that layers add to has no field of its own, so its first element stands for it.
        let key = row.path(side)?.child(0);
        let mut lengths = (1..=key.len()).rev();
        let origin = lengths.find_map(|length| self.0.get(&*key.prefix(length).pointer()));
        Some(Side {
            value: Some(value),
            layer: origin.map_or("", |origin| &origin.layer),
            file: origin.and_then(|origin| origin.file.as_deref()),
            line: origin.and_then(|origin| origin.line),
            ..Side::default()
        })
    }
}

fn items<'s>(snapshots: [&'s Snapshot; 2]) -> Vec<Difference<'s>> {
    let mut by_name: IndexMap<(&str, &str), [Vec<Side>; 2]> = IndexMap::new();
    for side in [LEFT, RIGHT] {
        let texts = texts_by_file(snapshots, side);
        let mut listed_files = HashSet::new();
        for item in &snapshots[side].items {
            if !item.is_active() && !item.on_demand {
                continue;
            }
            // Reports of 0.1.0 have the longer name for every target's commands.
            let capability = match &*item.capability {
                "slash-commands" => "commands",
                other => other,
            };
            let file = item.file.as_deref();
            listed_files.extend(file);
            by_name.entry((capability, &item.name)).or_default()[side].push(Side {
                value: item.definition.as_deref(),
                layer: &item.level,
                file,
                line: item.line,
                description: item.description.as_deref(),
                text: file.and_then(|file| texts.get(file).copied()),
            });
        }
        // Some text reaches the prompt from a file that is no item, such as an agent's memory.
        for (file, text) in texts {
            if listed_files.contains(file) {
                continue;
            }
            let name = Path::new(file).file_name().and_then(|name| name.to_str());
            let key = (Capability::ContextFiles.id(), name.unwrap_or(file));
            by_name.entry(key).or_default()[side].push(Side {
                file: Some(file),
                text: Some(text),
                ..Side::default()
            });
        }
    }

    let mut found = Vec::new();
    for ((capability, name), namesakes) in by_name {
        for sides in pair_up(capability, namesakes) {
            found.push(Difference {
                subject: Subject::Item { capability, name },
                change: Change::of(sides, change_of_item),
                sides,
            });
        }
    }
    found
}

/// The texts of one side, of the kinds that the other side keeps too.
fn texts_by_file<'s>(
    snapshots: [&'s Snapshot; 2],
    side: usize,
) -> IndexMap<&'s str, &'s TextRecord> {
    let instructions = snapshots.map(|snapshot| snapshot.instructions.as_ref());
    let item_texts = snapshots.map(|snapshot| snapshot.item_texts.as_ref());
    let mut by_file = IndexMap::new();
    for kind in [instructions, item_texts] {
        if let [Some(left), Some(right)] = kind {
            for text in [left, right][side] {
                by_file.insert(text.file.as_str(), text);
            }
        }
    }
    by_file
}

fn change_of_item(left: Side, right: Side) -> Change {
    if let (Some(left), Some(right)) = (left.value, right.value) {
        return change_between(left, right);
    }
    if let (Some(left), Some(right)) = (left.text, right.text) {
        return left.change_to(right);
    }
    if let (Some(left), Some(right)) = (left.description, right.description) {
        let [left, right] = [left, right].map(|text| Node::new(text, Origin::default()));
        return change_between(&left, &right);
    }
    Change::Same
}

/// What two items of one name must have in common to be taken for the same one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    DefinitionAndFile,
    Definition,
    File,
    Level,
    Name,
}

impl Likeness {
    const STRONGEST_FIRST: [Self; 5] = [
        Self::DefinitionAndFile,
        Self::Definition,
        Self::File,
        Self::Level,
        Self::Name,
    ];

    /// `None` if the item has no such thing.
    fn of(self, item: &Side) -> Option<String> {
        match self {
            Self::DefinitionAndFile => Some(format!("{} {}", looks(item.value?), item.file?)),
            Self::Definition => item.value.map(looks),
            Self::File => item.file.map(str::to_owned),
            Self::Level => Some(item.layer.to_owned()),
            Self::Name => Some(String::new()),
        }
    }
}

/// Several hooks or instruction files share a name, so it must be found out which is which.
fn pair_up<'s>(capability: &str, [left, right]: [Vec<Side<'s>>; 2]) -> Vec<[Option<Side<'s>>; 2]> {
    let mut pairs: Vec<[Option<Side>; 2]> = left.into_iter().map(|own| [Some(own), None]).collect();
    let mut unpaired: Vec<Option<Side>> = right.into_iter().map(Some).collect();
    for likeness in Likeness::STRONGEST_FIRST {
        // The user's instructions do not stand in for the project's, as a skill would.
        if likeness == Likeness::Name && capability == Capability::ContextFiles.id() {
            break;
        }
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, item) in unpaired.iter().enumerate() {
            if let Some(sign) = item.as_ref().and_then(|item| likeness.of(item)) {
                waiting.entry(sign).or_default().push_back(index);
            }
        }
        for pair in &mut pairs {
            if let [Some(own), None] = pair
                && let Some(candidates) = likeness.of(own).and_then(|sign| waiting.get_mut(&sign))
                && let Some(index) = candidates.pop_front()
            {
                pair[RIGHT] = unpaired[index].take();
            }
        }
    }
    pairs.extend(unpaired.into_iter().flatten().map(|own| [None, Some(own)]));
    pairs
}
