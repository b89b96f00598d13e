//! Gives each element of a list a field of its own, where one row for the whole list would hide
//! which layer an element is from.
//!
//! ```text
//! user       ["a", "broken("]
//! project    ["a", "b"]
//! effective  ["a", "b"]
//!
//! field      value            losers
//! deny.0     "a" (user)       "a" (project): a duplicate
//! deny.1     "b" (project)
//! deny.2                      "broken(" (user): dropped
//! ```
//!
//! The numbers count in the effective list, and say nothing about any file. An edit finds an
//! element by its origin.

use std::collections::HashMap;

use super::{Position, Walk, Written};
use crate::model::{Field, Loser, Loss, Node, Origin, Rule};

pub(super) fn is_shown_by_element(list: &Node, position: &Position) -> bool {
    let Some(first) = list.items().first() else {
        return false;
    };
    let mut layers = list.items().iter().map(|element| element.origin.layer);
    if list.rule.joins_lists() || layers.any(|layer| layer != first.origin.layer) {
        return true;
    }
    match position.setting() {
        Some(setting) => setting.merge.is_some_and(Rule::joins_lists) && list.rule != Rule::Whole,
        // A list of tables is too much for one row.
        None => first.is_table(),
    }
}

/// Finds the elements of the effective list by where they were written.
struct Survivors<'a> {
    elements: &'a [Node],
    /// An origin has several elements only where there is no text to tell them apart, as on the
    /// command line.
    by_origin: HashMap<Origin, Vec<usize>>,
    is_claimed: Vec<bool>,
}

impl<'a> Survivors<'a> {
    fn of(list: &'a Node) -> Self {
        let elements = list.items();
        let mut by_origin: HashMap<Origin, Vec<usize>> = HashMap::new();
        for (index, element) in elements.iter().enumerate() {
            by_origin.entry(element.origin).or_default().push(index);
        }
        Self {
            elements,
            by_origin,
            is_claimed: vec![false; elements.len()],
        }
    }

    fn candidates(&self, origin: Origin) -> impl Iterator<Item = usize> {
        self.by_origin.get(&origin).into_iter().flatten().copied()
    }

    /// The index that `written` has in the effective list. Each index is given out once.
    fn claim(&mut self, written: &Node) -> Option<usize> {
        let has_span = written.origin.value.is_some();
        let index = self.candidates(written.origin).find(|&index| {
            !self.is_claimed[index] && (has_span || self.elements[index] == written.kept())
        })?;
        self.is_claimed[index] = true;
        Some(index)
    }

    /// The index of the element that `repeated` is a duplicate of.
    fn original(&self, repeated: &Node, of: Origin) -> Option<usize> {
        let mut candidates = self.candidates(of);
        candidates.find(|&index| of.value.is_some() || self.elements[index] == *repeated)
    }
}

impl<'a> Walk<'a> {
    pub(super) fn add_elements(&mut self, list: &'a Node, position: &Position<'a>) {
        let setting = position.setting();
        let row_joins = setting
            .and_then(|row| row.merge)
            .is_some_and(Rule::joins_lists);
        let new_field = |index: usize, value: Option<&Node>| Field {
            key: self.key.child(index),
            value: value.cloned(),
            default: None,
            losers: Vec::new(),
            setting,
            is_element: true,
            appended: row_joins || list.rule.joins_lists(),
            is_set: value.is_some_and(|value| !self.is_default(value.origin.layer)),
        };

        let mut fields = Vec::new();
        for (index, element) in list.items().iter().enumerate() {
            fields.push(new_field(index, Some(element)));
        }
        let mut survivors = Survivors::of(list);
        for written in self.written_elements(position) {
            if self.was_merged(&written)
                && let Some(index) = survivors.claim(written.node)
            {
                self.add_dropped_inside(&written, &mut fields[index].losers);
            } else if let Some((index, loser)) = self.as_duplicate(&written, &survivors) {
                // Layers come weakest first, and losers are listed strongest first.
                fields[index].losers.insert(0, loser);
            } else {
                let mut lost = new_field(fields.len(), None);
                lost.losers.push(self.loser(&written, position));
                fields.push(lost);
            }
        }
        self.fields.extend(fields);
    }

    /// What the layers wrote for the list. A value that is no list counts as one element.
    fn written_elements(&self, position: &Position<'a>) -> Vec<Written<'a>> {
        let mut elements = Vec::new();
        for written in &position.written {
            if self.is_default(written.layer) {
                continue;
            }
            match written.node.as_list() {
                Some(items) => elements.extend(items.iter().map(|item| written.descend(item))),
                None => elements.push(*written),
            }
        }
        elements
    }

    /// If the merge left `written` out as a repeat: the index of its original, and the loser.
    fn as_duplicate(&self, written: &Written, survivors: &Survivors) -> Option<(usize, Loser)> {
        if !self.was_merged(written) {
            return None;
        }
        let node = written.node;
        let &of = self.report.discards.duplicates.get(&node.origin)?;
        let loser = Loser {
            node: node.clone(),
            loss: Loss::Duplicate { of },
        };
        Some((survivors.original(node, of)?, loser))
    }
}
