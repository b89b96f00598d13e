//! The child's side: take on the limits, then do jobs until the parent closes the pipe.

use std::io;
use std::process::{self, ExitCode};
use std::sync::Arc;

use super::{Ask, CHILD_ARGUMENT, FromChild, Job, limits, receive, send, worker};

/// A kind of job that a child can be started for.
pub struct JobKind {
    name: &'static str,
    serve: fn(),
}

impl JobKind {
    pub const fn of<J: Job>() -> Self {
        Self {
            name: J::NAME,
            serve: serve::<J>,
        }
    }
}

/// Call this first in `main`. In a child it does the jobs and returns the status to exit with.
///
/// In any other process it returns `None`, and notes that this program can be its own child.
pub fn serve_if_asked(kinds: &[JobKind]) -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != CHILD_ARGUMENT) {
        worker::use_own_program();
        return None;
    }
    let name = arguments.next()?;
    let kind = kinds.iter().find(|kind| name == kind.name)?;
    if limits::impose().is_err() {
        return Some(ExitCode::FAILURE);
    }
    (kind.serve)();
    Some(ExitCode::SUCCESS)
}

fn serve<J: Job>() {
    let ask: Ask<J> = Arc::new(ask_parent::<J>);
    while let Ok(job) = receive::<J>(io::stdin().lock()) {
        let output = job.run(Arc::clone(&ask));
        let message = FromChild::<J::Question, J::Output>::Finished(output);
        if send(io::stdout().lock(), &message).is_err() {
            return;
        }
    }
}

fn ask_parent<J: Job>(question: J::Question) -> J::Answer {
    let message = FromChild::<J::Question, J::Output>::Asks(question);
    let answer = send(io::stdout().lock(), &message).and_then(|()| receive(io::stdin().lock()));
    match answer {
        Ok(answer) => answer,
        // The parent has gone, so nobody is waiting for the result.
        Err(_) => process::exit(1),
    }
}
