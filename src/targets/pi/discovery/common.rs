//! The providers, as far as all brands agree on them. A brand's own table starts from these.

use super::Naming::*;
use super::Place::*;
use super::{Flavour, Provider, Reader, Row, UserFolder};
use crate::model::Capability::*;

pub const MARKDOWN: Reader = Reader::Files(&["md"], Stem);
pub const RULES: Reader = Reader::Files(&["md", "mdc"], Stem);
pub const HOOKS: Reader = Reader::Files(&[], HookByFolder);
pub const CODE: Reader = Reader::Files(&["ts", "js"], Stem);
pub const TOOLS: Reader = Reader::Files(&["json", "md", "ts", "js", "sh", "bash", "py"], Declared);
const NAMED_MARKDOWN: Reader = Reader::Files(&["md"], Declared);
const INSTRUCTIONS: Reader = Reader::Files(&["md"], Without(&[".instructions.md", ".md"]));
const COPILOT_INSTRUCTIONS: Reader = Reader::NestedFiles(&["md"], MustEndIn(".instructions.md"));
pub const NATIVE_SERVERS: Reader = Reader::Servers(&Flavour::NATIVE);

pub const NATIVE: Provider = Provider::new("native", 100);

#[rustfmt::skip]
pub const NATIVE_ROWS: &[Row] = &[
    Row(Skills, &[ProjectUpwards, User], "skills", Reader::DescribedSkills),
    Row(SlashCommands, &[Project, User], "commands", MARKDOWN),
    Row(Prompts, &[Project, User], "prompts", MARKDOWN),
    Row(Rules, &[Project, User], "rules", RULES),
    Row(Instructions, &[Project, User], "instructions", INSTRUCTIONS),
    Row(Hooks, &[Project, User], "hooks/pre", Reader::NativeHooks),
    Row(Hooks, &[Project, User], "hooks/post", Reader::NativeHooks),
    Row(Tools, &[Project, User], "tools", TOOLS),
    Row(Tools, &[Project, User], "tools", Reader::ToolFolders),
    Row(ExtensionModules, &[Project, User], "extensions", Reader::Modules),
    Row(ExtensionModules, &[Project, User], "settings.json", Reader::ListedModules),
    Row(Extensions, &[Project, User], "extensions", Reader::Extensions),
    Row(Mcps, &[Project], "mcp.json", NATIVE_SERVERS),
    Row(Mcps, &[Project], ".mcp.json", NATIVE_SERVERS),
    Row(Mcps, &[User], "mcp.json", NATIVE_SERVERS),
    Row(Mcps, &[User], ".mcp.json", NATIVE_SERVERS),
    Row(SystemPrompt, &[User, NearestProject], "SYSTEM.md", Reader::File),
];

#[rustfmt::skip]
pub const CLAUDE_ROWS: &[Row] = &[
    Row(Skills, &[User, ProjectUpwards], "skills", Reader::Skills),
    Row(Hooks, &[User, Project], "hooks/pre", HOOKS),
    Row(Hooks, &[User, Project], "hooks/post", HOOKS),
    Row(ExtensionModules, &[User, Project], "extensions", Reader::Modules),
    Row(Mcps, &[User, Project], "mcp.json", Reader::ClaudeServers),
    Row(ContextFiles, &[User, Project], "CLAUDE.md", Reader::FileEvenIfEmpty),
    Row(SystemPrompt, &[User], "SYSTEM.md", Reader::FileEvenIfEmpty),
];

#[rustfmt::skip]
pub const AGENTS: Provider = Provider {
    rows: &[&[
        Row(Skills, &[SharedFolders], "skills", Reader::Skills),
        Row(SlashCommands, &[SharedFolders], "commands", MARKDOWN),
        Row(Rules, &[SharedFolders], "rules", RULES),
        Row(Prompts, &[SharedFolders], "prompts", MARKDOWN),
        Row(ContextFiles, &[SharedFolders], "AGENTS.md", Reader::File),
        Row(SystemPrompt, &[SharedFolders], "SYSTEM.md", Reader::File),
    ]],
    ..Provider::new("agents", 70)
};

pub const CODEX: Provider = Provider {
    project: ".codex",
    user: UserFolder::InHome(".codex"),
    ..Provider::new("codex", 70)
};

#[rustfmt::skip]
pub const CODEX_ROWS: &[Row] = &[
    Row(Skills, &[User, Project], "skills", Reader::Skills),
    Row(SlashCommands, &[User, Project], "commands", NAMED_MARKDOWN),
    Row(Prompts, &[User, Project], "prompts", NAMED_MARKDOWN),
    Row(Tools, &[User, Project], "tools", CODE),
    Row(ExtensionModules, &[User, Project], "extensions", Reader::Modules),
    Row(Mcps, &[User, Project], "config.toml", Reader::Servers(&Flavour::CODEX)),
    Row(ContextFiles, &[User], "AGENTS.md", Reader::File),
];

