//! Runs a [`Job`] in an operating system sandbox, and only there.
//!
//! The sandbox has no network, so the stub must live inside it. whyconf therefore starts a second
//! copy of itself in there, and the two exchange lines of JSON:
//!
//! ```text
//! outside (this file)                      inside (supervisor.rs)
//! lays out the probe's bait
//! sends the Orders               ──▶       tries to get at the bait
//! checks the bait                ◀──       says what it reached
//! sends an empty line            ──▶       starts the stub, then the agent
//!                                ◀──       sends the Ending and exits
//! ```
//!
//! The supervisor also exits as soon as its input is closed, which happens even if whyconf is
//! killed. Every process in the sandbox ends with it.

mod bubblewrap;
mod probe;
mod seatbelt;
mod stub;
mod supervisor;
#[cfg(target_os = "linux")]
mod system_calls;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub use supervisor::supervise;

use super::job::{Ending, Job};
use super::view::View;
use super::{LiveError, SUPERVISOR_ARGUMENT, Watch, programs};
use crate::environment::{Environment, Platform};
use probe::{Bait, Leak, Trap};

/// How often a wait looks up to see whether it is over.
const TICK: Duration = Duration::from_millis(20);

/// How long the supervisor gets to end the agent before it is killed itself.
const GRACE: Duration = Duration::from_secs(2);

/// The most that is read of one request, or of what a program prints.
const MAX_BYTES: u64 = 32 << 20;

/// What the supervisor is told.
#[derive(Serialize, Deserialize)]
struct Orders {
    bait: Bait,
    port: u16,
    job: Job,
}

enum Kind {
    Bubblewrap { program: PathBuf },
    Seatbelt,
}

/// A sandbox for one job.
pub struct Sandbox {
    env: Environment,
    kind: Kind,
    scratch: TempDir,
    /// Goes before each throw-away path. It is empty where those can lie at the real paths.
    prefix: PathBuf,
    port: u16,
}

impl Sandbox {
    pub fn new(env: &Environment) -> Result<Self, LiveError> {
        let env = env.unrecorded();
        let kind = match Platform::HOST {
            Platform::Macos => Kind::Seatbelt,
            _ if cfg!(target_os = "linux") => Kind::Bubblewrap {
                program: env
                    .find_program(&["bwrap"])
                    .ok_or(LiveError::NoBubblewrap)?,
            },
            _ => return Err(LiveError::NoSandboxForSystem),
        };
        // The probe puts a socket in here, and a socket's path has room for about 100 bytes.
        let temporary = match env.path_var("TMPDIR").map(|folder| env.real(&folder)) {
            Some(folder) if folder.as_os_str().len() < 70 => folder,
            _ => env.real(Path::new("/tmp")),
        };
        let scratch = tempfile::Builder::new()
            .prefix("whyconf-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir_in(temporary)?;
        let prefix = match kind {
            Kind::Bubblewrap { .. } => PathBuf::new(),
            Kind::Seatbelt => scratch.path().join("root"),
        };
        // On macOS the stub shares the machine's ports, so it needs one that is free there.
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
            .local_addr()?
            .port();
        Ok(Self {
            env,
            kind,
            scratch,
            prefix,
            port,
        })
    }

    /// The stub's address.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Where the agent finds the throw-away file or folder that stands for `path`.
    pub fn inside(&self, path: &Path) -> PathBuf {
        prefixed(&self.prefix, path)
    }

    /// Proves the sandbox, and then runs `job` in it. Nothing is left when this returns.
    pub fn run(self, mut view: View, job: Job, watch: &Watch) -> Result<Ending, LiveError> {
        let trap = Trap::set(self.scratch.path(), &mut view)?;
        let myself = std::env::current_exe()?;
        programs::show_system(&mut view, &self.env);
        view.show(&myself);
        let mut supervisor = match &self.kind {
            Kind::Bubblewrap { program } => {
                let (command, _open_files) = bubblewrap::command(program, &view)?;
                Supervisor::start(command, &myself)?
            }
            Kind::Seatbelt => {
                let command = seatbelt::command(&view, &self.prefix, self.port)?;
                Supervisor::start(command, &myself)?
            }
        };
        let orders = Orders {
            bait: trap.bait(),
            port: self.port,
            job,
        };
        supervisor.send(&serde_json::to_string(&orders).map_err(io::Error::from)?);
        let reported: Vec<Leak> = supervisor.receive(watch)?;
        if let Some(leak) = trap.leaks().iter().chain(&reported).next() {
            return Err(LiveError::Leaks(leak.to_string()));
        }
        if let Kind::Bubblewrap { .. } = self.kind {
            // The rest is in memory, so from here on not even `kill -9` leaves a file behind.
            self.scratch.close()?;
        }
        supervisor.send("");
        let ending = supervisor.receive_line(watch)?;
        // Without the prefix, throw-away paths read as the real ones.
        let ending = match self.prefix.to_str() {
            Some("") | None => ending,
            Some(prefix) => ending.replace(prefix, ""),
        };
        Ok(serde_json::from_str(&ending).map_err(io::Error::from)?)
    }
}

fn prefixed(prefix: &Path, path: &Path) -> PathBuf {
    let mut joined = prefix.as_os_str().to_owned();
    joined.push(path);
    joined.into()
}

/// The copy of whyconf in the sandbox. Dropping this ends it and waits until it is gone.
struct Supervisor {
    child: Child,
    lines: Receiver<String>,
}

impl Supervisor {
    fn start(mut sandbox: Command, myself: &Path) -> Result<Self, LiveError> {
        let mut child = sandbox
            .arg(myself)
            .arg(SUPERVISOR_ARGUMENT)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| LiveError::SandboxFailed(error.to_string()))?;
        let (sender, lines) = mpsc::channel();
        if let Some(output) = child.stdout.take() {
            thread::spawn(move || {
                // Escaping it as JSON makes a text longer.
                let reader = BufReader::new(output.take(8 * MAX_BYTES));
                for line in reader.lines().map_while(Result::ok) {
                    let _ = sender.send(line);
                }
            });
        }
        Ok(Self { child, lines })
    }

    /// If the supervisor has gone, the next [`Self::receive`] says why.
    fn send(&mut self, line: &str) {
        if let Some(input) = &mut self.child.stdin {
            let _ = writeln!(input, "{line}");
        }
    }

    fn receive<T: DeserializeOwned>(&mut self, watch: &Watch) -> Result<T, LiveError> {
        let line = self.receive_line(watch)?;
        serde_json::from_str(&line).map_err(|error| LiveError::SandboxFailed(error.to_string()))
    }

    fn receive_line(&mut self, watch: &Watch) -> Result<String, LiveError> {
        loop {
            let received = self.lines.recv_timeout(TICK);
            watch.check()?;
            match received {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(LiveError::SandboxFailed(self.last_words()));
                }
            }
        }
    }

    fn last_words(&mut self) -> String {
        self.end();
        let mut text = String::new();
        if let Some(errors) = self.child.stderr.take() {
            let _ = errors.take(2000).read_to_string(&mut text);
        }
        match text.trim() {
            "" => "it ended without a word".to_owned(),
            text => text.to_owned(),
        }
    }

    fn end(&mut self) {
        self.child.stdin = None;
        let asked = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) {
            if asked.elapsed() > GRACE {
                let _ = self.child.kill();
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.end();
    }
}
