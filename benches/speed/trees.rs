//! Scratch homes and projects in the four sizes that are measured. `subjects` fills them.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::BINARY;
use crate::subjects::Subject;

#[derive(Clone, Copy)]
pub struct Size {
    pub items: usize,
    pub keys: usize,
    /// Files in the project that are no configuration.
    unrelated: usize,
}

pub const USUAL: Size = Size {
    items: 40,
    keys: 50,
    unrelated: 0,
};
const CROWDED: Size = Size {
    unrelated: 100_000,
    ..USUAL
};
const TENTH: Size = Size {
    items: 1_000,
    keys: 2_000,
    unrelated: 0,
};
const LARGE: Size = Size {
    items: 10_000,
    keys: 20_000,
    unrelated: 0,
};

/// One target's tree in each size.
pub struct Trees {
    pub usual: Tree,
    pub crowded: Tree,
    pub tenth: Tree,
    pub large: Tree,
}

impl Trees {
    pub fn new(subject: &Subject) -> io::Result<Self> {
        Ok(Self {
            usual: Tree::new(subject, USUAL)?,
            crowded: Tree::new(subject, CROWDED)?,
            tenth: Tree::new(subject, TENTH)?,
            large: Tree::new(subject, LARGE)?,
        })
    }
}

/// A temporary home with a git repository, `project`, in it.
pub struct Tree {
    scratch: tempfile::TempDir,
}

impl Tree {
    /// With nothing of any target's.
    pub fn empty() -> io::Result<Self> {
        let tree = Self {
            scratch: tempfile::tempdir()?,
        };
        fs::create_dir_all(tree.project())?;
        let mut git = tree.command("git");
        git.args(["init", "--quiet"]).stderr(Stdio::null());
        git.status()?;

        // git and jj are yardsticks, so they get as many keys as the usual tree has.
        let mut for_git = String::from("[alias]\n");
        let mut for_jj = String::from("[aliases]\n");
        for n in 0..USUAL.keys {
            for_git += &format!("\tname{n} = value {n}\n");
            for_jj += &format!("name{n} = ['value {n}']\n");
        }
        tree.write(".gitconfig", &for_git)?;
        tree.write(".config/jj/config.toml", &for_jj)?;
        Ok(tree)
    }

    pub fn new(subject: &Subject, size: Size) -> io::Result<Self> {
        let tree = Self::empty()?;
        (subject.fill)(&tree, size)?;
        tree.commit()?;
        for n in 0..size.unrelated {
            let name = format!("project/src/part{}/module{}/file{n}.rs", n / 1000, n / 50);
            tree.write(&name, "")?;
        }
        Ok(tree)
    }

    /// Gives `diff --against HEAD` a revision to read, packed as a clone's is.
    fn commit(&self) -> io::Result<()> {
        for line in [
            "add --all",
            "-c user.name=Shop -c user.email=shop@example.invalid -c gc.auto=0 commit --message=Start",
            "gc --quiet",
        ] {
            self.command("git").args(line.split(' ')).status()?;
        }
        Ok(())
    }

    fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    /// The environment that keeps whyconf inside the tree.
    pub fn variables(&self) -> [(&'static str, PathBuf); 2] {
        [
            ("HOME", self.home()),
            ("WHYCONF_SYSTEM_ROOT", self.scratch.path().to_owned()),
        ]
    }

    pub fn whyconf(&self) -> Command {
        self.command(&BINARY)
    }

    /// A program that starts in the project, and whose output is thrown away.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(located(program));
        command
            .env_clear()
            .envs(self.variables())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.project())
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        command
    }

    /// Writes a file, named from the home, and makes its folder.
    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let path = self.home().join(name);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::write(path, text)
    }
}

/// Searching `PATH` must not be part of what is timed.
fn located(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path).map(|folder| folder.join(program));
    candidates
        .find(|file| file.is_file())
        .unwrap_or_else(|| program.into())
}
