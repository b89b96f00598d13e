//! omp's check of `models.yml`.

use std::sync::LazyLock;

use crate::model::{Code, Diagnostic, Node, Report, Schema};
use crate::targets::pi::models::ModelsRules;

pub const RULES: ModelsRules = ModelsRules {
    names: &["models.yml", "models.yaml"],
    schema: || &SCHEMA,
    further_faults: incomplete_providers,
    unchecked: Some("whyconf checks only the main members of a provider and a model."),
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let json = include_str!("../../../../resources/schemas/omp-models.json");
    Schema::new(Schema::rows(json))
});

fn incomplete_providers(report: &Report, tree: &Node) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (name, provider) in tree.members_at("providers") {
        if let Some(lack) = what_is_lacking(provider) {
            let message = format!("the provider {name} needs {lack}");
            let error = Diagnostic::error(Code::MissingKey, message);
            faults.push(error.at(report.key_place(provider.origin)));
        }
    }
    faults
}

fn what_is_lacking(provider: &Node) -> Option<&'static str> {
    let models = provider.items_at("models");
    let has_api = provider.truthy_at("api");
    let needs_key = !matches!(provider.str_at("auth"), Some("none" | "oauth"));
    let discovers = provider
        .str_at("discovery.type")
        .is_some_and(|kind| kind != "proxy");
    if discovers && !has_api {
        Some("an api for its discovery")
    } else if models.is_empty() {
        None
    } else if !provider.truthy_at("baseUrl") {
        Some("a baseUrl for its models")
    } else if needs_key && !provider.truthy_at("apiKey") {
        Some("an apiKey for its models, or auth: none")
    } else if !has_api && models.iter().any(|model| !model.truthy_at("api")) {
        Some("an api, either for itself or for each of its models")
    } else {
        None
    }
}
