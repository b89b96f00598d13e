//! `search`, "did you mean", and shell completion.

use crate::session::Session;
use crate::tree::{Tree, assert_has, assert_lacks};

fn claude() -> Tree {
    let settings = r#"{"env": {"A_TOKEN": "zebra-secret-1"},
        "permissions": {"allow": ["Bash(first *)", "Bash(echo $(id))", "Bash(curl -u me:zebra-9 *)"]}}"#;
    Tree::new(&[
        ("home/.claude/settings.json", settings),
        (
            "home/proj/.claude/skills/ship/SKILL.md",
            "---\ndescription: Cut a canary\n---\n",
        ),
    ])
}

#[test]
fn a_key_is_found_by_what_it_does() {
    let tree = claude();
    for (words, expected) in [
        ("co-author", "includeCoAuthoredBy"),
        ("notification channel", "preferredNotifChannel"),
        ("tokens output max code", "CLAUDE_CODE_MAX_OUTPUT_TOKENS"),
        ("transcripts", "cleanupPeriodDays"),
        ("bypassPermissions default", "permissions.defaultMode"),
        ("dark", "theme"),
        ("rewind", "fileCheckpointingEnabled"),
        ("animations", "prefersReducedMotion"),
        ("docker", "sandbox.enableWeakerNestedSandbox"),
        ("canary", "skills:ship"),
        ("first", "permissions.allow"),
    ] {
        let found = tree.json(&format!("search {words}"));
        assert_eq!(found["matches"][0]["key"], expected, "{words}");
    }
}

#[test]
fn keys_of_codex_and_gemini_are_found_by_what_they_do() {
    let tree = Tree::new(&[]);
    for (target, words, expected) in [
        ("codex", "awake", "features.prevent_idle_sleep"),
        ("codex", "scrollback", "tui.alternate_screen"),
        ("codex", "usage statistics", "analytics.enabled"),
        ("gemini", "flicker", "ui.incrementalRendering"),
        ("gemini", "temperature", "modelConfigs.customAliases"),
    ] {
        let found = tree.json(&format!("-t {target} search {words}"));
        assert_eq!(found["matches"][0]["key"], expected, "{words}");
    }
}

#[test]
fn no_match_is_a_status_and_a_secret_is_no_match() {
    let tree = claude();
    let run = tree.run_line("search zebra");
    assert_eq!((run.status, run.out.as_str()), (1, ""));
    assert_has(&tree.ok("search zebra canary"), "Nothing has every word");
}

#[test]
fn an_unknown_name_leads_to_the_best_match() {
    let tree = claude();
    for (line, expected) in [
        ("explain co-author", "did you mean includeCoAuthoredBy?"),
        ("get co-author", "did you mean includeCoAuthoredBy?"),
        ("set co-author false", "did you mean includeCoAuthoredBy?"),
        ("explain BASH_DEFAULT_TIMEOUT_MS", "an environment variable"),
    ] {
        assert_has(&tree.run_line(&format!("-t claude {line}")).err, expected);
    }
}

#[test]
fn the_terminal_ui_ranks_in_the_same_way() {
    let tree = claude();
    let mut session = Session::start(tree.inspector("claude"), (100, 24));
    session.press("/ first");
    assert_has(&session.selected(), "Bash(first *)");
    session.press("Ctrl-U author-co");
    assert_has(&session.selected(), "includeCoAuthoredBy");
    assert_has(
        &session.press("Ctrl-U max␣mcp␣output␣tokens"),
        "MAX_MCP_OUTPUT_TOKENS",
    );
}

#[test]
fn completion_offers_keys_values_and_layers() {
    let tree = claude();
    for (line, expected) in [
        ("whyconf get permissions.defa", "permissions.defaultMode\n"),
        ("whyconf -t codex set sandbox_mode rea", "read-only\n"),
        ("whyconf set includeCoAuthoredBy ", "true\nfalse\n"),
        ("whyconf set model x --layer lo", "local\n"),
        ("whyconf move model --to=pro", "--to=project\n"),
        ("whyconf diff user eff", "effective\n"),
        ("whyconf explain shi", "ship\n"),
        (
            "whyconf remove permissions.allow 'Bash(f",
            "Bash(first *)\n",
        ),
        ("whyconf --without us", "user\n"),
        // These are left to the script.
        ("whyconf ge", ""),
        ("whyconf get --js", ""),
        ("whyconf -C nowhere get m", ""),
    ] {
        assert_eq!(
            tree.run(&["__complete", "zsh", line]).out,
            expected,
            "{line}"
        );
    }
    let line = "whyconf --reveal remove permissions.allow ";
    assert_lacks(&tree.run(&["__complete", "fish", line]).out, "zebra");
}

#[cfg(unix)]
#[test]
fn bash_gets_words_that_are_safe_to_put_on_the_line() {
    let tree = claude();
    tree.write("whyconf.bash", tree.ok("completions bash"));
    let folder = std::path::Path::new(crate::tree::BINARY).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let complete = |line: &str, word: &str| {
        let script = r#"source ../../whyconf.bash; COMP_LINE=$1; COMP_POINT=${#1}
            COMP_WORDS=(whyconf "$2"); COMP_CWORD=1; _whyconf whyconf "$2" whyconf
            printf '%s\n' "${COMPREPLY[@]}""#;
        let mut bash = tree.command("bash");
        bash.env("PATH", &path)
            .args(["-c", script, "bash", line, word]);
        String::from_utf8(bash.output().unwrap().stdout).unwrap()
    };
    let remove = "whyconf remove permissions.allow";
    assert_eq!(
        complete(&format!(r"{remove} Bash\(e"), r"Bash\(e"),
        "Bash\\(echo\\ \\$\\(id\\)\\)\n"
    );
    assert_eq!(
        complete(&format!("{remove} \"Bash("), "Bash("),
        "Bash(first *)\n"
    );
    assert_eq!(
        complete("whyconf --demo diff project:gem", "gem"),
        "gemini\n"
    );
    assert_eq!(complete("whyconf sear", "sear"), "search\n");
}
