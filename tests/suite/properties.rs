//! Seeded property tests of parsing, merging and editing.
//!
//! `WHYCONF_TEST_ROUNDS` sets how many edits each test tries.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use whyconf::cascade::{by_key, merge};
use whyconf::edit::text;
use whyconf::formats::{self, Dialect, parse_text};
use whyconf::model::{KeyPath, LayerId, Node, Origin, Source, Value};

use crate::random_files::{NAMES, node, random_table, random_value, written};
use crate::tree::{CONFIG, Tree};

const DIALECTS: [Dialect; 3] = [Dialect::BUN_1_3, Dialect::TOML, Dialect::JSONC];

fn rounds(usual: usize) -> usize {
    match std::env::var("WHYCONF_TEST_ROUNDS") {
        Ok(rounds) => rounds.parse().unwrap(),
        Err(_) => usual,
    }
}

fn random_text(random: &mut Rng, dialect: Dialect) -> String {
    let data = random_table(random, 2);
    written(random, &data, dialect.format)
}

/// The key of one of the values in `root` that `fits`.
fn random_key(random: &mut Rng, root: &Node, fits: fn(&Node) -> bool) -> Option<KeyPath> {
    let mut keys = Vec::new();
    root.walk(&mut |key, found| {
        if fits(found) {
            keys.push(key.clone());
        }
    });
    random.choice(keys)
}

/// Puts up to three splinters of syntax into the text, at any byte.
fn damaged(random: &mut Rng, text: String) -> Source {
    let splinters = [
        "\"", "'", "[", "]", "{", "}", ":", ": ", "=", ",", "\n", "\r", "\t", "- ", "&a ", "*a",
        "<<", "!!", "|", "---", "\\u", "\\ud800", "夜", "\0", "#", "/*", "? ", ".", " ", "/**/",
    ];
    let mut bytes = text.into_bytes();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..3));
        bytes.splice(start..end, random.choice(splinters).unwrap().bytes());
    }
    Source::new(None, bytes)
}

#[test]
fn every_span_points_at_its_key_and_its_value() {
    let mut random = Rng::with_seed(11);
    for dialect in DIALECTS {
        for _ in 0..200 {
            let data = random_table(&mut random, 3);
            let text = written(&mut random, &data, dialect.format);
            let root = parse_text(&format!("\u{feff}{text}"), dialect).expect(&text);
            assert_eq!(root, node(&data), "{text}");
            root.walk(&mut |key, found| {
                if let Some(span) = found.origin.key {
                    assert_eq!(text[span.range()].trim_matches('"'), key.last());
                }
                if found.is_scalar() {
                    let spelled = &text[found.origin.value.unwrap().range()];
                    assert_eq!(serde_json::from_str::<Node>(spelled).unwrap(), *found);
                }
            });
        }
    }
}

#[test]
fn damaged_texts_give_errors_inside_the_text_or_are_edited_rightly() {
    let mut random = Rng::with_seed(12);
    for dialect in DIALECTS {
        for _ in 0..rounds(2000) {
            let text = random_text(&mut random, dialect);
            let source = damaged(&mut random, text);
            let text = source.text();
            let mut spans = Vec::new();
            match formats::parse(&source, dialect, LayerId(1)) {
                Ok(document) => {
                    document.root.walk(&mut |_, found| {
                        spans.extend(found.origin.key);
                        spans.extend(found.origin.value);
                    });
                    let mut wanted = document.root;
                    change_somewhere(&mut random, &mut wanted);
                    if let Ok(after) = text::rewrite(text, &wanted, dialect) {
                        assert_eq!(parse_text(&after, dialect), Some(wanted), "{text:?}");
                    }
                }
                Err(errors) => {
                    spans.extend(errors.iter().map(|error| error.span));
                    if let Some(mended) = text::mend(text, dialect) {
                        assert_eq!(mended.replace(',', ""), text.replace(',', ""));
                    }
                }
            }
            for span in spans {
                assert!(span.end() <= text.len(), "{text:?}");
                assert!(source.column_of(span.start()) > 0, "{text:?}");
            }
        }
    }
}

