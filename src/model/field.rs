//! One key, with the value that won and the values that lost.

use super::{KeyPath, LayerId, Loss, Node, Setting};

/// Every value that a layer holds is, or lies inside, the value or one loser of exactly one field.
#[derive(Clone, Debug)]
pub struct Field {
    /// The key in the effective settings. A list that several layers add to has one field for each
    /// element. Elements that lost are numbered on from the end of that list.
    pub key: KeyPath,
    /// `None` if the key is unset, or if all that was written for it is lost.
    pub value: Option<Node>,
    pub default: Option<Node>,
    /// Strongest first. Defaults are not losers.
    pub losers: Vec<Loser>,
    pub setting: Option<&'static Setting>,
    /// It is one element of a list. `setting` is then the list's.
    pub is_element: bool,
    /// It is an element of a list that layers add to, rather than replace.
    pub appended: bool,
    /// The value comes from something other than the target's defaults.
    pub is_set: bool,
}

#[derive(Clone, Debug)]
pub struct Loser {
    pub node: Node,
    pub loss: Loss,
}

impl Field {
    /// The value in use, or else the strongest one that was written in vain.
    pub fn value_or_loser(&self) -> Option<&Node> {
        let strongest_loser = self.losers.first().map(|loser| &loser.node);
        self.value.as_ref().or(strongest_loser)
    }

    /// Its key, or for an element that of its list.
    pub fn listed_key(&self) -> KeyPath {
        if self.is_element {
            self.key.parent()
        } else {
            self.key.clone()
        }
    }

    /// Whether anybody wrote anything for this key.
    pub fn is_changed(&self) -> bool {
        self.is_set || !self.losers.is_empty()
    }

    /// Whether something was written that the target does not end up using.
    pub fn is_conflict(&self) -> bool {
        self.losers
            .iter()
            .any(|loser| Some(&loser.node) != self.value.as_ref())
    }

    /// The value in use, unless that is only the default.
    pub fn written_winner(&self) -> Option<&Node> {
        if self.is_set {
            self.value.as_ref()
        } else {
            None
        }
    }

    pub fn winner(&self) -> Option<LayerId> {
        self.value.as_ref().map(|node| node.origin.layer)
    }
}
