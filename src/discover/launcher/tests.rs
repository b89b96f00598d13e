#![allow(clippy::disallowed_methods, reason = "tests make their own files")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;

/// What each start runs into, in a home folder with a few programs and scripts.
fn obstacle(start: impl Fn(&Launcher) -> Start) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    let files = [
        ("bin/python3", 0o755),
        ("bin/node", 0o755),
        ("bin/uv", 0o755),
        ("a b/ok.sh", 0o755),
        ("plain.py", 0o644),
    ];
    for (name, mode) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
    }
    let variables = [
        ("HOME".into(), root.clone().into()),
        ("WHYCONF_SYSTEM_ROOT".into(), root.clone().into()),
        ("PATH".into(), root.join("bin").into()),
    ];
    let env = Environment::new(root.clone(), variables.into(), Default::default());
    let launcher = Launcher::new(&env).with_variable("DIR", paths::text_of(&root.join("a b")));
    let relative = |file: PathBuf| paths::text_of(file.strip_prefix(&root).unwrap());
    match start(&launcher).obstacle {
        None => String::new(),
        Some(Obstacle::Missing(file)) => format!("missing {}", relative(file)),
        Some(Obstacle::NotExecutable(file)) => format!("mode {}", relative(file)),
        Some(Obstacle::NotOnPath(name)) => format!("path {name}"),
    }
}

#[test]
fn a_line_that_is_sure_to_fail_is_caught() {
    let cases = [
        ("./gone.sh --now", "missing gone.sh"),
        ("~/plain.py", "mode plain.py"),
        ("\"$DIR\"/gone.sh", "missing a b/gone.sh"),
        ("\"${DIR}/gone.sh\"", "missing a b/gone.sh"),
        ("\"~/plain.py\"", "missing ~/plain.py"),
        ("python3 $HOME/gone.py \"$UNSET\"", "missing gone.py"),
        ("uv run gone.py", "missing gone.py"),
        ("cd \"$DIR\" && ./plain.py", "missing a b/plain.py"),
        ("python3 plain.py | jq .", "path jq"),
    ];
    for (line, expected) in cases {
        let found = obstacle(|launcher| launcher.shell_line(line));
        assert_eq!(found, expected, "{line}");
    }
}

#[test]
fn a_line_that_may_well_work_is_left_alone() {
    let lines = [
        "\"$DIR/ok.sh\" gone.sh",
        "cd \"$DIR\" && ./ok.sh",
        "python3 ~/plain.py",
        "python3 -m gone.py",
        "node ./build/index",
        "uv run --directory elsewhere gone.py",
        "[ -x ./gone.sh ] && ./gone.sh",
        "./gone.sh || true",
        "if gone; then ./gone.sh; fi",
        "source ./setup && gone",
        "python3 plain.py && ./made-by-it.sh",
        "PATH=/opt gone",
        "$UNSET/gone.sh",
        "$(pwd)/gone.sh",
        "`pwd`/gone.sh",
        "${DIR%/*}/gone.sh",
        "./hooks/*.sh",
        "~other/gone.sh",
        "echo 'unclosed",
        "",
    ];
    for line in lines {
        assert_eq!(obstacle(|launcher| launcher.shell_line(line)), "", "{line}");
    }
}

#[test]
fn an_entry_is_started_without_a_shell() {
    let cases = [
        (r#"{"command": "node", "args": ["a b/ok.sh"]}"#, ""),
        (r#"{"command": "gone", "env": {"PATH": "$PATH:/x"}}"#, ""),
        (r#"{"command": "${UNSET}/gone"}"#, ""),
        (r#"{"url": "https://example.com"}"#, ""),
        (r#"{"command": "node x.js"}"#, "path node x.js"),
        (r#"{"command": "node", "args": ["x.js"]}"#, "missing x.js"),
        (r#"{"command": "~/bin/node"}"#, "missing ~/bin/node"),
    ];
    for (entry, expected) in cases {
        let found = obstacle(|launcher| launcher.entry(&Node::from_argument(entry)));
        assert_eq!(found, expected, "{entry}");
    }
}
