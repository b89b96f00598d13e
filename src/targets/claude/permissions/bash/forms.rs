//! The spellings of a command that rules are held against.
//!
//! `CI=1 timeout 5 make all` also counts as `make all`. Allow rules look through only a few
//! harmless wrappers and variables. Deny and ask rules look through many more, and through quotes.

use crate::shell::{self, Command, Word, is_in};
use crate::targets::claude::permissions::rules::Rule;

/// The variables that may be set in front of a command that a rule allows.
const VETTED_VARIABLES: &str = "ANTHROPIC_API_KEY BLOCKSIZE BLOCK_SIZE CGO_ENABLED CHARSET CI \
    CLICOLOR CLICOLOR_FORCE COLORTERM COLUMNS DEBIAN_FRONTEND FORCE_COLOR GCC_COLORS \
    GIT_TERMINAL_PROMPT GO111MODULE GOARCH GOEXPERIMENT GOOS GREP_COLOR GREP_COLORS LANGUAGE \
    LC_TIME LINES LSCOLORS LS_COLORS NODE_ENV NO_COLOR PYTEST_DEBUG \
    PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE \
    RUST_LOG TERM TIME_STYLE TZ";
/// These are vetted only if they name a locale that cannot change how bytes are read.
const LOCALE_VARIABLES: [&str; 3] = ["LANG", "LC_ALL", "LC_CTYPE"];

/// The first of the checks that looks through a wrapper. Those after it do so too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SeenBy {
    ReadOnlyCheck,
    AllowRules,
    PathChecks,
    DenyRules,
}

/// A program that runs the rest of its words as a command.
struct Wrapper {
    name: &'static str,
    seen_by: SeenBy,
    /// The short options that take the next word as their value.
    value_options: &'static str,
    /// How many words stand between the options and the command.
    operands: usize,
}

const fn wrapper(name: &'static str, seen_by: SeenBy, value_options: &'static str) -> Wrapper {
    Wrapper {
        name,
        seen_by,
        value_options,
        operands: 0,
    }
}

const WRAPPERS: [Wrapper; 18] = [
    Wrapper {
        operands: 1,
        ..wrapper("timeout", SeenBy::ReadOnlyCheck, "ks")
    },
    wrapper("command", SeenBy::ReadOnlyCheck, ""),
    wrapper("builtin", SeenBy::ReadOnlyCheck, ""),
    wrapper("time", SeenBy::AllowRules, ""),
    wrapper("nice", SeenBy::AllowRules, "n"),
    wrapper("nohup", SeenBy::AllowRules, ""),
    wrapper("stdbuf", SeenBy::AllowRules, "ioe"),
    wrapper("env", SeenBy::PathChecks, "uC"),
    wrapper("sudo", SeenBy::DenyRules, "ugCDhpRTU"),
    wrapper("doas", SeenBy::DenyRules, "uC"),
    wrapper("exec", SeenBy::DenyRules, "a"),
    wrapper("xargs", SeenBy::DenyRules, "adEILnPs"),
    wrapper("watch", SeenBy::DenyRules, "n"),
    wrapper("setsid", SeenBy::DenyRules, ""),
    wrapper("ionice", SeenBy::DenyRules, "cn"),
    wrapper("strace", SeenBy::DenyRules, "eopsu"),
    wrapper("ltrace", SeenBy::DenyRules, "eopsu"),
    Wrapper {
        operands: 1,
        ..wrapper("flock", SeenBy::DenyRules, "wE")
    },
];

/// Wrappers beyond this many are not looked through, which keeps the work linear.
const MAX_WRAPPERS: usize = 16;

/// The command that `words` runs, if it starts with a wrapper that `viewer` looks through.
fn unwrap_once<'w, 'a>(words: &'w [Word<'a>], viewer: SeenBy) -> Option<&'w [Word<'a>]> {
    let (first, mut rest) = words.split_first()?;
    let name = match viewer {
        SeenBy::DenyRules => shell::program_name(&first.value),
        _ => &first.value,
    };
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name == name)?;
    if wrapper.seen_by > viewer {
        return None;
    }
    while let Some((word, after)) = rest.split_first() {
        let option = word.value.strip_prefix('-');
        let sets_variable = matches!(name, "env" | "sudo") && word.assigned_name().is_some();
        if option.is_none() && !sets_variable {
            break;
        }
        // `command -v` only looks its operand up.
        if name == "command" && matches!(option, Some("v" | "V")) {
            return None;
        }
        let takes_value =
            option.is_some_and(|it| it.len() == 1 && wrapper.value_options.contains(it));
        rest = if takes_value { after.get(1..)? } else { after };
    }
    rest.get(wrapper.operands..).filter(|rest| !rest.is_empty())
}

