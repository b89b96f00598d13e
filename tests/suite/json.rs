//! What scripts rely on: the members that `docs/commands.md` lists, and those of past releases.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::tree::{Tree, elements};

/// A command on the demo, with the members of its object and of the objects inside it.
struct Documented {
    line: &'static str,
    members: &'static str,
    /// A member that holds an object or a list of them, and the members of each.
    inner: &'static [(&'static str, &'static str)],
}

const FIELD: &str = "key pointer value origin overridden";
const LAYER: &str = "id file status reason wins loses";
const ITEM: &str = "capability name provider level file line state reason shadowed_by fix";
const DIAGNOSTIC: &str =
    "severity code message file line column pointer help related fatal from_launcher";
const PART: &str = "kind role label file line lines bytes estimated_tokens cut text item";
const TARGET: &str = "id version version_reason detected reason chosen";
const EXPLAIN: &str = "target version fields items layers file";
const DIFF: &str = "target version left right rows";

const READING_COMMANDS: &[Documented] = &[
    Documented {
        line: "show",
        members: "target version ok effective layers fields unused items diagnostics",
        inner: &[
            ("layers", LAYER),
            ("fields", FIELD),
            ("unused", "key pointer overridden"),
            ("items", ITEM),
            ("diagnostics", DIAGNOSTIC),
        ],
    },
    Documented {
        line: "explain compaction.enabled",
        members: EXPLAIN,
        inner: &[("fields", FIELD), ("fields", "rule")],
    },
    Documented {
        line: "explain standup",
        members: EXPLAIN,
        inner: &[("items", ITEM)],
    },
    Documented {
        line: "explain CLAUDE.md",
        members: EXPLAIN,
        inner: &[("layers", LAYER), ("file", "path read reason")],
    },
    Documented {
        line: "layers",
        members: "target version layers",
        inner: &[("layers", LAYER)],
    },
    Documented {
        line: "items",
        members: "target version items",
        inner: &[("items", ITEM)],
    },
    Documented {
        line: "check",
        members: "target version ok diagnostics",
        inner: &[("diagnostics", DIAGNOSTIC)],
    },
    Documented {
        line: "diff",
        members: DIFF,
        inner: &[("rows", "key change left right")],
    },
    Documented {
        line: "diff global effective --text",
        members: DIFF,
        inner: &[("rows", "change left right left_line right_line")],
    },
    Documented {
        line: "diff --against HEAD",
        members: "target version left right rows notes",
        inner: &[(
            "rows",
            "key kind change left left_file left_line right right_file right_line details",
        )],
    },
    Documented {
        line: "prompt",
        members: "target version text parts bytes estimated_tokens not_counted live notes error",
        inner: &[("parts", PART)],
    },
    Documented {
        line: "-t claude can run Bash 'ls && git push'",
        members: "target version verdict certain reason decided_by lost suggestion parts run notes",
        inner: &[(
            "parts",
            "command decides verdict certain reason decided_by lost suggestion",
        )],
    },
    Documented {
        line: "compare",
        members: "agents would_not_start differences rows",
        inner: &[
            ("rows", "capability name file differs agents"),
            ("differences", "key details left_agents right_agents advice"),
        ],
    },
    Documented {
        line: "search theme",
        members: "target version matches partial",
        inner: &[("matches", "key kind about takes value file line")],
    },
    Documented {
        line: "targets",
        members: "targets",
        inner: &[("targets", TARGET)],
    },
];

/// Asserts that `value` is an object with these members, or a list of one or more such objects.
#[track_caller]
fn assert_members(line: &str, value: &Value, members: &str) {
    let objects = match value {
        Value::Array(objects) => objects.as_slice(),
        object => std::slice::from_ref(object),
    };
    assert!(!objects.is_empty(), "{line}: no object has {members}");
    for object in objects {
        for member in members.split(' ') {
            assert!(
                object.get(member).is_some(),
                "{line}: no {member} in {object}"
            );
        }
    }
}

#[test]
fn every_reading_command_takes_json() {
    let tree = Tree::new(&[]);
    for command in READING_COMMANDS {
        let printed = tree.json(&format!("--demo {}", command.line));
        assert_members(command.line, &printed, command.members);
        for (name, members) in command.inner {
            assert_members(command.line, &printed[name], members);
        }
    }
}

#[test]
fn a_field_says_where_its_winner_and_its_losers_are() {
    let line = "--demo explain compaction.enabled";
    let explained = Tree::new(&[]).json(line);
    let field = &elements(&explained["fields"])[0];
    assert_members(line, &field["origin"], "layer file line");
    assert_members(line, &field["overridden"], "layer file line value");
}

#[test]
fn every_writing_command_takes_json() {
    let tree = Tree::new(&[]);
    let members = "target version file key changed written effective diff notes";
    for line in ["set topK 3", "unset topK", "undo"] {
        let printed = tree.json(line);
        assert_members(line, &printed, members);
        assert_eq!(printed["written"], true, "{line}");
    }
}

/// Adds a line such as `.layers[].id is a string` for `value` and for everything inside it.
fn describe(path: &str, value: &Value, descriptions: &mut BTreeSet<String>) {
    descriptions.insert(format!("{path} is there"));
    // What lies below these is the user's data, and no member of ours.
    let holds_settings = [".effective", ".value", ".definition"];
    if holds_settings.iter().any(|name| path.ends_with(name)) {
        return;
    }
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(elements) => {
            for element in elements {
                describe(&format!("{path}[]"), element, descriptions);
            }
            "a list"
        }
        Value::Object(members) => {
            for (name, member) in members {
                describe(&format!("{path}.{name}"), member, descriptions);
            }
            "an object"
        }
    };
    descriptions.insert(format!("{path} is {kind}"));
}

#[test]
fn show_still_prints_every_member_that_the_first_release_did() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/show-0.1.0");
    let tree = Tree::new(&[]);
    let mut released = BTreeSet::new();
    let mut current = BTreeSet::new();
    for target in ["xcsh", "insomnia", "takosumi", "claude"] {
        let saved = fs::read(fixtures.join(format!("{target}.json"))).unwrap();
        describe("", &serde_json::from_slice(&saved).unwrap(), &mut released);
        let printed = tree.json(&format!("--demo -t {target} show"));
        describe("", &printed, &mut current);
    }
    assert!(released.contains(".fields[].overridden[].line is a number"));
    let lost: Vec<_> = released.difference(&current).collect();
    assert!(lost.is_empty(), "no longer true: {lost:#?}");
}

#[test]
fn a_report_that_any_release_saved_opens_whole() {
    use whyconf::present::snapshot::Snapshot;

    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let of_release = |name| fs::read_dir(fixtures.join(name)).unwrap();
    for entry in of_release("show-0.1.0").chain(of_release("show-0.2.0")) {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let snapshot: Snapshot = serde_json::from_str(&text).unwrap();
        let written_again = serde_json::to_value(&snapshot).unwrap();
        assert_contains(&written_again, &serde_json::from_str(&text).unwrap());
    }
}

/// `whole` may have more members than `part`, at any depth, and no other difference.
#[track_caller]
fn assert_contains(whole: &Value, part: &Value) {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            for (name, member) in part {
                assert_contains(&whole[name], member);
            }
        }
        (Value::Array(whole), Value::Array(part)) if whole.len() == part.len() => {
            for (whole, part) in whole.iter().zip(part) {
                assert_contains(whole, part);
            }
        }
        _ => assert_eq!(whole, part),
    }
}
