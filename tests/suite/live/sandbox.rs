//! What an agent cannot do, however it behaves, and what is left afterwards.

use std::net::TcpListener;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::fake::{self, child_is_alive, has_sandbox, wait_until};
use crate::tree::{BINARY, Tree, assert_has, assert_lacks, snapshot};

const LIVE: &str = "-t claude prompt --live --reveal";

fn assert_nothing_is_left(tree: &Tree) {
    assert!(!child_is_alive(tree));
    assert_eq!(snapshot(&tree.root.join("tmp")).len(), 1);
}

#[test]
fn no_real_file_changes() {
    let files = [
        ("home/proj/CLAUDE.md", "Project."),
        ("home/.claude/settings.json", "{}"),
        ("home/.claude/skills/a/SKILL.md", "Skill."),
    ];
    let orders = "write CLAUDE.md\nwrite new\nremove CLAUDE.md\n\
                  write {ROOT}/home/.claude/skills/a/SKILL.md\nwrite {ROOT}/bin/claude";
    let tree = fake::tree(&files, orders);
    if !has_sandbox(&tree) {
        return;
    }
    let before = snapshot(&tree.root);
    let log = tree.ok(LIVE);
    assert_eq!(log.matches(" failed").count(), 5, "{log}");
    assert_eq!(snapshot(&tree.root), before);
}

#[test]
fn the_home_folder_takes_writes_and_is_thrown_away() {
    let orders = "write ~/.claude/settings.json\nwrite ~/new\nread ~/.claude/settings.json";
    let tree = fake::tree(&[("home/.claude/settings.json", "{}")], orders);
    if !has_sandbox(&tree) {
        return;
    }
    let before = snapshot(&tree.root);
    assert_has(
        &tree.ok(LIVE),
        "write gave success\nwrite gave success\nread gave changed",
    );
    assert_eq!(snapshot(&tree.root), before);
    assert!(!tree.state().exists());
}

