//! Changes the text of a YAML, TOML or JSON file so that it holds other data, and keeps the rest.
//!
//! [`rewrite`] is given the whole of the wanted data. It compares that with what the text holds,
//! and copies every byte that has no reason to change. One pass has three parts:
//!
//! 1. An [`outline`] says where each key and value is written.
//! 2. For each list or table that differs, [`matching`] decides which entries stay, move or are new.
//! 3. [`layout`] puts those together with their comments and spacing, and [`spell`] writes new values.
//!
//! The result is then read again as the target would read it, so a mistake here cannot reach a
//! file. That check also settles what YAML shares between places. Say `a.x` is to become 2:
//!
//! ```text
//! the text        after pass 1         after pass 2
//! a: &same        a: &same             a: &same
//!   x: 1            x: 2                 x: 2
//! b: *same        b: *same             b:
//!                                        x: 1
//! ```
//!
//! After the first pass `b.x` reads as 2 as well. That is just one more difference from the wanted
//! data, and the second pass removes it. Nearly every edit needs one pass, which takes linear time.

mod brackets;
mod layout;
mod matching;
mod outline;
mod scan;
mod spell;
mod toml;
mod toml_outline;
mod trivia;
mod yaml;
mod yaml_outline;

use std::ops::Range;

use self::brackets::Position;
use self::outline::{Collection, Form};
use self::scan::Scanner;
use crate::formats::{self, Dialect, Document, Format, parse_text};
use crate::model::{Code, KeyPath, Node, Origin, Source};

/// Anchors that refer to anchors can need a few passes. A text that needs more never settles.
const MAX_PASSES: usize = 8;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The text cannot be made to hold the wanted data without touching other values.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the file is laid out in a way that whyconf cannot change without touching other values; \
     edit it by hand"
)]
pub struct LayoutError;

/// Changes `text` as little as possible so that it reads as `wanted`.
///
/// The order of a table's members is not changed, and new ones go last. Of equal elements in a
/// list, those that were cloned from a parse of `text` keep their own comments.
pub fn rewrite(text: &str, wanted: &Node, dialect: Dialect) -> Result<String, LayoutError> {
    if is_blank_json(text, dialect) {
        return rewrite(&format!("{}{{}}\n", mark_of(text)), wanted, dialect);
    }
    let current = parse_text(text, dialect).ok_or(LayoutError)?;
    rewrite_parsed(text, &current, wanted, dialect)
}

/// As [`rewrite`], for a caller that has parsed `text` into `current` already.
pub fn rewrite_parsed(
    text: &str,
    current: &Node,
    wanted: &Node,
    dialect: Dialect,
) -> Result<String, LayoutError> {
    if current == wanted {
        return Ok(text.to_owned());
    }
    if is_blank_json(text, dialect) {
        return rewrite(text, wanted, dialect);
    }
    let mark = mark_of(text);
    let original = &text[mark.len()..];
    let mut text = one_pass(original, current, wanted, dialect).ok_or(LayoutError)?;
    for pass in 0..MAX_PASSES {
        if is_settled(&text, original, wanted, dialect) {
            return Ok(format!("{mark}{text}"));
        }
        // Where the target misreads the file, another pass would write that misreading into it.
        if pass == 0 && formats::parse_draft(original, dialect).as_ref() != Some(current) {
            break;
        }
        let draft = formats::parse_draft(&text, dialect).ok_or(LayoutError)?;
        text = one_pass(&text, &draft, wanted, dialect).ok_or(LayoutError)?;
    }
    Err(LayoutError)
}

/// Whether the target reads `text` as `wanted`, and misreads no more of it than of the `original`.
fn is_settled(text: &str, original: &str, wanted: &Node, dialect: Dialect) -> bool {
    let parse = |text| formats::parse(&Source::inline(text), dialect, Origin::default());
    let misreadings = |document: &Document| {
        let warnings = document.warnings.iter();
        warnings.filter(|it| it.code == Code::Misread).count()
    };
    let Ok(document) = parse(text) else {
        return false;
    };
    if document.root != *wanted {
        return false;
    }
    let count = misreadings(&document);
    count == 0 || parse(original).is_ok_and(|original| count <= misreadings(&original))
}

