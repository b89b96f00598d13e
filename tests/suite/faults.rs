//! Hostile files and a hostile machine.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::time::Duration;

use whyconf::edit::{self, Refusal, Request};
use whyconf::environment::ReadError;
use whyconf::model::KeyPath;

use crate::tree::{BINARY, CONFIG, PROJECT_SETTINGS, Tree, assert_has, snapshot};

const LOCK: &str = "home/.xcsh/agent/config.yml.lock";
/// Each target's main file, a clean text for it, and a key that the text sets to 夜.
const MAIN_FILES: [(&str, &str, &str, &str); 6] = [
    ("xcsh", CONFIG, "theme:\n  dark: 夜\n", "theme.dark"),
    (
        "insomnia",
        "home/.config/insomnia/manifest.toml",
        "[pod]\nname = \"夜\"\n",
        "pod.name",
    ),
    (
        "takosumi",
        "home/proj/.well-known/takosumi.json",
        "{\n\"kind\": \"夜\"\n}\n",
        "kind",
    ),
    (
        "claude",
        "home/.claude/settings.json",
        "{\n\"model\": \"夜\"\n}\n",
        "model",
    ),
    (
        "codex",
        "home/.codex/config.toml",
        "# c\nmodel = \"夜\"\n",
        "model",
    ),
    (
        "gemini",
        "home/.gemini/settings.json",
        "{\n\"ui\": {\"theme\": \"夜\"}\n}\n",
        "ui.theme",
    ),
];

/// `check` must fail with an error that names `file` and says `why`.
#[track_caller]
fn assert_error(tree: &Tree, target: &str, file: &str, why: &str) {
    let report = tree.json(&format!("-t {target} check"));
    let found = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .any(|problem| {
            problem["severity"] == "error"
                && problem["file"] == *tree.root.join(file).to_str().unwrap()
                && problem["message"].as_str().unwrap().contains(why)
        });
    assert!(
        found,
        "{target}: {why:?} is not in {}",
        report["diagnostics"]
    );
}

#[test]
fn what_is_no_readable_file_is_an_error_and_no_hang() {
    for (target, file, ..) in MAIN_FILES {
        let tree = Tree::new(&[]);
        let path = tree.path(file);
        fs::File::create(&path)
            .unwrap()
            .set_len((64 << 20) + 1)
            .unwrap();
        assert_error(&tree, target, file, "larger than 64 MiB");
        fs::remove_file(&path).unwrap();
        assert!(
            std::process::Command::new("mkfifo")
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        assert_error(&tree, target, file, "pipe");
        for link in [&path, &"/dev/zero".into()] {
            fs::remove_file(&path).unwrap();
            symlink(link, &path).unwrap();
            assert_error(&tree, target, file, "");
            tree.refused(&format!("-t {target} unset a"));
        }
    }
}

#[test]
fn deep_nesting_and_alias_growth_are_stopped() {
    let deep = "[".repeat(100_000);
    let bomb: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    let chain: String = (1..400)
        .map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1))
        .collect();
    for (target, file, text, why) in [
        ("xcsh", CONFIG, format!("a: {deep}"), "limit"),
        (
            "xcsh",
            CONFIG,
            format!("a:\n  {}x", "- ".repeat(100_000)),
            "limit",
        ),
        (
            "xcsh",
            CONFIG,
            format!("a0: &a0 x\n{bomb}"),
            "aliases expand",
        ),
        ("xcsh", CONFIG, format!("a0: &a0 x\n{chain}"), "levels deep"),
        ("xcsh", PROJECT_SETTINGS, deep.clone(), "levels deep"),
        ("codex", MAIN_FILES[4].1, format!("a = {deep}"), "recurs"),
        (
            "codex",
            MAIN_FILES[4].1,
            format!("{}a = 1", "a.".repeat(100_000)),
            "recurs",
        ),
        (
            "codex",
            MAIN_FILES[4].1,
            format!(
                "a = {}1{}",
                format!("{{{}a = ", "a.".repeat(70)).repeat(70),
                "}".repeat(70)
            ),
            "levels deep",
        ),
    ] {
        assert_error(&Tree::new(&[(file, &text)]), target, file, why);
    }
}

