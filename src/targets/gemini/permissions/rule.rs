//! One policy rule, wherever it comes from, and the calls that it matches.

use std::rc::Rc;

use regex_automata::meta::Regex;

use crate::model::{CitedRule, Place, Verdict};

pub const SHELL_TOOL: &str = "run_shell_command";

/// The approval mode, as policy files spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "camelCase")]
pub enum Mode {
    Default,
    AutoEdit,
    Plan,
    Yolo,
}

/// Where a rule comes from. Every rule of a higher tier outranks those of a lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    BuiltIn = 1,
    Extension = 2,
    User = 4,
    Admin = 5,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub tier: Tier,
    /// From 0 to 999.
    pub priority: u16,
}

/// What a rule asks of a call's arguments.
#[derive(Clone, Debug)]
pub enum Arguments {
    Any,
    /// The command starts with one of these, as whole words.
    Prefixes(Rc<[String]>),
    /// Searched for in [`Call::json`].
    Pattern {
        written: String,
        regex: Regex,
    },
    /// Something that whyconf cannot evaluate, so the rule may or may not match.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// Names, `*`, `mcp_*` or `mcp_SERVER_*`.
    pub tools: Vec<String>,
    pub arguments: Arguments,
    pub verdict: Verdict,
    pub rank: Rank,
    /// Empty for a rule that holds in every mode.
    pub modes: Vec<Mode>,
    pub allows_redirection: bool,
    pub allows_substitution: bool,
    /// For a rule that no policy file holds: why it exists.
    pub reason: Option<&'static str>,
    pub place: Option<Place>,
}

pub struct Call<'a> {
    pub tool: &'a str,
    pub argument: &'a str,
    /// The arguments as Gemini writes them for its patterns: JSON, with NUL around each member.
    pub json: String,
}

impl<'a> Call<'a> {
    pub fn new(tool: &'a str, argument: &'a str) -> Self {
        let name = match tool {
            SHELL_TOOL => "command",
            "read_file" | "write_file" | "replace" => "file_path",
            "glob" | "grep_search" => "pattern",
            "list_directory" => "dir_path",
            "web_fetch" => "prompt",
            "activate_skill" => "name",
            "invoke_agent" => "agent_name",
            _ => "query",
        };
        let value = serde_json::json!(argument);
        Self {
            tool,
            argument,
            json: format!("{{\0\"{name}\":{value}\0}}"),
        }
    }
}

/// Gemini's word for each verdict.
pub fn decision_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "allow",
        Verdict::Ask => "ask_user",
        Verdict::Deny => "deny",
    }
}

impl Rule {
    pub fn new(tools: &[&str], verdict: Verdict, tier: Tier, priority: u16) -> Self {
        Self {
            tools: tools.iter().map(|tool| (*tool).to_owned()).collect(),
            arguments: Arguments::Any,
            verdict,
            rank: Rank { tier, priority },
            modes: Vec::new(),
            allows_redirection: false,
            allows_substitution: false,
            reason: None,
            place: None,
        }
    }

    pub fn has_pattern(&self) -> bool {
        !matches!(self.arguments, Arguments::Any)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.arguments, Arguments::Unknown)
    }

    /// True too if the rule [may match](Self::is_unknown).
    pub fn matches(&self, call: &Call, mode: Mode) -> bool {
        let is_in_force = self.modes.is_empty() || self.modes.contains(&mode);
        if !is_in_force || !self.tools.iter().any(|name| names(name, call)) {
            return false;
        }
        match &self.arguments {
            Arguments::Any | Arguments::Unknown => true,
            Arguments::Prefixes(prefixes) => prefixes.iter().any(|it| starts(it, call)),
            Arguments::Pattern { regex, .. } => regex.is_match(&call.json),
        }
    }

    pub fn cite(&self, call: &Call, note: &str) -> CitedRule {
        let tool = self.tools.iter().find(|name| names(name, call));
        let arguments = match &self.arguments {
            Arguments::Any | Arguments::Unknown => String::new(),
            Arguments::Prefixes(prefixes) => {
                let prefix = prefixes.iter().find(|prefix| starts(prefix, call));
                format!("({})", prefix.map_or("", String::as_str))
            }
            Arguments::Pattern { written, .. } => format!("(/{written}/)"),
        };
        let decision = decision_word(self.verdict);
        let tool = tool.map_or(call.tool, String::as_str);
        let Rank { tier, priority } = self.rank;
        CitedRule {
            text: format!(
                "{decision} {tool}{arguments}, rank {}.{priority:03}",
                tier as u8
            ),
            place: self.place.clone(),
            note: note.to_owned(),
        }
    }
}

/// Whether a rule's `name` stands for the tool of `call`.
fn names(name: &str, call: &Call) -> bool {
    let tool = call.tool;
    if name == "*" || name == tool {
        return true;
    }
    // A server's name ends at the first underscore.
    let server = tool
        .strip_prefix("mcp_")
        .and_then(|rest| rest.split_once('_'));
    match server {
        Some((server, _)) => name == "mcp_*" || name == format!("mcp_{server}_*"),
        None if tool == "invoke_agent" => name == call.argument,
        None => name == "search_file_content" && tool == "grep_search",
    }
}

/// Gemini matches the JSON text, where a tab or a line break is an escape and so ends no word.
fn starts(prefix: &str, call: &Call) -> bool {
    let ends_word = |c: char| c == '"' || c.is_whitespace() && !c.is_control();
    let rest = call.argument.strip_prefix(prefix);
    call.tool == SHELL_TOOL
        && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(ends_word))
}
