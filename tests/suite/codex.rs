//! Codex beyond the recorded cases: the reasons and fixes that whyconf gives, and other systems.

use base64::Engine;
use serde_json::{Value, json};
use whyconf::edit::{self, Request};
use whyconf::inspect::Need;

use crate::tree::{Tree, assert_has, column, find};

const USER: &str = "home/.codex/config.toml";
const PROJECT: &str = "home/proj/.codex/config.toml";
const TRUSTED: &str = "[projects.\"{ROOT}/home/proj\"]\ntrust_level = \"trusted\"\n";
const SKILL: &str = "---\nname: ship\ndescription: Ships it.\n---\nSteps.\n";
const STOP_HOOK: &str =
    r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;

fn item(tree: &Tree, name: &str) -> Value {
    find(&tree.json("-t codex show")["items"], "name", name).clone()
}

/// Applies an item's own edit, as the TUI does.
fn toggle(tree: &Tree, name: &str) {
    let inspector = tree.inspector("codex");
    let report = inspector.report(Need::Items).unwrap();
    let item = report.items.iter().find(|item| item.name == name);
    let item = item.unwrap();
    let fix = item.fix.as_ref().or(item.switch_off.as_ref());
    let request = Request::Apply(*fix.unwrap().clone());
    edit::apply(&inspector, &request).unwrap();
}

#[test]
fn a_server_is_switched_in_the_file_that_defines_it() {
    let server = "[mcp_servers.db]\ncommand = \"db\"\nenabled = false\n";
    let tree = Tree::new(&[(USER, TRUSTED), (PROJECT, server)]);
    let reason = ".codex/config.toml sets mcp_servers.db.enabled to false.";
    assert_eq!(item(&tree, "db")["reason"], reason);
    toggle(&tree, "db");
    assert_eq!(tree.read(PROJECT), server.replace("false", "true"));
    toggle(&tree, "db");
    assert_eq!(tree.read(PROJECT), server);
    assert_eq!(tree.read(USER), tree.with_root(TRUSTED));
}

#[test]
fn a_skill_can_be_switched_off_and_on() {
    let tree = Tree::new(&[(USER, ""), ("home/.agents/skills/ship/SKILL.md", SKILL)]);
    toggle(&tree, "ship");
    assert_eq!(item(&tree, "ship")["state"], "disabled");
    toggle(&tree, "ship");
    assert_eq!(item(&tree, "ship")["state"], "active");
}

#[test]
fn a_hook_runs_after_its_review_and_until_it_changes() {
    let tree = Tree::new(&[(USER, ""), ("home/.codex/hooks.json", STOP_HOOK)]);
    tree.run_line("-t codex check --fix");
    assert_eq!(item(&tree, "Stop")["state"], "disabled");
    toggle(&tree, "Stop");
    assert_eq!(item(&tree, "Stop")["state"], "active");
    tree.write("home/.codex/hooks.json", STOP_HOOK.replace("true", "false"));
    assert_has(&item(&tree, "Stop")["reason"].to_string(), "has changed");
}

#[test]
fn one_malformed_handler_loses_a_json_file_and_stops_a_toml_one() {
    let tree = Tree::new(&[("home/.codex/hooks.json", &STOP_HOOK.replace("type", "kind"))]);
    assert_eq!(tree.codes("-t codex"), ["bad-hook"]);
    assert_eq!(tree.json("-t codex show")["ok"], true);
    tree.write(
        USER,
        "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = \"a\"\n",
    );
    assert_eq!(tree.json("-t codex show")["ok"], false);
}

#[test]
fn a_byte_order_mark_is_named_as_the_cause() {
    let tree = Tree::new(&[
        (
            "home/.agents/skills/ship/SKILL.md",
            &format!("\u{feff}{SKILL}"),
        ),
        ("home/.codex/hooks.json", &format!("\u{feff}{STOP_HOOK}")),
    ]);
    let problems = tree.run_line("-t codex check").out;
    assert_eq!(problems.matches("byte order mark").count(), 2, "{problems}");
}

#[test]
fn instructions_that_are_not_utf8_are_reported_at_their_line() {
    for file in ["home/.codex/AGENTS.md", "home/proj/AGENTS.md"] {
        let tree = Tree::new(&[]);
        tree.write(file, b"One.\nCaf\xe9.\n");
        let problems = &tree.json("-t codex check")["diagnostics"];
        assert_eq!(find(problems, "code", "encoding")["line"], 2);
    }
}

#[test]
fn skills_are_listed_by_name_unless_descriptions_are_asked_for() {
    let tree = Tree::new(&[("home/.agents/skills/ship/SKILL.md", SKILL)]);
    assert_has(&tree.ok("-t codex prompt"), "- ship:\n");
    let option = "--set features.omit_skill_descriptions=false";
    assert_has(
        &tree.ok(&format!("-t codex {option} prompt")),
        "- ship: Ships it.\n",
    );
}

