//! xcsh's fifteen providers. Version 19 has renamed Claude's two, and pointed them at `.xcsh`.

use super::{CONTEXT_FILE, FOLDER};
use crate::model::Capability::*;
use crate::model::Level;
use crate::targets::pi::discovery::Place::*;
use crate::targets::pi::discovery::Toggle::Gate;
use crate::targets::pi::discovery::common::{self, HOOKS, MARKDOWN};
use crate::targets::pi::discovery::{Flavour, Naming, Provider, Reader, Row, UserFolder};

pub const IN_V19: &[&Provider] = &in_order(&OWN, &OWN_PLUGINS);
pub const IN_MANUAL: &[&Provider] = &in_order(&CLAUDE, &CLAUDE_PLUGINS);

const fn in_order(
    second: &'static Provider,
    plugins: &'static Provider,
) -> [&'static Provider; 15] {
    [
        &NATIVE,
        second,
        plugins,
        &common::AGENTS,
        &CODEX,
        &common::GEMINI,
        &OPENCODE,
        &common::CURSOR,
        &common::WINDSURF,
        &common::CLINE,
        &common::GITHUB,
        &common::VSCODE,
        &BARE_CONTEXT_FILES,
        &common::MCP_JSON,
        &SSH_JSON,
    ]
}

const SCRIPTS: Reader = Reader::Files(&[], Naming::Without(&[".ts", ".js", ".sh", ".bash", ".py"]));

#[rustfmt::skip]
pub const NATIVE: Provider = Provider {
    project: FOLDER,
    user: UserFolder::UsualAgent,
    toggles: &[
        Gate("skills.enablePiProject", Skills, Some(Level::Project)),
        Gate("skills.enablePiUser", Skills, Some(Level::User)),
    ],
    rows: &[
        common::NATIVE_ROWS,
        &[Row(ContextFiles, &[User, NearestProject], CONTEXT_FILE, Reader::File)],
    ],
    ..common::NATIVE
};

pub const CLAUDE: Provider = Provider {
    project: ".claude",
    user: UserFolder::InHome(".claude"),
    toggles: &[
        Gate("skills.enableClaudeProject", Skills, Some(Level::Project)),
        Gate("skills.enableClaudeUser", Skills, Some(Level::User)),
    ],
    rows: &[
        common::CLAUDE_ROWS,
        &[
            Row(SlashCommands, &[User, Project], "commands", MARKDOWN),
            Row(Tools, &[User, Project], "tools", SCRIPTS),
        ],
    ],
    ..Provider::new("claude", 80)
};

pub const OWN: Provider = Provider {
    id: "xcsh",
    project: FOLDER,
    user: UserFolder::InHome(FOLDER),
    toggles: &[
        Gate("skills.enableXcshProject", Skills, Some(Level::Project)),
        Gate("skills.enableXcshUser", Skills, Some(Level::User)),
    ],
    ..CLAUDE
};

#[rustfmt::skip]
pub const CLAUDE_PLUGINS: Provider = Provider {
    prefixed: &[Skills, SlashCommands, Mcps],
    toggles: &[Gate("skills.enableClaudePlugins", Skills, None)],
    rows: &[&[
        Row(Skills, &[MarketplacePlugins], "skills", Reader::Skills),
        Row(SlashCommands, &[MarketplacePlugins], "commands", MARKDOWN),
        Row(Mcps, &[MarketplacePlugins], ".mcp.json", Reader::Servers(&Flavour::PLUGIN)),
        Row(Hooks, &[MarketplacePlugins], "hooks/pre", HOOKS),
        Row(Hooks, &[MarketplacePlugins], "hooks/post", HOOKS),
        Row(Tools, &[MarketplacePlugins], "tools", SCRIPTS),
    ]],
    ..Provider::new("claude-plugins", 70)
};

pub const OWN_PLUGINS: Provider = Provider {
    id: "xcsh-plugins",
    toggles: &[Gate("skills.enableXcshPlugins", Skills, None)],
    ..CLAUDE_PLUGINS
};

const CODEX_HOOKS: Reader = Reader::Files(&["ts", "js"], Naming::HookByPrefix);

pub const CODEX: Provider = Provider {
    toggles: &[Gate("skills.enableCodexUser", Skills, Some(Level::User))],
    rows: &[
        common::CODEX_ROWS,
        &[Row(Hooks, &[User, Project], "hooks", CODEX_HOOKS)],
    ],
    ..common::CODEX
};

#[rustfmt::skip]
pub const OPENCODE: Provider = Provider {
    rows: &[
        common::OPENCODE_ROWS,
        &[Row(Mcps, &[User, Cwd], "opencode.json", Reader::Servers(&Flavour::OPENCODE))],
    ],
    ..common::OPENCODE
};

#[rustfmt::skip]
const BARE_CONTEXT_FILES: Provider = Provider {
    rows: &[&[Row(ContextFiles, &[Upwards], CONTEXT_FILE, Reader::FileEvenIfEmpty)]],
    ..Provider::new("agents-md", 10)
};

const SSH_JSON: Provider = Provider {
    project: FOLDER,
    ..common::SSH_JSON
};
