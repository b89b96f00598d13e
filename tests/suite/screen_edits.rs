//! Edits made through the TUI, from the first key to the bytes on disk.

use serde_json::{Value, json};
use whyconf::tui::Event;

use crate::session::{LOCAL, SHARED, Session, USER, demo, heavy};
use crate::tree::{CONFIG, Tree, assert_has, assert_lacks, snapshot};

/// The value at a JSON pointer in one of the tree's files.
fn read(tree: &Tree, file: &str, pointer: &str) -> Value {
    let data: Value = serde_json::from_str(&tree.read(file)).unwrap();
    data.pointer(pointer).cloned().unwrap_or_default()
}

/// The first line of the screen that holds `text`.
#[track_caller]
fn line_with<'s>(screen: &'s str, text: &str) -> &'s str {
    assert_has(screen, text);
    screen.lines().find(|line| line.contains(text)).unwrap()
}

#[test]
fn the_demos_conflict_is_fixed_in_four_keys() {
    let (_tree, mut session) = demo("xcsh", (80, 24));
    assert_has(&session.selected(), "false");
    assert_has(
        &session.press("e"),
        "It would not count here: project:gemini decides.",
    );
    session.press("Tab Enter Enter");
    assert_has(&session.selected(), "enabled");
    assert_has(&session.selected(), "true");
    assert_has(&session.selected(), "project:gemini, also in 2 more");
}

#[test]
fn an_ignored_setting_is_made_to_count_in_the_private_file() {
    let (tree, mut session) = heavy();
    session.press("/ model Enter");
    assert_has(&session.selected(), "project beats user");
    let dialog = session.press("e");
    assert_has(line_with(&dialog, "▸ user"), "✗ loses    private");
    assert_has(
        line_with(&dialog, "│   local"),
        "✓ counts   not git-ignored",
    );
    assert_has(
        line_with(&dialog, "│   project"),
        "✓ counts   not yet in git",
    );

    // The global file has the value already, and the dialog stays for another choice.
    assert_has(&session.press("Enter"), "is like that already");
    session.press("Tab Enter Enter");
    assert_eq!(read(&tree, LOCAL, "/model"), "opus");
    assert_eq!(read(&tree, SHARED, "/model"), "sonnet");
    assert_has(&session.selected(), "opus");
}

#[test]
fn the_winner_can_be_removed_instead_and_one_undo_restores_both_files() {
    let (tree, mut session) = heavy();
    let before = snapshot(&tree.root);
    let dialog = session.press("/ model Enter e haiku Shift-Tab");
    assert_has(
        line_with(&dialog, "▸ user"),
        "save here, and remove the key from project",
    );
    session.press("Enter Enter");
    assert_eq!(read(&tree, USER, "/model"), "haiku");
    assert_eq!(read(&tree, SHARED, "/model"), Value::Null);
    session.press("u Enter");
    assert_eq!(snapshot(&tree.root), before);
}

#[test]
fn keys_typed_before_the_files_are_judged_choose_the_same_file() {
    let (tree, mut session) = heavy();
    session.type_ahead("/ model Enter e haiku Tab Enter");
    session.finish_jobs();
    session.press("Enter");
    assert_eq!(read(&tree, LOCAL, "/model"), "haiku");
}

#[test]
fn a_what_if_can_be_saved() {
    let (tree, mut session) = heavy();
    assert_has(&session.press("/ model Enter w haiku Enter"), "WHAT IF");
    assert_lacks(&session.press("s Tab Enter Enter"), "WHAT IF");
    assert_eq!(read(&tree, LOCAL, "/model"), "haiku");
}

#[test]
fn a_verdict_leads_to_its_rule_and_is_then_given_again() {
    let (tree, mut session) = heavy();
    let verdict = session.press("a run␣Bash␣pnpm␣lint Enter");
    assert_has(&verdict, "Enter add the rule");
    let verdict = session.press("Enter Tab Enter Enter");
    assert_eq!(
        read(&tree, LOCAL, "/permissions/allow/10"),
        "Bash(pnpm lint)"
    );
    assert_has(
        line_with(&verdict, "✓ allow Bash(pnpm lint)"),
        "settings.local.json",
    );
    assert_lacks(&verdict, "add the rule");
}

