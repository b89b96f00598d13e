//! The mistakes for which Codex gives up on a whole file of hooks.

use super::events::Event;
use crate::model::Node;

pub struct Fault<'a> {
    pub event: &'a str,
    pub value: &'a Node,
    /// It follows the event's name in a sentence.
    pub problem: String,
}

/// The error has the value at fault, and the `problem` of a [`Fault`].
type Checked<'a> = Result<(), (&'a Node, String)>;

/// Unknown events and unknown members are no fault.
pub fn first_fault(events: &Node) -> Option<Fault<'_>> {
    for (event, groups) in events.members() {
        if Event::named(event).is_some()
            && let Err((value, problem)) = check_groups(groups)
        {
            return Some(Fault {
                event,
                value,
                problem,
            });
        }
    }
    None
}

fn check_groups(groups: &Node) -> Checked<'_> {
    if !is_list_of_tables(groups) {
        return Err((groups, "must be a list of tables".to_owned()));
    }
    for group in groups.items() {
        check_member(group, "matcher", is_text, "a string")?;
        check_member(group, "hooks", is_list_of_tables, "a list of tables")?;
        for handler in group.items_at("hooks") {
            check_handler(handler)?;
        }
    }
    Ok(())
}

fn check_handler(handler: &Node) -> Checked<'_> {
    let required: &[&str] = match handler.str_at("type") {
        Some("command") => &["command"],
        Some("mcp_tool") => &["server", "tool"],
        Some("prompt" | "agent") => return Ok(()),
        _ => {
            let problem = "has a hook whose type is not command, mcp_tool, prompt or agent";
            return Err((handler.get("type").unwrap_or(handler), problem.to_owned()));
        }
    };
    for member in required {
        if handler.str_at(member).is_none() {
            return Err((handler, format!("has a hook without a {member}")));
        }
    }
    let is_seconds = |value: &Node| value.as_int().is_some_and(|seconds| seconds >= 0);
    let is_switch = |value: &Node| value.as_bool().is_some();
    check_member(handler, "timeout", is_seconds, "a whole number of seconds")?;
    check_member(handler, "async", is_switch, "true or false")?;
    check_member(handler, "statusMessage", is_text, "a string")
}

/// The member may be missing or null.
fn check_member<'a>(
    table: &'a Node,
    member: &str,
    fits: fn(&Node) -> bool,
    expected: &str,
) -> Checked<'a> {
    match table.get(member) {
        Some(value) if !value.is_null() && !fits(value) => {
            Err((value, format!("has a {member} that is not {expected}")))
        }
        _ => Ok(()),
    }
}

fn is_text(value: &Node) -> bool {
    value.as_str().is_some()
}

fn is_list_of_tables(value: &Node) -> bool {
    let list = value.as_list();
    list.is_some_and(|elements| elements.iter().all(Node::is_table))
}
