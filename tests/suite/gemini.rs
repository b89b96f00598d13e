//! Gemini CLI beyond the recorded cases: the reasons and fixes that whyconf gives, and other systems.

use serde_json::{Value, json};
use whyconf::edit::{self, Request};
use whyconf::inspect::Need;

use crate::tree::{Tree, assert_has, assert_lacks, column, find};

const USER: &str = "home/.gemini/settings.json";
const WORKSPACE: &str = "home/proj/.gemini/settings.json";
const MANIFEST: &str = "home/.gemini/extensions/kit/gemini-extension.json";
const KIT: &str = r#"{"name": "kit", "version": "1"}"#;
const SKILL: &str = "---\nname: ship\ndescription: Ships it.\n---\nSteps.\n";
const AGENT: &str = "---\nname: scout\ndescription: Looks around.\n---\nRole.\n";
const SERVER: &str = r#"{"mcpServers": {"db": {"url": "http://localhost"}}}"#;

fn trusted(files: &[(&str, &str)]) -> Tree {
    Tree::new(files).with_variable("GEMINI_CLI_TRUST_WORKSPACE", "true")
}

fn item(tree: &Tree, name: &str) -> Value {
    find(&tree.json("-t gemini show")["items"], "name", name).clone()
}

fn state(tree: &Tree, name: &str) -> Value {
    item(tree, name)["state"].clone()
}

fn problems(tree: &Tree) -> String {
    tree.run_line("-t gemini check").out
}

/// Applies an item's own edit, as the TUI does.
fn toggle(tree: &Tree, name: &str) {
    let inspector = tree.inspector("gemini");
    let report = inspector.report(Need::Items).unwrap();
    let item = report.items.iter().find(|item| item.name == name).unwrap();
    let fix = item.fix.as_ref().or(item.switch_off.as_ref());
    edit::apply(&inspector, &Request::Apply(*fix.unwrap().clone())).unwrap();
}

fn hook(event: &str, matcher: &str, command: &str) -> String {
    let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
    json!({"hooks": {event: [group]}}).to_string()
}

#[test]
fn each_kind_of_item_can_be_switched_off_and_on() {
    let tree = trusted(&[
        (USER, SERVER),
        (WORKSPACE, &hook("AfterAgent", "", "true")),
        (MANIFEST, KIT),
        ("home/.agents/skills/ship/SKILL.md", SKILL),
        ("home/.gemini/agents/scout.md", AGENT),
    ]);
    for name in ["db", "AfterAgent", "kit", "ship", "scout"] {
        for wanted in ["disabled", "active"] {
            toggle(&tree, name);
            assert_eq!(state(&tree, name), wanted, "{name}");
        }
    }
}

#[test]
fn a_workspace_agent_needs_trust_and_then_an_acknowledgment_of_its_text() {
    let file = "home/proj/.gemini/agents/scout.md";
    let tree = Tree::new(&[(WORKSPACE, "{}"), (file, AGENT)]);
    tree.run_line("-t gemini check --fix");
    assert_has(&item(&tree, "scout")["reason"].to_string(), "not trusted");
    toggle(&tree, "scout");
    assert_has(&item(&tree, "scout")["reason"].to_string(), "acknowledged");
    toggle(&tree, "scout");
    assert_eq!(state(&tree, "scout"), "active");
    tree.write(file, format!("{AGENT}More.\n"));
    assert_has(&item(&tree, "scout")["reason"].to_string(), "has changed");
}