#[rustfmt::skip]
pub const GEMINI: Provider = Provider {
    project: ".gemini",
    user: UserFolder::InHome(".gemini"),
    rows: &[&[
        Row(Mcps, &[User, Project], "settings.json", Reader::Servers(&Flavour::GEMINI)),
        Row(ContextFiles, &[User, Project], "GEMINI.md", Reader::InnerFile),
        Row(SystemPrompt, &[User, Project], "system.md", Reader::File),
        Row(Extensions, &[User, Project], "extensions", Reader::GeminiExtensions),
        Row(ExtensionModules, &[User, Project], "extensions", Reader::Modules),
    ]],
    ..Provider::new("gemini", 60)
};

pub const OPENCODE: Provider = Provider {
    project: ".opencode",
    user: UserFolder::InHome(".config/opencode"),
    ..Provider::new("opencode", 55)
};

#[rustfmt::skip]
pub const OPENCODE_ROWS: &[Row] = &[
    Row(Skills, &[User, Project], "skills", Reader::Skills),
    Row(SlashCommands, &[User, Project], "commands", NAMED_MARKDOWN),
    Row(ExtensionModules, &[User, Project], "plugins", Reader::Modules),
    Row(ContextFiles, &[User], "AGENTS.md", Reader::File),
];

#[rustfmt::skip]
pub const CURSOR: Provider = Provider {
    project: ".cursor",
    user: UserFolder::InHome(".cursor"),
    rows: &[&[
        Row(Rules, &[User, Project], "rules", RULES),
        Row(Mcps, &[User, Project], "mcp.json", Reader::Servers(&Flavour::CURSOR)),
    ]],
    ..Provider::new("cursor", 50)
};

#[rustfmt::skip]
pub const WINDSURF: Provider = Provider {
    project: ".windsurf",
    user: UserFolder::InHome(".codeium/windsurf"),
    rows: &[&[
        Row(Rules, &[User], "memories/global_rules.md", Reader::File),
        Row(Rules, &[Project], "rules", MARKDOWN),
        Row(Mcps, &[User, Project], "mcp_config.json", Reader::Servers(&Flavour::WINDSURF)),
    ]],
    ..Provider::new("windsurf", 50)
};

pub const CLINE: Provider = Provider {
    rows: &[&[Row(Rules, &[Cwd], ".clinerules", Reader::ClineRules)]],
    ..Provider::new("cline", 40)
};

#[rustfmt::skip]
pub const GITHUB: Provider = Provider {
    project: ".github",
    rows: &[GITHUB_ROWS],
    ..Provider::new("github", 30)
};

#[rustfmt::skip]
pub const GITHUB_ROWS: &[Row] = &[
    Row(ContextFiles, &[Project], "copilot-instructions.md", Reader::InnerFile),
    Row(Instructions, &[Project], "instructions", COPILOT_INSTRUCTIONS),
];

#[rustfmt::skip]
pub const VSCODE: Provider = Provider {
    project: ".vscode",
    rows: &[&[Row(Mcps, &[Project], "mcp.json", Reader::Servers(&Flavour::VSCODE))]],
    ..Provider::new("vscode", 20)
};

pub const MCP_JSON: Provider = Provider {
    rows: &[&[
        Row(Mcps, &[Cwd], "mcp.json", Reader::Servers(&Flavour::BARE)),
        Row(Mcps, &[Cwd], ".mcp.json", Reader::Servers(&Flavour::BARE)),
    ]],
    ..Provider::new("mcp-json", 5)
};

/// A brand adds its own project folder.
pub const SSH_JSON: Provider = Provider {
    user: UserFolder::Agent,
    rows: &[&[
        Row(Ssh, &[Project, User, Cwd], "ssh.json", Reader::Hosts),
        Row(Ssh, &[Cwd], ".ssh.json", Reader::Hosts),
    ]],
    ..Provider::new("ssh-json", 5)
};

// The sources below are no providers to the program. Their items join after the names have
// competed, and `disabledProviders` cannot name them.

/// The folders in `skills.customDirectories`.
pub(super) const CUSTOM: Provider = Provider::new("custom", 0);
pub(super) const NPM_PLUGIN: Provider = Provider::new("npm-plugin", 0);
/// The paths in the setting `extensions`.
pub(super) const SETTING: Provider = Provider::new("setting", 0);
