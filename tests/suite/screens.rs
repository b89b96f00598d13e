//! What the screens show, and how keys move among them.

use crossterm::event::{Event as Input, KeyCode, KeyEvent, MouseButton, MouseEventKind};
use whyconf::tui::{self, Event, Job, Location};

use crate::session::{SHARED, Session, USER, demo, heavy};
use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has, assert_lacks, snapshot};

#[test]
fn each_screen_looks_as_it_did() {
    for (name, target, words) in [
        ("settings", "xcsh", ""),
        ("search", "xcsh", "/ theme"),
        ("layers", "xcsh", "2 / cursor Enter"),
        ("items", "xcsh", "3 j"),
        ("diff", "xcsh", "4 > native Enter"),
        ("diff_text", "claude", "4 m"),
        ("problems", "xcsh", "6 j"),
        ("compare", "xcsh", "7 / AGENTS Enter"),
        ("drift", "claude", "7 Enter"),
        ("audit", "xcsh", "A j"),
        ("editor", "xcsh", "e"),
        ("preview", "xcsh", "e false Enter"),
        ("what_if", "xcsh", "Enter w Esc"),
        ("question", "insomnia", "3 a run␣Bash␣git␣push␣origin Enter"),
        ("no_prompt", "takosumi", "5"),
        ("help", "xcsh", "?"),
        ("palette", "xcsh", ": what"),
    ] {
        let screens = [(80, 24), (130, 30)].map(|size| demo(target, size).1.press(words));
        insta::assert_snapshot!(name, screens.concat());
    }
    // Codex's prompt holds no path, and so does not depend on the temporary folder.
    insta::assert_snapshot!(
        "prompt",
        [(80, 24), (130, 30)]
            .map(|size| demo("codex", size).1.press("5 ] ]"))
            .concat()
    );
}

#[test]
fn rows_link_to_each_other_and_esc_leads_back() {
    let (tree, mut session) = demo("xcsh", (130, 30));
    session.press("Enter");
    assert_has(&session.selected(), "project:gemini");
    assert_has(&session.press("Enter"), "won by project:gemini");
    assert_has(&session.press("Esc Esc"), " changed ─");
    session.press("6 j Enter");
    assert_has(&session.selected(), "maxRetires");
    session.press("5 / migration Enter o Enter");
    assert_has(&session.selected(), "migrations");
    assert_eq!(
        session.opened,
        [Location {
            file: tree.root.join("home/code/shop/.xcsh/rules/migrations.md"),
            line: Some(4)
        }]
    );
    session.press("1 / theme.light Enter y value Enter");
    assert_eq!(session.copied, ["xcsh-light"]);
    assert_has(&session.press("t claude Enter"), "[claude]");
}

#[test]
fn a_what_if_changes_every_screen_and_no_file() {
    let (tree, mut session) = demo("xcsh", (130, 40));
    let before = snapshot(&tree.root);
    assert_has(
        &session.press(
            "/ enableClaudeProject Down Up Ctrl-U skills.enableClaudeProject Enter w true Enter",
        ),
        "WHAT IF",
    );
    assert_has(&session.press("5"), "- review:");
    assert_has(&session.press("4 m m f"), "- review:");
    assert!(!session.press("W 5").contains("review"));
    assert_eq!(snapshot(&tree.root), before);
}

#[test]
fn editors_fit_the_type_and_check_the_input() {
    let tree = Tree::new(&[
        (CONFIG, "topK: 1 # why\n"),
        ("home/proj/.claude/skills/s/SKILL.md", "x"),
    ]);
    let mut session = Session::start(tree.inspector("xcsh"), (100, 30));
    assert_has(&session.press("e many"), "topK must be a number");
    session.press("Ctrl-U 7 Enter Enter / compaction.strategy Enter e hand Enter Enter / cycleOrder Enter e Ctrl-U");
    session.send(Event::Terminal(Input::Paste("[\"a\",\n\"b\"]\n".into())));
    session.press("Enter Enter 3 e Enter Enter");
    assert_eq!(
        tree.read(CONFIG),
        "topK: 7 # why\ncompaction:\n  strategy: handoff\ncycleOrder:\n  - a\n  - b\nskills:\n  enableClaudeProject: true\n"
    );
    session.press("u Enter u Enter 1 / topK Enter x Enter");
    assert_eq!(tree.read(CONFIG), "compaction:\n  strategy: handoff\n");
}

