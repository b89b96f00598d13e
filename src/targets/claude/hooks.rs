//! Hooks as items: one for each handler, from every settings file and plugin.

use std::collections::HashSet;

use super::definitions::remark;
use super::plugins::{self, Plugin, Plugins};
use super::settings::Launch;
use super::{Program, switches};
use crate::cascade::Loader;
use crate::discover::hooks::{Handler, handlers};
use crate::discover::{Launcher, Matching};
use crate::environment::paths;
use crate::model::{Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Report, Status};

/// The events whose matcher is held against a tool's name.
const TOOL_EVENTS: [&str; 5] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionRequest",
    "PermissionDenied",
];
const MATCHING: Matching = Matching {
    tools: &[
        "Agent",
        "AskUserQuestion",
        "Bash",
        "CronCreate",
        "CronDelete",
        "CronList",
        "Edit",
        "EnterPlanMode",
        "EnterWorktree",
        "ExitPlanMode",
        "ExitWorktree",
        "Glob",
        "Grep",
        "LSP",
        "ListAgents",
        "ListMcpResourcesTool",
        "Monitor",
        "NotebookEdit",
        "PowerShell",
        "PushNotification",
        "Read",
        "ReadMcpResourceTool",
        "ReportFindings",
        "ScheduleWakeup",
        "SendMessage",
        "Skill",
        "Task",
        "TaskCreate",
        "TaskGet",
        "TaskList",
        "TaskOutput",
        "TaskStop",
        "TaskUpdate",
        "TodoWrite",
        "ToolSearch",
        "WebFetch",
        "WebSearch",
        "Workflow",
        "Write",
    ],
    list_separators: &['|', ',', ' '],
};
/// The other settings that hold a shell line.
const COMMAND_KEYS: [&str; 10] = [
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "customHeadersHelper",
    "fileSuggestion.command",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
    "statusLine.command",
    "subagentStatusLine.command",
];

/// Gives the scripts that hooks and other commands in the settings name.
pub fn find(loader: &mut Loader, launch: &Launch, plugins: &Plugins) -> Vec<Program> {
    let settings = loader.settings();
    let launcher = Launcher::new(loader.env)
        .with_variables(settings.get("env"))
        .with_variable("CLAUDE_PROJECT_DIR", paths::text_of(&loader.env.cwd));
    let mut finder = Finder {
        launcher,
        programs: Vec::new(),
    };
    finder.add_from_settings(loader, launch);
    for key in COMMAND_KEYS {
        if let Some(line) = settings.str_at(key) {
            let start = finder.launcher.shell_line(line);
            finder.programs.extend(Program::all_of(start, key));
        }
    }
    for plugin in &plugins.loaded {
        finder.add_from_plugin(loader, plugin);
    }
    finder.programs
}

struct Finder<'e> {
    launcher: Launcher<'e>,
    programs: Vec<Program>,
}

