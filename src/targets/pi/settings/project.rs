//! The project's settings files, which come from the folders of several agents.
//!
//! They are merged into one group from the provider of highest priority down, so the *lowest*
//! priority wins. Old keys are converted only after that merge:
//!
//! ```text
//! own file        {"steeringMode": "all"}
//! Gemini's file   {"queueMode": "one-at-a-time"}
//! the group       {"steeringMode": "all"}
//! ```
//!
//! To show each file's values under their present keys, we also convert each file alone. That
//! makes Gemini's value look like the winner here, so such values are marked as dropped.

use std::path::Path;

use super::{global, migrations, opencode};
use crate::cascade::{Loader, OnBroken, by_key, merge};
use crate::environment::paths::name_of;
use crate::model::{
    Blank, Code, Diagnostic, Dialect, Discards, KeyPath, Layer, LayerId, LayerKind, Node, Origin,
    Role, SchemaNode, Status,
};
use crate::targets::pi::Launch;
use crate::targets::pi::discovery::Provider;

/// Strict JSON. A file of no bytes is passed over in silence.
pub const JSON: Dialect = Dialect {
    blank: Blank::ZeroBytes,
    ..Dialect::JSON
};
const ROLES: &str = "modelRoles";

pub struct ProjectFile {
    /// The layer's id, without `project:`.
    pub id: &'static str,
    pub provider: &'static Provider,
    /// From the working folder.
    pub path: &'static str,
    pub syntax: Syntax,
    /// The program also finds a file of this name in the provider's user folder, and merges none
    /// of it.
    pub has_user_twin: bool,
}

impl ProjectFile {
    /// A provider's main file, which is named after it.
    pub const fn of(provider: &'static Provider, path: &'static str, syntax: Syntax) -> Self {
        Self {
            id: provider.id,
            provider,
            path,
            syntax,
            has_user_twin: true,
        }
    }

    pub const fn with_id(self, id: &'static str) -> Self {
        Self { id, ..self }
    }

