//! Shows what an edit would do, and saves it on Enter. No other code of the TUI starts a save.

use crate::edit::{Plan, Request};
use crate::present::{Line, Tone, preview};
use crate::tui::dialogs::page::Page;
use crate::tui::dialogs::{Dialog, Hint, Input, Popup, Reply};
use crate::tui::jobs::{Job, Outcome, Planned};
use crate::tui::layout::Size;

pub struct Preview {
    request: Request,
    stage: Stage,
    page: Page,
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
            page: Page::default(),
        }
    }

    fn show(&mut self, planned: Planned) -> Reply {
        if !planned.plan.changes_nothing() {
            self.stage = Stage::Shown(planned.plan);
            self.page = Page::new(planned.lines);
            return Reply::Stay;
        }
        Reply::Refused(if matches!(self.request, Request::ApplySafeFixes) {
            "None of these problems has a fix that is always safe. Press f on one to see its fix."
                .to_owned()
        } else {
            format!(
                "{} is like that already.",
                preview::file_names(&planned.plan)
            )
        })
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

fn saved_message(plan: &Plan) -> Line {
    let files = preview::file_names(plan);
    if plan.is_undo() {
        Line::of(Tone::Good, format!("✓ Restored {files}"))
    } else {
        Line::of(Tone::Good, format!("✓ Saved {files}")).dim("  u undoes it")
    }
}

impl Dialog for Preview {
    fn opened(&mut self) -> Reply {
        Reply::Run(Job::Plan(self.request.clone()))
    }

    fn receive(&mut self, outcome: Outcome) -> Reply {
        match outcome {
            Outcome::Planned(Ok(planned)) => self.show(planned),
            Outcome::Saved(Ok(plan)) => {
                let message = saved_message(&plan);
                // Kept, so that it is freed with the dialog, on the worker's thread.
                self.stage = Stage::Shown(plan);
                Reply::Saved(message)
            }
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
        let files = preview::file_names(plan);
        let mut popup = if plan.is_undo() {
            let hints = [Hint("Enter", "undo"), Hint("Esc", "back")];
            Popup::new(format!("Undo this edit of {files}?"), &hints, room)
        } else {
            let hints = [Hint("Enter", "save"), Hint("Esc", "back")];
            Popup::new(format!("Save to {files}?"), &hints, room)
        };
        self.page.add_to(&mut popup);
        Some(popup)
    }

    fn fit(&mut self, room: Size) {
        self.page.fit(room);
    }

    fn input(&mut self, input: Input) -> Reply {
        match input {
            // A save cannot be stopped, and the user must learn how it ended.
            _ if matches!(self.stage, Stage::Saving) => Reply::Stay,
            Input::Confirm => self.save(),
            _ => self.page.input(input),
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
