//! What Claude Code does to each settings file alone. One invalid value can lose the whole file.

use super::layers::Scope;
use super::{SCHEMA, hooks, rules};
use crate::cascade::{Loader, Violation, check};
use crate::model::{
    Code, Diagnostic, KeyPath, Kind, LayerId, Node, Setting, Severity, Status, Value,
};
use crate::targets::rename;

/// Unknown keys stay in these tables, and are stripped from the others.
const OPEN_TABLES: [&str; 3] = ["permissions", "sandbox", "attribution"];

pub fn rename_aliases(tree: &mut Node) {
    let aliases: Vec<_> = tree
        .members()
        .filter_map(|(name, _)| SCHEMA.root.child(name)?.setting.as_deref())
        .collect();
    for (old, new) in aliases
        .into_iter()
        .filter_map(|setting| Some((setting.key, setting.tag_value("alias-of")?)))
    {
        rename(tree, old, new, |_| {});
    }
}

fn normalise(tree: &mut Node) {
    rename_aliases(tree);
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
        let mut found = Vec::new();
        drop_malformed_rules(loader, tree, &mut found);
        hooks::check(&loader.report, tree, &mut found);
        for violation in check(&SCHEMA, tree) {
            found.push(settle(loader, tree, &violation, scope));
        }
        drop_keys_of_other_layers(loader, tree, scope, &mut found);

        let layer = loader.report.layer_mut(id);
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
        loader.report.diagnostics.extend(found);
    });
}

fn drop_malformed_rules(loader: &Loader, tree: &mut Node, found: &mut Vec<Diagnostic>) {
    for list in ["allow", "ask", "deny"] {
        let key = KeyPath::from_iter(["permissions", list]);
        for (index, entry) in tree
            .find_mut(&key)
            .into_iter()
            .flat_map(Node::items_mut)
            .enumerate()
        {
            let warn = |code, message: String| {
                Diagnostic::warning(code, message)
                    .at(loader.report.place(entry.origin))
                    .about(key.child(index))
            };
            match entry
                .as_str()
                .ok_or("it is not a string")
                .and_then(|text| rules::Pattern::parse(text, list == "allow"))
            {
                Ok(rules::Pattern {
                    tool: "Write",
                    content: Some(_),
                }) => {
                    found.push(
                        warn(
                            Code::DeadRule,
                            "a Write(path) rule is accepted but never matches".into(),
                        )
                        .help("Edit(path) governs writes."),
                    );
                }
                Ok(_) => {}
                Err(why) => {
                    found.push(warn(
                        Code::BadRule,
                        format!("this {list} rule is dropped, because {why}"),
                    ));
                    entry.drop_because(format!("Claude Code drops this rule, because {why}."));
                }
            }
        }
    }
}

/// Drops what a violation costs, if that is less than the file, and words it. An error means the whole file.
fn settle(loader: &Loader, tree: &mut Node, violation: &Violation, scope: Scope) -> Diagnostic {
    let (key, warning) = (
        &violation.key,
        violation.diagnostic(&loader.report, Severity::Warning),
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
        .find(|(setting, _)| setting.has_tag("drop-key") || setting.has_tag("coerce"))
        .or_else(own_key)
    else {
        lose(key, format!("{}.", violation.message()));
        return Diagnostic {
            severity: Severity::Error,
            ..warning
        };
    };
    let lost = if setting.has_tag("coerce") {
        key
    } else {
        &holder
    };
    match tree.find_mut(lost) {
        Some(one)
            if setting.has_tag("coerce")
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
    tree.walk_mut(&mut |key, node| {
        let Some(allowed) = SCHEMA
            .setting(key)
            .and_then(|setting| setting.tag_value("layers"))
        else {
            return;
        };
        if !node.dropped && !allowed.split(',').any(|word| word == scope.word()) {
            let message = format!(
                "{key} counts only in these layers: {}",
                allowed.replace(',', ", ")
            );
            found.push(
                Diagnostic::warning(Code::WrongLayer, &message)
                    .at(loader.report.key_place(node.origin))
                    .about(key.clone()),
            );
            node.drop_because(format!("{message}."));
        }
    });
}
