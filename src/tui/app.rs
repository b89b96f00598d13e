//! The state, and how events change it.

use std::path::PathBuf;

use crossterm::event::{Event as Input, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::data::{Data, Subject};
use super::jobs::{Job, Outcome, Setup};
use super::keys::Action;
use super::layout::{Areas, tab_labels};
use super::modes::Mode;
use super::screens::{Filter, Screen, Screens, Tab};
use crate::model::{Report, Status};
use crate::present::{Line, Tone};
use crate::targets::Target;

const WHEEL_STEP: isize = 3;

pub enum Event {
    Terminal(Input),
    FilesChanged,
    Done(Outcome),
    /// An effect could not be carried out.
    Failed(String),
}

pub enum Effect {
    Run(Setup, Job),
    Open(PathBuf, Option<usize>),
    Copy(String),
    /// Freeing a large report takes long enough to delay a key.
    Free(Box<dyn Send>),
    Suspend,
    Quit,
}

/// The position in one screen.
#[derive(Clone, Default)]
pub(super) struct Cursor {
    pub selected: usize,
    /// The first row in sight.
    pub top: usize,
    pub detail_top: usize,
    pub query: String,
    /// What to select once the rows are made again.
    pub wanted: Option<Subject>,
    pub is_built: bool,
}

/// A place to come back to.
pub(super) struct Visit {
    pub tab: Tab,
    pub subject: Subject,
    pub filter: Filter,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loading {
    Idle,
    Running,
    /// Something changed while the load ran, so another must follow.
    Outdated,
}

pub struct App {
    pub(super) data: Data,
    pub(super) setup: Setup,
    pub(super) tab: Tab,
    pub(super) screens: Screens,
    pub(super) cursors: [Cursor; Tab::ALL.len()],
    pub(super) mode: Mode,
    pub(super) visits: Vec<Visit>,
    /// Takes the footer's place until the next key.
    pub(super) status: Option<Line>,
    pub(super) size: (u16, u16),
    pub(super) effects: Vec<Effect>,
    loading: Loading,
}

impl App {
    pub fn new(
        target: &'static dyn Target,
        first: Report,
        size: (u16, u16),
    ) -> (Self, Vec<Effect>) {
        let data = Data::new(target, first);
        let mut app = Self {
            screens: Screens::new(&data),
            data,
            setup: Setup {
                target,
                without: None,
                trials: Vec::new(),
            },
            tab: Tab::Settings,
            cursors: Default::default(),
            mode: Mode::Browse,
            visits: Vec::new(),
            status: None,
            size,
            effects: Vec::new(),
            loading: Loading::Idle,
        };
        let effects = app.update(Event::FilesChanged);
        (app, effects)
    }

    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        match event {
            Event::Terminal(Input::Key(key)) if key.kind != KeyEventKind::Release => {
                self.status = None;
                self.on_key(key);
            }
            Event::Terminal(Input::Paste(text)) => self.on_paste(&text),
            Event::Terminal(Input::Mouse(mouse)) => self.on_mouse(mouse),
            Event::Terminal(Input::Resize(width, height)) => {
                self.size = (width, height);
                self.invalidate(Tab::Prompt);
            }
            Event::Terminal(_) => {}
            Event::FilesChanged => self.reload(),
            Event::Done(Outcome::Loaded(result)) => {
                match result {
                    Ok(data) => self.on_loaded(*data),
                    Err(error) => self.fail(error.to_string()),
                }
                if std::mem::replace(&mut self.loading, Loading::Idle) == Loading::Outdated {
                    self.reload();
                }
            }
            Event::Done(outcome) => self.on_outcome(outcome),
            Event::Failed(message) => self.fail(message),
        }
        self.settle();
        std::mem::take(&mut self.effects)
    }

    /// Whether an edit's preview is on screen, waiting for Enter.
    pub fn is_previewing(&self) -> bool {
        matches!(self.mode, Mode::Preview { .. })
    }

    pub(super) fn run(&mut self, job: Job) {
        self.effects.push(Effect::Run(self.setup.clone(), job));
    }

    pub(super) fn reload(&mut self) {
        if self.loading == Loading::Idle {
            let shown = self.data.is_complete.then(|| self.data.report.clone());
            self.run(Job::Load {
                compare: self.tab == Tab::Compare,
                shown,
            });
        }
        self.loading = if self.loading == Loading::Idle {
            Loading::Running
        } else {
            Loading::Outdated
        };
    }

    fn on_loaded(&mut self, mut data: Data) {
        Tab::ALL.into_iter().for_each(|tab| self.invalidate(tab));
        if data.info.id != self.data.info.id {
            (self.screens, self.cursors) = (Screens::new(&data), Default::default());
            self.visits.clear();
        } else if data.changed.is_empty() {
            data.changed = std::mem::take(&mut self.data.changed);
        } else if self.status.is_none() {
            self.say("Updated. Rows that changed are marked *.");
        }
        self.effects.push(Effect::Free(Box::new(std::mem::replace(
            &mut self.data,
            data,
        ))));
    }

    pub(super) fn say(&mut self, message: impl AsRef<str>) {
        self.status = Some(Line::of(Tone::Strong, message));
    }

    pub(super) fn fail(&mut self, message: impl AsRef<str>) {
        self.status = Some(Line::of(Tone::Error, "✗ ").add(Tone::Strong, message));
    }

    pub(super) fn screen(&self) -> &dyn Screen {
        self.screens.get(self.tab)
    }

    pub(super) fn cursor(&self) -> &Cursor {
        &self.cursors[self.tab as usize]
    }

    pub(super) fn cursor_mut(&mut self) -> &mut Cursor {
        &mut self.cursors[self.tab as usize]
    }

    fn subject_on(&self, tab: Tab) -> Subject {
        let (screen, selected) = (self.screens.get(tab), self.cursors[tab as usize].selected);
        if selected < screen.len() {
            screen.subject(&self.data, selected)
        } else {
            Subject::Nothing
        }
    }

    pub(super) fn subject(&self) -> Subject {
        self.subject_on(self.tab)
    }

    pub(super) fn layers_off(&self) -> Vec<String> {
        let given = || {
            self.data
                .report
                .layers
                .iter()
                .filter(|layer| layer.status == Status::Off)
                .map(|layer| layer.id.clone())
                .collect()
        };
        self.setup.without.clone().unwrap_or_else(given)
    }

    pub(super) fn has_what_if(&self) -> bool {
        !self.setup.trials.is_empty() || !self.layers_off().is_empty()
    }

    pub(super) fn areas(&self) -> Areas {
        Areas::new(self.size, self.tab, self.has_what_if())
    }

    /// Has a screen's rows made again before it is next shown, keeping its selection.
    /// Call it before what they rest on changes.
    pub(super) fn invalidate(&mut self, tab: Tab) {
        if self.cursors[tab as usize].is_built {
            let subject = self.subject_on(tab);
            let cursor = &mut self.cursors[tab as usize];
            (cursor.is_built, cursor.wanted) = (false, Some(subject));
        }
    }

    /// Makes the open screen's rows if need be, and scrolls the selection into sight.
    pub(super) fn settle(&mut self) {
        let areas = self.areas();
        let (cursor, screen) = (
            &mut self.cursors[self.tab as usize],
            self.screens.get_mut(self.tab),
        );
        if !std::mem::replace(&mut cursor.is_built, true) {
            screen.rebuild(&self.data, &cursor.query, areas.row_width());
            let found = match cursor.wanted.take() {
                Some(subject) => screen.find(&self.data, &subject, cursor.selected),
                None => Some(screen.start(&self.data)),
            };
            cursor.selected = found.unwrap_or(cursor.selected);
        }
        let height = usize::from(areas.rows.height).max(1);
        cursor.selected = cursor.selected.min(screen.len().saturating_sub(1));
        // One row stays in sight beyond the selection, where there is room.
        let margin = usize::from(height > 4);
        let lowest = (cursor.selected + margin + 1).saturating_sub(height);
        cursor.top = cursor
            .top
            .clamp(lowest, cursor.selected.saturating_sub(margin).max(lowest))
            .min(screen.len().saturating_sub(height));
    }

    pub(super) fn select(&mut self, index: usize) {
        let cursor = self.cursor_mut();
        (cursor.selected, cursor.detail_top) = (index, 0);
    }

    fn on_mouse(&mut self, mouse: MouseEvent) {
        let (areas, at) = (self.areas(), Position::new(mouse.column, mouse.row));
        let wheel = match mouse.kind {
            MouseEventKind::ScrollUp => -WHEEL_STEP,
            MouseEventKind::ScrollDown => WHEEL_STEP,
            MouseEventKind::Down(MouseButton::Left) => 0,
            _ => return,
        };
        if !matches!(self.mode, Mode::Browse) {
            return self.scroll_overlay(wheel);
        }
        if wheel != 0 {
            self.act(if areas.detail.contains(at) {
                Action::ScrollDetail(wheel.signum())
            } else {
                Action::Move(wheel)
            });
        } else if areas.tabs.contains(at) {
            let clicked = tab_labels().find(|(_, label, start)| {
                (*start..start + label.len()).contains(&usize::from(at.x))
            });
            clicked
                .into_iter()
                .for_each(|(tab, ..)| self.act(Action::Show(tab)));
        } else if areas.rows.contains(at) {
            match self.cursor().top + usize::from(at.y - areas.rows.y) {
                index if index == self.cursor().selected => self.act(Action::Follow),
                index if index < self.screen().len() => self.select(index),
                _ => {}
            }
        }
    }
}
