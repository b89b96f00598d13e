//! The terminal UI. [`App::update`] turns an event into effects, [`view`] only draws, and this file runs the loop.

mod actions;
mod app;
mod data;
mod form;
mod jobs;
mod keys;
mod layout;
mod links;
mod modes;
mod overlay;
mod screens;
mod search;
mod terminal;
mod view;
mod watch;

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use app::{App, Effect, Event};
pub use jobs::{Job, Outcome, Setup, perform};
pub use keys::markdown_table;
pub use view::view;

use crate::inspect::Inspector;
use crate::model::Report;
use crate::present::Theme;
use terminal::Screen;

/// A usual tree is loaded in full well within this, so its first frame is already complete.
const FIRST_LOAD_PATIENCE: Duration = Duration::from_millis(20);
/// As the main thread's: reading nests as deep as the files do.
const WORKER_STACK: usize = 8 << 20;

enum Message {
    Event(Event),
    /// From the terminal. The reading thread waits until it is told to go on.
    Input(crossterm::event::Event),
    Quit,
}

/// `first` has the settings only. The rest is loaded in the background.
pub fn run(inspector: Inspector, first: Report, theme: &Theme) -> io::Result<()> {
    let (messages, inbox) = mpsc::channel();
    let saving = Arc::new(Mutex::new(()));
    let changed = messages.clone();
    let footprints = watch::start(move || drop(changed.send(Message::Event(Event::FilesChanged))))?;
    let jobs = start_worker(
        inspector.clone(),
        messages.clone(),
        footprints,
        Arc::clone(&saving),
    )?;
    let mut screen = Screen::enter(messages)?;
    let (mut app, mut effects) = App::new(inspector.target, first, screen.size()?);
    let mut patience = FIRST_LOAD_PATIENCE;
    loop {
        while let Some(effect) = effects.pop() {
            match effect {
                Effect::Run(setup, job) => drop(jobs.send((setup, job))),
                Effect::Free(old) => drop(std::thread::Builder::new().spawn(move || drop(old))),
                Effect::Copy(text) => screen.copy(&text)?,
                Effect::Suspend => effects.extend(app.update(screen.suspend()?)),
                Effect::Open(file, line) => effects.extend(
                    screen
                        .open(&inspector.env, &file, line)?
                        .into_iter()
                        .flat_map(|event| app.update(event)),
                ),
                Effect::Quit => {
                    // A save that has begun is finished, and its lock released.
                    let _finished = saving.lock();
                    return Ok(());
                }
            }
        }
        // Whatever is waiting is handled before the next frame, so that drawing never lags behind typing.
        let waiting = inbox.recv_timeout(std::mem::take(&mut patience)).ok();
        if waiting.is_none() && screen.has_input()? {
            effects = app.update(Event::Terminal(crossterm::event::read()?));
            continue;
        }
        effects =
            match waiting.map_or_else(|| draw_and_wait(&mut screen, &app, theme, &inbox), Ok)? {
                Message::Event(event) => app.update(event),
                Message::Input(input) => {
                    screen.took_input();
                    app.update(Event::Terminal(input))
                }
                Message::Quit => vec![Effect::Quit],
            };
    }
}

fn draw_and_wait(
    screen: &mut Screen,
    app: &App,
    theme: &Theme,
    inbox: &Receiver<Message>,
) -> io::Result<Message> {
    screen.draw(|frame| view(app, theme, frame))?;
    screen.await_input();
    Ok(inbox.recv().unwrap_or(Message::Quit))
}

/// One thread does all file access, in order, so that no key ever waits for a load.
fn start_worker(
    inspector: Inspector,
    messages: Sender<Message>,
    footprints: watch::Footprints,
    saving: Arc<Mutex<()>>,
) -> io::Result<Sender<(Setup, Job)>> {
    let (jobs, queue) = mpsc::channel::<(Setup, Job)>();
    std::thread::Builder::new()
        .stack_size(WORKER_STACK)
        .spawn(move || {
            for (setup, job) in queue {
                let _guard = matches!(job, Job::Save(_)).then(|| saving.lock());
                let is_load = matches!(job, Job::Load { .. });
                let recording = inspector.with_env(inspector.env.recording());
                let _ = messages.send(Message::Event(Event::Done(perform(
                    &recording, &setup, job,
                ))));
                if is_load {
                    footprints.send(recording.env.take_footprint());
                }
            }
        })?;
    Ok(jobs)
}
