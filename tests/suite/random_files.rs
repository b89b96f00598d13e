//! Random data, and texts that hold it as a person might write them.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use whyconf::formats::Format;
use whyconf::model::{Node, Origin};

pub const NAMES: [&str; 7] = ["a", "b", "c", "d.e", "夜", "no", "1"];
#[rustfmt::skip]
const TEXTS: [&str; 16] = [
    "x", "two words", "", "no", "1.0", "1-2", "a: b", "#c", "it's", "\"q\"", "夜", "l1\nl2", "- x",
    "wait... so", "{a}, [b]", "\\ \u{7f}\u{85}",
];

pub fn node(data: &Value) -> Node {
    Node::from_json(data, Origin::default())
}

/// There is no null, because TOML has none.
pub fn random_value(random: &mut Rng, depth: usize) -> Value {
    let kinds = if depth == 0 { 4 } else { 8 };
    match random.usize(..kinds) {
        0 => json!(random.bool()),
        1 => json!(random.i32(-9..99)),
        2 | 3 => json!(random.choice(TEXTS).unwrap()),
        4 => random_list(random, |random| random_value(random, depth - 1)),
        5 => random_list(random, |random| random_table(random, depth - 1)),
        _ => random_table(random, depth - 1),
    }
}

fn random_list(random: &mut Rng, element: impl Fn(&mut Rng) -> Value) -> Value {
    let length = random.usize(..5);
    (0..length).map(|_| element(random)).collect()
}

pub fn random_table(random: &mut Rng, depth: usize) -> Value {
    let mut table = Map::new();
    for _ in 0..random.usize(..5) {
        let name = random.choice(NAMES).unwrap();
        table.insert(name.to_owned(), random_value(random, depth));
    }
    table.into()
}

/// A text with mixed styles, comments and blank lines. Each comment is a different `noteN.`.
pub fn written(random: &mut Rng, data: &Value, format: Format) -> String {
    let mut writer = Writer {
        unit: " ".repeat(random.usize(2..5)),
        random,
        format,
        comments: 0,
    };
    let text = match format {
        Format::Yaml => writer.yaml(data, ""),
        Format::Toml => writer.toml(data, ""),
        _ => writer.brackets(data, "") + "\n",
    };
    match random.usize(..4) {
        0 => text.replace('\n', "\r\n"),
        1 => text.trim_end().to_owned(),
        _ => text,
    }
}

struct Writer<'a> {
    random: &'a mut Rng,
    format: Format,
    unit: String,
    comments: usize,
}

impl Writer<'_> {
    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn is_json(&self) -> bool {
        !matches!(self.format, Format::Yaml | Format::Toml)
    }

    fn comment(&mut self) -> String {
        if self.format == Format::Json || !self.one_in(3) {
            return String::new();
        }
        self.comments += 1;
        let mark = if self.is_json() { "//" } else { "#" };
        format!(" {mark} note{}.", self.comments)
    }

    fn name(&self, name: &str) -> String {
        if ["a", "b", "c"].contains(&name) && !self.is_json() {
            name.to_owned()
        } else {
            json!(name).to_string()
        }
    }

    /// The members, each with its spelled key, or the elements, each with an empty one.
    fn entries<'v>(&self, value: &'v Value) -> Vec<(String, &'v Value)> {
        match value {
            Value::Object(table) => table.iter().map(|(k, v)| (self.name(k), v)).collect(),
            Value::Array(items) => items.iter().map(|item| (String::new(), item)).collect(),
            _ => Vec::new(),
        }
    }

    /// A scalar, or a collection in brackets on one line or on several.
    fn brackets(&mut self, value: &Value, indent: &str) -> String {
        let (opening, closing) = match value {
            Value::Array(_) => ('[', ']'),
            Value::Object(_) => ('{', '}'),
            _ => {
                let json = value.to_string().replace('\u{7f}', "\\u007f");
                return json.replace('\u{85}', "\\u0085");
            }
        };
        let separator = if self.format == Format::Toml {
            " = "
        } else {
            ": "
        };
        let inner = format!("{indent}{}", self.unit);
        let mut entries = Vec::new();
        for (key, item) in self.entries(value) {
            let separator = if key.is_empty() { "" } else { separator };
            entries.push(format!("{key}{separator}{}", self.brackets(item, &inner)));
        }
        if entries.is_empty() || self.one_in(2) {
            let padding = if self.one_in(2) { " " } else { "" };
            return format!("{opening}{padding}{}{padding}{closing}", entries.join(", "));
        }

        let has_trailing_comma = !self.is_json() && self.one_in(2);
        let mut text = format!("{opening}\n");
        for (index, entry) in entries.iter().enumerate() {
            let has_comma = has_trailing_comma || index + 1 < entries.len();
            let comma = if has_comma { "," } else { "" };
            text += &format!("{inner}{entry}{comma}{}\n", self.comment());
        }
        // Bun 1.3 takes a bracket at the column of its key only straight after a scalar.
        let ends_in_scalar = !has_trailing_comma && !entries.concat().ends_with([']', '}']);
        let must_indent = self.format == Format::Yaml && !ends_in_scalar;
        let closing_indent = if must_indent { &inner } else { indent };
        format!("{text}{closing_indent}{closing}")
    }

    fn yaml(&mut self, value: &Value, indent: &str) -> String {
        let mut text = String::new();
        for (key, item) in self.entries(value) {
            if self.one_in(6) {
                text.push('\n');
            }
            let head = if key.is_empty() {
                "-"
            } else {
                &format!("{key}:")
            };
            let rest = if self.entries(item).is_empty() || self.one_in(4) {
                format!(" {}{}\n", self.brackets(item, indent), self.comment())
            } else if key.is_empty() {
                format!(" {}", self.yaml(item, &format!("{indent}  ")).trim_start())
            } else {
                let is_flush = item.is_array() && self.one_in(3);
                let deeper = format!("{indent}{}", if is_flush { "" } else { &self.unit });
                format!("{}\n{}", self.comment(), self.yaml(item, &deeper))
            };
            text += &format!("{indent}{head}{rest}");
        }
        text
    }

    fn toml(&mut self, table: &Value, header: &str) -> String {
        let mut pairs = String::new();
        let mut sections = String::new();
        for (name, item) in self.entries(table) {
            let path = format!("{header}{name}");
            let children = self.entries(item);
            let holds_tables = !children.is_empty() && children.iter().all(|c| c.1.is_object());
            if item.is_object() && !self.one_in(3) {
                let body = self.toml(item, &format!("{path}."));
                let can_be_implied = body.starts_with("\n[");
                if !can_be_implied || self.one_in(2) {
                    sections += &format!("\n[{path}]{}\n", self.comment());
                }
                sections += &body;
            } else if item.is_array() && holds_tables && !self.one_in(3) {
                for (_, element) in children {
                    sections += &format!("\n[[{path}]]{}\n", self.comment());
                    sections += &self.toml(element, &format!("{path}."));
                }
            } else {
                pairs += &self.toml_pairs(&name, item);
            }
        }
        pairs + &sections
    }

    fn toml_pairs(&mut self, key: &str, value: &Value) -> String {
        let members = self.entries(value);
        if !value.is_object() || members.is_empty() || self.one_in(2) {
            return format!("{key} = {}{}\n", self.brackets(value, ""), self.comment());
        }
        let mut dotted = String::new();
        for (name, member) in members {
            dotted += &self.toml_pairs(&format!("{key}.{name}"), member);
        }
        dotted
    }
}
