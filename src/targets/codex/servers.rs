//! MCP servers and hooks, as items.

use crate::cascade::Loader;
use crate::discover::servers;
use crate::model::{Capability, Fix, KeyPath, LayerId};

pub fn list(loader: &mut Loader, requirements: LayerId) {
    let report = loader.report();
    let item = |capability, name: &str, entry| {
        loader.item_for_entry(capability, name, entry, "codex", loader.level_of(entry))
    };
    let allowed = report
        .layer(requirements)
        .applied()
        .and_then(|limits| limits.get("mcp_servers"));
    let mut items = Vec::new();
    for (name, server) in report.effective.members_at("mcp_servers") {
        let mut server_item = servers::merged_item(loader, name, server, "codex");
        let identity = allowed.and_then(|allowed| allowed.get(name)?.get("identity"));
        let matches = |key| {
            identity
                .and_then(|identity| identity.get(key))
                .is_some_and(|wanted| server.get(key) == Some(wanted))
        };
        if server.get("command").is_some() == server.get("url").is_some() {
            server_item.invalidate(
                "It needs either a command or a url, and Codex does not start like this.",
            );
        } else if allowed.is_some() && !matches("command") && !matches("url") {
            server_item.disable(
                "requirements.toml allows only the servers that it lists, by name and identity.",
            );
        } else if server.bool_at("enabled") == Some(false) {
            let fix = Fix::set(KeyPath::from_iter(["mcp_servers", name, "enabled"]), true);
            server_item.disable_with_fix("Its entry says enabled = false.", fix);
        }
        items.push(server_item);
    }
    for (layer, tree) in report
        .layers
        .iter()
        .filter_map(|layer| Some((layer, layer.settings()?)))
    {
        let mut own = Vec::new();
        if !layer.is_loaded() {
            own.extend(
                tree.members_at("mcp_servers")
                    .map(|(name, server)| item(Capability::Mcps, name, server)),
            );
        }
        for (event, groups) in tree.members_at("hooks") {
            own.extend(
                groups
                    .items()
                    .iter()
                    .map(|group| item(Capability::Hooks, event, group)),
            );
        }
        for entry in &mut own {
            match layer.status.reason() {
                Some(reason) => entry.disable(reason),
                None => {
                    entry.reason =
                        "Hooks of every active layer run, although the merged settings show only the top list.".into()
                }
            }
        }
        items.extend(own);
    }
    loader.add_items(items);
}
