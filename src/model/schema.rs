use std::collections::BTreeMap;

use serde::Deserialize;

use super::{KeyPath, Node, Origin};

/// What happens when an upper layer's value meets a lower one's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Tables merge key by key. Anything else is replaced.
    #[default]
    ByKey,
    /// Replaced, even if both are tables.
    Whole,
    /// Tables merge by name, and each entry is taken whole.
    Entries,
    /// Lists join, lower first.
    Append,
    /// Lists join, and only the first of equal elements stays.
    Union,
    /// As `Union`, but equal tables and lists all stay.
    UnionScalars,
    /// A boolean that meets a table stands for the table's `enabled` member.
    Switch,
    /// The lower value stays, as where the stricter one wins.
    KeepLower,
}

impl Rule {
    pub fn joins_lists(self) -> bool {
        matches!(self, Self::Append | Self::Union | Self::UnionScalars)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Boolean,
    Integer,
    Number,
    String,
    /// A string that the target resolves against its layer's folder.
    Path,
    List,
    Table,
}

/// One row of a schema file. In `key`, `*` stands for any member or element.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    pub key: &'static str,
    /// Empty if any value will do.
    #[serde(rename = "type")]
    pub kinds: Vec<Kind>,
    /// If not empty, the only strings allowed.
    #[serde(rename = "enum")]
    pub choices: Vec<&'static str>,
    pub min: Option<i64>,
    pub max: Option<u64>,
    /// Part of the lowest layer.
    pub default: Option<Node>,
    /// What the target assumes when the key is unset, without listing it among its values.
    pub assumed: Option<Node>,
    pub merge: Option<Rule>,
    pub about: &'static str,
    /// Every value at or below this key is masked.
    pub secret: bool,
    /// The members that a table must have.
    pub required: Vec<&'static str>,
    /// The table means something even when empty, so an edit never removes it.
    pub keep_empty: bool,
    /// Facts that only the row's own target understands.
    pub tags: Vec<&'static str>,
}

impl Setting {
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.contains(&tag)
    }

    /// The rest of the first tag that reads `name:REST`.
    pub fn tag_value(&self, name: &str) -> Option<&'static str> {
        self.tags
            .iter()
            .find_map(|tag| tag.strip_prefix(name)?.strip_prefix(':'))
    }

    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    /// What the key takes, for messages: "a boolean", "one of a, b".
    pub fn expectation(&self) -> String {
        let describe = |kind: &Kind| match kind {
            Kind::Boolean => "true or false".to_owned(),
            Kind::String if !self.choices.is_empty() => {
                format!("one of {}", self.choices.join(", "))
            }
            Kind::String => "a string".to_owned(),
            Kind::Path => "a path".to_owned(),
            Kind::List => "a list".to_owned(),
            Kind::Table => "a table".to_owned(),
            Kind::Integer | Kind::Number => {
                let noun = if *kind == Kind::Integer {
                    "a whole number"
                } else {
                    "a number"
                };
                match (self.min, self.max) {
                    (Some(min), Some(max)) if max < u64::MAX => {
                        format!("{noun} from {min} to {max}")
                    }
                    (Some(min), _) => format!("{noun} of at least {min}"),
                    _ => noun.to_owned(),
                }
            }
        };
        if self.kinds.is_empty() {
            return "any value".to_owned();
        }
        self.kinds
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(", or ")
    }
}

/// The settings at and below one key.
#[derive(Debug, Default)]
pub struct SchemaNode {
    pub setting: Option<Box<Setting>>,
    children: BTreeMap<&'static str, SchemaNode>,
}

impl SchemaNode {
    /// The node of a member or element, by its name or else through `*`.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.get(name).or_else(|| self.children.get("*"))
    }

    pub fn named_children(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        self.children
            .iter()
            .filter(|(name, _)| **name != "*")
            .map(|(name, child)| (*name, child))
    }

    pub fn has_children(&self) -> bool {
        !self.children.is_empty()
    }

    /// Whether a table belongs here.
    pub fn takes_table(&self) -> bool {
        self.setting
            .as_ref()
            .is_none_or(|setting| setting.takes(Kind::Table))
    }

    fn collect<'a>(&'a self, settings: &mut Vec<&'a Setting>) {
        settings.extend(self.setting.as_deref());
        self.children
            .values()
            .for_each(|child| child.collect(settings));
    }
}

