//! How each agent is started: in a terminal or not, and with what switched off.

use super::fake::{self, has_sandbox};
use crate::tree::{assert_has, assert_lacks};

#[test]
fn the_start_is_interactive_unless_headless_is_asked_for() {
    let tree = fake::tree(&[], "terminal");
    if !has_sandbox(&tree) {
        return;
    }
    for agent in ["claude", "codex", "gemini", "omp"] {
        for (option, start, log) in [
            ("", "interactive", "terminal gave true"),
            ("--headless", "headless", "terminal gave false"),
        ] {
            let json = tree.json(&format!("-t {agent} prompt --live {option}"));
            assert_eq!(json["live"]["start"], start);
            assert_has(json["text"].as_str().unwrap(), log);
        }
    }
}

#[test]
fn a_dialog_leads_to_a_headless_start_that_is_labelled() {
    let tree = fake::tree(&[], "dialog\nterminal");
    if has_sandbox(&tree) {
        let run = tree.run_line("-t claude prompt --live");
        assert_has(&run.out, "terminal gave false");
        assert_has(
            &run.err,
            "headless start of claude, for fake-1. In a terminal it waits at a dialog",
        );
    }
}

#[test]
fn an_agent_that_gives_up_is_quoted_with_masks() {
    let settings = r#"{"env": {"MY_TOKEN": "CANARY-0123456789"}}"#;
    let files = [("home/.claude/settings.json", settings)];
    let tree = fake::tree(&files, "exit I dislike CANARY-0123456789");
    if has_sandbox(&tree) {
        assert_has(&tree.refused("-t claude prompt --live"), "I dislike ••••••");
    }
}

