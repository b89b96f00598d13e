//! Why a written value is not used, and the merge's record of what it discarded.

use std::collections::HashMap;

use super::{KeyPath, LayerId, Node, Origin, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// A higher layer sets the same key.
    Outranked,
    /// The target keeps a lower layer's value here.
    Overruled,
    /// Layer `by` replaces the table that this key's first `depth` segments name.
    ParentReplaced { depth: usize, by: LayerId },
    /// The list already has an equal element, which was written at `of`.
    Duplicate { of: Origin },
    /// The layer as a whole is ignored, broken or off.
    LayerNotApplied,
    /// The target drops this value from its layer. The node's note says why.
    Dropped,
    /// It survives the merge, but the target has no use for this key.
    Unread,
}

/// Why the merge threw away all that a layer had at one key.
#[derive(Clone, Copy, Debug)]
pub enum Discard {
    /// This layer's value took its place.
    ReplacedBy(LayerId),
    /// The lower value was kept.
    Overruled,
}

/// Filled in by the merge, and read when the fields are derived.
#[derive(Clone, Debug, Default)]
pub struct Discards {
    pub by_key: HashMap<KeyPath, Vec<(LayerId, Discard)>>,
    /// From each repeated element of a list to the first equal one.
    pub duplicates: HashMap<Origin, Origin>,
}

impl Discards {
    /// Notes that `value` is gone. It may be a merged table, with members from several layers.
    pub fn record(&mut self, key: &KeyPath, value: &Node, why: Discard) {
        let mut layers = Vec::new();
        collect_layers(value, &mut layers);
        for layer in layers {
            // A default that gives way is no loser.
            if layer != LayerId::DEFAULTS {
                self.by_key
                    .entry(key.clone())
                    .or_default()
                    .push((layer, why));
            }
        }
    }

    /// Why the value that `layer` has at `key` was discarded, if it was.
    ///
    /// The longest recorded prefix tells. A value that lost at `a.b` was already gone when some
    /// later layer replaced all of `a`.
    pub fn loss_of(&self, layer: LayerId, key: &KeyPath) -> Option<Loss> {
        for depth in (1..=key.len()).rev() {
            let Some(records) = self.by_key.get(&key.segments()[..depth]) else {
                continue;
            };
            let Some(&(_, why)) = records.iter().find(|(loser, _)| *loser == layer) else {
                continue;
            };
            return Some(match why {
                Discard::Overruled => Loss::Overruled,
                Discard::ReplacedBy(_) if depth == key.len() => Loss::Outranked,
                Discard::ReplacedBy(by) => Loss::ParentReplaced { depth, by },
            });
        }
        None
    }
}

fn collect_layers(node: &Node, layers: &mut Vec<LayerId>) {
    match &node.value {
        Value::Table(table) if !table.is_empty() => {
            for member in table.values() {
                collect_layers(member, layers);
            }
        }
        Value::List(items) if !items.is_empty() => {
            for item in items {
                collect_layers(item, layers);
            }
        }
        _ if layers.contains(&node.origin.layer) => {}
        _ => layers.push(node.origin.layer),
    }
}
