//! xcsh's check of `models.yml`.

use std::sync::LazyLock;

use crate::model::{Code, Diagnostic, Node, Report, Schema};
use crate::targets::pi::models::ModelsRules;

pub const RULES: ModelsRules = ModelsRules {
    names: &["models.yml"],
    schema: || &SCHEMA,
    further_faults: empty_strings,
    unchecked: None,
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let json = include_str!("../../../../resources/schemas/xcsh-models.json");
    Schema::new(Schema::rows(json))
});

const NEVER_EMPTY: [&str; 10] = [
    "equivalence.exclude.*",
    "equivalence.overrides.*",
    "providers.*.apiKey",
    "providers.*.baseUrl",
    "providers.*.modelOverrides.*.contextPromotionTarget",
    "providers.*.modelOverrides.*.name",
    "providers.*.models.*.baseUrl",
    "providers.*.models.*.contextPromotionTarget",
    "providers.*.models.*.id",
    "providers.*.models.*.name",
];

fn empty_strings(report: &Report, tree: &Node) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    tree.walk(&mut |key, node| {
        if node.as_str() == Some("") && NEVER_EMPTY.iter().any(|pattern| key.matches(pattern)) {
            let error = Diagnostic::error(Code::BadText, format!("{key} may not be empty"));
            faults.push(error.at(report.place(node.origin)));
        }
    });
    faults
}