    pub const fn without_user_twin(self) -> Self {
        Self {
            has_user_twin: false,
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// The program's own, which it also saves model roles to.
    Yaml,
    /// JSON with comments and placeholders.
    OpenCode,
    /// Codex's TOML, which the program mistakes for one of its own records.
    Codex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProjectMerge {
    Plain,
    /// Other agents' files do less harm. A plain value cannot replace a group of settings, the
    /// model roles of the program's own YAML file win, and a role that names no model is removed.
    Guarded,
}

/// Adds the layers, and gives the group's settings.
pub fn add_layers(loader: &mut Loader, launch: &Launch) -> Node {
    let is_guarded = launch.brand.settings.project_merge == ProjectMerge::Guarded;
    let mut layers = Vec::new();
    let mut own_yaml = None;
    for file in launch.brand.settings.project_files {
        layers.extend(add_user_twin(loader, launch, file));
        // Two providers may name one file, and merging it again changes nothing.
        let path = loader.env.cwd.join(file.path);
        let known = loader.report().layer_of_file(&path);
        if known.is_some_and(|id| layers.contains(&id)) {
            continue;
        }
        let layer = describe(launch, file, Role::Project);
        let id = add_file(loader, launch, layer, &path, file.syntax);
        if is_guarded {
            drop_values_over_groups(loader, id);
        }
        if file.syntax == Syntax::Yaml {
            own_yaml = Some(id);
        }
        layers.push(id);
    }

    let has_values = |&id: &LayerId| loader.report().layer(id).tree.is_some();
    if !layers.iter().any(has_values) {
        return Node::empty_table(Origin::default());
    }
    let mut group = loader.merged_so_far(layers.iter().copied(), &by_key);
    if is_guarded {
        put_own_roles_last(loader, own_yaml, &mut group);
    }
    let on_failure = launch.brand.settings.on_broken_yaml;
    if migrations::break_if_migration_fails(loader, launch, &group, &layers, on_failure) {
        return Node::empty_table(Origin::default());
    }
    let mut converted = group.clone();
    migrations::migrate(&mut converted, launch);
    converted.remove_dropped();
    if is_guarded {
        remove_unusable_roles(loader, &mut converted);
    }
    record_losses(loader, launch, &layers, &group, &converted);
    converted
}

fn describe(launch: &Launch, file: &ProjectFile, role: Role) -> Layer {
    let provider = file.provider;
    let about = format!(
        "Project files beat the global one. {} merges its own first and then other agents', and \
         the last to set a key wins.",
        launch.brand.name
    );
    let kind = if provider.project == launch.brand.folder {
        LayerKind::Settings
    } else {
        LayerKind::Foreign
    };
    Layer::new(format!("{}:{}", role.word(), file.id), role, about).of_kind(kind)
}

/// Lists the user's file of the same name. Gives its layer if that takes part in the merge.
fn add_user_twin(loader: &mut Loader, launch: &Launch, file: &ProjectFile) -> Option<LayerId> {
    if !file.has_user_twin {
        return None;
    }
    let folder = file.provider.user_folder(launch);
    let path = folder.join(name_of(Path::new(file.path)));
    if !loader.env.exists(&path) || loader.report().layer_of_file(&path).is_some() {
        return None;
    }
    let mut layer = describe(launch, file, Role::User);
    // Codex's file states its own level, so even the user's can pass for the project's.
    if file.syntax == Syntax::Codex {
        return Some(add_file(loader, launch, layer, &path, file.syntax));
    }
    layer.about = "Only project-level files are merged.".to_owned();
    let reason = format!(
        "{} finds user-level settings files but merges only project ones. Global settings go in \
         config.yml.",
        launch.brand.name
    );
    add_file(loader, launch, layer.ignored(reason), &path, file.syntax);
    None
}

fn add_file(
    loader: &mut Loader,
    launch: &Launch,
    mut layer: Layer,
    path: &Path,
    syntax: Syntax,
) -> LayerId {
    match syntax {
        Syntax::Json => loader.add_file(layer, path, JSON, OnBroken::Skips),
        Syntax::OpenCode => opencode::add_layer(loader, launch, layer, path),
        Syntax::Codex => {
            let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Skips);
            keep_only_a_record(loader.layer_mut(id), launch);
            id
        }
        Syntax::Yaml => {
            let on_broken = launch.brand.settings.on_broken_yaml;
            layer.saving = global::save_rules(launch, path);
            let id = loader.add_file(layer, path, launch.brand.yaml, on_broken);
            // The program also converts this file alone, to get at its roles.
            if let Some(tree) = loader.report().layer(id).applied().cloned() {
                migrations::break_if_migration_fails(loader, launch, &tree, &[id], on_broken);
            }
            id
        }
    }
}

/// The program's record of a settings file has `path`, `level` and `data`. It takes Codex's whole
/// file for such a record, and so rejects any real one.
fn keep_only_a_record(layer: &mut Layer, launch: &Launch) {
    let Some(tree) = layer.applied() else {
        return;
    };
    let is_record = tree.truthy_at("path") && tree.str_at("level") == Some("project");
    match tree.get("data") {
        Some(data) if is_record && data.is_table() => layer.tree = Some(data.clone()),
        _ => {
            let name = launch.brand.name;
            let reason =
                format!("{name} parses Codex's file, then rejects it: it gives no settings.");
            layer.status = Status::Ignored(reason);
        }
    }
}

/// Claude's `"model": "opus"` would otherwise replace all of the group `model`.
fn drop_values_over_groups(loader: &mut Loader, id: LayerId) {
    if !loader.report().layer(id).is_loaded() {
        return;
    }
    loader.rewrite(id, |loader, tree| {
        let schema = loader.report().schema;
        drop_below(loader, &schema.root, tree, &KeyPath::default());
    });
}

fn drop_below(loader: &mut Loader, schema: &SchemaNode, table: &mut Node, key: &KeyPath) {
    let program = loader.report().target;
    for (name, member) in table.members_mut() {
        let Some(group) = schema.child(name).filter(|child| child.setting.is_none()) else {
            continue;
        };
        let key = key.child(name);
        if member.is_table() {
            drop_below(loader, group, member, &key);
            continue;
        }
        let found = member.type_name();
        member.drop_because(format!(
            "For {program}, {key} is a group of settings, so it drops {found} there."
        ));
        let message = format!("{key} is {found}, where {program} has a group of settings");
        let warning = Diagnostic::warning(Code::ValueOverGroup, message)
            .at(loader.report().place(member.origin))
            .about(key)
            .help(format!(
                "{program} drops it and keeps the rest of the file."
            ));
        loader.emit(warning);
    }
}

fn put_own_roles_last(loader: &Loader, own_yaml: Option<LayerId>, group: &mut Node) {
    let own = own_yaml.and_then(|id| loader.report().layer(id).applied());
    if let Some(roles) = own.and_then(|tree| tree.get(ROLES)) {
        let mut last = Node::empty_table(roles.origin);
        last.put_at(ROLES, roles.clone());
        merge(group, last, &by_key, &mut Discards::default());
    }
}

/// A role must be a string or a list of strings. Without it, the global file's role shows.
fn remove_unusable_roles(loader: &mut Loader, group: &mut Node) {
    let Some(roles) = group.at_mut(ROLES).and_then(Node::as_table_mut) else {
        return;
    };
    roles.retain(|name, role| {
        if role.as_str().is_some() || role.is_list_of_strings() {
            return true;
        }
        let key = KeyPath::from_iter([ROLES, name]);
        let tree = loader.layer_mut(role.origin.layer).tree.as_mut();
        if let Some(written) = tree.and_then(|tree| tree.find_mut(&key)) {
            written.drop_because("A project's role that names no model is removed.");
        }
        false
    });
}

/// Converts each file alone, and records why each of its values that is not in `converted` lost.
fn record_losses(
    loader: &mut Loader,
    launch: &Launch,
    layers: &[LayerId],
    group: &Node,
    converted: &Node,
) {
    for &id in layers {
        loader.rewrite(id, |_, tree| migrations::migrate(tree, launch));
    }
    let file_by_file = loader.merged_so_far(layers.iter().copied(), &by_key);
    if file_by_file != *converted {
        for &id in layers {
            loader.rewrite(id, |loader, tree| {
                tree.walk_mut(&mut |key, node| {
                    let could_win = !node.dropped
                        && !node.is_table()
                        && file_by_file.first_list_on_the_way(key).is_none()
                        && file_by_file.find(key).is_some();
                    if could_win && let Some(why) = why_lost(loader, id, key, group, converted) {
                        node.drop_because(why);
                    }
                });
            });
        }
    }
    loader.merged(layers.iter().copied(), &by_key);
}

/// Why a file's value at `key` is lost, if the order of the files does not explain that.
fn why_lost(
    loader: &Loader,
    layer: LayerId,
    key: &KeyPath,
    group: &Node,
    converted: &Node,
) -> Option<String> {
    let id_of = |node: &Node| &loader.report().layer(node.origin.layer).id;
    let top = key.segments().first()?;
    match converted.find(key) {
        Some(winner) if winner.origin.layer >= layer => None,
        Some(winner) if top == ROLES => Some(format!(
            "The model roles of {} are merged once more, last.",
            id_of(winner)
        )),
        Some(winner) => Some(format!(
            "An old name for {key}, which {} sets too.",
            id_of(winner)
        )),
        None => Some(match group.find(key).or(group.get(top)) {
            Some(other) if other.origin.layer != layer => {
                format!(
                    "{} replaces it with a value that is not kept.",
                    id_of(other)
                )
            }
            _ => "It is lost when the old keys of all project files are converted.".to_owned(),
        }),
    }
}
