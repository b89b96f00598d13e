//! The keys that a target knows, as a tree that can be walked beside a tree of values.

use super::{KeyPath, Kind, Node, Origin, Rule, Setting};
use crate::search;

/// Stands for any member of a table, or any element of a list.
const ANY: &str = "*";

/// The settings at and below one key.
#[derive(Debug, Default)]
pub struct SchemaNode {
    /// `None` for a key that only groups others.
    pub setting: Option<Box<Setting>>,
    /// In the byte order of their names.
    children: Vec<(&'static str, SchemaNode)>,
}

impl SchemaNode {
    /// The node of a member or element, by its name or else through `*`.
    pub fn child(&self, name: &str) -> Option<&Self> {
        let index = self.position(name).or_else(|_| self.position(ANY)).ok()?;
        Some(&self.children[index].1)
    }

    /// Where the child of this name is, or else where it would belong.
    fn position(&self, name: &str) -> Result<usize, usize> {
        self.children.binary_search_by_key(&name, |(own, _)| own)
    }

    fn child_or_new(&mut self, name: &'static str) -> &mut Self {
        let index = self.position(name).unwrap_or_else(|index| {
            self.children.insert(index, (name, Self::default()));
            index
        });
        &mut self.children[index].1
    }

    /// Whether `name` is spelled out here, rather than covered by `*`.
    pub fn names(&self, name: &str) -> bool {
        self.position(name).is_ok()
    }

    /// The children but for `*`.
    pub fn named_children(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        self.children
            .iter()
            .filter(|(name, _)| *name != ANY)
            .map(|(name, child)| (*name, child))
    }

    pub fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    pub fn has_named_children(&self) -> bool {
        self.named_children().next().is_some()
    }

    /// Whether a table belongs here.
    pub fn takes_table(&self) -> bool {
        match &self.setting {
            Some(setting) => setting.takes(Kind::Table),
            None => true,
        }
    }

    /// Whether this is a table or a list of which the schema says no more.
    fn has_free_content(&self) -> bool {
        let Some(setting) = &self.setting else {
            return false;
        };
        !self.has_children() && (setting.takes(Kind::Table) || setting.takes(Kind::List))
    }

    fn for_each_path(&self, node: &Node, visit: &mut impl FnMut(&str)) {
        if let Some(text) = node.as_str()
            && self.setting.as_ref().is_some_and(|row| row.is_path())
        {
            visit(text);
        }
        if let Some(child) = self.child(ANY) {
            for element in node.items() {
                child.for_each_path(element, visit);
            }
        }
        for (name, member) in node.members() {
            if let Some(child) = self.child(name) {
                child.for_each_path(member, visit);
            }
        }
    }

    fn collect_settings<'a>(&'a self, settings: &mut Vec<&'a Setting>) {
        settings.extend(self.setting.as_deref());
        for (_, child) in &self.children {
            child.collect_settings(settings);
        }
    }

    fn defaults(&self) -> Option<Node> {
        let mut node = self
            .setting
            .as_ref()
            .and_then(|row| row.default.as_deref().cloned());
        for (name, child) in self.named_children() {
            let Some(default) = child.defaults() else {
                continue;
            };
            // A key that is both a value and a parent keeps its value.
            let parent = node.get_or_insert_with(|| Node::empty_table(Origin::default()));
            if let Some(table) = parent.as_table_mut() {
                table.insert(name.to_owned(), default);
            }
        }
        node
    }

    /// The children that `name` is most likely a misspelling of. All are equally close.
    pub fn likely_spellings(&self, name: &str) -> Vec<&'static str> {
        let mut least = (name.len() / 3).clamp(1, 3);
        let name = name.to_ascii_lowercase();
        let mut closest = Vec::new();
        for (known, _) in self.named_children() {
            if known.len().abs_diff(name.len()) > least {
                continue;
            }
            let distance = strsim::osa_distance(&name, &known.to_ascii_lowercase());
            if distance < least {
                least = distance;
                closest.clear();
            }
            if distance == least {
                closest.push(known);
            }
        }
        closest
    }

    fn is_risky(&self) -> bool {
        self.setting.as_ref().is_some_and(|row| row.risk.is_some())
    }

    fn holds_a_risk(&self, value: &Node) -> bool {
        if self.is_risky() {
            return value.is_scalar() || value.children().next().is_some();
        }
        let mut elements = value
            .items()
            .iter()
            .map(|element| (ANY, element))
            .chain(value.members());
        elements.any(|(name, inner)| {
            self.child(name)
                .is_some_and(|child| child.holds_a_risk(inner))
        })
    }
}

