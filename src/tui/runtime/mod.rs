//! The event loop: it feeds events to the app, carries out the effects, and draws.
//!
//! Four other threads send to its one inbox: the reader of the terminal, the worker, the file
//! watcher and the handler of signals. While nothing happens, all of them sleep.

mod editor;
mod terminal;
mod watch;
mod worker;

use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::{App, Draft, Effect, Event, Location, view};
use crate::inspect::Inspector;
use crate::model::Report;
use crate::present::Theme;
use terminal::Terminal;
use worker::Worker;

/// A usual tree is loaded in full well within this, so its first frame is already complete.
const FIRST_LOAD_PATIENCE: Duration = Duration::from_millis(20);

enum Message {
    Event(Event),
    /// From the terminal's reader, which then waits until it is asked for the next.
    Input(crossterm::event::Event),
    Quit,
}

struct EventLoop<'a> {
    app: App,
    inspector: Inspector,
    theme: &'a Theme,
    inbox: Receiver<Message>,
    terminal: Terminal,
    worker: Worker,
    effects: VecDeque<Effect>,
}

/// Runs the TUI until the user quits. `first` needs only the settings; the rest is loaded in the
/// background.
pub fn run(inspector: Inspector, first: Report, theme: &Theme) -> io::Result<()> {
    let (messages, inbox) = mpsc::channel();
    let watcher = watch::start(messages.clone())?;
    let worker = Worker::start(inspector.clone(), messages.clone(), watcher)?;
    let terminal = Terminal::enter(messages)?;
    let (app, effects) = App::new(&inspector, first, terminal.size()?);
    let mut event_loop = EventLoop {
        app,
        inspector,
        theme,
        inbox,
        terminal,
        worker,
        effects: effects.into(),
    };
    let result = event_loop.run();
    event_loop.worker.finish();
    result
}

impl EventLoop<'_> {
    fn run(&mut self) -> io::Result<()> {
        let mut patience = FIRST_LOAD_PATIENCE;
        while self.carry_out_effects()?.is_continue() {
            match self.next_event(patience)? {
                Some(event) => self.update(event),
                None => break,
            }
            patience = Duration::ZERO;
        }
        Ok(())
    }

    fn update(&mut self, event: Event) {
        self.effects.extend(self.app.update(event));
    }

    /// The next event, or `None` if the program is to end. A frame is drawn only when no event
    /// arrives within `patience`, so drawing never lags behind typing.
    fn next_event(&mut self, patience: Duration) -> io::Result<Option<Event>> {
        let message = match self.inbox.recv_timeout(patience) {
            Ok(message) => message,
            Err(_) => {
                if let Some(input) = self.terminal.waiting_input()? {
                    return Ok(Some(Event::Terminal(input)));
                }
                self.terminal
                    .draw(|buffer| view(&self.app, self.theme, buffer))?;
                self.terminal.request_input();
                self.inbox.recv().unwrap_or(Message::Quit)
            }
        };
        Ok(match message {
            Message::Event(event) => Some(event),
            Message::Input(input) => {
                self.terminal.took_input();
                Some(Event::Terminal(input))
            }
            Message::Quit => None,
        })
    }

    fn carry_out_effects(&mut self) -> io::Result<ControlFlow<()>> {
        while let Some(effect) = self.effects.pop_front() {
            match effect {
                Effect::Run(setup, job) => self.worker.run(setup, job),
                Effect::Free(garbage) => self.worker.free(garbage),
                Effect::Copy(text) => self.terminal.copy(&text)?,
                Effect::OpenFile(location) => self.open_file(&location)?,
                Effect::EditText(draft) => self.edit_text(&draft)?,
                Effect::Suspend => self.lend_terminal(terminal::stop_until_resumed)?,
                Effect::Quit => return Ok(ControlFlow::Break(())),
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn open_file(&mut self, location: &Location) -> io::Result<()> {
        let env = self.inspector.env.clone();
        let event = match self.lend_terminal(|| editor::open(&env, location))? {
            Ok(_) => Event::FilesChanged,
            Err(error) => Event::Failed(error.to_string()),
        };
        self.update(event);
        Ok(())
    }

    fn edit_text(&mut self, draft: &Draft) -> io::Result<()> {
        let env = self.inspector.env.clone();
        let result = self.lend_terminal(|| editor::edit(&env, draft))?;
        self.update(Event::TextEdited(result.map_err(|error| error.to_string())));
        Ok(())
    }

    /// Leaves the terminal to `work`. The user may resize it meanwhile, and we would not be told.
    fn lend_terminal<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        let result = self.terminal.lend(work)?;
        let area = self.terminal.size()?.area();
        let resized = crossterm::event::Event::Resize(area.width, area.height);
        self.update(Event::Terminal(resized));
        Ok(result)
    }
}
