//! `models.yml`: not a settings layer, and the one file that xcsh validates.

use std::sync::LazyLock;

use super::Launch;
use crate::cascade::{Loader, OnBroken, check};
use crate::formats::Dialect;
use crate::model::{Code, Diagnostic, Layer, LayerKind, Role, Schema, Severity, Status};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/xcsh-models.json"
    )))
});

pub fn inspect(loader: &mut Loader, launch: &Launch) {
    let (yaml, json) = (
        launch.folders.agent.join("models.yml"),
        launch.folders.agent.join("models.json"),
    );
    let layer = |id, about| Layer::new(id, Role::User, about).of_kind(LayerKind::Support);
    let about =
        "Custom model providers. It is checked as a whole; on a fault xcsh starts without it.";
    let mut id = loader.add_file(
        layer("models", about),
        &yaml,
        Dialect::BUN_1_3,
        OnBroken::Skips,
    );
    if loader.report().layer(id).status != Status::Missing {
        loader.add_unread(
            &json,
            LayerKind::Support,
            "It is imported only while there is no models.yml.",
        );
    } else if loader.env.exists(&json) {
        let about = "There is no models.yml, so xcsh writes one from this file at the next launch.";
        id = loader.add_file(
            layer("models:json", about),
            &json,
            Dialect::JSON,
            OnBroken::Skips,
        );
    }

    let layer = loader.report().layer(id);
    let Some(tree) = layer.applied() else { return };
    let violations = check(&SCHEMA, tree)
        .into_iter()
        .filter(|violation| !violation.is_unknown());
    let mut faults: Vec<_> = violations
        .map(|violation| Diagnostic {
            key: None,
            ..violation.diagnostic(loader.report(), Severity::Error)
        })
        .collect();
    if tree.origin.value.is_none() {
        faults.push(
            Diagnostic::error(
                Code::NotATable,
                "the file is empty, where a table is needed",
            )
            .at(layer.place(None)),
        );
    }
    if let Some(first) = faults.first() {
        let layer = loader.layer_mut(id);
        layer.status = Status::Broken(format!("It fails xcsh's check: {}.", first.message));
        layer.fault = first.place.as_ref().and_then(|place| place.span);
    }
    loader.emit_all(
        faults
            .into_iter()
            .map(|fault| fault.help("xcsh starts without any of your custom models.")),
    );
}
