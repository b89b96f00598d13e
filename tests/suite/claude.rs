//! What the cases cannot express about Claude Code: warnings, switches, on-demand files and policy.

use serde_json::{Value, json};
use whyconf::edit::{self, Request};
use whyconf::inspect::Need;
use whyconf::model::{Fix, Item, State};

use crate::tree::{Tree, assert_has, assert_lacks, column, elements, find};

const USER: &str = "home/.claude/settings.json";
const PROJECT: &str = "home/proj/.claude/settings.json";
const LOCAL: &str = "home/proj/.claude/settings.local.json";
const SKILL: &str = "---\ndescription: Helps.\n---\nSteps.\n";
const TRUSTED: (&str, &str) = (
    "home/.claude.json",
    r#"{"mcpServers": {"mine": {"command": "mine"}},
        "projects": {"{ROOT}/home/proj": {"hasTrustDialogAccepted": true}}}"#,
);
const SERVERS: (&str, &str) = (
    "home/proj/.mcp.json",
    r#"{"mcpServers": {"db": {"command": "db"}}}"#,
);
const PLUGIN: (&str, &str) = (
    "home/.claude/skills/kit/.claude-plugin/plugin.json",
    r#"{"name": "kit"}"#,
);

fn hook(event: &str, matcher: &str, command: &str) -> String {
    let handler = json!({"type": "command", "command": command});
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}).to_string()
}