#[test]
fn of_two_names_for_a_feature_the_later_in_the_alphabet_wins() {
    let both = "[features]\nconnectors = false\napps = true\ncodex_hooks = false\nhooks = true\n";
    let tree = Tree::new(&[(USER, both)]);
    assert_eq!(tree.ok("-t codex get features.apps"), "false\n");
    assert_eq!(tree.ok("-t codex get features.hooks"), "true\n");

    tree.write(USER, "[features]\ncollab = false # why\n");
    tree.ok("-t codex check --fix");
    assert_eq!(tree.read(USER), "[features]\nmulti_agent = false # why\n");
}

#[test]
fn only_the_permission_profile_in_use_is_checked() {
    let starts =
        |settings: &str| Tree::new(&[(USER, settings)]).json("-t codex show")["ok"] == true;
    let chosen = "default_permissions = \"a\"\n[permissions.a]\n";
    assert!(starts("default_permissions = \":workspace\""));
    assert!(starts("sandbox_mode = \"read-only\"\n[permissions.a]"));
    assert!(starts(&format!("{chosen}[permissions.b]\nextends = \"c\"")));
    assert!(!starts("[permissions.a]"));
    assert!(!starts(&format!("{chosen}extends = \"a\"")));
    assert!(!starts(&format!(
        "{chosen}extends = \":danger-full-access\""
    )));
}

#[test]
fn a_manifest_can_move_a_plugins_parts() {
    let folder = "home/.codex/plugins/cache/m/p/1.0.0";
    let manifest = json!({
        "name": "kit",
        "skills": ["./x", "y", "./x/../y"],
        "mcpServers": {"db": {"command": "db"}},
    });
    let tree = Tree::new(&[
        (USER, "[plugins.\"p@m\"]\n[plugins.\"gone@m\"]\n"),
        (
            &format!("{folder}/.claude-plugin/plugin.json"),
            &manifest.to_string(),
        ),
        (&format!("{folder}/x/a/SKILL.md"), SKILL),
        (&format!("{folder}/y/b/SKILL.md"), SKILL),
    ]);
    let names = column(&tree.json("-t codex show")["items"], "name");
    assert_eq!(names, json!(["kit:ship", "db", "p@m", "gone@m"]));
    assert_eq!(tree.codes("-t codex"), ["plugin-not-loaded"]);

    tree.write("home/.codex/plugins/cache/m/p/local/README.md", "");
    assert_has(&item(&tree, "p@m")["reason"].to_string(), "no manifest");
}

#[test]
fn a_device_profile_beats_every_file_on_macos_alone() {
    let encode = |text| base64::engine::general_purpose::STANDARD.encode(text);
    let settings = encode("model = \"device\"");
    let limits = encode("allowed_approval_policies = [\"on-request\"]");
    let plist = format!(
        "<plist><dict><key>config_toml_base64</key><string>{settings}</string>\
         <key>requirements_toml_base64</key><string>{limits}</string></dict></plist>"
    );
    let tree = Tree::new(&[
        (USER, "model = \"mine\"\napproval_policy = \"never\"\n"),
        ("Library/Managed Preferences/com.openai.codex.plist", &plist),
    ]);
    assert_eq!(tree.ok("-t codex --platform macos get model"), "device\n");
    assert_eq!(
        tree.ok("-t codex --platform macos get approval_policy"),
        "on-request\n"
    );
    assert_eq!(tree.ok("-t codex --platform linux get model"), "mine\n");
}

#[test]
fn windows_ignores_case_in_trust_entries_and_has_no_managed_file() {
    let tree = Tree::new(&[
        (USER, &TRUSTED.replace("proj\"", "PROJ\"")),
        (PROJECT, "model = \"project\"\n"),
        ("etc/codex/managed_config.toml", "model = \"managed\"\n"),
    ]);
    assert_eq!(
        tree.ok("-t codex --platform windows get model"),
        "project\n"
    );
}

#[test]
fn a_skills_other_files_load_on_demand() {
    let tree = Tree::new(&[
        ("home/proj/.agents/skills/ship/SKILL.md", SKILL),
        ("home/proj/.agents/skills/ship/notes.md", ""),
        ("home/.codex/auth.json", "{}"),
    ]);
    let answer = |path| tree.ok(&format!("-t codex explain {path}"));
    assert_has(
        &answer("./.agents/skills/ship/notes.md"),
        "belongs to the skill ship",
    );
    assert_has(&answer("../.codex/auth.json"), "does not model");
}

#[test]
fn a_switch_is_offered_as_a_command_and_a_fix_can_be_named_by_a_full_path() {
    let switch = "[[skills.config]]\nname = \"ship\"\nenabled = false\n";
    let tree = Tree::new(&[
        (USER, switch),
        ("home/.agents/skills/ship/SKILL.md", SKILL),
        ("home/.codex/hooks.json", STOP_HOOK),
    ]);
    let command = "-t codex set skills.config.0.enabled true --layer user";
    assert_has(&tree.ok("-t codex items"), command);
    tree.ok(command);
    assert_eq!(item(&tree, "ship")["state"], "active");

    let position = tree.with_root("{ROOT}/home/.codex/hooks.json:1:32");
    tree.ok(&format!("-t codex check --fix --at {position}"));
    assert_eq!(item(&tree, "Stop")["state"], "active");
}
