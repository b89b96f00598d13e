//! Where xcsh takes its settings from, and how it converts old keys.

use super::providers::{CLAUDE, CODEX, NATIVE, OPENCODE, OWN};
use crate::cascade::OnBroken;
use crate::model::{Dialect, Node, Value};
use crate::targets::pi::discovery::common::{CURSOR, GEMINI};
use crate::targets::pi::settings::{
    Fatal, LockKind, Migration, MustBeTable, ProjectFile, ProjectMerge, SettingsRules, Syntax,
    ThemeRules,
};

pub const IN_V19: SettingsRules = SettingsRules {
    global_names: &["config.yml"],
    lock: LockKind::Folder,
    comment_caveat: "xcsh drops all comments from this file the next time it saves a setting \
                     itself.",
    on_broken_yaml: OnBroken::Skips,
    legacy_json: Dialect::JSON,
    project_files: &project_files(ProjectFile::of(&OWN, ".xcsh/settings.json", Syntax::Json)),
    project_merge: ProjectMerge::Plain,
    overlay_variable: None,
    scoped_lists: &[],
    migrations: &[
        Migration::Rename("queueMode", "steeringMode"),
        Migration::Other(timeout_in_seconds),
        Migration::PlainTheme(&THEMES),
        Migration::Other(isolation_as_mode),
    ],
    must_be_tables: &[MustBeTable::IfTrue("task.isolation")],
    fatal: &[
        Fatal::NeitherListNorText("disabledProviders"),
        Fatal::Null("modelRoles"),
        Fatal::Null("task.disabledAgents"),
        Fatal::Null("skills.customDirectories"),
        Fatal::DamagedDatabase,
    ],
    secret_names: Some("xcsh.sensitiveKeys"),
};

pub const IN_MANUAL: SettingsRules = SettingsRules {
    project_files: &project_files(ProjectFile::of(
        &CLAUDE,
        ".claude/settings.json",
        Syntax::Json,
    )),
    ..IN_V19
};

const fn project_files(second: ProjectFile) -> [ProjectFile; 6] {
    [
        ProjectFile::of(&NATIVE, ".xcsh/settings.json", Syntax::Json),
        second,
        ProjectFile::of(&CODEX, ".codex/config.toml", Syntax::Codex),
        ProjectFile::of(&GEMINI, ".gemini/settings.json", Syntax::Json),
        ProjectFile::of(&OPENCODE, "opencode.json", Syntax::Json),
        ProjectFile::of(&CURSOR, ".cursor/settings.json", Syntax::Json),
    ]
}

const THEMES: ThemeRules = ThemeRules {
    light: "xcsh-light",
    dark: "xcsh-dark",
    background: "colors.userMessageBg",
    reads_short_colours: false,
};

fn timeout_in_seconds(tree: &mut Node) {
    if let Some(timeout) = tree.at_mut("ask.timeout")
        && let Some(milliseconds) = timeout.as_f64()
        && milliseconds > 1000.0
    {
        timeout.value = Value::double((milliseconds / 1000.0).round());
        let note = format!("Above 1000, so xcsh takes {milliseconds} as milliseconds.");
        timeout.note = Some(note.into());
    }
}

/// Unlike other old keys, this one overwrites the new one.
fn isolation_as_mode(tree: &mut Node) {
    let old_key = "task.isolation.enabled";
    let Some(old) = tree.at_mut(old_key) else {
        return;
    };
    let Some(is_enabled) = old.as_bool() else {
        return old.drop_because("An old key that xcsh deletes unless it is true or false.");
    };
    let mode = Node::new(if is_enabled { "worktree" } else { "none" }, old.origin);
    tree.take_at(old_key);
    let note = format!("Written under its old name, {old_key}.");
    tree.put_at("task.isolation.mode", mode.noted(note));
}
