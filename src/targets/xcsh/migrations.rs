//! The changes that xcsh makes, in memory, to keys of older releases.

use super::folders::Folders;
use crate::cascade::{Loader, rename};
use crate::environment::Environment;
use crate::formats::{Dialect, parse_text};
use crate::model::{Code, Diagnostic, KeyPath, LayerId, Node, Status, Value};

pub fn migrate(tree: &mut Node, env: &Environment, folders: &Folders) {
    rename(tree, "queueMode", "steeringMode", |_| {});

    if let Some(timeout) = tree.at_mut("ask.timeout")
        && let Some(milliseconds) = timeout.as_f64().filter(|number| *number > 1000.0)
    {
        timeout.value = Value::double((milliseconds / 1000.0).round());
        timeout.note =
            Some(format!("Above 1000, so xcsh takes {milliseconds} as milliseconds.").into());
    }

    if let Some(theme) = tree.at_mut("theme").filter(|theme| !theme.dropped)
        && let Some(name) = theme.as_str()
    {
        if matches!(name, "dark" | "light") {
            theme.drop_because("xcsh deletes a plain theme of dark or light. Set theme.dark or theme.light instead.");
        } else {
            let slot = if is_light(name, env, folders) {
                "light"
            } else {
                "dark"
            };
            let flat = theme.clone().noted(format!(
                "Written as a plain theme, which xcsh puts in the {slot} slot."
            ));
            theme.put_at(slot, flat);
        }
    }

    if let Some(old) = tree.at("task.isolation.enabled").cloned() {
        if let Some(enabled) = old.as_bool() {
            let mode = Node::new(if enabled { "worktree" } else { "none" }, old.origin);
            tree.take_at("task.isolation.enabled");
            tree.put_at(
                "task.isolation.mode",
                mode.noted("Written under its old name, task.isolation.enabled."),
            );
        } else if let Some(old) = tree.at_mut("task.isolation.enabled") {
            old.drop_because("An old key that xcsh deletes unless it is true or false.");
        }
    }
}

/// Marks `layers` as broken if the migration of `tree`, their merge, throws.
pub fn fails(loader: &mut Loader, tree: &Node, layers: &[LayerId]) -> bool {
    let Some(culprit) = tree
        .at("task.isolation")
        .filter(|node| node.is_scalar() && node.is_truthy())
    else {
        return false;
    };
    let lost = if layers.len() > 1 {
        "every project settings file"
    } else {
        "this whole file"
    };
    let message = format!(
        "task.isolation is {}, which makes xcsh's migration fail and drop {lost}",
        culprit.type_name()
    );
    let diagnostic =
        Diagnostic::error(Code::MigrationFails, message).at(loader.report().place(culprit.origin));
    loader.emit(
        diagnostic
            .about(KeyPath::dotted("task.isolation"))
            .help("Set task.isolation.mode instead."),
    );
    for &id in layers {
        let layer = loader.layer_mut(id);
        if layer.is_loaded() {
            layer.status = Status::Broken(format!(
                "A plain value at task.isolation makes xcsh drop {lost}."
            ));
            layer.fault = culprit.origin.value.filter(|_| id == culprit.origin.layer);
        }
    }
    true
}

fn is_light(theme: &str, env: &Environment, folders: &Folders) -> bool {
    let brightness = || {
        let source = env
            .read(&folders.agent.join(format!("themes/{theme}.json")))
            .ok()?;
        let file = parse_text(source.text(), Dialect::JSON)?;
        let names = std::iter::successors(file.str_at("colors.userMessageBg"), |name| {
            file.get("vars")?.get(name)?.as_str()
        });
        let hex = names
            .take(file.members_at("vars").count() + 1)
            .find_map(|name| name.strip_prefix('#'))?;
        let [_, red, green, blue] = u32::from_str_radix(hex, 16)
            .ok()
            .filter(|_| hex.len() == 6)?
            .to_be_bytes();
        Some(
            (0.2126 * f64::from(red) + 0.7152 * f64::from(green) + 0.0722 * f64::from(blue))
                / 255.0,
        )
    };
    theme == "xcsh-light"
        || theme != "xcsh-dark" && brightness().is_some_and(|brightness| brightness > 0.5)
}
