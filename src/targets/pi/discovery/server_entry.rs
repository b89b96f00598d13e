//! One MCP server's entry, which each provider reads in its own way.

use std::path::PathBuf;

use super::ServerStyle;
use crate::model::{Node, Value};

const KNOWN_TRANSPORTS: [&str; 3] = ["stdio", "http", "sse"];

/// How one provider reads its file of servers.
pub struct Flavour {
    /// The dotted key of the table of servers.
    pub(super) under: &'static str,
    transport: Transport,
    enabled: Enabled,
    pub(super) non_table: NonTable,
    pub(super) expands: Expands,
    /// The endpoints that count only if they are strings. Otherwise any true value does.
    strings_only: &'static [&'static str],
}

enum Transport {
    /// The member `type`, whatever it holds.
    AsWritten,
    /// This member, if it holds a known transport.
    IfKnown(&'static str),
    /// A url means `http`, and a command `stdio`.
    FromEndpoint,
    /// The same, unless `type` is `local` or `remote`.
    LocalOrRemote,
}

/// How the member `enabled` is read.
enum Enabled {
    /// Not at all, unless the brand has [`ServerStyle::Uniform`].
    NotRead,
    Boolean,
    /// Also as the strings `false` and `0`.
    BooleanOrWord,
}

/// What becomes of an entry that is no table.
#[derive(PartialEq, Eq)]
pub(super) enum NonTable {
    Skipped,
    Invalid,
    /// Invalid, and a null makes the provider give no server at all.
    NullFails,
}

/// Which `${NAME}` references are replaced.
#[derive(PartialEq, Eq)]
pub(super) enum Expands {
    Everything,
    AllButType,
    /// Only the variable for the plugin's folder, and only where a program is named.
    PluginRoot,
    Nothing,
}

impl Flavour {
    pub const WINDSURF: Self = Self {
        under: "mcpServers",
        transport: Transport::AsWritten,
        enabled: Enabled::NotRead,
        non_table: NonTable::Skipped,
        expands: Expands::Everything,
        strings_only: &[],
    };
    pub const CLAUDE: Self = Self {
        non_table: NonTable::NullFails,
        ..Self::WINDSURF
    };
    pub const NATIVE: Self = Self {
        enabled: Enabled::BooleanOrWord,
        ..Self::CLAUDE
    };
    /// An `mcp.json` that lies in the working folder itself.
    pub const BARE: Self = Self {
        enabled: Enabled::Boolean,
        expands: Expands::AllButType,
        ..Self::CLAUDE
    };
    pub const CURSOR: Self = Self {
        transport: Transport::IfKnown("type"),
        ..Self::CLAUDE
    };
    pub const PLUGIN: Self = Self {
        enabled: Enabled::Boolean,
        expands: Expands::PluginRoot,
        ..Self::WINDSURF
    };
    /// A plugin that follows the Agent Plugins standard.
    pub const STANDARD_PLUGIN: Self = Self {
        transport: Transport::FromEndpoint,
        ..Self::PLUGIN
    };
    pub const GEMINI: Self = Self {
        transport: Transport::IfKnown("type"),
        strings_only: &["command", "url"],
        ..Self::WINDSURF
    };
    pub const VSCODE: Self = Self {
        under: "mcp.servers",
        transport: Transport::IfKnown("transport"),
        ..Self::GEMINI
    };
    pub const OPENCODE: Self = Self {
        under: "mcp",
        transport: Transport::LocalOrRemote,
        enabled: Enabled::Boolean,
        strings_only: &["url"],
        ..Self::WINDSURF
    };
    pub const CODEX: Self = Self {
        under: "mcp_servers",
        transport: Transport::FromEndpoint,
        non_table: NonTable::Invalid,
        expands: Expands::Nothing,
        ..Self::WINDSURF
    };
}

/// What the program makes of one entry.
pub struct Server {
    transport: Option<String>,
    command: Option<String>,
    url: Option<String>,
    arguments: Vec<String>,
    pub(super) is_enabled: bool,
    /// The entry is a null, for which its provider gives no server at all.
    pub(super) fails_provider: bool,
    /// The folder of the plugin that brings it.
    pub(super) plugin_folder: Option<PathBuf>,
}

impl Server {
    pub(super) fn read(entry: &Node, flavour: &Flavour, style: ServerStyle) -> Self {
        let endpoint = |key| {
            let value = entry.get(key).filter(|value| value.is_truthy())?;
            let counts = value.as_str().is_some() || !flavour.strings_only.contains(&key);
            counts.then(|| value.bare())
        };
        let enabled = entry.get("enabled").map(|node| &node.value);
        let is_enabled = match (&flavour.enabled, enabled) {
            (Enabled::NotRead, _) if style == ServerStyle::PerProvider => true,
            (_, Some(Value::Bool(is_enabled))) => *is_enabled,
            (Enabled::BooleanOrWord, Some(Value::Text(word))) => {
                word != "0" && !word.eq_ignore_ascii_case("false")
            }
            _ => true,
        };
        let mut server = Self {
            transport: None,
            command: endpoint("command"),
            url: endpoint("url"),
            arguments: entry.strings_at("args").map(str::to_owned).collect(),
            is_enabled,
            plugin_folder: None,
            fails_provider: entry.is_null() && flavour.non_table == NonTable::NullFails,
        };
        server.transport = server.transport_by(&flavour.transport, entry);
        if style == ServerStyle::Uniform {
            server.split_command_list(entry);
        }
        server
    }