/// A key that a target still reads under an older name. Both are dotted.
#[derive(Clone, Copy, Debug)]
pub struct Rename {
    pub old: &'static str,
    pub new: &'static str,
}

#[derive(Debug, Default)]
pub struct Schema {
    pub root: SchemaNode,
    pub renames: Vec<Rename>,
    /// The rows of keys that people write and the target does not read. They are not in `root`.
    pub unread: Vec<Setting>,
}

impl Schema {
    /// Reads the rows of an embedded schema file. Tests load every one of them.
    pub fn rows(json: &'static str) -> Vec<Box<Setting>> {
        serde_json::from_str(json).expect("an embedded schema is valid")
    }

    pub fn new(rows: impl IntoIterator<Item = Box<Setting>>) -> Self {
        let mut schema = Self::default();
        for row in rows {
            if row.moved_to.is_some() || row.belongs_in.is_some() {
                schema.unread.push(*row);
                continue;
            }
            if let Some(old) = row.old_name {
                schema.renames.push(Rename { old, new: row.key });
            }
            let mut node = &mut schema.root;
            for name in row.key.split('.') {
                node = node.child_or_new(name);
            }
            node.setting = Some(row);
        }
        schema
    }

    pub fn node(&self, key: &KeyPath) -> Option<&SchemaNode> {
        let mut node = &self.root;
        for name in key.segments() {
            node = node.child(name)?;
        }
        Some(node)
    }

    pub fn setting(&self, key: &KeyPath) -> Option<&Setting> {
        self.node(key)?.setting.as_deref()
    }

    /// Every row, parents before their children.
    pub fn settings(&self) -> Vec<&Setting> {
        let mut settings = Vec::new();
        self.root.collect_settings(&mut settings);
        settings
    }

    /// Whether `key` has a row, is a parent of rows, or lies inside a value whose content is free.
    pub fn knows(&self, key: &KeyPath) -> bool {
        let mut node = &self.root;
        for name in key.segments() {
            match node.child(name) {
                Some(child) => node = child,
                None => return node.has_free_content(),
            }
        }
        true
    }

    /// Visits each string of `tree` whose row has the type `path`.
    pub fn for_each_path(&self, tree: &Node, visit: &mut impl FnMut(&str)) {
        self.root.for_each_path(tree, visit);
    }

    /// Whether `value`, were it at `key`, would set anything whose row has a risk.
    pub fn holds_a_risk(&self, key: &KeyPath, value: &Node) -> bool {
        let mut node = &self.root;
        for name in key.segments() {
            if node.is_risky() {
                return true;
            }
            let Some(child) = node.child(name) else {
                return false;
            };
            node = child;
        }
        node.holds_a_risk(value)
    }

    /// The rule of `key`'s row, or the usual one.
    pub fn rule(&self, key: &KeyPath) -> Rule {
        let own = self.setting(key).and_then(|setting| setting.merge);
        own.unwrap_or_default()
    }

    /// The tree of the lowest layer.
    pub fn defaults(&self) -> Node {
        let defaults = self.root.defaults();
        defaults.unwrap_or_else(|| Node::empty_table(Origin::default()))
    }

    /// The key that somebody who asks for `key` most likely means: one that is spelled much like
    /// it, or else the best match of a search for its words. A known key gives itself.
    pub fn nearest(&self, key: &KeyPath) -> Option<KeyPath> {
        let by_its_words = || search::best_key(self, &key.to_string());
        self.likely_spelling(key).or_else(by_its_words)
    }

    /// The known key that `key` is most likely a misspelling of. A known key gives itself.
    ///
    /// This is all that is guessed for a key in a file, which may simply be newer than the schema.
    pub fn likely_spelling(&self, key: &KeyPath) -> Option<KeyPath> {
        let mut node = &self.root;
        let mut guess = KeyPath::default();
        for name in key.segments() {
            let known_name = match node.child(name) {
                Some(_) => name.as_str(),
                None => node.likely_spellings(name).first()?,
            };
            guess.push(known_name);
            node = node.child(known_name)?;
        }
        Some(guess)
    }
}
