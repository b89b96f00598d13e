//! What Claude Code does to each settings file alone. One invalid value can lose the whole file.

use super::{hook_shape, server_shape};
use crate::cascade::{Loader, Violation, check, misplaced_keys, rename_old_keys};
use crate::model::{
    Change, Code, Destination, Diagnostic, Fix, KeyPath, Kind, LayerId, Node, OnInvalid, Origin,
    Report, Role, Setting, Severity, Status, Value,
};
use crate::targets::claude::{SCHEMA, permissions};

/// Unknown keys stay in these tables, and are stripped from the others.
const OPEN_TABLES: [&str; 3] = ["permissions", "sandbox", "attribution"];

pub fn prepare(loader: &mut Loader, id: LayerId) {
    let role = loader.report().layer(id).role;
    loader.rewrite(id, |loader, tree| {
        let report = loader.report();
        normalise(tree);
        let mut found = permissions::drop_malformed_rules(report, tree);
        found.extend(hook_shape::check_settings(report, tree));
        found.extend(server_shape::check(report, tree, role));
        for violation in check(&SCHEMA, tree) {
            found.push(settle(report, tree, &violation, role));
        }
        found.extend(drop_keys_of_other_layers(report, tree, role));

        if !report.layer(id).is_loaded() {
            return;
        }
        if role == Role::Managed {
            // An administrator's file is never skipped for one value.
            for diagnostic in &mut found {
                if diagnostic.severity == Severity::Error {
                    diagnostic.severity = Severity::Warning;
                }
            }
        }
        let denials = tree.items_at("permissions.deny").len();
        skip_file_on_error(loader, id, denials, &mut found);
        loader.emit_all(found);
    });
}

fn normalise(tree: &mut Node) {
    rename_old_keys(&SCHEMA, tree);
    if let Some(variables) = tree.at_mut("env") {
        for (_, value) in variables.members_mut() {
            value.value = value.bare().into();
        }
    }
    if let Some(mode) = tree.at_mut("permissions.defaultMode")
        && mode.as_str() == Some("manual")
    {
        *mode = Node::new("default", mode.origin).noted("Written as manual, which means default.");
    }
    if let Some(switch) = tree.at_mut("attribution")
        && switch.as_bool() == Some(false)
    {
        let spelled_out = serde_json::json!({ "commit": "", "pr": "", "sessionUrl": false });
        *switch = Node::from_json(&spelled_out, switch.origin);
    }
}

fn skip_file_on_error(loader: &mut Loader, id: LayerId, denials: usize, found: &mut [Diagnostic]) {
    let lost = match denials {
        0 => String::new(),
        1 => ", its 1 deny rule included".to_owned(),
        _ => format!(", its {denials} deny rules included"),
    };
    let layer = loader.layer_mut(id);
    for error in found.iter_mut().filter(|it| it.severity == Severity::Error) {
        error.help = Some(format!("Claude Code skips this whole file for it{lost}."));
        if layer.is_loaded() {
            let cause = &error.message;
            let reason = format!("One invalid value loses the whole file{lost}: {cause}.");
            layer.status = Status::Broken(reason);
            layer.fault = error.place.as_ref().and_then(|place| place.span);
        }
    }
}

/// Drops what a violation costs, and words it. An error means that it costs the whole file.
fn settle(report: &Report, tree: &mut Node, violation: &Violation, role: Role) -> Diagnostic {
    let key = &violation.key;
    let mut diagnostic = violation.diagnostic(report, Severity::Warning);
    if violation.is_unknown() {
        settle_unknown(tree, violation, &diagnostic);
        return diagnostic;
    }
    let reason = format!("{}.", violation.message());
    let Some((setting, holder)) = forgiving_row(key, role) else {
        drop_at(tree, key, &reason);
        diagnostic.severity = Severity::Error;
        return diagnostic;
    };
    let coerces = setting.on_invalid == Some(OnInvalid::Coerce);
    if coerces
        && *key == holder
        && setting.takes(Kind::List)
        && let Some(lone) = tree.find_mut(key)
        && lone.as_str().is_some()
    {
        lone.value = Value::List(vec![lone.clone()]);
        return diagnostic.help("Claude Code takes it as a list of one.");
    }
    let lost = if coerces { key } else { &holder };
    drop_at(tree, lost, &reason);
    diagnostic.help(format!(
        "Claude Code drops {lost}, and keeps the rest of the file."
    ))
}

fn settle_unknown(tree: &mut Node, violation: &Violation, diagnostic: &Diagnostic) {
    let key = &violation.key;
    let is_kept = key.len() == 1 || OPEN_TABLES.iter().any(|table| key.parent().matches(table));
    if violation.right_place.is_some() {
        let help = diagnostic.help.as_deref().unwrap_or_default();
        drop_at(
            tree,
            key,
            &format!("Claude Code does not read it here. {help}"),
        );
    } else if !is_kept {
        drop_at(
            tree,
            key,
            "Claude Code strips unknown keys from this table.",
        );
    }
}

/// The nearest row at or above `key` that is lost in place of the whole file, with its own key.
fn forgiving_row(key: &KeyPath, role: Role) -> Option<(&'static Setting, KeyPath)> {
    let mut nearest_named = None;
    for length in (1..=key.len()).rev() {
        let above = key.prefix(length);
        let Some(setting) = SCHEMA.setting(&above) else {
            continue;
        };
        if setting.on_invalid.is_some() {
            return Some((setting, above));
        }
        if nearest_named.is_none() && !setting.key.contains('*') {
            nearest_named = Some((setting, above));
        }
    }
    if role == Role::Managed {
        nearest_named
    } else {
        None
    }
}

fn drop_at(tree: &mut Node, key: &KeyPath, reason: &str) {
    if let Some(node) = tree.find_mut(key) {
        node.drop_because(reason);
    }
}

fn drop_keys_of_other_layers(report: &Report, tree: &mut Node, role: Role) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for misplaced in misplaced_keys(&SCHEMA, tree, role) {
        let key = misplaced.key;
        let allowed = SCHEMA.setting(&key).map_or(&[][..], |row| &row.only_in);
        let names: Vec<&str> = allowed.iter().map(|&role| layer_name(role)).collect();
        let message = format!("{key} counts only in these layers: {}", names.join(", "));
        drop_at(tree, &key, &format!("{message}."));

        let mut warning = Diagnostic::warning(Code::WrongLayer, message);
        if role.is_in_project() && allowed.contains(&Role::Global) {
            warning = warning.with_fix(move_to_user(report, &key, misplaced.origin));
        }
        found.push(warning.at(report.key_place(misplaced.origin)).about(key));
    }
    found
}

/// It is never made unasked: the value may be a stranger's, and would then hold in every project.
fn move_to_user(report: &Report, key: &KeyPath, origin: Origin) -> Option<Fix> {
    let change = Change::Move {
        at: report.address(origin, key)?,
        to: Destination::Global,
        key: key.clone(),
    };
    Some(Fix::new(format!("Move {key} to your own file"), change))
}

/// Claude Code's own word for a layer.
fn layer_name(role: Role) -> &'static str {
    match role {
        Role::Global => "user",
        Role::Private => "local",
        Role::CommandLine => "flag",
        other => other.word(),
    }
}
