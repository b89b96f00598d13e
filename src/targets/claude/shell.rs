//! Splits a command line into the simple commands that permission rules are held against.

use std::iter::Peekable;
use std::str::Chars;

/// Substitutions nested deeper are not looked into. They ask in any case.
const MAX_NESTING: usize = 32;
const KEYWORDS: [&str; 12] = [
    "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub written: String,
    pub unquoted: String,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    /// The files after `>`, and those after `<`.
    pub writes: Vec<String>,
    pub reads: Vec<String>,
    /// It holds a variable, a substitution or something else whose meaning is known only when it runs.
    pub dynamic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Redirect {
    Write,
    Read,
    /// `>&1`: another stream, unless a file name follows.
    Duplicate,
}

struct Splitter<'a, 'b> {
    input: &'b mut Peekable<Chars<'a>>,
    commands: &'b mut Vec<Command>,
    depth: usize,
    command: Command,
    word: Word,
    redirect: Option<Redirect>,
}

/// Every simple command of `line`, those inside substitutions and brackets too.
pub fn split(line: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    Splitter::run(&mut line.chars().peekable(), &mut commands, 0, None);
    commands
}

impl<'a, 'b> Splitter<'a, 'b> {
    fn run(
        input: &'b mut Peekable<Chars<'a>>,
        commands: &'b mut Vec<Command>,
        depth: usize,
        closer: Option<char>,
    ) {
        let mut splitter = Self {
            input,
            commands,
            depth,
            command: Command::default(),
            word: Word::default(),
            redirect: None,
        };
        while let Some(c) = splitter.input.next().filter(|c| Some(*c) != closer) {
            splitter.step(c);
        }
        splitter.end_command();
    }

    fn push(&mut self, c: char) {
        self.word.written.push(c);
        self.word.unquoted.push(c);
    }

    fn nested(&mut self, closer: char) {
        if self.depth < MAX_NESTING {
            Splitter::run(self.input, self.commands, self.depth + 1, Some(closer));
        } else {
            self.command.dynamic = true;
        }
    }

    fn step(&mut self, c: char) {
        match c {
            ' ' | '\t' => self.end_word(),
            '&' if self.input.peek() == Some(&'>') => self.end_word(),
            ';' | '|' | '&' | '\n' | ')' => self.end_command(),
            '(' => {
                self.command.dynamic |= self.redirect.is_some();
                self.end_command();
                self.nested(')');
            }
            '#' if self.word.written.is_empty() => {
                while self.input.next_if(|c| *c != '\n').is_some() {}
            }
            '>' | '<' => self.start_redirect(c),
            '\'' | '"' => self.quoted(c),
            _ => self.expandable(c),
        }
    }

    /// A character outside quotes or inside double ones.
    fn expandable(&mut self, c: char) {
        match c {
            '\\' => {
                if let Some(escaped) = self.input.next().filter(|escaped| *escaped != '\n') {
                    self.word.written.push(c);
                    self.push(escaped);
                }
            }
            '$' | '`' => {
                self.command.dynamic |= self
                    .input
                    .peek()
                    .is_some_and(|next| c == '`' || !matches!(next, ' ' | '"'));
                self.push(c);
                if c == '`' {
                    self.nested('`');
                } else if self.input.next_if_eq(&'(').is_some() {
                    self.nested(')');
                }
            }
            _ => self.push(c),
        }
    }

    fn quoted(&mut self, quote: char) {
        self.word.written.push(quote);
        loop {
            match self.input.next() {
                Some(c) if c == quote => return self.word.written.push(quote),
                Some(c) if quote == '"' => self.expandable(c),
                Some(c) => self.push(c),
                None => return self.command.dynamic = true,
            }
        }
    }

    fn start_redirect(&mut self, arrow: char) {
        if self.word.written.bytes().all(|byte| byte.is_ascii_digit()) {
            self.word = Word::default();
        }
        self.end_word();
        let doubled = self.input.next_if(|c| *c == arrow || *c == '|').is_some();
        self.command.dynamic |= doubled && arrow == '<';
        self.redirect = Some(match arrow {
            '<' => Redirect::Read,
            _ if self.input.next_if_eq(&'&').is_some() => Redirect::Duplicate,
            _ => Redirect::Write,
        });
    }

    fn end_word(&mut self) {
        let word = std::mem::take(&mut self.word);
        if word.written.is_empty() {
            return;
        }
        match self.redirect.take() {
            Some(_) if word.unquoted == "/dev/null" => {}
            Some(Redirect::Duplicate)
                if word.unquoted == "-" || word.unquoted.parse::<u8>().is_ok() => {}
            Some(Redirect::Read) => self.command.reads.push(word.unquoted),
            Some(_) => self.command.writes.push(word.unquoted),
            None if self.command.words.is_empty() && KEYWORDS.contains(&word.written.as_str()) => {}
            None => self.command.words.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.redirect = None;
        let command = std::mem::take(&mut self.command);
        if command != Command::default() {
            self.commands.push(command);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(line: &str) -> Vec<String> {
        split(line)
            .iter()
            .map(|command| {
                command
                    .words
                    .iter()
                    .map(|word| word.unquoted.as_str())
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect()
    }

    #[test]
    fn separators_count_only_outside_quotes() {
        assert_eq!(
            parts("a 'b;c' && d \"e|$(f g)\" 2>&1 | h\\;i"),
            ["a b;c", "f g", "d e|$", "h;i"]
        );
        assert_eq!(
            parts("if a; then (b & `c`); fi # d; e"),
            ["a", "b", "c", "`"]
        );
        assert_eq!(
            split("a >out 2>/dev/null &>>log <in")[0].writes,
            ["out", "log"]
        );
    }

    #[test]
    fn a_command_after_any_text_is_still_found() {
        let pieces = [
            "a", " ", ";", "&", "|", "(", ")", "$", "$(", "`", ">", "<", "2", "夜", "'x'", "\"y\"",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let prefix: String = (0..random.usize(..12))
                .filter_map(|_| random.choice(pieces))
                .collect();
            assert!(
                parts(&format!("{prefix}\nrm z")).contains(&"rm z".to_owned()),
                "{prefix:?}"
            );
        }
    }
}
