//! The scope switch: the files that an edit could go to, and what it would do in each.
//!
//! ```text
//! ▸ user     ✗ loses    private         ~/.claude/settings.json
//!   local    ✓ counts   private         .claude/settings.local.json (new)
//!   project  ✓ counts   shared via git  .claude/settings.json
//!   user     save here, and remove the key from project
//! ```
//!
//! The rows and their order come from the report alone, so keys that are typed ahead always mean
//! the same. The two middle columns need the disk, and are filled in by a job.

use std::cmp::Reverse;

use crate::edit::why_not_editable;
use crate::environment::git::Sharing;
use crate::model::{
    Change, Destination, Fix, KeyPath, LayerId, LayerKind, Node, Report, Role, Status,
};
use crate::present::{Line, Tone, layer};
use crate::tui::dialogs::choices::choice_row;
use crate::tui::dialogs::{Reply, error_line};
use crate::tui::jobs::{Job, Judgement, Verdict};
use crate::tui::keys::Direction;

const MAX_ROWS: usize = 5;
const VERDICT_WIDTH: usize = 11;
const SHARING_WIDTH: usize = 17;

struct Place {
    layer: String,
    name: Line,
    role: Role,
    file: String,
    /// The edit also takes the key out of the layers that would beat this one.
    removes_rivals: bool,
}

/// A stronger layer than the global one that sets the same key.
struct Rival {
    layer: String,
    name: String,
    value: Node,
}

pub struct Places {
    key: KeyPath,
    all: Vec<Place>,
    rivals: Vec<Rival>,
    selected: usize,
    /// The user has moved the selection, and so has named the layer.
    is_chosen: bool,
    /// The edit to judge. It is empty while the user has not typed a valid value.
    changes: Vec<Change>,
    judgements: Vec<Judgement>,
    job: JobState,
}

#[derive(PartialEq, Eq)]
enum JobState {
    Idle,
    Running,
    /// The edit has changed since the running job was asked for.
    Outdated,
}

impl Place {
    fn of(report: &Report, id: LayerId) -> Self {
        let layer = report.layer(id);
        let file = layer.file.as_deref().map(|file| report.short(file));
        let mut file = file.unwrap_or_default();
        if layer.status == Status::Missing {
            file += " (new)";
        }
        Self {
            layer: layer.id.clone(),
            name: layer::name(report, id),
            role: layer.role,
            file,
            removes_rivals: false,
        }
    }
}

/// The layers worth offering. Another program's file is among them only if this one uses it now.
fn editable_layers(report: &Report) -> Vec<LayerId> {
    let mut layers: Vec<LayerId> = report.layer_ids().collect();
    layers.retain(|&id| {
        let layer = report.layer(id);
        let is_worth_offering = match layer.kind {
            LayerKind::Settings => true,
            LayerKind::Foreign => layer.is_loaded(),
            LayerKind::Defaults | LayerKind::Support => false,
        };
        is_worth_offering && why_not_editable(report, layer).is_none()
    });
    layers
}

impl Places {
    /// The places for a value that joins those of other layers, such as an element.
    pub fn new(report: &Report, key: KeyPath) -> Self {
        Self::among(report, key, &[])
    }

    /// The places for a value that has to beat those of other layers.
    pub fn for_setting(report: &Report, key: KeyPath) -> Self {
        let mut rivals = editable_layers(report);
        rivals.retain(|&id| {
            let sets_key = report
                .layer(id)
                .applied()
                .is_some_and(|tree| tree.find(&key).is_some());
            sets_key && Some(id) > report.global_layer()
        });
        Self::among(report, key, &rivals)
    }

    /// The global file comes first, since it is the default. The likeliest ways to make the value
    /// count follow: a private file, the rivals' own files, and removing the rivals.
    fn among(report: &Report, key: KeyPath, rivals: &[LayerId]) -> Self {
        let global = report.global_layer();
        let is_likely = |id: LayerId| {
            Some(id) == global || report.layer(id).role == Role::Private || rivals.contains(&id)
        };
        let mut layers = editable_layers(report);
        layers.sort_by_key(|&id| {
            let layer = report.layer(id);
            let is_missing = layer.status == Status::Missing;
            let is_private = layer.role == Role::Private;
            (
                Some(id) != global,
                !is_private,
                !is_likely(id),
                is_missing,
                Reverse(id),
            )
        });
        let mut all: Vec<Place> = layers.iter().map(|&id| Place::of(report, id)).collect();
        if let Some(global) = global
            && !rivals.is_empty()
        {
            let likely = layers.iter().filter(|&&id| is_likely(id)).count();
            let mut place = Place::of(report, global);
            place.removes_rivals = true;
            all.insert(likely, place);
        }
        let rival = |&id: &LayerId| {
            let layer = report.layer(id);
            Some(Rival {
                layer: layer.id.clone(),
                name: layer.name().to_owned(),
                value: layer.applied()?.find(&key)?.clone(),
            })
        };
        Self {
            rivals: rivals.iter().rev().filter_map(rival).collect(),
            key,
            all,
            selected: 0,
            is_chosen: false,
            changes: Vec::new(),
            judgements: Vec::new(),
            job: JobState::Idle,
        }
    }

    pub fn leave_out(&mut self, layer: &str) {
        self.all.retain(|place| place.layer != layer);
    }

    pub fn step(&mut self, direction: Direction) {
        if !self.all.is_empty() {
            self.selected = direction.step_round(self.selected, self.all.len());
            self.is_chosen = true;
        }
    }

    /// Has `changes` judged. Only one job runs at a time, so fast typing builds up no queue.
    pub fn judge(&mut self, changes: Vec<Change>) -> Reply {
        self.changes = changes;
        if self.job != JobState::Idle {
            self.job = JobState::Outdated;
            return Reply::Stay;
        }
        self.job = JobState::Running;
        Reply::Run(Job::Judge {
            key: self.key.clone(),
            changes: self.changes.clone(),
        })
    }

