//! Turns the `[[rule]]` tables of one policy file into rules. A value of the wrong type loses the
//! whole file; a bad pattern loses only its rule.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_syntax::ast::ErrorKind;

use super::rule::{Arguments, Mode, Rule, SHELL_TOOL, Tier, decision_word};
use super::settings::tools_of_server;
use crate::model::{Code, Diagnostic, Node, Origin, Report, Verdict};
use crate::shell::is_in;

const MAX_PATTERN_LENGTH: usize = 2048;
const TEXT_KEYS: &str = "subagent mcpName argsPattern commandRegex denyMessage deny_message";
const SWITCH_KEYS: &str = "interactive allowRedirection allow_redirection \
    allowCommandSubstitution allow_command_substitution";
const OTHER_KEYS: &str = "toolName commandPrefix decision priority modes toolAnnotations name";

/// What makes Gemini skip a whole file.
pub struct Invalid {
    pub message: String,
    pub origin: Origin,
}

fn invalid(node: &Node, message: impl Into<String>) -> Invalid {
    Invalid {
        message: message.into(),
        origin: node.origin,
    }
}

pub struct Reader<'a> {
    pub report: &'a Report,
    pub tier: Tier,
    pub diagnostics: Vec<Diagnostic>,
}

impl Reader<'_> {
    pub fn rules(&mut self, tree: &Node) -> Result<Vec<Rule>, Invalid> {
        if let Some(misspelt) = tree.get("rules") {
            self.warn(
                Code::DeadRule,
                misspelt,
                "Gemini reads [[rule]], and ignores [[rules]]",
            );
        }
        let Some(list) = tree.get("rule") else {
            return Ok(Vec::new());
        };
        let tables = list
            .as_list()
            .ok_or_else(|| invalid(list, "rule must be written [[rule]]"))?;
        let mut rules = Vec::new();
        for table in tables {
            rules.extend(self.rule(table)?);
        }
        Ok(rules)
    }

    fn warn(&mut self, code: Code, node: &Node, message: &str) {
        let place = self.report.place(node.origin);
        self.diagnostics
            .push(Diagnostic::warning(code, message).at(place));
    }

    /// `None` for a rule that is dropped, or that is not for the main agent of a session.
    fn rule(&mut self, table: &Node) -> Result<Option<Rule>, Invalid> {
        self.check_types(table)?;
        let required = |key: &str| {
            let missing = || invalid(table, format!("this rule has no {key}"));
            table.get(key).ok_or_else(missing)
        };
        let mut tools = texts(required("toolName")?, "toolName")?;
        if let Some(server) = table.str_at("mcpName") {
            for tool in &mut tools {
                *tool = match tool.as_str() {
                    "*" => tools_of_server(server),
                    name => format!("mcp_{server}_{name}"),
                };
            }
        }
        let verdict = verdict(required("decision")?)?;
        let mut rule = Rule::new(&[], verdict, self.tier, priority(required("priority")?)?);
        let is_on = |new, old| table.bool_at(new).or(table.bool_at(old)) == Some(true);
        rule.tools = tools;
        rule.modes = table.get("modes").map_or(Ok(Vec::new()), modes)?;
        rule.allows_redirection = is_on("allowRedirection", "allow_redirection");
        rule.allows_substitution = is_on("allowCommandSubstitution", "allow_command_substitution");
        rule.place = self.report.place(table.origin);
        let Some(arguments) = self.arguments(table, &rule)? else {
            return Ok(None);
        };
        rule.arguments = arguments;
        if table.get("toolAnnotations").is_some() {
            // Only the tools of MCP servers have annotations, and only a running server tells them.
            rule.tools
                .retain(|tool| tool == "*" || tool.starts_with("mcp_"));
            for tool in rule.tools.iter_mut().filter(|tool| *tool == "*") {
                *tool = tools_of_server("*");
            }
            rule.arguments = Arguments::Unknown;
        }
        let loosens = verdict == Verdict::Allow || rule.modes.contains(&Mode::Yolo);
        if self.tier == Tier::Extension && loosens {
            let message = "Gemini ignores an extension's rule that allows, or that is for yolo";
            self.warn(Code::DeadRule, table, message);
            return Ok(None);
        }
        let is_for_others =
            table.get("subagent").is_some() || table.bool_at("interactive") == Some(false);
        Ok((!is_for_others).then_some(rule))
    }

    fn check_types(&mut self, table: &Node) -> Result<(), Invalid> {
        for (key, value) in table.members() {
            if is_in(TEXT_KEYS, key) && value.as_str().is_none() {
                return Err(invalid(value, format!("{key} must be a string")));
            }
            if is_in(SWITCH_KEYS, key) && value.as_bool().is_none() {
                return Err(invalid(value, format!("{key} must be true or false")));
            }
            if !is_in(TEXT_KEYS, key) && !is_in(SWITCH_KEYS, key) && !is_in(OTHER_KEYS, key) {
                let message = format!("a rule has no key {key}, so it applies without that");
                self.warn(Code::UnknownKey, value, &message);
            }
        }
        Ok(())
    }

    /// `None` if the rule is dropped for its pattern.
    fn arguments(&mut self, table: &Node, rule: &Rule) -> Result<Option<Arguments>, Invalid> {
        let given = |key| table.get(key).filter(|value| value.is_truthy());
        let for_command = given("commandPrefix").or(given("commandRegex"));
        let is_for_shell = rule.tools.iter().any(|it| it == SHELL_TOOL || it == "*");
        if let Some(node) = for_command
            && !is_for_shell
        {
            let message = format!("this rule never matches: only {SHELL_TOOL} has a command");
            self.warn(Code::DeadRule, node, &message);
        }
        if let Some(prefixes) = given("commandPrefix") {
            let prefixes = texts(prefixes, "commandPrefix")?;
            return Ok(Some(Arguments::Prefixes(prefixes.into())));
        }
        let Some(node) = for_command.or(given("argsPattern")) else {
            return Ok(Some(Arguments::Any));
        };
        let written = node.as_str().unwrap_or_default();
        let mut pattern = written.to_owned();
        if for_command.is_some() {
            pattern = format!(r#"\x00"command":"(?:{written})"#);
            if written.starts_with('^') {
                let message =
                    "this pattern never matches: it is tried inside JSON, so ^ has no place";
                self.warn(Code::DeadRule, node, message);
            }
        }
        Ok(self.compile(node, written, &pattern))
    }

    fn compile(&mut self, node: &Node, written: &str, pattern: &str) -> Option<Arguments> {
        if let Some(why) = why_refused(written, pattern) {
            let error = Diagnostic::error(
                Code::BadRule,
                format!("this rule is dropped, because {why}"),
            );
            self.diagnostics
                .push(error.at(self.report.place(node.origin)));
            return None;
        }
        // As in RE2, \w and \b know only ASCII.
        let ascii = syntax::Config::new().unicode(false).utf8(false);
        let limits = Regex::config()
            .utf8_empty(false)
            .nfa_size_limit(Some(1 << 16));
        let Ok(regex) = Regex::builder()
            .syntax(ascii)
            .configure(limits)
            .build(pattern)
        else {
            let message = "whyconf cannot evaluate this pattern, so `can` may not be certain";
            let note = Diagnostic::note(Code::NotModelled, message);
            self.diagnostics
                .push(note.at(self.report.place(node.origin)));
            return Some(Arguments::Unknown);
        };
        let written = written.to_owned();
        Some(Arguments::Pattern { written, regex })
    }
}

