//! Random edits of list elements across two layers, held against two plain lists.

use fastrand::Rng;
use serde_json::{Value, json};
use whyconf::formats::{Dialect, parse_text};

use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree};

struct Layer {
    id: &'static str,
    file: &'static str,
    dialect: Dialect,
    /// The file at the start. `FIRST` stands for the one element that its list always keeps.
    text: &'static str,
}

fn list_in(tree: &Tree, layer: &Layer, key: &str) -> Value {
    let data = parse_text(&tree.read(layer.file), layer.dialect).unwrap();
    json!(data.at(key))
}

fn edits_follow_the_lists(target: &str, key: &str, layers: [Layer; 2]) {
    let mut random = Rng::with_seed(31);
    let tree = Tree::new(&[("home/proj/.git/HEAD", "ref: refs/heads/main\n")]);
    let mut lists = [vec!["Own".to_owned()], vec!["Shared".to_owned()]];
    for (layer, list) in layers.iter().zip(&lists) {
        tree.write(
            layer.file,
            tree.with_root(layer.text).replace("FIRST", &list[0]),
        );
    }
    let texts = || layers.each_ref().map(|layer| tree.read(layer.file));

    let mut earlier_texts = Vec::new();
    for round in 0..20 {
        earlier_texts.push(texts());
        let here = random.usize(..2);
        let there = 1 - here;
        let id = layers[here].id;
        let command = if lists[here].len() == 1 || random.usize(..3) == 0 {
            let element = format!("Tool{round}");
            lists[here].push(element.clone());
            format!("add {key} {element} --layer {id}")
        } else {
            let index = random.usize(1..lists[here].len());
            let element = lists[here].remove(index);
            if random.bool() {
                format!("remove {key} {element} --layer {id}")
            } else {
                lists[there].push(element.clone());
                format!("move {key} {element} --from {id} --to {}", layers[there].id)
            }
        };
        tree.ok(&format!("-t {target} {command}"));
        for (layer, list) in layers.iter().zip(&lists) {
            assert_eq!(list_in(&tree, layer, key), json!(list), "{command}");
        }
    }

    while let Some(earlier) = earlier_texts.pop() {
        tree.ok(&format!("-t {target} undo"));
        assert_eq!(texts(), earlier);
    }
}

#[test]
fn elements_move_between_yaml_and_json() {
    let global = Layer {
        id: "global",
        file: CONFIG,
        dialect: Dialect::BUN_1_3,
        text: "# mine\ndisabledExtensions:\n  - FIRST # why\n",
    };
    let project = Layer {
        id: "project:native",
        file: PROJECT_SETTINGS,
        dialect: Dialect::JSON,
        text: r#"{"disabledExtensions": ["FIRST"]}"#,
    };
    edits_follow_the_lists("xcsh", "disabledExtensions", [global, project]);
}

#[test]
fn elements_move_between_toml_files() {
    let user = Layer {
        id: "user",
        file: "home/.codex/config.toml",
        dialect: Dialect::TOML,
        text: "project_doc_fallback_filenames = [\n  \"FIRST\", # why\n]\n\
               [projects.\"{ROOT}/home/proj\"]\ntrust_level = \"trusted\"\n",
    };
    let project = Layer {
        id: "project",
        file: "home/proj/.codex/config.toml",
        dialect: Dialect::TOML,
        text: "project_doc_fallback_filenames = ['FIRST']\r\n",
    };
    edits_follow_the_lists("codex", "project_doc_fallback_filenames", [user, project]);
}

#[test]
fn elements_move_between_lists_that_add_up() {
    let layer = |id, file| Layer {
        id,
        file,
        dialect: Dialect::JSON,
        text: "{\n  \"permissions\": {\n    \"deny\": [\n      \"FIRST\"\n    ]\n  }\n}\n",
    };
    let user = layer("user", "home/.claude/settings.json");
    let local = layer("local", "home/proj/.claude/settings.local.json");
    edits_follow_the_lists("claude", "permissions.deny", [user, local]);
}
