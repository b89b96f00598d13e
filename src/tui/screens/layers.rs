//! Every place looked at, weakest first.

use std::cell::OnceCell;

use super::settings::Filter;
use super::{Detail, Screen, Tab, View, diff};
use crate::model::{Field, LayerId, Report, Status};
use crate::present::diff::Side;
use crate::present::layer::{self, Tally};
use crate::present::{Line, Tone, width_of};
use crate::search::{Entry, rank_with};
use crate::tui::command::{Command, Link};
use crate::tui::data::Data;
use crate::tui::keys::Action;
use crate::tui::layout::Size;
use crate::tui::subject::Subject;

const STATUS_WIDTH: usize = 10;

struct Row {
    id: LayerId,
    /// Kept once it is made, because making it looks at every field.
    detail: OnceCell<Vec<Line>>,
}

#[derive(Default)]
pub struct Layers {
    rows: Vec<Row>,
    /// One for each of the report's layers.
    tallies: Vec<Tally>,
    name_width: usize,
}

fn entry(report: &Report, id: LayerId) -> Entry {
    let status = report.layer(id).status.word();
    let rest = format!(
        "{} {status} {}",
        report.layer(id).id,
        layer::file(report, id)
    );
    Entry::new(report.layer(id).name(), &rest)
}

/// Goes to the settings that the layer wins, or else to its problem, or else to a setting it loses.
fn follow(report: &Report, id: LayerId) -> Command {
    let layer = report.layer(id);
    let is_won = |field: &&Field| field.winner() == Some(id);
    if let Some(first) = report.fields.iter().find(is_won) {
        return Command::Go(Link {
            tab: Tab::Settings,
            subject: Some(Subject::Key(first.key.clone())),
            view: Some(View::Settings(Filter::WonBy(layer.id.clone()))),
        });
    }
    for problem in &report.diagnostics {
        let file = problem.place.as_ref().and_then(|place| place.path());
        if file.is_some() && file == layer.file.as_deref() {
            return Command::go(Tab::Problems, Subject::of_problem(problem));
        }
    }
    for field in &report.fields {
        let mut losers = field.losers.iter();
        if losers.any(|loser| loser.node.origin.layer == id) {
            return Command::go(Tab::Settings, Subject::Key(field.key.clone()));
        }
    }
    Command::say("This layer gives no setting. Press o to open its file.")
}

fn toggle(report: &Report, id: LayerId) -> Command {
    let layer = report.layer(id);
    let can_toggle = matches!(
        layer.status,
        Status::Loaded | Status::Broken(_) | Status::Off
    );
    if can_toggle && id != LayerId::DEFAULTS {
        Command::ToggleLayer(layer.id.clone())
    } else {
        Command::say("Only a layer that is in use can be switched off, and not the defaults.")
    }
}

impl Screen for Layers {
    fn rebuild(&mut self, data: &Data, query: &str, _width: usize) {
        let report = &data.report;
        let ids: Vec<_> = report.layer_ids().collect();
        self.rows.clear();
        for index in rank_with(query, ids.len(), |index| entry(report, ids[index])) {
            self.rows.push(Row {
                id: ids[index],
                detail: OnceCell::new(),
            });
        }
        self.tallies = layer::tallies(report);
        let names = report.layers.iter().map(|layer| width_of(layer.name()));
        self.name_width = names.max().unwrap_or(0);
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        let report = &data.report;
        let id = self.rows[index].id;
        let status = &report.layer(id).status;
        let name = layer::name(report, id).fitted(self.name_width.min(width / 4));
        let start = layer::status(status).padded(STATUS_WIDTH).then(name);
        let start = start.plain("  ");
        let tally = self.tallies[id.index()].line();

        let tone = if *status == Status::Missing {
            Tone::Dim
        } else {
            Tone::Plain
        };
        let room = width.saturating_sub(start.width() + tally.width());
        let file = Line::of(tone, layer::file(report, id)).clipped_left(room.saturating_sub(1));
        start.then(file.padded(room)).then(tally)
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        Some(Subject::of_layer(&data.report, self.rows[index].id))
    }

    fn detail(&self, data: &Data, index: usize, _room: Size) -> Detail {
        let report = &data.report;
        let row = &self.rows[index];
        let lines = row.detail.get_or_init(|| layer::explain(report, row.id));
        Detail {
            title: layer::name(report, row.id),
            lines: lines.clone(),
        }
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        let Some(index) = selected else {
            return Command::Nothing;
        };
        let report = &data.report;
        let id = self.rows[index].id;
        match action {
            Action::Follow => follow(report, id),
            Action::WhatIf => toggle(report, id),
            Action::DiffRivals => {
                let sides = [Side::Layer(id), Side::Effective];
                diff::go_to(report, sides, Subject::of_layer(report, id))
            }
            _ => Command::Nothing,
        }
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        let layers = &data.report.layers;
        let loaded = layers.iter().filter(|layer| layer.is_loaded()).count();
        let total = layers.len();
        Some(format!("weakest first · {loaded} of {total} loaded"))
    }

    fn advice(&self, _data: &Data) -> String {
        "There are no layers. Press t for another agent.".to_owned()
    }

    fn start(&self, data: &Data) -> usize {
        data.report.global_layer().map_or(0, LayerId::index)
    }
}
