//! Finds the keys and values of a JSON or TOML text.
//!
//! The text has been parsed already, so nothing is checked here. On any other text the scanner
//! gives `None` or nonsense, but it ends.

use super::outline::{Collection, Entry, Form, Kind, Marks, Name, Written};
use super::trivia;
use crate::formats::{Dialect, Format, parse_text};

pub struct Scanner<'a> {
    text: &'a str,
    format: Format,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, format: Format) -> Self {
        Self {
            text,
            format,
            at: 0,
        }
    }

    /// Moves past any trivia, and gives the byte that follows.
    pub fn peek(&mut self) -> Option<u8> {
        self.at = trivia::skip(self.text, self.at, self.format);
        self.text.as_bytes().get(self.at).copied()
    }

    /// Moves past `mark`, if it comes next.
    pub fn take(&mut self, mark: &str) -> bool {
        self.peek();
        let is_next = self.text[self.at..].starts_with(mark);
        if is_next {
            self.at += mark.len();
        }
        is_next
    }

    pub fn value(&mut self) -> Option<Written> {
        let first = self.peek()?;
        let start = self.at;
        let form = match first {
            b'[' => Form::Brackets(self.collection(Kind::List, "]")?),
            b'{' => Form::Brackets(self.collection(Kind::Table, "}")?),
            b'"' | b'\'' => {
                self.string()?;
                Form::Word
            }
            _ => {
                // A blank does not end the word, because a TOML date can hold one.
                self.word(&[',', ']', '}', '#', '/', '\r', '\n'])?;
                Form::Word
            }
        };
        let range = start..self.at;
        Some(Written { range, form })
    }

    fn collection(&mut self, kind: Kind, closing: &str) -> Option<Collection> {
        self.at += 1;
        let mut entries = Vec::new();
        while !self.take(closing) {
            entries.push(match kind {
                Kind::List => self.element()?,
                Kind::Table => self.member()?,
            });
            self.take(",");
        }
        Some(Collection { kind, entries })
    }

    fn element(&mut self) -> Option<Entry> {
        let value = self.value()?;
        Some(Entry {
            start: value.range.start,
            key: Vec::new(),
            head_end: None,
            marks: Marks::default(),
            value,
        })
    }

    /// `"name": value` or `a.b = value`.
    pub fn member(&mut self) -> Option<Entry> {
        let key = self.key()?;
        if !self.take(":") && !self.take("=") {
            return None;
        }
        Some(Entry {
            start: key.first()?.range.start,
            key,
            head_end: Some(self.at),
            marks: Marks::default(),
            value: self.value()?,
        })
    }

    pub fn key(&mut self) -> Option<Vec<Name>> {
        let mut names = vec![self.name()?];
        while self.take(".") {
            names.push(self.name()?);
        }
        Some(names)
    }

    fn name(&mut self) -> Option<Name> {
        let is_quoted = matches!(self.peek()?, b'"' | b'\'');
        let start = self.at;
        if is_quoted {
            self.string()?;
        } else {
            self.word(&['.', '=', ']'])?;
        }
        let range = start..self.at;
        let written = &self.text[range.clone()];
        let text = if !is_quoted {
            written.to_owned()
        } else if !written.contains('\\') {
            written[1..written.len() - 1].to_owned()
        } else if self.format == Format::Toml {
            let table = parse_text(&format!("name = {written}"), Dialect::TOML)?;
            table.get("name")?.bare()
        } else {
            parse_text(written, Dialect::JSON)?.bare()
        };
        Some(Name { text, range })
    }

    fn word(&mut self, ends: &[char]) -> Option<()> {
        let rest = &self.text[self.at..];
        let word = rest[..rest.find(ends).unwrap_or(rest.len())].trim_ascii_end();
        self.at += word.len();
        if word.is_empty() { None } else { Some(()) }
    }

    fn string(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        let quote = *bytes.get(self.at)?;
        let triple = [quote; 3];
        let is_long = self.format == Format::Toml && bytes[self.at..].starts_with(&triple);
        let delimiter = if is_long { &triple[..] } else { &triple[..1] };

        let mut at = self.at + delimiter.len();
        loop {
            let byte = *bytes.get(at)?;
            if byte == quote && bytes[at..].starts_with(delimiter) {
                break;
            }
            let is_escape = byte == b'\\' && quote == b'"';
            at += if is_escape { 2 } else { 1 };
        }
        at += delimiter.len();
        // TOML's long strings may end in one or two quotes of their own.
        while is_long && bytes.get(at) == Some(&quote) {
            at += 1;
        }
        self.at = at;
        Some(())
    }

    /// The offsets of the commas that stand between a JSON value and a closing bracket.
    pub fn trailing_commas(mut self) -> Vec<usize> {
        let mut commas = Vec::new();
        let mut follows_value = false;
        while let Some(byte) = self.peek() {
            let start = self.at;
            if byte == b'"' {
                if self.string().is_none() {
                    break;
                }
            } else if self.text[start..].starts_with("/*") {
                // The comment is never closed.
                break;
            } else {
                self.at = self.text.ceil_char_boundary(start + 1);
            }
            if byte == b',' && follows_value && matches!(self.peek(), Some(b']' | b'}')) {
                commas.push(start);
            }
            follows_value = !matches!(byte, b'[' | b'{' | b',' | b':');
        }
        commas
    }
}
