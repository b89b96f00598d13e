//! defaults ← global ← every provider's project file ← overrides.

use std::path::PathBuf;

use super::{Launch, legacy, migrations, near_misses};
use crate::cascade::{Loader, OnBroken, by_key, check};
use crate::formats::{Blank, Dialect};
use crate::model::{
    Code, Diagnostic, KeyPath, Layer, LayerId, LayerKind, Lock, Node, Origin, Role, SaveRules,
    SchemaNode, Severity, Status, Value,
};

const JSON: Dialect = Dialect {
    blank: Blank::ZeroBytes,
    ..Dialect::JSON
};

/// A provider that offers settings.
struct SettingsFile {
    provider: &'static str,
    priority: u8,
    project: String,
    /// Found, but never merged.
    user: PathBuf,
}

fn settings_files(loader: &Loader, launch: &Launch) -> [SettingsFile; 6] {
    let file = |provider, priority, project: &str, user: &str| SettingsFile {
        provider,
        priority,
        project: project.to_owned(),
        user: loader.env.home.join(user),
    };
    let (second, folder) = launch.profile.second;
    let second_file = format!("{folder}/settings.json");
    [
        SettingsFile {
            user: launch.folders.native_user().join("settings.json"),
            ..file("native", 100, ".xcsh/settings.json", "")
        },
        file(second, 80, &second_file, &second_file),
        file("codex", 70, ".codex/config.toml", ".codex/config.toml"),
        file(
            "gemini",
            60,
            ".gemini/settings.json",
            ".gemini/settings.json",
        ),
        file(
            "opencode",
            55,
            "opencode.json",
            ".config/opencode/opencode.json",
        ),
        file(
            "cursor",
            50,
            ".cursor/settings.json",
            ".cursor/settings.json",
        ),
    ]
}

pub fn resolve(loader: &mut Loader, launch: &Launch) {
    let mut merged = global(loader, launch);
    let project = project(loader, launch);
    loader.merge(&mut merged, project, &by_key);
    let overrides = overrides(loader, launch);
    let overrides = loader.merged(overrides, &by_key);
    loader.merge(&mut merged, overrides, &by_key);

    let schema = loader.report().schema;
    let defaults = loader.report().layer(LayerId::DEFAULTS).tree.as_ref();
    loader.set_settings(look_up(&schema.root, Some(merged), defaults).unwrap_or_default());
    // A list that loses still says which names its own file holds secrets under.
    let listed = loader
        .report()
        .layers
        .iter()
        .filter_map(Layer::settings)
        .flat_map(|tree| tree.strings_at("xcsh.sensitiveKeys"));
    loader.secret_hints().names = listed.map(str::to_owned).collect();

    check_layers(loader);
    check_fatal_values(loader);
    legacy::check_database(loader, launch);
    near_misses::list_for_settings(loader, launch);
}

fn global(loader: &mut Loader, launch: &Launch) -> Node {
    let config = launch.folders.config();
    let mut layers = Vec::new();
    let mut saving = SaveRules {
        lock: Some(Lock::Folder(launch.folders.agent.join("config.yml.lock"))),
        comment_caveat: Some(
            "xcsh drops all comments from this file the next time it saves a setting itself.",
        ),
        ..SaveRules::default()
    };
    if !loader.env.exists(&config) {
        let imported = legacy::add_layers(loader, launch);
        saving.seed = Some(loader.merged_so_far(imported, &by_key));
        legacy::migrate_again(loader, launch, imported);
        layers.extend(imported);
    }
    let layer = Layer::new(
        "global",
        Role::Global,
        "The global file beats the defaults, and every project file beats it.",
    );
    let id = loader.add_file(
        Layer { saving, ..layer },
        &config,
        Dialect::BUN_1_3,
        OnBroken::Skips,
    );
    migrate_layer(loader, launch, id);
    layers.push(id);
    loader.merged(layers, &by_key)
}

pub fn migrate_layer(loader: &mut Loader, launch: &Launch, id: LayerId) {
    loader.rewrite(id, |loader, tree| {
        if loader.report().layer(id).is_loaded() {
            migrations::fails(loader, tree, &[id]);
        }
        migrations::migrate(tree, loader.env, &launch.folders);
    });
}

/// The project files become one layer first, and are migrated as one.
fn project(loader: &mut Loader, launch: &Launch) -> Node {
    let mut layers = Vec::new();
    for file in settings_files(loader, launch) {
        let path = loader.env.cwd.join(&file.project);
        let kind = if file.project.starts_with(".xcsh") {
            LayerKind::Settings
        } else {
            LayerKind::Foreign
        };
        let about = format!(
            "Project files beat the global one and merge from the highest provider down, so {} ({}) beats those of higher priority.",
            file.provider, file.priority
        );
        let about = if file.priority == 100 {
            "Project files beat the global one. This one merges first, so all the others beat it."
        } else {
            &about
        };
        let layer = |role: Role| {
            Layer::new(format!("{}:{}", role.word(), file.provider), role, about).of_kind(kind)
        };
        let user_exists =
            loader.env.exists(&file.user) && loader.report().layer_of_file(&file.user).is_none();
        if file.provider == "codex" {
            layers.extend(user_exists.then(|| add_codex(loader, layer(Role::User), &file.user)));
            layers.push(add_codex(loader, layer(Role::Project), &path));
            continue;
        }
        if user_exists {
            let twin = layer(Role::User).ignored(
                "xcsh finds user-level settings files but merges only project ones. Global settings go in config.yml.",
            );
            loader.add_file(
                Layer {
                    about: "Only project-level files are merged.".into(),
                    ..twin
                },
                &file.user,
                JSON,
                OnBroken::Skips,
            );
        }
        if loader
            .report()
            .layer_of_file(&path)
            .is_none_or(|id| !layers.contains(&id))
        {
            layers.push(loader.add_file(layer(Role::Project), &path, JSON, OnBroken::Skips));
        }
    }

    let mut merged = loader.merged(layers.iter().copied(), &by_key);
    if migrations::fails(loader, &merged, &layers) {
        return Node::empty_table(Origin::default());
    }
    mark_losses_to_migration(loader, launch, &merged, &layers);
    migrations::migrate(&mut merged, loader.env, &launch.folders);
    merged.kept()
}

