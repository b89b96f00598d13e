//! The real binary in a pseudo-terminal.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal, kill_process};

use crate::live::{self, fake};
use crate::tree::{BINARY, CONFIG, PROJECT_SETTINGS, Tree};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const PANIC_STATUS: u32 = 101;

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    raw: Vec<u8>,
}

/// Starts a command in a new pseudo-terminal.
fn spawn(tree: &Tree, words: &[&str]) -> (Box<dyn MasterPty + Send>, Box<dyn Child + Send + Sync>) {
    let pair = portable_pty::native_pty_system()
        .openpty(PtySize::default())
        .unwrap();
    let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
    command.env_clear();
    command.cwd(&tree.cwd);
    for (name, value) in &tree.variables {
        command.env(name, value);
    }
    let child = pair.slave.spawn_command(command).unwrap();
    (pair.master, child)
}

impl Terminal {
    fn start(tree: &Tree, words: &[&str]) -> Self {
        let (master, child) = spawn(tree, words);
        let mut display = master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                if sender.send(buffer[..length].to_vec()).is_err() {
                    break;
                }
            }
        });
        Self {
            child,
            keyboard: master.take_writer().unwrap(),
            master,
            output,
            parser: vt100::Parser::default(),
            raw: Vec::new(),
        }
    }

    #[track_caller]
    fn wait(&mut self, done: impl Fn(&vt100::Screen) -> bool) {
        while !done(self.parser.screen()) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!("the screen stays at:\n{}", self.parser.screen().contents())
            };
            self.parser.process(&bytes);
            self.raw.extend(bytes);
        }
    }

    /// Types `keys` and waits until the screen shows `text`.
    #[track_caller]
    fn expect(&mut self, keys: &str, text: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.wait(|screen| screen.contents().contains(text));
    }

    fn signal(&self, signal: Signal) {
        let pid = Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap();
        kill_process(pid, signal).unwrap();
    }

    #[track_caller]
    fn assert_restored(&mut self) {
        self.wait(|screen| !screen.alternate_screen() && !screen.hide_cursor());
        assert!(self.child.wait().unwrap().success());
        let screen = self.parser.screen();
        assert!(!screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        let flags = self.master.get_termios().unwrap().local_flags;
        assert!(format!("{flags:?}").contains("ICANON"));
    }
}

