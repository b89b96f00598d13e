//! `check --fix`.

use crate::tree::{CONFIG, Tree, assert_has};

const USER: &str = "home/.claude/settings.json";
const CODEX: &str = "home/.codex/config.toml";

#[track_caller]
fn assert_fixed(target: &str, file: &str, before: &str, after: &str) {
    let tree = Tree::new(&[(file, before)]);
    tree.ok(&format!("-t {target} check --fix --dry-run"));
    assert_eq!(tree.read(file), before);
    tree.ok(&format!("-t {target} check --fix"));
    assert_eq!(tree.read(file), after);
    assert_eq!(tree.codes(&format!("-t {target}")), [""; 0]);
    tree.ok("undo");
    assert_eq!(tree.read(file), before);
}

#[test]
fn each_kind_with_one_right_answer_is_fixed() {
    assert_fixed(
        "xcsh",
        CONFIG,
        "retry.maxRetries: 5\n",
        "retry:\n  maxRetries: 5\n",
    );
    assert_fixed("xcsh", CONFIG, "topK: \"5\" # few\n", "topK: 5 # few\n");
    assert_fixed(
        "codex",
        CODEX,
        "modle = 'a' # mine\n",
        "model = 'a' # mine\n",
    );
    assert_fixed(
        "claude",
        USER,
        r#"{"verbose": "True"}"#,
        r#"{"verbose": true}"#,
    );
}

#[test]
fn one_fix_uncovers_the_next_and_one_undo_takes_all_back() {
    let before = r#"{"permisions": {"denny": ["Read(a)"]}, "cleanupPeriodDays": "7",}"#;
    let after = r#"{"permissions": {"deny": ["Read(a)"]}, "cleanupPeriodDays": 7}"#;
    assert_fixed("claude", USER, before, after);
}

#[test]
fn a_fix_that_grants_is_offered_but_applied_only_by_name() {
    let granting = [
        r#"{"permissions": {"alow": ["Bash"]}}"#,
        r#"{"permisions": {"allow": ["Bash"]}}"#,
        r#"{"permissions.allow": ["Bash"]}"#,
        r#"{"enableAllProjectMcpServers": "true"}"#,
        r#"{"permissions": {"allow": ["Bash"]},}"#,
        r#"{"permissions": {"allow": ["Bash"]}, "cleanupPeriodDays": "7"}"#,
    ];
    for text in granting {
        let tree = Tree::new(&[(USER, text)]);
        tree.run_line("-t claude check --fix");
        assert_eq!(tree.read(USER), text);

        let report = tree.json("-t claude check");
        let command = report["diagnostics"][0]["fix"]["command"].as_str().unwrap();
        assert_has(command, "--at");
        tree.ok(command.strip_prefix("whyconf ").unwrap());
        assert_eq!(tree.codes("-t claude"), [""; 0], "{text}");
    }
}

#[test]
fn a_doubtful_fix_is_left_and_the_status_is_that_of_the_result() {
    let text = r#"{"modle": "a", "model": "b", "cleanupPeriodDays": "soon"}"#;
    let tree = Tree::new(&[(USER, text)]);
    assert_eq!(tree.run_line("-t claude check --fix").status, 1);
    assert_eq!(tree.read(USER), text);
}

#[test]
fn an_administrators_file_is_not_fixed() {
    let managed = "etc/claude-code/managed-settings.json";
    let tree = Tree::new(&[(managed, r#"{"modle": "a"}"#)]);
    tree.ok("-t claude check --fix");
    assert_eq!(tree.read(managed), r#"{"modle": "a"}"#);
}

#[test]
fn a_misplaced_key_is_moved_unless_it_grants_something_or_is_set_there_too() {
    let file = "home/.codex/config.toml";
    let tree = Tree::new(&[(file, "[features]\nhooks = true\nmodel = \"a\"\n")]);
    tree.ok("-t codex check --fix");
    assert_eq!(tree.ok("-t codex get model"), "a\n");

    for left_alone in [
        "[tui]\nsandbox_mode = \"danger-full-access\"\n",
        "model = \"a\"\n[tui]\nmodel = \"b\"\n",
    ] {
        tree.write(file, left_alone);
        tree.ok("-t codex check --fix");
        assert_eq!(tree.codes("-t codex"), ["misplaced-key"]);
        assert_eq!(tree.read(file), left_alone);
    }
}

#[test]
fn a_wrong_word_is_quoted_and_its_case_is_mended() {
    let file = "home/.codex/config.toml";
    let tree = Tree::new(&[(file, "model_verbosity = \"High\"\n")]);
    assert_has(&tree.run_line("-t codex check").out, "but is \"High\"");
    tree.ok("-t codex check --fix");
    assert_eq!(tree.read(file), "model_verbosity = \"high\"\n");

    tree.write(file, "model_verbosity = \"hunter2\"\n");
    assert_has(
        &tree.run_line("-t codex check").out,
        "but is something else",
    );
}
