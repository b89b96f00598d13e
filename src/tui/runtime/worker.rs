//! The one thread that reads and writes files, so that no key ever waits for them.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};

use super::Message;
use super::watch::{Agents, Watcher};
use crate::inspect::Inspector;
use crate::parallel::STACK_BYTES;
use crate::tui::{Event, Job, Outcome, Setup, perform};

enum Task {
    Run(Setup, Job),
    Free(Box<dyn Send>),
}

/// Does its tasks in the order in which it is given them.
pub struct Worker {
    tasks: Sender<Task>,
    /// Held by the thread during work that must not be cut short: a save, or a running agent.
    busy: Arc<Mutex<()>>,
    /// Cancels the latest recording.
    cancel_recording: Arc<AtomicBool>,
}

/// What the thread itself needs.
struct Thread {
    inspector: Inspector,
    watcher: Watcher,
    busy: Arc<Mutex<()>>,
}

impl Worker {
    pub(super) fn start(
        inspector: Inspector,
        messages: Sender<Message>,
        watcher: Watcher,
    ) -> io::Result<Self> {
        let (tasks, queue) = mpsc::channel();
        let busy = Arc::new(Mutex::new(()));
        let thread = Thread {
            inspector,
            watcher,
            busy: Arc::clone(&busy),
        };
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn(move || {
            for task in queue {
                match task {
                    Task::Run(setup, job) => {
                        let outcome = thread.perform(&setup, job);
                        let _ = messages.send(Message::Event(Event::Done(outcome)));
                    }
                    Task::Free(garbage) => drop(garbage),
                }
            }
        })?;
        Ok(Self {
            tasks,
            busy,
            cancel_recording: Arc::default(),
        })
    }

    pub fn run(&mut self, setup: Setup, job: Job) {
        if let Job::Record { cancelled, .. } = &job {
            self.cancel_recording = Arc::clone(cancelled);
        }
        let _ = self.tasks.send(Task::Run(setup, job));
    }

    pub fn free(&self, garbage: Box<dyn Send>) {
        let _ = self.tasks.send(Task::Free(garbage));
    }

    /// Waits until a save that has begun is finished and has released its lock file. No other save
    /// starts afterwards. An agent that is running is ended, and cleaned up after.
    pub fn finish(&self) {
        self.cancel_recording.store(true, Ordering::Relaxed);
        // The lock is never released, which keeps the thread from starting another save.
        std::mem::forget(self.busy.lock());
    }
}

impl Thread {
    fn perform(&self, setup: &Setup, job: Job) -> Outcome {
        match job {
            Job::Save(_) | Job::Record { .. } => {
                let _busy = self.busy.lock();
                perform(&self.inspector, setup, job)
            }
            Job::Load(_) => self.perform_and_watch(setup, job, Agents::Open),
            Job::Survey(_) => self.perform_and_watch(setup, job, Agents::Others),
            _ => perform(&self.inspector, setup, job),
        }
    }

    fn perform_and_watch(&self, setup: &Setup, job: Job, agents: Agents) -> Outcome {
        let recording = self.inspector.with_env(self.inspector.env.recording());
        let outcome = perform(&recording, setup, job);
        self.watcher.follow(agents, recording.env.take_footprint());
        outcome
    }
}
