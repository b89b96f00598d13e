//! MCP servers: each provider's way of reading an entry, and the filters that follow.

use std::path::Path;

use serde_json::json;

use super::scan::Spot;
use super::{Candidate, Content, Discovery};
use crate::environment::paths::text_of;
use crate::formats::dotenv::Expansion;
use crate::model::{Capability, Level, Node, Value};

const KNOWN_TRANSPORTS: [&str; 3] = ["stdio", "http", "sse"];
const BROWSER_NAMES: &[&str] = &[
    "puppeteer",
    "playwright",
    "browserbase",
    "browser-tools",
    "browser-use",
    "browser",
];
const BROWSER_HOSTS: &[&str] = &["browserbase.com", "browser-use.com"];
const BROWSER_PACKAGES: &[&str] = &[
    "@modelcontextprotocol/server-puppeteer",
    "@playwright/mcp",
    "@browserbasehq/mcp-server-browserbase",
    "@agentdeskai/browser-tools-mcp",
    "@agent-infra/mcp-server-browser",
    "puppeteer-mcp",
    "playwright-mcp",
    "pptr-mcp",
    "browser-use-mcp",
    "mcp-browser-use",
];

/// How one provider reads its server entries.
pub struct Flavour {
    under: &'static str,
    transport: Transport,
    enabled: Enabled,
    non_table: NonTable,
    expands: Expands,
    /// The endpoint keys that count only if they are strings.
    strings_only: &'static [&'static str],
}

enum Transport {
    AsWritten,
    /// This key, if it holds a known transport.
    IfKnown(&'static str),
    FromEndpoint,
    LocalOrRemote,
}

enum Enabled {
    NotRead,
    Boolean,
    BooleanOrWord,
}

#[derive(PartialEq, Eq)]
enum NonTable {
    Skipped,
    Invalid,
    /// Invalid, and null makes the provider give nothing.
    NullFails,
}

enum Expands {
    Everything,
    AllButType,
    PluginRoot,
    Nothing,
}

pub const WINDSURF: Flavour = Flavour {
    under: "mcpServers",
    transport: Transport::AsWritten,
    enabled: Enabled::NotRead,
    non_table: NonTable::Skipped,
    expands: Expands::Everything,
    strings_only: &[],
};
const SECOND: Flavour = Flavour {
    non_table: NonTable::NullFails,
    ..WINDSURF
};
pub const NATIVE: Flavour = Flavour {
    enabled: Enabled::BooleanOrWord,
    ..SECOND
};
pub const LOOSE: Flavour = Flavour {
    enabled: Enabled::Boolean,
    expands: Expands::AllButType,
    ..SECOND
};
pub const CURSOR: Flavour = Flavour {
    transport: Transport::IfKnown("type"),
    ..SECOND
};
pub const PLUGIN: Flavour = Flavour {
    enabled: Enabled::Boolean,
    expands: Expands::PluginRoot,
    ..WINDSURF
};
pub const GEMINI: Flavour = Flavour {
    transport: Transport::IfKnown("type"),
    strings_only: &["command", "url"],
    ..WINDSURF
};
pub const VSCODE: Flavour = Flavour {
    under: "mcp.servers",
    transport: Transport::IfKnown("transport"),
    ..GEMINI
};
pub const OPENCODE: Flavour = Flavour {
    under: "mcp",
    transport: Transport::LocalOrRemote,
    enabled: Enabled::Boolean,
    strings_only: &["url"],
    ..WINDSURF
};
pub const CODEX: Flavour = Flavour {
    under: "mcp_servers",
    transport: Transport::FromEndpoint,
    non_table: NonTable::Invalid,
    expands: Expands::Nothing,
    ..WINDSURF
};

pub struct Server {
    transport: Option<String>,
    command: Option<String>,
    url: Option<String>,
    arguments: Vec<String>,
    enabled: bool,
}

impl Server {
    fn read(entry: &Node, flavour: &Flavour) -> Self {
        let endpoint = |key| {
            let value = entry.get(key).filter(|value| value.is_truthy());
            value
                .filter(|value| value.as_str().is_some() || !flavour.strings_only.contains(&key))
                .map(Node::bare)
        };
        let (command, url) = (endpoint("command"), endpoint("url"));
        let from_endpoint = || {
            url.as_ref()
                .map(|_| "http")
                .or(command.as_ref().map(|_| "stdio"))
        };
        let transport = match (&flavour.transport, entry.str_at("type")) {
            (Transport::AsWritten, _) => entry
                .get("type")
                .filter(|kind| !kind.is_null())
                .map(Node::bare),
            (Transport::IfKnown(key), _) => entry
                .str_at(key)
                .filter(|kind| KNOWN_TRANSPORTS.contains(kind))
                .map(str::to_owned),
            (Transport::LocalOrRemote, Some("local")) => Some("stdio".to_owned()),
            (Transport::LocalOrRemote, Some("remote")) => Some("http".to_owned()),
            (Transport::LocalOrRemote | Transport::FromEndpoint, _) => {
                from_endpoint().map(str::to_owned)
            }
        };
        let enabled = match (
            &flavour.enabled,
            entry.get("enabled").map(|enabled| &enabled.value),
        ) {
            (Enabled::Boolean | Enabled::BooleanOrWord, Some(Value::Bool(enabled))) => *enabled,
            (Enabled::BooleanOrWord, Some(Value::Text(word))) => {
                !matches!(word.to_lowercase().as_str(), "false" | "0")
            }
            _ => true,
        };
        Self {
            transport,
            command,
            url,
            arguments: entry.strings_at("args").map(str::to_owned).collect(),
            enabled,
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        match (self.transport.as_deref(), &self.command, &self.url) {
            (_, None, None) => Some("It has neither a command nor a url."),
            (Some("stdio"), None, _) => Some("Its transport is stdio, but it has no command."),
            (Some("http" | "sse"), _, None) => Some("Its transport needs a url."),
            _ => None,
        }
    }

    fn is_remote(&self) -> bool {
        self.transport
            .as_deref()
            .map_or(self.command.is_none(), |transport| {
                matches!(transport, "http" | "sse")
            })
    }

    fn url_holds(&self, texts: &[&str]) -> bool {
        self.is_remote() && holds(&self.url, texts)
    }
}

fn holds<'a>(values: impl IntoIterator<Item = &'a String>, texts: &[&str]) -> bool {
    values
        .into_iter()
        .map(|value| value.to_lowercase())
        .any(|value| texts.iter().any(|text| value.contains(text)))
}

impl Discovery<'_, '_> {
    /// False if an entry makes the whole provider fail.
    pub(super) fn servers(&mut self, spot: &Spot, path: &Path, flavour: &Flavour) -> bool {
        let Some(data) = self.data(path) else {
            return true;
        };
        let mut intact = true;
        for (name, written) in data.root.members_at(flavour.under) {
            intact &= !(written.is_null() && flavour.non_table == NonTable::NullFails);
            let mut entry = written.clone();
            for (key, member) in entry.members_mut() {
                match flavour.expands {
                    Expands::AllButType if matches!(key, "type" | "enabled") => {}
                    Expands::Everything | Expands::AllButType => {
                        drop(Expansion::BRACES.apply_to(member, |name| self.variables.raw(name)))
                    }
                    Expands::PluginRoot if matches!(key, "command" | "args" | "env" | "cwd") => {
                        insert_plugin_root(member, &spot.folder)
                    }
                    Expands::PluginRoot | Expands::Nothing => {}
                }
            }
            let server = Server::read(&entry, flavour);
            let mut candidate = spot.candidate(Capability::Mcps, name, path);
            if entry.is_scalar() && flavour.non_table == NonTable::Skipped {
                candidate.item.invalidate("Its entry is not a table.");
            }
            candidate.item.line = self.loader.report().line(written.origin);
            candidate.item.definition = Some(entry);
            self.found.push(Candidate {
                flaw: candidate.flaw.or(server.flaw()),
                content: Content::Server(server),
                ..candidate
            });
        }
        intact
    }

