//! A secret in every kind of place, looked for in every output. Each one contains [`MARK`].

use whyconf::model::MASK;

use crate::session::Session;
use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has, assert_lacks, elements, snapshot};

const MARK: &str = "Zq9";

const SERVERS: &str = r#""mcpServers": {
  "a": {"command": "run", "args": ["--token", "Zq9-argument", "--api-key=Zq9-joined"], "env": {"PLAIN": "Zq9-env"}},
  "b": {"type": "http", "url": "https://me:Zq9-url@host/?key=Zq9-query", "headers": {"X-Own": "Zq9-header", "Y": "${FROM_ENV}"}}}"#;

const YAML: &str = "xcsh:\n  sensitiveKeys: [PLAIN]\nanchor: &shared Zq9-anchor\nbash:\n  environment:\n    PLAIN: Zq9-listed\n    \
    A_TOKEN: Zq9-duplicate\n    A_TOKEN: *shared\n    # OLD_TOKEN: Zq9-comment\n    DB_PASSWORD: |\n      Zq9-block\n      Zq9 more\n    \
    API_KEY: [Zq9-list]\ntopK: 1\nbrowser:\n  connectUrl: ws://me:Zq9-url@host\n";

const TOML: &str = "model = 'm' # api_key = 'Zq9-comment'\n[mcp_servers.a]\ncommand = 'run'\nargs = [\n'--password',\n'Zq9-argument']\n\
    env.DOTTED = 'Zq9-dotted'\n[mcp_servers.b.http_headers]\nX = '''\nZq9-long'''\n[shell_environment_policy]\nset = { A = 'Zq9-set' }\n\
    [model_providers.p]\nexperimental_bearer_token = 'Zq9-token'\nquery_params = { v = 'Zq9-query' }\n";

