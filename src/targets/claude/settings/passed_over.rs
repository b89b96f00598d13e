//! Sound values that Claude Code merges and then does not use. They are shown as losers, so that an
//! effective value is always the one that the agent acts on.

use super::{Launch, ONLY_MANAGED_RULES, SettingsLayer};
use crate::cascade::Loader;
use crate::model::{
    Change, Code, Destination, Diagnostic, Fix, KeyPath, Layer, LayerId, Node, Origin, Role,
};

const MODE: &str = "permissions.defaultMode";
const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";
const RULE_LISTS: [&str; 3] = ["permissions.allow", "permissions.ask", "permissions.deny"];
const GRANTS: [&str; 2] = ["permissions.allow", "permissions.additionalDirectories"];
const APPROVALS: [&str; 2] = ["enableAllProjectMcpServers", "enabledMcpjsonServers"];
const UNTRUSTED: &str =
    "It does not count until you trust this folder in Claude Code. See `whyconf audit` first.";

/// Adds a layer for `ANTHROPIC_MODEL`, whether the process or a file's `env` sets it.
pub fn add_model_variable(loader: &mut Loader, launch: &Launch) {
    let key = format!("env.{MODEL_VARIABLE}");
    let mut strongest_first = launch.layers.iter().rev();
    let in_a_file = strongest_first.find_map(|layer| layer.value(loader, &key));
    let model = match in_a_file {
        Some(written) => written.bare(),
        None => loader
            .env
            .var(MODEL_VARIABLE)
            .unwrap_or_default()
            .to_owned(),
    };
    if model.is_empty() {
        return;
    }
    let note = match in_a_file {
        Some(written) => {
            let layer = &loader.report().layer(written.origin.layer).id;
            format!("It is the value of {key} in {layer}.")
        }
        None => format!("It is the value of ${MODEL_VARIABLE}."),
    };
    let about = format!("The variable {MODEL_VARIABLE} beats the model key of every file.");
    let layer = Layer::new("environment", Role::Variables, about);
    let value = Node::new(model, Origin::default()).noted(note);
    loader.add_assignments(layer, &[(KeyPath::dotted("model"), value)]);
}

pub fn before_merge(loader: &mut Loader, launch: &Launch) {
    let mut strongest_first = launch.layers.iter().rev();
    let lock = strongest_first.find_map(|it| it.value(loader, "allowManagedPermissionRulesOnly"));
    let only_managed_rules = lock.and_then(Node::as_bool) == Some(true);

    for layer in &launch.layers {
        if only_managed_rules && layer.role != Role::Managed {
            for key in RULE_LISTS {
                set_aside(loader, layer, key, ONLY_MANAGED_RULES);
            }
        }
        if !layer.may_grant {
            withhold_until_trusted(loader, layer, &GRANTS);
        }
        if layer.role.is_in_project() && !launch.is_trusted() {
            withhold_until_trusted(loader, layer, &APPROVALS);
        }
    }
    pass_over_project_mode(loader, launch);
}

pub fn after_merge(loader: &mut Loader) {
    let settings = loader.settings();
    let locks: &[&str] = match settings.str_at(MODE) {
        Some("bypassPermissions") => &["permissions.disableBypassPermissionsMode"],
        Some("auto") => &["permissions.disableAutoMode", "disableAutoMode"],
        _ => &[],
    };
    if let Some(lock) = locks.iter().find(|lock| settings.truthy_at(lock)) {
        let fallback = Node::new("default", Origin::default());
        let reason = format!("{lock} forbids this mode, so Claude Code starts in default.");
        loader.overrule_setting(&KeyPath::dotted(MODE), fallback, &reason);
    }

    let has_main_agent = settings.truthy_at("agent");
    // Changing the settings would copy them while this handle is alive.
    drop(settings);
    if let Some(model) = loader.settings_mut().at_mut("model")
        && model.note.is_none()
    {
        model.note = note_on_model(model, has_main_agent).map(Into::into);
    }
}

fn note_on_model(model: &Node, has_main_agent: bool) -> Option<&'static str> {
    let name = model.as_str()?;
    if has_main_agent {
        Some("The agent key is set. If that agent names a model, the session uses that one.")
    } else if matches!(name, "claude-opus-4-20250514" | "claude-opus-4-1-20250805") {
        Some("On its first start, Claude Code rewrites this id in your own file to opus.")
    } else {
        None
    }
}

/// Sets aside a value, or each element of a list. Gives its origin, unless nothing was left of it.
fn set_aside(
    loader: &mut Loader,
    layer: &SettingsLayer,
    key: &str,
    reason: &str,
) -> Option<Origin> {
    layer.value(loader, key)?;
    let node = loader.layer_mut(layer.id).tree.as_mut()?.at_mut(key)?;
    if node.as_list().is_none() {
        node.set_aside(reason);
        return Some(node.origin);
    }
    let origin = node.origin;
    let mut had_elements = false;
    for element in node.items_mut().iter_mut().filter(|it| !it.dropped) {
        element.set_aside(reason);
        had_elements = true;
    }
    had_elements.then_some(origin)
}

fn withhold_until_trusted(loader: &mut Loader, layer: &SettingsLayer, keys: &[&str]) {
    for key in keys {
        // Turning a switch off grants nothing.
        if layer.value(loader, key).and_then(Node::as_bool) == Some(false) {
            continue;
        }
        let Some(origin) = set_aside(loader, layer, key, UNTRUSTED) else {
            continue;
        };
        let message =
            format!("{key} of this file is not applied, because the folder is not trusted");
        let warning = Diagnostic::warning(Code::Untrusted, message)
            .at(loader.report().key_place(origin))
            .about(KeyPath::dotted(key))
            .help("If you trust it, accept Claude Code's question.");
        loader.emit(warning);
    }
}

/// A project may not choose the two modes that stop asking. If the strongest mode is such a choice,
/// Claude Code leaves out the modes of all the project's files, and goes by the user's.
fn pass_over_project_mode(loader: &mut Loader, launch: &Launch) {
    let mut strongest_first = launch.layers.iter().rev();
    let Some(winner) = strongest_first.find(|layer| layer.value(loader, MODE).is_some()) else {
        return;
    };
    let Some(written) = winner.value(loader, MODE).cloned() else {
        return;
    };
    let mode = written.bare();
    if !winner.role.is_in_project() || !matches!(mode.as_str(), "bypassPermissions" | "auto") {
        return;
    }
    let reason = format!("A project's files cannot choose {mode}, so Claude Code passes it over.");
    set_aside(loader, winner, MODE, &reason);

    let name = &loader.report().layer(winner.id).id;
    let reason = format!("Once it passes over {name}'s {mode}, Claude Code goes by your own mode.");
    for layer in launch.layers.iter().filter(|it| it.role.is_in_project()) {
        set_aside(loader, layer, MODE, &reason);
    }
    warn_of_project_mode(loader, winner.id, &written);
}

fn warn_of_project_mode(loader: &mut Loader, id: LayerId, written: &Node) {
    let report = loader.report();
    let key = KeyPath::dotted(MODE);
    let mode = written.bare();
    let message = format!("the mode {mode} is passed over in {}", report.layer(id).id);
    let mut warning = Diagnostic::warning(Code::WrongLayer, message)
        .at(report.place(written.origin))
        .about(key.clone())
        .help("It counts only in your own file, in --settings and in managed settings.");
    if let Some(at) = report.address(written.origin, &key) {
        let to = Destination::Global;
        let summary = "Move it to your own file, where it holds for every project";
        warning = warning.with_fix(Fix::new(summary, Change::Move { at, to, key }));
    }
    loader.emit(warning);
}
