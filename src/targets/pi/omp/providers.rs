//! omp's providers. All are on, but those for other agents read the user's folder only on request.

use super::{CONTEXT_FILE, FOLDER};
use crate::model::Capability::*;
use crate::model::Level;
use crate::targets::pi::discovery::Place::*;
use crate::targets::pi::discovery::Toggle::{Gate, OptIn};
use crate::targets::pi::discovery::common::{
    self, CODE, HOOKS, MARKDOWN, NATIVE_SERVERS, RULES, TOOLS,
};
use crate::targets::pi::discovery::{Flavour, Naming, Provider, Reader, Row, UserFolder};

pub const ALL: &[&Provider] = &[
    &NATIVE,
    &PACKAGES,
    &CLAUDE,
    &STANDARD_PLUGINS,
    &CLAUDE_PLUGINS,
    &AGENTS,
    &CODEX,
    &GEMINI,
    &OPENCODE,
    &CURSOR,
    &WINDSURF,
    &common::CLINE,
    &GITHUB,
    &common::VSCODE,
    &BARE_AGENTS_FILES,
    &BARE_CLAUDE_FILES,
    &MANAGED_SKILLS,
    &common::MCP_JSON,
    &SSH_JSON,
];

#[rustfmt::skip]
pub const NATIVE: Provider = Provider {
    project: FOLDER,
    user: UserFolder::Agent,
    toggles: &[
        Gate("skills.enablePiProject", Skills, Some(Level::Project)),
        Gate("skills.enablePiUser", Skills, Some(Level::User)),
    ],
    rows: &[
        common::NATIVE_ROWS,
        &[
            Row(Rules, &[User], "RULES.md", Reader::StickyRule("RULES")),
            Row(Rules, &[NearestProject], "RULES.md", Reader::StickyRule("RULES@project")),
            Row(ContextFiles, &[User, NearestProject], CONTEXT_FILE, Reader::File),
        ],
    ],
    ..common::NATIVE
};

const PACKAGES: Provider = Provider {
    rows: &[&[
        Row(Skills, &[Packages], "skills", Reader::DescribedSkills),
        Row(SlashCommands, &[Packages], "commands", MARKDOWN),
        Row(Rules, &[Packages], "rules", RULES),
        Row(Prompts, &[Packages], "prompts", MARKDOWN),
        Row(Hooks, &[Packages], "hooks/pre", Reader::NativeHooks),
        Row(Hooks, &[Packages], "hooks/post", Reader::NativeHooks),
        Row(Tools, &[Packages], "tools", TOOLS),
        Row(Tools, &[Packages], "tools", Reader::ToolFolders),
        Row(Mcps, &[Packages], ".mcp.json", NATIVE_SERVERS),
        Row(Mcps, &[Packages], "mcp.json", NATIVE_SERVERS),
    ]],
    ..Provider::new("omp-plugins", 90)
};

#[rustfmt::skip]
pub const CLAUDE: Provider = Provider {
    project: ".claude",
    user: UserFolder::Movable { usual: ".claude", variable: "CLAUDE_CONFIG_DIR", opts_in: true },
    opt_in: &["claude"],
    walk_skips_home: true,
    toggles: &[
        OptIn("skills.enableClaudeUser", Skills),
        OptIn("commands.enableClaudeUser", SlashCommands),
        Gate("skills.enableClaudeProject", Skills, Some(Level::Project)),
        Gate("commands.enableClaudeProject", SlashCommands, Some(Level::Project)),
    ],
    rows: &[
        common::CLAUDE_ROWS,
        &[
            Row(SlashCommands, &[User, Project], "commands", Reader::NestedCommands),
            Row(Tools, &[User, Project], "tools", CODE),
        ],
    ],
    ..Provider::new("claude", 80)
};

#[rustfmt::skip]
const STANDARD_PLUGINS: Provider = Provider {
    prefixed: &[Mcps],
    rows: &[&[
        Row(Skills, &[StandardPlugins], "skills", Reader::StandardSkills),
        Row(Mcps, &[StandardPlugins], "mcp.json", Reader::Servers(&Flavour::STANDARD_PLUGIN)),
    ]],
    ..Provider::new("agent-plugins", 75)
};

