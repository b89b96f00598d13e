//! Changes the lines of a TOML text.
//!
//! A TOML table need not be in one place: its statements are all those whose full key starts with
//! its own. It has one of three shapes, which decides where a new member goes.
//!
//! ```toml
//! a.x = 1    # `a` is dotted:         `a.new = 1` goes after its last pair
//! [b]        # `b` has a header:      `new = 1` goes after its last pair, or the header
//! [c.d]      # `c` is only implied:   it gets a header, after its last statement
//! ```

use std::collections::HashMap;
use std::ops::Range;

use super::brackets::{self, Position};
use super::layout::Lead;
use super::matching::{self, Slot};
use super::toml_outline::{Statement, statements};
use super::trivia::{self, BREAKS};
use super::{File, Splice, apply, spell};
use crate::formats::Format;
use crate::model::{KeyPath, Node};

pub fn change(file: File<'_>, current: &Node, wanted: &Node) -> Option<String> {
    let all = statements(file.text)?;
    let mut editor = Editor {
        file,
        all: &all,
        lines: Vec::new(),
        sections: Vec::new(),
    };
    let root = Table {
        header: KeyPath::default(),
        depth: 0,
        statements: all.iter().collect(),
    };
    editor.change_table(&root, current, wanted)?;

    // The sort is stable, so at one place a table's new pairs come before any new header.
    let mut splices = editor.lines;
    splices.append(&mut editor.sections);
    splices.sort_by_key(|splice| splice.range.start);
    let changed = apply(file.text, splices);

    // The blank line before a header is not wanted once that header is the first line.
    let started_blank = !all.is_empty() && trivia::starts_with_blank_line(file.text);
    if !started_blank && trivia::starts_with_blank_line(&changed) && !trivia::is_blank(&changed) {
        return Some(format!(
            "{}{}",
            file.newline,
            changed.trim_start_matches(BREAKS)
        ));
    }
    Some(changed)
}

/// Where headers and pairs spell the last part of `key`. Keys inside `{ }` are not found.
pub fn places_of_name(text: &str, key: &KeyPath) -> Option<Vec<Range<usize>>> {
    let last = key.len().checked_sub(1)?;
    let places = statements(text)?
        .into_iter()
        .filter(|statement| statement.path.starts_with(key.segments()))
        .filter_map(|statement| statement.names[last].clone());
    Some(places.collect())
}

/// A table or a list of tables that is not written in brackets.
struct Table<'a> {
    /// Its key as a header spells it, which is without the indexes of lists.
    header: KeyPath,
    /// The length of its full key.
    depth: usize,
    statements: Vec<&'a Statement>,
}

impl<'a> Table<'a> {
    /// The statements of each member or element.
    fn children(&self) -> HashMap<&'a str, Vec<&'a Statement>> {
        let mut children: HashMap<&str, Vec<&Statement>> = HashMap::new();
        for statement in &self.statements {
            if let Some(name) = statement.path.get(self.depth) {
                children.entry(name).or_default().push(statement);
            }
        }
        children
    }

    /// The last pair that is not under a deeper header, or else the table's own header.
    fn last_own_line(&self) -> Option<&'a Statement> {
        let mut statements = self.statements.iter().copied();
        statements.rfind(|statement| statement.header_depth <= self.depth)
    }
}

struct Editor<'a> {
    file: File<'a>,
    all: &'a [Statement],
    lines: Vec<Splice>,
    /// Insertions that start with a header.
    sections: Vec<Splice>,
}

impl<'a> Editor<'a> {
    fn change_table(&mut self, table: &Table<'a>, current: &Node, wanted: &Node) -> Option<()> {
        let mut children = table.children();
        let mut added = Vec::new();
        for (name, new) in wanted.members() {
            let Some(old) = current.get(name) else {
                added.push((name, new));
                continue;
            };
            let statements = children.remove(name)?;
            if old == new {
                continue;
            }
            let child = Table {
                header: table.header.child(name),
                depth: table.depth + 1,
                statements,
            };
            let first = *child.statements.first()?;
            if first.pair.is_some() && first.path.len() == child.depth {
                self.change_pair(first, old, new)?;
            } else if old.is_table() && new.is_table() {
                self.change_table(&child, old, new)?;
            } else if !old.is_table() && is_list_of_tables(new) {
                self.change_list(&child, old.items(), new.items())?;
            } else {
                self.remove(&child.statements);
                added.push((name, new));
            }
        }
        for unwanted in children.values() {
            self.remove(unwanted);
        }
        self.add_members(table, &added, wanted);
        Some(())
    }

