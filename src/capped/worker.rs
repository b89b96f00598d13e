//! The parent's side: start a child when the first job comes, talk to it, and end it.

use std::io::{self, BufReader, Read};
use std::marker::PhantomData;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use super::{Ask, CHILD_ARGUMENT, FromChild, Job, Stopped, receive, send};

/// The program that serves jobs. This is a fact about the running process, so it is set only once.
static PROGRAM: OnceLock<Program> = OnceLock::new();

enum Program {
    Own,
    At(PathBuf),
}

impl Program {
    fn path(&self) -> io::Result<PathBuf> {
        match self {
            Self::At(path) => Ok(path.clone()),
            // This name stays good if whyconf is upgraded while it runs.
            Self::Own if cfg!(target_os = "linux") => Ok(PathBuf::from("/proc/self/exe")),
            Self::Own => std::env::current_exe(),
        }
    }
}

pub(super) fn use_own_program() {
    PROGRAM.get_or_init(|| Program::Own);
}

/// Names the `whyconf` binary, for a program that uses this library and is not whyconf itself.
///
/// Until this or [`super::serve_if_asked`] is called, jobs run in the calling process, uncapped.
pub fn use_program(path: impl Into<PathBuf>) {
    PROGRAM.get_or_init(|| Program::At(path.into()));
}

/// Runs jobs of one kind, one after the other, in one child.
///
/// The jobs share the limits. Once one has been stopped, all later ones are refused for the same
/// reason, so that a thousand bad files take no longer than one.
pub struct Worker<J> {
    state: State,
    kind: PhantomData<fn(J)>,
}

enum State {
    NotStarted,
    Running(Connection),
    Stopped(Stopped),
}

impl<J> Default for Worker<J> {
    /// Costs nothing until the first job.
    fn default() -> Self {
        Self {
            state: State::NotStarted,
            kind: PhantomData,
        }
    }
}

impl<J: Job> Worker<J> {
    /// Whether a job has been stopped, so that no other will run.
    pub fn has_stopped(&self) -> bool {
        matches!(self.state, State::Stopped(_))
    }

    /// Runs `job` under the limits. `ask` answers its questions, in this process.
    pub fn run(&mut self, job: J, ask: Ask<J>) -> Result<J::Output, Stopped> {
        let Some(program) = PROGRAM.get() else {
            return Ok(job.run(ask));
        };
        let connection = match std::mem::replace(&mut self.state, State::NotStarted) {
            State::NotStarted => Connection::open(program, J::NAME)
                .map_err(|error| Stopped::NotStarted(error.to_string())),
            State::Running(connection) => Ok(connection),
            State::Stopped(stopped) => Err(stopped),
        };
        let stopped = match connection {
            Ok(mut connection) => match connection.converse(&job, &ask) {
                Ok(output) => {
                    self.state = State::Running(connection);
                    return Ok(output);
                }
                Err(_) => connection.cause_of_end(),
            },
            Err(stopped) => stopped,
        };
        self.state = State::Stopped(stopped.clone());
        Err(stopped)
    }
}

/// A running child and its pipes.
struct Connection {
    child: Child,
    to_child: ChildStdin,
    from_child: BufReader<ChildStdout>,
}

impl Connection {
    fn open(program: &Program, job_name: &str) -> io::Result<Self> {
        let mut child = Command::new(program.path()?)
            .args([CHILD_ARGUMENT, job_name])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(to_child), Some(from_child)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        Ok(Self {
            child,
            to_child,
            from_child: BufReader::new(from_child),
        })
    }

    /// Sends a job and answers questions until its output comes. Fails if the child ends first.
    fn converse<J: Job>(&mut self, job: &J, ask: &Ask<J>) -> io::Result<J::Output> {
        send(&mut self.to_child, job)?;
        loop {
            match receive(&mut self.from_child)? {
                FromChild::Asks(question) => send(&mut self.to_child, &ask(question))?,
                FromChild::Finished(output) => return Ok(output),
            }
        }
    }

    fn cause_of_end(mut self) -> Stopped {
        // A child that is already dying keeps its own status. One that sent nonsense ends here.
        let _ = self.child.kill();
        let mut errors = String::new();
        if let Some(mut pipe) = self.child.stderr.take() {
            let _ = pipe.read_to_string(&mut errors);
        }
        match self.child.wait() {
            Ok(status) => Stopped::from_exit(status, &errors),
            Err(_) => Stopped::Crashed,
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Both calls fail only if the child has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
