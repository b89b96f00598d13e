//! One row of a schema file: what a key takes, and the rules that hold for it.

use serde::Deserialize;

use super::{Node, Role};

/// What happens when an upper layer's value meets a lower one's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Tables merge key by key. Anything else is replaced.
    #[default]
    ByKey,
    /// Replaced, even if both are tables.
    Whole,
    /// Tables merge by name, and each entry is taken whole.
    Entries,
    /// Lists join, lower first.
    Append,
    /// Lists join, and only the first of equal elements stays.
    Union,
    /// As `Union`, but equal tables and lists all stay.
    UnionScalars,
    /// Only the elements that every list has. The target sets the others aside before the merge,
    /// which then goes as for `Union`.
    Intersection,
    /// A boolean that meets a table stands for the table's `enabled` member.
    Switch,
    /// The lower value stays, as where the stricter one wins.
    KeepLower,
}

impl Rule {
    pub fn joins_lists(self) -> bool {
        matches!(
            self,
            Self::Append | Self::Union | Self::UnionScalars | Self::Intersection
        )
    }
}

/// An exception to "the upper layer wins", which depends on the values or on whose they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exception {
    FalseWins,
    TrueWins,
    /// The word that comes first in the row's `enum` wins.
    LowestWins,
    /// The project's shared file cannot turn a lower layer's `true` into `false`.
    ProjectCannotUndoTrue,
    ProjectCannotUndoFalse,
    /// A managed list replaces the lower ones, although other layers add to it.
    ManagedReplaces,
}

/// What an invalid value costs, for a target that otherwise skips the whole file for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnInvalid {
    /// The row's key is dropped, with everything below it.
    DropKey,
    /// Only the invalid value is dropped, and a lone string counts as a list of one.
    Coerce,
}

/// What a setting can make the agent do that its user should decide on knowingly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    /// It starts a program, or loads code.
    Runs,
    /// It changes where requests, credentials or files go.
    Redirects,
    /// It gives trust or approval, or widens a permission.
    Grants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Boolean,
    Integer,
    Number,
    String,
    /// A string that the target resolves against its layer's folder.
    Path,
    List,
    Table,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    /// Dotted. `*` stands for any member or element.
    pub key: &'static str,
    /// Empty if any value will do.
    #[serde(rename = "type")]
    pub kinds: Vec<Kind>,
    /// If not empty, the only strings allowed.
    #[serde(rename = "enum")]
    pub choices: Vec<&'static str>,
    pub min: Option<i64>,
    pub max: Option<u64>,
    /// Part of the lowest layer.
    pub default: Option<Box<Node>>,
    /// What the target assumes when the key is unset, without listing it among its values.
    pub assumed: Option<Box<Node>>,
    pub merge: Option<Rule>,
    pub exception: Option<Exception>,
    pub on_invalid: Option<OnInvalid>,
    /// If not empty, the key counts only in layers of these roles.
    pub only_in: Vec<Role>,
    /// The key does not count in layers of these roles.
    pub not_in: Vec<Role>,
    /// A dotted key that the target still reads as this one.
    pub old_name: Option<&'static str>,
    /// This row is no setting, but an old key that is no longer read. This dotted key replaced it.
    pub moved_to: Option<&'static str>,
    /// This row is no setting, but a key that belongs in another file. This sentence says which.
    pub belongs_in: Option<&'static str>,
    /// For a target with several editions: the only one that has this key.
    pub edition: Option<&'static str>,
    pub about: &'static str,
    /// It holds for everything below this key too.
    pub risk: Option<Risk>,
    /// Every value at or below this key is masked.
    pub secret: bool,
    /// The members that a table must have.
    pub required: Vec<&'static str>,
    /// The table means something even when empty, so an edit never removes it.
    pub keep_empty: bool,
}

impl Setting {
    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    pub fn is_path(&self) -> bool {
        self.kinds == [Kind::Path]
    }

    /// Whether the key counts in a layer of this role. A what-if stands for any layer.
    pub fn counts_in(&self, role: Role) -> bool {
        let is_listed = self.only_in.is_empty() || self.only_in.contains(&role);
        role == Role::WhatIf || is_listed && !self.not_in.contains(&role)
    }

    /// What the key takes, for messages: "true or false", "one of a, b".
    pub fn expectation(&self) -> String {
        if self.kinds.is_empty() {
            return "any value".to_owned();
        }
        let described: Vec<String> = self.kinds.iter().map(|&kind| self.describe(kind)).collect();
        described.join(", or ")
    }

    fn describe(&self, kind: Kind) -> String {
        match kind {
            Kind::Boolean => "true or false".to_owned(),
            Kind::String if self.choices.is_empty() => "a string".to_owned(),
            Kind::String => format!("one of {}", self.choices.join(", ")),
            Kind::Path => "a path".to_owned(),
            Kind::List => "a list".to_owned(),
            Kind::Table => "a table".to_owned(),
            Kind::Integer => self.with_range("a whole number"),
            Kind::Number => self.with_range("a number"),
        }
    }

    fn with_range(&self, noun: &str) -> String {
        match (self.min, self.max) {
            (Some(min), Some(max)) if max < u64::MAX => format!("{noun} from {min} to {max}"),
            (Some(min), _) => format!("{noun} of at least {min}"),
            (None, _) => noun.to_owned(),
        }
    }
}
