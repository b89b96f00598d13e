//! The shape of hooks. A malformed one is dropped, unless it might have guarded a tool call.

use crate::model::{Code, Diagnostic, KeyPath, Node, Report, Severity};

const EVENTS: &[&str] = &[
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Notification",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SessionStart",
    "SessionEnd",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "PreModelSwitch",
    "PostModelSwitch",
    "PermissionRequest",
    "PermissionDenied",
    "Setup",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "Elicitation",
    "ElicitationResult",
    "ConfigChange",
    "WorktreeCreate",
    "WorktreeRemove",
    "InstructionsLoaded",
    "CwdChanged",
    "FileChanged",
    "DirectoryAdded",
    "MessageDisplay",
    "PreSkillShellCommand",
];
pub const GUARDS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

/// Members that every handler may have.
const COMMON: [&str; 5] = ["type", "if", "timeout", "statusMessage", "once"];
/// A handler's type, the strings that it needs, and its other members.
const HANDLERS: [(&str, &[&str], &[&str]); 5] = [
    (
        "command",
        &["command"],
        &["args", "shell", "onFailure", "async", "asyncRewake"],
    ),
    ("prompt", &["prompt"], &["model", "continueOnBlock"]),
    ("agent", &["prompt"], &["model"]),
    (
        "http",
        &["url"],
        &["onFailure", "headers", "allowedEnvVars"],
    ),
    ("mcp_tool", &["server", "tool"], &["input", "onFailure"]),
];

pub fn check(report: &Report, tree: &mut Node, found: &mut Vec<Diagnostic>) {
    let mut reject = |node: &mut Node, key: KeyPath, event: &str, why: &str| {
        let severity = if GUARDS.contains(&event) {
            Severity::Error
        } else {
            Severity::Warning
        };
        found.push(
            Diagnostic::new(
                severity,
                Code::BadHook,
                format!("the {event} hook is malformed: {why}"),
            )
            .at(report.key_place(node.origin))
            .about(key),
        );
        node.drop_because(format!("Claude Code drops this hook: {why}."));
    };
    for event in GUARDS {
        tree.at_mut(event).into_iter().for_each(|stray| {
            reject(
                stray,
                KeyPath::dotted(event),
                event,
                "it must be inside hooks",
            )
        });
    }
    for (event, groups) in tree.at_mut("hooks").into_iter().flat_map(Node::members_mut) {
        let key = KeyPath::from_iter(["hooks", event]);
        if !EVENTS.contains(&event) {
            reject(
                groups,
                key,
                event,
                &format!("Claude Code {} has no such event", report.version),
            );
            continue;
        }
        if groups.as_list().is_none() {
            reject(groups, key.clone(), event, "it must be a list of groups");
        }
        for (index, group) in groups.items_mut().iter_mut().enumerate() {
            let key = key.child(index);
            if group.get("hooks").and_then(Node::as_list).is_none()
                || group
                    .get("matcher")
                    .is_some_and(|matcher| matcher.as_str().is_none())
            {
                reject(
                    group,
                    key,
                    event,
                    "a group needs a hooks list, and its matcher must be a string",
                );
                continue;
            }
            strip(group, &["matcher", "hooks"]);
            for (index, handler) in group
                .at_mut("hooks")
                .into_iter()
                .flat_map(Node::items_mut)
                .enumerate()
            {
                if let Err(why) = check_handler(handler) {
                    reject(handler, key.child("hooks").child(index), event, &why);
                }
            }
        }
    }
}

fn strip(table: &mut Node, known: &[&str]) {
    table
        .members_mut()
        .filter(|(name, _)| !known.contains(name))
        .for_each(|(_, unknown)| {
            unknown.drop_because("Claude Code strips unknown keys from a hook.")
        });
}

fn check_handler(handler: &mut Node) -> Result<(), String> {
    let known = HANDLERS
        .iter()
        .find(|(kind, ..)| handler.str_at("type") == Some(kind));
    let (kind, required, optional) =
        known.ok_or("its type must be command, prompt, agent, http or mcp_tool")?;
    if let Some(missing) = required
        .iter()
        .find(|member| handler.str_at(member).is_none())
    {
        return Err(format!("the type {kind} needs a string {missing}"));
    }
    if handler
        .get("timeout")
        .is_some_and(|timeout| timeout.as_f64().is_none_or(|seconds| seconds <= 0.0))
    {
        return Err("its timeout must be a positive number".into());
    }
    strip(handler, &[&COMMON[..], required, optional].concat());
    Ok(())
}
