//! Asks the installed agent itself: records the request that it sends, and checks the prediction
//! against its own account. This is the only module that starts an agent, and it does so only in a
//! sandbox that has just been proved.
//!
//! ```text
//! prediction ──▶ launch + recipe ──▶ sandbox ──▶ request ──▶ trace ──▶ mask ──▶ Report
//!                                            └─▶ account ──▶ verify ──▶ mask ──▶ Verification
//! ```

#![cfg_attr(not(unix), allow(dead_code, reason = "only a sandbox uses it all"))]

mod account;
mod agents;
mod capture;
mod job;
mod launch;
mod programs;
mod request;
#[cfg_attr(not(unix), path = "no_sandbox.rs")]
mod sandbox;
mod session;
mod trace;
mod verify;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use capture::capture;
pub use sandbox::supervise;
pub use verify::{Check, Difference, Topic, Verification, verify};

use crate::targets::UsageError;

/// The argument with which whyconf starts itself inside the sandbox.
pub const SUPERVISOR_ARGUMENT: &str = "--inside-sandbox";

/// How long everything may take, unless the user says otherwise.
pub const DEFAULT_SECONDS: u64 = 60;

/// Whether there is a recipe for the target with this id.
pub fn can_start(target: &str) -> bool {
    agents::named(target).is_some()
}

#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    #[error("whyconf cannot start {0}, only {agents}", agents = agents::list())]
    NoRecipe(&'static str),
    #[error("{0} is not on PATH")]
    NotInstalled(&'static str),
    #[error(
        "the agent runs only in a sandbox, and `bwrap` is not on PATH. Install the package \
         bubblewrap, with `sudo apt install bubblewrap` or the like"
    )]
    NoBubblewrap,
    #[error(
        "the agent runs only in a sandbox, and whyconf has one for Linux and macOS only. On \
         Windows, use WSL 2 and install bubblewrap there"
    )]
    NoSandboxForSystem,
    #[error(
        "the agent was not started, because the sandbox does not work here: {0}\n\
         On Linux it needs bubblewrap 0.6 or later and unprivileged user namespaces, which \
         containers and AppArmor often forbid"
    )]
    SandboxFailed(String),
    #[error("the agent was not started, because a program in the sandbox can still {0}")]
    Leaks(String),
    #[error(
        "the agent was not started: {0} leads out of the project, to a file whose text could not \
         be withheld. --reveal starts it all the same"
    )]
    CannotWithhold(String),
    #[error("{agent} stopped too early in the sandbox{}", quoted(said))]
    Stopped { agent: &'static str, said: String },
    #[error("the agent had not answered after {0} s, and was ended; --timeout gives it longer")]
    TimedOut(u64),
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error("the sandbox could not be set up: {0}")]
    Io(#[from] std::io::Error),
}

fn quoted(said: &str) -> String {
    match said {
        "" => ", without a word".to_owned(),
        _ => format!(":\n{said}"),
    }
}

/// How the agent is to be started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    /// Without a terminal, as in a script.
    pub headless: bool,
    /// With its local MCP servers.
    pub start_servers: bool,
}

/// The caller's hold on a run: it hears what is going on, and can end it.
pub struct Watch {
    started: Instant,
    limit: Duration,
    cancelled: Arc<AtomicBool>,
    progress: Box<dyn Fn(String) + Send>,
}

impl Watch {
    /// The clock starts now. Setting `cancelled` ends the run within moments.
    pub fn new(
        seconds: u64,
        cancelled: Arc<AtomicBool>,
        progress: impl Fn(String) + Send + 'static,
    ) -> Self {
        Self {
            started: Instant::now(),
            limit: Duration::from_secs(seconds),
            cancelled,
            progress: Box::new(progress),
        }
    }

    fn say(&self, step: String) {
        (self.progress)(step);
    }

    /// Fails if the run is to end.
    fn check(&self) -> Result<(), LiveError> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(LiveError::Cancelled)
        } else if self.started.elapsed() > self.limit {
            Err(LiveError::TimedOut(self.limit.as_secs()))
        } else {
            Ok(())
        }
    }
}
