//! Takes one edit out of data that somebody else has changed since.
//!
//! ```text
//! before  {"model": "opus", "allow": ["a"]}
//! after   {"model": "haiku", "allow": ["a", "b"]}                      our edit
//! now     {"model": "haiku", "allow": ["a", "b", "c"], "theme": "x"}   the agent's save
//! result  {"model": "opus", "allow": ["a", "c"], "theme": "x"}
//! ```
//!
//! Had the agent changed `model` too, there would be no right answer, and the undo is refused.

use indexmap::IndexSet;

use crate::model::{KeyPath, Node, Origin, Schema};

/// The key of a value that both our edit and a later one have changed.
#[derive(Debug, PartialEq)]
pub(super) struct Conflict(pub KeyPath);

/// `now`, without the changes that led from `before` to `after`. All three are tables.
pub(super) fn revert(
    schema: &Schema,
    before: &Node,
    after: &Node,
    now: &Node,
) -> Result<Node, Conflict> {
    let versions = Versions {
        before: Some(before),
        after: Some(after),
        now: Some(now),
    };
    let reverted = versions.revert(schema, &KeyPath::default())?;
    Ok(reverted.unwrap_or_else(|| Node::empty_table(Origin::default())))
}

/// One key's value at three times. `None` where it was not set.
#[derive(Clone, Copy)]
struct Versions<'a> {
    before: Option<&'a Node>,
    after: Option<&'a Node>,
    now: Option<&'a Node>,
}

impl<'a> Versions<'a> {
    fn revert(self, schema: &Schema, key: &KeyPath) -> Result<Option<Node>, Conflict> {
        if self.before == self.after || self.before == self.now {
            return Ok(self.now.cloned());
        }
        if self.all(Node::is_table) {
            return self.revert_members(schema, key);
        }
        if self.after == self.now {
            // The old bytes are another text's, and must not be taken for this one's.
            return Ok(self.before.map(|node| node.with_origin(Origin::default())));
        }
        // A new list that replaces others began as a copy of them. Taking that copy out from under
        // a later change would not bring them back.
        let was_a_copy = self.before.is_none() && !schema.rule(key).joins_lists();
        if self.all(|node| node.as_list().is_some()) && !was_a_copy {
            return self.revert_elements(key);
        }
        Err(Conflict(key.clone()))
    }

    /// Whether every version that exists passes the test.
    fn all(self, test: impl Fn(&Node) -> bool) -> bool {
        [self.before, self.after, self.now]
            .into_iter()
            .flatten()
            .all(test)
    }

