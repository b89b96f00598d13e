//! A project cannot make whyconf print a file from outside its repository.

use crate::tree::{Tree, assert_has, assert_lacks};

const CANARY: &str = "canarywords";
const COMMANDS: [&str; 10] = [
    "show",
    "show --json",
    "show --format yaml",
    "layers",
    "items",
    "items --json",
    "check",
    "check --json",
    "prompt",
    "prompt --json",
];

fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    tree.make_folder("home/proj/.git");
    tree
}

/// No command shows the canary, `check` says where the way leads, and `--reveal` does show it.
#[track_caller]
fn assert_withheld(tree: &Tree, target: &str) {
    let mut revealed = String::new();
    for command in COMMANDS {
        let run = tree.run_line(&format!("-t {target} {command}"));
        assert!(run.status < 2, "{command}: {}", run.err);
        assert_lacks(&format!("{command}: {}{}", run.out, run.err), CANARY);
        revealed += &tree
            .run_line(&format!("-t {target} --reveal {command}"))
            .out;
    }
    assert_has(&revealed, CANARY);
    let codes = tree.codes(&format!("-t {target}"));
    assert!(codes.contains(&"outside-project".to_owned()), "{codes:?}");
}

#[test]
fn a_linked_instruction_file_is_counted_but_not_shown() {
    let text = format!("db:5432:shop:admin:{CANARY}\n");
    for (target, name) in [
        ("claude", "CLAUDE.md"),
        ("codex", "AGENTS.md"),
        ("xcsh", "XCSH.md"),
    ] {
        let tree = repository(&[("home/.pgpass", &text)]);
        tree.link(&format!("home/proj/{name}"), "../.pgpass");
        assert_withheld(&tree, target);
        assert_has(&tree.ok(&format!("-t {target} check")), "to ~/.pgpass");

        let prompt = tree.json(&format!("-t {target} prompt"));
        let parts = prompt["parts"].as_array().unwrap();
        let is_the_file = |part: &&serde_json::Value| part["kind"] == "yours";
        let bytes = parts.iter().find(is_the_file).unwrap()["bytes"].as_u64();
        assert!(bytes.unwrap().abs_diff(text.len() as u64) <= 1, "{target}");
    }
}

