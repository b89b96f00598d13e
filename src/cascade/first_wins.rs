//! Items that compete for a name.

use std::collections::HashMap;
use std::hash::Hash;

use crate::model::{Item, State};

/// Of the active items that share a key, the first stays active and shadows the rest.
///
/// `key_of` gives `None` for an item that takes no part. `reason` is given the loser and the
/// winner, and words the rule.
pub fn first_wins<'a, T: AsMut<Item> + 'a, K: Hash + Eq>(
    candidates: impl IntoIterator<Item = &'a mut T>,
    key_of: impl Fn(&T) -> Option<K>,
    reason: impl Fn(&Item, &Item) -> String,
) {
    let mut winners: HashMap<K, &Item> = HashMap::new();
    for candidate in candidates {
        if !candidate.as_mut().is_active() {
            continue;
        }
        let Some(key) = key_of(candidate) else {
            continue;
        };
        let item = candidate.as_mut();
        if let Some(winner) = winners.get(&key) {
            item.deactivate(State::Shadowed, reason(item, winner));
            item.shadowed_by.clone_from(&winner.file);
        } else {
            winners.insert(key, item);
        }
    }
}
