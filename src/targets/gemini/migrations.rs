//! Old keys, which Gemini moves in each layer before merging.

use crate::cascade::rename;
use crate::model::{Node, Value};

const NEGATED: [(&str, &str); 4] = [
    ("general.disableAutoUpdate", "general.enableAutoUpdate"),
    (
        "general.disableUpdateNag",
        "general.enableAutoUpdateNotification",
    ),
    (
        "context.fileFiltering.disableFuzzySearch",
        "context.fileFiltering.enableFuzzySearch",
    ),
    (
        "ui.accessibility.disableLoadingPhrases",
        "ui.accessibility.enableLoadingPhrases",
    ),
];
const MOVED: [(&str, &str); 2] = [
    ("tools.approvalMode", "general.defaultApprovalMode"),
    ("experimental.plan", "general.plan.enabled"),
];
const AGENTS: [(&str, &str); 2] = [
    (
        "experimental.codebaseInvestigatorSettings",
        "agents.overrides.codebase_investigator",
    ),
    (
        "experimental.cliHelpAgentSettings",
        "agents.overrides.cli_help",
    ),
];

pub fn rename_old_keys(tree: &mut Node) {
    for (old, new) in NEGATED {
        if let Some(disabled) = tree.bool_at(old) {
            rename(tree, old, new, |node| node.value = Value::Bool(!disabled));
        }
    }
    MOVED
        .into_iter()
        .for_each(|(old, new)| rename(tree, old, new, |_| {}));
    for (old, new) in AGENTS {
        // Here the old values win.
        for (name, value) in tree.take_at(old).iter().flat_map(Node::members) {
            tree.put_at(
                &format!("{new}.{name}"),
                value
                    .clone()
                    .noted(format!("Written under its old name, {old}.{name}.")),
            );
        }
    }
}

pub fn migrate(tree: &mut Node) {
    rename_old_keys(tree);
    if let Some(switch) = tree
        .at("ui.accessibility.enableLoadingPhrases")
        .filter(|switch| switch.as_bool() == Some(false))
        && tree.at("ui.loadingPhrases").is_none()
    {
        tree.put_at(
            "ui.loadingPhrases",
            Node::new("off", switch.origin)
                .noted("Implied by the older switch under ui.accessibility."),
        );
    }
    if let Some(theme) = tree.at_mut("ui.theme")
        && let Some((old, new)) = [("VS2015", "Default"), ("VS", "Default Light")]
            .into_iter()
            .find(|(old, _)| theme.as_str() == Some(old))
    {
        *theme = Node::new(new, theme.origin).noted(format!("Written under its old name, {old}."));
    }
}