/// Gives the last part of `key` another name. Its place, its value and its comments stay.
///
/// Fails if there is no such key, or if its table has a member of that name already.
pub fn rename_key(
    text: &str,
    key: &KeyPath,
    new_name: &str,
    dialect: Dialect,
) -> Result<String, LayoutError> {
    let mut wanted = parse_text(text, dialect).ok_or(LayoutError)?;
    let mark = mark_of(text);
    let text = &text[mark.len()..];

    let table = wanted.find_mut(&key.parent()).ok_or(LayoutError)?;
    let table_range = table.origin.value.unwrap_or_default().range();
    let members = table.as_table_mut().ok_or(LayoutError)?;
    if members.contains_key(new_name) {
        return Err(LayoutError);
    }
    let value = members.shift_remove(key.last()).ok_or(LayoutError)?;
    let name_range = value.origin.key.ok_or(LayoutError)?.range();
    members.insert(new_name.to_owned(), value);

    let mut places = Vec::new();
    if dialect.format == Format::Toml {
        places = toml::places_of_name(text, key).ok_or(LayoutError)?;
    }
    // A key that comes from a YAML anchor is written in another table, which must keep it.
    let is_written_here = dialect.format != Format::Yaml || table_range.contains(&name_range.start);
    if places.is_empty() && is_written_here {
        places.push(name_range);
    }
    let renames = places.into_iter().map(|range| Splice {
        text: spell::name(new_name, &text[range.clone()], dialect.format),
        range,
    });
    let renamed = apply(text, renames);
    // This deals with duplicates and aliases of the old name, and checks the result.
    rewrite(&format!("{mark}{renamed}"), &wanted, dialect)
}

/// A JSON text without its trailing commas, if it has some and they are all that is wrong with it.
pub fn mend(text: &str, dialect: Dialect) -> Option<String> {
    if !is_json(dialect.format) {
        return None;
    }
    let commas = Scanner::new(text, dialect.format).trailing_commas();
    if commas.is_empty() {
        return None;
    }
    let removals = commas.into_iter().map(|at| Splice::removal(at..at + 1));
    let mended = apply(text, removals);
    parse_text(&mended, dialect)?;
    Some(mended)
}

fn is_json(format: Format) -> bool {
    matches!(format, Format::Json | Format::Jsonc | Format::LooseJsonc)
}

fn is_blank_json(text: &str, dialect: Dialect) -> bool {
    is_json(dialect.format) && text[mark_of(text).len()..].trim().is_empty()
}

fn mark_of(text: &str) -> &'static str {
    if text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK
    } else {
        ""
    }
}

fn one_pass(text: &str, current: &Node, wanted: &Node, dialect: Dialect) -> Option<String> {
    // Everywhere below, a line is taken together with the break *before* it. The end of the file
    // then stays as it is, with or without a final break, and the first line needs one lent to it.
    let newline = trivia::first_line_break(text);
    let padded = format!("{newline}{text}");
    let file = File {
        text: &padded,
        format: dialect.format,
        newline,
        indent: "  ",
    };
    let changed = match dialect.format {
        Format::Yaml => yaml::change(file, current, wanted)?,
        Format::Toml => toml::change(file, current, wanted)?,
        Format::Json | Format::Jsonc | Format::LooseJsonc => change_json(file, current, wanted)?,
    };
    Some(trivia::without_first_break(&changed).to_owned())
}

fn change_json(mut file: File<'_>, current: &Node, wanted: &Node) -> Option<String> {
    let root = Scanner::new(file.text, file.format).value()?;
    if let Form::Brackets(Collection { entries, .. }) = &root.form
        && let Some(first) = entries.first()
        && let Some(indentation) = trivia::indentation_before(file.text, first.start)
    {
        file.indent = indentation;
    }
    let position = Position::at_line_start("");
    let splice = Splice {
        text: brackets::change(file, &root, current, wanted, position),
        range: root.range,
    };
    Some(apply(file.text, [splice]))
}

/// A text, with the habits that new lines follow.
#[derive(Clone, Copy)]
struct File<'a> {
    text: &'a str,
    format: Format,
    newline: &'static str,
    /// One level of indentation.
    indent: &'a str,
}

/// New text for a range of the old.
struct Splice {
    range: Range<usize>,
    text: String,
}

impl Splice {
    fn removal(range: Range<usize>) -> Self {
        let text = String::new();
        Self { range, text }
    }

    fn insertion(at: usize, text: String) -> Self {
        let range = at..at;
        Self { range, text }
    }
}

/// The splices come in the order of their starts. Ranges may overlap.
fn apply(text: &str, splices: impl IntoIterator<Item = Splice>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied_to = 0;
    for splice in splices {
        if splice.range.start > copied_to {
            result.push_str(&text[copied_to..splice.range.start]);
        }
        result.push_str(&splice.text);
        copied_to = copied_to.max(splice.range.end);
    }
    result + &text[copied_to..]
}
