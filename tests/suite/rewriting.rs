//! The exact text that the text engine writes. `properties.rs` tries it on random files.

use whyconf::edit::text::{self, LayoutError};
use whyconf::formats::{Dialect, parse_text};
use whyconf::model::{KeyPath, Node, Origin};

/// Each case is the text before, the wanted data as JSON, and the text after.
#[track_caller]
fn assert_rewrites(dialect: Dialect, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (before, wanted, after) in cases {
        let result = text::rewrite(before, &Node::from_argument(wanted), dialect);
        if result.as_deref() != Ok(after) {
            wrong.push(format!("{wanted} from {before:?} gave {result:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn yaml_elements_take_their_comments_along() {
    assert_rewrites(
        Dialect::BUN_1_3,
        &[
            (
                "l:\n  - a # 1\n  # on b\n  - b\n  - c # 3\n",
                r#"{"l":["c","b","a"]}"#,
                "l:\n  - c # 3\n  # on b\n  - b\n  - a # 1\n",
            ),
            (
                "l:\n  # group\n  - a # 1\n  - b # 2\n",
                r#"{"l":["b"]}"#,
                "l:\n  # group\n  - b # 2\n",
            ),
            (
                "l:\n- x: 1 # 1\n\n- x: 2\n",
                r#"{"l":[{"x":2},{"x":3},{"x":1}]}"#,
                "l:\n- x: 2\n\n- x: 3\n\n- x: 1 # 1\n",
            ),
            (
                "l:\n  - x: 1\n    y: 2 # y\n",
                r#"{"l":[{"y":2}]}"#,
                "l:\n  - y: 2 # y\n",
            ),
            (
                "l:\n  - a # 1\n  - b # 2\n",
                r#"{"l":["c"]}"#,
                "l:\n  - c\n",
            ),
            ("l: # mine\n  - a\n", r#"{"l":[]}"#, "l: [] # mine\n"),
        ],
    );
}

#[test]
fn yaml_brackets_stay_readable_for_bun() {
    assert_rewrites(
        Dialect::BUN_1_3,
        &[
            ("l: [\n  \"a\",\n  \"b\"\n]\n", r#"{"l":[]}"#, "l: []\n"),
            ("l: [ # mine\n  a\n]\n", r#"{"l":[]}"#, "l: [ # mine\n  ]\n"),
            (
                "l: [\n  a # 1\n]\n",
                r#"{"l":["a","b"]}"#,
                "l: [\n  a, # 1\n  b\n]\n",
            ),
            (
                "l: [\n  a\n]\n",
                r#"{"l":["a",[1]]}"#,
                "l: [\n  a,\n  [1]\n  ]\n",
            ),
            (
                "t: {\n  a: 1,\n  b: 2\n}\n",
                r#"{"t":{"a":1}}"#,
                "t: {\n  a: 1\n}\n",
            ),
            (
                r#"t: {a, b: !!str 1, "c":1}"#,
                r#"{"t":{"a":1,"b":2,"c":"x"}}"#,
                r#"t: {a: 1, b: 2, "c": x}"#,
            ),
            (
                "l: [a: 1, b]",
                r#"{"l":[{"a":1,"c":2},"b"]}"#,
                "l: [{a: 1, c: 2}, b]",
            ),
        ],
    );
}

#[test]
fn yaml_that_an_addition_would_make_bun_misread_is_spelled_out() {
    assert_rewrites(
        Dialect::BUN_1_3,
        &[
            (
                "a: wait...",
                r#"{"a":"wait...","b":1}"#,
                "a: \"wait...\"\nb: 1",
            ),
            ("a:\n  -\n", r#"{"a":[null],"b":1}"#, "a:\n  - null\nb: 1\n"),
            ("a: &x\n", r#"{"a":null,"b":1}"#, "a: &x null\nb: 1\n"),
        ],
    );
}

#[test]
fn yaml_anchors_duplicates_and_odd_forms_survive() {
    assert_rewrites(
        Dialect::BUN_1_3,
        &[
            ("a: &x 1\nb: *x # b\n", r#"{"b":1}"#, "b: 1 # b\n"),
            (
                "a: &x {p: 1, q: 2}\nb:\n  <<: *x\n",
                r#"{"a":{"p":1,"q":2},"b":{"q":2}}"#,
                "a: &x {p: 1, q: 2}\nb:\n  q: 2\n",
            ),
            (
                "l:\n- &x a\n- *x\n",
                r#"{"l":["new","a","a"]}"#,
                "l:\n- new\n- &x a\n- *x\n",
            ),
            ("a: 1\nb: 2\na: 3\n", r#"{"b":2}"#, "b: 2\n"),
            (
                "a: |+\n  x\n\nb: 1\n",
                r#"{"a":"x\n\n","b":2}"#,
                "a: |+\n  x\n\nb: 2\n",
            ),
            (
                "a: > # why\n  x\n? b\n: 1\n",
                r#"{"a":1,"b":2}"#,
                "a: 1 # why\n? b\n: 2\n",
            ),
            ("--- # doc\n...\n", r#"{"a":1}"#, "--- # doc\na: 1\n...\n"),
            ("# c\na: 1\n", "{}", "# c\n{}\n"),
        ],
    );
}

#[test]
fn json_keeps_its_layout() {
    assert_rewrites(
        Dialect::JSONC,
        &[
            (
                "{\n\t\"l\": [\n\t\t1, // 1\n\t\t/* b */ 2 // 2\n\t]\n}",
                r#"{"l":[2,1]}"#,
                "{\n\t\"l\": [\n\t\t/* b */ 2, // 2\n\t\t1 // 1\n\t]\n}",
            ),
            (
                "{\n  \"a\": 1, // a\n\n  \"b\": 2\n}\n",
                r#"{"a":1}"#,
                "{\n  \"a\": 1 // a\n}\n",
            ),
            (
                r#"{"l":[1],"t":{}}"#,
                r#"{"l":[0,1],"t":{"a":[1,2]}}"#,
                r#"{"l":[0,1],"t":{"a":[1,2]}}"#,
            ),
            (
                "{\"l\": [1, 2,\n  3, 4]}",
                r#"{"l":[1,2,4]}"#,
                "{\"l\": [1, 2,\n  4]}",
            ),
            (
                "{\n  // none yet\n}\n",
                r#"{"a":1}"#,
                "{\n  \"a\": 1\n  // none yet\n}\n",
            ),
            ("{}\n", r#"{"l":[1]}"#, "{\n  \"l\": [\n    1\n  ]\n}\n"),
        ],
    );
}

#[test]
fn toml_keeps_its_layout() {
    assert_rewrites(
        Dialect::TOML,
        &[
            (
                "l = [\n  1, # 1\n  2, # 2\n]\n",
                r#"{"l":[2,3,1]}"#,
                "l = [\n  2, # 2\n  3,\n  1, # 1\n]\n",
            ),
            (
                "t = {\n  a = 1,\n  b = 2\n}\n",
                r#"{"t":{"a":1}}"#,
                "t = {\n  a = 1\n}\n",
            ),
            (
                "t = { a.b = 1, a.c = 2 }",
                r#"{"t":{"a":{"c":3,"d":4}}}"#,
                "t = { a.c = 3, a.d = 4 }",
            ),
            (
                "# on 1\n[[l]]\na = 1\n\n# on 2\n[[l]]\na = 2\n[l.t]\n",
                r#"{"l":[{"a":2,"t":{}},{"a":1}]}"#,
                "# on 2\n[[l]]\na = 2\n[l.t]\n\n# on 1\n[[l]]\na = 1\n",
            ),
            (
                "[[l]]\na = 1\n",
                r#"{"l":[{"a":0},{"a":1}]}"#,
                "[[l]]\na = 0\n\n[[l]]\na = 1\n",
            ),
            (
                "#:schema x\n\n# on t\n[t]\n",
                r#"{"t":{},"a":1}"#,
                "#:schema x\na = 1\n\n# on t\n[t]\n",
            ),
            ("a.b = 1\n[c.d]\n", r#"{"a":{},"c":{}}"#, "a = {}\n\n[c]\n"),
            (
                "s = '''\n[x]\n''''\n",
                r#"{"s":"[x]\n'","a":1}"#,
                "s = '''\n[x]\n''''\na = 1\n",
            ),
        ],
    );
}

#[test]
fn of_equal_elements_the_chosen_one_goes() {
    let before = "l:\n- a # 1\n- a # 2\n";
    for (key, after) in [("l.0", "l:\n- a # 2\n"), ("l.1", "l:\n- a # 1\n")] {
        let mut wanted = parse_text(before, Dialect::YAML).unwrap();
        wanted.take_at(key);
        assert_eq!(
            text::rewrite(before, &wanted, Dialect::YAML).unwrap(),
            after
        );
    }
}

/// At this length, a rewrite that took quadratic time would not end.
#[test]
fn a_long_list_is_reversed_and_cleared() {
    let numbers: Vec<String> = (0..10_000).map(|number| number.to_string()).collect();
    let reversed: Vec<String> = numbers.iter().rev().cloned().collect();
    for (dialect, start, between, end) in [
        (Dialect::BUN_1_3, "l:\n- ", "\n- ", "\n"),
        (Dialect::JSON, "{\"l\":[", ",", "]}"),
        (Dialect::TOML, "l = [", ", ", "]"),
        (Dialect::TOML, "[[l]]\na = ", "\n\n[[l]]\na = ", "\n"),
    ] {
        let before = format!("{start}{}{end}", numbers.join(between));
        let after = format!("{start}{}{end}", reversed.join(between));
        let wanted = parse_text(&after, dialect).unwrap();
        let wanted = wanted.with_origin(Origin::default());
        assert!(text::rewrite(&before, &wanted, dialect) == Ok(after));
        let cleared = text::rewrite(&before, &Node::from_argument(r#"{"l":[]}"#), dialect);
        assert!(cleared.unwrap().len() < 10);
    }
}

#[test]
fn what_cannot_be_written_faithfully_is_refused() {
    let null = Node::from_argument(r#"{"a":null}"#);
    assert_eq!(text::rewrite("", &null, Dialect::TOML), Err(LayoutError));

    // Bun 1.3 reads `b` into the list, and would do the same with a new key.
    let misread = "a:\n  -\nb: 1\n";
    let mut wanted = parse_text(misread, Dialect::BUN_1_3).unwrap();
    wanted.put_at("c", Node::from_argument("2"));
    let result = text::rewrite(misread, &wanted, Dialect::BUN_1_3);
    assert_eq!(result, Err(LayoutError));
}

#[test]
fn a_renamed_key_keeps_its_place_value_and_comment() {
    let rename = |text, dialect| text::rename_key(text, &KeyPath::dotted("t.old"), "new", dialect);
    for (dialect, before) in [
        (
            Dialect::YAML,
            "\u{feff}t:\r\n  old: 0x5 # patient\r\n  z: 1\r\n",
        ),
        (Dialect::JSONC, "{\"t\": {\"old\" : 1.0 /* c */, \"z\": 1}}"),
        (Dialect::TOML, "[t.old.a]\n[z]\n[[t.'old'.b]] # c\n"),
    ] {
        assert_eq!(
            rename(before, dialect).unwrap(),
            before.replace("old", "new")
        );
    }
    let shared = rename("t: &x\n  old: 1\nu: *x\n", Dialect::YAML);
    assert_eq!(shared.unwrap(), "t: &x\n  new: 1\nu:\n  old: 1\n");
    assert_eq!(
        rename("t: {old: 1, new: 2}", Dialect::YAML),
        Err(LayoutError)
    );
}

#[test]
fn mending_removes_trailing_commas_and_nothing_else() {
    let before = "\u{feff}{\"a\": [\",]\", // ,]\r\n],\r\n}";
    let after = "\u{feff}{\"a\": [\",]\" // ,]\r\n]\r\n}";
    assert_eq!(text::mend(before, Dialect::JSONC).unwrap(), after);
    for beyond_mending in ["[1]", "[,]", "[1,,]", "[1 2,]", "[1, /* c */]", "[\"a,]"] {
        assert_eq!(text::mend(beyond_mending, Dialect::JSON), None);
    }
}
