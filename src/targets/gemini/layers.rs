//! defaults ← system defaults ← user ← trusted workspace ← system ← variables.

use std::path::Path;

use super::variables::Variables;
use super::{JSONC, SCHEMA, home, migrations, trust, user_folder};
use crate::cascade::{Loader, OnBroken, check};
use crate::environment::Environment;
use crate::model::{
    Code, Diagnostic, KeyPath, Layer, LayerId, LayerKind, Node, Place, Role, Rule, Severity, Status,
};

/// What later steps need to know about this start of Gemini.
pub struct Launch {
    /// Why the folder is untrusted, if it is.
    pub distrust: Option<String>,
    pub variables: Variables,
}

fn rule(key: &KeyPath, _: &Node, _: &Node) -> Rule {
    SCHEMA.rule(key)
}

pub fn resolve(loader: &mut Loader) -> Launch {
    let env = loader.env;
    let system = env
        .path_var("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| super::system_folder(env).join("settings.json"));
    let system_defaults = env
        .path_var("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let mut files = vec![add_machine_wide(
        loader,
        Layer::new(
            "system-defaults",
            Role::Managed,
            "Machine-wide defaults beat only the built-in ones.",
        ),
        &system_defaults,
    )];
    let layer = Layer::new(
        "user",
        Role::Global,
        "Your file beats the defaults; a trusted workspace and the system file beat it.",
    );
    files.push(loader.add_file(
        layer,
        &user_folder(env).join("settings.json"),
        JSONC,
        OnBroken::Stops,
    ));
    // Parsed before trust is known, so a broken one is fatal even where it would be ignored.
    let layer = Layer::new(
        "workspace",
        Role::Project,
        "A trusted folder's file beats yours.",
    );
    let workspace = (!env.same_file(&env.cwd, &home(env))).then(|| {
        loader.add_file(
            layer,
            &env.cwd.join(".gemini/settings.json"),
            JSONC,
            OnBroken::Stops,
        )
    });
    files.extend(workspace);
    files.push(add_machine_wide(
        loader,
        Layer::new(
            "system",
            Role::Managed,
            "The system file beats every other.",
        ),
        &system,
    ));

    let early = |loader: &Loader, left_out: Option<LayerId>| {
        let mut settings = loader.merged_so_far(
            loader
                .report()
                .layer_ids()
                .filter(|id| Some(*id) != left_out),
            &rule,
        );
        Variables::of_process(env).resolve(&mut settings);
        settings
    };
    let distrust = trust::distrust(loader, &early(loader, workspace));
    if let Some((id, reason)) = workspace
        .zip(distrust.as_ref())
        .filter(|(id, _)| loader.report().layer(*id).is_loaded())
    {
        loader.layer_mut(id).status = Status::Ignored(reason.clone());
        let diagnostic = Diagnostic::warning(
            Code::Untrusted,
            "Gemini ignores this file, because its folder is untrusted",
        );
        loader.emit(
            diagnostic
                .at(loader.report().layer(id).place(None))
                .help(reason),
        );
    }
    let variables = Variables::with_file(loader, &early(loader, None), distrust.is_none());
    files
        .into_iter()
        .for_each(|id| prepare(loader, id, &variables));
    if let Some(repo) = env
        .nearest_with(&env.cwd, ".git")
        .filter(|repo| *repo != env.cwd)
    {
        loader.add_unread(
            &repo.join(".gemini/settings.json"),
            LayerKind::Settings,
            "Workspace settings come from the current folder only.",
        );
    }

    loader.add_assignments(
        Layer::new(
            "environment",
            Role::Variables,
            "These variables beat their keys in every file.",
        ),
        &variables.overrides(),
    );
    loader.add_what_if();
    let merged = loader.merged(loader.report().layer_ids(), &rule);
    loader.set_settings(merged);
    check_merged(loader, distrust.is_some());
    Launch {
        distrust,
        variables,
    }
}

