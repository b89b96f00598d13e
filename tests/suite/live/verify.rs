//! The prediction against an account that the test has written for the fake.

use serde_json::{Value, json};

use super::fake::{self, has_sandbox};
use crate::tree::{Tree, assert_has, assert_lacks, column};

const SETTINGS: &str = r#"{
  "model": "haiku",
  "env": {"MY_TOKEN": "CANARY-of-ours"}
}"#;

/// A tree whose fake Claude Code agrees with the prediction in everything.
fn agreeing() -> Tree {
    let files = [
        ("home/.claude/settings.json", SETTINGS),
        (
            "home/.claude/skills/deploy/SKILL.md",
            "---\ndescription: Ships it\n---\n",
        ),
        (
            "home/proj/CLAUDE.md",
            "Always run the tests first.\nNever push to main.\n",
        ),
        (
            "home/proj/AGENTS.md",
            "PRIVATE prose that is meant for another agent.\n",
        ),
    ];
    let tree = fake::tree(&files, "");
    sends(
        &tree,
        "Always run the tests first.\nNever push to main.\n- deploy: Ships it",
    );
    accounts(&tree, serde_json::from_str(SETTINGS).unwrap(), "deploy");
    tree.write("bin/servers", "No MCP servers configured.");
    tree
}

fn sends(tree: &Tree, text: &str) {
    fake::sends(tree, "", text, json!([{"name": "t"}]));
}

fn accounts(tree: &Tree, settings: Value, skill: &str) {
    let mut effective = settings.clone();
    effective["disableAllHooks"] = json!(true);
    let sources = json!([
        {"source": "userSettings", "settings": settings},
        {"source": "flagSettings", "settings": {"disableAllHooks": true}},
    ]);
    let skills = json!([{"name": skill, "path": "/a/SKILL.md"}, {"name": "built-in"}]);
    let answers = [
        ("initialize", json!({})),
        (
            "get_settings",
            json!({"effective": effective, "sources": sources}),
        ),
        (
            "get_context_usage",
            json!({"skills": {"skillFrontmatter": skills}}),
        ),
    ];
    let line = |(id, answer)| {
        format!(
            "{}\n",
            json!({"response": {"request_id": id, "response": answer}})
        )
    };
    tree.write("bin/account", answers.map(line).concat());
}

#[test]
fn agreement_names_the_version_and_a_what_if_changes_only_the_prediction() {
    let tree = agreeing();
    if !has_sandbox(&tree) {
        return;
    }
    let text = tree.ok("-t claude verify");
    assert_has(&text, "Installed: claude 9.8.7");
    assert_has(&text, "The prediction agrees");
    let json = tree.json("-t claude verify --without user");
    assert_eq!(json["agrees"], false);
    assert_eq!(
        column(&json["differences"], "subject"),
        json!(["model", "env.MY_TOKEN"])
    );
    assert_lacks(&json.to_string(), "CANARY");
}

#[test]
fn each_difference_is_listed_with_masks() {
    let tree = agreeing();
    let settings = json!({"model": "opus", "env": {"MY_TOKEN": "CANARY-of-theirs"}, "new": 1});
    accounts(&tree, settings, "other");
    tree.write(
        "bin/servers",
        "Checking MCP server health\n\nextra: run it - ✗ Failed to connect\n",
    );
    let sent = "Always run the tests first.\nPRIVATE prose that is meant for another agent.";
    sends(&tree, sent);
    if !has_sandbox(&tree) {
        return;
    }
    let run = tree.run_line("-t claude verify");
    assert_eq!(run.status, 1, "{}", run.err);
    insta::assert_snapshot!(run.out);
    let report = tree.run_line("-t claude verify --bug-report").out;
    assert_has(
        &report,
        "settings: model (~/.claude/settings.json:2)\n  predicted: \"haiku\"",
    );
    for private in ["CANARY", "PRIVATE", tree.root.to_str().unwrap()] {
        assert_lacks(&report, private);
    }
}

#[test]
fn what_an_agent_gives_no_account_of_is_not_compared() {
    let tree = fake::tree(&[], "");
    tree.write("bin/servers", "No MCP servers configured.");
    tree.write("bin/skills", "A format that nobody knows.");
    if !has_sandbox(&tree) {
        return;
    }
    let json = tree.json("-t gemini verify");
    assert_eq!(json["agrees"], true);
    assert_eq!(
        column(&json["not_compared"], "topic"),
        json!(["settings", "skills"])
    );
}

#[test]
fn servers_are_not_compared_while_claude_has_an_approval_to_move() {
    let tree = agreeing();
    let project = tree.path("home/proj").display().to_string();
    let entry = json!({"hasTrustDialogAccepted": true, "enableAllProjectMcpServers": true});
    let state = json!({"projects": {project: entry}});
    tree.write("home/.claude.json", state.to_string());
    let servers = r#"{"mcpServers": {"db": {"command": "sh"}}}"#;
    tree.write("home/proj/.mcp.json", servers);
    if has_sandbox(&tree) {
        let json = tree.json("-t claude verify");
        assert_eq!(json["differences"], json!([]));
        assert_eq!(column(&json["not_compared"], "topic"), json!(["servers"]));
    }
}

