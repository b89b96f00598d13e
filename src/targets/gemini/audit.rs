//! When Gemini CLI acts on a project's files.
//!
//! Nearly everything waits for trust, and `gemini -p` refuses to run without it. The exception is the
//! sign-in variables of a `.env` file.

use std::sync::Arc;

use super::variables::SIGN_IN;
use crate::audit::{Auditor, Draft, Kind, When, is_off, kind_of_entry};
use crate::cascade::Loader;
use crate::discover::Document;
use crate::formats;
use crate::model::{Capability, Dialect, Item, KeyPath, Node, Source};

pub fn add(loader: &Loader, auditor: &mut Auditor) {
    auditor.reading = When::Trusted;
    auditor.settings(loader.report(), &when_of_setting);
    auditor.items(loader.report(), |_| When::Trusted);
    add_variables(loader, auditor);
    for item in &loader.report().items {
        add_server_trust(auditor, item);
    }
    for (item, source) in auditor.documents(loader, &[Capability::Commands]) {
        add_injections(auditor, &item, &source);
    }
    for (item, source) in auditor.documents(loader, &[Capability::Agents]) {
        add_agent(auditor, &item, source);
    }
}

fn when_of_setting(key: &KeyPath, value: &Node) -> Option<When> {
    let is_an_item = matches!(key.prefix(1).last(), "hooks" | "mcpServers");
    let is_worth_listing = match key.to_string().as_str() {
        // Gemini decides on trust before it reads the workspace's settings.
        "security.folderTrust.enabled" => false,
        // A string or a table names the program that is the sandbox.
        "tools.sandbox" | "tools.sandbox.enabled" => value.as_bool() != Some(true),
        "general.defaultApprovalMode" => !matches!(value.as_str(), Some("default" | "plan")),
        _ => !is_off(value) && !is_an_item,
    };
    is_worth_listing.then_some(When::Trusted)
}

fn add_variables(loader: &Loader, auditor: &mut Auditor) {
    let report = loader.report();
    let layer = report.layer_named("dotenv").map(|id| report.layer(id));
    let once_trusted = layer.and_then(|layer| layer.file.as_deref());
    let mut candidates = loader.env.cwd.ancestors().map(|folder| folder.join(".env"));
    let before_trust = candidates.find(|file| loader.env.exists(file));

    if let Some(file) = &before_trust {
        let timing = |name: &str| SIGN_IN.contains(&name).then_some(When::Always);
        auditor.variables_file(loader, file, &[], timing);
    }
    if let Some(file) = once_trusted {
        let is_listed =
            |name: &str| before_trust.as_deref() == Some(file) && SIGN_IN.contains(&name);
        let timing = |name: &str| (!is_listed(name)).then_some(When::Trusted);
        auditor.variables_file(loader, file, &["GEMINI_", "SANDBOX_", "SEATBELT_"], timing);
    }
}

fn add_server_trust(auditor: &mut Auditor, item: &Item) {
    if item.capability == Capability::Mcps
        && let (Some(entry), Some(file)) = (&item.definition, &item.file)
        && entry.truthy_at("trust")
    {
        let subject = format!("every tool of the server {}, without a question", item.name);
        let draft = Draft::new(Kind::Grants, When::Trusted, subject, file);
        auditor.add_for(item, draft.on_line(item.line));
    }
}

/// Each `!{command}` in a command's prompt. Braces nest within it.
fn add_injections(auditor: &mut Auditor, item: &Item, source: &Source) {
    let (Some(file), Some(root)) = (
        &source.path,
        formats::parse_text(source.text(), Dialect::TOML),
    ) else {
        return;
    };
    let Some(prompt) = root.get("prompt") else {
        return;
    };
    let line = prompt.origin.value.map(|span| source.line_of(span.start()));
    let mut rest = prompt.as_str().unwrap_or_default();
    while let Some((_, opened)) = rest.split_once("!{") {
        let (command, after) = opened.split_at(closing_brace(opened));
        let subject = format!("a command in the prompt of /{}", item.name);
        let draft = Draft::new(Kind::Runs, When::Approved, subject, file)
            .on_line(line)
            .saying_text(command.trim())
            .noted("When you use that command, Gemini asks, unless a rule allows it.");
        auditor.add_for(item, draft);
        rest = after;
    }
}

fn closing_brace(text: &str) -> usize {
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 0 => return at,
            '}' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

fn add_agent(auditor: &mut Auditor, item: &Item, source: Arc<Source>) {
    let Some(file) = &item.file else {
        return;
    };
    let header = Document::parse(source).header;
    for (name, entry) in header.members_at("mcp_servers") {
        let subject = format!("the server {name} of the agent {}", item.name);
        let draft = Draft::new(kind_of_entry(entry), When::Approved, subject, file);
        auditor.add_for(item, draft.saying(entry));
    }
    // One file may list several remote agents.
    for remote in header.items().iter().chain([&header]) {
        if remote
            .get("agent_card_url")
            .or(remote.get("agent_card_json"))
            .is_some()
        {
            let draft = Draft::new(Kind::Redirects, When::Approved, "a remote agent", file);
            auditor.add_for(item, draft.saying(remote));
        }
    }
}
