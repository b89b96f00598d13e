//! Which shell syntax Claude Code can follow. There are three grades of line:
//!
//! - In a *plain* line, read-only commands need no rule.
//! - In any other line that it can follow, every command needs a rule.
//! - A line with an [`Obstacle`] asks, unless a rule spells out all of it.
//!
//! Every phrase here names a thing, to be put into a sentence by the caller.

use super::forms;
use crate::shell::{
    self, Command, Expansion, Line, Piece, Redirect, RedirectKind, Syntax, Word, is_in,
};

/// Claude Code does not parse longer lines.
const MAX_LENGTH: usize = 10_000;

/// The variables that the shell sets itself. They may stand inside a longer quoted text.
const SHELL_VARIABLES: &str = "HOME USER LOGNAME PWD OLDPWD PATH SHELL TMPDIR HOSTNAME UID EUID \
    PPID RANDOM SECONDS LINENO BASH_VERSION BASHPID SHLVL ? $ # -";
const RUNS_OTHER_CODE: &str = "source . eval exec trap alias hash let mapfile readarray enable fc \
    bind complete compgen coproc watch setsid flock ionice strace ltrace";
const CHANGES_THE_SHELL: &str = "declare typeset local readonly shopt read getopts";

/// Ordered from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// It may or may not be one.
    Unknown(&'static str),
    /// Claude Code sees the words of the line, and distrusts them.
    Suspect(&'static str),
    /// Claude Code cannot tell what the words of the line will be.
    Opaque(&'static str),
}

impl Obstacle {
    /// Whether no path in the line is checked, not even against deny rules.
    pub fn hides_paths(self) -> bool {
        matches!(self, Self::Opaque(_))
    }
}

pub fn gravest_obstacle(text: &str, line: &Line) -> Option<Obstacle> {
    let commands = line.commands.iter().filter(|it| !it.only_passes_text);
    let in_commands = commands.filter_map(obstacle_in).max();
    obstacle_in_structure(text, line).max(in_commands)
}

/// The gravest obstacle that belongs to no single command.
pub fn obstacle_in_structure(text: &str, line: &Line) -> Option<Obstacle> {
    use Obstacle::{Opaque, Suspect, Unknown};
    if text.len() > MAX_LENGTH {
        return Some(Opaque("a line of more than 10,000 characters"));
    }
    let of_syntax = |syntax: &Syntax| match syntax {
        Syntax::Group => Some(Opaque("a group in braces")),
        Syntax::Case => Some(Opaque("a case statement")),
        Syntax::Function => Some(Opaque("a function")),
        Syntax::Arithmetic => Some(Opaque("arithmetic")),
        Syntax::AfterHeredoc => Some(Opaque("what follows a here-document's marker")),
        Syntax::Subshell => Some(Suspect("a group in parentheses")),
        Syntax::For => Some(Suspect("a for loop")),
        Syntax::Background => Some(Suspect("a command in the background")),
        _ => None,
    };
    let mut obstacle = line.syntax.iter().filter_map(of_syntax).max();
    if line.fault.is_some() {
        obstacle = obstacle.max(Some(Unknown("a line that is not valid shell syntax")));
    }
    let is_odd = |c: char| (c.is_control() || c.is_whitespace()) && !" \t\n".contains(c);
    if text.contains(is_odd) {
        obstacle = obstacle.max(Some(Unknown("control characters or unusual spaces")));
    }
    obstacle
}

/// The gravest obstacle in the words of one command.
pub fn obstacle_in(command: &Command) -> Option<Obstacle> {
    let mut gravest = obstacle_in_program(command);
    let mut previous = "";
    for word in command.assignments.iter().chain(&command.words) {
        gravest = gravest.max(obstacle_in_word(word, previous));
        previous = &word.value;
    }
    let in_redirects = command.redirects.iter().filter_map(obstacle_in_redirect);
    gravest.max(in_redirects.max())
}

fn obstacle_in_redirect(redirect: &Redirect) -> Option<Obstacle> {
    match redirect.kind {
        RedirectKind::Heredoc if redirect.target.is_bare() => {
            Some(Obstacle::Opaque("a here-document with an unquoted marker"))
        }
        RedirectKind::Heredoc => None,
        _ => obstacle_in_word(&redirect.target, ""),
    }
}

fn obstacle_in_word(word: &Word, previous: &str) -> Option<Obstacle> {
    use Obstacle::{Opaque, Suspect};
    let is_escaped_blank = |piece: &Piece| matches!(piece, Piece::Escaped(" " | "\t"));
    if word.pieces.iter().any(is_escaped_blank) {
        return Some(Opaque("a backslash before a space"));
    }
    let is_joined = word.bare().next().is_some() && !word.has_expansion();
    let has_separator = word.value.contains(',') || word.value.contains("..");
    if is_joined && (word.looks_like_brace_list() || word.has_bare(&['{']) && has_separator) {
        return Some(Opaque("a list in braces"));
    }
    let after_equals = word.written.strip_prefix('=');
    if after_equals.is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_alphabetic)) {
        return Some(Opaque("a word that starts with ="));
    }
    if word.has_bare(&['$']) {
        return Some(Opaque("a $ outside quotes"));
    }
    let mut gravest = None;
    for piece in &word.pieces {
        gravest = gravest.max(match *piece {
            Piece::Expansion { kind, in_quotes } => {
                obstacle_in_expansion(word, kind, in_quotes, previous)
            }
            Piece::SingleQuoted(text) | Piece::DoubleQuoted(text) if has_comment_line(text) => {
                Some(Suspect("a quoted line that starts with #"))
            }
            _ => None,
        });
    }
    gravest
}

