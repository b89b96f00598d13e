//! A scratch home and project, and the binary run inside them.
//!
//! ```text
//! let tree = Tree::new(&[("home/.codex/config.toml", "model = 'a'\n")]);
//! assert_eq!(tree.ok("get model"), "a\n");
//! let report = tree.json("layers");
//! assert_eq!(find(&report["layers"], "id", "user")["status"], "loaded");
//! ```
//!
//! Every name is relative to the tree's root. `HOME` is `home`, commands start in `home/proj`, and
//! machine-wide files such as `etc/codex/config.toml` are looked for below the root too. Nothing
//! of the caller's environment reaches a command.

#![allow(dead_code, reason = "each test binary uses only some of the helpers")]

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use whyconf::environment::Environment;
use whyconf::inspect::Inspector;

pub const BINARY: &str = env!("CARGO_BIN_EXE_whyconf");
/// xcsh's global settings.
pub const CONFIG: &str = "home/.xcsh/agent/config.yml";
/// xcsh's settings for the project.
pub const PROJECT_SETTINGS: &str = "home/proj/.xcsh/settings.json";

/// A temporary folder with a home in it. It is removed when the tree is dropped.
pub struct Tree {
    pub root: PathBuf,
    /// The folder in which commands start.
    pub cwd: PathBuf,
    /// The whole environment of a command.
    pub variables: HashMap<OsString, OsString>,
    _scratch: tempfile::TempDir,
}

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Making and reading files.
impl Tree {
    /// A tree with these files, each a name and a text. `{ROOT}` in a text stands for the root.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self::starting_in("home/proj");
        for (name, text) in files {
            tree.write(name, tree.with_root(text));
        }
        tree
    }

    /// A tree that holds only the home and the folder in which commands start.
    pub fn starting_in(folder: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let root = base.join("tree");
        let variables = HashMap::from([
            ("HOME".into(), root.join("home").into()),
            ("WHYCONF_SYSTEM_ROOT".into(), root.clone().into()),
            ("XDG_STATE_HOME".into(), base.join("state").into()),
        ]);
        let tree = Self {
            cwd: root.join(folder),
            root,
            variables,
            _scratch: scratch,
        };
        tree.make_folder("home");
        tree.make_folder(folder);
        tree
    }

    /// Sets an environment variable for all later commands. The value may hold `{ROOT}`.
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        let value = self.with_root(value);
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Puts the root's path in the place of `{ROOT}`.
    pub fn with_root(&self, text: &str) -> String {
        text.replace("{ROOT}", self.root.to_str().unwrap())
    }

    /// Puts `{ROOT}` in the place of the root's path, so that the text is the same in every run.
    pub fn without_root(&self, text: &str) -> String {
        text.replace(self.root.to_str().unwrap(), "{ROOT}")
    }

    /// The absolute path of a name. The folder above it is made, so that it can be written.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn make_folder(&self, name: &str) {
        fs::create_dir_all(self.root.join(name)).unwrap();
    }

    /// Makes `name` a symbolic link. A relative target starts at the link's own folder.
    pub fn link(&self, name: &str, target: &str) {
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_file as symlink;

        symlink(self.with_root(target), self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// Runs git in the folder in which commands start.
    #[track_caller]
    pub fn git(&self, line: &str) {
        let identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ];
        let mut git = self.command("git");
        git.env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        let output = git
            .args(identity)
            .args(shell_words::split(line).unwrap())
            .output()
            .unwrap();
        assert!(output.status.success(), "git {line}: {output:?}");
    }

    /// `XDG_STATE_HOME`. It lies outside the root, so undo copies are no change to the tree.
    pub fn state(&self) -> PathBuf {
        self.root.with_file_name("state")
    }
}

