//! The reading commands, through the binary.

use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has, assert_lacks, without_commit_ids};

/// xcsh's global file and the project's disagree on `compaction.enabled`.
fn conflict() -> Tree {
    let global = "compaction:\n  enabled: false\ntheme:\n  dark: nord\ntopP:\n";
    let project = "{\n  \"compaction\": {\"enabled\": true}\n}\n";
    Tree::new(&[(CONFIG, global), (PROJECT_SETTINGS, project)])
}

#[test]
fn the_demo_reads_well_in_every_command() {
    let transcript = Tree::new(&[]).transcript(&[
        "--demo show --changed",
        "--demo get compaction.enabled",
        "--demo get compaction.enable",
        "--demo explain compaction.enabled",
        "--demo explain deploy",
        "--demo explain review",
        "--demo explain CLAUDE.md",
        "--demo layers",
        "--demo items",
        "--demo diff",
        "--demo diff --against HEAD",
        "--demo -t claude diff --against HEAD",
        "--demo diff --against yesterday",
        "--demo check",
        "--demo -t xcsh set compaction.enabled false --dry-run",
        "--demo -t xcsh unset compaction.enabled",
        "--demo undo",
        "--demo audit",
        "--demo audit --against HEAD",
        "--demo check --all --project-only --strict --ignore syntax,missing-key",
        "--demo compare",
        "--demo compare claude codex",
        "--demo search compact strategy",
        "--demo -t claude search max output tokens",
        "--demo targets",
        "--demo -t codex prompt",
        "--demo -t codex prompt --sources",
        "--demo -t claude can run Bash git push",
        "--demo -t claude explain local",
        "--demo -t insomnia check",
        "--demo -t takosumi check",
    ]);
    insta::assert_snapshot!(without_commit_ids(&transcript));
}

/// The demo is unpacked afresh for each command, so it never has an edit to take back.
#[test]
fn an_undo_reads_well() {
    let lines = ["set theme.dark dusk", "undo", "get theme.dark"];
    insta::assert_snapshot!(conflict().transcript(&lines));
}

#[test]
fn get_prints_the_bare_value_and_tells_absence_by_its_status() {
    let tree = conflict();
    assert_eq!(tree.ok("get theme.dark"), "nord\n");
    assert_eq!(tree.ok("get theme.dark --json"), "\"nord\"\n");
    assert_eq!(tree.ok("get /cycleOrder/1"), "default\n");
    assert_eq!(tree.ok("get todo.reminders.max"), "3\n");
    assert_eq!(tree.run_line("get shellPath").status, 1);

    let misspelt = tree.run_line("get theme.drak");
    assert_eq!(misspelt.status, 1);
    assert_eq!(misspelt.out, "");
    assert_has(&misspelt.err, "did you mean theme.dark?");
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
    let explained = conflict().json("explain compaction.enabled");
    let winner = &explained["fields"][0]["origin"];
    assert_eq!(winner["layer"], "project:native");
    assert_eq!(winner["line"], 2);
    let loser = &explained["fields"][0]["overridden"][0];
    assert_eq!(loser["layer"], "global");
    assert_eq!(loser["line"], 2);
    assert_eq!(loser["value"], false);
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
    assert_lacks(&tree.ok("show"), "\x1b");
    for theme in ["dark", "light", "high-contrast"] {
        let shown = tree.ok(&format!("show --color always --theme {theme}"));
        assert_has(&shown, "\x1b[38;2;");
    }

    tree.write("home/proj/mine.toml", "string = \"#010203\"");
    let shown = tree.ok("show --color always --theme mine.toml");
    assert_has(&shown, "\x1b[38;2;1;2;3mnord");

    tree.write("home/proj/mine.toml", "string = \"grean\"");
    let message = tree.refused("show --theme mine.toml");
    assert_has(&message, "\"grean\" is neither a colour nor an effect");
}

#[test]
fn help_completions_and_the_man_page_cover_every_command() {
    whyconf::cli::Cli::definition().debug_assert();
    let tree = Tree::new(&[]);
    let completions = tree.ok("completions bash");
    let manual = tree.ok("man");
    for command in whyconf::cli::Cli::definition().get_subcommands() {
        let name = command.get_name();
        assert_has(&tree.ok(&format!("{name} --help")), "Example");
        assert_has(&completions, name);
        assert_has(&manual, &format!("WHYCONF {}", name.to_uppercase()));
    }
}

