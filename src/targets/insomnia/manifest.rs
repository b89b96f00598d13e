//! defaults ← user manifest ← nearest project manifest ← overlay.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{PROJECT_MANIFEST, SCHEMA, user_manifest};
use crate::cascade::{Fault, Loader, OnBroken, Violation, check};
use crate::environment::paths::{folder_of, text_of};
use crate::formats::Dialect;
use crate::model::{
    Code, Diagnostic, KeyPath, Kind, Layer, LayerId, Node, Origin, Place, Role, Schema, Severity,
    Source, Status,
};

/// Absent, defaults and all, until a layer mentions them.
const OPTIONAL_SECTIONS: [&str; 4] = ["permissions", "compaction", "memory", "skills"];

/// What later steps need to know about the layers.
#[derive(Default)]
pub struct Cascade {
    /// The folder of the user manifest, if one was loaded.
    pub user: Option<PathBuf>,
    /// The same for the project manifest.
    pub workspace: Option<PathBuf>,
    /// A layer is unreadable, so a key that seems to be missing may be in it.
    pub incomplete: bool,
}

pub fn resolve(loader: &mut Loader) -> Cascade {
    let env = loader.env;
    let first = loader.next_layer();
    let mut cascade = match &env.options.manifest {
        Some(file) => single_file(loader, &env.cwd.join(file)),
        None => layered(loader),
    };
    if let Some(id) = loader.add_what_if() {
        prepare(loader, id, Some(&env.cwd));
    }
    let layers: Vec<_> = loader
        .report()
        .layer_ids()
        .filter(|id| *id >= first)
        .collect();
    cascade.incomplete |= layers
        .iter()
        .any(|&id| matches!(loader.report().layer(id).status, Status::Broken(_)));

    loader.rewrite(LayerId::DEFAULTS, |loader, defaults| {
        for section in OPTIONAL_SECTIONS {
            if !layers
                .iter()
                .filter_map(|&id| loader.report().layer(id).applied()?.get(section))
                .any(|table| !table.dropped)
            {
                defaults.take_at(section);
            }
        }
    });
    let merged = loader.merged(
        [LayerId::DEFAULTS].into_iter().chain(layers),
        &|key: &KeyPath, _: &Node, _: &Node| SCHEMA.rule(key),
    );
    loader.set_settings(merged);
    spell_out_defaults(loader.settings_mut());
    if !cascade.incomplete {
        check_required(loader);
    }
    cascade
}

fn layered(loader: &mut Loader) -> Cascade {
    let env = loader.env;
    let mut cascade = Cascade::default();
    let add = |loader: &mut Loader, layer, path: &Path, base: &Path| {
        let id = loader.add_file(layer, path, Dialect::TOML, OnBroken::Stops);
        prepare(loader, id, Some(base));
        (
            id,
            loader
                .report()
                .layer(id)
                .is_loaded()
                .then(|| folder_of(path).to_owned()),
        )
    };

    let path = user_manifest(env);
    (_, cascade.user) = add(
        loader,
        Layer::new(
            "user",
            Role::Global,
            "The user manifest beats the defaults; the project and the overlay beat it.",
        ),
        &path,
        folder_of(&path),
    );
    if env.os_var("INSOMNIA_USER_MANIFEST").is_some() && !env.exists(&path) {
        loader.emit(
            Diagnostic::fatal(
                Code::MissingFile,
                "INSOMNIA_USER_MANIFEST names a file that does not exist",
            )
            .at(Place::file(&path)),
        );
        cascade.incomplete = true;
    }

    let start = env.options.project.as_ref().map_or_else(
        || env.cwd.clone(),
        |project| env.real(&env.cwd.join(project)),
    );
    let mut roots = start
        .ancestors()
        .filter(|folder| env.is_file(&folder.join(PROJECT_MANIFEST)));
    let root = roots.next().unwrap_or(&start);
    for farther in roots {
        let reason =
            "Only the nearest project manifest is used. It inherits nothing from this one.";
        loader.add_unread(
            &farther.join(PROJECT_MANIFEST),
            crate::model::LayerKind::Settings,
            reason,
        );
    }
    let (layer, path) = (
        Layer::new(
            "project",
            Role::Project,
            "The nearest project manifest beats the user's.",
        ),
        root.join(PROJECT_MANIFEST),
    );
    if env.is_file(&path) {
        cascade.workspace = add(loader, layer, &path, root).1;
    } else {
        loader.add(Layer {
            status: Status::Missing,
            ..layer.at(&path)
        });
    }

    if let Some(overlay) = &env.options.overlay {
        let layer = Layer::new(
            "overlay",
            Role::CommandLine,
            "The overlay beats every file.",
        );
        let id = loader.add_source(
            layer,
            Arc::new(Source::inline(overlay)),
            Dialect::TOML,
            OnBroken::Stops,
        );
        prepare(loader, id, Some(&env.cwd));
    }
    cascade
}

