//! Goes through the characters of a rule file: white space, comments, names and strings.
//!
//! Codex's Starlark is strict about white space. Outside strings and comments, a tab is an error
//! unless its line holds no code, and so is a carriage return without a line feed after it.

use std::ops::Range;

use super::Stop;

const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];
const TAB: &str = "Codex takes no tab outside a string or a comment; use spaces";
const LONE_RETURN: &str =
    "a line ends in a carriage return (CR) alone; save the file with LF or CRLF line ends";

pub struct Scanner<'a> {
    text: &'a str,
    /// The offset of the next character.
    pub at: usize,
    /// The first code that is lost in a comment, because only a carriage return comes between them.
    pub commented_out: Option<Range<usize>>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            commented_out: None,
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Passes over `expected` if it comes next, and says whether it did.
    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        if found {
            self.at += expected.len();
        }
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn name(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(|c| c == ' ');
    }

    /// Passes over spaces, a comment and a line break. Says whether the line has ended there.
    pub fn finish_line(&mut self) -> bool {
        self.skip_spaces();
        if self.eat("#") {
            self.take_while(|c| c != '\n' && c != '\r');
        }
        self.eat("\n") || self.eat("\r\n") || self.rest().is_empty()
    }

    /// Passes over what may stand between two things in brackets.
    pub fn skip_gap(&mut self) {
        while self.finish_line() && !self.rest().is_empty() {}
    }

    /// From the start of a line outside any brackets, passes over the lines that hold no code.
    /// Here a carriage return counts for nothing, so it does not end a comment either.
    pub fn skip_empty_lines(&mut self) -> Result<(), Stop> {
        if self.at > 0 && !self.follows_line_break() {
            return Ok(());
        }
        loop {
            let indent = self.take_while(|c| matches!(c, ' ' | '\t' | '\r'));
            if self.rest().starts_with('#') {
                self.skip_whole_comment();
            }
            if self.eat("\n") {
                continue;
            }
            if indent.contains([' ', '\t']) && !self.rest().is_empty() {
                return Err(self.broken("this line is indented, but is in no block"));
            }
            return Ok(());
        }
    }

    fn skip_whole_comment(&mut self) {
        let mut start = self.at;
        for piece in self.take_while(|c| c != '\n').split('\r') {
            let is_code = !piece.trim().is_empty() && !piece.trim().starts_with('#');
            if is_code && self.commented_out.is_none() {
                self.commented_out = Some(start..start + piece.len());
            }
            start += piece.len() + 1;
        }
    }

    fn follows_line_break(&self) -> bool {
        self.text[..self.at].ends_with('\n')
    }

    pub fn next_character(&self) -> Range<usize> {
        self.at..self.at + self.rest().chars().next().map_or(0, char::len_utf8)
    }

    fn broken(&self, message: &str) -> Stop {
        Stop::broken(message, &self.next_character())
    }

    /// For whatever comes next, where it is none of the things that the reader expects.
    pub fn unexpected(&self) -> Stop {
        let rest = self.rest();
        match rest.chars().next() {
            None => self.broken("the file ends inside a call or a list"),
            Some('\t') => self.broken(TAB),
            Some('\r') if !rest.starts_with("\r\n") => self.broken(LONE_RETURN),
            Some(')' | ']' | '}' | ',') => self.broken("a bracket or a comma is out of place"),
            Some(other) if !other.is_ascii() || "$?`".contains(other) => {
                self.broken(&format!("{other} cannot stand outside a string"))
            }
            Some(_) if rest.starts_with("//") && self.follows_line_break() => {
                self.broken("a comment starts with #")
            }
            Some(_) => Stop::Unmodelled {
                span: self.next_character(),
            },
        }
    }

    /// As [`Self::unexpected`], straight after a value. Only an operator could continue that.
    pub fn unexpected_after_value(&mut self, missing: &str) -> Stop {
        let start = self.at;
        let name = self.name();
        self.at = start;
        let is_operator = ["for", "if", "and", "or", "in", "not"].contains(&name);
        if self.rest().starts_with(['"', '\'']) || !name.is_empty() && !is_operator {
            return self.broken(&format!("{missing} is missing before this"));
        }
        self.unexpected()
    }

    pub fn is_at_string(&self) -> bool {
        let rest = self.rest();
        let unprefixed = rest.strip_prefix('r').unwrap_or(rest);
        unprefixed.starts_with(['"', '\''])
    }

    /// Reads a string, and gives the text that it stands for.
    pub fn string(&mut self) -> Result<String, Stop> {
        let start = self.at;
        let is_raw = self.eat("r");
        let Some(quote) = QUOTES.into_iter().find(|quote| self.eat(quote)) else {
            return Err(self.unexpected());
        };
        let may_span_lines = quote.len() == 3;
        let mut text = String::new();
        while !self.eat(quote) {
            let next = match self.rest().chars().next() {
                Some(next) if next != '\n' || may_span_lines => next,
                _ => return Err(Stop::broken("this string is not closed", &(start..self.at))),
            };
            self.at += next.len_utf8();
            match next {
                '\\' => text.push(self.escaped(is_raw)?),
                // Codex drops it, so that CRLF gives the same text as LF.
                '\r' => {}
                plain => text.push(plain),
            }
        }
        Ok(text)
    }

    /// What a backslash and the character after it stand for.
    fn escaped(&mut self, is_raw: bool) -> Result<char, Stop> {
        let span = self.next_character();
        let meant = match &self.text[span.clone()] {
            "\\" | "\"" | "'" if is_raw => return Err(Stop::Unmodelled { span }),
            _ if is_raw => return Ok('\\'),
            "\\" => '\\',
            "\"" => '"',
            "'" => '\'',
            "n" => '\n',
            "r" => '\r',
            "t" => '\t',
            _ => return Err(Stop::Unmodelled { span }),
        };
        self.at = span.end;
        Ok(meant)
    }
}
