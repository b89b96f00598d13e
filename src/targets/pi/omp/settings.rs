//! Where omp takes its settings from.

use super::migrations;
use super::providers::{CLAUDE, CODEX, CURSOR, GEMINI, NATIVE, OPENCODE};
use crate::cascade::OnBroken;
use crate::model::Dialect;
use crate::targets::pi::settings::{
    Fatal, LockKind, MustBeTable, ProjectFile, ProjectMerge, ScopedList, SettingsRules, Syntax,
};

pub const RULES: SettingsRules = SettingsRules {
    global_names: &["config.yml", "config.yaml"],
    lock: LockKind::System,
    comment_caveat: "omp drops all comments from this file the next time it saves a setting \
                     itself.",
    on_broken_yaml: OnBroken::Stops,
    legacy_json: Dialect::LOOSE_JSONC,
    project_files: PROJECT_FILES,
    project_merge: ProjectMerge::Guarded,
    overlay_variable: Some("PI_CONFIG_FILES"),
    scoped_lists: &[
        ScopedList {
            key: "enabledModels",
            member: "models",
        },
        ScopedList {
            key: "enabledProviders",
            member: "providers",
        },
        ScopedList {
            key: "disabledProviders",
            member: "providers",
        },
    ],
    migrations: migrations::ALL,
    must_be_tables: &[
        MustBeTable::IfTrue("task"),
        MustBeTable::IfTrue("providers"),
        MustBeTable::IfTrue("hindsight"),
        MustBeTable::IfSet("power"),
        MustBeTable::IfTrue("statusLine.segmentOptions"),
    ],
    fatal: &[
        Fatal::NeitherListNorText("disabledProviders"),
        Fatal::NeitherListNorText("enabledProviders"),
        Fatal::Null("skills.customDirectories"),
        Fatal::NullAtFirstRequest("task.disabledAgents"),
        Fatal::UnknownChoice("personality"),
        Fatal::MemberNotPositive("providers.maxInFlightRequests"),
    ],
    secret_names: None,
};

const PROJECT_FILES: &[ProjectFile] = &[
    ProjectFile::of(&NATIVE, ".omp/settings.json", Syntax::Json).with_id("native:json"),
    ProjectFile::of(&NATIVE, ".omp/config.yml", Syntax::Yaml).without_user_twin(),
    ProjectFile::of(&CLAUDE, ".claude/settings.json", Syntax::Json),
    ProjectFile::of(&CODEX, ".codex/config.toml", Syntax::Codex).without_user_twin(),
    ProjectFile::of(&GEMINI, ".gemini/settings.json", Syntax::Json),
    opencode("opencode.json"),
    opencode("opencode.jsonc").with_id("opencode:jsonc"),
    opencode(".opencode/opencode.json").with_id("opencode:folder"),
    opencode(".opencode/opencode.jsonc").with_id("opencode:folder:jsonc"),
    ProjectFile::of(&CURSOR, ".cursor/settings.json", Syntax::Json),
];

const fn opencode(path: &'static str) -> ProjectFile {
    ProjectFile::of(&OPENCODE, path, Syntax::OpenCode)
}
