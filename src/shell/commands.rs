//! The parser above the level of words: operators, keywords, redirections and here-documents.

use super::{Command, Fault, Line, Redirect, RedirectKind, Syntax, Word};

/// Brackets and substitutions that are nested deeper are not looked into. This bounds the stack.
const MAX_DEPTH: usize = 32;

/// Longest first, as one can begin with another.
const REDIRECTS: [(&str, RedirectKind); 12] = [
    ("<<<", RedirectKind::HereString),
    ("<<-", RedirectKind::Heredoc),
    ("&>>", RedirectKind::WriteWithErrors),
    ("<<", RedirectKind::Heredoc),
    ("&>", RedirectKind::WriteWithErrors),
    (">&", RedirectKind::Duplicate),
    ("<&", RedirectKind::Duplicate),
    (">>", RedirectKind::Write),
    (">|", RedirectKind::Write),
    ("<>", RedirectKind::Write),
    (">", RedirectKind::Write),
    ("<", RedirectKind::Read),
];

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
    waiting: Vec<Heredoc>,
}

struct Heredoc {
    marker: String,
    /// The marker is not quoted, so substitutions in the body run.
    expands: bool,
    /// With `<<-`, the closing marker may be indented with tabs.
    strips_tabs: bool,
}

/// Where the parser stands in one list of commands.
#[derive(Default)]
struct List {
    /// The keywords that must still come, such as `fi`, innermost last.
    closers: Vec<&'static str>,
    position: Position,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Position {
    #[default]
    Start,
    AfterCommand,
    AfterSemicolon,
    /// After `&&` or `||`.
    AfterOperator,
    AfterPipe,
    /// In a `case`, where a pattern or `esac` comes next.
    BeforePattern,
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

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c == ' ' || c == '\t');
            if !self.eat("\\\n") {
                return;
            }
            self.note(Syntax::Continuation);
        }
    }

    fn list(&mut self, closer: Option<char>) {
        let mut list = List::default();
        loop {
            self.skip_blanks();
            let Some(next) = self.peek() else {
                if closer.is_some() {
                    self.fail(Fault::Unclosed);
                }
                break;
            };
            if Some(next) == closer {
                self.take_one();
                break;
            }
            self.step(next, &mut list);
        }
        if list.position == Position::AfterSemicolon {
            self.note(Syntax::FinalSemicolon);
        }
        let lacks_command = matches!(list.position, Position::AfterOperator | Position::AfterPipe);
        if lacks_command || !list.closers.is_empty() {
            self.fail(Fault::Unclosed);
        }
    }

    /// Reads one operator, keyword or command. It always moves on.
    fn step(&mut self, next: char, list: &mut List) {
        match next {
            '#' => {
                self.note(Syntax::Comment);
                self.take_while(|c| c != '\n');
            }
            '\n' => {
                self.note(Syntax::LineBreak);
                self.take_one();
                self.heredoc_bodies();
                if list.position == Position::AfterCommand {
                    list.position = Position::Start;
                }
            }
            '&' if self.rest().starts_with("&>") => self.simple_command(list),
            ';' | '|' | '&' => self.operator(list),
            ')' => {
                self.fail(Fault::Misplaced);
                self.take_one();
            }
            _ if self.keyword(list) => {}
            _ if list.position == Position::BeforePattern => self.case_pattern(list),
            '(' => self.brackets(list),
            _ => self.simple_command(list),
        }
    }

    fn operator(&mut self, list: &mut List) {
        if !self.waiting.is_empty() {
            self.note(Syntax::AfterHeredoc);
        }
        let in_case = list.closers.last() == Some(&"esac");
        if in_case && (self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
            list.position = Position::BeforePattern;
            return;
        }
        if list.position != Position::AfterCommand {
            self.fail(Fault::Misplaced);
        }
        if self.eat("&&") || self.eat("||") {
            list.position = Position::AfterOperator;
        } else if self.eat("|") {
            self.note(Syntax::Pipe);
            if self.eat("&") {
                self.note(Syntax::PipeWithErrors);
            }
            list.position = Position::AfterPipe;
        } else if self.eat("&") {
            self.note(Syntax::Background);
            list.position = Position::Start;
        } else {
            self.take_one();
            list.position = Position::AfterSemicolon;
        }
    }

    /// Reads a keyword, if one comes next.
    fn keyword(&mut self, list: &mut List) -> bool {
        let start = self.at;
        let word = self.take_while(|c| !ends_word(c) && c != '`');
        let mut position = Position::Start;
        let mut open = |syntax, closer| {
            list.closers.push(closer);
            syntax
        };
        match word {
            "if" => self.note(open(Syntax::If, "fi")),
            "while" | "until" => self.note(open(Syntax::While, "done")),
            "{" => self.note(open(Syntax::Group, "}")),
            "!" => self.note(Syntax::Negation),
            "for" | "select" => {
                self.note(open(Syntax::For, "done"));
                self.skip_words_until("do");
                position = Position::AfterCommand;
            }
            "case" => {
                self.note(open(Syntax::Case, "esac"));
                self.skip_words_until("in");
                position = Position::BeforePattern;
            }
            "function" => {
                self.note(Syntax::Function);
                self.skip_blanks();
                self.word();
            }
            "then" | "elif" | "else" | "do" => {
                if list.closers.is_empty() {
                    self.fail(Fault::Misplaced);
                }
            }
            "fi" | "done" | "esac" | "}" => {
                if list.closers.pop() != Some(word) {
                    self.fail(Fault::Misplaced);
                }
                position = Position::AfterCommand;
            }
            _ => {
                self.at = start;
                return false;
            }
        }
        list.position = position;
        true
    }

    /// Passes over words that are no command, as after `for`. Substitutions in them are still found.
    fn skip_words_until(&mut self, last: &str) {
        loop {
            self.skip_blanks();
            let word = self.word();
            if word.written.is_empty() || word.written == last {
                return;
            }
        }
    }

    fn case_pattern(&mut self, list: &mut List) {
        self.eat("(");
        loop {
            self.skip_words_until("");
            if !self.eat("|") {
                break;
            }
        }
        if !self.eat(")") {
            self.fail(Fault::Misplaced);
        }
        list.position = Position::Start;
    }

    fn brackets(&mut self, list: &mut List) {
        if self.eat("((") {
            self.note(Syntax::Arithmetic);
            self.skip_enclosed('(', ')', 2);
        } else {
            if list.position == Position::AfterCommand {
                self.fail(Fault::Misplaced);
            }
            self.note(Syntax::Subshell);
            self.take_one();
            self.nested(')');
        }
        list.position = Position::AfterCommand;
    }

    fn simple_command(&mut self, list: &mut List) {
        let mut command = Command {
            start: self.at,
            is_piped: list.position == Position::AfterPipe,
            ..Command::default()
        };
        let mut first_word_at = None;
        loop {
            self.skip_blanks();
            let start = self.at;
            let follows_heredoc = !self.waiting.is_empty();
            if let Some(redirect) = self.redirect() {
                command.redirects.push(redirect);
            } else if let Some(word) = self.command_word(&command) {
                command.without_redirects =
                    &self.text[*first_word_at.get_or_insert(start)..self.at];
                if let Some(redirect) = command.redirects.last_mut() {
                    redirect.precedes_a_word = true;
                }
                if command.words.is_empty() && word.assigned_name().is_some() {
                    command.assignments.push(word);
                } else {
                    command.words.push(word);
                }
            } else {
                break;
            }
            if follows_heredoc {
                self.note(Syntax::AfterHeredoc);
            }
            command.written = &self.text[command.start..self.at];
        }
        if command.words.len() == 1 && self.eat("()") {
            self.note(Syntax::Function);
            list.position = Position::Start;
            return;
        }
        list.position = Position::AfterCommand;
        self.line.commands.push(command);
    }

    /// The next word of `command`, if it has one.
    fn command_word(&mut self, command: &Command) -> Option<Word<'a>> {
        if self.peek() == Some('#') {
            return None;
        }
        let word = self.word();
        if !word.written.is_empty() {
            return Some(word);
        }
        if !is_open_test(command) {
            return None;
        }
        // Between `[[` and `]]`, these are operators of the test and not of the shell.
        let operator = self.take_while(|c| "&|()".contains(c));
        (!operator.is_empty()).then(|| Word {
            written: operator,
            value: operator.to_owned(),
            pieces: vec![super::Piece::Bare(operator)],
        })
    }

    fn redirect(&mut self) -> Option<Redirect<'a>> {
        let after_number = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        if after_number.starts_with("<(") || after_number.starts_with(">(") {
            return None;
        }
        let (operator, mut kind) = REDIRECTS
            .into_iter()
            .find(|(operator, _)| after_number.starts_with(operator))?;
        self.at = self.text.len() - after_number.len() + operator.len();
        self.skip_blanks();
        let target = self.word();
        if target.written.is_empty() {
            self.fail(Fault::Unclosed);
        } else if kind == RedirectKind::Heredoc {
            self.waiting.push(Heredoc {
                marker: target.value.clone(),
                expands: target.is_bare(),
                strips_tabs: operator == "<<-",
            });
        }
        let names_stream = target.value == "-" || target.value.parse::<u8>().is_ok();
        if kind == RedirectKind::Duplicate && !names_stream {
            kind = RedirectKind::WriteWithErrors;
        }
        Some(Redirect {
            kind,
            target,
            precedes_a_word: false,
        })
    }

    fn heredoc_bodies(&mut self) {
        for heredoc in std::mem::take(&mut self.waiting) {
            let start = self.at;
            let mut end = self.text.len();
            while self.peek().is_some() {
                let line_start = self.at;
                let mut text = self.take_while(|c| c != '\n');
                if heredoc.strips_tabs {
                    text = text.trim_start_matches('\t');
                }
                if text == heredoc.marker {
                    end = line_start;
                    self.eat("\n");
                    break;
                }
                self.take_one();
            }
            if heredoc.expands {
                self.find_substitutions(start, end);
            }
            self.last_heredoc = &self.text[start..end];
        }
    }

    /// Reads the part of the text from `start` to `end` again, for the commands that it runs.
    fn find_substitutions(&mut self, start: usize, end: usize) {
        let whole = self.text;
        let resume_at = self.at;
        self.text = &whole[..end];
        self.at = start;
        self.skip_expanding_text();
        self.text = whole;
        self.at = resume_at;
    }
}

pub(super) fn ends_word(c: char) -> bool {
    " \t\n;&|()<>".contains(c)
}

/// Whether `command` starts with `[[` and has not reached its `]]`.
fn is_open_test(command: &Command) -> bool {
    match command.words.as_slice() {
        [only] => only.written == "[[",
        [first, .., last] => first.written == "[[" && last.written != "]]",
        [] => false,
    }
}
