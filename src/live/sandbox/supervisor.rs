//! The part of whyconf that runs inside the sandbox: it probes, serves the stub, starts the agent
//! and watches it. [`super`] describes the exchange with the part outside.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, PtySize};
use rustix::process::{Pid, Signal, kill_process_group, setsid};
use serde::Serialize;

use super::stub::{self, Received};
use super::{MAX_BYTES, Orders, TICK};
use crate::environment::Platform;
use crate::live::job::{Ending, Goal, Job, Printed};
use crate::live::request;

/// A dialog's words may flash by, so the request gets this long to come after all.
const DIALOG_DELAY: Duration = Duration::from_millis(1500);

/// How long the last output may take to arrive after an exit. A child may keep it open for ever.
const DRAIN_DELAY: Duration = Duration::from_secs(1);

const KEY_DELAY: Duration = Duration::from_millis(500);

/// What a program may ask its terminal and then wait for, with a plain terminal's answer.
const TERMINAL_ANSWERS: &[(&str, &str)] = &[("\x1b[6n", "\x1b[1;1R"), ("\x1b[c", "\x1b[?62c")];

type Failure = Box<dyn Error>;

enum Event {
    Output(Vec<u8>),
    Errors(Vec<u8>),
    Request(Received),
    /// One of the agent's outputs has come to its end.
    Closed,
    /// whyconf has closed our input, or has died.
    Dismissed,
}

/// The whole life of the process that [`crate::live::SUPERVISOR_ARGUMENT`] starts.
pub fn supervise() -> ExitCode {
    match follow_orders() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn follow_orders() -> Result<(), Failure> {
    // A file or socket that whyconf inherited would be a way out.
    portable_pty::unix::close_random_fds();
    #[cfg(target_os = "linux")]
    super::system_calls::restrict()?;
    if Platform::HOST == Platform::Macos {
        // This gives up the user's terminal, as bubblewrap does on Linux.
        setsid()?;
    }

    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let orders: Orders = serde_json::from_str(&line)?;
    let leaks = orders.bait.try_all()?;
    reply(&leaks)?;
    if !leaks.is_empty() || io::stdin().read_line(&mut line)? == 0 {
        return Ok(());
    }
    let ending = run(&orders);
    if Platform::HOST == Platform::Macos {
        // There is no namespace that ends with us. But the group 1 stands for every process that we
        // may signal, and the probe has shown that these are just the ones in this sandbox.
        let _ = kill_process_group(Pid::INIT, Signal::KILL);
    }
    match ending? {
        Some(ending) => reply(&ending),
        None => Ok(()),
    }
}

fn reply(message: &impl Serialize) -> Result<(), Failure> {
    Ok(writeln!(
        io::stdout(),
        "{}",
        serde_json::to_string(message)?
    )?)
}

/// Returns `None` if nobody waits for the result any more.
fn run(orders: &Orders) -> Result<Option<Ending>, Failure> {
    // The bound makes a program that floods us wait.
    let (sender, events) = mpsc::sync_channel(64);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, orders.port))?;
    let from_stub = sender.clone();
    stub::serve(listener, move |received| {
        let _ = from_stub.send(Event::Request(received));
    });
    let from_outside = sender.clone();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        let _ = from_outside.send(Event::Dismissed);
    });
    let job = &orders.job;
    let started = match job.goal {
        Goal::InteractiveRequest { .. } => Agent::start_in_terminal(job, &sender),
        _ => Agent::start_with_pipes(job, &sender),
    };
    Ok(match started {
        Ok(agent) => agent.watch(&job.goal, &events),
        Err(error) => Some(Ending::NotStarted(error.to_string())),
    })
}

/// The running agent.
struct Agent {
    child: Box<dyn portable_pty::Child>,
    /// Leads to its input, which stays open as long as this does.
    input: mpsc::Sender<String>,
    output: Vec<u8>,
    errors: Vec<u8>,
    open_outputs: usize,
    screen: Screen,
    keys_typed: usize,
    exited: Option<Instant>,
}

