//! "May Claude Code do this?"
//!
//! The rules of all layers are pooled. Any deny rule that matches decides, else any ask rule, else
//! any allow rule, else the mode. `files` and `bash` add the checks that come on top of that.

mod bash;
mod checks;
mod denials;
mod files;
mod mode;
mod pattern;
mod redundant;
mod rules;
mod suggestion;

use std::path::PathBuf;

pub use checks::{check, drop_malformed_rules};
pub use denials::Denials;
pub use pattern::{current_name, host_of, wildcard};

use self::files::BLOCK_READS;
use self::mode::Mode;
use self::rules::Rule;
use super::settings::Launch;
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{Answer, Question, Report, RunKind, Verdict};
use crate::targets::tool_name;

const READING_TOOLS: [&str; 3] = ["Read", "Glob", "Grep"];
const WRITING_TOOLS: [&str; 3] = ["Write", "Edit", "NotebookEdit"];
const OTHER_TOOLS: [&str; 5] = ["Bash", "WebFetch", "WebSearch", "Agent", "Skill"];
/// The hooks that can overrule a verdict.
const DECIDING_HOOKS: [&str; 2] = ["hooks.PreToolUse", "hooks.PermissionRequest"];

pub fn answer(loader: &Loader, launch: &Launch, question: &Question) -> Answer {
    let mut judge = Judge::new(loader.env, loader.report(), launch);
    let call = Call::of(loader.env, question);
    let mut answer = judge.answer(&call);
    suggestion::attach(&mut judge, launch, &call, &mut answer);
    answer.run = Some(RunKind::Headless);
    answer.notes.extend(judge.notes(&answer));
    answer
}

/// A question in Claude Code's terms.
enum Call<'q> {
    Read { tool: &'q str, path: PathBuf },
    Write { tool: &'q str, path: PathBuf },
    Bash(&'q str),
    Other { tool: &'q str, argument: &'q str },
}

impl<'q> Call<'q> {
    fn of(env: &Environment, question: &'q Question) -> Self {
        let (tool, argument) = match question {
            Question::Read(file) => ("Read", file),
            Question::Write(file) => ("Write", file),
            Question::Run { tool, argument } => (pattern::current_name(tool), argument),
        };
        let path = env.expand(argument, &env.cwd);
        if READING_TOOLS.contains(&tool) {
            Self::Read { tool, path }
        } else if WRITING_TOOLS.contains(&tool) {
            Self::Write { tool, path }
        } else if tool == "Bash" {
            Self::Bash(argument)
        } else {
            Self::Other { tool, argument }
        }
    }
}

/// Everything that a verdict depends on.
struct Judge<'a> {
    env: &'a Environment,
    report: &'a Report,
    /// Weakest layer first.
    rules: Vec<Rule>,
    /// `None` if no layer sets one that counts.
    mode: Option<Mode>,
    /// The current folder and `additionalDirectories`, without links.
    working_folders: Vec<PathBuf>,
}

impl<'a> Judge<'a> {
    fn new(env: &'a Environment, report: &'a Report, launch: &Launch) -> Self {
        let mut working_folders = vec![env.cwd.clone()];
        for settings in launch.layers.iter().filter(|settings| settings.may_grant) {
            let Some(tree) = report.layer(settings.id).applied() else {
                continue;
            };
            for (_, entry) in rules::kept_elements(tree, "permissions.additionalDirectories") {
                if let Some(folder) = entry.as_str() {
                    working_folders.push(env.real(&env.expand(folder, &env.cwd)));
                }
            }
        }
        let mode = Mode::in_force(report);
        Self {
            env,
            report,
            rules: rules::collect(env, report, launch, mode.is_some_and(Mode::consults_model)),
            mode,
            working_folders,
        }
    }

    fn in_mode(&self, mode: Mode) -> bool {
        self.mode == Some(mode)
    }

    fn consults_model(&self) -> bool {
        self.mode.is_some_and(Mode::consults_model)
    }

    fn answer(&self, call: &Call) -> Answer {
        let mut answer = match call {
            Call::Read { tool, path } => self.read_tool(tool, path),
            Call::Write { tool, path } => self.write_tool(tool, path),
            Call::Bash(line) => bash::judge(self, line),
            Call::Other { tool, argument } => self.other_tool(tool, argument),
        };
        let settings = &self.report.effective;
        if matches!(call, Call::Bash(_)) && answer.is_allow() && settings.truthy_at(BLOCK_READS) {
            answer.doubt(&format!(
                "But with {BLOCK_READS}, Claude Code asks about any command that it thinks could \
                 read outside the working folders, which whyconf does not model."
            ));
        }
        if self.in_mode(Mode::DontAsk) {
            answer.refuse_questions("The mode dontAsk turns that question into a refusal.");
        } else if settings.truthy_at("permissions.denyInsteadOfPrompting") {
            answer.refuse_questions("denyInsteadOfPrompting turns that question into a refusal.");
        }
        answer
    }

    fn other_tool(&self, tool: &str, argument: &str) -> Answer {
        let matching = self.matching(|rule| {
            rule.pattern.covers_tool(tool) || rule.pattern.covers_argument(tool, argument)
        });
        let known = [&READING_TOOLS[..], &WRITING_TOOLS, &OTHER_TOOLS].concat();
        self.decide(&matching, || {
            if let Some(mistake) = tool_name::mistake(tool, argument, &known, "Bash") {
                return mistake;
            }
            let needs_rule = tool.starts_with("mcp__") || tool == "WebSearch";
            if needs_rule || self.in_mode(Mode::BypassPermissions) {
                return self.by_mode("No rule matches.");
            }
            if tool == "WebFetch" {
                let mut answer = self.by_mode("No rule matches.");
                let note = "A built-in list of documentation sites needs no rule.";
                answer.notes.push(note.to_owned());
                return answer;
            }
            Answer::uncertain(
                "No rule matches, and whyconf does not know whether this tool needs one.",
            )
        })
    }

    /// What the mode makes of something that would ask, for the reason `why`.
    fn by_mode(&self, why: &str) -> Answer {
        match self.mode {
            Some(Mode::BypassPermissions) => {
                Answer::allow("No deny or ask rule matches, and the mode is bypassPermissions.")
            }
            Some(mode) if mode.consults_model() => Answer::uncertain(format!(
                "{why} In the mode {mode} a model decides, which cannot be predicted."
            )),
            _ => Answer::ask(why),
        }
    }

    /// How another kind of run, or something that whyconf does not run, may differ.
    fn notes(&self, answer: &Answer) -> Vec<String> {
        let mut notes = Vec::new();
        if answer.verdict == Verdict::Ask && answer.certain {
            let is_ruled = answer.decided_by.is_some();
            notes.push(if self.mode.is_none() && !is_ruled {
                "`claude -p` has nobody to ask, and refuses. \
                 In a terminal, with no mode set, a model decides."
            } else {
                "`claude -p` has nobody to ask, and refuses. In a terminal, you are asked."
            });
        }
        let settings = &self.report.effective;
        let mut plugins = settings.members_at("enabledPlugins");
        let has_hook = |key: &&str| !settings.items_at(key).is_empty();
        if answer.verdict != Verdict::Deny && DECIDING_HOOKS.iter().any(has_hook) {
            notes.push("A hook may still decide otherwise; whyconf runs none.");
        } else if answer.verdict != Verdict::Deny && plugins.any(|(_, on)| on.is_truthy()) {
            notes.push("If a plugin has hooks, one may still decide otherwise; whyconf runs none.");
        }
        notes.into_iter().map(str::to_owned).collect()
    }
}
