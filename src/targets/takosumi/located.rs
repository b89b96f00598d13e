//! A value of the manifest together with its key, so that a fault in it can be given an address.

use std::str::FromStr;

use crate::model::{KeyPath, Node};

/// Every step down is forgiving: a value of the wrong shape has no members and no elements.
#[derive(Clone)]
pub struct Located<'a> {
    pub node: &'a Node,
    pub key: KeyPath,
    /// What a message calls it: `label`, or `inputs[2]`.
    pub label: String,
}

impl<'a> Located<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self {
            node,
            key: KeyPath::default(),
            label: "the manifest".to_owned(),
        }
    }

    /// One member. Its name may hold dots.
    pub fn get(&self, name: &str) -> Option<Self> {
        Some(self.member(name, self.node.get(name)?))
    }

    /// The value at a dotted key below this one.
    pub fn at(&self, dotted: &str) -> Option<Self> {
        match dotted.split_once('.') {
            Some((name, rest)) => self.get(name)?.at(rest),
            None => self.get(dotted),
        }
    }

    fn member(&self, name: &str, node: &'a Node) -> Self {
        Self {
            node,
            key: self.key.child(name),
            label: name.to_owned(),
        }
    }

    /// The members of an object. The label of each is its name.
    pub fn members(&self) -> Vec<Self> {
        let members = self.node.members();
        members
            .map(|(name, node)| self.member(name, node))
            .collect()
    }

    pub fn members_at(&self, dotted: &str) -> Vec<Self> {
        match self.at(dotted) {
            Some(object) => object.members(),
            None => Vec::new(),
        }
    }

    pub fn items(&self) -> Vec<Self> {
        let mut items = Vec::new();
        for (index, node) in self.node.items().iter().enumerate() {
            items.push(Self {
                node,
                key: self.key.child(index),
                label: format!("{}[{index}]", self.label),
            });
        }
        items
    }

    pub fn items_at(&self, dotted: &str) -> Vec<Self> {
        match self.at(dotted) {
            Some(list) => list.items(),
            None => Vec::new(),
        }
    }

    pub fn text(&self) -> Option<&'a str> {
        self.node.as_str()
    }

    /// The member `name` if it is `true`.
    pub fn switched_on(&self, name: &str) -> Option<Self> {
        self.get(name)
            .filter(|flag| flag.node.as_bool() == Some(true))
    }
}

/// The word at a dotted key below `node`, if it is one of `W`'s.
pub fn word_at<W: FromStr>(node: &Node, dotted: &str) -> Option<W> {
    node.str_at(dotted)?.parse().ok()
}

/// The member `name` of each of `objects` that has one.
pub fn member_of_each<'a>(objects: &[Located<'a>], name: &str) -> Vec<Located<'a>> {
    let members = objects.iter().filter_map(|object| object.get(name));
    members.collect()
}
