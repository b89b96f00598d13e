//! Hooks, in the shape that Claude Code, Codex and Gemini CLI share:
//!
//! ```json
//! {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard"}]}]}
//! ```
//!
//! Each event has a list of groups, and each group a list of handlers.

use crate::cascade::Loader;
use crate::model::{Capability, Code, Diagnostic, Item, Level, Node};

pub struct Handler<'a> {
    pub event: &'a str,
    pub group: &'a Node,
    /// The group's place in its event's list.
    pub group_index: usize,
    pub entry: &'a Node,
    /// The handler's place in its group's list.
    pub index: usize,
}

/// Every handler in a table of events, in the order written. What has another shape is passed over.
pub fn handlers(events: &Node) -> Vec<Handler<'_>> {
    let mut handlers = Vec::new();
    for (event, groups) in events.members() {
        for (group_index, group) in groups.items().iter().enumerate() {
            for (index, entry) in group.items_at("hooks").iter().enumerate() {
                handlers.push(Handler {
                    event,
                    group,
                    group_index,
                    entry,
                    index,
                });
            }
        }
    }
    handlers
}

/// Warns of a group that has no list of handlers, as when a handler is written in its place.
pub fn warn_of_empty_group(loader: &mut Loader, event: &str, group: &Node) {
    let message = format!("this {event} entry has no hooks list, so it runs nothing");
    let warning = Diagnostic::warning(Code::BadHook, message)
        .at(loader.report().place(group.origin))
        .help("Put its type and command in a table within a list named hooks.");
    loader.emit(warning);
}

impl Handler<'_> {
    pub fn matcher(&self) -> Option<&str> {
        self.group.str_at("matcher").filter(|text| !text.is_empty())
    }

    /// An active item that is named after the event, and described by what it runs.
    pub fn item(&self, loader: &Loader, provider: &'static str, level: Level) -> Item {
        let mut item =
            loader.item_for_entry(Capability::Hooks, self.event, self.entry, provider, level);
        let action = ["command", "url", "prompt", "tool"]
            .into_iter()
            .find_map(|member| self.entry.str_at(member))
            .unwrap_or_default();
        item.description = match self.matcher() {
            Some(matcher) => format!("For {matcher}: {action}"),
            None => action.to_owned(),
        };
        item
    }
}
