//! "May Codex run this?"
//!
//! Codex splits a plain command line into its commands, and for each the strictest matching rule
//! decides. What no rule matches runs without a question, inside the sandbox if there is one.
//! A line that is not plain is never split, so `git push 2>&1` gets past a rule that forbids
//! `git push`.

mod commands;
mod files;
mod policy;
mod starlark;

pub use files::{RuleFiles, load};

use self::policy::Rule;
use super::codex_home;
use super::trust::{Project, Trust};
use crate::cascade::Loader;
use crate::environment::{Environment, Platform};
use crate::model::{Answer, CommandPart, Node, Question, Report, RunKind, Verdict};
use crate::shell::{self, Fault, Line};
use crate::targets::tool_name;

const SHELL_TOOLS: [&str; 4] = ["Bash", "shell", "exec_command", "shell_command"];
/// The shells that Codex may start. A line that it does not split is held against rules as
/// `SHELL -lc LINE`.
const SHELLS: [&str; 5] = [
    "/bin/bash",
    "/usr/bin/bash",
    "/bin/zsh",
    "/usr/bin/zsh",
    "/bin/sh",
];

/// When Codex asks, by `approval_policy` and the project's trust.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Approval {
    OnRequest,
    /// The project is marked untrusted, and no policy is set.
    Always,
    Never,
    Granular {
        asks_for_rules: bool,
        asks_otherwise: bool,
    },
}

impl Approval {
    fn of(env: &Environment, project: &Project, settings: &Node) -> Self {
        let policy = settings.get("approval_policy");
        if let Some(switches) = policy.and_then(|policy| policy.get("granular")) {
            return Self::Granular {
                asks_for_rules: switches.truthy_at("rules"),
                asks_otherwise: switches.truthy_at("sandbox_approval"),
            };
        }
        if policy.and_then(Node::as_str) == Some("never") {
            return Self::Never;
        }
        if policy.is_none() && project.trust_here(env, settings) == Trust::Untrusted {
            Self::Always
        } else {
            Self::OnRequest
        }
    }

    /// Turns a question that may not be put into a refusal.
    fn apply(self, answer: &mut Answer) {
        let is_by_rule = answer.decided_by.is_some();
        let setting = match self {
            Self::Never => "approval_policy never",
            Self::Granular { asks_for_rules, .. } if is_by_rule && !asks_for_rules => {
                "approval_policy.granular.rules off"
            }
            Self::Granular { asks_otherwise, .. } if !is_by_rule && !asks_otherwise => {
                "approval_policy.granular.sandbox_approval off"
            }
            Self::OnRequest | Self::Always | Self::Granular { .. } => return,
        };
        answer.refuse_questions(&format!("With {setting}, that is a refusal."));
    }
}

pub fn answer(loader: &mut Loader, project: &Project, question: &Question) -> Answer {
    let files = load(loader, project);
    let judge = Judge {
        env: loader.env,
        report: loader.report(),
        approval: Approval::of(loader.env, project, &loader.report().effective),
        files,
    };
    let mut answer = match question {
        Question::Run { tool, argument } if SHELL_TOOLS.contains(&tool.as_str()) => {
            judge.command_line(argument)
        }
        Question::Run { tool, argument } => {
            tool_name::mistake(tool, argument, &SHELL_TOOLS, "Bash")
                .unwrap_or_else(|| Answer::uncertain("For Codex, whyconf models only commands."))
        }
        Question::Read(_) | Question::Write(_) => Answer::uncertain(
            "Codex's sandbox decides which files can be read and written, and whyconf does not \
             model it. Its rules are for commands: can run Bash COMMAND",
        ),
    };
    answer.run = Some(RunKind::Interactive);
    answer
}

struct Judge<'a> {
    env: &'a Environment,
    report: &'a Report,
    files: RuleFiles,
    approval: Approval,
}

