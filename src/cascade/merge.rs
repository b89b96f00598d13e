//! Merges one layer's values over those below it, and records what it discards.
//!
//! ```text
//! lower (user)     {"model": "a", "deny": ["x"], "ui": {"theme": "dark"}}
//! upper (project)  {"model": "b", "deny": ["x", "y"], "ui": false}
//! result           {"model": "b", "deny": ["x", "y"], "ui": false}
//! ```
//!
//! With the rule `Union` for `deny`, three things are recorded: the user's `model` and `ui` were
//! replaced by the project, and the project's `"x"` repeats the user's.

use std::collections::HashMap;

use crate::model::{Discard, Discards, KeyPath, Node, Rule, Table, Value};

/// The member that a boolean stands for under [`Rule::Switch`].
pub(super) const SWITCH_MEMBER: &str = "enabled";

/// Chooses the rule where two values meet. It is given the key, the lower value and the upper one.
pub trait RuleFor: Fn(&KeyPath, &Node, &Node) -> Rule {}

impl<F: Fn(&KeyPath, &Node, &Node) -> Rule> RuleFor for F {}

/// The rule of a target that has no other.
pub fn by_key(_: &KeyPath, _: &Node, _: &Node) -> Rule {
    Rule::ByKey
}

/// Merges `upper` into `lower`. Both are tables.
pub fn merge(lower: &mut Node, upper: Node, rule_for: &impl RuleFor, discards: &mut Discards) {
    let mut merger = Merger {
        rule_for,
        discards,
        key: KeyPath::default(),
    };
    merger.meet(lower, upper, Rule::ByKey);
}

struct Merger<'a, R> {
    rule_for: &'a R,
    discards: &'a mut Discards,
    /// Where the two values that are meeting stand.
    key: KeyPath,
}

impl<R: RuleFor> Merger<'_, R> {
    fn meet(&mut self, lower: &mut Node, upper: Node, rule: Rule) {
        let merges_tables = matches!(rule, Rule::ByKey | Rule::Entries | Rule::Switch);
        let is_switch = rule == Rule::Switch;

        if rule == Rule::KeepLower {
            self.discards.record(&self.key, &upper, Discard::Overruled);
        } else if merges_tables && lower.is_table() && upper.is_table() {
            self.merge_tables(lower, upper, rule);
        } else if is_switch && lower.is_table() && upper.as_bool().is_some() {
            self.merge_tables(lower, as_switch_table(upper), Rule::ByKey);
        } else if is_switch && lower.as_bool().is_some() && upper.is_table() {
            let origin = upper.origin;
            *lower = as_switch_table(std::mem::take(lower));
            self.merge_tables(lower, upper, Rule::ByKey);
            lower.origin = origin;
        } else if rule.joins_lists() && lower.as_list().is_some() {
            self.join_lists(lower, upper, rule);
        } else {
            let why = Discard::ReplacedBy(upper.origin.layer);
            self.discards.record(&self.key, lower, why);
            *lower = upper;
        }
        lower.rule = rule;
    }

    fn merge_tables(&mut self, lower: &mut Node, upper: Node, rule: Rule) {
        let (Value::Table(below), Value::Table(above)) = (&mut lower.value, upper.value) else {
            return;
        };
        // A merged table is cited where its first member was written.
        if below.is_empty() {
            lower.origin = upper.origin;
        }
        for (name, member) in *above {
            let Some(existing) = below.get_mut(&name) else {
                below.insert(name, member);
                continue;
            };
            self.key.push(name);
            let member_rule = match rule {
                Rule::Entries => Rule::Whole,
                _ => (self.rule_for)(&self.key, existing, &member),
            };
            self.meet(existing, member, member_rule);
            self.key.pop();
        }
    }

    fn join_lists(&mut self, lower: &mut Node, upper: Node, rule: Rule) {
        let Value::List(joined) = &mut lower.value else {
            return;
        };
        if joined.is_empty() {
            lower.origin = upper.origin;
        }
        match upper.value {
            Value::List(above) => joined.extend(above),
            // A lone value counts as a list of one.
            _ => joined.push(upper),
        }
        if rule == Rule::Append {
            return;
        }
        let mut first_seen = HashMap::new();
        joined.retain(|element| {
            if rule == Rule::UnionScalars && !element.is_scalar() {
                return true;
            }
            let spelled = element.to_string();
            if let Some(&first) = first_seen.get(&spelled) {
                self.discards.duplicates.insert(element.origin, first);
                return false;
            }
            first_seen.insert(spelled, element.origin);
            true
        });
    }
}

/// `true` as `{enabled = true}`.
fn as_switch_table(flag: Node) -> Node {
    let origin = flag.origin;
    Node::new(Table::from_iter([(SWITCH_MEMBER.to_owned(), flag)]), origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(lower: &str, upper: &str, rule: Rule) -> String {
        let wrap = |json| Node::from_argument(&format!(r#"{{"k":{json}}}"#));
        let rule_for = |key: &KeyPath, _: &Node, _: &Node| match key.len() {
            1 => rule,
            _ => Rule::ByKey,
        };
        let mut tree = wrap(lower);
        merge(&mut tree, wrap(upper), &rule_for, &mut Discards::default());
        tree.get("k").unwrap().to_string()
    }

    #[test]
    fn each_rule_decides_as_named() {
        let low = r#"{"a":{"x":1},"b":1}"#;
        let high = r#"{"a":{"y":2}}"#;
        let cases = [
            (low, high, Rule::ByKey, r#"{"a":{"x":1,"y":2},"b":1}"#),
            (low, high, Rule::Entries, r#"{"a":{"y":2},"b":1}"#),
            (low, high, Rule::Whole, high),
            (low, high, Rule::KeepLower, low),
            (low, "null", Rule::ByKey, "null"),
            ("[1,{}]", "[1,{}]", Rule::ByKey, "[1,{}]"),
            ("[1,{}]", "[1,{}]", Rule::Append, "[1,{},1,{}]"),
            ("[1,{}]", "[1,{}]", Rule::UnionScalars, "[1,{},{}]"),
            ("[1,{}]", "2", Rule::Union, "[1,{},2]"),
            (
                "true",
                r#"{"a":1}"#,
                Rule::Switch,
                r#"{"enabled":true,"a":1}"#,
            ),
            (
                r#"{"enabled":true}"#,
                "false",
                Rule::Switch,
                r#"{"enabled":false}"#,
            ),
        ];
        for (lower, upper, rule, expected) in cases {
            assert_eq!(merged(lower, upper, rule), expected, "{rule:?}");
        }
    }
}
