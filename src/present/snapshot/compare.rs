//! What is in effect in one snapshot and not in another: keys, single list elements and items.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;

use super::{ItemRecord, OriginRecord, Snapshot};
use crate::model::{KeyPath, MASK, Node, Secrecy};
use crate::present::diff::Change;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject<'s> {
    Key(KeyPath),
    /// One element of the list at this key.
    Element(KeyPath),
    /// An item that is active on at least one side.
    Item {
        capability: &'s str,
        name: &'s str,
    },
}

/// What one snapshot has for a subject.
#[derive(Clone, Copy, Debug)]
pub struct Side<'s> {
    /// `None` for an item without a definition.
    pub value: Option<&'s Node>,
    pub file: Option<&'s str>,
    pub line: Option<usize>,
}

#[derive(Debug)]
pub struct Difference<'s> {
    pub subject: Subject<'s>,
    pub change: Change,
    pub sides: [Option<Side<'s>>; 2],
}

/// The differences, keys first and in the order of the tree.
pub fn compare<'s>(left: &'s Snapshot, right: &'s Snapshot) -> Vec<Difference<'s>> {
    let mut comparison = Comparison {
        origins: [origins(left), origins(right)],
        key: KeyPath::default(),
        found: Vec::new(),
    };
    comparison.values([Some(&left.effective), Some(&right.effective)]);
    comparison.items([&left.items, &right.items]);
    comparison.found
}

fn origins<'s>(snapshot: &'s Snapshot) -> HashMap<&'s str, &'s OriginRecord<'s>> {
    let mut by_pointer = HashMap::new();
    for field in &snapshot.fields {
        if let Some(origin) = &field.origin {
            by_pointer.insert(field.pointer.as_str(), origin);
        }
    }
    by_pointer
}

/// How two values that look the same compare. A saved snapshot keeps nothing of a secret, so there
/// it cannot be told whether the two are equal.
fn change_between(left: &Node, right: &Node) -> Change {
    let mut is_unknowable = false;
    for side in [left, right] {
        side.walk(&mut |_, node| {
            let has_mask = node.as_str().is_some_and(|text| text.contains(MASK));
            is_unknowable |= has_mask && !matches!(node.secrecy, Secrecy::Masked(_));
        });
    }
    if is_unknowable && left.to_string() == right.to_string() {
        Change::Unknown
    } else if left == right {
        Change::Same
    } else {
        Change::Changed
    }
}

struct Comparison<'s> {
    origins: [HashMap<&'s str, &'s OriginRecord<'s>>; 2],
    key: KeyPath,
    found: Vec<Difference<'s>>,
}

