//! The switches in `[features]`, some of which have two names.

use super::SCHEMA;
use crate::cascade::Loader;
use crate::model::{Change, Code, Diagnostic, Fix, Item, KeyPath, Node, Report};
use crate::targets::switches;

/// Each old name with its present one. Both still count.
const OLD_NAMES: [(&str, &str); 4] = [
    ("codex_hooks", "hooks"),
    ("collab", "multi_agent"),
    ("connectors", "apps"),
    ("memory_tool", "memories"),
];

fn key(name: &str) -> KeyPath {
    KeyPath::from_iter(["features", name])
}

pub fn is_on(settings: &Node, name: &str) -> bool {
    let key = key(name);
    let unset = SCHEMA.setting(&key).and_then(|row| row.assumed.as_deref());
    settings.find(&key).or(unset).and_then(Node::as_bool) == Some(true)
}

/// Disables the item if the feature of this name is switched off.
pub fn obey(report: &Report, item: &mut Item, name: &str) {
    switches::obey(report, item, &key(name));
}

/// Codex takes any name under `[features]`, but only with true or false. So a top-level key that is
/// appended below that header is more than unknown: it stops Codex.
pub fn is_no_switch(unknown: &KeyPath, tree: &Node) -> bool {
    let value = tree.find(unknown);
    unknown.matches("features.*") && value.is_some_and(|value| value.as_bool().is_none())
}

/// Carries each old name's value over to the present name.
pub fn read_old_names(loader: &mut Loader) {
    for (old_name, new_name) in OLD_NAMES {
        let old_key = key(old_name);
        let new_key = key(new_name);
        let settings = &loader.report().effective;
        let Some(old) = settings.find(&old_key).cloned() else {
            continue;
        };
        let has_both = settings.find(&new_key).is_some();
        // The merged switches are applied in alphabetical order, whichever layer they come from.
        let old_wins = !has_both || old_name > new_name;

        let report = loader.report();
        let message = format!("{old_key} is an old name for {new_key}");
        let mut note = Diagnostic::note(Code::OldKey, message)
            .at(report.key_place(old.origin))
            .about(old_key.clone());
        if has_both {
            let winner = if old_wins { old_name } else { new_name };
            note = note.help(format!("Both are set, and {winner} wins."));
        } else if let Some(at) = report.address(old.origin, &old_key) {
            let name = new_name.to_owned();
            let fix = Fix::new(format!("Rename it to {name}"), Change::Rename { at, name });
            note = note.with_fix(fix.safe());
        }
        loader.emit(note);

        if old_wins {
            let value = old.noted(format!("Written under its old name, {old_name}."));
            let reason = format!("Its old name, {old_name}, is set too, and is applied later.");
            loader.overrule_setting(&new_key, value, &reason);
        }
    }
}