#[rustfmt::skip]
pub const CLAUDE_PLUGINS: Provider = Provider {
    opt_in: &["claude-plugins", "claude"],
    prefixed: &[SlashCommands, Mcps],
    rows: &[&[
        Row(Skills, &[MarketplacePlugins], "skills", PLUGIN_SKILLS),
        Row(SlashCommands, &[MarketplacePlugins], "commands", PLUGIN_COMMANDS),
        Row(Rules, &[MarketplacePlugins], "rules", RULES),
        Row(Mcps, &[MarketplacePlugins], ".mcp.json", Reader::PluginServers),
        Row(Hooks, &[MarketplacePlugins], "hooks/pre", HOOKS),
        Row(Hooks, &[MarketplacePlugins], "hooks/post", HOOKS),
        Row(Tools, &[MarketplacePlugins], "tools", CODE),
    ]],
    ..Provider::new("claude-plugins", 70)
};

const PLUGIN_SKILLS: Reader = Reader::Declared {
    keys: &["skills"],
    keeps_usual: true,
    reader: &Reader::PluginSkills,
};

const PLUGIN_COMMANDS: Reader = Reader::Declared {
    keys: &["commands", "slash-commands"],
    keeps_usual: false,
    reader: &MARKDOWN,
};

const AGENTS: Provider = Provider {
    walk_skips_home: true,
    toggles: &[
        Gate("skills.enableAgentsProject", Skills, Some(Level::Project)),
        Gate("skills.enableAgentsUser", Skills, Some(Level::User)),
    ],
    ..common::AGENTS
};

const CODEX_HOOKS: Reader = Reader::Files(&["ts", "js"], Naming::HookByRequiredPrefix);

pub const CODEX: Provider = Provider {
    opt_in: &["codex"],
    toggles: &[OptIn("skills.enableCodexUser", Skills)],
    rows: &[
        common::CODEX_ROWS,
        &[Row(Hooks, &[User, Project], "hooks", CODEX_HOOKS)],
    ],
    ..common::CODEX
};

pub const GEMINI: Provider = Provider {
    opt_in: &["gemini"],
    ..common::GEMINI
};

#[rustfmt::skip]
pub const OPENCODE: Provider = Provider {
    opt_in: &["opencode"],
    toggles: &[
        OptIn("commands.enableOpencodeUser", SlashCommands),
        Gate("commands.enableOpencodeProject", SlashCommands, Some(Level::Project)),
    ],
    rows: &[
        common::OPENCODE_ROWS,
        &[Row(Mcps, &[User, Cwd, Project], "opencode", Reader::MergedServers)],
    ],
    ..common::OPENCODE
};

pub const CURSOR: Provider = Provider {
    opt_in: &["cursor"],
    ..common::CURSOR
};

const WINDSURF: Provider = Provider {
    opt_in: &["windsurf"],
    ..common::WINDSURF
};

const COPILOT_PROMPTS: Reader = Reader::Files(&["md"], Naming::DeclaredAndMustEndIn(".prompt.md"));
const COPILOT_RULES: Reader = Reader::NestedFiles(&["md"], Naming::CopilotRule);

#[rustfmt::skip]
const GITHUB: Provider = Provider {
    user: UserFolder::Movable { usual: ".copilot", variable: "COPILOT_HOME", opts_in: false },
    opt_in: &["github"],
    rows: &[
        common::GITHUB_ROWS,
        &[
            Row(ContextFiles, &[User], "copilot-instructions.md", Reader::File),
            Row(Skills, &[Project], "skills", Reader::DescribedSkills),
            Row(Prompts, &[Project], "prompts", COPILOT_PROMPTS),
            Row(Rules, &[Project], "instructions", COPILOT_RULES),
        ],
    ],
    ..common::GITHUB
};

#[rustfmt::skip]
const BARE_AGENTS_FILES: Provider = Provider {
    rows: &[&[Row(ContextFiles, &[UpwardsPastRepository], CONTEXT_FILE, Reader::File)]],
    ..Provider::new("agents-md", 10)
};

#[rustfmt::skip]
const BARE_CLAUDE_FILES: Provider = Provider {
    rows: &[&[Row(ContextFiles, &[UpwardsPastRepository], "CLAUDE.md", Reader::File)]],
    ..Provider::new("claude-md", 10)
};

#[rustfmt::skip]
const MANAGED_SKILLS: Provider = Provider {
    user: UserFolder::Agent,
    rows: &[&[Row(Skills, &[User], "managed-skills", Reader::DescribedSkills)]],
    ..Provider::new("omp-managed", 5)
};

const SSH_JSON: Provider = Provider {
    project: FOLDER,
    ..common::SSH_JSON
};
