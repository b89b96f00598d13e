//! Old keys that still count, because Gemini moves them in each layer before merging.

use crate::cascade::rename;
use crate::model::{Node, Value};

/// Old switches, each with the new one that means the opposite.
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

/// The old table of a built-in agent, whose members are now below `agents.overrides.NAME`.
struct OldAgent {
    old_key: &'static str,
    name: &'static str,
    /// Each old member, with its new dotted key.
    members: &'static [(&'static str, &'static str)],
}

const OLD_AGENTS: [OldAgent; 2] = [
    OldAgent {
        old_key: "experimental.codebaseInvestigatorSettings",
        name: "codebase_investigator",
        members: &[
            ("enabled", "enabled"),
            ("maxNumTurns", "runConfig.maxTurns"),
            ("maxTimeMinutes", "runConfig.maxTimeMinutes"),
            ("model", "modelConfig.model"),
            (
                "thinkingBudget",
                "modelConfig.generateContentConfig.thinkingConfig.thinkingBudget",
            ),
        ],
    },
    OldAgent {
        old_key: "experimental.cliHelpAgentSettings",
        name: "cli_help",
        members: &[("enabled", "enabled")],
    },
];

/// All that Gemini does about old keys and values.
pub fn migrate(tree: &mut Node) {
    rename_old_keys(tree);
    switch_off_loading_phrases(tree);
    rename_old_theme(tree);
}

pub fn rename_old_keys(tree: &mut Node) {
    for (old, new) in NEGATED {
        if let Some(disabled) = tree.bool_at(old) {
            rename(tree, old, new, |node| node.value = Value::Bool(!disabled));
        }
    }
    for (old, new) in MOVED {
        rename(tree, old, new, |_| {});
    }
    for agent in &OLD_AGENTS {
        move_agent(tree, agent);
    }
}

/// Here, unlike elsewhere, an old value beats a new one in the same file.
fn move_agent(tree: &mut Node, agent: &OldAgent) {
    for (old, new) in agent.members {
        let old = format!("{}.{old}", agent.old_key);
        if let Some(value) = tree.take_at(&old) {
            let note = format!("Written under its old name, {old}.");
            let new = format!("agents.overrides.{}.{new}", agent.name);
            tree.put_at(&new, value.noted(note));
        }
    }
    if tree.at(agent.old_key).is_some_and(Node::is_empty_table) {
        tree.take_at(agent.old_key);
    }
}

fn switch_off_loading_phrases(tree: &mut Node) {
    let Some(switch) = tree.at("ui.accessibility.enableLoadingPhrases") else {
        return;
    };
    if switch.as_bool() == Some(false) && tree.at("ui.loadingPhrases").is_none() {
        let note = "Implied by the older switch under ui.accessibility.";
        let off = Node::new("off", switch.origin).noted(note);
        tree.put_at("ui.loadingPhrases", off);
    }
}

fn rename_old_theme(tree: &mut Node) {
    let Some(theme) = tree.at_mut("ui.theme") else {
        return;
    };
    let new = match theme.as_str() {
        Some("VS2015") => "Default",
        Some("VS") => "Default Light",
        _ => return,
    };
    let note = format!("Written under its old name, {}.", theme.bare());
    *theme = Node::new(new, theme.origin).noted(note);
}
