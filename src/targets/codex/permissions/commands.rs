//! How Codex reads a command line: when it splits one, and what it takes for dangerous.

use crate::shell::{self, Fault, Line, Piece, Syntax, Word};

/// `bash -c` inside `bash -c` is followed this far.
const MAX_WRAPPERS: usize = 8;

/// What keeps Codex from splitting the line into commands. No rule for a command matches then.
pub fn why_not_split(line: &Line) -> Option<&'static str> {
    if line.fault.is_some() || line.commands.is_empty() {
        return Some("a syntax error");
    }
    let in_structure = line.syntax.iter().find_map(|syntax| match syntax {
        Syntax::Or | Syntax::Pipe | Syntax::Semicolon | Syntax::FinalSemicolon => None,
        Syntax::LineBreak | Syntax::Continuation => None,
        Syntax::Comment => Some("a comment"),
        Syntax::Background => Some("&"),
        Syntax::AfterHeredoc => Some("a redirection"),
        _ => Some("brackets or a keyword of the shell"),
    });
    if in_structure.is_some() {
        return in_structure;
    }
    for command in &line.commands {
        if !command.redirects.is_empty() {
            return Some("a redirection");
        }
        let (Some(program), []) = (command.words.first(), command.assignments.as_slice()) else {
            return Some("an assignment");
        };
        if ["export", "unset", "declare", "typeset", "local", "readonly"].contains(&program.written)
        {
            return Some("an assignment");
        }
        if !program.is_bare() {
            return Some("a program's name that is not plain text");
        }
    }
    line.words().find_map(why_not_literal)
}

fn why_not_literal(word: &Word) -> Option<&'static str> {
    if word.written.starts_with('=') {
        return Some("a word that starts with =");
    }
    word.pieces.iter().find_map(|piece| match piece {
        Piece::Expansion { .. } => Some("a variable or a substitution"),
        Piece::Escaped(_) | Piece::EscapedInQuotes(_) => Some("a backslash"),
        Piece::DoubleQuoted("$") => Some("a $"),
        Piece::Bare(text) if text.contains(['*', '?', '[', ']', '{', '}']) => {
            Some("a wildcard or braces")
        }
        Piece::Bare(text) if text.contains(['~', '^', '#', '$']) => Some("a ~, ^, # or $"),
        Piece::Bare(_) | Piece::SingleQuoted(_) | Piece::DoubleQuoted(_) => None,
    })
}

/// Whether any command of the line is a forced `rm`.
pub fn has_forced_removal(line: &Line) -> bool {
    has_forced_removal_within(line, MAX_WRAPPERS)
}

fn has_forced_removal_within(line: &Line, wrappers_left: usize) -> bool {
    if line.fault.is_some_and(|fault| fault != Fault::TooDeep) {
        return false;
    }
    line.commands.iter().any(|command| {
        let literal = command.words.iter().filter(|word| !word.has_expansion());
        let words: Vec<&str> = literal.map(|word| word.value.as_str()).collect();
        let is_escaped = command
            .words
            .first()
            .is_some_and(|it| it.written.contains('\\'));
        !is_escaped && is_forced_removal_within(&words, wrappers_left)
    })
}

pub fn is_forced_removal(words: &[&str]) -> bool {
    is_forced_removal_within(words, MAX_WRAPPERS)
}

fn is_forced_removal_within(words: &[&str], wrappers_left: usize) -> bool {
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let Some(left) = wrappers_left.checked_sub(1) else {
        return false;
    };
    match (shell::program_name(program), arguments) {
        ("rm", _) => {
            let mut options = arguments.iter().take_while(|word| **word != "--");
            options.any(|word| match word.strip_prefix("--") {
                Some(long) => long == "force",
                None => word.starts_with('-') && word.contains('f'),
            })
        }
        ("sudo", _) => is_forced_removal_within(arguments, left),
        ("env", _) => {
            let is_setting = |word: &&&str| {
                ["-i", "--ignore-environment", "--"].contains(*word) || word.contains('=')
            };
            let settings = arguments.iter().take_while(is_setting).count();
            is_forced_removal_within(&arguments[settings..], left)
        }
        ("bash" | "sh" | "zsh", ["-c" | "-lc", script]) | ("trap", [script, ..]) => {
            has_forced_removal_within(&shell::parse(script), left)
        }
        _ => false,
    }
}
