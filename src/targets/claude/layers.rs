//! user ← project ← local ← `--settings` ← managed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{JSON, SCHEMA, config_folder, state_file, system_folder, validate};
use crate::cascade::{Loader, OnBroken};
use crate::environment::FileKind;
use crate::environment::git::{self, Checkout, Tracking};
use crate::environment::paths::{folder_of, text_of};
use crate::model::{
    Code, Diagnostic, Exception, KeyPath, Layer, LayerId, LayerKind, Node, Origin, Place, Role,
    Rule, Source, Table,
};

/// Copied from the state file to the user's settings at start, if those lack them.
const DISPLAY_KEYS: [&str; 4] = ["theme", "verbose", "editorMode", "autoCompactEnabled"];
const UNTRUSTED: &str = "Merged, but not applied until you trust this folder in Claude Code.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
    Local,
    Flag,
    Managed,
}

impl Scope {
    /// The id of its layers.
    pub fn word(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Flag => "flag",
            Self::Managed => "managed",
        }
    }

    pub fn role(self) -> Role {
        match self {
            Self::User => Role::Global,
            Self::Project => Role::Project,
            Self::Local => Role::Private,
            Self::Flag => Role::CommandLine,
            Self::Managed => Role::Managed,
        }
    }

    pub fn is_in_project(self) -> bool {
        matches!(self, Self::Project | Self::Local)
    }
}

pub struct Settings {
    pub id: LayerId,
    pub scope: Scope,
    /// Its allow rules and further folders apply.
    pub may_grant: bool,
}

/// What later steps need to know about this start of Claude Code.
pub struct Launch {
    /// Weakest first.
    pub layers: Vec<Settings>,
    pub repo: Option<PathBuf>,
    /// The state file's user-level servers.
    pub user_servers: Node,
    /// The state file's entry for this project.
    pub entry: Node,
}

impl Launch {
    pub fn is_trusted(&self) -> bool {
        self.entry.bool_at("hasTrustDialogAccepted") == Some(true)
    }

    /// The layers that are applied, each with its values, weakest first.
    pub fn applied<'a>(
        &'a self,
        loader: &'a Loader,
    ) -> impl DoubleEndedIterator<Item = (&'a Settings, &'a Node)> {
        self.layers
            .iter()
            .filter_map(|layer| Some((layer, loader.report().layer(layer.id).applied()?)))
    }

    fn add(&mut self, loader: &mut Loader, scope: Scope, about: &str, path: &Path) {
        // In the home folder, the project's file is the user's own.
        let is_same = |layer: &Layer| {
            layer.file.as_deref().is_some_and(|known| {
                known.file_name() == path.file_name()
                    && loader.env.same_file(folder_of(known), folder_of(path))
            })
        };
        if !loader.report().layers.iter().any(is_same) || scope == Scope::Flag {
            let on_broken = if scope == Scope::Managed {
                OnBroken::Stops
            } else {
                OnBroken::Skips
            };
            let id = loader.add_file(
                Layer::new(scope.word(), scope.role(), about),
                path,
                JSON,
                on_broken,
            );
            self.admit(loader, id, scope);
        }
    }

    fn admit(&mut self, loader: &mut Loader, id: LayerId, scope: Scope) {
        validate::prepare(loader, id, scope);
        let layer = loader.report().layer(id);
        let is_shared = || {
            scope == Scope::Project
                || scope == Scope::Local
                    && layer
                        .file
                        .as_ref()
                        .is_some_and(|file| may_be_tracked(loader, file))
        };
        let may_grant = self.is_trusted() || !layer.is_loaded() || !is_shared();
        self.layers.push(Settings {
            id,
            scope,
            may_grant,
        });
        if may_grant {
            return;
        }
        loader.rewrite(id, |loader, tree| {
            for key in ["permissions.allow", "permissions.additionalDirectories"] {
                let Some(list) = tree.at_mut(key).filter(|list| !list.items().is_empty()) else {
                    continue;
                };
                list.items_mut()
                    .iter_mut()
                    .filter(|item| !item.dropped)
                    .for_each(|item| item.note = Some(UNTRUSTED.into()));
                let diagnostic = Diagnostic::warning(
                    Code::Untrusted,
                    format!("{key} of this file is not applied, because the folder is not trusted"),
                );
                loader.emit(
                    diagnostic
                        .at(loader.report().key_place(list.origin))
                        .about(KeyPath::dotted(key))
                        .help("Start Claude Code here and accept its trust question."),
                );
            }
        });
    }
}

