//! Takosumi's repository manifest: the server's verdict on it, offline, and the InstallConfig that
//! it compiles to.
//!
//! The steps are the server's own. [`manifest`] checks the file and selects a module. [`module`]
//! scans that module's `.tf` files. [`install_config`] compiles the two and merges the result with
//! the operator's base. [`compile`] holds them against one another and against the [`policy`].

mod compile;
mod credentials;
mod faults;
mod install_config;
mod layers;
mod located;
mod manifest;
mod module;
mod policy;
mod words;

use std::path::Path;
use std::sync::LazyLock;

use super::{Info, Markers, Resolved, Started, Target, UsageError};
use crate::cascade::Loader;
use crate::environment::paths::name_of;
use crate::environment::{Environment, Flag};
use crate::model::{
    Capability, FileUse, Item, LayerId, Level, Node, Origin, Reading, Schema, Severity,
};
use compile::Selected;
use layers::Layers;
use manifest::Selection;
use module::Module;

const VERSION: &str = "bb82ac1";
const MANIFEST: &str = ".well-known/takosumi.json";

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let rows = include_str!("../../../resources/schemas/takosumi.json");
    Schema::new(Schema::rows(rows))
});

pub struct Takosumi;

impl Target for Takosumi {
    fn info(&self) -> &'static Info {
        &Info {
            id: "takosumi",
            title: "Takosumi",
            flags: &[Flag::Policy, Flag::Base],
            compared: &[],
            has_prompt: false,
            has_permissions: false,
        }
    }

    fn mark_secrets(&self, settings: &mut Node) {
        credentials::mark_credentials(settings);
    }

    fn markers(&self, env: &Environment) -> Markers {
        Markers {
            project: vec![repository(env).join(MANIFEST)],
            user: Vec::new(),
        }
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let repository = repository(env);
        let layers = Layers::add(&mut loader, &repository.join(MANIFEST));
        let selection = parse_manifest(&mut loader, layers.manifest);

        let mut selected = None;
        if let Selection::Module(path) = &selection {
            let chosen = Selected {
                module: Module::read(&mut loader, repository, &path.bare()),
                path: path.clone(),
            };
            layers.fill_module(&mut loader, &chosen);
            install_config::add_compiled(&mut loader, &layers, &chosen);
            selected = Some(chosen);
        }
        install_config::merge(&mut loader, &layers);
        let faults = compile::check(loader.report(), &layers, selected.as_ref());
        loader.emit_all(faults);

        if let Some(selected) = selected {
            loader
                .settings_mut()
                .put_at("selectedModule", selected.path);
            if loader.report().count(Severity::Error) == 0 {
                install_config::mark_accepted(&mut loader);
            }
        }
        if let Some(digest) = layers.digest {
            let digest = Node::new(digest, Origin::of(layers.manifest));
            loader.settings_mut().put_at("digest", digest);
        }
        credentials::hide_all(&mut loader);
        let modules = Modules {
            manifest: layers.manifest,
            selection,
        };
        Ok(Started::new(loader, modules))
    }
}

/// The working folder if it has a manifest, else the root of the repository around it.
fn repository(env: &Environment) -> &Path {
    let manifest = env.cwd.join(MANIFEST);
    if env.exists(&manifest) || env.is_link(&manifest) {
        return &env.cwd;
    }
    env.nearest_with(&env.cwd, ".git").unwrap_or(&env.cwd)
}

/// Runs the parser's checks on the manifest's layer, if it is loaded.
fn parse_manifest(loader: &mut Loader, id: LayerId) -> Selection {
    let mut selection = Selection::Impossible;
    let layer = loader.report().layer(id);
    if layer.is_loaded()
        && let Some(source) = layer.source.clone()
    {
        loader.rewrite(id, |loader, document| {
            let parsed = manifest::parse(&source, document);
            loader.emit_all(parsed.faults);
            for key in &parsed.to_hide {
                if let Some(value) = document.find_mut(key) {
                    credentials::hide_value(loader, value);
                }
            }
            selection = parsed.selection;
        });
    }
    selection
}

/// The manifest's modules, which are this target's only items.
struct Modules {
    manifest: LayerId,
    selection: Selection,
}

impl Resolved for Modules {
    fn find_items(&mut self, loader: &mut Loader) {
        let report = loader.report();
        let layer = report.layer(self.manifest);
        let Some(document) = layer.applied() else {
            return;
        };
        let mut items = Vec::new();
        for (path, entry) in document.members_at("install.modules") {
            let file = layer.file.clone();
            let mut item = Item::new(Capability::Modules, path, "manifest", Level::Project, file);
            item.line = report.line(entry.origin);
            match &self.selection {
                Selection::Module(selected) if selected.as_str() == Some(path) => {
                    item.reason = selected.note.as_deref().unwrap_or_default().to_owned();
                }
                Selection::Module(_) => {
                    item.disable("Another module is selected. This one must still be valid.");
                }
                Selection::Impossible => item.disable("No module can be selected."),
                Selection::NotModelled => {
                    item.disable("How a module is chosen in this apiVersion is not modelled.");
                }
            }
            items.push(item);
        }
        loader.add_items(items);
    }

    fn file_use(&self, _: &Loader, path: &Path) -> Option<FileUse> {
        if !module::is_unread_code(&name_of(path)) {
            return None;
        }
        let reason = "Takosumi looks for variables and outputs in .tf files only. OpenTofu may \
                      read this file when the server runs it.";
        Some(FileUse::new(Reading::NotModelled, reason))
    }
}
