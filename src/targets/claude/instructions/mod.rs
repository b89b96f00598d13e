//! The instruction files, in the order in which the model gets them:
//!
//! 1. the administrator's `CLAUDE.md`, `claudeMd` setting and rules;
//! 2. the user's `CLAUDE.md` and rules;
//! 3. for each folder from the root down to the current one: `CLAUDE.md`, `.claude/CLAUDE.md`, rules,
//!    `CLAUDE.local.md`, and `AGENTS.md` if no folder has a file of Claude's own;
//! 4. the automatic memory.
//!
//! What a file imports comes straight after the whole of that file.

pub mod auto_memory;
mod collector;
mod excludes;
mod filters;
pub mod memory_file;
pub mod on_demand;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use self::collector::{Collector, Off};
use self::filters::Filters;
use super::permissions::Denials;
use super::places::{config_folder, system_folder};
use super::settings::{self, Launch};
use crate::cascade::Loader;
use crate::model::{Fix, KeyPath, Level, Source};

/// The setting that chooses between `CLAUDE.md` and `AGENTS.md`.
const CHOICE_KEY: [&str; 4] = [
    "pluginConfigs",
    "agents-md@builtin",
    "options",
    "instructionFiles",
];
const BOTH_FILES: &str = "claude-md-and-agents-md";

#[derive(Default)]
pub struct Instructions {
    /// The administrator's `CLAUDE.md` with its imports. The `claudeMd` setting follows these.
    pub before_setting: Vec<Loaded>,
    pub after_setting: Vec<Loaded>,
    pub memory: Option<Loaded>,
    /// A variable drops every file, and the setting too.
    pub are_all_off: bool,
    /// Whether an `AGENTS.md` counts beside, or for want of, a `CLAUDE.md` in its own folder.
    pub agents_md: AgentsMd,
    pub filters: Filters,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AgentsMd {
    #[default]
    Never,
    AsFallback,
    Always,
}

/// A file whose text reaches the model.
pub struct Loaded {
    pub source: Arc<Source>,
    pub label: String,
    pub kept: Vec<Range<usize>>,
    /// What was cut, as a sentence.
    pub cut: Option<String>,
}

pub fn find(loader: &mut Loader, launch: &Launch, denials: Denials) -> Instructions {
    let env = loader.env;
    let are_all_off = settings::is_switched_on(loader, "CLAUDE_CODE_DISABLE_CLAUDE_MDS");
    let choice = loader
        .report()
        .effective
        .find(&KeyPath::from_iter(CHOICE_KEY));
    let choice = choice.map(|node| node.bare()).unwrap_or_default();

    let filters = Filters::new(loader, denials);
    let mut collector = Collector::new(loader, launch, &filters);
    if are_all_off {
        collector.off = Some(Off::new(
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS drops every instruction file.",
        ));
    }
    collector.add_file(&system_folder(env).join("CLAUDE.md"), Level::Managed);
    let before_setting = collector.take_loaded();
    collector.add_rules(&system_folder(env).join(".claude/rules"), Level::Managed);
    if choice == "managed-only" && !are_all_off {
        collector.off = Some(Off::new("instructionFiles is managed-only."));
    }
    collector.add_file(&config_folder(env).join("CLAUDE.md"), Level::User);
    collector.add_rules(&config_folder(env).join("rules"), Level::User);
    let agents_md = add_project(&mut collector, launch, &choice);
    let after_setting = collector.finish();

    let memory = if are_all_off {
        None
    } else {
        auto_memory::find(loader, launch)
    };
    let instructions = Instructions {
        before_setting,
        after_setting,
        memory,
        are_all_off,
        agents_md,
        filters,
    };
    on_demand::find(loader, launch, &instructions);
    instructions
}

/// Adds the files of each folder from the root down. `choice` is the value at [`CHOICE_KEY`].
fn add_project(collector: &mut Collector, launch: &Launch, choice: &str) -> AgentsMd {
    let env = collector.env();
    let mut folders: Vec<&Path> = env.cwd.ancestors().collect();
    folders.reverse();
    let has_own_files = folders
        .iter()
        .any(|folder| has_own_file(collector, launch, folder));
    let agents_md = match choice {
        "claude-md" => AgentsMd::Never,
        BOTH_FILES => AgentsMd::Always,
        _ if has_own_files => AgentsMd::Never,
        _ => AgentsMd::AsFallback,
    };
    let agents_off = (agents_md == AgentsMd::Never).then(|| why_no_agents_md(choice));

    let all_off = collector.off.clone();
    for folder in folders {
        let mut shared_off = all_off.clone();
        if all_off.is_none() && launch.project.is_outer_checkout(folder) {
            shared_off = Some(Off::new(
                "It is the main checkout's, and this worktree has its own.",
            ));
        }
        collector.off.clone_from(&shared_off);
        collector.add_file(&folder.join("CLAUDE.md"), Level::Project);
        // The home folder's .claude is the user's, not a project's.
        if !env.is_home(folder) {
            collector.add_file(&folder.join(".claude/CLAUDE.md"), Level::Project);
            collector.add_rules(&folder.join(".claude/rules"), Level::Project);
        }
        collector.off.clone_from(&all_off);
        collector.add_file(&folder.join("CLAUDE.local.md"), Level::Project);

        collector.off = shared_off.or(agents_off.clone());
        collector.add_file(&folder.join("AGENTS.md"), Level::Project);
        collector.add_file(&folder.join(".claude/AGENTS.md"), Level::Project);
    }
    if all_off.is_some() {
        AgentsMd::Never
    } else {
        agents_md
    }
}

fn why_no_agents_md(choice: &str) -> Off {
    let reason = if choice == "claude-md" {
        "instructionFiles is claude-md."
    } else {
        "AGENTS.md is read only where no CLAUDE.md or CLAUDE.local.md is found on the way up. \
         A CLAUDE.md can import it with @AGENTS.md."
    };
    let fix = Some(Fix::set(KeyPath::from_iter(CHOICE_KEY), BOTH_FILES));
    Off { reason, fix }
}

/// Whether the folder has a file of Claude's own that loads. An empty one does not count.
fn has_own_file(collector: &Collector, launch: &Launch, folder: &Path) -> bool {
    let mut names = vec!["CLAUDE.local.md"];
    if !launch.project.is_outer_checkout(folder) {
        names.push("CLAUDE.md");
        if !collector.env().is_home(folder) {
            names.push(".claude/CLAUDE.md");
        }
    }
    names
        .iter()
        .any(|name| collector.would_load(&folder.join(name)))
}
