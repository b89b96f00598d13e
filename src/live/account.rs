//! What an agent says about its own configuration.

use std::collections::HashSet;

use serde_json::Value;

use crate::model::KeyPath;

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
    pub values: Value,
    pub coverage: Coverage,
}

/// What the agent's list of settings holds.
#[derive(Debug)]
pub enum Coverage {
    /// Every value that a layer sets, and nothing else.
    SetValues,
    /// The keys that it knows, with their defaults. Those that a layer sets are named, with dots.
    KnownKeys { set: HashSet<String> },
}

impl Coverage {
    /// Whether the agent lists every key that it has a value for.
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::SetValues)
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
