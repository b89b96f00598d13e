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

mod scanner;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use scanner::Scanner;

/// How deep lists are read. No argument of a rule needs more than two levels.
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
    scanner: Scanner<'a>,
    constants: HashMap<&'a str, Value>,
    values_used: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            scanner: Scanner::new(text),
            constants: HashMap::new(),
            values_used: 0,
        }
    }

    /// The next call, or `None` at the end of the file.
    pub fn next_call(&mut self) -> Result<Option<Call<'a>>, Stop> {
        loop {
            self.scanner.skip_empty_lines()?;
            if self.scanner.rest().is_empty() {
                return Ok(None);
            }
            let call = self.statement()?;
            self.end_of_statement()?;
            if call.is_some() {
                return Ok(call);
            }
        }
    }

    /// The first code so far that Codex takes for part of a comment, because only a carriage
    /// return comes between them.
    pub fn commented_out(&self) -> Option<Range<usize>> {
        self.scanner.commented_out.clone()
    }

    /// Reads a call, the definition of a constant, or a string that stands alone.
    fn statement(&mut self) -> Result<Option<Call<'a>>, Stop> {
        if self.scanner.is_at_string() {
            self.scanner.string()?;
            return Ok(None);
        }
        let start = self.scanner.at;
        let name = self.scanner.name();
        self.scanner.skip_spaces();
        if name.is_empty() || self.scanner.rest().starts_with('\t') {
            return Err(self.scanner.unexpected());
        }
        if self.scanner.eat("(") {
            let arguments = self.separated(")", Self::argument)?;
            return Ok(Some(Call {
                function: name,
                arguments,
                span: start..self.scanner.at,
            }));
        }
        if !self.scanner.eat("=") {
            let span = start..start + name.len();
            return Err(Stop::Unmodelled { span });
        }
        self.scanner.skip_spaces();
        let value = self.value(0)?;
        self.constants.insert(name, value);
        Ok(None)
    }

    fn end_of_statement(&mut self) -> Result<(), Stop> {
        let scanner = &mut self.scanner;
        scanner.skip_spaces();
        let has_semicolon = scanner.eat(";");
        if scanner.finish_line() || has_semicolon {
            return Ok(());
        }
        if scanner.rest().starts_with(',') {
            // That makes a tuple, which is harmless or not according to what follows.
            let span = scanner.next_character();
            return Err(Stop::Unmodelled { span });
        }
        Err(scanner.unexpected_after_value("a line break"))
    }

    /// Reads values with `item` up to `closer`, which may have a comma before it.
    fn separated<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Stop>,
    ) -> Result<Vec<T>, Stop> {
        let mut items = Vec::new();
        loop {
            self.scanner.skip_gap();
            if self.scanner.eat(closer) {
                return Ok(items);
            }
            items.push(item(self)?);
            self.scanner.skip_gap();
            if !self.scanner.eat(",") && !self.scanner.rest().starts_with(closer) {
                let missing = "a comma or a closing bracket";
                return Err(self.scanner.unexpected_after_value(missing));
            }
        }
    }

    fn argument(&mut self) -> Result<Argument<'a>, Stop> {
        let start = self.scanner.at;
        let word = self.scanner.name();
        self.scanner.skip_gap();
        if self.scanner.rest().starts_with(['\t', '\r']) {
            return Err(self.scanner.unexpected());
        }
        let mut name = None;
        if !word.is_empty() && self.scanner.eat("=") {
            self.scanner.skip_gap();
            name = Some(word);
        } else {
            self.scanner.at = start;
        }
        let value = self.value(0)?;
        let span = start..self.scanner.at;
        Ok(Argument { name, value, span })
    }

    fn value(&mut self, depth: usize) -> Result<Value, Stop> {
        let start = self.scanner.at;
        if depth < MAX_DEPTH && self.scanner.eat("[") {
            let items = self.separated("]", |reader| reader.value(depth + 1))?;
            return Ok(Value::List(items.into()));
        }
        if self.scanner.is_at_string() {
            return Ok(Value::Text(self.scanner.string()?.into()));
        }
        let name = self.scanner.name();
        if name.is_empty() {
            return Err(self.scanner.unexpected());
        }
        let span = start..self.scanner.at;
        let Some(constant) = self.constants.get(name) else {
            return Err(Stop::Unmodelled { span });
        };
        self.values_used += constant.size();
        if self.values_used > MAX_VALUES || depth + constant.depth() > MAX_DEPTH {
            return Err(Stop::Unmodelled { span });
        }
        Ok(constant.clone())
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
            &"f([".repeat(9_000),
            &doubling,
        ];
        for text in programs {
            assert!(matches!(read(text), Err(Stop::Unmodelled { .. })), "{text}");
        }
    }

    /// Each outcome is that of `codex execpolicy check`.
    #[test]
    fn tabs_and_carriage_returns_count_only_on_lines_without_code() {
        for (text, calls) in [
            ("# c\rf()\r", 0),
            ("f()\n  # c\rf()\nf()", 2),
            ("\rf()\n\rf()\n\r", 2),
            ("\t\n\t# c\nf('\t') # \t\n\t", 1),
        ] {
            assert_eq!(read(text).unwrap().len(), calls, "{text:?}");
        }
        for (text, cause) in [
            ("f()\r", "carriage return"),
            ("f() # c\rf()", "carriage return"),
            ("f();\rf()", "carriage return"),
            ("f(\n# c\r'a')", "carriage return"),
            ("\r f()", "indented"),
            ("f(\n\t'a')", "tab"),
            ("f(a\t= 'a')", "tab"),
            ("f()\t# c", "tab"),
            ("A\t= 'a'", "tab"),
        ] {
            let Err(Stop::Broken { message, .. }) = read(text) else {
                panic!("{text:?} is not broken");
            };
            assert!(message.contains(cause), "{text:?}: {message}");
        }
        let calls = read("f('g\rit')").unwrap();
        assert_eq!(calls[0].arguments[0].value, Value::Text("git".into()));
    }

    #[test]
    fn any_text_is_read_or_stops_inside_it() {
        let pieces = "f ( ) [ ] , = ' \" ''' r \\ # \n \r \t A ; 夜";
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
