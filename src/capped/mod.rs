//! Runs a library on a stranger's input in a child process whose time, memory and stack are capped.
//!
//! A template engine cannot be bounded from the inside. `{{ "x" * 9999999999 }}` is one step that
//! asks for 10 GB, and a failed allocation or a full stack ends a Rust process outright. So such
//! work is described as a [`Job`], and a [`Worker`] hands it to a second copy of whyconf. If that
//! copy dies, the caller gets a [`Stopped`] that names the limit, and carries on.
//!
//! The child reads no file. When it needs one it asks the parent, which reads it through the
//! [`Environment`](crate::environment::Environment) like any other. Each message is one line of
//! JSON on the child's standard input or output:
//!
//! ```text
//! parent: the job            render "$workspace/main"
//! child:  Asks(question)     what is the text of "$workspace/main"?
//! parent: the answer         "Today is {{ date }}."
//! child:  Finished(output)   "Today is 2026-05-04."
//! ```
//!
//! To add a kind of job, implement [`Job`] and list it in [`crate::targets::CAPPED_JOBS`].

mod child;
mod limits;
mod worker;

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use child::{JobKind, serve_if_asked};
pub use limits::Stopped;
pub use worker::{Worker, use_program};

/// The first argument of a child. The second is the name of the kind of job.
const CHILD_ARGUMENT: &str = "--capped-job";

/// Work that depends on nothing but its own fields and the answers to its questions.
pub trait Job: Serialize + DeserializeOwned + 'static {
    /// Tells the child which kind of job to expect.
    const NAME: &'static str;
    /// What the job may ask the parent while it runs. Use `()` if it asks nothing.
    type Question: Serialize + DeserializeOwned;
    type Answer: Serialize + DeserializeOwned;
    type Output: Serialize + DeserializeOwned;

    /// Does the work, without any cap. Call this directly only on input that is known to be harmless.
    fn run(self, ask: Ask<Self>) -> Self::Output;
}

/// Answers the questions of a job. It runs in the parent, so it must bound its own work.
pub type Ask<J> = Arc<dyn Fn(<J as Job>::Question) -> <J as Job>::Answer + Send + Sync>;

#[derive(Serialize, Deserialize)]
enum FromChild<Question, Output> {
    Asks(Question),
    Finished(Output),
}

fn send(pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut pipe = io::BufWriter::new(pipe);
    serde_json::to_writer(&mut pipe, message)?;
    pipe.write_all(b"\n")?;
    pipe.flush()
}

/// Fails if the other side has gone away.
fn receive<T: DeserializeOwned>(pipe: impl BufRead) -> io::Result<T> {
    // Escapes can make the line six times as long as the text in it, so it is never held whole.
    let mut reader = serde_json::Deserializer::from_reader(pipe);
    Ok(T::deserialize(&mut reader)?)
}