impl Agent {
    fn start_in_terminal(job: &Job, events: &SyncSender<Event>) -> Result<Self, Failure> {
        let terminal = portable_pty::native_pty_system().openpty(PtySize {
            rows: 40,
            cols: 120,
            ..PtySize::default()
        })?;
        let mut command = CommandBuilder::new(&job.program);
        command.args(&job.arguments);
        command.cwd(&job.folder);
        command.env_clear();
        for (name, value) in &job.variables {
            command.env(name, value);
        }
        let child = terminal.slave.spawn_command(command)?;
        forward(terminal.master.try_clone_reader()?, events, Event::Output);
        Ok(Self::new(child, terminal.master.take_writer()?))
    }

    fn start_with_pipes(job: &Job, events: &SyncSender<Event>) -> Result<Self, Failure> {
        let (input_reader, input_writer) = io::pipe()?;
        let (output_reader, output_writer) = io::pipe()?;
        let (errors_reader, errors_writer) = io::pipe()?;
        let input = match &job.goal {
            Goal::Output { input, .. } => input.as_str(),
            _ => "",
        };
        let child = Command::new(&job.program)
            .args(&job.arguments)
            .current_dir(&job.folder)
            .env_clear()
            .envs(&job.variables)
            // Given an open input, an agent waits for more of the message to come through it.
            .stdin(match input {
                "" => Stdio::null(),
                _ => input_reader.into(),
            })
            .stdout(output_writer)
            .stderr(errors_writer)
            .spawn()?;
        forward(output_reader, events, Event::Output);
        let mut agent = Self::new(Box::new(child), input_writer);
        forward(errors_reader, events, Event::Errors);
        agent.open_outputs += 1;
        agent.send(input);
        Ok(agent)
    }

    fn new(child: Box<dyn portable_pty::Child>, mut writer: impl Write + Send + 'static) -> Self {
        // A thread does the writing, because it blocks if the agent does not read.
        let (input, texts) = mpsc::channel::<String>();
        thread::spawn(move || {
            for text in texts {
                let _ = writer.write_all(text.as_bytes());
            }
        });
        Self {
            child,
            input,
            output: Vec::new(),
            errors: Vec::new(),
            open_outputs: 1,
            screen: Screen::default(),
            keys_typed: 0,
            exited: None,
        }
    }

    fn send(&self, text: &str) {
        let _ = self.input.send(text.to_owned());
    }

    fn watch(mut self, goal: &Goal, events: &Receiver<Event>) -> Option<Ending> {
        loop {
            match events.recv_timeout(TICK) {
                Ok(Event::Dismissed) => return None,
                Ok(Event::Request(Received { path, body })) => {
                    let wants_request = !matches!(goal, Goal::Output { .. });
                    if wants_request && request::is_main(&path, &body) {
                        return Some(Ending::Request { path, body });
                    }
                }
                Ok(Event::Output(bytes)) => {
                    append(&mut self.output, &bytes);
                    if let Goal::InteractiveRequest { dialog_words, .. } = goal {
                        self.answer_as_terminal(&bytes);
                        self.screen.draw(&bytes, dialog_words);
                    }
                }
                Ok(Event::Errors(bytes)) => append(&mut self.errors, &bytes),
                Ok(Event::Closed) => self.open_outputs -= 1,
                Err(_) => {}
            }
            if let Goal::InteractiveRequest {
                type_after: Some(delay),
                ..
            } = goal
            {
                self.type_message(*delay);
            }
            if let Some(ending) = self.ending(goal) {
                return Some(ending);
            }
        }
    }