impl<'s> Comparison<'s> {
    fn add(&mut self, subject: Subject<'s>, sides: [Option<Side<'s>>; 2]) {
        let change = match sides {
            [Some(left), Some(right)] => match (left.value, right.value) {
                (Some(left), Some(right)) => change_between(left, right),
                _ => Change::Same,
            },
            [Some(_), None] => Change::OnlyLeft,
            [None, _] => Change::OnlyRight,
        };
        if change != Change::Same {
            self.found.push(Difference {
                subject,
                change,
                sides,
            });
        }
    }

    /// `value` with the origin of the nearest field at or above `key`.
    fn side(&self, which: usize, key: &KeyPath, value: &'s Node) -> Side<'s> {
        let mut lengths = (1..=key.len()).rev();
        let origin =
            lengths.find_map(|length| self.origins[which].get(&*key.prefix(length).pointer()));
        Side {
            value: Some(value),
            file: origin.and_then(|origin| origin.file.as_deref()),
            line: origin.and_then(|origin| origin.line),
        }
    }

    fn values(&mut self, nodes: [Option<&'s Node>; 2]) {
        let present = || nodes.into_iter().flatten();
        let has_children = present().any(|node| node.children().next().is_some());
        if has_children && present().all(Node::is_table) {
            self.members(nodes);
        } else if has_children && present().all(|node| node.as_list().is_some()) {
            self.elements(nodes.map(|node| node.map_or(&[][..], Node::items)));
        } else if !is_certainly_same(nodes) {
            let sides = [0, 1].map(|which| Some(self.side(which, &self.key, nodes[which]?)));
            self.add(Subject::Key(self.key.clone()), sides);
        }
    }

    fn members(&mut self, tables: [Option<&'s Node>; 2]) {
        let members = tables.into_iter().flatten().flat_map(Node::members);
        let mut names: Vec<&str> = members.map(|(name, _)| name).collect();
        KeyPath::sort_names(&mut names);
        for name in names {
            self.key.push(name);
            self.values(tables.map(|table| table?.get(name)));
            self.key.pop();
        }
    }

    /// Pairs elements that look the same. If all pair up but in another order, the list as a whole
    /// has changed, since for many lists the order is the point.
    fn elements(&mut self, [left, right]: [&'s [Node]; 2]) {
        let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, element) in right.iter().enumerate() {
            unpaired
                .entry(element.to_string())
                .or_default()
                .push_back(index);
        }
        let mut partners = Vec::new();
        for (index, element) in left.iter().enumerate() {
            let partner = unpaired
                .get_mut(&element.to_string())
                .and_then(VecDeque::pop_front);
            partners.extend(partner);
            if !is_certainly_same([Some(element), partner.map(|at| &right[at])]) {
                let own = self.side(0, &self.key.child(index), element);
                let other = partner.map(|at| self.side(1, &self.key.child(at), &right[at]));
                self.add(Subject::Element(self.key.clone()), [Some(own), other]);
            }
        }
        let mut only_right: Vec<usize> = unpaired.into_values().flatten().collect();
        only_right.sort_unstable();
        for index in only_right {
            let own = self.side(1, &self.key.child(index), &right[index]);
            self.add(Subject::Element(self.key.clone()), [None, Some(own)]);
        }
        if !partners.is_sorted() {
            let side = |which: usize, list: &'s [Node]| Side {
                value: None,
                ..self.side(which, &self.key.child(0), &list[0])
            };
            self.found.push(Difference {
                subject: Subject::Key(self.key.clone()),
                change: Change::Reordered,
                sides: [Some(side(0, left)), Some(side(1, right))],
            });
        }
    }

    /// Several hooks share a name, so the items of one name are paired in order.
    fn items(&mut self, lists: [&'s [ItemRecord]; 2]) {
        let mut by_name: IndexMap<(&str, &str), [Vec<Side>; 2]> = IndexMap::new();
        for (which, items) in lists.into_iter().enumerate() {
            for item in items.iter().filter(|item| item.is_active()) {
                // Reports of 0.1.0 have the longer name for every target's commands.
                let capability = match &*item.capability {
                    "slash-commands" => "commands",
                    other => other,
                };
                by_name.entry((capability, &item.name)).or_default()[which].push(Side {
                    value: item.definition.as_deref(),
                    file: item.file.as_deref(),
                    line: item.line,
                });
            }
        }
        for ((capability, name), [mut left, mut right]) in by_name {
            remove_equal_pairs(&mut left, &mut right);
            for index in 0..left.len().max(right.len()) {
                let sides = [left.get(index).copied(), right.get(index).copied()];
                self.add(Subject::Item { capability, name }, sides);
            }
        }
    }
}

fn is_certainly_same(nodes: [Option<&Node>; 2]) -> bool {
    match nodes {
        [Some(left), Some(right)] => change_between(left, right) == Change::Same,
        [None, None] => true,
        _ => false,
    }
}

fn remove_equal_pairs(left: &mut Vec<Side>, right: &mut Vec<Side>) {
    left.retain(|own| {
        let equal = right
            .iter()
            .position(|other| is_certainly_same([own.value, other.value]));
        equal.map(|index| right.remove(index)).is_none()
    });
}
