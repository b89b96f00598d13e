//! Two trees of values, key by key and element by element.
//!
//! `{model: a, allow: [x, y]}` against `{model: b, allow: [y, z]}` gives four rows:
//!
//! | key | kind | change |
//! | --- | --- | --- |
//! | `allow` | the element `x` | only on the left |
//! | `allow` | the element `y` | the same |
//! | `allow` | the element `z` | only on the right |
//! | `model` | a value | changed |

use std::collections::{HashMap, VecDeque};

use super::{Change, LEFT, RIGHT, cells};
use crate::model::{KeyPath, MASK, Node, Secrecy};
use crate::present::{Line, field};

/// How many of a list's unpaired elements are tried as the partner of a masked one.
const MAX_TRIES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Everything,
    Differences,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    Value,
    /// One element of the list at the row's key, with its index on each side that has it.
    Element([Option<usize>; 2]),
}

#[derive(Debug)]
pub struct KeyRow {
    pub key: KeyPath,
    pub kind: RowKind,
    pub change: Change,
}

impl KeyRow {
    /// Where the row's value is in one side's tree.
    pub fn path(&self, side: usize) -> Option<KeyPath> {
        match self.kind {
            RowKind::Value => Some(self.key.clone()),
            RowKind::Element(indices) => Some(self.key.child(indices[side]?)),
        }
    }

    /// `trees` are those that were compared.
    pub fn values<'t>(&self, trees: [Option<&'t Node>; 2]) -> [Option<&'t Node>; 2] {
        [LEFT, RIGHT].map(|side| {
            let at_key = trees[side]?.find(&self.key)?;
            match self.kind {
                RowKind::Value => Some(at_key),
                RowKind::Element(indices) => at_key.items().get(indices[side]?),
            }
        })
    }

    /// The key, which ends in `[]` for an element.
    pub fn label(&self) -> Line {
        let key = Line::new().plain(self.key.to_string());
        match self.kind {
            RowKind::Value => key,
            RowKind::Element(_) => key.dim("[]"),
        }
    }

    pub fn cells(&self, trees: [Option<&Node>; 2]) -> [Line; 2] {
        let values = self.values(trees);
        let texts = values.map(|node| Some(field::value(node?).text()));
        cells(self.change, texts.each_ref().map(Option::as_deref))
    }
}

/// The rows in the order of the tree.
pub fn compare_trees(trees: [Option<&Node>; 2], wanted: Wanted) -> Vec<KeyRow> {
    let mut walk = Walk {
        wanted,
        key: KeyPath::default(),
        rows: Vec::new(),
    };
    walk.values(trees);
    walk.rows
}

/// How two whole values compare.
///
/// A value that was masked in this run carries a hash, so it compares exactly. One from a saved
/// report carries nothing. It differs only if what is still to be seen of it does.
pub fn change_between(left: &Node, right: &Node) -> Change {
    if has_lost_its_secret(left) || has_lost_its_secret(right) {
        if could_be_equal(&left.bare(), &right.bare()) {
            return Change::Unknown;
        }
        return Change::Changed;
    }
    let mut change = Change::Same;
    if let (Some(left), Some(right)) = (left.as_list(), right.as_list()) {
        change = Change::same_if(left.len() == right.len());
        for (one, other) in left.iter().zip(right) {
            change = change.and(change_between(one, other));
        }
    } else if let (Some(left), Some(right)) = (left.as_table(), right.as_table()) {
        change = Change::same_if(left.len() == right.len());
        for (name, member) in left {
            change = change.and(Change::of([Some(member), right.get(name)], change_between));
        }
    } else if left != right {
        change = Change::Changed;
    }
    change
}

fn has_lost_its_secret(node: &Node) -> bool {
    let has_mask = node.as_str().is_some_and(|text| text.contains(MASK));
    has_mask && !matches!(node.secrecy, Secrecy::Masked(_))
}

/// Whether two texts agree before their first mask and after their last.
pub(super) fn could_be_equal(left: &str, right: &str) -> bool {
    let [left_start, right_start] = [left, right].map(|text| text.split(MASK).next().unwrap_or(""));
    let [left_end, right_end] = [left, right].map(|text| text.rsplit(MASK).next().unwrap_or(""));
    let fits_left = |text: &str| {
        left.contains(MASK) && text.starts_with(left_start) && text.ends_with(left_end)
    };
    let fits_right = |text: &str| {
        right.contains(MASK) && text.starts_with(right_start) && text.ends_with(right_end)
    };
    fits_left(right) || fits_right(left)
}

struct Walk {
    wanted: Wanted,
    /// The key that has been reached.
    key: KeyPath,
    rows: Vec<KeyRow>,
}

impl Walk {
    fn add(&mut self, kind: RowKind, change: Change) {
        if change != Change::Same || self.wanted == Wanted::Everything {
            self.rows.push(KeyRow {
                key: self.key.clone(),
                kind,
                change,
            });
        }
    }

