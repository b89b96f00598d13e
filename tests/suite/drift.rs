//! `compare`: where agents differ, and what would join them.

use serde_json::{Value, json};

use crate::session::Session;
use crate::tree::{Tree, assert_has, assert_lacks, column, find};

const CLAUDE_MD: &str = "home/proj/CLAUDE.md";
const AGENTS_MD: &str = "home/proj/AGENTS.md";
const CODEX_CONFIG: &str = "home/.codex/config.toml";

/// A repository in which Claude Code and Codex are in use.
fn two_agents(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(&[
        ("home/proj/.git/HEAD", "ref: refs/heads/main\n"),
        ("home/.claude/settings.json", "{}"),
        (CODEX_CONFIG, ""),
    ]);
    for (name, text) in files {
        tree.write(name, text);
    }
    tree
}

fn differences(tree: &Tree) -> Value {
    tree.json("compare claude codex")["differences"].clone()
}

fn advice(tree: &Tree) -> String {
    differences(tree)[0]["advice"].as_str().unwrap().to_owned()
}

/// Runs the command at the end of the advice, as a user would.
fn run_advised_command(tree: &Tree) {
    let advice = advice(tree);
    let command = advice.split('`').nth(1).unwrap();
    let mut shell = tree.command("/bin/sh");
    shell.env("PATH", std::env::var_os("PATH").unwrap());
    assert!(shell.args(["-c", command]).status().unwrap().success());
}

#[test]
fn different_instructions_are_diffed_and_an_import_joins_them() {
    let tree = two_agents(&[
        (CLAUDE_MD, "Be brief.\n\nUse npm.\n"),
        (AGENTS_MD, "Use pnpm.\r\nBe brief.\r\n"),
    ]);
    let details = &differences(&tree)[0]["details"];
    assert_eq!(column(details, "left"), json!(["Use npm."]));
    assert_eq!(column(details, "right"), json!(["Use pnpm."]));
    assert_eq!(details[0]["left_line"], 3);
    assert_has(&advice(&tree), "add the line `@AGENTS.md` to CLAUDE.md");

    tree.write(CLAUDE_MD, "@AGENTS.md\nUse npm.\n");
    assert_has(&advice(&tree), "move them to AGENTS.md");
    tree.write(CLAUDE_MD, "@AGENTS.md\n");
    assert_eq!(differences(&tree), json!([]));
}

#[test]
fn the_suggested_link_gives_an_agent_what_it_lacks() {
    for file in [CLAUDE_MD, "home/.claude/CLAUDE.md", "home/.codex/AGENTS.md"] {
        let tree = two_agents(&[(file, "Use npm.\n")]);
        run_advised_command(&tree);
        assert_eq!(differences(&tree), json!([]), "{file}");
    }
}

#[test]
fn lines_that_differ_only_in_a_secret_are_not_taken_for_equal() {
    let tree = two_agents(&[
        (CLAUDE_MD, "Use A_TOKEN=first-secret-1\n"),
        (AGENTS_MD, "Use A_TOKEN=other-secret-2\n"),
    ]);
    assert_eq!(differences(&tree)[0]["change"], "unknown");
    assert_lacks(&tree.ok("compare"), "-secret-");
}

#[test]
fn servers_of_one_name_are_compared_across_formats() {
    let claude = r#"{"mcpServers": {
        "db": {"type": "stdio", "command": "pg", "args": ["--host", "staging"], "env": {}},
        "docs": {"type": "http", "url": "https://docs.example"}}}"#;
    let codex = "[mcp_servers.db]\ncommand = 'pg'\nargs = ['--host', 'live']\n\
        [mcp_servers.docs]\nurl = 'https://docs.example'\nstartup_timeout_sec = 5\n";
    let tree = two_agents(&[("home/proj/.mcp.json", claude), (CODEX_CONFIG, codex)]);
    let found = differences(&tree);
    assert_eq!(column(&found, "key"), json!(["mcps:db"]));
    assert_eq!(column(&found[0]["details"], "member"), json!(["args"]));
    assert_eq!(found[0]["right_agents"], json!(["codex"]));
}

#[test]
fn an_agent_that_would_not_start_is_named_first() {
    let tree = two_agents(&[(AGENTS_MD, "Hello\n"), (CODEX_CONFIG, "model = [")]);
    assert!(tree.ok("compare").starts_with("✗ codex would not start"));
    let stopped = &tree.json("compare")["would_not_start"];
    assert_eq!(find(stopped, "agent", "codex")["line"], 1);
}

#[test]
fn the_compare_screen_opens_the_diff_and_sees_it_mended() {
    let tree = two_agents(&[(CLAUDE_MD, "Use npm.\n"), (AGENTS_MD, "Use pnpm.\n")]);
    let mut session = Session::start(tree.inspector("claude"), (130, 30));
    assert_has(&session.press("7"), "@AGENTS.md");
    assert_has(&session.selected(), "project instructions");
    session.press("Enter");
    assert_has(&session.selected(), "Use pnpm.");
    tree.write(CLAUDE_MD, "@AGENTS.md\n");
    assert_has(&session.press("R"), "These agents agree now");
}
