//! The changes that the program makes, in memory, to the keys of its older releases.
//!
//! A brand lists its changes as [`Migration`]s. A value that moves keeps its origin and gains a
//! note. One that is deleted stays in the tree as dropped, so that it shows as a loser.

use super::ThemeRules;
use crate::cascade::{Loader, OnBroken, rename};
use crate::model::{Code, Diagnostic, KeyPath, LayerId, Node, Status, Value};
use crate::targets::pi::Launch;

/// One change. Every key is dotted.
pub enum Migration {
    /// These keys may also be written as one name with dots in it.
    Nest(&'static [&'static str]),
    /// The value at the first key moves to the second, unless that is set.
    Rename(&'static str, &'static str),
    /// As `Rename`, with a new value that is worked out from the old one.
    Convert {
        old: &'static str,
        new: &'static str,
        value: fn(&Node) -> Option<Value>,
    },
    /// What was a boolean, in the value or in each member of it, is now one of two words.
    Switch {
        key: &'static str,
        on: &'static str,
        off: &'static str,
    },
    /// Old words and their new spellings, for the value or for each element or member of it.
    Words(&'static str, &'static [(&'static str, &'static str)]),
    /// These keys are deleted.
    Retire(&'static [&'static str]),
    /// These keys are deleted if they hold tables.
    RetireTables(&'static [&'static str]),
    /// A plain `theme: NAME` goes to the dark or the light slot.
    PlainTheme(&'static ThemeRules),
    Other(fn(&mut Node)),
}

/// A key at which a plain value makes the migrations throw.
pub enum MustBeTable {
    /// Unless that value counts as false.
    IfTrue(&'static str),
    /// Unless it is null.
    IfSet(&'static str),
}

impl MustBeTable {
    /// The key and its value, if that is one that throws.
    fn culprit<'t>(&self, tree: &'t Node) -> Option<(&'static str, &'t Node)> {
        let (Self::IfTrue(key) | Self::IfSet(key)) = *self;
        let node = tree.at(key).filter(|node| node.is_scalar())?;
        let throws = match self {
            Self::IfTrue(_) => node.is_truthy(),
            Self::IfSet(_) => !node.is_null(),
        };
        throws.then_some((key, node))
    }
}

/// Runs all of the brand's migrations.
pub fn migrate(tree: &mut Node, launch: &Launch) {
    for migration in launch.brand.settings.migrations {
        migration.run(tree, launch);
    }
}

impl Migration {
    fn run(&self, tree: &mut Node, launch: &Launch) {
        match *self {
            Self::Nest(keys) => {
                for key in keys {
                    nest(tree, key);
                }
            }
            Self::Rename(old, new) => rename(tree, old, new, |_| {}),
            Self::Convert { old, new, value } => {
                if let Some(converted) = tree.at(old).and_then(value) {
                    rename(tree, old, new, |node| node.value = converted);
                }
            }
            Self::Switch { key, on, off } => {
                if let Some(node) = tree.at_mut(key) {
                    node.walk_mut(&mut |_, node| boolean_to_word(node, on, off));
                }
            }
            Self::Words(key, spellings) => {
                if let Some(node) = tree.at_mut(key) {
                    node.walk_mut(&mut |_, node| respell(node, spellings));
                }
            }
            Self::Retire(keys) => {
                for key in keys {
                    retire(tree, key, launch);
                }
            }
            Self::RetireTables(keys) => {
                for key in keys {
                    if tree.at(key).is_some_and(Node::is_table) {
                        retire(tree, key, launch);
                    }
                }
            }
            Self::PlainTheme(rules) => rules.move_to_slot(tree, launch),
            Self::Other(change) => change(tree),
        }
    }
}

fn nest(tree: &mut Node, key: &str) {
    if tree.get(key).is_none() || tree.at(key).is_some() {
        return;
    }
    if let Some(node) = tree.take(&KeyPath::from_iter([key])) {
        let note = "Written as one name with dots, which works for this key and few others.";
        tree.put_at(key, node.noted(note));
    }
}

fn boolean_to_word(node: &mut Node, on: &str, off: &str) {
    if let Some(is_on) = node.as_bool() {
        node.value = if is_on { on } else { off }.into();
        node.note = Some(format!("Written as {is_on}, as in older releases.").into());
    }
}

fn respell(node: &mut Node, spellings: &[(&str, &str)]) {
    if let Some(&(old, new)) = spellings.iter().find(|(old, _)| node.as_str() == Some(old)) {
        node.value = new.into();
        node.note = Some(format!("Written as {old}, which is its old name.").into());
    }
}

fn retire(tree: &mut Node, key: &str, launch: &Launch) {
    let Some(node) = tree.at_mut(key) else {
        return;
    };
    // A table whose members have all moved elsewhere has lost nothing.
    if node.as_table().is_some_and(|members| members.is_empty()) {
        tree.take_at(key);
    } else if !node.dropped {
        let name = launch.brand.name;
        node.drop_because(format!("An old key that {name} deletes."));
    }
}

/// Migrates a layer that is a group by itself.
pub fn migrate_layer(loader: &mut Loader, launch: &Launch, id: LayerId, on_failure: OnBroken) {
    loader.rewrite(id, |loader, tree| {
        if loader.report().layer(id).is_loaded() {
            break_if_migration_fails(loader, launch, tree, &[id], on_failure);
        }
        migrate(tree, launch);
    });
}

/// Marks `layers` as broken if the migration of `tree`, their merge, throws. Tells whether it does.
pub fn break_if_migration_fails(
    loader: &mut Loader,
    launch: &Launch,
    tree: &Node,
    layers: &[LayerId],
    on_failure: OnBroken,
) -> bool {
    let mut rules = launch.brand.settings.must_be_tables.iter();
    let Some((key, culprit)) = rules.find_map(|rule| rule.culprit(tree)) else {
        return false;
    };

    let name = launch.brand.name;
    let outcome = match on_failure {
        OnBroken::Stops => "stop",
        OnBroken::Skips if layers.len() > 1 => "drop every project settings file",
        OnBroken::Skips => "drop this whole file",
    };
    let message = format!(
        "{key} is {}, which makes {name}'s migration fail and {outcome}",
        culprit.type_name()
    );
    let mut error = Diagnostic::error(Code::MigrationFails, message)
        .at(loader.report().place(culprit.origin))
        .about(KeyPath::dotted(key))
        .help(format!("Remove it, or set a key below {key} instead."));
    error.fatal = on_failure == OnBroken::Stops;
    loader.emit(error);

    for &id in layers {
        let layer = loader.layer_mut(id);
        if !layer.is_loaded() {
            continue;
        }
        layer.status = Status::Broken(format!("A plain value at {key} makes {name} {outcome}."));
        if id == culprit.origin.layer {
            layer.fault = culprit.origin.value;
        }
    }
    true
}
