//! The data that the file should hold after an edit: the one change, and no other.

use super::Refusal;
use crate::model::{KeyPath, Kind, Node, Schema};

/// Changes `written` so that the target, after its migrations, sees the one change.
///
/// If an old key is in the way, that key is migrated in the file too. Other old keys are left alone.
pub fn data(
    written: &Node,
    key: &KeyPath,
    value: Option<&Node>,
    schema: &Schema,
    target: &'static str,
    migrate: &impl Fn(&Node) -> Node,
) -> Result<Node, Refusal> {
    let read = migrate(written);
    check_room(&read, key, value, schema)?;
    let expected = without_empty_tables(changed(read.clone(), key, value));
    let one_migrated = differences(written, &read)
        .into_iter()
        .map(|old| changed(written.clone(), &old, read.find(&old)));
    let mut read_back = None;
    for start in std::iter::once(written.clone())
        .chain(one_migrated)
        .chain(std::iter::once_with(|| read.clone()))
    {
        let candidate = changed(start, key, value);
        let seen = migrate(&candidate);
        read_back = seen
            .find(key)
            .filter(|node| node.as_f64().is_some())
            .map(Node::to_string);
        if seen.find(key) == value && without_empty_tables(seen) == expected {
            return Ok(candidate);
        }
    }
    Err(Refusal::ReadsDifferently {
        target,
        key: key.clone(),
        read: read_back,
    })
}

/// Refuses an edit that would destroy another value, or that points into a list that is not there.
fn check_room(
    tree: &Node,
    key: &KeyPath,
    value: Option<&Node>,
    schema: &Schema,
) -> Result<(), Refusal> {
    let overwrite = |other| {
        Err(Refusal::WouldOverwrite {
            key: key.clone(),
            other,
        })
    };
    for parent in (1..key.len())
        .map(|length| key.prefix(length))
        .filter(|_| value.is_some())
    {
        let is_list = tree.find(&parent).map_or_else(
            || {
                schema
                    .setting(&parent)
                    .is_some_and(|setting| setting.kinds == [Kind::List])
            },
            |node| node.as_list().is_some(),
        );
        if is_list && tree.find(&key.prefix(parent.len() + 1)).is_none() {
            return Err(Refusal::BadValue(format!(
                "{parent} has no such element in this file; set the whole list"
            )));
        }
        if tree
            .find(&parent)
            .is_some_and(|node| node.is_scalar() && !node.is_null())
        {
            return overwrite(parent);
        }
    }
    // A key can be both a setting and the parent of others.
    let child = tree.find(key).and_then(|old| {
        old.members()
            .map(|(name, _)| key.child(name))
            .find(|child| schema.setting(child).is_some())
    });
    match child {
        Some(child) if schema.node(key).is_some_and(|rows| !rows.takes_table()) => overwrite(child),
        _ => Ok(()),
    }
}

fn changed(mut tree: Node, key: &KeyPath, value: Option<&Node>) -> Node {
    let Some(value) = value else {
        tree.take(key);
        return tree;
    };
    // `put` goes through tables only, so start at the deepest value that exists.
    let existing = (0..=key.len())
        .rfind(|&length| tree.find(&key.prefix(length)).is_some())
        .unwrap_or(0);
    if let Some(start) = tree.find_mut(&key.prefix(existing)) {
        start.put(&key.segments()[existing..].iter().collect(), value.clone());
    }
    tree
}

/// The keys of `old` whose values are gone or different in `new`, as deep as both have tables.
fn differences(old: &Node, new: &Node) -> Vec<KeyPath> {
    let mut keys = Vec::new();
    for (name, member) in old
        .members()
        .filter(|(name, member)| new.get(name) != Some(member))
    {
        match new
            .get(name)
            .filter(|other| other.is_table() && member.is_table())
        {
            Some(other) => keys.extend(differences(member, other).iter().map(|key| {
                [name]
                    .into_iter()
                    .chain(key.segments().iter().map(String::as_str))
                    .collect()
            })),
            None => keys.push(KeyPath::from_iter([name])),
        }
    }
    keys
}

fn is_empty_table(node: &Node) -> bool {
    node.as_table().is_some_and(|table| table.is_empty())
}

fn without_empty_tables(mut tree: Node) -> Node {
    if let Some(table) = tree.as_table_mut() {
        table.retain(|_, member| {
            *member = without_empty_tables(std::mem::take(member));
            !is_empty_table(member)
        });
    }
    tree
}

/// `tree` with one more of `key`'s emptied parents removed each time, the deepest first.
pub fn without_empty_parents(
    mut tree: Node,
    key: &KeyPath,
    schema: &Schema,
) -> impl Iterator<Item = Node> {
    let mut parent = key.clone();
    std::iter::from_fn(move || {
        parent.pop();
        let kept = schema
            .setting(&parent)
            .is_some_and(|setting| setting.keep_empty)
            || !tree.find(&parent.parent())?.is_table();
        (!parent.is_empty() && !kept && is_empty_table(tree.find(&parent)?)).then(|| {
            tree.take(&parent);
            tree.clone()
        })
    })
}
