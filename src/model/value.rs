use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{KeyPath, Origin, Rule};

pub type Table = indexmap::IndexMap<String, Node, foldhash::fast::RandomState>;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(String),
    /// A TOML date or time, as written.
    Date(String),
    List(Vec<Node>),
    Table(Box<Table>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrecy {
    /// Judged by its name and its looks.
    #[default]
    Unmarked,
    /// Secret whatever it looks like, such as text expanded from a variable.
    Secret,
    /// Already masked. The hash lets a diff tell two secrets apart.
    Masked(u32),
}

/// A value that knows where it came from. Two nodes are equal if their data is.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub origin: Origin,
    /// What the target did to the value, or why it dropped it, as a sentence.
    pub note: Option<Arc<str>>,
    /// Written in its layer, but left out of the merge.
    pub dropped: bool,
    /// It is dropped for the circumstances, and not for any fault of its own.
    pub is_set_aside: bool,
    /// The rule by which this node last met a lower one.
    pub rule: Rule,
    pub secrecy: Secrecy,
}

impl Node {
    pub fn new(value: impl Into<Value>, origin: Origin) -> Self {
        Self {
            value: value.into(),
            origin,
            ..Self::default()
        }
    }

    pub fn empty_table(origin: Origin) -> Self {
        Self::new(Table::default(), origin)
    }

    /// Plain data, with one origin for all of it.
    pub fn from_json(json: &serde_json::Value, origin: Origin) -> Self {
        use serde_json::Value as Json;
        let value = match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_i128().map_or_else(
                || Value::double(number.as_f64().unwrap_or(f64::NAN)),
                Value::Int,
            ),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| Self::from_json(item, origin))
                    .collect(),
            ),
            Json::Object(members) => members
                .iter()
                .map(|(name, item)| (name.clone(), Self::from_json(item, origin)))
                .collect::<Table>()
                .into(),
        };
        Self::new(value, origin)
    }

    /// What a user typed: JSON if it parses as JSON, else a string.
    pub fn from_argument(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_else(|_| Self::new(text, Origin::default()))
    }

    pub fn noted(mut self, note: impl Into<Arc<str>>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Keeps the value out of the merge, and visible as a loser.
    pub fn drop_because(&mut self, reason: impl Into<Arc<str>>) {
        self.dropped = true;
        self.note = Some(reason.into());
    }

    /// As [`Self::drop_because`], for a sound value that does not count here and now: its folder is
    /// not trusted, say, or a variable beats it. An edit may write such a value, with a warning.
    pub fn set_aside(&mut self, reason: impl Into<Arc<str>>) {
        self.drop_because(reason);
        self.is_set_aside = true;
    }

    /// A copy without what was dropped.
    pub fn kept(&self) -> Self {
        let value = match &self.value {
            Value::List(items) => Value::List(
                items
                    .iter()
                    .filter(|item| !item.dropped)
                    .map(Self::kept)
                    .collect(),
            ),
            Value::Table(table) => {
                let mut kept = Table::with_capacity_and_hasher(table.len(), Default::default());
                let members = table.iter().filter(|(_, item)| !item.dropped);
                members.for_each(|(name, item)| drop(kept.insert(name.clone(), item.kept())));
                kept.into()
            }
            scalar => scalar.clone(),
        };
        Self {
            value,
            note: self.note.clone(),
            ..*self
        }
    }

    /// A copy that comes from `origin`, all the way down.
    pub fn with_origin(&self, origin: Origin) -> Self {
        let mut copy = self.clone();
        copy.walk_mut(&mut |_, node| node.origin = origin);
        copy
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.value, Value::Table(_) | Value::List(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value {
            Some(flag)
        } else {
            None
        }
    }

    pub fn as_int(&self) -> Option<i128> {
        if let Value::Int(number) = self.value {
            Some(number)
        } else {
            None
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        if let Value::Float(number) = self.value {
            Some(number)
        } else {
            self.as_int().map(|number| number as f64)
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value {
            Some(items)
        } else {
            None
        }
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Value::Table(table) = &self.value {
            Some(table)
        } else {
            None
        }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        if let Value::Table(table) = &mut self.value {
            Some(table)
        } else {
            None
        }
    }

    /// JavaScript's idea of true, which four of the targets share.
    pub fn is_truthy(&self) -> bool {
        match &self.value {
            Value::Null => false,
            Value::Bool(flag) => *flag,
            Value::Text(text) => !text.is_empty(),
            _ => self
                .as_f64()
                .is_none_or(|number| number != 0.0 && !number.is_nan()),
        }
    }

    /// The elements of a list; nothing for any other value.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    pub fn items_mut(&mut self) -> &mut [Node] {
        if let Value::List(items) = &mut self.value {
            items
        } else {
            &mut []
        }
    }

    /// The members of a table; nothing for any other value.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.as_table()
            .into_iter()
            .flatten()
            .map(|(name, node)| (name.as_str(), node))
    }

    pub fn members_mut(&mut self) -> impl Iterator<Item = (&str, &mut Node)> {
        self.as_table_mut()
            .into_iter()
            .flatten()
            .map(|(name, node)| (name.as_str(), node))
    }

    /// The elements of a list or the members of a table, without their names.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items()
            .iter()
            .chain(self.members().map(|(_, member)| member))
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

    /// The strings of a list, or the one string that this is.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.as_str()
            .into_iter()
            .chain(self.items().iter().filter_map(Self::as_str))
    }

    /// One member of a table.
    pub fn get(&self, name: &str) -> Option<&Node> {
        self.as_table()?.get(name)
    }

    /// The value at a dotted key, through tables only.
    pub fn at(&self, dotted: &str) -> Option<&Node> {
        dotted.split('.').try_fold(self, Self::get)
    }

    pub fn at_mut(&mut self, dotted: &str) -> Option<&mut Node> {
        dotted
            .split('.')
            .try_fold(self, |node, name| node.as_table_mut()?.get_mut(name))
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
        key.segments()
            .iter()
            .try_fold(self, |node, segment| match &node.value {
                Value::List(items) => items.get(segment.parse::<usize>().ok()?),
                _ => node.get(segment),
            })
    }

    pub fn find_mut(&mut self, key: &KeyPath) -> Option<&mut Node> {
        key.segments()
            .iter()
            .try_fold(self, |node, segment| match &mut node.value {
                Value::List(items) => items.get_mut(segment.parse::<usize>().ok()?),
                Value::Table(table) => table.get_mut(segment),
                _ => None,
            })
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

    pub fn take(&mut self, key: &KeyPath) -> Option<Node> {
        match &mut self.find_mut(&key.parent())?.value {
            Value::Table(table) => table.shift_remove(key.last()),
            Value::List(items) => key
                .last()
                .parse()
                .ok()
                .filter(|&at| at < items.len())
                .map(|at| items.remove(at)),
            _ => None,
        }
    }

    pub fn take_at(&mut self, dotted: &str) -> Option<Node> {
        self.take(&KeyPath::dotted(dotted))
    }

    /// Visits this node and then all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&KeyPath, &'a Node)) {
        fn go<'a>(node: &'a Node, key: &mut KeyPath, visit: &mut impl FnMut(&KeyPath, &'a Node)) {
            visit(key, node);
            let elements = node
                .items()
                .iter()
                .enumerate()
                .map(|(index, item)| (index.to_string(), item));
            for (segment, child) in
                elements.chain(node.members().map(|(name, item)| (name.to_owned(), item)))
            {
                key.push(segment);
                go(child, key, visit);
                key.pop();
            }
        }
        go(self, &mut KeyPath::default(), visit);
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&KeyPath, &mut Node)) {
        fn go(node: &mut Node, key: &mut KeyPath, visit: &mut impl FnMut(&KeyPath, &mut Node)) {
            visit(key, node);
            let mut descend = |segment: &dyn fmt::Display, child: &mut Node| {
                key.push(segment);
                go(child, key, visit);
                key.pop();
            };
            node.items_mut()
                .iter_mut()
                .enumerate()
                .for_each(|(index, child)| descend(&index, child));
            node.members_mut()
                .for_each(|(name, child)| descend(&name, child));
        }
        go(self, &mut KeyPath::default(), visit);
    }

    /// A string as it is, anything else as compact JSON.
    pub fn bare(&self) -> String {
        self.as_str()
            .map_or_else(|| self.to_string(), str::to_owned)
    }

    /// The type, with its article, for messages.
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "a number",
            Value::Float(_) => "a decimal number",
            Value::Text(_) => "a string",
            Value::Date(_) => "a date",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        }
    }
}