#[test]
fn a_server_is_switched_on_wherever_it_was_switched_off() {
    let allowed = |names| format!(r#"{{"mcp": {{"allowed": {names}, "excluded": ["db"]}}}}"#);
    let switches = r#"{"db": {"enabled": false}}"#;
    let tree = trusted(&[
        (USER, &allowed(r#"["a"]"#)),
        (WORKSPACE, &allowed(r#"["a", "b"]"#)),
        ("etc/gemini-cli/system-defaults.json", SERVER),
        ("home/.gemini/mcp-server-enablement.json", switches),
    ]);
    for cause in ["mcp.excluded", "mcp.allowed", "mcp-server-enablement.json"] {
        assert_has(&item(&tree, "db")["reason"].to_string(), cause);
        toggle(&tree, "db");
    }
    assert_eq!(state(&tree, "db"), "active");
}

#[test]
fn the_server_lists_show_what_all_layers_make_of_them() {
    let lists = |names| format!(r#"{{"mcp": {{"allowed": {names}, "excluded": {names}}}}}"#);
    let tree = trusted(&[
        (USER, &lists(r#"["a", "b"]"#)),
        (WORKSPACE, &lists(r#"["b", "c"]"#)),
    ]);
    let mcp = &tree.json("-t gemini show")["effective"]["mcp"];
    assert_eq!(mcp, &json!({"allowed": ["b"], "excluded": ["a", "b", "c"]}));
    assert_has(&tree.ok("-t gemini explain mcp.allowed.0"), "every layer");
    tree.write(WORKSPACE, lists(r#"["c"]"#));
    assert_has(&problems(&tree), "all servers may start");
}

#[test]
fn a_mode_that_is_passed_over_is_a_loser() {
    let mode = |word| format!(r#"{{"general": {{"defaultApprovalMode": "{word}"}}}}"#);
    let get = "-t gemini get general.defaultApprovalMode";
    assert_eq!(trusted(&[(USER, &mode("yolo"))]).ok(get), "default\n");
    assert_eq!(trusted(&[(USER, &mode("plan"))]).ok(get), "plan\n");
    let untrusted = Tree::new(&[(USER, &mode("plan"))]);
    assert_eq!(untrusted.ok(get), "default\n");
    let why = untrusted.ok("-t gemini explain general.defaultApprovalMode");
    assert_has(&why, "An untrusted folder");
}

#[test]
fn old_flat_keys_are_moved_unless_that_grants_something() {
    let old = r#"{"contextFileName": "A.md", "coreTools": ["glob"], "disableAutoUpdate": true}"#;
    let tree = trusted(&[(USER, old)]);
    assert_has(&problems(&tree), "with the opposite value");
    tree.run_line("-t gemini check --fix");
    let saved: Value = serde_json::from_str(&tree.read(USER)).unwrap();
    let context = json!({"fileName": "A.md"});
    let wanted = json!({"context": context, "coreTools": ["glob"], "disableAutoUpdate": true});
    assert_eq!(saved, wanted);
}

#[test]
fn a_hook_that_cannot_run_is_reported() {
    let cases = [
        ("PreToolUse", "", "true", "Gemini's is BeforeTool"),
        ("BeforeTool", "Edit|Write", "true", "replace|write_file"),
        ("SessionStart", "startup|resume", "true", "exactly one of"),
        ("AfterAgent", "", "$GEMINI_PROJECT_DIR/x.sh", "will fail"),
    ];
    for (event, matcher, command, wanted) in cases {
        let tree = trusted(&[(USER, &hook(event, matcher, command))]);
        assert_has(&problems(&tree), wanted);
        assert_eq!(tree.codes("-t gemini").len(), 1, "{event}");
    }
}

#[test]
fn broken_files_are_reported_in_an_untrusted_folder_too() {
    let tree = Tree::new(&[
        ("home/proj/.gemini/skills/ship.md", SKILL),
        ("home/proj/.gemini/commands/a.toml", "prompt = "),
        ("home/proj/.gemini/commands/b.md", "Do it."),
        (
            "home/proj/.gemini/agents/scout.md",
            &AGENT.replace("name", "tools: [Bash]\nname"),
        ),
    ]);
    let problems = problems(&tree);
    assert_has(&problems, "needs a folder of its own");
    assert_has(&problems, "error[syntax]");
    assert_has(&problems, "must be a .toml file");
    assert_has(&problems, "which Gemini calls run_shell_command");
}

#[test]
fn a_mistake_in_an_agents_nested_table_loses_the_agent() {
    let tree = trusted(&[]);
    let server = |entry: &str| format!("mcp_servers:\n  db: {entry}");
    let remote = |auth: &str| format!("agent_card_url: http://localhost\nauth: {auth}");
    for (lines, cause) in [
        (server("{command: db, env: {PORT: '1'}, other: 1}"), None),
        (server("{env: {PORT: 1}}"), Some("mcp_servers.db.env must")),
        (server("{args: [--port, 1]}"), Some("db.args must")),
        (server("{type: stdio}"), Some("sse or http")),
        (server("{auth: {type: http}}"), Some("db.auth must")),
        (server("db"), Some("must be a table")),
        (remote("{type: http, scheme: Bearer, token: $T}"), None),
        (remote("{type: http, scheme: Bearer}"), Some("has no token")),
        (remote("{type: oauth, issuer: me}"), Some("a whole URL")),
        ("agent_card_json: '{'".to_owned(), Some("a string of JSON")),
    ] {
        let text = AGENT.replace("\n---", &format!("\n{lines}\n---"));
        tree.write("home/.gemini/agents/scout.md", text);
        let scout = item(&tree, "scout");
        assert_eq!(scout["state"] == "active", cause.is_none(), "{lines}");
        if let Some(cause) = cause {
            assert_has(&scout["reason"].to_string(), cause);
        }
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_skill_and_agent() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let tree = trusted(&[
        ("home/.gemini/skills/a/SKILL.md", &saved(SKILL)),
        ("home/.gemini/agents/a.md", &saved(AGENT)),
    ]);
    let prompt = tree.ok("-t gemini prompt");
    assert_has(&prompt, "SKILL.md): Ships it.\n");
    assert_has(&prompt, "- scout: Looks around.\n");
}

#[test]
fn only_a_skill_may_be_utf16() {
    let tree = trusted(&[]);
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let write = |name: &str, text: &str| {
            let with_mark = format!("\u{feff}{text}");
            let bytes: Vec<u8> = with_mark.encode_utf16().flat_map(to_bytes).collect();
            tree.write(name, bytes);
        };
        write("home/.gemini/skills/a/SKILL.md", SKILL);
        write("home/.gemini/agents/a.md", AGENT);
        write("home/proj/GEMINI.md", "Be brief.");
        assert_has(&tree.ok("-t gemini prompt"), "SKILL.md): Ships it.\n");
        let problems = problems(&tree);
        assert_has(&problems, "the agent a, because its file is not UTF-8");
        assert_has(&problems, "garbled");
        assert_lacks(&problems, "SKILL.md");
    }
}

#[test]
fn a_command_gives_way_to_a_built_in_one_and_to_a_skill() {
    let tree = trusted(&[
        ("home/.gemini/skills/ship/SKILL.md", SKILL),
        ("home/.gemini/commands/ship.toml", "prompt = 'a'"),
        ("home/proj/.gemini/commands/plan.toml", "prompt = 'a'"),
    ]);
    let names = column(&tree.json("-t gemini show")["items"], "name");
    assert_eq!(names, json!(["ship", "user.ship", "workspace.plan"]));
}

#[test]
fn a_linked_extension_is_read_where_it_lies() {
    let record = r#"{"type": "link", "source": "{ROOT}/home/dev"}"#;
    let manifest = r#"{"name": "kit", "version": "1",
        "mcpServers": {"db": {"command": "${extensionPath}${/}db"}}}"#;
    let tree = trusted(&[
        (
            "home/.gemini/extensions/kit/.gemini-extension-install.json",
            record,
        ),
        ("home/dev/gemini-extension.json", manifest),
        ("home/dev/skills/ship/SKILL.md", SKILL),
    ]);
    assert_eq!(state(&tree, "ship"), "active");
    assert_has(&problems(&tree), "~/dev/db");
}

#[test]
fn the_prompt_lists_descriptions_unless_its_replacement_has_no_slot() {
    let tree = trusted(&[
        ("home/.gemini/skills/ship/SKILL.md", SKILL),
        ("home/.gemini/agents/scout.md", AGENT),
        ("home/.gemini/GEMINI.md", "One.\n\n\n\nTwo.\n"),
        ("home/proj/.gemini/system.md", "Mine.\n${AgentSkills}\nEnd."),
    ]);
    let prompt = tree.ok("-t gemini prompt");
    for wanted in ["Ships it.", "Looks around.", "One.\n\nTwo."] {
        assert_has(&prompt, wanted);
    }
    assert_lacks(&prompt, "Steps.");

    let tree = tree.with_variable("GEMINI_SYSTEM_MD", "1");
    let prompt = tree.ok("-t gemini prompt");
    assert_has(&prompt, "Ships it.\nEnd.");
    assert_lacks(&prompt, "Looks around.");
}

#[test]
fn a_missing_import_is_reported_at_its_line() {
    let tree = trusted(&[("home/proj/GEMINI.md", "One.\nSee @docs/a.md and `@b.md`.\n")]);
    assert_eq!(tree.codes("-t gemini"), ["missing-import"]);
    assert_has(&problems(&tree), "GEMINI.md:2");
}

#[test]
fn an_import_that_leads_back_to_the_instruction_file_repeats_it_once() {
    for format in ["tree", "flat"] {
        let settings = json!({"context": {"importFormat": format}}).to_string();
        let tree = trusted(&[
            (USER, &settings),
            ("home/proj/GEMINI.md", "First. @a.md\n"),
            ("home/proj/a.md", "Second. @GEMINI.md\n"),
        ]);
        let prompt = tree.ok("-t gemini prompt");
        assert_eq!(prompt.matches("First.").count(), 2, "{prompt}");
        assert_eq!(prompt.matches("Second.").count(), 1, "{prompt}");
        assert_eq!(tree.codes("-t gemini"), ["skipped-import"]);
        assert_has(&problems(&tree), "a.md:1");
    }
}

#[test]
fn files_that_gemini_uses_later_or_otherwise_are_not_called_unread() {
    let tree = trusted(&[
        ("home/proj/api/GEMINI.md", "See @more.md"),
        ("home/proj/api/more.md", "More."),
        ("home/proj/vendor/deep/GEMINI.md", "Deep."),
        ("home/proj/.geminiignore", "secret"),
        ("home/.gemini/keybindings.json", "[]"),
        ("home/.gemini/skills/ship/SKILL.md", SKILL),
        ("home/.gemini/skills/ship/run.sh", ""),
    ]);
    assert_eq!(item(&tree, "GEMINI.md")["on_demand"], true);
    let files = [
        "./api/GEMINI.md",
        "./api/more.md",
        "./vendor/deep/GEMINI.md",
        "./.geminiignore",
        "../.gemini/keybindings.json",
        "../.gemini/skills/ship/run.sh",
    ];
    for file in files {
        let answer = tree.json(&format!("-t gemini explain {file}"));
        assert_eq!(answer["file"].get("read"), Some(&Value::Null), "{answer}");
    }
}

#[test]
fn a_workspace_cannot_show_a_private_file_by_naming_it_as_instructions() {
    let settings = [
        r#"{"context": {"fileName": "../diary.md"}}"#,
        r#"{"context": {"includeDirectories": [".."]}}"#,
        r#"{"context": {"memoryBoundaryMarkers": ["diary.md"]}}"#,
    ];
    for settings in settings {
        let tree = trusted(&[
            (WORKSPACE, settings),
            ("home/proj/.git/HEAD", ""),
            ("home/diary.md", "Dear diary."),
            ("home/GEMINI.md", "Dear diary."),
        ]);
        assert_lacks(&tree.ok("-t gemini prompt"), "Dear diary.");
    }
}

#[test]
fn on_macos_the_system_file_is_elsewhere_and_trust_ignores_case() {
    let system = "Library/Application Support/GeminiCli/settings.json";
    let tree = Tree::new(&[
        (system, r#"{"model": {"name": "m"}}"#),
        (WORKSPACE, r#"{"ui": {"theme": "t"}}"#),
        (
            "home/.gemini/trustedFolders.json",
            r#"{"{ROOT}/HOME": "TRUST_FOLDER"}"#,
        ),
    ]);
    assert_eq!(tree.ok("-t gemini --platform macos get model.name"), "m\n");
    assert_eq!(tree.ok("-t gemini --platform macos get ui.theme"), "t\n");
    assert_eq!(
        tree.run_line("-t gemini --platform linux get ui.theme").out,
        ""
    );
}
