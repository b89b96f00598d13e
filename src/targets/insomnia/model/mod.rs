//! Completes the `[model]` table as `pod` does at its start.
//!
//! `ref = "anthropic/claude-sonnet-4-6"` names a provider and a model in the catalogs, and their
//! entries fill whatever the manifests leave unset. Without `ref`, the manifests must say it all.

mod api_key;
mod catalog;

pub use catalog::Catalogs;

use super::manifest::{Cascade, spell_out_defaults};
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Node, Origin, Report};

/// The API that a provider speaks.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Scheme {
    Anthropic,
    OpenaiChat,
    OpenaiResponses,
    Gemini,
}

impl Scheme {
    fn default_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenaiChat => "https://api.openai.com",
            Self::OpenaiResponses => "https://api.openai.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com",
        }
    }

    fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "INSOMNIA_API_KEY_ANTHROPIC",
            Self::OpenaiChat | Self::OpenaiResponses => "INSOMNIA_API_KEY_OPENAI",
            Self::Gemini => "INSOMNIA_API_KEY_GEMINI",
        }
    }
}

pub fn complete(loader: &mut Loader, catalogs: &Catalogs, cascade: &Cascade) {
    let settings = &loader.report().effective;
    let mut model = settings.get("model").cloned().unwrap_or_default();
    if let Some(reference) = model.get("ref").cloned() {
        let report = loader.report();
        if let Some(problem) = fill_from_catalogs(report, catalogs, &mut model, &reference) {
            let place = report.place(reference.origin);
            loader.emit(problem.at(place).about(KeyPath::dotted("model.ref")));
        }
    } else if !cascade.is_incomplete {
        check_complete(loader, &model);
    }

    let scheme = model.str_at("scheme").and_then(|word| word.parse().ok());
    if let Some(scheme) = scheme
        && lacking(&model).is_empty()
    {
        note_fallbacks(loader, &mut model, scheme);
        api_key::check(loader, &mut model, scheme);
        spell_out_defaults(&mut model);
        loader.settings_mut().put_at("model", model);
    }
}

/// Fills the members that `model` lacks. Returns what is wrong with `reference`, if anything is.
fn fill_from_catalogs(
    report: &Report,
    catalogs: &Catalogs,
    model: &mut Node,
    reference: &Node,
) -> Option<Diagnostic> {
    let (provider_id, model_id) = reference.as_str()?.split_once('/').unwrap_or_default();
    if provider_id.is_empty() || model_id.is_empty() {
        let message = "model.ref must have the form PROVIDER/MODEL";
        return Some(Diagnostic::fatal(Code::BadModelRef, message));
    }
    let providers = catalogs.providers(report)?;
    let is_named = |entry: &&Node| entry.str_at("id") == Some(provider_id);
    let Some(provider) = providers.iter().find(is_named) else {
        return Some(unknown_provider(provider_id, providers));
    };
    let listed = catalogs.model(report, provider_id, model_id);

    let id = Node::new(model_id, reference.origin);
    let from_reference = "The part of model.ref after its first slash.";
    let from_provider = format!("Filled in from the catalog's provider {provider_id}.");
    let from_model = format!("Filled in from the catalog's model {provider_id}/{model_id}.");
    let own_capability = listed.and_then(|entry| entry.get("capability"));
    let default_capability = provider.get("default_capability");
    fill(model, "scheme", provider.get("scheme"), &from_provider);
    fill(model, "base_url", provider.get("base_url"), &from_provider);
    fill(model, "model_id", Some(&id), from_reference);
    fill(model, "auth", provider.get("auth_hint"), &from_provider);
    fill(model, "capability", own_capability, &from_model);
    fill(model, "capability", default_capability, &from_provider);

    if listed.is_some() {
        return None;
    }
    let message = format!(
        "the catalog does not list the model {model_id}, so it gets the default capability of \
         {provider_id}"
    );
    Some(Diagnostic::warning(Code::UnlistedModel, message))
}

/// Sets the member `name` to `value`, unless it is set already.
fn fill(model: &mut Node, name: &str, value: Option<&Node>, note: &str) {
    if let Some(value) = value
        && model.get(name).is_none()
    {
        let mut value = value.kept();
        value.walk_mut(&mut |_, node| node.note = Some(note.into()));
        model.put_at(name, value);
    }
}

fn unknown_provider(id: &str, providers: &[Node]) -> Diagnostic {
    let ids = providers.iter().filter_map(|entry| entry.str_at("id"));
    let known = ids.collect::<Vec<_>>().join(", ");
    let help = format!("It has: {known}. A providers.toml replaces the built-in list.");
    let message = format!("the catalog has no provider {id}");
    Diagnostic::fatal(Code::UnknownProvider, message).help(help)
}

/// The members without which `pod` cannot connect.
fn lacking(model: &Node) -> Vec<&'static str> {
    let mut needed = vec!["scheme", "model_id", "auth"];
    needed.retain(|name| model.get(name).is_none());
    needed
}

fn check_complete(loader: &mut Loader, model: &Node) {
    let lacking = lacking(model).join(", ");
    if lacking.is_empty() {
        return;
    }
    let message = format!("without model.ref, the model also needs {lacking}");
    let help = "Set model.ref to PROVIDER/MODEL, such as \"anthropic/claude-sonnet-4-6\".";
    let fault = Diagnostic::fatal(Code::IncompleteModel, message);
    loader.emit(fault.about(KeyPath::dotted("model.ref")).help(help));
}

/// Says what `pod` falls back on when it connects. It does not write that into the manifest.
fn note_fallbacks(loader: &mut Loader, model: &mut Node, scheme: Scheme) {
    let url = match model.str_at("auth.kind") {
        Some("codex_oauth") => "https://chatgpt.com/backend-api/codex",
        _ => scheme.default_url(),
    };
    let url = Node::new(url, Origin::default());
    let url = url.noted("Where this scheme connects when no address is set.");
    loader.assume(&KeyPath::dotted("model.base_url"), url);

    if model.get("capability").is_none()
        && let Some(scheme) = model.at_mut("scheme")
    {
        let note = "With no capability, pod assumes parallel tool calls, JSON schemas, no \
                    reasoning, and vision only for gemini.";
        add_note(scheme, note);
    }
}

fn add_note(node: &mut Node, sentence: &str) {
    let note = match &node.note {
        Some(earlier) => format!("{earlier} {sentence}"),
        None => sentence.to_owned(),
    };
    node.note = Some(note.into());
}
