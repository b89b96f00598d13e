//! Which MCP servers Gemini starts.

use super::extensions::Extension;
use super::layers::Launch;
use super::user_folder;
use super::variables::EXPANSION;
use crate::cascade::{Loader, OnBroken, first_wins};
use crate::formats::Dialect;
use crate::model::{Capability, Item, Layer, Level, Node};

pub fn list(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) {
    let path = user_folder(loader.env).join("mcp-server-enablement.json");
    let switches = loader.parse_file(
        &path,
        Dialect {
            allows_bom: false,
            ..Dialect::JSON
        },
        OnBroken::Skips,
    );
    let switches_broken = switches.is_none() && loader.env.exists(&path);
    let mut items = candidates(loader, launch, extensions);
    first_wins(
        &mut items,
        |item| Some(item.name.clone()),
        |_, _| {
            "A higher layer's entry replaces this one whole, and settings beat extensions.".into()
        },
    );

    let layers = || loader.report().layers.iter().filter_map(Layer::applied);
    let lists: Vec<_> = layers()
        .filter_map(|tree| tree.at("mcp.allowed")?.as_list())
        .collect();
    let in_all = |name: &&Node| lists.iter().all(|list| list.contains(name));
    let allowed: Vec<_> = lists
        .iter()
        .take(1)
        .flat_map(|list| list.iter().filter(in_all))
        .filter_map(Node::as_str)
        .collect();
    let excluded: Vec<_> = layers()
        .flat_map(|tree| tree.strings_at("mcp.excluded"))
        .collect();
    for item in &mut items {
        let has_endpoint = item.definition.as_ref().is_some_and(|entry| {
            ["command", "url", "httpUrl"]
                .iter()
                .any(|key| entry.truthy_at(key))
        });
        let switch = switches
            .as_ref()
            .and_then(|data| data.root.get(&item.name.trim().to_lowercase()));
        if let Some(reason) = &launch.distrust {
            item.disable(format!(
                "No server starts in an untrusted folder, not even yours. {reason}"
            ));
        } else if !has_endpoint {
            item.invalidate("It has no command, url or httpUrl.");
        } else if excluded.contains(&item.name.as_str()) {
            item.disable("A layer's mcp.excluded names it. Those lists add up, although the merged value shows only the top one.");
        } else if !allowed.is_empty() && !allowed.contains(&item.name.as_str()) {
            item.disable("It is not in the mcp.allowed list of every layer that has one.");
        } else if switches_broken {
            item.disable("mcp-server-enablement.json is broken, and that stops every server.");
        } else if switch.is_some_and(|switch| switch.bool_at("enabled") == Some(false)) {
            item.disable("mcp-server-enablement.json switches it off.");
        }
    }
    loader.add_items(items);
}

/// Strongest first.
fn candidates(loader: &Loader, launch: &Launch, extensions: &[Extension]) -> Vec<Item> {
    let report = loader.report();
    let item = |name: &str, entry: &Node| {
        let level = loader.level_of(entry);
        loader.item_for_entry(Capability::Mcps, name, entry, "gemini", level)
    };
    let mut items = Vec::new();
    if let Some(command) = report
        .effective
        .at("mcp.serverCommand")
        .filter(|command| command.is_truthy())
    {
        let mut entry = Node::default();
        entry.put_at("command", command.clone());
        items.push(item("mcp", &entry));
    }
    for (layer, tree) in report
        .layers
        .iter()
        .rev()
        .filter_map(|layer| Some((layer, layer.settings()?)))
    {
        for (name, entry) in tree.members_at("mcpServers") {
            let mut server = item(name, entry);
            layer
                .status
                .reason()
                .into_iter()
                .for_each(|reason| server.disable(reason));
            items.push(server);
        }
    }
    for Extension { manifest, off, .. } in extensions {
        for (name, written) in manifest.root.members_at("mcpServers") {
            let mut entry = written.clone();
            EXPANSION.apply_to(&mut entry, |name| launch.variables.get(name));
            let mut server = Item::new(
                Capability::Mcps,
                name,
                "extension",
                Level::User,
                manifest.source.path.clone(),
            );
            off.iter().for_each(|reason| server.disable(reason));
            items.push(Item {
                line: report.line(written.origin),
                definition: Some(entry),
                ..server
            });
        }
    }
    items
}
