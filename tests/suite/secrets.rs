//! A secret in every kind of place, looked for in every output. Each one contains [`MARK`].

use crate::session::Session;
use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has, snapshot};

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
        ("home/proj/.xcsh/mcp.json", format!("{{{SERVERS}}}")),
        ("home/proj/.mcp.json", format!("{{{SERVERS}}}")),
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
    files
        .iter()
        .for_each(|(name, text)| tree.write(name, format!("{text}{damage}")));
    tree.with_variable("GEMINI_CLI_TRUST_WORKSPACE", "true")
}

#[test]
fn no_command_and_no_log_shows_a_secret() {
    for damage in ["", "\"]}: {"] {
        let tree = planted(damage);
        let mut leaks = Vec::new();
        for (target, edit) in [
            ("xcsh", "topK 2"),
            ("insomnia", "model.ref a/b"),
            ("takosumi", "kind a"),
            ("claude", "model n"),
            ("codex", "model n"),
            ("gemini", "ui.theme n"),
        ] {
            let mut commands: Vec<String> = [
                "show",
                "layers",
                "items",
                "check",
                "prompt",
                "compare",
                "explain a",
                "explain b",
                "can run Bash curl -u me:x y",
            ]
            .map(Into::into)
            .into();
            commands.push(format!("set {edit} --dry-run"));
            for id in tree.json(&format!("-t {target} layers"))["layers"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|layer| layer["status"] != "missing")
                .map(|layer| &layer["id"])
            {
                commands.extend([
                    format!("explain {id}"),
                    format!("diff {id} effective --all"),
                    format!("diff {id} effective --all --text"),
                ]);
            }
            let exports = [
                "show --format yaml",
                "show --format toml",
                "check --format github",
                "get bash",
                "get mcpServers",
            ]
            .map(String::from);
            for command in commands
                .iter()
                .flat_map(|command| [command.clone(), format!("--json {command}")])
                .chain(exports)
            {
                let run = tree.run_line(&format!("--log -t {target} {command}"));
                let shown = format!("{}{}", run.out, run.err);
                leaks.extend(shown.match_indices(MARK).take(1).map(|(at, _)| {
                    format!(
                        "{target} {command}: {}",
                        shown[at..].chars().take(20).collect::<String>()
                    )
                }));
            }
        }
        assert!(leaks.is_empty(), "{leaks:#?}");
        let logs: String = snapshot(&tree.state())
            .into_iter()
            .filter_map(|(_, content)| String::from_utf8(content?).ok())
            .collect();
        assert!(logs.contains("config.yml") && !logs.contains(MARK));
    }
}

#[test]
fn no_screen_shows_a_secret() {
    for damage in ["", "\"]}: {"] {
        let tree = planted(damage);
        for target in whyconf::targets::ALL {
            let mut session = Session::start(tree.inspector(target.info().id), (130, 40));
            for screen in ["1", "2", "3", "4", "4 m", "5", "6", "7"] {
                session.press(&format!("{screen} g"));
                let mut seen = String::new();
                // Down to the last row, where the screen stops changing.
                for _ in 0..60 {
                    let shown = session.text();
                    assert!(!shown.contains(MARK), "{shown}");
                    if std::mem::replace(&mut seen, shown) == seen {
                        break;
                    }
                    session.press("j");
                }
            }
        }
    }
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
