//! Finding, putting and taking values within a tree.
//!
//! Methods that end in `_at` take a dotted key such as `"ui.theme"`, for the keys that a target's
//! own code names. They lead through tables only. Those that take a [`KeyPath`] are for keys that
//! come from users. A value of the wrong type counts as missing throughout.

use std::collections::HashMap;

use super::{Node, Value};
use crate::model::KeyPath;

impl Node {
    /// The elements of a list; nothing for any other value.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    pub fn items_mut(&mut self) -> &mut [Node] {
        match &mut self.value {
            Value::List(items) => items,
            _ => &mut [],
        }
    }

    pub fn into_items(self) -> Vec<Node> {
        match self.value {
            Value::List(items) => items,
            _ => Vec::new(),
        }
    }

    /// The elements of `list`, with their indices, that `other` has no equal for. Each element of
    /// `other` answers for one only.
    pub fn elements_beyond<'a>(list: &'a [Node], other: &[Node]) -> Vec<(usize, &'a Node)> {
        let mut unmatched = Self::count_equals(other);
        let mut found = Vec::new();
        for (index, element) in list.iter().enumerate() {
            match unmatched.get_mut(&element.to_string()) {
                Some(left) if *left > 0 => *left -= 1,
                _ => found.push((index, element)),
            }
        }
        found
    }

    /// How often each value occurs, by its compact JSON.
    pub fn count_equals<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> HashMap<String, usize> {
        let mut counts = HashMap::new();
        for node in nodes {
            *counts.entry(node.to_string()).or_default() += 1;
        }
        counts
    }

    /// The members of a table; nothing for any other value.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Node)> {
        let members = self.as_table().into_iter().flatten();
        members.map(|(name, node)| (name.as_str(), node))
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = (&str, &mut Node)> {
        let members = self.as_table_mut().into_iter().flatten();
        members.map(|(name, node)| (name.as_str(), node))
    }

    /// The elements of a list or the members of a table, without their names.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let members = self.members().map(|(_, member)| member);
        self.items().iter().chain(members)
    }

    /// The strings of a list, or the one string that this is.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        let nodes = self.as_list().unwrap_or(std::slice::from_ref(self));
        nodes.iter().filter_map(Self::as_str)
    }

    pub fn is_list_of_strings(&self) -> bool {
        self.as_list().is_some() && self.has_only_strings()
    }

    pub fn is_table_of_strings(&self) -> bool {
        self.is_table() && self.has_only_strings()
    }

    fn has_only_strings(&self) -> bool {
        self.children().all(|child| child.as_str().is_some())
    }

    /// One member of a table.
    pub fn get(&self, name: &str) -> Option<&Node> {
        self.as_table()?.get(name)
    }

    pub fn at(&self, dotted: &str) -> Option<&Node> {
        let mut node = self;
        for name in dotted.split('.') {
            node = node.get(name)?;
        }
        Some(node)
    }

    pub fn at_mut(&mut self, dotted: &str) -> Option<&mut Node> {
        let mut node = self;
        for name in dotted.split('.') {
            node = node.as_table_mut()?.get_mut(name)?;
        }
        Some(node)
    }

    pub fn str_at(&self, dotted: &str) -> Option<&str> {
        self.at(dotted)?.as_str()
    }

    pub fn bool_at(&self, dotted: &str) -> Option<bool> {
        self.at(dotted)?.as_bool()
    }

    pub fn truthy_at(&self, dotted: &str) -> bool {
        self.at(dotted).is_some_and(Self::is_truthy)
    }

    pub fn items_at(&self, dotted: &str) -> &[Node] {
        self.at(dotted).map_or(&[], Self::items)
    }

    pub fn strings_at<'a>(&'a self, dotted: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.at(dotted).into_iter().flat_map(Self::strings)
    }

    pub fn members_at<'a>(
        &'a self,
        dotted: &str,
    ) -> impl Iterator<Item = (&'a str, &'a Node)> + use<'a> {
        self.at(dotted).into_iter().flat_map(Self::members)
    }

    /// The value at a key, through tables and lists.
    pub fn find(&self, key: &KeyPath) -> Option<&Node> {
        let mut node = self;
        for segment in key.segments() {
            node = match &node.value {
                Value::List(items) => items.get(segment.parse::<usize>().ok()?)?,
                _ => node.get(segment)?,
            };
        }
        Some(node)
    }

    pub fn find_mut(&mut self, key: &KeyPath) -> Option<&mut Node> {
        let mut node = self;
        for segment in key.segments() {
            node = match &mut node.value {
                Value::List(items) => items.get_mut(segment.parse::<usize>().ok()?)?,
                Value::Table(table) => table.get_mut(segment)?,
                _ => return None,
            };
        }
        Some(node)
    }

    /// If `key` leads into a list: how many of its segments name that list.
    pub fn first_list_on_the_way(&self, key: &KeyPath) -> Option<usize> {
        let mut node = self;
        for (length, name) in key.segments().iter().enumerate() {
            if node.as_list().is_some() {
                return Some(length);
            }
            node = node.get(name)?;
        }
        None
    }

    /// Puts `node` at `key`. Whatever is in the way and is no table becomes one.
    pub fn put(&mut self, key: &KeyPath, node: Node) {
        let mut slot = self;
        for segment in key.segments() {
            if !slot.is_table() {
                *slot = Self::empty_table(node.origin);
            }
            let Value::Table(table) = &mut slot.value else {
                return;
            };
            slot = table.entry(segment.clone()).or_default();
        }
        *slot = node;
    }

    pub fn put_at(&mut self, dotted: &str, node: Node) {
        self.put(&KeyPath::dotted(dotted), node);
    }

    /// Removes the member or element at `key`, and gives it back.
    pub fn take(&mut self, key: &KeyPath) -> Option<Node> {
        match &mut self.find_mut(&key.parent())?.value {
            Value::Table(table) => table.shift_remove(key.last()),
            Value::List(items) => {
                let index: usize = key.last().parse().ok()?;
                (index < items.len()).then(|| items.remove(index))
            }
            _ => None,
        }
    }

    pub fn take_at(&mut self, dotted: &str) -> Option<Node> {
        self.take(&KeyPath::dotted(dotted))
    }
}
