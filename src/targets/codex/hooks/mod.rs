//! Hooks, as one item for each handler.

mod events;
mod review;
mod shape;
mod sources;

use std::path::PathBuf;

use events::{Event, Matches};
use review::Reviews;
pub use shape::first_fault;
use sources::{HookSource, Obstacle};

use super::features;
use super::limits::Limits;
use super::plugins::Plugin;
use super::trust::Project;
use crate::cascade::Loader;
use crate::discover::hooks::{Handler, handlers, warn_of_empty_group};
use crate::discover::{Launcher, Matching};
use crate::environment::paths;
use crate::model::{Code, Diagnostic, Item, Level, Node};

/// The names that a matcher can use for Codex's main tools. `Edit` and `Write` mean `apply_patch`.
const MATCHING: Matching = Matching {
    tools: &[
        "Bash",
        "apply_patch",
        "Edit",
        "Write",
        "spawn_agent",
        "Agent",
    ],
    list_separators: &['|'],
};

/// Adds the items, and gives the programs and scripts that hooks start.
pub fn load(
    loader: &mut Loader,
    project: &Project,
    limits: &Limits,
    plugins: &[Plugin],
) -> Vec<PathBuf> {
    let sources = sources::all(loader, project, plugins);
    if sources.is_empty() {
        return Vec::new();
    }
    let lock = limits.get(loader.report(), "allow_managed_hooks_only");
    let mut judge = Judge {
        only_managed: lock.and_then(Node::as_bool) == Some(true),
        reviews: Reviews::read(loader),
        programs: Vec::new(),
    };
    for source in &sources {
        warn_of_empty_groups(loader, source);
        for handler in handlers(&source.events) {
            let item = judge.item(loader, source, &handler);
            loader.add_item(item);
        }
    }
    judge.programs
}

struct Judge {
    only_managed: bool,
    reviews: Reviews,
    programs: Vec<PathBuf>,
}

impl Judge {
    fn item(&mut self, loader: &mut Loader, source: &HookSource, handler: &Handler) -> Item {
        let provider = if source.plugin.is_some() {
            "plugin"
        } else {
            "codex"
        };
        let mut item = handler.item(loader, provider, source.level);
        match &source.obstacle {
            Some(Obstacle::Malformed) => item.invalidate("A mistake loses all hooks of its file."),
            Some(Obstacle::Ignored { reason, fix }) => {
                item.disable(reason);
                item.fix = fix.clone().map(Box::new);
            }
            None => {}
        }
        let Some(event) = Event::named(handler.event) else {
            reject(loader, &mut item, handler, "Codex has no such event");
            return item;
        };
        if let Some(cause) = why_unusable(event, handler) {
            reject(loader, &mut item, handler, cause);
        }

        features::obey(loader.report(), &mut item, "hooks");
        if source.level != Level::Managed {
            if self.only_managed {
                item.disable("The requirements allow only an administrator's hooks.");
            }
            let name = &source.name;
            self.reviews.apply(loader, &mut item, name, event, handler);
        }
        if item.is_active() {
            check_matcher(loader, &mut item, event, handler);
            self.check_program(loader, &mut item, source, handler);
        }
        item
    }

    fn check_program(
        &mut self,
        loader: &mut Loader,
        item: &mut Item,
        source: &HookSource,
        handler: &Handler,
    ) {
        let Some(command) = handler.entry.get("command") else {
            return;
        };
        let mut launcher = Launcher::new(loader.env);
        if let Some(plugin) = source.plugin {
            for variable in ["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"] {
                launcher = launcher.with_variable(variable, paths::text_of(&plugin.folder));
            }
        }
        let start = launcher.shell_line(command.as_str().unwrap_or_default());
        let subject = format!("this {} hook", handler.event);
        let place = loader.report().place(command.origin);
        start.report(loader, item, &subject, place);
        self.programs.extend(start.files);
    }
}

/// A fault that costs this handler and no other.
fn why_unusable(event: &Event, handler: &Handler) -> Option<&'static str> {
    if event.matches != Matches::Nothing
        && let Some(matcher) = handler.matcher()
        && matcher != "*"
        && regex_syntax::ast::parse::Parser::new()
            .parse(matcher)
            .is_err()
    {
        return Some("its matcher is no regular expression of the kind that Codex takes");
    }
    let command = handler.entry.str_at("command").unwrap_or_default();
    match handler.entry.str_at("type") {
        Some("prompt" | "agent") => Some("Codex does not run hooks of its type"),
        Some("command") if command.trim().is_empty() => Some("its command is empty"),
        _ => None,
    }
}

fn reject(loader: &mut Loader, item: &mut Item, handler: &Handler, cause: &str) {
    if !item.is_active() {
        return;
    }
    item.invalidate(format!("It is skipped, because {cause}."));
    // In a settings file, the unknown event has been reported as an unknown key.
    let is_reported = handler.entry.origin.file.is_none() && Event::named(handler.event).is_none();
    if !is_reported {
        let message = format!("this {} hook is skipped, because {cause}", handler.event);
        let place = loader.report().place(handler.entry.origin);
        loader.emit(Diagnostic::warning(Code::BadHook, message).at(place));
    }
}

fn check_matcher(loader: &mut Loader, item: &mut Item, event: &Event, handler: &Handler) {
    // Codex has many lesser tools, which depend on the model. All are named like `view_image`.
    let matcher = handler.matcher().unwrap_or_default();
    let may_name_a_lesser_tool = matcher.contains('_') && !matcher.contains("mcp__");
    if event.matches == Matches::Tool && !may_name_a_lesser_tool {
        MATCHING.check(loader, handler, item);
    }
}

/// A handler that is written where its group should be is passed over without a word.
fn warn_of_empty_groups(loader: &mut Loader, source: &HookSource) {
    for (event, groups) in source.events.members() {
        for group in groups.items() {
            if group.get("hooks").is_none() && group.get("command").is_some() {
                warn_of_empty_group(loader, event, group);
            }
        }
    }
}
