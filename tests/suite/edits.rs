//! Byte-exact edits in each format, and undo. YAML's main cases are in `tests/cases/edit`.

use crate::tree::{CONFIG, PROJECT_SETTINGS, Tree, assert_has};

const CODEX: (&str, &str) = ("codex", "home/.codex/config.toml");
const INSOMNIA: (&str, &str) = ("insomnia", "home/.config/insomnia/manifest.toml");
const CLAUDE: (&str, &str) = ("claude", "home/.claude/settings.json");
const GEMINI: (&str, &str) = ("gemini", "home/.gemini/settings.json");

/// Each case is the text before, the command, and the text after. Undo must bring the first back.
fn assert_edits((target, file): (&str, &str), cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (before, command, after) in cases {
        let tree = Tree::new(&[(file, before)]);
        let run = tree.run_line(&format!("-t {target} {command}"));
        if tree.read(file) != *after {
            wrong.push(format!(
                "{command} on {before:?} gave {:?} {}",
                tree.read(file),
                run.err
            ));
            continue;
        }
        tree.ok("undo");
        assert_eq!(tree.read(file), *before);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn toml_edits_change_no_other_byte() {
    assert_edits(
        CODEX,
        &[(
            "[profiles]\n[[profiles.a]]\nb = 1\n",
            "set profiles.a [false]",
            "[profiles]\na = [false]\n",
        )],
    );
    assert_edits(
        INSOMNIA,
        &[
            (
                "\u{feff}# top\r\n[worker]\r\ntop_k  =  1 # why\r\n",
                "set worker.top_k 2",
                "\u{feff}# top\r\n[worker]\r\ntop_k  =  2 # why\r\n",
            ),
            (
                "[worker]\r\ntop_k = 1 # why\r\n\r\n# next\r\n[pod]\r\n",
                "set worker.max_turns 3",
                "[worker]\r\ntop_k = 1 # why\r\nmax_turns = 3\r\n\r\n# next\r\n[pod]\r\n",
            ),
            ("[pod]\nname = 'a'", "set pod.name 夜", "[pod]\nname = '夜'"),
            (
                "[pod]\nname = 'a'",
                "set worker.top_k 1",
                "[pod]\nname = 'a'\n\n[worker]\ntop_k = 1",
            ),
            (
                "# only a comment\n",
                "set worker.tool_output.per_tool.Read 9",
                "# only a comment\n[worker.tool_output.per_tool]\nRead = 9\n",
            ),
            (
                "worker.top_k = 1\npod.name = 'a'\nworker.top_p = 0.5\n",
                "set worker.max_turns 2",
                "worker.top_k = 1\npod.name = 'a'\nworker.top_p = 0.5\nworker.max_turns = 2\n",
            ),
            (
                "worker = { top_k = 1 } # c\n",
                "set worker.top_p 0.5",
                "worker = { top_k = 1, top_p = 0.5 } # c\n",
            ),
            (
                "worker = { top_k = 1, top_p = 0.5 }\n",
                "unset worker.top_p",
                "worker = { top_k = 1 }\n",
            ),
            (
                "[worker]\n# tuned\ntop_k = 1\ntop_p = 0.5\n",
                "unset worker.top_k",
                "[worker]\n# tuned\ntop_p = 0.5\n",
            ),
            (
                "[pod]\nname = 'a'\n\n[worker]\ntop_k = 1\n",
                "unset worker.top_k",
                "[pod]\nname = 'a'\n",
            ),
            (
                "[memory]\nlanguage = 'x'\n",
                "unset memory.language",
                "[memory]\n",
            ),
            (
                "[worker]\nstop_sequences = [\n  'a', # one\n  'b', # two\n]\n",
                "set worker.stop_sequences '[\"b\", \"c\"]'",
                "[worker]\nstop_sequences = [\n  'b', # two\n  \"c\",\n]\n",
            ),
            (
                "[worker]\nstop_sequences = ['a']\n",
                "set worker.stop_sequences '[\"x\\ny\", \"a\", \"z\"]'",
                "[worker]\nstop_sequences = [\"x\\ny\", 'a', \"z\"]\n",
            ),
            (
                "[[scope.allow]] # mine\ntarget = '/'\npermission = 'read'\n\n[pod]\n",
                r#"set scope.allow '[{"target": "/", "permission": "read"}, {"target": "b", "permission": "write"}]'"#,
                "[[scope.allow]] # mine\ntarget = '/'\npermission = 'read'\n\n[[scope.allow]]\ntarget = \"b\"\npermission = \"write\"\n\n[pod]\n",
            ),
        ],
    );
    assert_edits(
        CODEX,
        &[
            (
                "# mine\n[tui]\nanimations = true\n",
                "set model m",
                "model = \"m\"\n# mine\n[tui]\nanimations = true\n",
            ),
            (
                "model = \"m\"\n",
                r#"set 'projects."/a.b".trust_level' trusted"#,
                "model = \"m\"\n\n[projects.\"/a.b\"]\ntrust_level = \"trusted\"\n",
            ),
            (
                "model = \"m\"\n[agents]\nmax_threads = 2\n",
                "unset agents.max_concurrent_threads_per_session",
                "model = \"m\"\n",
            ),
        ],
    );
}

#[test]
fn json_edits_change_no_other_byte() {
    assert_edits(
        GEMINI,
        &[
            (
                "{\r\n\t// why\r\n\t\"ui\": {\"theme\": \"$THEME\", \"hideTips\": false /* c */}\r\n}",
                "set ui.hideTips true",
                "{\r\n\t// why\r\n\t\"ui\": {\"theme\": \"$THEME\", \"hideTips\": true /* c */}\r\n}",
            ),
            (
                "{\n    \"ui\": {\n        \"theme\": \"${T:-a}\" // why\n    }\n}\n",
                "set general.vimMode true",
                "{\n    \"ui\": {\n        \"theme\": \"${T:-a}\" // why\n    },\n    \"general\": {\n        \"vimMode\": true\n    }\n}\n",
            ),
            (
                "{\n  \"ui\": {\n    \"theme\": \"a\" // why\n  }\n}\n",
                "set ui.hideTips true",
                "{\n  \"ui\": {\n    \"theme\": \"a\", // why\n    \"hideTips\": true\n  }\n}\n",
            ),
            (
                "{\n  \"ui\": {\n    // tips\n    \"hideTips\": true,\n    \"theme\": \"a\"\n  }\n}\n",
                "unset ui.hideTips",
                "{\n  \"ui\": {\n    // tips\n    \"theme\": \"a\"\n  }\n}\n",
            ),
            (
                "{\n  \"ui\": { \"theme\": \"a\" }\n}\n",
                "set ui.hideTips true",
                "{\n  \"ui\": { \"theme\": \"a\", \"hideTips\": true }\n}\n",
            ),
            (
                "{\n  \"ui\": {},\n  \"general\": {\n    \"disableAutoUpdate\": true\n  }\n}\n",
                "unset general.enableAutoUpdate",
                "{\n  \"ui\": {}\n}\n",
            ),
        ],
    );
    assert_edits(
        CLAUDE,
        &[
            (
                "\u{feff}{\"model\":\"a\",\"model\":\"b\"}",
                "set model 'c\"d'",
                "\u{feff}{\"model\":\"a\",\"model\":\"c\\\"d\"}",
            ),
            (
                "{\"model\":\"a\"}",
                "set language b",
                "{\"model\":\"a\",\"language\":\"b\"}",
            ),
            ("", "set model a", "{\n  \"model\": \"a\"\n}\n"),
            (
                "{\n  \"permissions\": {\n    \"deny\": [\"Read(a)\"]\n  }\n}\n",
                r#"set permissions.deny '["Read(a)", "Read(b)"]'"#,
                "{\n  \"permissions\": {\n    \"deny\": [\"Read(a)\", \"Read(b)\"]\n  }\n}\n",
            ),
            (
                "{\"model\": 1, \"language\": 2}",
                "set model a",
                "{\"model\": \"a\", \"language\": 2}",
            ),
        ],
    );
}

#[test]
fn yaml_edits_keep_odd_layouts() {
    assert_edits(
        ("xcsh", CONFIG),
        &[
            (
                "topK: 1\r\ntopP: 2\nminP: 3\r\n",
                "set topP 4",
                "topK: 1\r\ntopP: 4\nminP: 3\r\n",
            ),
            (
                "grep: { enabled: true, contextAfter: 9 }\n",
                "unset grep.contextAfter",
                "grep: { enabled: true }\n",
            ),
            (
                "topK: 1\n",
                "set theme.dark 'wait...'",
                "topK: 1\ntheme:\n  dark: \"wait...\"\n",
            ),
            (
                "topK: 1\n",
                r#"set bashInterceptor.patterns '[{"pattern": "a", "tool": "b"}]'"#,
                "topK: 1\nbashInterceptor:\n  patterns:\n    - pattern: a\n      tool: b\n",
            ),
            (
                "cycleOrder:\n- a # one\n- b # two\n",
                r#"set cycleOrder '["b", "c"]'"#,
                "cycleOrder:\n- b # two\n- c\n",
            ),
            ("topk: 1\ntopP: 2\n", "unset topk", "topP: 2\n"),
        ],
    );
}

#[test]
fn an_edit_that_the_agent_would_reject_is_refused() {
    for ((target, file), text, command, why) in [
        (
            CODEX,
            "",
            "set model_provider nobody",
            "neither built in nor defined",
        ),
        (
            CODEX,
            "",
            "set mcp_servers.a.enabled true",
            "needs a command or a url",
        ),
        (
            CLAUDE,
            "{}",
            "set statusLine.padding 1",
            "statusLine lacks type",
        ),
        (
            CLAUDE,
            "{}",
            r#"set permissions.deny '["Bash(x"]'"#,
            "unbalanced",
        ),
        (
            CLAUDE,
            "{\"model\": 1}",
            "set language a",
            "model must be a string",
        ),
        (GEMINI, "\u{feff}{}", "set ui.theme a", "byte order mark"),
        (
            INSOMNIA,
            "",
            "set model.auth.file a",
            "model.auth lacks kind",
        ),
        (INSOMNIA, "", "set worker.max_turns 0", "from 1 to"),
    ] {
        let tree = Tree::new(&[(file, text)]);
        assert_has(&tree.refused(&format!("-t {target} {command}")), why);
        assert_eq!(tree.read(file), text);
    }
}

#[test]
fn a_dry_run_names_the_layer_that_still_wins_and_writes_nothing() {
    let tree = Tree::new(&[(PROJECT_SETTINGS, "{\n\"topK\": 2}")]);
    assert_has(
        &tree.ok("set topK 1 --dry-run"),
        "project:native (.xcsh/settings.json:2) still wins",
    );
    assert!(!tree.root.join("home/.xcsh").exists() && !tree.state().exists());
}

#[test]
fn a_write_never_guesses_its_target() {
    let tree = Tree::new(&[(CODEX.1, ""), (CLAUDE.1, "{}")]);
    assert_has(&tree.refused("set model m"), "say which with --target");
    tree.ok("set model_verbosity low");
    assert_eq!(tree.read(CODEX.1), "model_verbosity = \"low\"\n");
}

#[test]
fn undo_goes_back_step_by_step_but_not_over_anothers_change() {
    let tree = Tree::new(&[]);
    tree.ok("set topK 1");
    tree.ok("set topK 2");
    tree.write(CONFIG, "topK: 3\n");
    assert_has(&tree.refused("undo"), "has changed since");
    tree.write(CONFIG, "topK: 2\n");
    tree.ok("undo");
    assert_eq!(tree.read(CONFIG), "topK: 1\n");
    tree.ok("undo");
    assert!(!tree.root.join(CONFIG).exists());
    assert_has(&tree.refused("undo"), "no edit to undo");
}

#[test]
fn undo_copies_are_bounded_and_their_first_format_stays_readable() {
    let tree = Tree::new(&[]);
    (0..55).for_each(|number| drop(tree.ok(&format!("-t xcsh set topK {number}"))));
    let copies: Vec<_> = crate::tree::snapshot(&tree.state())
        .into_iter()
        .filter(|(path, _)| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        })
        .collect();
    assert_eq!(copies.len(), 50);

    tree.write(CONFIG, "");
    let first_format = r#"{"version":1,"key":"topK","before":"topK: 7\n","after":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}"#;
    let hash = whyconf::formats::sha256(tree.path(CONFIG).as_os_str().as_encoded_bytes());
    let name = format!("whyconf/undo/{}/99999999999999.json", &hash[..16]);
    tree.write(tree.state().join(name), first_format);
    tree.ok("undo");
    assert_eq!(tree.read(CONFIG), "topK: 7\n");
}