    fn values(&mut self, nodes: [Option<&Node>; 2]) {
        let present = || nodes.into_iter().flatten();
        let has_children = present().any(|node| node.children().next().is_some());
        let is_root = self.key.is_empty();
        if (has_children || is_root) && present().all(Node::is_table) {
            self.members(nodes);
        } else if has_children && present().all(|node| node.as_list().is_some()) {
            self.elements(nodes.map(|node| node.map_or(&[][..], Node::items)));
        } else {
            self.add(RowKind::Value, Change::of(nodes, change_between));
        }
    }

    fn members(&mut self, tables: [Option<&Node>; 2]) {
        let members = tables.into_iter().flatten().flat_map(Node::members);
        let mut names: Vec<&str> = members.map(|(name, _)| name).collect();
        KeyPath::sort_names(&mut names);
        for name in names {
            self.key.push(name);
            self.values(tables.map(|table| table?.get(name)));
            self.key.pop();
        }
    }

    /// If the elements that pair up are in another order, the list as a whole gets a row too, since
    /// for many lists the order is the point.
    fn elements(&mut self, [left, right]: [&[Node]; 2]) {
        let partners = partners(left, right);
        let mut is_paired = vec![false; right.len()];
        for (index, &partner) in partners.iter().enumerate() {
            let sides = [Some(&left[index]), partner.map(|at| &right[at])];
            let kind = RowKind::Element([Some(index), partner]);
            self.add(kind, Change::of(sides, change_between));
            if let Some(at) = partner {
                is_paired[at] = true;
            }
        }
        for index in (0..right.len()).filter(|&index| !is_paired[index]) {
            self.add(RowKind::Element([None, Some(index)]), Change::OnlyRight);
        }
        if !partners.iter().flatten().is_sorted() {
            self.add(RowKind::Value, Change::Reordered);
        }
    }
}

/// For each element of `left`, the index of the element of `right` that looks the same.
fn partners(left: &[Node], right: &[Node]) -> Vec<Option<usize>> {
    let mut by_looks: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, element) in right.iter().enumerate() {
        by_looks.entry(looks(element)).or_default().push_back(index);
    }
    let mut partners = Vec::new();
    for element in left {
        let candidates = by_looks.get_mut(&looks(element));
        partners.push(candidates.and_then(VecDeque::pop_front));
    }

    // A saved report may have masked what is shown now.
    let mut unpaired: Vec<usize> = by_looks.into_values().flatten().collect();
    unpaired.sort_unstable();
    let mut unpaired = VecDeque::from(unpaired);
    for (element, partner) in left.iter().zip(&mut partners) {
        if partner.is_some() || !looks(element).contains(MASK) {
            continue;
        }
        let may_be_equal = |&at: &usize| change_between(element, &right[at]) == Change::Unknown;
        if let Some(position) = unpaired.iter().take(MAX_TRIES).position(may_be_equal) {
            *partner = unpaired.remove(position);
        }
    }
    partners
}

/// A value as text, in which the order of a table's members does not count.
pub(crate) fn looks(node: &Node) -> String {
    if node.is_scalar() {
        return node.to_string();
    }
    let mut json = serde_json::to_value(node).unwrap_or_default();
    json.sort_all_objects();
    json.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(left: &str, right: &str) -> Vec<String> {
        let trees = [left, right].map(Node::from_argument);
        let trees = trees.each_ref().map(Some);
        let mut described = Vec::new();
        for row in compare_trees(trees, Wanted::Differences) {
            let [left, right] = row.cells(trees).map(|cell| cell.text());
            let label = row.label().text();
            described.push(format!("{label} {} {left} {right}", row.change.word()));
        }
        described
    }

    #[test]
    fn lists_differ_element_by_element() {
        assert_eq!(
            rows(r#"{"a": ["x", "y", "y"]}"#, r#"{"a": ["y", "z"]}"#),
            [
                "a[] only-left x ·",
                "a[] only-left y ·",
                "a[] only-right · z"
            ]
        );
        assert_eq!(
            rows(r#"{"a": [1, 2]}"#, r#"{"a": [2, 1]}"#),
            ["a reordered [1, 2] [2, 1]"]
        );
    }

    #[test]
    fn the_order_of_members_is_no_difference() {
        let reordered = rows(r#"{"a": [{"x":1, "y":2}]}"#, r#"{"a": [{"y":2, "x":1}]}"#);
        assert!(reordered.is_empty(), "{reordered:?}");
    }

    #[test]
    fn a_saved_mask_is_never_equal_and_differs_only_where_that_can_be_seen() {
        let change = |left: &str, right: &str| {
            let [left, right] = [left, right].map(|text| text.replace('*', MASK));
            change_between(&Node::from_argument(&left), &Node::from_argument(&right))
        };
        assert_eq!(change("*", "*"), Change::Unknown);
        assert_eq!(change("*", "30"), Change::Unknown);
        assert_eq!(change("https://*@a", "https://key@a"), Change::Unknown);
        assert_eq!(change("https://*@a", "https://*@b"), Change::Changed);
        assert_eq!(change(r#"["*", 1]"#, r#"["*", 1]"#), Change::Unknown);
        assert_eq!(change(r#"["*", 1]"#, r#"["*", 2]"#), Change::Changed);
    }
}
