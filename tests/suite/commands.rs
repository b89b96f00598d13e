//! The reading commands, through the binary.

use serde_json::json;

use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has};

fn conflict() -> Tree {
    Tree::new(&[
        (
            CONFIG,
            "compaction:\n  enabled: false\ntheme:\n  dark: nord\ntopP:\n",
        ),
        (
            PROJECT_SETTINGS,
            "{\n  \"compaction\": {\"enabled\": true}\n}\n",
        ),
    ])
}

#[test]
fn the_demo_reads_well_in_every_command() {
    let tree = Tree::new(&[]);
    let commands = [
        "show --changed",
        "explain compaction.enabled",
        "explain deploy",
        "explain CLAUDE.md",
        "layers",
        "items",
        "diff",
        "check",
        "set compaction.enabled false --dry-run",
        "compare",
        "-t claude can run Bash git push",
        "-t claude explain local",
        "-t insomnia check",
        "-t takosumi check",
    ];
    let transcript: String = commands
        .map(|command| {
            format!(
                "$ whyconf {command}\n{}\n",
                tree.run_line(&format!("--demo {command}")).out
            )
        })
        .concat();
    insta::assert_snapshot!(transcript);
}

#[test]
fn get_prints_the_bare_value_and_tells_absence_by_its_status() {
    let tree = conflict();
    assert_eq!(tree.ok("get theme.dark"), "nord\n");
    assert_eq!(tree.ok("get theme.dark --json"), "\"nord\"\n");
    assert_eq!(tree.ok("get /cycleOrder/1"), "default\n");
    assert_eq!(tree.ok("get todo.reminders.max"), "3\n");
    assert_eq!(tree.run_line("get shellPath").status, 1);
    let slip = tree.run_line("get theme.drak");
    assert_eq!((slip.status, slip.out.as_str()), (1, ""));
    assert_has(&slip.err, "did you mean theme.dark?");
}

#[test]
fn exports_hold_the_effective_values() {
    let tree = conflict();
    assert_eq!(
        tree.ok("show --changed --format yaml"),
        "compaction:\n  enabled: true\ntheme:\n  dark: nord\ntopP: null\n"
    );
    assert_eq!(
        tree.ok("show --changed --format toml"),
        "[compaction]\nenabled = true\n\n[theme]\ndark = \"nord\"\n"
    );
    assert_eq!(
        tree.ok("show theme.dark --format json"),
        "{\"theme\":{\"dark\":\"nord\"}}\n"
    );
}

#[test]
fn without_shows_what_would_be() {
    let tree = conflict();
    assert_eq!(
        tree.ok("get compaction.enabled --without project:native"),
        "false\n"
    );
    assert_has(&tree.refused("show --without nowhere"), "no layer");
}

#[test]
fn a_field_names_its_winner_and_its_losers() {
    let tree = conflict();
    let field = &tree.json("explain compaction.enabled")["fields"][0];
    assert_eq!(
        (&field["origin"]["layer"], &field["origin"]["line"]),
        (&json!("project:native"), &json!(2))
    );
    assert_eq!(
        (
            &field["overridden"][0]["layer"],
            &field["overridden"][0]["value"]
        ),
        (&json!("global"), &json!(false))
    );
}

#[test]
fn every_reading_command_takes_json() {
    let tree = conflict();
    for command in [
        "show",
        "layers",
        "items",
        "diff",
        "diff global effective --text",
        "prompt",
        "check",
        "compare",
        "targets",
        "explain .",
        "-t claude can read x",
    ] {
        assert!(tree.json(command).is_object(), "{command}");
    }
}

#[test]
fn explain_says_why_a_file_is_not_read() {
    let tree = Tree::new(&[
        ("home/.xcsh/agent/config.yaml", "topK: 1\n"),
        ("home/proj/.xcsh/commands/a.txt", "x"),
        ("home/proj/.xcsh/skills/s/SKILL.md", "no front matter"),
        ("home/proj/.env", "A=1"),
        ("home/proj/notes.md", "x"),
    ]);
    for (path, reason) in [
        ("~/.xcsh/agent/config.yaml", "under exactly that name"),
        (".xcsh/commands/a.txt", "passes this over"),
        (".xcsh/skills/s/SKILL.md", "no description"),
        (".env", "reads it to decide other things"),
        ("notes.md", "never looks there"),
    ] {
        assert_has(&tree.ok(&format!("--edition 19 explain {path}")), reason);
    }
    assert_has(&tree.ok("explain topK"), "The layer is ignored.");
}

#[test]
fn with_nothing_found_it_says_where_it_looked() {
    let shown = Tree::new(&[]).ok("");
    assert_has(&shown, "~/.xcsh/agent");
    assert_has(&shown, "--demo");
}

#[test]
fn project_files_choose_the_target_before_user_files() {
    let tree = Tree::new(&[(CONFIG, ""), ("home/proj/.codex/config.toml", "")]);
    assert_eq!(tree.json("show")["target"], "codex");
    assert_eq!(tree.json("show --edition 19")["target"], "xcsh");
    assert_has(
        &tree.refused("-t gemini show --profile work"),
        "gemini has no option --profile",
    );
}

#[test]
fn annotations_cannot_be_broken_out_of() {
    let tree = Tree::new(&[(PROJECT_SETTINGS, "{\n\"a%0A\\n::stop-commands::x\": 1}")]);
    let printed = tree.ok("check --format github");
    assert_eq!(printed.lines().count(), 1);
    assert_has(
        &printed,
        "::warning title=unknown-key,file=.xcsh/settings.json,line=2,col=1::unknown key \"a%250A",
    );
}

#[test]
fn colour_follows_the_option_and_the_theme() {
    let tree = conflict();
    tree.write("home/proj/mine.toml", "string = \"#010203\"");
    assert!(!tree.ok("show").contains('\x1b'));
    assert_has(
        &tree.ok("show --color always --theme mine.toml"),
        "\x1b[38;2;1;2;3mnord",
    );
    ["dark", "light", "high-contrast"].iter().for_each(|theme| {
        assert_has(
            &tree.ok(&format!("show --color always --theme {theme}")),
            "\x1b[38;2;",
        )
    });
    tree.write("home/proj/mine.toml", "string = \"grean\"");
    assert_has(
        &tree.refused("show --theme mine.toml"),
        "\"grean\" is neither a colour nor an effect",
    );
}

#[test]
fn help_completions_and_the_man_page_cover_every_command() {
    whyconf::cli::Cli::definition().debug_assert();
    let tree = Tree::new(&[]);
    let (completions, manual) = (tree.ok("completions bash"), tree.ok("man"));
    for name in whyconf::cli::Cli::definition()
        .get_subcommands()
        .map(clap::Command::get_name)
    {
        assert_has(&tree.ok(&format!("{name} --help")), "Example");
        assert_has(&completions, name);
        assert_has(&manual, &format!("WHYCONF {}", name.to_uppercase()));
    }
}

#[test]
fn options_count_before_and_after_the_command() {
    let tree = Tree::new(&[]);
    let shown = tree.json("-t codex --set topK=3 --set shellPath=show show --set topP=0.5 -t xcsh");
    let values = ["topK", "shellPath", "topP"].map(|key| shown["effective"][key].to_string());
    assert_eq!(values, ["3", "\"show\"", "0.5"]);
    assert_eq!(tree.ok("--set shellPath=a get -- shellPath"), "a\n");
    assert_has(&tree.ok("--demo get --help"), "Print one bare value");
}
