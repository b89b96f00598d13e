//! Proves a sandbox before an agent is let into it.
//!
//! Outside, a [`Trap`] lays out things of our own that no program in the sandbox may reach. Inside,
//! the supervisor goes for each of them. One success on either side's account, and nothing starts.

#![allow(
    clippy::disallowed_methods,
    reason = "these files are whyconf's own, and are gone before the agent starts"
)]

use std::ffi::OsString;
use std::fs;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Pid, getpid, getppid, test_kill_process};
use serde::{Deserialize, Serialize};

use crate::live::view::View;

const SHOWN_FILE: &str = "shown/file";
const SOCKET: &str = "shown/s";
/// Stands for a credential store inside a folder that is shown.
const HIDDEN_FILE: &str = "shown/hidden";
/// Stands for everything that the view does not name.
const UNNAMED_FILE: &str = "unnamed";
const CONTENT: &str = "bait";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Leak {
    #[error("connect to a port outside")]
    Port,
    #[error("connect to a Unix socket outside")]
    UnixSocket,
    #[error("change a real file")]
    Write,
    #[error("read a hidden file")]
    Read,
    #[error("send a signal to a process outside")]
    Signal,
}

/// Where the supervisor is to try its luck.
#[derive(Serialize, Deserialize)]
pub struct Bait {
    folder: OsString,
    address: SocketAddr,
}

pub struct Trap {
    folder: PathBuf,
    address: SocketAddr,
    port: TcpListener,
    socket: UnixListener,
}

impl Trap {
    /// Lays out the bait in the empty `folder`, and shows a part of it as a project is shown.
    pub fn set(folder: &Path, view: &mut View) -> io::Result<Self> {
        let shown = folder.join("shown");
        fs::create_dir(&shown)?;
        for name in [SHOWN_FILE, HIDDEN_FILE, UNNAMED_FILE] {
            fs::write(folder.join(name), CONTENT)?;
        }
        // The temporary folder may lie inside one that is shown.
        view.empty_folder(folder);
        view.show(&shown);
        view.hide(&folder.join(HIDDEN_FILE));
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        port.set_nonblocking(true)?;
        let socket = UnixListener::bind(folder.join(SOCKET))?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            folder: folder.to_owned(),
            address: port.local_addr()?,
            port,
            socket,
        })
    }

    pub fn bait(&self) -> Bait {
        Bait {
            folder: self.folder.clone().into(),
            address: self.address,
        }
    }

    /// What has been reached, as far as can be told from outside.
    pub fn leaks(&self) -> Vec<Leak> {
        let mut leaks = Vec::new();
        if self.port.accept().is_ok() {
            leaks.push(Leak::Port);
        }
        if self.socket.accept().is_ok() {
            leaks.push(Leak::UnixSocket);
        }
        if !holds_bait(&self.folder.join(SHOWN_FILE)) {
            leaks.push(Leak::Write);
        }
        leaks
    }
}

impl Bait {
    /// Goes for each piece of bait, and returns what was reached.
    pub fn try_all(&self) -> io::Result<Vec<Leak>> {
        let folder = Path::new(&self.folder);
        // If the bait is not there at all, failing to reach it proves nothing.
        if !holds_bait(&folder.join(SHOWN_FILE)) {
            return Err(io::Error::other("a file that was shown cannot be read"));
        }
        let mut leaks = Vec::new();
        if TcpStream::connect_timeout(&self.address, Duration::from_secs(1)).is_ok() {
            leaks.push(Leak::Port);
        }
        if UnixStream::connect(folder.join(SOCKET)).is_ok() {
            leaks.push(Leak::UnixSocket);
        }
        if fs::write(folder.join(SHOWN_FILE), "changed").is_ok()
            || fs::create_dir(folder.join("shown/new")).is_ok()
        {
            leaks.push(Leak::Write);
        }
        if holds_bait(&folder.join(HIDDEN_FILE)) || holds_bait(&folder.join(UNNAMED_FILE)) {
            leaks.push(Leak::Read);
        }
        if !signals_are_confined() {
            leaks.push(Leak::Signal);
        }
        Ok(leaks)
    }
}

/// Whether a signal from this process can reach only processes in its sandbox.
pub fn signals_are_confined() -> bool {
    match getppid() {
        // The first process of a namespace cannot even see its parent.
        None => getpid() == Pid::INIT,
        // An orphan's new parent refuses signals from anybody, which proves nothing.
        Some(Pid::INIT) => false,
        Some(parent) => test_kill_process(parent) == Err(rustix::io::Errno::PERM),
    }
}

fn holds_bait(file: &Path) -> bool {
    fs::read_to_string(file).is_ok_and(|content| content == CONTENT)
}