    /// How the job has ended, if it has without a request.
    fn ending(&mut self, goal: &Goal) -> Option<Ending> {
        if self.exited.is_none() && !matches!(self.child.try_wait(), Ok(None)) {
            self.exited = Some(Instant::now());
        }
        let is_over = self
            .exited
            .is_some_and(|exited| self.open_outputs == 0 || exited.elapsed() > DRAIN_DELAY);
        match goal {
            Goal::Output { awaited, .. } if self.has_printed(awaited) => {
                Some(Ending::Output(self.printed()))
            }
            Goal::Output { awaited, .. } if is_over && awaited.is_empty() => {
                Some(Ending::Output(self.printed()))
            }
            _ if is_over => Some(Ending::Exited(self.printed())),
            Goal::InteractiveRequest { patience, .. } if self.screen.shows_dialog(*patience) => {
                Some(Ending::Dialog)
            }
            _ => None,
        }
    }

    /// Types the message once `delay` has passed, and a moment later presses Enter. Both at once
    /// would be taken for a paste. Nothing is typed into a dialog.
    fn type_message(&mut self, delay: Duration) {
        let keys = [request::FIRST_MESSAGE, "\r"];
        let due = delay + KEY_DELAY * self.keys_typed as u32;
        if let Some(key) = keys.get(self.keys_typed)
            && is_older(self.screen.first_drawn, due)
            && self.screen.dialog_since.is_none()
        {
            self.send(key);
            self.keys_typed += 1;
        }
    }

    fn answer_as_terminal(&self, output: &[u8]) {
        let output = String::from_utf8_lossy(output);
        for (question, answer) in TERMINAL_ANSWERS {
            if output.contains(question) {
                self.send(answer);
            }
        }
    }

    fn has_printed(&self, awaited: &[String]) -> bool {
        if awaited.is_empty() || !self.output.ends_with(b"\n") {
            return false;
        }
        let output = String::from_utf8_lossy(&self.output);
        awaited.iter().all(|text| output.contains(text))
    }

    fn printed(&self) -> Printed {
        Printed {
            output: plain_text(&self.output),
            errors: plain_text(&self.errors),
        }
    }
}

/// As much of the agent's terminal as it takes to notice a dialog.
#[derive(Default)]
struct Screen {
    /// The latest text, without white space: programs draw a blank by moving the cursor.
    recent: String,
    first_drawn: Option<Instant>,
    last_drawn: Option<Instant>,
    dialog_since: Option<Instant>,
}

impl Screen {
    fn draw(&mut self, output: &[u8], dialog_words: &[String]) {
        let squeezed = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
        let drawn = squeezed(&plain_text(output));
        if drawn.is_empty() {
            return;
        }
        self.first_drawn.get_or_insert_with(Instant::now);
        self.last_drawn = Some(Instant::now());
        // The words may be split between this piece of output and the one before.
        let both = std::mem::replace(&mut self.recent, drawn) + &self.recent;
        if dialog_words
            .iter()
            .any(|words| both.contains(&squeezed(words)))
        {
            self.dialog_since.get_or_insert_with(Instant::now);
        }
    }

    fn shows_dialog(&self, patience: Duration) -> bool {
        is_older(self.dialog_since, DIALOG_DELAY) || is_older(self.last_drawn, patience)
    }
}

fn is_older(time: Option<Instant>, age: Duration) -> bool {
    time.is_some_and(|time| time.elapsed() > age)
}

/// Turns what comes from `reader` into events.
fn forward(
    mut reader: impl Read + Send + 'static,
    events: &SyncSender<Event>,
    event: fn(Vec<u8>) -> Event,
) {
    let events = events.clone();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            let _ = events.send(event(buffer[..length].to_vec()));
        }
        let _ = events.send(Event::Closed);
    });
}

fn append(kept: &mut Vec<u8>, bytes: &[u8]) {
    if (kept.len() as u64) < MAX_BYTES {
        kept.extend(bytes);
    }
}

fn plain_text(output: &[u8]) -> String {
    anstream::adapter::strip_str(&String::from_utf8_lossy(output)).to_string()
}
