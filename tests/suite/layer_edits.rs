//! Edits of any layer, and of single elements. `tests/cases/edit/layers.json` has the main cases.

use serde_json::{Value, json};

use crate::tree::{CONFIG, Tree, assert_has, assert_lacks, snapshot};

const USER: &str = "home/.claude/settings.json";
const PROJECT: &str = "home/proj/.claude/settings.json";
const LOCAL: &str = "home/proj/.claude/settings.local.json";

fn deny(rules: &[&str]) -> String {
    json!({ "permissions": { "deny": rules } }).to_string()
}

fn data(tree: &Tree, file: &str) -> Value {
    serde_json::from_str(&tree.read(file)).unwrap()
}

fn denied(tree: &Tree, file: &str) -> Value {
    data(tree, file)["permissions"]["deny"].take()
}

#[test]
fn an_index_means_the_element_that_is_shown_under_it() {
    let tree = Tree::new(&[
        (USER, &deny(&["bash(x)", "Read(a)", "Read(a)", "Read(b)"])),
        (PROJECT, &deny(&["Read(p)"])),
    ]);
    assert_eq!(tree.ok("-t claude get permissions.deny.1"), "Read(b)\n");
    tree.ok("-t claude set permissions.deny.1 'Read(c)'");
    assert_eq!(
        denied(&tree, USER),
        json!(["bash(x)", "Read(a)", "Read(a)", "Read(c)"])
    );

    // The broken rule is shown after the three that count.
    tree.ok("-t claude unset permissions.deny.3");
    assert_eq!(
        denied(&tree, USER),
        json!(["Read(a)", "Read(a)", "Read(c)"])
    );

    let refusal = tree.refused("-t claude unset permissions.deny.2");
    assert_has(&refusal, "is not in user, but in project");
    tree.ok("-t claude unset permissions.deny.2 --effective");
    assert_eq!(denied(&tree, PROJECT), json!([]));
    assert_has(
        &tree.refused("-t claude unset permissions.deny.9"),
        "does not exist",
    );
}

#[test]
fn an_index_within_an_element_skips_what_the_target_drops() {
    let hooks = json!({ "hooks": { "Stop": [{ "hooks": [
        { "type": "nonsense" },
        { "type": "command", "command": "true" },
    ]}]}});
    let tree = Tree::new(&[(USER, &hooks.to_string())]);
    tree.ok("-t claude set hooks.Stop.0.hooks.0.command false");
    let handlers = &data(&tree, USER)["hooks"]["Stop"][0]["hooks"];
    assert_eq!(handlers[0], json!({ "type": "nonsense" }));
    assert_eq!(handlers[1]["command"], "false");
}

#[test]
fn an_element_beside_a_masked_one_can_be_added_removed_and_moved() {
    let secret = "Bash(curl -H 'Authorization: Bearer q7Zx9Lm2Vb8Nc4Rt6Yw' x)";
    let tree = Tree::new(&[(USER, &deny(&[secret, "Read(a)"]))]);
    let mut printed = tree.ok("-t claude add permissions.deny 'Read(b)'");
    printed += &tree.ok("-t claude remove permissions.deny 'Read(a)'");
    printed += &tree.ok("-t claude move permissions.deny.0 --from user --to local");
    assert_lacks(&printed, "q7Zx9");
    assert_eq!(denied(&tree, USER), json!(["Read(b)"]));
    assert_eq!(denied(&tree, LOCAL), json!([secret]));
    assert_has(
        &tree.refused("-t claude add permissions.deny 'Bash(••••••)'"),
        "--reveal",
    );
}

#[test]
fn the_result_of_an_edit_of_a_long_list_names_the_element() {
    let rules = Vec::from_iter((0..30).map(|number| format!("Bash(tool{number})")));
    let settings = json!({"permissions": {"deny": rules}});
    let tree = Tree::new(&[(USER, &settings.to_string())]);
    for (edit, result) in [
        (
            "add permissions.deny 'Bash(new)'",
            "31 elements, now with Bash(new)",
        ),
        ("add permissions.deny 'Bash(new)'", "31 elements, as before"),
        (
            "unset permissions.deny.29",
            "30 elements, no longer with Bash(tool29)",
        ),
    ] {
        let printed = tree.ok(&format!("-t claude {edit}"));
        assert_has(
            &printed,
            &format!("afterwards: permissions.deny has {result}\n"),
        );
    }
}

