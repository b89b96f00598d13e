//! The events that hooks can be tied to, and what a matcher means for each.

use crate::cascade::Loader;
use crate::discover::Matching;
use crate::discover::hooks::{Handler, warn_of_empty_group};
use crate::model::{Change, Code, Diagnostic, Fix, Item, KeyPath, Node, Origin, Report};
use crate::targets::gemini::tools;

const MATCHING: Matching = Matching {
    tools: tools::BUILT_IN,
    list_separators: &[],
};
/// Keys that were once below `hooks`, and are now below `hooksConfig`.
const OLD_SWITCHES: [&str; 3] = ["enabled", "disabled", "notifications"];

/// An event, by what its matcher is held against.
#[derive(Clone, Copy)]
pub enum Event {
    /// The matcher is a regular expression, which is searched for in the tool's name.
    OfTool,
    /// The matcher must equal one of these words. It is no regular expression.
    WithCause(&'static [&'static str]),
    /// The matcher is ignored.
    Plain,
}

impl Event {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "BeforeTool" | "AfterTool" => Self::OfTool,
            "SessionStart" => Self::WithCause(&["startup", "resume", "clear"]),
            "SessionEnd" => {
                Self::WithCause(&["exit", "clear", "logout", "prompt_input_exit", "other"])
            }
            "PreCompress" => Self::WithCause(&["manual", "auto"]),
            "BeforeAgent" | "AfterAgent" | "BeforeModel" | "AfterModel" => Self::Plain,
            "BeforeToolSelection" | "Notification" => Self::Plain,
            _ => return None,
        })
    }

    /// Warns if the matcher keeps an active hook from ever running.
    pub fn check_matcher(self, loader: &mut Loader, handler: &Handler, item: &mut Item) {
        let matcher = handler.matcher().unwrap_or_default().trim();
        if matcher.is_empty() || matcher == "*" {
            return;
        }
        match self {
            Self::OfTool => match translated(matcher) {
                Some(own) => {
                    let help = format!("Those are Claude Code's names. In Gemini, write {own}.");
                    report_dead_matcher(loader, handler, item, &help, Some(own));
                }
                None => MATCHING.check(loader, handler, item),
            },
            Self::WithCause(causes) if !causes.contains(&matcher) => {
                let help = format!("It must be exactly one of {}.", causes.join(", "));
                report_dead_matcher(loader, handler, item, &help, None);
            }
            Self::WithCause(_) | Self::Plain => {}
        }
    }
}

/// The matcher in Gemini's names, if it consists of Claude Code's alone.
fn translated(matcher: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in matcher.split('|') {
        let own = tools::counterpart(name)?;
        if !names.contains(&own) {
            names.push(own);
        }
    }
    Some(names.join("|"))
}

fn report_dead_matcher(
    loader: &mut Loader,
    handler: &Handler,
    item: &mut Item,
    help: &str,
    mended: Option<String>,
) {
    item.reason = format!("Its matcher never fits. {help}");
    // A group's matcher is reported once.
    let (0, Some(matcher)) = (handler.index, handler.group.get("matcher")) else {
        return;
    };
    let report = loader.report();
    let message = format!("the matcher of this {} hook never fits", handler.event);
    let mut warning = Diagnostic::warning(Code::DeadMatcher, message)
        .at(report.place(matcher.origin))
        .help(help);
    if let Some(mended) = mended
        && let Some(at) = report.address(
            matcher.origin,
            &KeyPath::from_iter(["hooks", handler.event]),
        )
    {
        let summary = format!("Change the matcher to {mended}");
        let value = Node::new(mended, Origin::default());
        warning = warning.with_fix(Fix::new(summary, Change::Replace { at, value }));
    }
    loader.emit(warning);
}

/// Warns of what Gemini passes over in a table of events.
pub fn check_table(loader: &mut Loader, table: &Node) {
    for (name, groups) in table.members() {
        if Event::named(name).is_none() {
            loader.emit(unknown_event(loader.report(), name, groups));
            continue;
        }
        for group in groups.items() {
            if group.is_table() && group.get("hooks").and_then(Node::as_list).is_none() {
                warn_of_empty_group(loader, name, group);
            }
        }
    }
}

fn unknown_event(report: &Report, name: &str, groups: &Node) -> Diagnostic {
    let place = report.key_place(groups.origin);
    if OLD_SWITCHES.contains(&name) {
        let message = format!("hooks.{name} is an old key, and is no longer read");
        let help = format!("It is now hooksConfig.{name}.");
        return Diagnostic::warning(Code::OldKey, message)
            .at(place)
            .help(help);
    }
    let message = format!("Gemini has no event {name}, so its hooks never run");
    let warning = Diagnostic::warning(Code::BadHook, message).at(place);
    let own = match name {
        "PreToolUse" => "BeforeTool",
        "PostToolUse" => "AfterTool",
        "UserPromptSubmit" => "BeforeAgent",
        "Stop" => "AfterAgent",
        "PreCompact" => "PreCompress",
        _ => return warning,
    };
    let mut fix = None;
    if let Some(at) = report.address(groups.origin, &KeyPath::from_iter(["hooks", name])) {
        let name = own.to_owned();
        fix = Some(Fix::new(
            format!("Rename it to {own}"),
            Change::Rename { at, name },
        ));
    }
    let help = format!("That is Claude Code's name. Gemini's is {own}.");
    warning.help(help).with_fix(fix)
}
