use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use crate::model::{Item, State};

/// Of the active items that share a key, the first stays active and shadows the rest.
///
/// `key_of` gives `None` for an item that takes no part. `rule` words the reason from the loser and the winner.
pub fn first_wins<'a, T: AsMut<Item> + 'a, K: Hash + Eq>(
    items: impl IntoIterator<Item = &'a mut T>,
    key_of: impl Fn(&T) -> Option<K>,
    rule: impl Fn(&Item, &Item) -> String,
) {
    let mut winners: HashMap<K, &Item> = HashMap::new();
    for candidate in items {
        if !candidate.as_mut().is_active() {
            continue;
        }
        let Some(key) = key_of(candidate) else {
            continue;
        };
        let item = candidate.as_mut();
        match winners.entry(key) {
            Entry::Vacant(free) => drop(free.insert(item)),
            Entry::Occupied(winner) => {
                item.deactivate(State::Shadowed, rule(item, winner.get()));
                item.shadowed_by.clone_from(&winner.get().file);
            }
        }
    }
}