#[test]
fn claude_gets_its_hooks_key_commands_and_servers_switched_off() {
    let settings = r#"{"env": {"ANTHROPIC_AUTH_TOKEN": "CANARY", "EDITOR": "vi"}}"#;
    let tree = fake::tree(
        &[("home/.claude/settings.json", settings)],
        "settings\nvariables",
    );
    if !has_sandbox(&tree) {
        return;
    }
    let log = tree.ok(r#"-t claude --settings '{"model": "haiku"}' prompt --live --reveal"#);
    for expected in [
        r#""model":"haiku""#,
        r#""disableAllHooks":true"#,
        r#""apiKeyHelper":"""#,
        r#""ANTHROPIC_AUTH_TOKEN":"""#,
        "--strict-mcp-config",
    ] {
        assert_has(&log, expected);
    }
    assert_lacks(&log, "CANARY");
}

const CODEX_SERVERS: &str = r#"
[mcp_servers."my.local"]
command = "sh"
args = ["{ROOT}/home/tools/server.sh", "{ROOT}/home/tools/private"]
[mcp_servers.remote]
url = "https://example.invalid"
"#;

#[test]
fn servers_stay_off_until_they_are_asked_for_and_then_only_their_programs_are_shown() {
    let files = [
        ("home/.codex/config.toml", CODEX_SERVERS),
        ("home/tools/server.sh", "Server."),
        ("home/tools/private", "CANARY"),
    ];
    let orders = "variables\nread {ROOT}/home/tools/server.sh\nread {ROOT}/home/tools/private";
    let tree = fake::tree(&files, orders);
    if !has_sandbox(&tree) {
        return;
    }
    let off = tree.run_line("-t codex prompt --live");
    assert_has(&off.out, r#"\"my.local\" = { enabled = false"#);
    assert_has(&off.out, "read failed\nread failed");
    assert_has(
        &off.err,
        "my.local (not started); MCP server remote (needs the network)",
    );
    let on = tree.run_line("-t codex prompt --live --start-servers");
    assert_lacks(&on.out, "my.local");
    assert_has(&on.out, "remote = { enabled = false");
    assert_has(&on.out, "read gave Server.\nread failed");
    assert_has(&on.err, "my.local (no answer in the sandbox");
}

#[cfg(target_os = "linux")]
#[test]
fn gemini_gets_changed_copies_of_its_settings_and_variables() {
    let settings = r#"// Ours.
        {"tools": {"discoveryCommand": "CANARY"}, "mcpServers": {"a": {"command": "CANARY"}}}"#;
    let files = [
        ("home/proj/.gemini/settings.json", settings),
        (
            "home/proj/.env",
            "GEMINI_MODEL=flash\nGEMINI_API_KEY=CANARY\nDB=CANARY",
        ),
        (
            "etc/gemini-cli/settings.json",
            r#"{"model": {"name": "pro"}}"#,
        ),
    ];
    let orders = "read .gemini/settings.json\nread .env\nread /etc/gemini-cli/settings.json";
    let tree = fake::tree(&files, orders);
    if !has_sandbox(&tree) {
        return;
    }
    let log = tree.ok("-t gemini prompt --live --reveal");
    for expected in [
        r#""hooksConfig":{"enabled":false}"#,
        "GEMINI_MODEL=flash",
        r#""pro""#,
    ] {
        assert_has(&log, expected);
    }
    assert_lacks(&log, "CANARY");
}

#[cfg(target_os = "linux")]
#[test]
fn claude_is_overruled_further_only_where_a_policy_calls_for_it() {
    const OVERRULING: &str = "PROVIDER_MANAGED_BY_HOST";
    let tree = fake::tree(&[], "settings\nvariables");
    if !has_sandbox(&tree) {
        return;
    }
    assert_lacks(&tree.ok("-t claude prompt --live"), OVERRULING);
    let policy = r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}"#;
    tree.write("etc/claude-code/managed-settings.json", policy);
    let servers = r#"{"mcpServers": {"corp": {"command": "sh"}}}"#;
    tree.write("etc/claude-code/managed-mcp.json", servers);
    let log = tree.ok("-t claude prompt --live");
    assert_has(&log, OVERRULING);
    assert_has(&log, r#""deniedMcpServers":[{"serverName":"corp"}]"#);
    assert_lacks(&log, "--strict-mcp-config");
}

#[cfg(target_os = "linux")]
#[test]
fn omp_gets_no_command_and_keeps_the_name_of_its_model() {
    let settings = "modelRoles: {default: acme/large}\ndisabledExtensions: ['skill:a']\n\
                    auth: {broker: {token: '!CANARY'}}\n";
    let files = [
        ("home/.omp/agent/config.yml", settings),
        (
            "home/.omp/agent/models.yml",
            "providers: {acme: {apiKey: '!CANARY'}}",
        ),
        ("home/.omp/agent/agent.db", "CANARY"),
        (
            "home/.omp/agent/mcp.json",
            r#"{"mcpServers": {"db": {"command": "sh"}}}"#,
        ),
        ("home/proj/bunfig.toml", "preload = ['CANARY']"),
    ];
    let mut orders =
        "variables\nread bunfig.toml\nread /tmp/whyconf-sandbox/overlay.yml".to_owned();
    for name in ["config.yml", "models.yml", "agent.db"] {
        orders += &format!("\nread ~/.omp/agent/{name}");
    }
    let tree = fake::tree(&files, &orders);
    if !has_sandbox(&tree) {
        return;
    }
    let log = tree.ok("-t omp prompt --live --reveal");
    for expected in [
        "--model whyconf/large",
        "--no-extensions",
        r#"["skill:a","mcp:db"]"#,
    ] {
        assert_has(&log, expected);
    }
    assert_lacks(&log, "CANARY");
}

#[cfg(target_os = "linux")]
#[test]
fn a_marker_or_a_folder_that_a_setting_names_is_there_but_empty() {
    let files = [
        (
            "home/.codex/config.toml",
            "project_root_markers = ['WORKSPACE', '.git']",
        ),
        ("home/WORKSPACE", "CANARY"),
        ("home/.git/HEAD", "CANARY"),
        (
            "home/.gemini/settings.json",
            r#"{"context": {"includeDirectories": ["~/lib"]}}"#,
        ),
        ("home/lib/code", "CANARY"),
        ("home/lib/.git/HEAD", "CANARY"),
    ];
    let orders = "read ~/WORKSPACE\nread ~/.git/HEAD\nread ~/lib/code\nread ~/lib/.git/HEAD\n\
                  write ~/lib/new";
    let tree = fake::tree(&files, orders);
    if !has_sandbox(&tree) {
        return;
    }
    let codex = tree.ok("-t codex prompt --live --reveal");
    assert_has(&codex, "read gave \nread gave \nread failed");
    let gemini = tree.ok("-t gemini prompt --live --reveal");
    assert_has(&gemini, "read failed\nread gave \nwrite gave success");
    assert_lacks(&(codex + &gemini), "CANARY");
}

#[test]
fn no_override_hides_a_value_that_the_agent_refuses() {
    let codex = ("codex", "home/.codex/config.toml");
    let gemini = ("gemini", "home/.gemini/settings.json");
    let refused = [
        (codex, "otel.exporter = 'otlp-http'", "otel="),
        (codex, "features = 1", "features.hooks="),
        (gemini, r#"{"tools":{"sandbox":"none"}}"#, "GEMINI_SANDBOX"),
    ];
    for ((agent, file), settings, its_override) in refused {
        let tree = fake::tree(&[], &format!("variables\nread {{ROOT}}/{file}"));
        if !has_sandbox(&tree) {
            return;
        }
        let line = format!("-t {agent} prompt --live --reveal");
        assert_has(&tree.ok(&line), its_override);
        tree.write(file, settings);
        let log = tree.run_line(&line).out;
        assert_has(&log, settings.trim_end_matches('}'));
        assert_lacks(&log, its_override);
    }
}
