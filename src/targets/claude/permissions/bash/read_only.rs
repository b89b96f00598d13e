//! Which commands Claude Code takes for read-only, so that they need no rule.
//!
//! It goes by a list of programs, and for many of them by a list of options. That list is not the
//! program's own: `git log -n 5` is read-only, but `git log -n5` is not. Our table,
//! `resources/claude-read-only.json`, was recorded by trying each option on the real program. All
//! one-letter options were tried, so only a long option can be unknown to whyconf.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{forms, sed};
use crate::shell::{self, Word, is_in, is_number};

/// These are read-only with any arguments, wildcards included.
const WITH_ANY_ARGUMENTS: &str = "basename cal cat cmp column comm cut df diff dirname du echo \
    expand expr false fmt fold free groups head hexdump id locale ls nl nproc numfmt od paste pr \
    readlink realpath rev seq sleep stat strings tac tail tr true tsort type uname unexpand uptime \
    wc";
/// These are read-only in exactly this form.
const EXACT_COMMANDS: [&str; 14] = [
    "pwd",
    "whoami",
    "history",
    "arch",
    "arch --help",
    "ip addr",
    "node -v",
    "node --version",
    "python --version",
    "python3 --version",
    "claude -h",
    "claude --help",
    "git ls-remote",
    "ifconfig",
];
/// Some uses of these are read-only, and whyconf does not know which.
const PARTLY_KNOWN: &str = "man help tput ifconfig history pyright";
/// `xargs` is read-only with these, and with `echo` and `printf`.
const XARGS_READERS: &str = "wc grep head tail";
const NAMED_GIT_FORMATS: [&str; 7] = [
    "oneline",
    "short",
    "medium",
    "full",
    "fuller",
    "raw",
    "reference",
];

static TABLE: LazyLock<HashMap<&str, Program>> = LazyLock::new(|| {
    let text = include_str!("../../../../../resources/claude-read-only.json");
    serde_json::from_str(text).expect("the embedded table is valid")
});

pub enum ReadOnly {
    Yes,
    No,
    /// It would be, but for this.
    NotWith(String),
    /// whyconf does not know, because of this.
    Unknown(String),
}

/// A row of the table. Each list of options is separated by spaces.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Program {
    flags: &'static str,
    /// Options that take a number.
    numbers: &'static str,
    /// Options that take any text.
    texts: &'static str,
    /// Options that take one of git's formats.
    formats: &'static str,
    /// Long options that are known to make it ask.
    refused: &'static str,
    operands: Operands,
    /// Whether wildcards may stand outside quotes.
    wildcards: bool,
}

/// Which arguments besides options a program may have.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Operands {
    #[default]
    Any,
    None,
    /// As for `git branch`, which would otherwise create one.
    OnlyWhenListing,
    /// As for `date`, which would otherwise set the clock.
    OnlyFormats,
    /// As for `ps`, where `e` shows other processes' variables.
    WithoutE,
}

fn not_with(what: &str) -> ReadOnly {
    ReadOnly::NotWith(what.to_owned())
}

/// Read-only, unless there is the problem that `what` names.
fn unless(has_problem: bool, what: &str) -> ReadOnly {
    if has_problem {
        not_with(what)
    } else {
        ReadOnly::Yes
    }
}

pub fn classify(words: &[Word]) -> ReadOnly {
    let mut values = shell::values(words);
    // These share a row of the table.
    match values.as_mut_slice() {
        [program @ ("egrep" | "fgrep"), ..] => *program = "grep",
        [program @ "fdfind", ..] => *program = "fd",
        _ => {}
    }
    let Some((&program, arguments)) = values.split_first() else {
        return ReadOnly::No;
    };
    if is_in(WITH_ANY_ARGUMENTS, program)
        || EXACT_COMMANDS.contains(&values.join(" ").as_str())
        || matches!(values.as_slice(), ["docker", "ps" | "images", ..])
    {
        return ReadOnly::Yes;
    }
    // A row is named by up to three words, as `git stash list` is. The longest name counts.
    let row = (1..=values.len().min(3)).rev().find_map(|length| {
        let row = TABLE.get(values[..length].join(" ").as_str())?;
        Some((row, &values[length..]))
    });
    if values.starts_with(&["git", "reflog", "show"]) {
        return ReadOnly::Unknown("these arguments".to_owned());
    }
    let takes_wildcards = program == "cd" || row.is_some_and(|(row, _)| row.wildcards);
    let verdict = match (program, row) {
        (_, Some((row, arguments))) => row.classify(program, arguments),
        ("cd", _) => unless(arguments.len() > 1, "more than one argument"),
        ("find", _) => unless(forms::is_acting_find(words), "an action"),
        ("sed", _) => sed::classify(arguments),
        ("uniq", _) => unless(arguments.iter().any(|it| !it.starts_with('-')), "a file"),
        ("jq", _) => jq(arguments),
        ("printf", _) => printf(arguments),
        ("test", _) => unless(
            arguments.iter().any(|it| is_in("-a -o -v -R", it)),
            "this test",
        ),
        ("xargs", _) => xargs(arguments),
        _ if is_in(PARTLY_KNOWN, program) => ReadOnly::Unknown("these arguments".to_owned()),
        _ => ReadOnly::No,
    };
    let has_wildcard = words.iter().any(Word::has_wildcard);
    match verdict {
        ReadOnly::Yes | ReadOnly::Unknown(_) if has_wildcard && !takes_wildcards => {
            ReadOnly::NotWith("a wildcard outside quotes".to_owned())
        }
        // With a wildcard, Claude Code has been seen to pass what it would otherwise ask about.
        ReadOnly::NotWith(what) if has_wildcard && takes_wildcards => ReadOnly::Unknown(what),
        verdict => verdict,
    }
}