fn single_file(loader: &mut Loader, path: &Path) -> Cascade {
    let env = loader.env;
    let rivals = [
        ("--project", env.options.project.is_some()),
        ("--overlay", env.options.overlay.is_some()),
        (
            "INSOMNIA_USER_MANIFEST",
            env.os_var("INSOMNIA_USER_MANIFEST").is_some(),
        ),
    ];
    for (rival, _) in rivals.iter().filter(|(_, given)| *given) {
        loader.emit(
            Diagnostic::fatal(
                Code::ConflictingOptions,
                format!("pod refuses --manifest together with {rival}"),
            )
            .launcher_supplies(),
        );
    }
    let id = loader.add_file(
        Layer::new(
            "manifest",
            Role::CommandLine,
            "With --manifest, this one file is all that is read.",
        ),
        path,
        Dialect::TOML,
        OnBroken::Stops,
    );
    prepare(loader, id, None);
    let layer = loader.report().layer(id);
    let missing = layer.status == Status::Missing;
    let lacking: Vec<_> = ["pod", "model", "worker", "scope"]
        .into_iter()
        .filter(|name| layer.applied().is_some_and(|tree| tree.get(name).is_none()))
        .collect();
    if missing {
        loader.emit(
            Diagnostic::fatal(
                Code::MissingFile,
                "--manifest names a file that does not exist",
            )
            .at(Place::file(path)),
        );
    }
    for name in lacking {
        let message =
            format!("a file given by --manifest must have a [{name}] table, even an empty one");
        loader.emit(
            Diagnostic::fatal(Code::MissingKey, message)
                .at(loader.report().layer(id).place(Some(Default::default())))
                .about(KeyPath::dotted(name)),
        );
    }
    Cascade {
        incomplete: missing,
        ..Cascade::default()
    }
}

/// Checks one layer alone, drops what `pod` would not take, and joins its paths to `base`.
fn prepare(loader: &mut Loader, id: LayerId, base: Option<&Path>) {
    let applied = loader.report().layer(id).is_loaded();
    loader.rewrite(id, |loader, tree| {
        for violation in violations(&SCHEMA, tree) {
            let diagnostic = violation.diagnostic(loader.report(), Severity::Warning);
            if applied {
                loader.emit(if violation.is_unknown() { diagnostic } else { diagnostic.stopping() });
            }
            let reason = if violation.is_unknown() {
                "pod does not know this key.".to_owned()
            } else {
                format!("{}.", violation.message())
            };
            tree.find_mut(&violation.key).into_iter().for_each(|node| node.drop_because(reason.as_str()));
        }
        let Some(base) = base else { return };
        let shown = loader.report().short(base);
        tree.walk_mut(&mut |key, node| {
            let is_path = || SCHEMA.setting(key).is_some_and(|setting| setting.kinds == [Kind::Path]);
            if let Some(written) = node.as_str().filter(|text| Path::new(text).is_relative() && is_path()) {
                let joined = text_of(&base.join(written));
                node.note = Some(
                    format!("Written as \"{written}\", joined to its layer's base {shown}, giving {joined}").into(),
                );
                node.value = joined.into();
            }
        });
    });
}

