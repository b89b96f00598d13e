//! Decides which written entry becomes which wanted one.
//!
//! A table's members are matched by name. A list's elements are matched by value, so that each
//! keeps its comments wherever it goes. From `[a, b, c, d, e]` to `[d, a, b, X, e, Y]`:
//!
//! | wanted | slot | why |
//! | --- | --- | --- |
//! | `d` | `Moved(3)` | `a`, `b` and `e` are the most that can stay in their order |
//! | `a`, `b` | `Kept(0)`, `Kept(1)` | |
//! | `X` | `Changed` from 2 | between `b` and `e`, one element went and one came |
//! | `e` | `Kept(4)` | |
//! | `Y` | `New` | |

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};

use super::outline::{Collection, Entry, Kind};
use crate::formats::Format;
use crate::model::{KeyPath, Node, Value};

const MERGE_KEY: &str = "<<";

/// One entry of the result. A number is an index of the written entries, and an entry that no slot
/// names is removed. The indexes of `Kept` and `Changed` slots rise.
pub enum Slot<'a> {
    Kept(usize),
    Moved(usize),
    Changed {
        index: usize,
        current: &'a Node,
        wanted: &'a Node,
    },
    /// The key is empty for an element.
    New {
        key: KeyPath,
        value: &'a Node,
    },
}

impl Slot<'_> {
    /// The written entry that this slot is made from.
    pub fn index(&self) -> Option<usize> {
        match self {
            Self::Kept(index) | Self::Moved(index) | Self::Changed { index, .. } => Some(*index),
            Self::New { .. } => None,
        }
    }

    /// As [`Self::index`], but only if that entry stays where it is.
    pub fn place(&self) -> Option<usize> {
        match self {
            Self::Moved(_) => None,
            _ => self.index(),
        }
    }
}

/// `None` if `written` is not what `current` was read from, or cannot become `wanted`.
pub fn slots<'a>(
    written: &Collection,
    current: &'a Node,
    wanted: &'a Node,
    format: Format,
) -> Option<Vec<Slot<'a>>> {
    if !written.can_become(current) || !written.can_become(wanted) {
        return None;
    }
    match written.kind {
        Kind::Table => Some(members(&written.entries, current, wanted, format)),
        Kind::List if written.entries.len() != current.items().len() => None,
        Kind::List => Some(elements(current.items(), wanted.items())),
    }
}

fn members<'a>(
    entries: &[Entry],
    current: &'a Node,
    wanted: &'a Node,
    format: Format,
) -> Vec<Slot<'a>> {
    let all: Vec<&Entry> = entries.iter().collect();
    let by_name = group_by_name(&all, 0);
    // A merge key cannot leave one member out. It goes, and its other members are written out.
    let keeps_merges = current
        .members()
        .all(|(name, _)| by_name.contains_key(name) || wanted.get(name).is_some());

    let mut slots = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some(name) = entry.key.first() else {
            slots.push(Slot::Kept(index));
            continue;
        };
        let is_merge = format == Format::Yaml && name.text == MERGE_KEY;
        if is_merge && current.get(MERGE_KEY).is_none() {
            if keeps_merges {
                slots.push(Slot::Kept(index));
            }
            continue;
        }
        // The target may read a key as another name, which is no reason to touch it.
        let Some(current) = entry.find_in(current) else {
            slots.push(Slot::Kept(index));
            continue;
        };
        let Some(wanted) = entry.find_in(wanted) else {
            continue;
        };
        // Of duplicate keys only the last is read, so the others can stay as they are.
        let last_of_name = by_name.get(name.text.as_str()).and_then(|same| same.last());
        let is_read = entry.key.len() > 1 || last_of_name.is_some_and(|e| e.start == entry.start);
        if is_read && current != wanted {
            slots.push(Slot::Changed {
                index,
                current,
                wanted,
            });
        } else {
            slots.push(Slot::Kept(index));
        }
    }

    for (name, value) in wanted.members() {
        let written = by_name.get(name).map_or(&[][..], Vec::as_slice);
        let is_inherited = written.is_empty() && keeps_merges && current.get(name) == Some(value);
        if !is_inherited {
            add_unwritten(written, KeyPath::from_iter([name]), value, &mut slots);
        }
    }
    slots
}

/// Adds what the `entries` whose keys start with `key` leave out of `value`.
fn add_unwritten<'a>(entries: &[&Entry], key: KeyPath, value: &'a Node, slots: &mut Vec<Slot<'a>>) {
    if entries.iter().any(|entry| entry.key.len() == key.len()) {
        return;
    }
    if entries.is_empty() || value.members().next().is_none() {
        slots.push(Slot::New { key, value });
        return;
    }
    // Only dotted keys lead here, as in TOML's `{ a.b = 1 }`, and new members must be dotted too.
    let by_name = group_by_name(entries, key.len());
    for (name, member) in value.members() {
        let written = by_name.get(name).map_or(&[][..], Vec::as_slice);
        add_unwritten(written, key.child(name), member, slots);
    }
}

fn group_by_name<'e>(entries: &[&'e Entry], depth: usize) -> HashMap<&'e str, Vec<&'e Entry>> {
    let mut groups: HashMap<&str, Vec<&Entry>> = HashMap::with_capacity(entries.len());
    for entry in entries {
        if let Some(name) = entry.key.get(depth) {
            groups.entry(&name.text).or_default().push(entry);
        }
    }
    groups
}