#[test]
fn a_moved_table_joins_the_one_that_is_there() {
    let tree = Tree::new(&[
        (
            USER,
            r#"{"permissions": {"deny": ["Read(a)"], "ask": ["Bash"]}}"#,
        ),
        (PROJECT, &deny(&["Read(a)", "Read(b)"])),
    ]);
    tree.ok("-t claude move permissions --from project --to user");
    let expected = json!({ "permissions": { "deny": ["Read(a)", "Read(b)"], "ask": ["Bash"] } });
    assert_eq!(data(&tree, USER), expected);
    assert_eq!(data(&tree, PROJECT), json!({}));
}

#[test]
fn a_list_that_is_copied_upwards_keeps_its_variables_unexpanded() {
    let tree = Tree::new(&[
        (
            "home/.gemini/settings.json",
            r#"{"tools": {"core": ["$TOOL"]}}"#,
        ),
        ("home/proj/.gemini/settings.json", "{}"),
    ])
    .with_variable("TOOL", "expanded");
    tree.ok("-t gemini add tools.core glob --layer workspace");
    let written = data(&tree, "home/proj/.gemini/settings.json");
    assert_eq!(written["tools"]["core"], json!(["$TOOL", "glob"]));
}

#[cfg(unix)]
#[test]
fn a_list_from_outside_the_project_is_not_copied_upwards() {
    let tree = Tree::new(&[("home/other.json", r#"{"cycleOrder": ["slow"]}"#)]);
    tree.link("home/proj/.xcsh/settings.json", "../../other.json");
    let refusal = tree.refused("-t xcsh add cycleOrder smol --layer project:claude");
    assert_has(&refusal, "leads out of the project and is not copied");
}

#[test]
fn a_value_written_in_vain_comes_with_the_command_that_makes_it_count() {
    let tree = Tree::new(&[(PROJECT, r#"{"model": "sonnet"}"#)]);
    let printed = tree.ok("-t claude set model opus");
    assert_has(&printed, "project (.claude/settings.json:1) still wins");
    let (_, command) = printed.split_once("To make it count: whyconf ").unwrap();
    tree.ok(command.lines().next().unwrap());
    assert_eq!(tree.ok("-t claude get model"), "opus\n");
}

const TOKEN: &str = "ghp_i0VpEBOWfbZAVaBSo63bbH6xnAbnBEoonCrb";

#[test]
fn a_secret_in_a_typed_key_is_in_no_output() {
    for secret_name in [TOKEN.to_owned(), format!("https://me:{TOKEN}@host.com")] {
        let tree = Tree::new(&[("home/.codex/config.toml", ""), (USER, "{}")]);
        let table = format!("projects.\"{secret_name}\"");
        for line in [
            format!("-t codex set '{table}.trust_level' trusted --dry-run"),
            format!("-t codex set '{table}.trust_level' trusted"),
            format!("-t codex set '{table}.trust_level' wrong"),
            format!("-t codex set '{table}.trust_levl' trusted"),
            format!("-t codex set '{table}.x' 1"),
            format!("-t codex set projects '{{\"{secret_name}\": 1}}'"),
            format!("-t codex add '{table}.trust_level' x"),
            format!("-t codex move '{table}' --from project --to user"),
            format!("-t codex unset '{table}.trust_level'"),
            format!("unset 'hooks.{secret_name}'"),
            "undo --list".to_owned(),
            "undo".to_owned(),
        ] {
            for form in ["", "--json"] {
                let run = tree.run_line(&format!("{line} {form}"));
                assert_lacks(&(run.out + &run.err), TOKEN);
            }
        }
        let set = format!("-t codex set '{table}.trust_level' trusted");
        assert_eq!(tree.json(&set)["effective"], "trusted");
        assert_has(&tree.read("home/.codex/config.toml"), TOKEN);
        assert_has(&tree.ok(&format!("{set} --reveal")), TOKEN);

        let changed = tree
            .read("home/.codex/config.toml")
            .replace("\"trusted", "\"untrusted");
        tree.write("home/.codex/config.toml", changed);
        let refusal = tree.refused("undo");
        assert_has(&refusal, "has changed since");
        assert_lacks(&refusal, TOKEN);
    }
}

#[test]
fn a_key_with_a_secret_in_it_is_judged_like_any_other() {
    let settings = json!({"env": {TOKEN: "theirs"}}).to_string();
    let tree = Tree::new(&[(PROJECT, &settings)]);
    let set = format!("-t claude set env.{TOKEN} ours");
    let printed = tree.ok(&set);
    assert_has(&printed, "still wins");
    assert_has(&printed, "set KEY ours --layer local");
    assert_lacks(&printed, TOKEN);

    tree.write("etc/claude-code/managed-settings.json", &settings);
    let refusal = tree.refused(&format!("{set} --effective"));
    assert_has(&refusal, "managed decides");
    assert_lacks(&refusal, TOKEN);
}

#[test]
fn a_variable_or_a_flag_cannot_be_beaten() {
    let tree = Tree::new(&[]).with_variable("GEMINI_MODEL", "fixed");
    let refusal = tree.refused("-t gemini set model.name other --effective");
    assert_has(&refusal, "environment decides");
    let refusal = tree.refused("-t codex --set model=a set model b --effective");
    assert_has(&refusal, "override decides");
}

#[test]
fn a_bad_layer_key_or_value_writes_nothing() {
    let tree = Tree::new(&[(USER, &deny(&["Read(a)"])), ("home/.claude.json", "{}")]);
    let before = snapshot(&tree.root);
    let refusals = [
        (
            "set model a --layer nowhere",
            "these can be edited: user, project, local",
        ),
        ("set model a --layer defaults", "it is built in"),
        ("set model a --layer managed", "administrator's"),
        ("set theme dark --layer state", "keeps it for itself"),
        ("set modle a --layer local", "did you mean model?"),
        ("add model a", "model is not a list"),
        ("add permissions.deny 'bash(x)'", "would reject"),
        ("remove permissions.deny 'Read(z)'", "is not in user"),
        ("move model --from user --to local", "model is not in user"),
        ("move permissions --from user --to user", "both user"),
        (
            "move permissions --from user --to managed",
            "administrator's",
        ),
    ];
    for (command, reason) in refusals {
        assert_has(&tree.refused(&format!("-t claude {command}")), reason);
    }
    assert!(snapshot(&tree.root) == before);
}

#[test]
fn an_edit_of_a_file_that_is_rejected_already_says_so() {
    let tree = Tree::new(&[(USER, r#"{"cleanupPeriodDays": "soon"}"#)]);
    assert_has(
        &tree.refused("-t claude set model a"),
        "already rejects this file",
    );
    tree.ok("-t claude unset cleanupPeriodDays");
}

#[test]
fn the_preview_names_other_agents_and_items() {
    let tree = Tree::new(&[
        (CONFIG, ""),
        (
            "home/proj/.gemini/settings.json",
            r#"{"skills": {"enabled": false}}"#,
        ),
        (
            "home/proj/.xcsh/skills/s/SKILL.md",
            "---\ndescription: d\n---\n",
        ),
    ])
    .with_variable("GEMINI_CLI_TRUST_WORKSPACE", "true");
    let preview = tree.ok("-t xcsh set skills.enabled true --effective --dry-run");
    assert_has(&preview, "skills: s becomes active");
    assert_has(
        &preview,
        "Gemini CLI reads this file too. For it, this changes:",
    );
    assert_has(&preview, "skills.enabled: false → true");

    for key in ["compaction.enabled", "skills.enableClaudeUser"] {
        let edit = format!("-t xcsh set {key} false --layer project:gemini");
        let unchanged = "Gemini CLI reads this file too. Nothing changes for it.";
        assert_has(&tree.ok(&format!("{edit} --dry-run")), unchanged);
        assert_has(&tree.ok(&edit), unchanged);
    }
}

#[test]
fn a_new_private_file_that_git_would_take_is_pointed_out() {
    let tree = Tree::new(&[]);
    tree.git("init");
    let command = "-t claude set model a --layer local --dry-run";
    assert_has(&tree.ok(command), "git does not ignore it");
    tree.write("home/proj/.gitignore", ".claude/\n");
    assert_lacks(&tree.ok(command), "git does not ignore it");
}

#[cfg(unix)]
#[test]
fn a_write_never_follows_a_projects_link_out() {
    let links = [
        (PROJECT, "../../other/settings.json"),
        (PROJECT, "../../other/missing.json"),
        ("home/proj/.claude", "../other"),
    ];
    for (link, target) in links {
        let tree = Tree::new(&[
            ("home/other/settings.json", "{}"),
            ("home/proj/.git/HEAD", ""),
        ]);
        tree.link(link, target);
        let before = snapshot(&tree.root);
        let refusal = tree.refused("-t claude --reveal set model a --layer project");
        assert_has(&refusal, "out of itself");
        assert!(snapshot(&tree.root) == before);
    }
}

#[test]
fn the_key_or_the_layer_tells_the_target() {
    let tree = Tree::new(&[(USER, "{}"), ("home/.codex/config.toml", "")]);
    assert_eq!(tree.json("add permissions.allow Bash")["target"], "claude");
    assert_eq!(tree.json("set model a --layer local")["target"], "claude");
    assert_has(&tree.refused("set model a"), "several targets");
}
