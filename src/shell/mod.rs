//! Reads a shell command line, as far as the agents' permission rules look into one. Nothing is
//! run or expanded.
//!
//! The result is flat: every simple command of the line, wherever it stands, and a list of the
//! other syntax that the line uses. That is all that the agents go by. For example:
//!
//! ```
//! use whyconf::shell::{self, Syntax};
//!
//! let line = shell::parse(r#"if make >log; then git tag "v$(cat VERSION)"; fi"#);
//! let commands: Vec<&str> = line.commands.iter().map(|command| command.written).collect();
//! assert_eq!(commands, ["make >log", r#"git tag "v$(cat VERSION)""#, "cat VERSION"]);
//! assert!(line.uses(Syntax::If));
//! ```
//!
//! Any text can be parsed, in one pass and to a bounded depth. After a fault, the commands that
//! follow are still found.

mod commands;
mod names;
mod parser;
mod redirects;
#[cfg(test)]
mod tests;
mod word;
mod words;

pub use names::{is_find_action, is_in, is_number, program_name};
pub use word::{Expansion, Piece, Word};

/// Why a verdict is not certain for an agent that uses PowerShell on Windows.
pub const NOT_POWERSHELL: &str =
    "But on Windows it goes to PowerShell, whose syntax whyconf does not model.";

/// Parses `text` as Bash would read it.
pub fn parse(text: &str) -> Line<'_> {
    parser::Parser::new(text).finish()
}

#[derive(Debug, Default)]
pub struct Line<'a> {
    /// In the order in which they start, so a command comes before those in its substitutions.
    pub commands: Vec<Command<'a>>,
    /// Each kind once, in the order of first use.
    pub syntax: Vec<Syntax>,
    /// The first thing that is wrong with the line.
    pub fault: Option<Fault>,
}

impl<'a> Line<'a> {
    pub fn uses(&self, syntax: Syntax) -> bool {
        self.syntax.contains(&syntax)
    }

    /// Every word of every command, its assignments and the targets of its redirections included.
    pub fn words(&self) -> impl Iterator<Item = &Word<'a>> {
        self.commands.iter().flat_map(|command| {
            let targets = command.redirects.iter().map(|redirect| &redirect.target);
            let words = command.assignments.iter().chain(&command.words);
            words.chain(targets)
        })
    }

    pub fn redirects(&self) -> impl Iterator<Item = &Redirect<'a>> {
        self.commands.iter().flat_map(|command| &command.redirects)
    }
}

/// What a line can use besides simple commands joined by `&&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `||`
    Or,
    Semicolon,
    Pipe,
    /// `|&`
    PipeWithErrors,
    /// A `;` with no command after it.
    FinalSemicolon,
    /// A line break outside quotes.
    LineBreak,
    /// A backslash at the end of a line.
    Continuation,
    Comment,
    /// `&`
    Background,
    /// `! command`
    Negation,
    /// `( commands )`
    Subshell,
    /// `{ commands; }`
    Group,
    If,
    /// `while` or `until`
    While,
    /// `for` or `select`
    For,
    Case,
    Function,
    /// `(( … ))`
    Arithmetic,
    /// More on a line after the marker of a here-document, as in `cat <<END >file`.
    AfterHeredoc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A quote, a bracket or a construct such as `if` is never closed.
    Unclosed,
    /// An operator or a keyword stands where it cannot.
    Misplaced,
    /// The line is nested deeper than whyconf follows, so some of its commands may be missed.
    TooDeep,
}

/// A simple command. It may lack words, as `A=1` does, and the redirection in `done <file`.
#[derive(Debug, Default)]
pub struct Command<'a> {
    /// All of it, with its redirections, but without the body of a here-document.
    pub written: &'a str,
    /// From the first assignment or word to the last word.
    pub without_redirects: &'a str,
    /// `NAME=value` in front of the program.
    pub assignments: Vec<Word<'a>>,
    /// The program and its arguments.
    pub words: Vec<Word<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    /// Its input is the output of the command before it.
    pub is_piped: bool,
    /// It is the `cat` of an [`Expansion::QuotedHeredoc`].
    pub only_passes_text: bool,
    /// The offset of `written` in the line.
    pub start: usize,
}

impl Command<'_> {
    /// The program and its arguments, without their quotes.
    pub fn values(&self) -> Vec<&str> {
        values(&self.words)
    }
}

/// The words without their quotes.
pub fn values<'w>(words: &'w [Word]) -> Vec<&'w str> {
    words.iter().map(|word| word.value.as_str()).collect()
}

#[derive(Debug)]
pub struct Redirect<'a> {
    pub kind: RedirectKind,
    /// The digits in front, as in `2>`. It may be empty.
    pub stream: &'a str,
    /// A file, a stream's number, a here-document's marker or a here-string.
    pub target: Word<'a>,
    /// It does not come last, as in `>log make`.
    pub precedes_a_word: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`
    Read,
    /// `>`, `>>`, `>|` and `<>`
    Write,
    /// `&>` and `&>>`
    WriteWithErrors,
    /// `2>&1` and `>&-`, which open no file.
    Duplicate,
    /// `<<` and `<<-`
    Heredoc,
    /// `<<<`
    HereString,
}
