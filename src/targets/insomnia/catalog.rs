//! `model.ref`, expanded through the provider and model catalogs, and the source of the API key.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::manifest::{Cascade, spell_out_defaults, violations};
use super::{config_folder, installed};
use crate::cascade::{Loader, OnBroken};
use crate::formats::Dialect;
use crate::model::{
    Code, Diagnostic, KeyPath, Layer, LayerId, LayerKind, Node, Role, Schema, Severity, Source,
    Status,
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/insomnia-catalog.json"
    )))
});

pub struct Catalogs {
    providers: LayerId,
    models: LayerId,
}

impl Catalogs {
    pub fn load(loader: &mut Loader) -> Self {
        Self {
            providers: load(
                loader,
                "provider",
                include_str!("../../../resources/catalogs/insomnia-providers.toml"),
            ),
            models: load(
                loader,
                "model",
                include_str!("../../../resources/catalogs/insomnia-models.toml"),
            ),
        }
    }

    pub fn complete_model(&self, loader: &mut Loader, cascade: &Cascade) {
        let mut model = loader
            .report()
            .effective
            .get("model")
            .cloned()
            .unwrap_or_default();
        let resolved = match model.get("ref").cloned() {
            Some(reference) => self.expand(loader, &mut model, &reference),
            None => is_complete(loader, &model, cascade),
        };
        if resolved {
            note_fallbacks(loader, &mut model);
            check_key(loader, &mut model);
            loader.settings_mut().put_at("model", model);
            spell_out_defaults(loader.settings_mut());
        }
    }

    fn expand(&self, loader: &mut Loader, model: &mut Node, reference: &Node) -> bool {
        let report = loader.report();
        let about_ref = |diagnostic: Diagnostic| {
            diagnostic
                .at(report.place(reference.origin))
                .about(KeyPath::dotted("model.ref"))
        };
        let halves = reference
            .as_str()
            .and_then(|text| text.split_once('/'))
            .filter(|(provider, id)| !provider.is_empty() && !id.is_empty());
        let Some((provider_id, model_id)) = halves else {
            loader.emit(about_ref(Diagnostic::fatal(
                Code::BadModelRef,
                "model.ref must have the form PROVIDER/MODEL",
            )));
            return false;
        };
        let entries = |layer, name| {
            report
                .layer(layer)
                .applied()
                .map_or(&[][..], |tree| tree.items_at(name))
        };
        let providers = entries(self.providers, "provider");
        let Some(provider) = providers
            .iter()
            .find(|entry| entry.str_at("id") == Some(provider_id))
        else {
            if report.layer(self.providers).is_loaded() {
                let known: Vec<_> = providers
                    .iter()
                    .filter_map(|entry| entry.str_at("id"))
                    .collect();
                let diagnostic = Diagnostic::fatal(
                    Code::UnknownProvider,
                    format!("the catalog has no provider {provider_id}"),
                );
                loader.emit(about_ref(diagnostic.help(format!(
                    "It has: {}. A providers.toml replaces the built-in list.",
                    known.join(", ")
                ))));
            }
            return false;
        };
        let listed = entries(self.models, "model").iter().find(|entry| {
            entry.str_at("provider") == Some(provider_id) && entry.str_at("id") == Some(model_id)
        });

        let from_provider = format!("Filled in from the catalog's provider {provider_id}.");
        let own_capability = listed.and_then(|entry| entry.get("capability"));
        let from_model = own_capability
            .map(|_| format!("Filled in from the catalog's model {provider_id}/{model_id}."));
        let id = Node::new(model_id, reference.origin);
        for (name, value, note) in [
            ("scheme", provider.get("scheme"), from_provider.as_str()),
            ("base_url", provider.get("base_url"), &from_provider),
            (
                "model_id",
                Some(&id),
                "The part of model.ref after its first slash.",
            ),
            ("auth", provider.get("auth_hint"), &from_provider),
            (
                "capability",
                own_capability.or(provider.get("default_capability")),
                from_model.as_ref().unwrap_or(&from_provider),
            ),
        ] {
            if let Some(mut value) = value.filter(|_| model.get(name).is_none()).map(Node::kept) {
                value.walk_mut(&mut |_, node| node.note = Some(note.into()));
                model.put_at(name, value);
            }
        }
        if listed.is_none() {
            let message = format!(
                "the catalog does not list the model {model_id}, so it gets the default capability of {provider_id}"
            );
            loader.emit(about_ref(Diagnostic::warning(Code::UnlistedModel, message)));
        }
        true
    }
}

