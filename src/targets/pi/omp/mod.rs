//! oh-my-pi, whose command is `omp`.

mod migrations;
mod models;
mod prompt;
mod providers;
mod settings;

use std::sync::LazyLock;

use super::brand::Brand;
use super::discovery::{
    ContextRules, FilterTime, HeaderRescue, ItemRules, OtherRegistry, PluginRules, Repeats,
    RuleStyle, ServerRules, ServerStyle, SkillRules, UserFile,
};
use super::folders::{FolderRules, LateFiles};
use super::{Choice, Pi};
use crate::discover::Walk;
use crate::environment::Flag;
use crate::model::{Capability, Dialect, Node, Schema};
use crate::targets::Info;

const FOLDER: &str = ".omp";
const CONTEXT_FILE: &str = "AGENTS.md";
const VERSION: &str = "18.2.3";

pub static OMP: Pi = Pi {
    info: Info {
        id: "omp",
        title: "oh-my-pi",
        flags: &[
            Flag::Set,
            Flag::Config,
            Flag::Profile,
            Flag::Install,
            Flag::Tools,
        ],
        compared: &[
            Capability::ContextFiles,
            Capability::Skills,
            Capability::Mcps,
        ],
        has_prompt: true,
        has_permissions: false,
    },
    main_edition: &BRAND,
    // Many agents read `AGENTS.md`, so that is no sign of this one.
    project_markers: &[FOLDER],
    choose_edition: |_| Choice {
        brand: &BRAND,
        reason: None,
    },
};

const BRAND: Brand = Brand {
    name: "omp",
    edition: VERSION,
    version: VERSION,
    package: "@oh-my-pi/pi-coding-agent",
    folder: FOLDER,
    context_file: CONTEXT_FILE,
    variable_prefix: "OMP_",
    yaml: Dialect::YAML,
    schema: || &SCHEMA,
    providers: providers::ALL,
    other_roots: &[&providers::CLAUDE, &providers::CODEX, &providers::GEMINI],
    folders: FolderRules {
        profile_variables: &["OMP_PROFILE", "PI_PROFILE"],
        late_files: LateFiles::MoveFolders,
    },
    settings: settings::RULES,
    models: models::RULES,
    items: ITEMS,
    prompt: prompt::RULES,
};

const ITEMS: ItemRules = ItemRules {
    scan: Walk {
        max_depth: 0,
        follows_links: false,
        includes_hidden: false,
        obeys_ignore_files: true,
        sorted: true,
    },
    modules_follow_links: true,
    header_rescue: HeaderRescue::QuotesThenLines,
    filter_time: FilterTime::BeforeNamesCompete,
    never_loaded: &[
        Capability::Prompts,
        Capability::Instructions,
        Capability::Extensions,
    ],
    skills: SkillRules {
        need_any_toggle: false,
        custom_folders_win: true,
        hiding_keys: &["hide", "disableModelInvocation"],
    },
    rules: RuleStyle::Extended,
    servers: ServerRules {
        style: ServerStyle::Uniform,
        empty_takes_fallback: true,
        has_own_browser: |settings| settings.truthy_at("browser.enabled") && has_eval(settings),
        own_exa_tool: Some("web_search_exa"),
        are_started: true,
    },
    context: ContextRules {
        user_file: UserFile::First,
        has_imports: true,
        repeats: Repeats::Contained,
    },
    plugins: PluginRules {
        provider: &providers::CLAUDE_PLUGINS,
        other_registry: OtherRegistry::AsEnabled(&providers::CLAUDE),
        manifest_members: &["omp", "pi"],
        listed_manifest_members: &["omp", "pi"],
        has_packages: true,
        marketplace_gives_modules: false,
        follows_xdg: true,
    },
    not_modelled: &[
        "TITLE_SYSTEM",
        "WATCHDOG",
        "agents",
        "dap",
        "keybindings",
        "lsp",
        "secrets",
        "sessions",
        "themes",
    ],
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let json = include_str!("../../../../resources/schemas/omp.json");
    Schema::new(Schema::rows(json))
});

/// The browser and the computer are driven through the tool that evaluates code.
fn has_eval(settings: &Node) -> bool {
    settings.truthy_at("eval.js") || settings.truthy_at("eval.py")
}
