//! Google's Gemini CLI.
//!
//! The settings are made in this order: `layers` reads the files, `trust` and `variables` decide
//! how to take them, `prepare` adjusts each, and `readings` the merged result. The other modules
//! find the items and build the prompt.

mod agents;
mod audit;
mod barriers;
mod commands;
mod crashes;
mod extensions;
mod files;
mod front_matter;
mod hooks;
mod instructions;
mod layers;
mod migrations;
mod permissions;
mod prepare;
mod prompt;
mod readings;
mod roots;
mod servers;
mod skills;
mod tools;
mod trust;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use front_matter::Listed;
use instructions::Instructions;
use layers::Launch;

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::audit::Auditor;
use crate::cascade::Loader;
use crate::environment::{Environment, SystemPath};
use crate::model::{Answer, Capability, Dialect, FileUse, Layer, Node, Prompt, Question, Schema};

const VERSION: &str = "0.72.0";

/// JSON with comments, as in the settings and the list of trusted folders.
const JSONC: Dialect = Dialect {
    allows_bom: false,
    ..Dialect::JSONC
};
/// JSON as in all other files.
const STRICT_JSON: Dialect = Dialect {
    allows_bom: false,
    ..Dialect::JSON
};
/// TOML as in commands and policies.
const TOML: Dialect = Dialect {
    allows_bom: false,
    ..Dialect::TOML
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

/// The `.gemini` of the current folder. `None` in the home folder, where that is the user's.
fn workspace_folder(env: &Environment) -> Option<PathBuf> {
    if env.same_file(&env.cwd, &home(env)) {
        return None;
    }
    Some(env.cwd.join(".gemini"))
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
        readings::apply(&mut loader, &launch);
        let found = Found::default();
        Ok(Started::new(loader, Stages { launch, found }))
    }

    fn migrate(&self, _: &Environment, _: &Layer, tree: &mut Node) {
        migrations::rename_old_keys(tree);
    }
}

struct Stages {
    launch: Launch,
    /// Empty until the items have been found.
    found: Found,
}

/// What the prompt, and a question about a file, need to know of the active items.
#[derive(Default)]
struct Found {
    instructions: Instructions,
    skills: Vec<Listed>,
    agents: Vec<Listed>,
    /// The programs and scripts that hooks and servers start.
    programs: Vec<PathBuf>,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        let launch = &self.launch;
        let found = &mut self.found;
        let extensions = extensions::load(loader);
        permissions::load(loader, &extensions);
        found.programs = servers::load(loader, launch, &extensions);
        let hook_programs = hooks::load(loader, launch, &extensions);
        found.programs.extend(hook_programs);
        found.skills = skills::load(loader, launch, &extensions);
        found.agents = agents::load(loader, launch, &extensions);
        commands::load(loader, launch, &extensions, &found.skills);
        found.instructions = instructions::load(loader, launch, &extensions);
        files::add_near_misses(loader);
    }

    fn render_prompt(&mut self, _: &mut Loader) -> Option<Prompt> {
        Some(prompt::render(&self.launch, &self.found))
    }

    fn audit(&mut self, loader: &mut Loader, auditor: &mut Auditor) {
        audit::add(loader, auditor);
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(permissions::answer(loader, &self.launch, question))
    }

    fn file_use(&self, loader: &Loader, path: &Path) -> Option<FileUse> {
        files::usage(loader, &self.launch, &self.found, path)
    }
}
