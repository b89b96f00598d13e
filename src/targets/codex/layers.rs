//! system ← user ← profile ← trusted project folders ← `-c` ← managed.

use std::path::Path;

use super::{SCHEMA, checks, codex_home, trust};
use crate::cascade::{
    Loader, OnBroken, by_key, check, merge, misplaced_keys, rename_old_keys, resolve_paths,
};
use crate::environment::paths::{self, folder_of, text_of};
use crate::formats::{Dialect, parse_text};
use crate::model::{
    Code, Diagnostic, KeyPath, Layer, LayerId, LayerKind, Node, Place, Role, Severity,
};

/// Our schema lacks the rarer members of these, so an unknown one is given the benefit of the doubt.
const PARTLY_MAPPED: [&str; 3] = ["mcp_servers", "tools", "apps"];

pub fn resolve(loader: &mut Loader) {
    let env = loader.env;
    let home = codex_home(env);
    if env.os_var("CODEX_HOME").is_some() && !env.is_dir(&home) {
        loader.emit(
            Diagnostic::fatal(Code::MissingFile, "CODEX_HOME names no folder")
                .at(Place::file(&home)),
        );
    }
    add(
        loader,
        Layer::new(
            "system",
            Role::Managed,
            "The machine-wide file beats only the defaults.",
        ),
        &super::system_folder(env).join("config.toml"),
    );
    add(
        loader,
        Layer::new(
            "user",
            Role::Global,
            "Your file beats the machine-wide one; profiles and trusted projects beat it.",
        ),
        &home.join("config.toml"),
    );
    match env.options.profile.as_deref() {
        Some(name) if name.is_empty() || name.contains(['.', '/', '\\']) => {
            loader.emit(
                Diagnostic::fatal(
                    Code::BadProfile,
                    "Codex takes only a plain name as --profile, without dots",
                )
                .launcher_supplies(),
            );
        }
        Some(name) => drop(add(
            loader,
            Layer::new(
                "profile",
                Role::User,
                "A profile's file beats your main one.",
            ),
            &home.join(format!("{name}.config.toml")),
        )),
        None => {}
    }

    // Root and trust are decided by every layer but the project's own, the higher ones included.
    let managed = env.system_path("/etc/codex/managed_config.toml");
    let mut deciding = loader.merged_so_far(loader.report().layer_ids(), &by_key);
    env.options
        .set
        .iter()
        .for_each(|(key, value)| deciding.put(key, value.clone()));
    if let Some(tree) = env
        .read(&managed)
        .ok()
        .and_then(|source| parse_text(source.text(), Dialect::TOML))
    {
        merge(&mut deciding, tree, &by_key, &mut Default::default());
    }
    add_projects(loader, &deciding, &home);

    if let Some(id) = loader.add_assignments(
        Layer::new(
            "override",
            Role::CommandLine,
            "-c beats every file but the managed one.",
        ),
        &env.options.set,
    ) {
        prepare(loader, id, &env.cwd);
    }
    add(
        loader,
        Layer::new(
            "managed",
            Role::Managed,
            "The administrator's file beats everything, -c included.",
        ),
        &managed,
    );
    if let Some(id) = loader.add_what_if() {
        prepare(loader, id, &env.cwd);
    }
    loader.add_unread(
        &home.join("managed_config.toml"),
        LayerKind::Settings,
        "A managed file counts only in /etc/codex.",
    );

    settle_environment_filters(loader);
    let merged = loader.merged(
        loader.report().layer_ids(),
        &|key: &KeyPath, _: &Node, _: &Node| SCHEMA.rule(key),
    );
    loader.set_settings(merged);
}

fn add(loader: &mut Loader, layer: Layer, path: &Path) -> LayerId {
    let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Stops);
    prepare(loader, id, folder_of(path));
    id
}

fn add_projects(loader: &mut Loader, deciding: &Node, home: &Path) {
    let env = loader.env;
    let (root, repository) = (
        trust::project_root(env, deciding, true),
        trust::repository_root(env),
    );
    for folder in paths::up_to(&env.cwd, Some(root)).into_iter().rev() {
        let path = folder.join(".codex/config.toml");
        if folder != root && !env.exists(&path) || env.same_file(folder_of(&path), home) {
            continue;
        }
        let mut layer = Layer::new(
            "project",
            Role::Project,
            "A trusted folder's file beats yours, and a deeper folder beats the one above it.",
        );
        let level = trust::level(
            deciding,
            [folder, root].into_iter().chain(repository.as_deref()),
        );
        if level != Some("trusted") {
            let (why, fix) = (
                if level.is_some() {
                    "is marked untrusted"
                } else {
                    "has no trust entry"
                },
                KeyPath::from_iter(["projects", &text_of(folder), "trust_level"]),
            );
            layer = layer.until_trusted(format!(
                "The folder {why}. To use this file, set {fix} to trusted in your own config.toml."
            ));
            if env.exists(&path) {
                let diagnostic = Diagnostic::warning(
                    Code::Untrusted,
                    format!("Codex ignores this file, because its folder {why}"),
                )
                .at(Place::file(&path));
                loader.emit(diagnostic.help(format!(
                    "Set {fix} to trusted. The path must match exactly: no ~, parent folder or final slash."
                )));
            }
        }
        let id = loader.add_file(layer, &path, Dialect::TOML, OnBroken::Stops);
        drop_barred_keys(loader, id);
        prepare(loader, id, folder_of(&path));
    }
}

