//! `diff --against` a git revision, another folder and a saved report.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use whyconf::environment::{Environment, Revision};
use whyconf::model::MASK;

use crate::session::{Session, demo};
use crate::tree::{Tree, assert_has, assert_lacks, elements, find, snapshot};

const SETTINGS: &str = "home/proj/.claude/settings.json";
const USER_SETTINGS: &str = "home/.claude/settings.json";
const SKILL: &str = "home/proj/.claude/skills/ship/SKILL.md";

fn commit(tree: &Tree) {
    tree.git("add --all");
    tree.git("commit --quiet --allow-empty --message change");
}

fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(files);
    tree.git("init --quiet --initial-branch main");
    commit(&tree);
    tree
}

fn model(name: &str) -> String {
    format!(r#"{{"model": "{name}"}}"#)
}

fn rows(tree: &Tree, name: &str) -> Value {
    tree.json(&format!("-t claude diff --against {name}"))["rows"].clone()
}

/// Each row as "key change".
fn changes(tree: &Tree, name: &str) -> Vec<String> {
    let describe = |row: &Value| format!("{} {}", row["key"], row["change"]).replace('"', "");
    elements(&rows(tree, name)).iter().map(describe).collect()
}

#[test]
fn a_revision_differs_in_keys_elements_items_and_lines() {
    let tree = repository(&[
        (
            SETTINGS,
            r#"{"model": "a", "permissions": {"deny": ["Read(a)", "Read(b)"]}}"#,
        ),
        ("home/proj/CLAUDE.md", "One.\nUse npm.\n"),
        (SKILL, "---\ndescription: Ship\n---\nTag it.\n"),
    ]);
    let settings = "{\"model\": \"b\",\n\"permissions\": {\"deny\": [\"Read(b)\",\n\"Read(c)\"]}}";
    tree.write(SETTINGS, settings);
    tree.write("home/proj/CLAUDE.md", "One.\r\n<!-- x -->\r\nUse pnpm.\r\n");
    tree.write(SKILL, "---\ndescription: Ship\n---\nPush it.\n");
    tree.write(
        "home/proj/.claude/skills/new/SKILL.md",
        "---\ndescription: New\n---\n",
    );
    let before = snapshot(&tree.root);
    assert_eq!(
        changes(&tree, "HEAD"),
        [
            "model changed",
            "permissions.deny only-left",
            "permissions.deny only-right",
            "skills:ship changed",
            "CLAUDE.md changed",
            "skills:new only-right",
        ]
    );
    let rows = rows(&tree, "HEAD");
    assert_eq!(rows[2]["right"], "Read(c)");
    assert_eq!(rows[2]["right_line"], 3);
    let line = find(
        &find(&rows, "key", "CLAUDE.md")["details"],
        "right",
        "Use pnpm.",
    );
    assert_eq!(line["right_line"], 3);
    assert_eq!(snapshot(&tree.root), before);
}

#[test]
fn names_mean_what_they_mean_to_git() {
    for format in ["sha1", "sha256"] {
        let tree = Tree::new(&[]);
        tree.git(&format!("init --quiet -b main --object-format {format}"));
        for name in ["first", "second"] {
            tree.write(SETTINGS, model(name));
            commit(&tree);
        }
        let second = tree.read("home/proj/.git/refs/heads/main");
        tree.git("tag --annotate --message tag v1 HEAD~");
        tree.git("branch cafe HEAD~");
        tree.git("checkout --quiet --track -b topic main");
        tree.write(SETTINGS, model("third"));
        commit(&tree);
        tree.git("checkout --quiet main");
        tree.write(SETTINGS, model("fourth"));
        commit(&tree);
        tree.git("checkout --quiet topic");
        tree.git("gc --quiet");
        tree.write(SETTINGS, model("now"));
        for (name, expected) in [
            ("HEAD", "third"),
            ("@^", "second"),
            ("topic~2", "first"),
            ("v1", "first"),
            ("cafe", "first"),
            (&second[..8], "second"),
            (second.trim(), "second"),
            ("main...", "second"),
            ("main@{1}", "second"),
            ("@{upstream}", "fourth"),
        ] {
            assert_eq!(rows(&tree, name)[0]["left"], expected, "{name} in {format}");
        }
    }
}

#[test]
fn a_linked_worktree_and_a_subfolder_find_their_revision() {
    let mut tree = repository(&[("home/proj/CLAUDE.md", "Old\n"), ("home/proj/web/a", "")]);
    tree.git("worktree add --quiet ../linked");
    tree.write("home/linked/CLAUDE.md", "New\n");
    tree.cwd = tree.root.join("home/linked/web");
    assert_eq!(changes(&tree, "HEAD"), ["~/linked/CLAUDE.md changed"]);
}

#[test]
fn ignored_files_stay_unless_a_commit_has_added_them() {
    let tree = repository(&[("home/proj/.gitignore", "*.local.*\n")]);
    tree.write("home/proj/.claude/settings.local.json", model("mine"));
    tree.write("home/proj/CLAUDE.local.md", "Mine\n");
    assert!(changes(&tree, "HEAD").is_empty());

    tree.git("add --force CLAUDE.local.md");
    assert_eq!(changes(&tree, "HEAD"), ["CLAUDE.local.md only-right"]);
}

#[test]
fn links_are_followed_within_the_revision_and_show_nothing_from_outside() {
    let tree = Tree::new(&[
        ("home/proj/docs/rules.md", "Old\n"),
        (
            "home/private/SKILL.md",
            "---\ndescription: CANARY\n---\nCANARY\n",
        ),
    ]);
    tree.link("home/proj/CLAUDE.md", "docs/rules.md");
    tree.link("home/proj/.claude/CLAUDE.md", "../../private/SKILL.md");
    tree.link("home/proj/.claude/skills/out", "../../../private");
    tree.link("home/proj/.claude/settings.json", "settings.json");
    tree.git("init --quiet");
    commit(&tree);
    tree.git("rm --quiet -r .claude");
    tree.write("home/proj/docs/rules.md", "New\n");
    for line in ["diff --against HEAD --all", "diff --against HEAD --json"] {
        let shown = tree.ok(&format!("-t claude {line}"));
        assert_has(&shown, "Old");
        assert_lacks(&shown, "CANARY");
    }
    assert_has(&tree.ok("-t claude diff --against HEAD --reveal"), "CANARY");
}

#[test]
fn a_revision_knows_a_link_from_a_copy_as_the_disk_does() {
    let command = "---\ndescription: Ship\n---\n";
    let tree = repository(&[
        ("home/proj/.claude/commands/a.md", command),
        ("home/proj/.claude/commands/copy.md", command),
    ]);
    tree.link("home/proj/.claude/commands/link.md", "a.md");
    commit(&tree);
    assert_eq!(changes(&tree, "HEAD"), [""; 0]);
}

#[test]
fn what_a_load_remembers_changes_no_answer_about_a_link() {
    let tree = Tree::new(&[("home/proj/in/deep/file", ""), ("home/out/deep/file", "")]);
    tree.link("home/proj/to-in", "in");
    tree.link("home/proj/to-out", "../out");
    tree.link("home/proj/in/to-file", "../../out/deep/file");
    tree.link("home/proj/in/to-nothing", "nothing");
    tree.git("init --quiet");
    commit(&tree);

    let compare = |fresh: Environment| {
        let mut loading = fresh.clone();
        loading.start_load();
        for start in ["in", "to-in", "to-out", "to-out/../proj/in"] {
            for end in [
                "",
                "/",
                "/.",
                "/..",
                "/deep",
                "/deep/file",
                "/to-file",
                "/to-nothing",
            ] {
                let path = fresh.cwd.join(format!("{start}{end}"));
                loading.exists(&path);
                loading.list(&path);
                assert_eq!(loading.read_link(&path), fresh.read_link(&path), "{path:?}");
                assert_eq!(loading.real(&path), fresh.real(&path), "{path:?}");
            }
        }
    };
    let env = tree.inspector("claude").env;
    compare(env.clone());
    let revision = Revision::open(&env, "HEAD").unwrap();
    revision.read(&env, compare).unwrap();
}

#[test]
fn a_revision_bounds_what_is_read_through_links_and_copies() {
    let tree = Tree::new(&[("home/proj/large", &"a".repeat(12 << 20))]);
    for number in 0..4 {
        tree.link(&format!("home/proj/link{number}"), "large");
    }
    tree.git("init --quiet");
    commit(&tree);
    let env = tree.inspector("claude").env;
    let read_links = |mut env: Environment| {
        env.start_load();
        [0, 1, 2, 3].map(|number| {
            let read = env.read_bytes(&env.cwd.join(format!("link{number}")));
            read.err().map(|error| error.to_string())
        })
    };
    let revision = Revision::open(&env, "HEAD").unwrap();
    let errors = revision.read(&env, read_links).unwrap();
    assert_has(errors[3].as_deref().unwrap(), "repeated other files");
    assert_eq!(errors, read_links(env.clone()));

    // A copy takes no room in git.
    let blob = tree.command("git").args(["hash-object", "large"]).output();
    let blob = String::from_utf8(blob.unwrap().stdout).unwrap();
    let copies = Vec::from_iter((0..22).map(|number| format!("copy{number}")));
    let entry = |name| format!("--cacheinfo 100644,{},{name}", blob.trim());
    let entries = Vec::from_iter(copies.iter().map(entry)).join(" ");
    tree.git(&format!("update-index --add {entries}"));
    tree.git("commit --quiet --message copies");
    let read_copies = |env: Environment| {
        for name in &copies {
            let _ = env.read_bytes(&env.cwd.join(name));
        }
    };
    let revision = Revision::open(&env, "HEAD").unwrap();
    let error = revision.read(&env, read_copies).unwrap_err();
    assert_has(&error.to_string(), "over 256 MiB");
}

#[test]
fn nothing_that_the_repository_configures_is_run() {
    let tree = repository(&[
        (SETTINGS, &model("a")),
        ("home/proj/.gitattributes", "* filter=x diff=x\n"),
        ("home/run", "#!/bin/sh\n: > {ROOT}/ran\n"),
    ]);
    let script = tree.path("home/run");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    for key in ["core.fsmonitor", "filter.x.smudge", "diff.x.textconv"] {
        tree.git(&format!("config {key} {}", script.display()));
    }
    let tree = tree.with_variable("PATH", &std::env::var("PATH").unwrap());
    assert!(changes(&tree, "HEAD").is_empty());
    assert!(!tree.root.join("ran").exists());
}

#[test]
fn a_missing_object_is_an_error_and_no_difference() {
    let tree = repository(&[("home/proj/CLAUDE.md", "hello\n")]);
    let blob = "home/proj/.git/objects/ce/013625030ba8dba906f756967f9e9ca394464a";
    std::fs::remove_file(tree.path(blob)).unwrap();
    let message = tree.refused("-t claude diff --against HEAD");
    assert_has(&message, "lacks the object ce0136");
}

#[test]
fn a_pipe_in_the_repository_is_an_error_and_no_hang() {
    for (pipe, name) in [
        ("HEAD", "HEAD"),
        ("packed-refs", "main"),
        ("refs/heads/main", "HEAD"),
        ("refs/heads/main", "main-worktree/refs/heads/main"),
        ("refs/tags/main", "main"),
        ("refs/remotes/origin/HEAD", "origin"),
        ("logs/refs/heads/main", "@{0}"),
        ("objects/ce/013625030ba8dba906f756967f9e9ca394464a", "HEAD"),
        ("objects/pack/multi-pack-index", "HEAD"),
        ("objects/info/alternates", "HEAD"),
        ("borrowed/info/alternates", "HEAD"),
        ("borrowed/pack/pack-1.idx", "HEAD"),
    ] {
        let tree = repository(&[("home/proj/CLAUDE.md", "hello\n")]);
        tree.write("home/proj/.git/objects/info/alternates", "../borrowed\n");
        let path = tree.path(format!("home/proj/.git/{pipe}"));
        let _ = std::fs::remove_file(&path);
        let made = std::process::Command::new("mkfifo").arg(&path).status();
        assert!(made.unwrap().success());
        let refusal = || tree.refused(&format!("-t claude diff --against {name}"));
        assert_has(&refusal(), &format!("{pipe}: it is a pipe"));

        std::fs::rename(&path, tree.path("home/pipe")).unwrap();
        std::os::unix::fs::symlink(tree.path("home/pipe"), &path).unwrap();
        assert_has(&refusal(), &format!("{pipe}: it is a pipe"));
    }
}

#[test]
fn a_bad_name_gets_its_own_message() {
    let outside = Tree::new(&[]).refused("diff --against main");
    assert_has(&outside, "in no git repository");

    let mut tree = repository(&[
        ("home/proj/main/a", ""),
        ("home/proj/text", "password=hunter2"),
        ("home/proj/other.json", r#"{"ok": "hunter2"}"#),
    ]);
    tree.write("home/proj/codex.json", tree.ok("-t codex show --json"));
    for (name, expected) in [
        ("nowhere", "no file or folder has this name"),
        ("''", "no such revision"),
        ("HEAD~2", "does not go back that far"),
        ("@{2001-01-01}", "does not go back that far"),
        ("HEAD..main", "it is a range"),
        ("HEAD:text", "not a commit"),
        ("main", "write ./main for the path"),
        ("text", "it is not JSON (line 1"),
        ("other.json", "a member is missing"),
        ("codex.json", "a report on codex"),
    ] {
        let message = tree.refused(&format!("-t claude diff --against {name}"));
        assert_has(&message, expected);
        assert_lacks(&message, "hunter2");
    }
    tree.make_folder("home/proj/new");
    tree.cwd.push("new");
    assert_has(&tree.refused("diff --against HEAD"), "not in that revision");
}

#[test]
fn another_folder_pairs_its_files_with_ours() {
    let tree = Tree::new(&[
        ("home/.claude/CLAUDE.md", "Mine\n"),
        ("home/proj/CLAUDE.md", "Same\n"),
        (
            SETTINGS,
            r#"{"env": {"A_TOKEN": "one-secret", "B_TOKEN": "same-secret"}}"#,
        ),
        ("home/other/CLAUDE.md", "Same\n"),
        (
            "home/other/.claude/settings.json",
            r#"{"env": {"A_TOKEN": "two-secret", "B_TOKEN": "same-secret"}}"#,
        ),
        ("home/other/.claude/settings.local.json", "{"),
    ]);
    assert_eq!(changes(&tree, "../other"), ["env.A_TOKEN changed"]);
    let shown = tree.ok("-t claude diff --against ../other");
    assert_has(&shown, "a secret differs");
    assert_has(&shown, "settings.local.json is broken");
    assert_lacks(&shown, "-secret");
}

#[test]
fn a_saved_secret_is_unknown_and_leaves_no_trace() {
    let with_secret = |secret: &str| {
        let tree = Tree::new(&[]);
        tree.write(
            USER_SETTINGS,
            json!({"env": {"A_TOKEN": secret}}).to_string(),
        );
        tree.write("home/proj/CLAUDE.md", format!("Use A_TOKEN={secret}\n"));
        tree
    };
    let tree = with_secret("first-secret-1");
    let saved = tree.ok("-t claude show --json");
    let other = with_secret("other-secret-2");
    let saved_there = other.ok("-t claude show --json");
    assert_eq!(tree.without_root(&saved), other.without_root(&saved_there));

    tree.write("home/saved.json", format!("\u{feff}{saved}\r\n"));
    for options in ["~/saved.json", "~/saved.json --reveal"] {
        let expected = ["env.A_TOKEN unknown", "CLAUDE.md unknown"];
        assert_eq!(changes(&tree, options), expected);
    }
    assert_eq!(rows(&tree, "~/saved.json")[0]["left"], MASK);
}

#[test]
fn a_report_of_the_first_release_opens_and_chooses_its_target() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/show-0.1.0");
    for target in ["claude", "xcsh", "insomnia", "takosumi"] {
        let line = format!("--demo diff --all --against '{folder}/{target}.json'");
        let compared = Tree::new(&[]).json(&line);
        assert_eq!(compared["target"], target);
        find(&compared["rows"], "change", "same");
    }
}

#[test]
fn the_diff_screen_compares_with_a_revision_and_leads_to_the_setting() {
    let (_tree, mut session) = demo("claude", (130, 30));
    assert_has(&session.press("4 c nowhere Enter"), "no such revision");
    let screen = session.press("Ctrl-U Enter");
    assert_has(&screen, "Read(secrets/**)");
    assert_has(&screen, "Errors are typed");
    assert_has(&session.press("Enter"), "project");
    assert_has(&session.selected(), "model");
    assert_has(&session.press("Esc m"), "by key");
}

#[test]
fn the_comparison_follows_the_files() {
    let tree = repository(&[(SETTINGS, &model("first"))]);
    let mut session = Session::start(tree.inspector("claude"), (100, 24));
    assert_has(&session.press("4 c Enter"), "No differences");
    tree.write(SETTINGS, model("second"));
    assert_has(&session.press("R"), "second");
}
