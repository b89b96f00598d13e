//! The limits of a child: how it takes them on, and how the parent tells which one ended it.

use std::io;
use std::process::{self, ExitStatus};

const MAX_SECONDS: u64 = 2;
const MAX_MEMORY_MIB: u64 = 512;

/// The statuses with which a child ends itself when it notices a limit.
const STATUS_OUT_OF_TIME: i32 = 71;
const STATUS_OUT_OF_MEMORY: i32 = 72;
const STATUS_PANICKED: i32 = 73;

/// Why a job gave no result. The message continues a sentence such as "the template ...".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("was stopped after {MAX_SECONDS} seconds of work, which is whyconf's limit")]
    Time,
    #[error("needs more than {MAX_MEMORY_MIB} MiB of memory, which is whyconf's limit")]
    Memory,
    #[error("is nested too deeply for the stack, which is whyconf's limit")]
    Depth,
    #[error("crashed the library that reads it")]
    Crashed,
    #[error("was not read, because whyconf could not start a process for it: {0}")]
    NotStarted(String),
}

impl Stopped {
    /// Reads the cause from the way a child ended and from what it wrote to standard error.
    pub(super) fn from_exit(status: ExitStatus, errors: &str) -> Self {
        // The Rust runtime aborts for both of these, so only its message tells them apart.
        if errors.contains("overflowed its stack") {
            return Self::Depth;
        }
        if errors.contains("memory allocation") {
            return Self::Memory;
        }
        match status.code() {
            Some(STATUS_OUT_OF_TIME) => Self::Time,
            Some(STATUS_OUT_OF_MEMORY) => Self::Memory,
            _ if platform::ran_out_of_time(status) => Self::Time,
            _ => Self::Crashed,
        }
    }
}

/// Caps the calling process for the rest of its life.
pub(super) fn impose() -> io::Result<()> {
    // The usual hook prints the panic's message, which may be longer than the pipe can hold.
    std::panic::set_hook(Box::new(|panic| {
        // This is how a collection refuses a size that no allocator could provide.
        if panic.payload_as_str() == Some("capacity overflow") {
            process::exit(STATUS_OUT_OF_MEMORY);
        }
        process::exit(STATUS_PANICKED);
    }));
    platform::impose()
}

/// Linux enforces the limits itself. It counts processor time, so a busy machine stops nothing early.
#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};

    pub fn impose() -> io::Result<()> {
        lower(Resource::Core, 0)?;
        lower(Resource::As, super::MAX_MEMORY_MIB << 20)?;
        lower(Resource::Cpu, super::MAX_SECONDS)
    }

    /// Keeps a limit that the user has already set lower.
    fn lower(resource: Resource, most: u64) -> io::Result<()> {
        let most = getrlimit(resource).current.unwrap_or(most).min(most);
        let limit = Rlimit {
            current: Some(most),
            maximum: Some(most),
        };
        Ok(setrlimit(resource, limit)?)
    }

    /// The kernel kills a process that reaches its hard limit of processor time.
    pub fn ran_out_of_time(status: ExitStatus) -> bool {
        let signals = [Signal::KILL, Signal::XCPU].map(|signal| Some(signal.as_raw()));
        signals.contains(&status.signal())
    }
}

/// Elsewhere a process cannot cap its own memory, so a thread watches both limits.
#[cfg(not(target_os = "linux"))]
mod platform {
    use std::process::{self, ExitStatus};
    use std::time::{Duration, Instant};
    use std::{io, thread};

    pub fn impose() -> io::Result<()> {
        thread::Builder::new().spawn(watch)?;
        Ok(())
    }

    fn watch() {
        let started = Instant::now();
        while started.elapsed() < Duration::from_secs(super::MAX_SECONDS) {
            let used = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
            if used as u64 > super::MAX_MEMORY_MIB << 20 {
                process::exit(super::STATUS_OUT_OF_MEMORY);
            }
            thread::sleep(Duration::from_millis(5));
        }
        process::exit(super::STATUS_OUT_OF_TIME);
    }

    pub fn ran_out_of_time(_: ExitStatus) -> bool {
        false
    }
}
