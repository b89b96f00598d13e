//! OpenAI's Codex CLI.
//!
//! The settings are made in this order: `layers` reads the files, with `prepare` for each;
//! `refusals` checks the merged result; `readings` and `limits` adjust it. The other modules find
//! the items and build the prompt.

mod audit;
mod features;
mod files;
mod filters;
mod hooks;
mod instructions;
mod layers;
mod limits;
mod managed;
mod permissions;
mod plugins;
mod prepare;
mod prompt;
mod providers;
mod readings;
mod refusals;
mod roles;
mod servers;
mod skills;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use instructions::Instructions;
use limits::Limits;
use skills::Skill;
use trust::Project;

use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::audit::Auditor;
use crate::cascade::Loader;
use crate::environment::{Environment, Flag, SystemPath, paths};
use crate::model::{Answer, Capability, Dialect, FileUse, Prompt, Question, Schema};

const VERSION: &str = "0.177.4";

/// JSON as Codex reads it in `hooks.json` and in plugins.
const STRICT_JSON: Dialect = Dialect {
    allows_bom: false,
    allows_invalid_utf8: false,
    ..Dialect::JSON
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/codex.json"
    )))
});

pub struct Codex;

fn codex_home(env: &Environment) -> PathBuf {
    match env.path_var("CODEX_HOME") {
        Some(moved) => paths::normalize(&moved),
        None => env.home.join(".codex"),
    }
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
            project: detect::in_project(env, &[".codex"]),
            user: vec![codex_home(env)],
        }
    }

    fn shared_names(&self) -> &'static [&'static str] {
        &["AGENTS.md", "AGENTS.override.md", ".agents"]
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let project = layers::resolve(&mut loader);
        refusals::report(&mut loader);
        readings::apply(&mut loader, &project);
        let limits = Limits::load(&mut loader);
        limits.enforce(&mut loader);
        let stages = Stages {
            project,
            limits,
            instructions: Instructions::default(),
            skills: Vec::new(),
            rules: permissions::RuleFiles::default(),
            programs: Vec::new(),
        };
        Ok(Started::new(loader, stages))
    }
}

struct Stages {
    project: Project,
    limits: Limits,
    // The rest is empty until the items have been found.
    instructions: Instructions,
    skills: Vec<Skill>,
    rules: permissions::RuleFiles,
    /// The programs and scripts that hooks and servers start.
    programs: Vec<PathBuf>,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        let project = &self.project;
        let limits = &self.limits;
        self.rules = permissions::load(loader, project);
        let plugins = plugins::load(loader);
        self.programs = servers::load(loader, limits, &plugins);
        let hook_programs = hooks::load(loader, project, limits, &plugins);
        self.programs.extend(hook_programs);
        self.skills = skills::load(loader, project, &plugins);
        self.instructions = instructions::load(loader, project);
        roles::load(loader, project);
        files::add_near_misses(loader);
    }

    fn render_prompt(&mut self, loader: &mut Loader) -> Option<Prompt> {
        let instructions = std::mem::take(&mut self.instructions);
        Some(prompt::render(loader, instructions, &self.skills))
    }

    fn audit(&mut self, loader: &mut Loader, auditor: &mut Auditor) {
        audit::add(loader, &self.rules, auditor);
    }

    fn file_use(&self, loader: &Loader, path: &Path) -> Option<FileUse> {
        files::usage(loader, path, &self.skills, &self.programs)
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(permissions::answer(loader, &self.project, question))
    }
}
