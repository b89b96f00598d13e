//! Rules of single targets that the recorded cases do not reach.

use serde_json::{Value, json};

use crate::tree::{CONFIG, Tree, assert_has};

const POD: &str = "[pod]\nname = 'p'\n[model]\nref = 'ollama-local/llama3.1'\n[[scope.allow]]\ntarget = '.'\npermission = 'write'\n";
const MANIFEST: &str = "home/proj/.well-known/takosumi.json";

fn layer_status(report: &Value, id: &str) -> Value {
    report["layers"]
        .as_array()
        .unwrap()
        .iter()
        .find(|layer| layer["id"] == id)
        .unwrap()["status"]
        .clone()
}

#[cfg(unix)]
#[test]
fn an_xcsh_on_path_selects_edition_19_and_its_templates() {
    let tree = Tree::new(&[
        ("pkg/package.json", r#"{"version": "19.60.0"}"#),
        ("pkg/src/cli.ts", ""),
        (
            "pkg/src/prompts/system/system-prompt.md",
            "Own text.\n{{#each contextFiles}}\n{{content}}\n{{/each}}\n{{appendPrompt}}",
        ),
        (
            "pkg/src/prompts/memories/read-path.md",
            "Memory: {{memory_summary}}",
        ),
        ("home/proj/XCSH.md", "one\n\n\ntwo\n"),
    ]);
    assert_eq!(tree.json("show")["version"], "manual");
    std::os::unix::fs::symlink("../pkg/src/cli.ts", tree.path("bin/xcsh")).unwrap();
    let memory = format!(
        "home/.xcsh/agent/memories/-{}--/memory_summary.md",
        tree.cwd.to_str().unwrap().replace('/', "-")
    );
    tree.write(memory, "remembered\n");
    let tree = tree.with_variable("PATH", "{ROOT}/bin");
    assert_has(
        &tree.ok("targets"),
        "19 (xcsh is on PATH; 19.60.0 is installed, 19.54.0 is modelled)",
    );
    let prompt = tree.json("prompt");
    assert_eq!(
        prompt["text"],
        "Own text.\none\n\ntwo\n\nMemory: remembered"
    );
    let two = prompt["parts"]
        .as_array()
        .unwrap()
        .iter()
        .find(|part| part["text"].as_str().unwrap().starts_with("two"))
        .unwrap();
    assert_eq!(
        (&two["file"], &two["line"]),
        (&json!(tree.cwd.join("XCSH.md")), &json!(4))
    );
}

#[test]
fn models_yml_is_ok_missing_or_in_error() {
    let tree = Tree::new(&[]);
    assert_eq!(layer_status(&tree.json("layers"), "models"), "missing");
    tree.write("home/.xcsh/agent/models.json", r#"{"providers": {}}"#);
    assert_eq!(layer_status(&tree.json("layers"), "models:json"), "loaded");
    for (text, status) in [
        ("providers: {a: {novel: 1}}", "loaded"),
        ("providers: {a: {baseUrl: 1}}", "broken"),
        ("", "broken"),
    ] {
        tree.write("home/.xcsh/agent/models.yml", text);
        assert_eq!(
            (
                layer_status(&tree.json("layers"), "models"),
                &tree.json("check")["ok"]
            ),
            (json!(status), &json!(true)),
            "{text}"
        );
    }
}

#[test]
fn rows_still_in_the_write_ahead_log_are_imported() {
    let tree = Tree::new(&[]);
    let database = rusqlite::Connection::open(tree.path("home/.xcsh/agent/agent.db")).unwrap();
    database.execute_batch("PRAGMA journal_mode=WAL; CREATE TABLE settings (key, value); INSERT INTO settings VALUES ('ask', '{\"timeout\": 3600000}');").unwrap();
    assert_eq!(tree.ok("get ask.timeout"), "4\n");
}

#[test]
fn an_inactive_item_names_the_setting_that_switches_it_on() {
    let tree = Tree::new(&[(CONFIG, ""), ("home/proj/.agents/commands/go.md", "x")]);
    let fix = tree.json("--edition 19 items")["items"][0]["fix"].clone();
    tree.ok(&format!(
        "--edition 19 set {} '{}'",
        fix["key"].as_str().unwrap(),
        fix["value"]
    ));
    assert_eq!(
        tree.json("--edition 19 items")["items"][0]["state"],
        "active"
    );
}

#[test]
fn each_line_of_insomnias_prompt_is_traced_to_its_template() {
    let tree = Tree::new(&[
        (
            "home/proj/.insomnia/manifest.toml",
            &format!("{POD}[worker]\ninstruction = '$workspace/a'\n"),
        ),
        (
            "home/proj/.insomnia/prompts/a.md",
            "first\n{% include 'b' %}\n{% if false %}\nnever\n{% endif %}last {{ date }}",
        ),
        ("home/proj/.insomnia/prompts/b.md", "{{ 1 + 1 }}\nincluded"),
    ]);
    let report = tree
        .inspector("insomnia")
        .report(whyconf::inspect::Need::Prompt)
        .unwrap();
    let parts = report.prompt.unwrap().parts;
    let lines = whyconf::model::traced_lines(&parts);
    let traced: Vec<_> = lines
        .iter()
        .take(4)
        .map(|line| {
            (
                &line.text[..1],
                parts[line.part].label.as_str(),
                line.line.unwrap(),
            )
        })
        .collect();
    assert_eq!(
        traced,
        [
            ("f", "$workspace/a", 1),
            ("2", "$workspace/b", 1),
            ("i", "$workspace/b", 2),
            ("l", "$workspace/a", 5)
        ]
    );

    tree.write("home/proj/.insomnia/prompts/b.md", "fine\n{{ nothing }}");
    let fault = &tree.json("check")["diagnostics"][0];
    assert_eq!(
        (&fault["file"], &fault["line"]),
        (&json!(tree.cwd.join(".insomnia/prompts/b.md")), &json!(2))
    );
    assert_has(&tree.run_line("prompt").out, "first\nfine");
}

#[test]
fn insomnia_keeps_file_faults_apart_from_what_the_launcher_supplies() {
    let tree = Tree::new(&[(
        "home/proj/.insomnia/manifest.toml",
        "[model]\nref = 'anthropic/claude-opus-4-1'\n[worker]\ntop_k = 'x'\nmax_turns = 0\n",
    )]);
    let report = tree.json("check");
    let found: Vec<_> = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| {
            (
                problem["pointer"].as_str().unwrap(),
                problem["from_launcher"] == true,
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            ("/worker/top_k", false),
            ("/worker/max_turns", false),
            ("/pod/name", true),
            ("/scope/allow", true),
            ("/model/auth/kind", true)
        ]
    );
}

#[test]
fn five_unrelated_mistakes_are_reported_on_five_lines() {
    let manifest = r#"{"apiVersion": "takosumi.com/v1",
        "kind": "Repo",
        "install": {"modules": {".": {"inputs": [{"source": {"kind": "user"},
            "name": "my-name",
            "label": {"ja": "名前", "en": "Token value"},
            "requierd": true}],
            "interfaces": []}}}}"#;
    let report = Tree::new(&[(MANIFEST, manifest)]).json("check");
    let errors: Vec<_> = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|problem| problem["severity"] == "error")
        .collect();
    let found: Vec<_> = errors
        .iter()
        .map(|error| {
            (
                error["line"].as_u64().unwrap(),
                error["code"].as_str().unwrap(),
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            (2, "bad-choice"),
            (4, "bad-name"),
            (5, "credential"),
            (6, "unknown-member"),
            (7, "needs-newer-version")
        ]
    );
    assert_eq!(
        errors[4]["help"],
        "Set apiVersion to takosumi.com/v2 or later."
    );
}

#[test]
fn takosumi_shows_where_the_base_wins_silently_and_is_read_only() {
    let tree = Tree::new(&[]);
    let field = &tree
        .json("--demo -t takosumi --base deploy/base.json explain installConfig.variableMapping.shop_name")["fields"]
        [0];
    assert_eq!(
        (&field["origin"]["layer"], &field["overridden"][0]["layer"]),
        (&json!("base"), &json!("manifest"))
    );
    assert_eq!(tree.codes("-t takosumi"), ["no-manifest"]);
    assert_has(&tree.refused("-t takosumi set kind x"), "read-only");
    assert_eq!(tree.run_line("-t takosumi prompt").status, 1);
}

#[test]
fn claude_never_guesses_allow() {
    let tree = Tree::new(&[(
        "home/.claude/settings.json",
        r#"{"permissions": {"defaultMode": "auto", "deny": ["Read(.env)", "Read(!keep/.env)"]}}"#,
    )]);
    let answer = tree.json("can run Bash make");
    assert_eq!(
        (&answer["verdict"], &answer["certain"]),
        (&json!("ask"), &json!(false))
    );
    for (question, verdict) in [
        ("read a/.env", "deny"),
        ("read keep/.env", "allow"),
        ("run Bash 'cd a && cat .env'", "deny"),
        ("run Bash 'sort < .env'", "deny"),
        ("run Bash 'cat ../x'", "ask"),
        ("run Bash 'cat .en*'", "ask"),
        ("run Bash 'find . -delete'", "ask"),
        ("run Bash 'git branch -D main'", "ask"),
        ("run Bash 'echo $HOME'", "ask"),
        ("run Bash 'ls | xargs cat'", "ask"),
    ] {
        assert_eq!(
            tree.json(&format!("can {question}"))["verdict"],
            verdict,
            "{question}"
        );
    }
}

#[test]
fn what_a_skipped_file_loses_starts_with_its_deny_rules() {
    let tree = Tree::new(&[(
        "home/proj/.claude/settings.json",
        r#"{"model": 1, "permissions": {"allow": ["Read"], "deny": ["Bash(rm *)"]}}"#,
    )]);
    let explained = tree.ok("explain project");
    assert_has(
        explained
            .split("Loses 3 fields\n")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap(),
        "permissions.deny",
    );
}

#[test]
fn codex_marks_where_its_budget_cuts() {
    let tree = Tree::new(&[
        ("home/.codex/config.toml", "project_doc_max_bytes = 4\n"),
        ("home/proj/AGENTS.md", "abc夜"),
    ]);
    let prompt = tree.json("-t codex prompt");
    let last = prompt["parts"].as_array().unwrap().last().unwrap();
    assert_eq!(last["text"], "abc\u{fffd}");
    assert_has(last["cut"].as_str().unwrap(), "keeps 4 of its 6 bytes");
}

#[test]
fn an_unknown_key_may_be_newer_than_the_version_modelled() {
    let tree = Tree::new(&[("home/.gemini/settings.json", r#"{"somethingNovel": 1}"#)]);
    assert_has(
        &tree.ok("check"),
        "It may be newer than the version modelled: gemini 0.72.0.",
    );
}
