//! Random layers under random rules: whatever happens, no written value may vanish or count twice.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::cascade::{Loader, OnBroken, fields};
use crate::environment::Environment;
use crate::model::{
    Dialect, KeyPath, Layer, Loss, Node, Origin, Report, Role, Rule, Schema, Source,
};

const NAMES: [&str; 4] = ["a", "b", "c", "enabled"];
const RULES: [Rule; 8] = [
    Rule::ByKey,
    Rule::Whole,
    Rule::Entries,
    Rule::Append,
    Rule::Union,
    Rule::UnionScalars,
    Rule::Switch,
    Rule::KeepLower,
];

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let rows =
        r#"[{"key": "a", "type": ["list"], "merge": "union"}, {"key": "b", "type": ["string"]}]"#;
    Schema::new(Schema::rows(rows))
});

fn random_value(random: &mut Rng, depth: usize) -> Json {
    match random.usize(..if depth < 3 { 6 } else { 2 }) {
        0 => json!(random.bool()),
        1 => json!(random.u8(..3)),
        2 | 3 => (0..random.usize(..4))
            .map(|_| random_value(random, depth + 2))
            .collect(),
        _ => random_table(random, depth + 1),
    }
}

fn random_table(random: &mut Rng, depth: usize) -> Json {
    let mut table = serde_json::Map::new();
    for name in NAMES {
        if random.bool() {
            table.insert(name.to_owned(), random_value(random, depth));
        }
    }
    table.into()
}

fn random_report(random: &mut Rng) -> Report {
    let variables = ["HOME", "WHYCONF_SYSTEM_ROOT"].map(|name| (name.into(), "/nowhere".into()));
    let env = Environment::new("/nowhere".into(), variables.into(), Default::default());
    let mut loader = Loader::new(&env, "test", "1", &SCHEMA);
    for _ in 0..random.usize(1..5) {
        let mut layer = Layer::new("layer", Role::User, "");
        if random.usize(..6) == 0 {
            layer = layer.ignored("By chance.");
        }
        let source = Arc::new(Source::inline(&random_table(random, 0).to_string()));
        let id = loader.add_source(layer, source, Dialect::JSON, OnBroken::Stops);
        loader.rewrite(id, |_, tree| {
            tree.walk_mut(&mut |key, node| {
                if !key.is_empty() && random.usize(..12) == 0 {
                    node.drop_because("By chance.");
                }
            });
        });
    }
    let rules = NAMES.map(|name| (name, RULES[random.usize(..RULES.len())]));
    let rules = HashMap::from(rules);
    let rule_for = |key: &KeyPath, _: &Node, _: &Node| rules[key.last()];
    let merged = loader.merged(loader.report().layer_ids(), &rule_for);
    loader.set_settings(merged);

    let mut report = loader.finish();
    report.fields = fields(&report, &KeyPath::default());
    report
}

fn count_leaves(node: &Node, counts: &mut HashMap<Origin, usize>) {
    node.walk(&mut |_, node| {
        if node.is_scalar() {
            *counts.entry(node.origin).or_default() += 1;
        }
    });
}

#[test]
fn every_written_leaf_wins_or_loses_exactly_once() {
    for seed in 0..3000 {
        let report = random_report(&mut Rng::with_seed(seed));
        let mut written = HashMap::new();
        for tree in report.layers.iter().filter_map(Layer::settings) {
            count_leaves(tree, &mut written);
        }
        let mut shown = HashMap::new();
        for field in &report.fields {
            if let Some(value) = &field.value {
                count_leaves(value, &mut shown);
            }
            for loser in &field.losers {
                count_leaves(&loser.node, &mut shown);
                // Nothing here is removed after the merge, so the merge must know every reason.
                assert_ne!(loser.loss, Loss::Unread, "seed {seed}: {}", field.key);
            }
        }
        let layers: Vec<_> = report.layers.iter().filter_map(Layer::settings).collect();
        let layers = serde_json::to_string(&layers).unwrap();
        assert!(shown == written, "seed {seed}: {layers}");
    }
}