/// The keys that a target knows.
#[derive(Debug, Default)]
pub struct Schema {
    pub root: SchemaNode,
}

impl Schema {
    /// Reads the rows of an embedded schema file. Tests load every one of them.
    pub fn rows(json: &'static str) -> Vec<Box<Setting>> {
        serde_json::from_str(json).expect("an embedded schema is valid")
    }

    pub fn new(rows: impl IntoIterator<Item = Box<Setting>>) -> Self {
        let mut root = SchemaNode::default();
        for row in rows {
            let node = row.key.split('.').fold(&mut root, |node, name| {
                node.children.entry(name).or_default()
            });
            node.setting = Some(row);
        }
        Self { root }
    }

    pub fn node(&self, key: &KeyPath) -> Option<&SchemaNode> {
        key.segments()
            .iter()
            .try_fold(&self.root, |node, name| node.child(name))
    }

    pub fn setting(&self, key: &KeyPath) -> Option<&Setting> {
        self.node(key)?.setting.as_deref()
    }

    /// Every row, parents before their children.
    pub fn settings(&self) -> Vec<&Setting> {
        let mut settings = Vec::new();
        self.root.collect(&mut settings);
        settings
    }

    /// Whether `key` has a row, is a parent of rows, or lies inside a value whose content is free.
    pub fn knows(&self, key: &KeyPath) -> bool {
        let mut node = &self.root;
        for name in key.segments() {
            match node.child(name) {
                Some(child) => node = child,
                None => {
                    let free =
                        |setting: &Setting| setting.takes(Kind::Table) || setting.takes(Kind::List);
                    return !node.has_children() && node.setting.as_deref().is_some_and(free);
                }
            }
        }
        true
    }

    /// The rule of `key`'s row, or the usual one.
    pub fn rule(&self, key: &KeyPath) -> Rule {
        self.setting(key)
            .and_then(|setting| setting.merge)
            .unwrap_or_default()
    }

    /// The tree of the lowest layer.
    pub fn defaults(&self) -> Node {
        fn gather(schema: &SchemaNode) -> Option<Node> {
            let mut node = schema
                .setting
                .as_ref()
                .and_then(|setting| setting.default.clone());
            for (name, default) in schema
                .named_children()
                .filter_map(|(name, child)| Some((name, gather(child)?)))
            {
                let parent = node.get_or_insert_with(|| Node::empty_table(Origin::default()));
                parent
                    .as_table_mut()
                    .map(|table| table.insert(name.to_owned(), default));
            }
            node
        }
        gather(&self.root).unwrap_or_else(|| Node::empty_table(Origin::default()))
    }

    /// The known key that `key` is most likely a slip for.
    pub fn nearest(&self, key: &KeyPath) -> Option<KeyPath> {
        let mut node = &self.root;
        let mut guess = KeyPath::default();
        for name in key.segments() {
            let known = node.child(name).map(|child| (name.as_str(), child));
            let (name, child) = known.or_else(|| closest(name, node.named_children()))?;
            guess.push(name);
            node = child;
        }
        Some(guess)
    }
}

fn closest<'a, T>(
    name: &str,
    candidates: impl Iterator<Item = (&'static str, T)>,
) -> Option<(&'a str, T)> {
    let allowed = (name.len() / 3).clamp(1, 3);
    let name = name.to_ascii_lowercase();
    candidates
        .filter(|(known, _)| known.len().abs_diff(name.len()) <= allowed)
        .map(|(known, item)| {
            (
                strsim::osa_distance(&name, &known.to_ascii_lowercase()),
                known,
                item,
            )
        })
        .filter(|(distance, ..)| *distance <= allowed)
        .min_by_key(|(distance, ..)| *distance)
        .map(|(_, known, item)| (known, item))
}
