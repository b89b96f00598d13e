//! Anthropic's Claude Code.

mod extensions;
mod front_matter;
mod hooks;
mod instructions;
mod layers;
mod memory_file;
mod permissions;
mod servers;
mod validate;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::cascade::Loader;
use crate::environment::{Environment, Flag, SystemPath};
use crate::formats::{Blank, Dialect};
use crate::model::{Answer, Capability, Prompt, Question, Schema};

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

    fn markers(&self, env: &Environment) -> Markers {
        Markers {
            project: detect::in_project(env, &[".claude", "CLAUDE.md"]),
            user: vec![config_folder(env), state_file(env)],
        }
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let launch = layers::resolve(&mut loader);
        Ok(Started::new(
            loader,
            Stages {
                launch,
                prompt: None,
            },
        ))
    }
}

struct Stages {
    launch: layers::Launch,
    prompt: Option<Prompt>,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        permissions::check(loader, &self.launch);
        servers::list(loader, &self.launch);
        extensions::list(loader, &self.launch);
        self.prompt = Some(instructions::assemble(loader, &self.launch));
    }

    fn render_prompt(&mut self, _: &mut Loader) -> Option<Prompt> {
        self.prompt.take()
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(permissions::answer(loader, &self.launch, question))
    }
}
