//! Catches a hook's matcher that fits no tool, so that the hook never runs.
//!
//! No list of tools is complete, since servers add their own. So a matcher is reported only if it
//! is no regular expression, or is a near miss of a known tool, or can only be a plain name. The
//! expression is never run: a project's could take any time.

use super::hooks::Handler;
use crate::cascade::Loader;
use crate::model::{Change, Code, Diagnostic, Fix, Item, KeyPath, Node, Origin, is_spelt_like};

/// A longer matcher is not looked into.
const MAX_LENGTH: usize = 500;

/// How an agent holds a matcher against the name of a tool.
#[derive(Clone, Copy, Debug)]
pub struct Matching {
    /// The built-in tools, with any older names that still match.
    pub tools: &'static [&'static str],
    /// The characters that may stand between plain names, each of which must then be a tool's whole
    /// name. If there are none, or the matcher has any other sign, it is a regular expression that
    /// may match anywhere in the name. A space among them may only surround a name.
    pub list_separators: &'static [char],
}

#[derive(Debug, PartialEq, Eq)]
enum Misfit {
    NoExpression,
    /// It is written like a permission rule for this tool, as in `Bash(git *)`.
    LikeARule(&'static str),
    /// One name in it was surely meant to be this tool's.
    Misspelt {
        written: String,
        meant: &'static str,
    },
    /// It names an MCP server but none of its tools.
    OnlyAServer(String),
    NoSuchTool,
}

impl Matching {
    /// Warns if the matcher of an active hook misses its tool. Call it for events that are about a
    /// tool only. A group's matcher is reported once, with its first handler.
    pub fn check(self, loader: &mut Loader, handler: &Handler, item: &mut Item) {
        let (Some(matcher), Some(node)) = (handler.matcher(), handler.group.get("matcher")) else {
            return;
        };
        if !item.is_active() {
            return;
        }
        let Some(misfit) = self.misfit(matcher) else {
            return;
        };
        let (fault, help) = misfit.describe(matcher);
        item.reason = format!("Its matcher {fault}. {help}");
        if handler.index > 0 {
            return;
        }
        let report = loader.report();
        let message = format!("the matcher of this {} hook {fault}", handler.event);
        let mut warning = Diagnostic::warning(Code::DeadMatcher, message)
            .at(report.place(node.origin))
            .help(help);
        let key = KeyPath::from_iter(["hooks", handler.event]);
        if let Misfit::Misspelt { written, meant } = &misfit
            && let Some(at) = report.address(node.origin, &key)
        {
            let mended = replace_name(matcher, written, meant);
            let summary = format!("Change the matcher to {mended}");
            let value = Node::new(mended, Origin::default());
            // It makes a command run that did not run before, so the user must choose it.
            warning = warning.with_fix(Fix::new(summary, Change::Replace { at, value }));
        }
        loader.emit(warning);
    }

    fn misfit(self, matcher: &str) -> Option<Misfit> {
        if matcher == "*" || matcher.trim().is_empty() || matcher.len() > MAX_LENGTH {
            return None;
        }
        let fits_a_list = |c: char| is_name_character(c) || self.list_separators.contains(&c);
        if !self.list_separators.is_empty() && matcher.chars().all(fits_a_list) {
            return self.misfit_of_list(matcher);
        }
        if let Some(tool) = self.tool_of_rule(matcher) {
            return Some(Misfit::LikeARule(tool));
        }
        // Engines differ about what follows `(?`.
        if !matcher.contains("(?") && regress::Regex::new(matcher).is_err() {
            return Some(Misfit::NoExpression);
        }
        let inner = matcher.trim_start_matches(['^', '(']);
        let inner = inner.trim_end_matches(['$', ')']);
        if inner.contains(['(', '[']) {
            return None;
        }
        for alternative in inner.split('|') {
            let name = alternative.trim_matches(['^', '$']);
            let matches_somewhere = self.tools.iter().any(|tool| tool.contains(name));
            if !matches_somewhere && let Some(meant) = self.tool_meant_by(name) {
                let written = name.to_owned();
                return Some(Misfit::Misspelt { written, meant });
            }
        }
        None
    }

    fn misfit_of_list(self, matcher: &str) -> Option<Misfit> {
        let mut could_fit = false;
        let separates = |c: char| c != ' ' && self.list_separators.contains(&c);
        for name in matcher.split(separates).map(str::trim) {
            if self.tools.contains(&name) {
                could_fit = true;
            } else if let Some(server_and_tool) = name.strip_prefix("mcp__") {
                if !server_and_tool.contains("__") {
                    return Some(Misfit::OnlyAServer(name.to_owned()));
                }
                could_fit = true;
            } else if let Some(meant) = self.tool_meant_by(name) {
                // `Edit|edit` covers both spellings on purpose.
                if !matcher.split(self.list_separators).any(|own| own == meant) {
                    let written = name.to_owned();
                    return Some(Misfit::Misspelt { written, meant });
                }
            }
        }
        (!could_fit).then_some(Misfit::NoSuchTool)
    }

