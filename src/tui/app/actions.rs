//! The actions that mean the same on every screen. The others go to the open screen.

use super::{App, Effect};
use crate::edit::{Request, Which};
use crate::tui::command::{Command, Link};
use crate::tui::dialogs::edit::{History, Preview};
use crate::tui::dialogs::{self, Help};
use crate::tui::editing;
use crate::tui::keys::{Action, Binding, Direction};
use crate::tui::layout::{Size, Zoom};
use crate::tui::pane::Pane;
use crate::tui::screens::{Tab, View};

const LINES_PER_DETAIL_STEP: usize = 3;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let sees_only_detail = self.zoom == Zoom::Detail;
        match action {
            Action::Move(direction) if sees_only_detail => self.scroll_detail(direction.times(1)),
            Action::Move(direction) => self.pane_mut().move_by(direction.times(1)),
            Action::Page(direction) => self.turn_page(direction),
            Action::First => self.pane_mut().select(0),
            Action::Last => self.pane_mut().select(usize::MAX),
            Action::ScrollDetail(direction) => {
                self.scroll_detail(direction.times(LINES_PER_DETAIL_STEP));
            }
            Action::NextStop(direction) => self.next_stop(direction),
            Action::NextMatch(direction) => self.next_match(direction),
            Action::Show(tab) => self.show(tab),
            Action::NextTab(direction) => {
                self.show(Tab::ALL[direction.step_round(self.tab.index(), Tab::ALL.len())]);
            }
            Action::Audit => self.toggle_audit(),
            Action::Back => self.go_back(),
            Action::Zoom => self.zoom = self.zoom.next(),
            Action::Search => self.start_search(),
            Action::EndWhatIf => {
                self.setup.without.clear();
                self.setup.trials.clear();
                self.reload();
            }
            Action::Reload => self.reload_all(),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.effects.push(Effect::Quit),
            _ => {
                let command = self.command_for(action);
                self.carry_out(command);
            }
        }
    }

    /// For the actions that open something, and for those of the open screen.
    fn command_for(&mut self, action: Action) -> Command {
        let data = &self.data;
        match action {
            Action::Undo => Command::open(Preview::of(Request::Undo(Which::LatestOfTarget))),
            Action::History => Command::open(History::new(data.report.home.clone())),
            Action::SaveWhatIf => editing::save_trials(data, &self.setup.trials),
            Action::Ask => dialogs::ask(data),
            Action::OpenFile => self.open_file(),
            Action::Copy => dialogs::choose_copy(self.pane(), data),
            Action::ChooseTarget => dialogs::choose_target(data),
            Action::Palette => dialogs::palette(data, self.tab, |other| self.is_available(other)),
            Action::Help => Command::open(Help::of(self.tab)),
            _ => {
                let (pane, data) = self.pane_and_data();
                pane.screen.act(action, data, pane.selected())
            }
        }
    }

    /// Whether the binding can do anything for this target, and in the open view.
    pub(in crate::tui) fn is_available(&self, binding: &Binding) -> bool {
        if binding.works_on(self.tab) && !self.pane().screen.offers(binding.action) {
            return false;
        }
        match binding.action {
            Action::Ask => self.data.info.has_permissions,
            Action::Edit | Action::Add | Action::Remove | Action::MoveToLayer | Action::Undo => {
                self.data.is_editable()
            }
            _ => true,
        }
    }

    pub(super) fn show(&mut self, tab: Tab) {
        // The tab's own key always leads to the problems.
        if tab == Tab::Problems && self.shows_audit() {
            self.panes[tab.index()] = Pane::new(tab.new_screen(&self.data));
        }
        self.tab = tab;
        self.uncover_list();
        if tab == Tab::Compare && self.data.matrix.is_none() {
            self.reload();
        }
    }

    pub(super) fn shows_audit(&self) -> bool {
        let screen = &self.panes[Tab::Problems.index()].screen;
        matches!(screen.view(), Some(View::Audit))
    }

    fn toggle_audit(&mut self) {
        if self.tab == Tab::Problems && self.shows_audit() {
            return self.show(Tab::Problems);
        }
        self.carry_out(Command::Go(Link {
            tab: Tab::Problems,
            subject: None,
            view: Some(View::Audit),
        }));
        self.pane_mut().select_first();
    }

    pub(super) fn uncover_list(&mut self) {
        if self.zoom == Zoom::Detail {
            self.zoom = Zoom::Off;
        }
    }

    fn turn_page(&mut self, direction: Direction) {
        if self.zoom == Zoom::Detail {
            let lines = self.areas().detail_text().height;
            return self.scroll_detail(direction.times(lines.into()));
        }
        // One row stays in sight, to show where the last page ended.
        let rows = self.areas().row_room().height.saturating_sub(1).max(1);
        self.pane_mut().move_by(direction.times(rows));
    }

    fn scroll_detail(&mut self, lines: isize) {
        let room = Size::of(self.areas().detail_text());
        let (pane, data) = self.pane_and_data();
        pane.scroll_detail(data, room, lines);
    }

    fn next_stop(&mut self, direction: Direction) {
        let pane = self.pane();
        match pane.next_row(direction, |index| pane.screen.is_stop(index)) {
            Some(index) => self.pane_mut().select(index),
            None => self.say("There is no other."),
        }
    }

    fn next_match(&mut self, direction: Direction) {
        if self.pane().query.is_empty() {
            return self.say("Press / to search first.");
        }
        match self.pane().next_match(&self.data, direction) {
            Some(index) => self.pane_mut().select(index),
            None => self.say("No match."),
        }
    }

    /// Ends the zoom, or else the search whose matches are marked, or else goes to the last place.
    fn go_back(&mut self) {
        if self.zoom != Zoom::Off && self.pane().screen.shape(&self.data).has_detail() {
            self.zoom = Zoom::Off;
        } else if !self.pane().query.is_empty() {
            self.pane_mut().query.clear();
        } else if let Some(visit) = self.visits.pop() {
            self.arrive(visit);
        }
    }

    fn open_file(&self) -> Command {
        let pane = self.pane();
        let selected = pane.selected();
        match selected.and_then(|index| pane.screen.location(&self.data, index)) {
            Some(location) => Command::OpenFile(location),
            None => Command::say("This row comes from no file."),
        }
    }
}
