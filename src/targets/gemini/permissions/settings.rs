//! The rules that are in no policy file: Gemini's own, and those that it makes from settings.

use std::rc::Rc;

use super::rule::{Arguments, Mode, Rule, SHELL_TOOL, Tier};
use crate::model::Verdict::{Allow, Ask, Deny};
use crate::model::{Node, Report, Verdict};

pub const EDITING_TOOLS: [&str; 2] = ["write_file", "replace"];
pub const READING_TOOLS: [&str; 7] = [
    "read_file",
    "glob",
    "grep_search",
    "list_directory",
    "google_web_search",
    "read_mcp_resource",
    "list_mcp_resources",
];
/// That of the rules from `tools.allowed`.
pub const ALLOWED_PRIORITY: u16 = 300;
const OUTSIDE_PLAN: [Mode; 3] = [Mode::Default, Mode::AutoEdit, Mode::Yolo];

impl Rule {
    fn because(mut self, reason: &'static str) -> Self {
        self.reason = Some(reason);
        self
    }

    fn only_in(mut self, modes: &[Mode]) -> Self {
        self.modes = modes.to_vec();
        self
    }
}

pub fn built_in_rules() -> Vec<Rule> {
    let rule =
        |tools: &[&str], verdict, priority| Rule::new(tools, verdict, Tier::BuiltIn, priority);
    let unknown = |rule: Rule| Rule {
        arguments: Arguments::Unknown,
        ..rule
    };
    let plan = [Mode::Plan];
    let auto_edit = "No rule matches, and the mode auto_edit passes this tool.";
    vec![
        rule(&EDITING_TOOLS, Deny, 65)
            .only_in(&plan)
            .because("The mode plan denies edits."),
        rule(&READING_TOOLS, Allow, 50).because("No rule matches, and reading needs none."),
        rule(&["invoke_agent"], Allow, 50)
            .only_in(&OUTSIDE_PLAN)
            .because("No rule matches, and starting an agent needs none."),
        rule(&["ask_user", "web_fetch", "activate_skill"], Ask, 50)
            .only_in(&plan)
            .because("No rule matches, so it asks."),
        // Tools that say of themselves that they only read, and two built-in agents.
        unknown(rule(&["mcp_*", "invoke_agent"], Ask, 50).only_in(&plan)),
        rule(&["*"], Deny, 40)
            .only_in(&plan)
            .because("The mode plan denies all but reading."),
        rule(&["write_file", "replace", "web_fetch"], Allow, 15)
            .only_in(&[Mode::AutoEdit])
            .because(auto_edit),
        rule(&["*"], Ask, 10).because("No rule matches, so it asks."),
    ]
}

/// The name in an entry such as `run_shell_command(git)`, and what its brackets hold.
pub fn split_entry(entry: &str) -> (&str, Option<&str>) {
    let split = entry.strip_suffix(')').and_then(|it| it.split_once('('));
    let (name, inside) = split.map_or((entry, None), |(name, inside)| (name, Some(inside)));
    (current_name(name), inside)
}

/// Settings also take the names of Gemini's classes.
fn current_name(name: &str) -> &str {
    if name == "ShellTool" {
        SHELL_TOOL
    } else {
        name
    }
}

/// In the order in which Gemini makes them, which settles ties.
pub fn rules_from_settings(report: &Report) -> Vec<Rule> {
    let settings = &report.effective;
    let maker = Maker { report };
    let mut rules = Vec::new();
    for entry in settings.items_at("mcp.excluded") {
        let rule = maker.rule(entry, &tools_of_server(text_of(entry)), Deny, 900);
        rules.push(rule.because("mcp.excluded names its server."));
    }
    for entry in settings.items_at("tools.exclude") {
        let rule = maker.rule(entry, text_of(entry), Deny, 400);
        rules.push(rule.because("tools.exclude names it."));
    }
    let allowed = settings.items_at("tools.allowed");
    for entry in allowed {
        let rule = maker.allowing(entry, ALLOWED_PRIORITY);
        rules.push(rule.because("tools.allowed names it."));
    }
    if let Some(entry) = allowed.iter().find(|entry| is_command_entry(entry)) {
        let reason = "Once tools.allowed names a command, every other command is denied.";
        rules.push(maker.rule(entry, SHELL_TOOL, Deny, 290).because(reason));
    }
    for entry in settings.items_at("tools.confirmationRequired") {
        let rule = maker.rule(entry, current_name(text_of(entry)), Ask, 350);
        rules.push(rule.because("tools.confirmationRequired names it."));
    }
    for rule in rules_outside_plan(&maker, settings) {
        rules.push(rule.only_in(&OUTSIDE_PLAN));
    }
    rules
}

/// The rules from settings that do not hold in plan mode.
fn rules_outside_plan(maker: &Maker, settings: &Node) -> Vec<Rule> {
    let mut rules = Vec::new();
    if let Some(core) = settings.at("tools.core")
        && let Some(entries) = core.as_list()
    {
        for entry in entries {
            rules.push(maker.allowing(entry, 250).because("tools.core names it."));
        }
        let rule = maker.rule(core, "*", Deny, 240);
        rules.push(rule.because("tools.core is set, and denies whatever it does not name."));
    }
    for (name, server) in settings.members_at("mcpServers") {
        if let Some(trust) = server.get("trust")
            && trust.is_truthy()
        {
            let rule = maker.rule(trust, &tools_of_server(name), Allow, 200);
            rules.push(rule.because("Its server is trusted."));
        }
    }
    for entry in settings.items_at("mcp.allowed") {
        let rule = maker.rule(entry, &tools_of_server(text_of(entry)), Allow, 100);
        rules.push(rule.because("mcp.allowed names its server."));
    }
    rules
}

/// An element that is no string names nothing.
fn text_of(entry: &Node) -> &str {
    entry.as_str().unwrap_or_default()
}

/// Whether an element of `tools.allowed` names a command.
pub fn is_command_entry(entry: &Node) -> bool {
    matches!(entry.as_str().map(split_entry), Some((SHELL_TOOL, Some(_))))
}

/// The name by which a rule covers every tool of a server, or of all servers for `*`.
pub fn tools_of_server(server: &str) -> String {
    if server == "*" {
        "mcp_*".to_owned()
    } else {
        format!("mcp_{server}_*")
    }
}

/// The rule that an element of `tools.allowed` or `tools.core` stands for. What is in brackets
/// counts only for the shell.
pub fn rule_allowing(entry: &str, priority: u16) -> Rule {
    let (tool, inside) = split_entry(entry);
    let mut rule = Rule::new(&[tool], Allow, Tier::User, priority);
    if let (SHELL_TOOL, Some(prefix)) = (tool, inside) {
        rule.arguments = Arguments::Prefixes(Rc::from([prefix.to_owned()]));
    }
    rule
}

/// Makes rules of the user's tier that cite the value which they come from.
struct Maker<'a> {
    report: &'a Report,
}

impl Maker<'_> {
    fn rule(&self, from: &Node, tool: &str, verdict: Verdict, priority: u16) -> Rule {
        Rule {
            place: self.report.place(from.origin),
            ..Rule::new(&[tool], verdict, Tier::User, priority)
        }
    }

    fn allowing(&self, entry: &Node, priority: u16) -> Rule {
        Rule {
            place: self.report.place(entry.origin),
            ..rule_allowing(text_of(entry), priority)
        }
    }
}
