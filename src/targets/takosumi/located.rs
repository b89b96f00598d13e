//! A value of the manifest together with its key, so that a fault in it can be given an address.

use std::borrow::Cow;
use std::rc::Rc;
use std::str::FromStr;

use crate::model::{KeyPath, Node};

/// Every step down is forgiving: a value of the wrong shape has no members and no elements.
#[derive(Clone)]
pub struct Located<'a> {
    pub node: &'a Node,
    /// What a message calls it: `label`, or `inputs[2]`.
    pub label: Cow<'a, str>,
    /// `None` at the root. Only a fault needs the whole key, so that is put together on demand.
    last_step: Option<Rc<Step<'a>>>,
}

/// One step on the way down from the root.
struct Step<'a> {
    segment: Segment<'a>,
    previous: Option<Rc<Step<'a>>>,
}

enum Segment<'a> {
    Name(&'a str),
    Index(usize),
}

impl Step<'_> {
    fn add_to(&self, key: &mut KeyPath) {
        if let Some(previous) = &self.previous {
            previous.add_to(key);
        }
        match self.segment {
            Segment::Name(name) => key.push(name),
            Segment::Index(index) => key.push(index),
        }
    }
}

impl<'a> Located<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self {
            node,
            label: "the manifest".into(),
            last_step: None,
        }
    }

    fn child(&self, segment: Segment<'a>, node: &'a Node) -> Self {
        let label = match segment {
            Segment::Name(name) => name.into(),
            Segment::Index(index) => format!("{}[{index}]", self.label).into(),
        };
        let previous = self.last_step.clone();
        Self {
            node,
            label,
            last_step: Some(Rc::new(Step { segment, previous })),
        }
    }

    pub fn key(&self) -> KeyPath {
        let mut key = KeyPath::default();
        if let Some(step) = &self.last_step {
            step.add_to(&mut key);
        }
        key
    }

    /// One member. Its name may hold dots.
    pub fn get(&self, name: &str) -> Option<Self> {
        let (name, node) = self.node.as_table()?.get_key_value(name)?;
        Some(self.child(Segment::Name(name), node))
    }

    /// The value at a dotted key below this one.
    pub fn at(&self, dotted: &str) -> Option<Self> {
        match dotted.split_once('.') {
            Some((name, rest)) => self.get(name)?.at(rest),
            None => self.get(dotted),
        }
    }

    /// The members of an object. The label of each is its name.
    pub fn members(&self) -> Vec<Self> {
        let members = self.node.members();
        members
            .map(|(name, node)| self.child(Segment::Name(name), node))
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
            items.push(self.child(Segment::Index(index), node));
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
