//! "May Gemini CLI do this?"
//!
//! Rules come from policy files, from a few settings and from Gemini itself. Each has a rank, and
//! the matching rule of highest rank decides, whether it allows or denies. `commands` adds what is
//! special about shell lines.

mod commands;
mod file_tools;
mod files;
mod heuristics;
mod policy_file;
mod rule;
mod settings;

use std::cmp::Reverse;

pub use files::load;

use self::commands::LineJudge;
use self::rule::{Call, Mode, Rule, SHELL_TOOL, Tier};
use self::settings::{EDITING_TOOLS, READING_TOOLS};
use super::extensions;
use super::layers::Launch;
use crate::cascade::Loader;
use crate::environment::{Environment, Platform};
use crate::model::{Answer, KeyPath, Node, Question, Report, Role, RunKind, Suggestion, Verdict};
use crate::shell;
use crate::targets::tool_name;

const OTHER_TOOLS: [&str; 4] = [SHELL_TOOL, "web_fetch", "activate_skill", "invoke_agent"];
/// The priority of the rules that Gemini saves for "always allow".
const SAVED_APPROVAL_PRIORITY: u16 = 950;

pub fn answer(loader: &mut Loader, launch: &Launch, question: &Question) -> Answer {
    let extensions = extensions::load(loader);
    let from_files = load(loader, &extensions);
    let mut judge = Judge::new(loader, launch, from_files);
    let call = match question {
        Question::Read(path) => Call::new("read_file", path),
        Question::Write(path) => Call::new("write_file", path),
        Question::Run { tool, argument } => Call::new(tool, argument.trim()),
    };
    let mut answer = judge.answer(&call);
    answer.suggestion = judge.suggestion(&call, &answer);
    answer.run = Some(RunKind::Interactive);
    if answer.verdict == Verdict::Ask && answer.certain {
        let note = "`gemini -p` has nobody to ask, and refuses.";
        answer.notes.push(note.to_owned());
    }
    let has_hooks = !judge.settings().items_at("hooks.BeforeTool").is_empty();
    if answer.verdict != Verdict::Deny && has_hooks {
        let note = "A hook may still decide otherwise; whyconf runs none.";
        answer.notes.push(note.to_owned());
    }
    answer
}

struct Judge<'a> {
    env: &'a Environment,
    report: &'a Report,
    /// Highest rank first. The last one matches every call.
    rules: Vec<Rule>,
    mode: Mode,
    is_trusted: bool,
}

impl<'a> Judge<'a> {
    fn new(loader: &'a Loader, launch: &Launch, mut rules: Vec<Rule>) -> Self {
        let report = loader.report();
        let is_trusted = launch.distrust.is_none();
        let mode = match report.effective.str_at("general.defaultApprovalMode") {
            Some("auto_edit") if is_trusted => Mode::AutoEdit,
            Some("plan") if is_trusted => Mode::Plan,
            _ => Mode::Default,
        };
        if report.effective.truthy_at("security.disableAlwaysAllow") {
            rules.retain(|rule| rule.rank.priority != SAVED_APPROVAL_PRIORITY);
        }
        rules.extend(settings::rules_from_settings(report));
        rules.extend(settings::built_in_rules());
        // The sort is stable, so the earlier of equals stays first.
        rules.sort_by_key(|rule| Reverse(rule.rank));
        Self {
            env: loader.env,
            report,
            rules,
            mode,
            is_trusted,
        }
    }

    fn settings(&self) -> &Node {
        &self.report.effective
    }

    fn answer(&self, call: &Call) -> Answer {
        let known = [&READING_TOOLS[..], &EDITING_TOOLS, &OTHER_TOOLS].concat();
        if let Some(mistake) = tool_name::mistake(call.tool, call.argument, &known, SHELL_TOOL) {
            return mistake;
        }
        let mut answer = if call.tool == SHELL_TOOL {
            LineJudge::answer(self, call.argument)
        } else {
            file_tools::check(self, call, self.by_rules(call).1)
        };
        if let Some(removal) = self.removal(call.tool) {
            return answer.and_whole_line(removal);
        }
        if call.tool == SHELL_TOOL && self.env.platform == Platform::Windows {
            answer.doubt(shell::NOT_POWERSHELL);
        }
        let is_by_default = answer.decided_by.is_none();
        if is_by_default && !known.contains(&call.tool) && !call.tool.starts_with("mcp_") {
            answer.doubt("But whyconf does not know this tool.");
        }
        for key in ["security.toolSandboxing", "security.enableConseca"] {
            if answer.verdict != Verdict::Deny && self.settings().truthy_at(key) {
                answer.doubt(&format!("But {key} is on, which is not modelled."));
            }
        }
        answer
    }

