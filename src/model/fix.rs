//! Edits as data, so that an explanation can end in one. `edit` carries them out.

use super::{Address, KeyPath, Node, Origin, Value};

/// The layer that a change goes to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    /// The user's main file.
    #[default]
    Global,
    /// The layer with this id.
    Layer(String),
    /// Wherever the change will count: the global file if it would win there, else a private layer
    /// that beats the winner, else the winner's own file.
    Effective,
}

/// One step of an edit. The first four name their subject by key or by value, and the rest by
/// [`Address`]. An index in a key counts in the effective list, as it does for `get`.
#[derive(Clone, Debug)]
pub enum Change {
    Set {
        to: Destination,
        key: KeyPath,
        value: Node,
    },
    Unset {
        from: Destination,
        key: KeyPath,
    },
    /// Adds an element, unless the layer's list has it.
    Add {
        to: Destination,
        list: KeyPath,
        value: Node,
    },
    /// Removes every element that equals `value` from the layer's list.
    Remove {
        from: Destination,
        list: KeyPath,
        value: Node,
    },
    Replace {
        at: Address,
        value: Node,
    },
    Delete {
        at: Address,
    },
    /// Moves an element this many places towards the end of its list, or towards the start.
    Shift {
        at: Address,
        by: isize,
    },
    /// Gives a table's member another name, where it stands.
    Rename {
        at: Address,
        name: String,
    },
    /// Takes a value out of its file and writes it at `key`, which may be in the same file. An
    /// element is added to the list at `key`. The value is never seen, so it may be a masked one.
    Move {
        at: Address,
        to: Destination,
        key: KeyPath,
    },
    /// Repairs a syntax error that has only one reading, such as a trailing comma.
    MendSyntax {
        layer: String,
    },
}

/// An edit that would mend a problem, or switch an item on or off.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What it does, in the imperative and without a full stop: "Rename it to maxRetries".
    pub summary: String,
    pub changes: Vec<Change>,
    /// It is the one right answer, so `check --fix` may apply it unasked. A fix that grants trust,
    /// approves a server or a hook, or widens a permission never is.
    pub is_safe: bool,
}

impl Fix {
    /// A fix that is offered, and that the user must choose.
    pub fn new(summary: impl Into<String>, change: Change) -> Self {
        Self {
            summary: summary.into(),
            changes: vec![change],
            is_safe: false,
        }
    }

    pub fn safe(mut self) -> Self {
        self.is_safe = true;
        self
    }

    /// Sets `key` in the layer where that counts.
    pub fn set(key: KeyPath, value: impl Into<Value>) -> Self {
        let value = Node::new(value, Origin::default());
        let summary = format!("Set {key} to {}", value.bare());
        let to = Destination::Effective;
        Self::new(summary, Change::Set { to, key, value })
    }

    /// Adds an element to `list`, in the layer where that counts.
    pub fn add(list: KeyPath, value: impl Into<Value>) -> Self {
        let value = Node::new(value, Origin::default());
        let summary = format!("Add {} to {list}", value.bare());
        let to = Destination::Effective;
        Self::new(summary, Change::Add { to, list, value })
    }

    /// Takes an element out of the effective `list`.
    pub fn remove(list: KeyPath, value: impl Into<Value>) -> Self {
        let value = Node::new(value, Origin::default());
        let summary = format!("Remove {} from {list}", value.bare());
        let from = Destination::Effective;
        Self::new(summary, Change::Remove { from, list, value })
    }

    /// The same fix in one named layer.
    pub fn in_layer(mut self, id: &str) -> Self {
        for change in &mut self.changes {
            if let Some(destination) = change.destination_mut() {
                *destination = Destination::Layer(id.to_owned());
            }
        }
        self
    }
}

impl Change {
    /// The effective key that the change is about.
    pub fn key(&self) -> Option<&KeyPath> {
        match self {
            Self::Set { key, .. } | Self::Unset { key, .. } | Self::Move { key, .. } => Some(key),
            Self::Add { list, .. } | Self::Remove { list, .. } => Some(list),
            Self::Replace { at, .. }
            | Self::Delete { at }
            | Self::Shift { at, .. }
            | Self::Rename { at, .. } => Some(&at.shown_as),
            Self::MendSyntax { .. } => None,
        }
    }

    pub fn address(&self) -> Option<&Address> {
        match self {
            Self::Replace { at, .. }
            | Self::Delete { at }
            | Self::Shift { at, .. }
            | Self::Rename { at, .. }
            | Self::Move { at, .. } => Some(at),
            _ => None,
        }
    }

    /// `None` for a change that stays in the file of its address.
    pub fn destination(&self) -> Option<&Destination> {
        match self {
            Self::Set { to, .. } | Self::Add { to, .. } | Self::Move { to, .. } => Some(to),
            Self::Unset { from, .. } | Self::Remove { from, .. } => Some(from),
            _ => None,
        }
    }

    pub fn destination_mut(&mut self) -> Option<&mut Destination> {
        match self {
            Self::Set { to, .. } | Self::Add { to, .. } | Self::Move { to, .. } => Some(to),
            Self::Unset { from, .. } | Self::Remove { from, .. } => Some(from),
            _ => None,
        }
    }
}
