//! The text of one permission rule: its syntax, and the tools, commands and addresses that it
//! matches. Paths are matched in `files`.

use crate::model::Verdict;
use crate::shell::is_in;

/// Rules that start with one of these programs and leave the rest open can run any code.
const INTERPRETERS: &str = "python python2 python3 node deno tsx bun bunx ruby perl php lua npx \
    bash sh zsh fish ssh eval exec env xargs sudo";

/// `Tool` or `Tool(content)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub tool: String,
    /// `None` for a bare name, which covers every use of the tool.
    pub content: Option<String>,
}

/// Each message completes "the rule is dropped, because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("it is not a string")]
    NotText,
    #[error("its brackets are unbalanced")]
    Unbalanced,
    #[error("it goes on after its closing bracket")]
    TextAfterBracket,
    #[error("it names no tool")]
    NoTool,
    #[error("its brackets are empty")]
    EmptyBrackets,
    #[error("an MCP tool takes no brackets")]
    BracketsOnMcp,
    #[error("a tool's name starts with a capital")]
    LowerCase,
    #[error("an allow rule cannot have * in the name of a tool or a server")]
    WildcardName,
    #[error("WebFetch takes domain:HOST")]
    NoDomain,
    #[error(":* needs a command before it")]
    NoPrefix,
    #[error(":* is for Bash rules, not for paths")]
    PrefixOnPath,
}