impl Finder<'_> {
    fn add_from_settings(&mut self, loader: &mut Loader, launch: &Launch) {
        let launcher = self.launcher.clone();
        let mut seen = HashSet::new();
        for settings in launch.layers.iter().rev() {
            let layer = loader.report().layer(settings.id);
            let Some(events) = layer.tree.as_ref().and_then(|it| it.get("hooks")).cloned() else {
                continue;
            };
            let status = layer.status.clone();
            for handler in handlers(&events) {
                let mut item = handler.item(loader, "settings", settings.role.level());
                match &status {
                    Status::Broken(why) => item.invalidate(format!("Its file is skipped. {why}")),
                    other if *other != Status::Loaded => {
                        item.disable(other.reason().unwrap_or_default());
                    }
                    _ => {}
                }
                apply_shape(&events, &handler, &mut item);
                apply_locks(loader.report(), &mut item);
                switches::apply_plugin_only_lock(loader.report(), &mut item, "hooks");
                self.check(loader, &handler, &mut item, &launcher);

                let matcher = handler.matcher().unwrap_or_default();
                let identity = format!("{} {matcher} {}", handler.event, handler.entry);
                if item.is_active() && !seen.insert(identity) {
                    remark(&mut item, "It repeats another hook, and the two run once.");
                }
                if settings.role.is_in_project() && !launch.is_trusted() {
                    let sentence = "In a terminal it waits until you trust this folder, \
                                    but `claude -p` runs it without asking.";
                    remark(&mut item, sentence);
                }
                loader.add_item(item);
            }
        }
    }

    fn add_from_plugin(&mut self, loader: &mut Loader, plugin: &Plugin) {
        let root = paths::text_of(&plugin.root);
        let launcher = self
            .launcher
            .clone()
            .with_variable("CLAUDE_PLUGIN_ROOT", root);
        for events in &plugin.hooks {
            for handler in handlers(events) {
                let mut item = handler.item(loader, plugins::PROVIDER, plugin.level);
                plugin.adopt(&mut item);
                apply_shape(events, &handler, &mut item);
                apply_locks(loader.report(), &mut item);
                self.check(loader, &handler, &mut item, &launcher);
                loader.add_item(item);
            }
        }
    }

    /// Looks for the reasons why a hook that is on would still do nothing.
    fn check(
        &mut self,
        loader: &mut Loader,
        handler: &Handler,
        item: &mut Item,
        launcher: &Launcher,
    ) {
        if TOOL_EVENTS.contains(&handler.event) {
            MATCHING.check(loader, handler, item);
        } else if let Some(condition) = handler.entry.get("if")
            && item.is_active()
        {
            let fault = "has an if, which can hold only for an event about a tool";
            item.invalidate(format!("It never runs: it {fault}."));
            let message = format!("this {} hook never runs: it {fault}", handler.event);
            let place = loader.report().key_place(condition.origin);
            loader.emit(Diagnostic::warning(Code::DeadMatcher, message).at(place));
        }
        let Some(command) = handler.entry.get("command") else {
            return;
        };
        if !item.is_active() || handler.entry.str_at("shell") == Some("powershell") {
            return;
        }
        let start = if handler.entry.get("args").is_some() {
            let mut entry = handler.entry.clone();
            for name in ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR"] {
                if let Some(value) = launcher.variable(name) {
                    fill_in(&mut entry, name, value);
                }
            }
            launcher.entry(&entry)
        } else {
            launcher.shell_line(command.as_str().unwrap_or_default())
        };
        let place = loader.report().place(command.origin);
        start.report(loader, item, &format!("this {} hook", handler.event), place);
        let started_by = format!("a {} hook", handler.event);
        self.programs.extend(Program::all_of(start, &started_by));
    }
}

/// Replaces `${NAME}` in every string, as Claude Code does for the few names of its own.
pub fn fill_in(tree: &mut Node, name: &str, value: &str) {
    let reference = format!("${{{name}}}");
    tree.walk_mut(&mut |_, node| {
        if let Some(text) = node.as_str()
            && text.contains(&reference)
        {
            node.value = text.replace(&reference, value).into();
        }
    });
}

/// Takes the item out of use if the handler, or anything around it, was dropped.
fn apply_shape(events: &Node, handler: &Handler, item: &mut Item) {
    let groups = events.get(handler.event).unwrap_or(events);
    for node in [events, groups, handler.group, handler.entry] {
        let reason = node.note.as_deref().unwrap_or_default();
        if node.is_set_aside {
            item.disable(reason);
        } else if node.dropped {
            item.invalidate(reason);
        }
    }
}

fn apply_locks(report: &Report, item: &mut Item) {
    let is_managed = item.level == Level::Managed;
    if let Some(switch) = report.effective.get("disableAllHooks")
        && switch.as_bool() == Some(true)
    {
        // Only an administrator can stop an administrator's hooks.
        let is_stopped_by_policy = report.layer(switch.origin.layer).role.level() == Level::Managed;
        if !is_managed || is_stopped_by_policy {
            let fix = Fix::set(KeyPath::dotted("disableAllHooks"), false);
            switches::disable_by(report, item, switch, "disableAllHooks is set", fix);
        }
    }
    if !is_managed && report.effective.bool_at("allowManagedHooksOnly") == Some(true) {
        item.disable("allowManagedHooksOnly allows only managed hooks.");
    }
}
