//! The little that whyconf takes from `~/.claude.json`, which also holds history and account data.

use crate::cascade::{Loader, OnBroken};
use crate::environment::{Platform, paths};
use crate::model::{KeyPath, Layer, Node, Origin, Role, Table};
use crate::targets::claude::JSON;
use crate::targets::claude::places::{Project, state_file};

/// Copied to the user's settings at start, if those lack them.
const DISPLAY_KEYS: [&str; 4] = ["theme", "verbose", "editorMode", "autoCompactEnabled"];
const ABOUT: &str =
    "Holds trust and MCP servers. Its display keys count where your settings lack them.";

#[derive(Default)]
pub struct State {
    /// The servers for every project.
    pub user_servers: Node,
    /// What is filed under this project.
    pub entry: Node,
    /// No file says this. It is set when whyconf assumes that every question was answered with yes.
    pub approves_every_server: bool,
}

/// Adds the `state` layer, which keeps only the display keys.
pub fn read(loader: &mut Loader, project: &Project) -> State {
    let env = loader.env;
    let mut name = paths::text_of(&project.identity);
    if env.platform == Platform::Windows {
        name = name.replace('\\', "/");
    }
    let entry_key = KeyPath::from_iter(["projects", &name]);
    // The file grows to many megabytes, nearly all of them about other projects.
    let mut keys = vec![entry_key.clone(), KeyPath::dotted("mcpServers")];
    keys.extend(DISPLAY_KEYS.map(KeyPath::dotted));

    let mut layer = Layer::new("state", Role::AgentState, ABOUT);
    layer.private = true;
    let id = loader.add_file_parts(layer, &state_file(env), JSON, OnBroken::Stops, &keys);
    let is_loaded = loader.report().layer(id).is_loaded();

    let mut state = State::default();
    loader.rewrite(id, |_, tree| {
        if is_loaded {
            state.user_servers = tree.take_at("mcpServers").unwrap_or_default();
            state.entry = tree.take(&entry_key).unwrap_or_default();
        }
        let mut display = Table::default();
        for key in DISPLAY_KEYS {
            if let Some(value) = tree.take_at(key) {
                display.insert(key.to_owned(), value);
            }
        }
        *tree = Node::new(display, Origin::of(id));
    });
    if env.assumes_consent() {
        for answer in [
            "hasTrustDialogAccepted",
            "hasClaudeMdExternalIncludesApproved",
        ] {
            state
                .entry
                .put_at(answer, Node::new(true, Origin::default()));
        }
        state.approves_every_server = true;
    }
    state
}
