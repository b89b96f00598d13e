//! Asks how the agent is to be started, and waits while its request is recorded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::page::Page;
use super::{Dialog, Hint, Input, Menu, Popup, Reply, error_line};
use crate::live::{self, Mode};
use crate::present::Line;
use crate::tui::command::Command;
use crate::tui::data::Data;
use crate::tui::jobs::{Job, Outcome};
use crate::tui::layout::Size;

/// Nothing starts until the user has chosen from this menu.
pub fn choose_recording(data: &Data) -> Command {
    let agent = data.info.id;
    if !live::can_start(agent) {
        return Command::say(live::LiveError::NoRecipe(agent).to_string());
    }
    let mut menu = Menu::new("Start the agent in a sandbox");
    let mut offer = |name: &str, hint: &str, mode: Mode| {
        let recording = Recording {
            agent,
            mode,
            cancelled: Arc::default(),
            failure: None,
        };
        menu.add(name, Line::new().dim(hint), Command::open(recording));
    };
    let usual = Mode::default();
    offer("interactive", "as in a terminal", usual);
    let with_servers = Mode {
        start_servers: true,
        ..usual
    };
    offer(
        "with servers",
        "its local MCP servers run too",
        with_servers,
    );
    let headless = Mode {
        headless: true,
        ..usual
    };
    offer("headless", "as in a script", headless);
    if data.recorded.is_some() {
        let hint = Line::new().dim("start nothing, and drop the recording");
        menu.add("prediction", hint, Command::ShowRecording(None));
    }
    let last_mode = data.recorded.as_ref().map(|recorded| recorded.mode);
    menu.open_on(match last_mode {
        Some(mode) if mode == with_servers => "with servers",
        Some(mode) if mode == headless => "headless",
        _ => "interactive",
    })
}

struct Recording {
    agent: &'static str,
    mode: Mode,
    cancelled: Arc<AtomicBool>,
    /// Why there is no recording, once that is known.
    failure: Option<Page>,
}

impl Dialog for Recording {
    fn opened(&mut self) -> Reply {
        Reply::Run(Job::Record {
            mode: self.mode,
            cancelled: Arc::clone(&self.cancelled),
        })
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        match outcome {
            Outcome::Recorded(Ok(recorded)) => {
                Reply::Finish(Command::ShowRecording(Some(recorded)))
            }
            Outcome::Recorded(Err(error)) => {
                let message = error.to_string();
                let mut rest = message.lines();
                let mut lines = Vec::from_iter(rest.next().map(error_line));
                lines.extend(rest.map(|line| Line::new().plain(line).indented(2)));
                self.failure = Some(Page::new(lines));
                Reply::Stay
            }
            _ => Reply::Stay,
        }
    }

    fn popup(&self, room: Size) -> Option<Popup> {
        if let Some(failure) = &self.failure {
            let mut popup = Popup::new("Not recorded", &[Hint("Esc", "close")], room);
            failure.add_to(&mut popup);
            return Some(popup);
        }
        let mut popup = Popup::new("Recording", &[Hint("Esc", "cancel")], room);
        popup.paragraph(&[
            Line::new().plain(format!("Starting {} in a sandbox…", self.agent)),
            Line::new().dim("It has no network and can change no file. This takes a few seconds."),
        ]);
        Some(popup)
    }

    fn input(&mut self, input: Input) -> Reply {
        match (&mut self.failure, input) {
            (Some(failure), _) => failure.input(input),
            (None, Input::Cancel) => {
                self.cancelled.store(true, Ordering::Relaxed);
                Reply::Close
            }
            (None, _) => Reply::Stay,
        }
    }

    fn fit(&mut self, room: Size) {
        if let Some(failure) = &mut self.failure {
            failure.fit(room);
        }
    }
}
