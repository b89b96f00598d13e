//! The shape of hooks. A malformed one is dropped. If it might have guarded a tool call, that is an
//! error, and Claude Code gives up its whole file or plugin rather than run without it.

use crate::model::{
    Change, Code, Destination, Diagnostic, Fix, KeyPath, Node, Report, Severity, Table,
    is_spelt_like,
};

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
const GUARDS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

/// Members that every handler may have.
const COMMON: [&str; 5] = ["type", "if", "timeout", "statusMessage", "once"];

struct HandlerType {
    name: &'static str,
    /// The members that must be strings.
    required: &'static [&'static str],
    optional: &'static [&'static str],
}

const HANDLER_TYPES: [HandlerType; 5] = [
    HandlerType {
        name: "command",
        required: &["command"],
        optional: &["args", "shell", "onFailure", "async", "asyncRewake"],
    },
    HandlerType {
        name: "prompt",
        required: &["prompt"],
        optional: &["model", "continueOnBlock"],
    },
    HandlerType {
        name: "agent",
        required: &["prompt"],
        optional: &["model"],
    },
    HandlerType {
        name: "http",
        required: &["url"],
        optional: &["onFailure", "headers", "allowedEnvVars"],
    },
    HandlerType {
        name: "mcp_tool",
        required: &["server", "tool"],
        optional: &["input", "onFailure"],
    },
];

/// Checks a tree that keeps its events under `hooks`, as a settings file does.
pub fn check_settings(report: &Report, tree: &mut Node) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (name, stray) in tree.members_mut() {
        if !EVENTS.contains(&name) {
            continue;
        }
        let key = KeyPath::dotted(name);
        let mut diagnostic = reject(report, stray, &key, name, "it must be inside hooks");
        if let Some(at) = report.address(stray.origin, &key) {
            let change = Change::Move {
                to: Destination::Layer(at.layer.clone()),
                key: KeyPath::from_iter(["hooks", name]),
                at,
            };
            diagnostic = diagnostic.with_fix(Fix::new("Move it into hooks", change));
        }
        found.push(diagnostic);
    }
    if let Some(events) = tree.at_mut("hooks") {
        found.extend(check_events(report, events));
    }
    found
}

/// What is wrong with an agent's front matter, if that may have cost it a guard.
pub fn lost_guard(report: &Report, header: &Node) -> Option<String> {
    let hooks = header.get("hooks").filter(|hooks| hooks.is_truthy());
    if hooks.is_some_and(|hooks| !hooks.is_table()) {
        return Some("its hooks are not a table of events".to_owned());
    }
    let mut tree = Node::new(Table::default(), header.origin);
    for guard in GUARDS {
        for key in [guard.to_owned(), format!("hooks.{guard}")] {
            if let Some(groups) = header.at(&key).filter(|groups| !groups.is_null()) {
                tree.put_at(&key, groups.clone());
            }
        }
    }
    let first = check_settings(report, &mut tree).into_iter().next()?;
    Some(first.message)
}

/// Checks a table from events to lists of groups.
pub fn check_events(report: &Report, events: &mut Node) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for (event, groups) in events.members_mut() {
        let key = KeyPath::from_iter(["hooks", event]);
        if !EVENTS.contains(&event) {
            found.push(reject_event(report, groups, &key));
            continue;
        }
        if groups.as_list().is_none() {
            let why = "it must be a list of groups";
            found.push(reject(report, groups, &key, event, why));
        }
        for (index, group) in groups.items_mut().iter_mut().enumerate() {
            check_group(report, group, &key.child(index), event, &mut found);
        }
    }
    found
}

fn check_group(
    report: &Report,
    group: &mut Node,
    key: &KeyPath,
    event: &str,
    found: &mut Vec<Diagnostic>,
) {
    let has_handlers = group.get("hooks").and_then(Node::as_list).is_some();
    let has_odd_matcher = group.get("matcher").is_some_and(|it| it.as_str().is_none());
    if !has_handlers || has_odd_matcher {
        let why = "a group needs a hooks list, and its matcher must be a string";
        found.push(reject(report, group, key, event, why));
        return;
    }
    strip(group, &["matcher", "hooks"]);
    let Some(handlers) = group.at_mut("hooks") else {
        return;
    };
    for (index, handler) in handlers.items_mut().iter_mut().enumerate() {
        if let Err(why) = check_handler(handler) {
            let key = key.child("hooks").child(index);
            found.push(reject(report, handler, &key, event, &why));
        }
    }
}

fn check_handler(handler: &mut Node) -> Result<(), String> {
    let written_type = handler.str_at("type");
    let Some(kind) = HANDLER_TYPES
        .iter()
        .find(|it| Some(it.name) == written_type)
    else {
        return Err("its type must be command, prompt, agent, http or mcp_tool".to_owned());
    };
    for member in kind.required {
        if handler.str_at(member).is_none() {
            return Err(format!("the type {} needs a string {member}", kind.name));
        }
    }
    if let Some(timeout) = handler.get("timeout")
        && timeout.as_f64().is_none_or(|seconds| seconds <= 0.0)
    {
        return Err("its timeout must be a positive number".to_owned());
    }
    let known = [&COMMON, kind.required, kind.optional].concat();
    for (name, value) in handler.members() {
        if known.contains(&name)
            && let Some(wanted) = unmet_demand(name, value)
        {
            return Err(format!("its {name} must be {wanted}"));
        }
    }
    strip(handler, &known);
    Ok(())
}

/// What an optional member of a handler must be, if it is not that.
fn unmet_demand(name: &str, value: &Node) -> Option<&'static str> {
    let text = value.as_str();
    match name {
        "if" | "statusMessage" if text.is_none() => Some("a string"),
        "once" | "async" | "asyncRewake" if value.as_bool().is_none() => Some("true or false"),
        "args" if value.as_list().is_none() => Some("a list"),
        "shell" if !matches!(text, Some("bash" | "powershell")) => Some("bash or powershell"),
        "onFailure" if !matches!(text, Some("block" | "continue")) => Some("block or continue"),
        _ => None,
    }
}

fn strip(table: &mut Node, known: &[&str]) {
    for (name, member) in table.members_mut() {
        if !known.contains(&name) {
            member.drop_because("Claude Code strips unknown keys from a hook.");
        }
    }
}

fn reject(report: &Report, node: &mut Node, key: &KeyPath, event: &str, why: &str) -> Diagnostic {
    node.drop_because(format!("Claude Code drops this hook: {why}."));
    let severity = if GUARDS.contains(&event) {
        Severity::Error
    } else {
        Severity::Warning
    };
    let message = format!("the {event} hook is malformed: {why}");
    Diagnostic::new(severity, Code::BadHook, message)
        .at(report.key_place(node.origin))
        .about(key.clone())
}

fn reject_event(report: &Report, groups: &mut Node, key: &KeyPath) -> Diagnostic {
    let event = key.last();
    let why = format!("version {} has no such event", report.version);
    let diagnostic = reject(report, groups, key, event, &why);

    let Some(meant) = EVENTS.iter().find(|known| is_spelt_like(event, known, 1)) else {
        return diagnostic;
    };
    // It makes a command run that did not run before, so the user must choose it.
    let fix = report.address(groups.origin, key).map(|at| {
        let name = (*meant).to_owned();
        Fix::new(format!("Rename it to {meant}"), Change::Rename { at, name })
    });
    diagnostic
        .help(format!("Did you mean {meant}?"))
        .with_fix(fix)
}
