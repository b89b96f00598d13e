//! Turns a report's trees into one field per value, each with its winner and its losers.
//!
//! The effective tree, every layer's tree and the schema are walked side by side. So each written
//! value is met exactly once, and there it either is the effective value or has lost.
//!
//! ```text
//! user       {"model": "a", "ui": {"theme": "dark"}, "typo": 1}
//! project    {"model": "b", "ui": false}
//! effective  {"model": "b", "ui": false}
//!
//! field      value            losers
//! model      "b" (project)    "a" (user): outranked
//! typo                        1 (user): unread
//! ui         false (project)
//! ui.theme                    "dark" (user): its parent was replaced
//! ```
//!
//! The reason for a loss comes from the merge's own record. Only for what a target removes after
//! the merge, like `typo` above, is there none.

mod elements;
mod problems;
#[cfg(test)]
mod tests;

use super::merge::SWITCH_MEMBER;
use crate::model::{
    Field, KeyPath, LayerId, LayerKind, Loser, Loss, Node, Report, Rule, SchemaNode, Setting,
};
pub use problems::tie_problems_to_fields;

/// The fields on the way to `scope`, and all below it.
pub fn fields(report: &Report, scope: &KeyPath) -> Vec<Field> {
    let mut written = Vec::new();
    for layer in report.layer_ids() {
        if let Some(node) = report.layer(layer).settings() {
            written.push(Written {
                layer,
                node,
                dropped: None,
                is_switch: false,
            });
        }
    }
    let root = Position {
        effective: Some(&report.effective),
        written,
        schema: Some(&report.schema.root),
    };
    let mut walk = Walk {
        report,
        scope,
        key: KeyPath::default(),
        fields: Vec::new(),
    };
    walk.visit_members(&root);
    walk.fields
}

/// What one layer says at the current key.
#[derive(Clone, Copy)]
struct Written<'a> {
    layer: LayerId,
    node: &'a Node,
    /// The node at or above this one that the target dropped, if there is one.
    dropped: Option<&'a Node>,
    /// It is a boolean that the merge has turned into the `enabled` member of a table.
    is_switch: bool,
}

impl<'a> Written<'a> {
    /// The same layer, at a member or element of this node.
    fn descend(self, node: &'a Node) -> Self {
        let newly_dropped = node.dropped.then_some(node);
        Self {
            layer: self.layer,
            node,
            dropped: self.dropped.or(newly_dropped),
            is_switch: false,
        }
    }
}

/// All that is known at one key.
struct Position<'a> {
    effective: Option<&'a Node>,
    /// Weakest first.
    written: Vec<Written<'a>>,
    schema: Option<&'static SchemaNode>,
}

impl Position<'_> {
    fn setting(&self) -> Option<&'static Setting> {
        self.schema?.setting.as_deref()
    }

    /// Whether the schema wants something other than a table here.
    fn wants_plain_value(&self) -> bool {
        self.schema.is_some_and(|schema| !schema.takes_table())
    }

    /// Whether the tables at this key are shown member by member.
    fn opens(&self) -> bool {
        if self.schema.is_some_and(SchemaNode::has_named_children) {
            return true;
        }
        let written_tables = self
            .written
            .iter()
            .filter(|own| has_members(own.node) || own.is_switch);
        match written_tables.count() {
            0 => self.effective.is_some_and(has_members) && !self.wants_plain_value(),
            // A table that stands where it should not is shown as the one wrong value that it is.
            1 => !self.wants_plain_value(),
            _ => true,
        }
    }
}

fn has_members(node: &Node) -> bool {
    node.as_table().is_some_and(|table| !table.is_empty())
}

struct Walk<'a> {
    report: &'a Report,
    scope: &'a KeyPath,
    key: KeyPath,
    fields: Vec<Field>,
}

impl<'a> Walk<'a> {
    fn is_default(&self, layer: LayerId) -> bool {
        self.report.layer(layer).kind == LayerKind::Defaults
    }

    /// Whether the value went into the merge.
    fn was_merged(&self, written: &Written) -> bool {
        written.dropped.is_none() && self.report.layer(written.layer).is_loaded()
    }

    fn visit(&mut self, position: &Position<'a>) {
        if let Some(list) = position.effective
            && elements::is_shown_by_element(list, position)
        {
            self.add_elements(list, position);
            return;
        }
        let opens = position.opens();
        self.add_field(position, opens);
        if opens {
            self.visit_members(position);
        }
    }

    fn visit_members(&mut self, position: &Position<'a>) {
        for name in self.member_names(position) {
            self.key.push(name);
            let member = self.member(position, name);
            self.visit(&member);
            self.key.pop();
        }
    }

