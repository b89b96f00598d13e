//! How a new key or value is written.

use super::File;
use super::brackets::Position;
use crate::formats::{self, Format};
use crate::model::{KeyPath, Node, Value};

/// A value in brackets if it needs any. It keeps the kind of quotes of the `old` text, if it can.
///
/// Only JSON is spread over lines, as the agents write it, and only where its entry starts one.
pub fn inline(file: File, node: &Node, old: &str, position: Position) -> String {
    if node.is_scalar() {
        return scalar(node, old, file.format, Context::Brackets);
    }
    let is_spread = super::is_json(file.format) && position.starts_line;
    let deeper = format!("{}{}", position.indentation, file.indent);
    let inner = Position {
        indentation: &deeper,
        ..position
    };
    let mut entries = Vec::new();
    for item in node.items() {
        entries.push(inline(file, item, "", inner));
    }
    for (name, member) in node.members() {
        entries.push(inline_entry(
            file,
            &KeyPath::from_iter([name]),
            member,
            inner,
        ));
    }

    let [opening, closing] = if node.is_table() {
        ['{', '}']
    } else {
        ['[', ']']
    };
    if entries.is_empty() {
        return format!("{opening}{closing}");
    }
    if is_spread {
        let newline = file.newline;
        let indentation = position.indentation;
        let entries = entries.join(&format!(",{newline}{deeper}"));
        return format!("{opening}{newline}{deeper}{entries}{newline}{indentation}{closing}");
    }
    let entries = entries.join(&format!(",{}", position.after_comma()));
    if file.format == Format::Toml && node.is_table() {
        format!("{opening} {entries} {closing}")
    } else {
        format!("{opening}{entries}{closing}")
    }
}

/// A member with its value, or an element if `key` is empty.
pub fn inline_entry(file: File, key: &KeyPath, node: &Node, position: Position) -> String {
    let value = inline(file, node, "", position);
    if key.is_empty() {
        return value;
    }
    let separator = match (file.format, position.is_minified) {
        (Format::Toml, true) => "=",
        (Format::Toml, false) => " = ",
        (_, true) => ":",
        (_, false) => ": ",
    };
    format!("{}{separator}{value}", dotted(key.segments(), file.format))
}

pub fn dotted(names: &[String], format: Format) -> String {
    let names: Vec<String> = names.iter().map(|text| name(text, "", format)).collect();
    names.join(".")
}

/// A key, with the kind of quotes of the `old` one if it can have them.
pub fn name(text: &str, old: &str, format: Format) -> String {
    let is_bare_character = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let can_be_bare =
        format == Format::Toml && !text.is_empty() && text.chars().all(is_bare_character);
    if can_be_bare && !old.starts_with(['"', '\'']) {
        return text.to_owned();
    }
    string(text, old, format, Context::Brackets)
}

/// YAML needs quotes for more strings inside brackets than outside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Block,
    Brackets,
}

pub fn scalar(node: &Node, old: &str, format: Format, context: Context) -> String {
    match &node.value {
        Value::Text(text) => string(text, old, format, context),
        Value::Date(date) if format == Format::Toml => date.clone(),
        Value::Float(number) if !number.is_finite() => {
            let sign = if *number < 0.0 { "-" } else { "" };
            let dot = if format == Format::Yaml { "." } else { "" };
            let word = if number.is_nan() { "nan" } else { "inf" };
            format!("{sign}{dot}{word}")
        }
        _ => node.to_string(),
    }
}

pub fn string(text: &str, old: &str, format: Format, context: Context) -> String {
    if super::is_json(format) {
        return serde_json::Value::from(text).to_string();
    }
    let is_printable = !text.contains(is_unprintable);
    if is_printable && old.starts_with('\'') {
        match format {
            Format::Yaml => return format!("'{}'", text.replace('\'', "''")),
            _ if !text.contains('\'') => return format!("'{text}'"),
            _ => {}
        }
    }
    let may_be_plain = format == Format::Yaml && is_printable && !old.starts_with('"');
    if may_be_plain && is_safe_without_quotes(text, context) {
        return text.to_owned();
    }
    // JSON's escapes are YAML's and TOML's too, but those two allow fewer characters as they are.
    let mut quoted = String::new();
    for character in serde_json::Value::from(text).to_string().chars() {
        if is_unprintable(character) {
            quoted.push_str(&format!("\\u{:04X}", u32::from(character)));
        } else {
            quoted.push(character);
        }
    }
    quoted
}

fn is_unprintable(character: char) -> bool {
    let is_special = matches!(
        character,
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    );
    character.is_control() || is_special
}

/// Whether every YAML reader takes the bare `text` as that string: those for YAML 1.1, and Bun 1.3
/// with its faults, included.
fn is_safe_without_quotes(text: &str, context: Context) -> bool {
    const INDICATORS: &str = "-?:,[]{}#&*!|>'\"%@`";
    const WORDS_OF_YAML_1_1: [&str; 8] = ["y", "n", "yes", "no", "on", "off", "<<", "="];

    let has_syntax = text.starts_with(|first| INDICATORS.contains(first))
        || text.trim() != text
        || text.ends_with(':')
        || [": ", " #", "...", "---"]
            .iter()
            .any(|mark| text.contains(mark))
        || context == Context::Brackets && text.contains([',', '[', ']', '{', '}', '?']);
    let is_old_word = WORDS_OF_YAML_1_1
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word));
    // This covers dates, times and `1_000`, but not a version such as `1.2.3`.
    let looks_like_number = text
        .chars()
        .all(|c| c.is_ascii_digit() || "+-._:eE".contains(c))
        && text.contains(|c: char| c.is_ascii_digit())
        && text.matches('.').count() < 2;
    let is_binary_number = text.trim_start_matches('+').starts_with("0b");
    !has_syntax
        && !is_old_word
        && !looks_like_number
        && !is_binary_number
        && formats::is_plain_yaml_text(text)
}
