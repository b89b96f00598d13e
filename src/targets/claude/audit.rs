//! When Claude Code acts on a project's files.
//!
//! In a terminal it does nothing until the folder is trusted. `claude -p` does not ask, and then does
//! nearly everything: only what is named here waits for trust in that case too.

use std::sync::Arc;

use super::{front_matter, plugins};
use crate::audit::{Auditor, Draft, Kind, When, is_off, kind_of_entry};
use crate::cascade::Loader;
use crate::discover::hooks::handlers;
use crate::model::{Capability, Item, KeyPath, Node, Source};

/// Keys that wait for trust, or that only a terminal uses.
const AFTER_TRUST: [&str; 9] = [
    "additionalMarketplaces",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "extraKnownMarketplaces",
    "fileSuggestion",
    "permissions.additionalDirectories",
    "permissions.allow",
    "statusLine",
    "subagentStatusLine",
];
const MODES_THAT_GRANT: [&str; 3] = ["acceptEdits", "auto", "bypassPermissions"];

pub fn add(loader: &Loader, auditor: &mut Auditor) {
    auditor.reading = When::Headless;
    auditor.settings(loader.report(), &when_of_setting);
    auditor.items(loader.report(), when_of_item);
    auditor.imports(loader, When::Approved);
    for item in &loader.report().items {
        add_headers_helper(auditor, item);
    }
    let kinds = [Capability::Skills, Capability::Commands, Capability::Agents];
    for (item, source) in auditor.documents(loader, &kinds) {
        add_definition(auditor, &item, &source);
    }
}

fn when_of_setting(key: &KeyPath, value: &Node) -> Option<When> {
    let is_worth_listing = match key.to_string().as_str() {
        "sandbox.enabled" => is_off(value),
        "permissions.defaultMode" => MODES_THAT_GRANT.contains(&value.bare().as_str()),
        _ => !is_off(value) && !key.prefix(1).matches("hooks"),
    };
    if !is_worth_listing {
        return None;
    }
    let is_below = |listed: &&str| key.starts_with(&KeyPath::dotted(listed));
    if AFTER_TRUST.iter().any(is_below) {
        return Some(When::Trusted);
    }
    Some(When::Headless)
}

fn when_of_item(item: &Item) -> When {
    match item.capability {
        Capability::Agents => When::Trusted,
        _ if item.provider == plugins::PROVIDER => When::Trusted,
        _ => When::Headless,
    }
}

/// A remote server is connected to without trust, but the command for its headers is not run.
fn add_headers_helper(auditor: &mut Auditor, item: &Item) {
    if item.capability == Capability::Mcps
        && let (Some(entry), Some(file)) = (&item.definition, &item.file)
        && let Some(command) = entry.get("headersHelper")
    {
        let subject = format!("the headersHelper of the server {}", item.name);
        let draft = Draft::new(Kind::Runs, When::Trusted, subject, file).on_line(item.line);
        let draft = draft
            .saying(command)
            .under(KeyPath::dotted("headersHelper"));
        auditor.add_for(item, draft);
    }
}

/// What a skill, a command or an agent brings with it.
fn add_definition(auditor: &mut Auditor, item: &Item, source: &Arc<Source>) {
    let Some(file) = &source.path else {
        return;
    };
    let is_agent = item.capability == Capability::Agents;
    let owner = match item.capability {
        Capability::Agents => format!("the agent {}", item.name),
        Capability::Skills => format!("the skill {}", item.name),
        _ => format!("the command {}", item.name),
    };
    let document = front_matter::parse(Arc::clone(source));
    let header = &document.header;
    let line_of = |key| front_matter::line_of_key(&document, key);
    let mut add = |kind, what: &str, line, value: &Node| {
        let draft = Draft::new(kind, when_of_item(item), format!("{what} of {owner}"), file);
        let note = format!("It counts whenever {owner} is used.");
        auditor.add_for(item, draft.on_line(line).saying(value).noted(note));
    };

    let line = line_of("hooks");
    for handler in header.get("hooks").map(handlers).unwrap_or_default() {
        let what = format!("a {} hook", handler.event);
        add(kind_of_entry(handler.entry), &what, line, handler.entry);
    }
    if is_agent {
        let line = line_of("mcpServers");
        // An element is the name of a server that is defined elsewhere, or a table of definitions.
        for (name, entry) in header.items_at("mcpServers").iter().flat_map(Node::members) {
            let what = format!("the server {name}");
            add(kind_of_entry(entry), &what, line, entry);
        }
        if let Some(mode) = header.get("permissionMode")
            && MODES_THAT_GRANT.contains(&mode.bare().as_str())
        {
            let line = line_of("permissionMode");
            add(Kind::Grants, "the permissionMode", line, mode);
        }
        return;
    }
    if let Some(tools) = header.get("allowed-tools").filter(|it| !it.is_null()) {
        let line = line_of("allowed-tools");
        add(Kind::Grants, "the allowed-tools", line, tools);
    }
    for (offset, command) in inline_commands(source.text()) {
        let command = Node::new(command.trim(), Default::default());
        let line = Some(source.line_of(offset));
        add(Kind::Runs, "a command in the text", line, &command);
    }
}

/// Each ``!`command` `` and each block that opens with three backticks and `!`, with its offset.
/// Claude Code runs them before the model sees the text, if the permissions allow them.
fn inline_commands(text: &str) -> Vec<(usize, &str)> {
    let mut commands = Vec::new();
    for (opening, closing) in [("```!", "```"), ("!`", "`")] {
        let mut searched = 0;
        while let Some(found) = text[searched..].find(opening) {
            let at = searched + found;
            searched = at + opening.len();
            // In `done!` the mark ends a piece of code, and starts no command.
            let starts_a_word = text[..at]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace);
            if opening == "!`" && !starts_a_word {
                continue;
            }
            let Some(length) = text[searched..].find(closing) else {
                break;
            };
            commands.push((at, &text[searched..searched + length]));
            searched += length + closing.len();
        }
    }
    commands
}