#[test]
fn from_the_start_to_a_saved_edit() {
    let tree = Tree::new(&[
        (CONFIG, "# mine\ncompaction:\n  enabled: true # why\n"),
        (PROJECT_SETTINGS, r#"{"compaction": {"enabled": true}}"#),
    ]);
    let mut terminal = Terminal::start(&tree, &[BINARY]);
    terminal.expect("", "project:native, also in global");
    terminal.expect("efal\r", "still wins");
    assert_eq!(
        tree.read(CONFIG),
        "# mine\ncompaction:\n  enabled: true # why\n"
    );
    terminal.expect("\r", "Saved");
    assert_eq!(
        tree.read(CONFIG),
        "# mine\ncompaction:\n  enabled: false # why\n"
    );
    terminal.expect("y\r", "clipboard");
    assert!(String::from_utf8_lossy(&terminal.raw).contains("\x1b]52;c;Y29tcGFjdGlvbi5lbmFibGVk"));
    terminal.expect("q", "");
    terminal.assert_restored();
}

#[test]
fn saves_elsewhere_show_live() {
    let tree = Tree::new(&[("dotfiles/config.yml", "shellPath: first\n")]);
    std::os::unix::fs::symlink(tree.root.join("dotfiles/config.yml"), tree.path(CONFIG)).unwrap();
    let mut terminal = Terminal::start(&tree, &[BINARY]);
    terminal.expect("", "first");
    for word in ["second", "third"] {
        tree.write("dotfiles/draft", format!("shellPath: {word}\n"));
        fs::rename(
            tree.root.join("dotfiles/draft"),
            tree.root.join("dotfiles/config.yml"),
        )
        .unwrap();
        terminal.expect("", word);
    }
    terminal.expect("3", "finds no skills");
    for name in ["new-skill", "another"] {
        tree.write(
            format!("home/proj/.xcsh/skills/{name}/SKILL.md"),
            "---\ndescription: d\n---\n",
        );
        terminal.expect("", name);
        fs::remove_dir_all(tree.root.join("home/proj/.xcsh")).unwrap();
        terminal.expect("", "finds no skills");
    }
    terminal.expect("\x03", "");
    terminal.assert_restored();
}

#[test]
fn the_editor_gets_an_awkward_path_as_one_argument_and_the_keyboard() {
    let editor =
        "#!/bin/sh\necho editing; read line; printf '%s\\n' \"$line\" \"$@\" > \"$HOME/seen\"\n";
    let mut tree =
        Tree::new(&[("my editor", editor)]).with_variable("EDITOR", "'{ROOT}/my editor' --wait");
    fs::set_permissions(
        tree.root.join("my editor"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    tree.cwd = tree.root.join("home/-a 'b' \"c\" $(d)");
    tree.write(tree.cwd.join(".xcsh/settings.json"), "{\n\"topK\": 1}");
    let mut terminal = Terminal::start(&tree, &[BINARY]);
    terminal.expect("", "topK");
    terminal.expect("o", "editing");
    terminal.expect("typed\n", "topK");
    assert_eq!(
        tree.read("home/seen"),
        format!(
            "typed\n--wait\n+2\n{}/.xcsh/settings.json\n",
            tree.cwd.display()
        )
    );
    terminal.expect("q", "");
    terminal.assert_restored();
}

#[test]
fn a_signal_restores_the_terminal_and_no_color_is_honoured() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]).with_variable("NO_COLOR", "1");
    let mut terminal = Terminal::start(&tree, &[BINARY, "--theme", "dark"]);
    terminal.expect("", "q quit");
    assert!(!String::from_utf8_lossy(&terminal.raw).contains("38;"));
    terminal.signal(Signal::TERM);
    terminal.assert_restored();
}

/// A tree whose temporary folder is its own.
fn tree_for_the_demo() -> Tree {
    let tree = Tree::new(&[]).with_variable("TMPDIR", "{ROOT}/tmp");
    fs::create_dir_all(tree.root.join("tmp")).unwrap();
    tree
}

fn temporary_files(tree: &Tree) -> usize {
    fs::read_dir(tree.root.join("tmp")).unwrap().count()
}

#[test]
fn the_demo_is_removed_after_a_key_or_a_signal_ends_it() {
    let tree = tree_for_the_demo();
    let ends: [fn(&mut Terminal); 4] = [
        |terminal| terminal.expect("q", ""),
        |terminal| terminal.expect("\x03", ""),
        |terminal| terminal.signal(Signal::TERM),
        |terminal| terminal.signal(Signal::HUP),
    ];
    for end in ends {
        let mut terminal = Terminal::start(&tree, &[BINARY, "--demo"]);
        terminal.expect("", "q quit");
        assert_eq!(temporary_files(&tree), 1);
        end(&mut terminal);
        terminal.assert_restored();
        assert_eq!(temporary_files(&tree), 0);
    }
}

#[test]
fn the_demo_is_removed_when_its_terminal_is_closed() {
    let tree = tree_for_the_demo();
    let (master, mut child) = spawn(&tree, &[BINARY, "--demo"]);
    let mut display = master.try_clone_reader().unwrap();
    let mut parser = vt100::Parser::default();
    let mut buffer = [0; 4096];
    while !parser.screen().contents().contains("q quit") {
        let length = display.read(&mut buffer).unwrap();
        assert!(length > 0, "{}", parser.screen().contents());
        parser.process(&buffer[..length]);
    }
    assert_eq!(temporary_files(&tree), 1);
    drop(display);
    drop(master);
    assert_ne!(child.wait().unwrap().exit_code(), PANIC_STATUS);
    assert_eq!(temporary_files(&tree), 0);
}

#[test]
fn the_demo_is_removed_when_a_command_prints_into_a_closed_pipe() {
    let tree = tree_for_the_demo();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = std::process::Command::new(BINARY)
        .args(["--demo", "show"])
        .env_clear()
        .envs(tree.variables.clone())
        .current_dir(&tree.cwd)
        .stdin(Stdio::null())
        .stdout(writer)
        .status();
    assert!(status.unwrap().success());
    assert_eq!(temporary_files(&tree), 0);
}