impl Judge<'_> {
    fn command_line(&self, text: &str) -> Answer {
        let line = shell::parse(text);
        let mut answer = match commands::why_not_split(&line) {
            Some(what) => self.unsplit(text, &line, what),
            None => self.split(&line),
        };
        self.approval.apply(&mut answer);
        for part in &mut answer.parts {
            self.approval.apply(&mut part.answer);
        }
        if let Some(why) = self.why_uncertain(&line, &answer) {
            answer.doubt(&why);
        }
        if let Some(path) = &self.files.broken {
            let file = self.report.short_from_home(path);
            answer.notes.push(format!(
                "{file} is broken, so no rule counts. See `whyconf check`."
            ));
        }
        if let Some(path) = &self.files.commented_out {
            let file = self.report.short_from_home(path);
            answer.notes.push(format!(
                "Part of {file} does not count: its lines end in a carriage return (CR) alone, so \
                 Codex reads them as one comment."
            ));
        }
        // `codex exec` sets a policy of its own, so it does not ask for everything when untrusted.
        if answer.verdict == Verdict::Ask && answer.certain && self.approval != Approval::Always {
            answer
                .notes
                .push("`codex exec` has nobody to ask, and refuses.".to_owned());
        }
        answer.notes.extend(self.advice(&line, &answer));
        answer
    }

    fn why_uncertain(&self, line: &Line, answer: &Answer) -> Option<String> {
        if let Some(path) = &self.files.unmodelled
            && self.files.broken.is_none()
        {
            let file = self.report.short_from_home(path);
            return Some(format!(
                "But {file} holds Starlark that whyconf does not model."
            ));
        }
        let requirements = self.report.layer_named("requirements");
        let requirements = requirements.and_then(|id| self.report.layer(id).applied());
        let has_managed_rules = requirements.is_some_and(|tree| tree.get("rules").is_some());
        let reviewer = self.report.effective.str_at("approvals_reviewer");
        let why = if self.env.platform == Platform::Windows {
            shell::NOT_POWERSHELL
        } else if line.fault == Some(Fault::TooDeep) {
            "But the line is nested too deeply for whyconf."
        } else if has_managed_rules && answer.verdict != Verdict::Deny {
            "But requirements.toml has rules too, which whyconf does not model."
        } else if answer.verdict == Verdict::Ask && reviewer.is_some_and(|it| it != "user") {
            "But approvals_reviewer passes the question to a model, which cannot be predicted."
        } else {
            return None;
        };
        Some(why.to_owned())
    }

    fn split(&self, line: &Line) -> Answer {
        let mut parts = Vec::new();
        for command in &line.commands {
            parts.push(CommandPart {
                text: command.written.to_owned(),
                answer: self.command(&command.values()),
            });
        }
        Answer::of_parts(parts).unwrap_or_else(|| self.unmatched(false))
    }

    fn unsplit(&self, text: &str, line: &Line, what: &str) -> Answer {
        let mut answer = self.unmatched(commands::has_forced_removal(line));
        answer.reason = format!("Codex does not split a line with {what}. {}", answer.reason);
        let mut seen = std::collections::HashSet::new();
        for command in &line.commands {
            for rule in self.files.policy.matching(&command.values()) {
                if seen.insert(std::ptr::from_ref(rule)) {
                    let note = format!("It would match, but for {what} in the line.");
                    answer.lost.push(rule.cite(&note));
                }
            }
        }
        let policy = &self.files.policy;
        let for_shell = |shell: &&str| !policy.matching(&[shell, "-lc", text]).is_empty();
        if self.files.broken.is_none() && SHELLS.iter().any(for_shell) {
            answer.doubt("But a rule for a shell may match it, according to which shell is yours.");
        }
        answer
    }

    fn command(&self, words: &[&str]) -> Answer {
        let matching = self.files.policy.matching(words);
        // Reversed, because `max_by_key` takes the last of equals.
        let strictest = matching.iter().rev().max_by_key(|rule| rule.verdict);
        let deciding = if self.files.broken.is_none() {
            strictest
        } else {
            None
        };
        let mut answer = match deciding {
            Some(rule) => by_rule(rule),
            None => self.unmatched(commands::is_forced_removal(words)),
        };
        for rule in &matching {
            let note = match deciding {
                Some(deciding) if std::ptr::eq(*deciding, *rule) => continue,
                Some(_) => answer.why_lost(rule.verdict),
                None => "It matches, but a broken file drops every rule.",
            };
            answer.lost.push(rule.cite(note));
        }
        answer
    }

    fn unmatched(&self, is_forced_removal: bool) -> Answer {
        if is_forced_removal {
            Answer::ask("No rule matches, and rm with -f asks.")
        } else if self.approval == Approval::Always {
            Answer::ask("No rule matches, and in a project marked untrusted every command asks.")
        } else {
            Answer::allow("No rule matches, so it starts unasked. The sandbox may still limit it.")
        }
    }

    /// The rule that would allow the line. Rules are no setting, so `whyconf add` cannot add one.
    fn advice(&self, line: &Line, answer: &Answer) -> Option<String> {
        let can_match = commands::why_not_split(line).is_none() && self.files.broken.is_none();
        // No allow rule beats a rule that asks.
        if !can_match || !answer.certain || answer.decided_by.is_some() {
            return None;
        }
        let mut stopped = Vec::new();
        for command in &line.commands {
            let words = command.values();
            if !self.command(&words).is_allow() {
                stopped.push(words);
            }
        }
        // One rule helps only one command.
        let [words] = stopped.as_slice() else {
            return None;
        };
        let path = codex_home(self.env).join("rules/default.rules");
        let file = self.report.short_from_home(&path);
        let pattern = serde_json::json!(words);
        Some(format!(
            "To allow it, add this line to {file}: prefix_rule(pattern = {pattern})"
        ))
    }
}

fn by_rule(rule: &Rule) -> Answer {
    let reason = match rule.verdict {
        Verdict::Allow => "A rule allows it, and no stricter one matches.",
        Verdict::Ask => "A prompt rule matches. It beats every allow rule, in any file.",
        Verdict::Deny => "A rule forbids it. That beats every other rule, in any file.",
    };
    let mut answer = Answer::new(rule.verdict, reason);
    if let Some(justification) = &rule.justification {
        answer.reason = format!("{reason} It says: {justification}");
    }
    answer.decided_by = Some(rule.cite(""));
    answer
}