#[test]
fn imports_that_never_end_are_stopped() {
    let tree = Tree::new(&[("home/proj/GEMINI.md", &"@f0.md ".repeat(50))])
        .with_variable("GEMINI_CLI_TRUST_WORKSPACE", "true");
    (0..5).for_each(|level| {
        tree.write(
            format!("home/proj/f{level}.md"),
            format!("@f{}.md ", level + 1).repeat(50),
        )
    });
    assert_error(&tree, "gemini", "home/proj/GEMINI.md", "limit");
}

#[test]
fn files_as_people_save_them_give_the_clean_result_or_the_cause() {
    for (target, file, clean, key) in MAIN_FILES {
        let tree = Tree::new(&[]);
        let with_bom = format!("\u{feff}{clean}");
        for text in [
            clean.replace('\n', "\r\n"),
            clean.trim_end().to_owned(),
            format!("\n\n{}\n", clean.replace('\n', "  \n\n")),
            with_bom.clone(),
        ] {
            tree.write(file, &text);
            match (target, text == with_bom) {
                ("gemini", true) => assert_error(&tree, target, file, "byte order mark"),
                _ => assert_eq!(
                    tree.ok(&format!("-t {target} get {key}")),
                    "夜\n",
                    "{text:?}"
                ),
            }
        }
        tree.write(
            file,
            with_bom
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        );
        assert_error(&tree, target, file, "not UTF-8");
    }
}

#[test]
fn characters_that_only_look_like_syntax_are_named() {
    for (target, file, text, cause) in [
        (
            "xcsh",
            CONFIG,
            "theme:\n  dark:\u{a0}nord\n",
            "no-break space",
        ),
        (
            "xcsh",
            CONFIG,
            "theme:\n\u{3000}dark: nord\n",
            "full-width space",
        ),
        (
            "xcsh",
            CONFIG,
            "theme:\n  dark：nord\n",
            "full-width punctuation",
        ),
        ("xcsh", CONFIG, "```yaml\ntopK: 1\n```\n", "Markdown fence"),
        (
            "claude",
            "home/.claude/settings.json",
            "{\"model\": “opus”}",
            "curly quote",
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "model\u{a0}= 'm'\n",
            "no-break space",
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "model = 'm'\rnotify = []\r",
            "carriage return",
        ),
    ] {
        assert_has(
            &Tree::new(&[(file, text)])
                .run_line(&format!("-t {target} check"))
                .out,
            cause,
        );
    }
    assert!(
        Tree::new(&[(CONFIG, "shellPath: 夜：\u{3000}朝 a\u{a0}b\n")])
            .codes("")
            .is_empty()
    );
}