#[test]
fn ctrl_z_suspends_and_fg_resumes() {
    let tree = Tree::new(&[(CONFIG, "topK: 1\n")]).with_variable("PS1", "shell> ");
    let mut terminal = Terminal::start(&tree, &["/bin/sh", "-i"]);
    terminal.expect("", "shell> ");
    terminal.expect(&format!("'{BINARY}'\n"), "q quit");
    terminal.expect("\x1a", "Stopped");
    terminal.expect("fg\n", "q quit");
    terminal.expect("q", "Stopped");
    terminal.expect("exit\n", "");
    terminal.assert_restored();
}

#[test]
fn what_is_exact_in_a_pipe_cannot_send_escapes_to_a_terminal() {
    let tree = Tree::new(&[
        ("home/proj/.xcsh/SYSTEM.md", "a\x1b[2Jb\n"),
        (CONFIG, "shellPath: \"c\\x9bd\""),
    ]);
    Terminal::start(&tree, &[BINARY, "get", "shellPath"]).expect("", "c\\u{9b}d");
    Terminal::start(&tree, &[BINARY, "show", "shellPath", "--format", "toml"])
        .expect("", "c\\u{9b}d");
    Terminal::start(&tree, &[BINARY, "prompt"]).expect("", "a␛[2Jb");
}

#[test]
fn a_text_of_several_lines_goes_through_the_real_editor() {
    let editor = "#!/bin/sh\nls -l \"$1\" > \"$HOME/seen\"; echo \"$1\" > \"$HOME/path\"\n\
                  printf 'third\\r\\n' >> \"$1\"\n";
    let tree = Tree::new(&[
        ("editor", editor),
        (CONFIG, "shellPath: \"first\\nsecond\"\n"),
    ])
    .with_variable("EDITOR", "{ROOT}/editor");
    fs::set_permissions(tree.root.join("editor"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut terminal = Terminal::start(&tree, &[BINARY]);
    terminal.expect("", "shellPath");
    terminal.expect("e", "┃ third");
    terminal.expect("\r", "Enter save");
    terminal.expect("\r", "Saved");
    assert_eq!(tree.ok("get shellPath"), "first\nsecond\nthird\n");
    assert!(tree.read("home/seen").starts_with("-rw-------"));
    assert!(!Path::new(tree.read("home/path").trim()).exists());
    terminal.expect("q", "");
    terminal.assert_restored();
}

#[test]
fn from_a_recorded_request_to_a_source_that_is_switched_off() {
    let tree = live::trace::project();
    if !fake::has_sandbox(&tree) {
        return;
    }
    let mut terminal = Terminal::start(&tree, &[BINARY, "-t", "claude"]);
    terminal.expect("5", "Not counted");
    terminal.expect("L", "Start the agent in a sandbox");
    terminal.expect("\r", "Add Bash to permissions.deny");
    assert!(!terminal.parser.screen().contents().contains("out of date"));
    terminal.expect("b", "Runs things.");
    terminal.expect("x", "\"deny\"");
    terminal.expect("\r", "out of date");
    assert!(tree.read("home/.claude/settings.json").contains("\"Bash\""));
    terminal.expect("q", "");
    terminal.assert_restored();
}

#[test]
fn esc_and_quitting_each_end_a_recording() {
    let tree = fake::tree(&[], "fork\nhang");
    if !fake::has_sandbox(&tree) {
        return;
    }
    let mut terminal = Terminal::start(&tree, &[BINARY, "-t", "claude"]);
    terminal.expect("5", "Not counted");
    for key in ["\x1b", "\x03"] {
        terminal.expect("L\r", "Starting claude in a sandbox");
        fake::wait_until(|| fake::child_is_alive(&tree));
        terminal.expect(key, "");
        terminal.wait(|screen| !screen.contents().contains("Starting claude"));
        fake::wait_until(|| !fake::child_is_alive(&tree));
    }
}