fn has_comment_line(text: &str) -> bool {
    let mut later_lines = text.split('\n').skip(1);
    later_lines.any(|line| line.trim_start().starts_with('#'))
}

fn obstacle_in_expansion(
    word: &Word,
    kind: Expansion,
    in_quotes: bool,
    previous: &str,
) -> Option<Obstacle> {
    use Obstacle::{Opaque, Suspect, Unknown};
    // Unknown text is tolerated as a part of a longer quoted text, which no program can take for
    // an option.
    let is_text =
        |piece: &Piece| matches!(piece, Piece::DoubleQuoted(_) | Piece::EscapedInQuotes(_));
    let is_embedded = in_quotes && word.pieces.iter().any(is_text);
    let is_shell_variable = |name| is_in(SHELL_VARIABLES, name);
    let what = match kind {
        Expansion::Variable("HOME") => return None,
        Expansion::Variable(name) if is_embedded && is_shell_variable(name) => None,
        Expansion::Command if is_embedded => None,
        Expansion::QuotedHeredoc(text) if in_quotes => {
            let is_message = text.trim_end().contains('\n') || previous == "-m";
            return (!is_message).then_some(Unknown("a here-document of one line as an argument"));
        }
        Expansion::Arithmetic => return Some(Unknown("arithmetic")),
        Expansion::Variable(_) | Expansion::Braced => Some("a variable"),
        Expansion::Command | Expansion::QuotedHeredoc(_) => Some("a substitution"),
        Expansion::Process => Some("a command that is used as a file"),
        Expansion::EscapeCodes => Some("text with escape codes"),
    };
    match what {
        Some(what) => Some(Opaque(what)),
        None if word.value.starts_with('-') => Some(Suspect("an option with unknown text in it")),
        None => None,
    }
}