#[test]
fn odd_names_link_loops_and_no_home_are_survived() {
    let mut tree = Tree::new(&[]);
    tree.cwd = tree.cwd.join(OsStr::from_bytes(b"caf\xe9"));
    for folder in [".xcsh", ".claude"] {
        tree.write(
            tree.cwd
                .join(folder)
                .join(OsStr::from_bytes(b"commands/\xff.md")),
            "x",
        );
        symlink(".", tree.cwd.join(folder).join("commands/again")).unwrap();
    }
    tree.variables.remove(OsStr::new("HOME"));
    tree.variables
        .insert("ODD".into(), OsStr::from_bytes(b"\xff").into());
    for (target, ..) in MAIN_FILES {
        assert!(tree.json(&format!("-t {target} show"))["layers"].is_array());
    }
    assert_eq!(
        tree.json("-t claude items")["items"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        tree.json("-t xcsh --edition 19 items")["items"][0]["name"],
        "\u{fffd}"
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let tree = Tree::new(&[]);
    for command in [
        &["show"][..],
        &["show", "--json"],
        &["prompt"],
        &["completions", "zsh"],
        &["man"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = tree
            .command(BINARY)
            .args(command)
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.as_slice()),
            (Some(0), &b""[..]),
            "{command:?}"
        );
    }
}

#[test]
fn control_characters_are_printed_as_text_except_in_a_piped_prompt() {
    let tree = Tree::new(&[
        (
            CONFIG,
            "modelRoles:\n  \"k\\e[2J\": \"v\\e]0;x\\a\\x9b\"\n\"\\e\": 1\n",
        ),
        (PROJECT_SETTINGS, "{\"a\x1b[2J\"}"),
        ("home/proj/.xcsh/commands/c\x1b[2J.md", "x"),
        ("home/proj/.xcsh/APPEND_SYSTEM.md", "p\x1b[2J\r\n"),
    ]);
    for command in [
        "show",
        "show --json",
        "show --format yaml",
        "explain modelRoles",
        "items",
        "diff",
        "diff global native --text",
        "check",
        "check --format github",
        "prompt --sources",
        "set topK 1 --dry-run",
        "get 'x\x1b'",
    ] {
        let run = tree.run_line(command);
        assert!(
            !format!("{}{}", run.out, run.err).contains(|c: char| c.is_control() && c != '\n'),
            "{command}"
        );
    }
    assert!(tree.ok("prompt").ends_with("p\x1b[2J\r\n\n"));
}

#[test]
fn twenty_writers_at_once_all_land() {
    for (target, table) in [("xcsh", "modelRoles"), ("claude", "env")] {
        let tree = Tree::new(&[]);
        let spawn = |number| {
            tree.command(BINARY)
                .args(["-t", target, "set", &format!("{table}.r{number}"), "x"])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        };
        let writers: Vec<_> = (0..20).map(spawn).collect();
        assert!(
            writers
                .into_iter()
                .all(|mut writer| writer.wait().unwrap().success())
        );
        assert_eq!(
            tree.json(&format!("-t {target} get {table}"))
                .as_object()
                .unwrap()
                .len(),
            20
        );
    }
}

#[test]
fn what_may_not_be_read_or_written_is_reported_and_left_alone() {
    use std::os::unix::process::CommandExt;
    let tree = Tree::new(&[(CONFIG, "topK: 1\n"), (PROJECT_SETTINGS, "{}")]);
    let set_mode = |path: &std::path::Path, mode| {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap()
    };
    let (scratch, folder) = (
        tree.root.parent().unwrap(),
        tree.root.join("home/.xcsh/agent"),
    );
    // Root may do anything, so the binary is run as somebody else, from a copy that they can reach.
    let copy = scratch.join("whyconf");
    assert!(
        std::process::Command::new("cp")
            .arg(BINARY)
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    set_mode(scratch, 0o777);
    set_mode(&folder, 0o555);
    set_mode(&tree.root.join(PROJECT_SETTINGS), 0o000);
    let run = |arguments: &[&str]| {
        let mut command = tree.command(copy.to_str().unwrap());
        if rustix::process::geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        let output = command.args(arguments).output().unwrap();
        (
            output.status.code(),
            String::from_utf8([output.stdout, output.stderr].concat())
                .unwrap()
                .contains("Permission denied"),
        )
    };
    assert_eq!(
        (run(&["check"]), run(&["set", "topK", "2"])),
        ((Some(1), true), (Some(2), true))
    );
    set_mode(&folder, 0o755);
    assert_eq!(tree.read(CONFIG), "topK: 1\n");
}

#[test]
fn the_mode_is_kept_and_undo_copies_are_private() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]);
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(tree.root.join(CONFIG), fs::Permissions::from_mode(0o640)).unwrap();
    tree.ok("set topK 2");
    assert_eq!(mode(&tree.root.join(CONFIG)), 0o640);
    assert!(
        snapshot(&tree.state())
            .iter()
            .filter(|(path, _)| !path.ends_with("lock"))
            .all(|(path, _)| mode(path) & 0o077 == 0)
    );
    fs::set_permissions(tree.root.join(CONFIG), fs::Permissions::from_mode(0o444)).unwrap();
    assert_has(&tree.refused("set topK 3"), "read-only");
}

