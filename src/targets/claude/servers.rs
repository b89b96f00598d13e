//! Which MCP servers Claude Code starts.

use std::path::Path;

use super::layers::Launch;
use super::permissions::wildcard;
use super::{JSON, system_folder};
use crate::cascade::{Loader, OnBroken, first_wins};
use crate::formats::dotenv::Expansion;
use crate::model::{Capability, Code, Diagnostic, Item, Level, Node, Place};

pub fn list(loader: &mut Loader, launch: &Launch) {
    let env = loader.env;
    let managed_file = system_folder(env).join("managed-mcp.json");
    let mut items = from_file(loader, &managed_file, "managed", Level::Managed);
    let exclusive = env.exists(&managed_file).then_some(items.len());

    let managed = loader
        .report()
        .effective
        .get("managedMcpServers")
        .cloned()
        .unwrap_or_default();
    items.extend(from_layers(loader, &managed, "managed", Level::Managed));
    items.extend(from_layers(
        loader,
        launch.entry.get("mcpServers").unwrap_or(&Node::default()),
        "local",
        Level::Project,
    ));
    for folder in env.cwd.ancestors() {
        let mut shared = from_file(loader, &folder.join(".mcp.json"), "project", Level::Project);
        shared
            .iter_mut()
            .for_each(|server| check_approval(loader, launch, server));
        items.extend(shared);
    }
    items.extend(from_layers(
        loader,
        &launch.user_servers,
        "user",
        Level::User,
    ));
    for other in items.iter_mut().skip(exclusive.unwrap_or(usize::MAX)) {
        other.disable("managed-mcp.json exists, and shuts out every other server.");
    }
    first_wins(
        &mut items,
        |item| Some(item.name.clone()),
        |_, _| {
            "Entries are taken whole by name: local, then the nearest .mcp.json, then user.".into()
        },
    );

    let settings = &loader.report().effective;
    for item in &mut items {
        let is_listed = |key| {
            settings
                .items_at(key)
                .iter()
                .any(|matcher| matches(matcher, item))
        };
        let (denied, allowed) = (
            is_listed("deniedMcpServers"),
            is_listed("allowedMcpServers"),
        );
        if launch
            .entry
            .strings_at("disabledMcpServers")
            .any(|name| name == item.name)
        {
            item.disable(
                "It is switched off for this project. /mcp in Claude Code switches it on.",
            );
        } else if denied {
            item.disable("deniedMcpServers matches it.");
        } else if settings.get("allowedMcpServers").is_some() && !allowed {
            item.disable("allowedMcpServers is set and does not match it.");
        }
    }
    for (name, entry) in settings.members_at("mcpServers") {
        let mut misplaced =
            loader.item_for_entry(Capability::Mcps, name, entry, "settings", Level::User);
        misplaced.invalidate("mcpServers in a settings file does nothing. Put it in .mcp.json, or use claude mcp add.");
        items.push(misplaced);
    }
    loader.add_items(items);
}

fn from_file(loader: &mut Loader, path: &Path, provider: &'static str, level: Level) -> Vec<Item> {
    let Some(data) = loader.parse_file(path, JSON, OnBroken::Skips) else {
        return Vec::new();
    };
    if !data.root.get("mcpServers").is_some_and(Node::is_table) {
        loader.emit(
            Diagnostic::error(
                Code::MissingKey,
                "the file has no mcpServers table, so it gives no server",
            )
            .at(Place::file(path)),
        );
    }
    data.root
        .members_at("mcpServers")
        .map(|(name, entry)| {
            server(
                loader,
                name,
                entry,
                loader.report().key_place(entry.origin),
                provider,
                level,
            )
        })
        .collect()
}

fn from_layers(
    loader: &mut Loader,
    servers: &Node,
    provider: &'static str,
    level: Level,
) -> Vec<Item> {
    servers
        .members()
        .map(|(name, entry)| {
            server(
                loader,
                name,
                entry,
                loader.report().key_place(entry.origin),
                provider,
                level,
            )
        })
        .collect()
}

