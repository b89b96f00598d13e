//! Masks secrets in the names of a table's members, as in `[projects."https://me:TOKEN@host"]`.
//!
//! A name gets the same mask wherever it stands, so that layers still line up with each other. Two
//! names never get the same one.

use std::collections::{HashMap, HashSet};

use super::Masker;
use crate::model::{Discards, KeyPath, MASK, Node, Origin, Report, SchemaNode, Value};

/// No credential that is worth the search is shorter.
const MIN_SECRET_LENGTH: usize = 12;

pub(super) struct KeyMasks {
    schema: &'static SchemaNode,
    /// From a name to what is shown for it. Nearly always empty.
    masks: HashMap<String, String>,
}

struct Finder<'a> {
    masker: &'a Masker,
    is_withheld: &'a dyn Fn(Origin) -> bool,
    masks: HashMap<String, String>,
    /// How many names have been given each mask.
    uses: HashMap<String, usize>,
}

impl Finder<'_> {
    fn search(&mut self, node: &Node, schema: Option<&SchemaNode>) {
        for element in node.items() {
            self.search(element, schema.and_then(|schema| schema.child("*")));
        }
        for (name, member) in node.members() {
            if !is_the_targets_word(schema, name) && !self.masks.contains_key(name) {
                self.judge(name, member);
            }
            self.search(member, schema.and_then(|schema| schema.child(name)));
        }
    }

    fn judge(&mut self, name: &str, member: &Node) {
        let mut masked = if (self.is_withheld)(member.origin) {
            MASK.to_owned()
        } else if name.len() >= MIN_SECRET_LENGTH {
            name.to_owned()
        } else {
            return;
        };
        self.masker.text(&mut masked);
        if masked == name {
            return;
        }
        let uses = self.uses.entry(masked.clone()).or_default();
        *uses += 1;
        if *uses > 1 {
            masked = format!("{masked}#{uses}");
        }
        self.masks.insert(name.to_owned(), masked);
    }
}

fn is_the_targets_word(schema: Option<&SchemaNode>, name: &str) -> bool {
    schema.is_some_and(|schema| schema.names(name))
}

impl KeyMasks {
    pub fn find(report: &Report, masker: &Masker) -> Self {
        let withheld: HashSet<_> = report.outside.iter().map(|file| &*file.path).collect();
        let is_withheld = |origin| {
            !withheld.is_empty()
                && report
                    .file_of(origin)
                    .is_some_and(|file| withheld.contains(file))
        };
        let mut finder = Finder {
            masker,
            is_withheld: &is_withheld,
            masks: HashMap::new(),
            uses: HashMap::new(),
        };
        let schema = &report.schema.root;
        for tree in report.layers.iter().filter_map(|layer| layer.tree.as_ref()) {
            finder.search(tree, Some(schema));
        }
        for item in &report.items {
            if let Some(definition) = &item.definition {
                finder.search(definition, None);
            }
        }
        Self {
            schema,
            masks: finder.masks,
        }
    }

    /// For a tree that has the shape of the target's settings.
    pub fn settings(&self, tree: &mut Node) {
        if !self.masks.is_empty() {
            self.rename_in(tree, Some(self.schema));
        }
    }

    /// For a value of any shape.
    pub fn value(&self, value: &mut Node) {
        if !self.masks.is_empty() {
            self.rename_in(value, None);
        }
    }

    pub fn key(&self, key: &mut KeyPath) {
        if self.masks.is_empty() {
            return;
        }
        let mut masked = KeyPath::default();
        let mut schema = Some(self.schema);
        for name in key.segments() {
            masked.push(self.shown(schema, name));
            schema = schema.and_then(|schema| schema.child(name));
        }
        *key = masked;
    }

    pub fn discards(&self, discards: &mut Discards) {
        if self.masks.is_empty() {
            return;
        }
        for (mut key, records) in std::mem::take(&mut discards.by_key) {
            self.key(&mut key);
            discards.by_key.insert(key, records);
        }
    }

    fn shown<'a>(&'a self, schema: Option<&SchemaNode>, name: &'a str) -> &'a str {
        match self.masks.get(name) {
            Some(masked) if !is_the_targets_word(schema, name) => masked,
            _ => name,
        }
    }

    fn rename_in(&self, node: &mut Node, schema: Option<&SchemaNode>) {
        for element in node.items_mut() {
            self.rename_in(element, schema.and_then(|schema| schema.child("*")));
        }
        let Value::Table(table) = &mut node.value else {
            return;
        };
        for (name, mut member) in std::mem::take(&mut **table) {
            self.rename_in(&mut member, schema.and_then(|schema| schema.child(&name)));
            table.insert(self.shown(schema, &name).to_owned(), member);
        }
    }
}
