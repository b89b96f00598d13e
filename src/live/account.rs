//! What an agent says about its own configuration.

use std::collections::HashSet;

use serde_json::Value;

use crate::model::{KeyPath, Node};

/// Each member is `None` if the agent gives no account of it.
#[derive(Debug, Default)]
pub struct Account {
    pub settings: Option<Settings>,
    /// The names of the skills that are on, without those that come with the agent.
    pub skills: Option<Listing>,
    /// The names of the MCP servers that are on.
    pub servers: Option<Listing>,
}

#[derive(Debug)]
pub struct Settings {
    /// Nested as in a settings file.
    pub values: Node,
    pub coverage: Coverage,
}

/// What the agent's list of settings holds.
#[derive(Debug)]
pub enum Coverage {
    /// Every value that a layer sets, and nothing else, but for those that whyconf had to override.
    SetValues { except: Vec<KeyPath> },
    /// The keys that it knows, with their defaults. Those that a layer sets are named, with dots.
    KnownKeys { set: HashSet<String> },
}

impl Coverage {
    /// Whether the agent would list `key` if it had a value for it.
    pub fn would_list(&self, key: &KeyPath) -> bool {
        matches!(self, Self::SetValues { except } if !except.contains(key))
    }

    /// Whether the value that the agent lists for `key` comes from a layer.
    pub fn is_set(&self, key: &KeyPath) -> bool {
        let Self::KnownKeys { set } = self else {
            return true;
        };
        // A list is named by its elements.
        let dotted = key.segments().join(".");
        set.contains(&dotted) || set.contains(&format!("{dotted}.0"))
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub on: Vec<String>,
    /// Names that are on too, from a list that also has things of other kinds.
    pub also_known: Vec<String>,
}

impl From<Vec<String>> for Listing {
    fn from(on: Vec<String>) -> Self {
        Self {
            on,
            also_known: Vec::new(),
        }
    }
}

/// The key of everything in `tree` that is no table. A list is one value.
pub fn leaves(tree: &Node) -> Vec<KeyPath> {
    let mut keys = Vec::new();
    add_leaves(tree, &mut KeyPath::default(), &mut keys);
    keys
}

fn add_leaves(node: &Node, key: &mut KeyPath, keys: &mut Vec<KeyPath>) {
    if !node.is_table() && !node.is_null() {
        keys.push(key.clone());
    }
    for (name, member) in node.members() {
        key.push(name);
        add_leaves(member, key, keys);
        key.pop();
    }
}

/// The lines of `output` that are JSON.
pub fn json_lines(output: &str) -> Vec<Value> {
    let lines = output.lines();
    lines
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

/// The `name` of each entry.
pub fn names<'v>(entries: impl IntoIterator<Item = &'v Value>) -> Vec<String> {
    let entries = entries.into_iter();
    entries
        .filter_map(|entry| Some(entry["name"].as_str()?.to_owned()))
        .collect()
}