fn server(
    loader: &mut Loader,
    name: &str,
    written: &Node,
    place: Option<Place>,
    provider: &'static str,
    level: Level,
) -> Item {
    let mut item = Item::new(
        Capability::Mcps,
        name,
        provider,
        level,
        place.as_ref().and_then(|place| place.source.path.clone()),
    );
    let mut entry = written.clone();
    let from_settings = loader.report().effective.get("env");
    let unset = Expansion::BRACES.apply_to(&mut entry, |name| {
        from_settings
            .and_then(|table| table.get(name)?.as_str())
            .or(loader.env.raw_var(name))
    });
    for (variable, _) in unset {
        loader.emit(
            Diagnostic::warning(
                Code::UnsetVariable,
                format!("the server {name} uses ${variable}, which is not set"),
            )
            .at(place.clone()),
        );
    }
    let is_valid = match entry.str_at("type") {
        Some("http" | "sse" | "ws") => entry.str_at("url").is_some(),
        Some("stdio") | None => {
            let has_strings = |key| {
                entry.get(key).is_none_or(|list| {
                    list.as_list()
                        .is_some_and(|items| items.iter().all(|item| item.as_str().is_some()))
                })
            };
            entry
                .str_at("command")
                .is_some_and(|command| !command.is_empty())
                && has_strings("args")
        }
        Some(_) => false,
    };
    if !is_valid {
        let needs =
            "needs a command with a list of strings as args, or a type (http, sse, ws) and a url";
        item.invalidate(format!("It {needs}."));
        loader.emit(
            Diagnostic::warning(
                Code::BadServer,
                format!("the server {name} is skipped: it {needs}"),
            )
            .at(place.clone()),
        );
    } else if entry.bool_at("disabled") == Some(true) {
        item.reason = "disabled: true means nothing to Claude Code.".into();
    }
    Item {
        line: place.and_then(|place| place.line()),
        definition: Some(entry),
        ..item
    }
}

fn check_approval(loader: &Loader, launch: &Launch, server: &mut Item) {
    let names = |tree: &Node, key| tree.strings_at(key).any(|name| name == server.name);
    let approving = || {
        launch
            .applied(loader)
            .filter(|(layer, _)| launch.is_trusted() || !layer.scope.is_in_project())
            .map(|(_, tree)| tree)
    };
    let all = approving()
        .rev()
        .find_map(|tree| tree.bool_at("enableAllProjectMcpServers"))
        == Some(true);
    if [&loader.report().effective, &launch.entry]
        .into_iter()
        .any(|tree| names(tree, "disabledMcpjsonServers"))
    {
        server.disable("disabledMcpjsonServers names it, and rejection beats approval.");
    } else if !all
        && !approving()
            .chain([&launch.entry])
            .any(|tree| names(tree, "enabledMcpjsonServers"))
    {
        let user = loader
            .report()
            .global_layer()
            .and_then(|id| loader.report().layer(id).applied());
        let approved: Vec<_> = user
            .iter()
            .flat_map(|tree| tree.strings_at("enabledMcpjsonServers"))
            .chain([server.name.as_str()])
            .collect();
        let approved = serde_json::json!(approved);
        let caveat = if launch.is_trusted() {
            ""
        } else {
            " The project's own files cannot approve it, as the folder is not trusted."
        };
        server.disable_until(
            format!("A server from .mcp.json waits for approval.{caveat}"),
            "enabledMcpjsonServers",
            approved,
        );
    }
}

fn matches(matcher: &Node, server: &Item) -> bool {
    let Some(entry) = &server.definition else {
        return false;
    };
    let command = entry
        .get("command")
        .into_iter()
        .chain(entry.items_at("args"));
    matcher.str_at("serverName") == Some(&server.name)
        || matcher
            .get("serverCommand")
            .is_some_and(|wanted| wanted.items().iter().eq(command))
        || matcher
            .str_at("serverUrl")
            .zip(entry.str_at("url"))
            .is_some_and(|(pattern, url)| wildcard(pattern, url))
}
