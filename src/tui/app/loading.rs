//! Asks for loads, one at a time, and takes in their results.

use super::{App, Effect, new_panes};
use crate::targets::UsageError;
use crate::tui::data::Data;
use crate::tui::jobs::{Job, Load};
use crate::tui::screens::Tab;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loading {
    Idle,
    Running,
    /// Something changed while the load ran, so another must follow.
    Outdated,
}

impl App {
    /// Reads the open agent again, and then the others.
    pub(super) fn reload_all(&mut self) {
        self.is_survey_due = true;
        self.reload();
    }

    /// Reads the open agent again. That is enough after a what-if, which concerns no other.
    pub(super) fn reload(&mut self) {
        if self.loading != Loading::Idle {
            self.loading = Loading::Outdated;
            return;
        }
        self.loading = Loading::Running;
        self.run(Job::Load(Load {
            with_matrix: self.tab == Tab::Compare || self.shows_drift,
            with_fingerprint: self.data.recorded.is_some(),
            with_audit: self.tab == Tab::Problems && self.shows_audit(),
            shown: self.data.is_complete.then(|| self.data.report.clone()),
        }));
    }

    pub(super) fn on_loaded(&mut self, result: Result<Box<Data>, UsageError>) {
        match result {
            Ok(data) => self.replace_data(*data),
            Err(error) => self.fail(error.to_string()),
        }
        let is_outdated = self.loading == Loading::Outdated;
        self.loading = Loading::Idle;
        if is_outdated {
            return self.reload();
        }
        if let Some(subject) = self.to_select.take() {
            self.panes[Tab::Settings.index()].select_subject(&self.data, subject);
        }
        if self.is_survey_due {
            self.survey();
        }
    }

    fn survey(&mut self) {
        self.is_survey_due = false;
        let others: Vec<_> = self.data.other_agents().collect();
        if !others.is_empty() {
            self.run(Job::Survey(others));
        }
    }

    fn replace_data(&mut self, mut data: Data) {
        // The old counts stay on screen until the new ones arrive.
        data.others = std::mem::take(&mut self.data.others);
        for pane in &mut self.panes {
            pane.invalidate(&self.data);
        }
        let is_other_target = data.info.id != self.data.info.id;
        if !is_other_target {
            data.recorded = self.data.recorded.take();
        }
        if is_other_target {
            self.panes = new_panes(&data);
            self.shows_drift = false;
            self.visits.clear();
            self.search = None;
        } else if data.changed.is_empty() {
            // One save often causes two loads. The second must not wipe the marks of the first.
            data.changed = std::mem::take(&mut self.data.changed);
        } else if self.status.is_none() {
            self.say("Updated. Rows that changed are marked *.");
        }
        let old = std::mem::replace(&mut self.data, data);
        self.effects.push(Effect::Free(Box::new(old)));
    }
}
