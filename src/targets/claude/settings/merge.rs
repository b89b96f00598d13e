//! How two layers' values meet. Tables merge and lists join, but for the schema's exceptions.

use crate::cascade::Loader;
use crate::model::{Exception, KeyPath, LayerId, Node, Role, Rule, Setting};
use crate::targets::claude::SCHEMA;

/// The managed layers become one first, because some exceptions do not hold among them.
pub fn all_layers(loader: &mut Loader) -> Node {
    let layers = &loader.report().layers;
    let roles: Vec<Role> = layers.iter().map(|layer| layer.role).collect();
    let mut below = Vec::new();
    let mut managed = Vec::new();
    let mut above = Vec::new();
    for id in loader.report().layer_ids() {
        match roles[id.index()] {
            Role::Managed => managed.push(id),
            Role::Variables | Role::WhatIf => above.push(id),
            _ => below.push(id),
        }
    }
    let role_of = |layer: LayerId| roles[layer.index()];
    let usual = |key: &KeyPath, lower: &Node, upper: &Node| {
        rule(key, lower, upper, Upper::Of(role_of(upper.origin.layer)))
    };
    let among_managed =
        |key: &KeyPath, lower: &Node, upper: &Node| rule(key, lower, upper, Upper::FellowManaged);

    let mut merged = loader.merged(below, &usual);
    let managed = loader.merged(managed, &among_managed);
    loader.merge(&mut merged, managed, &usual);
    let above = loader.merged(above, &usual);
    loader.merge(&mut merged, above, &usual);
    merged
}

/// Whose the upper value is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Upper {
    Of(Role),
    /// Both values are managed ones.
    FellowManaged,
}

fn rule(key: &KeyPath, lower: &Node, upper: &Node, whose: Upper) -> Rule {
    if let Some(setting) = SCHEMA.setting(key) {
        let managed_replaces = setting.exception == Some(Exception::ManagedReplaces);
        if managed_replaces && whose == Upper::Of(Role::Managed) {
            return Rule::Whole;
        }
        if keeps_lower(setting, lower, upper, whose) && lower != upper {
            return Rule::KeepLower;
        }
        if let Some(own @ (Rule::Whole | Rule::Entries)) = setting.merge {
            return own;
        }
    }
    if upper.as_list().is_some() {
        Rule::UnionScalars
    } else {
        Rule::ByKey
    }
}

fn keeps_lower(setting: &Setting, lower: &Node, upper: &Node, whose: Upper) -> bool {
    let rank = |node: &Node| {
        let word = node.as_str()?;
        setting.choices.iter().position(|&choice| choice == word)
    };
    let is_the_projects = whose == Upper::Of(Role::Project);
    match setting.exception {
        Some(Exception::FalseWins) => lower.as_bool() == Some(false),
        _ if whose == Upper::FellowManaged => false,
        Some(Exception::TrueWins) => lower.as_bool() == Some(true),
        Some(Exception::LowestWins) => rank(lower) < rank(upper),
        Some(Exception::ProjectCannotUndoTrue) => is_the_projects && lower.as_bool() == Some(true),
        Some(Exception::ProjectCannotUndoFalse) => {
            is_the_projects && lower.as_bool() == Some(false)
        }
        Some(Exception::ManagedReplaces) | None => false,
    }
}
