//! OpenAI's Codex CLI.

mod checks;
mod instructions;
mod layers;
mod servers;
mod trust;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Need, Signs, Target, UsageError, Writable, detect};
use crate::cascade::Loader;
use crate::environment::SystemPath;
use crate::environment::{Environment, Flag, paths};
use crate::formats::Dialect;
use crate::model::{Capability, Node, Report, Schema};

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
            has_permissions: false,
        }
    }

    fn signs(&self, env: &Environment) -> Signs {
        Signs {
            project: detect::in_project(env, &[".codex"]),
            user: vec![codex_home(env)],
        }
    }

    fn load(&self, env: &Environment, need: Need) -> Result<Report, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        layers::resolve(&mut loader);
        checks::check_merged(&mut loader);
        let requirements = checks::apply_requirements(&mut loader);
        if need >= Need::Items {
            servers::list(&mut loader, requirements);
            instructions::assemble(&mut loader);
        }
        Ok(loader.report)
    }

    fn writable(&self, env: &Environment) -> Option<Writable> {
        Some(Writable::new(
            codex_home(env).join("config.toml"),
            Dialect::TOML,
            &SCHEMA,
        ))
    }

    fn migrate(&self, _: &Environment, tree: &mut Node) {
        layers::rename_old_keys(tree);
    }
}
