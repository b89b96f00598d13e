//! Gemini CLI's rule that a machine-wide file must be root's, on files with made-up owners.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use whyconf::environment::{Disk, Environment, FileSystem, Listed, Stat, UnixPermissions};
use whyconf::inspect::Need;

use crate::tree::Tree;

/// The files of one tree, all safe and root's but for one.
#[derive(Debug)]
struct Owned {
    tree: PathBuf,
    exception: PathBuf,
    permissions: UnixPermissions,
}

impl Owned {
    fn admit(&self, path: &Path) -> io::Result<()> {
        if path.starts_with(&self.tree) || self.tree.starts_with(path) {
            return Ok(());
        }
        Err(io::ErrorKind::NotFound.into())
    }
}

impl FileSystem for Owned {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.admit(path)?;
        let mut stat = Disk.stat(path)?;
        stat.permissions = Some(UnixPermissions {
            owner: 0,
            mode: 0o755,
        });
        if path == self.exception {
            stat.permissions = Some(self.permissions);
        }
        Ok(stat)
    }

    fn read_link(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.stat(path).map(|_| path.to_owned())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.admit(path)?;
        Disk.open(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        self.admit(folder)?;
        Disk.list(folder)
    }
}

#[test]
fn a_machine_wide_file_counts_only_if_root_alone_can_change_it() {
    let file = "etc/gemini-cli/settings.json";
    let tree = Tree::new(&[(file, r#"{"model": {"name": "m"}}"#)]);
    let counts = |exception: &str, owner, mode| {
        // A system root would switch the rule off, so `Owned` hides the real machine instead.
        let variables = [
            ("HOME".into(), tree.path("home").into()),
            (
                "GEMINI_CLI_SYSTEM_SETTINGS_PATH".into(),
                tree.path(file).into(),
            ),
        ];
        let env = Environment::new(tree.path("home/proj"), variables.into(), Default::default());
        let env = env.with_files(Arc::new(Owned {
            tree: tree.path(""),
            exception: tree.path(exception),
            permissions: UnixPermissions { owner, mode },
        }));
        let inspector = tree.inspector("gemini").with_env(env);
        let report = inspector.report(Need::Values).unwrap();
        report.effective.str_at("model.name") == Some("m")
    };
    assert!(counts(file, 0, 0o644));
    assert!(!counts(file, 1000, 0o644));
    assert!(!counts(file, 0, 0o664));
    assert!(!counts("etc", 0, 0o757));
}