pub fn elements<'a>(old: &'a [Node], new: &'a [Node]) -> Vec<Slot<'a>> {
    let pairs = Pairs::of_equal(old, new);
    let mut slots = Vec::with_capacity(new.len());
    let mut old_from = 0;
    let mut new_from = 0;
    for staying in longest_rising_run(&pairs.source) {
        pairs.fill(old_from..staying.old, new_from..staying.new, &mut slots);
        slots.push(Slot::Kept(staying.old));
        old_from = staying.old + 1;
        new_from = staying.new + 1;
    }
    pairs.fill(old_from..old.len(), new_from..new.len(), &mut slots);
    slots
}

/// Which new elements are equal to which old ones.
struct Pairs<'a> {
    old: &'a [Node],
    new: &'a [Node],
    /// For each new element, the index of its old one.
    source: Vec<Option<usize>>,
    /// For each old element, whether a new one has it as its source.
    is_used: Vec<bool>,
}

impl<'a> Pairs<'a> {
    /// The order of the three steps matters only where a list holds one value several times.
    fn of_equal(old: &'a [Node], new: &'a [Node]) -> Self {
        let mut pairs = Self {
            old,
            new,
            source: vec![None; new.len()],
            is_used: vec![false; old.len()],
        };
        pairs.pair_clones();
        pairs.pair_ends();
        pairs.pair_the_rest();
        pairs
    }

    /// Says whether the two are a pair now.
    fn pair(&mut self, old: usize, new: usize) -> bool {
        if self.source[new].is_none() && !self.is_used[old] && self.old[old] == self.new[new] {
            self.source[new] = Some(old);
            self.is_used[old] = true;
        }
        self.source[new] == Some(old)
    }

    /// An element that was cloned from the old list still knows where it was written.
    fn pair_clones(&mut self) {
        let start = |node: &Node| Some(node.origin.value?.start());
        for (new, element) in self.new.iter().enumerate() {
            if start(element).is_some()
                && let Ok(old) = self.old.binary_search_by_key(&start(element), start)
            {
                self.pair(old, new);
            }
        }
    }

    fn pair_ends(&mut self) {
        let shorter = self.old.len().min(self.new.len());
        for index in 0..shorter {
            if !self.pair(index, index) {
                break;
            }
        }
        for from_end in 1..=shorter {
            if !self.pair(self.old.len() - from_end, self.new.len() - from_end) {
                break;
            }
        }
    }

    fn pair_the_rest(&mut self) {
        let mut unused: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (old, element) in self.old.iter().enumerate() {
            if !self.is_used[old] {
                unused.entry(hash(element)).or_default().push_back(old);
            }
        }
        for (new, element) in self.new.iter().enumerate() {
            if self.source[new].is_none()
                && let Some(old) = unused.get_mut(&hash(element)).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
    }

    /// Adds the slots for a stretch between two elements that stay.
    fn fill(&self, old: Range<usize>, new: Range<usize>, slots: &mut Vec<Slot<'a>>) {
        let mut gone: VecDeque<usize> = old.filter(|&index| !self.is_used[index]).collect();
        let arrivals = self.source[new.clone()].iter().filter(|s| s.is_none());
        let is_one_for_one = gone.len() == arrivals.count();
        for index in new {
            if let Some(source) = self.source[index] {
                slots.push(Slot::Moved(source));
                continue;
            }
            let wanted = &self.new[index];
            // A comment must not pass to an unrelated value, but two tables may share most members.
            let is_successor = |old: &Node| is_one_for_one || old.is_table() && wanted.is_table();
            match gone.front() {
                Some(&index) if is_successor(&self.old[index]) => {
                    gone.pop_front();
                    slots.push(Slot::Changed {
                        index,
                        current: &self.old[index],
                        wanted,
                    });
                }
                _ => slots.push(Slot::New {
                    key: KeyPath::default(),
                    value: wanted,
                }),
            }
        }
    }
}

/// Equal nodes have equal hashes, whatever the order of their members.
fn hash(node: &Node) -> u64 {
    let state = FixedState::default();
    match &node.value {
        Value::Null => 0,
        Value::Bool(flag) => state.hash_one(flag),
        Value::Int(_) | Value::Float(_) => state.hash_one(node.as_f64().map(f64::to_bits)),
        Value::Text(text) | Value::Date(text) => state.hash_one(text),
        Value::List(items) => state.hash_one(items.iter().map(hash).collect::<Vec<_>>()),
        Value::Table(table) => table
            .iter()
            .map(|(name, member)| state.hash_one((name, hash(member))))
            .fold(1, u64::wrapping_add),
    }
}

#[derive(Clone, Copy)]
struct Pair {
    old: usize,
    new: usize,
}

/// The most pairs whose old indexes rise with their new ones, found by patience sorting.
fn longest_rising_run(source: &[Option<usize>]) -> Vec<Pair> {
    // `ends[n]` is the lowest end that a run of n + 1 pairs has had so far.
    let mut ends: Vec<Pair> = Vec::new();
    let mut previous: Vec<Option<Pair>> = vec![None; source.len()];
    for (new, old) in source.iter().enumerate() {
        let Some(old) = *old else {
            continue;
        };
        let length = ends.partition_point(|end| end.old < old);
        previous[new] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = Pair { old, new },
            None => ends.push(Pair { old, new }),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |pair| previous[pair.new]);
    let mut run: Vec<Pair> = backwards.collect();
    run.reverse();
    run
}
