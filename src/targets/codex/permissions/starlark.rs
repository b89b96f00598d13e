//! Reads the part of Starlark that rule files are usually written in: calls and constants, with
//! strings and lists for values.
//!
//! ```text
//! READERS = ["status", "diff"]
//! prefix_rule(pattern = ["git", READERS], decision = "allow")
//! ```
//!
//! Starlark is a whole language. At anything else, such as a loop, reading stops with
//! [`Stop::Unmodelled`]. [`Stop::Broken`] is only for what no Starlark program can hold.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// No argument of a rule is nested deeper than two lists.
const MAX_DEPTH: usize = 8;
/// Constants can repeat a long list many times over. Reading stops at this many values in a file.
const MAX_VALUES: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Text(Rc<str>),
    List(Rc<[Value]>),
}

impl Value {
    /// What it costs to go through all of it.
    fn size(&self) -> usize {
        match self {
            Self::Text(text) => 1 + text.len() / 64,
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Text(_) => 0,
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
        }
    }
}

#[derive(Debug)]
pub struct Argument<'a> {
    /// `None` if it is given by position.
    pub name: Option<&'a str>,
    pub value: Value,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub struct Call<'a> {
    pub function: &'a str,
    pub arguments: Vec<Argument<'a>>,
    pub span: Range<usize>,
}

/// Why a file was not read to its end.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// Codex fails on it too.
    Broken {
        message: String,
        span: Range<usize>,
    },
    Unmodelled {
        span: Range<usize>,
    },
}

impl Stop {
    pub fn broken(message: impl Into<String>, span: &Range<usize>) -> Self {
        Self::Broken {
            message: message.into(),
            span: span.clone(),
        }
    }
}