    /// A tool that the model is not given cannot be allowed by any rule.
    fn removal(&self, tool: &str) -> Option<Answer> {
        let class = match tool {
            SHELL_TOOL => "ShellTool",
            "read_file" => "ReadFileTool",
            "write_file" => "WriteFileTool",
            "replace" => "EditTool",
            "glob" => "GlobTool",
            "list_directory" => "LSTool",
            "web_fetch" => "WebFetchTool",
            _ => tool,
        };
        let is_it = |name: &str| name == tool || name == class;
        if self.settings().strings_at("tools.exclude").any(is_it) {
            return Some(Answer::new(
                Verdict::Deny,
                "tools.exclude removes this tool.",
            ));
        }
        let core = self.settings().at("tools.core")?;
        let is_listed = core
            .strings()
            .any(|entry| is_it(settings::split_entry(entry).0));
        let reason = "tools.core is set, and does not name this tool.";
        (!is_listed && !tool.starts_with("mcp_")).then(|| Answer::new(Verdict::Deny, reason))
    }

    /// The matching rule of highest rank, and its verdict.
    fn by_rules(&self, call: &Call) -> (&Rule, Answer) {
        let mut matching: Vec<&Rule> = self.rules.iter().collect();
        matching.retain(|rule| rule.matches(call, self.mode));
        let first_known = matching.iter().position(|rule| !rule.is_unknown());
        let first_known = first_known.expect("the last built-in rule matches every call");
        let unknown_above = &matching[..first_known];
        let deciding = matching[first_known];
        let reason = deciding
            .reason
            .unwrap_or("The matching rule of highest rank decides.");
        let mut answer = Answer::new(deciding.verdict, reason);
        if deciding.rank.tier != Tier::BuiltIn {
            answer.decided_by = Some(deciding.cite(call, ""));
        }
        for rule in &matching[first_known + 1..] {
            // The rules that deny all else say nothing about a call that is listed.
            let denies_all_else = rule.reason.is_some() && rule.verdict == Verdict::Deny;
            if rule.rank.tier != Tier::BuiltIn && !rule.is_unknown() && !denies_all_else {
                let note = "It matches too, but ranks lower.";
                answer.lost.push(rule.cite(call, note));
            }
        }
        if unknown_above
            .iter()
            .any(|it| it.verdict != deciding.verdict)
        {
            answer.doubt("But a rule that whyconf cannot evaluate ranks higher.");
        }
        (deciding, answer)
    }

    /// An element for `tools.allowed` that turns the verdict into `allow`. The first command in
    /// that list would deny every other, so one is suggested only if there is one already.
    fn suggestion(&mut self, call: &Call, answer: &Answer) -> Option<Suggestion> {
        let key = KeyPath::dotted("tools.allowed");
        let list = self.settings().find(&key);
        let is_users = |list: &Node| self.report.layer(list.origin.layer).role == Role::Global;
        if answer.is_allow() || !answer.certain || !list.is_none_or(is_users) {
            return None;
        }
        let mut element = call.tool.to_owned();
        if call.tool == SHELL_TOOL {
            if !list?.items().iter().any(settings::is_command_entry) {
                return None;
            }
            let deciding = answer.deciding_part.and_then(|at| answer.parts.get(at));
            let line = shell::parse(deciding.map_or(call.argument, |part| &part.text));
            element = format!("{SHELL_TOOL}({})", line.commands.first()?.without_redirects);
        }
        // Gemini would not read these back as they are written.
        if element.contains(['\n', '$']) {
            return None;
        }
        let rule = settings::rule_allowing(&element, settings::ALLOWED_PRIORITY);
        let at = self.rules.partition_point(|other| other.rank >= rule.rank);
        self.rules.insert(at, rule);
        let allows = self.answer(call).is_allow();
        self.rules.remove(at);
        allows.then_some(Suggestion { key, element })
    }
}
