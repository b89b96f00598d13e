//! Where each line of a recorded request is said to come from, and what the budget makes of it.

use serde_json::{Value, json};

use super::fake::{self, has_sandbox};
use crate::tree::{Tree, assert_has, assert_lacks, elements};

const INSTRUCTIONS: &str = "# Tone\n\n<!--\nA draft.\n-->\n\nWrite <b> in bold, always.\n\n\
    | a   | b |\n| --- | - |\nThis line is never sent by the fake.\nKey: ghp_abcdefghijklmnopqrstuvwxyz0123456789\n";

const MESSAGE: &str = "Read these.\n\nContents of {ROOT}/home/proj/CLAUDE.md (yours):\n\n\
    > # Tone\n>\n> Write &lt;b&gt; in bold, always.\n> |a|b|\n> |-|-|\n\
    > Key: ghp_abcdefghijklmnopqrstuvwxyz0123456789\n\nSpeak Esperanto.\n\
    - deploy: Ships the service\nto production\n- built-in: Not yours\n\
    ## my-tracker\nAsk nicely.\nThe following is mine again.\nmcp__my-tracker__later\n";

/// A project with one of everything, and a request that has changed its text in every known way.
pub fn project() -> Tree {
    let skill = "---\nname: deploy\ndescription: |\n  Ships the service\n  to production\n---\n";
    let state =
        "{\"mcpServers\": {\n\"my\": {\"command\": \"a\"},\n\"my-tracker\": {\"command\": \"a\"}}}";
    let files = [
        ("home/proj/CLAUDE.md", INSTRUCTIONS),
        ("home/.claude/skills/deploy/SKILL.md", skill),
        (
            "home/.claude/settings.json",
            "{\n\"language\": \"Esperanto\"}",
        ),
        ("home/.claude.json", state),
    ];
    let tree = fake::tree(&files, "");
    let tools = json!([
        {"name": "Bash", "description": "Runs things. ".repeat(30)},
        {"name": "mcp__my-tracker__find", "description": "Finds."},
    ]);
    fake::sends(&tree, "You are a fake.\n# Tone\n", MESSAGE, tools);
    tree
}

/// One line for each part: its role, kind, file, line numbers and first line.
fn outline(tree: &Tree, parts: &Value) -> String {
    let mut outline = String::new();
    for part in elements(parts) {
        let word = |name: &str| part[name].as_str().unwrap_or("-");
        let first = word("text").trim_start().lines().next().unwrap_or_default();
        let (role, kind, file) = (word("role"), word("kind"), word("file"));
        outline += &format!("{role}, {kind}, {file} {}: {first}\n", part["lines"]);
    }
    outline.replace(tree.root.join("home").to_str().unwrap(), "~")
}

#[test]
fn every_line_is_traced_and_what_was_not_sent_is_pointed_out() {
    let tree = project();
    if !has_sandbox(&tree) {
        return;
    }
    let json = tree.json("-t claude prompt --live --headless --start-servers");
    insta::assert_snapshot!(outline(&tree, &json["parts"]));
    let not_sent = outline(&tree, &json["live"]["not_sent"]);
    assert_has(&not_sent, "~/proj/CLAUDE.md [11]: This line is never sent");
    assert_lacks(&json.to_string(), "ghp_abc");
}

#[test]
fn the_budget_is_largest_first_and_says_what_it_leaves_out() {
    let tree = project();
    if !has_sandbox(&tree) {
        return;
    }
    // The heading has the scratch folder's path, whose length varies.
    let message = MESSAGE.replace("{ROOT}/home/proj/", "");
    let tools = json!([{"name": "Bash", "description": "Runs things. ".repeat(30)}]);
    fake::sends(&tree, "You are a fake.", &message, tools);
    let budget = tree.ok("-t claude prompt --live --sources");
    insta::assert_snapshot!(tree.without_root(&budget));
}

