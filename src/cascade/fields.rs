//! Turns the effective tree into one field per value, and finds in the layers what lost to it.
//!
//! Targets may reshape the merged tree as they like: every node carries its origin, so this needs no record of how.

use crate::model::{
    Field, KeyPath, Layer, LayerId, LayerKind, Loser, Loss, Node, Report, Rule, SchemaNode,
};

/// The fields on the way to `scope`, and all below it.
pub fn fields(report: &Report, scope: &KeyPath) -> Vec<Field> {
    let written = report.layer_ids().filter_map(|id| {
        Some(Written {
            layer: id,
            node: report.layer(id).settings()?,
            dropped: None,
        })
    });
    let spot = Spot {
        used: Some(&report.effective),
        written: written.collect(),
        rows: Some(&report.schema.root),
        replaced: None,
    };
    let mut walk = Walk {
        scope,
        layers: &report.layers,
        assumed: &report.assumed,
        key: KeyPath::default(),
        fields: Vec::new(),
    };
    walk.members(&spot);
    walk.fields
}

/// What one layer says at the current key.
#[derive(Clone, Copy)]
struct Written<'a> {
    layer: LayerId,
    node: &'a Node,
    /// The node at or above this one that the target dropped.
    dropped: Option<&'a Node>,
}

impl<'a> Written<'a> {
    fn descend(self, node: &'a Node) -> Self {
        Self {
            node,
            dropped: self.dropped.or(node.dropped.then_some(node)),
            ..self
        }
    }
}

/// All that is known at one key.
struct Spot<'a> {
    used: Option<&'a Node>,
    written: Vec<Written<'a>>,
    rows: Option<&'static SchemaNode>,
    /// The depth and the layer of the strongest value above this key that replaced a table.
    replaced: Option<(usize, LayerId)>,
}

struct Walk<'a> {
    scope: &'a KeyPath,
    layers: &'a [Layer],
    assumed: &'a Node,
    key: KeyPath,
    fields: Vec<Field>,
}

