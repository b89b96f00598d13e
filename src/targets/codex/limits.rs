//! An administrator's requirements. They set no values, but limit those of every layer.

use super::{managed, system_folder};
use crate::cascade::{Loader, OnBroken};
use crate::model::{
    Code, Diagnostic, Dialect, KeyPath, Layer, LayerId, LayerKind, Node, Report, Role,
};

const ABOUT: &str = "Limits set by an administrator: a value outside them gives way to an \
                     allowed one.";
/// Each limited setting, with the requirement that lists its allowed values.
const LIMITED: [(&str, &str); 3] = [
    ("approval_policy", "allowed_approval_policies"),
    ("sandbox_mode", "allowed_sandbox_modes"),
    ("web_search", "allowed_web_search_modes"),
];

pub struct Limits {
    /// Weakest first.
    layers: Vec<LayerId>,
}

impl Limits {
    pub fn load(loader: &mut Loader) -> Self {
        let layer = |id| Layer::new(id, Role::Managed, ABOUT).of_kind(LayerKind::Support);
        let path = system_folder(loader.env).join("requirements.toml");
        let file = loader.add_file(layer("requirements"), &path, Dialect::TOML, OnBroken::Stops);
        let mut layers = vec![file];
        let device = layer("device-requirements");
        if let Some(id) = managed::add_preference(loader, device, managed::LIMITS_PREFERENCE) {
            layers.push(id);
        }
        Self { layers }
    }

    /// One requirement, from the strongest source that has it.
    pub fn get<'r>(&self, report: &'r Report, name: &str) -> Option<&'r Node> {
        let mut strongest_first = self.layers.iter().rev();
        strongest_first.find_map(|&id| report.layer(id).applied()?.get(name))
    }

    /// Replaces each effective value that is not allowed by the first one that is.
    pub fn enforce(&self, loader: &mut Loader) {
        for (name, list_name) in LIMITED {
            let report = loader.report();
            let Some(value) = report.effective.get(name).or(report.assumed.get(name)) else {
                continue;
            };
            let Some(allowed @ [first, ..]) = self.get(report, list_name).map(Node::items) else {
                continue;
            };
            if allowed.contains(value) {
                continue;
            }
            let key = KeyPath::dotted(name);
            let instead = first.bare();
            let message = format!("{name} is outside {list_name}, so Codex uses {instead} instead");
            let warning = Diagnostic::warning(Code::Requirement, message)
                .at(report.place(value.origin))
                .about(key.clone())
                .see("the limit", report.place(first.origin));
            let note = format!("The first value of {list_name}.");
            let forced = first.clone().noted(note);
            let reason = format!("It is not among {list_name} in the requirements.");
            loader.overrule_setting(&key, forced, &reason);
            loader.emit(warning);
        }
    }
}