/// The user's catalog if there is one, else the built-in one.
fn load(loader: &mut Loader, entry: &str, built_in: &str) -> LayerId {
    let env = loader.env;
    let layer = |id: String, about| Layer::new(id, Role::User, about).of_kind(LayerKind::Support);
    let user = layer(
        format!("{entry}s"),
        "Your catalog replaces the built-in one, and fills what the manifests leave unset.",
    );
    let mut id = loader.add_file(
        user,
        &config_folder(env).join(format!("{entry}s.toml")),
        Dialect::TOML,
        OnBroken::Stops,
    );
    if matches!(
        loader.report().layer(id).status,
        Status::Missing | Status::Off
    ) {
        let own =
            installed(env, &format!("{entry}s/builtin.toml")).and_then(|path| loader.read(&path));
        let source = Source::inline(own.as_ref().map_or(built_in, |source| source.text()));
        let layer = layer(
            format!("built-in:{entry}s"),
            "The built-in catalog fills what the manifests leave unset.",
        );
        id = loader.add_source(layer, Arc::new(source), Dialect::TOML, OnBroken::Stops);
    }
    loader.rewrite(id, |loader, tree| {
        for violation in violations(&SCHEMA, tree).iter().filter(|violation| {
            violation
                .key
                .segments()
                .first()
                .is_some_and(|name| name == entry)
        }) {
            if violation.is_unknown() {
                tree.find_mut(&violation.key)
                    .into_iter()
                    .for_each(|node| node.dropped = true);
            } else {
                loader.emit(Diagnostic {
                    key: None,
                    ..violation
                        .diagnostic(loader.report(), Severity::Error)
                        .stopping()
                });
            }
        }
    });
    id
}

fn is_complete(loader: &mut Loader, model: &Node, cascade: &Cascade) -> bool {
    let lacking: Vec<_> = ["scheme", "model_id", "auth"]
        .into_iter()
        .filter(|name| model.get(name).is_none())
        .collect();
    if !lacking.is_empty() && !cascade.incomplete {
        let diagnostic = Diagnostic::fatal(
            Code::IncompleteModel,
            format!(
                "without model.ref, the model also needs {}",
                lacking.join(", ")
            ),
        );
        loader.emit(
            diagnostic
                .about(KeyPath::dotted("model.ref"))
                .help("Set model.ref to PROVIDER/MODEL, such as \"anthropic/claude-sonnet-4-6\"."),
        );
    }
    lacking.is_empty()
}

fn add_note(node: Option<&mut Node>, sentence: &str) {
    if let Some(node) = node {
        node.note = Some(
            node.note
                .as_ref()
                .map_or_else(|| sentence.to_owned(), |old| format!("{old} {sentence}"))
                .into(),
        );
    }
}

fn note_fallbacks(loader: &mut Loader, model: &mut Node) {
    let url = match model.str_at("scheme") {
        _ if model.str_at("auth.kind") == Some("codex_oauth") => {
            "https://chatgpt.com/backend-api/codex"
        }
        Some("anthropic") => "https://api.anthropic.com",
        Some("openai_chat") => "https://api.openai.com",
        Some("openai_responses") => "https://api.openai.com/v1",
        _ => "https://generativelanguage.googleapis.com",
    };
    loader.assume(
        &KeyPath::dotted("model.base_url"),
        Node::new(url, Default::default())
            .noted("Where this scheme connects when no address is set."),
    );
    if model.get("capability").is_none() {
        add_note(
            model.at_mut("scheme"),
            "With no capability, pod assumes parallel tool calls, JSON schemas, no reasoning, and vision only for gemini.",
        );
    }
}

/// Says where the key would come from. The key itself is never read.
fn check_key(loader: &mut Loader, model: &mut Node) {
    if model.str_at("auth.kind") != Some("api_key") {
        return;
    }
    let variable = model
        .str_at("auth.env")
        .unwrap_or(match model.str_at("scheme") {
            Some("anthropic") => "INSOMNIA_API_KEY_ANTHROPIC",
            Some("gemini") => "INSOMNIA_API_KEY_GEMINI",
            _ => "INSOMNIA_API_KEY_OPENAI",
        });
    let file = model.at("auth.file").and_then(|node| {
        Some((
            Path::new(node.as_str()?),
            loader.report().place(node.origin),
        ))
    });
    let diagnostic = match (loader.env.os_var(variable), file) {
        (Some(_), None) => Diagnostic::note(
            Code::KeySource,
            format!("the API key comes from ${variable}"),
        ),
        (Some(_), Some((_, place))) => Diagnostic::note(
            Code::KeySource,
            format!("the API key comes from ${variable}, which beats auth.file"),
        )
        .at(place),
        (None, Some((path, place))) if path.is_absolute() && loader.env.is_file(path) => {
            Diagnostic::note(
                Code::KeySource,
                format!(
                    "the API key comes from {}, as ${variable} is unset",
                    loader.report().short(path)
                ),
            )
            .at(place)
        }
        (None, Some((path, place))) => {
            let why = if path.is_absolute() {
                "is not a file"
            } else {
                "is not an absolute path"
            };
            Diagnostic::fatal(
                Code::NoApiKey,
                format!("${variable} is unset, and auth.file {why}"),
            )
            .at(place)
            .launcher_supplies()
        }
        (None, None) => Diagnostic::fatal(
            Code::NoApiKey,
            format!("there is no API key: ${variable} is unset, and there is no auth.file"),
        )
        .launcher_supplies(),
    };
    add_note(
        model.at_mut("auth.kind"),
        &format!("Here {}.", diagnostic.message),
    );
    loader.emit(diagnostic.about(KeyPath::dotted("model.auth.kind")));
}