#[test]
fn each_reason_for_not_loading_has_its_warning() {
    let misspelt_matcher = hook("PostToolUse", "edit", "true");
    let missing_script = hook("Stop", "", "\"$CLAUDE_PROJECT_DIR\"/gone.sh");
    let plain_script = hook("Stop", "", "~/plain.sh");
    let cases = [
        ("home/.claude/skills/a/skill.md", SKILL, "misplaced-skill"),
        ("home/.claude/skills/a.md", SKILL, "misplaced-skill"),
        ("home/.claude/skills/a/b/SKILL.md", SKILL, "misplaced-skill"),
        (
            "home/.claude/skills/a/SKILL.md",
            "---\na: b\nc\n---\n",
            "bad-front-matter",
        ),
        (
            "home/.claude/commands/a.md",
            "\n---\na: b\n---\n",
            "bad-front-matter",
        ),
        ("home/.claude/agents/a.md", SKILL, "missing-key"),
        ("home/.claude/mcp.json", "{}", "misplaced-file"),
        ("home/proj/CLAUDE.md", "@docs/gone.md", "missing-import"),
        (USER, &misspelt_matcher, "dead-matcher"),
        (USER, &missing_script, "missing-script"),
        (USER, &plain_script, "not-executable"),
        (
            USER,
            r#"{"enabledPlugins": {"a@b": true}}"#,
            "plugin-not-loaded",
        ),
        (USER, r#"{"outputStyle": "gone"}"#, "missing-file"),
        (USER, r#"{"claudeMdExcludes": ["CLAUDE.md"]}"#, "bad-path"),
        (USER, r#"{"allowedTools": ["Read"]}"#, "old-key"),
        (USER, r#"{"defaultMode": "plan"}"#, "misplaced-key"),
        (USER, r#"{"Stop": []}"#, "bad-hook"),
        ("home/.claude.json", SERVERS.1, "not-on-path"),
    ];
    for (file, text, code) in cases {
        let tree =
            Tree::new(&[(file, text), ("home/plain.sh", "")]).with_variable("PATH", "{ROOT}");
        assert_eq!(tree.codes("-t claude"), [code], "{file}: {text}");
    }
}

#[test]
fn a_sound_set_up_has_no_warning() {
    let guarded = hook("PreToolUse", "Edit|MultiEdit", "[ -x ./a.sh ] && ./a.sh");
    let tree = Tree::new(&[
        (USER, &guarded),
        PLUGIN,
        ("home/.claude/skills/kit/skills/run/SKILL.md", SKILL),
        ("home/.claude/skills/README.md", "My skills."),
        ("home/.claude/skills/all/one/SKILL.md", SKILL),
        ("home/.claude/agents/README.md", "My agents."),
        (
            "home/proj/CLAUDE.md",
            "Ask @kim about @types/node.\n\n- `x @a.md y`",
        ),
    ]);
    tree.link("home/.claude/skills/one", "all/one");
    assert_eq!(tree.codes("-t claude"), [""; 0]);
}

#[test]
fn no_file_that_claude_uses_is_said_to_be_unread() {
    let script = hook("Stop", "", "python3 ~/hooks/log.py");
    let intricate = hook("Stop", "", "$(git root)/tools/lint.sh");
    let files = [
        (USER, script.as_str(), json!(true)),
        (PROJECT, &intricate, json!(true)),
        (SERVERS.0, SERVERS.1, json!(true)),
        (PLUGIN.0, PLUGIN.1, json!(true)),
        ("home/.claude/skills/kit/bin/tool", "", Value::Null),
        ("home/.claude/skills/a/SKILL.md", SKILL, json!(true)),
        ("home/.claude/skills/a/scripts/run.py", "", Value::Null),
        (
            "home/.claude/commands/c.md",
            "See @docs/plan.md",
            json!(true),
        ),
        ("home/.claude/keybindings.json", "{}", Value::Null),
        ("home/hooks/log.py", "", Value::Null),
        ("home/hooks/shared.py", "", Value::Null),
        ("home/proj/tools/lint.sh", "", Value::Null),
        ("home/proj/docs/plan.md", "", Value::Null),
        (
            "home/proj/.claude/rules/r.md",
            "---\npaths: a/**\n---\nx",
            Value::Null,
        ),
        ("home/proj/vendor/a/CLAUDE.md", "@more.md", Value::Null),
        ("home/proj/vendor/a/more.md", "x", Value::Null),
        ("home/proj/web/AGENTS.md", "x", Value::Null),
        (
            "home/proj/web/.claude/skills/s/SKILL.md",
            SKILL,
            Value::Null,
        ),
        ("home/proj/web/.claude/agents/a.md", SKILL, json!(false)),
        ("home/proj/docs/other.md", "", json!(false)),
    ];
    let texts: Vec<(&str, &str)> = files.iter().map(|file| (file.0, file.1)).collect();
    let tree = Tree::new(&texts);
    for (file, _, read) in files {
        let answer = tree.json(&format!("-t claude explain {}", tree.path(file).display()));
        assert_eq!(answer["file"]["read"], read, "{file}: {}", answer["file"]);
    }
    let listed = tree.json("-t claude items skills");
    assert_eq!(find(&listed["items"], "name", "s")["on_demand"], true);
}

fn item(tree: &Tree, name: &str) -> Item {
    let report = tree.inspector("claude").report(Need::Items).unwrap();
    report
        .items
        .into_iter()
        .find(|item| item.name == name)
        .unwrap()
}

fn apply(tree: &Tree, fix: Option<Box<Fix>>) {
    let fix = *fix.unwrap();
    assert!(!fix.is_safe, "{}", fix.summary);
    edit::apply(&tree.inspector("claude"), &Request::Apply(fix)).unwrap();
}

#[test]
fn every_switch_works_both_ways() {
    let tree = Tree::new(&[
        TRUSTED,
        SERVERS,
        PLUGIN,
        (
            USER,
            r#"{"outputStyle": "terse", "autoMemoryDirectory": "~/notes"}"#,
        ),
        (PROJECT, r#"{"enableAllProjectMcpServers": true}"#),
        ("home/notes/MEMORY.md", "x"),
        ("home/.claude/output-styles/terse.md", "x"),
        ("home/.claude/skills/own/SKILL.md", SKILL),
        ("home/proj/.claude/commands/ship.md", SKILL),
        (
            "home/proj/.claude/agents/a.md",
            "---\nname: judge\ndescription: x\n---\n",
        ),
        ("home/proj/.claude/rules/[odd].md", "x"),
    ]);
    let shared = tree.read(PROJECT);
    let names = [
        "own",
        "ship",
        "judge",
        "[odd].md",
        "MEMORY.md",
        "terse",
        "db",
        "mine",
        "kit@skills-dir",
    ];
    for name in names {
        apply(&tree, item(&tree, name).switch_off);
        assert_eq!(item(&tree, name).state, State::Disabled, "{name}");
        apply(&tree, item(&tree, name).fix);
        assert_eq!(item(&tree, name).state, State::Active, "{name}");
    }
    assert_eq!(tree.read(PROJECT), shared);
}

#[test]
fn a_projects_server_is_approved_privately_and_never_unasked() {
    let tree = Tree::new(&[TRUSTED, SERVERS]);
    tree.ok("-t claude check --fix");
    assert_has(&item(&tree, "db").reason, "`claude -p` starts it");
    apply(&tree, item(&tree, "db").fix);
    assert_has(&tree.read(LOCAL), "enabledMcpjsonServers");
    assert!(item(&tree, "db").is_active());

    let denied = r#"{"deniedMcpServers": [{"serverName": "db"}]}"#;
    let tree = Tree::new(&[SERVERS, (USER, denied)]);
    assert_lacks(&item(&tree, "db").reason, "claude -p");
}

#[test]
fn a_key_is_moved_out_of_a_project_only_when_asked() {
    let settings = r#"{"dialogExpiry": "5m", "processWrapper": "./wrap"}"#;
    let tree = Tree::new(&[(PROJECT, settings)]);
    tree.ok("-t claude check --fix");
    assert_has(&tree.read(PROJECT), "dialogExpiry");
    tree.ok("-t claude check --fix --at .claude/settings.json:1:2");
    assert_has(&tree.read(USER), "dialogExpiry");
    assert_lacks(&tree.read(USER), "processWrapper");
}

#[test]
fn what_is_passed_over_is_not_effective() {
    let grants = r#"{"permissions": {"allow": ["Bash(rm *)"]}, "mcpServers": {"a": {}}}"#;
    let tree = Tree::new(&[(USER, r#"{"model": "sonnet"}"#), (PROJECT, grants)])
        .with_variable("ANTHROPIC_MODEL", "haiku");
    let report = tree.json("-t claude show");
    assert_eq!(
        report["effective"],
        json!({"model": "haiku", "permissions": {"allow": []}})
    );
    assert_eq!(find(&report["items"], "name", "a")["level"], "project");
    assert_has(
        &tree.ok("-t claude explain permissions.allow"),
        "until you trust",
    );
    tree.refused("-t claude set model opus --effective");
}

#[test]
fn a_skill_is_found_by_its_slash_command() {
    let skill = "---\nname: release\ndescription: x\n---\n";
    let tree = Tree::new(&[("home/.claude/skills/ship/SKILL.md", skill)]);
    assert_eq!(
        tree.json("-t claude explain release")["items"][0]["name"],
        "ship"
    );
}

#[test]
fn the_prompt_has_roles_and_true_lines() {
    let tree = Tree::new(&[
        ("home/proj/CLAUDE.md", "one\n\n<!--\nx\n-->\n\ntwo\n"),
        (
            "home/.claude/skills/a/SKILL.md",
            "---\nname: a\ndescription: Helps.\n---\n",
        ),
    ]);
    let parts = &tree.json("-t claude prompt")["parts"];
    let instructions = find(parts, "label", "project instructions");
    assert_eq!(instructions["role"], "user");
    assert_eq!(instructions["lines"], json!([1, 2, 7]));
    let skill = find(parts, "label", "skill a");
    assert_eq!(
        (&skill["role"], &skill["line"]),
        (&json!("system"), &json!(3))
    );
}

#[test]
fn long_lists_and_files_are_cut_with_a_warning() {
    let tree = Tree::new(&[(USER, r#"{"autoMemoryDirectory": "~/notes"}"#)]);
    let lines: String = (1..=201).map(|line| format!("note {line}.\n")).collect();
    tree.write("home/notes/MEMORY.md", lines);
    for number in 0..20 {
        let skill = format!("---\ndescription: {}\n---\n", "x".repeat(1500));
        tree.write(format!("home/.claude/skills/s{number:02}/SKILL.md"), skill);
    }
    let prompt = tree.ok("-t claude prompt");
    assert_has(&prompt, "> note 200.");
    assert_lacks(&prompt, "note 201.");
    assert_has(&prompt, "- s00: xxx");
    assert_has(&prompt, "- s19\n");
    assert_eq!(tree.codes("-t claude"), ["too-large", "too-large"]);
}

#[test]
fn a_file_behind_many_links_is_read_once() {
    let tree = Tree::new(&[("home/proj/big.md", "text")]);
    for number in 0..3 {
        tree.link(
            &format!("home/proj/.claude/rules/{number}.md"),
            "../../big.md",
        );
        tree.link(
            &format!("home/proj/.claude/commands/{number}.md"),
            "../../big.md",
        );
    }
    let inspector = tree.inspector("claude");
    let inspector = inspector.with_env(inspector.env.recording());
    inspector.report(Need::Prompt).unwrap();
    assert_eq!(inspector.env.take_footprint().read.len(), 2);
}

#[test]
fn a_project_cannot_show_outside_files_through_its_settings() {
    let settings = r#"{"autoMemoryDirectory": "~/secret", "enabledPlugins": {"a@m": true},
        "extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "../secret"}}}}"#;
    let catalog = r#"{"plugins": [{"name": "a", "source": "./a", "description": "canary"}]}"#;
    let tree = Tree::new(&[
        TRUSTED,
        (PROJECT, settings),
        ("home/secret/MEMORY.md", "canary"),
        ("home/secret/.claude-plugin/marketplace.json", catalog),
        (
            "home/secret/a/skills/s/SKILL.md",
            "---\ndescription: canary\n---\n",
        ),
    ]);
    for command in ["prompt", "explain a@m", "explain a:s", "show --json"] {
        assert_lacks(&tree.ok(&format!("-t claude {command}")), "canary");
    }
    assert_eq!(
        tree.ok("-t claude --reveal prompt")
            .matches("canary")
            .count(),
        2
    );
}

#[test]
fn a_device_policy_takes_the_place_of_the_managed_files() {
    let files = r#"{"language": "fr", "env": {"A": "1"}}"#;
    let plist = "Library/Managed Preferences/com.anthropic.claudecode.plist";
    let effective = |members: &str| {
        let tree = Tree::new(&[
            (
                "Library/Application Support/ClaudeCode/managed-settings.json",
                files,
            ),
            (
                plist,
                &format!(r#"<plist version="1.0"><dict>{members}</dict></plist>"#),
            ),
        ]);
        tree.json("-t claude --platform macos show")["effective"].clone()
    };
    let model = "<key>model</key><string>opus</string>";
    assert_eq!(
        effective(model),
        json!({"model": "opus", "env": {"A": "1"}})
    );
    let merging = format!("{model}<key>managedSourcesBehavior</key><string>merge</string>");
    assert_eq!(effective(&merging)["language"], "fr");
    assert_eq!(effective("")["language"], "fr");

    let broken = Tree::new(&[(plist, "bplist00")]);
    assert_eq!(broken.codes("-t claude --platform macos"), ["unreadable"]);
}

#[test]
fn each_place_that_cannot_be_seen_has_a_row() {
    let tree = Tree::new(&[(
        "C/Program Files/ClaudeCode/managed-settings.json",
        r#"{"model": "a"}"#,
    )]);
    let report = tree.json("-t claude --platform windows show");
    assert_eq!(report["effective"]["model"], "a");
    let layers = elements(&report["layers"]).iter();
    let unseen: Value = layers
        .filter(|it| it["status"] == "unseen")
        .cloned()
        .collect();
    let expected = json!(["managed:hkcu", "managed:hklm", "managed:server"]);
    assert_eq!(column(&unseen, "id"), expected);
}
