//! Seeded property tests of parsing, merging and editing.

use fastrand::Rng;
use serde_json::{Value, json};
use whyconf::cascade::{by_key, merge};
use whyconf::edit::{self, Request};
use whyconf::formats::{self, Dialect, Format};
use whyconf::model::{KeyPath, LayerId, Node, Origin, Source};

use crate::tree::{CONFIG, Tree};

const JSONC: Dialect = Dialect {
    format: Format::Jsonc,
    ..Dialect::JSON
};
const NAMES: [&str; 7] = ["a", "b", "c", "d.e", "夜", "no", "1"];
const TEXTS: [&str; 14] = [
    "x",
    "two words",
    "",
    "no",
    "1.0",
    "a: b",
    "#c",
    "it's",
    "\"q\"",
    "夜",
    "l1\nl2",
    "- x",
    "{a}, [b]",
    "\\ \u{7f}\u{85}",
];

fn random_value(random: &mut Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 4 } else { 7 }) {
        0 => json!(random.bool()),
        1 => json!(random.i32(-9..99)),
        2 | 3 => json!(random.choice(TEXTS).unwrap()),
        4 => (0..random.usize(..4))
            .map(|_| random_value(random, depth - 1))
            .collect(),
        _ => random_table(random, depth - 1),
    }
}

fn random_table(random: &mut Rng, depth: usize) -> Value {
    Value::Object(
        (0..random.usize(..5))
            .map(|_| {
                (
                    random.choice(NAMES).unwrap().to_owned(),
                    random_value(random, depth),
                )
            })
            .collect(),
    )
}

/// Writes data as a person might: mixed styles, comments and blank lines.
struct Writer<'a> {
    random: &'a mut Rng,
    unit: String,
    comments: usize,
}

