//! The fifteen providers, as a table of what each reads.

use super::super::edition::Profile;
use super::mcp::{self, Flavour};
use crate::model::Capability::{self, *};

pub struct Provider {
    pub id: &'static str,
    pub priority: u8,
    /// Its folder below the home folder.
    pub user: &'static str,
    /// Its folder in a project.
    pub project: &'static str,
    /// In emission order.
    pub rows: &'static [Row],
}

/// A capability, the folders to look in, the path below each, and how to read it.
pub struct Row(
    pub Capability,
    pub &'static [At],
    pub &'static str,
    pub Scanner,
);

#[derive(Clone, Copy)]
pub enum At {
    /// The provider's project folder in the working folder.
    P,
    /// The provider's user folder.
    U,
    /// The native user folder.
    NativeU,
    /// The provider's project folder in each folder from the working one up to the repository root.
    Walk,
    /// Those folders themselves, unless their name starts with a dot.
    BareWalk,
    /// The first `.xcsh` on the way up that is not empty.
    Nearest,
    Cwd,
    /// The folder of `config.yml`.
    Agent,
    /// `.agent` and `.agents` at each step of the walk, then in the home folder.
    AgentFolders,
    PluginRoots,
}

#[derive(Clone, Copy)]
pub enum Scanner {
    Skill {
        needs_description: bool,
    },
    /// Files with these extensions (any, if none is listed), at any depth.
    Scan(&'static [&'static str], Naming),
    /// One file.
    File {
        even_empty: bool,
    },
    /// As `File`, counting as one step nearer than the working folder.
    InnerFile,
    NativeHooks,
    ToolFolders,
    Modules,
    /// The `extensions` array of the native `settings.json` files.
    ListedModules,
    ExtensionManifests {
        dot_folders: bool,
    },
    Servers(&'static Flavour),
    /// The first of the level's two files that has a server.
    FirstServers,
    ClineRules,
    Hosts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// The file name without its extension.
    Stem,
    /// The front matter's `name`, or a JSON file's, else the stem.
    Declared,
    /// Without `.instructions.md`, or if `required` is false, `.md`.
    Instruction { required: bool },
    /// Without a script's extension, and otherwise whole.
    Script,
    /// A hook whose type is its folder's name.
    ShellHook,
    /// A hook whose type is a prefix of its name.
    PrefixedHook,
}

use At::*;
use Naming::*;
use Scanner::*;

const MARKDOWN: Scanner = Scan(&["md"], Stem);
const NAMED_MARKDOWN: Scanner = Scan(&["md"], Declared);
const RULES: Scanner = Scan(&["md", "mdc"], Stem);
const SKILL: Scanner = Skill {
    needs_description: false,
};
const FILE: Scanner = File { even_empty: false };
const ANY_FILE: Scanner = File { even_empty: true };

const NATIVE: &[Row] = &[
    Row(
        Skills,
        &[Walk, NativeU],
        "skills",
        Skill {
            needs_description: true,
        },
    ),
    Row(SlashCommands, &[P, NativeU], "commands", MARKDOWN),
    Row(Prompts, &[P, NativeU], "prompts", MARKDOWN),
    Row(Rules, &[P, NativeU], "rules", RULES),
    Row(
        Instructions,
        &[P, NativeU],
        "instructions",
        Scan(&["md"], Instruction { required: false }),
    ),
    Row(Hooks, &[P, NativeU], "hooks/pre", NativeHooks),
    Row(Hooks, &[P, NativeU], "hooks/post", NativeHooks),
    Row(
        Tools,
        &[P, NativeU],
        "tools",
        Scan(&["json", "md", "ts", "js", "sh", "bash", "py"], Declared),
    ),
    Row(Tools, &[P, NativeU], "tools", ToolFolders),
    Row(
        ExtensionModules,
        &[P, NativeU],
        "extensions",
        Scanner::Modules,
    ),
    Row(
        ExtensionModules,
        &[P, NativeU],
        "settings.json",
        ListedModules,
    ),
    Row(
        Extensions,
        &[P, NativeU],
        "extensions",
        ExtensionManifests { dot_folders: false },
    ),
    Row(Mcps, &[P], "mcp.json", Servers(&mcp::NATIVE)),
    Row(Mcps, &[P], ".mcp.json", Servers(&mcp::NATIVE)),
    Row(Mcps, &[NativeU], "mcp.json", Servers(&mcp::NATIVE)),
    Row(Mcps, &[NativeU], ".mcp.json", Servers(&mcp::NATIVE)),
    Row(ContextFiles, &[NativeU, Nearest], "XCSH.md", FILE),
    Row(SystemPrompt, &[NativeU, Nearest], "SYSTEM.md", FILE),
];

const SECOND: &[Row] = &[
    Row(Skills, &[U, Walk], "skills", SKILL),
    Row(SlashCommands, &[U, P], "commands", MARKDOWN),
    Row(Hooks, &[U, P], "hooks/pre", Scan(&[], ShellHook)),
    Row(Hooks, &[U, P], "hooks/post", Scan(&[], ShellHook)),
    Row(Tools, &[U, P], "tools", Scan(&[], Script)),
    Row(ExtensionModules, &[U, P], "extensions", Scanner::Modules),
    Row(Mcps, &[U, P], "mcp.json", FirstServers),
    Row(ContextFiles, &[U, P], "CLAUDE.md", ANY_FILE),
    Row(SystemPrompt, &[U], "SYSTEM.md", ANY_FILE),
];

