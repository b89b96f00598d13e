//! The parser above the level of words: operators, keywords and simple commands.

use super::parser::Parser;
use super::{Command, Fault, Piece, Syntax, Word};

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
    /// Reads commands up to and including `closer`, or to the end of the text.
    pub(super) fn list(&mut self, closer: Option<char>) {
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
        if self.eat("&&") {
            list.position = Position::AfterOperator;
        } else if self.eat("||") {
            self.note(Syntax::Or);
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
            self.note(Syntax::Semicolon);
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

    /// Passes over words that are no command, as after `for`, and finds their substitutions.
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
                let words_start = *first_word_at.get_or_insert(start);
                command.without_redirects = &self.text[words_start..self.at];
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
            pieces: vec![Piece::Bare(operator)],
        })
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