/// A local file that came with the repository is as little the user's own as the shared one. An
/// index that cannot be read must not turn it into a file that grants.
fn may_be_tracked(loader: &Loader, file: &Path) -> bool {
    matches!(
        git::tracking(loader.env, file),
        Tracking::Tracked | Tracking::Unknown
    )
}

pub fn resolve(loader: &mut Loader) -> Launch {
    let env = loader.env;
    let mut launch = read_state(loader);
    launch.add(
        loader,
        Scope::User,
        "Your file is the weakest: every other layer beats it.",
        &config_folder(env).join("settings.json"),
    );
    launch.add(
        loader,
        Scope::Project,
        "The project's shared file beats yours.",
        &env.cwd.join(".claude/settings.json"),
    );
    let about =
        "A local file beats the shared one, and the repository's beats the current folder's.";
    launch.add(
        loader,
        Scope::Local,
        about,
        &env.cwd.join(".claude/settings.local.json"),
    );
    if let Some(repo) = launch.repo.clone().filter(|repo| !env.is_home(repo)) {
        launch.add(
            loader,
            Scope::Local,
            about,
            &Checkout::at(env, &repo)
                .main_root(env)
                .join(".claude/settings.local.json"),
        );
        let reason = "The shared file is read from the current folder only. Start Claude Code at the repository root to use it.";
        loader.add_unread(
            &repo.join(".claude/settings.json"),
            LayerKind::Settings,
            reason,
        );
    }
    add_flag(loader, &mut launch);

    let (system, about) = (
        system_folder(env),
        "Managed settings beat every other layer. Drop-ins follow the main file by name.",
    );
    launch.add(
        loader,
        Scope::Managed,
        about,
        &system.join("managed-settings.json"),
    );
    for entry in env.list(&system.join("managed-settings.d")) {
        if entry.name.ends_with(".json")
            && !entry.name.starts_with('.')
            && entry.kind != FileKind::Folder
        {
            launch.add(loader, Scope::Managed, about, &entry.path);
        }
    }
    loader
        .add_what_if()
        .into_iter()
        .for_each(|id| launch.admit(loader, id, Scope::Flag));
    let merged = merge_all(loader, &launch);
    loader.set_settings(merged);
    note_model_variable(loader);
    launch
}

/// Keeps only what we model of the state file, which also holds history and account data.
fn read_state(loader: &mut Loader) -> Launch {
    let env = loader.env;
    let layer = Layer {
        private: true,
        ..Layer::new(
            "state",
            Role::AgentState,
            "Holds trust and MCP servers. Its display keys count where your settings lack them.",
        )
    };
    let repo = env.nearest_with(&env.cwd, ".git").map(Path::to_owned);
    let project = text_of(repo.as_ref().unwrap_or(&env.cwd));
    let entry_key = KeyPath::from_iter(["projects", &project]);
    // The file grows to many megabytes, nearly all of them about other projects.
    let mut keys = vec![entry_key.clone(), KeyPath::dotted("mcpServers")];
    keys.extend(DISPLAY_KEYS.iter().map(|key| KeyPath::dotted(key)));
    let id = loader.add_file_parts(layer, &state_file(env), JSON, OnBroken::Stops, &keys);
    let mut launch = Launch {
        layers: Vec::new(),
        repo,
        user_servers: Node::default(),
        entry: Node::default(),
    };
    let applied = loader.report().layer(id).is_loaded();
    loader.rewrite(id, |_, state| {
        if applied {
            launch.user_servers = state.take_at("mcpServers").unwrap_or_default();
            launch.entry = state.take(&entry_key).unwrap_or_default();
        }
        let display = DISPLAY_KEYS
            .iter()
            .filter_map(|key| Some(((*key).to_owned(), state.take_at(key)?)));
        *state = Node::new(display.collect::<Table>(), Origin::of(id));
    });
    launch
}