    pub(super) fn first_servers(&mut self, spot: &Spot, path: &Path) -> bool {
        let preferred = match spot.level {
            Level::User => self
                .loader
                .env
                .home
                .join(format!("{}.json", self.launch.profile.second.1)),
            _ => path.with_file_name(".mcp.json"),
        };
        let has_servers = self
            .data(&preferred)
            .is_some_and(|data| data.root.members_at(SECOND.under).next().is_some());
        self.servers(spot, if has_servers { &preferred } else { path }, &SECOND)
    }

    pub(super) fn filter_servers(&mut self) {
        let list = self.launch.folders.agent.join("mcp.json");
        let data = self.data(&list);
        let list_is_broken = self.loader.env.is_file(&list)
            && data
                .as_ref()
                .is_none_or(|data| data.source.text().is_empty());
        let switched_off: Vec<_> = data
            .iter()
            .flat_map(|data| data.root.items_at("disabledServers"))
            .filter_map(Node::as_str)
            .collect();
        let list = self.loader.report().short(&list);
        let (project_on, browser_on) = (
            self.settings.truthy_at("mcp.enableProjectConfig"),
            self.settings.truthy_at("browser.enabled"),
        );
        for Candidate { item, content, .. } in self.active(Capability::Mcps) {
            let Content::Server(server) = content else {
                continue;
            };
            let name = item.name.to_lowercase();
            let runs = |texts| !server.is_remote() && holds(&server.arguments, texts);
            let is_browser = BROWSER_NAMES.contains(&name.as_str())
                || server.url_holds(BROWSER_HOSTS)
                || runs(BROWSER_PACKAGES)
                || !server.is_remote() && holds(&server.command, BROWSER_PACKAGES);
            if list_is_broken {
                item.disable(format!(
                    "{list} is not valid JSON, and that drops every server."
                ));
            } else if item.level == Level::Project && !project_on {
                item.disable_until(
                    "mcp.enableProjectConfig is off.",
                    "mcp.enableProjectConfig",
                    json!(true),
                );
            } else if !server.enabled {
                item.disable("Its entry says enabled: false.");
            } else if switched_off.contains(&item.name.as_str()) {
                item.disable(format!("It is in disabledServers of {list}."));
            } else if name == "exa" || server.url_holds(&["mcp.exa.ai"]) || runs(&["mcp.exa.ai"]) {
                item.disable("xcsh drops Exa servers in favour of its own integration.");
            } else if browser_on && is_browser {
                item.disable_until(
                    "xcsh drops browser servers while its own browser tool is on.",
                    "browser.enabled",
                    json!(false),
                );
            } else if !server.is_remote() && server.command.is_none() {
                item.invalidate("Its transport is unknown and it has no command.");
            }
        }
    }
}

fn insert_plugin_root(value: &mut Node, root: &Path) {
    let root = text_of(root);
    value.walk_mut(&mut |_, node| {
        if let Value::Text(text) = &mut node.value {
            *text = text
                .replace("${XCSH_PLUGIN_ROOT}", &root)
                .replace("${CLAUDE_PLUGIN_ROOT}", &root);
        }
    });
}