    fn tool_meant_by(self, name: &str) -> Option<&'static str> {
        if !name.chars().all(is_name_character) {
            return None;
        }
        // One wrong letter makes another word of a short name.
        let slips = if name.len() > 4 { 1 } else { 0 };
        let is_close = |tool: &&str| is_spelt_like(name, tool, slips);
        self.tools.iter().copied().find(is_close)
    }

    fn tool_of_rule(self, matcher: &str) -> Option<&'static str> {
        let (name, argument) = matcher.strip_suffix(')')?.split_once('(')?;
        // As an expression, `Bash(.*)` and `Task(Create|Stop)` do match a tool.
        let starts_like_an_argument = argument.starts_with(|c: char| c.is_ascii_lowercase())
            || argument.starts_with(['*', '/', '~'])
            || argument.starts_with("./");
        if !starts_like_an_argument || argument.contains('|') {
            return None;
        }
        self.tools.iter().copied().find(|&tool| tool == name)
    }
}

impl Misfit {
    /// What completes "the matcher", and a sentence of help.
    fn describe(&self, matcher: &str) -> (String, String) {
        match self {
            Self::NoExpression => (
                "is no valid regular expression".to_owned(),
                "Write .* for any text, and | between tools.".to_owned(),
            ),
            Self::LikeARule(tool) => (
                "is written like a permission rule, and fits no tool".to_owned(),
                format!("A matcher sees only the tool's name, so write {tool}."),
            ),
            Self::Misspelt { written, meant } => (
                format!("has {written}, which is no tool"),
                format!("Did you mean {meant}?"),
            ),
            Self::OnlyAServer(server) => (
                format!("has {server}, which is a server and not a tool"),
                format!("For all of its tools, write {server}__.*"),
            ),
            Self::NoSuchTool => (
                "fits no tool that whyconf knows".to_owned(),
                format!("The hook runs only if a newer version has a tool for {matcher}."),
            ),
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// Replaces whole names only.
fn replace_name(matcher: &str, old: &str, new: &str) -> String {
    let mut mended = String::new();
    for piece in matcher.split_inclusive(|c| !is_name_character(c)) {
        let name = piece.trim_end_matches(|c| !is_name_character(c));
        mended.push_str(if name == old { new } else { name });
        mended.push_str(&piece[name.len()..]);
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTS: Matching = Matching {
        tools: &["Bash", "Edit", "Write", "NotebookEdit", "Task", "TaskStop"],
        list_separators: &['|', ',', ' '],
    };
    const EXPRESSIONS: Matching = Matching {
        tools: &["read_file", "write_file"],
        list_separators: &[],
    };

    fn misspelt(written: &str, meant: &'static str) -> Option<Misfit> {
        let written = written.to_owned();
        Some(Misfit::Misspelt { written, meant })
    }

    #[test]
    fn a_matcher_that_could_fit_is_left_alone() {
        let matchers = [
            "*",
            "Edit|MultiEdit|Write",
            "Edit, Write",
            "Edit|edit",
            "Notebook.*",
            "^(Edit|Write)$",
            "Bash(.*)",
            "Task(Stop)",
            "mcp__db__query",
            "mcp__.*__write",
        ];
        for matcher in matchers {
            assert_eq!(LISTS.misfit(matcher), None, "{matcher}");
        }
        for matcher in ["write", "a_servers_tool", "(?i)READ_FILE"] {
            assert_eq!(EXPRESSIONS.misfit(matcher), None, "{matcher}");
        }
    }

    #[test]
    fn each_kind_of_miss_is_named() {
        assert_eq!(LISTS.misfit("Bash|edit"), misspelt("edit", "Edit"));
        assert_eq!(LISTS.misfit("^(Wirte)$"), misspelt("Wirte", "Write"));
        assert_eq!(LISTS.misfit("Bash(git *)"), Some(Misfit::LikeARule("Bash")));
        assert_eq!(LISTS.misfit("*.py"), Some(Misfit::NoExpression));
        assert_eq!(LISTS.misfit("Shell"), Some(Misfit::NoSuchTool));
        let server = Misfit::OnlyAServer("mcp__db".into());
        assert_eq!(LISTS.misfit("mcp__db"), Some(server));
        let found = EXPRESSIONS.misfit("WriteFile");
        assert_eq!(found, misspelt("WriteFile", "write_file"));
    }

    #[test]
    fn a_fix_replaces_whole_names() {
        assert_eq!(replace_name("edit|credit", "edit", "Edit"), "Edit|credit");
    }
}