    fn change_pair(&mut self, statement: &Statement, current: &Node, wanted: &Node) -> Option<()> {
        let value = &statement.pair.as_ref()?.value;
        let position = Position::at_line_start(self.indentation_of(statement));
        self.lines.push(Splice {
            range: value.range.clone(),
            text: brackets::change(self.file, value, current, wanted, position),
        });
        Some(())
    }

    /// Also writes a table that is `wanted` empty, where only its members used to imply it.
    fn add_members(&mut self, table: &Table, added: &[(&str, &Node)], wanted: &Node) {
        let is_empty = wanted.members().next().is_none();
        let mut pairs = String::new();
        let mut sections = String::new();
        let last_line = table.last_own_line();
        let indentation = last_line.map_or("", |line| self.indentation_of(line));
        let dotted_parts = last_line.map_or(0, |line| table.depth - line.header_depth);
        let header = table.header.segments();
        let prefix: KeyPath = header[header.len() - dotted_parts..].iter().collect();

        if is_empty && !prefix.is_empty() {
            pairs = self.new_pair(&prefix, wanted, indentation);
        }
        for (name, value) in added {
            if prefix.is_empty() && gets_header(value) {
                sections += &self.new_sections(&table.header.child(name), value);
            } else {
                pairs += &self.new_pair(&prefix.child(name), value, indentation);
            }
        }

        if let Some(line) = last_line {
            self.lines.push(Splice::insertion(line.end, pairs));
        } else if table.depth == 0 {
            if self.all.is_empty() && pairs.is_empty() {
                sections = trivia::without_first_break(&sections).to_owned();
            }
            self.lines.push(Splice::insertion(self.top(), pairs));
        } else if is_empty || !pairs.is_empty() {
            let header = self.new_header("[", &table.header, "]");
            sections = format!("{header}{pairs}{sections}");
        }
        if !sections.is_empty() {
            let at = match table.statements.last() {
                Some(last) => self.end_of_section(last),
                None => self.top(),
            };
            self.sections.push(Splice::insertion(at, sections));
        }
    }

    /// A list that is written with `[[name]]` headers.
    fn change_list(&mut self, list: &Table<'a>, old: &[Node], new: &[Node]) -> Option<()> {
        let mut children = list.children();
        let mut elements = Vec::with_capacity(old.len());
        for index in 0..old.len() {
            elements.push(Table {
                header: list.header.clone(),
                depth: list.depth + 1,
                statements: children.remove(index.to_string().as_str())?,
            });
        }
        let mut is_accounted_for = vec![false; old.len()];
        let mut last_staying: Option<&Table> = None;
        let mut arrivals = String::new();
        for slot in matching::elements(old, new) {
            match slot {
                Slot::Kept(_) => {}
                Slot::Changed {
                    index,
                    current,
                    wanted,
                } => self.change_table(&elements[index], current, wanted)?,
                Slot::Moved(index) => arrivals += &self.cut(&elements[index].statements),
                Slot::New { value, .. } => arrivals += &self.new_element(&list.header, value),
            }
            if let Some(index) = slot.index() {
                is_accounted_for[index] = true;
            }
            if let Some(index) = slot.place() {
                let sections = std::mem::take(&mut arrivals);
                self.insert_elements(sections, last_staying, &elements[index]);
                last_staying = Some(&elements[index]);
            }
        }
        let last = last_staying.unwrap_or(list).statements.last()?;
        let at = self.end_of_section(last);
        self.sections.push(Splice::insertion(at, arrivals));
        for (element, is_accounted_for) in elements.iter().zip(is_accounted_for) {
            if !is_accounted_for {
                self.remove(&element.statements);
            }
        }
        Some(())
    }

    /// Puts `sections` between two elements that stay, or before the first.
    fn insert_elements(&mut self, sections: String, previous: Option<&Table>, next: &Table) {
        if sections.is_empty() {
            return;
        }
        if let Some(last) = previous.and_then(|element| element.statements.last()) {
            let at = self.end_of_section(last);
            self.sections.push(Splice::insertion(at, sections));
        } else if let Some(header) = next.statements.first() {
            // Whatever parted the first element from the lines above now does so for the new first.
            let text = trivia::without_first_break(&sections).to_owned() + self.file.newline;
            let at = self.start_with_comments(header);
            self.sections.push(Splice::insertion(at, text));
        }
    }