/// How the content of a Bash rule is matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandPattern<'a> {
    Exact(&'a str),
    /// `git push:*` or `git push *`: these words, alone or with more after them.
    Prefix(&'a str),
    /// Anything else with a `*`, which stands for any text.
    Wildcard(&'a str),
}

impl Pattern {
    /// Reads an element of the list for `verdict`.
    pub fn parse(text: &str, verdict: Verdict) -> Result<Self, Malformed> {
        let (tool, content) = split(text)?;
        let is_mcp = tool.starts_with("mcp__");
        if tool.is_empty() {
            return Err(Malformed::NoTool);
        }
        if !is_mcp && tool.starts_with(char::is_lowercase) {
            return Err(Malformed::LowerCase);
        }
        // A star may stand only in the last part of `mcp__server__tool`.
        let fixed_part = match tool.strip_prefix("mcp__") {
            Some(rest) => rest.split("__").next().unwrap_or(rest),
            None => tool,
        };
        if verdict == Verdict::Allow && fixed_part.contains('*') {
            return Err(Malformed::WildcardName);
        }
        let content = match (tool, content) {
            (_, Some("")) => return Err(Malformed::EmptyBrackets),
            (_, Some(_)) if is_mcp => return Err(Malformed::BracketsOnMcp),
            (_, None | Some("*")) => None,
            ("Bash", Some(":*")) => return Err(Malformed::NoPrefix),
            ("WebFetch", Some(content)) if !content.starts_with("domain:") => {
                return Err(Malformed::NoDomain);
            }
            ("Read" | "Edit" | "Write", Some(content)) if content.contains(":*") => {
                return Err(Malformed::PrefixOnPath);
            }
            (_, Some(content)) => Some(unescape(content)),
        };
        let tool = current_name(tool).to_owned();
        Ok(Self { tool, content })
    }

    /// The text of the rule for `tool` with exactly this content.
    pub fn write(tool: &str, content: &str) -> String {
        format!("{tool}({})", content.replace('\\', r"\\"))
    }

    /// The content, if this is a rule for `tool` that has one.
    pub fn content_for(&self, tool: &str) -> Option<&str> {
        if self.tool != tool {
            return None;
        }
        self.content.as_deref()
    }

    pub fn command(&self) -> Option<CommandPattern<'_>> {
        self.content_for("Bash").map(CommandPattern::of)
    }

    /// Whether the rule is a bare name that covers `tool`.
    pub fn covers_tool(&self, tool: &str) -> bool {
        if self.content.is_some() {
            return false;
        }
        wildcard(&self.tool, tool) || mcp_server_of(tool) == Some(&self.tool)
    }

    /// Whether the rule is for `tool`, and its content matches an address or a name.
    pub fn covers_argument(&self, tool: &str, argument: &str) -> bool {
        let Some(content) = self.content_for(tool) else {
            return false;
        };
        match content.strip_prefix("domain:") {
            Some(domain) if tool == "WebFetch" => {
                wildcard(&domain.to_lowercase(), &host_of(argument))
            }
            _ => CommandPattern::of(content).matches(argument),
        }
    }

    /// Whether allowing this lets any code run. The modes that consult a model set it aside then.
    pub fn runs_any_code(&self) -> bool {
        let start = match self.command() {
            None => return self.covers_tool("Bash"),
            Some(CommandPattern::Exact(_)) => return false,
            Some(CommandPattern::Prefix(start)) => start,
            Some(CommandPattern::Wildcard(text)) => text.trim_end_matches('*'),
        };
        let (program, rest) = start.split_once(' ').unwrap_or((start, ""));
        let is_open = rest.is_empty() || rest.starts_with('-');
        is_open && is_in(INTERPRETERS, program)
    }
}

/// `Task` is the old name of the tool that starts an agent, and still counts.
pub fn current_name(tool: &str) -> &str {
    if tool == "Task" { "Agent" } else { tool }
}

fn split(text: &str) -> Result<(&str, Option<&str>), Malformed> {
    let Some((tool, rest)) = text.split_once('(') else {
        if text.contains(')') {
            return Err(Malformed::Unbalanced);
        }
        return Ok((text, None));
    };
    let Some(content) = rest.strip_suffix(')') else {
        if rest.contains(')') {
            return Err(Malformed::TextAfterBracket);
        }
        return Err(Malformed::Unbalanced);
    };
    let backslashes = content.len() - content.trim_end_matches('\\').len();
    if backslashes % 2 == 1 {
        return Err(Malformed::Unbalanced);
    }
    Ok((tool, Some(content)))
}

fn unescape(content: &str) -> String {
    if !content.contains('\\') {
        return content.to_owned();
    }
    let without_bracket_escapes = content.replace(r"\(", "(").replace(r"\)", ")");
    without_bracket_escapes.replace(r"\\", r"\")
}

/// `mcp__db` for `mcp__db__query`.
fn mcp_server_of(tool: &str) -> Option<&str> {
    let (server, _) = tool.strip_prefix("mcp__")?.split_once("__")?;
    Some(&tool[.."mcp__".len() + server.len()])
}

/// The host of a web address, in lower case.
pub fn host_of(address: &str) -> String {
    let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let mut authority = after_scheme;
    if let Some(end) = authority.find(['/', '?', '#', '\\']) {
        authority = &authority[..end];
    }
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    // An IPv6 address stands in square brackets, and has colons of its own.
    let host = match host_and_port.find(']') {
        Some(end) => &host_and_port[..=end],
        None => host_and_port.split(':').next().unwrap_or_default(),
    };
    host.to_lowercase()
}

impl<'a> CommandPattern<'a> {
    pub fn of(content: &'a str) -> Self {
        if let Some(prefix) = content.strip_suffix(":*") {
            return Self::Prefix(prefix);
        }
        if let Some(prefix) = content.strip_suffix(" *")
            && !prefix.contains('*')
        {
            return Self::Prefix(prefix);
        }
        if content.replace(r"\*", "").contains('*') {
            Self::Wildcard(content)
        } else {
            Self::Exact(content)
        }
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact(_))
    }

    pub fn matches(self, command: &str) -> bool {
        match self {
            Self::Exact(text) => text == command,
            Self::Prefix(prefix) => {
                let command = single_spaced(command);
                let rest = command.strip_prefix(single_spaced(prefix).as_ref());
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            }
            Self::Wildcard(pattern) => wildcard(&single_spaced(pattern), &single_spaced(command)),
        }
    }
}

/// The text with one space for each run of blanks.
pub fn single_spaced(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains("  ") && !text.contains('\t') {
        return text.into();
    }
    let words = text.split([' ', '\t']).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").into()
}

/// `*` matches any run of text, and everything else itself.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let Some(mut rest) = text.strip_prefix(head).and_then(|it| it.strip_suffix(last)) else {
        return false;
    };
    for piece in middle.split('*') {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_match_as_in_a_glob() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let pattern: String = (0..random.usize(..6))
                .filter_map(|_| random.choice(["a", "b", "a*", "*b"]))
                .collect::<String>()
                .replace("**", "*");
            let text: String = (0..random.usize(..8))
                .filter_map(|_| random.choice(['a', 'b']))
                .collect();
            let glob = globset::Glob::new(&pattern).unwrap().compile_matcher();
            let expected = glob.is_match(&text);
            assert_eq!(wildcard(&pattern, &text), expected, "{pattern} {text}");
        }
    }

    #[test]
    fn a_domain_rule_looks_at_the_host_only() {
        let covers = |domain, address| {
            let text = format!("WebFetch(domain:{domain})");
            let rule = Pattern::parse(&text, Verdict::Allow).unwrap();
            rule.covers_argument("WebFetch", address)
        };
        assert!(covers("a.example", "https://A.example:8/x"));
        assert!(covers("*.example", "https://a.example"));
        assert!(!covers("*.example", "https://example"));
        assert!(covers("[2001:db8::1]", "https://[2001:db8::1]:8/x"));
        assert!(!covers(
            "a.example",
            "https://a.example@b.example/a.example"
        ));
    }

    #[test]
    fn rules_are_kept_and_dropped_as_claude_code_does() {
        let is_kept = |text, verdict| Pattern::parse(text, verdict).is_ok();
        for verdict in [Verdict::Allow, Verdict::Deny] {
            for text in ["Bash(echo \"(\")", "Bash(a) b)", "WebFetch(*)", "mcp__a__*"] {
                assert!(is_kept(text, verdict), "{text}");
            }
            for text in ["Bash(:*)", "Bash(a", "Bash()", "bash", "Read(a:*)"] {
                assert!(!is_kept(text, verdict), "{text}");
            }
        }
        for text in ["Bash:*", "Read:*", "Edit*", "Bash *", "*", "mcp__*"] {
            assert!(!is_kept(text, Verdict::Allow), "{text}");
            assert!(is_kept(text, Verdict::Deny), "{text}");
        }
    }
}