fn jq(arguments: &[&str]) -> ReadOnly {
    let Some(filter) = arguments.iter().find(|word| !word.starts_with('-')) else {
        return not_with("no filter");
    };
    let mut names = filter.split(|c: char| !c.is_alphanumeric() && c != '_');
    let reaches_out = names.any(|name| is_in("env ENV include import", name));
    unless(reaches_out, "a filter that may read variables or modules")
}

fn printf(arguments: &[&str]) -> ReadOnly {
    let Some((format, operands)) = arguments.split_first() else {
        return ReadOnly::Yes;
    };
    let is_conversion = |c: char| c.is_ascii_alphabetic();
    let mut conversions = format.split('%').skip(1);
    let only_text = conversions.all(|it| it.chars().find(|c| is_conversion(*c)) == Some('s'));
    if format.starts_with('-') {
        not_with("an option")
    } else if only_text || operands.iter().all(|operand| is_number(operand)) {
        ReadOnly::Yes
    } else {
        ReadOnly::Unknown("this format".to_owned())
    }
}

fn xargs(arguments: &[&str]) -> ReadOnly {
    if let Some(problem) = doubtful_text(arguments) {
        return problem;
    }
    let is_known_flag = |word: &&&str| is_in("-0 -r -t", word);
    match arguments.iter().find(|word| !is_known_flag(word)) {
        None => ReadOnly::Yes,
        Some(option) if option.starts_with('-') => ReadOnly::Unknown(option_named(option)),
        Some(&("echo" | "printf")) => ReadOnly::Yes,
        Some(program) => unless(!is_in(XARGS_READERS, program), "this program"),
    }
}

pub fn reads_through_xargs(words: &[Word]) -> bool {
    let mut names = words.iter().filter(|word| !word.value.starts_with('-'));
    names.next().is_some_and(|first| first.value == "xargs")
        && names
            .next()
            .is_some_and(|it| is_in(XARGS_READERS, &it.value))
}

/// Claude Code distrusts these characters in an argument even inside quotes.
fn doubtful_text(arguments: &[&str]) -> Option<ReadOnly> {
    let is_doubtful = |word: &&str| {
        let may_be_brace_list = word.contains('{') && (word.contains(',') || word.contains(".."));
        may_be_brace_list || word.contains(['$', '`', '\n'])
    };
    let what = "a $, a backtick, a line break or a list in braces in an argument";
    arguments.iter().any(is_doubtful).then(|| not_with(what))
}

fn option_named(option: &str) -> String {
    format!("the option {option}")
}

impl Program {
    fn classify(&self, program: &str, arguments: &[&str]) -> ReadOnly {
        if let Some(problem) = doubtful_text(arguments) {
            return problem;
        }
        let mut operands = Vec::new();
        let mut rest = arguments.iter().copied();
        while let Some(word) = rest.next() {
            if word == "--" {
                operands.extend(rest);
                break;
            }
            if word.len() < 2 || !word.starts_with('-') {
                operands.push(word);
                continue;
            }
            match self.option(program, word, &mut rest) {
                ReadOnly::Yes => {}
                problem => return problem,
            }
        }
        let is_listing = arguments
            .iter()
            .any(|it| is_in("-l --list --merged --no-merged", it));
        let is_allowed = |operand: &&str| match self.operands {
            Operands::Any => true,
            Operands::None => false,
            Operands::OnlyWhenListing => is_listing,
            Operands::OnlyFormats => operand.starts_with('+'),
            Operands::WithoutE => {
                !operand.contains('e') || !operand.chars().all(char::is_alphabetic)
            }
        };
        unless(!operands.iter().all(is_allowed), "this argument")
    }

    /// Judges one option, and takes its value from `rest` if it has one.
    fn option<'w>(
        &self,
        program: &str,
        word: &'w str,
        rest: &mut impl Iterator<Item = &'w str>,
    ) -> ReadOnly {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        };
        if is_in(self.flags, name) {
            return unless(attached.is_some(), &format!("a value for {name}"));
        }
        let takes_value = [self.numbers, self.texts, self.formats];
        if takes_value.iter().any(|list| is_in(list, name)) {
            let value = attached.or_else(|| rest.next());
            let fits = value.is_some_and(|value| self.takes(name, value, attached.is_some()));
            return unless(!fits, &format!("this value for {name}"));
        }
        if name.starts_with("--") && !is_in(self.refused, name) {
            return ReadOnly::Unknown(option_named(name));
        }
        unless(!self.is_short_form(program, word), &option_named(name))
    }

    fn takes(&self, option: &str, value: &str, is_attached: bool) -> bool {
        if is_in(self.numbers, option) {
            is_number(value)
        } else if is_in(self.formats, option) {
            // `%G` has git run a program to check signatures.
            NAMED_GIT_FORMATS.contains(&value) || value.contains('%') && !value.contains("%G")
        } else {
            is_attached || !value.starts_with('-')
        }
    }

    /// Whether `word` is a bundle of flags such as `-rn`, git's `-5`, or grep's `-A3`.
    fn is_short_form(&self, program: &str, word: &str) -> bool {
        let letters = &word[1..];
        if letters
            .chars()
            .all(|it| is_in(self.flags, &format!("-{it}")))
        {
            return true;
        }
        match program {
            "git" => is_number(letters),
            "grep" | "rg" => word
                .split_at_checked(2)
                .is_some_and(|(name, value)| is_in(self.numbers, name) && is_number(value)),
            _ => false,
        }
    }
}
