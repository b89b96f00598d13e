//! Anthropic's Claude Code.

mod commands;
mod extensions;
mod hooks;
mod instructions;
mod layers;
mod memory_file;
mod permissions;
mod rules;
mod servers;
mod shell;
mod validate;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Need, Signs, Target, UsageError, Writable, detect};
use crate::cascade::Loader;
use crate::environment::SystemPath;
use crate::environment::{Environment, Flag};
use crate::formats::{Blank, Dialect};
use crate::model::{Answer, Capability, Node, Question, Report, Schema};

const VERSION: &str = "2.1.358";
const JSON: Dialect = Dialect {
    blank: Blank::WhiteSpace,
    ..Dialect::JSON
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/claude.json"
    )))
});

pub struct Claude;

fn config_folder(env: &Environment) -> PathBuf {
    env.path_var("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| env.home.join(".claude"))
}

fn state_file(env: &Environment) -> PathBuf {
    env.path_var("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| env.home.clone())
        .join(".claude.json")
}

fn system_folder(env: &Environment) -> PathBuf {
    let folder = SystemPath {
        linux: "/etc/claude-code",
        macos: "/Library/Application Support/ClaudeCode",
        windows: r"C:\Program Files\ClaudeCode",
    };
    env.system_path(folder.on(env.platform))
}

impl Target for Claude {
    fn info(&self) -> &'static Info {
        &Info {
            id: "claude",
            title: "Claude Code",
            flags: &[Flag::Settings],
            compared: &[
                Capability::ContextFiles,
                Capability::Skills,
                Capability::Mcps,
            ],
            has_prompt: true,
            has_permissions: true,
        }
    }

    fn signs(&self, env: &Environment) -> Signs {
        Signs {
            project: detect::in_project(env, &[".claude", "CLAUDE.md"]),
            user: vec![config_folder(env), state_file(env)],
        }
    }

    fn load(&self, env: &Environment, need: Need) -> Result<Report, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let launch = layers::resolve(&mut loader);
        if need >= Need::Items {
            servers::list(&mut loader, &launch);
            extensions::list(&mut loader, &launch);
            instructions::assemble(&mut loader, &launch);
        }
        Ok(loader.report)
    }

    /// Resolves again, because a report does not say which layers may grant.
    fn answer(&self, env: &Environment, _: &Report, question: &Question) -> Option<Answer> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let launch = layers::resolve(&mut loader);
        Some(permissions::Judge::new(&loader, &launch).answer(question))
    }

    fn writable(&self, env: &Environment) -> Option<Writable> {
        Some(Writable::new(
            config_folder(env).join("settings.json"),
            JSON,
            &SCHEMA,
        ))
    }

    fn migrate(&self, _: &Environment, tree: &mut Node) {
        validate::rename_aliases(tree);
    }
}
