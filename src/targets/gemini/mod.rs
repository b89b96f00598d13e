//! Google's Gemini CLI.

mod extensions;
mod imports;
mod instructions;
mod layers;
mod migrations;
mod servers;
mod trust;
mod variables;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Need, Signs, Target, UsageError, Writable, detect};
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::environment::SystemPath;
use crate::formats::{Dialect, Format};
use crate::model::{Capability, Node, Report, Schema};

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
            has_permissions: false,
        }
    }

    fn signs(&self, env: &Environment) -> Signs {
        Signs {
            project: detect::in_project(env, &[".gemini", "GEMINI.md"]),
            user: vec![user_folder(env)],
        }
    }

    fn load(&self, env: &Environment, need: Need) -> Result<Report, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let launch = layers::resolve(&mut loader);
        if need >= Need::Items {
            let extensions = extensions::load(&mut loader);
            servers::list(&mut loader, &launch, &extensions);
            instructions::assemble(&mut loader, &launch, &extensions);
        }
        Ok(loader.report)
    }

    fn writable(&self, env: &Environment) -> Option<Writable> {
        Some(Writable::new(
            user_folder(env).join("settings.json"),
            JSONC,
            &SCHEMA,
        ))
    }

    fn migrate(&self, _: &Environment, tree: &mut Node) {
        migrations::rename_old_keys(tree);
    }
}