#[test]
fn a_reload_keeps_the_selection_and_marks_what_changed() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\ntopP: 2\n")]);
    let mut session = Session::start(tree.inspector("xcsh"), (100, 30));
    session.press("j");
    tree.write(PROJECT_SETTINGS, r#"{"autoResume": true, "topP": 3}"#);
    session.send(Event::FilesChanged);
    session.finish_jobs();
    assert_has(&session.selected(), "›*  topP");
    assert_eq!(
        session
            .text()
            .lines()
            .filter(|line| line.starts_with("│ *"))
            .count(),
        1
    );
}

#[test]
fn the_mouse_switches_screens_selects_and_scrolls() {
    let (_tree, mut session) = demo("xcsh", (130, 30));
    session.mouse(MouseEventKind::Down(MouseButton::Left), 15, 1);
    session.mouse(MouseEventKind::Down(MouseButton::Left), 10, 5);
    assert_has(&session.selected(), "project:native");
    session.mouse(MouseEventKind::ScrollUp, 10, 5);
    assert_has(&session.selected(), "defaults");
}

/// Sends one random event, and returns whether it was Enter.
fn send_random_input(session: &mut Session, keys: &[KeyEvent], random: &mut fastrand::Rng) -> bool {
    match random.usize(..30) {
        0 => session.resize(random.u16(..12), random.u16(..8)),
        1 => session.resize(random.u16(1..130), random.u16(1..30)),
        2 => session.mouse(MouseEventKind::ScrollDown, random.u16(..90), 9),
        3 => {
            let click = MouseEventKind::Down(MouseButton::Left);
            session.mouse(click, random.u16(..90), random.u16(..20));
        }
        4 => session.send(Event::Terminal(Input::Paste("👩‍💻夜\x1b\n".into()))),
        5..=10 => {
            session.send(Event::Terminal(Input::Key(KeyCode::Enter.into())));
            return true;
        }
        11..=13 => session.send(Event::Terminal(Input::Key(KeyCode::Esc.into()))),
        _ => {
            let key = keys[random.usize(..keys.len())];
            session.send(Event::Terminal(Input::Key(key)));
            return key.code == KeyCode::Enter;
        }
    }
    false
}

#[test]
fn random_input_never_panics_and_never_writes_unconfirmed() {
    for target in ["xcsh", "claude"] {
        press_random_keys(target);
    }
}

/// A little of everything that a screen can show. The demo's six agents would take much longer.
fn small_tree() -> Tree {
    let config = "topK: \"1\"\ncycleOrder: [a, b]\nshellPath: \"a\\nb\"\nretry: {maxRetires: 5}\n";
    let user = r#"{
        "model": "opus",
        "env": {"API_TOKEN": "Zq9-hidden-token"},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]},
        "permissions": {"allow": ["Bash(a)", "Bash(b)", "Read(c)"], "defaultMode": "plan"}
    }"#;
    let shared = r#"{"model": "sonnet", "permissions": {"allow": ["Bash(a)", "Bash(d"]}}"#;
    Tree::new(&[
        (CONFIG, config),
        (
            PROJECT_SETTINGS,
            r#"{"topK": 2, "cycleOrder": ["c", "夜"]}"#,
        ),
        (USER, user),
        (SHARED, shared),
        ("home/proj/CLAUDE.md", "One line\n\nAnd another\n"),
        (
            "home/proj/.claude/skills/s/SKILL.md",
            "---\ndescription: d\n---\n",
        ),
    ])
}