fn add_machine_wide(loader: &mut Loader, mut layer: Layer, path: &Path) -> LayerId {
    if loader.env.exists(path)
        && !loader.env.has_system_root()
        && !belongs_to_root(loader.env, path)
    {
        let reason =
            "it and every folder above it must belong to root and be writable by no one else";
        layer = layer.ignored(format!("Gemini skips it: {reason}."));
        loader.emit(
            Diagnostic::warning(
                Code::InsecureFile,
                format!("Gemini skips this file: {reason}"),
            )
            .at(Place::file(path)),
        );
    }
    loader.add_file(layer, path, JSONC, OnBroken::Stops)
}

pub fn belongs_to_root(env: &Environment, path: &Path) -> bool {
    const WRITABLE_BY_OTHERS: u32 = 0o022;
    path.ancestors()
        .all(|part| match env.stat(part).map(|stat| stat.permissions) {
            Ok(Some(unix)) => unix.owner == 0 && unix.mode & WRITABLE_BY_OTHERS == 0,
            Ok(None) => true,
            Err(_) => false,
        })
}

fn prepare(loader: &mut Loader, id: LayerId, variables: &Variables) {
    loader.rewrite(id, |loader, tree| {
        let unset = variables.resolve(tree);
        migrations::migrate(tree);
        tree.at_mut("admin")
            .into_iter()
            .for_each(|admin| admin.drop_because("Gemini discards admin from every file."));
        if !loader.report().layer(id).is_loaded() {
            return;
        }
        for (name, node) in unset {
            loader.emit(
                Diagnostic::note(
                    Code::UnsetVariable,
                    format!("${name} is not set, so it stays as written"),
                )
                .at(loader.report().place(node.origin)),
            );
        }
        for violation in check(&SCHEMA, tree) {
            let diagnostic = violation.diagnostic(loader.report(), Severity::Warning);
            loader.emit(if violation.is_unknown() {
                diagnostic
            } else {
                diagnostic.help("Gemini warns, and uses the value as it is.")
            });
        }
    });
}

fn check_merged(loader: &mut Loader, untrusted: bool) {
    let (env, key) = (loader.env, KeyPath::dotted("general.defaultApprovalMode"));
    let choices = SCHEMA
        .setting(&key)
        .map_or(&[][..], |setting| &setting.choices);
    if let Some(mode) = loader
        .report()
        .effective
        .find(&key)
        .filter(|mode| mode.is_truthy())
        .cloned()
    {
        match mode.as_str() {
            Some(word)
                if word == "yolo" || untrusted && word != "default" && choices.contains(&word) =>
            {
                let why = if word == "yolo" {
                    "yolo cannot come from a file"
                } else {
                    "the folder is untrusted"
                };
                loader.settings_mut().put(
                    &key,
                    mode.noted(format!(
                        "Gemini runs in the default mode all the same, because {why}."
                    )),
                );
            }
            Some(word) if choices.contains(&word) => {}
            _ => {
                let diagnostic = Diagnostic::fatal(
                    Code::BadChoice,
                    format!("{key} must be one of {}", choices.join(", ")),
                );
                loader.emit(diagnostic.at(loader.report().place(mode.origin)).about(key));
            }
        }
    }
    let report = loader.report();
    let listed = report
        .effective
        .items_at("context.includeDirectories")
        .iter()
        .enumerate();
    let missing = listed.filter(|(_, folder)| {
        folder
            .as_str()
            .is_some_and(|folder| !env.is_dir(&env.expand(folder, &env.cwd)))
    });
    let found: Vec<_> = missing
        .map(|(index, folder)| {
            let diagnostic = Diagnostic::fatal(
                Code::MissingFolder,
                "a folder in context.includeDirectories does not exist, which stops a headless run",
            );
            diagnostic
                .at(report.place(folder.origin))
                .about(KeyPath::dotted("context.includeDirectories").child(index))
        })
        .collect();
    loader.emit_all(found);
}
