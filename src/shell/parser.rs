//! The parser's state, and its steps through the text. `commands`, `redirects` and `words` add the
//! grammar.

use super::redirects::Heredoc;
use super::{Fault, Line, Syntax};

/// Brackets and substitutions that are nested deeper are not looked into. This bounds the stack.
const MAX_DEPTH: usize = 32;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    /// The offset of the next character.
    pub at: usize,
    pub line: Line<'a>,
    /// Whether a backtick ends the commands that are being read.
    pub in_backticks: bool,
    /// The body of the here-document that was read last.
    pub last_heredoc: &'a str,
    depth: usize,
    /// The here-documents whose bodies start after the next line break.
    pub waiting: Vec<Heredoc>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            line: Line::default(),
            in_backticks: false,
            last_heredoc: "",
            depth: 0,
            waiting: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Line<'a> {
        self.list(None);
        self.line.commands.sort_by_key(|command| command.start);
        self.line
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// Moves past `expected` if it comes next.
    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        if found {
            self.at += expected.len();
        }
        found
    }

    /// Moves past the next character, and returns it. It is empty at the end.
    pub fn take_one(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.peek().map_or(0, char::len_utf8);
        &self.text[start..self.at]
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn note(&mut self, syntax: Syntax) {
        if !self.line.uses(syntax) {
            self.line.syntax.push(syntax);
        }
    }

    pub fn fail(&mut self, fault: Fault) {
        if self.line.fault.is_none() || fault == Fault::TooDeep {
            self.line.fault = Some(fault);
        }
    }

    /// Runs `read` one level deeper, unless that is too deep.
    pub fn descend(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.fail(Fault::TooDeep);
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    /// Reads the commands inside brackets or backticks, and the closing character.
    pub fn nested(&mut self, closer: char) {
        let outer_backticks = std::mem::replace(&mut self.in_backticks, closer == '`');
        let outer_heredocs = std::mem::take(&mut self.waiting);
        self.descend(|parser| parser.list(Some(closer)));
        self.waiting = outer_heredocs;
        self.in_backticks = outer_backticks;
    }

    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c == ' ' || c == '\t');
            if !self.eat("\\\n") {
                return;
            }
            self.note(Syntax::Continuation);
        }
    }
}
