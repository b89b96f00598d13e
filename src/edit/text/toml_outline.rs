//! Lists the headers and the `key = value` pairs of a TOML text.

use std::collections::HashMap;
use std::ops::Range;

use super::outline::{Entry, Name};
use super::scan::Scanner;
use super::trivia;
use crate::formats::Format;

pub struct Statement {
    /// Its place among the statements of the text.
    pub number: usize,
    /// The full key of what it defines. After the second `[[a]]`, `b.c = 1` has `a.1.b.c`.
    pub path: Vec<String>,
    /// For each part of the path, where this statement spells it, if it does.
    pub names: Vec<Option<Range<usize>>>,
    /// How many parts of the path come from the header.
    pub header_depth: usize,
    /// The trivia between the line of the statement before it and its own first character.
    pub lead: Range<usize>,
    /// The end of its last line.
    pub end: usize,
    /// `None` for a header.
    pub pair: Option<Entry>,
}

pub fn statements(text: &str) -> Option<Vec<Statement>> {
    let mut scanner = Scanner::new(text, Format::Toml);
    let mut statements: Vec<Statement> = Vec::new();
    let mut header: Vec<String> = Vec::new();
    let mut list_lengths = HashMap::new();
    while scanner.peek().is_some() {
        let mut statement = Statement {
            number: statements.len(),
            path: Vec::new(),
            names: Vec::new(),
            header_depth: 0,
            lead: statements.last().map_or(0, |last| last.end)..scanner.at,
            end: 0,
            pair: None,
        };
        let adds_element = scanner.take("[[");
        if adds_element || scanner.take("[") {
            statement.follow_header(&scanner.key()?, adds_element, &mut list_lengths);
            header = statement.path.clone();
        } else {
            let pair = scanner.member()?;
            statement.path = header.clone();
            statement.names = vec![None; header.len()];
            for name in &pair.key {
                statement.push(name);
            }
            statement.pair = Some(pair);
        }
        statement.header_depth = header.len();
        statement.end = trivia::line_end(text, scanner.at);
        scanner.at = statement.end;
        statements.push(statement);
    }
    Some(statements)
}

impl Statement {
    fn push(&mut self, name: &Name) {
        self.path.push(name.text.clone());
        self.names.push(Some(name.range.clone()));
    }

    /// Wherever a header passes a list of tables, it means that list's latest element.
    fn follow_header(
        &mut self,
        key: &[Name],
        adds_element: bool,
        list_lengths: &mut HashMap<Vec<String>, usize>,
    ) {
        for (index, name) in key.iter().enumerate() {
            self.push(name);
            if adds_element && index + 1 == key.len() {
                *list_lengths.entry(self.path.clone()).or_default() += 1;
            }
            if let Some(length) = list_lengths.get(&self.path) {
                self.path.push((length - 1).to_string());
                self.names.push(None);
            }
        }
    }
}