impl Writer<'_> {
    fn comment(&mut self, mark: &str) -> String {
        self.comments += 1;
        if self.random.usize(..3) == 0 {
            format!(" {mark} note{}.", self.comments)
        } else {
            String::new()
        }
    }

    fn quoted(value: &Value) -> String {
        value
            .to_string()
            .replace('\u{7f}', "\\u007f")
            .replace('\u{85}', "\\u0085")
    }

    fn name(name: &str) -> String {
        if name.len() == 1 && name != "1" {
            name.to_owned()
        } else {
            json!(name).to_string()
        }
    }

    fn inline(value: &Value, equals: &str) -> String {
        match value {
            Value::Array(items) => {
                format!(
                    "[{}]",
                    items
                        .iter()
                        .map(|item| Self::inline(item, equals))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            Value::Object(table) if !table.is_empty() => {
                format!(
                    "{{ {} }}",
                    table
                        .iter()
                        .map(|(name, item)| format!(
                            "{}{equals}{}",
                            Self::name(name),
                            Self::inline(item, equals)
                        ))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            _ => Self::quoted(value),
        }
    }

    fn yaml(&mut self, value: &Value, indent: &str) -> String {
        let entries: Vec<_> = match value {
            Value::Object(table) => table
                .iter()
                .map(|(name, item)| (format!("{}:", Self::name(name)), item))
                .collect(),
            _ => value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| ("-".to_owned(), item))
                .collect(),
        };
        let entry = |(lead, item): (String, &Value)| {
            let has_entries = item.as_object().is_some_and(|table| !table.is_empty())
                || item.as_array().is_some_and(|items| !items.is_empty());
            let (gap, comment) = (
                if self.random.usize(..6) == 0 {
                    "\n"
                } else {
                    ""
                },
                self.comment("#"),
            );
            match has_entries && self.random.usize(..4) > 0 {
                true if lead == "-" => {
                    format!(
                        "{gap}{indent}- {}",
                        self.yaml(item, &format!("{indent}  ")).trim_start()
                    )
                }
                true => format!(
                    "{gap}{indent}{lead}{comment}\n{}",
                    self.yaml(item, &format!("{indent}{}", self.unit))
                ),
                false => format!(
                    "{gap}{indent}{lead} {}{comment}\n",
                    Self::inline(item, ": ")
                ),
            }
        };
        entries.into_iter().map(entry).collect()
    }

    fn toml(&mut self, table: &Value, header: &str) -> String {
        let (mut values, mut tables) = (String::new(), String::new());
        for (name, item) in table.as_object().unwrap() {
            let (name, comment) = (Self::name(name), self.comment("#"));
            let path = if header.is_empty() {
                name.clone()
            } else {
                format!("{header}.{name}")
            };
            match item {
                Value::Object(_) if self.random.usize(..4) > 0 => {
                    tables += &format!("\n[{path}]{comment}\n{}", self.toml(item, &path))
                }
                Value::Array(items)
                    if !items.is_empty()
                        && items.iter().all(Value::is_object)
                        && self.random.bool() =>
                {
                    items.iter().for_each(|item| {
                        tables += &format!("\n[[{path}]]\n{}", self.toml(item, &path))
                    });
                }
                Value::Array(items) if self.random.bool() => {
                    let lines: String = items
                        .iter()
                        .map(|item| {
                            format!(
                                "{}{},{}\n",
                                self.unit.clone(),
                                Self::inline(item, " = "),
                                self.comment("#")
                            )
                        })
                        .collect();
                    values += &format!("{name} = [\n{lines}]\n");
                }
                _ => values += &format!("{name} = {}{comment}\n", Self::inline(item, " = ")),
            }
        }
        values + &tables
    }

    fn json(&mut self, value: &Value, indent: &str) -> String {
        let Some(table) = value
            .as_object()
            .filter(|table| !table.is_empty() && self.random.usize(..4) > 0)
        else {
            return value.to_string();
        };
        let inner = format!("{indent}{}", self.unit);
        let line = |(index, (name, item)): (usize, (&String, &Value))| {
            format!(
                "{inner}{}: {}{}{}\n",
                json!(name),
                self.json(item, &inner),
                if index + 1 < table.len() { "," } else { "" },
                self.comment("//")
            )
        };
        format!(
            "{{\n{}{indent}}}",
            table.iter().enumerate().map(line).collect::<String>()
        )
    }
}

fn written(random: &mut Rng, data: &Value, format: Format) -> String {
    let mut writer = Writer {
        unit: " ".repeat(random.usize(2..5)),
        random,
        comments: 0,
    };
    let text = match format {
        Format::Yaml => writer.yaml(data, ""),
        Format::Toml => writer.toml(data, ""),
        _ => writer.json(data, "") + "\n",
    };
    match random.usize(..4) {
        0 => text.replace('\n', "\r\n"),
        1 => text.trim_end().to_owned(),
        _ => text,
    }
}

fn node(data: &Value) -> Node {
    Node::from_json(data, Origin::default())
}

#[test]
fn every_span_points_at_its_key_and_its_value() {
    let mut random = Rng::with_seed(11);
    for dialect in [Dialect::YAML, Dialect::TOML, JSONC] {
        for _ in 0..500 {
            let data = random_table(&mut random, 3);
            let source = Source::inline(&format!(
                "\u{feff}{}",
                written(&mut random, &data, dialect.format)
            ));
            let root = formats::parse(&source, dialect, LayerId(1)).unwrap().root;
            assert_eq!(root, node(&data), "{}", source.text());
            root.walk(&mut |key, found| {
                if let Some(span) = found.origin.key {
                    assert_eq!(source.text()[span.range()].trim_matches('"'), key.last());
                }
                if found.is_scalar() {
                    assert_eq!(
                        serde_json::from_str::<Node>(
                            &source.text()[found.origin.value.unwrap().range()]
                        )
                        .unwrap(),
                        *found
                    );
                }
            });
        }
    }
}

#[test]
fn damaged_texts_give_values_or_errors_inside_the_text() {
    let mut random = Rng::with_seed(12);
    let splinters = [
        "\"", "'", "[", "]", "{", "}", ":", ": ", "=", ",", "\n", "\r", "\t", "- ", "&a ", "*a",
        "<<", "!!", "|", "---", "\\u", "\\ud800", "夜", "\0", "#", "/*", "? ",
    ];
    for dialect in [Dialect::YAML, Dialect::TOML, JSONC] {
        for _ in 0..3000 {
            let data = random_table(&mut random, 2);
            let mut bytes = written(&mut random, &data, dialect.format).into_bytes();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..=bytes.len());
                bytes.splice(
                    at..(at + random.usize(..3)).min(bytes.len()),
                    random.choice(splinters).unwrap().bytes(),
                );
            }
            let source = Source::new(None, bytes);
            let mut spans = Vec::new();
            match formats::parse(&source, dialect, LayerId(1)) {
                Ok(document) => document.root.walk(&mut |_, found| {
                    spans.extend(found.origin.key.into_iter().chain(found.origin.value))
                }),
                Err(errors) => spans.extend(errors.iter().map(|error| error.span)),
            }
            assert!(
                spans
                    .iter()
                    .all(|span| span.end() <= source.text().len()
                        && source.column_of(span.start()) > 0),
                "{:?}",
                source.text()
            );
        }
    }
}

