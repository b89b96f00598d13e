//! Which rows of the tree are folded.

use foldhash::HashMap;

use crate::model::KeyPath;

/// Names a row that can be folded.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FoldId {
    pub key: KeyPath,
    /// Set for the heading of one tool's rules in the list at `key`.
    pub tool: Option<String>,
}

impl FoldId {
    pub fn of(key: KeyPath) -> Self {
        Self { key, tool: None }
    }
}

#[derive(Default)]
pub struct Folds {
    /// Whether each of these rows is folded.
    decided: HashMap<FoldId, bool>,
    /// Whether the other groups are folded, once the user has folded or unfolded them all.
    all: Option<bool>,
}

impl Folds {
    pub fn set(&mut self, id: FoldId, is_folded: bool) {
        self.decided.insert(id, is_folded);
    }

    pub fn set_all(&mut self, is_folded: bool) {
        self.decided.clear();
        self.all = Some(is_folded);
    }

    /// A table of settings starts unfolded.
    pub fn is_table_folded(&self, id: &FoldId) -> bool {
        self.decided.get(id).copied().or(self.all).unwrap_or(false)
    }

    /// A list starts folded if it is long. That is decided once, so that a list does not fold up
    /// under a user who is adding to it.
    pub fn is_list_folded(&mut self, id: FoldId, is_long: bool) -> bool {
        let at_first = self.all.unwrap_or(is_long);
        *self.decided.entry(id).or_insert(at_first)
    }

    /// A single value starts folded, because its row shows it anyway.
    pub fn is_value_folded(&self, id: &FoldId) -> bool {
        self.decided.get(id).copied().unwrap_or(true)
    }

    /// The parts of an unfolded value start unfolded.
    pub fn is_part_folded(&self, id: &FoldId) -> bool {
        self.decided.get(id).copied().unwrap_or(false)
    }
}