fn press_random_keys(target: &str) {
    const USUAL_ROUNDS: usize = 800;
    const MOST_ROUNDS: usize = 20_000;
    let asked = std::env::var("WHYCONF_TEST_ROUNDS").map_or(0, |rounds| rounds.parse().unwrap());
    let mut keys = tui::bound_keys();
    // The keys that lead to a save come up more often than the rest.
    for letter in "eennxxm]jjjl1111".chars() {
        keys.push(KeyCode::Char(letter).into());
    }
    let mut random = fastrand::Rng::with_seed(3);
    let tree = small_tree();
    let mut session = Session::start(tree.inspector(target), (80, 24));
    let mut files = snapshot(&tree.root);
    let mut saves = 0;

    // Whatever the seed, the test goes on until it has seen a save.
    for round in 0..MOST_ROUNDS.max(asked) {
        if round >= USUAL_ROUNDS.max(asked) && saves > 0 {
            break;
        }
        let was_previewing = session.app.is_previewing();
        let was_enter = send_random_input(&mut session, &keys, &mut random);
        if let Some(draft) = session.drafts.pop() {
            session.send(Event::TextEdited(Ok(draft + "\n夜")));
        }
        let is_confirmed = was_previewing && was_enter;
        let mut jobs = session.jobs.iter();
        let wants_to_save = jobs.any(|(_, job)| matches!(job, Job::Save(_)));
        assert_eq!(wants_to_save, is_confirmed);

        if is_confirmed {
            assert_eq!(snapshot(&tree.root), files);
            session.finish_jobs();
            files = snapshot(&tree.root);
            saves += 1;
        } else if random.bool() {
            // In the other rounds, the next key arrives before the outcome does.
            session.finish_jobs();
        }
        assert!(!session.text().contains('\x1b'));
    }
    assert_eq!(snapshot(&tree.root), files);
    assert!(saves > 0, "only {saves} saves");
}

#[test]
fn the_manuals_keys_are_the_key_tables() {
    let manual = include_str!("../../docs/tui.md").replace("\r\n", "\n");
    let table = tui::markdown_table();
    assert!(manual.contains(&table), "docs/tui.md should hold:\n{table}");
}

#[test]
fn a_plan_that_nobody_waits_for_is_not_shown_for_the_next_edit() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\ntopP: 2\n")]);
    let mut session = Session::start(tree.inspector("xcsh"), (100, 30));
    session.type_ahead("x Esc j x");
    session.finish_jobs();
    session.press("Enter");
    assert_eq!(tree.read(CONFIG), "topK: 1\n");
}

#[test]
fn a_long_list_starts_folded_and_its_rules_are_grouped_by_tool() {
    let (_tree, mut session) = heavy();
    let start = session.press("+");
    assert_has(&start, "108 rules  ● user 54  ● project 44  ● local 10");
    assert_lacks(&start, "Bash(tool1 *)");

    session.press("/ tool1␣ Enter h h h");
    assert_has(&session.selected(), "▾ allow");
    let tools = session.text();
    for heading in ["▸ Bash", "▸ Read", "▸ WebFetch", "▸ mcp__github"] {
        assert_has(&tools, heading);
    }
    assert_has(&tools, "• WebSearch");
    assert_has(&session.press("j l"), "• Bash(tool0 *)");
}

#[test]
fn a_value_unfolds_into_its_parts() {
    let (tree, mut session) = heavy();
    session.press("/ prettier Enter l j j j j j o");
    assert_has(&session.selected(), "command");
    assert_has(&session.selected(), "prettier --write");
    let opened = &session.opened[0];
    let text = std::fs::read_to_string(&opened.file).unwrap();
    assert!(opened.file.starts_with(tree.root.join("home/.claude")));
    assert_has(
        text.lines().nth(opened.line.unwrap() - 1).unwrap(),
        "prettier",
    );
}