/// The schema's violations, plus the rules of the two tables whose members depend on their `kind`.
pub fn violations(schema: &Schema, tree: &mut Node) -> Vec<Violation> {
    let mut found = Vec::new();
    tree.walk_mut(&mut |key, table| {
        let members: &[&str] = match (key.last(), table.str_at("kind")) {
            ("auth", Some("api_key")) => &["kind", "env", "file"],
            ("auth_hint", Some("api_key")) => &["kind", "env"],
            ("prompt_caching", Some("explicit")) => &["kind", "max_breakpoints"],
            ("auth" | "auth_hint" | "prompt_caching", Some(_)) => &["kind"],
            _ => return,
        };
        if schema.node(key).is_none() {
            return;
        }
        if members.contains(&"max_breakpoints") && table.get("max_breakpoints").is_none() {
            found.push(Violation {
                right_place: None,
                key: key.clone(),
                origin: table.origin,
                fault: Fault::Lacks("max_breakpoints"),
            });
        }
        for (_, member) in table
            .members_mut()
            .filter(|(name, _)| !members.contains(name))
        {
            member.drop_because("This kind has no such member, and pod drops it without a word.");
        }
    });
    found.extend(check(schema, tree));
    found
}

pub fn spell_out_defaults(tree: &mut Node) {
    tree.walk_mut(&mut |key, node| {
        let (member, default) = match key.last() {
            "capability" => ("vision", false),
            _ if key.matches("scope.*.*") => ("recursive", true),
            _ => return,
        };
        if let Some(table) = node.as_table_mut() {
            table
                .entry(member.to_owned())
                .or_insert_with(|| Node::new(default, Origin::default()));
        }
    });
}

fn check_required(loader: &mut Loader) {
    let (report, effective) = (loader.report(), &loader.report().effective);
    let missing = |key: &str, help: &str| {
        Diagnostic::fatal(Code::MissingKey, format!("no layer sets {key}"))
            .about(KeyPath::dotted(key))
            .help(help)
    };
    let mut found = Vec::new();
    match effective.at("pod.name") {
        None => found.push(
            missing(
                "pod.name",
                "To see it as launched, pass --overlay 'pod.name = \"dev\"'.",
            )
            .launcher_supplies(),
        ),
        Some(name)
            if name
                .as_str()
                .is_some_and(|name| matches!(name, "" | "." | "..") || name.contains('/')) =>
        {
            let diagnostic = Diagnostic::fatal(
                Code::BadName,
                "pod.name becomes a folder name, so it cannot be empty, . or .., or hold a /",
            );
            found.push(
                diagnostic
                    .at(report.place(name.origin))
                    .about(KeyPath::dotted("pod.name")),
            );
        }
        Some(_) => {}
    }
    if effective.items_at("scope.allow").is_empty() {
        found.push(
            missing(
                "scope.allow",
                "insomnia's own launcher adds write access to the working folder. A bare pod does not.",
            )
            .launcher_supplies(),
        );
    }
    if let Some(section) = effective
        .get("permissions")
        .filter(|section| section.get("default_action").is_none())
    {
        let written = report
            .layers
            .iter()
            .rev()
            .find_map(|layer| layer.applied()?.get("permissions"))
            .unwrap_or(section);
        found.push(
            missing(
                "permissions.default_action",
                "Once any layer has [permissions], one must set allow, deny or ask.",
            )
            .at(report.key_place(written.origin)),
        );
    }
    // A value of the wrong type was dropped, and has its own error.
    found.retain(|new| {
        !report.diagnostics.iter().any(|old| {
            old.fatal
                && old
                    .key
                    .as_ref()
                    .zip(new.key.as_ref())
                    .is_some_and(|(old, new)| old.starts_with(new))
        })
    });
    loader.emit_all(found);
}