    fn transport_by(&self, rule: &Transport, entry: &Node) -> Option<String> {
        let transport = match (rule, entry.str_at("type")) {
            (Transport::AsWritten, _) => {
                let written = entry.get("type").filter(|node| !node.is_null());
                return written.map(Node::bare);
            }
            (Transport::IfKnown(key), _) => entry
                .str_at(key)
                .filter(|word| KNOWN_TRANSPORTS.contains(word))?,
            (Transport::LocalOrRemote, Some("local")) => "stdio",
            (Transport::LocalOrRemote, Some("remote")) => "http",
            _ if self.url.is_some() => "http",
            _ if self.command.is_some() => "stdio",
            _ => return None,
        };
        Some(transport.to_owned())
    }

    /// OpenCode writes the program and its arguments as one list.
    fn split_command_list(&mut self, entry: &Node) {
        if let Some((program, arguments)) = entry.items_at("command").split_first() {
            self.command = program.as_str().map(str::to_owned);
            self.arguments.splice(..0, arguments.iter().map(Node::bare));
        }
    }

    pub(super) fn flaw(&self) -> Option<&'static str> {
        match (self.transport.as_deref(), &self.command, &self.url) {
            (_, None, None) => Some("It has neither a command nor a url."),
            (Some("stdio"), None, _) => Some("Its transport is stdio, but it has no command."),
            (Some("http" | "sse"), _, None) => Some("Its transport needs a url."),
            _ => None,
        }
    }

    fn is_remote(&self) -> bool {
        match self.transport.as_deref() {
            Some(transport) => matches!(transport, "http" | "sse"),
            None => self.command.is_none(),
        }
    }

    /// A transport that the program does not know counts as `stdio`.
    pub(super) fn lacks_command(&self) -> bool {
        !self.is_remote() && self.command.is_none()
    }

    /// The url, if that is how the server is reached.
    pub(super) fn used_url(&self) -> Option<&str> {
        if !self.is_remote() {
            return None;
        }
        self.url.as_deref()
    }

    /// The program, if the server is started as one.
    pub(super) fn used_command(&self) -> Option<&str> {
        if self.is_remote() {
            return None;
        }
        self.command.as_deref()
    }

    pub(super) fn used_arguments(&self) -> &[String] {
        if self.is_remote() {
            &[]
        } else {
            &self.arguments
        }
    }

    /// A text that is equal for two entries that connect to the same server in the same way.
    pub(super) fn connection(&self, entry: &Node) -> String {
        let mut facts = if self.is_remote() {
            serde_json::json!({
                "transport": self.transport.as_deref().unwrap_or("http"),
                "url": self.url,
                "headers": entry.get("headers").or(entry.get("http_headers")),
            })
        } else {
            serde_json::json!({
                "command": self.command,
                "args": self.arguments,
                "env": entry.get("environment").or(entry.get("env")),
                "cwd": entry.get("cwd"),
            })
        };
        facts["login"] = serde_json::json!([entry.get("auth"), entry.get("oauth")]);
        facts.sort_all_objects();
        facts.to_string()
    }
}