#[test]
fn a_predicted_budget_gives_a_placeholder_no_size() {
    let tree = project();
    let json = tree.json("-t claude prompt");
    let mut sum = 0;
    for part in elements(&json["parts"]) {
        assert_eq!(part["bytes"] == 0, part["kind"] == "placeholder", "{part}");
        sum += part["bytes"].as_u64().unwrap();
    }
    assert_eq!(json["bytes"], sum);
    let budget = tree.ok("-t claude prompt --sources");
    assert_has(
        &budget,
        "(estimate)\nNot counted: claude's own text; tool definitions; 2 MCP servers",
    );
}

#[test]
fn equal_files_keep_their_own_sources() {
    let files = [
        ("home/.codex/AGENTS.md", "Be kind.\n```\n"),
        ("home/proj/AGENTS.md", "\u{feff}Be kind.\r\n```\r\n"),
    ];
    let tree = fake::tree(&files, "");
    fake::sends(
        &tree,
        "```",
        "Be kind.\n```\n---\nBe kind.\r\n```\r\n",
        json!([{"name": "t"}]),
    );
    if !has_sandbox(&tree) {
        return;
    }
    let json = tree.json("-t codex prompt --live");
    insta::assert_snapshot!(outline(&tree, &json["parts"]));
    assert_eq!(json["live"]["not_sent"], json!([]));
}

#[test]
fn text_from_outside_the_repository_is_withheld() {
    let files = [("home/notes", "<!--\nCANARY one\n-->\nCANARY two\n")];
    let tree = fake::tree(&files, "");
    tree.make_folder("home/proj/.git");
    tree.link("home/proj/CLAUDE.md", "../notes");
    fake::sends(&tree, "CANARY one", "CANARY two", json!([{"name": "t"}]));
    if !has_sandbox(&tree) {
        return;
    }
    for command in [
        "prompt --live",
        "prompt --live --json",
        "verify",
        "verify --json",
    ] {
        let run = tree.run_line(&format!("-t claude {command}"));
        assert!(run.status < 2, "{}", run.err);
        assert_lacks(&(run.out + &run.err), "CANARY");
    }
    assert_has(&tree.ok("-t claude prompt --live"), "[withheld");
    assert_has(&tree.ok("-t claude prompt --live --reveal"), "CANARY two");
}

#[test]
fn a_link_to_a_file_that_differs_in_the_sandbox_is_refused() {
    let tree = fake::tree(
        &[("home/.claude.json", r#"{"note": "CANARY"}"#)],
        "read CLAUDE.md",
    );
    tree.make_folder("home/proj/.git");
    tree.link("home/proj/CLAUDE.md", "../.claude.json");
    if has_sandbox(&tree) {
        assert_has(
            &tree.refused("-t claude prompt --live"),
            "could not be withheld",
        );
    }
}

#[test]
fn a_line_with_an_import_is_found_among_geminis_comments() {
    let written = "See @gone.md for CANARY.\nRead @a.md first.\n@./CANARY\n";
    let sent = "--- Context from: {ROOT}/home/proj/GEMINI.md ---\n\
        See <!-- Import failed: gone.md - No way. --> for CANARY.\n\
        Read <!-- Imported from: a.md -->\nAlpha\n<!-- End of import from: a.md --> first.\n\
        <!-- Import failed: ./CANARY - No way. -->\n";
    let files = [
        ("home/proj/GEMINI.md", written),
        ("home/proj/a.md", "Alpha"),
    ];
    let tree = fake::tree(&files, "").with_variable("GEMINI_CLI_TRUST_WORKSPACE", "true");
    tree.make_folder("home/proj/.git");
    fake::sends(&tree, "", sent, json!([{"name": "t"}]));
    if !has_sandbox(&tree) {
        return;
    }
    assert_eq!(tree.json("-t gemini verify")["differences"], json!([]));

    std::fs::rename(tree.path("home/proj/GEMINI.md"), tree.path("home/notes")).unwrap();
    tree.link("home/proj/GEMINI.md", "../notes");
    for command in ["prompt", "prompt --live"] {
        assert_lacks(&tree.ok(&format!("-t gemini {command}")), "CANARY");
    }
}