/// `words`, and what is left of them after each wrapper in turn.
fn unwrappings<'w, 'a>(
    words: &'w [Word<'a>],
    viewer: SeenBy,
) -> impl Iterator<Item = &'w [Word<'a>]> {
    std::iter::successors(Some(words), move |words| unwrap_once(words, viewer)).take(MAX_WRAPPERS)
}

/// The command whose paths and syntax are checked.
pub fn without_wrappers<'w, 'a>(words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    unwrappings(words, SeenBy::PathChecks)
        .last()
        .unwrap_or(words)
}

/// The program of [`without_wrappers`]. It is empty if there is none.
pub fn program<'w>(command: &'w Command) -> &'w str {
    let words = without_wrappers(&command.words);
    words.first().map_or("", |word| &word.value)
}

/// The command that `viewer` sees, if it is to pass without a rule. It is empty if an unvetted
/// variable is set for it.
pub fn as_seen_by<'w, 'a>(command: &'w Command<'a>, viewer: SeenBy) -> &'w [Word<'a>] {
    if has_unvetted_variable(command) {
        return &[];
    }
    let innermost = unwrappings(&command.words, viewer).last();
    innermost.unwrap_or_default()
}

/// The command that runs in the end, behind every wrapper that Claude Code knows.
pub fn innermost<'w, 'a>(words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    unwrappings(words, SeenBy::DenyRules)
        .last()
        .unwrap_or(words)
}

pub fn has_unvetted_variable(command: &Command) -> bool {
    !command.assignments.iter().all(is_vetted)
}

fn is_vetted(assignment: &Word) -> bool {
    let Some((name, value)) = assignment.written.split_once('=') else {
        return false;
    };
    if LOCALE_VARIABLES.contains(&name) {
        let value = value.to_lowercase();
        return value == "c" || value == "posix" || value.replace('-', "").ends_with(".utf8");
    }
    let is_simple = |c: char| c.is_ascii_alphanumeric() || "_./:-".contains(c);
    is_in(VETTED_VARIABLES, name) && !value.is_empty() && value.chars().all(is_simple)
}

/// Whether it is a `find` that runs commands or changes files.
pub fn is_acting_find(words: &[Word]) -> bool {
    let is_action = |word: &Word| shell::is_find_action(&word.value);
    words.first().is_some_and(|first| first.value == "find") && words.iter().any(is_action)
}

/// The texts of one command that a rule may match.
pub struct Forms {
    for_allow: Vec<String>,
    /// The command behind a bare `xargs`, which only allow rules with `*` see.
    behind_xargs: Option<String>,
    /// These include the forms for allow rules.
    pub for_deny: Vec<String>,
    needs_exact_rule: bool,
}

impl Forms {
    pub fn of(command: &Command) -> Self {
        let mut for_allow = vec![command.without_redirects.to_owned()];
        if !has_unvetted_variable(command) {
            for words in unwrappings(&command.words, SeenBy::AllowRules) {
                let is_all = words.len() == command.words.len() && command.assignments.is_empty();
                if !is_all || words.first().is_some_and(|program| !program.is_bare()) {
                    for_allow.push(as_written(words));
                }
            }
        }
        let last = for_allow.last().map_or("", String::as_str);
        let behind_xargs = last.strip_prefix("xargs ").map(str::to_owned);

        let mut for_deny = for_allow.clone();
        for_deny.extend(behind_xargs.clone());
        for words in unwrappings(&command.words, SeenBy::DenyRules) {
            for_deny.push(as_written(words));
            let mut values = shell::values(words);
            for_deny.push(values.join(" "));
            if let Some(program) = values.first_mut() {
                *program = shell::program_name(program);
            }
            for_deny.push(values.join(" "));
        }
        for_deny.sort();
        for_deny.dedup();
        Self {
            for_allow,
            behind_xargs,
            for_deny,
            needs_exact_rule: is_acting_find(without_wrappers(&command.words)),
        }
    }

    pub fn match_rule(&self, rule: &Rule) -> bool {
        let Some(pattern) = rule.pattern.command() else {
            return rule.pattern.covers_tool("Bash");
        };
        if !rule.allows() {
            return self.for_deny.iter().any(|form| pattern.matches(form));
        }
        if pattern.is_exact() {
            return self.for_allow.iter().any(|form| pattern.matches(form));
        }
        let mut forms = self.for_allow.iter().chain(&self.behind_xargs);
        !self.needs_exact_rule && forms.any(|form| pattern.matches(form))
    }
}

/// The program without its quotes, and the arguments with theirs.
fn as_written(words: &[Word]) -> String {
    let Some((program, arguments)) = words.split_first() else {
        return String::new();
    };
    let mut text = program.value.clone();
    for argument in arguments {
        text.push(' ');
        text.push_str(argument.written);
    }
    text
}