fn obstacle_in_program(command: &Command) -> Option<Obstacle> {
    use Obstacle::{Suspect, Unknown};
    let words = forms::without_wrappers(&command.words);
    let values = shell::values(words);
    let Some((&program, arguments)) = values.split_first() else {
        let sets_variable = !command.assignments.is_empty();
        return sets_variable.then_some(Suspect("the use of a variable that the line sets"));
    };
    let is_one_of = |names: &str| is_in(names, program);
    let any_argument = |test: fn(&str) -> bool| arguments.iter().any(|argument| test(argument));
    let has_options_of_time = command.values().starts_with(&["time", "-p"]);
    match program {
        _ if is_one_of(RUNS_OTHER_CODE) => Some(Suspect("a command that runs other code")),
        _ if is_one_of(CHANGES_THE_SHELL) => Some(Unknown("a command that changes the shell")),
        _ if has_options_of_time => Some(Suspect("time with an option")),
        "[[" => Some(Suspect("a test in double brackets")),
        "export" | "unset" if any_argument(|word| word.contains('.') || word.starts_with('-')) => {
            Some(Unknown("this way to change a variable"))
        }
        "set" if any_argument(|word| word == "-a" || word == "allexport") => {
            Some(Suspect("a change to the shell's options"))
        }
        "set" if !arguments.iter().all(|word| is_usual_shell_option(word)) => {
            Some(Unknown("this option of set"))
        }
        "find" if words.iter().any(Word::has_wildcard) => {
            Some(Suspect("find with a wildcard outside quotes"))
        }
        "awk" if any_argument(|word| word.contains("system(") || word == "-f") => {
            Some(Suspect("an awk program that may run commands"))
        }
        "awk" if any_argument(|word| word.contains("getline") || word.contains("| \"")) => {
            Some(Unknown("an awk program with a pipe"))
        }
        "jq" if any_argument(reads_jq_code) => Some(Suspect("jq with code or data from a file")),
        "cd" if arguments.iter().filter(|it| !it.starts_with('-')).count() > 1 => {
            Some(Suspect("cd with two folders"))
        }
        "test" | "[" if words.iter().any(Word::has_wildcard) => {
            Some(Suspect("a test with a wildcard"))
        }
        "printf" if arguments.first() == Some(&"-v") => {
            Some(Suspect("a variable that printf sets"))
        }
        "printf" if words.iter().any(Word::has_expansion) => {
            Some(Unknown("printf with unknown text"))
        }
        _ => None,
    }
}

fn is_usual_shell_option(word: &str) -> bool {
    match word.strip_prefix(['-', '+']) {
        Some(letters) => letters.chars().all(|letter| "euxo".contains(letter)),
        None => word == "pipefail",
    }
}

fn reads_jq_code(word: &str) -> bool {
    ["-f", "-L", "--from-file", "--rawfile", "--slurpfile"].contains(&word)
}

/// The first thing that keeps the line from being plain.
pub fn not_plain(line: &Line) -> Option<&'static str> {
    let in_structure = line.syntax.iter().find_map(|syntax| match syntax {
        Syntax::Or | Syntax::Semicolon | Syntax::Pipe => None,
        Syntax::LineBreak | Syntax::Continuation => Some("a line break"),
        Syntax::Comment => Some("a comment"),
        Syntax::FinalSemicolon => Some("a final semicolon"),
        _ => Some("more than &&, ||, ; and | between its commands"),
    });
    let in_commands = || line.commands.iter().find_map(not_plain_in_command);
    let in_words = || line.words().find_map(not_plain_in_word);
    in_structure.or_else(in_commands).or_else(in_words)
}

fn not_plain_in_command(command: &Command) -> Option<&'static str> {
    let exports = command.words.first().is_some_and(|it| it.value == "export");
    if exports || !command.assignments.is_empty() {
        return Some("an assignment");
    }
    if command.words.first().is_some_and(|it| it.written == "time") {
        return Some("time");
    }
    let is_usual = |redirect: &Redirect| match redirect.kind {
        _ if !matches!(redirect.stream, "" | "1" | "2") => false,
        RedirectKind::Read | RedirectKind::Write => true,
        RedirectKind::Duplicate => matches!(redirect.target.written, "1" | "2"),
        _ => false,
    };
    let come_last = command.redirects.iter().all(|it| !it.precedes_a_word);
    let are_usual = command.redirects.iter().all(is_usual) && !command.written.contains(">|");
    (!come_last || !are_usual).then_some("such a redirection")
}

fn not_plain_in_word(word: &Word) -> Option<&'static str> {
    if word.has_expansion() {
        return Some("a variable or a substitution");
    }
    if word.written.starts_with('~') || word.bare().any(|text| text.contains("=~")) {
        return Some("a ~ for the home folder");
    }
    let is_usual = |c: char| c.is_ascii_alphanumeric() || "_-./:,=+@%^*?#~".contains(c);
    let is_usual_text = word.bare().all(|text| text.chars().all(is_usual));
    (!is_usual_text || word.written.starts_with('='))
        .then_some("brackets or other unusual characters outside quotes")
}
