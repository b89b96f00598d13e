//! Rules of single targets that the recorded cases do not reach.

use serde_json::{Value, json};

use crate::tree::{CONFIG, Tree, assert_has, column, elements, find};

/// The least that insomnia starts with.
const POD: &str = "\
[pod]
name = 'p'
[model]
ref = 'ollama-local/llama3.1'
[[scope.allow]]
target = '.'
permission = 'write'
";
const INSOMNIA_MANIFEST: &str = "home/proj/.insomnia/manifest.toml";
const TAKOSUMI_MANIFEST: &str = "home/proj/.well-known/takosumi.json";

fn layer_status(tree: &Tree, id: &str) -> Value {
    let report = tree.json("layers");
    find(&report["layers"], "id", id)["status"].clone()
}

/// The part of a prompt whose text starts with `start`.
#[track_caller]
fn part_starting<'a>(prompt: &'a Value, start: &str) -> &'a Value {
    for part in elements(&prompt["parts"]) {
        if part["text"].as_str().unwrap().starts_with(start) {
            return part;
        }
    }
    panic!("no part starts with {start:?}: {}", prompt["parts"]);
}

#[cfg(unix)]
#[test]
fn an_xcsh_on_path_selects_edition_19_and_its_templates() {
    let system = "Own text.\n{{#each contextFiles}}\n{{content}}\n{{/each}}\n{{appendPrompt}}";
    let memory = "Memory: {{memory_summary}}";
    let tree = Tree::new(&[
        ("pkg/package.json", r#"{"version": "19.60.0"}"#),
        ("pkg/src/cli.ts", ""),
        ("pkg/src/prompts/system/system-prompt.md", system),
        ("pkg/src/prompts/memories/read-path.md", memory),
        ("home/proj/XCSH.md", "one\n\n\ntwo\n"),
    ]);
    let project = tree.cwd.to_str().unwrap().replace('/', "-");
    let summary = format!("home/.xcsh/agent/memories/-{project}--/memory_summary.md");
    tree.write(summary, "remembered\n");
    assert_eq!(tree.json("show")["version"], "manual");

    tree.link("bin/xcsh", "../pkg/src/cli.ts");
    let tree = tree.with_variable("PATH", "{ROOT}/bin");
    let version = "19 (xcsh is on PATH; 19.60.0 is installed, 19.54.0 is modelled)";
    assert_has(&tree.ok("targets"), version);

    let prompt = tree.json("prompt");
    assert_eq!(
        prompt["text"],
        "Own text.\none\n\ntwo\n\nMemory: remembered"
    );
    let second_paragraph = part_starting(&prompt, "two");
    assert_eq!(second_paragraph["file"], json!(tree.cwd.join("XCSH.md")));
    assert_eq!(second_paragraph["line"], 4);
}

#[test]
fn models_yml_is_ok_missing_or_in_error() {
    let tree = Tree::new(&[]);
    assert_eq!(layer_status(&tree, "models"), "missing");
    tree.write("home/.xcsh/agent/models.json", r#"{"providers": {}}"#);
    assert_eq!(layer_status(&tree, "models:json"), "loaded");
    for (text, status) in [
        ("providers: {a: {novel: 1}}", "loaded"),
        ("providers: {a: {baseUrl: 1}}", "broken"),
        ("", "broken"),
    ] {
        tree.write("home/.xcsh/agent/models.yml", text);
        assert_eq!(layer_status(&tree, "models"), status, "{text}");
        // xcsh starts even with a broken file.
        assert_eq!(tree.json("check")["ok"], true, "{text}");
    }
}

#[test]
fn rows_still_in_the_write_ahead_log_are_imported() {
    let script = r#"
        PRAGMA journal_mode=WAL;
        CREATE TABLE settings (key, value);
        INSERT INTO settings VALUES ('ask', '{"timeout": 3600000}');
    "#;
    let tree = Tree::new(&[]);
    // The row stays in the log for as long as this connection is open.
    let database = rusqlite::Connection::open(tree.path("home/.xcsh/agent/agent.db")).unwrap();
    database.execute_batch(script).unwrap();
    assert_eq!(tree.ok("get ask.timeout"), "4\n");
}

#[test]
fn an_inactive_item_names_the_setting_that_switches_it_on() {
    let tree = Tree::new(&[(CONFIG, ""), ("home/proj/.agents/commands/go.md", "x")]);
    let before = tree.json("--edition 19 items");
    let item = find(&before["items"], "name", "go");
    assert_eq!(item["state"], "disabled");

    let key = item["fix"]["key"].as_str().unwrap();
    let value = &item["fix"]["value"];
    tree.ok(&format!("--edition 19 set {key} '{value}'"));
    let after = tree.json("--edition 19 items");
    assert_eq!(find(&after["items"], "name", "go")["state"], "active");
}

/// A pod whose instruction is the template `a`, which includes `b` with this text.
fn insomnia_including(included: &str) -> Tree {
    let manifest = format!("{POD}[worker]\ninstruction = '$workspace/a'\n");
    let instruction = "first\n{% include 'b' %}\n{% if false %}\nnever\n{% endif %}last {{ date }}";
    Tree::new(&[
        (INSOMNIA_MANIFEST, &manifest),
        ("home/proj/.insomnia/prompts/a.md", instruction),
        ("home/proj/.insomnia/prompts/b.md", included),
    ])
}

#[test]
fn each_line_of_insomnias_prompt_is_traced_to_its_template() {
    let tree = insomnia_including("{{ 1 + 1 }}\nincluded");
    let prompt = tree.json("prompt");
    for (start, label, lines) in [
        ("first", "$workspace/a", json!([1])),
        ("2\nincluded", "$workspace/b", json!([1, 2])),
        ("\nlast", "$workspace/a", json!([2, 5])),
    ] {
        let part = part_starting(&prompt, start);
        assert_eq!(part["label"], label, "{start}");
        assert_eq!(part["lines"], lines, "{start}");
    }
}

#[test]
fn a_fault_in_an_included_template_is_placed_there() {
    let tree = insomnia_including("fine\n{{ nothing }}");
    let fault = &tree.json("check")["diagnostics"][0];
    assert_eq!(
        fault["file"],
        json!(tree.cwd.join(".insomnia/prompts/b.md"))
    );
    assert_eq!(fault["line"], 2);
    assert_has(&tree.run_line("prompt").out, "first\nfine");
}

#[test]
fn insomnia_keeps_file_faults_apart_from_what_the_launcher_supplies() {
    let manifest = "\
[model]
ref = 'anthropic/claude-opus-4-1'
[worker]
top_k = 'x'
max_turns = 0
";
    let report = Tree::new(&[(INSOMNIA_MANIFEST, manifest)]).json("check");
    let diagnostics = &report["diagnostics"];
    let pointers = json!([
        "/worker/top_k",
        "/worker/max_turns",
        "/pod/name",
        "/scope/allow",
        "/model/auth/kind",
    ]);
    assert_eq!(column(diagnostics, "pointer"), pointers);
    let from_launcher = json!([false, false, true, true, true]);
    assert_eq!(column(diagnostics, "from_launcher"), from_launcher);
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
    let report = Tree::new(&[(TAKOSUMI_MANIFEST, manifest)]).json("check");
    let mut errors = Vec::new();
    for diagnostic in elements(&report["diagnostics"]) {
        if diagnostic["severity"] == "error" {
            let code = diagnostic["code"].as_str().unwrap();
            errors.push(format!("{}: {code}", diagnostic["line"]));
        }
    }
    let expected = [
        "2: bad-choice",
        "4: bad-name",
        "5: credential",
        "6: unknown-member",
        "7: needs-newer-version",
    ];
    assert_eq!(errors, expected);

    let too_old = find(&report["diagnostics"], "code", "needs-newer-version");
    let help = "Set apiVersion to takosumi.com/v2 or later.";
    assert_eq!(too_old["help"], help);
}

#[test]
fn takosumi_shows_where_the_base_wins_silently() {
    let key = "installConfig.variableMapping.shop_name";
    let line = format!("--demo -t takosumi --base deploy/base.json explain {key}");
    let field = &Tree::new(&[]).json(&line)["fields"][0];
    assert_eq!(field["origin"]["layer"], "base");
    assert_eq!(field["overridden"][0]["layer"], "manifest");
}

#[test]
fn takosumi_needs_a_manifest_is_read_only_and_has_no_prompt() {
    let tree = Tree::new(&[]);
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
    assert_eq!(answer["verdict"], "ask");
    assert_eq!(answer["certain"], false);
    for (question, verdict) in [
        ("read a/.env", "deny"),
        ("read keep/.env", "allow"),
        ("run Bash 'cd a && cat .env'", "deny"),
        ("run Bash 'sort < .env'", "deny"),
        ("run Bash 'cat ../x'", "ask"),
        // The real program does not hold a wildcard against its Read denials.
        ("run Bash 'cat .en*'", "allow"),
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
    let (_, losses) = explained.split_once("Loses 3 settings\n").unwrap();
    let first_loss = losses.lines().next().unwrap();
    assert_has(first_loss, "permissions.deny");
}

#[test]
fn codex_marks_where_its_budget_cuts() {
    let tree = Tree::new(&[
        ("home/.codex/config.toml", "project_doc_max_bytes = 4\n"),
        ("home/proj/AGENTS.md", "abc夜"),
    ]);
    let prompt = tree.json("-t codex prompt");
    let last = elements(&prompt["parts"]).last().unwrap();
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