#[test]
fn one_rule_is_added_changed_moved_and_removed_on_its_row() {
    let (tree, mut session) = heavy();
    let deny = |file| read(&tree, file, "/permissions/deny");
    session.press("/ dist/ Enter n Read(secrets/**) Enter Enter");
    assert_has(&session.selected(), "Read(secrets/**)");
    session.press("e Read(keys/**) Enter Enter");
    assert_eq!(
        deny(USER),
        json!(["Read(.env)", "Read(~/.ssh/**)", "Read(keys/**)"])
    );

    session.press("[ [ Enter Enter");
    assert_eq!(
        deny(USER),
        json!(["Read(keys/**)", "Read(.env)", "Read(~/.ssh/**)"])
    );
    assert_has(&session.selected(), "Read(keys/**)");

    session.press("m Tab Enter Enter");
    assert_eq!(deny(USER), json!(["Read(.env)", "Read(~/.ssh/**)"]));
    assert_eq!(deny(SHARED), json!(["Edit(./dist/**)", "Read(keys/**)"]));

    session.press("/ dist/ Enter x Enter");
    assert_eq!(deny(SHARED), json!(["Read(keys/**)"]));
    assert_eq!(deny(USER), json!(["Read(.env)", "Read(~/.ssh/**)"]));
}

#[test]
fn a_rule_that_two_files_have_can_be_removed_from_both() {
    let rules = r#"{"permissions": {"deny": ["Read(a)", "Read(b)"]}}"#;
    let tree = Tree::new(&[(USER, rules), (SHARED, rules)]);
    let mut session = Session::start(tree.inspector("claude"), (80, 24));
    session.press("/ Read(a) Enter x all Enter Enter");
    for file in [USER, SHARED] {
        assert_eq!(read(&tree, file, "/permissions/deny"), json!(["Read(b)"]));
    }
}

#[test]
fn a_key_is_added_beside_a_secret_that_stays_hidden_and_unchanged() {
    let (tree, mut session) = heavy();
    let preview = session.press("/ NODE_ENV Enter n TZ Enter UTC Enter");
    assert_lacks(&preview, "Zq9");
    session.press("Enter");
    let env = json!({"API_TOKEN": "Zq9-hidden-token", "NODE_ENV": "development", "TZ": "UTC"});
    assert_eq!(read(&tree, USER, "/env"), env);
    assert_has(&session.selected(), "TZ");
}

#[test]
fn elements_of_a_list_that_replaces_are_edited_beside_a_masked_one() {
    let secret = "ghp_Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9Zq9";
    let text = format!("cycleOrder:\n  - a # first\n  - {secret}\n  - c\n");
    let tree = Tree::new(&[(CONFIG, &text)]);
    let mut session = Session::start(tree.inspector("xcsh"), (80, 24));
    assert_has(&session.press("e"), "It holds a secret.");
    session.press("l j e b Enter Enter G x Enter n d Enter");
    assert_lacks(&session.text(), "Zq9");
    session.press("Enter");
    assert_eq!(
        tree.read(CONFIG),
        format!("cycleOrder:\n  - b # first\n  - {secret}\n  - d\n")
    );
}

#[test]
fn a_hook_is_changed_by_its_parts_and_a_new_one_starts_as_its_copy() {
    let (tree, mut session) = heavy();
    session.press("/ prettier Enter l j e Write Enter Enter");
    assert_eq!(read(&tree, USER, "/hooks/PostToolUse/0/matcher"), "Write");

    session.press("h n Ctrl-G");
    session.edit_draft("\"matcher\": \"Write\"", "\"matcher\": \"Read\"");
    session.press("Enter Enter");
    let hooks = read(&tree, USER, "/hooks/PostToolUse");
    assert_eq!(
        hooks[1],
        json!({"matcher": "Read", "hooks": hooks[0]["hooks"]})
    );
}