impl<'a> Walk<'a> {
    fn layer(&self, id: LayerId) -> &'a Layer {
        &self.layers[id.index()]
    }

    fn applies(&self, written: &Written) -> bool {
        written.dropped.is_none() && self.layer(written.layer).is_loaded()
    }

    fn visit(&mut self, spot: &Spot<'a>) {
        let has_members = |node: &Node| node.members().next().is_some();
        let is_setting = spot.rows.is_some_and(|rows| !rows.takes_table());
        let has_named_rows = spot
            .rows
            .is_some_and(|rows| rows.named_children().next().is_some());
        let used_has_members = spot.used.is_some_and(has_members);
        let opens = has_named_rows
            || !is_setting
                && (used_has_members || spot.written.iter().any(|w| has_members(w.node)));

        match spot.used {
            Some(list) if self.splits(list, spot) => return self.elements(list, spot),
            Some(_) if used_has_members && !is_setting => self.field(spot, None, opens),
            _ => self.field(spot, spot.used, opens),
        }
        if opens {
            self.members(spot);
        }
    }

    fn members(&mut self, spot: &Spot<'a>) {
        let wipers = spot
            .written
            .iter()
            .filter(|written| self.applies(written) && !written.node.is_table());
        let whole = spot
            .used
            .filter(|used| used.rule == Rule::Whole)
            .map(|used| used.origin.layer);
        let here = wipers
            .map(|written| written.layer)
            .chain(whole)
            .max()
            .map(|layer| (self.key.len(), layer));
        let replaced = here
            .into_iter()
            .chain(spot.replaced)
            .max_by_key(|&(_, layer)| layer);

        let written = spot
            .written
            .iter()
            .flat_map(|written| written.node.members())
            .map(|(name, _)| name);
        let rows = spot
            .rows
            .into_iter()
            .flat_map(SchemaNode::named_children)
            .map(|(name, _)| name);
        let unused = written
            .chain(rows)
            .filter(|name| spot.used.and_then(|used| used.get(name)).is_none());
        let names = spot
            .used
            .into_iter()
            .flat_map(Node::members)
            .map(|(name, _)| name)
            .chain(unused);
        let only = self.scope.segments().get(self.key.len());
        let mut names: Vec<&str> = names
            .filter(|name| only.is_none_or(|only| only == name))
            .collect();
        KeyPath::sort_names(&mut names);

        for name in names {
            let rows = spot.rows.and_then(|rows| rows.child(name));
            let unknown = rows.is_none() && spot.rows.is_some_and(SchemaNode::has_children);
            let written = spot
                .written
                .iter()
                .filter(|written| !unknown || self.layer(written.layer).kind != LayerKind::Foreign);
            let written = written
                .filter_map(|written| Some(written.descend(written.node.get(name)?)))
                .collect();
            self.key.push(name);
            self.visit(&Spot {
                used: spot.used.and_then(|used| used.get(name)),
                written,
                rows,
                replaced,
            });
            self.key.pop();
        }
    }

    /// Whether a list gets a field for each element.
    fn splits(&self, list: &Node, spot: &Spot) -> bool {
        let Some(first) = list.items().first() else {
            return false;
        };
        let setting = spot.rows.and_then(|rows| rows.setting.as_deref());
        list.items()
            .iter()
            .any(|item| item.origin.layer != first.origin.layer)
            || match setting {
                Some(setting) => {
                    setting.merge.is_some_and(Rule::joins_lists) && list.rule != Rule::Whole
                }
                None => first.is_table(),
            }
    }

    fn elements(&mut self, list: &Node, spot: &Spot<'a>) {
        let setting = spot.rows.and_then(|rows| rows.setting.as_deref());
        let appended = list.rule.joins_lists()
            || setting
                .and_then(|setting| setting.merge)
                .is_some_and(Rule::joins_lists);
        let blank = Field {
            key: KeyPath::default(),
            value: None,
            default: None,
            losers: Vec::new(),
            setting,
            appended,
            is_set: false,
        };
        let mut fields: Vec<Field> = Vec::new();
        for item in list.items() {
            let is_set = self.layer(item.origin.layer).kind != LayerKind::Defaults;
            fields.push(Field {
                value: Some(item.clone()),
                is_set,
                ..blank.clone()
            });
        }
        for written in spot
            .written
            .iter()
            .filter(|written| self.layer(written.layer).kind != LayerKind::Defaults)
        {
            let contributes =
                self.applies(written) && (appended || written.layer == list.origin.layer);
            let lost = written
                .node
                .items()
                .iter()
                .map(|item| written.descend(item));
            for item in lost.filter(|item| !contributes || item.dropped.is_some()) {
                fields.push(Field {
                    losers: vec![self.loser(&item, spot)],
                    ..blank.clone()
                });
            }
        }
        for (index, field) in fields.into_iter().enumerate() {
            self.fields.push(Field {
                key: self.key.child(index),
                ..field
            });
        }
    }

    /// Adds the field at the current key, if there is anything to say. With `opens`, tables are left to their members.
    fn field(&mut self, spot: &Spot<'a>, used: Option<&'a Node>, opens: bool) {
        let setting = spot.rows.and_then(|rows| rows.setting.as_deref());
        let is_default = |layer| self.layer(layer).kind == LayerKind::Defaults;
        let assumed = setting.and_then(|setting| {
            self.assumed
                .find(&self.key)
                .filter(|node| !node.is_table())
                .or(setting.assumed.as_ref())
        });
        let value = used.or(assumed.filter(|_| spot.used.is_none()));
        let is_set = value.is_some_and(|value| !is_default(value.origin.layer));

        let mut losers = Vec::new();
        for written in spot
            .written
            .iter()
            .rev()
            .filter(|written| !is_default(written.layer))
        {
            let joined = written.node.as_list().is_some()
                && used.is_some_and(|used| used.rule.joins_lists());
            let wins = self.applies(written)
                && (joined || used.is_some_and(|used| used.origin.layer == written.layer));
            if wins {
                let dropped = written.node.items().iter().filter(|item| item.dropped);
                losers.extend(dropped.map(|item| self.loser(&written.descend(item), spot)));
            } else if !(written.node.is_table()
                && (opens || self.applies(written) && used.is_some_and(Node::is_table)))
            {
                losers.push(self.loser(written, spot));
            }
        }

        let is_row = setting.is_some_and(|setting| !setting.key.contains('*'))
            && (!opens || spot.rows.is_some_and(|rows| !rows.takes_table()));
        let is_empty_group = opens && !is_set && value.is_some_and(Node::is_table);
        if losers.is_empty() && (is_empty_group || value.is_none() && !is_row) {
            return;
        }
        let default = spot
            .written
            .iter()
            .rfind(|written| is_default(written.layer))
            .map(|written| written.node);
        self.fields.push(Field {
            key: self.key.clone(),
            value: value.cloned(),
            default: default
                .filter(|default| !opens || !default.is_table())
                .or(assumed)
                .cloned(),
            losers,
            setting,
            appended: false,
            is_set,
        });
    }

    fn loser(&self, written: &Written, spot: &Spot) -> Loser {
        let mut node = written.node.clone();
        let winner = spot.used.map(|used| used.origin.layer);
        let loss = match (written.dropped, spot.replaced) {
            _ if !self.layer(written.layer).is_loaded() => Loss::LayerNotApplied,
            (Some(dropped), _) => {
                node.note.clone_from(&dropped.note);
                Loss::Dropped
            }
            (_, Some((depth, by))) if by > written.layer => Loss::ParentReplaced { depth, by },
            _ if spot.used.is_some_and(|used| used.rule == Rule::KeepLower)
                && winner < Some(written.layer) =>
            {
                Loss::Overruled
            }
            _ if winner > Some(written.layer) => Loss::Outranked,
            _ => Loss::Unread,
        };
        Loser { node, loss }
    }
}