impl Value {
    /// A number of JSON or YAML, where `32.0` and `32` are the same.
    pub fn double(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 1e21 {
            Self::Int(number as i128)
        } else {
            Self::Float(number)
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        let hash = |node: &Self| {
            if let Secrecy::Masked(hash) = node.secrecy {
                Some(hash)
            } else {
                None
            }
        };
        hash(self) == hash(other)
            && match (&self.value, &other.value) {
                (Value::Null, Value::Null) => true,
                (Value::Bool(a), Value::Bool(b)) => a == b,
                (Value::Int(a), Value::Int(b)) => a == b,
                (Value::Text(a), Value::Text(b)) | (Value::Date(a), Value::Date(b)) => a == b,
                (Value::List(a), Value::List(b)) => a == b,
                (Value::Table(a), Value::Table(b)) => a == b,
                _ => self
                    .as_f64()
                    .zip(other.as_f64())
                    .is_some_and(|(a, b)| a == b || a.is_nan() && b.is_nan()),
            }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Vec<Node>> for Value {
    fn from(items: Vec<Node>) -> Self {
        Self::List(items)
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Self {
        Self::Table(Box::new(table))
    }
}

impl Serialize for Node {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => out.serialize_none(),
            Value::Bool(flag) => out.serialize_bool(*flag),
            Value::Int(number) => match i64::try_from(*number) {
                Ok(small) => out.serialize_i64(small),
                Err(_) => out.serialize_i128(*number),
            },
            Value::Float(number) => out.serialize_f64(*number),
            Value::Text(text) | Value::Date(text) => out.serialize_str(text),
            Value::List(items) => out.collect_seq(items),
            Value::Table(table) => out.collect_map(table.iter()),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        serde_json::Value::deserialize(input).map(|json| Self::from_json(&json, Origin::default()))
    }
}

/// Compact JSON.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Value::Float(number) if !number.is_finite() => write!(out, "{number}"),
            _ => out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?),
        }
    }
}