/// xcsh takes a whole Codex file for one of its own records, so only one that is shaped like a record counts.
fn add_codex(loader: &mut Loader, layer: Layer, path: &std::path::Path) -> LayerId {
    let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Skips);
    let layer = loader.layer_mut(id);
    if let Some(tree) = layer.applied() {
        match tree.get("data").filter(|data| {
            data.is_table() && tree.truthy_at("path") && tree.str_at("level") == Some("project")
        }) {
            Some(data) => layer.tree = Some(data.clone()),
            None => {
                layer.status = Status::Ignored(
                    "xcsh parses Codex's file, then rejects it: it gives no settings.".into(),
                )
            }
        }
    }
    id
}

/// Migrates each project file alone, so that its values show under their present keys, winning or not.
fn mark_losses_to_migration(
    loader: &mut Loader,
    launch: &Launch,
    merged: &Node,
    layers: &[LayerId],
) {
    let plain_theme = |id: &&LayerId| {
        loader
            .report()
            .layer(**id)
            .applied()
            .and_then(|tree| tree.get("theme"))
            .is_some_and(|theme| !theme.is_table())
    };
    let last_plain_theme = layers.iter().rfind(plain_theme).copied();
    for &id in layers {
        loader.rewrite(id, |loader, tree| {
            if let Some(old) = tree
                .at_mut("queueMode")
                .filter(|_| merged.get("steeringMode").is_some())
            {
                old.drop_because("An old name for steeringMode, which a project file sets too.");
            }
            migrations::migrate(tree, loader.env, &launch.folders);
            if let Some((theme, by)) = tree
                .at_mut("theme")
                .zip(last_plain_theme.filter(|by| *by > id))
            {
                theme.drop_because(format!(
                    "{} sets theme to a plain value, which replaces all of it.",
                    loader.report().layer(by).id
                ));
            }
        });
    }
}

fn overrides(loader: &mut Loader, launch: &Launch) -> Vec<LayerId> {
    let variables = launch.folders.variables(loader.env);
    let role = |(role, name)| {
        let value =
            Node::new(variables.get(name)?, Origin::default()).noted(format!("From ${name}."));
        Some((KeyPath::from_iter(["modelRoles", role]), value))
    };
    let roles: Vec<_> = [
        ("smol", "PI_SMOL_MODEL"),
        ("slow", "PI_SLOW_MODEL"),
        ("plan", "PI_PLAN_MODEL"),
    ]
    .into_iter()
    .filter_map(role)
    .collect();
    let given = loader.add_assignments(
        Layer::new(
            "override",
            Role::CommandLine,
            "A runtime override beats every file.",
        ),
        &loader.env.options.set,
    );
    let from_variables = loader.add_assignments(
        Layer::new(
            "environment",
            Role::Variables,
            "At launch these variables override single model roles.",
        ),
        &roles,
    );
    [given, from_variables, loader.add_what_if()]
        .into_iter()
        .flatten()
        .collect()
}

/// xcsh looks each setting up in the merged layers, and takes its default if the way there is blocked.
fn look_up(rows: &SchemaNode, written: Option<Node>, default: Option<&Node>) -> Option<Node> {
    if rows.setting.is_some() {
        return written.or_else(|| default.cloned());
    }
    let mut written = written.unwrap_or_default();
    let mut table = crate::model::Table::default();
    for (name, child) in rows.named_children() {
        let member = written
            .as_table_mut()
            .and_then(|members| members.swap_remove(name));
        table.extend(
            look_up(child, member, default.and_then(|default| default.get(name)))
                .map(|node| (name.to_owned(), node)),
        );
    }
    (!table.is_empty()).then(|| Node::new(table, Origin::default()))
}

fn check_layers(loader: &mut Loader) {
    let report = loader.report();
    let mut found = Vec::new();
    for layer in report
        .layers
        .iter()
        .filter(|layer| layer.kind != LayerKind::Defaults)
    {
        for violation in layer
            .applied()
            .iter()
            .flat_map(|tree| check(report.schema, tree))
        {
            if !(violation.is_unknown() && layer.kind == LayerKind::Foreign) {
                let diagnostic = violation.diagnostic(report, Severity::Warning);
                let is_setting = report.schema.setting(&violation.key).is_some();
                found.push(if is_setting {
                    diagnostic
                        .help("xcsh neither checks nor converts values: it uses this one as it is.")
                } else {
                    diagnostic
                });
            }
        }
    }
    loader.emit_all(found);
}

fn check_fatal_values(loader: &mut Loader) {
    for key in [
        "disabledProviders",
        "modelRoles",
        "task.disabledAgents",
        "skills.customDirectories",
    ] {
        let Some(node) = loader.report().effective.at(key) else {
            continue;
        };
        if node.is_null()
            || key == "disabledProviders" && !matches!(node.value, Value::List(_) | Value::Text(_))
        {
            let (key, place) = (KeyPath::dotted(key), loader.report().place(node.origin));
            let diagnostic = Diagnostic::fatal(
                Code::FatalValue,
                format!("{key} is {}, which stops xcsh at launch", node.type_name()),
            );
            loader.emit(
                diagnostic
                    .at(place)
                    .about(key)
                    .help("Remove the key, or give it an entry."),
            );
        }
    }
}
