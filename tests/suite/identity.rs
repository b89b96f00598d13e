//! Neither a list's index nor a path's spelling is taken for an identity.

use serde_json::json;

use crate::tree::{Tree, assert_has, assert_lacks, column, elements, find};

const USER: &str = "home/.claude/settings.json";
const PROJECT: &str = "home/proj/.claude/settings.json";

fn deny(rules: &[&str]) -> String {
    json!({ "permissions": { "deny": rules } }).to_string()
}

#[test]
fn a_problem_is_shown_with_the_element_that_has_it() {
    let tree = Tree::new(&[(USER, &deny(&["Read(a)"])), (PROJECT, &deny(&["bash(x)"]))]);
    assert_lacks(
        &tree.ok("-t claude explain permissions.deny.0"),
        "rule is dropped",
    );
    assert_has(
        &tree.ok("-t claude explain permissions.deny.1"),
        "rule is dropped",
    );
}

#[test]
fn a_repeated_element_is_a_loser() {
    let tree = Tree::new(&[(USER, &deny(&["Read(a)"])), (PROJECT, &deny(&["Read(a)"]))]);
    let report = tree.json("-t claude show");
    let field = find(&report["fields"], "key", "permissions.deny.0");
    assert_eq!(column(&field["overridden"], "layer"), json!(["project"]));
}

#[test]
fn a_linked_home_is_no_project() {
    let tree = Tree::new(&[
        (USER, r#"{"model": "old"}"#),
        (
            "home/.claude/skills/s/SKILL.md",
            "---\ndescription: d\n---\n",
        ),
        ("home/proj/.codex/config.toml", ""),
    ]);
    tree.link("link", "home");
    let tree = tree.with_variable("HOME", "{ROOT}/link");
    assert_eq!(tree.json("show")["target"], "codex");
    assert_eq!(
        elements(&tree.json("-t claude items skills")["items"]).len(),
        1
    );
    let edit = tree.json("-t claude -C .. set model new --dry-run");
    assert_eq!(edit["effective"], "new");
}

#[test]
fn a_preview_sees_the_edit_under_every_name_of_the_file() {
    let by_symbolic_link = Tree::new(&[(USER, r#"{"model": "old"}"#)]);
    by_symbolic_link.link(PROJECT, "../../.claude/settings.json");
    let by_hard_link = Tree::new(&[(USER, r#"{"model": "old"}"#)]);
    std::fs::hard_link(by_hard_link.path(USER), by_hard_link.path(PROJECT)).unwrap();
    for tree in [by_symbolic_link, by_hard_link] {
        let edit = tree.json("-t claude --reveal set model new --dry-run");
        assert_eq!(edit["effective"], "new");
    }
}

#[test]
fn an_ignore_file_counts_as_read() {
    let tree = Tree::new(&[
        ("home/proj/.git/HEAD", ""),
        ("home/proj/.gitignore", "b.md\n"),
        ("home/proj/.xcsh/commands/b.md", "x"),
    ]);
    assert_eq!(
        tree.json("-t xcsh explain ./.gitignore")["file"]["read"],
        true
    );
}

#[test]
fn a_secret_in_a_key_is_masked_and_two_stay_apart() {
    let entry =
        |token: &str| format!("[projects.'https://me:{token}@host/x']\ntrust_level = 'trusted'\n");
    let config = entry("q7Zx9Lm2Vb8Nc4Rt6Yw") + &entry("Kp3Ws8Dn5Hj2Gf7Bv4Tc");
    let tree = Tree::new(&[("home/.codex/config.toml", &config)]);
    let shown = tree.ok("-t codex show projects");
    assert_lacks(&shown, "q7Zx9");
    assert_lacks(&shown, "Kp3Ws");
    assert_eq!(shown.matches("trust_level").count(), 2, "{shown}");
}

#[test]
fn an_unknown_layer_is_an_error_in_every_command() {
    let tree = Tree::new(&[(USER, "{}")]);
    for command in [
        "get model",
        "set model b",
        "undo",
        "can read x",
        "explain ./x",
    ] {
        let message = tree.refused(&format!("-t claude --without nowhere {command}"));
        assert_has(&message, "--without nowhere");
    }
}

#[test]
fn a_tracked_local_file_grants_nothing_whatever_the_form_of_the_index() {
    let allow = r#"{"permissions": {"allow": ["Bash(make *)"]}}"#;
    let forms = [
        ("init", "update-index --index-version 2"),
        ("init", "update-index --index-version 4"),
        ("init", "update-index --split-index"),
        ("init --object-format sha256", "status"),
    ];
    for (init, change) in forms {
        let tree = Tree::new(&[
            ("home/proj/.claude/settings.local.json", allow),
            ("home/proj/a", ""),
        ]);
        let verdict = || tree.json("-t claude can run Bash 'make all'")["verdict"].clone();
        tree.git(init);
        tree.git("add a");
        tree.git(change);
        assert_eq!(verdict(), "allow", "untracked: {init}, {change}");
        tree.git("add --force .");
        tree.git(change);
        assert_eq!(verdict(), "ask", "tracked: {init}, {change}");
        tree.write("home/proj/.git/index", "damaged");
        assert_eq!(verdict(), "ask", "with a damaged index");
    }
}
