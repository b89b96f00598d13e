//! The data that a file should hold so that the target reads one key as asked.
//!
//! That is harder than setting the key, because targets migrate old keys as they read. Say that
//! xcsh's file holds `theme: nord`, which xcsh reads as `theme.dark`, and the user sets
//! `theme.light`:
//!
//! | written                             | read                               |
//! |-------------------------------------|------------------------------------|
//! | `theme: {light: snow}`              | `theme.dark` is lost: no good      |
//! | `theme: {dark: nord, light: snow}`  | the one change and no other: taken |
//!
//! So several starting points are tried, from the least changed to the most: the file as it is, the
//! file with one old key migrated, or those of one group, and the file with all of them migrated.

use super::Refusal;
use crate::model::{KeyPath, Kind, Node, Schema};

/// How a target reads one of its files.
pub struct Reader<'a> {
    pub target: &'static str,
    pub schema: &'static Schema,
    /// From the data that is written to the data that the target goes on with.
    pub migrate: &'a dyn Fn(&Node) -> Node,
}

impl Reader<'_> {
    /// `written`, changed so that the target reads `value` at `key`, or nothing there, and all else
    /// as before. `key` leads through tables only.
    pub fn with_value(
        &self,
        written: &Node,
        key: &KeyPath,
        value: Option<&Node>,
    ) -> Result<Node, Refusal> {
        let read = (self.migrate)(written);
        self.check_room(&read, key, value)?;
        let mut expected = with_change(read.clone(), key, value);
        remove_empty_tables(&mut expected);

        let mut read_back = None;
        let mut attempt = |start: Node| {
            let candidate = with_change(start, key, value);
            let mut seen = (self.migrate)(&candidate);
            let is_as_asked = seen.find(key) == value;
            // Only a number is quoted in the refusal. Anything else could be a secret.
            let number = seen.find(key).filter(|node| node.as_f64().is_some());
            read_back = number.map(Node::to_string);
            remove_empty_tables(&mut seen);
            (is_as_asked && seen == expected).then_some(candidate)
        };

        if let Some(found) = attempt(written.clone()) {
            return Ok(found);
        }
        let mut old_keys = changed_keys(written, &read, &KeyPath::default());
        // An old key may have moved to a neighbour, which only its whole group includes.
        old_keys.push(key.prefix(1));
        for old_key in old_keys {
            let start = with_change(written.clone(), &old_key, read.find(&old_key));
            if let Some(found) = attempt(start) {
                return Ok(found);
            }
        }
        if let Some(found) = attempt(read) {
            return Ok(found);
        }
        Err(Refusal::ReadsDifferently {
            target: self.target,
            key: key.clone(),
            read: read_back,
        })
    }

    /// Refuses a change that would destroy another value.
    fn check_room(&self, tree: &Node, key: &KeyPath, value: Option<&Node>) -> Result<(), Refusal> {
        let would_overwrite = |other| Refusal::WouldOverwrite {
            key: key.clone(),
            other,
        };
        if value.is_some() {
            for length in 1..key.len() {
                let parent = key.prefix(length);
                match tree.find(&parent) {
                    Some(node) if node.is_table() || node.is_null() => {}
                    Some(_) => return Err(would_overwrite(parent)),
                    None if self.takes_only_a_list(&parent) => {
                        return Err(Refusal::NoSuchElement(key.prefix(length + 1)));
                    }
                    None => {}
                }
            }
        }
        // A key can be both a setting and the parent of other settings.
        let is_plain_setting = self.schema.node(key).is_some_and(|row| !row.takes_table());
        if is_plain_setting && let Some(old) = tree.find(key) {
            for (name, _) in old.members() {
                if self.schema.setting(&key.child(name)).is_some() {
                    return Err(would_overwrite(key.child(name)));
                }
            }
        }
        Ok(())
    }

    fn takes_only_a_list(&self, key: &KeyPath) -> bool {
        let setting = self.schema.setting(key);
        setting.is_some_and(|setting| setting.kinds == [Kind::List])
    }
}

fn with_change(mut tree: Node, key: &KeyPath, value: Option<&Node>) -> Node {
    match value {
        Some(value) => tree.put(key, value.clone()),
        None => {
            tree.take(key);
        }
    }
    tree
}

/// The keys of `old` whose values are gone or different in `new`, as deep as both have tables.
fn changed_keys(old: &Node, new: &Node, above: &KeyPath) -> Vec<KeyPath> {
    let mut keys = Vec::new();
    for (name, member) in old.members() {
        match new.get(name) {
            Some(other) if other == member => {}
            Some(other) if other.is_table() && member.is_table() => {
                keys.extend(changed_keys(member, other, &above.child(name)));
            }
            _ => keys.push(above.child(name)),
        }
    }
    keys
}

/// An empty table means nothing to a comparison of what is set.
fn remove_empty_tables(tree: &mut Node) {
    if let Some(table) = tree.as_table_mut() {
        table.retain(|_, member| {
            remove_empty_tables(member);
            !member.is_empty_table()
        });
    }
}
