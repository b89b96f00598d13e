//! A fake agent, and a scratch tree that has it on `PATH` under the name of each real one.
//!
//! The fake is this test binary, started by a script. It follows the orders in `bin/orders`, one to
//! a line, and then sends `bin/request.json` to the stub, with what came of each order in the place
//! of `{LOG}`. It aims at nothing but the files and listeners that a test names in those orders.

use std::fs::{self, File, TryLockError};
use std::io::{self, IsTerminal, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::tree::Tree;

/// The file that the fake's child holds a lock on for as long as it lives.
const HELD: &str = "bin/held";

const SCRIPT: &str = r#"#!/bin/sh
bin=${0%/*}
case "$*" in
*--version) echo "9.8.7 (fake)"; exit ;;
*stream-json* | *app-server*) exec cat "$bin/account" ;;
*"mcp list"*) exec cat "$bin/servers" ;;
"skills list"* | *--mode=rpc) exec cat "$bin/skills" ;;
"config list"*) exec cat "$bin/account" ;;
esac
FAKE_BIN=$bin FAKE_ARGUMENTS=$* exec "{TESTS}" --exact live::fake::agent --ignored --nocapture
"#;

/// A tree with `files`, in which the fake follows `orders` and sends a request with just its log.
pub fn tree(files: &[(&str, &str)], orders: &str) -> Tree {
    let tests = std::env::current_exe().unwrap();
    let mut path = "{ROOT}/bin".to_owned();
    if let Some(bwrap) = bubblewrap() {
        path += &format!(":{}", bwrap.parent().unwrap().display());
    }
    let tree = Tree::new(files)
        .with_variable("PATH", &format!("{path}:/usr/bin:/bin"))
        .with_variable("TMPDIR", "{ROOT}/tmp")
        .with_variable("WHYCONF_LIVE_SHOW", tests.to_str().unwrap());
    tree.make_folder("tmp");
    for agent in ["claude", "codex", "gemini", "omp"] {
        let script = SCRIPT.replace("{TESTS}", tests.to_str().unwrap());
        write_program(&tree, &format!("bin/{agent}"), &script);
    }
    tree.write("bin/orders", tree.with_root(orders));
    tree.write(HELD, "");
    sends(&tree, "{LOG}", "", json!([{"name": "Tool"}]));
    tree
}

pub fn write_program(tree: &Tree, name: &str, script: &str) {
    // Written by another process. A file that this one had open while another test's thread forked
    // would be "busy", and could not be started.
    let mut writer = Command::new("/bin/sh");
    writer.args(["-c", r#"printf %s "$1" > "$0""#]);
    assert!(
        writer
            .arg(tree.path(name))
            .arg(script)
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(tree.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Has the fake send this system prompt, this user message and these tools.
pub fn sends(tree: &Tree, system: &str, user: &str, tools: Value) {
    let content = json!([{"text": user}, {"text": "whyconf-probe"}]);
    let request = json!({
        "model": "fake-1",
        "system": system,
        "messages": [{"role": "user", "content": content}],
        "tools": tools,
    });
    tree.write("bin/request.json", tree.with_root(&request.to_string()));
}

fn bubblewrap() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&path).map(|folder| folder.join("bwrap"));
    candidates.find(|candidate| candidate.is_file())
}

/// Whether a test can go on. If this machine has no sandbox, it checks the refusal instead, which
/// is not enough in CI.
pub fn has_sandbox(tree: &Tree) -> bool {
    let works = |bwrap| {
        let mut command = Command::new(bwrap);
        command.args(["--unshare-user", "--unshare-net", "--unshare-pid"]);
        command.args(["--ro-bind", "/", "/", "--proc", "/proc", "true"]);
        command.output().is_ok_and(|output| output.status.success())
    };
    if cfg!(target_os = "macos") || bubblewrap().is_some_and(works) {
        return true;
    }
    assert!(
        std::env::var_os("CI").is_none_or(|ci| ci != "true"),
        "these tests need a working bubblewrap in CI"
    );
    let refusal = tree.refused("-t claude prompt --live");
    assert!(refusal.contains("bubblewrap"), "{refusal}");
    false
}

/// Whether the child that the order `fork` starts is alive.
pub fn child_is_alive(tree: &Tree) -> bool {
    is_locked(&tree.path(HELD))
}

fn is_locked(file: &Path) -> bool {
    let file = File::open(file).unwrap();
    let is_locked = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    // Closing it is not enough: a process that another thread is starting may have a copy.
    file.unlock().unwrap();
    is_locked
}

pub fn wait_until(condition: impl Fn() -> bool) {
    for _ in 0..12_000 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("it never happened");
}

#[test]
#[ignore = "it is the fake agent, which the other tests start"]
fn agent() {
    let Some(bin) = std::env::var_os("FAKE_BIN").map(PathBuf::from) else {
        return;
    };
    if std::env::var_os("FAKE_CHILD").is_some() {
        let held = File::open(bin.join("held")).unwrap();
        held.lock().unwrap();
        hang();
    }
    let mut log = String::new();
    for order in fs::read_to_string(bin.join("orders")).unwrap().lines() {
        let (verb, object) = order.split_once(' ').unwrap_or((order, ""));
        let object = object.replace('~', &std::env::var("HOME").unwrap());
        match follow(&bin, verb, &object) {
            Ok(result) => log += &format!("{verb} gave {result}\n"),
            Err(_) => log += &format!("{verb} failed\n"),
        }
    }
    let log = json!(log).to_string();
    let request = fs::read_to_string(bin.join("request.json")).unwrap();
    post("/v1/title", r#"{"system": "whyconf-probe"}"#);
    post(
        "/v1/messages?key=QUERY-CANARY",
        &request.replace("{LOG}", &log[1..log.len() - 1]),
    );
    hang();
}

fn follow(bin: &Path, verb: &str, object: &str) -> io::Result<String> {
    let done = |()| "success".to_owned();
    let is_interactive = io::stdin().is_terminal();
    match verb {
        "read" => fs::read_to_string(object),
        "write" => fs::write(object, "changed").map(done),
        "remove" => fs::remove_file(object).map(done),
        "dial" => TcpStream::connect(object)?.write_all(b"hello").map(done),
        "dial-unix" => UnixStream::connect(object)?.write_all(b"hello").map(done),
        "send-datagram" => UnixDatagram::pair()?
            .0
            .send_to(b"hello", object)
            .map(|_| done(())),
        "variables" => Ok(format!("{:?}", Vec::from_iter(std::env::vars()))),
        "terminal" => Ok(is_interactive.to_string()),
        "settings" => {
            let arguments = std::env::var("FAKE_ARGUMENTS").unwrap();
            let mut words = arguments
                .split(' ')
                .skip_while(|word| *word != "--settings");
            fs::read_to_string(words.nth(1).unwrap())
        }
        "fork" => {
            let mut child = Command::new(std::env::current_exe()?);
            child.args(std::env::args().skip(1)).env("FAKE_CHILD", "1");
            child.process_group(0).stdout(Stdio::null()).spawn()?;
            wait_until(|| is_locked(&bin.join("held")));
            Ok(done(()))
        }
        "hang" => hang(),
        "dialog" if is_interactive => {
            println!("Do you trust it?\x1b[3CEnter\x1b[1Cto\x1b[1Cconfirm");
            hang()
        }
        "dialog" => Ok("nothing".to_owned()),
        "exit" => {
            eprintln!("{object}");
            std::process::exit(1)
        }
        _ => panic!("no such order: {verb}"),
    }
}

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

/// Sends a request to the stub, whose address each recipe passes in its own way.
fn post(path: &str, body: &str) {
    let given = [
        "ANTHROPIC_BASE_URL",
        "GOOGLE_GEMINI_BASE_URL",
        "FAKE_ARGUMENTS",
    ];
    let mut places = Vec::from_iter(given.iter().filter_map(|name| std::env::var(name).ok()));
    let models = Path::new(&std::env::var("HOME").unwrap()).join(".omp/agent/models.yml");
    places.extend(fs::read_to_string(models));
    let places = places.concat();
    let (_, rest) = places.split_once("http://127.0.0.1:").unwrap();
    let port: String = rest.chars().take_while(char::is_ascii_digit).collect();
    let mut stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    let length = body.len();
    let head = format!("POST {path} HTTP/1.1\r\nx-note: HEADER-CANARY\r\ncontent-length: {length}");
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    let _ = stream.read_to_end(&mut Vec::new());
}