const PLUGINS: &[Row] = &[
    Row(Skills, &[PluginRoots], "skills", SKILL),
    Row(SlashCommands, &[PluginRoots], "commands", MARKDOWN),
    Row(Mcps, &[PluginRoots], ".mcp.json", Servers(&mcp::PLUGIN)),
    Row(Hooks, &[PluginRoots], "hooks/pre", Scan(&[], ShellHook)),
    Row(Hooks, &[PluginRoots], "hooks/post", Scan(&[], ShellHook)),
    Row(Tools, &[PluginRoots], "tools", Scan(&[], Script)),
];

const AGENTS: &[Row] = &[
    Row(Skills, &[AgentFolders], "skills", SKILL),
    Row(SlashCommands, &[AgentFolders], "commands", MARKDOWN),
    Row(Rules, &[AgentFolders], "rules", RULES),
    Row(Prompts, &[AgentFolders], "prompts", MARKDOWN),
    Row(ContextFiles, &[AgentFolders], "AGENTS.md", FILE),
    Row(SystemPrompt, &[AgentFolders], "SYSTEM.md", FILE),
];

const CODEX: &[Row] = &[
    Row(Skills, &[U, P], "skills", SKILL),
    Row(SlashCommands, &[U, P], "commands", NAMED_MARKDOWN),
    Row(Prompts, &[U, P], "prompts", NAMED_MARKDOWN),
    Row(Hooks, &[U, P], "hooks", Scan(&["ts", "js"], PrefixedHook)),
    Row(Tools, &[U, P], "tools", Scan(&["ts", "js"], Stem)),
    Row(ExtensionModules, &[U, P], "extensions", Scanner::Modules),
    Row(Mcps, &[U, P], "config.toml", Servers(&mcp::CODEX)),
    Row(ContextFiles, &[U], "AGENTS.md", FILE),
];

const GEMINI: &[Row] = &[
    Row(Mcps, &[U, P], "settings.json", Servers(&mcp::GEMINI)),
    Row(ContextFiles, &[U, P], "GEMINI.md", InnerFile),
    Row(SystemPrompt, &[U, P], "system.md", FILE),
    Row(
        Extensions,
        &[U, P],
        "extensions",
        ExtensionManifests { dot_folders: true },
    ),
    Row(ExtensionModules, &[U, P], "extensions", Scanner::Modules),
];

const OPENCODE: &[Row] = &[
    Row(Skills, &[U, P], "skills", SKILL),
    Row(SlashCommands, &[U, P], "commands", NAMED_MARKDOWN),
    Row(ExtensionModules, &[U, P], "plugins", Scanner::Modules),
    Row(Mcps, &[U, Cwd], "opencode.json", Servers(&mcp::OPENCODE)),
    Row(ContextFiles, &[U], "AGENTS.md", FILE),
];

const CURSOR: &[Row] = &[
    Row(Rules, &[U, P], "rules", RULES),
    Row(Mcps, &[U, P], "mcp.json", Servers(&mcp::CURSOR)),
];

const WINDSURF: &[Row] = &[
    Row(Rules, &[U], "memories/global_rules.md", FILE),
    Row(Rules, &[P], "rules", MARKDOWN),
    Row(Mcps, &[U, P], "mcp_config.json", Servers(&mcp::WINDSURF)),
];

const GITHUB: &[Row] = &[
    Row(ContextFiles, &[P], "copilot-instructions.md", InnerFile),
    Row(
        Instructions,
        &[P],
        "instructions",
        Scan(&["md"], Instruction { required: true }),
    ),
];

const MCP_JSON: &[Row] = &[
    Row(Mcps, &[Cwd], "mcp.json", Servers(&mcp::LOOSE)),
    Row(Mcps, &[Cwd], ".mcp.json", Servers(&mcp::LOOSE)),
];

/// In order. Ties keep this order too.
pub fn all(profile: &Profile) -> [Provider; 15] {
    let provider = |id, priority, user, project, rows| Provider {
        id,
        priority,
        user,
        project,
        rows,
    };
    let (second, folder) = profile.second;
    [
        provider("native", 100, "", ".xcsh", NATIVE),
        provider(second, 80, folder, folder, SECOND),
        provider(profile.plugins_provider, 70, "", "", PLUGINS),
        provider("agents", 70, "", "", AGENTS),
        provider("codex", 70, ".codex", ".codex", CODEX),
        provider("gemini", 60, ".gemini", ".gemini", GEMINI),
        provider("opencode", 55, ".config/opencode", ".opencode", OPENCODE),
        provider("cursor", 50, ".cursor", ".cursor", CURSOR),
        provider("windsurf", 50, ".codeium/windsurf", ".windsurf", WINDSURF),
        provider(
            "cline",
            40,
            "",
            "",
            &[Row(Rules, &[Cwd], ".clinerules", ClineRules)],
        ),
        provider("github", 30, "", ".github", GITHUB),
        provider(
            "vscode",
            20,
            "",
            ".vscode",
            &[Row(Mcps, &[P], "mcp.json", Servers(&mcp::VSCODE))],
        ),
        provider(
            "agents-md",
            10,
            "",
            "",
            &[Row(ContextFiles, &[BareWalk], "XCSH.md", ANY_FILE)],
        ),
        provider("mcp-json", 5, "", "", MCP_JSON),
        provider(
            "ssh-json",
            5,
            "",
            ".xcsh",
            &[
                Row(Ssh, &[P, Agent, Cwd], "ssh.json", Hosts),
                Row(Ssh, &[Cwd], ".ssh.json", Hosts),
            ],
        ),
    ]
}
