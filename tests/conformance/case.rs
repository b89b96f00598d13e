//! The format of a case. An unknown member is an error, so that a misspelt check cannot pass.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

/// A small tree of files, and what the real program did with it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// Why the case matters.
    #[serde(default)]
    pub note: String,
    /// Where the expectations come from. It is there for the reader.
    #[serde(rename = "basis")]
    _basis: Option<String>,
    pub target: String,
    /// Read before the rest, because the tree is made for it.
    #[serde(rename = "cwd")]
    _cwd: Option<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Options that every command of the case is given.
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub files: Files,
    #[serde(default)]
    pub run: Vec<Step>,
    pub expect: Expectations,
}

/// Names with their `Content`, in the order in which they are made.
pub type Files = Map<String, Value>;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Special(Special),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Special {
    Dir(serde::de::IgnoredAny),
    /// The link's target.
    Symlink(String),
    Base64(String),
    /// The SQL that fills the database.
    Sqlite(String),
}

/// Something that happens before the checks.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Step {
    /// whyconf is run, and must end with this status.
    Command {
        args: Vec<String>,
        #[serde(default)]
        exit: i32,
    },
    /// Another program saves files.
    Write { write: Files },
}

/// Some members of a diagnostic or an item. It matches one that has them all.
pub type Pattern = Map<String, Value>;

/// `docs/testing.md` says when each of these holds.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Expectations {
    pub ok: Option<bool>,
    pub values: BTreeMap<String, Value>,
    pub absent: Vec<String>,
    pub origins: BTreeMap<String, Value>,
    pub errors: Vec<Pattern>,
    pub warnings: Vec<Pattern>,
    pub clean: bool,
    pub active: BTreeMap<String, Vec<Pattern>>,
    pub inactive: BTreeMap<String, Vec<Pattern>>,
    pub prompt: Option<String>,
    pub prompt_order: Vec<String>,
    pub prompt_lacks: Vec<String>,
    pub prompt_fails: Option<bool>,
    pub can: Vec<Question>,
    pub reads: BTreeMap<String, Value>,
    pub masked: Vec<String>,
    pub files_after: BTreeMap<String, Option<String>>,
}

impl Expectations {
    pub fn concern_the_prompt(&self) -> bool {
        self.prompt.is_some()
            || self.prompt_fails.is_some()
            || !self.prompt_order.is_empty()
            || !self.prompt_lacks.is_empty()
    }
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The words that follow `can`.
    pub ask: Vec<String>,
    pub verdict: String,
}