#[test]
fn a_refusal_to_start_agrees_only_if_it_was_predicted() {
    let tree = fake::tree(&[], "exit No.");
    if !has_sandbox(&tree) {
        return;
    }
    assert_has(&tree.refused("-t codex verify"), "codex stopped too early");
    tree.write("home/.codex/config.toml", "model = [");
    assert_has(
        &tree.ok("-t codex verify"),
        "refuses to start, as predicted",
    );
    tree.write("bin/orders", "");
    assert_eq!(
        tree.json("-t codex verify")["differences"][0]["actual"],
        "starts"
    );
}

#[test]
fn a_value_that_the_account_cannot_judge_is_named() {
    let tree = agreeing().with_variable("ANTHROPIC_MODEL", "opus");
    if has_sandbox(&tree) {
        let text = tree.ok("-t claude verify");
        assert_has(
            &text,
            "not compared: claude does not say what it makes of model",
        );
    }
}

#[test]
fn codex_is_compared_on_what_a_layer_sets_and_not_on_its_other_defaults() {
    let tree = fake::tree(&[("home/.codex/config.toml", "model = 'a'")], "");
    let config = json!({"model": "a", "set_elsewhere": ["x"], "a_new_default": true});
    let origins = json!({"model": {}, "set_elsewhere.0": {}});
    let skills = json!([{"name": "its-own", "enabled": true, "scope": "system"}]);
    let settings = json!({"id": "settings", "result": {"config": config, "origins": origins}});
    let skills = json!({"id": "skills", "result": {"data": [{"skills": skills}]}});
    tree.write("bin/account", format!("{settings}\n{skills}\n"));
    tree.write("bin/servers", r#"[{"name": "off", "enabled": false}]"#);
    if has_sandbox(&tree) {
        let json = tree.json("-t codex verify");
        assert_eq!(
            column(&json["differences"], "subject"),
            json!(["set_elsewhere"])
        );
        assert_eq!(json["not_compared"], json!([]));
    }
}

#[test]
fn what_codex_fills_in_within_a_list_is_no_difference() {
    let hooks = "[[hooks.Stop]]\nhooks = [{type = 'command', command = 'true'}]";
    let tree = fake::tree(&[("home/.codex/config.toml", hooks)], "");
    if !has_sandbox(&tree) {
        return;
    }
    for (command, differing) in [("true", json!([])), ("false", json!(["hooks.Stop"]))] {
        let hook = json!({"type": "command", "command": command, "async": false});
        let config = json!({"hooks": {"Stop": [{"matcher": null, "hooks": [hook]}]}});
        let answer = json!({"id": "settings", "result": {"config": config, "origins": {}}});
        tree.write("bin/account", format!("{answer}\n{{\"id\":\"skills\"}}\n"));
        let json = tree.json("-t codex verify");
        assert_eq!(column(&json["differences"], "subject"), differing);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_model_that_the_sandbox_voids_is_not_compared() {
    let policy = r#"{"model": "sonnet", "env": {"HTTPS_PROXY": "corp"}}"#;
    let tree = fake::tree(&[("etc/claude-code/managed-settings.json", policy)], "");
    accounts(
        &tree,
        json!({"model": "opus", "env": {"HTTPS_PROXY": "corp"}}),
        "",
    );
    if has_sandbox(&tree) {
        let json = tree.json("-t claude verify");
        assert_lacks(&json["differences"].to_string(), "model");
        assert_has(&json["not_compared"].to_string(), "model");
    }
}

#[test]
fn what_omp_is_started_without_is_not_compared() {
    let files = [
        ("home/.omp/agent/config.yml", "extensions: [~/pack]"),
        (
            "home/pack/skills/a/SKILL.md",
            "---\ndescription: Does a\n---\n",
        ),
        (
            "home/pack/rules/r.md",
            "---\nalwaysApply: true\n---\nA rule.",
        ),
    ];
    let tree = fake::tree(&files, "");
    tree.write("bin/skills", r#"{"id":"commands","data":{"commands":[]}}"#);
    if has_sandbox(&tree) {
        let json = tree.json("-t omp verify");
        assert_eq!(json["differences"], json!([]));
        assert_has(&json["not_compared"].to_string(), "what packages");
        assert_has(&tree.ok("-t omp prompt --live --sources"), "what packages");
    }
}

#[test]
fn a_rule_that_omp_describes_in_its_own_words_is_found() {
    let rule = "---\napplyTo: '**/*.go'\n---\nText.";
    let tree = fake::tree(
        &[("home/proj/.github/instructions/go.instructions.md", rule)],
        "",
    );
    if has_sandbox(&tree) {
        let differences = || tree.json("-t omp verify")["differences"].clone();
        assert_eq!(column(&differences(), "subject"), json!(["rule go"]));
        fake::sends(
            &tree,
            "- go (**/*.go): For Go files",
            "",
            json!([{"name": "Tool"}]),
        );
        assert_eq!(differences(), json!([]));
    }
}

#[test]
fn text_that_may_be_in_a_picture_is_not_missed() {
    let tree = fake::tree(&[("home/proj/AGENTS.md", "A rule of the project.")], "");
    let content = json!([{"type": "image", "source": {"data": "AAAA"}}, {"text": "whyconf-probe"}]);
    let request = json!({"messages": [{"content": content}], "tools": [{"name": "Tool"}]});
    tree.write("bin/request.json", request.to_string());
    if has_sandbox(&tree) {
        let json = tree.json("-t omp verify");
        assert_eq!(json["differences"], json!([]));
        assert_has(&json["not_compared"].to_string(), "pictures");
        assert_has(&tree.ok("-t omp prompt --live --sources"), "pictures");
    }
}
