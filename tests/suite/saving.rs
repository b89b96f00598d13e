//! Saving a file while other programs write it, the disk fills up, or whyconf is killed.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::thread;

use crate::tree::{BINARY, CONFIG, Tree, assert_has, snapshot};

const FOLDER: &str = "home/.xcsh/agent";
const DRAFT: &str = "home/.xcsh/agent/.config.yml.whyconf";

#[test]
#[cfg(target_os = "linux")]
fn a_save_that_overlaps_a_change_a_creation_or_a_removal_is_not_lost() {
    use std::time::Instant;

    use whyconf::edit::store::{self, StoreError};

    let tree = Tree::new(&[]);
    let path = tree.path(CONFIG);
    let started = Instant::now();
    store::replace(&path, None, Some("old")).unwrap();
    let one_write = started.elapsed();

    let mut random = fastrand::Rng::with_seed(1);
    for (expected, new) in [
        (Some("old"), Some("ours")),
        (None, Some("ours")),
        (Some("old"), None),
    ] {
        for _ in 0..20 {
            match expected {
                Some(old) => tree.write(CONFIG, old),
                None => fs::remove_file(&path).unwrap(),
            }
            tree.write("theirs", "theirs");
            let delay = one_write.mul_f64(random.f64());
            let result = thread::scope(|scope| {
                scope.spawn(|| {
                    thread::sleep(delay);
                    fs::rename(tree.root.join("theirs"), &path).unwrap();
                });
                store::replace(&path, expected, new)
            });
            assert!(matches!(result, Ok(()) | Err(StoreError::Changed)));
            assert_eq!(tree.read(CONFIG), "theirs");
            assert!(!tree.root.join(DRAFT).exists());
        }
    }
}

#[test]
fn hard_links_stay_joined_through_an_edit_and_its_undo() {
    let tree = Tree::new(&[("dotfile", "topK: 1000\n")]);
    fs::hard_link(tree.root.join("dotfile"), tree.path(CONFIG)).unwrap();
    tree.ok("-t xcsh set topK 2");
    assert_eq!(tree.read("dotfile"), "topK: 2\n");
    tree.ok("-t xcsh undo");
    assert_eq!(tree.read("dotfile"), "topK: 1000\n");
    assert_eq!(fs::metadata(tree.path(CONFIG)).unwrap().nlink(), 2);
}

#[test]
fn extended_attributes_stay() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]);
    let path = tree.path(CONFIG);
    let flags = rustix::fs::XattrFlags::empty();
    if rustix::fs::setxattr(&path, "user.note", b"mine", flags).is_err() {
        eprintln!("skipped: this file system has no extended attributes");
        return;
    }
    tree.ok("-t xcsh set topK 2");
    let mut value = [0; 4];
    rustix::fs::getxattr(&path, "user.note", &mut value[..]).unwrap();
    assert_eq!(&value, b"mine");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_is_a_mount_point_is_edited() {
    let tree = Tree::new(&[(CONFIG, ""), ("mounted", "topK: 1000\n")]);
    // The mount exists only inside a namespace of this test's own.
    let with_mount = |command: &str| {
        let script = format!("mount --bind \"$1\" \"$2\" && {command}");
        let mut shell = tree.command("unshare");
        shell.args([
            "--map-root-user",
            "--mount",
            "/bin/sh",
            "-c",
            &script,
            BINARY,
        ]);
        shell.args([tree.path("mounted"), tree.path(CONFIG)]);
        shell.output().is_ok_and(|output| output.status.success())
    };
    if !with_mount("true") {
        eprintln!("skipped: this user may not make a mount namespace");
        return;
    }
    assert!(with_mount("\"$0\" -t xcsh set topK 2"));
    assert_eq!(tree.read("mounted"), "topK: 2\n");
}

#[test]
fn a_kill_during_the_write_leaves_the_old_file_or_the_new() {
    // The long comment makes the write last long enough to be hit.
    let text = |number: usize| format!("topK: {number}\n# {}\n", "a b ".repeat(20_000));
    let tree = Tree::new(&[(CONFIG, &text(0))]);
    let draft = tree.root.join(DRAFT);
    let mut kills_during_a_write = 0;
    for attempt in 1..500 {
        let before = tree.read(CONFIG);
        let _ = fs::remove_file(&draft);
        let mut command = tree.command(BINARY);
        command.args(["-t", "xcsh", "set", "topK", &attempt.to_string()]);
        let mut writer = command.stdout(Stdio::null()).spawn().unwrap();
        while !draft.exists() && writer.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        writer.kill().unwrap();
        let was_killed = writer.wait().unwrap().signal().is_some();
        assert!([before, text(attempt)].contains(&tree.read(CONFIG)));

        // The draft's name exists only from the start of a write to its end.
        if was_killed && draft.exists() {
            kills_during_a_write += 1;
        }
        if kills_during_a_write == 3 {
            break;
        }
    }
    assert_eq!(kills_during_a_write, 3);

    let before = tree.read(CONFIG);
    tree.ok("-t xcsh set topK 999");
    assert_eq!(fs::read_dir(tree.root.join(FOLDER)).unwrap().count(), 1);
    tree.ok("-t xcsh undo");
    assert!(tree.read(CONFIG) == before);
}

#[test]
fn a_full_disk_loses_nothing_and_leaves_no_draft() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]);
    let before = snapshot(&tree.root.join(FOLDER));
    let set_with_limit = |blocks: usize| {
        let value = "y ".repeat(3000);
        let script = format!("ulimit -f {blocks}; exec \"$0\" -t xcsh set theme.dark '{value}'");
        let mut shell = tree.command("/bin/sh");
        let output = shell.args(["-c", &script, BINARY]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_eq!(snapshot(&tree.root.join(FOLDER)), before);
    };
    // A limit on file size fails a write as a full disk does: that of the lock, then a later one.
    set_with_limit(0);
    set_with_limit(2);
    fs::hard_link(tree.path(CONFIG), tree.path("other name")).unwrap();
    set_with_limit(2);
    assert_has(&tree.refused("-t xcsh undo"), "no edit to undo");
}
