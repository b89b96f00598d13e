//! What Claude Code does to each settings file alone. One invalid value can lose the whole file.

use super::layers::Scope;
use super::{SCHEMA, hooks, permissions};
use crate::cascade::{Loader, Violation, check, misplaced_keys, rename_old_keys};
use crate::model::{
    Code, Diagnostic, KeyPath, Kind, LayerId, Node, OnInvalid, Role, Setting, Severity, Status,
    Value,
};

/// Unknown keys stay in these tables, and are stripped from the others.
const OPEN_TABLES: [&str; 3] = ["permissions", "sandbox", "attribution"];

fn normalise(tree: &mut Node) {
    rename_old_keys(&SCHEMA, tree);
    for (_, value) in tree.at_mut("env").into_iter().flat_map(Node::members_mut) {
        value.value = value.bare().into();
    }
    if let Some(mode) = tree
        .at_mut("permissions.defaultMode")
        .filter(|mode| mode.as_str() == Some("manual"))
    {
        *mode = Node::new("default", mode.origin).noted("Written as manual, which means default.");
    }
    if let Some(switch) = tree
        .at_mut("attribution")
        .filter(|switch| switch.as_bool() == Some(false))
    {
        *switch = Node::from_json(
            &serde_json::json!({ "commit": "", "pr": "", "sessionUrl": false }),
            switch.origin,
        );
    }
}

pub fn prepare(loader: &mut Loader, id: LayerId, scope: Scope) {
    loader.rewrite(id, |loader, tree| {
        normalise(tree);
        let mut found = permissions::drop_malformed_rules(loader.report(), tree);
        hooks::check(loader.report(), tree, &mut found);
        for violation in check(&SCHEMA, tree) {
            found.push(settle(loader, tree, &violation, scope));
        }
        drop_keys_of_other_layers(loader, tree, scope, &mut found);

        let layer = loader.layer_mut(id);
        if !layer.is_loaded() {
            return;
        }
        if scope == Scope::Managed {
            found.iter_mut().for_each(|diagnostic| {
                diagnostic.severity = diagnostic.severity.max(Severity::Warning)
            });
        }
        let denials = tree.items_at("permissions.deny").len();
        let lost = if denials == 0 {
            String::new()
        } else {
            format!(
                ", its {denials} deny rule{} included",
                if denials == 1 { "" } else { "s" }
            )
        };
        for error in found
            .iter_mut()
            .rev()
            .filter(|diagnostic| diagnostic.severity == Severity::Error)
        {
            error.help = Some(format!("Claude Code skips this whole file for it{lost}."));
            layer.status = Status::Broken(format!(
                "One invalid value loses the whole file{lost}: {}.",
                error.message
            ));
            layer.fault = error.place.as_ref().and_then(|place| place.span);
        }
        loader.emit_all(found);
    });
}

/// Drops what a violation costs, if that is less than the file, and words it. An error means the whole file.
fn settle(loader: &Loader, tree: &mut Node, violation: &Violation, scope: Scope) -> Diagnostic {
    let (key, warning) = (
        &violation.key,
        violation.diagnostic(loader.report(), Severity::Warning),
    );
    let mut lose = |key: &KeyPath, reason: String| {
        tree.find_mut(key)
            .into_iter()
            .for_each(|node| node.drop_because(reason.as_str()))
    };
    if violation.is_unknown() {
        if key.len() > 1 && !OPEN_TABLES.iter().any(|table| key.parent().matches(table)) {
            lose(
                key,
                "Claude Code strips unknown keys from this table.".into(),
            );
        }
        return warning;
    }
    let rows = || {
        (1..=key.len())
            .rev()
            .map(|length| key.prefix(length))
            .filter_map(|key| Some((SCHEMA.setting(&key)?, key)))
    };
    let own_key = || {
        rows().find(|(setting, _): &(&Setting, _)| {
            scope == Scope::Managed && !setting.key.contains('*')
        })
    };
    let Some((setting, holder)) = rows()
        .find(|(setting, _)| setting.on_invalid.is_some())
        .or_else(own_key)
    else {
        lose(key, format!("{}.", violation.message()));
        return Diagnostic {
            severity: Severity::Error,
            ..warning
        };
    };
    let lost = if setting.on_invalid == Some(OnInvalid::Coerce) {
        key
    } else {
        &holder
    };
    match tree.find_mut(lost) {
        Some(one)
            if setting.on_invalid == Some(OnInvalid::Coerce)
                && *key == holder
                && setting.takes(Kind::List)
                && one.as_str().is_some() =>
        {
            one.value = Value::List(vec![one.clone()]);
            return warning.help("Claude Code takes it as a list of one.");
        }
        node => node
            .into_iter()
            .for_each(|node| node.drop_because(format!("{}.", violation.message()))),
    }
    warning.help(format!(
        "Claude Code drops {lost}, and keeps the rest of the file."
    ))
}

fn drop_keys_of_other_layers(
    loader: &Loader,
    tree: &mut Node,
    scope: Scope,
    found: &mut Vec<Diagnostic>,
) {
    for misplaced in misplaced_keys(&SCHEMA, tree, scope.role()) {
        let key = misplaced.key;
        let allowed = SCHEMA.setting(&key).map_or(&[][..], |row| &row.only_in);
        let names: Vec<&str> = allowed.iter().map(|&role| layer_name(role)).collect();
        let message = format!("{key} counts only in these layers: {}", names.join(", "));
        if let Some(node) = tree.find_mut(&key) {
            node.drop_because(format!("{message}."));
        }
        let place = loader.report().key_place(misplaced.origin);
        found.push(
            Diagnostic::warning(Code::WrongLayer, message)
                .at(place)
                .about(key),
        );
    }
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
