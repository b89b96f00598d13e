//! OpenAI's Codex CLI.

mod checks;
mod instructions;
mod layers;
mod permissions;
mod servers;
mod trust;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::cascade::Loader;
use crate::environment::{Environment, Flag, SystemPath, paths};

use crate::model::{Answer, Capability, LayerId, Prompt, Question, Schema};

const VERSION: &str = "0.177.4";

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/codex.json"
    )))
});

pub struct Codex;

fn codex_home(env: &Environment) -> PathBuf {
    env.path_var("CODEX_HOME")
        .map_or_else(|| env.home.join(".codex"), |moved| paths::normalize(&moved))
}

/// The folder of the machine-wide files.
fn system_folder(env: &Environment) -> PathBuf {
    let program_data = env.var("ProgramData").unwrap_or(r"C:\ProgramData");
    let folder = SystemPath {
        linux: "/etc/codex",
        macos: "/etc/codex",
        windows: &format!(r"{program_data}\OpenAI\Codex"),
    };
    env.system_path(folder.on(env.platform))
}

impl Target for Codex {
    fn info(&self) -> &'static Info {
        &Info {
            id: "codex",
            title: "Codex",
            flags: &[Flag::Set, Flag::Profile],
            compared: &[Capability::ContextFiles, Capability::Mcps],
            has_prompt: true,
            has_permissions: true,
        }
    }

    fn markers(&self, env: &Environment) -> Markers {
        Markers {
            project: detect::in_project(env, &[".codex"]),
            user: vec![codex_home(env)],
        }
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        layers::resolve(&mut loader);
        checks::check_merged(&mut loader);
        let requirements = checks::apply_requirements(&mut loader);
        Ok(Started::new(
            loader,
            Stages {
                requirements,
                prompt: None,
            },
        ))
    }
}

struct Stages {
    requirements: LayerId,
    prompt: Option<Prompt>,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        permissions::load(loader);
        servers::list(loader, self.requirements);
        self.prompt = Some(instructions::assemble(loader));
    }

    fn render_prompt(&mut self, _: &mut Loader) -> Option<Prompt> {
        self.prompt.take()
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(permissions::answer(loader, question))
    }
}