#[test]
fn the_top_layer_wins_and_every_value_keeps_its_origin() {
    let mut random = Rng::with_seed(13);
    for _ in 0..2000 {
        let layers: Vec<_> = (0..3)
            .map(|id| Node::from_json(&random_table(&mut random, 2), Origin::of(LayerId(id))))
            .collect();
        let mut merged = layers[0].clone();
        layers[1..]
            .iter()
            .for_each(|layer| merge(&mut merged, layer.clone(), &by_key, &mut Default::default()));
        merged.walk(&mut |key, value| {
            assert!(value.is_table() || layers[value.origin.layer.index()].find(key) == Some(value))
        });
        layers[2]
            .walk(&mut |key, value| assert!(value.is_table() || merged.find(key) == Some(value)));
        let once = merged.clone();
        merge(
            &mut merged,
            layers[2].clone(),
            &by_key,
            &mut Default::default(),
        );
        assert_eq!(merged, once);
    }
}

/// Edits inside `holder`, a table whose content the target leaves free.
fn edits_change_only_their_key(target: &str, file: &str, holder: &str, dialect: Dialect) {
    let (mut random, tree) = (Rng::with_seed(14), Tree::new(&[]));
    let inspector = tree.inspector(target);
    let rounds = std::env::var("WHYCONF_TEST_ROUNDS").map_or(120, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let mut data = node(&json!({}));
        data.put_at(holder, node(&random_table(&mut random, 3)));
        let before = written(
            &mut random,
            &serde_json::to_value(&data).unwrap(),
            dialect.format,
        );
        tree.write(file, &before);
        let mut key = KeyPath::dotted(holder).child(random.choice(NAMES).unwrap());
        while data.find(&key).is_none_or(Node::is_table) && random.bool() {
            key.push(random.choice(NAMES).unwrap());
        }
        let (old, value) = (
            data.find(&key).cloned(),
            (random.usize(..4) > 0).then(|| random_value(&mut random, 2)),
        );
        let request = value.as_ref().map_or_else(
            || Request::unset(key.clone()),
            |value| Request::set(key.clone(), value.to_string()),
        );
        let plan = edit::apply(&inspector, &request)
            .unwrap_or_else(|refusal| panic!("{request:?} on\n{before}\n{refusal}"));

        let after = tree.read(file);
        let context = format!("{request:?} on\n{before}\ngave\n{after}");
        let read = formats::parse_text(&after, dialect).unwrap();
        assert_eq!(
            read.find(&key),
            value.as_ref().map(node).as_ref(),
            "{context}"
        );
        let others = |tree: &Node| {
            let mut leaves = std::collections::BTreeMap::new();
            tree.walk(&mut |at, leaf| {
                leaves.extend(
                    (!at.starts_with(&key) && !key.starts_with(at) && !leaf.is_table())
                        .then(|| (at.clone(), leaf.clone())),
                )
            });
            leaves
        };
        assert_eq!(others(&read), others(&data), "{context}");
        if value.is_some() && old.as_ref().is_none_or(Node::is_scalar) {
            let gone = before
                .lines()
                .filter(|line| !after.lines().any(|kept| kept == *line))
                .count();
            assert!(
                gone <= 1 && after.matches("note").count() == before.matches("note").count(),
                "{context}"
            );
        }
        assert!(
            after.replace("\r\n", "").contains('\n') != before.contains("\r\n")
                || !before.contains('\n')
                || !after.contains('\n'),
            "{context}"
        );
        if !plan.changes_nothing() {
            edit::apply(
                &inspector,
                &Request::Undo(whyconf::edit::Which::LatestOfTarget),
            )
            .unwrap();
        }
        assert_eq!(tree.read(file), before);
    }
}

#[test]
fn yaml_edits_change_only_their_key() {
    edits_change_only_their_key("xcsh", CONFIG, "modelTags", Dialect::YAML);
}

#[test]
fn toml_edits_change_only_their_key() {
    edits_change_only_their_key(
        "codex",
        "home/.codex/config.toml",
        "profiles",
        Dialect::TOML,
    );
}

#[test]
fn json_edits_change_only_their_key() {
    edits_change_only_their_key(
        "gemini",
        "home/.gemini/settings.json",
        "modelConfigs.customAliases",
        JSONC,
    );
}