    /// The names that any tree or the schema has below this key, as far as they are in scope.
    fn member_names(&self, position: &Position<'a>) -> Vec<&'a str> {
        if let Some(only) = self.scope.segments().get(self.key.len()) {
            return vec![only];
        }
        let mut names = Vec::new();
        if let Some(effective) = position.effective {
            names.extend(effective.members().map(|(name, _)| name));
        }
        // Leaving the repeats out here halves the sorting.
        let is_new = |name: &&str| position.effective.and_then(|all| all.get(name)).is_none();
        for written in &position.written {
            names.extend(written.node.members().map(|(name, _)| name).filter(is_new));
        }
        if let Some(schema) = position.schema {
            names.extend(schema.named_children().map(|(name, _)| name).filter(is_new));
        }
        KeyPath::sort_names(&mut names);
        names
    }

    /// The position at the current key, whose last segment is `name`.
    fn member(&self, parent: &Position<'a>, name: &str) -> Position<'a> {
        let schema = parent.schema.and_then(|schema| schema.child(name));
        let is_unknown = schema.is_none() && parent.schema.is_some_and(SchemaNode::has_children);
        let effective = parent.effective.and_then(|node| node.get(name));
        let mut written = Vec::new();
        for own in &parent.written {
            // Another program's keys are that program's business.
            if is_unknown && self.report.layer(own.layer).kind == LayerKind::Foreign {
                continue;
            }
            let node = if own.is_switch && name == SWITCH_MEMBER {
                Some(own.node)
            } else {
                own.node.get(name)
            };
            if let Some(node) = node {
                let mut member = own.descend(node);
                member.is_switch = self.became_a_member(&member, effective);
                written.push(member);
            }
        }
        Position {
            effective,
            written,
            schema,
        }
    }

    fn became_a_member(&self, written: &Written, effective: Option<&Node>) -> bool {
        written.node.as_bool().is_some()
            && effective.is_some_and(|node| node.rule == Rule::Switch && node.is_table())
            && self.was_merged(written)
            && self
                .report
                .discards
                .loss_of(written.layer, &self.key)
                .is_none()
    }

    /// Adds the field at the current key, if there is anything to say about it.
    fn add_field(&mut self, position: &Position<'a>, opens: bool) {
        let setting = position.setting();
        // A key can be both a setting and the parent of others. Its field then holds the table too.
        let is_also_a_parent = position.wants_plain_value()
            && position.schema.is_some_and(SchemaNode::has_named_children);
        let is_left_to_members = |node: &Node| opens && has_members(node) && !is_also_a_parent;
        let assumed = self.assumed(setting);
        let value = match position.effective {
            Some(node) if is_left_to_members(node) => None,
            Some(node) => Some(node),
            None => assumed,
        };
        let is_set = value.is_some_and(|value| !self.is_default(value.origin.layer));
        let losers = self.losers(position, opens);

        let is_worth_a_row = match value {
            Some(node) => is_set || !(opens && node.is_table()),
            // A known key is listed even while it is unset, so that it can be found and edited.
            None => {
                let is_named = setting.is_some_and(|setting| !setting.key.contains('*'));
                is_named && (!opens || is_also_a_parent)
            }
        };
        if losers.is_empty() && !is_worth_a_row {
            return;
        }

        let mut from_defaults = position.written.iter();
        let default = from_defaults
            .rfind(|own| self.is_default(own.layer))
            .map(|own| own.node)
            .filter(|default| !(opens && default.is_table()));
        self.fields.push(Field {
            key: self.key.clone(),
            value: value.cloned(),
            default: default.or(assumed).cloned(),
            losers,
            setting,
            is_element: false,
            appended: false,
            is_set,
        });
    }

    /// What the target takes the current key to be while it is unset.
    fn assumed(&self, setting: Option<&'static Setting>) -> Option<&'a Node> {
        let setting = setting?;
        match self.report.assumed.find(&self.key) {
            Some(node) if !node.is_table() => Some(node),
            _ => setting.assumed.as_deref(),
        }
    }

    /// Strongest first.
    fn losers(&self, position: &Position<'a>, opens: bool) -> Vec<Loser> {
        let mut losers = Vec::new();
        for written in position.written.iter().rev() {
            let is_left_to_members = opens && (written.node.is_table() || written.is_switch);
            if self.is_default(written.layer) || is_left_to_members {
                continue;
            }
            if self.is_in_effect(written, position) {
                self.add_dropped_inside(written, &mut losers);
            } else {
                losers.push(self.loser(written, position));
            }
        }
        losers
    }

    fn is_in_effect(&self, written: &Written, position: &Position) -> bool {
        let Some(effective) = position.effective else {
            return false;
        };
        if !self.was_merged(written) {
            return false;
        }
        // An empty table or list that was merged with others has lost nothing.
        let merges = written.node.is_table() && effective.is_table()
            || written.node.as_list().is_some() && effective.rule.joins_lists();
        let has_content = written.node.children().any(|child| !child.dropped);
        effective.origin.layer == written.layer || merges && !has_content
    }

    /// Adds what the target dropped from within a value that it otherwise uses.
    fn add_dropped_inside(&self, written: &Written<'a>, losers: &mut Vec<Loser>) {
        for child in written.node.children() {
            if child.dropped {
                losers.push(Loser {
                    node: child.clone(),
                    loss: Loss::Dropped,
                });
            } else {
                self.add_dropped_inside(&written.descend(child), losers);
            }
        }
    }

    fn loser(&self, written: &Written, position: &Position) -> Loser {
        let mut node = written.node.clone();
        let winner = position.effective.map(|node| node.origin.layer);
        let loss = if !self.report.layer(written.layer).is_loaded() {
            Loss::LayerNotApplied
        } else if let Some(dropped) = written.dropped {
            node.note.clone_from(&dropped.note);
            node.is_set_aside = dropped.is_set_aside;
            Loss::Dropped
        } else if let Some(recorded) = self.report.discards.loss_of(written.layer, &self.key) {
            recorded
        } else if winner > Some(written.layer) {
            // The merge knew the key by an old name, which the target changed afterwards.
            Loss::Outranked
        } else {
            Loss::Unread
        };
        Loser { node, loss }
    }
}