    pub fn receive(&mut self, judgements: Vec<Judgement>) -> Reply {
        self.judgements = judgements;
        if std::mem::replace(&mut self.job, JobState::Idle) == JobState::Outdated {
            return self.judge(self.changes.clone());
        }
        Reply::Stay
    }

    /// `fix`, sent to the selected place.
    pub fn direct(&self, fix: Fix) -> Fix {
        let Some(place) = self.all.get(self.selected) else {
            return fix;
        };
        // A global file that a project has redirected is only written if the user names its layer.
        if place.role == Role::Global && !self.is_chosen {
            return fix;
        }
        let mut fix = fix.in_layer(&place.layer);
        if place.removes_rivals {
            for rival in self.rivals_to_remove() {
                fix.changes.push(Change::Unset {
                    from: Destination::Layer(rival.layer.clone()),
                    key: self.key.clone(),
                });
            }
        }
        fix
    }

    /// A rival that has the wanted value already can stay, unless all of them have it.
    fn rivals_to_remove(&self) -> Vec<&Rival> {
        let wanted = match self.changes.first() {
            Some(Change::Set { value, .. }) => Some(value),
            _ => None,
        };
        let is_wanted = |rival: &Rival| wanted == Some(&rival.value);
        let all_agree = self.rivals.iter().all(is_wanted);
        let in_the_way = self
            .rivals
            .iter()
            .filter(|rival| all_agree || !is_wanted(rival));
        in_the_way.collect()
    }

    fn judgement(&self, place: &Place) -> Option<&Judgement> {
        let mut judgements = self.judgements.iter();
        judgements.find(|judgement| judgement.layer == place.layer)
    }

    /// A title, the rows around the selected one, and what that one would mean.
    pub fn lines(&self, width: usize) -> Vec<Line> {
        let Some(selected) = self.all.get(self.selected) else {
            return vec![error_line(
                "There is no file that whyconf could write this to.",
            )];
        };
        let mut title = Line::of(Tone::Strong, "Save to");
        if self.all.len() > MAX_ROWS {
            title = title.dim(format!("  {} of {}", self.selected + 1, self.all.len()));
        }
        let mut lines = vec![title];
        let names = self.all.iter().map(|place| place.name.width());
        let name_width = names.max().unwrap_or(0).min(width / 4);
        let first = (self.selected + 1).saturating_sub(MAX_ROWS);
        for (index, place) in self.all.iter().enumerate().skip(first).take(MAX_ROWS) {
            let row = self.row(place, name_width, width.saturating_sub(2));
            lines.push(choice_row(row, index == self.selected, width));
        }
        lines.push(self.consequence(selected));
        lines
    }

    fn row(&self, place: &Place, name_width: usize, width: usize) -> Line {
        let name = place.name.clone().fitted(name_width).plain("  ");
        if place.removes_rivals {
            let rivals = self.rivals_to_remove().into_iter();
            let names: Vec<&str> = rivals.map(|rival| rival.name.as_str()).collect();
            let names = names.join(" and ");
            return name.plain(format!("save here, and remove the key from {names}"));
        }
        let judgement = self.judgement(place);
        let verdict = match judgement.map(|judgement| &judgement.verdict) {
            Some(Verdict::Counts) => Line::of(Tone::Good, "✓ counts"),
            Some(Verdict::InVain(_)) => Line::of(Tone::Warning, "✗ loses"),
            Some(Verdict::Refused(_)) => Line::of(Tone::Error, "✗ refused"),
            Some(Verdict::NoValue) | None => Line::new().dim("·"),
        };
        let sharing = judgement.map(|judgement| sharing(judgement.sharing, place.role));
        let start = name
            .then(verdict.padded(VERDICT_WIDTH))
            .then(sharing.unwrap_or_default().padded(SHARING_WIDTH));
        let room = width.saturating_sub(start.width());
        start.then(Line::new().dim(&place.file).clipped_left(room))
    }

    fn consequence(&self, place: &Place) -> Line {
        let reach = if place.role.is_in_project() {
            "This file applies to this project only."
        } else if place.role == Role::Global {
            "This file applies to all your projects."
        } else {
            ""
        };
        match self.judgement(place).map(|judgement| &judgement.verdict) {
            _ if place.removes_rivals => {
                Line::new().dim("This changes several files at once. The preview shows each.")
            }
            Some(Verdict::InVain(why)) => {
                let why = why.trim_end_matches('.');
                let warning = Line::of(Tone::Warning, "▲ ").hang();
                let warning = warning.plain(format!("It would not count here: {why}."));
                let mut verdicts = self.judgements.iter().map(|judgement| &judgement.verdict);
                if verdicts.any(|verdict| matches!(verdict, Verdict::Counts)) {
                    return warning
                        .add(Tone::Accent, " Tab")
                        .plain(" picks another file.");
                }
                warning
            }
            Some(Verdict::Refused(why)) => error_line(why),
            _ => Line::new().dim(reach),
        }
    }
}

/// Whether other people get the file.
fn sharing(sharing: Sharing, role: Role) -> Line {
    match (sharing, role) {
        (Sharing::Tracked, _) => Line::of(Tone::Warning, "shared via git"),
        (Sharing::NotIgnored, Role::Project) => Line::new().plain("not yet in git"),
        (Sharing::NotIgnored, _) => Line::of(Tone::Warning, "not git-ignored"),
        (Sharing::NotInARepository, Role::Project) => Line::new().plain("not in git"),
        (Sharing::NotInARepository | Sharing::Ignored, _) => Line::new().plain("private"),
    }
}