    /// The names of the table after our edit, and then those that the edit has removed.
    fn names_before_or_after(self) -> IndexSet<&'a str> {
        let mut names = IndexSet::new();
        for table in [self.after, self.before].into_iter().flatten() {
            names.extend(table.members().map(|(name, _)| name));
        }
        names
    }

    fn revert_members(self, schema: &Schema, key: &KeyPath) -> Result<Option<Node>, Conflict> {
        let mut table = self
            .now
            .and_then(Node::as_table)
            .cloned()
            .unwrap_or_default();
        for name in self.names_before_or_after() {
            let member = Versions {
                before: self.before.and_then(|all| all.get(name)),
                after: self.after.and_then(|all| all.get(name)),
                now: self.now.and_then(|all| all.get(name)),
            };
            if member.before == member.after {
                continue;
            }
            match member.revert(schema, &key.child(name))? {
                Some(value) => table.insert(name.to_owned(), value),
                None => table.shift_remove(name),
            };
        }
        let was_never_there = self.before.is_none() && table.is_empty();
        Ok((!was_never_there).then(|| Node::new(table, Origin::default())))
    }

    fn revert_elements(self, key: &KeyPath) -> Result<Option<Node>, Conflict> {
        let [before, after, now] =
            [self.before, self.after, self.now].map(|list| list.map_or(&[][..], Node::items));
        let added = Node::elements_beyond(after, before);
        let removed = Node::elements_beyond(before, after);
        let mut to_take_out = Node::count_equals(added.iter().map(|(_, element)| *element));
        let mut elements = Vec::new();
        for element in now {
            match to_take_out.get_mut(&element.to_string()) {
                Some(left) if *left > 0 => *left -= 1,
                _ => elements.push(element.clone()),
            }
        }

        // If we put one element in the place of another and ours is gone, it has been changed.
        let ours_was_changed = !removed.is_empty() && to_take_out.values().any(|&left| left > 0);
        let only_reordered = added.is_empty() && removed.is_empty();
        if ours_was_changed || only_reordered {
            return Err(Conflict(key.clone()));
        }
        let absent = Node::elements_beyond(before, &elements);
        let mut missing = Node::count_equals(absent.iter().map(|(_, element)| *element));
        for (index, element) in removed {
            if let Some(left) = missing.get_mut(&element.to_string())
                && *left > 0
            {
                *left -= 1;
                let element = element.with_origin(Origin::default());
                elements.insert(index.min(elements.len()), element);
            }
        }
        let was_never_there = self.before.is_none() && elements.is_empty();
        Ok((!was_never_there).then(|| Node::new(elements, Origin::default())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result as JSON, or the key in conflict. The lists at `j` are joined.
    fn reverted([before, after, now]: [&str; 3]) -> String {
        let schema = Schema::new(Schema::rows(r#"[{"key": "j", "merge": "union"}]"#));
        let [before, after, now] = [before, after, now].map(Node::from_argument);
        match revert(&schema, &before, &after, &now) {
            Ok(data) => data.to_string(),
            Err(Conflict(key)) => key.to_string(),
        }
    }

    #[test]
    fn only_our_change_is_taken_back() {
        let cases = [
            (
                [r#"{"a":1}"#, r#"{"a":2}"#, r#"{"a":2,"b":3}"#],
                r#"{"a":1,"b":3}"#,
            ),
            (
                ["{}", r#"{"t":{"a":1}}"#, r#"{"t":{"a":1,"b":2}}"#],
                r#"{"t":{"b":2}}"#,
            ),
            (
                [r#"{"t":{"a":1}}"#, "{}", r#"{"b":2}"#],
                r#"{"b":2,"t":{"a":1}}"#,
            ),
            (
                [r#"{"l":[1]}"#, r#"{"l":[1,2]}"#, r#"{"l":[1,2,3]}"#],
                r#"{"l":[1,3]}"#,
            ),
            (
                [r#"{"l":[1,2,3]}"#, r#"{"l":[1,3]}"#, r#"{"l":[1,3,4]}"#],
                r#"{"l":[1,2,3,4]}"#,
            ),
            (
                [r#"{"l":[1,2]}"#, r#"{"l":[1]}"#, r#"{"l":[2,1,4]}"#],
                r#"{"l":[2,1,4]}"#,
            ),
            (["{}", r#"{"j":[1]}"#, r#"{"j":[1,2]}"#], r#"{"j":[2]}"#),
        ];
        for (versions, expected) in cases {
            assert_eq!(reverted(versions), expected, "{versions:?}");
        }
    }

    #[test]
    fn a_value_that_has_changed_again_is_a_conflict() {
        let cases = [
            ([r#"{"a":1}"#, r#"{"a":2}"#, r#"{"a":3}"#], "a"),
            ([r#"{"a":1}"#, r#"{"a":2}"#, "{}"], "a"),
            ([r#"{"l":[1]}"#, r#"{"l":[2]}"#, r#"{"l":[3]}"#], "l"),
            (["{}", r#"{"l":[1,2]}"#, r#"{"l":[1,2,3]}"#], "l"),
        ];
        for (versions, expected) in cases {
            assert_eq!(reverted(versions), expected, "{versions:?}");
        }
    }
}