#[test]
fn parts_of_a_json_text_read_as_they_do_in_the_whole() {
    let mut random = Rng::with_seed(15);
    let keys = ["a.b", "a.夜.c", "no"].map(KeyPath::dotted);
    for _ in 0..2000 {
        let text = random_text(&mut random, Dialect::JSON);
        let source = if random.bool() {
            Source::inline(&text)
        } else {
            damaged(&mut random, text)
        };
        let whole = formats::parse(&source, Dialect::JSON, LayerId(1));
        let parts = formats::parse_parts(&source, Dialect::JSON, LayerId(1), &keys);
        assert_eq!(parts.as_ref().err(), whole.as_ref().err(), "{source:?}");
        let (Ok(whole), Ok(parts)) = (whole, parts) else {
            continue;
        };
        assert_eq!(parts.root.get("b"), None);
        for key in &keys {
            assert_eq!(parts.root.find(key), whole.root.find(key), "{source:?}");
        }
        parts.root.walk(&mut |key, found| {
            assert_eq!(found.origin, whole.root.find(key).unwrap().origin);
        });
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
        for layer in &layers[1..] {
            merge(&mut merged, layer.clone(), &by_key, &mut Default::default());
        }
        merged.walk(&mut |key, value| {
            let layer = &layers[value.origin.layer.index()];
            assert!(value.is_table() || layer.find(key) == Some(value));
        });
        layers[2].walk(&mut |key, value| {
            assert!(value.is_table() || merged.find(key) == Some(value));
        });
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

/// Sets, inserts, removes or reorders something in one list or table, at any depth.
fn change_somewhere(random: &mut Rng, root: &mut Node) {
    let Some(key) = random_key(random, root, |found| !found.is_scalar()) else {
        return;
    };
    let new = node(&random_value(random, 2));
    match &mut root.find_mut(&key).unwrap().value {
        Value::Table(table) => {
            let name = random.choice(NAMES).unwrap();
            if random.bool() || table.shift_remove(name).is_none() {
                table.insert(name.to_owned(), new);
            }
        }
        Value::List(items) => {
            let index = random.usize(..=items.len());
            match random.usize(..8) {
                0 => items.clear(),
                1 | 2 => random.shuffle(items),
                3 | 4 if index < items.len() => items[index] = new,
                5 | 6 if index < items.len() => {
                    items.remove(index);
                }
                _ => items.insert(index, new),
            }
        }
        _ => {}
    }
}

/// Rewrites a text, and checks what holds for every edit: its data, and its kind of line ends.
fn rewritten(before: &str, wanted: &Node, dialect: Dialect) -> String {
    let after = text::rewrite(before, wanted, dialect);
    let context = format!("{wanted} from\n{before}\ngave\n{after:?}");
    let after = after.expect(&context);
    assert_eq!(parse_text(&after, dialect).as_ref(), Some(wanted));
    if before.contains("\r\n") {
        assert!(!after.replace("\r\n", "").contains('\n'), "{context}");
    } else {
        assert!(!after.contains('\r'), "{context}");
    }
    if !before.trim().is_empty() && !after.trim().is_empty() {
        assert_eq!(after.ends_with('\n'), before.ends_with('\n'), "{context}");
    }
    after
}

fn comments(text: &str) -> BTreeSet<&str> {
    let words = text.split_whitespace();
    words.filter(|word| word.starts_with("note")).collect()
}

#[test]
fn any_data_can_be_reached_from_any_text() {
    let mut random = Rng::with_seed(16);
    for dialect in DIALECTS {
        for _ in 0..rounds(400) {
            let mut text = random_text(&mut random, dialect);
            let mut wanted = parse_text(&text, dialect).unwrap();
            for changes in 1..4 {
                for _ in 0..changes {
                    change_somewhere(&mut random, &mut wanted);
                }
                text = rewritten(&text, &wanted, dialect);
            }
        }
    }
}

#[test]
fn inserting_or_reordering_elements_loses_no_comment() {
    let mut random = Rng::with_seed(17);
    for dialect in DIALECTS {
        for _ in 0..rounds(400) {
            let before = random_text(&mut random, dialect);
            let current = parse_text(&before, dialect).unwrap();
            let Some(key) = random_key(&mut random, &current, |it| it.items().len() > 1) else {
                continue;
            };
            let with_items = |items: Vec<Node>| {
                let mut wanted = current.clone();
                wanted.find_mut(&key).unwrap().value = items.into();
                wanted
            };
            let mut items = current.find(&key).unwrap().items().to_vec();

            // Removing the new element again shows that its neighbours kept their bytes.
            let mut longer = items.clone();
            let new = node(&serde_json::json!({"new": true}));
            longer.insert(random.usize(..=items.len()), new);
            let after = rewritten(&before, &with_items(longer), dialect);
            assert_eq!(comments(&after), comments(&before), "{before}\n{after}");
            let restored = rewritten(&after, &current, dialect);
            let words = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(words(&restored), words(&before), "{before}\n{after}");

            random.shuffle(&mut items);
            let after = rewritten(&before, &with_items(items), dialect);
            assert_eq!(comments(&after), comments(&before), "{before}\n{after}");
        }
    }
}

#[test]
fn a_new_scalar_or_name_changes_only_its_own_bytes() {
    let mut random = Rng::with_seed(18);
    for dialect in DIALECTS {
        for _ in 0..rounds(300) {
            let before = random_text(&mut random, dialect);
            let mut wanted = parse_text(&before, dialect).unwrap();
            if let Some(key) = random_key(&mut random, &wanted, |it| it.origin.key.is_some()) {
                let after = text::rename_key(&before, &key, "renamed", dialect).expect(&before);
                assert_eq!(after.replace("renamed", key.last()), before);
            }
            if let Some(key) = random_key(&mut random, &wanted, Node::is_scalar) {
                let scalar = wanted.find_mut(&key).unwrap();
                scalar.value = Value::Int(1000);
                let mut expected = before.clone();
                expected.replace_range(scalar.origin.value.unwrap().range(), "1000");
                assert_eq!(rewritten(&before, &wanted, dialect), expected);
            }
        }
    }
}

/// Runs `set`, `unset` and `undo` inside `holder`, a table whose content the target leaves free.
fn commands_change_only_their_key(target: &str, file: &str, holder: &str, dialect: Dialect) {
    let mut random = Rng::with_seed(14);
    let tree = Tree::new(&[]);
    for _ in 0..rounds(25) {
        let free = node(&random_table(&mut random, 2));
        let inner_key = random_key(&mut random, &free, |_| true).unwrap();
        let mut key = KeyPath::dotted(holder);
        for segment in inner_key.segments() {
            key.push(segment);
        }
        if free.find(&inner_key).unwrap().is_table() {
            key.push(random.choice(NAMES).unwrap());
        }
        let mut expected = Node::default();
        expected.put_at(holder, free);
        let data = serde_json::to_value(&expected).unwrap();
        let before = written(&mut random, &data, dialect.format);
        tree.write(file, &before);

        let typed_key = key.to_string();
        let is_list = |length| {
            expected
                .find(&key.prefix(length))
                .unwrap()
                .as_list()
                .is_some()
        };
        let is_in_list = (0..key.len()).any(is_list);
        let run = if random.usize(..3) == 0 {
            expected.take(&key);
            tree.run(&["-t", target, "unset", &typed_key])
        } else {
            let mut value = node(&random_value(&mut random, 2));
            let mut typed = value.to_string();
            // What replaces a string in a list is taken as text.
            if is_in_list && expected.find(&key).and_then(Node::as_str).is_some() {
                typed = "a: b".to_owned();
                value.value = typed.as_str().into();
            }
            let run = tree.run(&["-t", target, "set", &typed_key, &typed]);
            match expected.find_mut(&key) {
                Some(old) => *old = value,
                None => {
                    let table = expected.find_mut(&key.parent()).unwrap();
                    table.put(&KeyPath::from_iter([key.last()]), value);
                }
            }
            run
        };
        assert_eq!(run.status, 0, "{key} in\n{before}\n{}", run.err);

        let after = tree.read(file);
        let read = parse_text(&after, dialect).unwrap();
        assert_eq!(leaves(&read), leaves(&expected), "{before}\n{after}");
        if after != before {
            tree.ok(&format!("-t {target} undo"));
        }
        assert_eq!(tree.read(file), before);
    }
}

/// Tables are left out, because `unset` also removes those that it empties.
fn leaves(root: &Node) -> BTreeMap<KeyPath, &Node> {
    let mut leaves = BTreeMap::new();
    root.walk(&mut |key, found| {
        if found.is_scalar() || found.as_list().is_some_and(<[Node]>::is_empty) {
            leaves.insert(key.clone(), found);
        }
    });
    leaves
}

#[test]
fn yaml_commands_change_only_their_key() {
    commands_change_only_their_key("xcsh", CONFIG, "modelTags", Dialect::BUN_1_3);
}

#[test]
fn toml_commands_change_only_their_key() {
    let file = "home/.codex/config.toml";
    commands_change_only_their_key("codex", file, "desktop", Dialect::TOML);
}

#[test]
fn json_commands_change_only_their_key() {
    let file = "home/.gemini/settings.json";
    commands_change_only_their_key("gemini", file, "modelConfigs.customAliases", Dialect::JSONC);
}
