//! `check` for a whole project, as CI and a pre-commit hook run it.

use serde_json::{Value, json};
use strum::{EnumMessage, IntoEnumIterator};
use whyconf::model::Code;

use crate::tree::{Tree, assert_has, assert_lacks, column, elements};

const SHARED: &str = "home/proj/.claude/settings.json";
const LOCAL: &str = "home/proj/.claude/settings.local.json";
const CI: &str = "check --all --project-only --strict";

/// Made at run time, so that no scanner takes this file for a leak.
fn token() -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let body: String = (0..36).map(|_| random.alphanumeric()).collect();
    format!("ghp_{body}")
}

fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    tree.git("init -q");
    tree
}

/// Each problem as "code file".
fn problems(tree: &Tree, line: &str) -> Vec<String> {
    let run = tree.run_line(&format!("--json {line}"));
    let json: Value = serde_json::from_str(&run.out).expect(&run.err);
    let mut found = Vec::new();
    for problem in elements(&json["diagnostics"]) {
        let file = problem["file"].as_str().unwrap_or_default();
        let file = file.split_once("/proj/").map_or(file, |(_, inside)| inside);
        found.push(format!("{} {file}", problem["code"].as_str().unwrap()));
    }
    found
}

#[test]
fn all_covers_every_target_and_folder_and_reports_a_problem_once() {
    let tree = repository(&[
        ("home/proj/.codex/config.toml", "model = ["),
        ("home/proj/api/.codex/config.toml", "model = 'm'"),
        ("home/proj/web/.claude/settings.json", "{"),
        ("home/proj/tools/.mcp.json", "{"),
    ]);
    let expected = [
        "syntax .codex/config.toml",
        "syntax tools/.mcp.json",
        "syntax web/.claude/settings.json",
    ];
    assert_eq!(problems(&tree, CI), expected);
    assert_eq!(problems(&tree, &format!("-C api {CI}")), expected);
    assert_eq!(problems(&tree, &format!("-t codex {CI}")), expected[..1]);

    let run = tree.run_line(CI);
    assert_eq!(run.status, 1);
    assert_has(&run.out, "at web/.claude/settings.json:1");
    assert_has(&run.out, "Checked codex in 2 folders, claude in 2 folders.");
}

#[test]
fn the_walk_obeys_ignore_files_but_not_for_what_is_committed() {
    let tree = repository(&[
        ("home/proj/.gitignore", "build/\nforced/\n"),
        ("home/proj/.ignore", "fixtures/\n"),
        ("home/proj/build/.claude/settings.json", "{"),
        ("home/proj/fixtures/.claude/settings.json", "{"),
        ("home/proj/node_modules/a/.claude/settings.json", "{"),
        ("home/proj/forced/deep/.claude/settings.json", "{"),
    ]);
    tree.git("add -f forced fixtures");
    assert_eq!(
        problems(&tree, CI),
        ["syntax forced/deep/.claude/settings.json"]
    );
}

#[test]
fn project_only_leaves_out_the_machine_and_assumes_trust() {
    let shared = r#"{"permissions": {"allow": ["Bash(make *)"]}, "hooks": {"Stop": [{"hooks": [
        {"type": "command", "command": "/opt/tools/notify"},
        {"type": "command", "command": "./build/notify"}]}]}}"#;
    let servers = r#"{"mcpServers": {"a": {"command": "absent", "env": {"A": "${UNSET}"}}}}"#;
    let tree = repository(&[
        (SHARED, shared),
        (LOCAL, "{"),
        ("home/proj/.gitignore", "build/\n"),
        ("home/proj/.mcp.json", servers),
        ("home/proj/.codex/config.toml", "model = 'm'"),
        ("home/proj/.gemini/settings.json", "{}"),
        ("home/.mcp.json", "{"),
        ("home/.claude/settings.json", "{"),
        ("home/.codex/config.toml", "["),
        ("etc/codex/config.toml", "["),
    ]);
    assert_eq!(tree.run_line("check --all").status, 1);
    assert_eq!(problems(&tree, CI), [""; 0]);
    assert_has(&tree.ok("check --project-only --strict"), "claude accepts");

    tree.git("add -f .claude/settings.local.json");
    assert_eq!(problems(&tree, CI), ["syntax .claude/settings.local.json"]);
}