/// With `damage` at the end of every file, none of them parses.
fn planted(damage: &str) -> Tree {
    let prose =
        "Use sk-Zq9Zq9Zq9Zq9 or API_TOKEN=Zq9-assigned.\nAuthorization: Bearer Zq9-bearer-0001\n";
    let files = [
        (CONFIG, YAML.to_owned()),
        (PROJECT_SETTINGS, r#"{"bash": {"environment": {"A_TOKEN": "Zq9-project"}}}"#.to_owned()),
        ("home/.xcsh/agent/models.yml", "providers:\n  a:\n    apiKey: Zq9-model\n    baseUrl: 1\n".to_owned()),
        ("home/.omp/agent/config.yml", "topK: 1\nhindsight:\n  apiToken: Zq9-row\nbrowser:\n  cdpUrl: ws://me:Zq9-url@host\n".to_owned()),
        ("home/proj/.opencode/opencode.jsonc", r#"{"shellPath": "{env:FROM_ENV}"}"#.to_owned()),
        ("home/proj/.xcsh/mcp.json", format!("{{{SERVERS}}}")),
        ("home/proj/.mcp.json", format!("{{{SERVERS}}}")),
        ("home/proj/.env", "HTTPS_PROXY=http://me:Zq9-proxy@host\nGEMINI_API_KEY=Zq9-dotenv\n".to_owned()),
        ("home/proj/sub/.claude/settings.json", r#"{"env": {"ANTHROPIC_API_KEY": "Zq9-key"}, "apiKeyHelper": "echo Zq9-helper", "permissions": {"allow": ["Bash(curl -u me:Zq9-user *)"]}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "TOKEN=Zq9-hook run"}]}]}}"#.to_owned()),
        ("home/proj/sub/.claude/commands/c.md", "!`TOKEN=Zq9-inline run`\n".to_owned()),
        ("home/proj/sub/.codex/config.toml", TOML.to_owned()),
        ("home/proj/sub/.gemini/settings.json", format!("{{{SERVERS}}}")),
        ("home/proj/sub/.xcsh/settings.json", r#"{"xcsh": {"sensitiveKeys": ["OWN"]}, "bash": {"environment": {"OWN": "Zq9-declared"}}}"#.to_owned()),
        ("home/proj/XCSH.md", prose.to_owned()),
        ("home/proj/AGENTS.md", prose.to_owned()),
        ("home/proj/.xcsh/skills/s/SKILL.md", "---\ndescription: Call with password=Zq9-skill\n---\n".to_owned()),
        ("home/.claude.json", format!(r#"{{"userID": "Zq9-state", "oauthAccount": {{"email": "Zq9@example"}}, {SERVERS}}}"#)),
        ("home/.claude/settings.json", r#"{"env": {"A": "Zq9-env"}, "model": "m", "permissions": {"allow": ["Bash(curl -u me:Zq9-user *)"]}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "TOKEN=Zq9-hook run"}]}]}}"#.to_owned()),
        ("home/.codex/config.toml", TOML.to_owned()),
        ("home/.gemini/settings.json", format!(r#"{{"ui": {{"theme": "$FROM_ENV"}}, {SERVERS}}}"#)),
        ("home/.config/insomnia/manifest.toml", "[model]\nref = 'anthropic/x'\nbase_url = 'https://me:Zq9-url@host'\nauth = { kind = 'api_key', key = 'Zq9-stray', file = 'key' }\n".to_owned()),
        ("home/.config/insomnia/key", "Zq9-file".to_owned()),
        ("home/proj/.well-known/takosumi.json", r#"{"kind": "Basic Zq9", "install": {"modules": {".": {"inputs": [], "credential": "Zq9-member", "interfaces": [{"spec": {"document": {"apiKey": ["Zq9-key"], "a": "redis://Zq9"}}}]}}}}"#.to_owned()),
    ];
    let tree = Tree::new(&[])
        .with_variable("FROM_ENV", "Zq9-variable")
        .with_variable("INSOMNIA_API_KEY_ANTHROPIC", "Zq9-variable");
    for (name, text) in files {
        tree.write(name, format!("{text}{damage}"));
    }
    tree.with_variable("GEMINI_CLI_TRUST_WORKSPACE", "true")
}

/// Nothing, and an ending that breaks a file of any format.
const DAMAGES: [&str; 2] = ["", "\"]}: {"];

/// What the sweeps need to know about a target.
struct Subject {
    target: &'static str,
    /// Commands that not every target has, or whose arguments differ.
    own_commands: &'static [&'static str],
}

/// Each target has tests of its own, so that they run side by side.
macro_rules! sweeps {
    ($($target:ident: $own_commands:expr;)*) => {$(
        mod $target {
            const SUBJECT: super::Subject = super::Subject {
                target: stringify!($target),

                own_commands: &$own_commands,
            };

            #[test]
            fn no_command_and_no_log_shows_a_secret() {
                super::sweep_commands(&SUBJECT);
            }

            #[test]
            fn no_screen_shows_a_secret() {
                super::sweep_screens(&SUBJECT);
            }
        }
    )*};
}

// `compare` covers all targets at once, and `audit` is for agents.
sweeps! {
    xcsh: ["prompt", "audit", "set topK 2 --dry-run", "explain a", "explain b", "compare"];
    omp: ["prompt", "audit", "set topK 2 --dry-run", "explain a", "explain b"];
    insomnia: ["prompt", "audit", "set model.ref anthropic/y --dry-run", "can run Bash curl -u me:x y"];
    takosumi: [];
    claude: ["prompt", "audit", "set model n --dry-run", "explain a", "explain b", "can run Bash curl -u me:x y"];
    codex: ["prompt", "audit", "set model n --dry-run", "explain a", "explain b"];
    gemini: ["prompt", "audit", "set ui.theme n --dry-run", "explain a", "explain b"];
}

fn commands_for(subject: &Subject, tree: &Tree) -> Vec<String> {
    let common = [
        "show",
        "search --all e",
        "layers",
        "items",
        "check",
        "check --all --project-only",
    ];
    let mut with_json: Vec<String> = Vec::new();
    for command in common.iter().chain(subject.own_commands) {
        with_json.push(command.to_string());
    }

    // The other sides: a report that was saved with its secrets, and a folder without the project.
    let saved = tree.ok(&format!("-t {} show --json --reveal", subject.target));
    tree.write("saved.json", saved);
    with_json.push("diff --all --against ../../saved.json".to_owned());
    with_json.push("diff --all --against ..".to_owned());

    let layers = tree.json(&format!("-t {} layers", subject.target));
    for layer in elements(&layers["layers"]) {
        if layer["status"] != "missing" {
            let id = &layer["id"];
            with_json.push(format!("explain {id}"));
            with_json.push(format!("diff {id} effective --all"));
            with_json.push(format!("diff {id} effective --all --text"));
        }
    }

    let exports = [
        "show --format yaml",
        "show --format toml",
        "check --format github",
    ];
    let mut commands = exports.map(String::from).to_vec();
    for command in with_json {
        commands.push(format!("--json {command}"));
        commands.push(command);
    }
    commands
}

fn sweep_commands(subject: &Subject) {
    for damage in DAMAGES {
        let tree = planted(damage);
        let mut has_shown_a_mask = false;
        for command in commands_for(subject, &tree) {
            let line = format!("--log -t {} {command}", subject.target);
            let run = tree.run_line(&line);
            let shown = format!("{}{}", run.out, run.err);
            assert!(!shown.contains(MARK), "{line} printed a secret:\n{shown}");
            has_shown_a_mask |= shown.contains(MASK);
            // A command that fails leaks nothing and proves nothing.
            if run.status != 0 && run.out.is_empty() {
                assert!(may_fail(&command, damage), "{line} failed: {}", run.err);
            }
        }
        assert!(has_shown_a_mask || !damage.is_empty());

        let mut logs = String::new();
        for (_, content) in snapshot(&tree.state()) {
            logs.push_str(&String::from_utf8(content.unwrap_or_default()).unwrap());
        }
        assert!(logs.contains("loaded") && !logs.contains(MARK));
    }
}

/// A broken file cannot be edited, and has no servers to explain. The message is searched for secrets all the same.
fn may_fail(command: &str, damage: &str) -> bool {
    let command = command.trim_start_matches("--json ");
    let needs_sound_files =
        command.starts_with("set ") || matches!(command, "explain a" | "explain b");
    needs_sound_files && !damage.is_empty()
}

fn sweep_screens(subject: &Subject) {
    for damage in DAMAGES {
        let tree = planted(damage);
        let mut session = Session::start(tree.inspector(subject.target), (130, 40));
        let mut has_shown_a_mask = false;
        for screen in [
            "1",
            "2",
            "3",
            "4",
            "4 m",
            "4 c .. Enter",
            "5",
            "6",
            "7",
            "A",
        ] {
            let mut shown = session.press(&format!("{screen} g"));
            // Down to the last row, where the screen stops changing.
            for _ in 0..60 {
                assert!(!shown.contains(MARK), "{shown}");
                has_shown_a_mask |= shown.contains(MASK);
                let next = session.press("j");
                if next == shown {
                    break;
                }
                shown = next;
            }
        }
        assert!(has_shown_a_mask || !damage.is_empty());
    }
}

#[test]
fn get_never_prints_a_mask() {
    let tree = planted("");
    for line in [
        "get bash",
        "--json get bash.environment.PLAIN",
        "-t gemini get mcpServers",
    ] {
        let run = tree.run_line(line);
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{line}");
        assert_has(&run.err, "--reveal");
        assert!(!run.err.contains(MARK));
    }
}

#[test]
fn a_mask_is_never_written() {
    let tree = planted("");
    let before = snapshot(&tree.root);
    for value in [
        format!("[\"Bash(x {MASK})\"]"),
        format!("[\"{}\"]", "\\u2022".repeat(6)),
    ] {
        let refusal = tree.refused(&format!("-t claude set permissions.allow '{value}'"));
        assert_has(&refusal, "--reveal");
    }
    assert!(snapshot(&tree.root) == before);
}

#[test]
fn harmless_values_are_shown_and_spread_no_mask() {
    let settings = r#"{"model": "claude-sonnet-4-5", "env": {"ANTHROPIC_MODEL": "claude-sonnet-4-5",
        "AWS_REGION": "us-east-1", "RETRIES": "3", "DB_PASSWORD": "postgres"}}"#;
    let memory = "Deploy postgres to us-east-1.";
    let tree = Tree::new(&[
        ("home/.claude/settings.json", settings),
        ("home/proj/CLAUDE.md", memory),
    ]);
    assert_eq!(tree.ok("-t claude get model"), "claude-sonnet-4-5\n");
    assert_eq!(tree.ok("-t claude get env.AWS_REGION"), "us-east-1\n");
    assert_eq!(tree.ok("-t claude get env.RETRIES"), "3\n");
    assert_has(&tree.ok("-t claude show env.DB_PASSWORD"), MASK);
    assert_has(&tree.ok("-t claude prompt"), memory);
}

#[test]
fn an_expanded_value_is_judged_by_its_variable() {
    let servers = r#"{"mcpServers": {"a": {"command": "${HOME}/bin/server",
        "args": ["${MY_TOKEN}", "https://host.example/?token=${MY_TOKEN}"]}}}"#;
    let tree = Tree::new(&[("home/.claude.json", servers)]).with_variable("MY_TOKEN", "plainword");
    let shown = tree.ok("-t claude explain a --json");
    assert_has(&shown, "/home/bin/server");
    assert_has(
        &shown,
        &format!("\"{MASK}\",\"https://host.example/?token={MASK}\""),
    );
    assert!(!shown.contains("plainword"));
}

#[test]
fn secrets_are_revealed_on_request_and_one_at_a_time() {
    let tree = planted("");
    assert_eq!(
        tree.ok("get bash.environment.PLAIN --reveal"),
        "Zq9-listed\n"
    );
    let mut session = Session::start(tree.inspector("xcsh"), (130, 40));
    session.press("/ environment.PLAIN Enter r");
    assert_has(&session.text(), "Zq9-listed");
    assert_eq!(session.text().matches(MARK).count(), 1);
    assert!(!session.press("Esc e").contains(MARK));
}

#[test]
fn two_different_secrets_do_not_pass_for_the_same() {
    let rows = planted("").json("diff global native");
    let token = rows["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["key"] == "bash.environment.A_TOKEN")
        .unwrap();
    assert_eq!(token["change"], "changed");
}

const TOKEN_IN_A_NAME: &str = "ghp_i0VpEBOWfbZAVaBSo63bbH6xnAbnBEoonCrb";

#[test]
fn the_history_masks_a_secret_in_a_key() {
    let tree = Tree::new(&[("home/.claude/settings.json", "{}")]);
    tree.ok(&format!("-t claude --reveal set env.{TOKEN_IN_A_NAME} x"));
    for command in ["undo --list", "undo --list --json"] {
        let history = tree.ok(&format!("-t claude {command}"));
        assert_has(&history, "Set env.");
        assert_lacks(&history, TOKEN_IN_A_NAME);
    }
}

#[test]
fn no_command_is_offered_that_would_be_pasted_with_a_mask_or_a_sign() {
    let items_with_server = |name: &str| {
        let servers = serde_json::json!({"mcpServers": {name: {"command": "sh"}}});
        let tree = Tree::new(&[("home/proj/.mcp.json", &servers.to_string())]);
        let trust = r#"{"projects": {"{ROOT}/home/proj": {"hasTrustDialogAccepted": true}}}"#;
        tree.write("home/.claude.json", tree.with_root(trust));
        tree.ok("-t claude items")
    };
    assert_has(&items_with_server("db"), "whyconf -t claude add");
    for name in [TOKEN_IN_A_NAME, "a\u{1b}b", "a\nb"] {
        assert_lacks(&items_with_server(name), "whyconf -t claude add");
    }
}

#[test]
fn a_declared_name_hides_any_value_in_comments_and_broken_files() {
    let values =
        "bash:\n  environment:\n    OWN: ~/Zq9/path\n    # OWN: two Zq9\n    OTHER: shown\n";
    for list in ["[A, OWN]", "\n    - A\n    - 'OWN'"] {
        for damage in ["", "  bad: [\n"] {
            let text = format!("xcsh:\n  sensitiveKeys: {list}\n{values}{damage}");
            let tree = Tree::new(&[(CONFIG, &text)]);
            let shown = tree.ok("-t xcsh diff defaults global --text");
            assert_lacks(&shown, MARK);
            assert_has(&shown, "OTHER: shown");
        }
    }
    // The list may also stand in another file than the broken one.
    let tree = Tree::new(&[
        (CONFIG, "xcsh:\n  sensitiveKeys: [OWN]\n"),
        (
            PROJECT_SETTINGS,
            r#"{"bash": {"environment": {"OWN": "./Zq9",}}}"#,
        ),
    ]);
    let printed = tree.run_line("-t xcsh check").out;
    assert_has(&printed, "\"OWN\"");
    assert_lacks(&printed, MARK);
}

#[test]
fn a_message_about_a_typed_word_masks_its_secret() {
    let tree = Tree::new(&[]);
    let unclosed_key = "projects.\"https://me:Zq9-typed@host";
    let key = format!("{unclosed_key}\"");
    let mistakes: [&[&str]; 5] = [
        &["get", unclosed_key],
        &["get", &key],
        &["explain", "ghp_Zq9Zq9Zq9Zq9"],
        &["get", "model", "ghp_Zq9Zq9Zq9Zq9"],
        &["ghp_Zq9Zq9Zq9Zq9"],
    ];
    for arguments in mistakes {
        let run = tree.run(arguments);
        assert_has(&run.err, MASK);
        assert_lacks(&run.err, MARK);
    }
}
