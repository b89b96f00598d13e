//! Google's Gemini CLI.

mod extensions;
mod imports;
mod instructions;
mod layers;
mod migrations;
mod permissions;
mod servers;
mod trust;
mod variables;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::cascade::Loader;
use crate::environment::{Environment, SystemPath};
use crate::formats::{Dialect, Format};
use crate::model::{Answer, Capability, Layer, Node, Prompt, Question, Schema};

const VERSION: &str = "0.72.0";
const JSONC: Dialect = Dialect {
    format: Format::Jsonc,
    allows_bom: false,
    ..Dialect::JSON
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/gemini.json"
    )))
});

pub struct Gemini;

/// What Gemini takes for the home folder.
fn home(env: &Environment) -> PathBuf {
    env.path_var("GEMINI_CLI_HOME")
        .unwrap_or_else(|| env.home.clone())
}

fn user_folder(env: &Environment) -> PathBuf {
    home(env).join(".gemini")
}

/// The folder of the machine-wide files.
fn system_folder(env: &Environment) -> PathBuf {
    let folder = SystemPath {
        linux: "/etc/gemini-cli",
        macos: "/Library/Application Support/GeminiCli",
        windows: r"C:\ProgramData\gemini-cli",
    };
    env.system_path(folder.on(env.platform))
}

impl Target for Gemini {
    fn info(&self) -> &'static Info {
        &Info {
            id: "gemini",
            title: "Gemini CLI",
            flags: &[],
            compared: &[Capability::ContextFiles, Capability::Mcps],
            has_prompt: true,
            has_permissions: true,
        }
    }

    fn markers(&self, env: &Environment) -> Markers {
        Markers {
            project: detect::in_project(env, &[".gemini", "GEMINI.md"]),
            user: vec![user_folder(env)],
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

    fn migrate(&self, _: &Environment, _: &Layer, tree: &mut Node) {
        migrations::rename_old_keys(tree);
    }
}

struct Stages {
    launch: layers::Launch,
    prompt: Option<Prompt>,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        let extensions = extensions::load(loader);
        permissions::load(loader, &extensions);
        servers::list(loader, &self.launch, &extensions);
        self.prompt = Some(instructions::assemble(loader, &self.launch, &extensions));
    }

    fn render_prompt(&mut self, _: &mut Loader) -> Option<Prompt> {
        self.prompt.take()
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(permissions::answer(loader, &self.launch, question))
    }
}