#[test]
fn linked_settings_show_neither_values_nor_names_nor_errors() {
    let texts = [
        format!(r#"{{"model": "{CANARY}"}}"#),
        format!(r#"{{"{CANARY}": 1, "env": {{"X{CANARY}": "1"}}}}"#),
        format!(r#"{{"permissions": {{"deny": ["{CANARY}("]}}}}"#),
        format!("{CANARY} is no JSON"),
    ];
    for text in texts {
        let tree = repository(&[("home/private.json", &text)]);
        tree.link("home/proj/.claude/settings.json", "../../private.json");
        assert_withheld(&tree, "claude");
        assert_lacks(&tree.ok("-t claude diff defaults project --text"), CANARY);
    }
}

#[test]
fn a_linked_folder_withholds_its_items() {
    let skill = format!("---\nname: {CANARY}\ndescription: also {CANARY}\n---\n");
    let servers = format!(r#"{{"mcpServers": {{"{CANARY}": {{"command": "{CANARY}"}}}}}}"#);
    let tree = repository(&[
        ("home/other/skills/a/SKILL.md", &skill),
        ("home/other/mcp.json", &servers),
    ]);
    tree.link("home/proj/.xcsh", "../other");
    assert_withheld(&tree, "xcsh");
}

#[test]
fn the_repositorys_own_git_folder_is_outside() {
    let tree = repository(&[("home/proj/.git/config", &format!("# {CANARY}\n"))]);
    tree.link("home/proj/AGENTS.md", ".git/config");
    assert_withheld(&tree, "codex");
}

#[test]
fn a_path_setting_cannot_reach_outside() {
    let trust = "[projects.'{ROOT}/home/proj']\ntrust_level = 'trusted'\n";
    let tree = repository(&[
        ("home/.codex/config.toml", trust),
        ("home/notes.txt", CANARY),
        (
            "home/proj/.codex/config.toml",
            "model_instructions_file = '~/notes.txt'",
        ),
    ]);
    assert_withheld(&tree, "codex");
}

#[test]
fn only_a_link_that_the_index_shows_untracked_is_the_users_own() {
    let tree = Tree::new(&[("home/mine.md", CANARY), ("home/proj/README.md", "")]);
    tree.git("init");
    tree.git("add README.md");
    tree.link("home/proj/AGENTS.md", "../mine.md");
    assert_has(&tree.ok("-t codex prompt"), CANARY);

    tree.git("add AGENTS.md");
    assert_withheld(&tree, "codex");

    // The user's own link does not vouch for the stranger's that it leads to.
    tree.link("home/proj/AGENTS.override.md", "AGENTS.md");
    assert_withheld(&tree, "codex");
}

#[test]
fn links_within_the_repository_and_in_the_home_folder_are_shown() {
    let tree = repository(&[("home/proj/docs/a.md", "inside"), ("store/b.md", "dotfile")]);
    tree.link("home/proj/AGENTS.md", "docs/a.md");
    tree.link("home/.codex/AGENTS.md", "../../store/b.md");
    let prompt = tree.ok("-t codex prompt");
    assert_has(&prompt, "inside");
    assert_has(&prompt, "dotfile");
}

#[test]
fn an_answer_withholds_the_rules_of_its_parts_and_their_justifications() {
    let rule = format!(
        r#"prefix_rule(pattern=["rm", ["x", "{CANARY}"]], decision="forbidden", justification="{CANARY}")"#
    );
    let trust = "[projects.'{ROOT}/home/proj']\ntrust_level = 'trusted'\n";
    let tree = repository(&[
        ("home/rules/a.rules", &rule),
        ("home/proj/.codex/config.toml", ""),
    ]);
    tree.write("home/.codex/config.toml", tree.with_root(trust));
    tree.link("home/proj/.codex/rules", "../../rules");
    for line in ["rm x", "ls && rm x"] {
        let ask = |option| tree.run(&["-t", "codex", option, "can", "run", "Bash", line]);
        for option in ["--json", "--color=never"] {
            let answer = ask(option).out;
            assert_has(&answer, "deny");
            assert_lacks(&answer, CANARY);
        }
        assert_has(&ask("--reveal").out, CANARY);
    }
}

#[test]
fn the_variables_of_a_linked_env_file_are_withheld_where_they_are_used() {
    let server = r#"{"mcpServers": {"db": {"command": "sh", "args": ["${PLACE}"]}}}"#;
    for name in ["PLACE", "PI_SMOL_MODEL"] {
        let tree = repository(&[
            ("home/other/.env", &format!("{name}={CANARY}\n")),
            ("home/proj/.omp/mcp.json", server),
        ]);
        tree.link("home/proj/.env", "../other/.env");
        assert_withheld(&tree, "omp");
    }
}

#[test]
fn what_a_linked_manifest_or_catalog_says_is_not_repeated_for_its_plugin() {
    let settings = r#"{
        "extraKnownMarketplaces": {"acme": {"source": {"source": "directory", "path": "."}}},
        "enabledPlugins": {"kit@acme": true}
    }"#;
    let catalog = |folder: &str| {
        format!(r#"{{"name": "acme", "plugins": [{{"name": "kit", "source": "./{folder}"}}]}}"#)
    };
    let with_outside_file = |text: &str| {
        repository(&[
            ("home/.claude/settings.json", settings),
            ("home/proj/kit/commands/go.md", "Go."),
            ("home/outside.json", text),
        ])
    };
    let catalog_path = "home/proj/.claude-plugin/marketplace.json";

    for manifest in [
        format!(r#"{{"name": "{CANARY}"}}"#),
        format!(r#"{{"name": "kit", "description": "{CANARY}"}}"#),
        format!(r#"{{"name": "kit", "dependencies": ["{CANARY}"]}}"#),
    ] {
        let tree = with_outside_file(&manifest);
        tree.write(catalog_path, catalog("kit"));
        let manifest_path = "home/proj/kit/.claude-plugin/plugin.json";
        tree.link(manifest_path, "../../../outside.json");
        assert_withheld(&tree, "claude");
    }

    let tree = with_outside_file(&catalog(CANARY));
    tree.link(catalog_path, "../../outside.json");
    assert_withheld(&tree, "claude");
}

#[test]
fn a_role_does_not_repeat_an_outside_file_however_long_its_text() {
    let description = format!("{CANARY} ").repeat(50);
    let role = format!("name = '{CANARY}'\ndescription = '{description}'\n");
    let table = "[agents.helper]\nconfig_file = '../../role.toml'\n";
    let trust = "[projects.'{ROOT}/home/proj']\ntrust_level = 'trusted'\n";
    let tree = repository(&[
        ("home/role.toml", &role),
        ("home/proj/.codex/config.toml", table),
    ]);
    tree.write("home/.codex/config.toml", tree.with_root(trust));
    assert_withheld(&tree, "codex");
}
