//! The actions that mean the same on every screen. The others go to the open screen.

use super::{App, Effect};
use crate::edit::Request;
use crate::tui::command::Command;
use crate::tui::dialogs::{self, Help, Preview};
use crate::tui::jobs::Setup;
use crate::tui::keys::{Action, Direction};
use crate::tui::layout::{Size, Zoom};
use crate::tui::screens::Tab;

const LINES_PER_DETAIL_STEP: usize = 3;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let sees_only_detail = self.zoom == Zoom::Detail;
        match action {
            Action::Move(direction) if sees_only_detail => self.scroll_detail(direction.times(1)),
            Action::Page(direction) if sees_only_detail => {
                let lines = self.areas().detail_text().height;
                self.scroll_detail(direction.times(lines.into()));
            }
            Action::Move(direction) => self.pane_mut().move_by(direction.times(1)),
            Action::Page(direction) => self.turn_page(direction),
            Action::First => self.pane_mut().select(0),
            Action::Last => self.pane_mut().select(usize::MAX),
            Action::ScrollDetail(direction) => {
                self.scroll_detail(direction.times(LINES_PER_DETAIL_STEP))
            }
            Action::NextStop(direction) => self.next_stop(direction),
            Action::NextMatch(direction) => self.next_match(direction),
            Action::Show(tab) => self.show(tab),
            Action::NextTab(direction) => {
                self.show(Tab::ALL[direction.step_round(self.tab.index(), Tab::ALL.len())]);
            }
            Action::Back => self.go_back(),
            Action::Zoom => {
                self.zoom = match self.zoom {
                    Zoom::Off => Zoom::List,
                    Zoom::List => Zoom::Detail,
                    Zoom::Detail => Zoom::Off,
                };
            }
            Action::Search => self.start_search(),
            Action::Undo => self.carry_out(Command::open(Preview::of(Request::Undo(
                crate::edit::Which::LatestOfTarget,
            )))),
            Action::EndWhatIf => {
                self.setup = Setup::of(self.setup.target);
                self.reload();
            }
            Action::Ask => self.carry_out(dialogs::ask(self.data.info)),
            Action::OpenFile => self.open_file(),
            Action::Copy => self.carry_out(dialogs::choose_copy(self.pane(), &self.data)),
            Action::ChooseTarget => self.carry_out(dialogs::choose_target(&self.data)),
            Action::Reload => self.reload_all(),
            Action::Palette => {
                let is_available = |action| self.is_available(action);
                self.carry_out(dialogs::palette(&self.data, self.tab, is_available));
            }
            Action::Help => self.carry_out(Command::open(Help::of(self.tab))),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.effects.push(Effect::Quit),
            _ => {
                let (pane, data) = self.pane_and_data();
                let command = pane.screen.act(action, data, pane.selected());
                self.carry_out(command);
            }
        }
    }

    /// Whether the action can do anything for this target.
    pub(in crate::tui) fn is_available(&self, action: Action) -> bool {
        match action {
            Action::Ask => self.data.info.has_permissions,
            Action::Edit | Action::Remove | Action::Undo => {
                self.data.report.global_layer().is_some()
            }
            _ => true,
        }
    }

    pub(super) fn show(&mut self, tab: Tab) {
        self.tab = tab;
        self.uncover_list();
        if tab == Tab::Compare && self.data.matrix.is_none() {
            self.reload();
        }
    }

    pub(super) fn uncover_list(&mut self) {
        if self.zoom == Zoom::Detail {
            self.zoom = Zoom::Off;
        }
    }

    fn turn_page(&mut self, direction: Direction) {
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

    /// Ends the zoom, or else the search whose matches are marked, or else returns to the last place.
    fn go_back(&mut self) {
        if self.zoom != Zoom::Off && self.pane().screen.shape().has_detail() {
            self.zoom = Zoom::Off;
        } else if !self.pane().query.is_empty() {
            self.pane_mut().query.clear();
        } else if let Some(visit) = self.visits.pop() {
            self.arrive(visit);
        }
    }

    fn open_file(&mut self) {
        let pane = self.pane();
        let selected = pane.selected();
        match selected.and_then(|index| pane.screen.location(&self.data, index)) {
            Some(location) => self.carry_out(Command::OpenFile(location)),
            None => self.say("This row comes from no file."),
        }
    }
}
