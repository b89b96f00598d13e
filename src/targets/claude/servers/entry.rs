//! One server's entry: its variables, and whether it is complete.

use crate::cascade::Loader;
use crate::formats::dotenv::Expansion;
use crate::model::{Code, Diagnostic, Item, Node};
use crate::targets::claude::definitions::remark;
use crate::targets::claude::settings;

/// The names of Claude Code's own servers.
const RESERVED_NAMES: [&str; 3] = ["workspace", "claude-in-chrome", "computer-use"];

/// Expands the variables in the item's definition, and invalidates an item that is incomplete.
pub fn prepare(loader: &mut Loader, item: &mut Item) {
    let Some(entry) = &mut item.definition else {
        return;
    };
    let place = loader.report().key_place(entry.origin);
    let unset = Expansion::BRACES.apply_to(entry, |name| settings::variable(loader, name));
    for (variable, _) in unset {
        // `${PORT:80}` and `${input:key}` are other programs' syntax, and plain text here.
        if variable
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            let message = format!(
                "the server {} uses ${variable}, which is not set",
                item.name
            );
            loader.emit(Diagnostic::warning(Code::UnsetVariable, message).at(place.clone()));
        }
    }
    let says_disabled = entry.bool_at("disabled") == Some(true);
    let fault = if RESERVED_NAMES.contains(&item.name.as_str()) {
        Some("has a name that Claude Code keeps for itself")
    } else {
        fault(entry)
    };
    if let Some(fault) = fault {
        item.invalidate(format!("It {fault}."));
        let message = format!("the server {} is skipped: it {fault}", item.name);
        loader.emit(Diagnostic::warning(Code::BadServer, message).at(place));
    } else if says_disabled {
        remark(item, "disabled: true means nothing to Claude Code.");
    }
}

/// What is wrong with an entry. It completes "it".
pub fn fault(entry: &Node) -> Option<&'static str> {
    let is_positive_and_whole = |number: f64| number > 0.0 && number.fract() == 0.0;
    let is_timeout = |node: &Node| node.as_f64().is_some_and(is_positive_and_whole);
    if !entry.get("timeout").is_none_or(is_timeout) {
        return Some("needs a positive whole number as timeout");
    }
    if entry
        .get("alwaysLoad")
        .is_some_and(|it| it.as_bool().is_none())
    {
        return Some("needs true or false as alwaysLoad");
    }
    match entry.get("type").map(Node::as_str) {
        Some(Some("http" | "streamable-http" | "sse" | "ws")) => fault_of_remote(entry),
        Some(Some("stdio")) | None => fault_of_local(entry),
        Some(_) => Some("needs a type of stdio, http, sse or ws"),
    }
}

fn fault_of_remote(entry: &Node) -> Option<&'static str> {
    let is_oauth = |node: &Node| {
        let port = node.get("callbackPort");
        node.is_table() && port.is_none_or(|port| port.as_f64().is_some())
    };
    if entry.str_at("url").is_none_or(str::is_empty) {
        Some("needs a url")
    } else if !entry.get("headers").is_none_or(Node::is_table_of_strings) {
        Some("needs a string for every value in headers")
    } else if entry
        .get("headersHelper")
        .is_some_and(|it| it.as_str().is_none())
    {
        Some("needs a string as headersHelper")
    } else if !entry.get("oauth").is_none_or(is_oauth) {
        Some("needs a table as oauth, and a number as its callbackPort")
    } else {
        None
    }
}

fn fault_of_local(entry: &Node) -> Option<&'static str> {
    if entry.str_at("command").is_none_or(str::is_empty) {
        Some(if entry.str_at("url").is_some() {
            "needs a type (http, sse or ws) beside its url"
        } else {
            "needs a command, or a type and a url"
        })
    } else if !entry.get("args").is_none_or(Node::is_list_of_strings) {
        Some("needs a list of strings as args")
    } else if !entry.get("env").is_none_or(Node::is_table_of_strings) {
        Some("needs a string for every value in env")
    } else {
        None
    }
}

/// Where a remote server is. A local one has no address, even if its entry has a `url`.
pub fn url(entry: &Node) -> Option<&str> {
    match entry.str_at("type") {
        Some("stdio") | None => None,
        Some(_) => entry.str_at("url"),
    }
}

/// Whether any string in a written entry refers to a variable.
pub fn uses_variables(entry: &Node) -> bool {
    entry.as_str().is_some_and(|text| text.contains("${")) || entry.children().any(uses_variables)
}

/// The program and its arguments.
pub fn command_line(entry: &Node) -> impl Iterator<Item = &Node> {
    entry
        .get("command")
        .into_iter()
        .chain(entry.items_at("args"))
}

/// Equal for two entries that reach the same server.
pub fn endpoint(entry: &Node) -> String {
    if entry.get("command").is_none() {
        return entry.str_at("url").unwrap_or_default().to_owned();
    }
    command_line(entry).map(Node::to_string).collect()
}
