//! The open dialogs. The top one gets the input, and each gets the outcomes of its own jobs.

use std::collections::VecDeque;

use super::{App, Effect};
use crate::tui::dialogs::{Dialog, Input, Notice, Popup, Reply};
use crate::tui::jobs::{Job, Outcome};
use crate::tui::layout::Size;

/// Tells a dialog from every other that was ever opened.
type DialogId = u64;

struct OpenDialog {
    id: DialogId,
    dialog: Box<dyn Dialog>,
}

#[derive(Default)]
pub struct DialogStack {
    open: Vec<OpenDialog>,
    next_id: DialogId,
    /// Who asked for each job that has not yet ended, the earliest first.
    waiting: VecDeque<DialogId>,
}

impl DialogStack {
    pub fn top(&self) -> Option<&dyn Dialog> {
        self.open.last().map(|open| open.dialog.as_ref())
    }

    /// The popup of the highest dialog that has one. So an editor stays in sight while the preview
    /// above it is still being made.
    pub fn popup(&self, room: Size) -> Option<Popup> {
        let mut from_top = self.open.iter().rev();
        from_top.find_map(|open| open.dialog.popup(room))
    }

    pub fn fit(&mut self, room: Size) {
        for open in &mut self.open {
            open.dialog.fit(room);
        }
    }
}

impl App {
    pub(super) fn open_dialog(&mut self, mut dialog: Box<dyn Dialog>) {
        let reply = dialog.opened();
        let id = self.dialogs.next_id;
        self.dialogs.next_id += 1;
        self.dialogs.open.push(OpenDialog { id, dialog });
        self.on_reply(self.dialogs.open.len() - 1, reply);
    }

    pub(super) fn on_dialog_input(&mut self, input: Input) {
        if let Some(top) = self.dialogs.open.last_mut() {
            let reply = top.dialog.input(input);
            self.on_reply(self.dialogs.open.len() - 1, reply);
        }
    }

    pub(super) fn on_text_edited(&mut self, result: Result<String, String>) {
        if let Some(top) = self.dialogs.open.last_mut() {
            let reply = top.dialog.text_edited(result);
            self.on_reply(self.dialogs.open.len() - 1, reply);
        }
    }

    pub(super) fn on_dialog_outcome(&mut self, outcome: Outcome) {
        let asker = self.dialogs.waiting.pop_front();
        let open = &mut self.dialogs.open;
        match open.iter().position(|open| Some(open.id) == asker) {
            Some(position) => {
                let reply = open[position].dialog.receive(outcome);
                self.on_reply(position, reply);
            }
            // The user closed the dialog without waiting.
            None => self.effects.push(Effect::Free(Box::new(outcome))),
        }
    }

    /// Acts on the reply of the dialog at this position in the stack.
    fn on_reply(&mut self, position: usize, reply: Reply) {
        match reply {
            Reply::Stay => {}
            Reply::Run(job) => self.run_for(self.dialogs.open[position].id, job),
            Reply::Open(dialog) => self.open_dialog(dialog),
            Reply::Close => self.close_from(position),
            Reply::Refused(why) => {
                self.close_from(position);
                match self.dialogs.open.last_mut() {
                    Some(below) => below.dialog.refused(why),
                    None => self.open_dialog(Box::new(Notice::refusal(&why))),
                }
            }
            Reply::Saved(message) => {
                self.close_from(position);
                self.status = Some(message);
                self.reload_all();
                self.announce_save();
            }
            Reply::EditText(draft) => self.effects.push(Effect::EditText(draft)),
            Reply::Finish(command) => {
                self.close_from(0);
                self.carry_out(command);
            }
        }
    }

    /// Tells the dialogs that led to a save about it, from the top down to one that stays open.
    fn announce_save(&mut self) {
        while let Some(top) = self.dialogs.open.last_mut() {
            let reply = top.dialog.saved();
            let closes = matches!(reply, Reply::Close);
            self.on_reply(self.dialogs.open.len() - 1, reply);
            if !closes {
                break;
            }
        }
    }

    fn run_for(&mut self, asker: DialogId, job: Job) {
        self.dialogs.waiting.push_back(asker);
        self.run(job);
    }

    /// Closes the dialog at `position` and all above it.
    fn close_from(&mut self, position: usize) {
        let closed = self.dialogs.open.split_off(position);
        self.effects.push(Effect::Free(Box::new(closed)));
    }
}