#[test]
fn options_count_before_and_after_the_command() {
    let tree = Tree::new(&[]);
    let shown = tree.json("-t codex --set topK=3 --set shellPath=show show --set topP=0.5 -t xcsh");
    assert_eq!(shown["effective"]["topK"], 3);
    assert_eq!(shown["effective"]["shellPath"], "show");
    assert_eq!(shown["effective"]["topP"], 0.5);
    assert_eq!(tree.ok("--set shellPath=a get -- shellPath"), "a\n");
    assert_has(&tree.ok("--demo get --help"), "Print one bare value");
}

#[test]
fn an_empty_home_names_the_target_whose_defaults_are_shown() {
    let shown = Tree::new(&[]).ok("--profile x show");
    assert!(shown.starts_with("omp "), "{shown}");
    assert_has(&shown, "these are omp's defaults");
}

#[test]
fn an_items_name_beats_a_folder_of_that_name() {
    let skill = "---\ndescription: Ships it.\n---\n";
    let tree = Tree::new(&[
        ("home/.agents/skills/deploy/SKILL.md", skill),
        ("home/proj/deploy/run.sh", ""),
    ]);
    assert_has(&tree.ok("-t codex explain deploy"), "skills:deploy");
    assert_has(&tree.ok("-t codex explain ./deploy"), "is not used");
}

#[test]
fn a_commands_help_lists_only_the_options_that_concern_it() {
    let tree = Tree::new(&[]);
    let help = tree.ok("set --help");
    assert_has(&help, "--layer <ID>");
    assert_has(&help, "--target");
    assert!(
        !help.contains("--overlay") && !help.contains("--tools"),
        "{help}"
    );
    assert_has(&tree.ok("prompt --help"), "--tools");
    assert_has(&tree.ok("--help"), "--overlay");
}

#[test]
fn a_long_list_is_explained_with_a_row_for_each_element() {
    let rules: Vec<String> = (0..100).map(|n| format!("Bash(task{n})")).collect();
    let settings = serde_json::json!({"permissions": {"allow": rules}}).to_string();
    let tree = Tree::new(&[("home/.claude/settings.json", &settings)]);
    let answer = tree.ok("-t claude explain permissions.allow");
    assert_eq!(answer.lines().count(), 104);
    assert_has(&answer, "whyconf -t claude explain permissions.allow.0");
}

#[test]
fn get_sees_a_secret_that_only_another_key_gives_away() {
    let settings = r#"{"model": "the-plainw0rd-77", "env": {"DB_PASSWORD": "plainw0rd-77"}}"#;
    let tree = Tree::new(&[("home/.claude/settings.json", settings)]);
    assert_has(&tree.ok("-t claude show model"), "the-••••••");
    assert_has(&tree.refused("-t claude get model"), "--reveal");
}

#[test]
fn a_file_that_is_passed_over_is_told_why() {
    let skill = "---\ndescription: d\n---\n";
    let tree = Tree::new(&[
        ("home/.claude/skills/twin/SKILL.md", skill),
        ("home/proj/.claude/skills/twin/SKILL.md", skill),
        ("home/proj/.claude/skills/twin/more/notes.md", ""),
        ("home/proj/.claude/skills/notes.md", ""),
        ("home/proj/.claude/agents/helper.txt", ""),
    ]);
    for (file, reason) in [
        (
            "skills/twin/more/notes.md",
            "the skill twin, which is not in use",
        ),
        ("skills/notes.md", "must be a folder with a SKILL.md"),
        ("agents/helper.txt", "an extension like that of helper.txt"),
    ] {
        assert_has(
            &tree.ok(&format!("-t claude explain .claude/{file}")),
            reason,
        );
    }
}

#[test]
fn a_long_value_does_not_push_the_other_side_of_a_diff_out_of_its_column() {
    let long = format!(
        r#"{{"model": "{}", "agent": "left"}}"#,
        "long ".repeat(20).trim()
    );
    let tree = Tree::new(&[
        ("home/.claude/settings.json", &long),
        (
            "home/proj/.claude/settings.json",
            r#"{"model": "short", "agent": "right"}"#,
        ),
    ]);
    let printed = tree.ok("-t claude diff user project");
    let column_of = |word| {
        let before = printed.lines().find_map(|line| line.strip_suffix(word));
        before.unwrap().chars().count()
    };
    assert_eq!(column_of("short"), column_of("right"));
}
