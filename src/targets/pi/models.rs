//! `models.yml`, which declares custom model providers.
//!
//! It is no settings layer. Unlike those, it is checked all the way down, and one fault makes the
//! program start without any of it.

use super::Launch;
use crate::cascade::{Loader, OnBroken, check};
use crate::model::{
    Code, Diagnostic, Dialect, Layer, LayerId, LayerKind, Node, Report, Role, Schema, Severity,
    Status,
};

pub struct ModelsRules {
    /// The file's names. The first that exists is read.
    pub names: &'static [&'static str],
    pub schema: fn() -> &'static Schema,
    /// Finds the faults that the schema cannot express.
    pub further_faults: fn(&Report, &Node) -> Vec<Diagnostic>,
    /// What whyconf leaves unchecked, as a sentence.
    pub unchecked: Option<&'static str>,
}

pub fn inspect(loader: &mut Loader, launch: &Launch) {
    let name = launch.brand.name;
    let id = add_layers(loader, launch);
    let faults = faults(loader.report(), &launch.brand.models, id);
    if let Some(first) = faults.first() {
        let layer = loader.layer_mut(id);
        layer.status = Status::Broken(format!("It fails {name}'s check: {}.", first.message));
        layer.fault = first.place.as_ref().and_then(|place| place.span);
    }
    for fault in faults {
        loader.emit(fault.help(format!("{name} starts without any of your custom models.")));
    }
}

/// Gives the layer that counts: the YAML file, or else the JSON file that it will be made from.
fn add_layers(loader: &mut Loader, launch: &Launch) -> LayerId {
    let brand = launch.brand;
    let name = brand.name;
    let support = |id, about| Layer::new(id, Role::User, about).of_kind(LayerKind::Support);

    let mut about = format!(
        "Custom model providers. It is checked as a whole; on a fault {name} starts without it."
    );
    if let Some(unchecked) = brand.models.unchecked {
        about = format!("{about} {unchecked}");
    }
    let yaml = launch.first_in_agent_folder(brand.models.names);
    let id = loader.add_file(support("models", about), &yaml, brand.yaml, OnBroken::Skips);

    let json = launch.folders.agent.join("models.json");
    if loader.report().layer(id).status != Status::Missing {
        let reason = "It is imported only while there is no models.yml.";
        loader.add_unread(&json, LayerKind::Support, reason);
    } else if loader.env.exists(&json) {
        let about = format!(
            "There is no models.yml, so {name} writes one from this file at the next launch."
        );
        let layer = support("models:json", about);
        return loader.add_file(layer, &json, Dialect::JSON, OnBroken::Skips);
    }
    id
}

fn faults(report: &Report, rules: &ModelsRules, id: LayerId) -> Vec<Diagnostic> {
    let layer = report.layer(id);
    let Some(tree) = layer.applied() else {
        return Vec::new();
    };
    let is_empty = tree.origin.value.is_none();
    if is_empty {
        let message = "the file is empty, where a table is needed";
        return vec![Diagnostic::error(Code::NotATable, message).at(layer.place(None))];
    }
    let mut faults = Vec::new();
    for violation in check((rules.schema)(), tree) {
        if !violation.is_unknown() {
            let mut fault = violation.diagnostic(report, Severity::Error);
            // The key is none of the settings, so no setting must be flagged for it.
            fault.key = None;
            faults.push(fault);
        }
    }
    faults.extend((rules.further_faults)(report, tree));
    faults
}