pub struct Reader<'a> {
    text: &'a str,
    at: usize,
    constants: HashMap<&'a str, Value>,
    values_used: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            constants: HashMap::new(),
            values_used: 0,
        }
    }

    /// The next call, or `None` at the end of the file.
    pub fn next_call(&mut self) -> Result<Option<Call<'a>>, Stop> {
        loop {
            self.skip_space();
            if self.rest().is_empty() {
                return Ok(None);
            }
            let before = &self.text[..self.at];
            let unindented = before.trim_end_matches([' ', '\t']);
            let starts_line = unindented.is_empty() || unindented.ends_with('\n');
            if starts_line && unindented.len() < before.len() {
                return Err(self.broken("this line is indented, but is in no block"));
            }
            let call = self.statement()?;
            self.end_of_statement()?;
            if call.is_some() {
                return Ok(call);
            }
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, expected: &str) -> bool {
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

    fn skip_blanks(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    /// Passes over blanks, line breaks and comments.
    fn skip_space(&mut self) {
        loop {
            self.take_while(|c| matches!(c, ' ' | '\t' | '\n'));
            // A carriage return alone is left for the caller, who does not expect it.
            if self.eat("\r\n") {
                continue;
            }
            if !self.eat("#") {
                return;
            }
            self.take_while(|c| c != '\n' && c != '\r');
        }
    }

    fn name(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    fn next_character(&self) -> Range<usize> {
        self.at..self.at + self.rest().chars().next().map_or(0, char::len_utf8)
    }

    fn broken(&self, message: &str) -> Stop {
        Stop::broken(message, &self.next_character())
    }

    /// For whatever comes next, where it is none of the things that this reader expects.
    fn unexpected(&self) -> Stop {
        match self.rest().chars().next() {
            None => self.broken("the file ends inside a call or a list"),
            Some(')' | ']' | '}' | ',') => self.broken("a bracket or a comma is out of place"),
            Some(other) if !other.is_ascii() || "$?`".contains(other) => {
                self.broken(&format!("{other} cannot stand outside a string"))
            }
            Some(_) if self.rest().starts_with("//") && self.text[..self.at].ends_with('\n') => {
                self.broken("a comment starts with #")
            }
            Some(_) => Stop::Unmodelled {
                span: self.next_character(),
            },
        }
    }

    /// As [`Self::unexpected`], straight after a value. Only an operator could continue that.
    fn unexpected_after_value(&mut self, missing: &str) -> Stop {
        let start = self.at;
        let name = self.name();
        self.at = start;
        let is_operator = ["for", "if", "and", "or", "in", "not"].contains(&name);
        if self.rest().starts_with(['"', '\'']) || !name.is_empty() && !is_operator {
            return self.broken(&format!("{missing} is missing before this"));
        }
        self.unexpected()
    }

    fn statement(&mut self) -> Result<Option<Call<'a>>, Stop> {
        if self.rest().starts_with(['"', '\'']) {
            self.string()?;
            return Ok(None);
        }
        let start = self.at;
        let name = self.name();
        self.skip_blanks();
        if name.is_empty() {
            return Err(self.unexpected());
        }
        if self.eat("(") {
            let arguments = self.arguments()?;
            return Ok(Some(Call {
                function: name,
                arguments,
                span: start..self.at,
            }));
        }
        if !self.eat("=") {
            let span = start..start + name.len();
            return Err(Stop::Unmodelled { span });
        }
        self.skip_blanks();
        let value = self.value(0)?;
        self.constants.insert(name, value);
        Ok(None)
    }

    fn end_of_statement(&mut self) -> Result<(), Stop> {
        self.skip_blanks();
        if self.eat(";") || self.rest().is_empty() || self.rest().starts_with(['\r', '\n', '#']) {
            return Ok(());
        }
        if self.rest().starts_with(',') {
            // That makes a tuple, which is harmless or not according to what follows.
            let span = self.next_character();
            return Err(Stop::Unmodelled { span });
        }
        Err(self.unexpected_after_value("a line break"))
    }

    /// Reads values with `item` up to `closer`, which may have a comma before it.
    fn separated<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Stop>,
    ) -> Result<Vec<T>, Stop> {
        let mut items = Vec::new();
        loop {
            self.skip_space();
            if self.eat(closer) {
                return Ok(items);
            }
            items.push(item(self)?);
            self.skip_space();
            if !self.eat(",") && !self.rest().starts_with(closer) {
                return Err(self.unexpected_after_value("a comma or a closing bracket"));
            }
        }
    }

    fn arguments(&mut self) -> Result<Vec<Argument<'a>>, Stop> {
        self.separated(")", |reader| {
            let start = reader.at;
            let word = reader.name();
            reader.skip_space();
            let name = if !word.is_empty() && reader.eat("=") {
                reader.skip_space();
                Some(word)
            } else {
                reader.at = start;
                None
            };
            let value = reader.value(0)?;
            let span = start..reader.at;
            Ok(Argument { name, value, span })
        })
    }

    fn value(&mut self, depth: usize) -> Result<Value, Stop> {
        let start = self.at;
        if depth < MAX_DEPTH && self.eat("[") {
            let items = self.separated("]", |reader| reader.value(depth + 1))?;
            return Ok(Value::List(items.into()));
        }
        if self.rest().trim_start_matches('r').starts_with(['"', '\'']) {
            return self.string();
        }
        let name = self.name();
        if name.is_empty() {
            return Err(self.unexpected());
        }
        let span = start..self.at;
        let Some(constant) = self.constants.get(name) else {
            return Err(Stop::Unmodelled { span });
        };
        self.values_used += constant.size();
        if self.values_used > MAX_VALUES || depth + constant.depth() > MAX_DEPTH {
            return Err(Stop::Unmodelled { span });
        }
        Ok(constant.clone())
    }

    fn string(&mut self) -> Result<Value, Stop> {
        let start = self.at;
        let is_raw = self.eat("r");
        let quotes = ["\"\"\"", "'''", "\"", "'"];
        let Some(quote) = quotes.into_iter().find(|quote| self.eat(quote)) else {
            return Err(self.unexpected());
        };
        let mut text = String::new();
        while !self.eat(quote) {
            let next = self.rest().chars().next();
            let Some(next) = next.filter(|next| *next != '\n' || quote.len() == 3) else {
                return Err(Stop::broken("this string is not closed", &(start..self.at)));
            };
            self.at += next.len_utf8();
            text.push(match next {
                '\\' => self.escaped(is_raw)?,
                plain => plain,
            });
        }
        Ok(Value::Text(text.into()))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<Call<'_>>, Stop> {
        let mut reader = Reader::new(text);
        std::iter::from_fn(|| reader.next_call().transpose()).collect()
    }

    #[test]
    fn literals_and_constants_are_read() {
        let text = "'''About.'''\r\nA = [r'a', \"b\\\"\"] # c\n\nf(A, x = '',\n  # d\n); g()";
        let calls = read(text).unwrap();
        let words = ["a", "b\""].map(|word| Value::Text(word.into()));
        assert_eq!(calls[0].arguments[0].value, Value::List(words.into()));
        assert_eq!(calls[0].arguments[1].name, Some("x"));
        assert_eq!(&text[calls[1].span.clone()], "g()");
    }

    #[test]
    fn mistakes_are_told_from_unmodelled_programs() {
        let mistakes = [
            "f(['a' 'b'])",
            "f('a)",
            "f(['a')",
            "f(",
            " f()",
            "f() g()",
            "f(“a”)",
        ];
        for text in mistakes {
            assert!(matches!(read(text), Err(Stop::Broken { .. })), "{text}");
        }
        let doubling =
            "A = ['a']\n".to_owned() + &"A = [A, A, A, A, A, A, A, A, A, A]\n".repeat(30);
        let programs = [
            "for a in ['b']:\n  f(a)",
            "def g():\n  f()",
            "f(['a'] + ['b'])",
            "f([a for a in ['b']])",
            "f(f'{a}')",
            "# Old line breaks.\rf()",
            &"f([".repeat(9_000),
            &doubling,
        ];
        for text in programs {
            assert!(matches!(read(text), Err(Stop::Unmodelled { .. })), "{text}");
        }
    }

    #[test]
    fn any_text_is_read_or_stops_inside_it() {
        let pieces = "f ( ) [ ] , = ' \" ''' r \\ # \n \t A ; 夜";
        let pieces: Vec<&str> = pieces.split(' ').collect();
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..20_000 {
            let chosen = (0..random.usize(..12)).filter_map(|_| random.choice(&pieces));
            let text: String = chosen.copied().collect();
            if let Err(Stop::Broken { span, .. } | Stop::Unmodelled { span }) = read(&text) {
                assert!(text.get(span).is_some(), "{text:?}");
            }
        }
    }
}