#[test]
fn a_text_of_several_lines_opens_in_the_editor() {
    let (tree, mut session) = heavy();
    session.press("/ attribution.commit Enter e");
    assert_has(&session.edit_draft("Second", "Other"), "┃ Other line");
    session.press("Enter Enter");
    assert_eq!(
        read(&tree, USER, "/attribution/commit"),
        "First line\n\nOther line"
    );

    session.press("e");
    session.send(Event::TextEdited(Err("It failed.".to_owned())));
    assert_has(&session.text(), "It failed.");
    assert_has(&session.text(), "┃ Other line");
}

#[test]
fn problems_are_fixed_one_at_a_time_or_all_safe_ones_together() {
    let broken = "topK: \"7\"\nretry:\n  maxRetires: 5\ncompaction.enabled: false\n";
    let tree = Tree::new(&[(CONFIG, broken)]);
    let mut session = Session::start(tree.inspector("xcsh"), (80, 24));
    assert_has(&session.press("6"), "3 with a fix");
    session.press("/ maxRetires Enter f Enter");
    assert_eq!(
        tree.read(CONFIG),
        broken.replace("maxRetires", "maxRetries")
    );
    assert_has(&session.press("F"), "Fix 2 problems");
    assert_has(&session.press("Enter"), "nothing to complain about");
    assert_has(&session.press("F"), "None of these problems has a fix");
}

#[test]
fn an_item_is_switched_on_and_off_again() {
    let skill = "---\ndescription: d\n---\n";
    let tree = Tree::new(&[("home/proj/.claude/skills/s/SKILL.md", skill)]);
    let mut session = Session::start(tree.inspector("xcsh"), (80, 24));
    session.press("3");
    assert_has(&session.selected(), "○ disabled");
    session.press("e Enter");
    assert_has(&session.selected(), "✓ active");
    session.press("e Enter");
    assert_has(&session.selected(), "○ disabled");
}

#[test]
fn the_history_undoes_an_older_edit_after_the_agent_has_saved_too() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\ntopP: 2\n")]);
    let mut session = Session::start(tree.inspector("xcsh"), (80, 24));
    session.press("e 3 Enter Enter j e 4 Enter Enter");
    tree.write(CONFIG, tree.read(CONFIG) + "autoResume: true\n");
    let history = session.press("U");
    assert_has(line_with(&history, "▸ Set topP"), "xcsh");

    let history = session.press("Down Enter Enter");
    assert_eq!(tree.read(CONFIG), "topK: 1\ntopP: 4\nautoResume: true\n");
    assert_has(&history, "Set topP");
    assert_lacks(&history, "Set topK");
}

#[test]
fn a_row_from_an_administrators_file_says_why_it_cannot_be_changed() {
    let managed = "etc/claude-code/managed-settings.json";
    let tree = Tree::new(&[(managed, r#"{"permissions": {"deny": ["Read(a)"]}}"#)]);
    let mut session = Session::start(tree.inspector("claude"), (100, 24));
    for key in ["e", "x", "m", "]"] {
        assert_has(
            &session.press(key),
            "This is from managed, which cannot be edited",
        );
    }
}

#[test]
fn rules_that_do_nothing_are_tidied_away_together() {
    let (tree, mut session) = heavy();
    let useless = ["Bash(tool1 *)", "Bash(tool2 --help)", "Bash(mine)"];
    tree.write(
        LOCAL,
        json!({"permissions": {"allow": useless}}).to_string(),
    );
    session.press("R 6 F Enter");
    assert_eq!(
        read(&tree, LOCAL, "/permissions/allow"),
        json!(["Bash(mine)"])
    );
}

#[test]
fn a_rule_added_under_a_tool_starts_with_that_tool() {
    let (tree, mut session) = heavy();
    session.press("/ .ssh Enter h n keys/**) Enter Enter");
    assert_eq!(read(&tree, USER, "/permissions/deny/2"), "Read(keys/**)");
}
