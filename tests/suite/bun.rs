//! YAML as Bun reads it. The expected results are what the real parsers gave.

use whyconf::formats::{Dialect, parse_text};

use crate::tree::{CONFIG, Tree, assert_has};

/// A text, its data under Bun 1.3.12, and its data under 1.5.0. No data means a broken file.
#[rustfmt::skip]
const READINGS: &[(&str, &str, &str)] = &[
    ("a: [\n  x\n]\n", r#"{"a":["x"]}"#, r#"{"a":["x"]}"#),
    ("a: [\n  x,\n  ]\n", r#"{"a":["x"]}"#, r#"{"a":["x"]}"#),
    ("a: [\n  x,\n]\n", "", r#"{"a":["x"]}"#),
    ("a: [\n]\n", "", r#"{"a":[]}"#),
    ("a: {\n  b: [1]\n}\n", "", r#"{"a":{"b":[1]}}"#),
    ("a: {\n  b: \n}\n", "", r#"{"a":{"b":null}}"#),
    ("a:\n  - [\n    x,\n  ]\n", "", r#"{"a":[["x"]]}"#),
    ("{\n\"a\": [\n1,\n],\n}\n", r#"{"a":[1]}"#, r#"{"a":[1]}"#),
    ("a: [x,\ny]\n", "", ""),
    ("a: [x\n,y]\n", r#"{"a":["x","y"]}"#, r#"{"a":["x","y"]}"#),
    ("a: \"x\ny\"\n", "", ""),
    ("a: \"x\n y\"\n", r#"{"a":"x y"}"#, r#"{"a":"x y"}"#),
    ("a: wait...\nb: 1\n", "", r#"{"a":"wait...","b":1}"#),
    ("a: wait... # c\n", r#"{"a":"wait"}"#, r#"{"a":"wait..."}"#),
    ("a: wait...", r#"{"a":"wait..."}"#, r#"{"a":"wait..."}"#),
    ("a: x --- y\n", "", r#"{"a":"x --- y"}"#),
    ("a:\n  b: x --- y\n", r#"{"a":{"b":"x --- y"}}"#, r#"{"a":{"b":"x --- y"}}"#),
    ("a:\n- x... y\n", r#"{"a":["x... y"]}"#, r#"{"a":["x... y"]}"#),
    ("a: [1-2, 1e, -.5, --1, 1-2-3]\n", r#"{"a":[1,1,"-.5",1,"1-2-3"]}"#, r#"{"a":["1-2","1e",-0.5,"--1","1-2-3"]}"#),
    ("a:\n\tb: 1\n", r#"{"a":null,"b":1}"#, ""),
    ("a:\n  b: 1\n\tc: 2\n", r#"{"a":{"b":1},"c":2}"#, ""),
    ("a:\n  -\nb: 1\n", r#"{"a":[{"b":1}]}"#, r#"{"a":[null],"b":1}"#),
    ("a:\n  b:\n  -\n  c: 1\nd: 2\n", r#"{"a":{"b":[{"c":1}]},"d":2}"#, r#"{"a":{"b":[null],"c":1},"d":2}"#),
    ("a:\n  -\n  - x\n", r#"{"a":[null,"x"]}"#, r#"{"a":[null,"x"]}"#),
    ("a: |\nb: 1\n", "", r#"{"a":"","b":1}"#),
    ("a: |\n\nb: 1\n", r#"{"a":"","b":1}"#, r#"{"a":"","b":1}"#),
    ("a: |+\n  x\n", r#"{"a":"x\n\n"}"#, r#"{"a":"x\n"}"#),
    ("a: \"\\ud83d\\ude00\"\n", "", r#"{"a":"😀"}"#),
    ("a: [\"b\":c]\n", "", r#"{"a":[{"b":"c"}]}"#),
    ("a: [b: c]\n", r#"{"a":[{"b":"c"}]}"#, r#"{"a":[{"b":"c"}]}"#),
    ("a: !x 1\n\"<<\": {b: 2}\n", r#"{"a":"1","b":2}"#, r#"{"a":"1","b":2}"#),
    ("a: |-\n  'x'\nb: [\n 1]\n", r#"{"a":"'x'","b":[1]}"#, r#"{"a":"'x'","b":[1]}"#),
];

#[test]
fn each_version_reads_as_the_real_one_does() {
    for (text, old, new) in READINGS {
        for (dialect, expected) in [(Dialect::BUN_1_3, old), (Dialect::YAML, new)] {
            let expected = serde_json::from_str(expected).ok();
            assert_eq!(parse_text(text, dialect), expected, "{text:?}");
        }
    }
}

#[test]
fn check_names_what_xcshs_bun_trips_over() {
    for (text, code, cause) in [
        (
            "enabledModels: [\n  a,\n]\n",
            "syntax",
            "indent the bracket",
        ),
        ("shellPath: a... b\n", "syntax", "quote the value"),
        ("theme:\n\tdark: nord\n", "misread", "tab"),
        ("cycleOrder:\n  -\ntopK: 1\n", "misread", "remove the dash"),
        ("shellPath: 1-2\n", "misread", "quote it"),
        ("shellPath: &a\ntopK: 1\n", "misread", "anchor"),
    ] {
        let tree = Tree::new(&[(CONFIG, text)]);
        assert!(tree.codes("-t xcsh").contains(&code.into()), "{text:?}");
        assert_has(&tree.run_line("-t xcsh check").out, cause);
    }
}
