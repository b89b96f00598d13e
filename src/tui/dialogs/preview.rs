//! Shows what an edit would do, and saves it on Enter. No other code of the TUI starts a save.

use super::page::Page;
use super::{Dialog, Hint, Input, Popup, Reply};
use crate::edit::{Plan, Request};
use crate::present::{Line, Tone};
use crate::tui::command::Command;
use crate::tui::jobs::{Job, Outcome, Planned};
use crate::tui::layout::Size;

pub struct Preview {
    request: Request,
    stage: Stage,
    diff: Page,
    /// What the edit means for the agent. It stays in sight while the diff scrolls.
    effect: Vec<Line>,
}

enum Stage {
    Planning,
    Shown(Box<Plan>),
    Saving,
}

impl Preview {
    pub fn of(request: Request) -> Self {
        Self {
            request,
            stage: Stage::Planning,
            diff: Page::default(),
            effect: Vec::new(),
        }
    }

    fn show(&mut self, planned: Planned) -> Reply {
        if planned.plan.changes_nothing() {
            let file = file_name(&planned.plan);
            let message = format!("Nothing to change: {file} is like that already.");
            return Reply::Finish(Command::say(message));
        }
        self.stage = Stage::Shown(planned.plan);
        self.diff = Page::new(planned.diff);
        self.effect = planned.effect;
        Reply::Stay
    }

    fn save(&mut self) -> Reply {
        match std::mem::replace(&mut self.stage, Stage::Saving) {
            Stage::Shown(plan) => Reply::Run(Job::Save(plan)),
            // Enter counts only once the user has seen the preview.
            waiting => {
                self.stage = waiting;
                Reply::Stay
            }
        }
    }
}

fn file_name(plan: &Plan) -> String {
    crate::present::preview::file_names(plan)
}

fn saved_message(plan: &Plan) -> Line {
    let file = file_name(plan);
    if plan.is_undo() {
        Line::of(Tone::Good, format!("✓ Restored {file}"))
    } else {
        Line::of(Tone::Good, format!("✓ Saved {file}")).dim("  u undoes it")
    }
}

impl Dialog for Preview {
    fn first_job(&mut self) -> Option<Job> {
        Some(Job::Plan(self.request.clone()))
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        match outcome {
            Outcome::Planned(Ok(planned)) => self.show(planned),
            Outcome::Saved(Ok(plan)) => Reply::Finish(Command::Saved(saved_message(&plan))),
            Outcome::Planned(Err(refusal)) | Outcome::Saved(Err(refusal)) => {
                Reply::Refused(refusal.to_string())
            }
            _ => Reply::Stay,
        }
    }

    fn popup(&self, room: Size) -> Option<Popup> {
        let Stage::Shown(plan) = &self.stage else {
            return None;
        };
        let file = file_name(plan);
        let mut popup = if plan.is_undo() {
            let hints = [Hint("Enter", "undo"), Hint("Esc", "cancel")];
            Popup::new(format!("Undo the last edit of {file}?"), &hints, room)
        } else {
            let hints = [Hint("Enter", "save"), Hint("Esc", "back")];
            Popup::new(format!("Save to {file}?"), &hints, room)
        };
        self.diff.add_to(&mut popup);
        popup.paragraph(&self.effect);
        Some(popup)
    }

    fn fit(&mut self, room: Size) {
        let wrapped_height = |line: &Line| line.clone().wrapped(room.width).len();
        let effect_height: usize = self.effect.iter().map(wrapped_height).sum();
        let height = room.height.saturating_sub(effect_height + 1).max(1);
        self.diff.fit(Size { height, ..room });
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            // A save cannot be stopped, and the user must learn how it ended.
            _ if matches!(self.stage, Stage::Saving) => Reply::Stay,
            Input::Confirm => self.save(),
            _ => self.diff.input(input),
        }
    }

    fn waiting_for(&self) -> Option<&'static str> {
        match self.stage {
            Stage::Planning => Some("Reading…"),
            Stage::Shown(_) => None,
            Stage::Saving => Some("Saving…"),
        }
    }

    fn saves_on_enter(&self) -> bool {
        matches!(self.stage, Stage::Shown(_))
    }
}
