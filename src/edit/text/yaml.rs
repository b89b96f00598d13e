//! Changes the parts of a YAML text that are shaped by indentation.
//!
//! The text of an entry runs from its key or dash to the end of its last line, comment included.

use super::brackets::{self, Position};
use super::layout::Layout;
use super::matching::{self, Slot};
use super::outline::{Collection, Entry, Form, Kind, Written};
use super::spell::{self, Context};
use super::{File, Splice, apply, trivia, yaml_outline};
use crate::formats::Format;
use crate::model::Node;

pub fn change(mut file: File<'_>, current: &Node, wanted: &Node) -> Option<String> {
    let root = yaml_outline::root(file.text)?;
    if let Some(indent) = indent_of(file.text, &root) {
        file.indent = indent;
    }
    let splice = match &root.form {
        Form::Block(block) => change_root_block(file, &root, block, current, wanted)?,
        Form::Brackets(collection) if stays_in_brackets(file, &root, collection) => Splice {
            text: brackets::change(file, &root, current, wanted, Position::at_line_start("")),
            range: root.range,
        },
        _ => start_document(file, &root, wanted),
    };
    Some(apply(file.text, [splice]))
}

/// How far the first nested table is indented, or else the first nested list.
fn indent_of<'a>(text: &'a str, root: &Written) -> Option<&'a str> {
    let Form::Block(top) = &root.form else {
        return None;
    };
    let outer = trivia::indentation_before(text, root.range.start)?;
    let first_nested = |kind: Kind| {
        top.entries
            .iter()
            .find_map(|entry| match &entry.value.form {
                Form::Block(block) if block.kind == kind => {
                    let inner = trivia::indentation_before(text, entry.value.range.start)?;
                    inner.strip_prefix(outer).filter(|step| !step.is_empty())
                }
                _ => None,
            })
    };
    first_nested(Kind::Table).or_else(|| first_nested(Kind::List))
}

fn change_root_block(
    file: File,
    root: &Written,
    block: &Collection,
    current: &Node,
    wanted: &Node,
) -> Option<Splice> {
    let slots = matching::slots(block, current, wanted, Format::Yaml)?;
    let start = trivia::break_before(file.text, root.range.start);
    let mut text = change_block(file, block, start, &slots);
    if slots.is_empty() {
        text.push_str(file.newline);
        text.push_str(&one_line(wanted, "")?);
    }
    let range = start..trivia::line_end(file.text, root.range.end);
    Some(Splice { range, text })
}

/// Gives a document that has no value, or just `{}` or `null`, its first one.
fn start_document(file: File, root: &Written, wanted: &Node) -> Splice {
    let spelled = |indentation| match one_line(wanted, "") {
        Some(line) => line,
        None => new_block(file, wanted, indentation),
    };
    let text = match trivia::indentation_before(file.text, root.range.start) {
        Some(indentation) if !root.range.is_empty() => spelled(indentation),
        _ => format!("{}{}", file.newline, spelled("")),
    };
    let range = root.range.clone();
    Splice { range, text }
}

/// An empty `[]` or `{}` shows no liking for brackets: it is the only way to write an empty value.
fn stays_in_brackets(file: File, written: &Written, collection: &Collection) -> bool {
    !collection.entries.is_empty() || file.text[written.range.clone()].contains('#')
}

/// The text from `from`, where the trivia before the block starts, to the end of its last line.
fn change_block(file: File, block: &Collection, from: usize, slots: &[Slot]) -> String {
    let first_start = block.entries.first().map_or(from, |first| first.start);
    let first_line = &file.text[trivia::break_before(file.text, first_start)..first_start];
    let indentation = " ".repeat(trivia::without_first_break(first_line).len());
    let layout = Layout::of_block(file, block, from, &indentation);
    let joined = layout.join(slots, |slot, _| match slot {
        Slot::Changed {
            index,
            current,
            wanted,
        } => {
            let entry = BlockEntry {
                file,
                entry: &block.entries[*index],
                kind: block.kind,
                indentation: &indentation,
            };
            entry.change(current, wanted)
        }
        Slot::New { key, value } if key.is_empty() => new_element(file, value, &indentation),
        Slot::New { key, value } => new_member(file, key.last(), value, &indentation),
        Slot::Kept(_) | Slot::Moved(_) => String::new(),
    });
    joined.text
}

/// An entry of a block, with what is needed to write it anew.
struct BlockEntry<'a> {
    file: File<'a>,
    entry: &'a Entry,
    kind: Kind,
    indentation: &'a str,
}

/// The comments of an entry that outlive its value.
struct Comments {
    /// On the line of the key, with the blanks before it.
    beside: String,
    /// Whole lines, each starting with its break.
    below: String,
}

