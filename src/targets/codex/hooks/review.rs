//! A hook runs only once the user has reviewed it, even one of the user's own.
//!
//! Codex records the review in the user's file, under the hook's position, as a hash of what the
//! hook does. So a hook that is changed, or that moves in its list, needs a new review:
//!
//! ```toml
//! [hooks.state."/home/me/.codex/hooks.json:session_start:0:0"]
//! trusted_hash = "sha256:696abd07…"
//! ```

use serde_json::{Value as Json, json};

use super::events::{Event, Matches};
use crate::cascade::{Loader, by_key};
use crate::discover::hooks::Handler;
use crate::formats::sha256;
use crate::model::{Code, Diagnostic, Fix, Item, KeyPath, Level, Node};
use crate::targets::codex::layers::USER;
use crate::targets::switches;

/// A limit that equals this default is left out of the hash.
const DEFAULT_CONTEXT_LIMIT: i128 = 2500;

pub struct Reviews {
    /// The user's own layers, merged. A project cannot review its own hooks.
    settings: Node,
}

impl Reviews {
    pub fn read(loader: &Loader) -> Self {
        let report = loader.report();
        let is_users = |id: &_| report.layer(*id).role.level() == Level::User;
        let settings = loader.merged_so_far(report.layer_ids().filter(is_users), &by_key);
        Self { settings }
    }

    /// Disables the item unless it is reviewed and enabled. `source` is how Codex names its file.
    pub fn apply(
        &self,
        loader: &mut Loader,
        item: &mut Item,
        source: &str,
        event: &Event,
        handler: &Handler,
    ) {
        let snake_name = event.snake_name();
        let position = format!(
            "{source}:{snake_name}:{}:{}",
            handler.group_index, handler.index
        );
        let state = KeyPath::from_iter(["hooks", "state", &position]);
        let enabled = state.child("enabled");
        if let Some(switch) = self.settings.find(&enabled) {
            switches::obey_value(loader.report(), item, &enabled, switch);
        }
        if !item.is_active() || loader.env.assumes_consent() {
            return;
        }

        let hash_key = state.child("trusted_hash");
        let hash = hash(event, handler);
        let cause = match self.settings.find(&hash_key).and_then(Node::as_str) {
            Some(reviewed) if reviewed == hash => {
                item.offer_switch_off(Fix::set(enabled, false).in_layer(USER));
                return;
            }
            Some(_) => "it has changed or moved since you reviewed it",
            None => "you have not reviewed it",
        };
        let mut fix = Fix::set(hash_key, hash).in_layer(USER);
        fix.summary = format!("Let this {} hook run as it is now", event.name);

        let message = format!("this {} hook does not run, because {cause}", event.name);
        // A project's hooks are unreviewed in every fresh clone, which is no fault of the project.
        let diagnostic = match item.level {
            Level::Project => Diagnostic::note(Code::Untrusted, message),
            _ => Diagnostic::warning(Code::Untrusted, message),
        };
        let diagnostic = diagnostic
            .at(loader.report().place(handler.entry.origin))
            .help("Review it with /hooks in Codex.")
            .with_fix(fix.clone());
        loader.emit(diagnostic);
        item.disable_with_fix(format!("It does not run, because {cause}."), fix);
    }
}

/// The hash of the handler alone in its group, with defaults filled in, as JSON with sorted keys.
fn hash(event: &Event, handler: &Handler) -> String {
    let mut identity = json!({
        "event_name": event.snake_name(),
        "hooks": [with_defaults(event, handler.entry)],
    });
    if event.matches != Matches::Nothing
        && let Some(matcher) = handler.group.str_at("matcher")
    {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", sha256(identity.to_string().as_bytes()))
}

fn with_defaults(event: &Event, entry: &Node) -> Json {
    let written = entry.get("timeout").and_then(Node::as_int);
    let timeout = if event.is_brief {
        written.unwrap_or(1).clamp(1, 3)
    } else {
        written.unwrap_or(600).max(1)
    };
    let timeout = u64::try_from(timeout).unwrap_or(u64::MAX);
    let mut handler = json!({"type": entry.str_at("type"), "timeout": timeout});
    if let Some(message) = entry.str_at("statusMessage") {
        handler["statusMessage"] = message.into();
    }

    if entry.str_at("type") == Some("mcp_tool") {
        handler["server"] = entry.str_at("server").into();
        handler["tool"] = entry.str_at("tool").into();
        handler["input"] = entry.get("input").map_or(json!({}), hashed_input);
        return handler;
    }
    handler["command"] = entry.str_at("command").into();
    handler["async"] = entry.bool_at("async").unwrap_or(false).into();
    if let Some(limit) = entry.get("additionalContextLimit")
        && limit
            .as_int()
            .is_some_and(|limit| limit != DEFAULT_CONTEXT_LIMIT)
        && event.adds_context
    {
        handler["additionalContextLimit"] = json!(limit);
    }
    handler
}

/// On its way into the hash, each number of a tool's input turns into a table of this form.
fn hashed_input(value: &Node) -> Json {
    if value.is_table() {
        let members = value.members();
        members
            .map(|(name, member)| (name, hashed_input(member)))
            .collect()
    } else if let Some(list) = value.as_list() {
        list.iter().map(hashed_input).collect()
    } else if value.as_f64().is_some() {
        json!({"$serde_json::private::Number": value.bare()})
    } else {
        json!(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::discover::hooks::handlers;

    #[test]
    fn hashes_are_those_that_codex_computes() {
        let events = Node::from_argument(
            r#"{"PreToolUse": [{"matcher": "Bash", "hooks": [
                  {"type": "command", "command": "a", "timeout": 0},
                  {"type": "command", "command": "b", "timeout": 5, "statusMessage": "s",
                   "async": true},
                  {"type": "command", "command": "c", "additionalContextLimit": 5},
                  {"type": "mcp_tool", "server": "s", "tool": "t", "input": {"a": 1}}]},
                 {"matcher": "", "hooks": [{"type": "command", "command": "a"}]}],
                "SessionEnd": [{"matcher": "x", "hooks": [
                  {"type": "command", "command": "a", "timeout": 50}]}],
                "Stop": [{"matcher": "(", "hooks": [
                  {"type": "command", "command": "é\n a ", "additionalContextLimit": 5}]}]}"#,
        );
        let mut starts = Vec::new();
        for handler in handlers(&events) {
            let event = Event::named(handler.event).expect("a known event");
            starts.push(hash(event, &handler)["sha256:".len()..][..8].to_owned());
        }
        let recorded = "cff1c817 f6b4811d 205c62d0 18a91f19 36dcb89c 1610f526 22b393b4";
        assert_eq!(starts.join(" "), recorded);
    }
}
