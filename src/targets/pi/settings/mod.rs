//! The settings: their layers, the merge, and the look-up of each key.
//!
//! ```text
//! defaults < global file < all project files, as one < overlays, as one < overrides
//! ```
//!
//! The grouping matters, because old keys are converted in each group alone. The defaults are not
//! merged in. A default counts when the look-up of its key finds nothing.

mod checks;
mod global;
mod launch_time;
mod legacy;
mod migrations;
pub mod opencode;
mod project;
mod scoped_lists;
mod themes;
mod unread;

use super::Launch;
use crate::cascade::{Loader, OnBroken, by_key};
use crate::model::{Dialect, LayerId, Node, Origin, SchemaNode, Table, Value};
pub use checks::Fatal;
pub use global::LockKind;
pub use migrations::{Migration, MustBeTable, migrate};
pub use project::{JSON, ProjectFile, ProjectMerge, Syntax};
pub use scoped_lists::ScopedList;
pub use themes::ThemeRules;
pub use unread::list_set_aside;

pub struct SettingsRules {
    /// The global file's names. The first that exists is read.
    pub global_names: &'static [&'static str],
    pub lock: LockKind,
    /// Told to whoever edits a global file that has comments.
    pub comment_caveat: &'static str,
    /// What a broken YAML file costs. A program that stops also renames the file, so that its next
    /// start succeeds. A broken file of another format is always skipped.
    pub on_broken_yaml: OnBroken,
    /// How the `settings.json` of older releases is read.
    pub legacy_json: Dialect,
    /// In the order of their merge, so the last wins.
    pub project_files: &'static [ProjectFile],
    pub project_merge: ProjectMerge,
    /// The variable that lists overlays, if the program has overlays.
    pub overlay_variable: Option<&'static str>,
    pub scoped_lists: &'static [ScopedList],
    /// In the order in which they run.
    pub migrations: &'static [Migration],
    pub must_be_tables: &'static [MustBeTable],
    pub fatal: &'static [Fatal],
    /// The setting that lists names whose values are secret.
    pub secret_names: Option<&'static str>,
}

/// Adds every settings layer, and sets the effective settings.
pub fn resolve(loader: &mut Loader, launch: &Launch) {
    let mut merged = global::add_layers(loader, launch);
    let project = project::add_layers(loader, launch);
    loader.merge(&mut merged, project, &by_key);
    let overlays = launch_time::add_overlays(loader, launch);
    loader.merge(&mut merged, overlays, &by_key);
    let overrides = launch_time::add_overrides(loader, launch);
    loader.merge(&mut merged, overrides, &by_key);
    scoped_lists::resolve(loader, launch, &mut merged);

    let report = loader.report();
    let defaults = report.layer(LayerId::DEFAULTS).tree.as_ref();
    let effective = look_up(&report.schema.root, Some(merged), defaults);
    loader.set_settings(effective.unwrap_or_default());

    collect_secret_names(loader, launch);
    checks::check_layers(loader);
    checks::check_fatal(loader, launch);
    unread::list_misplaced(loader, launch);
}

/// The value that the program uses at the key of `schema`.
///
/// A null at the end of the key is the value. A null, a list or a plain value on the way to it
/// means that nothing is found, so the default counts, and not a lower layer's value.
fn look_up(schema: &SchemaNode, written: Option<Node>, default: Option<&Node>) -> Option<Node> {
    if schema.setting.is_some() {
        return written.or_else(|| default.cloned());
    }
    let Some(Value::Table(mut members)) = written.map(|node| node.value) else {
        return default.cloned();
    };
    let mut table = Table::default();
    for (name, child) in schema.named_children() {
        let member = members.swap_remove(name);
        let default = default.and_then(|default| default.get(name));
        if let Some(value) = look_up(child, member, default) {
            table.insert(name.to_owned(), value);
        }
    }
    if table.is_empty() {
        return None;
    }
    Some(Node::new(table, Origin::default()))
}

/// The names come from every layer, not only from the list that wins. A layer whose list is
/// overridden still holds the secrets that it names.
fn collect_secret_names(loader: &mut Loader, launch: &Launch) {
    let Some(key) = launch.brand.settings.secret_names else {
        return;
    };
    let mut names = Vec::new();
    for layer in &loader.report().layers {
        if let Some(tree) = layer.settings() {
            names.extend(tree.strings_at(key).map(str::to_owned));
        } else if let Some(source) = &layer.source {
            names.extend(listed_in_broken_text(source.text(), key));
        }
    }
    loader.secret_hints().names = names;
}

/// The words of the list at the dotted `key`, as far as they can be made out without parsing.
fn listed_in_broken_text(text: &str, key: &str) -> Vec<String> {
    let last_name = key.rsplit('.').next().unwrap_or(key);
    let mut words = Vec::new();
    let mut is_in_list = false;
    for line in text.lines() {
        let listed = match line.split_once(last_name) {
            Some((_, after)) => after,
            // The next key ends the list.
            None if is_in_list && !line.contains(':') => line,
            None => {
                is_in_list = false;
                continue;
            }
        };
        is_in_list = !listed.contains(']');
        let listed = listed.split(']').next().unwrap_or(listed);
        let is_separator = |c: char| c.is_whitespace() || "\"':,[".contains(c);
        let names = listed
            .split(is_separator)
            .filter(|word| !matches!(*word, "" | "-"));
        words.extend(names.map(str::to_owned));
    }
    words
}
