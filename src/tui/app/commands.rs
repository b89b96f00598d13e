//! Carries out what screens and dialogs ask for.

use super::{App, Effect};
use crate::cascade;
use crate::tui::command::{Command, Link};
use crate::tui::jobs::Setup;
use crate::tui::screens::{View, Which};

impl App {
    pub(super) fn carry_out(&mut self, command: Command) {
        match command {
            Command::Nothing => {}
            Command::Say(message) => self.status = Some(message),
            Command::Rebuild => {
                let (pane, data) = self.pane_and_data();
                pane.invalidate(data);
            }
            Command::Act(action) => self.act(action),
            Command::ActOn(tab, action) => {
                self.show(tab);
                // The action needs the screen's rows.
                self.settle();
                self.act(action);
            }
            Command::SayOn(tab, message) => {
                self.show(tab);
                self.status = Some(message);
            }
            Command::Select(subject) => {
                let (pane, data) = self.pane_and_data();
                pane.select_subject(data, subject);
            }
            Command::SelectAfterReload(subject) => self.to_select = Some(subject),
            Command::SetView(view) => self.set_view(view),
            Command::Go(link) => {
                self.visits.push(Link {
                    tab: self.tab,
                    subject: self.pane().subject(&self.data),
                    view: self.pane().screen.view(),
                });
                self.arrive(link);
            }
            Command::Open(dialog) => self.open_dialog(dialog),
            Command::OpenFile(location) => self.effects.push(Effect::OpenFile(location)),
            Command::Copy(text) => {
                self.effects.push(Effect::Copy(text));
                self.say("Sent to the clipboard, if the terminal allows it (OSC 52).");
            }
            Command::Try(key, value) => {
                self.setup.trials.retain(|(tried, _)| *tried != key);
                self.setup.trials.push((key, value));
                self.reload();
            }
            Command::ToggleLayer(id) => self.toggle_layer(id),
            Command::ShowRecording(recorded) => {
                // The budget is what a recording is made for.
                self.set_view(View::Budget);
                if self.data.recorded.is_none() {
                    self.pane_mut().select_first();
                }
                self.data.recorded = recorded;
                // A file may have changed while the agent ran.
                self.data.fingerprint = None;
                self.reload();
            }
            Command::ShowAgainst(against) => {
                self.set_view(View::Sheet(Which::Against));
                self.pane_mut().select_first();
                self.setup.against = Some(against.name.clone());
                self.data.against = Some(against);
                // A load that is under way would come back without it.
                self.reload();
            }
            Command::SwitchTarget(target) if target.info().id == self.setup.target.info().id => {}
            Command::SwitchTarget(target) => {
                self.setup = Setup::of(target);
                self.reload_all();
            }
            Command::EndTrials => {
                self.setup.trials.clear();
                self.reload();
            }
        }
    }

    pub(super) fn arrive(&mut self, link: Link) {
        self.show(link.tab);
        if let Some(view) = link.view {
            self.set_view(view);
        }
        if let Some(subject) = link.subject {
            self.carry_out(Command::Select(subject));
        }
    }

    fn set_view(&mut self, view: View) {
        // What the Diff screen no longer shows need not be kept up to date.
        if matches!(view, View::Diff(_) | View::Sheet(_)) {
            self.setup.against = None;
            self.shows_drift = matches!(view, View::Sheet(Which::Drift(_)));
        }
        let (pane, data) = self.pane_and_data();
        pane.invalidate(data);
        match view.own_screen() {
            Some(screen) => pane.screen = screen,
            None => pane.screen.set_view(view),
        }
        if self.shows_audit() && self.data.audit.is_none() {
            self.reload();
        }
    }

    fn toggle_layer(&mut self, id: String) {
        if id == cascade::WHAT_IF {
            self.setup.trials.clear();
        } else if self.setup.without.contains(&id) {
            self.setup.without.retain(|other| *other != id);
        } else {
            self.setup.without.push(id);
        }
        self.reload();
    }
}
