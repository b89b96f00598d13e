//! The shape of the settings that are about MCP servers. A malformed element is dropped alone.

use crate::model::{Code, Diagnostic, KeyPath, Node, Report, Role, Value};
use crate::targets::claude::servers::uses_variables;

pub const ALLOWED: &str = "allowedMcpServers";
pub const DENIED: &str = "deniedMcpServers";
const MANAGED: &str = "managedMcpServers";

pub fn check(report: &Report, tree: &mut Node, role: Role) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut reject = |node: &mut Node, key: KeyPath, why: &str| {
        node.drop_because(format!("Claude Code drops it: {why}."));
        let warning = Diagnostic::warning(Code::BadServer, format!("{key} is dropped: {why}"));
        found.push(warning.at(report.place(node.origin)).about(key));
    };
    for name in [ALLOWED, DENIED] {
        let Some(list) = tree.at_mut(name) else {
            continue;
        };
        for (index, element) in list.items_mut().iter_mut().enumerate() {
            if let Some(why) = fault_of_element(name, element) {
                reject(element, KeyPath::dotted(name).child(index), why);
            }
        }
    }
    if role != Role::Managed {
        return found;
    }
    if let Some(servers) = tree.at_mut(MANAGED) {
        for (name, entry) in servers.members_mut() {
            if let Some(why) = fault_of_managed_server(name, entry) {
                reject(entry, KeyPath::from_iter([MANAGED, name]), why);
            }
        }
    }
    if let Some(list) = tree.at_mut(ALLOWED)
        && list.as_list().is_none()
    {
        list.value = Value::List(Vec::new());
        let message = format!("{ALLOWED} is not a list, so it allows no server");
        let warning = Diagnostic::warning(Code::BadServer, message);
        let key = KeyPath::dotted(ALLOWED);
        found.push(warning.at(report.place(list.origin)).about(key));
    }
    found
}

/// Only such a name can be allowed, or be given to a managed server.
pub fn is_plain_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    !name.is_empty() && name.chars().all(is_plain)
}

fn fault_of_element(list: &str, element: &Node) -> Option<&'static str> {
    let name = element.get("serverName");
    match (name, element.get("serverCommand"), element.get("serverUrl")) {
        (Some(name), None, None) => {
            let name = name.as_str().unwrap_or_default();
            if name.is_empty() {
                Some("serverName must be a name")
            } else if list == ALLOWED && !is_plain_name(name) {
                Some("a serverName here may have only letters, digits, - and _")
            } else {
                None
            }
        }
        (None, Some(command), None) if command.items().is_empty() => {
            Some("serverCommand must be a list of the program and its arguments")
        }
        (None, None, Some(url)) if url.as_str().is_none() => Some("serverUrl must be a string"),
        (None, Some(_), None) | (None, None, Some(_)) => None,
        _ => Some("it must be a table with one of serverName, serverCommand and serverUrl"),
    }
}

fn fault_of_managed_server(name: &str, entry: &Node) -> Option<&'static str> {
    let is_remote = matches!(
        entry.str_at("type"),
        Some("http" | "streamable-http" | "sse")
    );
    let url = entry.str_at("url").unwrap_or_default();
    let has = |member: &&str| entry.get(member).is_some();
    if !is_remote || !url.starts_with("https://") {
        Some("it needs the type http or sse, and an https url")
    } else if ["command", "env", "headersHelper"].iter().any(has) || uses_variables(entry) {
        Some("it may have no command, env, headersHelper or ${VARIABLE}")
    } else if !is_plain_name(name) {
        Some("its name may have only letters, digits, - and _")
    } else {
        None
    }
}
