use std::collections::HashSet;

use crate::model::{KeyPath, Node, Rule, Value};

/// The rule of a target that has no other.
pub fn by_key(_: &KeyPath, _: &Node, _: &Node) -> Rule {
    Rule::ByKey
}

/// Merges `upper` into `lower`. `rule_for` is asked, with the key and both values, wherever the two meet.
pub fn merge(lower: &mut Node, upper: Node, rule_for: &impl Fn(&KeyPath, &Node, &Node) -> Rule) {
    meet(lower, upper, &mut KeyPath::default(), Rule::ByKey, rule_for);
}

fn meet(
    lower: &mut Node,
    mut upper: Node,
    key: &mut KeyPath,
    rule: Rule,
    rule_for: &impl Fn(&KeyPath, &Node, &Node) -> Rule,
) {
    match (rule, &mut lower.value, &mut upper.value) {
        (Rule::KeepLower, ..) => {}
        (Rule::ByKey | Rule::Entries | Rule::Switch, Value::Table(below), Value::Table(above)) => {
            if below.is_empty() {
                lower.origin = upper.origin;
            }
            for (name, member) in above.drain(..) {
                let Some(existing) = below.get_mut(&name) else {
                    below.insert(name, member);
                    continue;
                };
                key.push(name);
                let inner = if rule == Rule::Entries {
                    Rule::Whole
                } else {
                    rule_for(key, existing, &member)
                };
                meet(existing, member, key, inner, rule_for);
                key.pop();
            }
        }
        (Rule::Switch, Value::Table(_), Value::Bool(_)) => lower.put_at("enabled", upper),
        (Rule::Switch, Value::Bool(_), Value::Table(above)) => {
            above
                .entry("enabled".to_owned())
                .or_insert_with(|| lower.clone());
            *lower = upper;
        }
        (_, Value::List(below), above) if rule.joins_lists() => {
            if below.is_empty() {
                lower.origin = upper.origin;
            }
            match above {
                Value::List(above) => below.append(above),
                _ => below.push(upper),
            }
            let mut seen = HashSet::new();
            let repeatable = |item: &Node| {
                rule == Rule::Append || rule == Rule::UnionScalars && !item.is_scalar()
            };
            below.retain(|item| repeatable(item) || seen.insert(item.to_string()));
        }
        _ => *lower = upper,
    }
    lower.rule = rule;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(lower: &str, upper: &str, rule: Rule) -> String {
        let wrap = |json| Node::from_argument(&format!(r#"{{"k":{json}}}"#));
        let mut tree = wrap(lower);
        merge(
            &mut tree,
            wrap(upper),
            &|key: &KeyPath, _: &Node, _: &Node| {
                if key.len() == 1 { rule } else { Rule::ByKey }
            },
        );
        tree.get("k").unwrap().to_string()
    }

    #[test]
    fn each_rule_decides_as_named() {
        let (low, high) = (r#"{"a":{"x":1},"b":1}"#, r#"{"a":{"y":2}}"#);
        assert_eq!(
            merged(low, high, Rule::ByKey),
            r#"{"a":{"x":1,"y":2},"b":1}"#
        );
        assert_eq!(merged(low, high, Rule::Entries), r#"{"a":{"y":2},"b":1}"#);
        assert_eq!(merged(low, high, Rule::Whole), high);
        assert_eq!(merged(low, high, Rule::KeepLower), low);
        assert_eq!(merged(low, "null", Rule::ByKey), "null");
        assert_eq!(merged("[1,{}]", "[1,{}]", Rule::ByKey), "[1,{}]");
        assert_eq!(merged("[1,{}]", "[1,{}]", Rule::Append), "[1,{},1,{}]");
        assert_eq!(merged("[1,{}]", "[1,{}]", Rule::UnionScalars), "[1,{},{}]");
        assert_eq!(merged("[1,{}]", "2", Rule::Union), "[1,{},2]");
        assert_eq!(
            merged("true", r#"{"a":1}"#, Rule::Switch),
            r#"{"a":1,"enabled":true}"#
        );
        assert_eq!(
            merged(r#"{"enabled":true}"#, "false", Rule::Switch),
            r#"{"enabled":false}"#
        );
    }
}
