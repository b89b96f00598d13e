//! Takosumi's repository manifest: the server's verdict, offline, and the InstallConfig that it compiles to.

mod compile;
mod credentials;
mod grammar;
mod install_config;
mod interfaces;
mod manifest;
mod module;
mod requirements;
mod terraform;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::{Info, Markers, Resolved, Started, Target, UsageError};
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, Flag, ReadError};
use crate::formats::{Dialect, sha256};
use crate::model::{
    Capability, Code, Diagnostic, Item, Layer, LayerId, Level, Node, Origin, Place, Role, Schema,
    Source, Status,
};
use module::Module;

const VERSION: &str = "bb82ac1";
const MANIFEST: &str = ".well-known/takosumi.json";
const MAX_BYTES: usize = 131_072;
const STRICT_JSON: Dialect = Dialect {
    allows_invalid_utf8: false,
    ..Dialect::JSON
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/takosumi.json"
    )))
});

pub struct Takosumi;

/// The working folder if it has a manifest, else the root of the repository around it.
fn repository(env: &Environment) -> &Path {
    let here = env.exists(&env.cwd.join(MANIFEST)) || env.is_link(&env.cwd.join(MANIFEST));
    env.nearest_with(&env.cwd, ".git")
        .filter(|_| !here)
        .unwrap_or(&env.cwd)
}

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
        let root = repository(env);
        // The manifest says which module to read, yet ranks above it, so the module's layer is filled in later.
        let variables = loader.add(Layer {
            status: Status::Missing,
            ..Layer::new(
                "module",
                Role::Project,
                "The module's variables give the types that the manifest leaves out.",
            )
        });
        let (proposal, digest) = add_manifest(&mut loader, &root.join(MANIFEST));
        let mut selected = None;
        loader.rewrite(proposal, |loader, document| {
            if loader.report().layer(proposal).is_loaded() {
                selected = manifest::check(loader, document);
                list_modules(loader, document, root, selected.as_ref());
            }
        });
        let base = add_option_file(
            &mut loader,
            "base",
            &env.options.base,
            "The base InstallConfig is the ceiling: where it has an entry, the proposal's is dropped without a word.",
        );
        let policy = add_option_file(
            &mut loader,
            "policy",
            &env.options.policy,
            "--policy replaces the base's policy, or the stock one, whole.",
        );

        let module = selected
            .as_ref()
            .and_then(|name| Module::read(&mut loader, &root.join(name.bare())));
        let layers = install_config::Layers {
            variables,
            proposal,
            base,
            policy,
        };
        install_config::assemble(&mut loader, &layers, selected.as_ref(), module.as_ref());
        if let Some(name) = selected {
            match &module {
                Some(module) => compile::check(&mut loader, &layers, &name, module),
                None => loader.emit(
                    Diagnostic::note(
                        Code::NotCompiled,
                        format!(
                            "the module {} has no .tf file of its own, so the compile checks are skipped",
                            name.bare()
                        ),
                    )
                    .at(loader.report().place(name.origin)),
                ),
            }
            loader.settings_mut().put_at("selectedModule", name);
        }
        if let Some(digest) = digest {
            loader
                .settings_mut()
                .put_at("digest", Node::new(digest, Origin::of(proposal)));
        }
        credentials::hide_all(&mut loader);
        Ok(Started::new(loader, Finished))
    }
}

/// Takosumi has no prompt, and its modules are known once the manifest has been checked.
struct Finished;

impl Resolved for Finished {}

/// Adds the manifest's layer, and gives the digest of its bytes.
fn add_manifest(loader: &mut Loader, path: &Path) -> (LayerId, Option<String>) {
    let layer = Layer::new(
        "manifest",
        Role::Project,
        "The repository's proposal beats compiled defaults, but never the base or the policy.",
    );
    if loader.env.is_link(path) {
        loader.emit(
            Diagnostic::fatal(
                Code::NotAFile,
                "the manifest is a symbolic link, and only a regular file counts",
            )
            .at(Place::file(path)),
        );
        return (
            loader.add(Layer {
                status: Status::Broken("It is a symbolic link.".into()),
                ..layer.at(path)
            }),
            None,
        );
    }
    let bytes = match loader.env.read_bytes(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            if matches!(error, ReadError::Missing) {
                loader.emit(
                    Diagnostic::note(
                        Code::NoManifest,
                        "there is no manifest, which is legal: Takosumi offers a generic install",
                    )
                    .at(Place::file(path)),
                );
            }
            return (
                loader.add_file(layer, path, STRICT_JSON, OnBroken::Stops),
                None,
            );
        }
    };
    if bytes.len() > MAX_BYTES {
        loader.emit(
            Diagnostic::fatal(
                Code::TooLarge,
                format!(
                    "the manifest has {} bytes, and the limit is {MAX_BYTES}",
                    bytes.len()
                ),
            )
            .at(Place::file(path)),
        );
    }
    let digest = sha256(&bytes);
    let source = Arc::new(Source::new(Some(path.to_owned()), bytes));
    (
        loader.add_source(layer.at(path), source, STRICT_JSON, OnBroken::Stops),
        Some(format!("sha256:{digest}")),
    )
}

fn add_option_file(
    loader: &mut Loader,
    id: &str,
    given: &Option<PathBuf>,
    about: &str,
) -> Option<LayerId> {
    let path = loader.env.cwd.join(given.as_ref()?);
    if !loader.env.exists(&path) {
        loader.emit(
            Diagnostic::fatal(
                Code::MissingFile,
                format!("--{id} names a file that does not exist"),
            )
            .at(Place::file(&path)),
        );
    }
    Some(loader.add_file(
        Layer::new(id, Role::CommandLine, about),
        &path,
        Dialect::JSON,
        OnBroken::Stops,
    ))
}

fn list_modules(loader: &mut Loader, document: &Node, root: &Path, selected: Option<&Node>) {
    for (name, module) in document.members_at("install.modules") {
        let mut item = Item::new(
            Capability::Modules,
            name,
            "manifest",
            Level::Project,
            root.join(MANIFEST),
        );
        item.line = loader.report().line(module.origin);
        match selected {
            Some(selected) if selected.as_str() == Some(name) => {
                item.reason = selected.note.as_deref().unwrap_or_default().to_owned()
            }
            Some(_) => item.disable("Another module is selected. This one must still be valid."),
            None => item.disable("No module can be selected."),
        }
        loader.add_item(item);
    }
}