impl BlockEntry<'_> {
    fn change(&self, current: &Node, wanted: &Node) -> String {
        let Self { file, entry, .. } = *self;
        let value = &entry.value;
        match &value.form {
            Form::Block(block) if !is_empty(wanted) => {
                if let Some(slots) = matching::slots(block, current, wanted, Format::Yaml) {
                    let from = self.start_of_block();
                    let head = &file.text[entry.start..from];
                    return format!("{head}{}", change_block(file, block, from, &slots));
                }
            }
            Form::Brackets(collection)
                if collection.can_become(wanted) && stays_in_brackets(file, value, collection) =>
            {
                let position = Position {
                    block_column: Some(self.indentation.len()),
                    ..Position::at_line_start(self.indentation)
                };
                return self.with_value(&brackets::change(file, value, current, wanted, position));
            }
            // A tag would decide the type of the new value, so it has to go with the old.
            Form::Word if !value.range.is_empty() && !entry.marks.has_tag => {
                if let Some(line) = one_line(wanted, &file.text[value.range.clone()]) {
                    return self.with_value(&line);
                }
            }
            _ => {}
        }
        self.write_anew(wanted)
    }

    /// The entry with other text in place of its value.
    fn with_value(&self, value: &str) -> String {
        let before = &self.file.text[self.entry.start..self.entry.value.range.start];
        format!("{before}{value}{}", self.rest_of_line(self.entry.end()))
    }

    fn rest_of_line(&self, from: usize) -> &str {
        &self.file.text[from..trivia::line_end(self.file.text, from)]
    }

    /// A block starts below its key, or on the line of its dash.
    fn start_of_block(&self) -> usize {
        let head_line_end = trivia::line_end(self.file.text, self.entry.marks.end);
        if self.entry.value.range.start < head_line_end {
            self.entry.marks.end
        } else {
            head_line_end
        }
    }

    /// Keeps the key, the anchor and the comments, around a value of another shape.
    fn write_anew(&self, wanted: &Node) -> String {
        let Self { file, entry, .. } = *self;
        let mut head = match (entry.head_end, entry.key.first()) {
            (Some(end), _) => file.text[entry.start..end].to_owned(),
            (None, Some(name)) => format!("{}:", &file.text[name.range.clone()]),
            (None, None) => String::new(),
        };
        if let Some(anchor) = &entry.marks.anchor {
            head = format!("{head} {}", &file.text[anchor.clone()]);
        }
        let Comments { beside, below } = self.comments();
        if let Some(line) = one_line(wanted, "") {
            return format!("{head} {line}{beside}{below}");
        }
        if head == "-" && beside.is_empty() && below.is_empty() {
            return new_element(file, wanted, self.indentation);
        }
        let step = match self.kind {
            Kind::List => "  ",
            Kind::Table => file.indent,
        };
        let deeper = format!("{}{step}", self.indentation);
        let block = new_block(file, wanted, &deeper);
        format!("{head}{beside}{below}{}{deeper}{block}", file.newline)
    }

    fn comments(&self) -> Comments {
        let Self { file, entry, .. } = *self;
        let value = &entry.value;
        let head_line_end = trivia::line_end(file.text, entry.marks.end);
        let is_value_below = value.range.start > head_line_end;
        let mut beside = if is_value_below {
            self.rest_of_line(entry.marks.end)
        } else {
            ""
        };
        let mut below = String::new();
        let mut after_value = "";
        if let Form::Block(block) = &value.form {
            below = change_block(file, block, self.start_of_block(), &[]);
        } else {
            if is_value_below {
                let lines = head_line_end..trivia::break_before(file.text, value.range.start);
                below.push_str(&file.text[lines]);
            }
            after_value = match value.form {
                Form::BlockText => self
                    .rest_of_line(value.range.start)
                    .trim_start_matches(|c| !trivia::BLANKS.contains(&c)),
                _ => self.rest_of_line(value.range.end),
            };
        }
        if trivia::is_blank(beside) {
            beside = after_value;
        } else if !trivia::is_blank(after_value) {
            below.extend([file.newline, self.indentation, after_value.trim_start()]);
        }
        let beside = if trivia::is_blank(beside) { "" } else { beside };
        Comments {
            beside: beside.to_owned(),
            below,
        }
    }
}

fn is_empty(node: &Node) -> bool {
    node.items().is_empty() && node.members().next().is_none()
}

/// A value that needs no block: a scalar, `[]` or `{}`.
fn one_line(node: &Node, old: &str) -> Option<String> {
    if node.is_scalar() {
        Some(spell::scalar(node, old, Format::Yaml, Context::Block))
    } else if !is_empty(node) {
        None
    } else if node.is_table() {
        Some("{}".to_owned())
    } else {
        Some("[]".to_owned())
    }
}

/// The entries of a list or table. The first line is not indented; the caller has placed it.
fn new_block(file: File, node: &Node, indentation: &str) -> String {
    let mut entries = Vec::new();
    for item in node.items() {
        entries.push(new_element(file, item, indentation));
    }
    for (name, member) in node.members() {
        entries.push(new_member(file, name, member, indentation));
    }
    entries.join(&format!("{}{indentation}", file.newline))
}

fn new_element(file: File, value: &Node, indentation: &str) -> String {
    match one_line(value, "") {
        Some(line) => format!("- {line}"),
        None => format!("- {}", new_block(file, value, &format!("{indentation}  "))),
    }
}

fn new_member(file: File, name: &str, value: &Node, indentation: &str) -> String {
    let key = spell::string(name, "", Format::Yaml, Context::Block);
    if let Some(line) = one_line(value, "") {
        return format!("{key}: {line}");
    }
    let deeper = format!("{indentation}{}", file.indent);
    let block = new_block(file, value, &deeper);
    format!("{key}:{}{deeper}{block}", file.newline)
}
