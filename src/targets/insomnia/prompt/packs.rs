//! Prompt packs: tables of templates for the fixed texts that `pod` writes. A later pack replaces
//! an earlier one's templates key by key.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use strum::VariantNames;

use crate::cascade::{Loader, OnBroken};
use crate::model::{
    Code, Diagnostic, Dialect, KeyPath, Layer, LayerId, LayerKind, Node, PartKind, Report, Role,
    Source,
};
use crate::targets::insomnia::folders;
use crate::targets::insomnia::manifest::Cascade;
use crate::targets::insomnia::templates::Template;

const STAND_IN_PACK: &str = include_str!("../../../../resources/prompts/insomnia/internal.toml");

/// The first four are the closing sections of the system prompt. The rest are used elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum PackKey {
    WorkingBoundariesSection,
    AgentsMdSection,
    ResidentKnowledgeSection,
    ResidentWorkflowsSection,
    CompactSystem,
    MemoryExtractSystem,
    MemoryConsolidationSystem,
    NotifyWrapper,
    InterruptToolResultSummary,
    InterruptSystemNote,
}

/// Adds a layer for each pack, and returns the template that wins each key.
pub fn load(loader: &mut Loader, cascade: &Cascade) -> BTreeMap<PackKey, Template> {
    let mut winners = BTreeMap::new();
    let mut faults = Vec::new();
    for pack in add_layers(loader, cascade) {
        let report = loader.report();
        let tree = report.layer(pack).applied();
        let Some(table) = tree.and_then(|tree| tree.get("prompt")) else {
            continue;
        };
        if !table.is_table() {
            let fault = Diagnostic::fatal(Code::TypeMismatch, "prompt must be a table of strings");
            faults.push(fault.at(report.place(table.origin)));
        }
        for (name, value) in table.members() {
            if let (Ok(key), Some(text)) = (name.parse(), value.as_str()) {
                winners.insert(key, template(report, key, name, text, value));
            } else {
                faults.push(entry_fault(report, name, value));
            }
        }
    }
    loader.emit_all(faults);
    winners
}

/// Returns the layers, weakest first.
fn add_layers(loader: &mut Loader, cascade: &Cascade) -> Vec<LayerId> {
    let stand_ins = Arc::new(Source::inline(STAND_IN_PACK));
    let built_in = layer("built-in", Role::Builtin);
    let mut packs = vec![loader.add_source(built_in, stand_ins, Dialect::TOML, OnBroken::Stops)];
    if let Some(resources) = folders::installed_resources(loader.env) {
        let path = resources.join("prompts/internal.toml");
        packs.push(add_file(loader, layer("install", Role::Builtin), &path));
    }
    if let Some(folder) = &cascade.user_folder {
        let path = folder.join("prompts.toml");
        packs.push(add_file(loader, layer("user", Role::User), &path));
    }
    if let Some(folder) = &cascade.project_folder {
        let path = folder.join("prompts.toml");
        packs.push(add_file(loader, layer("project", Role::Project), &path));
    }
    if let Some(setting) = loader.settings().at("pod.prompt_pack") {
        packs.push(add_named_pack(loader, setting));
    }
    packs
}

fn layer(name: &str, role: Role) -> Layer {
    let about = "A later prompt pack replaces an earlier one's sections by key.";
    Layer::new(format!("pack:{name}"), role, about).of_kind(LayerKind::Support)
}

fn add_file(loader: &mut Loader, layer: Layer, path: &Path) -> LayerId {
    loader.add_file(layer, path, Dialect::TOML, OnBroken::Stops)
}

/// The pack of `pod.prompt_pack`. Unlike the others, it must exist.
fn add_named_pack(loader: &mut Loader, setting: &Node) -> LayerId {
    let path = loader.env.cwd.join(setting.bare());
    loader.named_by_value(&path, setting);
    if !loader.env.exists(&path) {
        let message = "pod.prompt_pack names a file that does not exist";
        let fault = Diagnostic::fatal(Code::MissingFile, message)
            .at(loader.report().place(setting.origin))
            .about(KeyPath::dotted("pod.prompt_pack"));
        loader.emit(fault);
    }
    let role = match loader.role_by_place(&path) {
        Role::Project => Role::Project,
        _ => Role::User,
    };
    add_file(loader, layer("pod", role), &path)
}

fn template(report: &Report, key: PackKey, name: &str, text: &str, value: &Node) -> Template {
    let pack = report.layer(value.origin.layer);
    if let (Some(_), Some(place)) = (&pack.file, report.place(value.origin)) {
        let kind = match pack.role {
            Role::Builtin => PartKind::Builtin,
            _ => PartKind::User,
        };
        return Template::from_value(name, kind, text, place);
    }
    let kind = match key {
        // These two are a heading and nothing else, so ours are the real ones.
        PackKey::WorkingBoundariesSection | PackKey::AgentsMdSection => PartKind::Builtin,
        _ => PartKind::StandIn,
    };
    Template::built_in(name, kind, text)
}

/// For an entry whose value is no string, or else whose key is unknown.
fn entry_fault(report: &Report, name: &str, value: &Node) -> Diagnostic {
    let key = KeyPath::from_iter(["prompt", name]);
    let fault = if value.as_str().is_none() {
        Diagnostic::fatal(Code::TypeMismatch, format!("{key} must be a string"))
            .at(report.place(value.origin))
    } else {
        Diagnostic::warning(Code::UnknownKey, format!("unknown key {key}"))
            .at(report.key_place(value.origin))
            .help(format!(
                "A pack's keys are {}.",
                PackKey::VARIANTS.join(", ")
            ))
    };
    fault.about(key)
}