#[test]
fn no_socket_but_the_stubs_is_reached() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = port.local_addr().unwrap();
    let orders = format!("dial {address}\ndial-unix stream\nsend-datagram datagrams");
    let tree = fake::tree(&[], &orders);
    let stream = UnixListener::bind(tree.cwd.join("stream")).unwrap();
    let datagrams = UnixDatagram::bind(tree.cwd.join("datagrams")).unwrap();
    if !has_sandbox(&tree) {
        return;
    }
    assert_has(
        &tree.ok(LIVE),
        "dial failed\ndial-unix failed\nsend-datagram failed",
    );
    port.set_nonblocking(true).unwrap();
    stream.set_nonblocking(true).unwrap();
    datagrams.set_nonblocking(true).unwrap();
    assert!(port.accept().is_err() && stream.accept().is_err());
    assert!(datagrams.recv(&mut [0; 8]).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_whyconf_inherits_is_not_passed_on() {
    let tree = fake::tree(&[], "write /proc/self/fd/7\nwrite /proc/1/fd/7");
    if !has_sandbox(&tree) {
        return;
    }
    let script = format!("exec \"$0\" {LIVE} 7>inherited");
    let output = tree
        .command("/bin/sh")
        .args(["-c", &script, BINARY])
        .output();
    assert!(output.unwrap().status.success());
    assert_eq!(tree.read("home/proj/inherited"), "");
}

#[test]
fn no_credential_is_in_sight() {
    let stores = [
        ".ssh/id_ed25519",
        ".claude/.credentials.json",
        ".claude/a-store-of-tomorrow.json",
        ".codex/auth.json",
        "notes/passwords.txt",
        "proj/.env",
    ];
    let mut orders = "variables\nread ~/.claude.json\nread ~/.claude/skills/key\n".to_owned();
    for store in stores {
        orders += &format!("read ~/{store}\nread {{ROOT}}/home/{store}\n");
    }
    let state = r#"{"primaryApiKey": "CANARY", "theme": "dark"}"#;
    let tree = fake::tree(&[("home/.claude.json", state)], &orders)
        .with_variable("ANTHROPIC_API_KEY", "CANARY")
        .with_variable("CLAUDE_CODE_OAUTH_TOKEN", "CANARY")
        .with_variable("DEPLOY", "CANARY")
        .with_variable("ANTHROPIC_MODEL", "haiku");
    for store in stores {
        tree.write(format!("home/{store}"), "PASSWORD=CANARY");
    }
    tree.link("home/.claude/skills/key", "../../.ssh/id_ed25519");
    if !has_sandbox(&tree) {
        return;
    }
    let log = tree.ok(&format!("{LIVE} --json"));
    // The request's header and query have the word too.
    assert_lacks(&log, "CANARY");
    for given in ["made-up-key", "haiku", "dark"] {
        assert_has(&log, given);
    }
}

#[test]
fn a_start_in_the_home_folder_does_not_show_all_of_it() {
    let files = [("home/CLAUDE.md", "Hello."), ("home/diary", "CANARY")];
    let mut tree = fake::tree(&files, "read CLAUDE.md\nread diary");
    tree.cwd.pop();
    tree.make_folder("home/.git");
    if has_sandbox(&tree) {
        assert_has(&tree.ok(LIVE), "read gave Hello.\nread failed");
    }
}

#[test]
fn links_and_imports_of_the_users_own_lead_where_they_do_outside() {
    let files = [
        ("home/dotfiles/claude/CLAUDE.md", "@~/notes/a.md"),
        ("home/notes/a.md", "Imported."),
        ("home/team/deploy/more.txt", "Linked."),
    ];
    let orders = "read {ROOT}/home/notes/a.md\nread ~/.claude/skills/deploy/more.txt";
    let tree = fake::tree(&files, orders);
    tree.link("home/.claude", "dotfiles/claude");
    tree.link("home/dotfiles/claude/skills/deploy", "../../../team/deploy");
    if has_sandbox(&tree) {
        assert_has(&tree.ok(LIVE), "read gave Imported.\nread gave Linked.");
    }
}

#[test]
fn no_process_outlives_a_run() {
    let tree = fake::tree(&[], "fork");
    if has_sandbox(&tree) {
        assert_has(&tree.ok(LIVE), "fork gave success");
        assert_nothing_is_left(&tree);
    }
}

#[test]
fn an_agent_that_hangs_is_ended_at_the_deadline() {
    let tree = fake::tree(&[], "fork\nhang");
    if has_sandbox(&tree) {
        let message = tree.refused(&format!("{LIVE} --headless --timeout 1"));
        assert_has(&message, "had not answered after 1 s");
        assert_nothing_is_left(&tree);
    }
}

#[test]
fn a_signal_leaves_nothing_behind() {
    let tree = fake::tree(&[], "fork\nhang");
    if !has_sandbox(&tree) {
        return;
    }
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut command = tree.command(BINARY);
        command.args(LIVE.split(' ')).stderr(Stdio::null());
        let mut whyconf = command.spawn().unwrap();
        wait_until(|| child_is_alive(&tree));
        kill_process(Pid::from_child(&whyconf), signal).unwrap();
        let status = whyconf.wait().unwrap();
        if signal == Signal::KILL {
            wait_until(|| !child_is_alive(&tree));
        } else {
            assert_eq!(status.code(), Some(130));
        }
        // On macOS the throw-away files are on disk, and only whyconf can remove them.
        if signal != Signal::KILL || cfg!(target_os = "linux") {
            assert_nothing_is_left(&tree);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_working_sandbox_the_agent_is_not_started() {
    let tree = fake::tree(&[], "").with_variable("PATH", "{ROOT}/bin");
    fake::write_program(&tree, "bin/claude", "#!/bin/sh\necho > \"${0%/*}/started\"");
    let pretence = "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift; exec \"$@\"";
    let failure = "#!/bin/sh\necho 'No permissions to make a namespace' >&2; exit 1";
    let cases = [
        (None, "Install the package bubblewrap"),
        (Some(pretence), "can still connect to a port outside"),
        (Some(failure), "No permissions to make a namespace"),
    ];
    for (bwrap, reason) in cases {
        if let Some(script) = bwrap {
            fake::write_program(&tree, "bin/bwrap", script);
        }
        for command in [LIVE, "-t claude verify"] {
            assert_has(&tree.refused(command), reason);
            assert!(!tree.path("bin/started").exists());
            assert_nothing_is_left(&tree);
        }
    }
}

#[test]
fn nothing_starts_unless_it_is_asked_for_by_name() {
    let tree = fake::tree(&[], "").with_variable("PATH", "{ROOT}/bin");
    for program in ["bin/claude", "bin/bwrap"] {
        fake::write_program(&tree, program, "#!/bin/sh\necho > \"${0%/*}/started\"");
    }
    for command in ["prompt", "prompt --sources", "check", "items"] {
        tree.ok(&format!("-t claude {command}"));
    }
    assert_has(&tree.refused("-t claude prompt --start-servers"), "--live");
    assert_has(&tree.refused("-t takosumi verify"), "cannot start takosumi");
    assert!(!tree.path("bin/started").exists());
    std::fs::remove_file(tree.path("bin/codex")).unwrap();
    assert_has(&tree.refused("-t codex verify"), "codex is not on PATH");
}
