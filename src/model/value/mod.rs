//! A value of any format, which knows where it was written.

mod lookup;
mod serde_form;

use std::sync::Arc;

use super::{KeyPath, MASK, Origin, Rule};

/// A table keeps its members in the order in which they were written.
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
    /// Secret whatever it looks like.
    Secret,
    /// Already masked. The hash lets one run tell two secrets apart, and is never stored.
    Masked(u32),
}

/// A value with its origin. Two nodes are equal if their data is, wherever they were written.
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

    /// A copy without what was dropped from within it.
    pub fn kept(&self) -> Self {
        let mut copy = self.clone();
        copy.remove_dropped();
        copy
    }

    pub fn remove_dropped(&mut self) {
        let keep = |node: &mut Node| {
            node.remove_dropped();
            !node.dropped
        };
        match &mut self.value {
            Value::List(items) => items.retain_mut(keep),
            Value::Table(table) => table.retain(|_, member| keep(member)),
            _ => {}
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

    pub fn is_empty_table(&self) -> bool {
        self.as_table().is_some_and(Table::is_empty)
    }

    /// Whether some of the value is hidden behind a mask.
    pub fn is_masked(&self) -> bool {
        self.bare().contains(MASK)
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.value, Value::Table(_) | Value::List(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i128> {
        match self.value {
            Value::Int(number) => Some(number),
            _ => None,
        }
    }

    /// Any number, whole or not.
    pub fn as_f64(&self) -> Option<f64> {
        match self.value {
            Value::Int(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_table(&self) -> Option<&Table> {
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    /// JavaScript's idea of true, which most of the targets share.
    pub fn is_truthy(&self) -> bool {
        match &self.value {
            Value::Null => false,
            Value::Bool(flag) => *flag,
            Value::Int(number) => *number != 0,
            Value::Float(number) => *number != 0.0 && !number.is_nan(),
            Value::Text(text) => !text.is_empty(),
            Value::Date(_) | Value::List(_) | Value::Table(_) => true,
        }
    }

    /// Visits this node and then all below it, each with its key from here.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&KeyPath, &'a Node)) {
        self.walk_from(&mut KeyPath::default(), visit);
    }

    fn walk_from<'a>(&'a self, key: &mut KeyPath, visit: &mut impl FnMut(&KeyPath, &'a Node)) {
        visit(key, self);
        for (index, element) in self.items().iter().enumerate() {
            key.push(index);
            element.walk_from(key, visit);
            key.pop();
        }
        for (name, member) in self.members() {
            key.push(name);
            member.walk_from(key, visit);
            key.pop();
        }
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&KeyPath, &mut Node)) {
        self.walk_mut_from(&mut KeyPath::default(), visit);
    }

    fn walk_mut_from(&mut self, key: &mut KeyPath, visit: &mut impl FnMut(&KeyPath, &mut Node)) {
        visit(key, self);
        for (index, element) in self.items_mut().iter_mut().enumerate() {
            key.push(index);
            element.walk_mut_from(key, visit);
            key.pop();
        }
        for (name, member) in self.members_mut() {
            key.push(name);
            member.walk_mut_from(key, visit);
            key.pop();
        }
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

    fn secret_hash(&self) -> Option<u32> {
        match self.secrecy {
            Secrecy::Masked(hash) => Some(hash),
            Secrecy::Unmarked | Secrecy::Secret => None,
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        // Two secrets look the same once they are masked.
        if self.secret_hash() != other.secret_hash() {
            return false;
        }
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Text(a), Value::Text(b)) | (Value::Date(a), Value::Date(b)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Table(a), Value::Table(b)) => a == b,
            _ => match (self.as_f64(), other.as_f64()) {
                (Some(a), Some(b)) => a == b || a.is_nan() && b.is_nan(),
                _ => false,
            },
        }
    }
}

impl Value {
    /// A number of JSON or YAML, where `32.0` and `32` are the same.
    pub fn double(number: f64) -> Self {
        // From here on, JavaScript prints a number with an exponent.
        const LARGEST_PLAIN: f64 = 1e21;
        if number.fract() == 0.0 && number.abs() < LARGEST_PLAIN {
            Self::Int(number as i128)
        } else {
            Self::Float(number)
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
