//! xcsh, as version 19 and in the edition that its manual describes.
//!
//! The manual is older. In it xcsh still reads Claude's folders, and has every provider on.

mod context;
mod facts;
mod models;
mod prompt;
mod providers;
mod settings;

use std::sync::LazyLock;

use super::brand::Brand;
use super::discovery::{
    ContextRules, FilterTime, HeaderRescue, ItemRules, OtherRegistry, PluginRules, Repeats,
    RuleStyle, ServerRules, ServerStyle, SkillRules, UserFile, common,
};
use super::folders::{FolderRules, LateFiles};
use super::{Choice, Pi, install};
use crate::discover::Walk;
use crate::environment::{Edition, Environment, Flag};
use crate::model::{Capability, Dialect, Node, Origin, Schema, Setting};
use crate::targets::Info;

const FOLDER: &str = ".xcsh";
const CONTEXT_FILE: &str = "XCSH.md";

pub static XCSH: Pi = Pi {
    info: Info {
        id: "xcsh",
        title: "xcsh",
        flags: &[
            Flag::Set,
            Flag::Edition,
            Flag::Install,
            Flag::Now,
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
    main_edition: &V19,
    project_markers: &[FOLDER, CONTEXT_FILE],
    choose_edition,
};

fn choose_edition(env: &Environment) -> Choice {
    let (brand, reason) = match env.options.edition {
        Some(Edition::V19) => (&V19, "set by --edition"),
        Some(Edition::Manual) => (&MANUAL, "set by --edition"),
        None if env.options.install.is_some() => (&V19, "given by --install"),
        None if install::on_path(env, V19.name).is_some() => (&V19, "xcsh is on PATH"),
        None => (&MANUAL, "no xcsh on PATH"),
    };
    Choice {
        brand,
        reason: Some(reason),
    }
}

const V19: Brand = Brand {
    name: "xcsh",
    edition: "19",
    version: "19.54.0",
    package: "@f5-sales-demo/xcsh",
    folder: FOLDER,
    context_file: CONTEXT_FILE,
    variable_prefix: "XCSH_",
    yaml: Dialect::BUN_1_3,
    schema: || &V19_SCHEMA,
    providers: providers::IN_V19,
    other_roots: &[&providers::CODEX, &common::GEMINI],
    folders: FolderRules {
        profile_variables: &[],
        late_files: LateFiles::SetVariablesOnly,
    },
    settings: settings::IN_V19,
    models: models::RULES,
    items: ITEMS,
    prompt: prompt::RULES,
};

const MANUAL: Brand = Brand {
    edition: "manual",
    schema: || &MANUAL_SCHEMA,
    providers: providers::IN_MANUAL,
    other_roots: &[&providers::CLAUDE, &providers::CODEX, &common::GEMINI],
    settings: settings::IN_MANUAL,
    items: ItemRules {
        servers: ServerRules {
            are_started: true,
            ..ITEMS.servers
        },
        plugins: PluginRules {
            provider: &providers::CLAUDE_PLUGINS,
            other_registry: OtherRegistry::Whole(&providers::CLAUDE),
            ..ITEMS.plugins
        },
        ..ITEMS
    },
    ..V19
};

const ITEMS: ItemRules = ItemRules {
    scan: Walk {
        follows_links: false,
        includes_hidden: false,
        obeys_ignore_files: true,
        ..Walk::EVERYTHING
    },
    modules_follow_links: false,
    header_rescue: HeaderRescue::LinesAsText,
    filter_time: FilterTime::AfterNamesCompete,
    never_loaded: &[
        Capability::Hooks,
        Capability::Prompts,
        Capability::Instructions,
        Capability::Extensions,
    ],
    skills: SkillRules {
        need_any_toggle: true,
        custom_folders_win: false,
        hiding_keys: &[],
    },
    rules: RuleStyle::Basic,
    servers: ServerRules {
        style: ServerStyle::PerProvider,
        empty_takes_fallback: false,
        has_own_browser: |settings| settings.truthy_at("browser.enabled"),
        own_exa_tool: None,
        are_started: false,
    },
    context: ContextRules {
        user_file: UserFile::Last,
        has_imports: false,
        repeats: Repeats::SameText,
    },
    plugins: PluginRules {
        provider: &providers::OWN_PLUGINS,
        other_registry: OtherRegistry::None,
        manifest_members: &["xcsh", "pi"],
        listed_manifest_members: &["xcsh", "omp", "pi"],
        has_packages: false,
        marketplace_gives_modules: true,
        follows_xdg: false,
    },
    not_modelled: &["agents", "keybindings", "lsp", "sessions", "themes"],
};

static V19_SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::new(rows_of("19")));

static MANUAL_SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(rows_of("manual").map(|mut row| {
        if row.key == "disabledProviders" {
            row.default = Some(Box::new(Node::new(Vec::new(), Origin::default())));
        }
        row
    }))
});

fn rows_of(edition: &'static str) -> impl Iterator<Item = Box<Setting>> {
    let rows = Schema::rows(include_str!("../../../../resources/schemas/xcsh.json"));
    rows.into_iter()
        .filter(move |row| row.edition.is_none_or(|only| only == edition))
}
