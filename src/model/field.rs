use super::{KeyPath, LayerId, Node, Setting};

/// One key: the value that the target uses, and every other value written for it.
#[derive(Clone, Debug)]
pub struct Field {
    pub key: KeyPath,
    /// `None` if the key is unset, or if all that was written for it is lost.
    pub value: Option<Node>,
    pub default: Option<Node>,
    /// Strongest first. Defaults are not losers.
    pub losers: Vec<Loser>,
    pub setting: Option<&'static Setting>,
    /// An element of a list that several layers can add to.
    pub appended: bool,
    /// The value comes from something other than the target's defaults.
    pub is_set: bool,
}

#[derive(Clone, Debug)]
pub struct Loser {
    pub node: Node,
    pub loss: Loss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    /// A higher layer sets the same key.
    Outranked,
    /// The target keeps a lower layer's value here.
    Overruled,
    /// Layer `by` replaces the table that this key's first `depth` segments name.
    ParentReplaced { depth: usize, by: LayerId },
    /// The layer as a whole is ignored, broken or off.
    LayerNotApplied,
    /// The target drops this value from its layer. The node's note says why.
    Dropped,
    /// The target has no use for this key.
    Unread,
}

impl Field {
    /// The value in use, or else the strongest one that was written in vain.
    pub fn value_or_loser(&self) -> Option<&Node> {
        self.value
            .as_ref()
            .or(self.losers.first().map(|loser| &loser.node))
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

    pub fn winner(&self) -> Option<LayerId> {
        self.value.as_ref().map(|node| node.origin.layer)
    }
}