    /// Removes the statements and what is between them. Comments above the first of a run stay.
    fn remove(&mut self, statements: &[&Statement]) {
        for (first, last) in runs(statements) {
            let text = self.file.text;
            let mut start = trivia::break_before(text, first.lead.end);
            if first.pair.is_none() || trivia::starts_with_blank_line(&text[last.end..]) {
                start = trivia::end_of_content_before(text, start);
            }
            self.lines.push(Splice::removal(start..last.end));
        }
    }

    /// Removes the sections with the comments above them, and gives their text.
    fn cut(&mut self, statements: &[&Statement]) -> String {
        let mut sections = String::new();
        for (first, last) in runs(statements) {
            let start = self.start_with_comments(first);
            let end = self.end_of_section(last);
            sections.extend([self.file.newline, &self.file.text[start..end]]);
            let with_blank_lines = trivia::end_of_content_before(self.file.text, start);
            self.lines.push(Splice::removal(with_blank_lines..end));
        }
        sections
    }

    fn lead_of(&self, statement: &Statement) -> Lead<'a> {
        Lead::split(&self.file.text[statement.lead.clone()], Format::Toml)
    }

    fn indentation_of(&self, statement: &Statement) -> &'a str {
        trivia::without_first_break(self.lead_of(statement).space)
    }

    fn start_with_comments(&self, statement: &Statement) -> usize {
        statement.lead.start + self.lead_of(statement).gap.len()
    }

    /// Where the first pair of a text belongs: below any comments that are about the whole file.
    fn top(&self) -> usize {
        let limit = match self.all.first() {
            Some(first) => self.start_with_comments(first),
            None => self.file.text.len(),
        };
        trivia::end_of_content_before(self.file.text, limit)
    }

    /// The end of `last`, or of the comments right below it that are not about the next header.
    fn end_of_section(&self, last: &Statement) -> usize {
        let text = self.file.text;
        let limit = match self.all.get(last.number + 1) {
            Some(next) => self.start_with_comments(next),
            None => text.len(),
        };
        let mut end = last.end;
        while end < limit && !trivia::starts_with_blank_line(&text[end..]) {
            let next_line = text.len() - trivia::without_first_break(&text[end..]).len();
            end = trivia::line_end(text, next_line);
        }
        end
    }

    fn new_pair(&self, key: &KeyPath, value: &Node, indentation: &str) -> String {
        let position = Position::at_line_start(indentation);
        let pair = spell::inline_entry(self.file, key, value, position);
        format!("{}{indentation}{pair}", self.file.newline)
    }

    /// A header, after a blank line.
    fn new_header(&self, opening: &str, key: &KeyPath, closing: &str) -> String {
        let newline = self.file.newline;
        let key = spell::dotted(key.segments(), Format::Toml);
        format!("{newline}{newline}{opening}{key}{closing}")
    }

    /// A table or a list of tables. A table that holds only other tables needs no header.
    fn new_sections(&self, key: &KeyPath, value: &Node) -> String {
        if !value.is_table() {
            let elements = value.items().iter();
            return elements.map(|item| self.new_element(key, item)).collect();
        }
        let members = self.new_members(key, value);
        if !members.is_empty() && value.members().all(|(_, member)| gets_header(member)) {
            return members;
        }
        self.new_header("[", key, "]") + &members
    }

    fn new_element(&self, key: &KeyPath, table: &Node) -> String {
        self.new_header("[[", key, "]]") + &self.new_members(key, table)
    }

    fn new_members(&self, key: &KeyPath, table: &Node) -> String {
        let mut pairs = String::new();
        let mut sections = String::new();
        for (name, member) in table.members() {
            if gets_header(member) {
                sections += &self.new_sections(&key.child(name), member);
            } else {
                pairs += &self.new_pair(&KeyPath::from_iter([name]), member, "");
            }
        }
        pairs + &sections
    }
}

/// The first and the last of each stretch of statements that follow one another in the text.
fn runs<'s>(statements: &[&'s Statement]) -> impl Iterator<Item = (&'s Statement, &'s Statement)> {
    statements
        .chunk_by(|one, next| one.number + 1 == next.number)
        .filter_map(|run| Some((*run.first()?, *run.last()?)))
}

fn gets_header(node: &Node) -> bool {
    node.is_table() || is_list_of_tables(node)
}

fn is_list_of_tables(node: &Node) -> bool {
    !node.items().is_empty() && node.items().iter().all(Node::is_table)
}
