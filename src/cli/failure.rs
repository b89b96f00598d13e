//! The ways in which a command can fail, and the exit status of each.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::audit::AuditError;
use crate::edit::Refusal;
use crate::environment::NoProject;
use crate::live::LiveError;
use crate::present::{ThemeError, printable};
use crate::secrets;
use crate::targets::UsageError;

/// The command worked, and its answer is no.
const NEGATIVE: u8 = 1;
const BAD_USAGE: u8 = 2;
/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// What was asked for does not exist.
    #[error("{0}")]
    Absent(String),
    /// `can --expect` got another verdict.
    #[error("{0}")]
    Unexpected(String),
    /// All has been said, and this is the exit status.
    #[error("")]
    Reported(u8),
    #[error("{0}")]
    BadArgument(String),
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error(transparent)]
    NoProject(#[from] NoProject),
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Live(#[from] LiveError),
    #[error(transparent)]
    Theme(#[from] ThemeError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub type Outcome = Result<(), Failure>;

pub fn usage(message: impl Into<String>) -> Failure {
    Failure::BadArgument(message.into())
}

impl Failure {
    /// Says what went wrong, if anything is left to say. `typed` is the command line.
    pub fn report(self, typed: &[OsString]) -> ExitCode {
        let status = match &self {
            // The reader has seen enough, as `head` does.
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Reported(status) => return ExitCode::from(*status),
            Self::Live(LiveError::Cancelled) => return ExitCode::from(INTERRUPTED),
            Self::Absent(_) | Self::Unexpected(_) => NEGATIVE,
            _ => BAD_USAGE,
        };
        // It may quote what was typed, and end up in a log.
        let mut message = self.to_string();
        secrets::mask_typed(&mut message, typed);
        let lines = match self {
            // It may quote several lines of the agent's.
            Self::Live(_) => message.lines().map(printable).collect(),
            _ => vec![printable(&message)],
        };
        let _ = writeln!(io::stderr(), "whyconf: {}", lines.join("\n  "));
        ExitCode::from(status)
    }
}
