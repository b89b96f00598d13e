//! MCP servers, which every agent keeps as a table from names to entries.

use crate::cascade::Loader;
use crate::model::{Capability, Item, Level, Node};

/// The members that say where a server is.
const ENDPOINTS: [&str; 3] = ["command", "url", "httpUrl"];

/// An active item for each entry of `servers`.
pub fn items(loader: &Loader, servers: &Node, provider: &'static str, level: Level) -> Vec<Item> {
    let mut items = Vec::new();
    for (name, entry) in servers.members() {
        items.push(loader.item_for_entry(Capability::Mcps, name, entry, provider, level));
    }
    items
}

/// An active item for an entry of the effective settings, whose members may come from several
/// layers. It is placed in the layer that says where the server is, not in one that only adjusts it.
pub fn merged_item(loader: &Loader, name: &str, entry: &Node, provider: &'static str) -> Item {
    let endpoints = ENDPOINTS.iter().filter_map(|member| entry.get(member));
    let defining_layer = endpoints.map(|node| node.origin.layer).max();

    let mut placed = entry.clone();
    if let Some(layer) = defining_layer
        && layer != entry.origin.layer
    {
        // The merged table has the origin of the lowest layer's, so take that of a member.
        let members = entry.children().map(|member| member.origin);
        let own = members.filter(|origin| origin.layer == layer);
        placed.origin = own
            .min_by_key(|origin| origin.key.map(|span| span.start()))
            .unwrap_or(entry.origin);
    }
    let level = loader.level_of(&placed);
    loader.item_for_entry(Capability::Mcps, name, &placed, provider, level)
}
