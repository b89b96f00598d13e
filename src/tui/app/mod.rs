//! The state, and how events change it.

mod actions;
mod commands;
mod dialog_stack;
mod input;
mod loading;

use crossterm::event::Event as TerminalEvent;

use super::command::{Draft, Link};
use super::data::Data;
use super::jobs::{Job, Outcome, Setup};
use super::layout::{Areas, Size, Zoom};
use super::pane::Pane;
use super::screens::Tab;
use super::subject::{Location, Subject};
use crate::inspect::Inspector;
use crate::model::Report;
use crate::present::{Line, Tone};
use dialog_stack::DialogStack;
use input::Search;
use loading::Loading;

pub enum Event {
    Terminal(TerminalEvent),
    FilesChanged,
    /// A job has ended. Outcomes must arrive in the order in which their jobs were asked for.
    Done(Outcome),
    /// The user's editor has ended, after an [`Effect::EditText`]. An error is a whole sentence.
    TextEdited(Result<String, String>),
    /// An effect could not be carried out.
    Failed(String),
}

/// Work for whoever runs the app, to be done in the order given.
pub enum Effect {
    Run(Setup, Job),
    OpenFile(Location),
    EditText(Draft),
    Copy(String),
    /// Drop this on another thread. Freeing a large report takes long enough to delay a key.
    Free(Box<dyn Send>),
    Suspend,
    Quit,
}

pub struct App {
    pub(super) data: Data,
    pub(super) setup: Setup,
    pub(super) size: Size,
    pub(super) tab: Tab,
    pub(super) zoom: Zoom,
    pub(super) dialogs: DialogStack,
    /// The search that is being typed.
    pub(super) search: Option<Search>,
    /// The places that Esc leads back to, the latest last.
    pub(super) visits: Vec<Link>,
    /// Takes the footer's place until the next key.
    pub(super) status: Option<Line>,
    /// One for each of [`Tab::ALL`].
    panes: Vec<Pane>,
    loading: Loading,
    /// The other agents are to be read again once this one is.
    is_survey_due: bool,
    /// The Diff screen compares two agents, so each load must read them all.
    shows_drift: bool,
    /// What to select once the running load has ended.
    to_select: Option<Subject>,
    effects: Vec<Effect>,
}

impl App {
    /// `first` needs only the settings. The effects ask for the rest.
    pub fn new(inspector: &Inspector, first: Report, size: Size) -> (Self, Vec<Effect>) {
        let data = Data::new(inspector.target, first);
        let mut app = Self {
            panes: new_panes(&data),
            data,
            setup: Setup {
                without: inspector.env.options.without.clone(),
                ..Setup::of(inspector.target)
            },
            size,
            tab: Tab::Settings,
            zoom: Zoom::Off,
            dialogs: DialogStack::default(),
            search: None,
            visits: Vec::new(),
            status: None,
            loading: Loading::Idle,
            is_survey_due: false,
            shows_drift: false,
            to_select: None,
            effects: Vec::new(),
        };
        let effects = app.update(Event::FilesChanged);
        (app, effects)
    }

    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        match event {
            Event::Terminal(event) => self.on_terminal_event(event),
            Event::FilesChanged => self.reload_all(),
            Event::Done(Outcome::Loaded(result)) => self.on_loaded(result),
            Event::Done(Outcome::Surveyed(counts)) => self.data.others = counts,
            Event::Done(outcome) => self.on_dialog_outcome(outcome),
            Event::TextEdited(result) => self.on_text_edited(result),
            Event::Failed(message) => self.fail(message),
        }
        self.settle();
        std::mem::take(&mut self.effects)
    }

    /// Whether an edit's preview is on screen, waiting for Enter.
    pub fn is_previewing(&self) -> bool {
        self.dialogs.top().is_some_and(|top| top.saves_on_enter())
    }

    /// The open screen.
    pub(super) fn pane(&self) -> &Pane {
        &self.panes[self.tab.index()]
    }

    fn pane_mut(&mut self) -> &mut Pane {
        &mut self.panes[self.tab.index()]
    }

    /// The open screen to change, and the data that its methods need.
    fn pane_and_data(&mut self) -> (&mut Pane, &Data) {
        (&mut self.panes[self.tab.index()], &self.data)
    }

    pub(super) fn areas(&self) -> Areas {
        let shape = self.pane().screen.shape(&self.data).zoomed(self.zoom);
        Areas::new(self.size, shape, self.setup.has_what_if())
    }

    /// Brings everything that is in sight up to date, so that it can be drawn.
    fn settle(&mut self) {
        // A list that the details cover keeps its rows and its place, for when it is seen again.
        let mut shape = self.pane().screen.shape(&self.data);
        if self.zoom == Zoom::List {
            shape = shape.zoomed(Zoom::List);
        }
        let room = Areas::new(self.size, shape, self.setup.has_what_if()).row_room();
        let (pane, data) = self.pane_and_data();
        pane.settle(data, room);
        self.dialogs.fit(self.size.popup_text());
    }

    fn run(&mut self, job: Job) {
        self.effects.push(Effect::Run(self.setup.clone(), job));
    }

    fn say(&mut self, message: impl AsRef<str>) {
        self.status = Some(Line::of(Tone::Strong, message));
    }

    fn fail(&mut self, message: impl AsRef<str>) {
        self.status = Some(Line::of(Tone::Error, "✗ ").add(Tone::Strong, message));
    }
}

fn new_panes(data: &Data) -> Vec<Pane> {
    let screens = Tab::ALL.into_iter().map(|tab| tab.new_screen(data));
    screens.map(Pane::new).collect()
}
