//! The sandbox on Linux. It needs nothing that bubblewrap 0.6 lacks, so no overlay.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::io::{FdFlags, fcntl_setfd};

use crate::live::view::{Entry, View};

const ISOLATION: &[&str] = &[
    "--unshare-user",
    "--unshare-net",
    "--unshare-ipc",
    "--unshare-pid",
    // Otherwise root could make a read-only folder writable again.
    "--cap-drop",
    "ALL",
    // The kernel ends every process in the sandbox when the first one exits, and none of them can
    // send that one a signal.
    "--as-pid-1",
    "--die-with-parent",
    // Otherwise a program could type into the user's terminal.
    "--new-session",
    "--proc",
    "/proc",
    "--dev",
    "/dev",
    "--tmpfs",
    "/tmp",
];

/// The command line up to the program, and the files that must stay open until it has started.
pub fn command(bwrap: &Path, view: &View) -> io::Result<(Command, Vec<File>)> {
    let mut command = Command::new(bwrap);
    let mut open_files = Vec::new();
    // Ctrl-C must reach whyconf alone, which then ends the sandbox and waits for it.
    command.process_group(0).args(ISOLATION);
    if view.owned_by_root {
        command.args(["--uid", "0", "--gid", "0"]);
    }
    for step in view.steps() {
        match &step.entry {
            Entry::Empty => command.arg("--tmpfs"),
            Entry::Room => command.arg("--dir"),
            Entry::Real(source) => command.arg("--ro-bind-try").arg(source),
            Entry::Link(target) => command.arg("--symlink").arg(target),
            Entry::StandIn(content) => {
                let file = nameless_file(content)?;
                let descriptor = file.as_raw_fd().to_string();
                open_files.push(file);
                let option = if step.covers_real {
                    "--bind-data"
                } else {
                    "--file"
                };
                command.args(["--perms", "0644", option, &descriptor])
            }
        };
        command.arg(&step.path);
    }
    command.arg("--");
    Ok((command, open_files))
}

/// A file that bubblewrap inherits, and that is gone once it is closed.
fn nameless_file(content: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(content)?;
    file.rewind()?;
    fcntl_setfd(&file, FdFlags::empty())?;
    Ok(file)
}
