//! Changes a value that is written without YAML's blocks or TOML's headers: all of JSON, and
//! whatever stands in `[ ]` or `{ }` in the other two formats.

use super::layout::Layout;
use super::matching::{self, Slot};
use super::outline::{Collection, Entry, Form, Written};
use super::trivia::{self, BREAKS};
use super::{File, spell};
use crate::formats::Format;
use crate::model::Node;

/// Where a value stands, as far as that decides how it is written.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    /// The indentation of the value's line.
    pub indentation: &'a str,
    /// Whether its entry is the first thing on that line.
    pub starts_line: bool,
    /// Whether its neighbours have no blank after `:` and `,`.
    pub is_minified: bool,
    /// The column of the YAML block around it.
    pub block_column: Option<usize>,
}

impl<'a> Position<'a> {
    pub fn at_line_start(indentation: &'a str) -> Self {
        Self {
            indentation,
            starts_line: true,
            is_minified: false,
            block_column: None,
        }
    }

    pub fn after_comma(self) -> &'static str {
        if self.is_minified { "" } else { " " }
    }
}

/// The text that takes the place of `written`.
pub fn change(
    file: File,
    written: &Written,
    current: &Node,
    wanted: &Node,
    position: Position,
) -> String {
    let old_text = &file.text[written.range.clone()];
    if let Form::Brackets(collection) = &written.form
        && has_layout(collection, old_text)
        && let Some(slots) = matching::slots(collection, current, wanted, file.format)
    {
        return change_entries(file, written, collection, &slots, position);
    }
    spell::inline(file, wanted, old_text, position)
}

/// Whether there is more to keep than a bare `[]` or `{}`.
pub fn has_layout(collection: &Collection, text: &str) -> bool {
    !collection.entries.is_empty() || text.contains(['\n', '\r', '/'])
}

fn change_entries(
    file: File,
    written: &Written,
    collection: &Collection,
    slots: &[Slot],
    mut position: Position,
) -> String {
    let inside = written.range.start + 1..written.range.end - 1;
    let opening = &file.text[written.range.start..inside.start];
    let closing = &file.text[inside.end..written.range.end];
    if let Some(last) = collection.entries.last()
        && let Some(head_end) = last.head_end
    {
        position.is_minified = file.format != Format::Yaml && head_end == last.value.range.start;
    }
    let deeper = format!("{}{}", position.indentation, file.indent);
    let layout = Layout::of_brackets(file, collection, inside, &deeper, position.after_comma());

    let joined = layout.join(slots, |slot, indentation| {
        let position = Position {
            indentation: indentation.unwrap_or(position.indentation),
            starts_line: indentation.is_some(),
            ..position
        };
        match slot {
            Slot::Changed {
                index,
                current,
                wanted,
            } => change_entry(file, &collection.entries[*index], current, wanted, position),
            Slot::New { key, value } => spell::inline_entry(file, key, value, position),
            Slot::Kept(_) | Slot::Moved(_) => String::new(),
        }
    });
    if slots.is_empty() && trivia::is_blank(&joined.text) && trivia::is_blank(layout.closing) {
        return format!("{opening}{closing}");
    }

    let mut padding = layout.closing.to_owned();
    if joined.ends_line && !padding.starts_with(BREAKS) {
        padding = format!("{}{}", file.newline, position.indentation);
    }
    // Bun 1.3 lets a closing bracket stand as far left as its key only straight after a scalar.
    let lost_its_scalar = !layout.has_trailing_comma
        && collection.entries.last().is_some_and(ends_in_scalar)
        && !slot_ends_in_scalar(slots.last(), collection);
    if lost_its_scalar
        && let Some(column) = position.block_column
        && let Some(indentation) = trivia::indentation_before(&padding, padding.len())
        && indentation.len() <= column
    {
        padding.truncate(trivia::break_before(&padding, padding.len()));
        padding.push_str(layout.line_break());
    }
    format!("{opening}{}{padding}{closing}", joined.text)
}

fn ends_in_scalar(entry: &Entry) -> bool {
    matches!(entry.value.form, Form::Word) && !entry.value.range.is_empty()
}

fn slot_ends_in_scalar(slot: Option<&Slot>, collection: &Collection) -> bool {
    match slot {
        Some(Slot::Kept(index) | Slot::Moved(index)) => ends_in_scalar(&collection.entries[*index]),
        Some(Slot::Changed { wanted: value, .. } | Slot::New { value, .. }) => value.is_scalar(),
        None => false,
    }
}

fn change_entry(
    file: File,
    entry: &Entry,
    current: &Node,
    wanted: &Node,
    position: Position,
) -> String {
    let value = change(file, &entry.value, current, wanted, position);
    let before_value = &file.text[entry.start..entry.value.range.start];
    if file.format != Format::Yaml {
        return format!("{before_value}{value}");
    }
    // YAML also allows `{a}`, `{a:}` and `{"a":1}`, and a tag would decide the new value's type.
    let is_ready_for_value = before_value.is_empty() || before_value.ends_with(' ');
    let keeps_tag = matches!(entry.value.form, Form::Brackets(_)) && !wanted.is_scalar();
    if is_ready_for_value && (keeps_tag || !entry.marks.has_tag) {
        return format!("{before_value}{value}");
    }
    let mut words = Vec::new();
    if let Some(name) = entry.key.first() {
        words.push(format!("{}:", &file.text[entry.start..name.range.end]));
    }
    if let Some(anchor) = &entry.marks.anchor {
        words.push(file.text[anchor.clone()].to_owned());
    }
    words.push(value);
    words.join(" ")
}
