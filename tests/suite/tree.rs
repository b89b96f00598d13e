//! A scratch home and project, and the binary run inside them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use whyconf::environment::Environment;
use whyconf::inspect::Inspector;

pub const BINARY: &str = env!("CARGO_BIN_EXE_whyconf");
pub const CONFIG: &str = "home/.xcsh/agent/config.yml";
pub const PROJECT_SETTINGS: &str = "home/proj/.xcsh/settings.json";

pub struct Tree {
    pub root: PathBuf,
    pub cwd: PathBuf,
    pub variables: HashMap<OsString, OsString>,
    _scratch: tempfile::TempDir,
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Tree {
    /// `{ROOT}` in a text stands for the tree's folder.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let root = base.join("tree");
        let variables = [
            ("HOME", root.join("home")),
            ("WHYCONF_SYSTEM_ROOT", root.clone()),
            ("XDG_STATE_HOME", base.join("state")),
        ];
        let variables = variables
            .into_iter()
            .map(|(name, path)| (name.into(), path.into()))
            .collect();
        let tree = Self {
            cwd: root.join("home/proj"),
            root,
            variables,
            _scratch: scratch,
        };
        fs::create_dir_all(&tree.cwd).unwrap();
        files
            .iter()
            .for_each(|(name, text)| tree.write(name, tree.with_root(text)));
        tree
    }

    pub fn with_root(&self, text: &str) -> String {
        text.replace("{ROOT}", self.root.to_str().unwrap())
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables
            .insert(name.into(), self.with_root(value).into());
        self
    }

    /// A path in the tree, with its folder made.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn state(&self) -> PathBuf {
        self.root.with_file_name("state")
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.variables)
            .current_dir(&self.cwd)
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = self.command(BINARY).args(arguments).output().unwrap();
        let (out, err) = (
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        );
        assert!(
            matches!(output.status.code(), Some(0..=2)),
            "{arguments:?} crashed: {err}"
        );
        Run {
            status: output.status.code().unwrap(),
            out,
            err,
        }
    }

    /// Runs a command line, split as a shell would.
    pub fn run_line(&self, line: &str) -> Run {
        self.run(
            &shell_words::split(line)
                .unwrap()
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>(),
        )
    }

    /// The output of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let run = self.run_line(line);
        assert_eq!(run.status, 0, "{line}: {}{}", run.out, run.err);
        run.out
    }

    /// The message of a command that must be refused.
    pub fn refused(&self, line: &str) -> String {
        let run = self.run_line(line);
        assert_eq!(run.status, 2, "{line}: {}", run.out);
        run.err
    }

    pub fn json(&self, line: &str) -> Value {
        let run = self.run_line(&format!("--json {line}"));
        serde_json::from_str(&run.out)
            .unwrap_or_else(|_| panic!("{line} printed no JSON: {}", run.err))
    }

    /// The codes of `check`'s diagnostics.
    pub fn codes(&self, options: &str) -> Vec<String> {
        let report = self.json(&format!("{options} check"));
        report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(|problem| problem["code"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn inspector(&self, target: &str) -> Inspector {
        let env = Environment::new(self.cwd.clone(), self.variables.clone(), Default::default());
        Inspector {
            target: whyconf::targets::named(target).unwrap(),
            env,
            reveal: false,
        }
    }
}

/// Every entry below `folder`, with the content of regular files.
pub fn snapshot(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten();
    walk.map(|entry| {
        (
            entry.path().to_owned(),
            entry
                .file_type()
                .unwrap()
                .is_file()
                .then(|| fs::read(entry.path()).unwrap()),
        )
    })
    .collect()
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}