#[test]
fn strict_fails_for_a_warning_unless_its_code_is_ignored() {
    let tree = repository(&[(SHARED, r#"{"permisions": {}}"#)]);
    tree.ok("check --all");
    let strict = tree.run_line("check --strict");
    assert_eq!(strict.status, 1);
    assert_has(&strict.out, "With --strict a warning fails");
    assert_has(
        &tree.ok("check --strict --ignore unknown-key"),
        "0 warnings, 1 ignored.",
    );

    let misspelt = tree.run_line("check --ignore unknown-keys");
    assert_eq!(misspelt.status, 2);
    assert_has(&misspelt.err, "did you mean unknown-key?");
}

#[test]
fn an_ignored_error_passes_but_the_verdict_stays_true() {
    let tree = repository(&[("home/.codex/config.toml", "[")]);
    let json = tree.json("-t codex check --ignore syntax");
    assert_eq!(json!([json["ok"], json["passed"]]), json!([false, true]));
    assert_has(&tree.ok("-t codex check --ignore syntax"), "codex rejects");
}

#[test]
fn a_credential_is_a_warning_only_where_others_would_get_it() {
    let settings = format!(r#"{{"env": {{"GITHUB_TOKEN": "{}"}}}}"#, token());
    let tree = repository(&[
        (SHARED, &settings),
        (LOCAL, &settings),
        ("home/.claude/settings.json", &settings),
        ("home/proj/CLAUDE.md", &format!("Log in with {}.", token())),
    ]);
    let shared = [
        "shared-secret .claude/settings.json",
        "shared-secret CLAUDE.md",
    ];
    assert_eq!(problems(&tree, "check"), shared);
    for line in ["check", "check --format github", "--json check", CI] {
        assert_lacks(&tree.run_line(line).out, &token()[4..]);
    }

    tree.write("home/proj/.gitignore", "CLAUDE.md\n");
    tree.git("add .claude/settings.local.json");
    let local = "shared-secret .claude/settings.local.json";
    assert_eq!(problems(&tree, "check"), [shared[0], local]);
}

#[test]
fn a_credential_that_comes_from_a_variable_is_no_warning() {
    let servers = r#"{"mcpServers": {"a": {"command": "a", "env": {"API_KEY": "${KEY}"}}}}"#;
    let tree = repository(&[("home/proj/.mcp.json", servers)]).with_variable("KEY", &token());
    assert_lacks(&tree.ok("-t claude check"), "shared-secret");
}

#[test]
fn all_says_what_it_has_checked() {
    let tree = repository(&[]);
    assert_has(&tree.ok(CI), "Nothing was checked");
    assert_has(&tree.refused("check --all -C .."), "is no project");
    tree.write(SHARED, "{}");
    assert_eq!(
        column(&tree.json(CI)["checked"], "target"),
        json!(["claude"])
    );
}

/// With `INSTA_UPDATE=always`, it writes the table instead.
#[test]
fn the_manual_lists_all_codes() {
    const HEAD: &str = "| code | meaning |\n| --- | --- |\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/codes.md");
    let manual = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (introduction, _) = manual.split_once(HEAD).unwrap();

    let mut codes: Vec<Code> = Code::iter().collect();
    codes.sort_by_key(|code| code.name());
    let mut wanted = format!("{introduction}{HEAD}");
    for code in codes {
        let meaning = code.get_documentation().expect("each code has a comment");
        wanted += &format!("| `{code}` | {} |\n", meaning.trim().replace('\n', " "));
    }
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        return std::fs::write(path, wanted).unwrap();
    }
    let advice = "docs/codes.md is out of date; run INSTA_UPDATE=always cargo test codes";
    assert!(manual == wanted, "{advice}");
}