fn drop_barred_keys(loader: &mut Loader, id: LayerId) {
    if !loader.report().layer(id).is_loaded() {
        return;
    }
    loader.rewrite(id, |loader, tree| {
        if let Some(switch) = tree
            .at("features.use_xaa")
            .filter(|switch| switch.as_bool() == Some(true))
        {
            let diagnostic = Diagnostic::fatal(
                Code::ProjectKey,
                "a project may not switch features.use_xaa on",
            );
            loader.emit(
                diagnostic
                    .at(loader.report().place(switch.origin))
                    .about(KeyPath::dotted("features.use_xaa")),
            );
        }
        for misplaced in misplaced_keys(&SCHEMA, tree, Role::Project) {
            let key = misplaced.key;
            if let Some(node) = tree.find_mut(&key) {
                node.drop_because(
                    "A project may not set this key. Move it to your own config.toml.",
                );
            }
            let message = format!("a project may not set {key}, so Codex drops it");
            let diagnostic = Diagnostic::warning(Code::ProjectKey, message)
                .at(loader.report().key_place(misplaced.origin))
                .about(key)
                .help("Move it to your own config.toml.");
            loader.emit(diagnostic);
        }
    });
}

/// What Codex does to each layer alone: renames, unknown keys, and paths.
fn prepare(loader: &mut Loader, id: LayerId, base: &Path) {
    let layer = loader.report().layer(id);
    let (applied, from_command_line) = (layer.is_loaded(), layer.role == Role::CommandLine);
    loader.rewrite(id, |loader, tree| {
        rename_old_keys(&SCHEMA, tree);
        if !applied {
            return;
        }
        let (unknown, invalid): (Vec<_>, Vec<_>) = check(&SCHEMA, tree)
            .into_iter()
            .partition(|violation| violation.is_unknown());
        for violation in unknown {
            let diagnostic = violation.diagnostic(loader.report(), Severity::Warning);
            let certain = !PARTLY_MAPPED.iter().any(|table| {
                violation
                    .key
                    .segments()
                    .first()
                    .is_some_and(|first| first == table)
            });
            loader.emit(if from_command_line && certain {
                diagnostic.stopping()
            } else {
                diagnostic
            });
            tree.find_mut(&violation.key)
                .filter(|_| certain)
                .into_iter()
                .for_each(|node| node.drop_because("Codex does not know this key."));
        }
        let kept = tree.kept();
        let valid_alone =
            invalid.is_empty() && checks::server_and_provider_faults(&kept).is_empty();
        if from_command_line {
            for misplaced in misplaced_keys(&SCHEMA, tree, Role::CommandLine) {
                let message = format!("{} cannot be set on the command line", misplaced.key);
                loader.emit(Diagnostic::fatal(Code::RefusedKey, message).about(misplaced.key));
            }
        }
        if valid_alone {
            let env = loader.env;
            resolve_paths(loader.report(), tree, base, |written| {
                env.expand(written, base)
            });
        }
    });
}

/// `filters` and the two older lists shut each other out, across layers too.
fn settle_environment_filters(loader: &mut Loader) {
    const POLICY: &str = "shell_environment_policy";
    let (mut filters_above, mut lists_above, mut meeting) = (false, false, Vec::new());
    for id in loader.report().layer_ids().rev() {
        if !loader.report().layer(id).is_loaded() {
            continue;
        }
        loader.rewrite(id, |loader, tree| {
            let Some(policy) = tree.at_mut(POLICY) else {
                return;
            };
            let (has_filters, has_lists) = (
                policy.get("filters").is_some(),
                policy
                    .get("exclude")
                    .or(policy.get("include_only"))
                    .is_some(),
            );
            if has_filters && has_lists {
                let diagnostic = Diagnostic::fatal(
                    Code::MixedFilters,
                    "filters cannot stand in one file with exclude or include_only",
                );
                loader.emit(
                    diagnostic
                        .at(loader.report().place(policy.origin))
                        .about(KeyPath::dotted(POLICY)),
                );
            }
            for (name, member) in policy.members_mut() {
                if name == "filters" && lists_above
                    || matches!(name, "exclude" | "include_only") && filters_above
                {
                    member.drop_because(
                        "A higher layer uses the other form of filter, which drops this one.",
                    );
                }
            }
            meeting.extend((has_filters && !lists_above).then_some(id));
            (filters_above, lists_above) = (filters_above || has_filters, lists_above || has_lists);
        });
    }
    for &id in meeting.iter().filter(|_| meeting.len() > 1) {
        loader.rewrite(id, |_, tree| {
            if let Some(filters) = tree
                .at_mut("shell_environment_policy.filters")
                .and_then(Node::as_table_mut)
            {
                *filters = filters
                    .drain(..)
                    .map(|(pattern, action)| (pattern.to_lowercase(), action))
                    .collect();
            }
        });
    }
}