/// Running whyconf. A `line` is what follows `whyconf`, and is split into words as a shell would.
impl Tree {
    /// Any program, set up to start in the tree.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.variables)
            .current_dir(&self.cwd)
            .stdin(Stdio::null());
        command
    }

    /// Runs whyconf to its end. The test fails if it ends with a status that is not documented.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = self.command(BINARY).args(arguments).output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        let Some(status @ 0..=2) = output.status.code() else {
            panic!("{arguments:?} crashed with {}: {err}", output.status);
        };
        Run { status, out, err }
    }

    #[track_caller]
    pub fn run_line(&self, line: &str) -> Run {
        let words = shell_words::split(line).unwrap();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        self.run(&words)
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let run = self.run_line(line);
        assert_eq!(run.status, 0, "{line}: {}{}", run.out, run.err);
        run.out
    }

    /// The message of a command that must be refused.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        let run = self.run_line(line);
        assert_eq!(run.status, 2, "{line}: {}", run.out);
        run.err
    }

    /// What a command prints with `--json`, whatever its status.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let run = self.run_line(&format!("--json {line}"));
        let Ok(value) = serde_json::from_str(&run.out) else {
            panic!("{line} printed no JSON: {}{}", run.out, run.err);
        };
        value
    }

    /// The codes of the diagnostics that `check` prints with these options.
    #[track_caller]
    pub fn codes(&self, options: &str) -> Vec<String> {
        let report = self.json(&format!("{options} check"));
        let codes = column(&report["diagnostics"], "code");
        serde_json::from_value(codes).unwrap()
    }

    /// Runs the commands in order, and gives all that a user would see, for a snapshot. Standard
    /// error is marked `[stderr]`, and a status other than 0 is shown.
    #[track_caller]
    pub fn transcript(&self, lines: &[&str]) -> String {
        let mut transcript = String::new();
        for line in lines {
            let run = self.run_line(line);
            transcript += &format!("$ whyconf {line}\n{}", run.out);
            for message in run.err.lines() {
                transcript += &format!("[stderr] {message}\n");
            }
            if run.status != 0 {
                transcript += &format!("[status {}]\n", run.status);
            }
            transcript += "\n";
        }
        self.without_root(&transcript)
    }

    pub fn inspector(&self, target: &str) -> Inspector {
        whyconf::capped::use_program(BINARY);
        let env = Environment::new(self.cwd.clone(), self.variables.clone(), Default::default());
        Inspector {
            target: whyconf::targets::named(target).unwrap(),
            env,
            reveal: false,
        }
    }
}

/// Every entry below `folder` in order of name, with the content of regular files.
pub fn snapshot(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut entries = Vec::new();
    for entry in walk.flatten() {
        let content = if entry.file_type().unwrap().is_file() {
            Some(fs::read(entry.path()).unwrap())
        } else {
            None
        };
        entries.push((entry.into_path(), content));
    }
    entries
}

/// The elements of a JSON list. The test fails if the value is anything else.
#[track_caller]
pub fn elements(list: &Value) -> &[Value] {
    match list.as_array() {
        Some(elements) => elements,
        None => panic!("{list} is not a list"),
    }
}

/// The first object in a JSON list whose `member` is `wanted`. The test fails if there is none.
#[track_caller]
pub fn find<'a>(list: &'a Value, member: &str, wanted: &str) -> &'a Value {
    for element in elements(list) {
        if element[member] == wanted {
            return element;
        }
    }
    panic!("no {member} is {wanted:?} in {}", column(list, member));
}

/// One member of each object in a JSON list, to compare with `json!([...])`.
#[track_caller]
pub fn column(list: &Value, member: &str) -> Value {
    let objects = elements(list).iter();
    objects.map(|object| object[member].clone()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &str) {
    assert!(!text.contains(unwanted), "{unwanted:?} is in:\n{text}");
}

/// The id of the demo's commit changes with every file of the demo, and a snapshot should not.
pub fn without_commit_ids(text: &str) -> String {
    const BEFORE: &str = "HEAD (";
    let mut text = text.to_owned();
    let starts: Vec<usize> = text.match_indices(BEFORE).map(|(at, _)| at).collect();
    for start in starts {
        let id = start + BEFORE.len();
        text.replace_range(id..id + 7, "0000000");
    }
    text
}