#[test]
fn a_reload_marks_only_the_new_element_and_keeps_the_selected_one() {
    let user = "home/.claude/settings.json";
    let tree = Tree::new(&[(user, r#"{"permissions": {"deny": ["Read(b)", "Read(c)"]}}"#)]);
    let mut session = Session::start(tree.inspector("claude"), (80, 24));
    tree.write(
        user,
        r#"{"permissions": {"deny": ["Read(a)", "Read(b)", "Read(c)"]}}"#,
    );
    session.send(Event::FilesChanged);
    session.finish_jobs();
    assert_has(&session.selected(), "›     • Read(b)");
    assert_has(&session.text(), "│ *    • Read(a)");
    assert_has(&session.text(), "│      • Read(c)");
}

#[test]
fn either_pane_can_be_zoomed() {
    let (_tree, mut session) = demo("xcsh", (80, 24));
    let last_setting = "nord";
    let last_detail = "7 │   enabled: true";
    assert_lacks(&session.text(), last_setting);
    assert_has(&session.press("+"), last_setting);
    assert_lacks(&session.press("+"), "Settings ·");
    assert_has(&session.press("Ctrl-D"), last_detail);
    assert_has(&session.press("Esc"), "Settings ·");
    assert_has(&session.selected(), "enabled");
}

#[test]
fn items_can_be_filtered_by_state() {
    let (_tree, mut session) = heavy();
    assert_has(&session.press("3"), "▸ Skills  ✓ 30 active  ↳ 1 shadowed");
    let shadowed = session.press("f shadowed Enter");
    assert_has(&shadowed, "↳ shadowed  skill-0");
    assert_lacks(&shadowed, "skill-1");
    // A search looks at all items, and lifts the filter to show its match.
    session.press("/ skill-17 Enter");
    assert_has(&session.selected(), "✓ active    skill-17");
}

#[test]
fn the_palette_finds_actions_of_any_screen_and_other_agents() {
    let (_tree, mut session) = demo("xcsh", (130, 30));
    assert_has(
        &session.press(": only␣differences Enter"),
        "differences only",
    );
    assert_has(
        &session.press("Ctrl-P layer␣off Enter"),
        "Select a row and press w",
    );
    assert_lacks(&session.text(), "WHAT IF");
    assert_has(&session.press(": switch␣codex Enter"), "[codex]");
}

#[test]
fn the_header_counts_the_problems_of_every_agent() {
    let codex = "home/.codex/config.toml";
    let tree = Tree::new(&[(CONFIG, "topK: 1\n"), (codex, "model = [")]);
    let mut session = Session::start(tree.inspector("xcsh"), (80, 24));
    let header = |session: &Session| session.text().lines().next().unwrap().to_owned();
    assert_has(&header(&session), "codex ✗1");
    tree.write(codex, "model = 'a'");
    session.press("R");
    assert_has(&header(&session), "[xcsh] ✓  codex ✓");
}

#[test]
fn a_layer_with_a_puzzling_id_has_a_plain_name_and_commands_still_give_the_id() {
    let mut tree = Tree::new(&[
        ("home/proj/.git/HEAD", "ref: refs/heads/main\n"),
        (
            "home/.codex/config.toml",
            "projects.'{ROOT}/home/proj'.trust_level = 'trusted'",
        ),
        ("home/proj/.codex/config.toml", "model = 'outer'"),
        ("home/proj/web/.codex/config.toml", "model = 'inner'"),
    ]);
    tree.cwd.push("web");
    let mut session = Session::start(tree.inspector("codex"), (100, 30));
    assert_has(&session.selected(), "● project file 2 beats project");
    assert_has(&session.press("Enter"), "Commands call it project:2.");
    assert_has(&tree.ok("-t codex layers"), "project:2");
}

#[cfg(unix)]
#[test]
fn text_from_outside_the_project_is_withheld_until_it_is_revealed() {
    let tree = Tree::new(&[
        ("home/proj/.git/HEAD", "ref: refs/heads/main\n"),
        ("home/diary.md", "Private thoughts\n"),
    ]);
    let link = tree.path("home/proj/CLAUDE.md");
    std::os::unix::fs::symlink(tree.root.join("home/diary.md"), link).unwrap();
    let mut session = Session::start(tree.inspector("claude"), (100, 30));
    assert_lacks(&session.press("5 / withheld Enter"), "Private thoughts");
    assert_has(&session.press("r"), "Private thoughts");
    assert_lacks(&session.press("Esc"), "Private thoughts");
}

#[test]
fn a_comparison_outlasts_the_end_of_a_what_if_and_the_choice_of_the_open_agent() {
    let (_tree, mut session) = demo("xcsh", (130, 30));
    assert_has(&session.press("w true Enter 4 c Enter"), "WHAT IF");
    assert_has(&session.press("t Enter"), "WHAT IF");
    let screen = session.press("W");
    assert_lacks(&screen, "WHAT IF");
    assert_has(&screen, "HEAD (");
}

#[test]
fn a_misspelt_table_is_marked_and_each_key_in_it_says_so() {
    let tree = Tree::new(&[(USER, r#"{"permisions": {"deny": ["Read(.env)"]}}"#)]);
    let mut session = Session::start(tree.inspector("claude"), (130, 30));
    assert_has(&session.text(), "Did you mean permissions?");
    assert_has(&session.press("g"), "Did you mean permissions?");
    assert_has(&session.selected(), "▲");
    let explanation = tree.ok("-t claude explain permisions.deny");
    assert_has(&explanation, "unknown key permisions");
}
