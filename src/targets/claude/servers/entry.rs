//! One server's entry: its variables, and whether it is complete.

use crate::cascade::Loader;
use crate::formats::dotenv::Expansion;
use crate::model::{Code, Diagnostic, Item, Node};
use crate::targets::claude::definitions::remark;
use crate::targets::claude::settings;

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
    if let Some(fault) = fault(entry) {
        item.invalidate(format!("It {fault}."));
        let message = format!("the server {} is skipped: it {fault}", item.name);
        loader.emit(Diagnostic::warning(Code::BadServer, message).at(place));
    } else if says_disabled {
        remark(item, "disabled: true means nothing to Claude Code.");
    }
}

/// What is wrong with an entry. It completes "it".
fn fault(entry: &Node) -> Option<&'static str> {
    let has_url = entry.str_at("url").is_some();
    match entry.str_at("type") {
        Some("http" | "streamable-http" | "sse" | "ws") if has_url => return None,
        Some("http" | "streamable-http" | "sse" | "ws") => return Some("needs a url"),
        Some("stdio") | None => {}
        Some(_) => return Some("needs a type of stdio, http, sse or ws"),
    }
    let has_only_strings = |node: &Node| node.children().all(|child| child.as_str().is_some());
    let are_arguments = |node: &Node| node.as_list().is_some() && has_only_strings(node);
    let are_variables = |node: &Node| node.is_table() && has_only_strings(node);
    if entry.str_at("command").is_none_or(str::is_empty) {
        Some(if has_url {
            "needs a type (http, sse or ws) beside its url"
        } else {
            "needs a command, or a type and a url"
        })
    } else if !entry.get("args").is_none_or(are_arguments) {
        Some("needs a list of strings as args")
    } else if !entry.get("env").is_none_or(are_variables) {
        Some("needs a string for every value in env")
    } else {
        None
    }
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