fn add_flag(loader: &mut Loader, launch: &mut Launch) {
    let Some(given) = &loader.env.options.settings else {
        return;
    };
    let about = "--settings beats every file but the managed ones.";
    if given.trim().starts_with('{') && given.trim().ends_with('}') {
        let id = loader.add_source(
            Layer::new("flag", Role::CommandLine, about),
            Arc::new(Source::inline(given)),
            JSON,
            OnBroken::Stops,
        );
        return launch.admit(loader, id, Scope::Flag);
    }
    let path = loader.env.cwd.join(given);
    if !loader.env.exists(&path) {
        loader.emit(
            Diagnostic::fatal(
                Code::MissingFile,
                "--settings names a file that does not exist",
            )
            .at(Place::file(&path)),
        );
    }
    launch.add(loader, Scope::Flag, about, &path);
}

/// The managed files become one layer first, and some exceptions do not hold among them.
fn merge_all(loader: &mut Loader, launch: &Launch) -> Node {
    let scope_of = |node: &Node| {
        launch
            .layers
            .iter()
            .find(|layer| layer.id == node.origin.layer)
            .map(|layer| layer.scope)
    };
    let rule = |among_managed: bool| {
        move |key: &KeyPath, lower: &Node, upper: &Node| {
            let setting = SCHEMA.setting(key);
            let rank = |node: &Node| {
                setting.and_then(|setting| {
                    setting
                        .choices
                        .iter()
                        .position(|choice| node.as_str() == Some(choice))
                })
            };
            let from_project = scope_of(upper) == Some(Scope::Project);
            let keeps_lower = match setting.and_then(|setting| setting.exception) {
                Some(Exception::FalseWins) => lower.as_bool() == Some(false),
                _ if among_managed => false,
                Some(Exception::TrueWins) => lower.as_bool() == Some(true),
                Some(Exception::LowestWins) => rank(lower) < rank(upper),
                Some(Exception::ProjectCannotUndoTrue) => {
                    from_project && lower.as_bool() == Some(true)
                }
                Some(Exception::ProjectCannotUndoFalse) => {
                    from_project && lower.as_bool() == Some(false)
                }
                Some(Exception::ManagedReplaces) if scope_of(upper) == Some(Scope::Managed) => {
                    return Rule::Whole;
                }
                _ => false,
            };
            match SCHEMA.rule(key) {
                _ if keeps_lower && lower != upper => Rule::KeepLower,
                exception @ (Rule::Whole | Rule::Entries) => exception,
                _ if upper.as_list().is_some() => Rule::UnionScalars,
                _ => Rule::ByKey,
            }
        }
    };
    let managed: Vec<_> = launch
        .layers
        .iter()
        .filter(|layer| layer.scope == Scope::Managed)
        .map(|layer| layer.id)
        .collect();
    let (below, above): (Vec<_>, Vec<_>) = loader
        .report()
        .layer_ids()
        .filter(|id| !managed.contains(id))
        .partition(|id| Some(id) < managed.first());
    let mut merged = loader.merged(below, &rule(false));
    let managed = loader.merged(managed, &rule(true));
    loader.merge(&mut merged, managed, &rule(false));
    let above = loader.merged(above, &rule(false));
    loader.merge(&mut merged, above, &rule(false));
    merged
}

fn note_model_variable(loader: &mut Loader) {
    let in_settings = loader.report().effective.truthy_at("env.ANTHROPIC_MODEL");
    let in_process = loader.env.var("ANTHROPIC_MODEL").is_some();
    if let Some(model) = loader
        .settings_mut()
        .at_mut("model")
        .filter(|_| in_settings || in_process)
    {
        let holder = if in_settings {
            "env.ANTHROPIC_MODEL"
        } else {
            "$ANTHROPIC_MODEL"
        };
        model.note =
            Some(format!("{holder} is set, and beats this key when the model is chosen.").into());
    }
}