#[test]
fn xcshs_lock_is_waited_for_and_the_file_is_read_again_under_it() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]);
    let hold = |pid: u32, age: i64| {
        tree.write(
            format!("{LOCK}/info"),
            format!(
                r#"{{"pid": {pid}, "timestamp": {}}}"#,
                jiff::Timestamp::now().as_millisecond() - age
            ),
        )
    };
    hold(std::process::id(), 0);
    let mut writer = tree
        .command(BINARY)
        .args(["set", "topP", "1"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(tree.read(CONFIG), "topK: 1\n");
    tree.write(CONFIG, "topK: 2\n");
    fs::remove_dir_all(tree.root.join(LOCK)).unwrap();
    assert!(writer.wait().unwrap().success());
    assert_eq!(tree.read(CONFIG), "topK: 2\ntopP: 1\n");

    for (pid, age) in [(std::process::id(), 11_000), (writer.id(), 0)] {
        hold(pid, age);
        tree.ok(&format!("set minP {age}"));
        assert!(!tree.root.join(LOCK).exists());
    }
}

#[test]
fn a_change_between_preview_and_save_is_never_overwritten() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]);
    let inspector = tree.inspector("xcsh");
    let plan = edit::plan(&inspector, &Request::set(KeyPath::dotted("topK"), "2")).unwrap();
    tree.write(CONFIG, "topK: 1 # mine\n");
    assert!(matches!(
        edit::save(&inspector, &plan),
        Err(Refusal::ChangedSincePreview(_))
    ));
    assert_eq!(tree.read(CONFIG), "topK: 1 # mine\n");
}

#[test]
fn a_file_that_is_read_ahead_counts_only_once_it_is_asked_for() {
    let tree = Tree::new(&[("home/proj/folder/file", "")]);
    let mut env = tree.inspector("claude").env.recording();
    env.start_load();
    let mut paths = vec![env.cwd.join("missing"), env.cwd.join("folder")];
    for number in 0..200 {
        paths.push(env.cwd.join(number.to_string()));
        fs::write(&paths[2 + number], number.to_string()).unwrap();
    }

    env.read_ahead(&paths);
    assert!(env.take_footprint().paths.is_empty());
    assert!(matches!(env.read(&paths[0]), Err(ReadError::Missing)));
    assert!(matches!(env.read(&paths[1]), Err(ReadError::Folder)));
    for number in [7, 3, 7] {
        assert_eq!(
            env.read(&paths[2 + number]).unwrap().text(),
            number.to_string()
        );
    }
    let read_in_order = [9, 5, 9].map(|index| paths[index].clone());
    assert_eq!(env.files_read(), read_in_order);
}

#[test]
fn links_repeat_a_large_file_only_up_to_a_limit() {
    let tree = Tree::new(&[("home/proj/small", "text")]);
    let large = fs::File::create(tree.path("home/proj/large")).unwrap();
    large.set_len(20 << 20).unwrap();
    tree.link("home/proj/second", "large");
    tree.link("home/proj/third", "large");
    let mut env = tree.inspector("claude").env;
    env.start_load();
    let read = |name: &str| env.read_bytes(&env.cwd.join(name)).map(|bytes| bytes.len());

    assert_eq!(read("large").unwrap(), 20 << 20);
    assert_eq!(read("second").unwrap(), 20 << 20);
    assert!(matches!(read("third"), Err(ReadError::RepeatedTooOften)));
    assert_eq!(read("large").unwrap(), 20 << 20);
    assert_eq!(read("small").unwrap(), 4);
}