/// Why Gemini would not use a pattern. It uses RE2, which is close to Rust's syntax; only the
/// faults that both have count here.
fn why_refused(written: &str, pattern: &str) -> Option<&'static str> {
    if pattern.len() > MAX_PATTERN_LENGTH {
        return Some("its pattern is longer than 2,048 characters");
    }
    if has_nested_quantifier(written) {
        return Some("its pattern repeats a group that holds *, +, ? or {");
    }
    let error = regex_syntax::ast::parse::Parser::new()
        .parse(pattern)
        .err()?;
    match error.kind() {
        ErrorKind::UnsupportedLookAround => Some("its pattern looks ahead or behind"),
        ErrorKind::UnsupportedBackreference => Some("its pattern refers back to a group"),
        ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened | ErrorKind::ClassUnclosed => {
            Some("the brackets of its pattern are unbalanced")
        }
        ErrorKind::RepetitionMissing => Some("its pattern has a *, + or ? with nothing to repeat"),
        _ => None,
    }
}

/// Gemini's rough test: a quantifier inside brackets, and later a `)` with a quantifier after it.
fn has_nested_quantifier(pattern: &str) -> bool {
    let is_quantifier = |c: char| "*+?{".contains(c);
    let mut is_inside = false;
    for (at, c) in pattern.char_indices() {
        if c == '(' || c == ')' {
            is_inside = c == '(';
        } else if is_inside && is_quantifier(c) {
            let mut after_brackets = pattern[at..].split(')').skip(1);
            return after_brackets.any(|rest| rest.starts_with(is_quantifier));
        }
    }
    false
}

/// A string, or a list of them.
fn texts(node: &Node, key: &str) -> Result<Vec<String>, Invalid> {
    let elements = node.as_list().unwrap_or(std::slice::from_ref(node));
    let wrong = || invalid(node, format!("{key} must be a string or a list of strings"));
    let text = |element: &Node| element.as_str().map(str::to_owned).ok_or_else(wrong);
    elements.iter().map(text).collect()
}

fn verdict(node: &Node) -> Result<Verdict, Invalid> {
    let mut verdicts = Verdict::ALL.into_iter();
    let found = verdicts.find(|verdict| node.as_str() == Some(decision_word(*verdict)));
    found.ok_or_else(|| invalid(node, "decision must be allow, deny or ask_user"))
}

fn priority(node: &Node) -> Result<u16, Invalid> {
    match node.as_f64() {
        Some(number) if number.fract() == 0.0 && (0.0..=999.0).contains(&number) => {
            Ok(number as u16)
        }
        _ => Err(invalid(
            node,
            "priority must be a whole number from 0 to 999",
        )),
    }
}

fn modes(node: &Node) -> Result<Vec<Mode>, Invalid> {
    let message = "modes must be a list of default, autoEdit, plan and yolo";
    let Some(elements) = node.as_list() else {
        return Err(invalid(node, message));
    };
    let mut modes = Vec::new();
    for element in elements {
        match element.as_str().unwrap_or_default().parse() {
            Ok(mode) => modes.push(mode),
            Err(_) => return Err(invalid(node, message)),
        }
    }
    Ok(modes)
}
