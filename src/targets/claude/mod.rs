//! Anthropic's Claude Code.
//!
//! | stage | modules |
//! | --- | --- |
//! | settings | `places`, `settings` |
//! | items | `plugins` first, as it adds to the rest: `skills`, `agents`, `styles`, `hooks`, `servers`, `instructions` |
//! | prompt | `prompt`, from what the items have left in [`Found`] |
//! | questions | `permissions`, `file_use`, `audit` |

mod agents;
mod audit;
mod definitions;
mod file_use;
mod front_matter;
mod hooks;
mod instructions;
mod near_misses;
mod permissions;
mod places;
mod plugins;
mod prompt;
mod servers;
mod settings;
mod skill_names;
mod skills;
mod styles;
mod switches;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::places::{config_folder, state_file};
use self::settings::Launch;
use super::{Info, Markers, Resolved, Started, Target, UsageError, detect};
use crate::audit::Auditor;
use crate::cascade::Loader;
use crate::discover::Start;
use crate::environment::{Environment, Flag};
use crate::formats::{Blank, Dialect};
use crate::model::{Answer, Capability, Code, Diagnostic, FileUse, Prompt, Question, Schema};

const VERSION: &str = "2.1.358";
const JSON: Dialect = Dialect {
    blank: Blank::WhiteSpace,
    ..Dialect::JSON
};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let rows = include_str!("../../../resources/schemas/claude.json");
    Schema::new(Schema::rows(rows))
});

pub struct Claude;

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

    fn shared_names(&self) -> &'static [&'static str] {
        &[".mcp.json"]
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let stages = Stages {
            launch: settings::resolve(&mut loader),
            found: Found::default(),
        };
        Ok(Started::new(loader, stages))
    }
}

/// What the search for items leaves for the prompt and for questions about files.
#[derive(Default)]
struct Found {
    plugins: plugins::Plugins,
    /// The skills and commands that can be invoked, in the order in which the model is told of them.
    skills: Vec<skills::Skill>,
    agents: Vec<agents::Agent>,
    style: Option<styles::Style>,
    instructions: instructions::Instructions,
    /// The scripts and programs that hooks and servers name.
    programs: Vec<Program>,
}

struct Program {
    file: PathBuf,
    /// What starts it: "a Stop hook".
    started_by: String,
}

impl Program {
    fn all_of(start: Start, started_by: &str) -> impl Iterator<Item = Self> {
        start.files.into_iter().map(move |file| Self {
            file,
            started_by: started_by.to_owned(),
        })
    }
}

fn warn_of_unmodelled_variables(loader: &mut Loader) {
    let report = loader.report();
    if let Some(folder) = report.effective.at("env.CLAUDE_CONFIG_DIR")
        && !report.layer(folder.origin.layer).role.is_in_project()
        && loader.env.expand(&folder.bare(), &loader.env.cwd) != config_folder(loader.env)
    {
        let message = "Claude Code takes your instructions and skills from this folder, which \
                       whyconf does not follow";
        let warning = Diagnostic::warning(Code::NotModelled, message)
            .at(report.place(folder.origin))
            .help("Set CLAUDE_CONFIG_DIR in your shell instead.");
        loader.emit(warning);
    }
    for variable in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        if settings::is_switched_on(loader, variable) {
            let message = format!(
                "with {variable}, Claude Code loads none of your instructions, skills, agents, \
                 hooks or servers"
            );
            let help = "whyconf shows what would load without that variable.";
            loader.emit(Diagnostic::warning(Code::NotModelled, message).help(help));
        }
    }
}

struct Stages {
    launch: Launch,
    found: Found,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        let Self { launch, found } = self;
        warn_of_unmodelled_variables(loader);
        permissions::check(loader, launch);
        found.plugins = plugins::find(loader, launch);
        let denials = permissions::Denials::of(loader, launch);
        found.skills = skills::find(loader, launch, &found.plugins, &denials);
        found.agents = agents::find(loader, launch, &found.plugins, &denials);
        found.style = styles::find(loader, launch, &found.plugins);
        found.programs = hooks::find(loader, launch, &found.plugins);
        let server_programs = servers::find(loader, launch, &found.plugins);
        found.programs.extend(server_programs);
        found.instructions = instructions::find(loader, launch, denials);
        near_misses::find(loader, launch);
    }

    fn render_prompt(&mut self, loader: &mut Loader) -> Option<Prompt> {
        Some(prompt::render(loader, &self.found))
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(permissions::answer(loader, &self.launch, question))
    }

    fn audit(&mut self, loader: &mut Loader, auditor: &mut Auditor) {
        audit::add(loader, auditor);
    }

    fn file_use(&self, loader: &Loader, path: &Path) -> Option<FileUse> {
        file_use::of(loader, &self.launch, &self.found, path)
    }
}
